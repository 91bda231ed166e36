"""How many random issues get a script card or a draft from the rules analyst. Read those that it lists.

    python -m tests.benchmarks.needless TRACKER [COUNT]

Every author counts as an outsider, which is the harder case: a maintainer is never asked for an example.
"""

import sys

from tests.benchmarks.installation import installation
from tests.benchmarks.measuring import heading, row
from tests.benchmarks.samples import issues_sample

FILES = {"configure": "#!/bin/sh\n", "src/libcore/lib.rs": "", "src/etc/tidy.py": ""}


def main(path, count="100"):
    issues = issues_sample(path, int(count), seed=2)
    with installation() as connect:
        from gardener.triage.services import triage_start
        from memory.tracker.sync import repository_sync

        tracker = connect("sample/rust", FILES)
        for issue in issues:
            tracker.remote.issue(issue["title"], issue["body"], author=issue["author"])
        repository_sync(tracker.repository)
        runs = [triage_start(issue) for issue in tracker.repository.issues.all()]
        tracker.work()
        assert tracker.repository.runs.filter(kind="triage", state__in=["completed", "waiting"]).count() == len(runs)
        cards = tracker.pending("bash") + tracker.replies()
        for card in cards:
            issue = issues[card.review.number - 1]
            print(f"#{issue['number']} {issue['title']}\n  {(issue['body'] or '')[:400]!r}\n  -> {card.payload}\n")
        bugs = tracker.repository.issues.filter(triages__kind="bug").count()
    heading("policy", f"issues with a script card or draft, of {len(issues)}")
    row("baseline: check or ask on everything read as a bug", bugs)
    row("rules analyst", len({card.review_id for card in cards}))


if __name__ == "__main__":
    main(*sys.argv[1:])
