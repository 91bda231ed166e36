"""The design's rules for cards and runs, under any order of decisions, edits on GitHub, faults and crashes."""

from contextlib import suppress
from itertools import count
from unittest.mock import patch

from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from approvals import decisions
from approvals.cards import NotProposed
from approvals.effects.issues import CommentCreate
from approvals.models import Card, Lane
from approvals.outbox import outbox_step
from approvals.sending import Sending, marker_for
from gardener.runs import registry
from gardener.runs.engine import run_step, runs_ready
from gardener.runs.models import Run
from gardener.runs.services import run_start, run_stop
from memory.tracker.sync import repository_sync

FINAL = {"applied", "failed", "withdrawn"}
faults = st.sampled_from(["502", "drop", "kill"])
which = st.integers(0, 3)


class Killed(BaseException):
    pass


def replying(ctx):
    effect = CommentCreate(issue_number=ctx.run.number, body=f"From run {ctx.run.pk}")
    with suppress(NotProposed):
        return ctx.wait(ctx.propose("reply", effect, author="rules")).state


def test_the_rules_hold(github, connect, monkeypatch, request):
    request.getfixturevalue("settings").SECOND_LOOK_SECONDS = 0
    monkeypatch.setitem(registry._handlers, "replying", replying)
    remote = github.repository("acme/widgets", {"widgets.py": ""})
    repository, words = connect(remote), count()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            github.heal()
            Run.objects.all().delete()
            repository.reviews.all().delete()
            self.issue = remote.issue("It breaks", "At first")
            repository_sync(repository)
            self.seen, self.steps = {}, {}
            self.start()

        def card(self, index, *states):
            cards = list(Card.objects.filter(state__in=states))
            return cards[index % len(cards)] if cards else None

        @precondition(lambda self: Run.objects.count() < 4)
        @rule()
        def start(self):
            run_start(repository=repository, kind="replying", title="Reply", number=self.issue.number)
            run_step()

        @rule(index=which, action=st.sampled_from(["approve", "approve", "deny", "undo", "edit"]))
        def decide(self, index, action):
            card = self.card(index, "pending", "approved", "denied", "unconfirmed")
            extra = {"text": f"Edit {next(words)}"} if action == "edit" else {}
            with suppress(decisions.AlreadyDecided):
                if card:
                    getattr(decisions, f"card_{action}")(card=card, user=None, **extra)

        @rule(index=which)
        def stop(self, index):
            runs = list(Run.objects.all())
            run_stop(run=runs[index % len(runs)], reason="Stopped")

        @rule()
        def reporter_edits(self):
            remote.edit(self.issue.number, body=f"Version {next(words)}")

        @rule()
        def deliver(self):
            self.outbox_step("none", applied=False)

        @rule(fault=faults)
        def request_lost(self, fault):
            self.outbox_step(fault, applied=False)

        @rule(fault=faults)
        def answer_lost(self, fault):
            self.outbox_step(fault, applied=True)

        def teardown(self):
            self.deliver()
            self.cards_keep_their_promises()

        def outbox_step(self, fault, applied):
            if not Card.objects.filter(due_at__isnull=False).exists() and (card := self.card(0, "pending")):
                decisions.card_approve(card=card, user=None)
            if fault in ("502", "drop"):
                (github.fail if fault == "502" else github.drop)("POST", "*/comments", applied=applied)
            write = Sending.write

            def watched(sending, *request):
                assert sending.card.decisions.last().action == "approve"  # rule 1
                assert sending.card.basis[f"#{self.issue.number} body"] == self.issue.body  # rule 4
                answer = write(sending, *request) if fault != "kill" or applied else None
                if fault == "kill":
                    raise Killed
                return answer

            for leased in (Card, Lane):  # Time passes: leases run out and pauses end.
                leased.objects.update(lease_expires_at=None)
            Card.objects.filter(due_at__isnull=False).update(due_at=timezone.now())
            with suppress(Killed), patch.object(Sending, "write", watched):
                outbox_step()
            github.heal()
            while run_step():
                pass

        @invariant()
        def cards_keep_their_promises(self):
            for card in Card.objects.all():
                payload, state = self.seen.get(card.pk, (card.payload, None))
                assert card.payload == payload  # rule 2
                assert state not in FINAL or card.state == state
                assert "Unexpected" not in card.reason
                self.seen[card.pk] = card.payload, card.state
                posts = [each.body for each in self.issue.comments if marker_for(card) in each.body]
                allowed = {"applied": [1], "approved": [0, 1], "unconfirmed": [0, 1]}.get(card.state, [0])
                assert len(posts) in allowed  # rules 3 and 5
                assert all(post.startswith(card.payload["body"]) for post in posts)

        @invariant()
        def runs_keep_theirs(self):
            for run in Run.objects.all():
                steps = list(run.steps.values_list("sequence", "text"))
                assert steps[: len(before := self.steps.get(run.pk, []))] == before
                assert [sequence for sequence, _ in steps] == list(range(1, len(steps) + 1))
                self.steps[run.pk] = steps
                if run.state == "waiting":  # rule 7: it holds nothing, and something will wake it
                    assert run.lease_expires_at is None
                    assert run in runs_ready() or not run.cards.get().card.settled
                assert run.state != "failed"

    quick = settings(
        max_examples=30,
        stateful_step_count=15,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Machine, settings=quick)
