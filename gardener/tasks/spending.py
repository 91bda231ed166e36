"""A run that has spent its money fails, but keeps its conversation and workspace, so a maintainer can let it go on."""

from typing import NoReturn

from django.conf import settings
from django.urls import reverse

from approvals.cards import review_update
from gardener.runs.budget import OutOfMoney, day_spent
from gardener.runs.context import Context
from gardener.runs.models import Run, RunState, Step
from gardener.runs.services import step_add
from gardener.tasks.job import attention_ask
from gardener.tasks.services import task_require_on
from memory.db import workers_wake, writing
from memory.errors import GardenerError


def go_on_offer(ctx: Context, error: OutOfMoney) -> NoReturn:
    if not ctx.run.turns:  # There is nothing to keep.
        raise error
    offer = f"Its work is kept, and “Go on” lets it spend ${settings.RUN_BUDGET_USD:,.2f} more"
    attention = (
        f"{ctx.run.title} ran out of money. {offer}: {settings.SITE_URL}{reverse('desk:run', args=[ctx.run.pk])}"
    )
    attention_ask(ctx, attention)
    ctx.remember("out_of_money", {"review": ctx.review.pk, "attention": attention})
    raise OutOfMoney(f"{error} {offer}.")


def run_go_on(*, run: Run, by: str) -> None:
    """Queue it where it stopped, with one more run's money. Its task's own limits still count from the start."""
    with writing():
        run.refresh_from_db()
        if run.live or not (offered := run.memo.pop("out_of_money", None)):
            raise GardenerError(f"Run {run.pk} is not one that stopped for lack of money.")
        task_require_on(run.task_run.task)
        if reason := day_spent():
            raise GardenerError(f"{reason} The run can go on after midnight, UTC.")
        run.memo["dollars"] = (run.cost or 0) + settings.RUN_BUDGET_USD
        run.state, run.fault, run.summary, run.finished_at = RunState.QUEUED, "", "", None
        run.save()
        step_add(run.pk, Step.Kind.NOTE, f"{by} let it go on, up to ${run.memo['dollars']:,.2f} in all.")
        for review in run.repository.reviews.filter(pk=offered["review"]):
            review_update(review, attention=review.attention.replace(offered["attention"], "").strip())
        workers_wake()
