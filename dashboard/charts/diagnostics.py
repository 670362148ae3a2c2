"""Errors against whatever is being varied, and the fits that they come from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, label, line
from dashboard.charts.palette import COST, DATA, ERROR, INK, MUTED, TEST, TRAINING, VALIDATION, faint
from dashboard.charts.regression import data_limits, data_panel
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector

# Each part of the data has a colour, a marker and a line of its own.
PARTS = {
    "training": (TRAINING, "circle", "solid"),
    "cross-validation": (VALIDATION, "square", "dash"),
    "test": (TEST, "diamond", "dot"),
    "new data": (DATA, "circle", "solid"),
}
FAULTS = {"bias": ERROR, "variance": COST}
LEGEND = {**LEGEND_ABOVE, "font": {"size": 11, "color": INK}}
MARGIN = {"l": 46, "r": 8, "t": 31, "b": 40}
MEASURE = "Error J (half the mean square)"


def backdrop(data: Sample, title: str, over: Sequence[Spec], width: float = 1.3) -> Panel:
    """The examples, drawn faintly, under whichever of them matter just now."""
    panel = data_panel(data, title, over, width)
    every = panel.traces[0]
    every["marker"] |= {"color": faint(DATA, 0.25 if len(data.drawn) > 200 else 0.6), "size": 5, "line": {"width": 0}}
    return replace(panel, layout=panel.layout | {"legend": LEGEND, "margin": MARGIN | {"l": 54}})


def on_chart(data: Sample, h: Matrix) -> Matrix:
    """Predictions, with any that are far off the chart brought near enough for a browser to draw."""
    low, high = data_limits(data)[1]
    return np.clip(h, low - 5 * (high - low), high + 5 * (high - low))


def part_dots(part: str, x: Any, y: Any, size: float = 9) -> Spec:
    colour, symbol, _ = PARTS[part]
    return dots(x, y, colour, part, size=size, symbol=symbol, hoverinfo="skip")


def moving_dot(x: Sequence[float], heights: Vector, top: float, colour: str, symbol: str = "circle") -> Spec:
    """A mark on a curve at the frame's place. Off the top of the chart it is a triangle."""
    mark = dots(Each(np.array(x)[:, None]), Each(np.minimum(heights, top)[:, None]), colour, size=11, hoverinfo="skip")
    if (heights > top).any():
        symbol = Each(["triangle-up" if height > top else symbol for height in heights])  # type: ignore[assignment]
    mark["marker"]["symbol"] = symbol
    return mark


def error_line(x: Sequence[float], heights: Any, top: float, colour: str, name: str, dash: str = "solid") -> Spec:
    drawn = np.minimum(heights, 20 * top)
    return line(x, Each(drawn) if drawn.ndim == 2 else drawn, colour, name, dash=dash)


def error_curves(x: Sequence[float], errors: Mapping[str, Vector], top: float) -> list[Spec]:
    """A line for each part of the data, with the gap between the first two shaded, and a mark that follows the film."""
    low, high = (np.minimum(each, 20 * top) for each in list(errors.values())[:2])
    gap = line([*x, *x[::-1]], np.append(low, high[::-1]), COST, width=0, fill="toself", fillcolor=faint(COST, 0.16))
    traces = [gap]
    for part, heights in errors.items():
        colour, symbol, dash = PARTS[part]
        traces += [error_line(x, heights, top, colour, part, dash), moving_dot(x, heights, top, colour, symbol)]
    return traces


def setting_axis(name: str, values: Sequence[float], log: bool) -> Spec:
    if log:
        room = max(values[-1] / values[0], 4) ** 0.05
        return axis(f"{name} (log scale)", (values[0] / room, values[-1] * room), log=True)
    ticks = list(values[:: 1 if len(values) <= 10 else 2])
    return axis(name, (values[0] - 0.5, values[-1] + 0.5), tickvals=ticks, tickangle=0, zeroline=False)


def errors_panel(title: str, across: Spec, traces: Sequence[Spec], top: float) -> Panel:
    layout = {"xaxis": across, "yaxis": axis(MEASURE, (0, 1.04 * top)), "legend": LEGEND, "margin": MARGIN}
    return Panel(title, traces, layout, alt=f"Error against {across['title']['text']}.")


def fault_labels(x: Sequence[float], faults: Sequence[str], top: float) -> list[Spec]:
    """A bar and a name along the foot of a chart, under each stretch that has high bias or high variance."""
    traces = []
    for fault, group in groupby(range(len(x)), faults.__getitem__):
        if fault in FAULTS:
            stretch = [x[k] for k in group]
            at_end = stretch[0] != x[0] and stretch[-1] == x[-1]
            place, where = (stretch[-1], "top left") if at_end else (stretch[0], "top right")
            bar = line(stretch, [0.012 * top] * len(stretch), FAULTS[fault], width=5, mode="lines+markers")
            traces += [bar, label([place], [0.025 * top], [fault], FAULTS[fault], where=where, size=12)]
    return traces


def parts_panel(name: str, values: Sequence[float], parts: Mapping[str, Vector], top: float) -> Panel:
    """Cross-validation error as a stack of noise, bias and variance. The frame's stack is the bright one."""
    places, base, traces = np.arange(len(values)), np.zeros(len(values)), []
    for part, heights in parts.items():
        bar = bars(places, heights, FAULTS.get(part, faint(MUTED, 0.55)), part, base=base, customdata=heights)
        bar["marker"]["opacity"] = Each(np.where(np.eye(len(values)), 1, 0.45).tolist())
        traces.append(bar | {"hovertemplate": f"{part}: %{{customdata:.3g}}<extra></extra>"})
        base = base + heights
    every = 1 if len(values) <= 10 else 4
    ticks: Spec = {
        "tickvals": places[::every],
        "ticktext": [number(v).removeprefix("1×") for v in values[::every]],
        "tickangle": 0,
    }
    across = axis(name, (-0.6, len(values) - 0.4), showgrid=False, zeroline=False, **ticks)
    look: Spec = {"barmode": "overlay"}
    look |= {"legend": {"x": 0.5, "xanchor": "center", "y": 1, "traceorder": "reversed", "font": LEGEND["font"]}}
    panel = errors_panel("Cross-validation J, in parts", across, traces, top)
    return replace(panel, layout=panel.layout | look, width=0.95)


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


def remedies_panel(names: Sequence[str], changes: Mapping[str, Matrix], colours: Sequence[str], chosen: str) -> Panel:
    """The share by which each remedy changes each model's error: (frames, remedies). Bars stop at double."""
    places, traces = -np.arange(len(names)), []
    for (model, change), colour, shift in zip(changes.items(), colours, (0.19, -0.19), strict=True):
        drawn = 100 * np.minimum(change, 1)
        words = Each([[signed(share) for share in row] for row in change])
        sides = Each([["middle left" if share >= 0 else "middle right" for share in row] for row in change])
        figures = label(0 * places, places + shift, words, size=11) | {"textposition": sides}
        bar = bars(Each(drawn), places + shift, colour, model, orientation="h", width=0.34, hoverinfo="skip")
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
