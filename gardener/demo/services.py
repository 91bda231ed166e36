"""Connecting the sample through the same services as any other repository."""

from django.contrib.auth.models import User
from django.db.models import Value
from django.db.models.functions import Replace

from gardener.accounts.links import admins
from gardener.demo.kept import KeptStandIn
from gardener.demo.sample import NAME
from memory.db import writing
from memory.errors import SetupError
from memory.models import Comment, Repository
from memory.tracker.sync import repository_connect, repository_sync


def sample_find() -> Repository | None:
    sample = Repository.objects.filter(full_name=NAME).first()
    if sample is None and Repository.objects.exists():
        raise SetupError("This data folder holds real repositories. Unset GARDENER_HOME, or name an empty folder.")
    return sample


def sample_connect(standin: KeptStandIn) -> Repository:
    before = sample_find()
    clone_url = standin.clone_url(standin.hub.repositories[NAME])
    repository = repository_connect(full_name=NAME, token=standin.token, api_url=standin.url, clone_url=clone_url)
    if before and before.html_url != repository.html_url:
        _links_move(repository, before.html_url)
    repository_sync(repository)
    return repository


def _links_move(repository: Repository, old: str) -> None:
    """The stand-in is on another port, which GitHub never is: links that were stored must follow it."""
    new = repository.html_url
    with writing():
        repository.store(sync_state={})
        Comment.objects.filter(issue__repository=repository).update(
            html_url=Replace("html_url", Value(old), Value(new))
        )
        for card in repository.cards.exclude(outputs={}):
            card.outputs |= {name: url.replace(old, new) for name, url in card.outputs.items() if name.endswith("Url")}
            card.save(update_fields=["outputs"])


def visitor_get() -> User:
    """The admin. A new one has no password, so only a link signs them in."""
    with writing():
        return admins().first() or User.objects.create_superuser("maintainer")
