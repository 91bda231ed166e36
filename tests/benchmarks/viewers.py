"""An output line's way to 50 viewers, beside its way to one: python -m tests.benchmarks.viewers

Timed from just before a worker's commit until each websocket client, signed in as its own member, has the line.
The server is another process. The clients are not browsers, so drawing the line is left out.
"""

import asyncio
import json
import random
import statistics
import time

from websockets.asyncio.client import connect

from tests.benchmarks.installation import github_running
from tests.benchmarks.measuring import heading, p95, row
from tests.support.browser import session_key, site_running

LINES = 200


async def delays_measure(url, run, sessions):
    from gardener.runs.services import step_add

    def write():
        pauses = random.Random(0)
        for _ in range(LINES):
            time.sleep(pauses.uniform(0.02, 0.08))
            step_add(run.pk, "output", str(time.perf_counter()))

    async def watch(socket):
        delays = []
        async with socket:
            while len(delays) < LINES:
                steps = json.loads(await socket.recv())["steps"]
                delays += [(time.perf_counter() - float(step["output"])) * 1000 for step in steps]
        return delays

    address = f"ws{url[4:]}/live/runs/{run.pk}/"
    cookies = [{"Cookie": f"sessionid={key}"} for key in sessions]
    sockets = [await connect(address, origin=url, additional_headers=cookie, proxy=None) for cookie in cookies]
    _, *seen = await asyncio.gather(asyncio.to_thread(write), *map(watch, sockets))
    return [delay for delays in seen for delay in delays]


def main():
    with github_running(), site_running() as url:
        from django.contrib.auth.models import User

        from memory.models import Repository

        repository = Repository.objects.create(full_name="acme/widgets")
        members = [repository.members.create(user=User.objects.create_user(f"viewer-{n}")) for n in range(50)]
        sessions = [session_key(member.user) for member in members]
        heading("viewers", "median ms", "p95 ms (target 50)")
        for count in (1, 50):
            delays = asyncio.run(delays_measure(url, repository.runs.create(kind="triage"), sessions[:count]))
            row(count, f"{statistics.median(delays):.0f}", f"{p95(delays):.0f}")


if __name__ == "__main__":
    main()
