"""Separate what was typed at a prompt from what came back."""

import re
from dataclasses import dataclass

PYTHON_PROMPT = (re.compile(r">>>(?: |$)|In \[\d+\]: ?"), re.compile(r" *\.\.\.:?(?: |$)"))
NODE_PROMPT = (re.compile(r"> "), re.compile(r"\.\.\.+ "))
SHELL_PROMPT = (re.compile(r"(?:\([\w.-]+\) )?(?:[\w.-]+@[\w.-]+[: ]\S{0,80}? ?)?[$%❯] "), re.compile(r"> "))


@dataclass
class Entry:
    typed: str
    shown: str = ""


def transcript_read(text: str, prompts: tuple[re.Pattern[str], re.Pattern[str]]) -> list[Entry]:
    """The entries in order; none if the text has no such prompt."""
    prompt, continuation = prompts
    entries: list[tuple[list[str], list[str]]] = []
    for line in text.split("\n"):
        if match := prompt.match(line):
            entries.append(([line[match.end() :]], []))
        elif entries:
            typed, shown = entries[-1]
            if not shown and (match := continuation.match(line)):
                typed.append(line[match.end() :])
            elif not shown and typed[-1].endswith(("\\", ",", "(", "[", "{")):
                typed.append(line)
            else:
                shown.append(re.sub(r"^Out\[\d+\]: ?", "", line))
    joined = (Entry("\n".join(typed).rstrip(), "\n".join(shown).strip("\n").rstrip()) for typed, shown in entries)
    return [entry for entry in joined if entry.typed]
