"""Sweeps of the `tracker` fixture's repository."""

import pytest


@pytest.fixture
def sweep(tracker):
    """sweep(*numbers, scope=, no_model=) sweeps until only waiting for people is left, and returns the run."""
    from gardener.sweeps.services import sweep_start

    def sweep(*numbers, **options):
        run = sweep_start(repository=tracker.repository, started_by="operator", numbers=numbers, **options)
        tracker.work()
        tracker.repository.refresh_from_db()
        return type(run).objects.get(pk=run.pk)

    return sweep


@pytest.fixture
def swept(tracker, sweep, approve):
    """A sweep with its cards decided: #1 reproduced and answered, #2 with its reply denied, #3 flagged privately."""
    from approvals.decisions import card_deny
    from tests.triage.reports import CRASH, VAGUE

    tracker.remote.issue("first([]) crashes", CRASH, author="reporter")
    tracker.remote.issue("It crashes | <b>@everyone</b> [here](http://example.invalid)", VAGUE, author="bystander")
    tracker.remote.issue("Remote code execution in half", "A security vulnerability: remote code execution.")
    run = sweep()
    approve(*tracker.pending("bash"))
    (asking,) = (card for card in tracker.replies() if card.review.number == 2)
    card_deny(card=asking, user=None, note="Ask for the version first.")
    approve(*tracker.pending())
    return run.sweep


@pytest.fixture
def signed_in(tracker, client, django_user_model):
    """signed_in(role) signs `client` in as a new member with that role (None: no member), and returns the user."""

    def signed_in(role, **fields):
        user = django_user_model.objects.create_user(role.label.lower() if role else "outsider", **fields)
        if role:
            tracker.repository.members.create(user=user, role=role)
        client.force_login(user)
        return user

    return signed_in
