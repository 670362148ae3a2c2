"""Pictures of logistic regression: the sigmoid, h along one feature, and its cost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.charts.classes import class_panel
from dashboard.charts.descent import path
from dashboard.charts.marks import axis, dots, line, span
from dashboard.charts.palette import CLASSES, COST, ERROR, INK, MARKERS, MODEL, MUTED, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Handle, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.landscape import bends_down
from mlalgos.logistic import sigmoid
from mlalgos.outlier import Rule
from mlalgos.steps import History

Z_REACH = 8.0


def upright(x: Vector, colour: str) -> Spec:
    """A boundary on one feature, for each frame."""
    return line(Each(np.column_stack([x, x])), np.array([-1.0, 2]), colour, width=1.5, dash="dash")


def far_panels(
    data: Sample, straight: Rule, logistic: Rule, far: Vector, units: tuple[float, float], ring: Handle, filmed: int
) -> list[Panel]:
    """Both hypotheses, from afar and close up, as the extra example goes out to the ring in so many frames."""
    (origin, unit), near, wide = units, span(data.extent[:, 0]), span(data.extent[:, 0], far, pad=0.04)
    ends, grid = np.array(wide), np.union1d(np.linspace(*near, 90), wide)
    h = [rule.theta[:filmed] @ with_ones((x - origin) / unit).T for rule, x in [(straight, ends), (logistic, grid)]]
    models = [
        line(ends, Each(h[0]), ERROR, "straight line"),
        line(grid, Each(sigmoid(h[1]).astype(np.float32)), MODEL, "logistic"),
        upright(origin + unit * straight.boundary[:filmed], ERROR),
        upright(origin + unit * logistic.boundary[:filmed], MODEL),
    ]
    across = Each([*far[: filmed - 1, None], ring.follow(lambda at: at[:1])])
    extra = dots(across, [1], CLASSES[1], size=17, symbol=MARKERS[1])
    wrong = (straight.wrong & ~logistic.wrong)[:filmed] & data.table.index.isin(data.drawn.index)
    x, y = (Each([column[rows] for rows in wrong]) for column in data.table.to_numpy().T)
    missed = dots(x, y, ERROR, "only the line errs", size=17, symbol="circle-open", hoverinfo="skip")
    unnamed = [trace | {"showlegend": False} for trace in models]
    return [
        replace(curves_panel(data, "One more example, far out", [*models, extra], wide), handle=ring),
        curves_panel(data, "Close up: dashes mark where h = 0.5", [*unnamed, missed], near),
    ]


def curves_panel(data: Sample, title: str, over: Sequence[Spec], limits: tuple[float, float]) -> Panel:
    """Examples with one feature, at y = 0 and y = 1, and hypotheses drawn over them."""
    half = line(np.array(limits), np.array([0.5, 0.5]), MUTED, width=1, dash="dot")
    panel = class_panel(data, title, [half], over)
    layout = {
        "xaxis": axis(data.features[0], limits, zeroline=False),
        "yaxis": axis("y, and h(x)", (-0.3, 1.3), tickvals=[0, 0.5, 1], zeroline=False),
    }
    return replace(panel, layout=panel.layout | layout)


def slope_panel(title: str, grid: Vector, heights: Vector, descent: History, handle: Handle | None = None) -> Panel:
    """A cost with one parameter, the stretches where it bends downwards, and a descent along it."""
    walk = np.column_stack([descent.theta, descent.cost])
    traces = [line(grid, heights, COST, fill="tozeroy", fillcolor=faint(COST, 0.12))]
    if (concave := bends_down(heights)).any():
        traces.append(line(grid, np.where(concave, heights, np.nan), faint(ERROR, 0.45), "bends downwards", width=7))
    layout = {
        "xaxis": axis("θ", span(grid, pad=0.03)),
        "yaxis": axis("Cost J", (0, 1.25 * heights.max())),
        "legend": {"x": 0.99, "xanchor": "right"},
    }
    alt = f"Descent goes from θ = {number(walk[0, 0])} to {number(walk[-1, 0])}."
    return Panel(title, [*traces, *path(walk)], layout, alt=alt, handle=handle)


def sigmoid_panel(z: Matrix, y: Vector, probe: Vector, threshold: float) -> Panel:
    """Each example at its θᵀx and its y, frame by frame, and one chosen place on the curve."""
    grid, shown = np.linspace(-Z_REACH, Z_REACH, 81), np.clip(z, -Z_REACH, Z_REACH).astype(np.float32)
    traces = [line(grid[[0, -1]], [threshold] * 2, INK, width=1, dash="dot")]
    for k in (0, 1):
        heights = k + (2 * k - 1) * np.linspace(0.03, 0.13, np.sum(y == k))  # fanned out, so that they can be seen
        marks = dots(Each(shown[:, y == k]), heights, CLASSES[k], size=5, symbol=MARKERS[k], hoverinfo="skip")
        marks["marker"]["line"] = {"width": 0}  # pale edges would hide the pile at each end
        traces.append(marks)
    at = Each(np.clip(probe, -Z_REACH, Z_REACH)[:, None]), Each(sigmoid(probe)[:, None])
    traces += [line(grid, sigmoid(grid), MODEL, width=3), dots(*at, INK, size=14, symbol="circle-open")]
    ticks: Spec = {"tickvals": [-8, -4, 0, 4, 8], "ticktext": ["≤ −8", "−4", "0", "4", "≥ 8"]}
    layout = {
        "xaxis": axis("z = θᵀx", span(grid), **ticks),
        "yaxis": axis("h = g(z), and each y", (-0.18, 1.18), tickvals=[0, 0.25, 0.5, 0.75, 1], zeroline=False),
    }
    return Panel("The sigmoid", traces, layout, alt="The sigmoid, with each example at its θᵀx.")
