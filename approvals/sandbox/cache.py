"""This machine's trees and environments. Any of them can be made again, so the least recently used are dropped."""

import fcntl
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings

from approvals.sandbox.job import MB
from memory.errors import GardenerError

# Longer than any one job, so that nothing is removed from under a sandbox.
IN_USE_SECONDS = 20 * 60


def cache_folder() -> Path:
    return Path(settings.HOME, "sandbox")


def cache_get(name: str, make: Callable[[Path], object]) -> Path:
    """The entry of this name. `make` writes it at the path it is given, and it appears only once it is whole."""
    entry = cache_folder() / name
    with suppress(FileNotFoundError):
        os.utime(entry)
        return entry
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Two checks that need the same environment share one download.
    with entry.with_name(f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not entry.exists():
            with tempfile.TemporaryDirectory(prefix="unfinished-", dir=entry.parent) as scratch:
                make(draft := Path(scratch, name))
                draft.replace(entry)
        Path(lock.name).unlink(missing_ok=True)
    cache_prune()
    return entry


def cache_prune() -> int:
    """Bring the cache under its cap, and return the bytes freed."""
    entries = []
    for entry in cache_folder().glob("[!.]*"):
        with suppress(FileNotFoundError):
            entries.append((entry.stat().st_mtime, _size(entry), entry))
    excess, freed = sum(size for _, size, _ in entries) - settings.SANDBOX_CACHE_MB * MB, 0
    for used, size, entry in sorted(entries):
        if time.time() - used > IN_USE_SECONDS and (freed < excess or entry.name.startswith("unfinished-")):
            # Moved first, so that nobody finds half an environment.
            with tempfile.TemporaryDirectory(prefix="unfinished-", dir=entry.parent) as trash, suppress(OSError):
                entry.replace(Path(trash, "entry"))
                freed += size
    return freed


def _size(entry: Path) -> int:
    recorded = entry / "size"
    return int(recorded.read_text()) if recorded.exists() else entry.stat().st_size


def environment_unpack(archive: IO[bytes], entry: Path) -> None:
    """Unpack what a sandbox wrote into `entry`/files. Links are made last, so that nothing is written through one."""
    root = entry / "files"
    _folder(root)
    room = size = archive.seek(0, os.SEEK_END)
    archive.seek(0)
    links = []
    try:
        with tarfile.open(fileobj=archive, mode="r:") as tar:
            for member in tar:
                path, room = root / member.name, room - member.size
                if ".." in path.parts or not path.is_relative_to(root) or room < 0:
                    raise tarfile.TarError(f"{member.name!r} does not belong in it")
                if member.isdir():
                    _folder(path)
                elif member.issym():
                    links.append((path, member.linkname))
                elif member.isfile() and (content := tar.extractfile(member)):
                    with path.open("xb") as file:
                        shutil.copyfileobj(content, file)
                    path.chmod(0o755 if member.mode & 0o100 else 0o644)
                    # Python trusts compiled modules by their source's time.
                    os.utime(path, (member.mtime, member.mtime))
        for path, target in links:
            if path.parent.resolve().is_relative_to(root.resolve()):
                path.symlink_to(target)
    except (tarfile.TarError, OSError, OverflowError, RuntimeError, ValueError) as error:
        raise GardenerError(f"The environment could not be stored: {error}.") from None
    (entry / "size").write_text(str(size))


def _folder(path: Path) -> None:
    path.mkdir(parents=True, exist_ok=True)
    path.chmod(0o755)
