"""Our estimators beside their quickest peer, on one thread: python -m benchmarks.library [FAMILY…] [--sizes …]

Each module in jobs/ is a family. Each job checks, in the same run, that our result is as good as the peer's.
"""

import argparse
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.timing import FIT, SINGLY, SIZES, SWEEP, compare

FAMILIES = sorted(path.stem for path in Path(__file__).with_name("jobs").glob("*.py"))
MEANS = {
    "single fits": lambda job: job.kind == FIT,
    f"the same, without descent {SINGLY}": lambda job: job.kind == FIT and SINGLY not in job.name,
    "curves and sweeps": lambda job: job.kind == SWEEP,
}


def times_as_fast(ratio):
    return f"{ratio:.{1 if ratio > 0.1 else 2}f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options, ratios = parser.parse_args(), {name: defaultdict(list) for name in MEANS}
    by_job = defaultdict(lambda: defaultdict(list))
    print("| job | size | data | ours, ms | peer, ms | ratio |\n|---|---|---|--:|--:|--:|")
    for family in options.families:
        jobs = import_module(f"benchmarks.jobs.{family}").jobs
        with threadpool_limits(1):
            for job in (job for size in options.sizes for job in jobs(size)):
                ours, theirs = compare(job)
                for name in (name for name, counts in MEANS.items() if counts(job)):
                    ratios[name][job.size].append(theirs / ours)
                by_job[job.name][job.size].append(times_as_fast(theirs / ours))
                cells = job.name, job.size, job.data, f"{1000 * ours:.2f}", f"{1000 * theirs:.2f}"
                print(f"| {' | '.join(cells)} | {times_as_fast(theirs / ours)} |", flush=True)
    print(f"\n| job | {' | '.join(SIZES)} |\n|---|--:|--:|--:|")
    for name, by_size in by_job.items():
        print(f"| {name} | {' | '.join(', '.join(by_size[size]) for size in SIZES)} |")
    print(f"\n| geometric mean | {' | '.join(SIZES)} |\n|---|--:|--:|--:|")
    for name, by_size in ratios.items():
        means = (times_as_fast(geometric_mean(by_size[size])) if by_size[size] else "" for size in SIZES)
        print(f"| {name} | {' | '.join(means)} |")


if __name__ == "__main__":
    main()
