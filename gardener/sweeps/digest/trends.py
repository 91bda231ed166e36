"""A repository's last weeks in figures. They are stored with a digest, so that its page computes nothing."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from approvals.models import CardState
from gardener.triage.models import Triage
from memory.models import Repository

WEEKS = 8
WEEK = timedelta(weeks=1)


def trends_read(repository: Repository) -> list[dict[str, Any]]:
    """Oldest first, the last ending now so that it is a whole week. A rate with nothing to divide by is None."""
    first = timezone.now() - WEEKS * WEEK
    decided = defaultdict(list)
    cards = repository.cards.filter(proposal__run__kind="triage", decided_at__gte=first)
    for at, made, state, edited in cards.values_list("decided_at", "created_at", "state", "by_person"):
        if at:
            decided[(at - first) // WEEK].append(((at - made).total_seconds(), state != CardState.DENIED, edited))
    return [_week(repository, first + week * WEEK, decided[week]) for week in range(WEEKS)]


def _week(repository: Repository, start: datetime, decided: list[tuple[float, bool, bool]]) -> dict[str, Any]:
    within = {"created_at__gte": start, "created_at__lt": start + WEEK}
    triages = Triage.objects.filter(run__repository=repository, **within)
    verdicts = Counter(dict(triages.values_list("verdict").annotate(Count("id"))))
    asked = repository.cards.filter(proposal__run__kind="triage", **within).count()
    triaged = triages.values("issue").distinct().count()
    approved = [edited for _, yes, edited in decided if yes]
    return {
        "start": start.date().isoformat(),
        "issues": repository.issues.filter(is_pull=False, **within).count(),
        "verdicts": {verdict: count for verdict, count in verdicts.items() if verdict},
        "approval": len(approved) / len(decided) if decided else None,
        "edits": sum(approved) / len(approved) if approved else None,
        "asked": asked / triaged if triaged else None,
        "seconds": median(seconds for seconds, _, _ in decided) if decided else None,
        "spend": repository.runs.filter(**within).aggregate(total=Sum("cost"))["total"] or 0,
    }
