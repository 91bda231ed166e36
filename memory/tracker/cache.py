"""Turning GitHub's issues and comments into cached rows, and saying what changed."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from memory.db import storable, writing
from memory.models import Comment, Issue, Repository
from memory.tracker.client import Reader, login_of
from memory.tracker.errors import Gone, NotFound
from memory.tracker.identity import repository_read
from memory.tracker.people import MAINTAINER_ASSOCIATIONS, is_maintainer

# After the commit, with `repository` and `changes`: a list of IssueChange.
issues_changed = Signal()
# Before the rows are stored, with `issue` and `comments`, so that a receiver can set `ours` on them.
comments_fetched = Signal()
# After the commit, with `issue`, `added` and `edited`: lists of Comment.
comments_changed = Signal()


@dataclass(frozen=True)
class IssueChange:
    issue: Issue
    new: bool
    before: dict[str, Any]  # the earlier values of the fields that changed


def _shared_fields(item: dict[str, Any]) -> dict[str, Any]:
    return {
        "github_id": item["id"],
        "body": storable(item.get("body")),
        "author": login_of(item),
        "association": item.get("author_association") or "NONE",
        "created_at": datetime.fromisoformat(item["created_at"]),
        "updated_at": datetime.fromisoformat(item["updated_at"]),
    }


def _issue_fields(item: dict[str, Any]) -> dict[str, Any]:
    return _shared_fields(item) | {
        "is_pull": bool(item.get("pull_request")),
        "title": storable(item.get("title")),
        "state": item["state"],
        "state_reason": item.get("state_reason") or "",
        "locked": bool(item.get("locked")),
        "labels": sorted(label if isinstance(label, str) else label["name"] for label in item.get("labels") or []),
        "assignees": sorted(user["login"] for user in item.get("assignees") or [] if user),
        "sub_issues": (item.get("sub_issues_summary") or {}).get("total", 0),
        "comment_count": item.get("comments") or 0,
        "closed_at": datetime.fromisoformat(item["closed_at"]) if item.get("closed_at") else None,
        "gone": False,
    }


def issues_store(repository: Repository, items: list[dict[str, Any]]) -> list[IssueChange]:
    """Cache issues as GitHub's REST API or a webhook describes them. An older copy never replaces a newer one."""
    incoming = {item["number"]: _issue_fields(item) for item in items}
    changes = []
    with writing():
        known = {issue.number: issue for issue in repository.issues.filter(number__in=incoming)}
        for number, fields in incoming.items():
            if (issue := known.get(number)) is None:
                changes.append(IssueChange(_issue_new(repository, number, fields), new=True, before={}))
            elif fields["updated_at"] >= issue.updated_at and (before := _issue_update(issue, fields)):
                changes.append(IssueChange(issue, new=False, before=before))
        Issue.objects.bulk_create(change.issue for change in changes if change.new)
    if changes:
        issues_changed.send_robust(sender=None, repository=repository, changes=changes)
    return changes


def _issue_new(repository: Repository, number: int, fields: dict[str, Any]) -> Issue:
    issue = Issue(repository=repository, number=number, **fields)
    issue.by_maintainer = issue.association in MAINTAINER_ASSOCIATIONS
    issue.answered = issue.by_maintainer or issue.comment_count > 0
    if repository.synced_at is None:  # What the first index finds is history, and no sweep's business.
        issue.changed_at = min(issue.updated_at, issue.changed_at)
    return issue


def _issue_update(issue: Issue, fields: dict[str, Any]) -> dict[str, Any]:
    before = {name: getattr(issue, name) for name, value in fields.items() if getattr(issue, name) != value}
    if before:
        issue.removed_labels = sorted({*issue.removed_labels, *issue.labels} - set(fields["labels"]))
        vars(issue).update(fields, changed_at=timezone.now(), comments_stale=True)
        if not issue.comments_read:
            issue.answered = issue.by_maintainer or issue.comment_count > 0
        issue.save()
    return before


def issue_refresh(github: Reader, number: int) -> Issue:
    """Read an issue and its comments again. Raises Gone if it was transferred or deleted."""
    repository = github.repository
    try:
        item = github.get(f"{repository.path}/issues/{number}")
    except (Gone, NotFound) as error:
        repository_read(github)
        if not issue_forget(repository, number):
            raise NotFound(f"{repository} has no issue #{number}.", error.status) from None
        raise Gone(f"#{number} was transferred or deleted.", error.status) from None
    if not repository.issues.filter(number=number, github_id=item["id"]).exists():
        repository_read(github)  # Another repository may have taken the name.
    issues_store(repository, [item])
    return comments_refresh(github, repository.issues.get(number=number))


def issue_forget(repository: Repository, number: int) -> bool:
    with writing():
        found = repository.issues.filter(number=number).update(gone=True)
    if found:
        change = IssueChange(repository.issues.get(number=number), new=False, before={"gone": False})
        issues_changed.send_robust(sender=None, repository=repository, changes=[change])
    return bool(found)


def issue_with_comments(github: Reader, number: int) -> Issue:
    """The cached issue, asking GitHub only for what the last sync left unread."""
    issue = github.repository.issues.filter(number=number, gone=False).first()
    if issue:
        with suppress(Gone, NotFound):
            return comments_refresh(github, issue) if issue.comments_stale else issue
    return issue_refresh(github, number)


def comments_refresh(github: Reader, issue: Issue) -> Issue:
    items = github.each(f"{github.repository.path}/issues/{issue.number}/comments") if issue.comment_count else []
    comments = list({item["id"]: _comment_new(github, issue, item) for item in items}.values())
    comments_fetched.send(sender=None, issue=issue, comments=comments)
    by_maintainer = is_maintainer(github, issue.author, issue.association)
    answered = by_maintainer or any(comment.by_maintainer or comment.ours for comment in comments)
    with writing():
        before = dict(issue.comments.values_list("github_id", "body"))
        if before:
            issue.comments.all().delete()
        Comment.objects.bulk_create(comments)
        row = Issue.objects.filter(pk=issue.pk)
        row.update(by_maintainer=by_maintainer, answered=answered, comments_read=True)
        # If a sync saw a newer change meanwhile, these comments are already stale.
        row.filter(changed_at=issue.changed_at).update(comments_stale=False)
    vars(issue).update(by_maintainer=by_maintainer, answered=answered, comments_read=True, comments_stale=False)
    added = [comment for comment in comments if comment.github_id not in before]
    edited = [comment for comment in comments if before.get(comment.github_id, comment.body) != comment.body]
    if added or edited:
        comments_changed.send_robust(sender=None, issue=issue, added=added, edited=edited)
    return issue


def _comment_new(github: Reader, issue: Issue, item: dict[str, Any]) -> Comment:
    comment = Comment(issue=issue, html_url=item.get("html_url") or "", **_shared_fields(item))
    comment.by_bot = (item.get("user") or {}).get("type") == "Bot"
    comment.by_maintainer = not comment.by_bot and is_maintainer(github, comment.author, comment.association)
    return comment


def labels_removed(github: Reader, issue: Issue) -> set[str]:
    """Labels that were taken off this issue, including while Gardener was not looking."""
    removed = set(issue.removed_labels)
    try:
        events = github.each(f"{github.repository.path}/issues/{issue.number}/events")
        removed |= {event["label"]["name"] for event in events if event["event"] == "unlabeled" and event.get("label")}
    except (Gone, NotFound):
        issue_refresh(github, issue.number)  # It raises what is really the matter.
    return removed - set(issue.labels)
