"""Sequential minimal optimisation: the SVM's dual for any kernel, solved two examples at a time.

With a = αy, the dual is to maximise yᵀa − ½ aᵀKa, keeping Σ a = 0 and each α between 0 and C.
Its gradient is g = y − Ka. It is solved when no a that can rise has a larger g than one that can fall.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Rows, Vector
from mlalgos.gram import Gram
from mlalgos.kernels import EPSILON
from mlalgos.margin import Solution, cost

WORKING_SET = 400
FEW_FREE = 120  # past this many on the margin, conjugate gradients are quicker than Newton's method
CACHED_FREE = 600  # past this, they spend their time reading K, which is twice as quick in single precision
MOST_FREE = 1500  # and past this, their part of K costs more than it saves
PATIENCE = 10  # steps without a new lowest J, in a run that is likely to be hopeless


def smo(gram: Gram, y: Vector, C: float, tol: float, alpha: Vector) -> Iterator[Solution]:
    """From a first α, each step improves a few hundred examples' a, so that K is never needed whole."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    a, (moved,) = alpha * y, alpha.nonzero()
    g = y - gram.combine(moved, a[moved], slice(None))
    largest = 0.0  # of the kernel values met so far
    costs: list[float] = []
    while True:
        can_rise, can_fall = a < high, a > low
        rising, falling = np.where(can_rise, g, -np.inf), np.where(can_fall, g, np.inf)
        top, bottom, level = rising.max(), falling.min(), g[free := can_rise & can_fall]
        theta0 = level.sum() / len(level) if len(level) else (top + bottom) / 2  # on the margin, g = θ₀
        error, alpha, Ka = top - bottom, np.abs(a), y - g
        costs.append(J := cost(y * (Ka + theta0), theta_squared := a @ Ka, C))
        blur = EPSILON * largest * alpha.max()  # the round-off in g, which no error can be known to be below
        yield Solution(np.concatenate([[theta0], a]), alpha, J, float(a @ y - theta_squared / 2), max(error, blur))
        # If round-off would swamp any α that reached C, the only hope is to part the classes cleanly.
        hopeless = EPSILON * largest * C > 1e-4 and min(costs[-PATIENCE:]) > min(costs)
        if blur >= error or hopeless:
            return

        work, enough = np.arange(len(y)), tol
        if len(y) > WORKING_SET:
            work = working_set(rising, falling, free, moved)
            # There is no use in solving these few much more exactly than the rest stand.
            rising[work], falling[work] = -np.inf, np.inf
            enough = tol if len(work) == len(y) else max(tol, 0.7 * (rising.max() - falling.min()), 0.003 * error)
        K = gram.among(work)
        largest = max(largest, K.diagonal().max())
        improved = improve(K, before := a[work], g[work], low[work], high[work], enough)
        change = improved - before
        if not len(moved := work[change != 0]):  # round-off allows no more
            return
        a[work] = improved
        g[work] -= change @ K
        if len(work) < len(y):
            rest = np.delete(np.arange(len(y)), work)
            g[rest] -= gram.combine(moved, change[change != 0], rest)


def next_start(alpha: Vector, old: float, new: float) -> Vector:
    """Where to start at a new C, from the answer at the old one. If neither limits any α, that is the answer still."""
    if alpha.max() < min(old, new):
        return alpha
    return np.where(alpha == old, new, np.minimum(alpha * (new / old), new))


def working_set(rising: Vector, falling: Vector, free: NDArray[np.bool_], moved: Rows) -> Rows:
    """Those that most want to rise and to fall, with those on the margin or else some that just moved."""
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
    (free,) = ((low < a) & (a < high)).nonzero()
    for _ in range(12):
        if move_pairs(K, a, g, low, high, 30 + len(free) // 2, tol):
            break
        (free,) = ((low < a) & (a < high)).nonzero()
        rows, settled = K.take(free, axis=0), a[free]
        settle = newton if len(free) <= FEW_FREE else partial(conjugate_gradients, tol=tol)
        settle(rows.take(free, axis=1), settled, g[free], low[free], high[free])
        g -= (settled - a[free]) @ rows
        a[free] = settled
    return a


def move_pairs(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, pairs: int, tol: float) -> bool:
    """Raise the aᵢ that most wants to rise, and lower the aⱼ that most wants to fall. True once no pair can gain."""
    top, bottom = np.where(a < high, 0, np.inf), np.where(a > low, 0, np.inf)  # ∞ rules an example out
    for _ in range(pairs):
        rising, falling = g - top, g + bottom
        i, j = rising.argmax(), falling.argmin()
        if (slope := rising[i] - falling[j]) <= tol:
            return True
        effect = K[i] - K[j]
        curvature = max(effect[i] - effect[j], 1e-12)  # Kᵢᵢ − 2Kᵢⱼ + Kⱼⱼ
        headroom, legroom = high[i] - a[i], a[j] - low[j]
        t = min(slope / curvature, headroom, legroom)
        a[i], top[i] = (high[i], np.inf) if t == headroom else (a[i] + t, 0)
        a[j], bottom[j] = (low[j], np.inf) if t == legroom else (a[j] - t, 0)
        top[j] = bottom[i] = 0
        effect *= t
        g -= effect
    return False


def newton(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector) -> None:
    """The change d that makes every g equal: Kd + θ₀ = g, with Σ d = 0. If an a meets its limit, go on without it."""
    m = len(a)
    if m < 2:
        return
    system, wanted = np.ones((m + 1, m + 1)), np.zeros(m + 1)
    system[:m, :m], system[m, m] = K / (np.abs(K.diagonal()).max() or 1), 0
    system.flat[: -1 : m + 2] += 1e-12  # K may be singular
    free = np.ones(m + 1, bool)  # the last is θ₀
    for _ in range(min(m - 1, 1 + 200_000 // m**2)):  # a large system is solved less often
        (rows,), wanted[:m] = free.nonzero(), g
        change, d = np.linalg.solve(system.take(rows, axis=0).take(rows, axis=1), wanted[rows])[:-1], np.zeros(m)
        d[rows[:-1]] = change - change.sum() / len(change)
        move_along(d, K @ d, a, g, low, high)
        free[:m] = (low < a) & (a < high)
        if not 3 <= np.count_nonzero(free) < len(rows):
            break


def conjugate_gradients(K: Matrix, a: Vector, g: Vector, low: Vector, high: Vector, tol: float) -> None:
    """Towards the same point with no system to solve: go uphill, but so as not to undo the last move."""
    if len(a) > CACHED_FREE and 1e-9 < K.diagonal().max() < 1e9:
        # As Σ d = 0, shifting K changes nothing but saves digits. `improve` puts g right afterwards.
        K = np.subtract(K, K[0].mean(), out=np.empty(K.shape, np.float32))
    d, Kd, curvature = np.zeros(len(a)), np.zeros(len(a)), 1.0
    for _ in range(100):
        free = ((low < a) & (a < high)).astype(float)
        count = max(free.sum(), 1)
        uphill = (g - g @ free / count) * free
        if not (np.abs(uphill).max() > tol / 4 and curvature > 0):
            break
        d = uphill - (uphill @ Kd) / curvature * d  # so that the new d has dᵀK(last d) = 0
        d = (d - d @ free / count) * free  # Σ d = 0
        Kd = (K @ d.astype(K.dtype)).astype(float)
        curvature = d @ Kd
        move_along(d, Kd, a, g, low, high)


def move_along(d: Vector, Kd: Vector, a: Vector, g: Vector, low: Vector, high: Vector) -> None:
    """Add td to a, where t reaches the top of the dual or else the first limit."""
    slope, curvature = g @ d, d @ Kd
    if slope > 0:
        limit = np.where(d > 0, high, low)
        room = np.divide(limit - a, d, out=np.full(len(d), np.inf), where=d != 0)
        t = min(slope / curvature if curvature > 0 else np.inf, room[room.argmin()])
        stepped = np.maximum(a + t * d, low)
        stepped = np.minimum(stepped, high)
        a[:] = np.where(room <= t, limit, stepped)
        g -= t * Kd
