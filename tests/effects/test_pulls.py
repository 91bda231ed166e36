import pytest
from pydantic import ValidationError

from gardener.demo.standin.shapes import user_id

pytestmark = pytest.mark.usefixtures("pull")


def test_post_a_comment_and_edit_it(pull, propose, once):
    posted = once(propose("pull_request.comment.create", pullNumber=1, body="Reading", expectedDraft=False))
    once(propose("pull_request.comment.update", pullNumber=1, commentId=posted["commentId"], body="Read"))
    assert [comment.body.split("\n")[0] for comment in pull.issue.comments] == ["Read"]


def test_add_and_remove_a_label(pull, propose, once):
    assert once(propose("pull_request.label.add", pullNumber=1, label="bug")) == {"pullNumber": 1, "label": "bug"}
    once(propose("pull_request.label.remove", pullNumber=1, label="bug"))
    assert [event.event for event in pull.issue.events] == ["labeled", "unlabeled"]


def test_request_a_review_and_withdraw_the_request(pull, propose, once):
    once(propose("pull_request.reviewer.request", pullNumber=1, reviewerIds=[user_id("reviewer")]))
    assert pull.reviewers == ["reviewer"]
    once(propose("pull_request.reviewer.remove", pullNumber=1, reviewerIds=[user_id("reviewer")]))
    assert pull.reviewers == []


def test_edit_and_close_without_voiding_the_next_card(pull, propose, once, approve):
    edit = propose("pull_request.update", pullNumber=1, title="Larger", body="Twice the size.", state="closed")
    label = propose("pull_request.label.add", pullNumber=1, label="bug")
    assert once(edit)["title"] == pull.issue.title == "Larger"
    approve(label)
    assert (pull.issue.state, pull.issue.body[:15], pull.issue.labels) == ("closed", "Twice the size.", ["bug"])


def test_convert_to_a_draft_and_back(pull, propose, once):
    for draft in (True, False):
        assert once(propose("pull_request.update", pullNumber=1, draft=draft))["draft"] == pull.draft == draft


def test_an_update_changes_something_and_draft_goes_alone(propose):
    for changes in ({}, {"draft": True, "title": "Both"}):
        with pytest.raises(ValidationError, match="draft alone"):
            propose("pull_request.update", pullNumber=1, **changes)


def test_update_the_branch(remote, propose, once):
    base, head = remote.commit({"README.md": "# More widgets\n"}), remote.tip("bigger")
    once(propose("pull_request.update_branch", pullNumber=1, method="merge"))
    assert remote.git.text("log", "-1", "--format=%P", "bigger").split() == [head, base]


def test_a_push_voids_an_approval_but_a_change_to_the_base_does_not(github, remote, propose, approve):
    card = propose("pull_request.label.add", pullNumber=1, label="bug")
    old, new = remote.tip("bigger"), remote.commit({"widget.py": "SIZE = 3\n"}, branch="bigger")
    approve(card)
    assert (card.state, card.latest().moved, github.writes) == ("withdrawn", {"branch bigger": [old, new]}, [])
    remote.commit({"README.md": "Unrelated\n"})
    approve(again := card.latest())
    assert again.state == "applied"
