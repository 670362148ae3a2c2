"""Pictures of a training run: its path, its cost step by step, and the arithmetic of each step."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import axis, dots, line, span
from dashboard.charts.palette import COST, MODEL, faint
from dashboard.stage import Each, Fill, Handle, Panel, Spec, Trail, frames
from dashboard.text import number, subscript
from mlalgos.arrays import Matrix, Vector
from mlalgos.steps import History

FOOTPRINTS = 25


def path(points: Matrix, colour: str = MODEL, name: str = "") -> list[Spec]:
    """A walk with one row for each frame: the trail so far, its first footprints, and a dot at its head."""
    x, y = points.T
    return [
        line(Trail(x), Trail(y), colour, name, width=2),
        dots(Trail(x[:FOOTPRINTS]), Trail(y[:FOOTPRINTS]), colour, size=6, hoverinfo="skip"),
        dots(Each(x[:, None]), Each(y[:, None]), colour, size=11, hoverinfo="skip"),
    ]


def stretch(steps: Vector | NDArray[np.int_]) -> Vector:
    """Where steps lie along a cost panel: on a log scale, with room for step 0."""
    return np.log10(1 + steps)


def cost_curve(history: History, colour: str, name: str, dash: str = "solid") -> Spec:
    return line(stretch(history.steps), history.cost, colour, name, width=2, dash=dash)


def cost_path(history: History, rows: NDArray[np.int_], colour: str = MODEL, name: str = "") -> list[Spec]:
    """The cost at the filmed rows of a history. A run that ends before the film does stays where it ended."""
    rows = np.minimum(rows, len(history) - 1)
    trail, _, head = path(np.column_stack([stretch(history.steps[rows]), history.cost[rows]]), colour, name)
    return [trail, head]


def cost_panel(title: str, traces: Sequence[Spec], runs: Sequence[History], highest: float) -> Panel:
    """J against the step, both on log scales. A perfect fit's J = 0 falls off the bottom."""
    last, highest = max(1, *(run.steps[-1] for run in runs)), highest or 1.0
    lowest = max(min(run.cost.min() for run in runs), 1e-8 * highest)
    ticks = np.array([0, 1, 2, 5, 10, 20, 50] if last < 100 else [0, *10 ** np.arange(7)])
    limits = span(stretch(np.array([0, last])), pad=0.04)
    layout = {
        "xaxis": axis("Step (log scale)", limits, tickvals=stretch(ticks), ticktext=[number(t) for t in ticks]),
        "yaxis": axis("Cost J (log scale)", (lowest / 1.3, highest * 1.3), log=True),
        "legend": {"x": 0.99, "xanchor": "right"},
    }
    return Panel(title, traces, layout, alt=f"The cost J at each of {number(last)} steps.")


def curve_panel(title: str, grid: Vector, heights: Vector, history: History, handle: Handle) -> Panel:
    """A cost with one parameter, and a run rolling along it."""
    walk = np.column_stack([history.theta, history.cost])[frames(len(history))]
    ground = line(grid, heights, COST, fill="tozeroy", fillcolor=faint(COST, 0.12))
    layout = {"xaxis": axis("θ", span(grid, pad=0)), "yaxis": axis("Cost J", (0, heights.max()))}
    alt = f"The run goes from θ = {number(walk[0, 0])} to {number(walk[-1, 0])}."
    return Panel(title, [ground, *path(walk)], layout, alt=alt, width=2, handle=handle)


def step_arithmetic(history: History, alpha: float) -> Each:
    """For each frame of a descent in one or two parameters, the update that led to it."""
    t = frames(len(history))
    before, after = history.theta[np.maximum(t - 1, 0)], history.theta[t]
    names = [f"θ{subscript(j)}" for j in range(2)] if after.shape[1] == 2 else ["θ"]
    values = {
        "t": Each(t),
        "J": Each(history.cost[t]),
        "length": Each(np.linalg.norm(after - before, axis=1)),
    }
    lines = ["Step {t}: each θ moves by α times its slope"]
    for j, name in enumerate(names):
        slope = (before[:, j] - after[:, j]) / alpha  # the one that the loop really used
        values |= {f"old{j}": Each(before[:, j]), f"slope{j}": Each(slope), f"new{j}": Each(after[:, j])}
        lines.append(f"{name} := {{old{j}}} − {number(alpha)} × ({{slope{j}}}) = {{new{j}}}")
    lines.append("The step was {length} long, and now J = {J}")
    start = ", ".join(f"{name} = {number(value)}" for name, value in zip(names, after[0], strict=True))
    return Each([f"The start: {start}, and J = {number(history.cost[0])}", Fill("\n".join(lines), **values)])
