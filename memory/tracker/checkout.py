"""A bare copy of a repository's branches and tags. Each machine keeps its own, and no sandbox can write to it."""

import base64
import fcntl
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from memory.errors import GardenerError, SetupError
from memory.models import Repository
from memory.tracker.credentials import token_for

GIT_SECONDS = 900
REGULAR_MODES = ("100644", "100755")
INHERITED = re.compile(r"PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|(?i:(https?|no|all)_proxy)|SSH_AUTH_SOCK")


class GitError(SetupError):
    pass


@dataclass(frozen=True)
class Entry:
    path: str
    mode: str  # 100644 or 100755 for a file, 120000 for a symbolic link, 160000 for a submodule
    sha: str


class Checkout:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.path: Path = settings.HOME / "checkouts" / f"{repository.pk}-{repository.github_id}.git"

    def git(
        self,
        *arguments: str,
        env: dict[str, str] | None = None,
        stdin: bytes = b"",
        ok: tuple[int, ...] = (0,),
        seconds: float = GIT_SECONDS,
    ) -> bytes:
        """Run git on this copy, with none of the operator's own configuration or credentials."""
        environment = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)} | {
            "GIT_DIR": str(self.path),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_LITERAL_PATHSPECS": "1",
            **(env or {}),
        }
        try:
            done = subprocess.run(
                ["git", *arguments], env=environment, input=stdin, capture_output=True, timeout=seconds
            )
        except FileNotFoundError:
            raise GitError("git is not installed.") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} took more than {seconds:g} seconds.") from None
        if done.returncode not in ok:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"git {arguments[0]} failed for {self.repository}: {said}")
        return done.stdout

    def text(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return self.git(*arguments, ok=ok).decode(errors="replace")

    def fetch(self, *refspecs: str) -> str:
        """Fetch every branch and tag, or else the given refs, and return the default branch's commit."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.path / "HEAD").exists():
                self.git("init", "--quiet", "--bare", "--template=")
            wanted = refspecs or ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            source = self.repository.clone_url
            self.git("fetch", "--quiet", "--prune", "--no-tags", "--", source, *wanted, env=self._authorisation())
        head = self.resolve(f"refs/heads/{self.repository.default_branch}") or ""
        if not refspecs and head != self.repository.head:
            self.repository.store(head=head)
        return head

    def _authorisation(self) -> dict[str, str]:
        """The token travels in the environment of this one process: never in arguments or git's configuration."""
        source = self.repository.clone_url
        if not source.startswith(("https://", "http://")) or not (token := token_for(self.repository)):
            return {}
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        return {
            "GIT_CONFIG_COUNT": "2",
            "GIT_CONFIG_KEY_0": f"http.{source}.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {basic}",
            "GIT_CONFIG_KEY_1": "http.followRedirects",
            "GIT_CONFIG_VALUE_1": "false",
        }

    def resolve(self, name: str) -> str | None:
        """The commit that a branch, tag or id names in this copy."""
        if not (self.path / "HEAD").exists():
            return None
        found = self.text("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1))
        return found.strip() or None

    def head(self) -> str:
        """The default branch's commit as last synced, present in this copy."""
        if not (revision := self.repository.head or self.fetch()):
            raise GardenerError(f"{self.repository} has no commits on {self.repository.default_branch}.")
        return self.ensure(revision)

    def ensure(self, revision: str) -> str:
        """Have this commit here, even if it was another machine that synced it or it belongs to a pull request."""
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", revision):
            raise GardenerError(f"{revision!r} is not a full commit id.")
        if not self.resolve(revision):
            self.fetch()
            if not self.resolve(revision):
                self.fetch(f"{revision}:refs/pinned/{revision}")
        return revision

    def entries(self, revision: str) -> list[Entry]:
        lines = self.text("ls-tree", "-r", "-z", "--end-of-options", revision).split("\0")[:-1]
        rows = (line.split("\t", 1) for line in lines)
        return [Entry(path, about.split()[0], about.split()[2]) for about, path in rows]

    def read(self, revision: str, path: str) -> bytes | None:
        """A file's bytes. It comes from git's objects, so no path or symbolic link leads outside the repository."""
        if "\0" in path:
            return None
        found = self.git("cat-file", "blob", f"{revision}:{path}", ok=(0, 128))
        return found if found or self.text("cat-file", "-t", f"{revision}:{path}", ok=(0, 128)) == "blob\n" else None

    def read_text(self, revision: str, path: str) -> str:
        """Empty if there is no such file."""
        return (self.read(revision, path) or b"").decode("utf-8-sig", errors="replace")

    @contextmanager
    def index(self, tree: str) -> Iterator[dict[str, str]]:
        """The `env` for git commands that work on a throwaway index of this tree."""
        with tempfile.TemporaryDirectory(prefix="gardener-index-") as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", tree, env=env)
            yield env

    def tags(self) -> list[str]:
        """Newest first."""
        return self.text("tag", "--list", "--sort=-creatordate").split()


def ref_name_valid(name: str) -> bool:
    """The rules of git check-ref-format. They also keep a name from climbing out of its place in an API path."""
    segments = name.split("/")
    return not (
        any(not segment or segment.startswith(".") or segment.endswith((".", ".lock")) for segment in segments)
        or any(piece in name for piece in ("..", "@{", *" ~^:?*[\\"))
        or name.startswith(("-", "refs/"))
        or name in ("@", "HEAD")
        or not name.isprintable()
    )
