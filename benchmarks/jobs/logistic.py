from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier

from mlalgos.features import with_ones
from mlalgos.logistic import LogisticRegression, cost, one_vs_all


def bundled(name):
    table = pd.read_csv(Path(__file__).parents[2] / "sample_data" / f"{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]


def tables():
    """With each, the solvers of scikit-learn that reach the optimum on it and might be quickest."""
    X, y = bundled("tumours")
    yield "logistic", "tumours, 300 × 2", X[:300, :2], y[:300], ["newton-cholesky", "lbfgs"]
    yield "logistic", "tumours, 569 × 30", X, y, ["newton-cholesky"]
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 30)) + rng.normal(size=(50_000, 1))
    y = (X @ rng.normal(size=30) / 2 + rng.logistic(size=50_000) > 0).astype(int)
    yield "logistic, scaled", "50,000 × 30", X, y, ["newton-cholesky", "lbfgs"]
    yield "logistic, unscaled", "50,000 × 30", (X + 3) * 10.0 ** rng.uniform(-1, 2, 30), y, ["newton-cholesky"]
    yield "one-vs-all", "digits, 1,797 × 64", *bundled("digits"), ["newton-cholesky"]


def as_low(X, y, ours, theirs):
    """Both are at the optimum: the two costs agree to a part in ten thousand, and ours is not the higher."""
    theta = np.array([np.append(each.intercept_, each.coef_) for each in getattr(theirs, "estimators_", [theirs])])
    J = cost(theta, with_ones(X), one_vs_all(y, y.max() + 1)[-len(theta) :], lam=1)
    return J * (1 - 1e-4) <= ours.cost_ <= J * (1 + 1e-9)


def jobs():
    for name, size, X, y, solvers in tables():
        peers = [linear_model.LogisticRegression(solver=solver, tol=1e-5) for solver in solvers]
        fits = [partial((OneVsRestClassifier(peer) if y.max() > 1 else peer).fit, X, y) for peer in peers]
        yield name, size, partial(LogisticRegression().fit, X, y), fits, partial(as_low, X, y)
