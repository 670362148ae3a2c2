import warnings
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification, make_moons
from sklearn.exceptions import ConvergenceWarning as TheirWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.timing import LESSON, TENFOLD, UPLOAD, Job
from mlalgos import ConvergenceWarning, NeuralNetwork, Scaler


def tables(size):
    """The layers, Adam's epochs and batch size, and L-BFGS's steps. Half of the rows are kept to check accuracy."""
    if size == LESSON:
        yield "moons, 300 × 2", (8, 8), 200, 30, 100, *make_moons(600, noise=0.2, random_state=0)
        X, y = load_breast_cancer(return_X_y=True)
        order = np.random.default_rng(0).permutation(len(y))[:568]
        yield "tumours, 284 × 30", (25,), 50, 30, 50, Scaler().fit_transform(X)[order], y[order]
    else:
        m, epochs, steps = {UPLOAD: (20_000, 20, 100), TENFOLD: (200_000, 3, 30)}[size]
        X, y = make_classification(2 * m, 30, n_informative=12, n_classes=4, random_state=0)
        yield f"{m:,} × 30", (64,), epochs, 200, steps, Scaler().fit_transform(X), y


def quietly(model, X, y):
    with warnings.catch_warnings():  # both sides stop after a set number of steps, and say so
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", TheirWarning)
        return model.fit(X, y)


def as_accurate(X, y, ours, theirs):
    return ours.score(X, y) >= theirs.score(X, y) - 0.01


def jobs(size):
    """The same layers, steps and batches on both sides, in float32."""
    for data, hidden, epochs, batch, searches, X, y in tables(size):
        (X, X_test), (y, y_test) = np.split(X.astype(np.float32), 2), np.split(y, 2)
        for name, solver, steps, rows in [("Adam", "adam", epochs, batch), ("L-BFGS", "lbfgs", searches, len(X))]:
            ours = NeuralNetwork(hidden=hidden, activation="relu", lam=0.1, tol=0, dtype="float32")
            ours.set_params(solver=solver, learning_rate=0.01, n_steps=steps, batch_size=rows)
            # Their penalty is divided by the size of the batch, and ours by m.
            theirs = MLPClassifier(hidden, alpha=0.1 * rows / len(X), tol=0, n_iter_no_change=steps, random_state=0)
            theirs.set_params(solver=solver, learning_rate_init=0.01, max_iter=steps, batch_size=rows)
            fits = [partial(quietly, model, X, y) for model in (ours, theirs)]
            yield Job(f"network, {name}", size, data, fits[0], fits[1:], partial(as_accurate, X_test, y_test))
