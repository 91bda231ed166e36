"""Repositories that cannot be triaged, and erasing one."""

from io import StringIO

import pytest
from django.core.management import call_command

from approvals.models import Card
from gardener.operations.erasing import erasures_finish, repository_erase
from gardener.runs.models import Worker
from memory.errors import GardenerError
from memory.models import Issue, Repository
from memory.tracker.checkout import Checkout
from memory.tracker.client import Reader
from memory.tracker.sync import repository_save


@pytest.fixture
def remote(transactional_db, github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.token)
    github.clone_over_http = True
    remote = github.repository("acme/widgets", labels=["question"])
    remote.issue("How do I use it?", "Is there a guide?")
    return remote


def gardener(*arguments):
    call_command(*arguments, stdout=(output := StringIO()), stderr=output)
    return output.getvalue()


def test_an_archived_repository_is_indexed_and_gets_no_card_until_it_is_open_again(remote, github):
    remote.archived = True
    said = gardener("add", "acme/widgets", "--api-url", github.url)
    assert ("is archived" in said, "Next:" in said, Repository.objects.get().sync_error) == (True, False, "")
    with pytest.raises(GardenerError, match=r"is archived.*Nothing was triaged"):
        gardener("triage", "acme/widgets", "--open")
    assert not Card.objects.exists()
    remote.archived = False
    gardener("triage", "acme/widgets", "--open")
    assert Card.objects.exists()


def test_a_worker_finishes_an_erasure_and_spares_a_new_connection(remote, github, connect, admin_client):
    old = connect(remote)
    gardener("triage", "acme/widgets", "--open")
    Worker.objects.create(host="other", pid=1, threads=2)
    assert not repository_erase(repository=old)
    assert Issue.objects.exists() and not Card.objects.filter(state="pending").exists()
    assert admin_client.get(f"/memory/{old.pk}/").status_code == 404
    assert Repository.with_erasing.get().token_encrypted == ""
    with pytest.raises(GardenerError, match="erased meanwhile"):
        repository_save(github=Reader(old))

    new = connect(remote)
    erasures_finish()
    assert (Repository.with_erasing.get(), Issue.objects.get().repository, Card.objects.count()) == (new, new, 0)
    assert [Checkout(each).path.exists() for each in (old, new)] == [False, True]


@pytest.mark.parametrize("option", ["--api-url", "--clone-url"])
def test_a_malformed_address_is_refused(remote, github, option):
    with pytest.raises(GardenerError, match="is not an address"):
        gardener("add", "acme/widgets", "--api-url", github.url, option, "http://[1")


def test_the_site_s_address_in_place_of_the_api_s_is_explained(remote, github):
    with pytest.raises(GardenerError, match="https://HOST/api/v3"):
        gardener("add", "acme/widgets", "--api-url", github.web_url)
