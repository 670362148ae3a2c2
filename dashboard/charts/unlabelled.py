"""What the charts of clusters, components and anomalies share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, span
from dashboard.charts.palette import DATA, FOCUS, INK
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Points, Spec
from mlalgos.arrays import Matrix, Vector

NARROW = {"l": 50, "r": 8, "t": 4, "b": 40}  # margins


def true_to_scale(names: Sequence[str], extent: Matrix, scale: Any = (1, 1)) -> Spec:
    """Axes in the data's units, drawn so that a distance on the screen is a distance after scaling."""
    ratio = float(np.clip(scale[0] / scale[1], 1e-100, 1e100))
    return {
        "xaxis": axis(names[0], span(extent[:, 0]), zeroline=False),
        "yaxis": axis(names[1], span(extent[:, 1]), zeroline=False, scaleanchor="x", scaleratio=ratio),
        "legend": LEGEND_ABOVE,
    }


def lighter(places: Matrix, extent: Matrix) -> Matrix:
    """Places in float32, which is half as much to send, unless that would shift them on a chart of this extent."""
    size, width = np.abs(extent).max(axis=0), np.ptp(extent, axis=0)
    return places.astype(np.float32) if ((size < 1e3 * width) & (size > 1e-20) & (size < 1e20)).all() else places


def examples_panel(data: Sample, title: str, over: Sequence[Spec] = (), scale: Any = None, width: float = 1) -> Panel:
    """The first two features, which can be edited if they are the only ones."""
    x, y = data.drawn.to_numpy(float).T[:2]
    scale = np.diff([span(data.extent[:, j]) for j in (0, 1)]).ravel() if scale is None else scale
    return Panel(
        title,
        [dots(x, y, DATA, size=7), *over],
        true_to_scale(data.features, data.extent, scale),
        alt=f"{len(x)} examples, by {' and '.join(data.features[:2])}.",
        width=width,
        points=[Points(data.drawn.index.tolist())] * (len(data.features) == 2),
    )


def cursor(x: Any, y: Any) -> Spec:
    """A ring round each frame's place on a chart."""
    x, y = (Each(np.asarray(values, float)[:, None]) for values in (x, y))
    return dots(x, y, INK, size=16, symbol="circle-open", hoverinfo="skip")


def worked_example(x: Vector, name: str = "worked example") -> Spec:
    return dots(x[:1], x[1:2], FOCUS, name, size=15, symbol="square-open")
