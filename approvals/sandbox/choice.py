"""Which sandbox works here, or exactly what to do to get one."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from approvals.sandbox.base import Sandbox
from approvals.sandbox.bubblewrap import Bubblewrap
from approvals.sandbox.container import Container
from approvals.sandbox.job import Job, Limits
from memory.errors import SetupError

APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_proven: set[tuple[str, str]] = set()


class NoSandbox(SetupError):
    pass


def sandbox_find(*, image: str = "", language: str = "python") -> Sandbox:
    """The first sandbox that really runs a command. A repository's own `image` needs a container engine."""
    chosen = settings.SANDBOX.strip()
    if chosen == "none":
        raise NoSandbox("No script can run: GARDENER_SANDBOX is none. Remove that setting to use a sandbox.")
    names = ["bubblewrap", "podman", "docker"] if chosen in ("auto", "") else [chosen]
    if image:
        names = [name for name in names if name != "bubblewrap"] or ["podman", "docker"]
    candidates = {name: _make(name, image or settings.SANDBOX_IMAGES[_use(language)]) for name in names}
    for name, sandbox in candidates.items():
        if (name, sandbox.identity()) in _proven:
            return sandbox
    problems = []
    for name, sandbox in candidates.items():
        if shutil.which("bwrap" if name == "bubblewrap" else name.split()[0]):
            if not (problem := _probe(sandbox)):
                _proven.add((name, sandbox.identity()))
                return sandbox
            problems.append(f"{sandbox.name} cannot start ({problem}). {_fix(sandbox)}")
    raise NoSandbox(f"No working sandbox, so no script can run. {' '.join(problems) or _install(names)}")


def _use(language: str) -> str:
    return "node" if language == "node" else "python"


def _make(name: str, image: str) -> Sandbox:
    if name == "bubblewrap":
        return Bubblewrap(private=(settings.HOME, Path.home()))
    if Path(name.split()[0]).name not in ("podman", "docker"):
        raise NoSandbox(f"GARDENER_SANDBOX is {name!r}. Set it to auto, bubblewrap, podman, docker or none.")
    return Container(engine=name, image=image, network_image=settings.SANDBOX_IMAGES["network"])


def _probe(sandbox: Sandbox) -> str:
    with tempfile.NamedTemporaryFile() as empty_archive:
        empty_archive.truncate(10240)
        # The first start of a container downloads its image.
        finished = sandbox.run(Job(Path(empty_archive.name), sandbox.probe, limits=Limits(seconds=600)))
    return "" if finished.ok else finished.problem.removeprefix("the sandbox failed: ") or finished.output.strip()


def _install(names: list[str]) -> str:
    if sys.platform == "darwin":
        return "Run: brew install podman && podman machine init --now"
    program = Path(names[0].split()[0]).name
    return f"Run: sudo apt install {'docker.io' if program == 'docker' else program}"


def _fix(sandbox: Sandbox) -> str:
    if isinstance(sandbox, Container):
        return (
            f"Make `{' '.join(sandbox.engine)} run --rm --memory=1g {sandbox.image} true` work for this user, with no "
            "warning. Without root, that takes cgroup v2 and a systemd session (`sudo loginctl enable-linger USER`)."
        )
    with suppress(OSError):
        if APPARMOR.read_text().strip() == "1":
            return (
                "AppArmor restricts user namespaces. Run `sudo apt install podman`, "
                "or `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
            )
    also = " As root it also needs CAP_SYS_ADMIN; an ordinary user does not." if os.geteuid() == 0 else ""
    return (
        "It needs version 0.8 or later and user namespaces: run `sudo sysctl user.max_user_namespaces=15000`, "
        f"or inside Docker start the container with `--privileged`.{also}"
    )
