"""The panels of the large-margin lesson. Each takes one fit for every frame."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import class_panel, plane_of
from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, line
from dashboard.charts.palette import CLASSES, ERROR, INK, MARKERS, MODEL, MUTED, OTHER, PAPER, faint
from dashboard.intake.sample import MAX_DRAWN, Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector
from mlalgos.margin import hinge, log_cost


def level_ends(theta: Vector, level: float, middle: Vector, reach: float) -> Matrix:
    """Two points of the line θᵀx = level, on either side of the middle of the chart and beyond its edges."""
    length = max(float(np.linalg.norm(theta[1:])), 1e-100)
    normal = theta[1:] / length
    distance = np.clip((level - theta[0] - theta[1:] @ middle) / length, -reach, reach)
    return middle + distance * normal + reach * np.outer([-1, 1], [-normal[1], normal[0]])


def margin_panel(
    data: Sample,
    thetas: Sequence[Vector],
    supports: Sequence[Matrix],
    origin: Vector,
    unit: Vector,
    before: Sequence[Vector],
    over: Sequence[Spec],
) -> Panel:
    """θ is for x = (feature − origin) / unit, and a step in x is drawn equally long both ways."""
    corners = (np.column_stack(plane_of(data, 2)) - origin) / unit
    middle, reach = corners.mean(axis=0), 3 * float(np.ptp(corners, axis=0).max())

    def ends(theta: Vector, level: float) -> Matrix:
        return origin + unit * level_ends(theta, level, middle, reach)

    def moving(shapes: Sequence[Matrix]) -> tuple[Each, Each]:
        return Each([shape[:, 0] for shape in shapes]), Each([shape[:, 1] for shape in shapes])

    under = []
    for colour, level in zip(CLASSES, (-1, 1), strict=False):
        sides = [np.vstack([ends(theta, 0), ends(theta, level)[::-1]]) for theta in thetas]
        under += [
            line(*moving(sides), colour, width=0, fill="toself", fillcolor=faint(colour, 0.14)),
            line(*moving([side[2:] for side in sides]), colour, width=1.5, dash="dash"),
        ]
    if before:
        under.append(line(*moving([ends(theta, 0) for theta in before]), MUTED, "no outlier", width=1.5, dash="dot"))
    under.append(line(*moving([ends(theta, 0) for theta in thetas]), INK))
    x_of, y_of = moving([rows[:MAX_DRAWN] for rows in supports])
    rings = dots(x_of, y_of, INK, "support vector", size=17, symbol="circle-open", hoverinfo="skip")
    rings["marker"]["line"]["width"] = 1.3
    panel = class_panel(data, "The boundary and its margin", under, [rings, *over], width=1.7, equal=True)
    panel.layout["yaxis"] |= {"scaleratio": float(unit[0] / unit[1]), "constrain": "range"}
    panel.layout["xaxis"] |= {"constrain": "range"}
    return panel


def faded(
    points: Matrix, y: Vector, kept: Sequence[NDArray[np.bool_]], supports: Sequence[NDArray[np.intp]]
) -> list[Spec]:
    """A veil over each example left out, then the support vectors again, which a neighbour's veil may hide."""

    def at(rows: Sequence[NDArray[np.bool_] | NDArray[np.intp]]) -> tuple[Each, Each]:
        return Each([points[some, 0] for some in rows]), Each([points[some, 1] for some in rows])

    marks = [dots(*at([~rows for rows in kept]), faint(PAPER, 0.8), size=14, hoverinfo="skip")]
    pushing = [np.flatnonzero(rows)[support][:MAX_DRAWN] for rows, support in zip(kept, supports, strict=True)]
    for k in (0, 1):
        own = at([rows[y[rows] == k] for rows in pushing])
        marks.append(dots(*own, CLASSES[k], size=9 + 2 * k, symbol=MARKERS[k], hoverinfo="skip"))
    return marks


def hinge_panel(yz: Sequence[Vector], y: Sequence[Vector]) -> Panel:
    """Both costs against y × score, with each training example where it stands, or at the edge beyond which it is."""
    along = np.linspace(-2.5, 4, 66)
    traces = [
        line(along, log_cost(along), OTHER, "log cost", dash="dash"),
        line(along, hinge(along), INK, "hinge"),
    ]
    for k in (0, 1):
        scores = [np.clip(z[classes == k][:MAX_DRAWN], -2.5, 4) for z, classes in zip(yz, y, strict=True)]
        traces.append(
            dots(Each(scores), Each([hinge(z) for z in scores]), CLASSES[k], size=9 + 2 * k, symbol=MARKERS[k])
        )
    layout = {
        "xaxis": axis("Score on its own side, yz", (-2.7, 4.2), dtick=1),
        "yaxis": axis("Cost of one example", (-0.2, 3.7)),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 44, "r": 8, "t": 4, "b": 40},
    }
    return Panel("What each example pays", traces, layout, alt="The hinge is 0 from yz = 1 on. The log cost never is.")


def trade_panel(Cs: Sequence[float], margins: Vector, hinges: Vector) -> Panel:
    """The two things that C trades against each other."""
    traces, top = [], max(min(margins.max(), 20), hinges.max())
    for name, values, colour, dash in [("margin", margins, MODEL, "solid"), ("Σ hinge", hinges, ERROR, "dash")]:
        traces += [
            line(Cs, np.sqrt(values), colour, name, dash=dash),
            dots(Each([[C] for C in Cs]), Each(np.sqrt(values)[:, None]), colour, size=11),
        ]
    marked = [0, *(v for k in range(-1, 5) for v in (10**k, 3 * 10**k) if v > top / 100)]
    ticks: Spec = {"tickvals": np.sqrt(marked), "ticktext": [number(v) for v in marked]}
    layout = {
        "xaxis": axis("C = 1/λ (log scale)", (Cs[0] / 1.6, Cs[-1] * 1.6), log=True),
        "yaxis": axis("Size (square-root scale)", (-0.15, 1.07 * np.sqrt(top)), **ticks),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
    }
    layout["xaxis"] |= {key: layout["xaxis"][key][1::2] for key in ("tickvals", "ticktext")}
    return Panel("What C trades", traces, layout, alt="The margin and the total hinge cost both fall as C grows.")
