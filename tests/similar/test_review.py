from django.urls import reverse

from gardener.demo.sample import sample_create
from gardener.desk.queue import Queue
from memory.similar.services import similar_find
from tests.similar.tracker import traceback
from tests.support.browser import assert_accessible


def test_the_sample_has_one_duplicate(github, connect):
    repository = connect(sample_create(github.hub))
    claims = {issue.number: similar_find(issue).duplicate for issue in repository.issues.all()}
    assert {number: claim.number for number, claim in claims.items() if claim} == {7: 2}


def test_a_cluster_is_reviewed_together(tracker, admin_client):
    tracker.file("Loading an old file crashes", traceback())
    tracker.file("Printing crashes", traceback("OSError: the spooler went away", function="spool"))
    tracker.file("Cannot open my archive", traceback(home="/opt"))
    order = [entry.review.number for entry in Queue([tracker.repository], {}).entries]
    assert sorted(order) == [1, 2, 3]
    assert abs(order.index(1) - order.index(3)) == 1
    original = admin_client.get(reverse("desk:issue", args=[tracker.repository.pk, 1]))
    assert "In the same cluster" in original.text


def test_the_review_shows_both_issues_and_takes_a_correction(tracker, browse, admin_user):
    tracker.file("Loading an old file crashes", "It stops at once.\n" + traceback())
    tracker.file("Loading a file is slow", "An old file takes a minute to load.")
    tracker.file("Cannot open my archive", traceback(home="/opt") + "\nI ran it from backup.py.")
    tracker.file("Loading an archive crashes", traceback(home="/srv"))
    assert [card.payload["duplicateOf"] for card in tracker.pending("issue.close")] == [1, 1]

    page = browse(admin_user, reverse("desk:issue", args=[tracker.repository.pk, 4]))
    similar = page.locator("#similar")
    for text in ("Duplicate of #1", "It stops at once.", "no codec registered for frame <id>", "#3 Cannot open my"):
        assert text in similar.inner_text()
    assert_accessible(page)
    page.get_by_role("button", name="These are different issues").click()
    page.get_by_text("Remembered: #4 is not #1").wait_for()
    assert [card.review.number for card in tracker.pending("issue.close")] == [3]
