"""Matrices written out in brackets, side by side, with cells that light up frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import HIDDEN, label, line
from dashboard.charts.palette import FOCUS, INK, MUTED, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.algebra import shape
from mlalgos.arrays import Matrix

MAX_ROWS = 6
ROW = 2.0  # the unit of length is the width of a digit
DIGIT_PIXELS = 0.56  # the width of a digit, as a share of the font size


@dataclass(frozen=True)
class Written:
    """A matrix to write out. `lit` and `shown` pick cells for each frame: (frames, rows, columns)."""

    name: str
    values: Matrix
    colour: str = INK
    lit: NDArray[np.bool_] | None = None
    shown: NDArray[np.bool_] | None = None

    def cells(self) -> list[list[str]]:
        rows = [[number(value) for value in row] for row in self.values[:MAX_ROWS]]
        return rows if len(self.values) <= MAX_ROWS else [*rows[:-1], ["⋮"] * len(rows[0])]


def matrices_panel(title: str, lines: Sequence[Sequence[Written | str]], width: float = 1) -> Panel:
    """Lines of matrices and the signs between them, such as [A, "×", B, "=", C]."""
    traces: list[Spec] = []
    top, widest = 0.0, 0.0
    for items in lines:
        widths = [item_width(item) for item in items]
        height = ROW * max(len(item.cells()) for item in items if isinstance(item, Written))
        left, middle = -sum(widths) / 2, top - 1.4 * ROW - height / 2
        for item, across in zip(items, widths, strict=True):
            centre = left + across / 2
            traces += [label([centre], [middle], [item])] if isinstance(item, str) else write(item, centre, middle)
            left += across
        top, widest = middle - height / 2 - 0.4 * ROW, max(widest, sum(widths))
    spare = max(0, 7 * ROW + top) / 2  # so that a small matrix is not spread across the whole panel
    layout = {
        "xaxis": {"range": [-widest / 2, widest / 2], **HIDDEN},
        "yaxis": {"range": [top - spare, spare], "scaleanchor": "x", **HIDDEN},
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    }
    spoken = (
        item if isinstance(item, str) else f"{item.name}: {'; '.join(map(', '.join, item.cells()))}."
        for items in lines
        for item in items
    )
    return Panel(title, traces, layout, alt=" ".join(spoken), width=width, text_height=1 / DIGIT_PIXELS)


def column_widths(matrix: Written) -> Matrix:
    return np.array([max(2, *map(len, column)) + 1.4 for column in zip(*matrix.cells(), strict=True)])


def item_width(item: Written | str) -> float:
    if isinstance(item, str):
        return len(item) + 1.0
    return max(column_widths(item).sum() + 1.6, 0.85 * len(f"{item.name} {shape(item.values)}") + 1)


def write(matrix: Written, centre: float, middle: float) -> list[Spec]:
    cells, widths = np.array(matrix.cells()), column_widths(matrix)
    rows = len(cells)
    dx, dy = widths.sum() / 2 + 0.25, ROW * rows / 2
    x = np.tile(centre - widths.sum() / 2 + widths.cumsum() - widths / 2, rows)
    y = np.repeat(middle + dy - ROW * (np.arange(rows) + 0.5), len(widths))
    brackets = line(
        centre + np.array([0.5 - dx, -dx, -dx, 0.5 - dx, np.nan, dx - 0.5, dx, dx, dx - 0.5]),
        middle + dy * np.array([1, 1, -1, -1, np.nan, 1, 1, -1, -1]),
        MUTED,
        width=1.5,
    )
    name = f"<b>{matrix.name}</b> <span style='font-size:70%'>{shape(matrix.values)}</span>"
    text = cells.ravel().tolist()
    if matrix.shown is not None:
        text = Each([np.where(shown[:rows], cells, "·").ravel().tolist() for shown in matrix.shown])
    traces = [
        brackets,
        label([centre], [middle + dy + 0.6 * ROW], [name], matrix.colour),
        label(x, y, text, matrix.colour),
    ]
    if matrix.lit is None:
        return traces
    box_x = x[:, None] + (np.tile(widths, rows)[:, None] / 2 - 0.1) * np.array([-1, 1, 1, -1, np.nan])
    box_y = y[:, None] + (ROW / 2 - 0.1) * np.array([1, 1, -1, -1, np.nan])
    lit = [frame[:rows].ravel() for frame in matrix.lit]
    boxes = (Each([box[chosen].ravel() for chosen in lit]) for box in (box_x, box_y))
    return [
        line(next(boxes), next(boxes), FOCUS, width=0, fill="toself", fillcolor=faint(FOCUS, 0.3)),
        *traces,
    ]
