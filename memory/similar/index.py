"""One repository's issues in memory, updated an issue at a time. The caller does the locking."""

from array import array
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.similar import terms
from memory.similar.clusters import Clusters
from memory.similar.documents import Document, Template, Vectors
from memory.similar.facts import Facts
from memory.similar.terms import Field, Floats, Rows, Terms

WIDTH = 384  # of an embedding
MOST_LABELS = 8  # on one issue
WORDS = (Field.TITLE, Field.PROSE, Field.CODE, Field.ERROR)
SEARCHED = (*WORDS, Field.NAME, Field.FACT, Field.FORM)
_COUNTED = (*SEARCHED, Field.PHRASE, Field.LETTERS)
_EMPTY = Document(np.zeros(0, np.uint32), Facts())
_COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    "number": (np.int64, ()),
    "day": (np.float64, ()),
    "author": (np.int32, ()),  # 0 where the account is gone
    "present": (np.bool_, ()),  # it has a document
    "size": (np.float32, ()),  # distinct words
    "duplicates": (np.float32, ()),  # other issues in its cluster
    "labels": (np.int32, (MOST_LABELS,)),  # padded with 0
    "trust": (np.float32, (MOST_LABELS,)),  # in each of those labels
    "embedded": (np.bool_, ()),
    "title": (np.int8, (WIDTH,)),
    "gist": (np.float32, (WIDTH,)),  # every query scans these, and floats scan fastest
}


class Index:
    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.rows: dict[int, int] = {}
        self.template = Template()
        self.clusters = Clusters()
        self.label_ids = {"": 0}
        self.frequency = np.zeros(terms.BUCKETS, np.int32)
        self._scratch = np.zeros(terms.BUCKETS, np.int32)
        self._authors = {"": 0}
        self._postings: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        self._columns: dict[str, NDArray[Any]] = {
            name: np.zeros((0, *shape), kind) for name, (kind, shape) in _COLUMNS.items()
        }

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: len(self)]

    def place(self, number: int, author: str, created_at: datetime) -> None:
        """Give an issue its row. Placed oldest first, issues can then be read in any order."""
        if number not in self.rows:
            self.reserve(len(self) + 1)
            self.rows[number] = len(self)
            self.documents.append(_EMPTY)
        author_id = self._authors.setdefault(author, len(self._authors))
        self._set(number, number=number, day=created_at.timestamp() / 86_400, author=author_id)

    def put(self, issue: int, document: Document) -> None:
        self.remove(issue)
        row = self.rows[issue]
        self.documents[row] = document
        self._count(document, 1)
        for key in _posted(document):
            insort(self._postings[key], row)
        self._set(issue, present=True, size=len(terms.select(document.terms, *WORDS)))

    def remove(self, issue: int) -> None:
        row = self.rows[issue]
        if self["present"][row]:
            self._count(self.documents[row], -1)
            for key in _posted(self.documents[row]):
                del self._postings[key][bisect_left(self._postings[key], row)]
            self.documents[row] = _EMPTY
            self._set(issue, present=False, embedded=False, title=0, gist=0)

    def embed(self, issue: int, vectors: Vectors) -> None:
        self._set(issue, embedded=True, title=vectors[0], gist=unit(vectors[1]))

    def label(self, issue: int, names: Iterable[str], *, ours: Collection[str] = ()) -> None:
        """Labels that Gardener applied teach nothing alone, and beside a person's they count neither way."""
        ordered = sorted(set(names) - {""}, key=lambda name: (name in ours, name))[:MOST_LABELS]
        if ordered and ordered[0] in ours:
            ordered = []
        padding = [0] * (MOST_LABELS - len(ordered))
        ids = [self.label_ids.setdefault(name, len(self.label_ids)) for name in ordered]
        self._set(issue, labels=ids + padding, trust=[0.5 if name in ours else 1 for name in ordered] + padding)

    def link(self, duplicate: int, original: int) -> None:
        if duplicate in self.rows and original in self.rows and self.clusters.link(duplicate, original):
            self._cluster_count(original)

    def relink(self, edges: Iterable[tuple[int, int]]) -> None:
        self.clusters = Clusters((one, other) for one, other in edges if one in self.rows and other in self.rows)
        self["duplicates"][:] = 0
        for root in self.clusters.roots():
            self._cluster_count(root)

    def holding(self, bucket: int, *, in_title: bool = False, last: int = 0) -> NDArray[np.int32]:
        """The rows that hold a term, oldest first."""
        return np.frombuffer(self._postings.get(bucket + in_title * terms.BUCKETS, array("i"))[-last:], np.int32)

    def rarity(self, buckets: Rows) -> Floats:
        # A small tracker counts as a larger one, or a word that two of its three issues share would seem common.
        return np.log((len(self) + 50) / (self.frequency[buckets] + 0.5), dtype=np.float32)

    def weights(self, found: Terms) -> Floats:
        """TF-IDF."""
        repeats: Floats = 1 + np.log(terms.counts(found), dtype=np.float32)
        return repeats * self.rarity(terms.buckets(found))

    def columns_for(self, buckets: Rows) -> Rows:
        """A small number for each bucket, equal where they are: one of its positions, which saves sorting them."""
        self._scratch[buckets] = np.arange(len(buckets))
        return self._scratch[buckets].astype(np.intp)

    def reserve(self, rows: int) -> None:
        if rows > len(self._columns["number"]):
            for name, old in self._columns.items():
                self._columns[name] = np.zeros((rows + rows // 4 + 64, *old.shape[1:]), old.dtype)
                self._columns[name][: len(self)] = old[: len(self)]

    def _cluster_count(self, issue: int) -> None:
        members = [self.rows[member] for member in self.clusters.members(issue)]
        self["duplicates"][members] = len(members) - 1

    def _set(self, issue: int, **values: object) -> None:
        for name, value in values.items():
            self._columns[name][self.rows[issue]] = value

    def _count(self, document: Document, step: int) -> None:
        self.frequency[terms.select(document.terms, *_COUNTED)] += step
        self.template.count(document, step)


def unit(vectors: NDArray[Any]) -> Floats:
    floats = vectors.astype(np.float32)
    scaled: Floats = floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)
    return scaled


def _posted(document: Document) -> list[int]:
    """The keys under which a document is found. Those of its title's words are there twice, the second time shifted."""
    in_title = terms.select(document.terms, Field.TITLE) + terms.BUCKETS
    return [*terms.select(document.terms, *SEARCHED).tolist(), *in_title.tolist()]
