"""A throwaway Gardener and stand-in GitHub, for the triage benchmarks."""

import gzip
import json
import os
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path

import django


@contextmanager
def site():
    """Yields tracker(name, files), which makes a repository on the stand-in and connects it."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command

    from gardener.runs.work import work_follow
    from memory.tracker.sync import repository_connect, repository_sync
    from tests.standin.server import GitHub
    from tests.support.triage import LABELS, Tracker

    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder:
        github = GitHub(Path(folder), validate=False)

        def tracker(name, files):
            remote = github.repository(name, files, labels=LABELS)
            repository = repository_connect(full_name=name, token=github.token, api_url=github.url)
            repository_sync(repository)
            return Tracker(remote, repository, work_follow)

        github.start()
        try:
            yield tracker
        finally:
            github.stop()


def issues_sample(path, count, seed):
    """Random issues of a tracker file, without the 600 (seed 1) on which the rules were tuned."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        issues = [json.loads(line) for line in lines]
    tuned = {issue["number"] for issue in random.Random(1).sample(issues, 600)}
    return random.Random(seed).sample([issue for issue in issues if issue["number"] not in tuned], count)
