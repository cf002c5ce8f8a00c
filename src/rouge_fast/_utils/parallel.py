"""Runs chunks of work that release the GIL on several threads.

Threads are started for each call. A kept pool would be quicker to wake, but would hang in a
forked child.
"""

import os
import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from rouge_fast._utils.arguments import as_integer
from rouge_fast._utils.errors import InputError

Result = TypeVar("Result")
Task = Callable[[int, int, list[BaseException]], Result]

_NANOSECONDS_PER_THREAD = 500_000  # less work does not pay for starting one
_CHUNKS_PER_THREAD = 32


def count_cpus() -> int:
    """Return the number of usable CPUs. Python's own setting overrides it, on every version."""
    setting = str(sys._xoptions.get("cpu_count") or os.environ.get("PYTHON_CPU_COUNT", ""))
    if setting.isdecimal() and int(setting):
        return int(setting)
    if sys.platform == "linux":
        from rouge_fast._utils.machine import cpu_quota

        return min(len(os.sched_getaffinity(0)), cpu_quota() or sys.maxsize)
    return os.cpu_count() or 1


def count_workers(workers: int) -> int:
    """Check a `workers` argument, and turn -1 into the number of usable CPUs."""
    workers = as_integer(workers, "workers")
    if workers == -1:
        return count_cpus()
    if workers < 1:
        problem = f"workers must be at least 1, or -1 for every CPU, not {workers}"
        raise InputError(problem, option="workers")
    return workers


def run_chunks(task: Task[Result], count: int, workers: int, nanoseconds: float) -> list[Result]:
    """Call ``task(start, stop, failures)`` on chunks of ``range(count)``, and return the results.

    `nanoseconds` is a rough guess at the whole work. The task passes `failures` to the core,
    which stops once that list is not empty. The calling thread works too, so it sees Ctrl-C.
    """
    n_threads = min(count_workers(workers), count, 1 + int(nanoseconds / _NANOSECONDS_PER_THREAD))
    if n_threads <= 1:
        return [task(0, count, [])]
    import threading

    size = -(-count // (n_threads * _CHUNKS_PER_THREAD))
    starts = range(0, count, size)
    waiting = list(reversed(starts))
    results: dict[int, Result] = {}
    failures: list[BaseException] = []

    def work() -> None:
        try:
            while not failures:
                try:
                    start = waiting.pop()
                except IndexError:
                    return
                results[start] = task(start, min(start + size, count), failures)
        except BaseException as error:
            failures.append(error)

    threads: list[threading.Thread] = []
    try:
        while len(threads) < n_threads - 1 and waiting and not failures:
            thread = threading.Thread(None, copy_context().run, "rouge-fast", [work], daemon=True)
            try:
                thread.start()
            except RuntimeError:  # the system allows no more threads, so the others do the work
                break
            threads.append(thread)
        work()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.05)  # an endless wait cannot be interrupted on Windows
    except BaseException as error:
        failures.insert(0, error)
        for thread in threads:
            thread.join()
    if failures:
        try:
            raise next((e for e in failures if not isinstance(e, Exception)), failures[0])
        finally:
            # Their tracebacks lead back to this list, a cycle that would keep the batch in memory.
            failures[:] = [InterruptedError()]
    return [results[start] for start in starts]
