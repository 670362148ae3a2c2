"""K classifiers at once: a small map or picture for each, and their answers as bars."""

from collections.abc import Sequence
from math import ceil, sqrt

import numpy as np

from dashboard.charts.classes import Plane, heatmap, level_line, plane_of
from dashboard.charts.marks import HIDDEN, axis, bars, dots, label, line
from dashboard.charts.palette import CLASSES, INK, MARKERS, MUTED, SIGNED, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import for_plotly
from mlalgos.arrays import Matrix
from mlalgos.logistic import sigmoid

BARE = {"margin": {"l": 2, "r": 2, "t": 2, "b": 2}}
PITCH = np.array([1.08, 1.25])  # from one unit square to the next, with room for its name


def corners(count: int, across: int) -> Matrix:
    """The bottom left corners of unit squares, in reading order."""
    return np.column_stack([np.arange(count) % across, -(np.arange(count) // across)]) * PITCH


def tiled(title: str, traces: list[Spec], places: Matrix, names: Sequence[str], alt: str, width: float) -> Panel:
    titles = label(places[:, 0] + 0.5, places[:, 1] + 1.1, [for_plotly(name, 24) for name in names])
    layout = {
        "xaxis": {"range": [-0.02, places[:, 0].max() + 1.02], **HIDDEN},
        "yaxis": {"range": [places[:, 1].min() - 0.02, 1.22], "scaleanchor": "x", **HIDDEN},
        **BARE,
    }
    return Panel(title, [*traces, titles], layout, alt=alt, width=width)


def maps_panel(data: Sample, present: Sequence[int], z: Matrix, cells: int) -> Panel:
    """Each class against the rest. z holds θᵀx as (frames, classes, points of the data's plane)."""
    plane, values = plane_of(data, cells), data.drawn.to_numpy()[:200]
    low, high = plane.points[[0, -1]]
    within, side = (values[:, :2] - low) / (high - low), np.linspace(0, 1, cells)
    places, traces = corners(len(present), ceil(sqrt(len(present)))), []
    for row, (k, corner) in enumerate(zip(present, places, strict=True)):
        tile, own = Plane(corner[0] + side, corner[1] + side), values[:, 2] == k
        x, y = (corner + within).T
        scale = [[0, faint(CLASSES[k], 0)], [1, faint(CLASSES[k], 0.4)]]
        look = {"zmin": 0, "zmax": 100, "zsmooth": "fast", "hovertemplate": "h = %{z}%<extra></extra>"}
        traces += [
            heatmap(tile, 100 * sigmoid(z[:, row]), colorscale=scale, **look),
            line(corner[0] + np.array([0, 1, 1, 0, 0]), corner[1] + np.array([0, 0, 1, 1, 0]), MUTED, width=0.7),
            dots(x[~own], y[~own], faint(MUTED, 0.55), size=5, hoverinfo="skip"),
            dots(x[own], y[own], CLASSES[k], size=6, symbol=MARKERS[k], hoverinfo="skip"),
            level_line(tile, z[:, row], colour=CLASSES[k], width=2),
        ]
    names = [data.classes[k] for k in present]
    alt = f"The plane as each of {len(names)} classifiers sees it."
    return tiled("Each class against the rest", traces, places, names, alt, 1.15)


def picture(values: Matrix, corner: Matrix, **look: object) -> Spec:
    """A row of features as a square image, read from the top left. With several rows, one for each frame."""
    side = ceil(sqrt(values.shape[-1]))
    centres = (np.arange(side) + 0.5) / side
    return heatmap(Plane(corner[0] + centres, corner[1] + centres[::-1]), values, hoverinfo="skip", **look)


def is_image(data: Sample) -> bool:
    """A square number of features, most of which share their lowest value, as pixels share a background."""
    n, lowest = len(data.features), data.table.to_numpy()[:, :-1].min(axis=0)
    return n >= 36 and sqrt(n).is_integer() and bool(np.mean(lowest == lowest.min()) > 0.5)


def weights_panel(data: Sample, present: Sequence[int], weights: Matrix) -> Panel:
    """Each classifier's θ₁ … θₙ: as a picture if the features are pixels, and otherwise as a column of a table."""
    shades = 127 + 127 * np.clip(weights / (np.quantile(np.abs(weights), 0.98) or 1), -1, 1)
    names, look = [data.classes[k] for k in present], {"zmin": 0, "zmax": 254, "colorscale": SIGNED}
    title, alt = "Each θ: blue is for, orange against", "The weight that each classifier gives each feature."
    if is_image(data):
        places = corners(len(present), 4)
        traces = [picture(row, corner, **look) for row, corner in zip(shades, places, strict=True)]
        return tiled(title, traces, places, names, alt, 1.7)
    plane = Plane(np.arange(len(names), dtype=float), np.arange(weights.shape[1], dtype=float))
    rows = slice(None, None, ceil(len(plane.y) / 16))
    features = [for_plotly(name, 18) for name in data.features[rows]]
    layout = {
        "xaxis": class_axis(names),
        "yaxis": axis("", (len(plane.y) - 0.5, -0.5), tickvals=plane.y[rows], ticktext=features, zeroline=False),
        "margin": {"l": 125, "r": 8, "t": 4, "b": 40},
    }
    return Panel(title, [heatmap(plane, shades.T.ravel(), hoverinfo="skip", **look)], layout, alt=alt, width=1.7)


def example_panel(examples: Matrix) -> Panel:
    """An image for each frame."""
    ink = 255 * (examples - examples.min()) / (np.ptp(examples) or 1)
    image = picture(ink, np.zeros(2), zmin=0, zmax=255, colorscale=[[0, faint(INK, 0.04)], [1, INK]])
    layout = {"xaxis": {"range": [0, 1], **HIDDEN}, "yaxis": {"range": [0, 1], "scaleanchor": "x", **HIDDEN}, **BARE}
    return Panel("A new example", [image], layout, alt="The example that is being classified.", width=0.6)


def class_axis(names: Sequence[str]) -> Spec:
    ticks = [for_plotly(name, max(30 // len(names), 3)) for name in names]
    look: Spec = {
        "tickvals": np.arange(len(names)),
        "ticktext": ticks,
        "tickangle": 0,
        "showgrid": False,
        "zeroline": False,
    }
    return axis("Classifier", (-0.6, len(names) - 0.4), **look)


def votes_panel(title: str, data: Sample, present: Sequence[int], h: Matrix, width: float) -> Panel:
    """Every classifier's h for one example in each frame, with the largest marked."""
    winner = Each(h.argmax(axis=1)[:, None]), Each(h.max(axis=1)[:, None] + 0.04)
    traces = [
        bars(np.arange(len(present)), Each(h), [CLASSES[k] for k in present], hoverinfo="y"),
        dots(*winner, INK, size=12, symbol="triangle-down", hoverinfo="skip"),
    ]
    layout = {"xaxis": class_axis([data.classes[k] for k in present]), "yaxis": axis("h(x)", (0, 1.1))}
    return Panel(title, traces, layout, alt="Each classifier's h for the chosen example.", width=width)
