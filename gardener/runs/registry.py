"""What workers can do. Each app declares its kinds of run and its chores in its own `jobs` module."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from django.utils.module_loading import autodiscover_modules

if TYPE_CHECKING:
    from gardener.runs.context import Context

# Returns the run's summary. It is called again from the top each time the run resumes.
Handler = Callable[["Context"], str | None]
Housekeeping = Callable[[], object]


@dataclass(frozen=True)
class ChoreKind:
    do: Housekeeping
    seconds: float
    each_machine: bool


_handlers: dict[str, Handler] = {}
_chores: dict[str, ChoreKind] = {}


def handles(kind: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        return handler

    return register


def chore(*, seconds: float, each_machine: bool = False) -> Callable[[Housekeeping], Housekeeping]:
    """Run a function this often, on one worker of all, or on one of each machine if it tends the local disk."""

    def register(do: Housekeeping) -> Housekeeping:
        _chores[do.__name__] = ChoreKind(do, seconds, each_machine)
        return do

    return register


@cache
def _discover() -> None:
    autodiscover_modules("jobs")


def handler_for(kind: str) -> Handler:
    _discover()
    return _handlers[kind]


def chore_kinds() -> dict[str, ChoreKind]:
    _discover()
    return _chores
