"""Choosing a degree: one split and its fit, the errors of each degree, and the averages over many splits."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.diagnostics import backdrop, error_line, errors_panel, moving_dot, part_dots, setting_axis
from dashboard.charts.marks import axis, bars, label, line
from dashboard.charts.palette import BEST, INK, MUTED, PARTS, TEST, faint
from dashboard.charts.regression import data_limits
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector
from mlalgos.refits import Polynomials


def split_panel(data: Sample, title: str, sets: Mapping[str, Matrix], fits: Polynomials) -> Panel:
    """Each set's examples as (splits, m, 2), and each frame's fit. Only a lone split is `data`, and can be edited."""
    grid = np.linspace(*data_limits(data)[0], 100)
    marks = [part_dots(name, Each(each[..., 0]), Each(each[..., 1])) for name, each in sets.items()]
    curve = line(grid, Each(fits.predict(grid)[:, 0]), INK)
    panel = backdrop(data, title, [*marks, curve], width=1.35)
    return panel if len(sets["training"]) == 1 else replace(panel, traces=panel.traces[1:], points=())


def choice_panel(
    errors: Mapping[str, Matrix], shown: NDArray[np.intp], chosen: NDArray[np.intp], test: Vector, top: float
) -> Panel:
    """Each has a row for each frame. Unless it is among `errors`, only the chosen degree's test error is drawn."""
    degrees, traces = range(1, errors["training"].shape[1] + 1), []
    for part, J in errors.items():
        colour, symbol, dash = PARTS[part]
        traces.append(error_line(list(degrees), J, top, colour, part, dash))
        traces.append(moving_dot(shown.tolist(), J[np.arange(len(J)), shown - 1], top, colour, symbol))
    if "test" not in errors:
        traces.append(moving_dot(chosen.tolist(), test, top, TEST, "diamond"))
    rule = line(Each(np.column_stack([chosen, chosen])), [0, 0.92 * top], BEST, width=1.5, dash="dot")
    side = Each(["top left" if d > 0.8 * degrees[-1] else "top right" if d == 1 else "top center" for d in chosen])
    name = label(Each(chosen[:, None]), [0.92 * top], ["chosen"], BEST) | {"textposition": side}
    across = setting_axis("Degree d", degrees, log=False)
    return replace(errors_panel("Choosing the degree", across, [rule, name, *traces], top), width=1.1)


def averages_panel(title: str, averages: Mapping[str, Vector], roles: Mapping[str, str]) -> Panel:
    """A bar for each part's mean error, with a value for each frame, and a line at that of new data."""
    names, widths = list(averages), np.column_stack(list(averages.values()))
    most, places = 1.5 * widths[-1].max() or 1.0, -np.array([list(PARTS).index(name) for name in names])
    drawn, words = np.minimum(widths, 0.8 * most), [f"{name}{roles.get(name, '')}" for name in names]
    traces = [
        bars(Each(drawn), places, [PARTS[name][0] for name in names], orientation="h", width=0.42, hoverinfo="skip"),
        label(0 * places, places + 0.36, words, where="middle right"),
        label(Each(drawn), places, Each([[f" {number(J, 3)}" for J in row] for row in widths]), where="middle right"),
    ]
    if "cross-validation" not in averages:  # each part keeps its row, so that two splits can be compared
        traces.append(label([0], [-0.85], ["no cross-validation set"], MUTED, where="middle right"))
    if "new data" in averages:
        truth = Each(np.repeat(drawn[:, -1:], 2, axis=1))
        traces.insert(0, line(truth, [0.21, places[-1] - 0.5], faint(MUTED, 0.7), width=1, dash="dot"))
    layout = {
        "xaxis": axis("Mean error J of the chosen degree", (0, most), showgrid=False),
        "yaxis": {"range": [places[-1] - 0.5, 0.65], "visible": False, "fixedrange": True},
        "margin": {"l": 14, "r": 8, "t": 4, "b": 40},
    }
    spoken = ", ".join(f"{name} {number(J, 3)}" for name, J in zip(names, widths[-1], strict=True))
    return Panel(title, traces, layout, alt=f"Mean errors: {spoken}.", width=0.9)
