"""Re-ranking: which earlier issues to compare closely, what is measured of each, and one result for each cluster."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.similar import terms
from memory.similar.comparison import TEXT, Comparison
from memory.similar.search import Search, best, top
from memory.similar.terms import Field, Floats, Rows
from memory.similar.weights import Features, weigh

CANDIDATES = 160
RELATIVE = "relative "


class Ranked(NamedTuple):
    root: int
    via: int  # the cluster's closest member
    rank: float  # its share of the belief that one of the candidates is the original


def candidates(search: Search) -> Rows:
    index = search.index
    blend = (0.5 if search.embedded else 1) * search.lexical + search.semantic
    among = search.earlier & ((search.lexical > 0) | (search.semantic > 0.2))
    found = [
        best(blend - 0.04 * search.age + 0.1 * np.log1p(index["duplicates"]), among, CANDIDATES),
        best(search.lexical, among, CANDIDATES // 4),
        best(blend, among, CANDIDATES // 4),
    ]
    for bucket in terms.select(search.query.terms, Field.FACT):
        holders = index.holding(bucket)
        earlier = holders[search.earlier[holders]].astype(np.intp)
        found += [earlier[:1], earlier[-4:]]
    return np.unique(np.concatenate(found))


def ranked(search: Search, comparison: Comparison, count: int) -> list[Ranked]:
    """Clusters, likeliest first. Each has the summed belief of its members."""
    scores = weigh(features(search, comparison), "ranking", embedded=search.embedded)
    belief = np.exp(scores - scores.max())
    roots, clusters = np.unique(roots_of(search, comparison.rows), return_inverse=True)
    totals = (np.bincount(clusters, belief) / belief.sum()).astype(np.float32)
    numbers = search.index["number"][comparison.rows]
    return [
        Ranked(int(roots[cluster]), int(numbers[np.argmax(belief * (clusters == cluster))]), float(totals[cluster]))
        for cluster in top(totals, count)
    ]


def roots_of(search: Search, rows: Rows) -> NDArray[np.int64]:
    return np.array([search.index.clusters.root(number) for number in search.index["number"][rows].tolist()])


def features(search: Search, comparison: Comparison) -> Features:
    likeness = _likeness(search, comparison)
    # How a candidate stands against the query's best one says more than its own value.
    relative = {RELATIVE + name: values / max(values.max(), 0.1) for name, values in likeness.items()}
    return likeness | relative | _standing(search, comparison) | _context(search, comparison, likeness)


def is_likeness(name: str, names: list[str]) -> bool:
    return name.startswith(RELATIVE) or RELATIVE + name in names


def _likeness(search: Search, comparison: Comparison) -> Features:
    titles, gists, wholes = comparison.titles, comparison.gists, comparison.wholes
    same_field = (Field.PROSE, Field.CODE, Field.ERROR, Field.NAME, Field.PHRASE, Field.LETTERS, Field.FACT)
    return {field.name.lower(): comparison.cosine(field, field) for field in same_field} | {
        "retrieval": search.lexical[comparison.rows],
        "text": comparison.cosine(TEXT, TEXT),
        "text overlap": comparison.overlap(TEXT),
        "text covered": comparison.covered(TEXT, TEXT),
        "text with title": comparison.cosine(TEXT, Field.TITLE),
        "title covered": comparison.covered(Field.TITLE, TEXT),
        "title covering": comparison.covering(TEXT, Field.TITLE),
        "phrases covered": comparison.covered(Field.PHRASE, Field.PHRASE),
        "embedded gist": gists[1:] @ gists[0],
        "embedded whole": wholes[1:] @ wholes[0],
        "embedded title with gist": gists[1:] @ titles[0],
        "embedded gist with title": titles[1:] @ gists[0],
    }


def _standing(search: Search, comparison: Comparison) -> Features:
    index, rows = search.index, comparison.rows
    facts = [index.documents[row].facts for row in rows.tolist()]
    crashed = np.array([search.query.facts.crashed and each.crashed for each in facts])
    return {
        "age": search.age[rows],
        "age squared": search.age[rows] ** 2,
        "cluster's age": _cluster_ages(search, rows),
        "cluster's size": np.log1p(index["duplicates"][rows]),
        "in a cluster": np.sign(index["duplicates"][rows]),
        "same author": search.by_same_author(rows).astype(np.float32),
        "size": np.log1p(index["size"][rows]),
        "labels": np.log1p(np.count_nonzero(index["labels"][rows], axis=1)),
        "another crash": crashed * (1 - comparison.cosine(Field.ERROR, Field.ERROR)),
        "shows an error": np.array([bool(each.signatures) for each in facts], np.float32),
        # Beside the measures above, this tells a title that is reused for a series from a repeated report.
        "title alone": comparison.cosine(Field.TITLE, Field.TITLE),
    }


def _cluster_ages(search: Search, rows: Rows) -> Floats:
    """For each row, the age of the member of its cluster that is nearest in time."""
    index, ages = search.index, search.age[rows]
    clustered = index["duplicates"][rows] > 0
    roots = roots_of(search, rows[clustered]).tolist()
    members = {root: [index.rows[each] for each in index.clusters.members(root)] for root in set(roots)}
    nearest = {root: search.age[rows].min() for root, rows in members.items()}
    ages[clustered] = [nearest[root] for root in roots]
    return ages


def _context(search: Search, comparison: Comparison, likeness: Features) -> Features:
    """Each candidate among the others."""
    plain = likeness["text"] + likeness["embedded gist"]
    labels, votes = search.index["labels"][comparison.rows], np.exp(6 * (plain - plain.max()))
    support = np.bincount(labels.ravel(), np.repeat(votes / votes.sum(), labels.shape[1]))
    return {
        "plain rank": np.log1p((plain[:, None] < plain).sum(axis=1)),
        "labels of the closest": (support[labels] * (labels > 0)).sum(axis=1),
        "crowd": _crowd(comparison.among(TEXT)[1:, 1:]),
        "embedded crowd": _crowd(comparison.gists[1:] @ comparison.gists[1:].T),
    }


def _crowd(cosines: Floats) -> Floats:
    """How close each candidate is to five others. One that resembles everything is a weak match for anything."""
    np.fill_diagonal(cosines, 0)
    return np.asarray(np.sort(cosines, axis=1)[:, -5:].sum(axis=1) / 5)
