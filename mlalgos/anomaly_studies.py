"""Working with an anomaly detector: dividing the examples, reshaping features, and a classifier to compare with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.anomaly import GaussianAnomalyDetector, best_epsilon, log_multivariate, log_product, ridge_for
from mlalgos.arrays import InputError, Matrix, Vector
from mlalgos.confusion import Outcomes, as_flags, share
from mlalgos.features import centre, round_up
from mlalgos.logistic import LogisticRegression
from mlalgos.pca import mean_and_covariance
from mlalgos.splits import draw_lots, sizes

SHARES = (0.6, 0.2, 0.2)


class Parts(NamedTuple):
    train: NDArray[np.intp]
    cv: NDArray[np.intp]
    test: NDArray[np.intp]


def anomaly_split(y: ArrayLike, seed: int = 0) -> Parts:
    """Normal examples go 60:20:20. Anomalies go half to the cross-validation set, and half to the test set."""
    flags = as_flags(y, len(np.atleast_1d(y)))
    order = np.argsort(draw_lots(len(flags), SHARES, seed))
    normal, odd = order[~flags[order]], order[flags[order]]
    if len(normal) < 5:
        raise InputError(f"It takes at least 5 normal examples to fit and check a Gaussian, not {len(normal)}.")
    if len(odd) == 1:
        raise InputError("There is only one anomaly. It takes two: one to choose ε, and one to test it.")
    train, cv, test = np.split(normal, np.cumsum(sizes(len(normal), SHARES))[:-1])
    return Parts(train, np.append(cv, odd[::2]), np.append(test, odd[1::2]))


class Gaussians(NamedTuple):
    """A stack of Gaussians, each with its best ε and the outcomes there."""

    mu: Matrix
    Sigma: Matrix
    log_epsilon: Vector
    cv: Outcomes


def fit_stack(X: Matrix) -> tuple[Matrix, Matrix, bool]:
    """μ and Σ for each of a stack of training sets, and whether any Σ needed a ridge."""
    mu, Sigma = map(np.array, zip(*map(mean_and_covariance, X), strict=True))
    ridges = np.array([np.diag(ridge_for(*pair)) for pair in zip(mu, Sigma, strict=True)])
    return mu, Sigma + ridges, bool(ridges.any())


def judged(mu: Matrix, Sigma: Matrix, X_cv: Matrix, y: Vector) -> Gaussians:
    """F₁ chooses each ε, on that Gaussian's own X_cv. With no anomalies, ε leaves out 1% of the examples."""
    log_p, odd = log_multivariate(X_cv, mu, Sigma), y == 1
    cuts = np.array([best_epsilon(row, odd)[0] for row in log_p]) if odd.any() else np.quantile(log_p, 0.01, axis=1)
    tp, fp = (np.sum(log_p[:, rows] < cuts[:, None], axis=1) for rows in (odd, ~odd))
    return Gaussians(mu, Sigma, cuts, Outcomes(tp, fp, odd.sum() - tp, (~odd).sum() - fp))


def with_correlation(sigma: Matrix, rho: float) -> Matrix:
    """Σ for each row of two standard deviations: σ₁² and σ₂² on the diagonal, and ρσ₁σ₂ off it."""
    return sigma[:, :, None] * sigma[:, None, :] * np.array([[1, rho], [rho, 1]])


def correlation(Sigma: Matrix) -> float:
    """ρ = Σ₁₂ / σ₁σ₂"""
    return float(Sigma[0, 1] / np.sqrt(Sigma.diagonal()).prod())


def contour(mu: Matrix, Sigma: Matrix, log_epsilon: ArrayLike, points: int = 73) -> Matrix:
    """For each ε or each Gaussian, the ellipse in x₁ and x₂ where p(x) = ε, with other features at their means."""
    peak = log_multivariate(mu[..., None, :], mu, Sigma)[..., 0]
    radius = np.sqrt(2 * np.maximum(peak - np.asarray(log_epsilon), 0))
    axes = np.linalg.cholesky(Sigma[..., ::-1, ::-1])[..., :-3:-1, :-3:-1]  # factorised with x₁ and x₂ last
    angle = np.linspace(0, 2 * np.pi, points)
    return mu[..., None, :2] + radius[..., None, None] * (np.column_stack([np.cos(angle), np.sin(angle)]) @ axes.mT)


def standardised(X: Matrix) -> Matrix:
    """z = (x − μ) / σ in each column."""
    deviations, _ = centre(X)
    return share(deviations, deviations.std(axis=0))


def skewness(Z: Matrix) -> Vector:
    """The mean of z³ in each standardised column: 0 for a bell, and positive for a long tail to the right."""
    return np.mean(Z * Z * Z, axis=0)


def densities(Z: Matrix, edges: Vector) -> Matrix:
    """A histogram of area 1 for each column, as a row. The edges are evenly spaced, and the end bins take the rest."""
    bins, width = len(edges) - 1, edges[1] - edges[0]
    places = np.clip((Z.T - edges[0]) / width, 0, bins - 1).astype(int)
    return np.array([np.bincount(column, minlength=bins) for column in places]) / (width * len(Z))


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


def reshaped(X: Matrix, powers: Matrix, a: Vector) -> Matrix:
    """A copy of X for each row of powers, with each column reshaped by its own."""
    return np.array([list(map(reshape, X.T, row, a)) for row in powers]).mT


def restore(u: Vector, power: float, a: float) -> Vector:
    """The x that `reshape` turns into u."""
    if power == 1:
        return u
    return (np.exp(np.minimum(u, 200)) if power == 0 else np.clip(u, 0, 1e87**power) ** (1 / power)) - a


def log_factors(x: Vector, detector: GaussianAnomalyDetector) -> Vector:
    """log p(xⱼ) for each feature of one example."""
    each = zip(x[:, None, None], detector.mean_[:, None], detector.variance_[:, None], strict=True)
    return np.concatenate([log_product(*feature) for feature in each])


def outcomes_below(log_p: Vector, y: Vector, log_epsilon: ArrayLike) -> Outcomes:
    """The outcomes of flagging p(x) < ε, for one ε or for each of several."""
    odd = y == 1
    tp, fp = (np.sort(log_p[rows]).searchsorted(log_epsilon) for rows in (odd, ~odd))
    return Outcomes(tp, fp, odd.sum() - tp, (~odd).sum() - fp)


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
