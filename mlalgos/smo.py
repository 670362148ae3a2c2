"""Sequential minimal optimisation: the SVM's dual for any kernel, solved two examples at a time.

With a = αy, the dual is to maximise yᵀa − ½ aᵀKa, keeping Σ a = 0 and each α between 0 and C.
Its gradient is g = y − Ka. It is solved when no a that can rise has a larger g than one that can fall.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.kernels import EPSILON
from mlalgos.margin import Solution, cost

Rows: TypeAlias = NDArray[np.intp]
Gram: TypeAlias = Callable[[Rows, Rows | slice], Matrix]  # some rows and columns of K

WORKING_SET = 400
FEW_FREE = 120  # past this many on the margin, conjugate gradients are quicker than Newton's method
MOST_FREE = 1500  # and past this, their part of K costs more than it saves
CHUNK = 250_000  # kernel values at a time, which fit in the processor's cache
PATIENCE = 10  # steps without a new lowest J, in a run that is likely to be hopeless


def smo(gram: Gram, y: Vector, C: float, tol: float) -> Iterator[Solution]:
    """Each step improves a few hundred examples' a, so that K is never needed whole."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    a, g, moved = np.zeros(len(y)), y, np.arange(0)
    largest = 0.0  # of the kernel values met so far
    costs: list[float] = []
    while True:
        rising, falling = np.where(a < high, g, -np.inf), np.where(a > low, g, np.inf)
        free = (low < a) & (a < high)  # these lie on the margin, where g = θ₀
        theta0 = g[free].mean() if free.any() else (rising.max() + falling.min()) / 2
        error, theta_squared = rising.max() - falling.min(), float(a @ (y - g))
        J = cost(y * (y - g + theta0), theta_squared, C)
        blur = EPSILON * largest * np.abs(a).max()  # the round-off in g, which no error can be known to be below
        yield Solution(np.append(theta0, a), np.abs(a), J, float(a @ y) - theta_squared / 2, max(error, blur))
        costs.append(J)
        # If round-off would swamp any α that reached C, the only hope is to part the classes cleanly.
        hopeless = EPSILON * largest * C > 1e-4 and min(costs[-PATIENCE:]) > min(costs)
        if blur >= error or hopeless:
            return

        work = working_set(rising, falling, free, moved)
        # There is no use in solving these few much more exactly than the rest stand.
        left_out = np.delete(rising, work).max(initial=-np.inf) - np.delete(falling, work).min(initial=np.inf)
        enough = tol if len(work) == len(y) else max(tol, 0.7 * left_out, 0.003 * error)
        K = gram(work, work)
        largest = max(largest, K.diagonal().max())
        improved = improve(K, a[work], g[work], low[work], high[work], enough)
        change = improved - a[work]
        if not change.any():  # round-off allows no more
            return
        a[work] = improved
        moved, by = work[change != 0], change[change != 0]
        width = max(CHUNK // len(moved), 400)
        g = g - np.concatenate([by @ gram(moved, slice(i, i + width)) for i in range(0, len(y), width)])


def working_set(rising: Vector, falling: Vector, free: NDArray[np.bool_], moved: Rows) -> Rows:
    """Those that most want to rise and to fall, with those on the margin or else some that just moved."""
    if len(free) <= WORKING_SET:
        return np.arange(len(free))
    chosen = free.copy()
    if free.sum() > MOST_FREE:
        chosen[:] = False
        chosen[moved[:: 1 + len(moved) // WORKING_SET]] = True
    half = WORKING_SET // 3 + int(chosen.sum()) // 12
    chosen[np.argpartition(-rising, half)[:half]] = chosen[np.argpartition(falling, half)[:half]] = True
    return np.flatnonzero(chosen)


def improve(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, tol: float) -> Vector:
    """Pairs find out which examples are on the margin, and those are then settled together."""
    a, g = a.copy(), g.copy()
    free = np.flatnonzero((low < a) & (a < high))
    for _ in range(12):
        if move_pairs(K, a, g, low, high, 25 + len(free) // 3, tol):
            break
        free = np.flatnonzero((low < a) & (a < high))
        rows, settled = K[free], a[free]
        settle = newton if len(free) <= FEW_FREE else partial(conjugate_gradients, tol=tol)
        settle(rows.take(free, axis=1), settled, g[free], low[free], high[free])
        g -= (settled - a[free]) @ rows
        a[free] = settled
    return a


def move_pairs(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, pairs: int, tol: float) -> bool:
    """Raise one aᵢ and lower one aⱼ by as much, again and again. True once no pair can gain."""
    half_diagonal = K.diagonal() / 2
    top, bottom = np.where(a < high, 0, np.inf), np.where(a > low, 0, np.inf)  # ∞ rules an example out
    for _ in range(pairs):
        i = (g - top).argmax()
        slope = g[i] - g - bottom
        if slope[slope.argmax()] <= tol:
            return True
        curvature = np.maximum(half_diagonal - K[i] + half_diagonal[i], 1e-12)  # ½ (Kᵢᵢ − 2Kᵢⱼ + Kⱼⱼ)
        j = (slope / np.sqrt(curvature)).argmax()  # the partner that gains most: the gain is ¼ of this squared
        headroom, legroom = high[i] - a[i], a[j] - low[j]
        t = min(slope[j] / (2 * curvature[j]), headroom, legroom)
        a[i] = high[i] if t == headroom else a[i] + t
        a[j] = low[j] if t == legroom else a[j] - t
        top[i], bottom[j] = np.inf if t == headroom else 0, np.inf if t == legroom else 0
        top[j] = bottom[i] = 0
        g -= t * (K[i] - K[j])
    return False


def newton(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector) -> None:
    """A Newton step on every a at once. If one meets its limit, go on without it."""
    free = np.arange(len(a))
    for _ in range(min(len(a) - 1, 1 + 200_000 // (len(a) ** 2 + 1))):  # a large system is solved less often
        d = np.zeros(len(a))
        d[free] = newton_direction(K.take(free, axis=0).take(free, axis=1), g[free])
        move_along(d, K @ d, a, g, low, high)
        before, free = free, np.flatnonzero((low < a) & (a < high))
        if not 2 <= len(free) < len(before):
            break


def conjugate_gradients(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, tol: float) -> None:
    """Towards the same point with no system to solve: go uphill, but so as not to undo the last move."""
    d, Kd, curvature = np.zeros(len(a)), np.zeros(len(a)), 1.0
    for _ in range(100):
        free = (low < a) & (a < high)
        if not (free.any() and np.ptp(g[free]) > tol / 2 and curvature > 0):
            break
        uphill = (g - g[free].mean()) * free
        d = uphill - (uphill @ Kd) / curvature * d  # so that the new d has dᵀK(last d) = 0
        d = (d - d[free].mean()) * free  # Σ d = 0
        Kd = K @ d
        curvature = d @ Kd
        move_along(d, Kd, a, g, low, high)


def move_along(d: Vector, Kd: Vector, a: Vector, g: Vector, low: Vector, high: Vector) -> None:
    """Add td to a, where t reaches the top of the dual or else the first limit."""
    slope, curvature = g @ d, d @ Kd
    if slope > 0:
        limit = np.where(d > 0, high, low)
        room = np.divide(limit - a, d, out=np.full(len(d), np.inf), where=d != 0)
        t = min(slope / curvature if curvature > 0 else np.inf, room.min())
        a[:] = np.where(room <= t, limit, (a + t * d).clip(low, high))
        g -= t * Kd


def newton_direction(K: Matrix, g: Vector) -> Vector:
    """The change d that makes every g equal: Kd + θ₀ = g, with Σ d = 0."""
    system = np.ones((len(g) + 1, len(g) + 1))
    system[:-1, :-1], system[-1, -1] = K / (np.abs(K.diagonal()).max() or 1), 0
    system.flat[: -1 : len(g) + 2] += 1e-12  # K may be singular
    d = np.linalg.solve(system, np.append(g, 0))[:-1]
    return d - d.sum() / len(d)
