"""Our estimators beside their quickest peer, on one thread: python -m benchmarks.library [FAMILY…] [--sizes …]

Each module in jobs/ is a family. Each job checks, in the same run, that our result is as good as the peer's.
"""

import argparse
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.timing import FIT, SIZES, SWEEP, compare

FAMILIES = sorted(path.stem for path in Path(__file__).with_name("jobs").glob("*.py"))


def times_as_fast(ratio):
    return f"{ratio:.{1 if ratio > 0.1 else 2}f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options, ratios = parser.parse_args(), defaultdict(list)
    by_job = defaultdict(lambda: defaultdict(list))
    print("| job | size | data | ours, ms | peer, ms | ratio |\n|---|---|---|--:|--:|--:|")
    for family in options.families:
        jobs = import_module(f"benchmarks.jobs.{family}").jobs
        with threadpool_limits(1):
            for job in (job for size in options.sizes for job in jobs(size)):
                ours, theirs = compare(job)
                ratios[job.kind, job.size].append(theirs / ours)
                by_job[job.name][job.size].append(times_as_fast(theirs / ours))
                cells = job.name, job.size, job.data, f"{1000 * ours:.2f}", f"{1000 * theirs:.2f}"
                print(f"| {' | '.join(cells)} | {times_as_fast(theirs / ours)} |", flush=True)
    print(f"\n| job | {' | '.join(SIZES)} |\n|---|--:|--:|--:|")
    for name, by_size in by_job.items():
        print(f"| {name} | {' | '.join(', '.join(by_size[size]) for size in SIZES)} |")
    print()
    for kind, size in ((kind, size) for kind in (FIT, SWEEP) for size in SIZES if ratios[kind, size]):
        found = ratios[kind, size]
        print(f"Geometric mean of {len(found)} {kind}s at {size} size: {times_as_fast(geometric_mean(found))}")


if __name__ == "__main__":
    main()
