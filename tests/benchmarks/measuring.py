"""Clocks, and rows of a Markdown table."""

import resource
import statistics
import time
from contextlib import contextmanager
from types import SimpleNamespace


def cpu_seconds():
    """This process's, and those of its children that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@contextmanager
def stopwatch():
    """Afterwards, what it yields has `wall` and `cpu`, in seconds."""
    spent, wall, cpu = SimpleNamespace(), time.perf_counter(), cpu_seconds()
    yield spent
    spent.wall, spent.cpu = time.perf_counter() - wall, cpu_seconds() - cpu


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*names):
    print()
    row(*names)
    row(*["---"] * len(names))
