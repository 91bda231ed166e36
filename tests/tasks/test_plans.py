import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.decisions import card_approve, card_deny, card_edit
from approvals.models import Card
from approvals.references import payload_fill
from gardener.tasks.plans.steps import Proposal, Step, step_read
from memory.errors import GardenerError
from tests.tasks.files import plan, ref, step, task_text, tool_results

EVERYTHING = "[issue.*, pull_request.*, release.*, check.*, discussion.*, message.send, {kind: commit.create, branches: ['**']}, branch.create]"  # noqa: E501
BY_ANYONE = "{event: github.issue_comment.created, authors: any}"


def link(name, output):
    return {"/body": {"placeholders": {"it": ref(name, output)}}}


def filing(here, model, work):
    plan(
        model,
        step("label", "issue.label.add", issueNumber=1, label="bug", expectedIssueState="open"),
        step("file", "issue.create", title="Follow up", body="Later"),
        step("tag", "issue.label.add", {"/issueNumber": ref("file", "issueNumber")}, label="bug"),
        step("reply", "issue.comment.create", link("file", "issueUrl"), issueNumber=1, body="See {{it}}, not {{x}}"),
    )
    here.by_hand(1)
    work()
    return here.pending()


def test_a_plan_is_one_review_applied_in_order_with_its_references_filled(bench, model, work, approve, github):
    here = bench(task_text(effects="[issue.*]"))
    cards = filing(here, model, work)
    assert [card.name for card in cards] == ["label", "file", "tag", "reply"]
    assert {card.review.number for card in cards} == {1}
    approve(*cards[:0:-1])
    assert github.writes == []
    approve(cards[0])
    assert [write.path.rpartition("widgets/")[2] for write in github.writes] == [
        "issues/1/labels",
        "issues",
        "issues/3/labels",
        "issues/1/comments",
    ]
    assert here.remote.issues[1].comments[0].body.startswith(f"See {here.repository.html_url}/issues/3, not {{{{x}}}}")


@pytest.mark.parametrize("ending", ["denied", "failed"])
def test_a_denied_or_failed_step_withdraws_only_those_that_depend_on_it(bench, model, work, approve, github, ending):
    here = bench(task_text(effects="[issue.*]"))
    label, file, tag, reply = filing(here, model, work)
    approve(label, card_edit(card=reply, user=None, text="Moved to {{it}}"))
    if ending == "denied":
        card_deny(card=file, user=None)
    else:
        github.fail("POST", "*/issues", 422)
        card_approve(card=file, user=None)
    work()
    states = [Card.objects.get(pk=card.pk).latest().state for card in (label, file, tag, reply)]
    assert states == ["applied", ending, "withdrawn", "withdrawn"]


def test_an_undeclared_effect_never_becomes_a_card(bench, model, work):
    here = bench(task_text())
    model.calls("repository_exec", script="true", rationale="").calls("provider_api_read", path="/user")
    plan(model, step("a", "issue.close", issueNumber=1), step("b", "bash", script="true"))
    run = here.by_hand(1)
    work()
    assert len(tool_results(run, failed=True)) == 4 and not Card.objects.exists()
    assert [tool["name"] for tool in model.requests[0]["tools"]] == [
        "repository_read_file",
        "search_files",
        "propose",
        "finish_task",
    ]


def refusals(here, model, work, steps, *, by):
    here.remote.commit({"a.txt": "a"}, branch="topic")
    here.remote.commit({"a.txt": "b"}, branch="other")
    pull = here.remote.pull("topic")
    here.remote.comment(pull.number, "Do it", author=by)
    plan(model, *steps)
    here.poll()
    work()
    return tool_results(here.runs()[0], failed=True)


ELSEWHERE = [
    step("a", "issue.comment.create", issueNumber=2, body="Hi"),
    step("b", "issue.close", issue_number=2),
    step("c", "issue.label.add", issueNumber=2, label="bug"),
    step("d", "pull_request.comment.create", pullNumber=2, body="Hi"),
    step("e", "discussion.close", discussionNumber=3),
    step("f", "message.send", subject={"kind": "issue", "number": 2}, summary="Hi"),
    step("g", "release.delete", releaseId=1),
    step("h", "check.rerun", checkRunId=1),
    step("i", "commit.create", branch="other", message="Hi"),
    step("j", "branch.create", branch="gardener/x", fromSha="a" * 40),
]


@pytest.mark.parametrize(("by", "scope"), [("reporter", None), ("x[bot]", None), ("maintainer", "trigger")])
def test_a_confined_run_cannot_touch_anything_else(bench, model, work, by, scope):
    here = bench(task_text(trigger=BY_ANYONE, effects=EVERYTHING, effect_scope=scope))
    own = step("own", "pull_request.comment.create", pullNumber=3, body="Hi")
    disguised = step("z", "issue.close", {"/issueNumber": ref("own", "commentId")})
    said = refusals(here, model, work, [*ELSEWHERE, own, disguised], by=by)
    assert all("only" in each or "confined" in each for each in said[:-1]) and "cannot fill" in said[-1]
    assert [card.name for card in here.pending()] == ["own"]


@pytest.mark.parametrize(("by", "cards"), [("reporter", []), ("maintainer", ["approve", "merge", "a"])])
def test_only_a_maintainers_run_may_merge_approve_or_go_elsewhere(bench, model, work, by, cards):
    here = bench(task_text(trigger=BY_ANYONE, effects=EVERYTHING))
    approval = step("approve", "pull_request.review.submit", pullNumber=3, event="approve")
    refusals(
        here,
        model,
        work,
        [approval, step("merge", "pull_request.merge", pullNumber=3, method="squash"), ELSEWHERE[0]],
        by=by,
    )
    assert [card.name for card in here.pending()] == cards


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (step("x", "branch.create", branch="main"), "only the branches"),
        (step("x", "branch.create", branch="topic/x"), "only the branches"),
        (step("x", "branch.create", {"/branch": ref("file", "issueUrl")}), "cannot fill"),
        (
            step("x", "branch.create", {"/branch": link("file", "issueNumber")["/body"]}, branch="gardener/{{it}}"),
            "only in",
        ),
        (step("x", "pull_request.open", head="gardener/x", base="main", title="T", body="B", labels=["bug"]), "lacks"),
        (step("x", "issue.comment.create", link("later", "issueUrl"), issueNumber=1, body="{{it}}"), "no earlier step"),
        (step("x", "issue.comment.create", link("file", "pullUrl"), issueNumber=1, body="{{it}}"), "has no output"),
        (step("x", "issue.comment.create", link("file", "issueUrl"), issueNumber=1, body="none"), "does not hold"),
        (step("x", "issue.comment.create", link("file", "issueUrl"), issueNumber=1, body="{{it}}" * 999), "too_long"),
        (step("x", "issue.label.add", issueNumber=1, label="invented"), "never creates"),
        (step("x", "commit.create", branch="gardener/x", message="M", files=[]), "Leave the files out"),
        (step("file", "issue.close", issueNumber=1), "already has a step"),
    ],
)
def test_a_bad_step_goes_back_to_the_model(bench, model, work, bad, said):
    here = bench(task_text(effects="[issue.*, git.*, pull_request.open]"))
    plan(model, step("file", "issue.create", title="Follow up", body="Later"), bad)
    run = here.by_hand(1)
    work()
    assert said in tool_results(run, failed=True)[0]
    assert [card.name for card in here.pending()] == ["file"]


def test_a_chain_inherits_trust_and_ends_at_four_runs(bench, model, work, approve):
    manual = "{event: github.workflow_dispatch, subject: issue}"
    texts = [task_text(id=f"t{n}", effects=f"[task.run: {{tasks: [t{n + 1}]}}]", trigger=manual) for n in range(1, 4)]
    first = task_text(effects="[issue.comment.create, task.run: {tasks: [t1]}]")
    here = bench(first, *texts, task_text(id="t4", trigger=manual))
    here.hook("issues", "opened", by="reporter", issue=here.remote.issue("New"))
    wrong = [step("a", "task.run", task="t2", issueNumber=3), step("b", "task.run", task="t1", issueNumber=1)]
    reply = step("reply", "issue.comment.create", issueNumber=3, body="Hi")
    plan(model, *wrong, step("next", "task.run", task="t1", issueNumber=3), reply)
    work()
    assert [card.name for card in here.pending()] == ["reply", "next"]
    for number in (2, 3, 4):
        plan(model, step("next", "task.run", task=f"t{number}", issueNumber=3))
        approve(*here.pending())
    chain = [(run.params["depth"], run.params["trusted"], run.task_run.outsider) for run in here.runs()]
    assert chain == [(depth, False, "reporter") for depth in range(4)]
    assert here.pending() == []


def test_task_run_starts_one_run_though_its_worker_dies(bench, model, work, approve):
    here = bench(task_text(effects="[task.run: {tasks: [next]}]"), task_text(id="next", draft="true"))
    plan(model, step("next", "task.run", task="next", issueNumber=1))
    plan(model)
    here.by_hand(1)
    work()
    approve(card := here.pending()[0])
    card.attempts.update(outcome="unknown")
    Card.objects.update(state="approved", due_at=card.decided_at)
    work()
    assert Card.objects.get().state == "applied" and len(here.runs()) == 2


def test_a_denied_step_is_not_proposed_again_unless_a_maintainer_asks(bench, model, work):
    here = bench(task_text(trigger="{event: github.issue.reopened}"))
    for by, offered in [("reporter", 1), ("reporter", 0), (None, 1)]:
        here.hook("issues", "reopened", by=by, issue=here.remote.issues[1]) if by else here.by_hand(1)
        plan(model, step("reply", "issue.comment.create", issueNumber=1, body=f"Try {len(here.runs())}"))
        work()
        assert len(here.pending()) == offered
        for card in here.pending():
            card_deny(card=card, user=None)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["{{url}}", "{{label}}", "{{other}}", "{{", "}}", "{", "url", " "]), max_size=8))
def test_each_placeholder_is_filled_once_and_other_braces_stay(pieces):
    text = "".join(["{{url}} {{label}} ", *pieces])
    earlier = {
        "file": Step(call="1", name="file", kind="issue.create", payload={}),
        "tag": Step(call="2", name="tag", kind="issue.label.add", payload={"label": "url"}),
    }
    references = {"/body": {"placeholders": {"url": ref("file", "issueUrl"), "label": ref("tag", "label")}}}
    try:
        read = step_read(Proposal(**step("s", "issue.comment.create", references, body=text)), "3", earlier)
    except GardenerError:
        assert re.search(r"\{\{(url)*\{\{label", text)
        return
    filled = payload_fill(read.payload, read.references, {"file": {"issueUrl": "<{{label}}>"}})["body"]
    assert filled == text.replace("{{label}}", "\0").replace("{{url}}", "<{{label}}>").replace("\0", "url")
