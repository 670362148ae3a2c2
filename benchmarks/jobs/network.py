import warnings
from functools import partial

import numpy as np
from sklearn.datasets import make_classification, make_moons
from sklearn.exceptions import ConvergenceWarning as TheirWarning
from sklearn.neural_network import MLPClassifier

from mlalgos import ConvergenceWarning
from mlalgos.network import NeuralNetwork


def tables():
    """Each has twice the rows that are trained on. The rest are for the check on accuracy."""
    yield "300 × 2", (8, 8), 200, 30, *make_moons(600, noise=0.2, random_state=0)
    X, y = make_classification(40_000, 30, n_informative=12, n_classes=4, random_state=0)
    yield "20,000 × 30", (64,), 20, 200, (X - X.mean(axis=0)) / X.std(axis=0), y


def quietly(model, X, y):
    with warnings.catch_warnings():  # both sides stop after a set number of steps, and say so
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", TheirWarning)
        return model.fit(X, y)


def as_accurate(X, y, ours, theirs):
    return ours.score(X, y) >= theirs.score(X, y) - 0.01


def jobs():
    """The same layers, steps and batches on both sides, in float32."""
    for size, hidden, passes, batch, X, y in tables():
        (X, X_test), (y, y_test) = np.split(X.astype(np.float32), 2), np.split(y, 2)
        for name, solver, steps, rows in [("Adam", "adam", passes, batch), ("L-BFGS", "lbfgs", 100, len(X))]:
            ours = NeuralNetwork(hidden=hidden, activation="relu", lam=0.1, tol=0, dtype="float32")
            ours.set_params(solver=solver, learning_rate=0.01, n_steps=steps, batch_size=rows)
            # Their penalty is divided by the size of the batch, and ours by m.
            theirs = MLPClassifier(hidden, alpha=0.1 * rows / len(X), tol=0, n_iter_no_change=steps, random_state=0)
            theirs.set_params(solver=solver, learning_rate_init=0.01, max_iter=steps, batch_size=rows)
            fits = [partial(quietly, model, X, y) for model in (ours, theirs)]
            yield f"network, {name}", size, fits[0], fits[1:], partial(as_accurate, X_test, y_test)
