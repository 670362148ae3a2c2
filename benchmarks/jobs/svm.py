from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from mlalgos import Scaler
from mlalgos.margin import cost
from mlalgos.svm import SVM

FOLDER = Path(__file__).parents[2] / "sample_data"


def made_up(m, n):
    """A curved boundary, with noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n))
    return X, X[:, 0] + X[:, 1] * X[:, 2] + 0.3 * rng.normal(size=m) > 0


def as_good(X, y, ours, theirs):
    """A dual objective as high as libsvm's, or a J as low as liblinear's."""
    if isinstance(theirs, LinearSVC):
        yz = np.where(y == theirs.classes_[1], 1, -1) * theirs.decision_function(X)
        return ours.cost_ <= cost(yz, np.sum(theirs.coef_**2), ours.C) * (1 + 1e-6)
    bound = 0
    for machine in getattr(theirs, "estimators_", [theirs]):
        a, K = machine.dual_coef_[0], ours.gram(X[machine.support_])
        bound += np.abs(a).sum() - a @ K @ a / 2
    return ours.bound_ >= bound * (1 - 1e-6)


def jobs():
    tumours = pd.read_csv(FOLDER / "tumours.csv").sample(300, random_state=0)
    raw, diagnosis = tumours.iloc[:, :-1].to_numpy(), tumours.iloc[:, -1].to_numpy(str)
    small = "tumours, 300 × 30", Scaler().fit_transform(raw), diagnosis

    for size, X, y in [small, ("5,000 × 20", *made_up(5000, 20))]:
        for C in (1, 100):
            ours, theirs = SVM(kernel="gaussian", sigma=4, C=C), SVC(gamma=1 / 32, C=C)
            fits = partial(ours.fit, X, y), [partial(theirs.fit, X, y)]
            yield f"Gaussian SVM, C = {C}", size, *fits, partial(as_good, X, y)
        scores = partial(ours.decision_function, X), [partial(theirs.decision_function, X)]
        yield "SVM scores", size, *scores, partial(np.allclose, atol=0.01)

    exact, quick = SVC(kernel="linear"), LinearSVC(loss="hinge", max_iter=1_000_000, random_state=0)
    for name, size, X, y, peers in [
        ("linear SVM", *small, [exact, quick]),
        ("linear SVM, unscaled", small[0], raw, diagnosis, [exact]),
        ("linear SVM", "20,000 × 20", *made_up(20_000, 20), [quick]),
    ]:
        yield name, size, partial(SVM().fit, X, y), [partial(p.fit, X, y) for p in peers], partial(as_good, X, y)

    digits = pd.read_csv(FOLDER / "digits.csv").to_numpy(float)
    X, y = digits[:, :-1], digits[:, -1]
    ours, theirs = SVM(kernel="gaussian", sigma=25), OneVsRestClassifier(SVC(gamma=1 / 1250))
    fits = partial(ours.fit, X, y), [partial(theirs.fit, X, y)]
    yield "Gaussian SVM, one-vs-all", "digits, 1,797 × 64", *fits, partial(as_good, X, y)
