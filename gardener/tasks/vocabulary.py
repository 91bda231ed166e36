"""The events, tools and effects that a task file may name."""

MANUAL = "github.workflow_dispatch"
PUSH = "github.push"
SCHEDULE = "github.schedule"

_TEXT = ("labels-all", "mentions", "authors")
_STATE = ("labels-all", "opened-by")
_REPLY = (*_TEXT, "opened-by")


def _events(family: str, actions: str, filters: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    return {f"github.{family}.{action}": filters for action in actions.split()}


# Each event with the filters that it takes.
EVENTS = {
    **_events("issue", "opened edited", _TEXT),
    **_events("issue", "labeled unlabeled reopened", _STATE),
    **_events("issue_comment", "created edited", _REPLY),
    **_events("pull_request", "opened edited", _TEXT),
    **_events("pull_request", "reopened synchronize ready_for_review converted_to_draft labeled unlabeled", _STATE),
    **_events("pull_request_review", "submitted", _REPLY),
    **_events("pull_request_review_comment", "created edited", _REPLY),
    **_events("discussion", "created edited", _TEXT),
    **_events("discussion", "answered unanswered labeled unlabeled", _STATE),
    **_events("discussion_comment", "created edited", _REPLY),
    PUSH: ("branches",),
    SCHEDULE: ("cron",),
    MANUAL: ("subject",),
}
REPLY_EVENTS = {event for event, filters in EVENTS.items() if filters == _REPLY}


def event_subjects(event: str) -> set[str]:
    """The kinds of subject that an event can be about."""
    if event.startswith("github.issue_comment."):
        return {"issue", "pull_request"}
    return {kind for kind in ("issue", "pull_request", "discussion") if event.startswith(f"github.{kind}")}


LIST_FILES = "repository.list_files"
READ_FILE = "repository.read_file"
API_READ = "provider.api.read"
EXEC = "repository.exec"
MERGE_BASE = "repository.merge_base"
TOOLS = {
    LIST_FILES: "List the repository's files",
    READ_FILE: "Read and search the repository's files",
    API_READ: "Read this repository's issues, pull requests and checks on GitHub",
    EXEC: "Edit a copy of the files, and ask to run commands on it in the sandbox",
    MERGE_BASE: "Merge a pull request's base branch into that copy",
}


def _kinds(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(f"{prefix}.{name}" for name in names.split())


FAMILIES = {
    "issue.*": _kinds(
        "issue", "comment.create comment.update label.add label.remove assignee.add assignee.remove close reopen create"
    ),
    "pull_request.*": _kinds(
        "pull_request",
        "comment.create comment.update review.submit reviewer.request reviewer.remove update label.add label.remove "
        "update_branch review_comment.reply review_thread.resolve open open_draft merge",
    ),
    "git.*": ("branch.create", "commit.create", "commit.merge_base"),
    "discussion.*": _kinds("discussion", "comment.create comment.update answer.mark answer.unmark close reopen"),
    "check.*": ("check.rerun",),
    "release.*": _kinds("release", "create update publish delete"),
}
KINDS = (*(kind for family in FAMILIES.values() for kind in family), "message.send", "task.run")
BRANCH_KINDS = (*FAMILIES["git.*"], "pull_request.open", "pull_request.open_draft")
HIGH_IMPACT = ("pull_request.merge", "pull_request.review.submit", *FAMILIES["release.*"])
OWN_BRANCHES = ("gardener/**",)
