"""Training loops. Each takes J and its gradient, and yields its start and then every step.

Those with a line search end by themselves once round-off leaves them no way down.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from mlalgos.arrays import Vector
from mlalgos.line_search import line_search
from mlalgos.steps import Objective, Step

type Loop = Callable[[Objective, Vector], Iterator[Step]]
type Map = Callable[[Vector], Vector]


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
        theta[0] -= alpha * gradient[0]
        for j in range(1, len(theta)):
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
    H, length = Recollection(deque(maxlen=memory)), first_length(step)
    while following := line_search(objective, step, -H.times(step.gradient), length, level=0.9):
        yield following
        H.learn(step, following)
        step, length = following, 1.0


def newton(objective: Objective, theta: Vector, inverse_at: Callable[[Vector], Map], every: int = 1) -> Iterator[Step]:
    """Go along −H ∇J, with H the inverse of J's true curvature, so this loop needs more than the others.

    That is dear to compute. It is renewed only `every` so many steps, and L-BFGS amends it in between.
    """
    step = Step(theta, *objective(theta))
    yield step
    for t in count():
        if t % every == 0:
            H = Recollection(deque(maxlen=10), inverse_at(step.theta))
        level = 0.9 if t else 0.2  # far from the minimum Newton's step falls short, so the first search is thorough
        if not (following := line_search(objective, step, -H.times(step.gradient), 1.0, level)):
            return
        yield following
        H.learn(step, following)
        step = following


@dataclass
class Recollection:
    """The inverse of J's curvature as L-BFGS holds it: a first guess, and what recent steps showed."""

    recent: deque[tuple[Vector, Vector, float]]  # a step s, the change in ∇J over it, and their product
    guess: Map = np.copy

    def learn(self, before: Step, after: Step) -> None:
        s, change = after.theta - before.theta, after.gradient - before.gradient
        if (curvature := float(s.dot(change))) > 0:
            self.recent.append((s, change, curvature))

    def times(self, gradient: Vector) -> Vector:
        """H ∇J, by the two-loop recursion."""
        q, shares = gradient.copy(), []
        for s, change, curvature in reversed(self.recent):
            shares.append(float(s.dot(q)) / curvature)
            q -= shares[-1] * change
        q = self.guess(q)
        if self.recent:  # size the guess by the latest step
            _, change, curvature = self.recent[-1]
            q *= curvature / (float(change.dot(self.guess(change))) or curvature)
        for s, change, curvature in self.recent:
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
