"""Pictures of a training run: its path, and its cost step by step."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import axis, dots, line, span
from dashboard.charts.palette import MODEL
from dashboard.stage import Each, Panel, Spec, Trail
from dashboard.text import number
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
