"""Following a training loop: when to stop, and which steps to remember."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isfinite, log2
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Vector

type Status = Literal["converged", "unconverged", "diverged"]
type Objective = Callable[[Vector], tuple[float, Vector]]  # θ in; J(θ) and ∇J(θ) out

BLOW_UP = 1e4  # a cost this many times the first is not coming back


class Step(NamedTuple):
    """Where a training loop stands: θ, J(θ) and ∇J(θ)."""

    theta: Vector
    cost: float
    gradient: Vector


@dataclass(frozen=True)
class History:
    """The remembered steps of one run, a row each. The start and the end are always among them."""

    steps: NDArray[np.int_]
    theta: Matrix
    cost: Vector
    gradient: Matrix
    status: Status
    noisy: bool = False  # J was expected to wobble, as it does with mini-batches

    @classmethod
    def at_once(cls, step: Step, status: Status) -> "History":
        """The run of a solver that takes no steps."""
        return cls(np.zeros(1, int), step.theta[None], np.array([step.cost]), step.gradient[None], status)

    def __len__(self) -> int:
        return len(self.steps)

    def until(self, t: int) -> "History":
        """The run as it stood after t steps."""
        if t >= self.steps[-1]:
            return self
        end = int(np.searchsorted(self.steps, t)) + 1
        if self.steps[end - 1] != t:
            raise InputError(f"Step {t} was not recorded. The next one that was is {self.steps[end - 1]}.")
        status = unfinished(self.cost[:end], self.noisy)
        return History(self.steps[:end], self.theta[:end], self.cost[:end], self.gradient[:end], status, self.noisy)

    def first_lull(self, epsilon: float) -> int | None:
        """The automatic stopping test: the first step that lowers J by less than ε × J."""
        fall = -np.diff(self.cost) / np.diff(self.steps)
        lull = (fall >= 0) & (fall < epsilon * self.cost[:-1])
        return int(self.steps[1:][lull][0]) if lull.any() else None

    @property
    def overshoots(self) -> bool:
        """Whether J ever rose, or the last step crossed a valley to where the slope faces the other way."""
        return len(self) > 1 and bool((np.diff(self.cost) > 0).any() or self.gradient[-2] @ self.gradient[-1] < 0)


def unfinished(cost: Vector, noisy: bool = False) -> Status:
    """A run that was cut short is diverging if J is at its highest since its lowest point.

    A noisy run rises as often as it falls near the minimum, so it is diverging only if it ends above its start.
    """
    if noisy:
        return "diverged" if cost[-1] - cost[0] > 1e-6 * abs(cost[0]) else "unconverged"
    since_lowest = cost[np.argmin(cost) :]
    risen = cost[-1] - since_lowest[0] > 1e-9 * abs(cost[0])  # by more than round-off
    return "diverged" if risen and cost[-1] == since_lowest.max() else "unconverged"


def record(loop: Iterator[Step], n_steps: int, settled: Callable[[Step], bool], noisy: bool = False) -> History:
    """Follow a loop until it settles, blows up, ends, or has taken n_steps."""
    status: Status | None = None
    with np.errstate(over="ignore", invalid="ignore"):
        start = step = next(loop)
        if not isfinite(start.cost):
            raise InputError("The cost at the starting point is too large to compute.")
        # Every early step is kept, and later ones ever more sparsely: those whose number has
        # few significant bits. Memory then grows with the logarithm of the run's length.
        bits = min(max(int(20 - log2(start.theta.size)), 4), 11)
        t, kept, ceiling = 0, {0: start}, BLOW_UP * abs(start.cost)
        while not settled(step):
            following = next(loop, None) if t < n_steps else None
            if following is None:
                break
            if not isfinite(following.cost):
                status = "diverged"
                break
            t, step = t + 1, following
            if t >> bits == 0 or t % (1 << (t.bit_length() - bits)) == 0:
                kept[t] = step
            if step.cost > ceiling:
                status = "diverged"
                break
        else:
            status = "converged"
    kept[t] = step
    theta, cost, gradient = (np.array(column) for column in zip(*kept.values(), strict=True))
    return History(np.array(list(kept)), theta, cost, gradient, status or unfinished(cost, noisy), noisy)
