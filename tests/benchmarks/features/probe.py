"""Runs a module as `python -m` would, and reports on each request and on the whole process.

python -m tests.benchmarks.features.probe REPORTS MODULE [ARGUMENT ...]
"""

import atexit
import json
import runpy
import sys
import time
from pathlib import Path

from django.core.signals import request_finished, request_started
from django.db.backends.signals import connection_created

from tests.benchmarks.measuring import cpu_seconds

_, reports, module, *arguments = sys.argv
used = {"cpu": 0, "queries": 0, "lock": 0}


def begin(**_):
    used.update(cpu=cpu_seconds() * 1000, queries=0, lock=0)


def report(**_):
    with Path(reports).open("a") as file:
        print(json.dumps(used | {"cpu": cpu_seconds() * 1000 - used["cpu"]}), file=file)


def watch(connection, **_):
    began, commit = 0, connection.commit

    def execute(run, sql, *rest):
        nonlocal began
        used["queries"] += 1
        result = run(sql, *rest)
        if sql.startswith("BEGIN"):
            began = time.thread_time()
        return result

    def timed_commit():
        commit()
        used["lock"] = max(used["lock"], (time.thread_time() - began) * 1000)

    if not connection.execute_wrappers:
        connection.execute_wrappers.append(execute)
        connection.commit = timed_commit


connection_created.connect(watch)
request_started.connect(begin)
request_finished.connect(report)
atexit.register(report)
sys.argv = [module, *arguments]
runpy.run_module(module, run_name="__main__", alter_sys=True)
