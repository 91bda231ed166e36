"""One issue against the others in an index by words and by embeddings."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory.similar import terms
from memory.similar.index import WORDS, Index
from memory.similar.terms import Field, Floats, Rows

MOST_SEARCHED = 60  # the query's weightiest terms; the others are common, slow and say little
EMBEDDED_SHARE = 0.95  # with fewer, the issues that lack an embedding would be buried


class Search:
    def __init__(self, index: Index, number: int) -> None:
        self.index, self.number, self.row = index, number, index.rows[number]
        self.query = index.documents[self.row]
        days = index["day"][self.row] - index["day"]
        self.age: Floats = np.log1p(np.abs(days), dtype=np.float32)
        self.others = index["present"] & (index["number"] != number)
        self.earlier = self.others & ((days > 0) | (days == 0) & (index["number"] < number))
        self.embedded = bool(index["embedded"][self.row]) and mostly_embedded(index)

    @cached_property
    def lexical(self) -> Floats:
        """For every row, the weight of the terms that it shares with the query; the best row has 1."""
        index = self.index
        title = terms.select(self.query.terms, Field.TITLE)
        searched = terms.select(self.query.terms, *WORDS, Field.NAME, Field.FACT)
        searched = searched[index.frequency[searched] > 1]
        weights = index.rarity(searched) * (1 + np.isin(searched, title))
        scores = np.zeros(len(index), np.float32)
        for position in top(weights, MOST_SEARCHED):
            scores[index.holding(searched[position])] += weights[position]
        scores /= np.sqrt(index["size"] + 30) / 8
        for bucket, weight in zip(title, index.rarity(title), strict=True):
            scores[index.holding(bucket, in_title=True)] += weight
        return scores / max(float(scores[self.others].max(initial=0)), 1e-9)

    @cached_property
    def semantic(self) -> Floats:
        """For every row, the cosine of its gist's embedding and the query's."""
        if not self.embedded:
            return np.zeros(len(self.index), np.float32)
        return np.asarray(self.index["gist"] @ self.index["gist"][self.row])

    def by_same_author(self, rows: Rows) -> NDArray[np.bool_]:
        authors = self.index["author"]
        return np.asarray((authors[rows] == authors[self.row]) & (authors[rows] > 0))


def mostly_embedded(index: Index) -> bool:
    return bool(np.count_nonzero(index["embedded"]) >= EMBEDDED_SHARE * np.count_nonzero(index["present"]))


def top(scores: Floats, count: int) -> Rows:
    """Positions of the highest scores, best first."""
    chosen = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return chosen[np.lexsort((chosen, -scores[chosen]))]


def best(scores: Floats, among: NDArray[np.bool_], count: int) -> Rows:
    rows = np.flatnonzero(among)
    return rows[top(scores[rows], count)]
