"""Duplicate edges as a forest: every issue resolves to one root."""

from collections import defaultdict
from collections.abc import Iterable


class Clusters:
    def __init__(self, edges: Iterable[tuple[int, int]] = ()) -> None:
        self._original: dict[int, int] = {}
        self._duplicates: defaultdict[int, list[int]] = defaultdict(list)
        for duplicate, original in edges:
            self.link(duplicate, original)

    def link(self, duplicate: int, original: int) -> bool:
        """Add an edge, unless it is a self-link, closes a cycle, or gives an issue a second original."""
        if duplicate in self._original or self.root(original) == duplicate:
            return False
        self._original[duplicate] = original
        self._duplicates[original].append(duplicate)
        return True

    def root(self, number: int) -> int:
        while number in self._original:
            number = self._original[number]
        return number

    def roots(self) -> list[int]:
        """Of the clusters with more than one issue."""
        return [number for number in self._duplicates if number not in self._original]

    def members(self, number: int) -> list[int]:
        """The whole cluster of an issue, root first."""
        found = [self.root(number)]
        for member in found:
            found.extend(self._duplicates.get(member, ()))
        return found
