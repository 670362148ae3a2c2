"""Panels for a film over the degree: how large the new features are, and what each way of fitting them reaches."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.marks import axis, bars, dots, line, span
from dashboard.charts.palette import BEST, DATA, ERROR, MODEL
from dashboard.charts.regression import data_panel
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector

LOOKS = {
    "best": (BEST, "best fit", "solid"),
    "scaled": (MODEL, "descent, scaled", "dash"),
    "raw": (ERROR, "descent, raw", "dot"),
}


def fit_panel(data: Sample, grid: Vector, curves: Mapping[str, Matrix], slices: Matrix) -> Panel:
    """Each of `curves` is (degrees, slices, grid). With a second feature, the best fit is drawn for two values."""
    if len(data.features) == 1:
        lines = [line(grid, Each(curves[way][:, 0]), c, name, dash=dash) for way, (c, name, dash) in LOOKS.items()]
    else:
        lines = [
            line(grid, Each(curves["best"][:, row]), BEST, f"best fit at x₂ = {number(slices[row, 0])}", dash=dash)
            for row, dash in enumerate(["longdash", "solid"])
        ]
    panel = data_panel(data, "The fit", lines, width=1.5)
    panel.layout["legend"] = {"x": 0.99, "xanchor": "right"}
    return panel


def sizes_panel(names: Sequence[str], sizes: Vector, counts: Sequence[int]) -> Panel:
    """A bar for each feature. `counts` says how many there are in each frame."""
    positive = sizes[sizes > 0] if sizes.any() else np.ones(1)
    places = np.arange(len(names))
    across = axis("Feature", (-0.7, len(names) - 0.3), tickvals=places, ticktext=names, showgrid=False, zeroline=False)
    if len(names) > 6:  # too many to make room for them all at once
        across |= {
            "range": Each([[-0.7, max(n, 6) - 0.3] for n in counts]),
            "tickangle": 0,
            "tickvals": Each([list(range(0, n, 1 + n // 7)) for n in counts]),
            "ticktext": Each([names[: n : 1 + n // 7] for n in counts]),
        }
    up = axis("Largest value (log scale)", (min(positive.min() / 3, 1), positive.max() * 3), log=True)
    heights = Each([np.maximum(sizes[:n], 1e-300) for n in counts])
    alt = f"The features' sizes run from {number(positive.min())} to {number(positive.max())}."
    traces = [bars(places, heights, DATA, hoverinfo="y")]
    return Panel("How large each feature is", traces, {"xaxis": across, "yaxis": up}, alt=alt)


def costs_panel(title: str, degrees: Sequence[int], costs: Mapping[str, Vector], legend: bool) -> Panel:
    highest = max(J.max() for J in costs.values()) or 1.0
    costs = {way: np.maximum(J, 1e-6 * highest) for way, J in costs.items()}  # J = 0 lies along the bottom
    traces = []
    for way, (colour, name, dash) in LOOKS.items():
        traces += [
            line(degrees, costs[way], colour, name if legend else "", dash=dash),
            dots(Each([[d] for d in degrees]), Each(costs[way][:, None]), colour, size=11),
        ]
    layout = {
        "xaxis": axis("Degree", span(degrees), dtick=1),
        "yaxis": axis("Cost J (log scale)", (min(J.min() for J in costs.values()) / 1.2, highest * 1.2), log=True),
    }
    return Panel(title, traces, layout, alt="The lowest J and descent's J at each degree.")
