"""Optimisers side by side: their paths, how far each has to go, and what each has spent."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import Plane, level_line
from dashboard.charts.marks import axis, dots, label, line
from dashboard.charts.palette import BEST, COST, FOCUS, INK, MODEL, OTHER, faint
from dashboard.stage import Each, Fill, Handle, Panel, Spec, Trail
from mlalgos.arrays import Matrix, Vector
from mlalgos.race import Lap, along_the_valley


class Look(NamedTuple):
    name: str
    colour: str
    symbol: str
    width: float  # they differ, so that paths which share the valley floor can all be seen


LOOKS = {
    "gd": Look("Gradient descent", MODEL, "circle", 1.3),
    "cg": Look("Conjugate gradient", FOCUS, "square", 4.5),
    "bfgs": Look("BFGS", OTHER, "diamond", 3),
    "lbfgs": Look("L-BFGS", INK, "triangle-up", 1.5),
}


def filmed_rows(lap: Lap, moments: NDArray[np.int_]) -> NDArray[np.int_]:
    """Its step in each frame, as far as the frame in which it stops."""
    return lap.rows_after(moments[: np.searchsorted(moments, lap.evaluations[-1]) + 1])


def standings(laps: Mapping[str, Lap], moments: NDArray[np.int_], lowest: float) -> Fill:
    """How far each optimiser's J is above the lowest, frame by frame."""
    lines = {}
    for key, lap in laps.items():
        rows, name = filmed_rows(lap, moments), LOOKS[key].name
        now = {"t": Each(rows), "gap": Each(np.maximum(lap.cost[rows] - lowest, 0))}
        end = Each([""] * (len(rows) - 1) + [", finished" * lap.finished])
        lines[key] = Each([Fill(f"{name}: lowest J + {{gap}} at step {{t}}{{end}}", **now, end=end)])
    return Fill("\n".join(f"{{{key}}}" for key in laps), **lines)


def runner(points: Matrix, look: Look, named: bool = False) -> list[Spec]:
    """A trail with a row for each frame, and its head."""
    x, y = points.T
    head = Each(x[:, None]), Each(y[:, None])
    return [
        line(Trail(x), Trail(y), look.colour, width=look.width),
        dots(*head, look.colour, look.name * named, size=11, symbol=look.symbol, hoverinfo="skip"),
    ]


def window(best: Vector, start: Vector) -> tuple[Vector, float]:
    """The middle and half the width of a square of (θ₀, θ₁) that holds the start and the minimum."""
    return (best[:2] + start[:2]) / 2, 0.95 * np.abs(best[:2] - start[:2]).max() or 1.0


def contours(costs: Callable[[Matrix], Vector], best: Vector, start: Vector, curvature: Matrix) -> list[Spec]:
    """Rings of J, each a third as far above the minimum as the last.

    They are traced on a grid that lies along the valley, and is finest in the bottom of it.
    """
    side = 2 * window(best, start)[1] * np.linspace(-1, 1, 27) ** 3
    plane, (directions, excess) = Plane(side, side), along_the_valley(costs, best, curvature, side)
    roots, rings = np.sqrt(excess), []  # a cone, which a coarse grid draws better than a bowl
    for level in roots.max() / np.sqrt(3) ** np.arange(1, 10):
        ring = level_line(plane, roots, level, faint(COST, 0.55), width=1)
        x, y = best[:, None] + directions @ np.array([ring["x"], ring["y"]])
        rings.append(ring | {"x": x, "y": y})
    return rings


def paths_panel(
    laps: Mapping[str, Lap], moments: NDArray[np.int_], best: Vector, under: list[Spec], handle: Handle
) -> Panel:
    traces = [*under, dots(best[:1], best[1:2], BEST, size=17, symbol="x")]
    for key, lap in laps.items():
        traces += runner(lap.theta[filmed_rows(lap, moments), :2], LOOKS[key])
    middle, reach = window(best, handle.at)
    layout = {
        "xaxis": axis("θ₀", (middle[0] - reach, middle[0] + reach)),
        "yaxis": axis("θ₁", (middle[1] - reach, middle[1] + reach), scaleanchor="x"),
    }
    title = "Paths across J's contours" if under else f"Paths in 2 of the {len(best)} parameters"
    return Panel(title, traces, layout, alt="Each optimiser's path towards the lowest J.", handle=handle)


def gap_panel(laps: Mapping[str, Lap], moments: NDArray[np.int_], lowest: float, finish: float) -> Panel:
    """J − J_min against the evaluations used, both on log scales."""
    across = (0.9, 1.3 * max(moments[-1], 10))
    highest = 5 * max(laps["gd"].cost[0] - lowest, finish)
    traces = [
        line(across, [finish] * 2, BEST, width=1.5, dash="dash"),
        label([1], [finish], ["finish"], BEST, where="top right"),
    ]
    for key, lap in laps.items():
        rows = filmed_rows(lap, moments)
        gaps = np.maximum(lap.cost[rows] - lowest, finish / 10)
        traces += runner(np.column_stack([lap.evaluations[rows], gaps]), LOOKS[key], named=True)
    layout = {
        "xaxis": axis("Evaluations of J and ∇J (log scale)", across, log=True),
        "yaxis": axis("J − lowest J (log scale)", (finish / 20, 200 * highest), log=True),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "top"},
    }
    return Panel("How far there is to go", traces, layout, alt="Each optimiser's J against its evaluations.")
