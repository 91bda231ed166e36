"""The error that a report says it got."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gardener.triage.reading.pieces import Piece, Role, preceding, words

_NAME = r"(?<![\w.])(?:\w{1,40}\.){0,6}((?:[A-Z]\w{0,60})?(?:Error|Exception)|StopIteration|SystemExit)(?![\w(])"
ERROR_NAME = re.compile(_NAME)
_ERROR_LINE = re.compile(rf"(?:E +|Uncaught |(?:#|//) ?(?:=> |-> |raises |throws )?)?{_NAME}(?: \[\w+\])?(?:: *(.*))?$")
_TRACEBACK_END = re.compile(r"(?:\w+\.)*([A-Z]\w+)(?:: *(.*))?$")
_WISHED = words(
    r"(?:should|expect\w*|ought to|supposed to|instead of|rather than)(?: (?!not|no|but|got|get)\w+){0,4} \W?$"
)
_ABSENT = words(
    r"(?:(?:do|does|did)(?: not|n't)|never|fails to|no longer|without) (?:rais|throw)\w+(?: (?:an?|the))? \W?$"
)
_CRASH = words(r"""crash(?:es|ed|ing)?| blows up| errors out| (?:raises|throws)(?= an? (?:error|exception)|[.!,]|$)|
    (?:get|got|getting|gives?|with) an (?:error|exception)""")
_NO_CRASH = words(r"(?:no|not|\w+n't|never|without|should|expect\w*|instead of)(?: \w+){0,3} $")


@dataclass(frozen=True)
class ReportedError:
    name: str
    message: str = ""


def error_in_output(text: str) -> ReportedError | None:
    """The exception that ends the first traceback, following its chain, or else the first line that is one."""
    found, in_traceback = None, False
    for line in (each.strip(" \t|") for each in text.split("\n")):
        if line.startswith(("During handling of", "The above exception")):
            found = None
        elif "Traceback (most recent call last)" in line:
            in_traceback = True
        elif not found and (match := _ERROR_LINE.match(line) or (in_traceback and _TRACEBACK_END.match(line))):
            found = ReportedError(match[1], _message(match[2] or ""))
    return found


def error_reported(pieces: Sequence[Piece]) -> ReportedError | None:
    """Pasted output outranks prose; an error that the reporter hoped for does not count."""
    told = [piece for piece in pieces if piece.role not in (Role.EXPECTED, Role.ASIDE) or _surprises(piece)]
    pasted = (error_in_output(piece.text) for piece in told if piece.is_code)
    written = (_error_in_prose(piece.text) for piece in told if not piece.is_code)
    return next(filter(None, pasted), None) or max(filter(None, written), key=lambda e: bool(e.message), default=None)


def crash_mentioned(pieces: Sequence[Piece]) -> bool:
    """Whether a sentence says that an error comes. "It fails" does not: that may be a wrong result."""
    told = (piece.text for piece in pieces if not piece.is_code and piece.role not in (Role.EXPECTED, Role.ASIDE))
    return any(not _NO_CRASH.search(preceding(match, 50)) for text in told for match in _CRASH.finditer(text))


def _surprises(piece: Piece) -> bool:
    return not piece.is_code and bool(re.search(r"(?i)\b(?:actual|but|got|instead|not (?:raise|throw))\b", piece.text))


def _error_in_prose(line: str) -> ReportedError | None:
    for match in ERROR_NAME.finditer(line):
        before, after = preceding(match, 80), line[match.end() : match.end() + 300]
        if match[1] in ("Error", "Exception") and not (before.endswith("`") and after.startswith(":")):
            continue
        if _WISHED.search(before) or _ABSENT.search(before) or re.match(r"`? (?:is not|isn't|should be) ", after):
            continue
        # Only a closing mark or the end of the line says for sure where a message stops and the sentence goes on.
        closer = {"`": "`", '"': '"', "“": "”"}.get(before[-1:])
        message = after[2:].partition(closer)[0] if closer else after[2:] if before.strip()[-1:] in ("", ":") else ""
        return ReportedError(match[1], _message(message) if after.startswith(": ") else "")
    return None


def _message(text: str) -> str:
    """The part of a message that another machine would print too."""
    return re.split(r"\.\.\.|…| at 0x|['\" ](?:/|[A-Z]:\\)\w", text.strip()[:200])[0].strip()
