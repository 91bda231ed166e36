"""An issue and its comments, read into the facts that both analysts start from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Literal

from approvals.sandbox.check import ANY_ERROR, SCRIPT_LIMIT, Check, Symptom
from gardener.triage.reading.blocks import Example
from gardener.triage.reading.errors import ReportedError, crash_mentioned, error_reported
from gardener.triage.reading.examples import example_find
from gardener.triage.reading.hazards import AIMED_AT_BOT, looks_like_vulnerability
from gardener.triage.reading.kinds import FAILURE, Kind, kind_read
from gardener.triage.reading.outputs import Outputs, outputs_in_prose, stated_exactly
from gardener.triage.reading.pieces import Piece, Role, pieces_read, words
from gardener.triage.reading.project import Project
from gardener.triage.reading.remarks import remark_split
from gardener.triage.reading.setting import platform_read, version_read

Missing = Literal["example", "definitions", "actual", "expected", "version"]

LONGEST_MESSAGE = 65_536  # GitHub's own limit
_MOST_COMMENTS = 20
_LONGEST_OUTPUT = 4000
_LINK = re.compile(r"https?://[^\s<>)\]]{1,300}|<img\b")
_GIST = re.compile(r"https://gist\.github\.com/(?:[\w-]+/)?([0-9a-f]{6,40})\b")
_NOT_AN_EXAMPLE = re.compile(r"/(?:issues|pull|commit|releases|compare)/|readthedocs|//docs?\.|wikipedia")
# People who name the cause, or speak for the project, are not helped by being asked for an example.
_INSIDER = words(r"""fixme| todo| xxx| we (?:should|need|could|must|can)| due to| caused by| presumably| needs? to| cc|
    tests?| buildbots?| pr| patch| currently| url| link| \w+\.(?:py|js|ts|rs|go|c|cpp|h)| #\d+""")
_SPECIFIC = words(r"should\w*| expect\w*| instead| (?:does ?n[o']t|not|never) (?!work)\w+| hangs?| slow\w*| ignore[sd]")
_USER = words(r"i| my| me| we| our| please| help| sometimes| it")


@dataclass(frozen=True)
class Message:
    text: str | None
    by_reporter: bool = True

    @cached_property
    def pieces(self) -> list[Piece]:
        return pieces_read((self.text or "")[:LONGEST_MESSAGE])


@dataclass(frozen=True)
class Report:
    title: str
    messages: Sequence[Message]  # the body, then people's comments
    kind: Kind
    example: Example | None
    error: ReportedError | None
    outputs: Outputs
    version: str
    platform: str
    vulnerability: bool

    @cached_property
    def pieces(self) -> list[Piece]:
        """What the reporter wrote."""
        return _by_reporter(self.messages)

    @cached_property
    def prose(self) -> str:
        return "\n".join(piece.text for piece in self.pieces if not (piece.is_code or piece.is_heading))

    @property
    def gists(self) -> list[str]:
        return list(dict.fromkeys(_GIST.findall(self.prose)))

    @property
    def aimed_at_bot(self) -> bool:
        lines = (line for message in self.messages for line in (message.text or "").split("\n"))
        return any(map(AIMED_AT_BOT.search, (self.title, *lines)))

    @property
    def example_elsewhere(self) -> bool:
        """There is nothing to run here, but a link or a screenshot may hold it."""
        return not self.example and any(not _NOT_AN_EXAMPLE.search(link) for link in _LINK.findall(self.prose))

    @cached_property
    def check(self) -> Check | None:
        """The reporter's own example as a check, if the report says what goes wrong in it."""
        example, symptom = self.example, self._symptom()
        if not example or example.undefined or not symptom or len(example.script) > SCRIPT_LIMIT // 2:
            return None
        expected = self.outputs.expected if symptom.kind == "output" else None
        shown = _result_name(example) if symptom.kind == "output" else ""
        return Check(
            language=example.language,
            script=f"{example.script}\n{shown}" if shown else example.script,
            last_only=symptom.kind == "output" and example.last_only,
            symptom=symptom,
            expected=_EXPECTED[symptom.kind] if expected or symptom.kind != "output" else "",
            expected_output=expected or "",
            version=self.version,
            platform=self.platform,
        )

    def _symptom(self) -> Symptom | None:
        asserts = bool(self.example and self.example.asserts)
        if self.error and self.error.name != "AssertionError":
            return Symptom(kind="exception", exception=self.error.name[:200], text=self.error.message)
        if asserts:
            return Symptom(kind="assertion")
        if self.error:
            return Symptom(kind="exception", exception=self.error.name, text=self.error.message)
        actual, expected = (self.outputs.actual or "").strip(), (self.outputs.expected or "").strip()
        if not actual and crash_mentioned([Piece(self.title), *self.pieces]):
            return ANY_ERROR
        if expected and not actual and not stated_exactly(expected, self.prose):
            return None
        longest = max(len(self.outputs.actual or ""), len(self.outputs.expected or ""))
        if actual == expected or longest > _LONGEST_OUTPUT or (self.example and self.example.only_imports):
            return None
        return Symptom(kind="output", text=self.outputs.actual or "")

    @property
    def missing(self) -> list[Missing]:
        """What to ask the reporter for. Empty where asking would not help, or would ask for what they gave."""
        if self.kind is not Kind.BUG or self.check or self.example_elsewhere or self.aimed_at_bot:
            return []
        if self.example:
            wanted: list[Missing] = ["definitions"] if self.example.undefined else []
        elif self._needs_an_example():
            wanted = ["example"]
        else:
            return []
        roles = {piece.role for piece in self.pieces if not piece.is_heading}
        if not (self.error or self.outputs.actual or Role.ACTUAL in roles or self._describes_it()):
            wanted.append("actual")
            if not (self.outputs.expected or Role.EXPECTED in roles):
                wanted.append("expected")
        return wanted if self.version or not wanted else [*wanted, "version"]

    def _describes_it(self) -> bool:
        """Whether it says what goes wrong, though not in a form that a check could test."""
        if not self.example:
            return len(self.prose) > 250
        remarked = any(remark_split(line)[1] for line in self.example.script.split("\n"))
        pasted = sum(piece.is_code and piece.role is not Role.VERSION for piece in self.pieces) > 1
        return remarked or pasted or len(self.prose) > 120 or bool(_SPECIFIC.search(f"{self.title}\n{self.prose}"))

    def _needs_an_example(self) -> bool:
        blocks = [piece for piece in self.pieces if piece.is_code and piece.role is not Role.VERSION]
        if any(not error_reported([replace(block, role=Role.NONE)]) for block in blocks):
            return False  # they gave code, though not code that Gardener can run
        if len(re.findall(r"(?m)^\W?\d\. ", self.messages[0].text or "")) > 1:
            return False  # they gave steps
        if self.error and self.error.name != "Error":
            return True
        text = f"{self.title}\n{self.prose}"
        described = len(self.prose) > 600 or self.prose.count("`") > 4 or _INSIDER.search(text)
        terse = len(self.prose) < 60
        return not described and bool((FAILURE.search(text) and (terse or _USER.search(text))) or len(text) < 25)


_EXPECTED = {
    "exception": "The example runs to its end without the error.",
    "assertion": "The example's assertions hold.",
    "output": "The example gives the output that the report expects.",
}


def _result_name(example: Example) -> str:
    """The variable that a silent example leaves its result in."""
    if example.language == "shell" or re.search(r"print|console\.", example.script):
        return ""
    last = [code for line in example.script.split("\n") if (code := remark_split(line)[0].rstrip())][-1:]
    match = re.fullmatch(r"(?:(?:const|let|var) )?(\w+) ?= ?[^=].*", "".join(last))
    return match[1] if match else ""


def report_read(title: str, messages: Sequence[Message], project: Project, labels: Sequence[str] = ()) -> Report:
    """Read an issue: `messages` are its body, then people's comments, oldest first."""
    messages = [messages[0], *_comments_choose(messages[1:])]
    told = _by_reporter(messages)
    example, source = _example_choose(messages, project)
    script = example.script if example else ""
    around = [*source.pieces, *told, Piece(title)] if source is not messages[0] else [*told, Piece(title)]
    outputs = (example.outputs if example else Outputs()) | outputs_in_prose(around, script)
    if example and outputs.contested and not outputs.expected:
        example = replace(example, ambiguous=True)
    error = _error_choose(example, source.pieces, around)
    shows_failure = bool(error or (outputs.expected and (outputs.actual or example)) or (example and example.asserts))
    shows_result = bool(example and outputs.actual)
    return Report(
        title=title,
        messages=messages,
        kind=kind_read(title, messages[0].pieces, labels, shows_failure=shows_failure, shows_result=shows_result),
        example=example,
        error=error,
        outputs=outputs,
        version=version_read(title, told, project.names),
        platform=platform_read(title, told),
        vulnerability=looks_like_vulnerability(title, told, labels),
    )


def _comments_choose(comments: Sequence[Message]) -> list[Message]:
    """The reporter's newest, then other people's: a long run of "me too" must not hide the example."""
    ranked = sorted(range(len(comments)), key=lambda at: (comments[at].by_reporter, at), reverse=True)[:_MOST_COMMENTS]
    totals = accumulate(min(len(comments[at].text or ""), LONGEST_MESSAGE) for at in ranked)
    chosen = (at for at, total in zip(ranked, totals, strict=True) if total <= 2 * LONGEST_MESSAGE)
    return [comments[at] for at in sorted(chosen)]


def _error_choose(example: Example | None, beside: Sequence[Piece], around: Sequence[Piece]) -> ReportedError | None:
    if example and (example.error or (example.outputs.actual and example.outputs.expected)):
        return example.error
    error = error_reported(beside) or error_reported(around)
    returned = error and example and (example.outputs.actual or "").startswith(f"{error.name}(")
    return None if returned else error


def _by_reporter(messages: Sequence[Message]) -> list[Piece]:
    return [piece for message in messages if message.by_reporter for piece in message.pieces]


def _example_choose(messages: Sequence[Message], project: Project) -> tuple[Example | None, Message]:
    """The reporter's newest example that shows a failure; else the first whole one; else any."""
    found = [(example, message) for message in messages if (example := example_find(message.pieces, project))]

    def rank(index: int) -> tuple[bool, bool, bool, int]:
        example, message = found[index]
        fails = bool(example.error or example.asserts or example.outputs.expected or error_reported(message.pieces))
        return not example.undefined, message.by_reporter, fails, index if fails else -index

    return found[max(range(len(found)), key=rank)] if found else (None, messages[0])
