"""Writing and reading rulings, guidelines and what is counted about contributors."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from memory.db import storable, writing
from memory.errors import GardenerError
from memory.models import Guideline, Proof, Repository, Ruling, Verdict
from memory.secrets import redact

LONGEST_NOTE, MOST_GUIDELINES, MOST_RECALLED = 500, 50, 8
QUOTED_WORDS = 8  # This many words in a row from an issue are a copy, not a coincidence.
CONCLUSION = ("kind", "verdict", "reason", "proof_id", "revision", "component", "duplicate_of", "retired")


def rulings_standing(repository: Repository) -> QuerySet[Ruling]:
    return repository.rulings.filter(current=True, retired=False).select_related("proof").order_by("-id")


def ruling_record(
    *,
    repository: Repository,
    number: int,
    decided_by: str,
    kind: str = "",
    proof: Proof | None = None,
    inconclusive: str = "",
    revision: str = "",
    component: str = "",
    duplicate_of: int | None = None,
) -> Ruling:
    """Record Gardener's conclusion, and return the ruling that now stands: a person's, if there is one.

    The verdict is the proof's. Without a proof there is none, or `inconclusive` gives the reason for that one.
    """
    ruling = Ruling(
        repository=repository,
        number=number,
        decided_by=decided_by,
        kind=_name(kind, 20),
        proof=proof,
        verdict=proof.verdict if proof else Verdict.INCONCLUSIVE if inconclusive else "",
        reason=_own_words(repository, number, proof.reason if proof else inconclusive),
        revision=proof.revision if proof else revision,
        component=_name(component, 200),
        duplicate_of=duplicate_of,
    )
    with writing():
        rulings = repository.rulings.filter(number=number)
        standing, last = rulings.filter(current=True).first(), rulings.filter(by_person=False).last()
        repeated = last is not None and all(getattr(last, name) == getattr(ruling, name) for name in CONCLUSION)
        if standing and repeated:
            return standing
        if standing and standing.by_person and not standing.retired:
            ruling.current = False  # It stays in the history, outranked.
            ruling.save()
            return standing
        return _supersede(standing, ruling)


def ruling_correct(*, ruling: Ruling, decided_by: str, kind: str, verdict: str, component: str, reason: str) -> Ruling:
    """A maintainer's ruling in place of this one. A proof is carried over only for the verdict that it shows."""
    proven = verdict == ruling.verdict
    return _overrule(
        ruling,
        decided_by=decided_by,
        kind=kind,
        verdict=verdict,
        component=_note(component, 200),
        reason=_note(reason),
        proof=ruling.proof if proven else None,
        revision=ruling.revision if proven else "",
        duplicate_of=ruling.duplicate_of,
    )


def ruling_retire(*, ruling: Ruling, decided_by: str, reason: str = "") -> Ruling:
    """Later runs no longer get it, and Gardener may rule on the issue afresh."""
    return _overrule(ruling, decided_by=decided_by, reason=_note(reason), retired=True)


def _overrule(ruling: Ruling, **fields: Any) -> Ruling:
    with writing():
        if not Ruling.objects.filter(pk=ruling.pk, current=True).exists():
            raise GardenerError(f"The ruling on #{ruling.number} changed meanwhile. Read the new one first.")
        return _supersede(ruling, Ruling(repository=ruling.repository, number=ruling.number, by_person=True, **fields))


def ruling_separate(*, repository: Repository, number: int, original: int, decided_by: str) -> None:
    """After "#12 is not #7", neither's ruling may go on saying that it is."""
    pair = [number, original]
    with writing():
        for standing in rulings_standing(repository).filter(number__in=pair, duplicate_of__in=pair):
            kept = {name: getattr(standing, name) for name in CONCLUSION} | {"duplicate_of": None}
            _overrule(standing, decided_by=decided_by, **kept)


def _supersede(standing: Ruling | None, ruling: Ruling) -> Ruling:
    if standing:
        Ruling.objects.filter(pk=standing.pk).update(current=False)
    ruling.supersedes = standing
    ruling.save()
    return ruling


def _name(text: str, longest: int) -> str:
    """A kind or a path. Anything else may be a stranger's sentence, and is not kept."""
    return text if re.fullmatch(rf"[\w@./+-]{{1,{longest}}}", text) and redact(text) == text else ""


def _own_words(repository: Repository, number: int, reason: str) -> str:
    reason = " ".join(redact(storable(reason)).split())[:LONGEST_NOTE]
    words = reason.casefold().split()
    texts = repository.issues.filter(number=number).values_list("title", "body").first() or ()
    issue = " ".join(" ".join(texts).casefold().split())
    runs = (" ".join(words[start : start + QUOTED_WORDS]) for start in range(len(words) - QUOTED_WORDS + 1))
    return "The reason quoted the issue, so it is not kept." if any(run in issue for run in runs) else reason


def _note(text: str, longest: int = LONGEST_NOTE) -> str:
    if len(text := " ".join(storable(text).split())) > longest:
        raise GardenerError(f"That is {len(text):,} characters; memory takes {longest} at most.")
    if redact(text) != text:
        raise GardenerError("That looks as if it holds a secret, and memory keeps none.")
    return text


def rulings_relevant(
    repository: Repository, number: int, *, related: Collection[int] = (), component: str = ""
) -> list[Ruling]:
    """The issue's own ruling, then those of related issues in the order given, then its component's latest."""
    order = [number, *related]
    standing = rulings_standing(repository)
    found = sorted(standing.filter(number__in=order), key=lambda ruling: order.index(ruling.number))
    if component:
        neighbours = standing.filter(component=component).exclude(number__in=order)[:MOST_RECALLED]
        found += sorted(neighbours, key=lambda ruling: not ruling.by_person)[:3]
    return found[:MOST_RECALLED]


def guidelines_standing(repository: Repository) -> QuerySet[Guideline]:
    return repository.guidelines.filter(retired_at=None).order_by("id")


def guideline_add(*, repository: Repository, text: str, author: str, number: int | None = None) -> Guideline:
    if not (text := _note(text)):
        raise GardenerError("A guideline needs some words.")
    with writing():
        standing = guidelines_standing(repository)
        if same := standing.filter(text=text).first():
            return same
        if standing.count() >= MOST_GUIDELINES:
            raise GardenerError(f"Every run reads all {MOST_GUIDELINES} guidelines, which is the limit. Retire one.")
        return repository.guidelines.create(text=text, author=author, number=number)


def guideline_retire(*, guideline: Guideline) -> None:
    with writing():
        Guideline.objects.filter(pk=guideline.pk, retired_at=None).update(retired_at=timezone.now())


@dataclass(frozen=True)
class ContributorFacts:
    """Counts, and no opinions."""

    issues: int = 0
    reproduced: int = 0
    not_reproduced: int = 0
    duplicates: int = 0

    def __str__(self) -> str:
        return (
            f"Issues opened: {self.issues} (reproduced: {self.reproduced}, "
            f"not reproduced: {self.not_reproduced}, duplicates: {self.duplicates})."
        )


def contributor_facts(repository: Repository, login: str) -> ContributorFacts:
    """Counted when asked, so that a corrected ruling corrects them too."""
    if not login:
        return ContributorFacts()
    opened = repository.issues.filter(author=login, is_pull=False, gone=False)
    counts = (
        rulings_standing(repository)
        .filter(number__in=opened.values("number"))
        .aggregate(
            reproduced=Count("id", filter=Q(verdict=Verdict.REPRODUCED)),
            not_reproduced=Count("id", filter=Q(verdict=Verdict.NOT_REPRODUCED)),
            duplicates=Count("duplicate_of"),
        )
    )
    return ContributorFacts(issues=opened.count(), **counts)
