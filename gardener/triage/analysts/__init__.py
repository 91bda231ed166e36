"""The part of triage that takes judgement: classifying a report, designing its check and wording a reply."""

from typing import Literal, Protocol

from pydantic import BaseModel

from approvals.sandbox.check import Check
from gardener.triage.reading.kinds import Kind
from gardener.triage.reading.report import Missing
from gardener.triage.reproduce.checks import Reproduction

Severity = Literal["", "low", "medium", "high", "critical"]


class Assessment(BaseModel):
    """Kept in the run's memo, so that a run that waited goes on with what it had decided."""

    kind: Kind
    severity: Severity = ""
    vulnerability: bool = False
    unchecked: str = ""  # why a bug gets no check
    doubt: str = ""
    missing: list[Missing] = []
    check: Check | None = None
    summary: str = ""
    reply: str = ""
    rationale: str = ""


class Analyst(Protocol):
    def assess(self) -> Assessment: ...

    def reproduce(self, assessment: Assessment) -> Reproduction | None:
        """None if no check could be designed."""

    def word(self, assessment: Assessment) -> str:
        """The reply; nothing leaves it to the templates."""
