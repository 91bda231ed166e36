"""What a run is given from memory."""

from collections.abc import Collection
from dataclasses import dataclass

from gardener.recall.models import Recollection
from gardener.runs.context import Context
from memory.models import Guideline, Ruling
from memory.rulings import ContributorFacts, contributor_facts, guidelines_standing, rulings_relevant


@dataclass(frozen=True)
class Recalled:
    rulings: list[Ruling]
    guidelines: list[Guideline]
    reporter: ContributorFacts | None

    def __str__(self) -> str:
        """For a prompt. It holds only what host code and maintainers wrote."""
        sections: dict[str, list[Ruling] | list[Guideline] | list[ContributorFacts]] = {
            "Maintainers' guidelines. Follow them, and cite any that you rely on (as G1) in your rationale": (
                self.guidelines
            ),
            "Earlier rulings. A maintainer's outranks any other": self.rulings,
            "The reporter": [self.reporter] if self.reporter else [],
        }
        return "\n\n".join(
            "\n".join([f"{heading}:", *(f"- {each}" for each in items)]) for heading, items in sections.items() if items
        )


def memory_recall(ctx: Context, *, related: Collection[int] = (), component: str = "") -> Recalled:
    """Chosen and recorded on a run's first call; the same rulings and guidelines come back whenever it resumes."""
    repository, number = ctx.repository, ctx.run.number
    if (recollection := Recollection.objects.filter(run=ctx.run).first()) is None:
        relevant = rulings_relevant(repository, number, related=related, component=component) if number else []
        with ctx.run.fenced():
            recollection = Recollection.objects.create(run=ctx.run)
            recollection.rulings.set(relevant)
            recollection.guidelines.set(guidelines_standing(repository))
    rulings = list(recollection.rulings.select_related("proof").order_by("-by_person", "-id"))
    guidelines = list(recollection.guidelines.order_by("id"))
    if recalled := [*(f"the ruling on {ruling}" for ruling in rulings), *(f"guideline {each}" for each in guidelines)]:
        ctx.note("\n".join(f"Recalled {each}" for each in recalled))
    author = repository.issues.filter(number=number).values_list("author", flat=True).first() if number else None
    return Recalled(rulings, guidelines, contributor_facts(repository, author) if author else None)
