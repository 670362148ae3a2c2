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
from mlalgos.logistic import log_cost
from mlalgos.margin import hinge, level_ends

type Chosen = NDArray[np.bool_]  # some of the examples, with a row for each frame


def some_of(points: Matrix, chosen: Chosen) -> tuple[Each, Each]:
    """x and y of each frame's chosen points."""
    rows = [row.nonzero()[0][:MAX_DRAWN] for row in chosen]
    x, y = (Each([column[some] for some in rows]) for column in points.T)
    return x, y


def rings(points: Matrix, pushing: Chosen) -> Spec:
    marks = dots(*some_of(points, pushing), INK, "support vector", size=17, symbol="circle-open", hoverinfo="skip")
    marks["marker"]["line"]["width"] = 1.3
    return marks


def margin_panel(
    data: Sample, thetas: Matrix, origin: Vector, unit: Vector, before: Matrix | None, over: Sequence[Spec]
) -> Panel:
    """θ is for x = (feature − origin) / unit, and a step in x is drawn equally long both ways."""
    corners = (np.column_stack(plane_of(data, 2)) - origin) / unit
    middle, reach = corners.mean(axis=0), 3 * float(np.ptp(corners, axis=0).max())

    def moving(*ends: Matrix) -> tuple[Each, Each]:
        x, y = np.moveaxis(origin + unit * np.hstack(ends), -1, 0)
        return Each(x), Each(y)

    under, boundary = [], level_ends(thetas, 0, middle, reach)
    for colour, level in zip(CLASSES, (-1, 1), strict=False):
        side = level_ends(thetas, level, middle, reach)[:, ::-1]
        under += [
            line(*moving(boundary, side), colour, width=0, fill="toself", fillcolor=faint(colour, 0.14)),
            line(*moving(side), colour, width=1.5, dash="dash"),
        ]
    if before is not None:
        under.append(line(*moving(level_ends(before, 0, middle, reach)), MUTED, "no outlier", width=1.5, dash="dot"))
    under.append(line(*moving(boundary), INK))
    panel = class_panel(data, "The boundary and its margin", under, over, width=1.7, equal=True)
    panel.layout["yaxis"] |= {"scaleratio": float(unit[0] / unit[1]), "constrain": "range"}
    panel.layout["xaxis"] |= {"constrain": "range"}
    return panel


def faded(points: Matrix, y: Vector, kept: Chosen, pushing: Chosen) -> list[Spec]:
    """A veil over each example left out, then the support vectors again, which a neighbour's veil may hide."""
    marks = [dots(*some_of(points, ~kept), faint(PAPER, 0.8), size=14, hoverinfo="skip")]
    for k in (0, 1):
        own = some_of(points, pushing & (y == k))
        marks.append(dots(*own, CLASSES[k], size=9 + 2 * k, symbol=MARKERS[k], hoverinfo="skip"))
    return marks


def hinge_panel(yz: Matrix, y: Vector, kept: Chosen) -> Panel:
    """Both costs against y × score, with each training example where it stands, or at the edge beyond which it is."""
    along, places = np.linspace(-2.5, 4, 66), yz.clip(-2.5, 4).round(2).astype(np.float32)
    traces = [
        line(along, log_cost(along, 1), OTHER, "log cost", dash="dash"),
        line(along, hinge(along), INK, "hinge"),
    ]
    for k in (0, 1):
        # Dots that would lie on top of each other are sent once.
        scores = [np.unique(row[chosen]) for row, chosen in zip(places, kept & (y == k), strict=True)]
        traces.append(dots(Each(scores), Each(list(map(hinge, scores))), CLASSES[k], size=9 + 2 * k, symbol=MARKERS[k]))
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
