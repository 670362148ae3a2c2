"""Training loops. Each needs only J and its gradient, and yields its start and then every step."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from mlalgos.arrays import Vector
from mlalgos.steps import Step

Objective: TypeAlias = Callable[[Vector], tuple[float, Vector]]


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
