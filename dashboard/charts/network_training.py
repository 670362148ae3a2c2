"""A network learning on a plane: every unit's own map, the boundary, and the cost, frame by frame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import borders, class_panel, level_line, plane_of, probability_shading, region_shading
from dashboard.charts.descent import path
from dashboard.charts.marks import LEGEND_ABOVE, axis, dots
from dashboard.charts.network import Diagram, unrolled, words
from dashboard.charts.palette import PAPER, TEST, TRAINING
from dashboard.intake.sample import Sample
from dashboard.stage import Panel
from dashboard.text import for_plotly
from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import sigmoid
from mlalgos.replay import Replay

MAP_CELLS, PLANE_CELLS = 12, 45
COMPACT = {"legend": LEGEND_ABOVE, "margin": {"l": 46, "r": 4, "t": 4, "b": 40}}


def on_one_scale(a: Matrix, activation: str) -> Matrix:
    """Activations from −1 to 1, for a map. Those with no bound are divided by the largest on their map."""
    if activation in ("sigmoid", "tanh"):
        return 2 * a - 1 if activation == "sigmoid" else a
    share = a / np.abs(a).max(axis=1, keepdims=True).clip(1e-12)
    return np.sqrt(share) if activation == "relu" else share  # the root shows where the unit switches on


def maps_panel(data: Sample, net: Replay, prepare: Callable[[Matrix], Matrix], inputs: Sequence[str]) -> Panel:
    """`prepare` turns points of the plane into the network's inputs."""
    X, *later = net.forward(prepare(plane_of(data, MAP_CELLS).points))[1]
    kinds = ["input", *[net.activation] * (len(later) - 1), "sigmoid"]
    outputs = [for_plotly(data.classes[int(k)], 9) for k in net.classes] if net.sizes[-1] > 1 else ["h(x)"]
    room = [15 * max(map(len, names)) + 16 for names in (inputs, outputs)]
    diagram = Diagram(net.sizes, 890, left=room[0], right=room[1])
    traces = [diagram.maps(k, on_one_scale(a, kinds[k])) for k, a in enumerate([X[None], *later])]
    traces += [
        *diagram.edges(net.Theta, large=max(2.5, float(np.quantile(np.abs(unrolled(net.Theta)[-1]), 0.9)))),
        diagram.tiles(),
        *diagram.bias_units(),
        words(diagram.units[0] - diagram.radius - 6, inputs, where="middle left"),
        words(diagram.units[-1] + diagram.radius + 6, outputs, where="middle right", share=0.9),
        diagram.shapes_of_theta(),
        diagram.readings(net.Theta),
    ]
    return diagram.panel("What each unit makes of the plane", traces, width=1.7)


def boundary_panel(data: Sample, net: Replay, prepare: Callable[[Matrix], Matrix], hollow: Sequence[int] = ()) -> Panel:
    """The examples, over what the network predicts. `hollow` has the row numbers of the test examples."""
    plane = plane_of(data, PLANE_CELLS)
    z = net.outputs(prepare(plane.points))
    if net.classes.tolist() == [0, 1]:
        coarse, some = plane.coarser(z[..., 0])
        under = [probability_shading(coarse, sigmoid(some), "h(x)")]
    else:
        under = [region_shading(plane, net.predictions(z), len(data.classes))]
    if len(net.classes) <= 4:
        under += [level_line(plane, z[..., 0], width=1.5)] if z.shape[2] == 1 else borders(plane, z.mT)
    x, y, _ = data.drawn[data.drawn.index.isin(hollow)].to_numpy().T
    holes = dots(x, y, PAPER, hoverinfo="skip", marker={"color": PAPER, "size": 3.5 if len(data.drawn) <= 120 else 2.8})
    alike = 0.8 < np.ptp(plane.x) / np.ptp(plane.y) < 1.25  # so that a circle looks like one
    panel = class_panel(data, "The network's answer", under, [holes], width=1.15, equal=bool(alike))
    return replace(panel, layout=panel.layout | COMPACT)


def costs_panel(steps: NDArray[np.int_], costs: Mapping[str, Vector], unit: str = "Epoch") -> Panel:
    """One cost, or the training cost and then the test cost."""
    traces = []
    for (name, J), colour in zip(costs.items(), (TRAINING, TEST), strict=False):
        trail, _, head = path(np.column_stack([steps, J]), colour, name)
        traces += [trail, head]
    last, highest = max(1, steps[-1]), max(J.max() for J in costs.values())
    layout = {
        "xaxis": axis(unit, (-0.04 * last, 1.07 * last), nticks=4),
        "yaxis": axis("Cost, without the λ term", (-0.03 * highest, 1.05 * highest)),
        **COMPACT,
    }
    return Panel("Cost", traces, layout, alt=f"The {' and '.join(costs)} cost as it learns.", width=0.8)
