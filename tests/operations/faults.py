"""Approvals across two workers while things break: python -m tests.operations.faults --cards 500 [--postgresql]

The seed fixes the cards and the order of faults; where in a worker's code each one lands is left to the scheduler.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import django

from tests.standin.server import GitHub
from tests.support.installation import Installation
from tests.support.postgres import Postgres

LEASE = 2
QUICK = {
    "GARDENER_SECRET_KEY": "the-same-on-every-machine-" * 2,
    "GARDENER_LEASE_SECONDS": str(LEASE),
    "GARDENER_GITHUB_TIMEOUT": "1",
    "GARDENER_WRITE_PACE": "0.02",
    "GARDENER_SECOND_LOOK": "0.5",
    "GARDENER_RETRY_SECONDS": "0.5",
    "GARDENER_EMBEDDING_MODEL": "off",
    "ANTHROPIC_API_KEY": "",
}
REPORT = "It crashes.\n\n```python\nimport widgets\nwidgets.spin({0})\n```\n\n```\nKeyError: 'part_{0}'\n```"


class Storm:
    def __init__(self, rng, github, machines, postgres):
        self.rng, self.github, self.machines, self.postgres = rng, github, machines, postgres
        self.workers = [machine.start("worker") for machine in machines]
        self.later, self.counts = [], Counter()

    def strike(self):
        faults = [self.kill, self.pause, self.error_before, self.error_after, self.hang, self.drop, self.rate_limit]
        faults += [self.restart_database] if self.postgres else []
        fault = min(faults, key=lambda each: (self.counts[each.__name__], self.rng.random()))
        self.counts[fault.__name__] += 1
        fault()

    def tick(self, *, calm=False):
        for entry in [entry for entry in self.later if calm or entry[0] < time.monotonic()]:
            self.later.remove(entry)
            entry[1]()

    def _mid_write(self):
        """Hold the next write, so that what follows falls between sending and recording."""
        held = self.github.hang("POST", "*/issues/*", applied=self.rng.random() < 0.5)
        held.reached.wait(1)
        return held

    def kill(self):
        held, index = self._mid_write(), self.rng.randrange(2)
        self.workers[index].kill()
        self.workers[index].wait()
        self.workers[index] = self.machines[index].start("worker")
        held.release()

    def pause(self):
        held, worker = self._mid_write(), self.rng.choice(self.workers)
        worker.send_signal(signal.SIGSTOP)
        held.release()
        time.sleep(LEASE * 1.5)
        worker.send_signal(signal.SIGCONT)

    def restart_database(self):
        held = self._mid_write()
        self.postgres.crash_and_restart()
        held.release()

    def error_before(self):
        self.github.fail(self.rng.choice(["POST", "GET"]), "*/issues/*", self.rng.choice([500, 502, 503]), times=2)

    def error_after(self):
        self.github.fail("POST", "*/issues/*", 502, applied=True, times=2)

    def hang(self):
        held = self.github.hang("POST", "*/issues/*", applied=self.rng.random() < 0.5)
        self.later.append((time.monotonic() + 3, held.release))

    def drop(self):
        self.github.drop("POST", "*/issues/*", applied=self.rng.random() < 0.5)

    def rate_limit(self):
        self.github.rate_limit("POST", "*/issues/*", primary=self.rng.random() < 0.5)


def patiently(action):
    """The driver shares the database that it is restarting."""
    from django.db import Error, connection

    for _ in range(50):
        with suppress(Error):
            return action()
        connection.close()
        time.sleep(0.2)
    return action()


def decide(storm, repository, wanted, every):
    """Approve the cards that real triage runs propose, denying one in ten, with a fault every few approvals."""
    from approvals.decisions import AlreadyDecided, card_approve, card_deny
    from approvals.models import Card
    from gardener.runs.work import work_left

    approved, deadline = set(), time.monotonic() + 120 + wanted * 2
    while len(approved) < wanted:
        assert time.monotonic() < deadline, "the workers stopped making progress"
        card = patiently(Card.objects.filter(state="pending").first)
        if card is None:
            assert patiently(work_left) or patiently(Card.objects.filter(state="pending").exists), "out of cards"
            time.sleep(0.1)
            continue
        with suppress(AlreadyDecided):
            if storm.rng.random() < 0.1:
                patiently(lambda card=card: card_deny(card=card, user=None))
                continue
            patiently(lambda card=card: card_approve(card=card, user=None))
            approved.add(card.pk)
            if len(approved) % every == 0:
                storm.strike()
        storm.tick()
        time.sleep(0.15)
    storm.tick(calm=True)
    storm.github.heal()
    while patiently(work_left):
        assert time.monotonic() < deadline, "the work never drained"
        time.sleep(0.3)
    return approved


def audit(github, remote, approved):
    from approvals.models import Card
    from gardener.runs.models import Run

    cards = list(Card.objects.select_related("review"))
    effects = Counter()
    for issue in remote.issues.values():
        effects.update((issue.number, comment.body.partition("\n\n<!-- gardener-op")[0]) for comment in issue.comments)
        effects.update((issue.number, event.label) for event in issue.events if event.event == "labeled")

    def key(card):
        return card.review.number, card.payload.get("body") or card.payload.get("label")

    allowed = {key(card) for card in cards if card.pk in approved}
    sent = {
        (int(write.path.split("/")[5]), write.json.get("body", "").partition("\n\n<!-- gardener-op")[0] or label)
        for write in github.writes
        for label in write.json.get("labels", [None])
    }
    interrupted = {card.replaces_id for card in cards if card.kind == "bash"}
    states = Counter("offered again" if c.pk in interrupted else c.state for c in cards if c.pk in approved)
    reasons = Counter(card.reason for card in cards if card.state in ("failed", "unconfirmed"))
    print(*(f"{count} x {reason}" for reason, count in reasons.items()), sep="\n")
    waiting = Run.objects.filter(state="waiting").exclude(cards__card__state="pending")
    problems = {
        "effects that happened twice": sum(count > 1 for count in effects.values()),
        "unapproved writes": len(sent - allowed),
        "stuck runs": Run.objects.filter(state__in=["queued", "running"]).count() + waiting.count(),
        "approved cards left open or lost": sum(states[state] for state in ("pending", "approved", "withdrawn")),
        "applied but absent": sum(c.state == "applied" and c.kind != "bash" and key(c) not in effects for c in cards),
        "failed but present": sum(c.state == "failed" and key(c) in effects for c in cards),
    }
    return states, problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=500)
    parser.add_argument("--every", type=int, default=6, help="approvals between faults")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if options.postgresql else None
        variables = QUICK | {"DATABASE_URL": postgres.url if postgres else ""}
        machines = [Installation(folder / name, **variables) for name in ("ab" if postgres else "aa")]
        github = GitHub(folder / "github", validate=False)
        github.start()
        stack.callback(github.stop)
        code = {"widgets.py": "def spin(part):\n    return {}[f'part_{part}']\n"}
        remote = github.repository("acme/widgets", code, labels=["bug", "reproduced"])
        for number in range(options.cards // 2 + 5):
            remote.issue(f"Crash with part {number}", REPORT.format(number), author=f"reporter-{number}")
        machines[0].add(github, remote)

        os.environ.update(machines[0].env, DJANGO_SETTINGS_MODULE="gardener.settings")
        django.setup()
        from gardener.triage.services import triage_start
        from memory.models import Repository

        repository = Repository.objects.get()
        for issue in repository.issues.all():
            triage_start(issue)
        for machine in machines:
            stack.callback(machine.close)
        storm = Storm(random.Random(options.seed), github, machines, postgres)
        states, problems = audit(github, remote, decide(storm, repository, options.cards, options.every))
        print("faults:", dict(storm.counts))
        print("approved cards:", dict(states))
        for name, count in problems.items():
            print(f"{name}: {count}")
        if any(problems.values()):
            sys.exit(machines[0].log.read_text()[-3000:] or 1)


if __name__ == "__main__":
    main()
