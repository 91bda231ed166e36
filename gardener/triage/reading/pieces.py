"""Cut Markdown into lines of prose and blocks of code, each knowing what the words around it say it is."""

import html
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from gardener.triage.reading.eras import is_older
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
    """Alternatives that match as whole words in any case. White space in the pattern is one space."""
    return re.compile(rf"(?<!\w)(?:{' '.join(pattern.split()).replace('| ', '|')})(?!\w)", re.IGNORECASE)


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
        shows| get| got| instead| raises| throws| traceback| error"""),
    Role.STEPS: words(r"repro\w*| example| script| snippet| run(?:ning)?"),
}
GOES_WRONG = words(r"""but| however| unexpected\w*| wrong\w*| incorrect\w*| fail(?:s|ed|ing)?| crash\w*| breaks| broken|
    raises| throws| (?:does ?n[o']t|not) work\w*| bug""")
# "Works, but slowly:" still introduces a case that works; "Works in 1.0 but not in 1.1:" does not.
WORKS = re.compile(r"(?i)\W*(?:this )?(?:works|working|ok)(?: fine)?\W*(?:[,:(]|$)")

_IS_CODE = re.compile(r"(?m)^(?:>>> |\$ |import |from |print\(|\w+\.\w+\()")
_NEUTRAL = re.compile(r"(?i)\W*(?:the )?(?:output|result)")
_LABEL = re.compile(r"[*_]{0,3}([A-Za-z][\w /'().-]{0,40}?)(?:[*_]{0,3} ?:[*_]{0,3}(?: |$)|\??[*_]{2,3}$|$)")
_NOISE = re.compile(r"\[[ xX]\] |_No response_$|[nN]/[aA]$")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"</?(?:details|summary|p|b|i|br|div|pre|code|strong|em|h\d)(?: [^<>]{0,200})?/?>")
_UNFENCED = re.compile(r">>> \S|\$ [\w./]|In \[\d+\]: |Traceback \(most recent call last\)")
_IMPORT = re.compile(r"import [\w.]+(?: as \w+)?(?:, ?[\w.]+)*(?:;|$)|from [\w.]+ import [\w*(]|\w+ \w+ = require\(")
_STATEMENT = re.compile(r"\s|[\w.\[\]]+(?:\(| ?= ?\S)|[)\]}#]|(?:import|from|assert|for|if|def|class|with|try|const) ")


def pieces_read(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    section, lead = Role.NONE, ""
    for kind, content, language in _blocks(text.removeprefix("\ufeff").replace("\xa0", " ")):
        if kind == "code":
            pieces.append(Piece(content, _code_role(lead, section), is_code=True, language=language, lead=lead))
            lead = ""
            continue
        lines = [line.strip() for line in content.replace("’", "'").split("\n")]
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
    role = _first(_LEADS, clause)
    if role is Role.ASIDE and re.search(r"(?i)\bwork.*\b(?:fails|raises|throws|crashes|breaks)\b", clause):
        role = Role.ACTUAL
    turns = GOES_WRONG.search(lead) or re.search(r"(?i)actual|^instead|\bi (?:get|got)\b", lead)
    if section in (Role.EXPECTED, Role.ASIDE) and not turns:
        return section
    return role or (Role.NONE if section is Role.EXPECTED else section)


def _blocks(text: str) -> Iterator[tuple[str, str, str]]:
    """Each block's kind (heading, prose or code), text and language."""
    previous = Token("", "", 0)
    for token in _parser.parse(text):
        if token.type in ("fence", "code_block") and token.content.strip():
            yield "code", _tidy(token.content), "".join(token.info.lower().split()[:1])
        elif token.type == "html_block":
            shown = html.unescape(_TAG.sub("", _HIDDEN.sub("", token.content)))
            yield ("code", _tidy(shown), "") if "<pre" in token.content and shown.strip() else ("prose", shown, "")
        elif token.type == "inline":
            # Markdown wants an empty line before indented code; people leave it out.
            prose, *code = re.split(r"(?<=:)\n(?= {4}|\t)", _HIDDEN.sub("", token.content), maxsplit=1)
            yield "heading" if previous.type == "heading_open" else "prose", prose, ""
            yield from (("code", _tidy(block), "") for block in code)
        previous = token


def _tidy(code: str) -> str:
    return textwrap.dedent(code).strip("\n").rstrip()


def _unfenced(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule for transcripts, tracebacks and programs that were pasted with no fence."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]]

    first = line(start)[state.tShift[start] :]
    program = _IMPORT.match(first)
    if not (program or _UNFENCED.match(first)):
        return False
    if not silent:
        stop = start + 1
        while stop < end and not line(stop).lstrip().startswith(("```", "##")):
            if not (state.isEmpty(stop) or _STATEMENT.match(line(stop)) if program else not state.isEmpty(stop)):
                break
            stop += 1
        state.push("code_block", "code", 0).content = state.getLines(start, stop, state.blkIndent, False)
        state.line = stop
    return True


# Only block structure is parsed: inline parsing and link references are slow on hostile input, and tell us nothing.
_parser = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
_parser.block.ruler.before("blockquote", "unfenced", _unfenced, {"alt": ["paragraph"]})
