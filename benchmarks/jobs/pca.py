from functools import partial

import numpy as np
from sklearn import decomposition

from benchmarks.timing import LESSON, TENFOLD, UPLOAD, Job
from dashboard.intake.datasets import bundled
from mlalgos.pca import PCA


def tables(size):
    """With k, and the peer's solvers that could be the quickest."""

    def real(name):
        return np.ascontiguousarray(bundled(name).table, float)

    if size == LESSON:
        yield "tumours, 300 × 30", real("tumours")[:300], 2, ["covariance_eigh", "full"]
        yield "digits, 1,797 × 64", real("digits"), 40, ["covariance_eigh"]
        yield "genes, 189 × 500", real("genes"), 10, ["full", "randomized", "arpack"]
        return
    if size == UPLOAD:
        yield "Shuttle, 30,000 × 9", real("shuttle"), 3, ["covariance_eigh"]
    rng, m = np.random.default_rng(0), {UPLOAD: 50_000, TENFOLD: 500_000}[size]
    yield f"{m:,} × 40", rng.normal(size=(m, 40)) @ rng.normal(size=(40, 40)), 10, ["covariance_eigh"]


def as_good(ours, theirs):
    return ours.variance_retained_ >= theirs.explained_variance_ratio_.sum() - 1e-9


def jobs(size):
    for data, X, k, solvers in tables(size):
        peers = [partial(decomposition.PCA(k, svd_solver=name, random_state=0).fit, X) for name in solvers]
        yield Job("PCA", size, f"{data}, k = {k}", partial(PCA(k=k).fit, X), peers, as_good)
