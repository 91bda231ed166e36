"""Retention. Rulings, proofs, cards and decisions last until their repository is erased."""

import shutil
import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from gardener.operations.erasing import erasures_finish
from gardener.runs.models import Step, Worker
from gardener.runs.registry import chore
from memory.db import writing
from memory.models import Repository
from memory.tracker.checkout import Checkout

HOURLY = 3600
WORKING = [Step.Kind.OUTPUT, Step.Kind.PROMPT, Step.Kind.MODEL, Step.Kind.TOOL]

chore(seconds=60)(erasures_finish)


@chore(seconds=HOURLY)
def rows_expire() -> None:
    now = timezone.now()
    old = Step.objects.filter(kind__in=WORKING, run__finished_at__lt=now - timedelta(days=settings.KEEP_DAYS))
    while settings.KEEP_DAYS and (batch := list(old.values_list("pk", flat=True)[:500])):
        with writing():
            Step.objects.filter(pk__in=batch).delete()
    with writing():
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()


@chore(seconds=HOURLY, each_machine=True)
def checkouts_expire() -> None:
    """Those of erased repositories, and those that this machine has long stopped fetching."""
    present = list((settings.HOME / "checkouts").glob("*.git"))
    wanted = {Checkout(repository).path for repository in Repository.objects.all()}
    for path in present:
        idle = time.time() - max(each.stat().st_mtime for each in [path, *path.glob("FETCH_HEAD")])
        if path not in wanted or 0 < settings.KEEP_DAYS * 86_400 < idle:
            shutil.rmtree(path)
