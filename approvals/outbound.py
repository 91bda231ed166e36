"""The one cleaner for everything that will be read in public."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from memory.errors import GardenerError
from memory.secrets import secrets_found

MENTION = re.compile(r"(?<![A-Za-z0-9])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)", re.ASCII)
ISSUE_LINK = re.compile(
    r"(?<![\w&])((?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+|GH-\d+)\b|https?://[^\s/]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)"
)
FORGED_MARKER = re.compile(r"<!--\s*gardener-operation:[^>]*>?")
JOINERS = "\u200c\u200d"  # Invisible, but several scripts and many emoji need them.
DISCLOSURES = {
    "rules": "_Drafted automatically by Gardener and approved by a maintainer._",
    "claude": "_Drafted with AI (Claude) by Gardener and approved by a maintainer._",
}


class _Prose(HTMLParser):
    """The text in which GitHub looks for mentions and references: all but code."""

    def __init__(self) -> None:
        super().__init__()
        self.code_depth = 0
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.code_depth += tag == "code"
        self.pieces += [value for name, value in attrs if name == "href" and value and ISSUE_LINK.match(value)]

    def handle_endtag(self, tag: str) -> None:
        self.code_depth = max(0, self.code_depth - (tag == "code"))

    def handle_data(self, data: str) -> None:
        if not self.code_depth:
            self.pieces.append(data)


@cache
def _markdown() -> MarkdownIt:
    # HTML is read as text, so that an unclosed <code> cannot hide a mention from us.
    return MarkdownIt("commonmark", {"html": False}).enable("table")


def _prose(text: str) -> str:
    parser = _Prose()
    parser.feed(_markdown().render(text))
    parser.close()
    return " ".join(parser.pieces)


def mentioned(text: str) -> list[str]:
    """The people and teams whom this text would notify."""
    return sorted({name.lower() for name in MENTION.findall(_prose(text))})


def backlinks(text: str) -> list[str]:
    """The issues whose timelines would link back to this text."""
    return sorted({short or f"{name}#{number}" for short, name, number in ISSUE_LINK.findall(_prose(text))})


def text_check(text: str) -> str:
    """For a person's own words, which go out as typed."""
    if kinds := secrets_found(text):
        raise GardenerError(f"The text holds what looks like a secret ({', '.join(kinds)}), so it cannot be posted.")
    if FORGED_MARKER.search(text):
        raise GardenerError("The text holds one of Gardener's hidden markers. Take it out.")
    return text.replace("\r\n", "\n").replace("\0", "")


def text_clean(text: str, *, may_mention: Collection[str] = ()) -> str:
    """For generated words: nothing invisible, no marker, no secret, and no mention that was not asked for."""
    text = "".join(
        character
        for character in text
        if character in "\n\t" + JOINERS or unicodedata.category(character) not in ("Cc", "Cf", "Cs", "Co")
    )
    text = text_check(FORGED_MARKER.sub("", text))
    allowed = {name.lower() for name in may_mention}
    if not (unasked := set(mentioned(text)) - allowed):
        return text

    def quiet(match: re.Match[str]) -> str:
        return f"`{match[0]}`" if (match[1] or "").lower() in unasked else match[0]

    quieted = re.sub(rf"```.*?```|`[^`\n]*`|https?://\S+|{MENTION.pattern}", quiet, text, flags=re.DOTALL | re.ASCII)
    if set(mentioned(quieted)) <= allowed:
        return quieted
    # Markdown too tangled for backticks to be trusted: leave no real at sign in it.
    return re.sub(r"(?i)@|&#0*64;|&#x0*40;|&commat;", "＠", text)


def disclosed(text: str, line: str) -> str:
    """The text with the line once, at its end unless an open fence or HTML comment would swallow it there."""
    if not line:
        return text
    text, render = text.replace(line, "").rstrip(), MarkdownIt().render
    ending = f"{text}\n\n{line}"
    return ending if render(ending).endswith(render(line)) else f"{line}\n\n{text}"
