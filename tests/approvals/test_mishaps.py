"""What happens on GitHub between a card and its write."""

import pytest

from approvals.decisions import AlreadyDecided, card_approve, card_dismiss
from approvals.effects.issues import Close, LabelAdd
from approvals.models import Card
from memory.errors import GardenerError
from memory.models import Repository
from memory.tracker.sync import repository_connect, repository_sync
from tests.approvals.test_outbox import posted, propose, remote, repository  # noqa: F401

# ruff: noqa: F811


def rename(github, remote, name):
    github.hub.repositories[name] = github.hub.repositories.pop(remote.full_name)
    remote.full_name = name


def test_an_approval_outlasts_a_revoked_token(github, remote, propose, approve):
    card = propose()
    del github.hub.tokens[github.token]
    approve(card)
    assert (card.state, "rejected the token" in card.reason) == ("approved", True)
    repository_connect(full_name=remote.full_name, token=github.token_for("maintainer"))
    approve(card)
    assert (card.state, len(posted(remote))) == ("applied", 1)


@pytest.mark.parametrize("name_taken", [False, True])
def test_cards_and_memory_outlast_a_rename(github, remote, repository, propose, approve, name_taken):
    card = propose()
    rename(github, remote, "acme/gadgets")
    if name_taken:
        remote.path = remote.path.rename(remote.path.with_name("gadgets.git"))
        github.repository("acme/widgets").issue("Somebody else's")
    else:
        github.fail(
            "GET", "/repos/acme/widgets*", 301, times=None, headers={"Location": f"{github.url}/repositories/1"}
        )
    approve(card)
    assert (card.state, "new name" in card.reason, github.writes) == ("approved", True, [])
    with pytest.raises(GardenerError, match="new name"):
        repository_sync(repository)
    assert repository.issues.get(number=1).title == "It breaks"

    repository_connect(full_name="acme/gadgets", token=github.token, api_url=github.url)
    approve(card)
    assert (Repository.objects.get().full_name, len(posted(remote))) == ("acme/gadgets", 1)
    github.violations.clear()


def test_a_refused_write_can_be_approved_again(remote, propose, approve):
    card, remote.archived = propose(), True
    approve(card)
    assert (card.state, "archived" in card.review.attention) == ("failed", True)
    remote.archived = False
    approve(card)
    assert (card.state, card.review.attention, len(posted(remote))) == ("applied", "", 1)


def test_a_write_that_may_have_happened_cannot_be_approved_again(github, propose, approve):
    card = propose()
    github.drop("POST", "*/comments")
    approve(card)
    card_dismiss(card=card, user=None)
    with pytest.raises(AlreadyDecided):
        card_approve(card=card, user=None)


def test_our_close_whose_answer_was_lost_voids_no_sibling(github, remote, propose, approve):
    close, label, reply = propose(Close(issue_number=1)), propose(LabelAdd(issue_number=1, label="bug")), propose()
    github.fail("PATCH", "*/issues/1", 502, applied=True)
    approve(close, label)
    assert [card.state for card in Card.objects.all()] == ["applied", "applied", "pending"]
    approve(reply)
    assert len(posted(remote)) == 1


def test_locking_the_conversation_asks_again(github, remote, propose, approve):
    card = propose()
    remote.edit(1, locked=True)
    approve(card)
    assert (card.latest().moved, github.writes) == ({"#1 conversation": ["", "locked"]}, [])
    with pytest.raises(AlreadyDecided, match=f"Card {card.latest().pk} took its place"):
        card_approve(card=card, user=None)


@pytest.mark.parametrize("how", ["deleted", "transferred"])
def test_a_sync_withdraws_the_cards_of_an_issue_that_left(github, remote, repository, propose, how):
    card = propose()
    remote.delete_issue(1) if how == "deleted" else remote.transfer(1, github.repository("acme/other"))
    remote.issue("A new one keeps GitHub's count as it was")
    repository_sync(repository)
    card.refresh_from_db()
    assert (card.state, repository.issues.get(gone=True).number) == ("withdrawn", 1)
    github.requests.clear()
    repository_sync(repository)
    assert {request.status for request in github.requests} == {304}
