"""What a repository's manifests declare. Nothing in them is run, and a broken one declares nothing."""

import json
import re
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

MANIFEST_LIMIT = 1_000_000
# The first requirement of setup.py's or setup.cfg's list, unless a marker makes it conditional.
INSTALL_REQUIRES = re.compile(r"""install_requires['"]? ?[=:](?: ?\[\s*['"]| ?\n[ \t]+)\w[^;\n]{0,200}+$""", re.M)
ENTRY_POINT = re.compile(r"(?<![\w-])([\w-]++) ?= ?[\w.]++:\w")


@dataclass(frozen=True)
class Manifests:
    paths: Collection[str]
    read: Callable[[str], str]
    _documents: dict[str, object] = field(default_factory=dict, init=False, compare=False)

    def text(self, path: str) -> str:
        text = self.read(path) if path in self.paths else ""
        return text.removeprefix("\ufeff").replace("\r\n", "\n") if len(text) <= MANIFEST_LIMIT else ""

    def value(self, path: str, *keys: str) -> object:
        """What a JSON or TOML file holds under these nested keys, or None."""
        if path not in self._documents:
            try:
                self._documents[path] = (json.loads if path.endswith(".json") else tomllib.loads)(self.text(path))
            except (ValueError, RecursionError):
                self._documents[path] = None
        found = self._documents[path]
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def string(self, path: str, *keys: str) -> str:
        return found if isinstance(found := self.value(path, *keys), str) else ""

    def strings(self, path: str, *keys: str) -> list[str]:
        """A list's strings, or a table's keys."""
        found = self.value(path, *keys)
        return [one for one in found if isinstance(one, str)] if isinstance(found, list | dict) else []

    @property
    def package(self) -> str:
        """The name that Node code requires."""
        return self.string("package.json", "name")

    @property
    def crate(self) -> str:
        return self.string("Cargo.toml", "package", "name").replace("-", "_")

    @cached_property
    def go_module(self) -> str:
        found = re.search(r'(?m)^module[ \t]+"?([^\s"]+)', self.text("go.mod"))
        return found[1] if found else ""

    @cached_property
    def setuptools(self) -> str:
        """The text of the two files that can only be searched."""
        return f"{self.text('setup.py')}\n{self.text('setup.cfg')}"

    @cached_property
    def python_commands(self) -> frozenset[str]:
        tables = (("project", "scripts"), ("tool", "poetry", "scripts"))
        declared = [name for table in tables for name in self.strings("pyproject.toml", *table)]
        return frozenset(declared + ENTRY_POINT.findall(self.setuptools))

    @cached_property
    def commands(self) -> frozenset[str]:
        """The programs that the project installs."""
        single = [self.package.rpartition("/")[2]] if self.string("package.json", "bin") else []
        return self.python_commands | {*self.strings("package.json", "bin"), *single}

    @property
    def python_requires_packages(self) -> bool:
        """On every platform and version, as far as can be seen."""
        poetry = ("pyproject.toml", "tool", "poetry", "dependencies")
        return (
            any(";" not in one for one in self.strings("pyproject.toml", "project", "dependencies"))
            or any(self.string(*poetry, name) for name in self.strings(*poetry) if name != "python")
            or INSTALL_REQUIRES.search(self.setuptools) is not None
        )
