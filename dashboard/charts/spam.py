"""A text classifier's feature ideas side by side, and the weights of its words."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.marks import axis, bars, dots, label, span
from dashboard.charts.palette import BEST, CLASSES, INK, MUTED, VALIDATION
from dashboard.stage import Panel, Spec
from dashboard.text import for_plotly, number

ROWS = 12


def listed(names: Sequence[str], rows: int) -> Spec:
    """An axis that lists names from the top down."""
    ticks: Spec = {"tickvals": list(range(len(names))), "ticktext": [for_plotly(name, 17) for name in names]}
    return axis("", (rows - 0.4, -0.6), zeroline=False, fixedrange=True, **ticks)


def ideas_panel(f1: Mapping[str, float], shown: int) -> Panel:
    """Each idea's F₁, with the best in its own colour and a ring round the one that the other panels show."""
    scores, rows = np.array(list(f1.values())), np.arange(len(f1))
    colours = [BEST if k == scores.argmax() else VALIDATION for k in rows]
    traces = [
        dots(scores, rows, colours, size=11, hoverinfo="x"),
        dots([scores[shown]], [shown], INK, size=19, symbol="circle-open", hoverinfo="skip"),
        label(scores, rows, [f"{score:.3f}\u2003\u2002" for score in scores], where="middle left"),
    ]
    low, high = span(scores, scores.max() - 0.03, pad=0.1)
    layout = {
        "xaxis": axis("Cross-validation F₁", (low - 0.4 * (high - low), high), nticks=4),
        "yaxis": listed(list(f1), len(f1)),
        "margin": {"l": 112, "r": 8, "t": 4, "b": 40},
    }
    return Panel("One number for each idea", traces, layout, alt=f"The best F₁ is {scores.max():.3f}.", width=1.1)


def weights_panel(title: str, weights: Sequence[tuple[str, float]], towards: str, reach: float) -> Panel:
    """A bar for each word, in the colour of the class that it speaks for."""
    names, theta = [name for name, _ in weights], np.array([weight for _, weight in weights])
    colours = [MUTED if name.startswith("θ₀") else CLASSES[int(weight > 0)] for name, weight in weights]
    rows, sides = np.arange(len(theta)), ["middle left" if weight > 0 else "middle right" for weight in theta]
    traces = [
        bars(theta, rows, colours, orientation="h", width=0.7, hoverinfo="skip"),
        label(0 * rows, rows, [f" {number(weight, 3)} " for weight in theta], size=11) | {"textposition": sides},
    ]
    reach = 1.08 * max(reach, np.abs(theta).max(initial=0), 0.01)
    layout = {
        "xaxis": axis(f"θ, towards “{towards}”", (-reach, reach), nticks=5),
        "yaxis": listed(names, ROWS) | {"showgrid": False},
        "margin": {"l": 104, "r": 8, "t": 4, "b": 40},
    }
    return Panel(title, traces, layout, alt=", ".join(f"{name} {weight:.2f}" for name, weight in weights))
