"""Sequential minimal optimisation: the SVM's dual for any kernel, solved two examples at a time.

With a = αy, the dual is to maximise yᵀa − ½ aᵀKa, keeping Σ a = 0 and each α between 0 and C.
Its gradient is g = y − Ka. It is solved when no a that can rise has a larger g than one that can fall.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.kernels import EPSILON
from mlalgos.margin import Solution, cost

Rows: TypeAlias = NDArray[np.intp]
Gram: TypeAlias = Callable[[Rows, Rows | slice], Matrix]  # some rows and columns of K

WORKING_SET = 400
MOST_FREE = 1500  # past this, a Newton step costs more than it saves
BLOCK = 1000


def smo(gram: Gram, y: Vector, C: float, tol: float) -> Iterator[Solution]:
    """Each step improves a few hundred examples' a, so that K is never needed whole."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    a, g, moved = np.zeros(len(y)), y, np.arange(0)
    largest = 0.0  # of the kernel values met so far
    while True:
        rising, falling = np.where(a < high, g, -np.inf), np.where(a > low, g, np.inf)
        free = (low < a) & (a < high)  # these lie on the margin, where g = θ₀
        theta0 = g[free].mean() if free.any() else (rising.max() + falling.min()) / 2
        error, theta_squared = rising.max() - falling.min(), float(a @ (y - g))
        J = cost(y * (y - g + theta0), theta_squared, C)
        blur = EPSILON * largest * np.abs(a).max()  # the round-off in g, which no error can be known to be below
        yield Solution(np.append(theta0, a), np.abs(a), J, float(a @ y) - theta_squared / 2, max(error, blur))
        if blur >= error:
            return

        work = working_set(rising, falling, free, moved)
        enough = tol if len(work) == len(y) else max(tol, 0.4 * error)
        K = gram(work, work)
        largest = max(largest, K.diagonal().max())
        improved = improve(K, a[work], g[work], low[work], high[work], enough)
        change = improved - a[work]
        if not change.any():  # round-off allows no more
            return
        a[work] = improved
        moved, by = work[change != 0], change[change != 0]
        g = g - np.concatenate([by @ gram(moved, slice(i, i + BLOCK)) for i in range(0, len(y), BLOCK)])


def working_set(rising: Vector, falling: Vector, free: NDArray[np.bool_], moved: Rows) -> Rows:
    """Those that most want to rise and to fall, with those on the margin or else some that just moved."""
    if len(free) <= WORKING_SET:
        return np.arange(len(free))
    chosen = free.copy()
    if free.sum() > MOST_FREE:
        chosen[:] = False
        chosen[moved[:: 1 + len(moved) // WORKING_SET]] = True
    half = WORKING_SET // 3
    chosen[np.argpartition(-rising, half)[:half]] = chosen[np.argpartition(falling, half)[:half]] = True
    return np.flatnonzero(chosen)


def improve(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, tol: float) -> Vector:
    """Pairs find out which examples are on the margin, and Newton's method then settles those together."""
    a, g = a.copy(), g.copy()
    for _ in range(12):
        free = int(np.count_nonzero((low < a) & (a < high)))
        if move_pairs(K, a, g, low, high, 25 + free * free // 500, tol):  # about as long as Newton will take
            break
        move_free(K, a, g, low, high)
    return a


def move_pairs(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, pairs: int, tol: float) -> bool:
    """Raise one aᵢ and lower one aⱼ by as much, again and again. True once no pair can gain."""
    half_diagonal = K.diagonal() / 2
    top, bottom = np.where(a < high, 0, np.inf), np.where(a > low, 0, np.inf)  # ∞ rules an example out
    for _ in range(pairs):
        i = (g - top).argmax()
        slope = np.maximum(g[i] - g - bottom, 0)
        if slope[slope.argmax()] <= tol:
            return True
        curvature = np.maximum(half_diagonal - K[i] + half_diagonal[i], 1e-12)  # ½ (Kᵢᵢ − 2Kᵢⱼ + Kⱼⱼ)
        j = (slope * slope / curvature).argmax()  # the partner that gains most
        headroom, legroom = high[i] - a[i], a[j] - low[j]
        t = min(slope[j] / (2 * curvature[j]), headroom, legroom)
        a[i] = high[i] if t == headroom else a[i] + t
        a[j] = low[j] if t == legroom else a[j] - t
        top[i], bottom[j] = np.inf if t == headroom else 0, np.inf if t == legroom else 0
        top[j] = bottom[i] = 0
        g -= t * (K[i] - K[j])
    return False


def move_free(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector) -> None:
    """Newton steps on every a that is between its limits."""
    free = np.flatnonzero((low < a) & (a < high))
    count = len(free)
    for _ in range(min(count - 1, 1 + 200_000 // (count**2 + 1))):  # a large system is solved only once
        rows = K[free]
        block = rows[:, free]
        d = newton_direction(block, g[free])
        slope, curvature = g[free] @ d, d @ block @ d
        if not slope > 0:
            break
        limit = np.where(d > 0, high[free], low[free])
        room = np.divide(limit - a[free], d, out=np.full(len(d), np.inf), where=d != 0)
        first = room.argmin()
        t = min(slope / curvature if curvature > 0 else np.inf, room[first])
        a[free] = np.clip(a[free] + t * d, low[free], high[free])
        g -= t * d @ rows
        if t < room[first]:
            break
        a[free[first]] = limit[first]  # it has met its limit: go on without it
        free = free[room > t]
        if len(free) < 2:
            break


def newton_direction(K: Matrix, g: Vector) -> Vector:
    """The change d that makes every g equal: Kd + θ₀ = g, with Σ d = 0."""
    system = np.ones((len(g) + 1, len(g) + 1))
    system[:-1, :-1], system[-1, -1] = K / (np.abs(K.diagonal()).max() or 1), 0
    system.flat[: -1 : len(g) + 2] += 1e-12  # K may be singular
    d = np.linalg.solve(system, np.append(g, 0))[:-1]
    return d - d.mean()
