from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import linear_model, preprocessing

from benchmarks.timing import LESSON, TENFOLD, UPLOAD, Job
from mlalgos import LinearRegression, PolynomialFeatures, Scaler

DATA = Path(__file__).parents[2] / "sample_data"


def tables(size):
    if size == LESSON:
        houses = pd.read_csv(DATA / "ames.csv", dtype=float).to_numpy()
        yield "Ames, 300 × 7", houses[:300, :-1], houses[:300, -1]
    if size == UPLOAD:
        sensors = pd.read_csv(next(DATA.glob("shuttle.csv*"))).iloc[:, :9].to_numpy(float)
        yield f"Shuttle, {len(sensors):,} × 8", sensors[:, 1:], sensors[:, 0]
    rng, m = np.random.default_rng(0), {LESSON: 300, UPLOAD: 50_000, TENFOLD: 500_000}[size]
    X = (rng.normal(size=(m, 30)) + rng.normal(size=(m, 1)) + 3) * 10.0 ** rng.uniform(-1, 2, 30)
    yield f"{m:,} × 30", X, X @ rng.normal(size=30) + rng.normal(size=m)


def as_close(X, y, ours, theirs):
    return ours.score(X, y) >= theirs.score(X, y) - 1e-12


def same_theta(ours, theirs):
    return np.allclose(ours.theta_[1:], theirs.coef_, rtol=1e-6)


def jobs(size):
    for data, X, y in tables(size):
        for name, lam, peers in [
            ("least squares", 0, [linear_model.Ridge(0), linear_model.LinearRegression(tol=1e-15)]),
            ("with λ = 1", 1, [linear_model.Ridge(1)]),
        ]:
            fits = [partial(peer.fit, X, y) for peer in peers]
            yield Job(name, size, data, partial(LinearRegression(lam=lam).fit, X, y), fits, same_theta)
        twice = np.column_stack([X, X[:, 0]])
        ours, theirs = (partial(fit, twice, y) for fit in (LinearRegression().fit, linear_model.LinearRegression().fit))
        yield Job("least squares, a column twice", size, data, ours, [theirs], partial(as_close, twice, y))
        theirs = partial(preprocessing.StandardScaler().fit_transform, X)
        yield Job("scaling", size, data, partial(Scaler().fit_transform, X), [theirs], np.allclose)
        few = np.ascontiguousarray(X[:, :4])
        peers = [preprocessing.PolynomialFeatures(3, include_bias=False, order=order) for order in "CF"]
        ours = partial(PolynomialFeatures(degree=3).fit_transform, few)
        theirs = [partial(peer.fit_transform, few) for peer in peers]
        yield Job("cubic terms of 4 columns", size, data, ours, theirs, np.allclose)
