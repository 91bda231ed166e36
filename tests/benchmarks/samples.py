"""Random issues for the triage benchmarks."""

import gzip
import json
import random


def issues_sample(path, count, seed):
    """Random issues of a tracker file, without the 600 (seed 1) on which the rules were tuned."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        issues = [json.loads(line) for line in lines]
    tuned = {issue["number"] for issue in random.Random(1).sample(issues, 600)}
    return random.Random(seed).sample([issue for issue in issues if issue["number"] not in tuned], count)
