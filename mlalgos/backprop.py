"""The formulas of a neural network: forward propagation, the cost, and backpropagation.

Θ⁽ˡ⁾ leads from layer l to layer l + 1. It has a row for each unit that it feeds, and the weights of
the bias unit in column 0. X, Y, z, a and δ have a row for each example, and no column for the bias.
Lists count from 0, so Theta[0] is the course's Θ⁽¹⁾ and a[0] is its a⁽¹⁾ = x.
`forward` also takes a stack of each Θ, and then runs that many networks at once.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import log_cost, sigmoid

type Weights = Sequence[Matrix]


class Activation(NamedTuple):
    """What a hidden unit does to its input: a = g(z), and the slope g′(z) written in terms of a."""

    g: Callable[[Matrix], Matrix]
    slope: Callable[[Matrix], Matrix]


SIGMOID = Activation(sigmoid, lambda a: a * (1 - a))
TANH = Activation(np.tanh, lambda a: 1 - a * a)
RELU = Activation(lambda z: z.clip(0, np.inf), lambda a: (a > 0).astype(a.dtype))
ACTIVATIONS = {"sigmoid": SIGMOID, "tanh": TANH, "relu": RELU}


def forward(Theta: Weights, X: Matrix, activation: Activation = SIGMOID) -> tuple[list[Matrix], list[Matrix]]:
    """z⁽ˡ⁺¹⁾ = Θ⁽ˡ⁾a⁽ˡ⁾ and a⁽ˡ⁺¹⁾ = g(z⁽ˡ⁺¹⁾), for every layer. The last a is h(x), always a sigmoid."""
    z, a = [X], [X]
    for layer, T in enumerate(Theta, start=1):
        g = activation.g if layer < len(Theta) else sigmoid
        weighed = T[..., 1:] @ a[-1].mT  # .mT transposes: our examples are rows, and the course's are columns
        weighed += T[..., :1]  # the bias unit is 1, so its weight is just added
        z.append(weighed.mT)
        a.append(g(z[-1]))
    return z, a


def backward(Theta: Weights, a: list[Matrix], Y: Matrix, activation: Activation = SIGMOID) -> list[Matrix]:
    """δ⁽ᴸ⁾ = a⁽ᴸ⁾ − y, then δ⁽ˡ⁾ = (Θ⁽ˡ⁾)ᵀδ⁽ˡ⁺¹⁾ .* g′(z⁽ˡ⁾). The inputs have no δ, so δ⁽²⁾ comes first."""
    delta: list[Matrix] = [a[-1] - Y]
    for layer in range(len(Theta) - 1, 0, -1):
        delta.insert(0, Theta[layer][:, 1:].T.dot(delta[0].T).T * activation.slope(a[layer]))
    return delta


def gradients(Theta: Weights, a: list[Matrix], delta: list[Matrix], lam: float = 0.0) -> list[Matrix]:
    """∂J/∂Θ⁽ˡ⁾ = 1/m Σ δ⁽ˡ⁺¹⁾(a⁽ˡ⁾)ᵀ + λ/m Θ⁽ˡ⁾, with no λ term in the bias column."""
    m = len(a[0])
    ones, slopes = np.ones(m, delta[0].dtype), []
    for T, a_in, delta_out in zip(Theta, a[:-1], delta, strict=True):
        Delta = float(lam) * T
        Delta[:, 0] = ones.dot(delta_out)  # the bias unit's a is 1
        Delta[:, 1:] += delta_out.T.dot(a_in)
        Delta /= m
        slopes.append(Delta)
    return slopes


def cross_entropy(z: Matrix, Y: Matrix) -> float:
    """1/m Σᵢ Σₖ [−yₖ log hₖ − (1 − yₖ) log(1 − hₖ)], from the output layer's z, so never log(0)."""
    return float(log_cost(z, Y).sum()) / len(Y)


def penalty(Theta: Weights, lam: float, m: int) -> float:
    """λ/2m Σ Θ²: every weight but those of the bias units pays for its size."""
    if not lam:
        return 0.0
    weights = unroll([T[:, 1:] for T in Theta])
    return lam / (2 * m) * float(weights.dot(weights))


def cost(Theta: Weights, X: Matrix, Y: Matrix, lam: float = 0.0, activation: Activation = SIGMOID) -> float:
    """J(Θ): logistic regression's cost, summed over the output units, plus the penalty."""
    z, _ = forward(Theta, X, activation)
    return cross_entropy(z[-1], Y) + penalty(Theta, lam, len(X))


def cost_and_gradient(
    theta: Vector, sizes: Sequence[int], X: Matrix, Y: Matrix, lam: float = 0.0, activation: Activation = SIGMOID
) -> tuple[float, Vector]:
    """J and ∇J for the unrolled weights, which is all that an optimiser needs."""
    Theta = roll(theta, sizes)
    z, a = forward(Theta, X, activation)
    delta = backward(Theta, a, Y, activation)
    return cross_entropy(z[-1], Y) + penalty(Theta, lam, len(X)), unroll(gradients(Theta, a, delta, lam))


def gradient(
    theta: Vector, sizes: Sequence[int], X: Matrix, Y: Matrix, lam: float = 0.0, activation: Activation = SIGMOID
) -> Vector:
    """∇J alone, which is all that an update from a mini-batch needs."""
    Theta = roll(theta, sizes)
    _, a = forward(Theta, X, activation)
    return unroll(gradients(Theta, a, backward(Theta, a, Y, activation), lam))


def shapes(sizes: Sequence[int]) -> list[tuple[int, int]]:
    """With sₗ units in layer l, Θ⁽ˡ⁾ is sₗ₊₁ × (sₗ + 1)."""
    return [(units, inputs + 1) for inputs, units in pairwise(sizes)]


def unroll(Theta: Weights) -> Vector:
    """Every Θ, row by row, in one long vector."""
    return np.concatenate([T.ravel() for T in Theta])


def roll(theta: Vector, sizes: Sequence[int]) -> list[Matrix]:
    """The long vector as matrices again."""
    Theta, used = [], 0
    for rows, columns in shapes(sizes):
        Theta.append(theta[used : used + rows * columns].reshape(rows, columns))
        used += rows * columns
    return Theta


def random_start(sizes: Sequence[int], rng: np.random.Generator) -> list[Matrix]:
    """Each weight anywhere in [−ε, ε], with ε = √(6 / (sₗ + sₗ₊₁)), so that no two units start alike."""
    return [rng.uniform(-1, 1, shape) * np.sqrt(6 / (sum(shape) - 1)) for shape in shapes(sizes)]


def targets(codes: np.ndarray, K: int) -> Matrix:
    """Y for classes numbered 0 to K − 1: a row with a single 1, or just the 0 or 1 when K = 2."""
    Y = np.eye(K)[codes]
    return Y[:, 1:] if K == 2 else Y
