from functools import partial

import numpy as np
from sklearn.covariance import EmpiricalCovariance
from sklearn.metrics import precision_recall_curve
from sklearn.mixture import GaussianMixture

from benchmarks.timing import LESSON, TENFOLD, UPLOAD, Job
from dashboard.intake.datasets import bundled
from mlalgos.anomaly import GaussianAnomalyDetector
from mlalgos.anomaly_studies import anomaly_split


def tables(size):
    shuttle = bundled("shuttle")
    X, y = shuttle.table.to_numpy(float), np.asarray(shuttle.labels["State"] == "anomaly")
    if size == LESSON:
        yield "Shuttle, 300 × 2", X[:300, [0, 8]], y[:300]
        return
    if size == UPLOAD:
        yield "Shuttle, 30,000 × 9", X, y
    rng, m = np.random.default_rng(0), {UPLOAD: 50_000, TENFOLD: 500_000}[size]
    y = rng.random(m) < 0.02
    yield f"{m:,} × 30", (rng.normal(size=(m, 30)) + rng.normal(size=(m, 1))) * (1 + y[:, None]), y


def our_f1(multivariate, X, X_cv, y_cv):
    return GaussianAnomalyDetector(multivariate=multivariate).fit(X).choose_epsilon(X_cv, y_cv).f1_


def their_best(y, scores):
    P, R, _ = precision_recall_curve(y, scores)
    return np.max(2 * P * R / np.maximum(P + R, 1e-300))


def by_mixture(kind, X, X_cv, y_cv):
    """Their only Gaussian with a diagonal Σ. One component is fitted at once, so any tolerance will do."""
    mixture = GaussianMixture(covariance_type=kind, reg_covar=0, init_params="random", tol=1e300)
    return their_best(y_cv, -mixture.fit(X).score_samples(X_cv))


def by_covariance(X, X_cv, y_cv):
    return their_best(y_cv, EmpiricalCovariance().fit(X).mahalanobis(X_cv))


def jobs(size):
    for data, X, y in tables(size):
        train, cv, _ = anomaly_split(y)
        parts = X[train], X[cv], y[cv]
        peers = [partial(by_mixture, "diag", *parts)]
        yield Job("anomaly, with the F₁ sweep", size, data, partial(our_f1, False, *parts), peers, np.isclose)
        peers = [partial(by_mixture, "full", *parts), partial(by_covariance, *parts)]
        yield Job("anomaly, multivariate", size, data, partial(our_f1, True, *parts), peers, np.isclose)
