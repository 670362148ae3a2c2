"""Working with an anomaly detector: dividing the examples, reshaping features, and a classifier to compare with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.anomaly import GaussianAnomalyDetector, log_multivariate
from mlalgos.arrays import InputError, Matrix, Vector
from mlalgos.confusion import as_flags, share
from mlalgos.features import centre, round_up
from mlalgos.logistic import LogisticRegression
from mlalgos.splits import sizes


class Parts(NamedTuple):
    train: NDArray[np.intp]
    cv: NDArray[np.intp]
    test: NDArray[np.intp]


def anomaly_split(y: ArrayLike, seed: int = 0) -> Parts:
    """Normal examples go 60:20:20. Anomalies go half to the cross-validation set, and half to the test set."""
    flags = as_flags(y, len(np.atleast_1d(y)))
    (rng,) = np.random.default_rng(seed).spawn(1)
    order = np.argsort(rng.random(len(flags)))
    normal, odd = order[~flags[order]], order[flags[order]]
    if len(normal) < 5:
        raise InputError(f"It takes at least 5 normal examples to fit and check a Gaussian, not {len(normal)}.")
    if len(odd) == 1:
        raise InputError("There is only one anomaly. It takes two: one to choose ε, and one to test it.")
    train, cv, test = np.split(normal, np.cumsum(sizes(len(normal), (0.6, 0.2, 0.2)))[:-1])
    return Parts(train, np.append(cv, odd[::2]), np.append(test, odd[1::2]))


def contour(mu: Vector, Sigma: Matrix, log_epsilon: ArrayLike, points: int = 91) -> Matrix:
    """For each ε, the ellipse in x₁ and x₂ where p(x) = ε, while any other features are at their means."""
    peak = log_multivariate(mu[None], mu, Sigma)[0]
    radius = np.sqrt(2 * np.maximum(peak - np.asarray(log_epsilon), 0))
    axes = np.linalg.cholesky(Sigma[::-1, ::-1])[:-3:-1, :-3:-1]  # factorised with x₁ and x₂ last
    angle = np.linspace(0, 2 * np.pi, points)
    return mu[:2] + np.multiply.outer(radius, np.column_stack([np.cos(angle), np.sin(angle)]) @ axes.T)


def skewness(X: Matrix) -> Vector:
    """The mean of ((x − μ) / σ)³ in each column: 0 for a bell, and positive for a long tail to the right."""
    deviations, _ = centre(X)
    z = share(deviations, deviations.std(axis=0))
    return np.mean(z * z * z, axis=0)


def offsets(X: Matrix) -> Vector:
    """For each column, a round a that lifts every x + a clear of 0, by about a quarter of its standard deviation."""
    needed = X.std(axis=0) / 4 - np.minimum(X.min(axis=0), 0)
    return np.array([round_up(a) if a > 0 else 1.0 for a in needed])


def reshape(x: Vector, power: float, a: float) -> Vector:
    """(x + a)ᶜ for the power c, or log(x + a) when c = 0. At c = 1, x is left as it is."""
    if power == 1:
        return x
    lifted = np.maximum(x + a, a / 1000)  # a new example can lie below all those that set a
    return np.log(lifted) if power == 0 else lifted**power


def restore(u: Vector, power: float, a: float) -> Vector:
    """The x that `reshape` turns into u."""
    if power == 1:
        return u
    return (np.exp(np.minimum(u, 200)) if power == 0 else np.clip(u, 0, 1e87**power) ** (1 / power)) - a


def furthest_feature(X: Matrix, detector: GaussianAnomalyDetector) -> tuple[NDArray[np.intp], Vector]:
    """For each row, the feature that lies most standard deviations from its mean, and how many."""
    z = (X - detector.mean_) / np.sqrt(detector.variance_)
    j = np.abs(z).argmax(axis=1)
    return j, z[np.arange(len(z)), j]


@dataclass(frozen=True)
class Contest:
    """Of the test set's anomalies of each kind, commonest first: how many there are, and how many each side caught."""

    kinds: NDArray[np.intp]  # 2j where feature j is far below its mean, and 2j + 1 where it is far above
    shown: int  # examples of the first kind
    totals: NDArray[np.int_]
    caught: NDArray[np.int_]  # a row for the detector, and one for the classifier
    false_alarms: NDArray[np.int_]


def contest(detector: GaussianAnomalyDetector, X: Matrix, y: Vector, parts: Parts, few: int) -> Contest:
    """Train logistic regression on a few anomalies, all of the commonest kind, and test it beside the detector.

    Each side's threshold flags 1% of the training set, so they raise about as many false alarms.
    """
    j, distance = furthest_feature(X, detector)
    kind, odd = 2 * j + (distance > 0), y == 1
    known = np.bincount(kind[parts.cv[odd[parts.cv]]], minlength=2 * X.shape[1])
    shown = parts.cv[odd[parts.cv] & (kind[parts.cv] == known.argmax())][:few]
    seen = np.append(parts.train, shown)

    scaled = (X - detector.mean_) / np.sqrt(detector.variance_)
    scores = -detector.log_density(X), LogisticRegression().fit(scaled[seen], y[seen]).decision_function(scaled)
    alarms = [score[parts.test] > np.quantile(score[parts.train], 0.99, method="higher") for score in scores]

    kind, odd = kind[parts.test], odd[parts.test]
    totals, *caught = (np.bincount(kind[odd & said], minlength=len(known)) for said in (odd, *alarms))
    kinds = np.array([known.argmax(), *(k for k in np.argsort(-totals) if totals[k] and k != known.argmax())])
    return Contest(kinds, len(shown), totals[kinds], np.array(caught)[:, kinds], np.sum(alarms & ~odd, axis=1))
