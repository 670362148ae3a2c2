"""Logic gates as a truth table and as a square, and how features multiply with the size of an image."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import Plane, level_line, probability_shading
from dashboard.charts.marks import HIDDEN, LEGEND_ABOVE, axis, dots, label, line
from dashboard.charts.network import SQUARE, words
from dashboard.charts.network_numbers import short, unit_names
from dashboard.charts.palette import BEST, CLASSES, DATA, ERROR, FOCUS, INK, MARKERS, MODEL, MUTED, faint
from dashboard.stage import Each, Panel, Spec
from mlalgos.arrays import Matrix, Vector
from mlalgos.backprop import forward


def truth_panel(gate: str, a: Sequence[Matrix], y: Vector, row: NDArray[np.int_], done: NDArray[np.int_]) -> Panel:
    """Every unit's value for each input. In each frame one `row` is lit, and so many are `done`."""
    names, values = unit_names([layer.shape[1] for layer in a]), np.hstack(a)
    widths = np.array([3, 3, *[5.6] * (len(names) - 2), 3.4, 2])
    x, across = widths.cumsum() - widths / 2, widths.sum()
    heights = -4 * np.arange(1, len(y) + 1)
    at = (x[:-1] + 1j * heights[:, None]).ravel()
    cells = [
        [
            text
            for i, numbers in enumerate(values)
            for text in [*(short(v) if j < 2 or i < n else "·" for j, v in enumerate(numbers)), str(y[i])]
        ]
        for n in done
    ]
    right = (values[:, -1] >= 0.5) == y
    band = across / 2 * (1 + SQUARE.real) + 1j * (heights[row, None] + 2 * SQUARE.imag)
    traces = [
        line(Each(band.real), Each(band.imag), FOCUS, width=0, fill="toself", fillcolor=faint(FOCUS, 0.2)),
        line([0, across], [-2, -2], MUTED, width=1),
        words(x[:-1] + 0j, [*names, "y"], MUTED),
        words(at, Each(cells)),
    ]
    for mark, colour, rows in [("✓", BEST, right), ("✗", ERROR, ~right)]:
        marks = [[mark if rows[i] and i < n else "" for i in range(len(y))] for n in done]
        traces.append(words(x[-1] + 1j * heights, Each(marks), colour))
    layout = {
        "xaxis": {"range": [0, across], **HIDDEN},
        "yaxis": {"range": [-19, 3], "scaleanchor": "x", **HIDDEN},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
    }
    alt = f"For the inputs 00, 01, 10 and 11 the outputs are {', '.join(map(short, values[:, -1]))}."
    return Panel(f"The truth table of {gate}", traces, layout, alt=alt, width=0.85, text_height=1.9)


def square_panel(Theta: Sequence[Matrix], X: Matrix, y: Vector, row: NDArray[np.int_]) -> Panel:
    """The output between the four inputs too, with a ring on each frame's own."""
    plane = Plane(*[np.linspace(-0.3, 1.3, 60)] * 2)
    z, a = forward(Theta, plane.points)
    traces = [probability_shading(plane, a[-1][:, 0], "h(x)"), level_line(plane, z[-1][:, 0], width=1.5)]
    traces += [dots(X[y == k, 0], X[y == k, 1], CLASSES[k], f"y = {k}", size=14, symbol=MARKERS[k]) for k in (0, 1)]
    traces.append(dots(Each(X[row, :1]), Each(X[row, 1:]), INK, size=26, symbol="circle-open", hoverinfo="skip"))
    ticks: Spec = {"tickvals": [0, 1], "zeroline": False, "constrain": "domain"}
    layout = {
        "xaxis": axis("x₁", (-0.3, 1.3), **ticks),
        "yaxis": axis("x₂", (-0.3, 1.3), scaleanchor="x", **ticks),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 36, "r": 4, "t": 4, "b": 40},
    }
    return Panel("h(x) across the plane", traces, layout, alt="The four inputs, and where h(x) = 0.5.", width=0.95)


def features_panel(sides: Sequence[int], counts: Mapping[str, Sequence[int]]) -> Panel:
    """With a frame for each size of image."""
    traces = []
    for (name, values), colour, dash in zip(
        counts.items(), (ERROR, MODEL, DATA), ("solid", "dash", "dot"), strict=True
    ):
        at = Each([[side] for side in sides]), Each([[value] for value in values])
        traces += [line(sides, values, colour, name, dash=dash), dots(*at, colour, size=11)]
        traces.append(label(*at, Each([[f"{value:,}  "] for value in values]), colour, where="top left"))
    layout = {
        "xaxis": axis("Pixels along each side (log scale)", (sides[0] / 1.6, sides[-1] * 1.2), log=True),
        "yaxis": axis("How many (log scale)", (1, 20 * max(map(max, counts.values()))), log=True),
    }
    return Panel("What an image costs", traces, layout, alt=f"{', '.join(counts)} against the size of an image.")
