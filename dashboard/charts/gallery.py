"""The panels of the kernel gallery: Gram matrices, their eigenvalues, and models compared."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dashboard.charts.kernels import NARROW
from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, label, line, span
from dashboard.charts.palette import ERROR, FOCUS, MODEL, MUTED, OTHER, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector


def gram_panel(grams: Sequence[Matrix], name: str) -> Panel:
    """One Gram matrix for each frame, stretched to the same square."""
    low, high = np.quantile(grams[-1], [0.02, 0.98])
    shades = [np.round(255 * np.clip((K - low) / (high - low or 1), 0, 1)).astype(np.uint8) for K in grams]
    cells = {
        "type": "heatmap",
        "z": Each(shades),
        "x0": 1,
        "y0": 1,
        "zmin": 0,
        "zmax": 255,
        "colorscale": [[0, faint(MODEL, 0.03)], [1, faint(MODEL, 1)]],
        "showscale": False,
        "hoverinfo": "skip",
    }

    def side(title: str, way: int) -> Spec:
        limits = Each([[0.5, len(K) + 0.5][::way] for K in grams])
        ticks = Each([sorted({1, (len(K) + 1) // 2, len(K)}) for K in grams])
        return axis(title, (0, 1), showgrid=False, zeroline=False, range=limits, tickvals=ticks, constrain="domain")

    layout = {
        "xaxis": side("Example j, by class", 1),
        "yaxis": side("Example i", -1) | {"scaleanchor": "x"},
        "margin": NARROW,
    }
    alt = f"Similarity under the {name} kernel, from {number(low)} (faint) to {number(high)} (strong)."
    return Panel("The Gram matrix (blue: alike)", [cells], layout, alt=alt, width=1.1)


def eigenvalue_panel(spectra: Mapping[str, Sequence[Vector]]) -> Panel:
    """Each kernel's eigenvalues in each frame, on a scale that is logarithmic on both sides of 0."""
    largest = max(np.abs(frames[-1]).max() for frames in spectra.values())
    top = int(np.ceil(np.log10(largest))) if largest else 0
    grain = 10.0 ** (top - 8)

    def height(values: Any) -> Vector:
        return np.arcsinh(np.asarray(values) / grain)

    traces = [line([-5, 105, 105, -5], [0, 0, -50, -50], ERROR, width=0, fill="toself", fillcolor=faint(ERROR, 0.08))]
    for name, frames in spectra.items():
        colour, symbol = (ERROR, "diamond") if name == "tanh" else (MODEL, "circle")
        places = Each([np.linspace(0, 100, len(values)) for values in frames])
        marks = dots(places, Each([height(v) for v in frames]), colour, name, size=7, symbol=symbol, hoverinfo="skip")
        marks["marker"]["line"]["width"] = 0
        traces.append(marks)
    reach = float(height(2 * 10.0**top))
    traces.append(label([0], [-0.9 * reach], ["no valid kernel goes here"], ERROR, where="middle right", size=12))
    ticks = [sign * 10.0 ** (top - k) for sign in (-1, 1) for k in (0, 2, 4, 6)] + [0]
    words = [number(tick).replace("1×", "") for tick in ticks]
    layout = {
        "xaxis": axis("Largest to smallest", (-4, 104), showticklabels=False, showgrid=False, zeroline=False),
        "yaxis": axis("Eigenvalue (log scale each way)", (-reach, reach), tickvals=height(ticks), ticktext=words),
        "legend": LEGEND_ABOVE,
        "margin": NARROW | {"l": 72},
    }
    alt = " ".join(f"The smallest for {name} is {number(frames[-1][-1])}." for name, frames in spectra.items())
    return Panel("Eigenvalues of each", traces, layout, alt=alt, width=1.2)


def accuracy_panel(accuracies: Mapping[str, float], chosen: str) -> Panel:
    names, values = list(accuracies), 100 * np.array(list(accuracies.values()))
    colours = [ERROR if name == "tanh" else MODEL if name == chosen else MUTED for name in names]
    places = np.arange(len(names))
    ticks = [name.replace(" ", "<br>").replace("-", "-<br>") for name in names]
    traces = [
        bars(places, values, colours, hoverinfo="skip"),
        label(places, values, [f"{v:.0f}" for v in values], where="top center"),
    ]
    layout = {
        "xaxis": axis(
            "Kernel",
            (-0.6, len(names) - 0.4),
            tickvals=places,
            ticktext=ticks,
            tickangle=0,
            showgrid=False,
            zeroline=False,
        ),
        "yaxis": axis("Accuracy (%)", (0, 110)),
        "margin": NARROW | {"b": 56},
    }
    alt = ", ".join(f"{name}: {value:.0f}%" for name, value in zip(names, values, strict=True))
    return Panel("On the test set", traces, layout, alt=alt, width=0.95)


LOOKS = [(MUTED, "dot", "circle"), (MODEL, "dash", "square"), (FOCUS, "solid", "diamond"), (OTHER, "dashdot", "x")]


def race_panel(title: str, quantity: str, sizes: Sequence[int], values: Mapping[str, Vector], log: bool) -> Panel:
    """Something about each of up to four models, against the size of the training set."""
    traces = []
    for (name, ys), (colour, dash, symbol) in zip(values.items(), LOOKS, strict=False):
        traces += [
            line(sizes, ys, colour, name, dash=dash),
            dots(Each([[m] for m in sizes]), Each(ys[:, None]), colour, size=11, symbol=symbol),
        ]
    every = np.concatenate(list(values.values()))
    limits = (every.min() / 1.5, every.max() * 1.5) if log else span(every)
    across = axis("Training examples, m (log scale)", (sizes[0] / 1.25, sizes[-1] * 1.25), log=True)
    layout = {
        "xaxis": across | {"tickvals": list(sizes), "ticktext": [f"{m:,}" for m in sizes]},
        "yaxis": axis(quantity, limits, log=log),
        "legend": LEGEND_ABOVE,
    }
    return Panel(title, traces, layout, alt=", ".join(f"{name}: {number(ys[-1], 3)}" for name, ys in values.items()))
