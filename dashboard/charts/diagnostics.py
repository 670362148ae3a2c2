"""Errors against whatever is being varied, and the fits that they come from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, line
from dashboard.charts.palette import CLASSES, DATA, ERROR, INK, PARTS, faint
from dashboard.charts.regression import data_panel
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from mlalgos.arrays import Vector

FAULTS = {"bias": ERROR, "variance": CLASSES[5]}
LEGEND = {**LEGEND_ABOVE, "font": {"size": 11, "color": INK}}
MARGIN = {"l": 46, "r": 8, "t": 31, "b": 40}
MEASURE = "Error J (half the mean square)"


def backdrop(data: Sample, title: str, over: Sequence[Spec], width: float = 1.3) -> Panel:
    """The examples, drawn faintly, under whichever of them matter just now."""
    panel = data_panel(data, title, over, width)
    every = panel.traces[0]
    every["marker"] |= {"color": faint(DATA, 0.25 if len(data.drawn) > 200 else 0.6), "size": 5, "line": {"width": 0}}
    return replace(panel, layout=panel.layout | {"legend": LEGEND, "margin": MARGIN | {"l": 54}})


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
    shade = faint(FAULTS["variance"], 0.14)
    gap = line([*x, *x[::-1]], np.append(low, high[::-1]), shade, width=0, fill="toself", fillcolor=shade)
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
