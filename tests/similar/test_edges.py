import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from approvals.cards import card_draft, card_offer, review_for
from approvals.decisions import card_deny
from approvals.effects.issues import Close
from memory.errors import GardenerError
from memory.similar.edges import cluster_numbers, edge_deny, edge_record, root_of
from tests.similar.tracker import repository_make


def link(repository, number, original, by_person=False):
    return edge_record(repository=repository, number=number, original=original, decided_by="x", by_person=by_person)


def close_card(repository, number, original):
    review = review_for(repository, repository.issues.get(number=number))
    effect = Close(issue_number=number, reason="duplicate", duplicate_of=original)
    return card_offer(card_draft(review=review, effect=effect, author="rules"))


@pytest.fixture
def repository(github, connect):
    remote = github.repository("acme/widgets", {"a.py": ""})
    for title in "abc":
        remote.issue(title)
    return connect(remote)


def test_edges_resolve_to_one_root_and_refuse_circles(db):
    repository = repository_make()
    link(repository, 2, 1)
    assert link(repository, 3, 2).original == 1
    assert cluster_numbers(repository, 3) == [1, 2, 3]
    for number, original, why in ((4, 4, "itself"), (1, 3, "already a duplicate")):
        with pytest.raises(GardenerError, match=why):
            link(repository, number, original)


def test_a_maintainer_outranks_gardener(db):
    repository = repository_make()
    link(repository, 2, 1)
    link(repository, 1, 2, by_person=True)
    assert root_of(repository, 1) == 2
    with pytest.raises(GardenerError, match="#1 is a duplicate of #2"):
        link(repository, 1, 3)
    edge_deny(repository=repository, number=2, original=1, decided_by="maintainer")
    with pytest.raises(GardenerError, match="different"):
        link(repository, 1, 2)


class TestAnyOrder(TestCase):
    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(
        st.lists(
            st.tuples(st.integers(1, 5), st.integers(1, 5), st.sampled_from(["rules", "person", "deny"])), min_size=6
        )
    )
    def test_edges_stay_a_forest(self, steps):
        repository = repository_make()
        for number, original, who in steps:
            with contextlib.suppress(GardenerError):
                if who == "deny":
                    edge_deny(repository=repository, number=number, original=original, decided_by="maintainer")
                    assert root_of(repository, number) != root_of(repository, original)
                else:
                    link(repository, number, original, by_person=who == "person")
        edges = list(repository.duplicate_edges.filter(same=True).values_list("number", "original"))
        assert len(dict(edges)) == len(edges)
        assert not {root_of(repository, number) for number, _ in edges} & dict(edges).keys()


def test_pending_cards_cannot_form_a_circle(repository):
    close_card(repository, 1, 2)
    close_card(repository, 2, 3)
    with pytest.raises(GardenerError, match="already a duplicate"):
        close_card(repository, 3, 1)


def test_a_circle_that_appears_after_the_card_stops_the_write(repository, github, approve):
    card = close_card(repository, 2, 1)
    link(repository, 1, 2, by_person=True)
    approve(card)
    assert "already a duplicate" in card.reason
    assert github.writes == []


def test_approval_confirms_a_claim_and_denial_drops_it(repository, approve, work):
    for number in (2, 3):
        link(repository, number, 1)
    approve(close_card(repository, 2, 1))
    card_deny(card=close_card(repository, 3, 1), user=None)
    work()
    assert list(repository.duplicate_edges.values_list("number", "original", "by_person")) == [(2, 1, True)]
