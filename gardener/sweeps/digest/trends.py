"""A repository's last weeks in figures. They are stored with a digest, so that its page computes nothing."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.db.models import Case, Count, Sum, When
from django.utils import timezone

from approvals.models import CardState
from gardener.triage.models import Triage
from memory.models import Repository

WEEKS = 8
WEEK = timedelta(weeks=1)
# An edit is a new card, made at the moment of its approval. The wait began with the draft.
ASKED_AT = Case(When(by_person=True, replaces__by_person=False, then="replaces__created_at"), default="created_at")


class Period:
    """The rows that the figures count, which their lists show too."""

    def __init__(self, repository: Repository, start: datetime, length: timedelta = WEEK) -> None:
        within = {"created_at__gte": start, "created_at__lt": start + length}
        cards = repository.cards.filter(proposal__run__kind="triage")
        self.issues = repository.issues.filter(is_pull=False, **within)
        self.triages = Triage.objects.filter(run__repository=repository, **within)
        self.asked = cards.filter(**within)
        self.decided = cards.filter(decided_at__gte=start, decided_at__lt=start + length)
        self.runs = repository.runs.filter(**within)


def trends_read(repository: Repository) -> list[dict[str, Any]]:
    """Oldest first, the last ending now so that it is a whole week. A rate with nothing to divide by is None."""
    first = timezone.now() - WEEKS * WEEK
    decided = defaultdict(list)
    cards = Period(repository, first, WEEKS * WEEK).decided
    for at, made, state, edited in cards.values_list("decided_at", ASKED_AT, "state", "by_person"):
        if at:
            decided[(at - first) // WEEK].append(((at - made).total_seconds(), state != CardState.DENIED, edited))
    return [_week(repository, first + week * WEEK, decided[week]) for week in range(WEEKS)]


def _week(repository: Repository, start: datetime, decided: list[tuple[float, bool, bool]]) -> dict[str, Any]:
    week = Period(repository, start)
    verdicts = Counter(dict(week.triages.values_list("verdict").annotate(Count("id"))))
    asked, triaged = week.asked.count(), week.triages.values("issue").distinct().count()
    approved = [edited for _, yes, edited in decided if yes]
    return {
        "start": start.isoformat(),
        "issues": week.issues.count(),
        "verdicts": {verdict: count for verdict, count in verdicts.items() if verdict},
        "approval": len(approved) / len(decided) if decided else None,
        "edits": sum(approved) / len(approved) if approved else None,
        "asked": asked / triaged if triaged else None,
        "seconds": median(seconds for seconds, _, _ in decided) if decided else None,
        "spend": week.runs.aggregate(total=Sum("cost"))["total"] or 0,
    }
