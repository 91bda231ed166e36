"""Podman or Docker: for hosts where bubblewrap cannot work, and repositories that name an image."""

import secrets
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

from approvals.sandbox.base import NOBODY, PROCESS_SLACK, Sandbox
from approvals.sandbox.job import Job, Limits
from approvals.sandbox.network import SLIRP_DNS, holder_wait, routes_apply, routes_script

RESOLVERS = r"$(sed -n 's/^nameserver \([0-9.]*\)$/\1/p' /etc/resolv.conf)"
PROXIES = [spell(f"{kind}_proxy") for kind in ("http", "https", "ftp", "all") for spell in (str.lower, str.upper)]


class Container(Sandbox):
    # Where a user has no control groups of their own, the engine ignores the caps on memory and processes.
    probe = f"""cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes 2>/dev/null | grep -qx {Limits.memory} ||
        {{ echo it cannot cap memory; exit 1; }}"""

    def __init__(self, *, engine: str, image: str, network_image: str) -> None:
        """`engine` is `podman` or `docker`, with any global options. `network_image` must hold `ip`."""
        self.engine, self.image, self.network_image = shlex.split(engine), image, network_image
        self.name = Path(self.engine[0]).name

    def identity(self) -> str:
        return f"{self.name} {self.image}"

    @contextmanager
    def start(self, job: Job, folder: Path, tree: IO[bytes]) -> Iterator[Popen[bytes]]:
        limits = job.limits
        mounts = {"/gardener": folder, "/env": job.environment, "/objects": job.objects}
        scratch = {path: f"rw,exec,nosuid,nodev,mode=1777,size={size}" for path, size in job.scratch().items()}
        del scratch["/dev/shm"]
        with ExitStack() as stack:
            network = stack.enter_context(self._network()) if job.network else "none"
            command = [
                *stack.enter_context(self._leashed(limits.processes + PROCESS_SLACK)),
                *(f"--network={network}", f"--user={NOBODY}:{NOBODY}", f"--shm-size={job.scratch()['/dev/shm']}"),
                *(f"--memory={limits.memory}", f"--memory-swap={limits.memory}"),
                *(f"--tmpfs={path}:{options}" for path, options in scratch.items()),
                *(f"--volume={source}:{target}:ro" for target, source in mounts.items() if source),
                *(f"--env={name}={value}" for name, value in job.variables.items()),
                *("--", self.image, "/gardener/enter.sh"),
            ]
            # When memory runs out, Podman leaves a file named `oom` in the folder where it was started.
            process = Popen(command, stdin=tree, stdout=PIPE, stderr=PIPE, process_group=0, cwd=folder.parent)
            yield stack.enter_context(process)

    @contextmanager
    def _leashed(self, processes: int, name: str = "") -> Iterator[list[str]]:
        """Yields a `run` command for a container that is removed when the context ends, or this process dies."""
        name = name or f"gardener-{secrets.token_hex(8)}"
        podman = self.name == "podman"
        remove = shlex.join([*self.engine, "rm", "--force", *(["--time=0"] if podman else []), name])
        # A container is the engine's child, not ours, so a helper waits for our end of this pipe to close.
        with Popen(["sh", "-c", f"cat; {remove}"], stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0):
            yield [
                *(*self.engine, "run", "--rm", "--interactive", f"--name={name}", "--entrypoint=sh", "--read-only"),
                *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none"),
                *("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096", "--ulimit=core=0:0"),
                f"--pids-limit={processes}",
                # Both engines would pass on the host's proxy, password included. Podman would add unsized folders.
                *(f"--env={name}=" for name in PROXIES),
                *(["--read-only-tmpfs=false", "--http-proxy=false", "--image-volume=ignore"] if podman else []),
            ]

    @contextmanager
    def _network(self) -> Iterator[str]:
        """A second container owns the network and closes its routes, so the job's needs no capability."""
        name = f"gardener-{secrets.token_hex(8)}"
        slirp = ["--network=slirp4netns:allow_host_loopback=false,enable_ipv6=false", f"--dns={SLIRP_DNS}"]
        options = slirp if self.name == "podman" else ["--sysctl=net.ipv6.conf.all.disable_ipv6=1"]
        with self._leashed(32, name) as run:
            command = [*run, "--cap-add=NET_ADMIN", *options, "--", self.network_image, "-c", "echo; exec cat"]
            with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as holder:
                holder_wait(holder, fix=f"Check that `{self.name} run {self.network_image}` works.")
                routes_apply([*self.engine, "exec", name, "sh", "-c", routes_script(resolvers=RESOLVERS)])
                yield f"container:{name}"
