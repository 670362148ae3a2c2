"""Where shards live and work is done: the standard library's executors, or a Dask cluster.

Both keep a loaded shard on its worker, and send it only a function to run. Dask is never imported here:
the caller makes the client.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from time import monotonic
from typing import Any
from uuid import uuid4

from mlalgos.arrays import InputError, require_number
from mlalgos.shards import Examples, Shard, load

type Workers = Sequence[Executor] | Any  # executors of one worker each, or a Dask client

KEPT: dict[str, Examples] = {}  # the shards that this process holds for an executor


class WorkerError(InputError):
    """The workers cannot be reached, or have stopped."""


@contextmanager
def threads(count: int) -> Iterator[list[Executor]]:
    """Workers that share this process. NumPy lets them compute at the same time."""
    require_number("The number of workers", count, least=1, whole=True)
    with ExitStack() as stack:
        yield [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(count)]


@contextmanager
def processes(count: int) -> Iterator[list[Executor]]:
    """Workers with memory of their own. Each imports your script, so guard it with `if __name__ == "__main__":`."""
    require_number("The number of workers", count, least=1, whole=True)
    with ExitStack() as stack:
        yield [stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for _ in range(count)]


def on_kept[T](task: Callable[[Examples], T], key: str, shard: tuple[Shard, str] | None) -> T:
    if shard:
        KEPT[key] = load(*shard)
    return task(KEPT[key])


def forget(key: str) -> None:
    KEPT.pop(key, None)


class OnExecutors:
    """A pool gives a task to whichever worker is free. So that shards stay put, each worker is a pool of its own."""

    def __init__(self, shards: Sequence[tuple[Shard, str]], executors: Sequence[Executor]) -> None:
        if not executors:
            raise WorkerError("There are no workers.")
        self.homes = {uuid4().hex: executors[k % len(executors)] for k in range(len(shards))}
        self.unloaded = dict(zip(self.homes, shards, strict=True))

    def map[T](self, task: Callable[[Examples], T]) -> list[T]:
        """The task's result on every shard, in order."""
        futures = []
        try:
            for key, home in self.homes.items():
                futures.append(home.submit(on_kept, task, key, self.unloaded.pop(key, None)))
            return [future.result() for future in futures]
        except BrokenExecutor as error:
            raise WorkerError(
                "A worker process stopped. It may have run out of memory, or the script may lack the guard "
                '`if __name__ == "__main__":`.'
            ) from error
        finally:
            for future in futures:
                future.cancel()  # after one has failed, the rest need not wait their turn

    def release(self) -> None:
        for key, home in self.homes.items():
            with suppress(RuntimeError):  # a worker that has stopped holds nothing
                home.submit(forget, key).result()


class OnDask:
    """Dask runs a task where its shard is, and loads the shard again elsewhere if that worker is lost."""

    patience = 10.0  # seconds to wait for a worker when there is none

    def __init__(self, shards: Sequence[tuple[Shard, str]], client: Any) -> None:
        self.client = client
        with self.reaching():
            homes = sorted(client.nthreads())
            if not homes:
                raise WorkerError("The Dask cluster has no workers. Start some with `dask worker`.")
            self.held = [
                client.submit(load, *shard, pure=False, workers=[homes[k % len(homes)]], allow_other_workers=True)
                for k, shard in enumerate(shards)
            ]

    def map[T](self, task: Callable[[Examples], T]) -> list[T]:
        """The task's result on every shard, in order."""
        with self.reaching():
            futures = self.client.map(task, self.held, pure=False)
            return [self.result(future) for future in futures]

    def result(self, future: Any) -> Any:
        """A shard may take as long as it needs, so long as there is a worker left to do it."""
        last_seen = monotonic()
        while monotonic() - last_seen < self.patience:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if self.client.nthreads():
                last_seen = monotonic()
        raise WorkerError(f"Every Dask worker has stopped, and none came back in {self.patience:g} seconds.")

    @contextmanager
    def reaching(self) -> Iterator[None]:
        lost = WorkerError("The Dask scheduler cannot be reached. Check that it is running, and connect again.")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:
            if self.client.status != "running" or isinstance(error, OSError | CancelledError):
                raise lost from error
            raise

    def release(self) -> None:
        self.held = []  # Dask frees a result once no future refers to it


def place(shards: Sequence[Shard], workers: Workers) -> OnExecutors | OnDask:
    named = [(each, f"Shard {k}" if callable(each) else f"Shard {k} ({each})") for k, each in enumerate(shards, 1)]
    if isinstance(workers, Sequence):
        return OnExecutors(named, workers)
    if hasattr(workers, "nthreads"):
        return OnDask(named, workers)
    raise InputError("workers must come from `threads` or `processes`, or be a Dask client.")
