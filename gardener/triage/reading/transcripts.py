"""Separate what was typed at a prompt from what came back."""

import re
from dataclasses import dataclass

_SHELL = r"(?:\([\w.-]+\) )?(?:(?:[\w.-]+@[\w.-]+[: ]\S{0,80}? ?|~\S{0,80} ?)?[$%❯] |(?:PS )?[A-Z]:\\[^>]{0,200}> ?)"
# Each is a prompt, and the one that continues it.
PYTHON_PROMPT = (re.compile(r" {0,4}(?:>>>(?!>) ?|In \[\d+\]: ?)"), re.compile(r" *\.\.\.:?(?: |$)"))
NODE_PROMPT = (re.compile(r"> "), re.compile(r"\.\.\.+ "))
SHELL_PROMPT = (re.compile(_SHELL), re.compile(r"> "))

_CALL = re.compile(r"[\w.]+\(.*\) *")
_RESULT = re.compile(r"""(?:>>|=>|-+>|→) ?(\S.*)|('[^']*'|"[^"]*"|-?\d[\d.]*|True|False|None|\[[^=]*\]) *""")


@dataclass
class Entry:
    typed: str
    shown: str = ""


def transcript_read(text: str, prompts: tuple[re.Pattern[str], re.Pattern[str]]) -> list[Entry]:
    """The entries in order; none if the text has no such prompt."""
    prompt, continuation = prompts
    entries: list[tuple[list[str], list[str]]] = []
    in_string = False
    for line in text.split("\n"):
        if not entries and (in_string or not prompt.match(line)):
            in_string ^= _opens_string(line)  # A prompt in a program's docstring starts no session.
        elif match := prompt.match(line):
            entries.append(([line[match.end() :]], []))
            in_string = _opens_string(line)
        else:
            typed, shown = entries[-1]
            match = continuation.match(line)
            if not shown and (match or in_string or typed[-1].endswith(("\\", ",", "(", "[", "{"))):
                typed.append(line[match.end() if match else 0 :])
                in_string ^= _opens_string(line)
            elif not shown and len(typed) > 1 and re.fullmatch(r" *[)\]}]+", line):
                typed.append(line)
            else:
                shown.append(re.sub(r"^Out ?\[\d+\]: ?", "", line))
    joined = (Entry("\n".join(typed).rstrip(), "\n".join(shown).strip("\n").rstrip()) for typed, shown in entries)
    return [entry for entry in joined if entry.typed]


def _opens_string(line: str) -> bool:
    return (line.count('"""') + line.count("'''")) % 2 == 1


def unprompted_read(code: str) -> list[Entry]:
    """A session copied without its prompts, where a bare value or an arrow under a call is that call's result."""
    entries: list[Entry] = []
    typed: list[str] = []
    for line in code.split("\n"):
        called = typed and (_CALL.fullmatch(typed[-1]) or typed[-1] == ")")
        if called and (result := _RESULT.fullmatch(line)):
            start = max(at for at, each in enumerate(typed) if not at or each[:1].isidentifier())
            entries += [Entry("\n".join(typed[:start])), Entry("\n".join(typed[start:]), result[1] or result[2])]
            typed = []
        else:
            typed.append(line)
    rest = [Entry("\n".join(typed))] if entries else []
    return [entry for entry in (*entries, *rest) if entry.typed.strip()]
