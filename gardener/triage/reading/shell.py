"""Keep the commands of a terminal session that exercise the project, and leave installing and fetching out."""

import re
import shlex
from collections.abc import Sequence

from gardener.triage.reading.project import Project
from gardener.triage.reading.transcripts import Entry

_PREPARES = {"echo", "printf", "mkdir", "touch", "export"}
_TEST_RUNNERS = re.compile(r"pytest |(?:cargo|go) (?:run|test)\b|npm (?:run )?test\b")
_INTERPRETER = re.compile(r"(?:python[\d.]*|py|node)(?:\.exe)?")


def inline_program(command: str) -> str | None:
    """The program in `python -c "..."` or `node -e "..."`."""
    match _arguments(command):
        case [interpreter, "-c" | "-e" | "-p", program] if _INTERPRETER.fullmatch(interpreter):
            return program
    return None


def files_shown(entries: Sequence[Entry]) -> dict[str, str]:
    """The files that the reporter printed with `cat`, by name."""
    return {
        match[1]: entry.shown
        for entry in entries
        if (match := re.fullmatch(r"cat (\.?\w[\w.-]*)", entry.typed.strip()))
    }


def program_run(command: str, files: dict[str, str]) -> str | None:
    """The program that a command runs, if the report shows it."""
    match _arguments(command):
        case [interpreter, name] if _INTERPRETER.fullmatch(interpreter):
            return files.get(name)
    return inline_program(command)


def runs_project(command: str, project: Project) -> bool:
    commands = project.manifests.commands
    for part in re.split(r"\||&&", command):
        match [word for word in _arguments(part) if not re.match(r"[A-Z_]+=", word)]:
            case [interpreter, "-m", module, *_] if _INTERPRETER.fullmatch(interpreter):
                if module.partition(".")[0] in project.modules:
                    return True
            case [_, "--version" | "-V"] | ["./configure" | "./install.sh" | "./setup.py", *_]:
                pass
            case [program, *_] if program in commands or program.removeprefix("./") in project.paths:
                return True
            case [*arguments] if _TEST_RUNNERS.match(part.strip()):
                return any(argument.partition("::")[0] in project.paths for argument in arguments)
    return False


def shell_script(entries: Sequence[Entry], files: dict[str, str], project: Project) -> str:
    written = [file_write(name, text) for name, text in files.items()]
    kept = [e.typed for e in entries if e.typed.partition(" ")[0] in _PREPARES or runs_project(e.typed, project)]
    return "\n".join([*written, *kept])


def file_write(path: str, text: str) -> str:
    return f"printf '%s\\n' {shlex.quote(text)} > {shlex.quote(path)}"


def _arguments(command: str) -> list[str]:
    if not re.search(r"['\"\\]", command):  # Most lines asked about are plain output, and shlex is slow.
        return command.split()
    try:
        return shlex.split(command)
    except ValueError:
        return []
