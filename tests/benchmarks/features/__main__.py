"""Every page, form, command and webhook, on a usual installation and on one ten times its size.

    python -m tests.benchmarks.features TRACKER [--only PATTERN]

The issues are a random sample of the tracker file, which needs 10,600. `world.py` has the sizes. Every figure is from a
real process, on SQLite. The embedding model is off (`similar_speed` times it), Claude is scripted, and GitHub is the
loopback stand-in. "Lock" is the CPU time of the longest write transaction. Bold is past the aim in `AIMS`.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import traceback
from dataclasses import asdict

from tests.benchmarks.installation import github_running
from tests.benchmarks.measuring import heading, row

SCALES = (1, 10)
# Each column, and the figure past which it is bold.
AIMS = {"cpu": math.inf, "queries": 100, "lock": 50, "kb": 500}


def measure(path, scale, only):
    """Prints a JSON line for each feature. It has a process to itself, since Django serves one data folder."""
    with github_running() as github:
        from tests.benchmarks.features.catalogue import FEATURES, untimed
        from tests.benchmarks.features.world import World

        with World(github, path, scale) as world:
            for name, feature in FEATURES.items():
                if name.startswith("baseline") or re.search(only, name):
                    try:
                        figures = asdict(feature(world))
                    except Exception:
                        traceback.print_exc()
                        figures = None
                    print(json.dumps([name, figures]), flush=True)
        for name in untimed():
            print(json.dumps([f"{name} has no feature in catalogue.py", None]))


def measured(scale):
    command = [sys.executable, "-m", __package__, *sys.argv[1:], f"--scale={scale}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield from map(json.loads, process.stdout)
    if process.returncode:
        sys.exit(process.returncode)


def cell(figures, column):
    values = [each[column] for each in figures]
    text = "" if None in values else ", ".join(f"{value:,.0f}" for value in values)
    return f"**{text}**" if text and max(values) > AIMS[column] else text


def cells(usual, large):
    if not (usual and large):
        return ["**not timed**"]
    times = f"{usual['ms']:,.0f}", f"{large['ms']:,.0f}", f"{large['ms'] / usual['ms']:.1f}"
    return [*times, *(cell([usual, large], column) for column in AIMS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tracker")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of names, such as ^GET, ^gardener or /memory/")
    parser.add_argument("--scale", type=int, help="measure this one size, and print JSON lines")
    options = parser.parse_args()
    if options.scale:
        return measure(options.tracker, options.scale, options.only)
    usual, failed = dict(measured(SCALES[0])), False
    heading("feature", "usual ms", "10× ms", "ratio", "CPU ms", "queries", "lock ms", "answer kB")
    for name, large in measured(SCALES[1]):
        row(name, *cells(usual[name], large))
        failed |= not (usual[name] and large)
    return failed


if __name__ == "__main__":
    sys.exit(main())
