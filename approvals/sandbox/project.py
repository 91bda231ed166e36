"""What a repository's files say about installing and building it. Nothing in them is run to find out."""

import json
import re
import shlex
import tomllib
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from memory.db import hash_of
from memory.tracker.checkout import Checkout

DEPENDENCY_FILES = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|requirements/.*|(uv|poetry|yarn|Cargo)\.lock"
    r"|(.*/)?(package\.json|Cargo\.toml)|package-lock\.json|pnpm-lock\.yaml|go\.(mod|sum)"
)
# The build runs again for each revision, with no network, on the tools that the set-up installed.
PYTHON_BUILD = "pip install -q --no-deps --no-index --no-build-isolation --ignore-installed --prefix .gardener -e ."
COMPILED = re.compile(r"ext[_-]modules|cffi_modules|maturin|mesonpy|scikit.build|setuptools.rust")
VERSION_FILE = re.compile(r"""(?:version[_-]file|write_to)['"]?\s*[=:]\s*['"]([^'"]+\.py)""")
BUILD_TOOLS = {"Makefile": "make", "Cargo.toml": "cargo", "go.mod": "go", "package.json": "npm"}


def _field(document: object, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _strings(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str)] if isinstance(value, list | dict) else []


class Project:
    def __init__(self, checkout: Checkout, revision: str) -> None:
        self.checkout, self.revision = checkout, revision
        self.files = {entry.path: entry.sha for entry in checkout.entries(revision)}

    def _text(self, path: str) -> str:
        return self.checkout.read_text(self.revision, path) if path in self.files else ""

    @cached_property
    def _python_source(self) -> str:
        return "\n".join(map(self._text, ("pyproject.toml", "setup.py", "setup.cfg")))

    @cached_property
    def _pyproject(self) -> object:
        try:
            return tomllib.loads(self._text("pyproject.toml"))
        except ValueError:
            return {}

    @cached_property
    def _package(self) -> object:
        try:
            return json.loads(self._text("package.json"))
        except ValueError:
            return {}

    @property
    def _installable(self) -> bool:
        return "setup.py" in self.files or any(_field(self._pyproject, key) for key in ("project", "build-system"))

    @property
    def language(self) -> str:
        return "node" if "package.json" in self.files and not self._installable else "python"

    def dependencies_hash(self) -> str:
        listed = sorted(item for item in self.files.items() if DEPENDENCY_FILES.fullmatch(item[0]))
        return hash_of(listed)[:16]

    def setup_suggest(self) -> str:
        lines = []
        if self._installable:
            if self._python_builds():
                tools = _strings(_field(self._pyproject, "build-system", "requires"))
                tools = [tool for tool in tools if re.match(r"\w[\w.\[\]<>=!~,;'\" *-]*\Z", tool)] or ["setuptools"]
                extra = ["editables"] if "hatchling" in " ".join(tools) else ["wheel"]
                lines.append(shlex.join(["pip", "install", "--upgrade", *dict.fromkeys(tools + extra)]))
            lines.append("pip install -e .")
        if "requirements.txt" in self.files and _field(self._pyproject, "project", "dependencies") is None:
            lines.insert(0, "pip install -r requirements.txt")
        if "package.json" in self.files and (not lines or _field(self._package, "dependencies")):
            lines.append("npm ci" if "package-lock.json" in self.files else "npm install")
        if "go.mod" in self.files:
            lines.append("go mod download")
        if "Cargo.toml" in self.files:
            lines.append("cargo vendor /env/cargo >/env/cargo.toml")
        return "\n".join(lines)

    def _python_builds(self) -> bool:
        written = VERSION_FILE.search(self._python_source)
        return bool(COMPILED.search(self._python_source) or (written and written[1] not in self.files))

    def _imports_its_version_file(self) -> bool:
        """Unconditionally, although only a build writes that file."""
        if not (written := VERSION_FILE.search(self._python_source)) or written[1] in self.files:
            return False
        path = PurePosixPath(written[1])
        imports = rf"(?m)^from [\w.]*\.{re.escape(path.stem)} import"
        return re.search(imports, self._text(str(path.with_name("__init__.py")))) is not None

    def _node_builds(self) -> bool:
        entry = _field(self._package, "main") or _field(self._package, "exports")
        named = re.findall(r'"(?:\./)?([^"*]+\.[cm]?js)"', json.dumps(entry))
        return bool(_field(self._package, "scripts", "build")) and any(path not in self.files for path in named)

    def build_suggest(self) -> str:
        steps = {PYTHON_BUILD: self._installable and self._python_builds(), "npm run build": self._node_builds()}
        return "\n".join(step for step, needed in steps.items() if needed)

    def needs_setup(self, language: str, script: str) -> bool:
        """Whether a check surely cannot run on the files alone. In doubt it is tried, and a missing import tells."""
        requirements = _strings(_field(self._pyproject, "project", "dependencies"))
        unbuilt = bool(COMPILED.search(self._python_source)) or self._imports_its_version_file()
        python = unbuilt or any(";" not in one for one in requirements)
        node = bool(_field(self._package, "dependencies")) or self._node_builds()
        if language == "shell":
            commands = {*_strings(_field(self._pyproject, "project", "scripts")), "cargo", "go"}
            return python or node or bool(commands & _words(script))
        return node if language == "node" else python

    def declares(self, module: str) -> bool:
        """Whether the project's own set-up would install this, as far as its name shows."""
        listed = self._python_source + self._text("requirements.txt") + self._text("package.json")
        return re.search(rf"\b{re.escape(module).replace('_', '[_-]')}\b", listed, re.I) is not None

    @cached_property
    def names(self) -> set[str]:
        """The modules, folders and commands by which a script can reach this project."""
        tops = {PurePosixPath(path.removeprefix("src/")).parts[0] for path in self.files}
        named = [_field(self._pyproject, "project", "name"), _field(self._package, "name")]
        commands = _strings(_field(self._pyproject, "project", "scripts")) + _strings(_field(self._package, "bin"))
        return {*tops, *(top.removesuffix(".py") for top in tops), *_strings(named), *commands}

    def is_used_by(self, shell_script: str) -> bool:
        tools = {tool for file, tool in BUILD_TOOLS.items() if file in self.files}
        return bool((self.names | tools | {"src"}) & _words(shell_script))


def _words(script: str) -> set[str]:
    return {*re.findall(r"[\w.-]+", script), *re.findall(r"[\w-]+", script)}
