"""What a report says the example printed, and what it should have printed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gardener.triage.reading.eras import is_older
from gardener.triage.reading.errors import ERROR_NAME
from gardener.triage.reading.pieces import Piece, Role, preceding, words

_VALUE = re.compile(
    r"""`(?P<span>[^`]{1,300})`
    | (?<![\w`])(?P<plain>"[^"`]{0,120}" | '[^'`]{0,120}'(?!\w) | “[^”]{0,120}” | ‘[^']{0,120}'
      | [\[{][^`]{0,120}?[\]}](?=[.,;]?(?:\ [A-Za-z]|$))
      | (?:-?\d[\d.]{0,30}(?<!\.)|True|False|None|true|false|null|undefined|NaN)
        (?=[,;)]|\.?$|\.\ |\ (?:instead|but|rather|and|for|when|not)\b))""",
    re.VERBOSE,
)
_FILLER = r"(?: (?:it|this|is|was|be|to|an?|the|me|back|just|only|value|result|output|string|list|empty|of|see)){0,5}"
_GIVES = r"""returns?|returned|returning|prints?|printed|gives?|gave|gets?|got|getting|outputs?|yields?|produces?|
    shows?|results?(?: in)?|see|becomes?|evaluates to|renders?(?: as)?|comes? out as|actual(?:ly)?|observed"""
_VERBS = "returns|gives|prints|yields|produces|raises|throws"
_WANTED = words(rf"""(?:expect(?:ed|ing|s)?|should(?! not)|ought to|supposed to|want(?:ed)?|instead of|rather than|
    used to|not){_FILLER}(?: (?:{_GIVES}|behaviou?r))?{_FILLER}[*_:, ]*$| expect\w*(?: \S+){{1,4}} to \w+ $""")
_UNWANTED = words(rf"""(?:(?:should|must)(?: not|n't|\snever)|
    (?:not|\w+n't) (?:expect|want)\w*){_FILLER}(?: (?:{_GIVES}))?{_FILLER}[*_:, ]*$""")
_HEDGE = words(r"or| like| e\.g| similar| same as| such as| for (?:example|instance)| about| roughly| than| contain\w*")
_SEEN = words(rf"(?:{_GIVES}|instead|but it ?(?:'s|is|was))(?: behaviou?r)?{_FILLER}[*_:, ]*$|(?:=>|->|→) $")
_LABELLED = re.compile(r"^[*_]*[A-Za-z ]{3,30}[*_]*:[*_]* *")
_SENTENCE = words(r"no|not|the|an?|it|is|to|be|should|error|exception|crash\w*|works?|pass\w*|fail\w*|nothing|see|n/a")


@dataclass(frozen=True)
class Outputs:
    actual: str | None = None
    expected: str | None = None
    contested: bool = False  # the sentence that gave the actual output gave another too

    def __or__(self, other: "Outputs") -> "Outputs":
        seen = self if self.actual else other
        return Outputs(seen.actual, self.expected or other.expected, seen.contested)


def same_output(shown: str, stated: str | None) -> bool:
    return bool(shown and stated and shown.strip().strip("'\"") == stated.strip().strip("'\""))


def outputs_in_prose(pieces: Sequence[Piece], script: str = "") -> Outputs:
    """Values named in sentences ("returns `3` instead of `4`") or alone under a heading."""
    found = Outputs()
    for piece in pieces:
        if not (piece.is_code or piece.is_heading) and piece.role not in (Role.ASIDE, Role.VERSION):
            values = [(role, value) for role, value in _values(piece) if not _is_about_code(value, script)]
            found |= Outputs(expected=next((value for role, value in values if role is Role.EXPECTED), None))
            found |= _seen(piece.text, list(dict.fromkeys(value for role, value in values if role is Role.ACTUAL)))
    return found


def _seen(line: str, values: Sequence[str]) -> Outputs:
    """One line may give two outputs: an old release's and a new one's, or this project's and another's."""
    if len(values) < 2:
        return Outputs(next(iter(values), None))
    first, second = values[:2]
    leads = [line[: match.start()] for match in islice(_VALUE.finditer(line), 50) if match[0].strip("`") in values[:2]]
    if len(leads) > 1:
        before, between = leads[0], leads[1][len(leads[0]) + len(first) :]
        if is_older(before, between) or re.search(r"(?i)\bnow\b", between):
            return Outputs(second, first)
        if is_older(between, before):
            return Outputs(first, second)
    return Outputs(first, contested=True)


def outputs_in_comment(comment: str) -> Outputs:
    """Values in a comment beside the code: `# => 3, expected 4`."""
    found = Outputs()
    parts = re.split(r"(?i)[,;( ]*\b(expected|expect|should (?:be|print|return)|instead of|want)\b:? *", comment[:300])
    for index, part in enumerate(parts[::2]):
        first, *rest = re.split(
            r"(?i)[,;( ]*\b(?:but )?(?:got|gets?|actual(?:ly)?|prints|returns|gives|output)\b:? *", part
        )
        if parts[0].count("(") < comment.count("(") and part.count(")") > part.count("("):
            first = first.removesuffix(")")
        if not index and re.fullmatch(r"(?!True|False|None|true|false|null|undefined)[A-Za-z]+\W*", first):
            first = ""  # a remark such as "boom"
        first = re.sub(r"^(?:=>|->|→|===?) *| *(?:<-+.*|\(?wrong\W*)$", "", first)
        found |= Outputs(expected=_bare(first)) if index else Outputs(actual=_bare(first))
        found |= Outputs(actual=_bare(rest[0]) if rest else None)
    return found


def stated_exactly(value: str, prose: str) -> bool:
    """Whether an expected output is the one right answer, so that any other is wrong."""
    described = not re.match(r"""['"\[({]""", value) and (_SENTENCE.search(value) or re.match(r"--|\w+=", value))
    around = (line.partition(value) for line in prose.split("\n"))
    return not described and not any(_HEDGE.search(f"{a[-25:]} {b[:6]}") for a, found, b in around if found)


def _values(piece: Piece) -> Iterator[tuple[Role, str]]:
    line, sectioned = piece.text, piece.role in (Role.EXPECTED, Role.ACTUAL)
    if sectioned and (alone := _bare(_LABELLED.sub("", line))):
        yield piece.role, alone
        return
    for match in islice(_VALUE.finditer(line), 50):
        before = preceding(match, 70)
        value = match["span"] or re.sub("[“”]", '"', match["plain"]).replace("‘", "'")
        if "(" in value and re.match(rf" (?:should|{_VERBS})\b", line[match.end() :]):
            continue  # the call, of which the sentence goes on to give the result
        if _UNWANTED.search(before):
            yield Role.ACTUAL, value
        elif _WANTED.search(before):
            yield Role.EXPECTED, value
        elif _SEEN.search(before):
            yield Role.EXPECTED if piece.role is Role.EXPECTED and not _turns(before) else Role.ACTUAL, value
        elif re.match(r",? (?:instead of|rather than) ", line[match.end() :]) and piece.role is not Role.EXPECTED:
            if not re.search(r"(?i)\b(?:us(?:e|es|ing)|pass\w*|with|call\w*) $", before):
                yield Role.ACTUAL, value
        elif sectioned and (match.end() >= len(line) - 1 or not _LABELLED.sub("", before)):
            yield piece.role, value


def _turns(before: str) -> bool:
    return bool(re.search(r"(?i)\b(?:but|instead|actual\w*|got)\b", before))


def _bare(text: str) -> str | None:
    """Text that is a value by itself, rather than a sentence about one."""
    text = text.strip()
    if match := re.fullmatch(r"`([^`]+)`\.?", text):
        return match[1]
    if len(text) > 200 or "`" in text or not text.strip("!?.*"):
        return None
    if re.fullmatch(r"""[\[({].*[\])}]|'[^']*'|"[^"]*\"""", text):
        return text
    short = len(text.split()) <= (3 if text[0].isdigit() else 1)
    return text.removesuffix(".") if short and not _SENTENCE.search(text) else None


def _is_about_code(value: str, script: str) -> bool:
    """An exception's name, or the name or call of something in the example, is not its output."""
    name = re.match(r"[A-Za-z_][\w.]*(?=\(|$)", value)
    return bool(ERROR_NAME.match(value) or (name and f"{name[0]}(" in script))
