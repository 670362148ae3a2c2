"""How far to go in a downhill direction. This is what spares the cleverer optimisers an α."""

from math import copysign, inf, isfinite, sqrt
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Vector
from mlalgos.steps import Objective, Step

ENOUGH = 1e-4  # J must fall by this share of what the slope at the start promised
MOST_TRIES = 30
NARROW = 0.01  # J has a kink if it is level nowhere between two lengths that differ by only this share


class Probe(NamedTuple):
    """J, and its slope along the line, at θ + length × direction."""

    length: float
    cost: float
    slope: float


def line_search(objective: Objective, start: Step, direction: Vector, length: float, level: float) -> Step | None:
    """A step that meets the strong Wolfe conditions, trying `length` first. None if J cannot be lowered.

    The conditions: J has fallen by enough, and its slope is at most `level` times as steep as it was.
    """
    slope = float(start.gradient.dot(direction))
    if not slope < 0:
        return None
    round_off = 4 * float(np.finfo(start.gradient.dtype).eps) * abs(start.cost)
    best, beyond, fallback = Probe(0.0, start.cost, slope), None, None
    for _ in range(MOST_TRIES):
        theta = start.theta + length * direction
        J, gradient = objective(theta)
        probe = Probe(length, float(J), float(gradient.dot(direction)))
        if probe.cost <= min(best.cost, start.cost + ENOUGH * length * slope) + round_off:
            step = Step(theta, J, gradient)
            if abs(probe.slope) <= -level * slope:
                return step
            if probe.slope * (length - best.length) > 0:  # J is rising again: the minimum is behind
                beyond = best
            best, fallback = probe, step if probe.cost < start.cost - round_off else None
        else:
            beyond = probe
        if fallback and beyond and abs(beyond.length - best.length) < NARROW * best.length:
            break
        length = between(best, beyond) if beyond else 4 * length
        if length == best.length:
            break
    return fallback  # lower but not level, as at a kink in J


def between(a: Probe, b: Probe) -> float:
    """The lowest point of the cubic that has J's height and slope at both probes, kept off the ends."""
    width = b.length - a.length
    if not (width and isfinite(b.cost) and isfinite(b.slope)):
        return a.length + width / 10
    bend = a.slope + b.slope - 3 * (b.cost - a.cost) / width
    root = copysign(sqrt(max(bend * bend - a.slope * b.slope, 0)), width)
    share = 1 - (b.slope + root - bend) / (b.slope - a.slope + 2 * root or inf)
    return a.length + width * (min(max(share, 0.05), 0.9) if isfinite(share) else 0.5)
