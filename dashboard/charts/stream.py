"""A stream of clicks: one day of it, and how models fare as the days go by."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from dashboard.charts.classes import Plane, probability_shading
from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line, span
from dashboard.charts.palette import BEST, CLASSES, INK, MARKERS, MODEL, MUTED, OTHER, faint
from dashboard.stage import Each, Panel, Spec, Trail
from mlalgos.arrays import Matrix, Vector
from mlalgos.clicks import Traffic
from mlalgos.features import with_ones
from mlalgos.logistic import sigmoid
from mlalgos.margin import level_ends

PLANE = Plane(np.linspace(-1.05, 1.05, 16), np.linspace(-1.05, 1.05, 16))
LOOKS = {
    "best": ("Best possible", BEST, "dot"),
    "frozen": ("Frozen", OTHER, "dash"),
    "online": ("Online", MODEL, "solid"),
}
LEGEND = {**LEGEND_ABOVE, "font": {"size": 12}}
DRAWN = 10  # of each day's visitors


def day_panel(shop: Traffic, theta: Mapping[str, Matrix]) -> Panel:
    """Each day's phones, over the online model's h. Each model's θ has a row a day."""
    traces = [probability_shading(PLANE, sigmoid(theta["online"] @ with_ones(PLANE.points).T), "Chance of a click")]
    drawn = shop.X[:, :DRAWN].astype(np.float32)
    for k, name in enumerate(["No click", "Click"]):
        chosen = shop.clicked[:, :DRAWN] == k
        edges = [0, *chosen.sum(axis=(1, 2)).cumsum().tolist()]
        x, y = (Each([row[a:b] for a, b in pairwise(edges)]) for row in drawn[chosen].T[1:].copy())
        traces.append(dots(x, y, CLASSES[k], name, size=(6, 10)[k], symbol=MARKERS[k], hoverinfo="skip"))
    for key in ("frozen", "online"):
        ends, (_, colour, dash) = level_ends(theta[key], 0, np.zeros(2), 2), LOOKS[key]
        traces.append(line(Each(ends[..., 0]), Each(ends[..., 1]), colour, dash=dash, width=3))
    layout = {
        "xaxis": axis("x₁: price, cheap to dear", (-1.05, 1.05), zeroline=False),
        "yaxis": axis("x₂: screen, small to large", (-1.05, 1.05), zeroline=False),
        "legend": LEGEND,
    }
    return Panel("The day's phones", traces, layout, alt="Which phones were clicked, and where each model expects it.")


def freezing(day: int, low: float, high: float) -> list[Spec]:
    return [
        line([day + 0.5] * 2, [low, high], faint(MUTED, 0.6), width=1, dash="dot"),
        label([day + 0.5], [high], [" one model stops learning"], MUTED, where="bottom right", size=12),
    ]


def rate_panel(rates: Mapping[str, Vector], frozen_on: int) -> Panel:
    days = np.arange(1, len(rates["online"]) + 1)
    traces = freezing(frozen_on, 0, 100)
    for key, (name, colour, dash) in LOOKS.items():
        traces.append(line(Trail(days), Trail(100 * rates[key]), colour, name, dash=dash, width=2.2))
    layout = {
        "xaxis": axis("Day", (0, int(days[-1]) + 1)),
        "yaxis": axis("Clicks on the top pick (%)", (0, 100)),
        "legend": LEGEND,
    }
    alt = "The click-through rate of the online and the frozen model on each day."
    return Panel("Click-through rate", traces, layout, alt=alt, width=1.3)


def tastes_panel(theta: Matrix, tastes: Matrix) -> Panel:
    days = np.arange(1, len(theta) + 1)
    traces = []
    for j, name, colour in [(1, "θ₁", MODEL), (2, "θ₂", INK)]:
        traces += [
            line(days, tastes[:, j], BEST, "True" * (j == 2), dash="dot", width=1.5),
            line(Trail(days), Trail(theta[:, j]), colour, name, width=2),
        ]
    layout = {
        "xaxis": axis("Day", (0, int(days[-1]) + 1)),
        "yaxis": axis("Weight", span(theta[:, 1:], tastes[:, 1:])),
        "legend": LEGEND,
    }
    return Panel("θ follows the tastes", traces, layout, alt="The online model's weights beside the true ones.")
