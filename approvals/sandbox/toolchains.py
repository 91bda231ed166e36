"""Finding the host's interpreters, so that one under the home folder can be mounted without the rest of it."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path

# Version managers put shims on the PATH, so each tool is asked where it really lives.
WHERE = {
    "python3": ["-I", "-S", "-c", "import os, sys; print(os.path.realpath(sys.executable))"],
    "node": ["-p", "process.execPath"],
    "go": ["env", "GOROOT"],
    "rustc": ["--print", "sysroot"],
}
# A prefix may be the home folder or ~/.local, whose `etc` and `share` hold credentials and data.
PARTS = ("bin", "lib", "lib64", "libexec", "include")
GO_PARTS = ("bin", "pkg", "src", "lib", "go.env", "VERSION")
# Where bubblewrap shows the ast-grep that was installed with Gardener, for trying lint rules.
AST_GREP = "/tools/ast-grep"


@dataclass(frozen=True)
class Toolchains:
    python: Path
    mounts: tuple[Path, ...]
    path: str


def program_says(*command: str) -> str:
    """What one of the host's programs prints; nothing if it is missing or hangs."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, cwd="/").stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _ask(tool: str) -> Path | None:
    path = Path(program_says(tool, *WHERE[tool]).strip())
    return path.resolve() if path.is_absolute() else None


@cache
def toolchains_find() -> Toolchains:
    python = _ask("python3") or Path(sys.executable).resolve()
    node = _ask("node")
    prefixes = [(python.parent.parent, PARTS), (node and node.parent.parent, PARTS), (_ask("rustc"), PARTS)]
    found = [prefix / part for prefix, parts in [*prefixes, (_ask("go"), GO_PARTS)] if prefix for part in parts]
    mounts = [path for path in dict.fromkeys(found) if path.exists() and not path.resolve().is_relative_to("/usr")]
    programs = [str(path) for path in found if path.name == "bin" and path != Path("/usr/bin")]
    return Toolchains(python, tuple(mounts), ":".join([*programs, "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"]))


@cache
def ast_grep_find() -> Path | None:
    with suppress(PackageNotFoundError):
        programs = (Path(file.locate()).resolve() for file in files("ast-grep-cli") or [] if file.name == "ast-grep")
        return next(filter(Path.exists, programs), None)
    return None
