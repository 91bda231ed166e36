"""Duplicate edges as clusters: every issue resolves to one root."""

from collections.abc import Iterable


class Clusters:
    def __init__(self, edges: Iterable[tuple[int, int]] = ()) -> None:
        self._roots: dict[int, int] = {}
        self._members: dict[int, list[int]] = {}
        for duplicate, original in edges:
            self.link(duplicate, original)

    def link(self, duplicate: int, original: int) -> bool:
        """Add an edge, unless it is a self-link, closes a cycle, or gives an issue a second original."""
        root = self.root(original)
        if duplicate in self._roots or root == duplicate:
            return False
        joining = self._members.pop(duplicate, [duplicate])
        self._roots.update(dict.fromkeys(joining, root))
        self._members.setdefault(root, [root]).extend(joining)
        return True

    def root(self, number: int) -> int:
        return self._roots.get(number, number)

    def roots(self) -> list[int]:
        """Of the clusters with more than one issue."""
        return list(self._members)

    def members(self, number: int) -> list[int]:
        """The whole cluster of an issue, root first."""
        return self._members.get(self.root(number), [number])
