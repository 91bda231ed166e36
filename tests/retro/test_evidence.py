import re

import pytest

from gardener.retro.evidence import pulls
from gardener.retro.proposals.drafts import Case
from gardener.retro.proposals.syntax import pattern_find
from tests.support.retro import NAIVE, shepherd_says

RULE = "time/naive"


def signals(report):
    return [(each["number"], each["signal"]) for each in report["signals"]]


def test_each_of_the_six_signals_fires_at_its_limit_and_not_below(team):
    remote = team.remote
    reverted, replied, capped, short, churned, fine = (team.fix(rule=RULE, merge=False) for _ in range(6))
    remote.commit({"a": ""}, 'Revert "Address review"', branch=reverted.head)
    remote.remark(replied.threads[0], replied.number, "Agreed.", "developer")
    remote.remark(fine.threads[0], fine.number, shepherd_says(RULE, "Fixed."), "reviewer")
    for pull, rounds, author in [(capped, 4, "reviewer"), (fine, 3, "reviewer"), (fine, 9, "outsider")]:
        remote.comment(pull.number, f"<!-- shepherd-swarm-summary -->\n(round {rounds} @ abc)", author=author)
    team.status(short, "failure", updated_at="2024-01-02T00:00:00Z")
    for pull, more in [(churned, 10), (fine, 9)]:
        for index in range(more):
            remote.commit({"b": str(index)}, "Tidy\n\nShepherd: simplify", branch=pull.head)
    for hours in (25, 23):
        pull = team.fix(rule=RULE, merge=False, at=team.ago(hours=30))
        team.status(pull, "pending", updated_at=f"{team.ago(hours=hours):%Y-%m-%dT%H:%M:%SZ}")
    names = ["reverted_fix", "human_replied", "round_cap", "stopped_short", "churn"]
    assert signals(team.retro()) == [*enumerate(names, 1), (7, "loop_stalled")]


def test_reverts_after_the_merge_are_seen_in_every_form(team):
    remote = team.remote
    by_id, by_number, by_title, silently, restored, kept = (team.fix(rule=RULE, merge=False) for _ in range(6))
    for pull in (by_id, by_number, by_title, silently, restored, kept):
        team.merge(pull, squash=pull is not by_id)
    remote.commit({"a": "1"}, f'Revert "Address review"\n\nThis reverts commit {by_id.fix}.')
    remote.commit({"a": "2"}, f"Undo it\n\nReverts acme/widgets#{by_number.number}")
    remote.commit({"a": "3"}, f'Revert "Add part {by_title.number} (#{by_title.number})" (#99)')
    remote.commit({silently.path: remote.git.run("show", f"{silently.fix}^:{silently.path}")}, "Tidy")
    revert = remote.commit({"a": "4"}, f"Revert\n\nThis reverts commit {restored.merge_commit}.")
    remote.commit({"a": "5"}, f"Reapply\n\nThis reverts commit {revert}.")
    report = team.retro()
    assert signals(report) == [(number, "reverted_fix") for number in (1, 2, 3, 4)]
    assert report["causes"][0]["outcomes"] == {"reverted": 4, "accepted": 2}


def test_a_fix_from_an_earlier_week_can_be_reverted_later(team):
    old = team.fix(at=team.ago(days=20))
    team.fix(at=team.ago(days=20))
    team.retro("--since", team.ago(days=30).date())
    team.remote.commit({"a": ""}, f"Revert\n\nThis reverts commit {old.fix}.")
    team.fix()
    report = team.retro()
    assert (signals(report), report["proposals"]) == ([(1, "reverted_fix")], [])


def test_an_agreeing_reply_voids_no_fix_and_an_outsiders_comment_is_no_evidence(team):
    pull = team.fix(rule=RULE)
    team.remote.remark(pull.threads[0], pull.number, "Good catch.", "developer")
    for author in ("outsider", None):
        team.fix().threads[0].comments[0].author = author
    assert team.retro()["coverage"]["accepted_fixes"] == 1


def test_a_commit_can_have_any_date_and_trailers_after_a_long_message(team):
    pull, git = team.fix(rule=RULE, new=None, merge=False), team.remote.git
    fix = team.remote.commit(
        {pull.path: "pass\n"}, f"Fix\n\n{'word ' * 1000}\n\nShepherd-Fixes: {RULE}", branch=pull.head
    )
    text = re.sub(r"> \d+ ", "> 99999999999999 ", git.run("cat-file", "commit", fix).decode())
    dated = git.run("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=text.encode()).decode().strip()
    git.run("update-ref", f"refs/heads/{pull.head}", dated)
    team.merge(pull)
    assert team.retro()["causes"][0]["evidence"][0]["url"].endswith(dated)


def test_a_change_elsewhere_in_the_file_is_no_fix(team):
    team.fix().threads[0].line = 3
    assert team.retro()["coverage"]["accepted_fixes"] == 0


def test_a_rule_that_people_keep_dismissing_is_noisy(team):
    for _ in range(2):
        team.fix(new=None, rule=RULE).threads[0].resolved = True
    assert signals(team.retro()) == [(2, "noisy_rule")]


def test_threads_are_paged_and_what_is_not_read_is_a_gap(team, monkeypatch):
    monkeypatch.setattr(pulls, "MOST_PULLS", 1)
    team.fix(at=team.ago(hours=1))
    pull = team.fix(new=None, rule=RULE)
    for _ in range(101):
        team.remote.thread(pull, pull.path, 2, shepherd_says(RULE)).resolved = True
    team.github.fail("GET", "*/status", 403)
    report = team.retro()
    assert report["causes"][0]["outcomes"] == {"no change": 1, "resolved without a change": 101}
    assert report["gaps"] == [
        "Only the 1 most recently updated pull requests were read.",
        "On 1 pull request (#2), the statuses could not be read: GitHub answered 403.",
    ]


@pytest.mark.parametrize(
    ("language", "expected", "fixes"),
    [
        ("python", NAIVE, [(f"{use}{NAIVE})", f"{use}now())") for use in ("f(", "x = g(1, ", "return h(at=")]),
        ("python", "$A1 == None", [(f"ok = {x} == None", f"ok = {x} is None") for x in ("a", "b.c", "f(é)")]),
        ("python", "print($$$)", [("print(a)", ""), ("print('x', b)", "log.info(b)"), ("print()", "")]),
        ("python", "get($A1)", [(f"r = get({x})", f"r = get({x}, timeout=5)") for x in ("a", "'u'", "b.c")]),
        ("javascript", "$A1 == $A2", [(f"f({a} == {b});", f"f({a} === {b});") for a, b in ("a1", "bc", "d2")]),
        (
            "typescript",
            "$A1.filter($A2).map($A3)",
            [(f"y = {a}.filter({b}).map({c});", f"y = {a}.flatMap({b});") for a, b, c in ("abc", "def", "ghi")],
        ),
        ("rust", "$A1.unwrap()", [(f"let x = {a}.unwrap();", f"let x = {a}?;") for a in ("a", "f(b)", "c.d")]),
        ("python", "", [("a = f(x)", "a = x"), ("b = g(y)", "b = y"), ("c = h(z)", "c = z")]),
        ("python", "", [("f(a)", "f(b)"), ("f(c)", "f(d)"), ("f(e)", "f(g)")]),
    ],
)
def test_the_pattern_that_fixes_share(language, expected, fixes):
    cases = [(number, Case(path="", code=old, fixed=new)) for number, (old, new) in enumerate(fixes)]
    assert pattern_find(cases, language, 3)[0] == expected
