"""A network learning on a plane: every unit's own map, the boundary, and the cost, frame by frame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import borders, class_panel, plane_of, probability_shading, region_shading
from dashboard.charts.descent import path
from dashboard.charts.marks import LEGEND_ABOVE, axis, dots
from dashboard.charts.network import Diagram, words
from dashboard.charts.palette import PAPER, TEST, TRAINING
from dashboard.intake.sample import Sample
from dashboard.stage import Panel
from dashboard.text import for_plotly
from mlalgos.arrays import Matrix, Vector
from mlalgos.network import NeuralNetwork

MAP_CELLS = 16
COMPACT = {"legend": LEGEND_ABOVE, "margin": {"l": 46, "r": 4, "t": 4, "b": 40}}


def on_one_scale(a: Matrix, activation: str) -> Matrix:
    """Activations from −1 to 1, for a map. Those with no bound are divided by the largest on their map."""
    if activation in ("sigmoid", "tanh"):
        return 2 * a - 1 if activation == "sigmoid" else a
    share = a / np.abs(a).max(axis=1, keepdims=True).clip(1e-12)
    return np.sqrt(share) if activation == "relu" else share  # the root shows where the unit switches on


def maps_panel(
    data: Sample, models: Sequence[NeuralNetwork], prepare: Callable[[Matrix], Matrix], inputs: Sequence[str]
) -> Panel:
    """`prepare` turns points of the plane into the network's inputs."""
    X, last = prepare(plane_of(data, MAP_CELLS).points), models[-1]
    layers = [np.array(layer) for layer in zip(*(model.activations(X) for model in models), strict=True)]
    weights = [np.array(layer) for layer in zip(*(model.weights_ for model in models), strict=True)]
    kinds = ["input", *[last.activation] * (len(layers) - 2), "sigmoid"]
    outputs = [for_plotly(data.classes[int(k)], 9) for k in last.classes_] if last.sizes_[-1] > 1 else ["h(x)"]
    room = [15 * max(map(len, names)) + 16 for names in (inputs, outputs)]
    diagram = Diagram(last.sizes_, 890, left=room[0], right=room[1])
    traces = [
        diagram.maps(k, on_one_scale(a if k else a[:1], kind))
        for k, (a, kind) in enumerate(zip(layers, kinds, strict=True))
    ]
    traces += [
        *diagram.edges(weights, large=max(2.5, float(np.quantile(np.abs(last.theta_), 0.9)))),
        diagram.tiles(),
        *diagram.bias_units(),
        words(diagram.units[0] - diagram.radius - 6, inputs, where="middle left"),
        words(diagram.units[-1] + diagram.radius + 6, outputs, where="middle right", share=0.9),
        diagram.shapes_of_theta(),
        diagram.readings(weights),
    ]
    return diagram.panel("What each unit makes of the plane", traces, width=1.7)


def boundary_panel(
    data: Sample, models: Sequence[NeuralNetwork], prepare: Callable[[Matrix], Matrix], hollow: Sequence[int] = ()
) -> Panel:
    """The examples, over what the network predicts. `hollow` has the row numbers of the test examples."""
    plane, classes = plane_of(data, 48), models[-1].classes_.astype(int)
    X = prepare(plane.points)
    p = np.array([model.predict_proba(X) for model in models])
    if classes.tolist() == [0, 1]:
        under = [probability_shading(plane, p[..., 1], "h(x)")]
    else:
        under = [region_shading(plane, classes[p.argmax(axis=2)], len(data.classes))]
    log_p = np.log(p.clip(1e-300))  # it changes more evenly than p, so its level lines are smoother
    if len(classes) <= 4:
        under += borders(plane, log_p.swapaxes(1, 2))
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
