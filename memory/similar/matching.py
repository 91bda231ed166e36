"""An issue's matches in an index. Live triage, replays and the scorecard all come through here."""

import math
from collections.abc import Collection

import numpy as np

from memory.similar import ranking
from memory.similar.claims import Claims
from memory.similar.comparison import Comparison
from memory.similar.results import THRESHOLD, Match
from memory.similar.search import Search

MOST_MATCHES = 10


def matches_find(search: Search, *, different: Collection[int] = ()) -> list[Match]:
    """Claims, then the likeliest originals: one for each cluster, and none that a maintainer called `different`."""
    index = search.index
    rows = ranking.candidates(search)
    refused = [search.number, *(index.clusters.root(number) for number in different)]
    rows = rows[~np.isin(ranking.roots_of(search, rows), refused)]
    if not len(rows):
        return []
    comparison = Comparison(search, rows)
    claims = Claims(search, comparison)
    claimed: dict[int, int] = {}
    for number in index["number"][claims.reaching()].tolist():
        claimed.setdefault(index.clusters.root(number), number)
    ranked = ranking.ranked(search, comparison, len(rows) if claimed else MOST_MATCHES)
    # Claims are listed, oldest first, even where the ranking would leave them out.
    listed = sorted(ranked, key=lambda each: claimed.get(each.root, math.inf))[:MOST_MATCHES]
    matches = []
    for root, closest, rank in sorted(listed, key=lambda each: -each.rank):
        via = claimed.get(root, closest)
        claim = claims.against(index.rows[via])
        matches.append(Match(number=root, via=via, rank=round(rank, 6), **claim._asdict()))
    return sorted(matches, key=lambda match: -match.score if match.score >= THRESHOLD else 0)
