"""What λ does: to each θ, and to the error on examples seen and unseen."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from dashboard.charts.classes import class_panel, level_line, plane_of, probability_shading
from dashboard.charts.marks import axis, bars, dots, line
from dashboard.charts.palette import CLASSES, ERROR, INK, MARKERS, MODEL, PARTS, VALIDATION, faint
from dashboard.charts.regression import data_limits, data_panel
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import sigmoid


def curve_panel(data: Sample, spare: Matrix, scores: Callable[[Matrix], Matrix]) -> Panel:
    """`scores` gives θᵀx at some places, with a row for each λ. The spare examples are drawn faintly."""
    grid = np.linspace(*data_limits(data)[0], 160)
    curves = scores(grid[:, None])
    over = [
        dots(spare[:, 0], spare[:, 1], faint(VALIDATION, 0.3), size=4, hoverinfo="skip"),
        line(grid, curves[0], ERROR, "smallest λ", width=1.5, dash="dot"),
        line(grid, Each(curves), MODEL, "h(x)", width=3),
    ]
    return data_panel(data, "The fit", over, width=1.5)


def boundary_panel(data: Sample, spare: Matrix, scores: Callable[[Matrix], Matrix]) -> Panel:
    """The same for two classes."""
    plane = plane_of(data, 69)
    z = scores(plane.points)
    coarse, some = plane.coarser(z)
    under = [probability_shading(coarse, sigmoid(some))]
    for k in (0, 1):
        x, y = spare[spare[:, 2] == k, :2].T
        under.append(dots(x, y, faint(CLASSES[k], 0.4), size=5, symbol=MARKERS[k], hoverinfo="skip"))
    return class_panel(data, "The boundary", under, [level_line(plane, z)], width=1.5)


def theta_panel(theta: Matrix, names: Sequence[str]) -> Panel:
    """A bar for each θⱼ in each frame. The scale is logarithmic each way, and linear near 0."""
    top = int(np.ceil(np.log10(np.abs(theta).max() or 1)))
    decades = 10.0 ** np.arange(top - 3, top + 1)
    ticks = np.concatenate([-decades[::-1], [0], decades])

    def height(values: Matrix) -> Matrix:
        return np.arcsinh(3 * values / decades[0])

    places, every = np.arange(theta.shape[1]), 1 if len(names) <= 9 else 1 + len(names) // 4
    look: Spec = {"customdata": Each(theta), "hovertemplate": "%{customdata:.4g}<extra></extra>"}
    labels: Spec = {"tickvals": places[::every], "ticktext": ["θ₀", *names][::every], "tickangle": 0}
    reach = 1.03 * float(height(decades)[-1])
    layout = {
        "xaxis": axis("Term", (-0.7, len(places) - 0.3), showgrid=False, zeroline=False, **labels),
        "yaxis": axis("θ (log scale)", (-reach, reach), tickvals=height(ticks), ticktext=[number(t) for t in ticks]),
    }
    traces = [bars(places, Each(height(theta)), [INK, *[MODEL] * len(names)], **look)]
    return Panel("The parameters", traces, layout, alt="The size of each θ at this λ.")


def errors_panel(lams: Sequence[float], errors: Mapping[str, Vector], measure: str) -> Panel:
    """The error against λ. Whatever is far worse than the flattest model's goes off the top, as a triangle."""
    highest = 1.7 * max(each[-1] for each in errors.values()) or 1.0
    traces = []
    for name, heights in errors.items():
        now = Each(np.array(lams)[:, None]), Each(np.minimum(heights, highest)[:, None])
        colour, symbol, dash = PARTS[name]
        mark = dots(*now, colour, size=11, hoverinfo="skip")
        mark["marker"]["symbol"] = Each(["triangle-up" if height > highest else symbol for height in heights])
        traces += [line(lams, heights, colour, name, dash=dash), mark]
    layout = {
        "xaxis": axis("λ (log scale)", (lams[0] / 2, lams[-1] * 2), log=True),
        "yaxis": axis(measure, (0, 1.03 * highest)),
        "legend": {"x": 0.99, "xanchor": "right"},
    }
    return Panel("Error, without the λ term", traces, layout, alt=f"{measure} at each λ.")
