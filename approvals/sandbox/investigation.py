"""Beyond yes or no: repeats, the reported version, older releases and a bisection, all under one approval."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from approvals.sandbox.check import Verdict
from approvals.sandbox.job import Watcher
from approvals.sandbox.workshop import Attempt
from memory.tracker.checkout import Checkout

RELEASE = re.compile(r"(?:\D*[-_/@])?v?(\d+(?:\.\d+)+(?:[-.]?[a-z]+\.?\d*)?)", re.I)
BISECT_STEPS = 16
EXTRA_SECONDS = 300


class Release(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tag: str
    revision: str


def _version(text: str) -> str:
    found = RELEASE.fullmatch(text.strip())
    return re.sub(r"(\.0)+$", "", found[1].lower()) if found else ""


class Plan(BaseModel):
    """What else runs once the check has given a verdict on the card's revision."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    repeats: int = Field(0, ge=0, le=20)
    reported: Release | None = None
    # Newest first, to find one that passes.
    older: tuple[Release, ...] = ()

    @classmethod
    def of(cls, checkout: Checkout, revision: str, version: str) -> Self:
        def release(tag: str) -> Release | None:
            commit = checkout.resolve(f"refs/tags/{tag}")
            return Release(tag=tag, revision=commit) if commit and commit != revision else None

        named = next((tag for tag in checkout.tags() if _version(tag) and _version(tag) == _version(version)), None)
        reported = release(named) if named else None
        merged = checkout.text("tag", "--sort=-v:refname", f"--merged={reported.revision if reported else revision}")
        tags = [tag for tag in merged.split() if _version(tag) and tag != named]
        # Ever longer strides reach far back in a few runs.
        older = filter(None, (release(tags[at]) for at in (0, 1, 3, 7) if at < len(tags)))
        return cls(repeats=4, reported=reported, older=tuple(older))

    def __bool__(self) -> bool:
        return bool(self.repeats or self.reported or self.older)


@dataclass
class Investigation:
    checkout: Checkout
    attempt: Callable[[str, Watcher], Attempt]
    watcher: Watcher
    runs: list[dict[str, str]] = field(default_factory=list)
    deadline: float = float("inf")

    def carry_out(self, revision: str, plan: Plan) -> tuple[Attempt, dict[str, Any]]:
        """The attempt that the verdict rests on, and what the others add to its evidence."""
        first = self.attempt(revision, self.watcher)
        if first.finding.verdict == "inconclusive" or not plan:
            return first, {}
        self.deadline = time.monotonic() + EXTRA_SECONDS
        attempts = [first, *(self.attempt(revision, self.watcher.quiet()) for _ in range(plan.repeats) if self._may())]
        failing = [one for one in attempts if one.finding.verdict == "reproduced"]
        flaky = bool(failing) and any(one.finding.verdict == "not_reproduced" for one in attempts)
        facts: dict[str, Any] = {"repeats": {"reproduced": len(failing), "of": len(attempts)}, "flaky": flaky}
        self.watcher.write(f"\n— The symptom appeared in {len(failing)} of {len(attempts)} runs.\n")
        if not flaky:
            facts |= self._history(revision, plan) if failing else self._fix(revision, plan)
        return (failing or attempts)[0], {**facts, "runs": self.runs}

    def _may(self) -> bool:
        return time.monotonic() < self.deadline and not self.watcher.cancel.is_set()

    def _try(self, revision: str, tag: str = "") -> Verdict:
        if not self._may():
            return "inconclusive"
        finding = self.attempt(revision, self.watcher.quiet()).finding
        self.runs.append({"revision": revision, "tag": tag, "verdict": finding.verdict})
        why = f" ({finding.reason})" if finding.verdict == "inconclusive" else ""
        self.watcher.write(f"— {tag or revision[:10]}: {finding.verdict.replace('_', ' ')}{why}\n")
        return finding.verdict

    def _fix(self, head: str, plan: Plan) -> dict[str, Any]:
        reported = plan.reported
        if not reported or self._try(reported.revision, reported.tag) != "reproduced":
            return {}
        return {"fixed_since": reported.tag, "fixed_by": self._bisect(reported.revision, head, "not_reproduced")}

    def _history(self, bad: str, plan: Plan) -> dict[str, Any]:
        for release in filter(None, [plan.reported, *plan.older]):
            verdict = self._try(release.revision, release.tag)
            if verdict == "not_reproduced":
                return {"last_good": release.tag, "first_bad": self._bisect(release.revision, bad, "reproduced")}
            if verdict == "reproduced":
                bad = release.revision
        return {}

    def _bisect(self, old: str, new: str, new_verdict: Verdict) -> str | None:
        """The first commit with the newer verdict; None if commits that cannot be judged hide it."""
        if self.checkout.text("merge-base", old, new, ok=(0, 1)).strip() != old:
            return None
        olds, skipped = [old], set[str]()
        for step in range(BISECT_STEPS + 1):
            ranked = self.checkout.text("rev-list", "--bisect-all", new, "--not", *olds).splitlines()
            between = [commit for line in ranked if (commit := line.split()[0]) != new]
            if not between:
                return new
            middle = next((commit for commit in between if commit not in skipped), None)
            if not middle or step == BISECT_STEPS:
                break
            verdict = self._try(middle)
            if verdict == new_verdict:
                new = middle
            elif verdict == "inconclusive":
                skipped.add(middle)
            else:
                olds.append(middle)
        return None
