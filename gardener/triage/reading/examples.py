"""Find the runnable example among a message's blocks of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from approvals.sandbox.check import Language
from gardener.triage.reading import shell
from gardener.triage.reading.errors import ReportedError, error_in_output
from gardener.triage.reading.outputs import Outputs, outputs_in_comment, outputs_in_prose
from gardener.triage.reading.pieces import GOES_WRONG, Piece, Role
from gardener.triage.reading.project import Project
from gardener.triage.reading.python import python_complete, python_parse, quotes_straighten
from gardener.triage.reading.transcripts import NODE_PROMPT, PYTHON_PROMPT, SHELL_PROMPT, Entry, transcript_read

LONGEST_EXAMPLE = 12_000
_MOST_BLOCKS = 12
_NOT_CODE = {"diff", "patch", "json", "yaml", "yml", "toml", "ini", "html", "xml", "pytb", "traceback", "log"}
_SHELLS = {"sh", "bash", "shell", "zsh", "console"}
_COMMENT = re.compile(r"(?:^| )(?:#|//) ?(.*)$")


@dataclass(frozen=True)
class Example:
    language: Language
    script: str
    error: ReportedError | None = None
    outputs: Outputs = field(default_factory=Outputs)
    undefined: Sequence[str] = ()
    ambiguous: bool = False

    @property
    def asserts(self) -> bool:
        return self.language != "shell" and bool(re.search(r"(?m)(?:^|;)[ \t]*assert\b", self.script))


def example_find(pieces: Sequence[Piece], project: Project) -> Example | None:
    """The example that the message is about, with the outputs that stand in or beside it."""
    blocks = [piece for piece in pieces if piece.is_code and len(piece.text) <= LONGEST_EXAMPLE][:_MOST_BLOCKS]
    stated = outputs_in_prose(pieces)
    found = [(block, _example_of(block, blocks[:index], stated, project)) for index, block in enumerate(blocks)]
    if not any(example and block.role is not Role.ASIDE for block, example in found):
        found = [(span, _example_of(span, blocks, stated, project)) for span in _spans(pieces)] + found
    ranked = [
        (_likelihood(block, example), example)
        for index, (block, bare) in enumerate(found)
        if bare and block.role is not Role.ASIDE and (example := _with_outputs(bare, block, found[index + 1 :], found))
    ]
    if not ranked:
        return None
    score, best = max(ranked, key=lambda candidate: candidate[0])
    rivals = {example.script for other, example in ranked if other == score}
    return replace(best, ambiguous=len(rivals) > 1 and not (best.error or best.asserts or best.outputs.expected))


def _likelihood(block: Piece, example: Example) -> int:
    return (
        4 * bool(example.error)
        + 2 * bool(GOES_WRONG.search(block.lead))
        + 2 * example.asserts
        + bool(example.outputs.actual)
        + bool(example.outputs.expected)
        + (block.role in (Role.STEPS, Role.ACTUAL))
        - 5 * (block.role is Role.EXPECTED)
        - 8 * bool(example.undefined)
    )


Found = Sequence[tuple[Piece, Example | None]]


def _with_outputs(example: Example, block: Piece, later: Found, everything: Found) -> Example:
    """Add the blocks of output that follow the example, and any block that shows what was expected of it."""
    outputs, error = example.outputs, example.error
    if block.role is Role.EXPECTED:
        outputs = Outputs(expected=outputs.expected or outputs.actual)
    for following, rival in later:
        if rival and rival.script != example.script:
            break
        if not rival and following.role in (Role.ACTUAL, Role.NONE, Role.STEPS):
            error = error or error_in_output(following.text)
            if following.role is Role.ACTUAL or not (following.lead or following.language in _NOT_CODE):
                outputs |= Outputs(actual=_shown(following))
    for other, rival in everything:
        if other is not block and not rival and other.role is Role.ACTUAL and len(everything) <= 3:
            outputs |= Outputs(actual=_shown(other))
        elif other is not block and other.role is Role.EXPECTED:
            outputs |= Outputs(expected=(rival.outputs.actual if rival else _shown(other)))
    return replace(example, outputs=outputs, error=error)


def _shown(block: Piece) -> str:
    entries = transcript_read(block.text, PYTHON_PROMPT) or transcript_read(block.text, SHELL_PROMPT)
    return entries[-1].shown if entries else block.text


def _spans(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Calls and commands written inside sentences, for a report with no block of code."""
    pattern = re.compile(r"`([^`]{4,500})`|\b(python[\d.]* -c (?:\"[^\"]{1,500}\"|'[^']{1,500}'))")
    seen: set[str] = set()
    for piece in pieces:
        for match in pattern.finditer(piece.text) if not piece.is_code and piece.role is not Role.ASIDE else ():
            code, after = match[1] or match[2], piece.text[match.end() : match.end() + 40]
            if re.search(r"\([^)]|\S \S", code) and "..." not in code and code not in seen and len(seen) < _MOST_BLOCKS:
                seen.add(code)
                role = Role.ASIDE if re.match(r" (?:works|is fine)", after) else Role.NONE
                yield Piece(code, role, is_code=True, language="sh" if match[2] or "(" not in code else "", lead=after)


def _example_of(block: Piece, earlier: Sequence[Piece], stated: Outputs, project: Project) -> Example | None:
    if block.language in _NOT_CODE or block.role is Role.VERSION:
        return None
    setup = ["\n".join(e.typed for e in transcript_read(b.text, PYTHON_PROMPT)) or b.text for b in earlier]
    entries = transcript_read(block.text, PYTHON_PROMPT)
    if not entries and project.package:
        entries = transcript_read(block.text, NODE_PROMPT) if not transcript_read(block.text, SHELL_PROMPT) else []
    if entries:
        entries = _up_to_the_failure([e for e in entries if not re.match(r"[%!]|(?:exit|quit)\(", e.typed)], stated)
        example = _program("\n".join(entry.typed for entry in entries), setup, project)
        return example and _as_shown(example, entries[-1].shown, stated)
    if entries := transcript_read(block.text, SHELL_PROMPT):
        return _session(entries, earlier, stated, project)
    commands = [Entry(line) for line in block.text.replace("\\\n", " ").split("\n") if line.strip()]
    if shell.inline_program(block.text):
        commands = [Entry(block.text)]
    elif block.language not in _SHELLS:
        # An example is often pasted together with the traceback that it gave.
        code, marker, output = block.text.partition("Traceback (most recent call last)")
        if example := _program(code.rstrip(), setup, project):
            return replace(example, error=error_in_output(marker + output) or example.error)
    return _session(commands, earlier, stated, project) if block.language in ("", *_SHELLS) else None


def _up_to_the_failure(entries: list[Entry], stated: Outputs) -> list[Entry]:
    """A session often goes on after the entry that shows the problem."""
    tests = (
        lambda entry: error_in_output(entry.shown),
        lambda entry: _same(entry.shown, stated.actual),
        lambda entry: re.search(r"(?i)(?:#|//).*(?:wrong|expect|should|bug|bad|<-)", f"{entry.typed} {entry.shown}"),
    )
    for test in tests:
        for index, entry in enumerate(entries):
            if test(entry):  # type: ignore[no-untyped-call]
                return entries[: index + 1]
    showing = [index for index, entry in enumerate(entries) if entry.shown and "__version__" not in entry.typed]
    return entries[: showing[-1] + 1] if showing else entries


def _as_shown(example: Example, shown: str, stated: Outputs) -> Example:
    if error := error_in_output(shown):
        return replace(example, error=error)
    shown, *remark = re.split(r" +(?:#|<-+) ", shown, maxsplit=1) if "\n" not in shown else [shown]
    wanted = outputs_in_comment(remark[0]).expected if remark else None
    # A transcript may be written as a doctest, showing the right answer.
    outputs = Outputs(expected=shown) if _same(shown, stated.expected) else Outputs(shown or None, wanted)
    return replace(example, outputs=outputs | example.outputs)


def _same(shown: str, stated: str | None) -> bool:
    return bool(shown and stated and shown.strip().strip("'\"") == stated.strip().strip("'\""))


def _session(entries: list[Entry], earlier: Sequence[Piece], stated: Outputs, project: Project) -> Example | None:
    before = [entry for block in earlier for entry in transcript_read(block.text, SHELL_PROMPT)]
    files = shell.files_shown([*before, *entries])
    running = [e for e in entries if shell.program_run(e.typed, files) or shell.runs_project(e.typed, project)]
    if not running:
        return None
    last = _up_to_the_failure(running, stated)[-1]
    if program := shell.program_run(last.typed, files):
        example = _program(program, [], project)
    else:
        example = Example("shell", shell.shell_script(entries[: entries.index(last) + 1], files, project))
    return example and _as_shown(example, last.shown, stated)


def _program(code: str, setup: Sequence[str], project: Project) -> Example | None:
    if not code.strip():
        return None
    code = quotes_straighten(code)
    example = _compiled(code, project) or _node(code, project)
    if not example and project.modules and (whole := python_complete(code, setup, project)):
        example = Example("python", whole[0], undefined=whole[1])
    if not example:
        return None
    remarks = _closing_remarks(code)
    outputs = Outputs()
    for remark in remarks:
        outputs |= outputs_in_comment(remark)
    return replace(example, outputs=outputs, error=error_in_output("\n".join(f"# {remark}" for remark in remarks)))


def _closing_remarks(code: str) -> list[str]:
    """The comments on and after the last line of code, where people note what it printed."""
    remarks: list[str] = []
    for line in reversed(code.split("\n")[-10:]):
        match = _COMMENT.search(line)
        statement = line[: match.start()] if match else line
        if match and statement.count('"') % 2 == statement.count("'") % 2 == 0:
            remarks.insert(0, match[1])
        if statement.strip():
            break
    return remarks


def _node(code: str, project: Project) -> Example | None:
    if not project.package:
        return None
    if re.search(rf"""(?:require\(|from |import[( ])['"](?:{re.escape(project.package)}|\.)(?:/[^'"]*)?['"]""", code):
        return Example("node", code)
    name = re.sub(r"\W+(\w)", lambda match: match[1].upper(), project.package.rpartition("/")[2])
    calls = re.search(rf"(?m)^(?!\s+at ).*?(?<![\w./]){re.escape(name)}(?:\.\w+)?\(", code)
    if calls and not (project.modules and python_parse(code)):
        return Example("node", f"const {name} = require({project.package!r});\n{code}")
    return None


def _compiled(code: str, project: Project) -> Example | None:
    if project.crate and "fn main(" in code and f"{project.crate}::" in code:
        path, run = "examples/reported.rs", "cargo run --quiet --offline --example reported"
    elif project.go_module and "func main(" in code and f'"{project.go_module}' in code:
        path, run = "reported/main.go", "go run ./reported"
    else:
        return None
    return Example("shell", f"mkdir -p {path.partition('/')[0]}\n{shell.file_write(path, code)}\n{run}")
