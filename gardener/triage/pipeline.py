"""The triage run. It is called again from the top each time it resumes, so every step can be repeated."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from approvals.cards import card_withdraw, review_update
from approvals.models import Card, CardState
from approvals.sandbox.check import Check
from gardener.runs.claude import model_configured
from gardener.runs.context import Context
from gardener.runs.services import run_stop
from gardener.triage.analysts import Analyst, Assessment
from gardener.triage.analysts.claude import Claude
from gardener.triage.analysts.rules import Rules
from gardener.triage.case import Case
from gardener.triage.models import Flag, Triage
from gardener.triage.proposals import cards_propose
from gardener.triage.reading.kinds import Kind
from gardener.triage.services import fingerprint_of, triage_stands
from memory.errors import GardenerError
from memory.models import Issue, Proof, Verdict
from memory.similar.edges import edge_record, edge_withdraw
from memory.similar.services import similar_find
from memory.tracker.cache import issue_with_comments
from memory.tracker.errors import Gone

SUPERSEDED = "A newer triage of this issue took its place."
DELIBERATE = "The repository raises this error on purpose, so it may not be a bug."
# Higher comes first in the queue.
FLAGGED, REPRODUCED, SCRIPT_WAITING, BUG = 100, {"critical": 80, "high": 70, "medium": 60, "low": 50, "": 50}, 30, 10


def triage_run(ctx: Context) -> str:
    issue = _issue_read(ctx)
    case = Case(ctx, issue, Triage.objects.filter(run=ctx.run).first() or _triage_open(ctx, issue))
    triage = case.triage
    triage.run = ctx.run  # The row that holds the lease.
    ctx.once("gathered", lambda: _gather(case))
    analyst: Analyst = Claude(case) if triage.analyst == "claude" else Rules(case)
    assessment = Assessment.model_validate(ctx.once("assessment", lambda: _assess(case, analyst).model_dump()))
    if assessment.kind is Kind.BUG:
        _verdict_find(case, analyst, assessment)
    if original := _original_claim(case):
        triage.store(duplicate_of=original)
    case.rule()
    if quiet := _quiet_reason(case):
        triage.store(silence=quiet)
    else:
        cards_propose(case, analyst, assessment)
    _review_rank(triage)
    return _summary(triage)


def _issue_read(ctx: Context) -> Issue:
    try:
        issue = issue_with_comments(ctx.github, ctx.run.number or 0)
    except Gone as error:
        ctx.skip(str(error))
    if issue.is_pull:
        ctx.skip(f"#{issue.number} is a pull request.")
    return issue


def _triage_open(ctx: Context, issue: Issue) -> Triage:
    """Become the issue's current triage, ending what the one before left open."""
    fingerprint, review, analyst = fingerprint_of(issue), ctx.review, _analyst_choose(ctx, issue)
    with ctx.run.fenced():
        if not ctx.params.get("asked") and triage_stands(issue, fingerprint):
            ctx.skip("Nobody has written in this issue since its last triage.")
        if older := issue.triages.filter(current=True).first():
            issue.triages.update(current=False)
            run_stop(run=older.run, reason=SUPERSEDED)
            drafts = Card.objects.filter(review=review, proposal__run__kind__in=["triage", "redraft"], by_person=False)
            for card in drafts.filter(state=CardState.PENDING):
                card_withdraw(card, reason=SUPERSEDED)
            if older.duplicate_of and issue.state == "open":
                edge_withdraw(repository=ctx.repository, number=issue.number)
        return issue.triages.create(review=review, run=ctx.run, fingerprint=fingerprint, analyst=analyst)


def _analyst_choose(ctx: Context, issue: Issue) -> str:
    nothing_to_read = not (issue.body.strip() or issue.comment_count)
    if ctx.params.get("no_model") or ctx.params.get("check") or nothing_to_read or not model_configured():
        return "rules"
    today = Triage.objects.filter(analyst="claude", created_at__gt=timezone.now() - timedelta(days=1))
    theirs = today.filter(issue__repository=issue.repository_id, issue__author=issue.author)
    if not (issue.by_maintainer or ctx.params.get("asked")) and theirs.count() >= settings.AUTHOR_DAY_CAP:
        ctx.note(f"Claude has read this author's issues {settings.AUTHOR_DAY_CAP} times today (GARDENER_AUTHOR_CAP).")
        return "rules"
    return "claude"


def _gather(case: Case) -> None:
    flag = case.flag
    case.triage.store(
        flag=flag,
        analyst="rules" if flag else case.triage.analyst,  # What is flagged is not sent to a model either.
        component=case.component,
        aimed_at_bot=case.report.aimed_at_bot,
        example_hash=case.example_hash,
        similar=similar_find(case.issue).model_dump(mode="json"),
    )
    case.recalled  # noqa: B018 (the first look records what was recalled)
    if case.triage.aimed_at_bot:
        case.ctx.note("The report holds instructions aimed at a bot. They were not followed.")


def _assess(case: Case, analyst: Analyst) -> Assessment:
    if own := case.ctx.params.get("check"):
        assessment = Assessment(kind=Kind.BUG, check=Check.model_validate(own))
    else:
        assessment = analyst.assess()
    told = next((each for each in case.recalled.rulings if each.by_person and each.number == case.issue.number), None)
    if told and told.kind in list(Kind) and told.kind != assessment.kind and not own:
        assessment = Assessment(kind=Kind(told.kind), unchecked="A maintainer ruled on what kind of report this is.")
    flag = case.triage.flag or (Flag.VULNERABILITY if assessment.vulnerability else "")
    if flag and not own:
        assessment = Assessment(kind=assessment.kind, unchecked="It is flagged for a maintainer, so nothing was run.")
    case.triage.store(kind=assessment.kind, severity=assessment.severity, flag=flag, doubt=assessment.doubt)
    _review_rank(case.triage)
    return assessment


def _verdict_find(case: Case, analyst: Analyst, assessment: Assessment) -> None:
    proof, reason = None, assessment.unchecked
    if not reason and not (proof := _proof_reusable(case)):
        reproduction = analyst.reproduce(assessment)
        proof = reproduction.proof if reproduction else None
        reason = reproduction.reason if reproduction else "No check could be designed for this report."
    evidence = proof.evidence if proof else {}
    deliberate = evidence.get("deliberate") and not evidence.get("last_good") and not case.ctx.params.get("check")
    through = str(evidence.get("through", "")).partition(":")[0]
    case.triage.store(
        proof=proof,
        verdict=proof.verdict if proof else Verdict.INCONCLUSIVE,
        reason=reason or (proof.reason if proof else ""),
        doubt=assessment.doubt or (DELIBERATE if deliberate else ""),
        component=through if through in case.project.paths else case.triage.component,
    )


def _proof_reusable(case: Case) -> Proof | None:
    """A comment that changes nothing about the example is no reason to ask for the same script again."""
    if case.ctx.params.get("asked"):
        return None
    same = case.issue.triages.filter(example_hash=case.triage.example_hash, current=False, proof__isnull=False)
    proof = last.proof if (last := same.order_by("id").last()) else None
    settled = proof and (proof.verdict == Verdict.REPRODUCED or proof.revision == case.ctx.repository.head)
    return proof if proof and settled and proof.verdict != Verdict.INCONCLUSIVE else None


def _original_claim(case: Case) -> int | None:
    """Recorded before its card is decided, so that pending claims cannot form a circle."""
    match, triage = case.similar.duplicate, case.triage
    if not match or triage.verdict == Verdict.NOT_REPRODUCED or _quiet_reason(case):
        return None
    try:
        return edge_record(
            repository=case.ctx.repository,
            number=case.issue.number,
            original=match.number,
            decided_by=triage.analyst,
            score=match.score,
        ).original
    except GardenerError as refusal:
        case.ctx.note(str(refusal))
        return None


def _quiet_reason(case: Case) -> str:
    if case.triage.flag:
        return "It is flagged privately."
    return "" if case.issue.state == "open" else "The issue is closed."


def _review_rank(triage: Triage) -> None:
    if triage.flag:
        priority = FLAGGED
    elif triage.verdict == Verdict.REPRODUCED:
        priority = REPRODUCED[triage.severity]
    else:
        priority = 0 if triage.kind != Kind.BUG else BUG if triage.verdict else SCRIPT_WAITING
    attention = Flag(triage.flag).label if triage.flag else triage.doubt if triage.proof else ""
    if (priority, attention) != (triage.review.priority, triage.review.attention):
        review_update(triage.review, priority=priority, attention=attention)


def _summary(triage: Triage) -> str:
    if triage.flag:
        return f"Flagged privately: {triage.flag}."
    found = f"{Verdict(triage.verdict).label}. {triage.reason}" if triage.verdict else f"Read as: {triage.kind}."
    return f"{found} Duplicate of #{triage.duplicate_of}." if triage.duplicate_of else found
