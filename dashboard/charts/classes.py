"""The panels that classification lessons share: examples by class, and a classifier's view of the plane."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, line, span
from dashboard.charts.palette import CLASSES, INK, MARKERS, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Points, Spec
from mlalgos.arrays import Matrix, Vector

# contourpy's usual entry point spends longer on masked arrays than on tracing, and a film calls it for every frame.
TRACING: Spec = {
    "line_type": LineType.ChunkCombinedNan,
    "fill_type": FillType.OuterOffset,
    "z_interp": ZInterp.Linear,
    "corner_mask": True,
    "quad_as_tri": False,
}


class Plane(NamedTuple):
    """A grid over the first two features. Values at its `points` are one row, or a row for each frame."""

    x: Vector
    y: Vector

    @property
    def points(self) -> Matrix:
        return np.column_stack([np.tile(self.x, len(self.y)), np.repeat(self.y, len(self.x))])

    @property
    def precision(self) -> type:
        """Seven digits are enough to draw with, and half the size to send, unless the plane is tiny or far out."""
        sides = ((side[-1] - side[0], max(abs(side[0]), abs(side[-1]))) for side in self)
        return np.float32 if all(1e-30 < far < min(100 * width, 1e30) for width, far in sides) else np.float64

    def coarser(self, values: Any) -> tuple["Plane", Any]:
        """Every other row and column of an odd-sized grid: enough for smooth shading, at a quarter of the size."""
        return Plane(self.x[::2], self.y[::2]), self.image(values)[..., ::2, ::2].reshape(*values.shape[:-1], -1)

    def image(self, values: Any) -> Any:
        return np.reshape(values, (*np.shape(values)[:-1], len(self.y), len(self.x)))


def plane_of(data: Sample, cells: int = 50) -> Plane:
    """Moving or removing a point leaves it as it was."""
    return Plane(*(np.linspace(*span(data.extent[:, j], pad=0.1), cells) for j in (0, 1)))


def class_panel(
    data: Sample,
    title: str,
    under: Sequence[Spec] = (),
    over: Sequence[Spec] = (),
    *,
    width: float = 1,
    equal: bool = False,
) -> Panel:
    """The examples by colour and marker, on the first two features or, with only one, against y.

    They can be edited if the chart shows every feature. `equal` is for where distance matters.
    """
    values, n = data.drawn.to_numpy(), len(data.features)
    groups, size = [], 9 if len(values) <= 120 else 7
    traces = list(under)
    for k, name in enumerate(data.classes):
        rows = values[:, -1] == k
        groups.append(Points(data.drawn.index[rows].tolist(), len(traces), name))
        traces.append(
            dots(values[rows, 0], values[rows, 1], CLASSES[k], name, size=size * (1.3 if k else 1), symbol=MARKERS[k])
        )
    plane = plane_of(data, 2)
    up = axis(data.features[1], span(plane.y, pad=0)) if n > 1 else axis("y", (-0.3, len(data.classes) - 0.7))
    layout = {
        "xaxis": axis(data.features[0], span(plane.x, pad=0), zeroline=False, constrain="domain"),
        "yaxis": up | {"zeroline": False, "constrain": "domain"} | ({"scaleanchor": "x"} if equal else {}),
        "legend": LEGEND_ABOVE,
    }
    alt = f"{len(values)} examples of {', '.join(data.classes)}, by {' and '.join(data.features[:2])}."
    return Panel(title, [*traces, *over], layout, alt=alt, width=width, points=groups if n <= 2 else ())


def heatmap(plane: Plane, z: Any, **more: Any) -> Spec:
    """Whole numbers from 0 to 255, which travel at a byte each."""
    image = plane.image(np.round(z).astype(np.uint8))
    frames = Each(image) if image.ndim == 3 else image
    return {"type": "heatmap", "x": plane.x, "y": plane.y, "z": frames, "showscale": False, **more}


def probability_shading(plane: Plane, p: Any, reading: str = "P(y = 1 | x)") -> Spec:
    """Class 0's colour where p is 0, class 1's where it is 1. The pointer reads it off."""
    scale = [
        [0, faint(CLASSES[0], 0.4)],
        [0.5, faint(CLASSES[0], 0)],
        [0.5, faint(CLASSES[1], 0)],
        [1, faint(CLASSES[1], 0.4)],
    ]
    hover = {"hovertemplate": f"{reading} = %{{z}}%<extra></extra>"} if reading else {"hoverinfo": "skip"}
    return heatmap(plane, 100 * np.asarray(p), zmin=0, zmax=100, colorscale=scale, zsmooth="fast", **hover)


def region_shading(plane: Plane, predicted: Any, classes: int) -> Spec:
    """Each place in the colour of the class that is predicted there."""
    scale = [[(k + edge) / classes, faint(CLASSES[k], 0.25)] for k in range(classes) for edge in (0, 1)]
    return heatmap(plane, predicted, zmin=-0.5, zmax=classes - 0.5, colorscale=scale, hoverinfo="skip")


def level_line(plane: Plane, values: Any, level: float = 0.0, colour: str = INK, name: str = "", **style: Any) -> Spec:
    """Where the values cross a level, such as the boundary θᵀx = 0."""

    def trace_out(z: Any) -> Matrix:
        found = SerialContourGenerator(x_grid, y_grid, z, ~np.isfinite(z), **TRACING).lines(level)[0][0]
        return np.full((2, 2), np.nan) if found is None else np.asarray(found).T

    image = plane.image(values)
    x_grid, y_grid = (grid.astype(float) for grid in np.meshgrid(*plane))
    if image.ndim == 2:
        x, y = trace_out(image)
        return line(x, y, colour, name, **style)
    precision = plane.precision
    frames: list[Matrix] = [trace_out(z).astype(precision) for z in image]
    return line(Each([x for x, _ in frames]), Each([y for _, y in frames]), colour, name, **style)


def borders(plane: Plane, z: Matrix) -> list[Spec]:
    """Where the largest of the scores passes from one class to another. z is (frames, classes, points)."""
    leads = (z[:, k] - np.delete(z, k, axis=1).max(axis=1) for k in range(z.shape[1] - 1))
    return [level_line(plane, lead, width=1.5) for lead in leads]
