"""A made-up shop. Each visitor is shown a few phones, and clicks each with probability g(wᵀx), for tastes w."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector, require_choice
from mlalgos.features import with_ones
from mlalgos.logistic import sigmoid

SHOWN = 10  # phones for each visitor
BEFORE = np.array([-1.5, -2.5, 0.5])  # at first, cheap phones get the clicks
AFTER = np.array([-1.5, 1.0, 2.5])  # later, large screens do, and dear ones at that


class Day(NamedTuple):
    """One day's examples, visitor after visitor. x₁ is the price and x₂ the screen size, both from −1 to 1."""

    X: Matrix
    clicked: Vector
    tastes: Vector  # which no model is told


def tastes_on(change: str, days: int, first: int) -> Matrix:
    """w for each day. It holds still until day `first`, and then jumps, drifts, swings to and fro, or stays."""
    require_choice("change", change, ("sudden", "gradual", "seasonal", "none"))
    since = np.maximum(np.arange(days) - first + 1, 0) / (days - first)
    share = {"sudden": since > 0, "gradual": since, "seasonal": np.sin(2 * np.pi * since) ** 2, "none": 0 * since}
    return BEFORE + np.outer(share[change], AFTER - BEFORE)


def stream(tastes: Matrix, visitors: int, seed: int) -> Iterator[Day]:
    """A day for each row of tastes."""
    rng = np.random.default_rng(seed)
    for w in tastes:
        X = rng.uniform(-1, 1, (visitors * SHOWN, 2))
        yield Day(X, (rng.random(len(X)) < sigmoid(with_ones(X) @ w)).astype(float), w)


def click_through_rate(theta: Vector, day: Day) -> float:
    """The true chance of a click on the phone that θ ranks first, averaged over the day's visitors."""
    offers = with_ones(day.X).reshape(-1, SHOWN, 3)
    first = offers[np.arange(len(offers)), (offers @ theta).argmax(axis=1)]
    return float(sigmoid(first @ day.tastes).mean())
