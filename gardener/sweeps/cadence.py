"""When sweeps start by themselves: never, weekly, or as issues arrive."""

from typing import Any

from django.dispatch import receiver

from gardener.runs.models import Schedule
from gardener.runs.schedules import schedule_set
from gardener.sweeps.selection import issues_changed
from gardener.sweeps.services import KIND, sweep_running, sweep_start
from gardener.triage.services import triage_due
from memory.db import writing
from memory.models import Repository
from memory.tracker.sync import repository_synced

WEEKLY_CRON = "0 16 * * 1"
COST_NOTE = "With a model key, every sweep that finds new or changed issues costs money."
ARRIVAL = "new activity"


def cadence_set(*, repository: Repository, cadence: str, cron: str = WEEKLY_CRON, zone: str = "UTC") -> None:
    """`cron` and `zone` matter only for the weekly cadence. Raises GardenerError, changing nothing, if they are bad."""
    with writing():
        if Repository.Cadence(cadence) == Repository.Cadence.WEEKLY:
            when = {"cron": cron or WEEKLY_CRON, "zone": zone or "UTC"}
            params = {"weekly": True}
            schedule_set(repository=repository, key=KIND, kind=KIND, title="Weekly sweep", params=params, **when)
        else:
            repository.schedules.filter(key=KIND).delete()
        repository.store(cadence=cadence)


def cadence_schedule(repository: Repository) -> Schedule | None:
    return repository.schedules.filter(key=KIND).first()


@receiver(repository_synced)
def arrivals_sweep(repository: Repository, **_: Any) -> None:
    """It reads the cache rather than the signal's news, so the next poll makes up for a missed one."""
    if repository.cadence != Repository.Cadence.ON_ARRIVAL or repository.hindrance:
        return
    sweeps, arrivals = repository.runs.filter(kind=KIND), issues_changed(repository)
    # A sweep that failed or was stopped is not started again each minute for the same issues.
    if last := sweeps.filter(started_by=ARRIVAL).order_by("-id").first():
        arrivals = arrivals.filter(changed_at__gt=last.created_at)
    if any(map(triage_due, arrivals)):
        with writing():
            if not sweep_running(repository):
                sweep_start(repository=repository, started_by=ARRIVAL)
