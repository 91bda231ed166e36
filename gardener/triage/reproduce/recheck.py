"""One card that runs the open bugs' checks again on a new head."""

from datetime import datetime

from django.conf import settings

from approvals.cards import NotProposed, review_for
from approvals.effects.bash import Bash, Recheck
from approvals.models import CardState
from approvals.sandbox.environment import Environment
from approvals.sandbox.job import MB
from gardener.runs.context import Context
from gardener.runs.models import LIVE_STATES, Run
from gardener.runs.services import run_start, run_stop
from gardener.triage.reproduce.environments import environment_approved
from gardener.triage.reproduce.proofs import proof_check
from memory.models import Proof, Repository, Verdict
from memory.rulings import ruling_record

MOST_CHECKS = 50
TITLE = "Run the open bugs' checks again"


def recheck_start(*, repository: Repository, started_by: str = "schedule") -> Run | None:
    """At most one run for each head, and none if there is nothing to run. It takes the place of an unanswered one."""
    if not _stale(repository):
        return None
    key = f"recheck/{repository.pk}/{repository.head}"
    live = repository.runs.filter(kind="recheck", state__in=LIVE_STATES).exclude(unique_key=key)
    for earlier in live.filter(cards__card__state=CardState.PENDING):
        run_stop(run=earlier, reason="The default branch moved on.")
    return run_start(repository=repository, kind="recheck", title=TITLE, started_by=started_by, unique_key=key)


def _stale(repository: Repository) -> list[tuple[int, Proof]]:
    """Open bugs that were reproduced on some other commit, and have not been seen to pass since."""
    still_open = repository.issues.filter(state="open", gone=False).values("number")
    rulings = repository.rulings.filter(current=True, verdict=Verdict.REPRODUCED, number__in=still_open)
    rulings = rulings.exclude(proof__revision=repository.head).select_related("proof").order_by("-id")
    passing = now_passing(repository)
    return [
        (ruling.number, ruling.proof)
        for ruling in rulings
        if ruling.proof and not (ruling.number in passing and passing[ruling.number].pk > ruling.proof.pk)
    ][:MOST_CHECKS]


def now_passing(repository: Repository, *, since: datetime | None = None) -> dict[int, Proof]:
    """By issue number, the proofs of checks that passed when they were run again."""
    cards = repository.cards.filter(kind="bash", state=CardState.APPLIED, payload__purpose="recheck")
    results = (cards.filter(applied_at__gte=since) if since else cards).values_list("outputs", flat=True)
    latest = {one["number"]: one for outputs in results for one in outputs["results"]}
    rows = {number: one["proofRow"] for number, one in latest.items() if one["verdict"] == Verdict.NOT_REPRODUCED}
    proofs = Proof.objects.in_bulk(rows.values())
    return {number: proofs[row] for number, row in rows.items() if row in proofs}


def recheck(ctx: Context) -> str:
    if not (card := ctx.card("recheck")):
        review = review_for(ctx.repository, "recheck", title=TITLE)
        try:
            card = ctx.propose("recheck", _effect(ctx), author="rules", review=review)
        except NotProposed as refusal:
            ctx.skip(str(refusal))
    if (card := ctx.wait(card)).state != CardState.APPLIED:
        return f"The card was {card.state}. {card.reason}".strip()
    results = card.outputs["results"]
    fixed = {one["number"]: one["proofRow"] for one in results if one["verdict"] == Verdict.NOT_REPRODUCED}
    for ruling in ctx.repository.rulings.filter(current=True, verdict=Verdict.REPRODUCED, number__in=fixed):
        kept = {name: getattr(ruling, name) for name in ("number", "kind", "component", "duplicate_of")}
        proof = Proof.objects.get(pk=fixed[ruling.number])
        ruling_record(repository=ctx.repository, decided_by="rules", proof=proof, **kept)
    passing = [f"#{number}" for number in sorted(fixed)]
    return f"{len(passing)} of {len(results)} now pass{': ' * bool(passing)}{', '.join(passing)}."


def _effect(ctx: Context) -> Bash:
    revision, current = ctx.checkout.head(), environment_approved(ctx.checkout)

    def usable(earlier: Environment | None) -> Environment | None:
        """Only a set-up that has been approved: today's if there is one, or else the one that the check had."""
        return earlier if earlier and earlier.extras else current or earlier

    found = [(number, checked) for number, proof in _stale(ctx.repository) if (checked := proof_check(proof))]
    rechecks = [Recheck(number=number, check=check, environment=usable(earlier)) for number, (check, earlier) in found]
    if not rechecks:
        ctx.skip("No open bug has a check to run again.")
    return Bash(
        purpose="recheck",
        # For readers of the payload. What runs, and what the card shows, is each check whole.
        script="\n\n".join(f"# Issue {one.number}\n{one.check.script}" for one in rechecks)[:MB],
        rechecks=tuple(rechecks),
        author="gardener",
        revision=revision,
        seconds=settings.CHECK_SECONDS,
        image=ctx.repository.sandbox_image,
    )
