"""What a repository's code goes by, so that an example of it can be told from any other code."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from approvals.sandbox.manifests import Manifests

_PYTHON_ROOT = re.compile(r"(?:(?:packages|libs)/[^/]+/)?(?:src/|lib/|python/)?(\w+)(?:/.*)?\.(?:py|pyx)$")
_NOT_THE_LIBRARY = {"setup", "conftest", "noxfile", "test", "tests", "doc", "docs", "examples", "scripts", "src"}
_MOST_FILES_READ = 40


@dataclass(frozen=True)
class Project:
    name: str
    paths: Collection[str] = ()
    read: Callable[[str], str] = lambda path: ""  # a file's text, or nothing

    @cached_property
    def _sources(self) -> list[tuple[str, str]]:
        found = ((match[1], path) for path in self.paths if (match := _PYTHON_ROOT.match(path)))
        library = [(module, path) for module, path in found if module not in _NOT_THE_LIBRARY]
        return sorted(library, key=lambda source: (source[1].count("/"), not source[1].endswith("__init__.py")))

    @cached_property
    def modules(self) -> frozenset[str]:
        """The names that Python code imports."""
        extension = [self.name.replace("-", "_")] if "setup.py" in self.paths else []
        return frozenset([*(module for module, _ in self._sources), *extension])

    @cached_property
    def manifests(self) -> Manifests:
        return Manifests(self.paths, self.read)

    @cached_property
    def package(self) -> str:
        """The name that Node code requires."""
        return self.manifests.package or self.name if "package.json" in self.paths else ""

    @cached_property
    def exports(self) -> frozenset[str]:
        """The names that the Node package's entry file plainly exports."""
        main = (self.manifests.string("package.json", "main") or "index.js").removeprefix("./")
        source = self.manifests.text(main) or self.manifests.text(f"{main}.js")
        listed = ",".join(re.findall(r"(?:module\.exports =|export) \{([^{}]*)\}", source))
        named = re.findall(r"(?:\bexports\.|\bexport (?:async )?(?:function|const|class) )(\w+)", source)
        return frozenset([*named, *re.findall(r"(?:^|,)\s*(\w+)\s*(?=[,:]|$)", listed)])

    @property
    def names(self) -> frozenset[str]:
        return frozenset(filter(None, [self.name.replace("-", "_"), self.package, self.manifests.crate, *self.modules]))

    def docstring(self, name: str) -> str:
        """That of the Python function or class of this name."""
        source = self.read(self._definitions[name][1]) if name in self._definitions else ""
        found = re.search(rf'(?ms)^(?:def|class) {re.escape(name)}\b(?:(?!\n\w).)*?:\s+r?"""(.*?)"""', source)
        return found[1] if found else ""

    def home_of(self, name: str) -> str | None:
        """The module to import `name` from, for an example that leaves its imports out."""
        module, path = self._definitions.get(name, ("", ""))
        return re.sub(r"(/__init__)?\.pyx?$", "", path[path.index(module) :]).replace("/", ".") or None

    def file_meant(self, text: str, script: str) -> str:
        """The innermost of the project's files in a traceback, else the one that defines what the script calls."""
        frames = re.findall(r"(?<![\w./-])[\w./-]{1,200}\.(?:py|[cm]?js)\b", text.replace("\\", "/"))
        for frame in reversed(frames[-50:]):
            parts = frame.split("/")
            tails = ("/".join(parts[start:]) for start in range(len(parts) - 1))
            if path := next((root + tail for tail in tails for root in ("", "src/") if root + tail in self.paths), ""):
                return path
        called = reversed(re.findall(r"\b(\w+)\(", script))
        return next((self._definitions[name][1] for name in called if name in self._definitions), "")

    @cached_property
    def _definitions(self) -> dict[str, tuple[str, str]]:
        homes: dict[str, tuple[str, str]] = {}
        for module, path in self._sources[:_MOST_FILES_READ]:
            for name in re.findall(r"(?m)^(?:def|class) ([A-Za-z]\w*)", self.read(path)):
                homes.setdefault(name, (module, path))
        return homes
