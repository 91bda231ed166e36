"""Whether two corrections are the same one: by Shepherd's rule, by the edit they led to, or by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pydantic import BaseModel, ConfigDict

FILLER = frozenset(
    """a about again all also an and any are as at be because better but by can could do does don done for from good has
    have here how i if in instead into is it its just let like ll looks make maybe me more my need needs nit no not of
    on one or our please rather s same should so some t than thanks that the them then there these they think this those
    to too us use using want was we what when which why will with would you your""".split()  # noqa: SIM905
)


@lru_cache(10_000)
def words_of(text: str) -> frozenset[str]:
    from Stemmer import Stemmer

    words = [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in FILLER]
    return frozenset(Stemmer("english").stemWords(words))


class Mark(BaseModel):
    """What is kept of a finding in order to know it again."""

    model_config = ConfigDict(frozen=True)

    id: str
    own: bool
    rule: str
    edit: str
    words: frozenset[str]

    def like(self, other: "Mark") -> bool:
        if self.own != other.own:
            return False
        if self.id == other.id or (self.rule and other.rule):
            return self.id == other.id or self.rule == other.rule
        shared = len(self.words & other.words)
        same_words = shared >= 2 and 2 * shared >= len(self.words | other.words)
        return same_words or bool(self.edit and self.edit == other.edit)

    def said_in(self, text: str) -> bool:
        """Whether a sentence, or a lint rule, is about this."""
        if self.rule and re.search(rf"(?<![\w/-]){re.escape(self.rule)}(?![\w/-])", text):
            return True
        return len(self.words & words_of(text)) >= max(2, 0.6 * len(self.words))


def groups(marks: Sequence[Mark]) -> list[list[int]]:
    """Each mark joins the first group whose first member it is like, so that likeness cannot drift along a chain."""
    found: dict[int, list[int]] = {}
    leaders: dict[str, list[int]] = defaultdict(list)
    tally = Counter(word for mark in marks for word in mark.words)
    for index, mark in enumerate(marks):
        # Two that share half of their words share one from the rarer half of each, so common words are not looked up.
        rare = sorted(mark.words, key=lambda word: (tally[word], word))[: len(mark.words) // 2 + 1]
        keys = set(filter(None, [mark.rule, mark.edit, *rare]))
        near = sorted({leader for key in keys for leader in leaders[key]})
        leader = next((each for each in near if marks[each].like(mark)), index)
        found.setdefault(leader, []).append(index)
        for key in keys if leader == index else ():
            leaders[key].append(index)
    return list(found.values())
