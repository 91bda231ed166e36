import logging

from django.conf import settings

from gardener.runs.context import Context
from gardener.runs.registry import chore, handles
from gardener.runs.schedules import schedules_fire
from memory.errors import GardenerError
from memory.models import Repository
from memory.tracker.sync import repository_sync

logger = logging.getLogger(__name__)


@handles("index")
def index(ctx: Context) -> str:
    """A repository's first sync, as a run that can be watched."""
    read = 0

    def progress(count: int) -> None:
        nonlocal read
        read += count
        ctx.note(f"Read {read:,} issues and pull requests.")

    repository_sync(ctx.repository, progress=progress)
    return (
        f"Indexed {ctx.repository.issues.filter(is_pull=False).count():,} issues. {ctx.repository.sync_error}".strip()
    )


@chore(seconds=5)
def schedules() -> None:
    schedules_fire()


@chore(seconds=settings.POLL_SECONDS)
def poll() -> None:
    for repository in Repository.objects.filter(synced_at__isnull=False):
        try:
            repository_sync(repository)
        except GardenerError as error:
            logger.warning("Could not sync %s: %s", repository, error)
