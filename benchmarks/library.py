"""Our estimators beside scikit-learn's quickest option, on one thread: python -m benchmarks.library

Each job checks, in the same run, that our result is as good as theirs.
"""

import sys
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter

from threadpoolctl import threadpool_limits


def compare(ours, peers, as_good):
    """Median seconds of ours and of the quickest peer, taking turns."""
    calls = [ours, *peers]
    results = [call() for call in calls]
    assert all(as_good(results[0], theirs) for theirs in results[1:])
    times, deadline = [[] for _ in calls], perf_counter() + 1.5
    while len(times[0]) < 3 or (perf_counter() < deadline and len(times[0]) < 200):
        for call, record in zip(calls, times, strict=True):
            began = perf_counter()
            call()
            record.append(perf_counter() - began)
    return median(times[0]), min(map(median, times[1:]))


def main(families):
    """Each module in jobs/ yields (name, size, ours, peers, as_good). Name some to run only those."""
    print("| job | size | ours, ms | peer, ms | ratio |\n|---|---|--:|--:|--:|")
    for family in families or sorted(path.stem for path in Path(__file__).with_name("jobs").glob("*.py")):
        jobs = import_module(f"benchmarks.jobs.{family}").jobs
        with threadpool_limits(1):
            for name, size, *job in jobs():
                ours, theirs = compare(*job)
                ratio = f"{theirs / ours:.{1 if theirs > ours / 10 else 2}f}×"
                print(f"| {name} | {size} | {1000 * ours:.2f} | {1000 * theirs:.2f} | {ratio} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
