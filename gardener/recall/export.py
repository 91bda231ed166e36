"""Memory as JSON."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from gardener.triage.services import reply_states
from memory.models import Repository, Ruling

CHUNK = 500
RULING_FIELDS = (
    *("id", "number", "verdict", "proof__seal", "revision", "kind", "component", "duplicate_of", "reason"),
    *("decided_by", "by_person", "retired", "current", "supersedes", "created_at"),
)


def rulings_data(repository: Repository, rulings: QuerySet[Ruling]) -> Iterator[dict[str, Any]]:
    """What a ruling lacks is null. The reply's state is the issue's, read from its cards."""
    rows = iter(rulings.values(*RULING_FIELDS))
    while chunk := [dict(row) for row in islice(rows, CHUNK)]:
        replies = reply_states(repository, [row["number"] for row in chunk])
        for row in chunk:
            row |= {"proof": row.pop("proof__seal"), "reply": replies[row["number"]]}
            yield row | {name: row[name] or None for name in ("verdict", "revision")}


def memory_export(repository: Repository) -> dict[str, Any]:
    """All that is remembered, with superseded rulings. The issue cache and credentials are not memory."""

    def table(rows: QuerySet[Any], *fields: str) -> list[Any]:
        return list(rows.order_by("id").values(*fields, "created_at"))

    sealed = ("repository_name", "revision", "script_hash", "exit_status", "expected", "observed", "evidence")
    return {
        "repository": repository.full_name,
        "cursor": repository.cursor,
        "rulings": list(rulings_data(repository, repository.rulings.order_by("id"))),
        "proofs": table(repository.proofs.all(), "seal", *sealed, "verdict", "reason"),
        "duplicate_edges": table(
            repository.duplicate_edges.all(), "number", "original", "same", "score", "decided_by", "by_person"
        ),
        "guidelines": table(repository.guidelines.all(), "id", "text", "author", "number", "retired_at"),
        "sweeps": table(repository.sweeps.all(), "scope", "summary", "revision", "cursor_before", "cursor_after"),
    }
