"""Cut a report into lines of prose and blocks of code, each knowing what the words around it say it is."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from gardener.triage.reading.eras import is_older
from gardener.triage.reading.markup import blocks_read
from gardener.triage.reading.tables import Row, row_failing


class Role(StrEnum):
    NONE = ""
    STEPS = "steps"
    EXPECTED = "expected"
    ACTUAL = "actual"
    VERSION = "version"
    ASIDE = "aside"  # a workaround, a proposed fix, a case that works


@dataclass(frozen=True)
class Piece:
    text: str
    role: Role = Role.NONE
    is_code: bool = False
    is_heading: bool = False
    language: str = ""
    lead: str = ""  # for code, the sentence that introduces it


def words(pattern: str) -> re.Pattern[str]:
    """Alternatives that match as whole words in any case. White space in the pattern is one space.

    After a bar it is dropped, even inside a group: an alternative that starts with a space needs `\\s`.
    """
    return re.compile(rf"(?<!\w)(?:{' '.join(pattern.split()).replace('| ', '|')})(?!\w)", re.IGNORECASE)


def preceding(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


# In each table the first match wins.
_HEADINGS = {
    Role.NONE: words(r"expected (?:vs\.?|and|/) actual| actual (?:vs\.?|and|/) expected"),
    Role.ASIDE: words(r"work-?arounds?| fix| solutions?| patch| cause| reason| alternatives?"),
    Role.EXPECTED: words(r"expect\w*| desired| wanted| should| correct"),
    Role.STEPS: words(r"repro\w*| steps| example| mre| mwe| mcve| code| script| snippet| test ?case| you do| input"),
    Role.ACTUAL: words(r"actual\w*| observed| current\w*| happen\w*| got| instead| output| results?| error| logs?"),
    Role.VERSION: words(r"versions?| environment| platform| system| os| release"),
}
_LEADS = {
    Role.ASIDE: words(r"""work-?around| work around| (?:the|a|simple|possible|proposed|suggested|quick|my) fix|
        fix(?:ed|es)? (?:it|this|is|by)| (?:this|that|it|which|these) works| works (?:fine|correctly|well|ok|as)|
        is fine| disappears| goes away| (?:issue|problem|bug|culprit|cause) (?:\w+ )?is (?:here|in|on|this line)"""),
    Role.EXPECTED: words(r"""expect(?:ed|ing)?| should (?:be|give|print|return|show|output|produce|look|render|yield)|
        correct\)? (?:behaviou?r|output|result)| (?:docs|documentation|readme) (?:ha(?:s|ve)|says?|shows?)|
        used to (?:give|print|return|be)"""),
    Role.ACTUAL: words(r"""actual(?:ly)?| prints| printed| outputs?| results?| returns| gives| produces| yields|
        shows| get| got| happens| becomes| renders| generates| instead| raises| throws| traceback| error"""),
    Role.STEPS: words(r"repro\w*| example| script| snippet| run(?:ning)?"),
}
GOES_WRONG = words(r"""but| however| unexpected\w*| wrong\w*| incorrect\w*| fail(?:s|ed|ing)?| crash\w*| breaks| broken|
    raises| throws| (?:does ?n[o']t|not) work\w*| bug""")
# "Works, but slowly:" still introduces a case that works; "Works in 1.0 but not in 1.1:" does not.
WORKS = re.compile(r"(?i)\W*(?:this )?(?:works|working|ok)(?: fine)?\W*(?:[,:(]|$)")

_NOT_AS_EXPECTED = words(r"(?:not|\w+n't|never|no longer|differ\w*|(?<!rather )than)(?: \w+){0,4} expect(?:ed|ing)?")
_IS_CODE = re.compile(r"(?m)^(?:>>> |\$ |import |from |print\(|\w+\.\w+\()")
_NEUTRAL = re.compile(r"(?i)\W*(?:the )?(?:output|result)")
_LABEL = re.compile(r"[*_]{0,3}([A-Za-z][\w /'().-]{0,40}?)(?:[*_]{0,3} ?:[*_]{0,3}(?: |$)|\??[*_]{2,3}$|$)")
_NOISE = re.compile(r"\[[ xX]\] |_No response_$|[nN]/[aA]$")


def pieces_read(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    section, lead = Role.NONE, ""
    for kind, content, language in blocks_read(text):
        if kind == "code":
            pieces.append(Piece(content, _code_role(lead, section), is_code=True, language=language, lead=lead))
            lead = ""
            continue
        lines = [line.strip() for line in content.replace("’", "'").replace("\xa0", " ").split("\n")]
        pieces += _row_pieces(row) if (row := row_failing(lines)) else []
        for line in lines:
            if not line or _NOISE.match(line):
                continue
            role, alone = (_first(_HEADINGS, line), True) if kind == "heading" else _label(line)
            answers = kind != "heading" and section is Role.EXPECTED and pieces[-1].is_heading
            if answers and _NEUTRAL.match(line):  # "Output:" just under "What did you expect?"
                role = Role.EXPECTED
            if alone:
                section = role
            pieces.append(Piece(line, role or section, is_heading=alone))
            lead = "" if alone else re.split(r"(?<=[.!?]) ", line[-300:])[-1]
    return _then_and_now(pieces)


def _then_and_now(pieces: list[Piece]) -> list[Piece]:
    """Gives roles to two blocks that show the same thing in two releases."""
    blocks = [at for at, piece in enumerate(pieces) if piece.is_code]
    leads = {at: pieces[at - 1].text if at and pieces[at - 1].is_heading else pieces[at].lead for at in blocks}
    for pair in pairwise(blocks):
        for then, now in (pair, pair[::-1]):
            old, new = pieces[then], pieces[now]
            same_code = old.text.partition("\n")[0] == new.text.partition("\n")[0]
            outputs = pair[0] != blocks[0] and not any(_IS_CODE.search(one.text) for one in (old, new))
            undecided = new.role not in (Role.EXPECTED, Role.ASIDE) and "Error" not in old.text
            if (same_code or outputs) and undecided and is_older(leads[then], leads[now]):
                pieces[then], pieces[now] = replace(old, role=Role.EXPECTED), replace(new, role=Role.ACTUAL)
    return pieces


def _row_pieces(row: Row) -> list[Piece]:
    call = [Piece(row.call, Role.STEPS, is_code=True)] if row.call else []
    return [*call, Piece(f"Expected: `{row.expected}`", Role.EXPECTED), Piece(f"Actual: `{row.actual}`", Role.ACTUAL)]


def _first(table: dict[Role, re.Pattern[str]], text: str) -> Role:
    return next((role for role, pattern in table.items() if pattern.search(text)), Role.NONE)


def _label(line: str) -> tuple[Role, bool]:
    """The role that an opening such as `**Expected:**` gives, and whether it stands alone like a heading."""
    match = _LABEL.match(line)
    if not match:
        return Role.NONE, False
    bold, alone = line.startswith(("**", "__")), match.end() == len(line)
    if not bold and (len(match[1].split()) > 3 or match[1].endswith(".")):
        return Role.NONE, False
    role = _first(_HEADINGS, match[1])
    if role is Role.VERSION and re.search(r"\d", match[1]):  # "With version 1.2:" introduces the example.
        return Role.NONE, False
    if not bold and ":" not in match[0] and not re.match(r"(?i)expected|actual|steps|repro", line):
        return Role.NONE, False
    return role, alone and (bold or bool(role))


def _code_role(lead: str, section: Role) -> Role:
    if WORKS.match(lead) and section is not Role.EXPECTED:
        return Role.ASIDE
    # In "I expected a list but got:", the last clause introduces the block.
    clause = re.split(r"\b(?:but|however|whereas|while)\b", lead, flags=re.IGNORECASE)[-1]
    role = Role.ACTUAL if _NOT_AS_EXPECTED.search(clause) else _first(_LEADS, clause)
    if role is Role.ASIDE and re.search(r"(?i)\bwork.*\b(?:fails|raises|throws|crashes|breaks)\b", clause):
        role = Role.ACTUAL
    turns = GOES_WRONG.search(lead) or re.search(r"(?i)actual|^instead|\bi (?:get|got)\b", lead)
    if section in (Role.EXPECTED, Role.ASIDE) and not turns:
        return section
    return role or (Role.NONE if section is Role.EXPECTED else section)
