"""Gardener's processes, each under the probe, and what one use of them cost."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests
from django.contrib.messages import ERROR
from django.contrib.messages.storage.cookie import CookieStorage, MessageSerializer
from django.core.signing import get_cookie_signer

from tests import ROOT
from tests.support.browser import eventually, free_port, listening

CSRF = "c" * 32


@dataclass
class Cost:
    ms: float
    cpu: float | None = None
    queries: int | None = None
    lock: float | None = None
    kb: float | None = None


def since(began):
    return (time.perf_counter() - began) * 1000


def median_of(trials, use):
    """The middle one by time. With two, the quicker, since the first may have had to load code."""
    return sorted((use() for _ in range(trials)), key=lambda cost: cost.ms)[(trials - 1) // 2]


@contextmanager
def probed(module, *arguments, **variables):
    """Yields the process, with `.report()` for its next report and `.said()` for its output. Ends it afterwards."""
    with tempfile.NamedTemporaryFile("r") as reports, tempfile.NamedTemporaryFile() as output:
        command = [sys.executable, "-m", f"{__package__}.probe", reports.name, module, *map(str, arguments)]
        with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, stdout=output, stderr=output) as process:
            process.report = lambda: json.loads(reports.readline() or eventually(reports.readline))
            process.said = lambda: Path(output.name).read_text()
            try:
                yield process
            finally:
                process.terminate()


def command_time(*arguments, status=0, saying="", **variables):
    began = time.perf_counter()
    with probed("gardener", *arguments, **variables) as process:
        process.wait()
        ms, said = since(began), process.said()
        assert process.returncode == status and saying in said, said[-2000:]
        return Cost(ms, kb=len(said) / 1000, **process.report())


def start_time(ready, *arguments, **variables):
    """For a command that goes on running: the time until `ready(process)`."""
    began = time.perf_counter()
    with probed("gardener", *arguments, **variables) as process:
        eventually(lambda: process.poll() is not None or ready(process), 300)
        assert process.poll() is None, process.said()
        return Cost(since(began))


@dataclass
class Site:
    url: str
    process: subprocess.Popen

    def time(self, method, path, *, session="", expect=(200,), headers=None, **options):
        cookies, headers = {"sessionid": session, "csrftoken": CSRF}, {"X-CSRFToken": CSRF} | (headers or {})
        with requests.Session() as client:
            client.trust_env, began = False, time.perf_counter()
            answer = client.request(
                method, self.url + path, headers=headers, cookies=cookies, allow_redirects=False, **options
            )
        cost = Cost(since(began), kb=len(answer.content) / 1000, **self.process.report())
        assert answer.status_code in expect, f"{answer.status_code} {answer.text[:300]} {self.process.said()[-2000:]}"
        assert not (refusal := refusal_in(answer)), refusal
        return cost


def refusal_in(answer):
    """A refused action is quick, and must not pass for the real one."""
    if answer.headers.get("Location", "").startswith(("/login/?", "/confirm/?")):
        return "It asked for a sign-in."
    if answer.text.startswith('{"error"'):
        return answer.text
    if flashed := answer.cookies.get("messages", "").strip('"'):
        messages = get_cookie_signer(CookieStorage.key_salt).unsign_object(flashed, MessageSerializer)
        return " ".join(str(message) for message in messages if message.level == ERROR)
    return ""


@contextmanager
def site_probed(**variables):
    """With no worker, so that what a form queues is not done while the next page is timed."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with probed("daphne", "-v0", "-p", port, "gardener.asgi:application", GARDENER_URL=url, **variables) as process:
        eventually(lambda: process.poll() is not None or listening(port))
        assert process.poll() is None, process.said()
        yield Site(url, process)
