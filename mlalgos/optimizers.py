"""Training loops. Each needs only J and its gradient, and yields its start and then every step.

Those with a line search end by themselves once round-off leaves them no way down.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mlalgos.arrays import Vector
from mlalgos.line_search import line_search
from mlalgos.steps import Objective, Step


def gradient_descent(objective: Objective, theta: Vector, alpha: float) -> Iterator[Step]:
    """θ := θ − α ∇J(θ), every θⱼ at once."""
    while True:
        J, gradient = objective(theta)
        yield Step(theta, J, gradient)
        theta = theta - alpha * gradient


def one_after_the_other(objective: Objective, theta: Vector, alpha: float) -> Iterator[Step]:
    """The usual slip: θ₁'s slope is taken after θ₀ has already moved. This is not gradient descent."""
    while True:
        J, gradient = objective(theta)
        yield Step(theta, J, gradient)
        theta = theta.copy()
        for j in range(len(theta)):
            _, gradient = objective(theta)
            theta[j] -= alpha * gradient[j]


def conjugate_gradient(objective: Objective, theta: Vector) -> Iterator[Step]:
    """Go downhill, plus β times the last direction, so as not to undo the last step (Polak–Ribière)."""
    step = Step(theta, *objective(theta))
    yield step
    direction, length = -step.gradient, first_length(step)
    while following := line_search(objective, step, direction, length, level=0.1):
        yield following
        old, new = step.gradient, following.gradient
        beta = max(float(new @ (new - old)) / float(old @ old), 0.0)
        direction = beta * direction - new
        if new @ direction >= 0:  # not downhill: start afresh
            direction = -new
        # First try the length that promises as much as the last step did.
        promised, slope = float(old @ (following.theta - step.theta)), float(new @ direction)
        step, length = following, promised / slope if slope else 0.0


def bfgs(objective: Objective, theta: Vector) -> Iterator[Step]:
    """Go along −H ∇J, where the matrix H learns the inverse of J's curvature from the steps taken."""
    step = Step(theta, *objective(theta))
    yield step
    H, length = np.eye(len(theta), dtype=step.gradient.dtype), first_length(step)
    while following := line_search(objective, step, -(H @ step.gradient), length, level=0.9):
        yield following
        s, change = following.theta - step.theta, following.gradient - step.gradient
        if (curvature := s @ change) > 0:  # correct H so that H @ change = s
            miss = (s - H @ change) / curvature
            correction = np.outer(miss - (miss @ change) / (2 * curvature) * s, s)
            H += correction + correction.T
        step, length = following, 1.0


def lbfgs(objective: Objective, theta: Vector, memory: int = 10) -> Iterator[Step]:
    """BFGS without the matrix: H ∇J is rebuilt each time from the last few steps."""
    step = Step(theta, *objective(theta))
    yield step
    recent: deque[tuple[Vector, Vector, float]] = deque(maxlen=memory)
    direction, length = -step.gradient, first_length(step)
    while following := line_search(objective, step, direction, length, level=0.9):
        yield following
        s, change = following.theta - step.theta, following.gradient - step.gradient
        if (curvature := float(s @ change)) > 0 and change @ change > 0:
            recent.append((s, change, curvature))
        step, direction, length = following, -times_H(following.gradient, recent), 1.0


def times_H(gradient: Vector, recent: deque[tuple[Vector, Vector, float]]) -> Vector:
    """H ∇J by the two-loop recursion, from each step s, the change in ∇J over it, and their product."""
    q, shares = gradient.copy(), []
    for s, change, curvature in reversed(recent):
        shares.append(float(s.dot(q)) / curvature)
        q -= shares[-1] * change
    if recent:
        _, change, curvature = recent[-1]
        q *= curvature / float(change.dot(change))
    for s, change, curvature in recent:
        q += (shares.pop() - float(change.dot(q)) / curvature) * s
    return q


def first_length(start: Step) -> float:
    """With nothing yet known of J's curvature, try moving θ a distance of 1."""
    return 1 / (float(np.linalg.norm(start.gradient)) or 1.0)


@dataclass
class Counted:
    """An objective that notes J at every call, so that the work inside line searches is counted too."""

    objective: Objective
    costs: list[float] = field(default_factory=list)

    def __call__(self, theta: Vector) -> tuple[float, Vector]:
        J, gradient = self.objective(theta)
        self.costs.append(J)
        return J, gradient

    @property
    def evaluations(self) -> int:
        """How many times J and its gradient have been computed."""
        return len(self.costs)
