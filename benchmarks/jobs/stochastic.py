"""scikit-learn updates after every example, in compiled code. We are timed both that way and in mini-batches."""

import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor

from mlalgos import linear, logistic
from mlalgos.features import with_ones
from mlalgos.sgd import StochasticLinearRegression, StochasticLogisticRegression


def as_low(cost, X, y, ours, theirs):
    """Our J is at most a thousandth above theirs."""
    return cost(ours.theta_, with_ones(X), y) <= 1.001 * cost(
        np.append(theirs.intercept_, theirs.coef_), with_ones(X), y
    )


def streamed(make, X, y, **first):
    model = make()
    for start in range(0, len(X), 1000):
        model.partial_fit(X[start : start + 1000], y[start : start + 1000], **first)
    return model


def jobs():
    warnings.filterwarnings("ignore", ".*had not converged")  # one pass is all that is asked for
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 30))
    z = X @ rng.normal(size=30) / 4
    once = {"penalty": None, "max_iter": 1, "tol": None, "shuffle": False, "learning_rate": "constant"}
    families = [
        (
            "linear",
            StochasticLinearRegression,
            partial(SGDRegressor, **once),
            linear.cost,
            z + rng.normal(size=len(z)),
            2e-4,
        ),
        (
            "logistic",
            StochasticLogisticRegression,
            partial(SGDClassifier, loss="log_loss", **once),
            logistic.cost,
            (z + rng.logistic(size=len(z)) > 0).astype(float),
            1e-3,
        ),
    ]
    for name, Ours, Theirs, cost, y, alpha in families:
        # The same order and step for each example on both sides. A batch takes a mean, so its α is b times as large.
        ours, theirs = partial(Ours, lam=0, n_steps=1, decay=0, shuffle=False), partial(Theirs, eta0=alpha)
        batched, good = partial(ours, batch_size=250, learning_rate=250 * alpha), partial(as_low, cost, X, y)
        single, peer = ours(batch_size=1, learning_rate=alpha), [partial(theirs().fit, X, y)]
        first = {"classes": [0, 1]} if name == "logistic" else {}
        yield f"{name}, a pass in batches of 250", "50,000 × 30", partial(batched().fit, X, y), peer, good
        yield f"{name}, a pass one example at a time", "50,000 × 30", partial(single.fit, X, y), peer, good
        streams = [partial(streamed, make, X, y, **first) for make in (batched, theirs)]
        yield f"{name}, a stream in batches of 250", "50 × 1,000 × 30", streams[0], streams[1:], good
