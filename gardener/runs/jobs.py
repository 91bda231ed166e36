"""Indexing a new repository, polling the others, and firing schedules."""

import logging
import threading

from django.conf import settings
from django.db import connection
from django.utils import timezone

from gardener.runs.context import Context
from gardener.runs.registry import chore, handles
from gardener.runs.schedules import schedules_fire
from memory.errors import GardenerError
from memory.models import Repository
from memory.tracker.sync import repository_sync
from memory.wording import counted

logger = logging.getLogger(__name__)
PATIENCE_SECONDS = 3

_polls: dict[int, threading.Thread] = {}


@handles("index")
def index(ctx: Context) -> str:
    """A repository's first sync, as a run that can be watched."""
    read = 0

    def progress(count: int) -> None:
        nonlocal read
        read += count
        ctx.note(f"Read {read:,} issues and pull requests.")

    repository_sync(ctx.repository, progress=progress)
    issues = ctx.repository.issues.filter(is_pull=False).count()
    return f"Indexed {counted(issues, 'issue')}. {ctx.repository.sync_error}".strip()


chore(seconds=5)(schedules_fire)


@chore(seconds=settings.POLL_SECONDS)
def poll() -> None:
    """Each repository in a thread of its own. A slow one is left to finish, and passed over until it has."""
    indexed = Repository.objects.filter(synced_at__isnull=False)
    for repository in indexed.exclude(quota_remaining=0, quota_resets_at__gt=timezone.now()):
        if not ((earlier := _polls.get(repository.pk)) and earlier.is_alive()):
            _polls[repository.pk] = thread = threading.Thread(target=_poll_one, args=[repository], daemon=True)
            thread.start()
            thread.join(PATIENCE_SECONDS)


def _poll_one(repository: Repository) -> None:
    try:
        repository_sync(repository)
    except GardenerError as error:
        logger.warning("Could not sync %s: %s", repository, error)
    except Exception:
        logger.exception("Could not sync %s", repository)
    finally:
        connection.close()
