"""A made-up shop. Each visitor is shown a few phones, and clicks each with probability g(wᵀx), for tastes w."""

from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector, require_choice
from mlalgos.logistic import log_cost, sigmoid

SHOWN = 10  # phones for each visitor
BEFORE = np.array([-1.5, -2.5, 0.5])  # at first, cheap phones get the clicks
AFTER = np.array([-1.5, 1.0, 2.5])  # later, large screens do, and dear ones at that


class Traffic(NamedTuple):
    """The examples, by day, visitor and phone. x₀ is 1, x₁ the price and x₂ the screen size, both from −1 to 1."""

    X: Matrix
    chance: Matrix  # of a click, which no model is told
    clicked: Matrix

    def scores(self, theta: Matrix) -> Matrix:
        """z = θᵀx for every phone, where θ has a row for each day."""
        return np.matvec(self.X.reshape(len(theta), -1, 3), theta).reshape(self.clicked.shape)


def tastes_on(change: str, days: int, first: int) -> Matrix:
    """w for each day. It holds still until day `first`, and then jumps, drifts, swings to and fro, or stays."""
    require_choice("change", change, ("sudden", "gradual", "seasonal", "none"))
    since = np.maximum(np.arange(days) - first + 1, 0) / (days - first)
    share = {"sudden": np.sign(since), "gradual": since, "seasonal": np.sin(2 * np.pi * since) ** 2, "none": 0 * since}
    return BEFORE + np.outer(share[change], AFTER - BEFORE)


def traffic(tastes: Matrix, visitors: int, seed: int) -> Traffic:
    """A day for each row of tastes."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (len(tastes), visitors, SHOWN, 3))
    X[..., 0] = 1
    chance = sigmoid(np.matvec(X, tastes[:, None]))
    return Traffic(X, chance, (rng.random(chance.shape) < chance).astype(float))


def click_through_rates(theta: Matrix, shop: Traffic) -> Vector:
    """The true chance of a click on the phone that the day's θ ranks first, averaged over that day's visitors."""
    first = shop.scores(theta).argmax(axis=2, keepdims=True)
    return np.take_along_axis(shop.chance, first, axis=2).mean(axis=(1, 2))


def daily_costs(theta: Matrix, shop: Traffic) -> Vector:
    """The mean cost of each day's examples, for that day's θ."""
    return log_cost(shop.scores(theta), shop.clicked).mean(axis=(1, 2))
