"""What λ does: to each θ, and to the error on examples seen and unseen."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.marks import axis, bars, dots, line
from dashboard.charts.palette import INK, MODEL, TEST, TRAINING
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector

COLOURS = {"training": TRAINING, "held out": TEST}


def theta_panel(theta: Matrix, names: Sequence[str]) -> Panel:
    """A bar for each θⱼ in each frame. The scale is logarithmic each way, and linear near 0."""
    top = int(np.ceil(np.log10(np.abs(theta).max() or 1)))
    decades = 10.0 ** np.arange(top - 3, top + 1)
    ticks = np.concatenate([-decades[::-1], [0], decades])

    def height(values: Matrix) -> Matrix:
        return np.arcsinh(3 * values / decades[0])

    places, every = np.arange(theta.shape[1]), 1 if len(names) <= 9 else 1 + len(names) // 5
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
        mark = dots(*now, COLOURS[name], size=11, hoverinfo="skip")
        mark["marker"]["symbol"] = Each(["triangle-up" if height > highest else "circle" for height in heights])
        traces += [line(lams, heights, COLOURS[name], name, dash="solid" if name == "training" else "dash"), mark]
    layout = {
        "xaxis": axis("λ (log scale)", (lams[0] / 2, lams[-1] * 2), log=True),
        "yaxis": axis(measure, (0, 1.03 * highest)),
        "legend": {"x": 0.99, "xanchor": "right"},
    }
    return Panel("Error, without the λ term", traces, layout, alt=f"{measure} at each λ.")
