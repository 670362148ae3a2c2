from functools import partial

import numpy as np
from sklearn import linear_model, model_selection, preprocessing
from sklearn.pipeline import make_pipeline

from benchmarks.jobs.regression import tables
from mlalgos import LinearRegression, Scaler
from mlalgos.curves import growing_sizes, learning_curve, validation_curve
from mlalgos.splits import split

LAMS = np.geomspace(0.001, 1000, 13)


def same_errors(ours, theirs):
    return np.allclose([ours.train, ours.cv], -np.array(theirs[-2:]) / 2, rtol=1e-6)


def jobs():
    for size, X, y in tables():
        if len(y) > 50_000:
            return
        splits = [split(len(y), seed=seed) for seed in range(3)]
        sizes = growing_sizes(len(y) // 20, len(splits[0][0]))
        common = {"cv": splits, "scoring": "neg_mean_squared_error"}
        for units, ours, theirs in [("raw", [], []), ("scaled", [Scaler()], [preprocessing.StandardScaler()])]:
            recipe, peer = [*ours, LinearRegression(lam=1)], make_pipeline(*theirs, linear_model.Ridge(1))
            peer, name = (peer, "ridge__alpha") if theirs else (peer[-1], "alpha")
            yield (
                f"13 values of λ, {units}",
                size,
                partial(validation_curve, recipe, X, y, "lam", LAMS, splits),
                [partial(model_selection.validation_curve, peer, X, y, param_name=name, param_range=LAMS, **common)],
                same_errors,
            )
            yield (
                f"learning curve, {units}",
                size,
                partial(learning_curve, recipe, X, y, sizes, splits),
                [partial(model_selection.learning_curve, peer, X, y, train_sizes=sizes, **common)],
                same_errors,
            )
