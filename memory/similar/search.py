"""One issue against the others in an index: retrieval over all of them, then close comparison with a few."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from memory.similar import terms
from memory.similar.documents import Document
from memory.similar.index import WORDS, Index, unit
from memory.similar.terms import Field, Floats, Rows

MOST_SEARCHED = 60  # the query's weightiest terms; the others are common, slow and say little
EMBEDDED_SHARE = 0.95  # with fewer, the issues that lack an embedding would be buried
TEXT = len(Field)  # in a comparison, one more field: title, prose and code together
_TEXT_SHARES = np.array([1.5, 1, 0.6], np.float32)
_FIELDS = TEXT + 1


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
        # einsum stays on one core, where a BLAS product would wake a pool of threads that then spin.
        return np.asarray(np.einsum("ij,j->i", self.index["gist"], self.index["gist"][self.row]))

    def by_same_author(self, rows: Rows) -> NDArray[np.bool_]:
        authors = self.index["author"]
        return np.asarray((authors[rows] == authors[self.row]) & (authors[rows] > 0))


class Comparison:
    """The query beside some rows, field by field, in TF-IDF and in embeddings."""

    def __init__(self, search: Search, rows: Rows) -> None:
        self.rows = rows
        index, everyone = search.index, np.append(search.row, rows)
        self.titles = unit(index["title"][everyone]) * search.embedded
        self.gists: Floats = index["gist"][everyone] * search.embedded
        self.wholes = unit(self.titles + self.gists)
        self._matrix = _matrix(index, [index.documents[row] for row in everyone])
        self._squares = self._matrix.power(2)
        self._norms = np.sqrt(self._squares.sum(axis=1)).reshape(-1, _FIELDS) + 1e-9

    def cosine(self, ours: int, theirs: int) -> Floats:
        products = self._field(self._matrix, theirs) @ self._query(ours)
        return np.asarray(products / (self._norms[0, ours] * self._norms[1:, theirs]))

    def covered(self, ours: int, theirs: int) -> Floats:
        """The share of the query's field that each row's field holds."""
        held = self._field(self._matrix, theirs).sign() @ self._query(ours) ** 2
        return np.asarray(held / self._norms[0, ours] ** 2)

    def covering(self, ours: int, theirs: int) -> Floats:
        """The share of each row's field that the query's field holds."""
        held = self._field(self._squares, theirs) @ np.sign(self._query(ours))
        return np.asarray(held / self._norms[1:, theirs] ** 2)

    def overlap(self, field: int) -> Floats:
        """A cosine of the weights' square roots, in which no one rare word decides."""
        theirs, ours = self._field(self._matrix, field), self._query(field)
        return np.asarray(theirs.sqrt() @ np.sqrt(ours) / (np.sqrt(theirs.sum(axis=1) * ours.sum()) + 1e-9))

    def among(self, field: int) -> Floats:
        """Cosines between every two documents, the query first."""
        chosen = self._matrix[field::_FIELDS]
        return np.asarray((chosen @ chosen.T).toarray() / np.outer(self._norms[:, field], self._norms[:, field]))

    def _query(self, field: int) -> Floats:
        held = slice(*self._matrix.indptr[field : field + 2])
        weights = np.zeros(self._matrix.shape[1], np.float32)
        weights[self._matrix.indices[held]] = self._matrix.data[held]
        return weights

    @staticmethod
    def _field(matrix: sparse.csr_array, field: int) -> sparse.csr_array:
        return matrix[_FIELDS + field :: _FIELDS]


def mostly_embedded(index: Index) -> bool:
    return bool(np.count_nonzero(index["embedded"]) >= EMBEDDED_SHARE * np.count_nonzero(index["present"]))


def top(scores: Floats, count: int) -> Rows:
    """Positions of the highest scores, best first."""
    chosen = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return chosen[np.lexsort((chosen, -scores[chosen]))]


def best(scores: Floats, among: NDArray[np.bool_], count: int) -> Rows:
    rows = np.flatnonzero(among)
    return rows[top(scores[rows], count)]


def _matrix(index: Index, documents: list[Document]) -> sparse.csr_array:
    """A row for each field of each document, and a column for each term that any of them holds."""
    found = np.concatenate([document.terms for document in documents])
    owners = np.repeat(np.arange(len(documents)) * _FIELDS, [len(document.terms) for document in documents])
    fields, weights = terms.fields(found), index.weights(found)
    distinct, columns = np.unique(terms.buckets(found), return_inverse=True)
    text = fields <= Field.CODE
    values = np.concatenate([weights, weights[text] * _TEXT_SHARES[fields[text]]])
    places = np.concatenate([owners + fields, owners[text] + TEXT]), np.concatenate([columns, columns[text]])
    return sparse.csr_array((values, places), shape=(len(documents) * _FIELDS, len(distinct) + 1))
