"""The query beside a few rows, field by field, in TF-IDF and in embeddings."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.similar import terms
from memory.similar.index import unit
from memory.similar.search import Search
from memory.similar.terms import Field, Floats, Rows

TEXT = len(Field)  # one more field: title, prose and code together
_TEXT_SHARES = np.array([1.5, 1, 0.6], np.float32)


class Cells(NamedTuple):
    """One field of every document, the query first: a sparse matrix with a column for each term."""

    owners: Rows
    columns: Rows
    weights: Floats
    norms: Floats


class Comparison:
    def __init__(self, search: Search, rows: Rows) -> None:
        self.rows = rows
        self._index, everyone = search.index, np.append(search.row, rows)
        self.titles = unit(self._index["title"][everyone]) * search.embedded
        self.gists: Floats = self._index["gist"][everyone] * search.embedded
        self.wholes = unit(self.titles + self.gists)
        found = [self._index.documents[row].terms for row in everyone]
        self._terms = np.concatenate(found)
        self._owners = np.repeat(np.arange(len(found)), [len(each) for each in found])
        self._fields, self._columns = terms.fields(self._terms), self._index.columns_for(terms.buckets(self._terms))
        self._width = len(self._terms) + 1
        self._cells: dict[int, Cells] = {}

    def cosine(self, ours: int, theirs: int) -> Floats:
        cells = self._field(theirs)
        products = self._summed(cells, cells.weights * self._query(ours, cells))
        return products / (float(self._field(ours).norms[0]) * cells.norms[1:])

    def covered(self, ours: int, theirs: int) -> Floats:
        """The share of the query's field that each row's field holds."""
        cells = self._field(theirs)
        return self._summed(cells, (self._query(ours, cells) / self._field(ours).norms[0]) ** 2)

    def covering(self, ours: int, theirs: int) -> Floats:
        """The share of each row's field that the query's field holds."""
        cells = self._field(theirs)
        return self._summed(cells, cells.weights**2 * (self._query(ours, cells) > 0)) / cells.norms[1:] ** 2

    def overlap(self, field: int) -> Floats:
        """A cosine of the weights' square roots, in which no one rare word decides."""
        cells = self._field(field)
        sizes = np.sqrt(self._summed(cells, cells.weights) * cells.weights[cells.owners == 0].sum())
        return np.asarray(self._summed(cells, np.sqrt(cells.weights * self._query(field, cells))) / (sizes + 1e-9))

    def among(self, field: int) -> Floats:
        """Cosines between every two documents, the query first."""
        owners, columns, weights, norms = self._field(field)
        # Most terms are in one document only. Without them, the matrix is small enough to be dense.
        shared = np.bincount(columns, minlength=self._width) > 1
        chosen, places = np.flatnonzero(shared[columns]), np.cumsum(shared) - 1
        matrix = np.zeros((len(norms), places[-1] + 1), np.float32)
        matrix[owners[chosen], places[columns[chosen]]] = weights[chosen] / norms[owners[chosen]]
        cosines: Floats = matrix @ matrix.T
        np.fill_diagonal(cosines, np.bincount(owners, minlength=len(norms)) > 0)
        return cosines

    def _query(self, field: int, at: Cells) -> Floats:
        """The query's weight, in one of its fields, for the term of each cell."""
        cells, weights = self._field(field), np.zeros(self._width, np.float32)
        own = slice(np.searchsorted(cells.owners, 1))
        weights[cells.columns[own]] = cells.weights[own]
        return weights[at.columns]

    def _summed(self, cells: Cells, values: NDArray[Any]) -> Floats:
        return np.bincount(cells.owners, values, len(cells.norms))[1:].astype(np.float32)

    def _field(self, field: int) -> Cells:
        if field not in self._cells:
            chosen = np.flatnonzero(self._fields <= Field.CODE if field == TEXT else self._fields == field)
            owners, columns = self._owners[chosen], self._columns[chosen]
            weights = self._index.weights(self._terms[chosen])
            if field == TEXT:  # A word may be in all three.
                merged, places = np.unique(owners * self._width + columns, return_inverse=True)
                weights = np.bincount(places, weights * _TEXT_SHARES[self._fields[chosen]]).astype(np.float32)
                owners, columns = np.divmod(merged, self._width)
            norms = np.sqrt(np.bincount(owners, weights**2, len(self.rows) + 1), dtype=np.float32) + 1e-9
            self._cells[field] = Cells(owners, columns, weights, norms)
        return self._cells[field]
