"""Training on shards. J and ∇J are sums over the examples, so each worker adds up its own and the driver adds those."""

import os
import platform
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from time import perf_counter, time
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mlalgos import linear, logistic
from mlalgos.arrays import InputError, Matrix, Vector, as_targets
from mlalgos.features import centre
from mlalgos.logistic import targets_for
from mlalgos.shards import Examples, Shard
from mlalgos.workers import Workers, place, threads

type Classes = NDArray[Any] | None  # None for linear regression

BLOCK = 2**17  # numbers at a time, which then stay in the processor's cache
MAX_CLASSES = 100


class Sums(NamedTuple):
    """All that a worker sends back: Σ cost and Σ (h − y) x over its m examples."""

    m: int
    cost: float
    gradient: Vector


def partial_sums(examples: Examples, theta: Vector, classes: Classes) -> Sums:
    """Map. The usual formulas give means, so multiplying by the count gives sums."""
    formula = linear.cost_and_gradient if classes is None else logistic.cost_and_gradient
    cost, gradient = 0.0, np.zeros_like(theta)
    for X, y in blocks(examples):
        J, slopes = formula(theta, X, y if classes is None else targets_for(y, classes))
        cost, gradient = cost + len(X) * J, gradient + len(X) * slopes
    return Sums(len(examples[0]), cost, gradient)


def combine(parts: Sequence[Sums], theta: Vector, lam: float = 0.0) -> tuple[float, Vector]:
    """Reduce. Add the sums, add the λ term once, and only then divide by m."""
    m = sum(part.m for part in parts)
    penalised = theta.copy()
    penalised[..., 0] = 0
    J = sum(part.cost for part in parts) / m + linear.penalty(np.append(0, penalised), lam, m)
    return J, (sum(part.gradient for part in parts) + lam * penalised) / m


def mean_of_means(parts: Sequence[Sums], theta: Vector) -> tuple[float, Vector]:
    """The usual slip: every shard counts the same, however few examples it has."""
    return combine([Sums(1, part.cost / part.m, part.gradient / part.m) for part in parts], theta)


def curvature_sums(examples: Examples, theta: Matrix, classes: Classes) -> Matrix:
    """m times J's curvature, for each row of θ. Newton's method needs it, and it adds up in the same way."""
    if classes is None:
        return (examples[0].T @ examples[0])[None]
    each = (len(X) * np.array([logistic.curvature(row, X) for row in theta]) for X, _ in blocks(examples))
    return sum(each, np.zeros(1))


def blocks(examples: Examples) -> Iterator[Examples]:
    X, y = examples
    rows = max(BLOCK // X.shape[1], 256)
    return ((X[first : first + rows], y[first : first + rows]) for first in range(0, len(X), rows))


def moments(examples: Examples, with_y: bool) -> tuple[int, Vector, Vector]:
    """A shard's count, and its columns' means and Σ (x − μ)²."""
    found = []
    for X, y in blocks(examples):
        deviations, mu = centre(np.column_stack([X[:, 1:], as_targets(y, len(y))]) if with_y else X[:, 1:])
        found.append((len(X), mu, np.einsum("ij,ij->j", deviations, deviations)))
    return pooled(found)


def pooled(parts: Iterable[tuple[int, Vector, Vector]]) -> tuple[int, Vector, Vector]:
    """The same three figures for several parts together."""
    m, mu, squares = (np.array(column) for column in zip(*parts, strict=True))
    mean = mu[0] + m @ (mu - mu[0]) / m.sum()
    return int(m.sum()), mean, squares.sum(axis=0) + m @ (mu - mean) ** 2


def shape_of(examples: Examples) -> tuple[int, ...]:
    return examples[0].shape


def labels_of(examples: Examples) -> NDArray[Any]:
    return np.unique(examples[1])[: MAX_CLASSES + 1]


class Shift(NamedTuple):
    """One task: who did it, when it began, and how many seconds it took."""

    worker: str
    began: float
    seconds: float


class Round(NamedTuple):
    """One map over the shards. Its shifts are timed from its own start."""

    seconds: float
    shifts: list[Shift]
    parts: list[Sums]


def timed[T](task: Callable[[Examples], T], examples: Examples) -> tuple[T, Shift]:
    began, start = time(), perf_counter()
    with np.errstate(over="ignore", invalid="ignore"):  # the driver sees J, and reports divergence
        result = task(examples)
    return result, Shift(f"{platform.node()} {os.getpid()} {threading.get_ident()}", began, perf_counter() - start)


class Sharded:
    """A training set that workers hold for the length of a `with` block. By default they are threads, one a core.

    `rounds` has the timeline of the latest 100 gradients.
    """

    def __init__(self, shards: Iterable[Shard], workers: Workers = None) -> None:
        if isinstance(shards, str | os.PathLike) or not (listed := list(shards)):
            raise InputError("shards must be a list of at least one file, or of functions that return X and y.")
        self.shards, self.workers = listed, workers
        self.rounds: deque[Round] = deque(maxlen=100)
        self._open: ExitStack | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            workers = stack.enter_context(threads(os.cpu_count() or 1)) if self.workers is None else self.workers
            self._placed = place(self.shards, workers)
            stack.callback(self._placed.release)
            self.sizes, widths = zip(*self._placed.map(shape_of), strict=True)
            for k, width in enumerate(widths, 1):
                if width != widths[0]:
                    raise InputError(f"Shard {k} has {width - 1} features, but shard 1 has {widths[0] - 1}.")
            self.m, self.n = sum(self.sizes), widths[0] - 1
            self._open = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        if self._open:
            self._open.close()
        self._open = None

    def map[T](self, task: Callable[[Examples], T]) -> list[T]:
        """A function's result on each shard's (X, y), where X has its column of ones."""
        if not self._open:
            raise InputError("The shards are not loaded. Use them inside `with Sharded(shards) as data:`.")
        return self._placed.map(task)

    def sums(self, theta: Vector, classes: Classes = None) -> list[Sums]:
        """Send θ to every worker, and wait for their sums."""
        sent, start = time(), perf_counter()
        replies = self.map(partial(timed, partial(partial_sums, theta=theta, classes=classes)))
        seconds, parts = perf_counter() - start, [sums for sums, _ in replies]
        # Another machine's clock may be a little out, but its shift must have lain within the round.
        shifts = [each._replace(began=max(min(each.began - sent, seconds - each.seconds), 0)) for _, each in replies]
        self.rounds.append(Round(seconds, shifts, parts))
        return parts

    def mean_and_variance(self, with_y: bool = False) -> tuple[Vector, Vector]:
        """Of each feature over all the shards, and then of y if it is asked for."""
        m, mu, squares = pooled(self.map(partial(moments, with_y=with_y)))
        return mu, squares / m

    def classes(self) -> NDArray[Any]:
        classes = np.unique(np.concatenate(self.map(labels_of)))
        if not 2 <= len(classes) <= MAX_CLASSES:
            found = f"only {classes.tolist()[0]!r}" if len(classes) == 1 else "more"
            raise InputError(f"A classifier needs from 2 to {MAX_CLASSES} classes, but y has {found}.")
        return classes


def projected_seconds(work: float, message: float, machines: NDArray[np.int_]) -> Vector:
    """T(k) = work / k + k × message: the work is shared out, but the driver must deal with every worker."""
    return work / machines + machines * message
