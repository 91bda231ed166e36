"""Inputs for the benchmarks."""

import gzip
import json
import random

from tests.support.retro import Recorder

STAGES = ("checks", "swarm", "triage", "stamp")


def issues_sample(path, count, seed):
    """Random issues of a tracker file, without the 600 (seed 1) on which the rules were tuned."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        issues = [json.loads(line) for line in lines]
    tuned = {issue["number"] for issue in random.Random(1).sample(issues, 600)}
    return random.Random(seed).sample([issue for issue in issues if issue["number"] not in tuned], count)


def traces_write(path, team, pulls, spans):
    recorder = Recorder(team.ago(hours=1))
    with path.open("w") as file:
        for index in range(spans // (1 + len(STAGES))):
            pull = pulls[index % len(pulls)]
            root = recorder.root("shepherd.iteration", pull.number, pull.fix, 0, 600)
            for position, stage in enumerate(STAGES):
                recorder.stage(root, stage, position * 100, position * 100 + 90)
            print(json.dumps(recorder.document()), file=file)
            recorder.exporter.clear()
