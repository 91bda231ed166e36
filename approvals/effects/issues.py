"""Effects on issues."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from approvals.effects.base import Basis, Body, Effect, Number, Outputs, Part
from approvals.sending import Sending
from approvals.subjects import Subjects, comment_key, issue_basis
from memory.errors import GardenerError
from memory.models import Issue
from memory.tracker.errors import NotFound

LabelName = Annotated[str, Field(min_length=1, max_length=100)]


class OnIssue(Effect):
    issue_number: Number

    def basis(self, subjects: Subjects) -> Basis:
        return issue_basis(subjects.issue(self.issue_number), comments=False)

    def path(self, sending: Sending) -> str:
        return f"{sending.repository.path}/issues/{self.issue_number}"


class OnThread(OnIssue):
    """Depends on what people have said, too."""

    def basis(self, subjects: Subjects) -> Basis:
        return issue_basis(subjects.issue(self.issue_number), comments=True)


class LabelChange(OnIssue):
    outputs = ("issueNumber", "label")

    label: LabelName

    def parts(self, basis: Basis) -> list[Part]:
        return [Part("Label", self.label, "label")]

    def present(self, issue: Issue) -> bool:
        return self.label.casefold() in map(str.casefold, issue.labels)

    def result(self) -> Outputs:
        return {"issueNumber": self.issue_number, "label": self.label}


class LabelAdd(LabelChange):
    """Add a label that the repository already has."""

    kind = "issue.label.add"

    def summary(self) -> str:
        return f"Add label {self.label}"

    def verify(self, subjects: Subjects) -> None:
        # GitHub would create an unknown label.
        if self.label.casefold() not in map(str.casefold, subjects.labels()):
            raise GardenerError(f"The repository has no label “{self.label}”, and Gardener never creates one.")

    def needless(self, issue: Issue, basis: Basis) -> str:
        if issue.number != self.issue_number:
            return ""
        return "The issue already has this label." if self.present(issue) else _closed_since(issue, basis)

    def apply(self, sending: Sending) -> Outputs:
        sending.write("POST", f"{self.path(sending)}/labels", {"labels": [self.label]})
        return self.result()

    def find(self, sending: Sending) -> Outputs | None:
        return self.result() if self.present(sending.subjects.issue(self.issue_number)) else None

    def opposite(self, outputs: Outputs) -> Effect:
        return LabelRemove(issue_number=self.issue_number, label=self.label)


class LabelRemove(LabelChange):
    """Take a label off."""

    kind = "issue.label.remove"

    def summary(self) -> str:
        return f"Remove label {self.label}"

    def needless(self, issue: Issue, basis: Basis) -> str:
        gone = issue.number == self.issue_number and not self.present(issue)
        return "The issue no longer has this label." if gone else ""

    def apply(self, sending: Sending) -> Outputs:
        try:
            sending.write("DELETE", f"{self.path(sending)}/labels/{quote(self.label, safe='')}")
        except NotFound:
            if not self.find(sending):
                raise
        return self.result()

    def find(self, sending: Sending) -> Outputs | None:
        return None if self.present(sending.subjects.issue(self.issue_number)) else self.result()

    def opposite(self, outputs: Outputs) -> Effect:
        return LabelAdd(issue_number=self.issue_number, label=self.label)


class CommentCreate(OnThread):
    """Post a comment."""

    kind = "issue.comment.create"
    outputs = ("commentId", "commentUrl", "issueNumber")
    public_text = ("body",)
    disclosed_in = "body"

    body: Body

    def summary(self) -> str:
        return "Post a reply"

    def parts(self, basis: Basis) -> list[Part]:
        return [Part("Reply", self.body, "markdown")]

    def intent(self) -> str:
        return f"comment on #{self.issue_number}"  # A denied reply is not reworded.

    def needless(self, issue: Issue, basis: Basis) -> str:
        if issue.number != self.issue_number or not basis:
            return ""
        for comment in issue.comments.filter(by_maintainer=True, ours=False).exclude(author=issue.author):
            if comment_key(issue, comment) not in basis:
                return f"{comment.author} has answered on GitHub."
        return _closed_since(issue, basis)

    def apply(self, sending: Sending) -> Outputs:
        return self.result(sending.write("POST", f"{self.path(sending)}/comments", {"body": sending.mark(self.body)}))

    def find(self, sending: Sending) -> Outputs | None:
        comment = sending.marked(sending.github.each(f"{self.path(sending)}/comments"))
        return self.result(comment) if comment else None

    def result(self, comment: dict[str, Any]) -> Outputs:
        return {"commentId": comment["id"], "commentUrl": comment["html_url"], "issueNumber": self.issue_number}


class StateChange(OnThread):
    outputs = ("issueNumber", "issueUrl", "state")

    @property
    def state(self) -> str:
        raise NotImplementedError

    def request(self, sending: Sending) -> dict[str, Any]:
        return {"state": self.state}

    def basis_after(self, outputs: Outputs) -> Basis:
        return {f"#{self.issue_number} state": self.state}

    def needless(self, issue: Issue, basis: Basis) -> str:
        done = issue.number == self.issue_number and issue.state == self.state
        return f"The issue is already {self.state}." if done else ""

    def apply(self, sending: Sending) -> Outputs:
        return self.result(sending.write("PATCH", self.path(sending), self.request(sending))["html_url"])

    def find(self, sending: Sending) -> Outputs | None:
        issue = sending.subjects.issue(self.issue_number)
        return self.result(issue.html_url) if issue.state == self.state else None

    def result(self, url: str) -> Outputs:
        return {"issueNumber": self.issue_number, "issueUrl": url, "state": self.state}


class Close(StateChange):
    """Close an issue as completed, as not planned, or as a duplicate of another."""

    kind = "issue.close"

    reason: Literal["completed", "not_planned", "duplicate"] = "completed"
    duplicate_of: Number | None = None

    @model_validator(mode="after")
    def _names_original(self) -> Self:
        if (self.reason == "duplicate") != (self.duplicate_of is not None):
            raise ValueError("reason “duplicate” and duplicateOf go together")
        return self

    @property
    def state(self) -> str:
        return "closed"

    def summary(self) -> str:
        if self.duplicate_of:
            return f"Close as a duplicate of #{self.duplicate_of}"
        return f"Close as {self.reason.replace('_', ' ')}"

    def intent(self) -> str:
        return f"close #{self.issue_number}"

    def basis(self, subjects: Subjects) -> Basis:
        basis = super().basis(subjects)
        if self.duplicate_of:
            basis[f"#{self.duplicate_of} state"] = subjects.issue(self.duplicate_of).state
        return basis

    def verify(self, subjects: Subjects) -> None:
        if self.duplicate_of == self.issue_number:
            raise GardenerError("An issue cannot be a duplicate of itself.")
        if self.duplicate_of and subjects.issue(self.duplicate_of).state_reason == "duplicate":
            raise GardenerError(f"#{self.duplicate_of} is itself closed as a duplicate.")

    def request(self, sending: Sending) -> dict[str, Any]:
        request: dict[str, Any] = {"state": "closed", "state_reason": self.reason}
        if self.duplicate_of:
            request["duplicate_issue_id"] = sending.repository.issues.get(number=self.duplicate_of).github_id
        return request

    def opposite(self, outputs: Outputs) -> Effect:
        return Reopen(issue_number=self.issue_number)


class Reopen(StateChange):
    """Reopen an issue."""

    kind = "issue.reopen"

    @property
    def state(self) -> str:
        return "open"

    def summary(self) -> str:
        return "Reopen the issue"

    def opposite(self, outputs: Outputs) -> Effect:
        return Close(issue_number=self.issue_number)


def _closed_since(issue: Issue, basis: Basis) -> str:
    closed = issue.state == "closed" and basis.get(f"#{issue.number} state") == "open"
    return "The issue was closed on GitHub." if closed else ""
