from functools import partial

import numpy as np
from sklearn import linear_model, model_selection, preprocessing
from sklearn.pipeline import make_pipeline

from benchmarks.jobs.regression import tables
from benchmarks.timing import SWEEP, TENFOLD, Job
from mlalgos import LinearRegression, Scaler
from mlalgos.curves import growing_sizes, learning_curve, validation_curve
from mlalgos.splits import split

LAMS = np.geomspace(0.001, 1000, 13)


def same_errors(ours, theirs):
    return np.allclose([ours.train, ours.cv], -np.array(theirs[-2:]) / 2, rtol=1e-6)


def jobs(size):
    for data, X, y in tables(size):
        splits = [split(len(y), seed=seed) for seed in range(1 if size == TENFOLD else 3)]
        sizes = growing_sizes(len(y) // 20, len(splits[0][0]))
        common = {"cv": splits, "scoring": "neg_mean_squared_error"}
        for units, before, peer, name in [
            ("raw", [], linear_model.Ridge(1), "alpha"),
            (
                "scaled",
                [Scaler()],
                make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge(1)),
                "ridge__alpha",
            ),
        ]:
            recipe = [*before, LinearRegression(lam=1)]
            ours = partial(validation_curve, recipe, X, y, "lam", LAMS, splits)
            theirs = partial(model_selection.validation_curve, peer, X, y, param_name=name, param_range=LAMS, **common)
            yield Job(f"13 values of λ, {units}", size, data, ours, [theirs], same_errors, SWEEP)
            ours = partial(learning_curve, recipe, X, y, sizes, splits)
            theirs = partial(model_selection.learning_curve, peer, X, y, train_sizes=sizes, **common)
            yield Job(f"learning curve, {units}", size, data, ours, [theirs], same_errors, SWEEP)
