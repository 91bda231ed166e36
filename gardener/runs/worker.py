"""The worker process: Huey's threads, and a pass that finds whatever no message announced."""

import logging
import os
import signal
import socket
import time
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from gardener.runs.models import Worker
from gardener.runs.queue import huey_get, look_enqueue, stopping
from gardener.runs.registry import chore_kinds

logger = logging.getLogger(__name__)
PASS_SECONDS = 1.0
SEEN_EVERY = 3
GRACE_SECONDS = 10


def worker_run(*, parent: int | None = None) -> bool:
    """Work until SIGTERM or SIGINT, or until the process `parent` is gone. True if it should be started again."""
    chore_kinds()  # Load every app's jobs now, so that the first run does not wait for it.
    row = Worker.objects.create(host=socket.gethostname(), pid=os.getpid(), threads=settings.WORKER_THREADS)
    me = Worker.objects.filter(pk=row.pk, started_at=row.started_at)
    consumer = huey_get().create_consumer(
        workers=settings.WORKER_THREADS, periodic=False, initial_delay=0.01, max_delay=0.1, check_worker_health=False
    )
    threads = [thread for _, thread in consumer.worker_threads]
    for thread in threads:
        thread.start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())

    logger.info("Working with %s threads", len(threads))
    passes, restored = 0, False
    while not stopping.is_set() and parent in (None, os.getppid()):
        try:
            if passes % SEEN_EVERY == 0 and not me.update(seen_at=timezone.now()):
                logger.warning("A backup was restored; ending so as to start afresh")
                restored = True
                break
            look_enqueue()
        except Exception as error:
            logger.warning("The database is not answering: %s", error)
            connection.close()
        passes += 1
        time.sleep(PASS_SECONDS)

    stopping.set()
    consumer.stop_flag.set()
    with suppress(DatabaseError):
        me.delete()
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in threads:  # What does not finish in time is taken up again when its lease runs out.
        thread.join(max(0, deadline - time.monotonic()))
    return restored
