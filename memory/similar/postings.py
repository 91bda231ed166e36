"""Which rows hold which terms."""

from array import array
from bisect import bisect_left, insort
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from memory.similar import terms
from memory.similar.terms import Field, Terms

# A bucket and a row that holds it, in one integer, so that a plain sort orders them by both.
Pairs = NDArray[np.int64]
ROW_BITS, FIELD_BITS = 32, 4


class Holdings:
    """The terms of several rows, sorted once so that those of any fields can be picked out."""

    def __init__(self, found: Mapping[int, Terms]) -> None:
        every = np.concatenate(list(found.values()))
        rows = np.repeat(list(found), [len(each) for each in found.values()])
        ordered = np.sort((terms.buckets(every) << ROW_BITS | rows) << FIELD_BITS | terms.fields(every))
        self._pairs = ordered >> FIELD_BITS
        self._fields = 1 << ordered.astype(np.uint16) % (1 << FIELD_BITS)

    def pairs(self, *wanted: Field) -> Pairs:
        return terms.distinct(self._pairs.compress(self._fields & terms.field_mask(wanted) != 0))

    def buckets(self, *wanted: Field) -> NDArray[np.int64]:
        """Each as often as there are rows that hold it."""
        return self.pairs(*wanted) >> ROW_BITS

    def rows(self, *wanted: Field) -> NDArray[np.int32]:
        """Each as often as it has distinct buckets."""
        return self.pairs(*wanted).astype(np.int32)


class Postings:
    """Each bucket's rows, in order. The first pairs are packed in one array, from which a list is copied to change."""

    def __init__(self, pairs: Pairs) -> None:
        pairs.sort()
        self._rows = pairs.astype(np.int32)
        buckets = np.right_shift(pairs, ROW_BITS, out=pairs)
        starts = np.flatnonzero(terms.firsts(buckets))
        self._buckets, self._starts = buckets[starts], np.append(starts, len(buckets))
        self._changed: dict[int, array[int]] = {}

    def rows(self, bucket: int, *, last: int = 0) -> NDArray[np.int32]:
        if bucket in self._changed:
            return np.frombuffer(self._changed[bucket][-last:], np.int32)
        return self._packed(bucket)[-last:]

    def add(self, pairs: Pairs) -> None:
        for pair in pairs.tolist():
            bucket, row = divmod(pair, 1 << ROW_BITS)
            insort(self._editable(bucket), row)

    def remove(self, pairs: Pairs) -> None:
        for pair in pairs.tolist():
            bucket, row = divmod(pair, 1 << ROW_BITS)
            rows = self._editable(bucket)
            del rows[bisect_left(rows, row)]

    def _editable(self, bucket: int) -> "array[int]":
        if bucket not in self._changed:
            self._changed[bucket] = array("i", self._packed(bucket).tobytes())
        return self._changed[bucket]

    def _packed(self, bucket: int) -> NDArray[np.int32]:
        place = self._buckets.searchsorted(bucket)
        if place == len(self._buckets) or self._buckets[place] != bucket:
            return self._rows[:0]
        return self._rows[self._starts[place] : self._starts[place + 1]]
