"""Small tools for studying a network: hand-made inputs, a test set, twin units, and a bug to catch."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.backprop import Weights

INPUTS: dict[str, Callable[[Vector, Vector], Vector]] = {
    "x1": lambda x1, x2: x1,
    "x2": lambda x1, x2: x2,
    "x1x1": lambda x1, x2: x1**2,
    "x2x2": lambda x1, x2: x2**2,
    "x1x2": lambda x1, x2: x1 * x2,
    "sin1": lambda x1, x2: np.sin(3 * x1),  # about two waves across a scaled feature
    "sin2": lambda x1, x2: np.sin(3 * x2),
}


def inputs_from(X: Matrix, names: Sequence[str]) -> Matrix:
    """A column for each of the named `INPUTS`, made from two scaled features."""
    return np.column_stack([INPUTS[name](*X.T) for name in names])


def every_third(y: Vector) -> NDArray[np.bool_]:
    """Which examples to hold out: every third of each class, so no class is missing from the rest.

    Unlike `splits.stratified_split` it takes a class of one example, as there is while points are being drawn.
    """
    held_out = np.zeros(len(y), bool)
    for label in np.unique(y):
        held_out[np.flatnonzero(y == label)[2::3]] = True
    return held_out


def quadratic_terms(n: int) -> int:
    """How many products xᵢxⱼ, with i ≤ j, there are of n features: n(n + 1) / 2."""
    return n * (n + 1) // 2


def distinct_units(Theta: Matrix) -> int:
    """How many different rows a Θ has, round-off aside. Units with the same row compute the same thing."""
    gaps = np.abs(Theta[:, None] - Theta).max(axis=2)
    has_earlier_twin = np.tril(gaps < 1e-9, -1).any(axis=1)
    return int(np.sum(~has_earlier_twin))


def backward_with_a_bug(Theta: Weights, a: list[Matrix], Y: Matrix) -> list[Matrix]:
    """Wrong on purpose: δ⁽ˡ⁾ = (Θ⁽ˡ⁾)ᵀδ⁽ˡ⁺¹⁾ forgets the factor g′(z⁽ˡ⁾)."""
    delta: list[Matrix] = [a[-1] - Y]
    for layer in range(len(Theta) - 1, 0, -1):
        delta.insert(0, delta[0] @ Theta[layer][:, 1:])
    return delta
