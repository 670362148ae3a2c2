"""Linear regression. In the formulas, X is the (m, n + 1) design matrix, with its column of ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, Vector, as_floats, as_targets, require_choice, require_number
from mlalgos.estimator import Model
from mlalgos.features import mean_and_spread, with_ones
from mlalgos.least_squares import least_squares, normal_equation, normal_matrix
from mlalgos.metrics import r_squared
from mlalgos.optimizers import gradient_descent, one_after_the_other
from mlalgos.steps import History, Step, record


def hypothesis(theta: Vector, X: Matrix) -> Vector:
    """h(x) = θᵀx, for every example at once."""
    return X.dot(theta)


def cost(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> float:
    """J(θ) = 1/2m Σ (h(x) − y)² + λ/2m Σⱼ₌₁ θⱼ²"""
    error = hypothesis(theta, X) - y
    m = len(y)
    return float(error.dot(error)) / (2 * m) + penalty(theta, lam, m)


def penalty(theta: Vector, lam: float, m: int) -> float:
    """λ/2m Σⱼ₌₁ θⱼ²: every parameter but θ₀ pays for its size."""
    return lam / (2 * m) * float(theta[1:].dot(theta[1:])) if lam else 0.0


def cost_and_gradient(theta: Vector, X: Matrix, y: Vector, lam: float = 0.0) -> tuple[float, Vector]:
    """J(θ), and from the same errors ∂J/∂θⱼ = 1/m Σ (h(x) − y) xⱼ + λ/m θⱼ, with no λ term for θ₀."""
    error = hypothesis(theta, X) - y
    m = len(y)
    J, gradient = float(error.dot(error)) / (2 * m), error.dot(X) / m
    if lam:
        J += penalty(theta, lam, m)
        gradient[1:] += lam / m * theta[1:]
    return J, gradient


def largest_stable_rate(X: Matrix, lam: float = 0.0) -> float:
    """Descent converges when α < 2 / (J's sharpest curvature), and diverges beyond."""
    curvatures = np.linalg.eigvalsh(normal_matrix(X, lam) / len(X))
    return float(2 / curvatures[-1])


def unscaled(theta: Matrix, mu: Vector, s: Vector) -> Matrix:
    """The θ that gives the same θᵀx on x as this one does on (x − μ) / s. It may have several rows."""
    slopes = theta[..., 1:] / s
    return np.concatenate([theta[..., :1] - slopes @ mu[:, None], slopes], axis=-1)


def is_flat(features: Matrix, y: Vector, tol: float) -> Callable[[Step], bool]:
    """A test that J is level: its gradient, as it would be on scaled data, is shorter than tol.

    On raw data both J and the raw gradient can look settled a long way from the minimum.
    """
    mu, s = mean_and_spread(features)
    mu, s = np.append(0, mu), np.append(1, s)
    limit = tol * float(y.std() if np.ptp(y) > 0 else abs(y[0]) or 1.0)

    def settled(step: Step) -> bool:
        if abs(step.gradient[0]) > limit:  # the usual case, and quick to see
            return False
        scaled = (step.gradient - mu * step.gradient[0]) / s
        return bool(scaled.dot(scaled) <= limit * limit)

    return settled


LOOPS = {"gd": gradient_descent, "gd_sequential": one_after_the_other}


@dataclass(kw_only=True, eq=False)
class LinearRegression(Model):
    """Fits h(x) = θ₀ + θ₁x₁ + … + θₙxₙ by least squares, with a penalty λ on all but θ₀.

    The solver "direct" finds the minimum in one step, and "normal" is the same thing as written on
    paper. "gd" is plain gradient descent from `start` (zeros by default) with α = `learning_rate`
    (half the largest stable rate by default), until J is flat to within `tol` or `n_steps` are taken.
    """

    kind = "regressor"

    lam: float = 0.0
    solver: str = "direct"
    learning_rate: float | None = None
    n_steps: int = 1000
    tol: float = 1e-8
    start: ArrayLike | None = None

    def predict(self, X: ArrayLike) -> Vector:
        """h(x) for each row of X."""
        features = self._like_training(X)
        return self.theta_[0] + hypothesis(self.theta_[1:], features)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R²: 1 is a perfect fit, and 0 is no better than the mean."""
        predicted = self.predict(X)
        return r_squared(as_targets(y, len(predicted)), predicted)

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        require_choice("solver", self.solver, ("direct", "normal", *LOOPS))
        require_number("lam", self.lam, least=0)
        if y is None:
            raise InputError("Linear regression needs targets: call fit(X, y).")
        targets = as_targets(y, len(X))
        if self.solver in LOOPS:
            return self._descend(X, targets)
        return self._solve(X, targets) if self.solver == "direct" else self._solve_on_paper(X, targets)

    def _solve(self, features: Matrix, y: Vector) -> tuple[History, str]:
        theta = least_squares(features, y, self.lam)
        # Taking θ₀ off y gives the same errors as a column of ones, without copying X to add one.
        J = cost(theta[1:], features, y - theta[0]) + penalty(theta, self.lam, len(y))
        return History.at_once(Step(theta, J, gradient=np.zeros(len(theta))), "converged"), ""

    def _solve_on_paper(self, features: Matrix, y: Vector) -> tuple[History, str]:
        X, lam = with_ones(features), self.lam
        theta = normal_equation(X, y, lam)
        step = Step(theta, *cost_and_gradient(theta, X, y, lam))
        if is_flat(features, y, 1e-6)(step):
            return History.at_once(step, "converged"), ""
        advice = "Round-off in XᵀX spoilt θ. Scale the features, or use the direct solver."
        return History.at_once(step, "unconverged"), advice

    def _descend(self, features: Matrix, y: Vector) -> tuple[History, str]:
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("tol", self.tol, least=0)
        X, lam = np.asfortranarray(with_ones(features)), self.lam
        alpha = largest_stable_rate(X, lam) / 2 if self.learning_rate is None else self.learning_rate
        require_number("learning_rate", alpha, least=np.finfo(float).tiny)
        start = np.zeros(X.shape[1]) if self.start is None else as_floats(self.start, "start")
        if start.shape != X.shape[1:]:
            raise InputError(f"start needs {X.shape[1]} numbers, θ₀ first, but it has {start.size}.")

        def objective(theta: Vector) -> tuple[float, Vector]:
            return cost_and_gradient(theta, X, y, lam)

        self.learning_rate_ = alpha
        history = record(LOOPS[self.solver](objective, start, alpha), self.n_steps, is_flat(features, y, self.tol))
        if history.status == "converged":
            return history, ""
        if history.status == "unconverged":
            return history, "Take more steps, or scale the features so that a larger α is stable."
        advice = f"Lower α below {largest_stable_rate(X, lam):.3g}"
        if lam and alpha < largest_stable_rate(X):
            return history, f"λ = {lam:g} makes J too steep for α = {alpha:g}. {advice}, or lower λ."
        return history, f"{advice}."
