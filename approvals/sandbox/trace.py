"""What a tracer in `guest/` saw, and which of the script's statements depend on the repository's code."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from pydantic import BaseModel


class Statement(BaseModel):
    # A scalar gives a name a number or a truth value, which no call can change.
    kind: Literal["assert", "import", "scalar", "other"]
    top: bool
    binds: list[str]
    # Names and literals that it uses as they are; then those that it passes to a call, which may be the repository's.
    names: list[str]
    literals: list[str]
    passed: list[str]
    arguments: list[str]
    # The names in each part that can settle its value alone, such as either side of an `and`.
    parts: list[list[str]]

    def mentions(self) -> set[str]:
        """A string passed to a call counts as a name, since it may be a file that the call wrote."""
        return {*self.names, *self.passed, *(f"'{text}" for text in self.arguments if "." in text.strip("0123456789."))}


class Print(BaseModel):
    statement: int | None
    through: bool
    text: str


class Error(BaseModel):
    type: str
    message: str
    statement: int | None
    # The repository's deepest frame. Empty if the script's own code lay deeper, or it came from an import.
    through: str
    deliberate: bool
    missing: str

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.type, self.message]))


class Trace(BaseModel):
    system: str
    interpreter: str
    statements: list[Statement]
    ran: set[int]
    calls: list[tuple[int, str]]
    prints: list[Print]
    errors: list[Error]
    uncaught: Error | None
    finished: bool
    imported: list[str]

    @cached_property
    def callers(self) -> set[int]:
        return {statement for statement, _ in self.calls}

    @cached_property
    def dependent(self) -> set[int]:
        """The statements that called the repository's code, or use something that such a statement touched.

        Not those whose value the script's own literals are enough to settle.
        """
        variables = {name for one in self.statements if one.kind in ("assert", "other") for name in one.binds}
        found, touched = set[int](), set[str]()
        # Again for loops and functions, whose values flow backwards through the source.
        for _ in range(3):
            own = set[str]()
            for index, one in enumerate(self.statements):
                involved = index in self.callers or not touched.isdisjoint(one.mentions())
                if involved:
                    touched |= {name for name in one.passed if name in variables}
                settled = any(own.issuperset(part) and touched.isdisjoint(part) for part in one.parts)
                (own.update if settled else own.difference_update)(one.binds)
                if involved and not settled:
                    found.add(index)
                    touched |= {name for name in one.mentions() if name in variables or name.startswith("'")}
                    touched.update(one.binds)
                elif one.top:
                    touched.difference_update(one.binds)
        return found

    def closing_prints(self) -> list[Print]:
        """Without what earlier top-level statements printed."""
        earlier = set([index for index, one in enumerate(self.statements) if one.top][:-1])
        start = max((at + 1 for at, one in enumerate(self.prints) if one.statement in earlier), default=0)
        return self.prints[start:]

    def kind(self, index: int | None) -> str:
        return self.statements[index].kind if index is not None and 0 <= index < len(self.statements) else ""

    def reached_by(self, is_wanted: Callable[[str], bool]) -> set[int]:
        """The statements that a wanted literal can reach without passing through the repository's code."""
        readers: dict[str, list[int]] = defaultdict(list)
        pending = []
        for index, one in enumerate(self.statements):
            called = index in self.callers
            for name in one.names if called else one.names + one.passed:
                readers[name].append(index)
            if any(map(is_wanted, one.literals if called else one.literals + one.arguments)):
                pending.append(index)
        reached = set()
        while pending:
            if (index := pending.pop()) not in reached:
                reached.add(index)
                pending += (reader for name in self.statements[index].binds for reader in readers.pop(name, []))
        return reached
