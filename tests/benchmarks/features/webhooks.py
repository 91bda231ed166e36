"""Webhooks: the time to the answer, and to the run that one starts."""

import hmac
import json
import time
import uuid
from functools import partial

from memory.credentials import decrypt
from tests.benchmarks.features.processes import Cost, median_of, since
from tests.support.browser import eventually
from tests.support.tasks import SECRET, Bench


def delivery_time(world, path, body, *, secret=SECRET, expect=202):
    signature = f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"
    headers = {"X-GitHub-Event": "issues", "X-GitHub-Delivery": str(uuid.uuid4()), "X-Hub-Signature-256": signature}
    return world.site.time("POST", path, data=body, headers=headers, expect=(expect,))


def labelled(world):
    """A long issue has got the label that every task waits for."""
    remote = world.tracker.remote
    issue = remote.issue("A long report", world.prose, author="maintainer", labels=["gardener-fix"])
    (bench := Bench(remote, world.repository, None)).github = world.github
    return issue.number, json.dumps(bench.payload("labeled", issue=issue, label={"name": "gardener-fix"})).encode()


def answer_time(world, **options):
    path, (_, body) = f"/webhooks/github/{world.repository.pk}/", labelled(world)
    cost = median_of(4, lambda: delivery_time(world, path, body, **options))
    world.repository.deliveries.exclude(due_at=None).delete()
    return cost


def queued_time(world):
    def deliver():
        number, body = labelled(world)
        runs, began = world.repository.runs.filter(number=number), time.perf_counter()
        delivery_time(world, f"/webhooks/github/{world.repository.pk}/", body)
        eventually(runs.exists)
        cost = Cost(since(began))
        world.runs_stop(runs)
        return cost

    with world.worker():
        return median_of(3, deliver)


def autopilot_time(world):
    """It answers once the run is queued."""
    path, secret = f"/webhooks/autopilots/{world.autopilot.pk}/", decrypt(world.autopilot.secret_encrypted)
    body = labelled(world)[1]
    cost = median_of(4, lambda: delivery_time(world, path, body, secret=secret))
    world.runs_stop(world.autopilot.runs)
    return cost


WEBHOOKS = {
    "webhook: POST /webhooks/github/{repository}/ until answered": answer_time,
    "webhook: the same, until its runs are queued": queued_time,
    "webhook: POST /webhooks/github/ with a wrong signature": lambda world: median_of(
        4, partial(delivery_time, world, "/webhooks/github/", labelled(world)[1], expect=403)
    ),
    "webhook: POST /webhooks/autopilots/{autopilot}/": autopilot_time,
}
