"""Independent component analysis. In the formulas, Z holds whitened signals, a row each, and y = Wz."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, as_matrix, require_number
from mlalgos.estimator import Model, Transformer
from mlalgos.pca import PCA
from mlalgos.steps import History, Step, record

GAUSSIAN = 0.3745672075  # the mean of log cosh y, when y is a Gaussian with mean 0 and variance 1
FAINTEST = 1e-20  # a direction with a smaller share of the variance holds only round-off


def whitening(X: Matrix, k: int | None) -> Matrix:
    """PCA's axes, each divided by the spread along it, so that z has uncorrelated parts of variance 1."""
    pca = PCA(k=min(k or X.shape[1], *X.shape)).fit(X)
    variances = pca.variances_[: pca.k_]
    distinct = int(np.sum(variances > FAINTEST * variances[0]))
    if not distinct:
        raise InputError("Every signal is constant, so there is nothing to unmix.")
    if distinct < (k or 0):
        raise InputError(f"{k} sources need {k} different mixtures, but these signals hold only {distinct}.")
    return pca.components_[:distinct] / np.sqrt(variances[:distinct, None])


def cost(Y: Matrix, tanh: Matrix | None = None) -> float:
    """J = −Σᵢ |mean of log cosh yᵢ − its value for a Gaussian|. Mixing makes signals more Gaussian."""
    excess = 1 + abs(np.tanh(Y) if tanh is None else tanh)
    np.log(excess, out=excess)
    log_cosh = abs(Y).sum(axis=1) - excess.sum(axis=1)  # |y| − log(1 + |tanh y|) never overflows
    return -float(abs(log_cosh / Y.shape[1] - GAUSSIAN).sum())


def nearest_rotation(W: Matrix) -> Matrix:
    """(WWᵀ)^(−½) W. Its rows are at right angles, so no two of them can find the same source."""
    U, _, Vt = np.linalg.svd(W)
    return U.dot(Vt)


def fast_ica(Z: Matrix, W: Matrix) -> Iterator[Step]:
    """w := mean(z tanh y) − mean(1 − tanh² y) w for every row w at once: Newton's method, nearly."""
    m = Z.shape[1]
    while True:
        Y = W.astype(Z.dtype).dot(Z)
        g = np.tanh(Y)
        yield Step(W.ravel(), cost(Y, g), gradient=np.empty(0))
        moved = g.dot(Z.T) - (m - np.vecdot(g, g))[:, None] * W  # m times as long, which the rotation undoes
        W = nearest_rotation(np.copysign(1, np.vecdot(moved, W))[:, None] * moved)  # −w is as good as w


def is_still(tol: float) -> Callable[[Step], bool]:
    """A test that the last step moved no entry of W by more than tol."""
    seen: list[Matrix] = []

    def settled(step: Step) -> bool:
        seen[:] = [*seen[-1:], step.theta]
        return len(seen) == 2 and bool(abs(seen[1] - seen[0]).max() <= tol)

    return settled


@dataclass(kw_only=True, eq=False)
class ICA(Model, Transformer):
    """Finds k independent sources in the columns of X, up to their order, sign and scale.

    By default k is the number of different mixtures. It whitens X, and then turns it by FastICA from a
    random start. Steps are short near a ridge of J too, so a loose `tol` can stop with nothing unmixed.
    """

    k: int | None = None
    n_steps: int = 200
    tol: float = 1e-4
    seed: int = 0

    @property
    def components_(self) -> Matrix:
        """The unmixing matrix: a row for each source, and a column for each signal."""
        return self.theta_.reshape(len(self.whitening_), -1) @ self.whitening_

    @property
    def mixing_(self) -> Matrix:
        """How much of each source (a column) is in each signal (a row)."""
        return np.linalg.pinv(self.components_)

    def transform(self, X: ArrayLike) -> Matrix:
        """The sources, a column each, with variance 1."""
        return (self._like_training(X) - self.mean_) @ self.components_.T

    def inverse_transform(self, sources: ArrayLike) -> Matrix:
        """The signals that these sources would make."""
        S = as_matrix(sources, "sources")
        if S.shape[1] != len(self.whitening_):
            raise InputError(f"There are {S.shape[1]} sources, but fit found {len(self.whitening_)}.")
        return S @ self.mixing_.T + self.mean_

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        if self.k is not None:
            require_number("k", self.k, least=1, whole=True)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("tol", self.tol, least=0)
        self.mean_, self.whitening_ = np.ones(len(X)) @ X / len(X), whitening(X, self.k)
        k, Z = len(self.whitening_), self.whitening_ @ X.T
        Z -= (self.whitening_ @ self.mean_)[:, None]
        if self.tol >= 1e-5:  # seven digits are then plenty, and far quicker
            Z = Z.astype(np.float32)
        start = nearest_rotation(np.random.default_rng(self.seed).normal(size=(k, k)))
        history = record(fast_ica(Z, start), self.n_steps, is_still(self.tol))
        advice = "Two or more sources may be Gaussian, and then no turn is better than another. Try a smaller k."
        return history, "" if history.status == "converged" else advice
