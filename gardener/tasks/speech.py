"""What a comment's writer says, apart from what they only quote."""

import re

_NOT_SPOKEN = re.compile(
    r"""
      ^[ \t]*+ (?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*? (?:^[ \t]*+(?P=fence)[`~]*+[ \t\r]*+$|\Z)
    | ^[ \t]*+ (?:(?:[-*+]|[0-9]++[.)])[ \t]++)*+ > [^\n]*+ (?:\n[ \t\r]*+\S[^\n]*+)*+  # up to a blank line
    | <!-- .*? (?:-->|\Z)
    | <blockquote\b (?:.*</blockquote>|.*)
    | (?P<inline>`[^`\n]*+`)
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE | re.IGNORECASE,
)


def spoken_text(text: str) -> str:
    """The text without its code, quotations and hidden comments."""
    return _NOT_SPOKEN.sub(" ", text)


def handles_written(text: str) -> set[str]:
    """The whole handles anywhere in a text, in lower case."""
    return set(re.findall(r"(?<![\w@/-])@([a-z0-9][a-z0-9-]*+)(?![\w/])", text.lower()))


def mentioned(text: str) -> set[str]:
    return handles_written(spoken_text(text))


def quotations_split(text: str) -> tuple[str, dict[str, str]]:
    """The writer's own words, with a name in place of each quotation or block of code; and those by their names."""
    quotations: dict[str, str] = {}

    def named(match: re.Match[str]) -> str:
        if match["inline"]:
            return match[0]
        quotations[name := f"quotation {len(quotations) + 1}"] = match[0]
        return f"[{name}]"

    return _NOT_SPOKEN.sub(named, text), quotations
