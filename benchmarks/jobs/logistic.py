from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.timing import LESSON, SWEEP, TENFOLD, UPLOAD, Job
from mlalgos import LogisticRegression, PolynomialFeatures, Scaler
from mlalgos.features import with_ones
from mlalgos.logistic import cost, one_vs_all
from mlalgos.logistic_paths import along_lambda

NEWTON, BOTH = ["newton-cholesky"], ["newton-cholesky", "lbfgs"]
LAMBDAS = np.geomspace(1000, 1e-3, 13)


def bundled(name):
    table = pd.read_csv(Path(__file__).parents[2] / "sample_data" / f"{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]


def tables(size):
    """With each, the solvers of scikit-learn that reach the optimum on it and might be quickest."""
    if size == LESSON:
        X, y = bundled("tumours")
        yield "logistic", "tumours, 300 × 2", X[:300, :2], y[:300], BOTH
        yield "logistic, unscaled", "tumours, 569 × 30", X, y, NEWTON
        yield "one-vs-all", "wines, 178 × 13", *bundled("wines"), NEWTON
        return
    rng, m = np.random.default_rng(0), {UPLOAD: 50_000, TENFOLD: 500_000}[size]
    X = rng.normal(size=(m, 30)) + rng.normal(size=(m, 1))
    y = (X @ rng.normal(size=30) / 2 + rng.logistic(size=m) > 0).astype(int)
    yield "logistic", f"{m:,} × 30", X, y, BOTH
    yield "logistic, unscaled", f"{m:,} × 30", (X + 3) * 10.0 ** rng.uniform(-1, 2, 30), y, NEWTON
    if size == UPLOAD:
        yield "one-vs-all", "digits, 1,797 × 64", *bundled("digits"), NEWTON


def as_low(X, y, ours, theirs):
    """Both are at the optimum: the two costs agree to a part in ten thousand, and ours is not the higher."""
    theta = np.array([np.append(each.intercept_, each.coef_) for each in getattr(theirs, "estimators_", [theirs])])
    J = cost(theta, with_ones(X), one_vs_all(y, y.max() + 1)[-len(theta) :], lam=1)
    return J * (1 - 1e-4) <= ours.cost_ <= J * (1 + 1e-9)


def their_path(X, y):
    """Each fit starts from the last, as ours do."""
    model = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-6, warm_start=True)
    return [np.append(model.set_params(alpha=lam).fit(X, y).intercept_, model.coef_) for lam in LAMBDAS]


def path_as_low(X, y, ours, theirs):
    J = partial(cost, X=with_ones(X), y=y)
    return all(J(a, lam=lam) <= J(b, lam=lam) * (1 + 1e-8) for a, b, lam in zip(ours, theirs, LAMBDAS, strict=True))


def jobs(size):
    for name, data, X, y, solvers in tables(size):
        peers = [linear_model.LogisticRegression(solver=solver, tol=1e-5) for solver in solvers]
        fits = [partial((OneVsRestClassifier(peer) if y.max() > 1 else peer).fit, X, y) for peer in peers]
        yield Job(name, size, data, partial(LogisticRegression().fit, X, y), fits, partial(as_low, X, y))
    if size != TENFOLD:
        _, data, X, y, _ = next(tables(size))
        if size == LESSON:
            X, data = PolynomialFeatures(degree=4).fit_transform(Scaler().fit_transform(X)), f"{data}, to degree 4"
        ours = partial(along_lambda, with_ones(X), y.astype(float), LAMBDAS)
        theirs, same = [partial(their_path, X, y)], partial(path_as_low, X, y)
        yield Job(f"logistic at {len(LAMBDAS)} values of λ", size, data, ours, theirs, same, SWEEP)
