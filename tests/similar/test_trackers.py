import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.errors import GardenerError
from memory.similar import trackers
from memory.similar.trackers import Record, tracker_read

PLAIN = [
    {"number": 9, "title": "404", "body": None, "author": None, "created_at": "2024-01-31T00:00:00Z", "labels": None},
    {
        "number": 2,
        "title": "Café “crashes”",
        "body": "a\u2028b",
        "author": "reporter",
        "created_at": "2024-02-01T09:00:00Z",
        "labels": ["bug"],
        "closed_at": "2024-02-02T09:00:00Z",
        "state_reason": "not_planned",
    },
]
GH = [
    {"number": 9, "title": "404", "createdAt": "2024-01-31T00:00:00Z", "closedAt": None, "stateReason": ""},
    {name: PLAIN[1][name] for name in ("number", "title", "body")}
    | {
        "author": {"id": "U_1", "is_bot": False, "login": "reporter", "name": "A Reporter"},
        "createdAt": "2024-02-01T09:00:00Z",
        "closedAt": "2024-02-02T09:00:00Z",
        "labels": [{"id": "LA_1", "name": "bug"}],
        "stateReason": "NOT_PLANNED",
    },
]
REST = [
    PLAIN[0],
    {name: value for name, value in PLAIN[1].items() if name != "author"} | {"user": {"login": "reporter"}},
    {"number": 3, "title": "Fix it", "created_at": "2024-02-01T10:00:00Z", "pull_request": {"merged_at": None}},
]


def lines(issues, **options):
    return "".join(json.dumps(issue, ensure_ascii=False, **options) + "\n" for issue in issues)


def first_with(**changes):
    return lines([PLAIN[0] | changes, PLAIN[1]])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("trackers") / "issues.txt"

    def read(data):
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return tracker_read(path)

    return read


SAVED = {
    "gzip": gzip.compress(lines(PLAIN).encode()),
    "Notepad": "\ufeff" + lines(PLAIN).replace("\n", "\r\n\r\n"),
    "PowerShell": lines(PLAIN).replace("\n", "\r\n").encode("utf-16"),
    "joined": "\ufeff" + lines(PLAIN[:1]) + "\ufeff" + lines(PLAIN[1:]),
    "newest first": lines(PLAIN[::-1]).strip(),
    "overlapping pages": lines([*PLAIN, PLAIN[0]]),
    "jq": lines(PLAIN, indent=2),
    "gh issue list": json.dumps(GH, indent=2),
    "gh api --paginate": json.dumps(REST[:1]) + json.dumps(REST[1:]),
    "gh api --slurp": json.dumps([REST[:1], REST[1:]]),
    "from a table": first_with(number=9.0, title=404, duplicate_of="", closed_at="", labels=""),
    **{
        str(time): first_with(created_at=time)
        for time in ("2024-01-31", "20240131", "2024-01-31 00:00:00 UTC", "2024-01-31T02:00+0200", 1706659200000)
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert read(SAVED[form]) == [Record(**issue) for issue in PLAIN]


def test_milliseconds_that_spell_a_date_are_still_milliseconds(read):
    assert read(first_with(created_at=1701011201000))[0].created_at.isoformat() == "2023-11-26T15:06:41+00:00"


REFUSED = {
    r"line 3: this is not JSON, or it is cut off \(Unterminated": "\n" + lines(PLAIN)[:-9],
    "line 1: this is not JSON, .* at line 2, column 1": '{"number": 1,\n' + lines(PLAIN),
    "line 1: this is not JSON": "number,title\n1,Crash\n",
    "line 1: .* nested too deep": "[" * 100_000,
    "line 1, item 2: this is not an object": json.dumps([PLAIN[0], 7]),
    "line 1: created_at is missing": '{"number": 1, "title": "a"}',
    "line 1: created_at cannot be '01/02/2024'. Write it as 2024-01-31T": first_with(created_at="01/02/2024"),
    "line 1: labels cannot be 'bug, docs'": first_with(labels="bug, docs"),
    "line 2: issue 2 differs from its copy at line 1": first_with(number=2),
    "line 2: this is not UTF-8": lines(PLAIN).encode("cp1252", "ignore"),
    "incomplete gzip": SAVED["gzip"][:90],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_says_where_and_why(read, message):
    with pytest.raises(GardenerError, match=message):
        read(REFUSED[message])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GardenerError, match="absent cannot be read: No such file"):
        tracker_read(tmp_path / "absent")


@pytest.mark.parametrize(("limit", "value", "words"), [("MOST_ISSUES", 1, "1 issues"), ("MOST_BYTES", 2**20, "1 MB")])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, value, words):
    monkeypatch.setattr(trackers, limit, value)
    with pytest.raises(GardenerError, match=f"more than {words}"):
        read(gzip.compress(lines(PLAIN).encode() + b" " * 2**20))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(SAVED.values())), st.integers(0, 300), st.integers(0, 9), st.binary(max_size=4))
def test_damage_gives_issues_or_a_message(read, saved, start, length, noise):
    data = saved if isinstance(saved, bytes) else saved.encode()
    try:
        assert all(record.created_at.tzinfo for record in read(data[:start] + noise + data[start + length :]))
    except GardenerError as error:
        assert "issues.txt" in str(error)
