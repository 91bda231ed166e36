"""The further runs that a check's card lists."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from memory.tracker.checkout import Checkout
from memory.wording import counted

RELEASE = re.compile(r"(?:\D*[-_/@])?v?(\d+(?:\.\d+)+(?:[-.]?[a-z]+\.?\d*)?)", re.I)
REPEATS = 4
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
    # The report is about the card's revision itself, so an older release that fails explains nothing.
    current: bool = False

    @classmethod
    def of(cls, checkout: Checkout, revision: str, version: str) -> Self:
        def release(tag: str) -> Release | None:
            commit = checkout.resolve(f"refs/tags/{tag}")
            return Release(tag=tag, revision=commit) if commit and commit != revision else None

        wanted = _version(version)
        named = next((tag for tag in checkout.tags() if _version(tag) == wanted), None) if wanted else None
        reported = release(named) if named else None
        merged = checkout.text("tag", "--sort=-v:refname", f"--merged={reported.revision if reported else revision}")
        tags = [tag for tag in merged.split() if _version(tag) and tag != named]
        # Ever longer strides reach far back in a few runs.
        older = filter(None, (release(tags[at]) for at in (0, 1, 3, 7) if at < len(tags)))
        return cls(repeats=REPEATS, reported=reported, older=tuple(older), current=bool(named and not reported))

    @property
    def suspects(self) -> tuple[Release, ...]:
        """Where a symptom that the card's revision lacks may have been seen."""
        return (self.reported,) if self.reported else () if self.current else self.older

    def describe(self) -> str:
        tags = [one.tag for one in filter(None, [self.reported, *self.older])]
        runs = [counted(self.repeats, "repeat")] * bool(self.repeats)
        if tags:
            runs += [f"as needed, {', '.join(tags)} and a bisect of up to {BISECT_STEPS} commits"]
        return f"{'; '.join(runs)}. None starts after {EXTRA_SECONDS // 60} minutes"

    def __bool__(self) -> bool:
        return bool(self.repeats or self.reported or self.older)
