"""The memory and digest pages, and a digest's upkeep, on a large repository beside a small one.

    python -m tests.benchmarks.records

Every issue has a ruling. The sweep's rows are made directly, with a proof and three cards for each issue.
Times are this process's CPU time, so with PostgreSQL they leave out the server's share.
"""

import statistics
import time
from datetime import timedelta

from tests.benchmarks.installation import installation

SIZES = [(100, 20), (100_000, 1_000)]  # issues, and how many of them the sweep took
TRIALS, TARGET_MS = 9, 60
VERDICTS = ["reproduced", "not_reproduced", "inconclusive"]


def issues_fill(repository, count):
    from django.utils import timezone

    from memory.models import Issue, Ruling

    now = timezone.now()
    Issue.objects.bulk_create(
        Issue(
            repository=repository,
            number=n,
            title=f"Parsing option {n} fails with an empty list",
            body="A report of ordinary length. " * 40,
            author=f"reporter{n % 5000}",
            state="open" if n % 10 == 0 else "closed",
            created_at=now - timedelta(hours=count - n),
        )
        for n in range(1, count + 1)
    )
    reason = "The repository's code was called and the reported exception came through it."
    Ruling.objects.bulk_create(
        Ruling(
            repository=repository,
            number=n,
            kind="bug",
            verdict=VERDICTS[n % 3],
            reason=reason,
            component=f"src/part{n % 200}.py",
            decided_by="rules",
        )
        for n in range(1, count + 1)
    )


def sweep_fill(repository, count):
    from django.utils import timezone

    from gardener.triage.models import Triage
    from memory.models.proofs import proof_seal

    now = timezone.now()
    parent = repository.runs.create(kind="sweep", state="completed")
    for issue in repository.issues.order_by("-number")[:count]:
        n = issue.number
        run = repository.runs.create(kind="triage", state="completed", parent=parent, number=n, title=issue.title)
        review = repository.reviews.create(key=n, number=n, title=issue.title, waiting_since=now)
        proof = proof_seal(
            repository=repository, script=str(n), verdict=VERDICTS[n % 3], evidence={}, revision="c" * 40
        )
        found = {"verdict": proof.verdict, "proof": proof, "ruling": repository.rulings.get(number=n)}
        similar = {"matches": [{"number": n - back, "score": 0.5 / back} for back in range(1, 6)]}
        Triage.objects.create(issue=issue, review=review, run=run, kind="bug", similar=similar, **found)
        for kind in ("bash", "issue.label.add", "issue.comment.create"):
            decided = {"state": "applied", "decided_by": "maintainer", "decided_at": now} if kind == "bash" else {}
            card = repository.cards.create(review=review, kind=kind, payload={"label": "bug"}, **decided)
            run.cards.create(key=kind, card=card)
            if decided:
                card.decisions.create(action="approve")
    return repository.sweeps.create(run=parent, scope="open", cursor_before=now, cursor_after=now)


def measure(work):
    from django.db import connection, reset_queries
    from django.test.utils import CaptureQueriesContext

    reset_queries()
    with CaptureQueriesContext(connection) as captured:
        work()
    queries, times = len(captured), []
    for _ in range(TRIALS):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times) * 1000, queries


def figures(repository, client, issues, taken):
    from django.db import transaction

    from gardener.sweeps.digest.grader import digest_check
    from gardener.sweeps.digest.revisions import digest_revise, digest_stale

    with transaction.atomic():
        issues_fill(repository, issues)
        sweep = sweep_fill(repository, taken)
    digest = digest_revise(sweep)
    assert digest_check(digest).grade == "satisfied"

    def page(path):
        def get():
            assert client.get(path).status_code == 200

        return get

    def revise():
        repository.sweeps.update(stamp="")
        digest_revise(sweep)

    memory = f"/memory/{repository.pk}"
    works = {
        "rulings": page(f"{memory}/"),
        "rulings: common words": page(f"{memory}/?q=empty+list"),
        "rulings: a word in none": page(f"{memory}/?q=zeppelin"),
        "rulings: verdict, component": page(f"{memory}/?verdict=reproduced&component=src/part7.py"),
        "rulings: a date with none": page(f"{memory}/?until=2001-01-01"),
        "rulings: one number": page(f"{memory}/?q=7"),
        "rulings: a proof id": page(f"{memory}/?q=repro_00"),
        "one ruling": page(f"{memory}/rulings/{issues}/"),
        "guidelines": page(f"{memory}/guidelines/"),
        "digest": page(f"/digests/{repository.pk}/"),
        "digest: a figure's list": page(f"/digests/sweep/{sweep.pk}/issues/?show=waiting"),
        "backlog": page(f"/digests/{repository.pk}/backlog/"),
        "(worker) look for changes": lambda: digest_stale(sweep),
        "(worker) write a revision": revise,
        "(worker) grade, GitHub aside": lambda: digest_check(digest),
    }
    return {name: measure(work) for name, work in works.items()}


def main():
    with installation() as connect:
        from django.contrib.auth.models import User
        from django.test import Client

        client = Client(SERVER_NAME="127.0.0.1")
        client.force_login(User.objects.create_superuser("maintainer"))
        small, large = (
            figures(connect(f"acme/size{issues}", {"README": ""}).repository, client, issues, taken)
            for issues, taken in SIZES
        )
    print(f"{'median CPU ms (queries)':<30}", *(f"{f'{issues:,} / {taken:,} swept':>24}" for issues, taken in SIZES))
    for name in small:
        late = large[name][0] > TARGET_MS and not name.startswith("(")
        cells = (f"{f'{ms:.1f} ({queries})':>24}" for ms, queries in (small[name], large[name]))
        print(f"{name:<30}", *cells, f"over {TARGET_MS} ms" if late else "")


if __name__ == "__main__":
    main()
