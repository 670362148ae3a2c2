"""The normal equation beside gradient descent: their θ, their J and their time, and the matrices written out."""

from collections.abc import Sequence

import numpy as np

from dashboard.charts.descent import cost_panel, cost_path
from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, line, span
from dashboard.charts.matrices import MAX_ROWS, Written, matrices_panel
from dashboard.charts.palette import BEST, MODEL, faint
from dashboard.stage import Each, Panel, frames
from dashboard.text import subscript, vector
from mlalgos.arrays import Matrix, Vector
from mlalgos.steps import History


def race_panels(descent: History, solved: History) -> list[Panel]:
    """θ and J at each filmed step of descent, against the normal equation's."""
    steps, best = frames(len(descent)), solved.theta[0]
    places = np.arange(len(best))
    names = [f"θ{subscript(j)}" for j in range(len(best))]
    traces = [
        bars(places, Each(descent.theta[steps]), faint(MODEL, 0.75), "descent"),
        dots(places, best, BEST, "normal equation", size=14, symbol="x"),
    ]
    across = axis("Parameter", (-0.6, len(best) - 0.4), tickvals=places, ticktext=names, showgrid=False, zeroline=False)
    layout = {"xaxis": across, "yaxis": axis("Value", span([0], descent.theta, best, pad=0.12)), "legend": LEGEND_ABOVE}
    level = line([-1, 9], solved.cost[[0, 0]], BEST, "normal equation", dash="dash", width=2)
    costs = [level, *cost_path(descent, steps, name="descent")]
    return [
        Panel("θ, by both methods", traces, layout, alt=f"The normal equation gives θ = {vector(best)}."),
        cost_panel("J after each step", costs, [descent, solved], descent.cost[0]),
    ]


def equations_panel(X: Matrix, y: Vector, name: str, A: Matrix, theta: Vector, b: Vector) -> Panel:
    """Aθ = b under the examples. Each frame lights a cell of [A b], row by row, and the two columns that make it."""
    n = len(A)
    cells = list(np.ndindex(n, n + 1))  # column n stands for y
    in_data = np.array([np.tile(np.isin(np.arange(n + 1), cell), (min(len(y), MAX_ROWS), 1)) for cell in cells])
    in_result = np.eye(len(cells), dtype=bool).reshape(-1, n, n + 1)
    data = [Written("X", X, lit=in_data[..., :n]), Written("y", y[:, None], lit=in_data[..., n:])]
    system: list[Written | str] = [
        Written(name, A, lit=in_result[..., :n]),
        Written("θ", theta[:, None], BEST),
        "=",
        Written("Xᵀy", b[:, None], lit=in_result[..., n:]),
    ]
    return matrices_panel("The examples, a row each, and the equations that θ must satisfy", [data, system])


def timing_panel(sizes: Sequence[int], ms: Matrix, n_steps: int) -> Panel:
    """`ms` has a column for the normal equation and one for descent."""
    traces = [
        line(sizes, ms[:, 0], BEST, "normal equation", mode="lines+markers", hoverinfo="x+y"),
        line(sizes, ms[:, 1], MODEL, f"{n_steps} steps of descent", mode="lines+markers", hoverinfo="x+y", dash="dash"),
    ]
    across = axis("Features, n (log scale)", (sizes[0] / 1.2, sizes[-1] * 1.2), log=True)
    layout = {
        "xaxis": across | {"tickvals": sizes, "ticktext": [str(n) for n in sizes]},
        "yaxis": axis("Milliseconds (log scale)", (ms.min() / 1.5, ms.max() * 1.5), log=True),
    }
    return Panel("Time to fit, as n grows", traces, layout, alt="Both methods take longer as n grows.")
