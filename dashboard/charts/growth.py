"""Learning curves, the fits behind them, and what each remedy does to them."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.diagnostics import (
    FAULTS,
    LEGEND,
    backdrop,
    error_curves,
    error_line,
    errors_panel,
    moving_dot,
    part_dots,
    setting_axis,
)
from dashboard.charts.marks import axis, bars, label, line
from dashboard.charts.palette import BEST, CLASSES, INK
from dashboard.charts.regression import data_limits
from dashboard.intake.sample import MAX_DRAWN, Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector
from mlalgos.growth import Growth

# The simple model has the colour of bias, and the complex one that of variance.
COLOURS = {"simple": FAULTS["bias"], "complex": FAULTS["variance"], "network": CLASSES[7], "neighbours": INK}


def sizes_axis(sizes: Sequence[int]) -> Spec:
    return setting_axis("Training examples m", sizes, log=True)


def fits_panel(data: Sample, sizes: Sequence[int], first: Matrix, grid: Vector, models: Mapping[str, Growth]) -> Panel:
    """The first m examples, and each model's fit to them, brought near enough to the chart for a browser to draw."""
    x, y = (Each([values[: min(m, MAX_DRAWN)] for m in sizes]) for values in first)
    seen = part_dots("training", x, y)
    seen["showlegend"] = False
    seen["marker"]["size"] = Each([8 if m < 100 else 4 for m in sizes])  # a crowd must not bury the fits
    low, high = data_limits(data)[1]
    near = low - 5 * (high - low), high + 5 * (high - low)
    fits = [line(grid, Each(each.fits.clip(*near)), COLOURS[name], name) for name, each in models.items()]
    return backdrop(data, "The fits to m examples", [seen, *fits], width=1.15)


def curves_panel(title: str, sizes: Sequence[int], model: Growth, top: float, after: Vector | None = None) -> Panel:
    """One model's two errors, and the cross-validation error `after` a remedy."""
    traces = error_curves(sizes, {"training": model.training, "cross-validation": model.cv}, top)
    if after is not None:
        traces += [error_line(sizes, after, top, BEST, "after the remedy"), moving_dot(sizes, after, top, BEST)]
    return errors_panel(title, sizes_axis(sizes), traces, top)


def share_legend(left: Panel, right: Panel) -> None:
    """Three names are too many for a narrow panel, so the remedy is named on the right and the rest on the left."""
    for panel in (left, right):
        for trace in panel.traces:
            trace["showlegend"] &= (trace["name"] == "after the remedy") == (panel is right)


def race_panel(sizes: Sequence[int], models: Mapping[str, Growth], top: float) -> Panel:
    curves = [error_line(sizes, each.cv, top, COLOURS[name], name) for name, each in models.items()]
    marks = [moving_dot(sizes, each.cv, top, COLOURS[name]) for name, each in models.items()]
    return errors_panel("Cross-validation error", sizes_axis(sizes), curves + marks, top)


def remedies_panel(names: Sequence[str], changes: Mapping[str, Matrix], chosen: str) -> Panel:
    """The share by which each remedy changes each model's error: (frames, remedies). Bars stop at double."""
    places, traces = -np.arange(len(names)), []
    for (model, change), shift in zip(changes.items(), (0.19, -0.19), strict=True):
        drawn = 100 * np.minimum(change, 1)
        words = Each([[signed(share) for share in row] for row in change.tolist()])
        sides = Each([["middle left" if share >= 0 else "middle right" for share in row] for row in change.tolist()])
        figures = label(0 * places, places + shift, words, size=11) | {"textposition": sides}
        bar = bars(Each(drawn), places + shift, COLOURS[model], model, orientation="h", width=0.34, hoverinfo="skip")
        traces += [bar, figures]
    ticks = [f"<b>{name}</b>" if name == chosen else name for name in names]
    ticks = [tick.replace(" ", "<br>", 1) if "features" in tick else tick for tick in ticks]
    layout = {
        "xaxis": axis("← better   Change, %   worse →", (-100, 100), tickvals=[-50, 0, 50]),
        "yaxis": axis("", (places[-1] - 0.5, 0.5), tickvals=places, ticktext=ticks, showgrid=False, zeroline=False),
        "margin": {"l": 80, "r": 8, "t": 4, "b": 40},
        "barmode": "overlay",
        "legend": LEGEND,
    }
    alt = "How much each remedy changes each model's cross-validation error."
    return Panel("What each remedy does", traces, layout, alt=alt, width=1.1)


def signed(share: float) -> str:
    """A change as a percentage, with room on each side."""
    change = f"× {number(1 + share, 2)}" if share >= 1 else f"{'+' * (round(100 * share) > 0)}{round(100 * share)}%"
    return f" {change.replace('-', '−')} "
