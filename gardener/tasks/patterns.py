"""Branch patterns and protected paths."""

import re
from collections.abc import Iterable

from memory.tracker.checkout import ref_name_valid

LOOP_PATH = r"loops/[^/]+/loop\.yaml"
PROTECTED_FOLDERS = (".github/workflows/", ".github/actions/", ".gardener/")
PROTECTED_FILES = (
    ".github/dependabot.yml",
    ".github/dependabot.yaml",
    "codeowners",
    ".github/codeowners",
    "docs/codeowners",
)


def pattern_matches(pattern: str, branch: str) -> bool:
    """`*` stays inside one segment; `**` crosses them. A regular expression would backtrack for ever on `*a*a*a…`."""
    ends = {0}  # where in the name the pattern's parts so far can end
    for part in re.findall(r"\*\*|\*|[^*]+", pattern):
        if part == "**":
            ends = set(range(min(ends, default=len(branch)) + 1, len(branch) + 1))
        elif part == "*":
            for at, character in enumerate(branch):
                if at in ends and character != "/":
                    ends.add(at + 1)
        else:
            ends = {at + len(part) for at in ends if branch.startswith(part, at)}
    return len(branch) in ends


def branch_allowed(branch: str, patterns: Iterable[str], *, default_branch: str) -> bool:
    """The default branch is writable only where a task names it exactly."""
    if branch == default_branch:
        return branch in patterns
    return branch_valid(branch) and any(pattern_matches(pattern, branch) for pattern in patterns)


def branch_valid(branch: str) -> bool:
    """Git's rules for a name, less those names that GitHub could read as another ref or another repository's."""
    return len(branch) <= 255 and ref_name_valid(branch) and not branch.startswith("heads/")


def push_matches(branch: str, patterns: Iterable[str]) -> bool:
    """As in a workflow's filter, the last pattern that matches decides, and `!` excludes."""
    matching = [pattern for pattern in patterns if pattern_matches(pattern.removeprefix("!"), branch)]
    return bool(matching) and not matching[-1].startswith("!")


def path_protected(path: str) -> bool:
    # Case is ignored because people check repositories out on file systems that ignore it.
    path = path.casefold()
    if path in PROTECTED_FILES or ".git" in path.split("/") or re.fullmatch(LOOP_PATH, path):
        return True
    # A file or link put in place of a parent folder would replace everything protected under it.
    return any(f"{path}/".startswith(folder) or folder.startswith(f"{path}/") for folder in PROTECTED_FOLDERS)
