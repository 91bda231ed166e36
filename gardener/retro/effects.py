"""A standing instruction to Gardener itself."""

from typing import Annotated

from pydantic import Field

from approvals.effects.base import Basis, Effect, Outputs, Part
from approvals.sending import Sending
from memory.guidelines import guideline_add
from memory.rulings import LONGEST_NOTE


class GuidelineAdd(Effect):
    """Add a guideline that the repository's later runs read. Only the retro proposes it."""

    kind = "guideline.add"
    for_tasks = False
    outputs = ("guidelineId",)
    on_github = False

    text: Annotated[str, Field(min_length=1, max_length=LONGEST_NOTE)]
    evidence: list[str] = []

    def summary(self) -> str:
        return "Add a guideline"

    def parts(self, basis: Basis) -> list[Part]:
        links = "\n".join(f"- <{url}>" for url in self.evidence)
        return [Part("Guideline", self.text), *([Part("Evidence", links, "markdown")] if links else [])]

    def apply(self, sending: Sending) -> Outputs:
        guideline = guideline_add(repository=sending.repository, text=self.text, author=sending.card.decided_by)
        return {"guidelineId": guideline.pk}

    def find(self, sending: Sending) -> Outputs | None:
        # The same words are kept once, so doing it again is how to find it.
        return self.apply(sending)
