"""The kernel SVM's work grows as m², so its sizes are 5,000 rows and then 16,000, which is ten times the work."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from benchmarks.timing import LESSON, OTHER, SWEEP, TENFOLD, UPLOAD, Job
from mlalgos import SVM, Scaler
from mlalgos.gram import weighted_similarities
from mlalgos.kernels import gaussian
from mlalgos.margin import cost

FOLDER = Path(__file__).parents[2] / "sample_data"
CS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]


def made_up(m, n):
    """A curved boundary, with noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n))
    return X, X[:, 0] + X[:, 1] * X[:, 2] + 0.3 * rng.normal(size=m) > 0


def as_good(X, y, ours, theirs):
    """A J as low as theirs, or with a kernel a dual objective as high."""
    if ours.kernel == "linear":
        yz = np.where(y == theirs.classes_[1], 1, -1) * theirs.decision_function(X)
        return ours.cost_ <= cost(yz, np.sum(theirs.coef_**2), ours.C) * (1 + 1e-6)
    bound = 0
    for machine in getattr(theirs, "estimators_", [theirs]):
        a, L = machine.dual_coef_[0], X[machine.support_]
        bound += np.abs(a).sum() - a @ weighted_similarities(partial(gaussian, sigma=ours.sigma), L, L, a) / 2
    return ours.bound_ >= bound * (1 - 1e-6)


def fit(name, size, data, X, y, ours, *peers):
    return Job(name, size, data, partial(ours.fit, X, y), [partial(p.fit, X, y) for p in peers], partial(as_good, X, y))


def kernel_jobs(size, data, X, y):
    for C in (1,) if size == TENFOLD else (1, 100):
        ours, theirs = SVM(kernel="gaussian", sigma=4, C=C), SVC(gamma=1 / 32, C=C)
        yield fit(f"Gaussian SVM, C = {C}", size, data, X, y, ours, theirs)
    if size != TENFOLD:
        scores = partial(ours.decision_function, X), [partial(theirs.decision_function, X)]
        yield Job("SVM scores", size, data, *scores, partial(np.allclose, atol=0.01), OTHER)


def path_job(name, data, X, y, ours, **theirs):
    def all_as_good(ours, theirs):
        return all(map(partial(as_good, X, y), ours, theirs))

    fits = partial(ours.path, X, y, CS), [lambda: [SVC(C=C, **theirs).fit(X, y) for C in CS]]
    return Job(f"{name} SVM, {len(CS)} values of C", LESSON, data, *fits, all_as_good, SWEEP)


def jobs(size):
    exact, quick = SVC(kernel="linear"), LinearSVC(loss="hinge", max_iter=1_000_000, random_state=0)
    if size == LESSON:
        tumours, data = pd.read_csv(FOLDER / "tumours.csv").sample(300, random_state=0), "tumours, 300 × 30"
        raw, y = tumours.iloc[:, :-1].to_numpy(), tumours.iloc[:, -1].to_numpy(str)
        X = Scaler().fit_transform(raw)
        yield from kernel_jobs(size, data, X, y)
        yield fit("linear SVM", size, data, X, y, SVM(), exact, quick)
        yield fit("linear SVM, unscaled", size, data, raw, y, SVM(), exact)
        yield path_job("linear", "tumours, 300 × 2", X[:, :2], y, SVM(), kernel="linear")
        yield path_job("Gaussian", "tumours, 300 × 2", X[:, :2], y, SVM(kernel="gaussian"), gamma=1 / 2)
        return
    m = {UPLOAD: 5000, TENFOLD: 16_000}[size]
    yield from kernel_jobs(size, f"{m:,} × 20", *made_up(m, 20))
    m = {UPLOAD: 20_000, TENFOLD: 200_000}[size]
    yield fit("linear SVM", size, f"{m:,} × 20", *made_up(m, 20), SVM(), quick)
    if size == UPLOAD:
        digits = pd.read_csv(FOLDER / "digits.csv").to_numpy(float)
        models = SVM(kernel="gaussian", sigma=25), OneVsRestClassifier(SVC(gamma=1 / 1250))
        yield fit("Gaussian SVM, one-vs-all", size, "digits, 1,797 × 64", digits[:, :-1], digits[:, -1], *models)
