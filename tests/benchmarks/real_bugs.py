"""Real bugs, each filed in several shapes against its buggy release and then its fixed one, with the rules analyst.

    python -m tests.benchmarks.real_bugs ../shared/data/bugs.jsonl

It downloads both releases of each package with pip.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.triage_site import site

SHAPES = {
    "bare": "```\n{check}\n```\n{buggy_result}",
    "prose": "On {package} {buggy} this fails with `{buggy_result}`:\n\n```python\n{check}\n```",
    "traceback": "    {check}\n\nTraceback (most recent call last):\n  File \"<string>\", line 1\n{buggy_result}",
    "form": "### Steps\r\n\r\n```py\r\n{check}\r\n```\r\n### Expected\r\n{expectation}\r\n### Actual\r\n{buggy_result}",
    "terminal": '```console\n$ python -c "{check}"\n{buggy_result}\n```',
}


def release(package, version):
    with tempfile.TemporaryDirectory() as folder:
        pip = ["pip", "install", "-q", "--no-deps", "--no-compile", "--target", folder, f"{package}=={version}"]
        subprocess.run(pip, check=True, capture_output=True)
        return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*.py")}


def verdicts(tracker):
    from approvals.decisions import card_approve

    found = []
    for number in range(1, len(SHAPES) + 1):
        tracker.triage(number, asked=True)
        while scripts := tracker.pending("bash"):
            card_approve(card=scripts[0], user=None)
            tracker.work()
        found.append(tracker.record(number))
    return found


def main(path):
    bugs = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    print(f"{'bug':<24}{'reproduced on buggy':>22}{'not reproduced on fixed':>26}")
    with site() as connect:
        for index, bug in enumerate(bugs):
            tracker = connect(f"sample{index}/{bug['package']}", release(bug["package"], bug["buggy"]))
            tracker.remote.tag(bug["buggy"])
            for shape in SHAPES.values():
                tracker.remote.issue(bug["expectation"], shape.format(**bug), author="reporter")
            before = verdicts(tracker)
            tracker.remote.commit(release(bug["package"], bug["fixed"]))
            rounds = {"reproduced": before, "not_reproduced": verdicts(tracker)}
            right = [f"{sum(each.verdict == name for each in found)}/{len(found)}" for name, found in rounds.items()]
            print(f"{bug['package'] + ' ' + bug['issue_url'].rpartition('/')[2]:<24}{right[0]:>22}{right[1]:>26}")
            for name, found in rounds.items():
                for shape, triage in zip(SHAPES, found, strict=True):
                    if triage.verdict != name:
                        print(f"  {shape}: {triage.kind}, {triage.verdict}: {triage.reason}")


if __name__ == "__main__":
    main(*sys.argv[1:])
