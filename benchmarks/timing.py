"""One job for us and for our peers, and the timing of it."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from time import process_time

LESSON, UPLOAD, TENFOLD = SIZES = ("lesson", "upload", "tenfold")
FIT, SWEEP, OTHER = "fit", "sweep", "other"
SINGLY = "one example at a time"  # the means are given both with and without jobs of this name


@dataclass(frozen=True)
class Job:
    """A FIT is one estimator's, and a SWEEP a curve of many. OTHER work, or another peer, stays out of the means."""

    name: str
    size: str  # one of SIZES
    data: str
    ours: Callable
    peers: list[Callable]
    as_good: Callable  # of our result and a peer's
    kind: str = FIT


def compare(job):
    """Median processor seconds of ours and of the quickest peer, taking turns."""
    calls = [job.ours, *job.peers]
    results, first = zip(*map(timed, calls), strict=True)
    assert all(job.as_good(results[0], theirs) for theirs in results[1:]), f"{job.name} is worse on {job.data}"
    times = [[seconds] for seconds in first]
    running = [k for k, seconds in enumerate(first) if k == 0 or seconds < 0.2 + 3 * min(first[1:])]
    round_takes = sum(first[k] for k in running)
    for _ in range(0 if round_takes > 5 else min(max(int(1 / round_takes), 2), 200)):
        for k in running:
            times[k].append(timed(calls[k])[1])
    return median(times[0]), min(map(median, times[1:]))


def timed(call):
    began = process_time()
    return call(), process_time() - began
