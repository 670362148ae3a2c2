"""scikit-learn updates after every example, in compiled code. We are timed both that way and in mini-batches."""

import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor

from benchmarks.timing import LESSON, SINGLY, TENFOLD, UPLOAD, Job
from mlalgos import StochasticLinearRegression, StochasticLogisticRegression, linear, logistic
from mlalgos.features import with_ones

ONCE = {"penalty": None, "max_iter": 1, "tol": None, "shuffle": False, "learning_rate": "constant"}
MODELS = {
    "linear": (StochasticLinearRegression, partial(SGDRegressor, **ONCE), linear.cost, 2e-4),
    "logistic": (StochasticLogisticRegression, partial(SGDClassifier, loss="log_loss", **ONCE), logistic.cost, 1e-3),
}
SHAPES = {LESSON: (300, 10, 100), UPLOAD: (50_000, 250, 1000), TENFOLD: (500_000, 250, 1000)}  # m, a batch, a piece


def as_low(cost, X, y, ours, theirs):
    """Our J is at most a thousandth above theirs."""
    design = with_ones(X)
    return cost(ours.theta_, design, y) <= 1.001 * cost(np.append(theirs.intercept_, theirs.coef_), design, y)


def streamed(make, X, y, piece, **first):
    model = make()
    for start in range(0, len(X), piece):
        model.partial_fit(X[start : start + piece], y[start : start + piece], **first)
    return model


def jobs(size):
    warnings.filterwarnings("ignore", ".*had not converged")  # one pass is all that is asked for
    rng, (m, b, piece) = np.random.default_rng(0), SHAPES[size]
    X, data = rng.normal(size=(m, 30)), f"{m:,} × 30"
    z = X @ rng.normal(size=30) / 4
    targets = {"linear": z + rng.normal(size=m), "logistic": (z + rng.logistic(size=m) > 0).astype(float)}
    for name, (Ours, Theirs, cost, alpha) in MODELS.items():
        # The same order and step for each example on both sides. A batch takes a mean, so its α is b times as large.
        y, ours, theirs = (
            targets[name],
            partial(Ours, lam=0, n_steps=1, decay=0, shuffle=False),
            partial(Theirs, eta0=alpha),
        )
        batched, single = partial(ours, batch_size=b, learning_rate=b * alpha), ours(batch_size=1, learning_rate=alpha)
        peers, good = [partial(theirs().fit, X, y)], partial(as_low, cost, X, y)
        yield Job(f"{name}, a pass in mini-batches", size, f"{data}, by {b}", partial(batched().fit, X, y), peers, good)
        yield Job(f"{name}, a pass {SINGLY}", size, data, partial(single.fit, X, y), peers, good)
        first = {"classes": [0, 1]} if name == "logistic" else {}
        stream, *peers = (partial(streamed, make, X, y, piece, **first) for make in (batched, theirs))
        yield Job(f"{name}, a stream", size, f"{data}, in pieces of {piece:,}", stream, peers, good)
