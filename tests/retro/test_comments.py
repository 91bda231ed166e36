"""Reading review comments, and telling whether two are the same correction."""

import random

import pytest

from gardener.retro.evidence.comments import instruction, plain
from gardener.retro.evidence.likeness import Mark, groups
from gardener.retro.evidence.records import Change
from tests.support.retro import shepherd_says

BADGE = "![P2 Badge](https://example.invalid/badge/P2-yellow?style=flat)"


@pytest.mark.parametrize(
    "body",
    [
        "Close the file. It leaks.",
        "> Why?\r\n\r\nClose the file.\r\n```suggestion\r\nwith open(a):\r\n```\r\nIt leaks.",
        "Close the [file](https://example.invalid/a).\n\nIt leaks.\n\nA third paragraph.",
        shepherd_says("io/leak", "Close the file. It leaks."),
        f"{BADGE}\n\nClose the file. It leaks.",
        f"**<sub><sub>{BADGE}</sub></sub>  Close the file**\n\nIt leaks.\n\nUseful? React with 👍 / 👎.",
        "### Close the file\n\n<!-- start -->\nIt leaks.\n<!-- end -->",
        "_⚠️ Potential issue_ | _🟠 Major_\n\n<details>\n<summary>Analysis</summary>\n\nA script.\n</details>\n\n"
        "**Close the file.**\n\nIt leaks.\n\n<details>\n<summary>Suggested fix</summary>",
    ],
)
def test_only_a_comments_own_words_are_kept(body):
    assert plain(body) == "Close the file. It leaks."


@pytest.mark.parametrize("body", ["Pass `**kwargs` and `**more` to __init__.", "Use List<String> and a[0].", "_Why_"])
def test_code_in_a_sentence_stays_as_it_is(body):
    assert plain(body) == body


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("can you add the issue number here too?", "Add the issue number."),
        ("nit: Could you please sort these? It helps. Thanks.", "Sort these. It helps."),
        ("Please use `assert_equal`", "Use `assert_equal`"),
        ("Why is this public?", "Why is this public?"),
        ("", ""),
    ],
)
def test_a_polite_request_is_an_instruction(text, expected):
    assert instruction(text) == expected


@pytest.mark.parametrize(
    ("old", "new", "edit"),
    [
        ("a = utcnow()", "a = now(UTC)", "-utcnow"),
        ("a == None", "a is None", "-== +is"),
        ("var a", "const a", "-var +const"),
        ("return a", "a = done", "-return +done"),
        ("return f(a)", "f(a)", ""),
        ("f(a, False)", "f(a, True)", ""),
        ("if a and b:", "if not a or b:", ""),
    ],
)
def test_swapping_only_everyday_words_is_no_shared_edit(old, new, edit):
    assert Change(path="", before="", after="", old_line=1, new_line=1, removed=[old], added=[new]).edit == edit


def test_looking_up_only_rare_words_misses_no_likeness():
    chance = random.Random(9)
    wordings = [chance.choices("abcdefghijklmnop", range(16, 0, -1), k=chance.randrange(9)) for _ in range(200)]
    marks = [Mark(id=str(index), own=False, rule="", edit="", words=words) for index, words in enumerate(wordings)]
    expected = {}
    for index, mark in enumerate(marks):
        expected.setdefault(next((each for each in expected if marks[each].like(mark)), index), []).append(index)
    assert groups(marks) == list(expected.values())
