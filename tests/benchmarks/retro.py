"""`gardener retro` on a long made-up history and a large trace file: python -m tests.benchmarks.retro [PULLS]"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.samples import traces_write
from tests.standin.server import GitHub
from tests.support.installation import Installation
from tests.support.retro import Team

SPANS = 50_000
SWAPS = [("datetime.utcnow()", "datetime.now(UTC)"), ("ok = item.a@N == None", "ok = item.a@N is None")]


def timed(work):
    """Its result, with wall seconds and the CPU seconds of child processes."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.monotonic(), cpu()
    return work(), time.monotonic() - began, cpu() - used


def main(count, folder):
    github = GitHub(folder / "github")
    github.start()
    team, gardener = Team(github, None, None), Installation(folder / "home", ANTHROPIC_API_KEY="")
    pulls = [team.fix(*SWAPS[index % 2], rule=f"lens/rule-{index % 2}") for index in range(count)]
    traces_write(path := folder / "traces.jsonl", team, pulls, SPANS)
    gardener.add(github, team.remote)
    print(f"{'':58}{'wall s':>8}{'CPU s':>8}{'requests':>10}")
    for name, options in [
        (f"{count} pull requests", []),
        (f"the same, with {SPANS:,} spans in {path.stat().st_size >> 20} MiB", ["--traces", path]),
    ]:
        github.requests.clear()
        report, wall, cpu = timed(lambda options=options: gardener.json("retro", "acme/widgets", *options))
        assert (report["coverage"]["accepted_fixes"], len(report["proposals"]), report["gaps"]) == (count, 2, [])
        assert report["coverage"]["spans"] == SPANS * bool(options)
        print(f"{name:58}{wall:8.1f}{cpu:8.1f}{len(github.requests):10}")
    _, wall, _ = timed(lambda: [json.loads(line) for line in path.read_text().splitlines()])
    print(f"{'baseline: only parsing that file as JSON':58}{wall:8.1f}")
    github.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 300, Path(scratch))
