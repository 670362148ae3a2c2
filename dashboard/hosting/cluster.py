"""The workers that every visitor shares: a few threads, or the Dask cluster that the host names.

Threads cost no memory and import nothing. A worker process would start by running the whole app again.
"""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

from cachetools import TTLCache, cached

from mlalgos.workers import WorkerError, Workers

VARIABLE = "MLALGOS_DASK_SCHEDULER"  # only the host can set it: no control or link holds an address
MOST_WORKERS = 4
CONNECT_SECONDS = 3

THREADS = [ThreadPoolExecutor(1, "map-reduce") for _ in range(MOST_WORKERS)]  # each starts when it is first used
TURN = Lock()  # one run at a time, which bounds the memory and keeps the timelines apart
CLIENTS: dict[str, Any] = {}


class Status(NamedTuple):
    workers: tuple[str, ...] = ()  # of the Dask cluster, if there is one
    problem: str = ""


def address() -> str:
    return os.environ.get(VARIABLE, "").strip()


def connect(scheduler: str) -> Any:
    """Raises WorkerError. Visitors read it, so the address goes only to the log."""
    try:
        from distributed import Client
    except ImportError:
        raise WorkerError(f"{VARIABLE} is set, but Dask is missing. The host should install mlalgos[dask].") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        logging.getLogger(__name__).warning("The Dask scheduler at %s did not answer: %s", scheduler, error)
        raise WorkerError(
            f"The Dask scheduler cannot be reached. The host should start it, or unset {VARIABLE}."
        ) from None


@cached(TTLCache(2, ttl=15), key=address)
def look() -> Status:
    scheduler = address()
    try:
        if scheduler in CLIENTS and CLIENTS[scheduler].status != "running":
            CLIENTS.pop(scheduler).close()
        if scheduler not in CLIENTS:
            CLIENTS[scheduler] = connect(scheduler)
        workers = tuple(sorted(CLIENTS[scheduler].nthreads()))
    except WorkerError as error:
        return Status(problem=str(error))
    except OSError:
        return Status(problem="The Dask scheduler has stopped answering. The host should start it again.")
    return Status(workers, "" if workers else "The Dask cluster has no workers. The host should start some.")


def status() -> Status:
    """It is remembered for a while, so that a whole class waits for an absent scheduler only once."""
    if not address():
        return Status()
    with TURN:
        return look()


@contextmanager
def local_workers() -> Iterator[Workers]:
    with TURN:
        yield THREADS


@contextmanager
def dask_workers() -> Iterator[Workers]:
    with TURN:
        if problem := look().problem:
            raise WorkerError(problem)
        yield CLIENTS[address()]
