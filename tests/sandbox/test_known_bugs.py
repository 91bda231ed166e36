import json
from pathlib import Path

import pytest

from tests.benchmarks.known_bugs import RIGHT, releases, trial
from tests.support.triage import Tracker

BUGS = Path(__file__).parents[3] / "shared/data/bugs.jsonl"


@pytest.mark.skipif(not BUGS.exists(), reason="The list of real bugs is not beside this checkout.")
@pytest.mark.usefixtures("no_repeats")
def test_real_bugs_are_reproduced_on_the_buggy_release_only(github, connect, work, settings, tmp_path):
    def tracker(name, files):
        remote = github.repository(name, files)
        return Tracker(remote, connect(remote), work)

    settings.HOME = tmp_path
    bugs = list(map(json.loads, BUGS.read_text().splitlines()))
    files = releases(bugs)
    for index, bug in enumerate(bugs):
        assert {case: result[0] for case, result in trial(tracker, index, bug, files).items()} == RIGHT, bug
