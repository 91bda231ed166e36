"""The bare git repository behind each repository of the stand-in."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

# A file's new content. None deletes it, and a pair gives its git mode: ("120000", target) is a symlink.
Files = Mapping[str, str | bytes | tuple[str, str] | None]


@dataclass
class Git:
    path: Path

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        # The user's own configuration (signing, hooks, line endings) must not change what is stored.
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(self.path)}
        return subprocess.run(["git", *args], input=stdin, env=env, capture_output=True, check=True).stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.run(*args, stdin=stdin).decode(errors="replace").strip()

    def create(self, branch: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self.run("init", "--bare", "--quiet", "--template=", f"--initial-branch={branch}")

    def resolve(self, revision: str) -> str | None:
        try:
            return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        except subprocess.CalledProcessError:
            return None

    def commit(
        self, files: Files, *, message: str, branch: str, parent: str | None, author: str, at: datetime | None
    ) -> str:
        when = int((at or datetime.now(UTC)).timestamp())
        stream = f"commit refs/heads/{branch}\nmark :1\ncommitter {author} <{author}@example.invalid> {when} +0000\n"
        parts = [stream.encode(), _data(message), f"from {parent}\n".encode() if parent else b""]
        for path, content in files.items():
            if content is None:
                parts.append(f"D {path}\n".encode())
            else:
                mode, data = content if isinstance(content, tuple) else ("100644", content)
                parts += [f"M {mode} inline {path}\n".encode(), _data(data)]
        return self.text("fast-import", "--quiet", "--force", stdin=b"".join(parts) + b"\nget-mark :1\n")


def _data(content: str | bytes) -> bytes:
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%b\n" % (len(raw), raw)
