"""Strangers' text as safe HTML: Markdown, scripts and diffs."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import token
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map", "nav", "header", "footer", "article", "aside"},
    attributes={"a": {"href"}, "ol": {"start"}},
    allowed_classes={"span": {"unseen", "destination"}},
    url_schemes={"http", "https", "mailto"},
    # A relative link was written for GitHub; here it would point into Gardener.
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)
_HARMLESS_TAG = re.compile(r"</?(sub|sup|kbd|br) ?/?>")
_TAG_OR_ODD_CHARACTER = re.compile(r'<(?:"[^"]*"|[^">])*>|[^ -~\n\t]')
# Unicode files these under letters, marks and symbols, yet they draw nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_TOKEN_CLASSES: dict[Any, str] = {
    token.Comment: "comment",
    token.Keyword: "keyword",
    token.String: "string",
    token.Number: "literal",
    token.Name.Builtin: "literal",
}
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def invisibles_reveal(html: str) -> str:
    """Replace each character that draws nothing, or reorders its neighbours, with its code point."""

    def reveal(match: re.Match[str]) -> str:
        found = match[0]
        if len(found) > 1 or not (unicodedata.category(found)[0] in "CZ" or _BLANK.match(found)):
            return found
        return f'<span class="unseen" title="{unicodedata.name(found, "CONTROL")}">U+{ord(found):04X}</span>'

    return _TAG_OR_ODD_CHARACTER.sub(reveal, html)


def _unseen(text: str) -> str:
    return f'<span class="unseen">{escape(text)}</span>'


def _image(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Loading an image would tell its host who is reading, so it becomes a link."""
    source = escape(str(tokens[index].attrs["src"]))
    return f'<a href="{source}">Image: {escape(tokens[index].content)} ({source})</a>'


def _raw_html(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    content = tokens[index].content
    return content if _HARMLESS_TAG.fullmatch(content) else _unseen(content)


def _definition(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f"<p>{_unseen('[{label}]: {url} {title}'.format_map(tokens[index].meta))}</p>"


def _link_close(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    opening = next(tokens[before] for before in range(index, -1, -1) if tokens[before].type == "link_open")
    if opening.info == "auto":
        return "</a>"
    return f'</a> <span class="destination">({escape(" ".join(map(str, opening.attrs.values())))})</span>'


@cache
def _parser(*, exact: bool) -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"breaks": True, "inline_definitions": exact})
    parser.add_render_rule("image", _image)
    if exact:
        parser.add_render_rule("html_block", _raw_html)
        parser.add_render_rule("html_inline", _raw_html)
        parser.add_render_rule("definition", _definition)
        parser.add_render_rule("link_close", _link_close)
    return parser


@lru_cache(maxsize=256)  # A review is drawn again at every live update.
def markdown_render(text: str, *, exact: bool = False) -> str:
    """`exact` also shows what GitHub would hide: comments, raw HTML, link targets and invisible characters."""
    parser = _parser(exact=exact)
    tokens = parser.parse(text)
    # The parser silently drops what is nested deeper than its limit, and GitHub would show it.
    if any(each.level >= parser.options["maxNesting"] - 1 for each in tokens):
        return f"<pre>{invisibles_reveal(escape(text))}</pre>"
    html = _CLEANER.clean(parser.renderer.render(tokens, parser.options, {}))
    return invisibles_reveal(html.replace("&nbsp;", "\xa0")) if exact else html


def script_render(text: str, language: str) -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    lines = [""]
    # Pygments' usual entry point drops byte order marks and rewrites carriage returns, which must be seen.
    for _, kind, value in lexer.get_tokens_unprocessed(text.removesuffix("\n") + "\n"):
        name = next((name for family, name in _TOKEN_CLASSES.items() if kind in family), None)
        first, *rest = (f'<span class="{name}">{part}</span>' if name else part for part in escape(value).split("\n"))
        lines[-1] += first
        lines += rest
    return _block("script", (f'<span class="line">{line}</span>' for line in lines[:-1]))


def patch_render(lines: Iterable[str]) -> str:
    return _block("diff", (f'<span class="line {_DIFF_CLASSES.get(x[:1], "")}">{escape(x)}</span>' for x in lines))


def diff_render(before: str, after: str) -> str:
    lines = list(difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=2))
    # The first three lines name files and a position, which two texts do not have.
    return patch_render("@@" if line.startswith("@@") else line for line in lines[3:])


def _block(name: str, lines: Iterable[str]) -> str:
    return f'<pre class="{name}">{invisibles_reveal("".join(lines))}</pre>'
