"""Turn one block of a report (a program, a transcript or a terminal session) into an example."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from approvals.sandbox.check import Language
from gardener.triage.reading import shell
from gardener.triage.reading.errors import ReportedError, error_in_output
from gardener.triage.reading.outputs import Outputs, outputs_in_comment, same_output
from gardener.triage.reading.pieces import Piece, Role
from gardener.triage.reading.project import Project
from gardener.triage.reading.python import python_complete, python_parse, quotes_straighten
from gardener.triage.reading.remarks import COMPLAINT, closing_remarks, remark_split
from gardener.triage.reading.transcripts import (
    NODE_PROMPT,
    PYTHON_PROMPT,
    SHELL_PROMPT,
    Entry,
    transcript_read,
    unprompted_read,
)

NOT_CODE = {"diff", "patch", "json", "yaml", "yml", "toml", "ini", "html", "xml", "pytb", "traceback", "log"}
_READS = r"(?:loads?|parse|decode|deserialize|from_\w{1,20})"
_WRITES = r"(?!json\.|JSON\.)(?:\w{1,60}\.){0,3}(?:dumps?|stringify|serialize|unparse|as_string|to_\w{1,20})\("
_SHELLS = {"sh", "bash", "shell", "zsh", "console"}


@dataclass(frozen=True)
class Example:
    language: Language
    script: str
    error: ReportedError | None = None
    outputs: Outputs = field(default_factory=Outputs)
    noted: Outputs = field(default_factory=Outputs)  # in a comment, where a bare value may be either
    undefined: Sequence[str] = ()
    ambiguous: bool = False
    last_only: bool = False  # the outputs are those of its last statement

    @property
    def asserts(self) -> bool:
        return self.language != "shell" and bool(re.search(r"(?m)(?:^|;)[ \t]*assert\b", self.script))

    @property
    def only_imports(self) -> bool:
        return all(re.fullmatch(r"(?:import|from) [^;]*|", line) for line in self.script.split("\n"))

    @property
    def round_trip(self) -> bool:
        """Whether it ends by reading what the project itself wrote, which the project cannot mean to refuse."""
        written = [_WRITES, *(rf"{name}\b" for name in re.findall(rf"(?m)\b(\w{{1,60}}) ?= ?{_WRITES}", self.script))]
        return bool(re.search(rf"\b{_READS}\((?:{'|'.join(written)})[^\n]*\Z", self.script))


def example_of(block: Piece, earlier: Sequence[Piece], stated: Outputs, project: Project) -> Example | None:
    if block.language in NOT_CODE or block.role is Role.VERSION:
        return None
    setup = ["\n".join(entry.typed for entry in _entries(each.text, project)) or each.text for each in earlier]
    if entries := _entries(block.text, project):
        return _prompted(entries, setup, stated, project)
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


def _entries(text: str, project: Project) -> list[Entry]:
    """What was typed into Python or Node, if the text is such a session."""
    # A comment that stands apart above a prompt is about what is typed there, and is no one's output.
    text = re.sub(r"\n\n(#[^\n]*)\n+(>>> [^\n#]*[^\n#\\,(\[{'\"])$", r"\n\2  \1", text, flags=re.MULTILINE)
    entries = transcript_read(text, PYTHON_PROMPT)
    if not (entries or transcript_read(text, SHELL_PROMPT)):
        entries = (transcript_read(text, NODE_PROMPT) if project.package else []) or unprompted_read(text)
    return [entry for entry in entries if not _is_beside_the_point(entry)]


def _is_beside_the_point(entry: Entry) -> bool:
    asks_version = re.fullmatch(r"(?i)(?:print\()?[\w.]+\.__version__\)?", entry.typed) and not error_in_output(
        entry.shown
    )
    return bool(asks_version or re.match(r"[%!]|(?:exit|quit)\(", entry.typed))


def _prompted(entries: list[Entry], setup: Sequence[str], stated: Outputs, project: Project) -> Example | None:
    entries = _up_to_the_failure(entries, stated)
    if not (example := _program("\n".join(entry.typed for entry in entries), setup, project)):
        return None
    last, shown = entries[-1], [entry.shown for entry in entries if entry.shown]
    varies = re.search(r"0x|#|(?i:version)__", "".join(entry.typed + entry.shown for entry in entries))
    singled_out = _failure_at(entries, stated) is not None or same_output(last.shown, stated.expected)
    if len(shown) > 1 and not (varies or singled_out):
        return replace(example, outputs=Outputs("\n".join(shown)), last_only=False)  # Any of them may be the wrong one.
    tree = python_parse(last.typed)
    alone = len(tree.body) == 1 if tree else "\n" not in last.typed
    return _as_shown(replace(example, last_only=alone and bool(last.shown)), last.shown, stated)


def _up_to_the_failure(entries: list[Entry], stated: Outputs) -> list[Entry]:
    """A session often goes on after the entry that shows the problem."""
    if (failing := _failure_at(entries, stated)) is not None:
        return entries[: failing + 1]
    showing = [index for index, entry in enumerate(entries) if entry.shown]
    return entries[: showing[-1] + 1] if showing else entries


def _failure_at(entries: list[Entry], stated: Outputs) -> int | None:
    tests = (
        lambda entry: error_in_output(entry.shown),
        lambda entry: same_output(entry.shown, stated.actual),
        lambda entry: COMPLAINT.search("".join(re.split(r"#|//", f"{entry.typed} {entry.shown}")[1:])),
    )
    return next((index for test in tests for index, entry in enumerate(entries) if test(entry)), None)


def _as_shown(example: Example, shown: str, stated: Outputs) -> Example:
    if error := error_in_output(shown):
        return replace(example, error=error)
    shown, *remark = re.split(r"(?<! ) +(?:#|<-+) ", shown, maxsplit=1) if "\n" not in shown else [shown]
    wanted = outputs_in_comment(remark[0]).expected if remark else None
    # A transcript may be written as a doctest, showing the right answer.
    outputs = Outputs(expected=shown) if same_output(shown, stated.expected) else Outputs(shown or None, wanted)
    return replace(example, outputs=outputs)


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
    remarks = closing_remarks(code)
    outputs = Outputs()
    for remark in remarks:
        outputs |= outputs_in_comment(remark)
    error = error_in_output("\n".join(f"# {remark}" for remark in remarks))
    statement, beside = remark_split(code.rpartition("\n")[2])
    return replace(example, noted=outputs, error=error, last_only=bool(statement.strip() and beside))


def _node(code: str, project: Project) -> Example | None:
    if not project.package:
        return None
    if re.search(rf"""(?:require\(|from |import[( ])['"](?:{re.escape(project.package)}|\.)(?:/[^'"]*)?['"]""", code):
        return Example("node", code)
    name = re.sub(r"\W+(\w)", lambda match: match[1].upper(), project.package.rpartition("/")[2])
    calls = re.search(rf"(?m)^(?![ \t]+at ).*?(?<![\w./]){re.escape(name)}(?:\.\w+)?\(", code)
    called = project.exports.intersection(re.findall(r"(?<![\w./])(\w+)\(", code))
    # Code that defines or imports anything is either whole or an excerpt of the project's source.
    if called and not calls and not re.search(r"\b(?:function|require|import|return)\b", code):
        name = f"{{ {', '.join(sorted(called))} }}"
    elif not calls:
        return None
    if project.modules and python_parse(code):
        return None
    return Example("node", f"const {name} = require({project.package!r});\n{code}")


def _compiled(code: str, project: Project) -> Example | None:
    crate, go_module = project.manifests.crate, project.manifests.go_module
    if crate and "fn main(" in code and f"{crate}::" in code:
        path, run = "examples/reported.rs", "cargo run --quiet --offline --example reported"
    elif go_module and "func main(" in code and f'"{go_module}' in code:
        path, run = "reported/main.go", "go run ./reported"
    else:
        return None
    return Example("shell", f"mkdir -p {path.partition('/')[0]}\n{shell.file_write(path, code)}\n{run}")
