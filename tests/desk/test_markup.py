import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gardener.desk.markup import diff_render, markdown_render, script_render


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=https://example.com/a.png onerror=alert(1)>",
        "![shot](https://example.com/a.png)",
        "[x](javascript:alert(1))",
        '<a href="/accounts/logout/">x</a>',
        '<form action="/queue/"><button data-key="a" hx-post="/">x</button></form>',
        '<p id="review" class="toast" style="position:fixed">x</p>',
    ],
)
def test_markdown_runs_nothing_loads_nothing_and_cannot_pose_as_the_page(text, exact):
    tags = " ".join(re.findall(r"<[^>]*>", markdown_render(text, exact=exact)))
    assert not re.search(r'script|<img|<form|<button|style=|id=|hx-|data-|toast|href="/', tags)


@pytest.mark.parametrize(
    "text", ["a <!-- psst --> b", "<!-- psst -->", "[//]: # (psst)", "[docs](https://example.com/psst)"]
)
def test_a_card_shows_what_github_would_hide(text):
    assert "psst" not in re.sub(r"<[^>]*>", "", markdown_render(text))
    assert "psst" in re.sub(r"<[^>]*>", "", markdown_render(text, exact=True))


@pytest.mark.parametrize("character", ["\u202e", "\u200b", "\ufeff", "\r", "\x1b", "\xa0", "\u3164", "\U000e0041"])
def test_invisible_characters_are_named(character):
    for shown in (script_render(f"{character}ls", "bash"), diff_render("ls", f"ls{character}")):
        assert f"U+{ord(character):04X}" in shown
        assert character not in shown


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab \n'\"<>&$(){}#\\`E", min_size=1), st.sampled_from(["bash", "python", "javascript", "unknown"]))
def test_highlighting_keeps_every_character(text, language):
    lines = script_render(text, language).split('<span class="line">')[1:]
    assert [html.unescape(re.sub(r"<[^>]*>", "", line)) for line in lines] == text.removesuffix("\n").split("\n")


@pytest.mark.parametrize("marker", ["> ", "- ", "1. "])
def test_deeply_nested_text_is_not_dropped(marker):
    for depth in range(40):
        assert "psst" in markdown_render(marker * depth + "psst", exact=True)
