"""What a 2×2 matrix does to the plane."""

import numpy as np

from dashboard.charts.marks import axis, line
from dashboard.charts.palette import MODEL, MUTED, OTHER, faint
from dashboard.stage import Panel, Spec
from dashboard.text import number
from mlalgos.algebra import determinant, multiply
from mlalgos.arrays import Matrix

# A letter F in the unit square, since it shows turning and mirroring as no symmetric shape can.
LETTER = np.array([[2, 4, 4, 7, 7, 4, 4, 8.5, 8.5, 2, 2], [1, 1, 4, 4, 5.7, 5.7, 7.3, 7.3, 9, 9, 1]]) / 10
SQUARE = np.array([[0.0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
GRID = np.array(
    [point for k in range(-6, 7) for point in [(k, -6), (k, 6), (np.nan,) * 2, (-6, k), (6, k), (np.nan,) * 2]]
).T


def tile(M: Matrix, colour: str, name: str, dash: str = "solid") -> list[Spec]:
    square, letter = multiply(M, SQUARE), multiply(M, LETTER)
    return [
        line(square[0], square[1], colour, name, width=2, dash=dash),
        line(letter[0], letter[1], colour, width=1, fill="toself", fillcolor=faint(colour, 0.45)),
    ]


def plane_panel(M: Matrix, name: str, other: tuple[str, Matrix] | None = None) -> Panel:
    """The unit square and the grid, before and after M, and the square after another matrix too."""
    grid = multiply(M, GRID)
    traces = [line(grid[0], grid[1], faint(MODEL, 0.22), width=1), *tile(np.eye(2), MUTED, "before", "dot")]
    if other:
        traces += tile(other[1], OTHER, f"after {other[0]}", "dash")
    traces += tile(M, MODEL, f"after {name}")
    corners = np.hstack([SQUARE, multiply(M, SQUARE), multiply(other[1] if other else M, SQUARE)])
    middle, reach = (corners.max(axis=1) + corners.min(axis=1)) / 2, 0.65 * np.ptp(corners, axis=1).max()
    layout = {
        "xaxis": axis("x₁", (middle[0] - reach, middle[0] + reach), showgrid=False),
        "yaxis": axis("x₂", (middle[1] - reach, middle[1] + reach), showgrid=False, scaleanchor="x"),
    }
    factor = determinant(M)
    title = f"{name} moves the plane: areas × {number(abs(factor))}{', mirrored' if factor < 0 else ''}"
    landing = " and ".join(f"({number(x)}, {number(y)})" for x, y in M.T)
    return Panel(
        title if factor else f"{name} flattens the plane",
        traces,
        layout,
        alt=f"The unit arrows land at {landing}.",
    )
