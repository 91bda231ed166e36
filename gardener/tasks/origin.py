"""How a run of a task came about. It is all that a queued run holds."""

from typing import Any

from gardener.tasks.events import Event, SubjectKind
from gardener.tasks.spec import Frozen

MOST_DEPTH = 3
MOST_PROMPT = 20_000


class Origin(Frozen):
    task: int
    how: str  # in words, for the brief and the pages
    trusted: bool = True
    author: str = ""  # who started the chain
    asked: bool = False  # a maintainer wants it, whatever was denied before
    subject_kind: SubjectKind | None = None
    number: int | None = None
    request: str = ""  # a maintainer's own words
    event: Event | None = None
    mention: int | None = None  # the comment whose deletion takes the request back
    handed: bool = False  # by `@handle run TASK`, where nobody could be warned of anything
    depth: int = 0

    @property
    def params(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)
