"""`gardener retro` on a long made-up history and a large trace file: python -m tests.benchmarks.retro [PULLS]"""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import heading, row, stopwatch
from tests.benchmarks.samples import traces_write
from tests.standin.server import GitHub
from tests.support.installation import Installation
from tests.support.retro import Team

SPANS = 50_000
SWAPS = [("datetime.utcnow()", "datetime.now(UTC)"), ("ok = item.a@N == None", "ok = item.a@N is None")]


def main(count, folder):
    github = GitHub(folder / "github")
    github.start()
    team, gardener = Team(github, None, None), Installation(folder / "home", ANTHROPIC_API_KEY="")
    pulls = [team.fix(*SWAPS[index % 2], rule=f"lens/rule-{index % 2}") for index in range(count)]
    traces_write(path := folder / "traces.jsonl", team, pulls, SPANS)
    gardener.add(github, team.remote)
    heading("retro", "seconds", "CPU seconds", "requests")
    for name, options in [
        (f"{count} pull requests", []),
        (f"the same, with {SPANS:,} spans in {path.stat().st_size >> 20} MiB", ["--traces", path]),
    ]:
        github.requests.clear()
        with stopwatch() as spent:
            report = gardener.json("retro", "acme/widgets", *options)
        assert (report["coverage"]["accepted_fixes"], len(report["proposals"]), report["gaps"]) == (count, 2, [])
        assert report["coverage"]["spans"] == SPANS * bool(options)
        row(name, f"{spent.wall:.1f}", f"{spent.cpu:.1f}", len(github.requests))
    with stopwatch() as spent:
        for line in path.read_text().splitlines():
            json.loads(line)
    row("baseline: only parsing that file as JSON", f"{spent.wall:.1f}", f"{spent.cpu:.1f}", 0)
    github.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 300, Path(scratch))
