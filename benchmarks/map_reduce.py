"""Training on shards that the driver never loads: python -m benchmarks.map_reduce [rows]

The default of 20 million rows of 20 features needs 3.4 GB in the temporary folder, and about 4 GB of memory while the
workers hold them. Each run has a fresh driver, so that its peak memory is its own.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import perf_counter

import numpy as np
import psutil

from mlalgos import LinearRegression, LogisticRegression
from mlalgos.map_reduce import Sharded
from mlalgos.sharded_fit import fit_sharded
from mlalgos.workers import processes

FEATURES, SHARDS = 20, 40
MODELS = {"linear": LinearRegression, "logistic": LogisticRegression}


def write(folder, rows):
    """Made-up examples whose y is 0 or 1, which serves both models."""
    rng = np.random.default_rng(0)
    theta = rng.normal(size=FEATURES) / 3
    for k in range(SHARDS):
        X = rng.normal(size=(rows // SHARDS, FEATURES))
        np.save(folder / f"{k:02}.npy", np.column_stack([X, X @ theta + rng.logistic(size=len(X)) > 0]))


def read_everything(examples):
    """Next to no arithmetic, so the speed of this is the speed of the memory."""
    return float((examples[0] @ np.ones(FEATURES + 1)).sum())


def seconds(call, *arguments):
    began = perf_counter()
    return call(*arguments), perf_counter() - began


def drive(folder, count):
    me, done, sizes = psutil.Process(), Event(), []

    def watch():
        while not done.wait(0.02):
            sizes.append(me.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    found = {}
    with processes(count) as workers, Sharded(sorted(folder.iterdir()), workers) as data:
        for name, Model in MODELS.items():
            data.rounds.clear()
            model, taken = seconds(fit_sharded, Model(solver="lbfgs", tol=1e-6), data)
            found[name] = model, taken, median(each.seconds for each in data.rounds)
        reading = median(seconds(data.map, read_everything)[1] for _ in range(5))
    done.set()
    return found, max(sizes) / 1e6, data.m * (FEATURES + 1) * 8 / reading / 1e9


def main(rows):
    os.environ.update(dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    print("| rows | model | workers | fit, s | a gradient, s | speed-up | θ differs by | driver, MB | reading, GB/s |")
    print("|--:|---|--:|--:|--:|--:|--:|--:|--:|")
    for m in (rows // 10, rows):
        runs = {}
        with TemporaryDirectory() as folder:
            write(Path(folder), m)
            for count in (1, 2):
                with ProcessPoolExecutor(1, get_context("spawn")) as driver:
                    runs[count] = driver.submit(drive, Path(folder), count).result()
        for name in MODELS:
            alone, longest, _ = runs[1][0][name]
            for count, (found, memory, reading) in runs.items():
                model, taken, gradient = found[name]
                assert model.status_ == "converged"
                print(
                    f"| {m:,} | {name} | {count} | {taken:.2f} | {gradient:.3f} | {longest / taken:.2f}× | "
                    f"{np.abs(model.theta_ - alone.theta_).max():.0e} | {memory:.0f} | {reading:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000_000)
