"""A connected repository, and a worker's loop in the test's own thread."""

import pytest


@pytest.fixture
def connect(transactional_db, github):
    """connect(remote) connects and indexes one of the stand-in's repositories, returning Gardener's row for it."""
    from memory.tracker.sync import repository_connect, repository_sync

    def connect(remote):
        repository = repository_connect(full_name=remote.full_name, token=github.token, api_url=github.url)
        repository_sync(repository)
        return repository

    return connect


@pytest.fixture
def work(transactional_db):
    """work() returns once only waiting for people is left."""
    from gardener.runs.work import work_follow

    return work_follow


@pytest.fixture
def approve(work):
    """approve(*cards) approves as the operator, does the work, and refreshes the cards."""
    from approvals.decisions import card_approve

    def approve(*cards):
        for card in cards:
            card_approve(card=card, user=None)
        work()
        for card in cards:
            card.refresh_from_db()

    return approve
