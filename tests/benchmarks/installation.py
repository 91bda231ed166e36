"""A throwaway installation beside a stand-in GitHub, for benchmarks of the triage run."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def installation():
    """Yields a function that connects a new repository with these files and returns its Tracker."""
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    call_command("migrate", verbosity=0)
    # A worker started from here must find this data folder, not make one of its own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "gardener.settings"

    from gardener.runs.work import work_follow
    from memory.tracker.sync import repository_connect
    from tests.standin.server import GitHub
    from tests.support.triage import Tracker

    with tempfile.TemporaryDirectory() as folder:
        github = GitHub(Path(folder))
        github.start()

        def tracker(name, files):
            remote = github.repository(name, files)
            return Tracker(
                remote, repository_connect(full_name=name, token=github.token, api_url=github.url), work_follow
            )

        try:
            yield tracker
        finally:
            github.stop()
