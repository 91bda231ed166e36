"""The one cleaner for everything that will be read in public."""

import re
import unicodedata
from collections.abc import Collection

import nh3
from cmarkgfm.cmark import Options, github_flavored_markdown_to_html

from memory.db import storable
from memory.errors import GardenerError
from memory.secrets import secrets_found

MENTION = re.compile(r"(?<![A-Za-z0-9])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)", re.ASCII)
ISSUE_LINK = re.compile(
    r"(?<![\w&])((?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+|GH-\d+)\b|https?://[^\s/]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)"
)
# A link's target, and its text if that is an address too: "/package/@scope" names nobody.
ADDRESS = re.compile(r"<a\b[^>]*>(?:(?:https?://|www\.)[^\s<]* ?</a>)?")
FORGED_MARKER = re.compile(r"<!--\s*gardener-operation:[^>]*>?")
FOOTNOTES = '<section class="footnotes"'
JOINERS = "\u200c\u200d"  # Invisible, but several scripts and many emoji need them.
DISCLOSURES = {
    "rules": "_Drafted automatically by Gardener and approved by a maintainer._",
    "claude": "_Drafted with AI (Claude) by Gardener and approved by a maintainer._",
}


def _html(text: str) -> str:
    """By GitHub's own parser: others disagree with it on where code ends, such as inside HTML and in bare links."""
    html = github_flavored_markdown_to_html(storable(text), Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES)
    return re.sub(r"(<blockquote>\n)+", r"\1", html)  # Reading HTML takes time by the square of its depth.


def _prose(text: str) -> str:
    """Where GitHub looks for mentions and references: all but code, with links kept as HTML."""
    html = _html(text)
    # Older HTML parsers drop the tags inside a select, and then nothing there is a link or code.
    links, code = (set(), set()) if "<select" in html.lower() else ({"a"}, {"code"})
    # Whether a tag ends a word depends on GitHub's sanitiser, so it is read both ways; any may start one.
    return " ".join(
        nh3.clean(reading, tags=links, attributes={"a": {"href"}}, clean_content_tags=code, link_rel=None)
        for reading in (re.sub(r">(?=[@&])", "> ", html), html.replace("<", " <"))
    )


def mentioned(text: str) -> list[str]:
    """The people and teams whom this text would notify."""
    return sorted({name.lower() for name in MENTION.findall(ADDRESS.sub(" ", _prose(text)))})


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
    """The text with the line once, at its end unless an open fence, comment or tag would swallow it there."""
    if not line:
        return text
    text = text.replace(line, "").rstrip()
    ending = f"{text}\n\n{line}"
    whole, last = (nh3.clean(_html(each).partition(FOOTNOTES)[0]) for each in (ending, line))
    return ending if whole.endswith(last) else f"{line}\n\n{text}"
