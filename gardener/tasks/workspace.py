"""A run's files: a patch on its pinned commit. Git works on objects alone, so no path or link can lead anywhere."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from memory.errors import GardenerError
from memory.tracker.checkout import Checkout, Entry, GitError

MAX_PATCH_BYTES = 4 * 1024 * 1024
REGULAR_MODES = ("100644", "100755")
DELETED = "000000"
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True)
class Workspace:
    checkout: Checkout
    revision: str
    patch: bytes = b""

    @cached_property
    def tree(self) -> str:
        """An id that git reads like a commit's. It is made again from the patch on whichever machine resumes the run."""
        if not self.patch:
            return self.checkout.ensure(self.revision)
        with self._index(self.checkout.ensure(self.revision)) as env:
            self.checkout.git("apply", "--cached", "--whitespace=nowarn", "-", env=env, stdin=self.patch)
            return self.checkout.git("write-tree", env=env).decode().strip()

    def read(self, path: str) -> bytes | None:
        return self.checkout.read(self.tree, path)

    def changes(self, since: str = "") -> list[Entry]:
        """Every path that differs from the pinned commit, or another. A removed one has the mode DELETED."""
        fields = self.checkout.text(*_DIFF, "-z", since or self.revision, self.tree).split("\0")[:-1]
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return [Entry(path, about.split()[1], about.split()[3]) for about, path in pairs]

    def diff(self) -> str:
        return self.checkout.text(*_DIFF, "--patch", self.revision, self.tree)

    def written(self, path: str, content: bytes | None) -> "Workspace":
        """The workspace with one regular file written or, given None, removed."""
        if "\0" in path or {"", ".", "..", ".git"} & set(path.casefold().split("/")):
            raise GardenerError(f"{path!r} is not a path inside the repository. Give it from the root, without `..`.")
        mode = self.checkout.text("ls-tree", self.tree, "--", path)[:6]
        if content is None and mode not in (*REGULAR_MODES, "120000"):
            raise GardenerError(f"There is no file {path}.")
        if content is not None and mode and mode not in REGULAR_MODES:
            raise GardenerError(f"{path} is a folder, link or submodule, not a file.")
        with self._index(self.tree) as env:
            if content is None:
                removal = f"0 {'0' * len(self.revision)}\t{path}\0".encode()
                self.checkout.git("update-index", "-z", "--index-info", env=env, stdin=removal)
            else:
                self._add(path, mode or REGULAR_MODES[0], content, env)
            return self.at(self.checkout.git("write-tree", env=env).decode().strip())

    def merged(self, base: str) -> tuple["Workspace", list[str]]:
        """The merge of a commit into the pinned one, with conflicts marked in the files, and those files' paths."""
        self.checkout.ensure(base)
        arguments = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", self.revision, base)
        tree, *conflicted = self.checkout.text(*arguments, ok=(0, 1)).split("\0")[:-1]
        return self.at(tree), conflicted

    def at(self, tree: str) -> "Workspace":
        return self.patched(self.checkout.git(*_DIFF, "--patch", "--binary", "--full-index", self.revision, tree))

    def patched(self, patch: bytes) -> "Workspace":
        if len(patch) > MAX_PATCH_BYTES:
            raise GardenerError(f"The changes would pass the limit of {MAX_PATCH_BYTES >> 20} MiB, so were not kept.")
        return replace(self, patch=patch)

    def _add(self, path: str, mode: str, content: bytes, env: dict[str, str]) -> None:
        blob = self.checkout.git("hash-object", "-w", "--stdin", stdin=content).decode().strip()
        try:
            self.checkout.git("update-index", "--add", "--cacheinfo", mode, blob, path, env=env)
        except GitError:
            raise GardenerError(f"{path} cannot be written: part of its path is a file, a link or reserved.") from None

    @contextmanager
    def _index(self, tree: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory(prefix="gardener-index-") as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.checkout.git("read-tree", tree, env=env)
            yield env
