"""Logistic regression. In the formulas, X is the (m, n + 1) design matrix and y holds 0s and 1s.

For one-vs-all, θ and y have a row for each class, and J is the sum of the classes' costs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import Matrix, Vector, require_choice, require_number
from mlalgos.classifier import Classifier, encode_labels
from mlalgos.estimator import Model
from mlalgos.least_squares import normal_matrix
from mlalgos.linear import largest_stable_rate
from mlalgos.optimizers import Loop, Map, bfgs, conjugate_gradient, gradient_descent, lbfgs, newton
from mlalgos.steps import History, Step, record
from mlalgos.stochastic import Rows, in_blocks

SEARCHES: dict[str, Loop] = {"cg": conjugate_gradient, "bfgs": bfgs, "lbfgs": lbfgs}
MAX_CURVATURE_SIZE = 1000  # with more parameters than this, only the diagonal of the matrix is used
BLOCK = 200_000  # numbers of X at a time, which then stay in the processor's cache


@np.errstate(over="ignore")  # 1 / ∞ is the right answer, 0
def sigmoid(z: Matrix) -> Matrix:
    """g(z) = 1 / (1 + e⁻ᶻ)"""
    return 1 / (1 + np.exp(-z))


def log_odds(h: float) -> float:
    """The z at which g(z) = h, which is log(h / (1 − h))."""
    return float(np.log(h / (1 - h)))


def log_cost(z: Matrix, y: Matrix | float) -> Matrix:
    """−y log h − (1 − y) log(1 − h) for h = g(z), rearranged so that it never takes log 0."""
    return np.maximum(z, 0.0) - y * z + np.log1p(np.exp(-np.abs(z)))


def cost_from(z: Matrix, y: Vector, theta: Vector, lam: float) -> Vector:
    """J(θ) = 1/m Σ [−y log h − (1 − y) log(1 − h)] + λ/2m Σⱼ₌₁ θⱼ², given z = θᵀx for each example."""
    m, penalised = z.shape[-1], theta[..., 1:]
    return (log_cost(z, y).sum(axis=-1) + np.vecdot(lam / 2 * penalised, penalised)) / m


def gradient_from(z: Matrix, X: Matrix, y: Vector, theta: Vector, lam: float) -> Vector:
    """∂J/∂θⱼ = 1/m Σ (h − y) xⱼ + λ/m θⱼ, given z = θᵀx for each example."""
    m, penalty = len(X), lam * theta
    penalty[..., 0] = 0  # θ₀ goes free
    return ((sigmoid(z) - y) @ X + penalty) / m


def costs(theta: Matrix, X: Matrix, y: Vector, lam: float = 0.0) -> Vector:
    """J for each row of θ."""
    return cost_from(theta @ X.T, y, theta, lam)


def cost(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> float:
    """J(θ) alone."""
    return float(costs(theta, X, y, lam).sum())


def gradient(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> Vector:
    """∇J(θ) alone."""
    return gradient_from(theta @ X.T, X, y, theta, lam)


def cost_and_gradient(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> tuple[float, Vector]:
    """J and ∇J, which is all that an optimiser needs."""
    z = theta @ X.T
    J = cost_from(z, y, theta, lam)
    return float(J.sum() if J.ndim else J), gradient_from(z, X, y, theta, lam)


def curvature(theta: Vector, X: Matrix, lam: float = 0.0) -> Matrix:
    """One classifier's ∂²J/∂θⱼ∂θₖ = 1/m Σ h (1 − h) xⱼ xₖ, plus λ/m where j = k > 0."""
    if not theta.any():  # every h is ½
        return normal_matrix(X, 4 * lam) / (4 * len(X))
    H, size = normal_matrix(X[:0], lam), block_rows(X)
    for first in range(0, len(X), size):
        some = X[first : first + size]
        h = sigmoid(-np.abs(some @ theta))  # or 1 − h, whichever is smaller and so keeps its digits
        weighted = some * np.sqrt(h * (1 - h))[:, None]
        H += weighted.T @ weighted
    return H / len(X)


def block_rows(X: Matrix) -> int:
    """How many examples to take at a time."""
    return max(BLOCK // X.shape[1], 2000)


def centred_design(X: Matrix) -> tuple[Matrix, Vector]:
    """[1, X − μ] and μ. Each column is stored in one piece, which suits the formulas."""
    design, size = np.empty((len(X), X.shape[1] + 1), order="F"), block_rows(X)
    design[:, 0], features = 1, design[:, 1:]
    for first in range(0, len(X), size):
        features[first : first + size] = X[first : first + size]
    features -= X[0]  # measuring from the first row makes a constant column exactly 0
    mean_offset = design[:, 0] @ features / len(X)
    features -= mean_offset
    return design, X[0] + mean_offset


def one_vs_all(y: NDArray[np.intp], K: int) -> Matrix:
    """K yes-or-no problems, a row each: is this example of class k?"""
    return (y == np.arange(K)[:, None]).astype(float)


def targets_for(labels: NDArray[Any], classes: NDArray[Any]) -> Matrix:
    """y as 0s and 1s, where the classes are known beforehand: one row for two classes, or else a row for each."""
    return (labels == (classes[1] if len(classes) == 2 else classes[:, None])).astype(float)


def shares(z: Matrix) -> Matrix:
    """Each row's values of h = g(z), divided by their sum."""
    log_h = -log_cost(z, 1)
    h = np.exp(log_h - log_h.max(axis=1, keepdims=True))  # in proportion, even if every h rounds to 0
    return h / h.sum(axis=1, keepdims=True)


@dataclass(kw_only=True, eq=False)
class LogisticRegression(Model, Classifier):
    """Fits h(x) = g(θᵀx) = P(y = 1 | x), with a penalty λ on all but θ₀. Past two classes it is one-vs-all.

    Every solver starts from θ = 0, and stops when J is flat to within `tol` or `n_steps` are taken.
    "newton" needs no scaling. "cg", "bfgs" and "lbfgs" use only J and its gradient, and "gd" is plain
    gradient descent with α = `learning_rate` (by default, one that is sure to lower J).
    """

    kind = "classifier"

    lam: float = 1.0
    solver: str = "newton"
    learning_rate: float | None = None
    n_steps: int = 1000
    tol: float = 1e-8

    def decision_function(self, X: ArrayLike) -> Matrix:
        """θᵀx for each row of X. Past two classes, it has a column for each."""
        return self._like_training(X) @ self.theta_.T[1:] + self.theta_.T[0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """y = 1 where θᵀx ≥ 0, or else the class whose classifier is surest."""
        z = self.decision_function(X)
        return self.classes_[(z >= 0).astype(int) if z.ndim == 1 else z.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """A column for each of `classes_`. One-vs-all's K values of h are divided by their sum."""
        z = self.decision_function(X)
        if z.ndim == 1:
            return sigmoid(np.column_stack([-z, z]))
        return shares(z)

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        require_choice("solver", self.solver, ("newton", "gd", *SEARCHES))
        require_number("lam", self.lam, least=0)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("tol", self.tol, least=0)
        self.classes_, codes = encode_labels(y, len(X))
        targets = codes.astype(float) if len(self.classes_) == 2 else one_vs_all(codes, len(self.classes_))

        # Newton's method measures each feature from its mean. That changes only θ₀, which λ leaves alone.
        design, mu = centred_design(X)
        spread = np.sqrt((np.vecdot(design.T[1:], design.T[1:]) + self.lam) / len(X))
        s, origin = np.concatenate([[1], np.where(spread > 0, spread, 1)]), mu
        if self.solver != "newton":
            design[:, 1:], origin = X, 0 * mu

        history = record(self._loop(design, targets, s), self.n_steps, is_level(mu - origin, s[1:], self.tol))
        theta, slopes = (a.reshape(len(a), *targets.shape[:-1], -1) for a in (history.theta, history.gradient))
        self.separable_ = bool(((2 * targets - 1) * (theta[-1] @ design.T) > 0).all(axis=-1).any())
        theta[..., 0] -= theta[..., 1:] @ origin
        slopes[..., 1:] += slopes[..., :1] * origin
        history = replace(history, theta=theta, gradient=slopes)
        if self.separable_ and self.lam == 0:
            advice = "A class can be separated perfectly, so a longer θ always lowers J. Use λ > 0 for a minimum."
            return replace(history, status="unconverged"), advice
        return history, self._advice(history)

    def _loop(self, X: Matrix, y: Matrix, s: Vector) -> Iterator[Step]:
        """The optimisers take one flat θ, so one-vs-all's rows are laid end to end."""
        shape = (*y.shape[:-1], X.shape[1])
        start = np.zeros(shape).ravel()

        def objective_on(theta: Vector, rows: Rows) -> tuple[float, Vector]:
            some = X[rows]
            J, slopes = cost_and_gradient(theta.reshape(shape), some, y[..., rows], self.lam * len(some) / len(X))
            return J, slopes.ravel()

        objective = in_blocks(objective_on, len(X), block_rows(X))
        if self.solver in SEARCHES:
            return SEARCHES[self.solver](objective, start)
        if self.solver == "gd":
            alpha = safe_rate(X, self.lam) if self.learning_rate is None else self.learning_rate
            require_number("learning_rate", alpha, least=np.finfo(float).tiny)
            self.learning_rate_ = alpha
            return gradient_descent(objective, start, alpha)
        if len(s) > MAX_CURVATURE_SIZE:
            sizes = np.resize(s**2, start.shape)
            return newton(objective, start, lambda _: lambda slopes: slopes / sizes, every=self.n_steps + 1)
        # Beside a step, the curvature is cheap on a small table, and dearer the more parameters there are.
        m, n = X.shape
        every = min(3 + (m + n) * n // 20_000, 4 + n // 4, 16)
        return newton(objective, start, lambda theta: inverse_curvature(theta, X, self.lam), every)

    def _advice(self, history: History) -> str:
        if history.status == "converged":
            return ""
        if self.solver == "gd" and (np.diff(history.cost) > 1e-12).any():
            return "J rose on the way: lower α, or lower λ if it is large."
        if self.solver == "newton":
            return "Take more steps, raise λ, or drop features that nearly repeat others."
        return "Take more steps, scale the features, or use the solver “newton”."


def is_level(mu: Vector, s: Vector, tol: float) -> Callable[[Step], bool]:
    """A test that the gradient, as it would be on the features (x − μ) / s, is shorter than tol."""
    mu, s = np.concatenate([[0], mu]), np.concatenate([[1], s])

    def settled(step: Step) -> bool:
        if abs(step.gradient.item(0)) > tol:  # the usual case, and quick to see
            return False
        slopes = step.gradient.reshape(-1, len(s))
        scaled = (slopes - slopes[:, :1] * mu) / s
        return bool(np.vdot(scaled, scaled) <= tol**2)

    return settled


def safe_rate(X: Matrix, lam: float = 0.0) -> float:
    """An α that always lowers J. Since h (1 − h) ≤ ¼, J curves no more than squared error does on X / 2."""
    return largest_stable_rate(X / 2, lam) / 2


def inverse_curvature(theta: Vector, X: Matrix, lam: float) -> Map:
    """What turns ∇J into Newton's step, for each classifier in a flat θ."""
    n = X.shape[1]
    rows = theta.reshape(-1, n) if theta.any() else theta[None, :n]  # at the start, one serves them all
    return inverse_of(np.array([curvature(row, X, lam) for row in rows]))


def inverse_of(H: Matrix) -> Map:
    """∇J ↦ H⁻¹ ∇J, for a stack of curvatures and a flat gradient."""
    n = H.shape[-1]
    size = np.sqrt(H.diagonal(axis1=1, axis2=2))
    size[size < 1e-150] = 1
    sizes = size[:, :, None] * size[:, None, :]
    inverse = np.linalg.inv(H / sizes + 1e-12 * np.eye(n)) / sizes  # invertible even with twin columns
    return lambda slopes: (inverse @ slopes.reshape(-1, n, 1)).ravel()
