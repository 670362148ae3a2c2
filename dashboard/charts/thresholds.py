"""A threshold sliding along a classifier's scores: who crosses it, the four counts, and precision against recall."""

from collections.abc import Sequence

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line
from dashboard.charts.palette import BEST, CLASSES, ERROR, FOCUS, INK, MARKERS, MODEL, MUTED, OTHER, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Vector
from mlalgos.confusion import Outcomes

REACH = 10.0  # of θᵀx each way; scores beyond are drawn at the edge
MOST_DOTS = 400  # of each class
BARE: Spec = {"showgrid": False, "zeroline": False, "fixedrange": True}


def score_panel(z: Vector, y: Vector, cuts: Vector, classes: Sequence[str]) -> Panel:
    """Each example at its h, on a scale that stretches the ends. `cuts` is each frame's threshold on θᵀx."""
    traces = []
    for k, name in enumerate(classes):
        scores = np.clip(z[y == k][:MOST_DOTS], -REACH, REACH)
        scatter = np.arange(len(scores)) * 0.618034 % 1 - 0.5  # evenly, and the same every time
        style: Spec = {"size": 6 + 3 * k, "symbol": MARKERS[k], "hoverinfo": "skip"}
        traces.append(dots(k + 0.8 * scatter, scores, CLASSES[k], name, **style))
    heights = np.clip(cuts, -REACH - 0.5, REACH + 0.5)
    traces.append(line([-0.5, 1.5], Each(np.column_stack([heights, heights])), INK))
    ticks = np.array([0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999])
    scale: Spec = {"tickvals": np.log(ticks / (1 - ticks)), "ticktext": list(map(number, ticks))}
    layout = {
        "xaxis": axis("True class", (-0.5, 1.5), tickvals=[0, 1], ticktext=["y = 0", "y = 1"], **BARE),
        "yaxis": axis("h(x)", (-REACH - 0.8, REACH + 0.8), zeroline=False, **scale),
        "legend": LEGEND_ABOVE,
    }
    return Panel("Above the line, it says yes", traces, layout, alt=f"{len(z)} examples by h, {y.sum():.0f} positive.")


def outcomes_panel(found: Outcomes) -> Panel:
    """The confusion matrix at each frame, laid out like `score_panel`: its dots fall into these four boxes."""
    x, y = np.array([0, 1, 0, 1]), np.array([1, 1, 0, 0])
    names = ["false<br>positives", "true<br>positives", "true<br>negatives", "false<br>negatives"]
    counts = np.column_stack([found.fp, found.tp, found.tn, found.fn])
    boxes = [
        {"type": "rect", "x0": i - 0.48, "x1": i + 0.48, "y0": j - 0.48, "y1": j + 0.48, "layer": "below"}
        | {"fillcolor": faint(BEST if i == j else ERROR, 0.18), "line": {"width": 0}}
        for i, j in zip(x.tolist(), y.tolist(), strict=True)
    ]
    traces = [
        label(x, y + 0.14, Each([[f"{n:,}" for n in frame] for frame in counts]), size=26),
        label(x, y - 0.16, names, size=13),
    ]
    layout = {
        "xaxis": axis("True class", (-0.5, 1.5), tickvals=[0, 1], ticktext=["y = 0", "y = 1"], **BARE),
        "yaxis": axis("It says", (-0.5, 1.5), tickvals=[0, 1], ticktext=["no", "yes"], **BARE),
        "shapes": boxes,
        "margin": {"l": 50, "r": 8, "t": 4, "b": 40},
    }
    return Panel("The confusion matrix", traces, layout, alt="The counts of right and wrong answers.", width=0.9)


def trade_off_panel(every: Outcomes, found: Outcomes, best: Outcomes) -> Panel:
    """The curve through `every` threshold, over lines of equal F₁, with a dot at each frame's."""
    levels, recall = np.array([0.2, 0.4, 0.6, 0.8]), np.append(np.linspace(0.1, 1, 60), np.nan)
    gap = 2 * recall - levels[:, None]
    precision = levels[:, None] * recall / np.where(gap > 0, gap, np.nan)
    steps = np.diff(every.tp, prepend=-1, append=-1) != 0
    corners = every[steps[:-1] | steps[1:]]
    traces = [
        line(np.tile(recall, 4), np.minimum(precision, 2).ravel(), faint(MUTED, 0.4), width=1),
        label([1.02] * 4, levels / (2 - levels), [f"F₁ {f}" for f in levels], MUTED, where="middle right", size=11),
        line(corners.recall, corners.precision, MODEL),
        dots([best.recall], [best.precision], BEST, "highest F₁", size=13, symbol="star"),
        dots(Each(found.recall[:, None]), Each(found.precision[:, None]), INK, "now", size=14, symbol="circle-open"),
    ]
    layout = {
        "xaxis": axis("Recall", (-0.04, 1.22), tickvals=[0, 0.25, 0.5, 0.75, 1]),
        "yaxis": axis("Precision", (-0.04, 1.05), dtick=0.25),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 54, "r": 8, "t": 4, "b": 40},
    }
    return Panel("Precision against recall", traces, layout, alt=f"The highest F₁ is {best.f1:.3f}.", width=1.2)


def measures_panel(title: str, across: Spec, settings: Vector, found: Outcomes, names: Sequence[str]) -> Panel:
    """Some of the measures against the setting that the film sweeps."""
    measures = {
        "accuracy": (found.accuracy, MUTED, "dot"),
        "precision": (found.precision, OTHER, "dash"),
        "recall": (found.recall, FOCUS, "dashdot"),
        "F₁": (found.f1, MODEL, "solid"),
    }
    traces = [
        line(settings, values, colour, n, dash=dash) for n, (values, colour, dash) in measures.items() if n in names
    ]
    traces.append(line(Each(np.column_stack([settings, settings])), [-1, 2], INK, width=1.5))
    layout = {
        "xaxis": across,
        "yaxis": axis("Score, from 0 to 1", (-0.04, 1.05), dtick=0.25),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 54, "r": 8, "t": 4, "b": 40},
    }
    return Panel(title, traces, layout, alt=f"F₁ peaks at {found.f1.max():.3f}.", width=1.1)
