"""The opening lesson's charts: the same examples under three kinds of learning, and performance against experience."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.charts import palette
from dashboard.charts.classes import class_panel, plane_of, region_shading
from dashboard.charts.diagnostics import MARGIN, moving_dot, setting_axis
from dashboard.charts.marks import axis, dots, line
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec, Trail
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import Trained


def hypothesis_panel(
    data: Sample, task: str, fits: Sequence[Trained], seen: Sequence[Matrix], ring: Vector, scrambled: bool
) -> Panel:
    """For each frame, h and the examples seen so far. Those still to come are faint."""
    plane = plane_of(data, 68)
    under: list[Spec] = []

    def marks(groups: Sequence[Matrix], colour: str, name: str = "", symbol: str = "circle", size: float = 9) -> Spec:
        x, y = (Each([group[:, j].astype(np.float32) for group in groups]) for j in (0, 1))
        return dots(x, y, colour, name, symbol=symbol, size=size * (1.25 if "triangle" in symbol else 1))

    if task == "regression":
        guess = [np.array([[ring[0], h.predict(ring[:1])[0]], ring]) for h in fits]
        over = [
            marks(seen, palette.DATA, "examples"),
            line(plane.x[[0, -1]], Each([h.predict(plane.x[[0, -1]]) for h in fits]), palette.MODEL, "h(x)", width=3),
            line(ring[[0, 0]], Each([g[:, 1] for g in guess]), palette.INK, width=1.5, dash="dot"),
            marks([g[:1] for g in guess], palette.FOCUS, "prediction", "diamond", 13),
        ]
    elif task == "clustering":
        under = [region_shading(plane, np.array([groups(h, plane.points) for h in fits]), len(data.classes))]
        over = [
            marks(seen, palette.DATA, "examples"),
            marks([centres(h) for h in fits], palette.INK, "centres", "x", 14),
        ]
    else:
        under = [region_shading(plane, np.array([h.predict(plane.points) for h in fits]), len(data.classes))]
        kinds = enumerate(zip(data.classes, palette.CLASSES, palette.MARKERS, strict=False))
        over = [marks([s[s[:, 2] == k] for s in seen], c, name, marker) for k, (name, c, marker) in kinds]
    panel = class_panel(data, "The same examples, drawn", under, over, width=1.5)
    for group in panel.points:
        waiting = panel.traces[group.trace]
        waiting["showlegend"], waiting["marker"]["size"] = False, 5
        if task != "classification":
            waiting["marker"] |= {"color": palette.DATA, "symbol": "circle"}
        waiting["opacity"] = 0 if scrambled else 0.35
    return panel if task == "classification" and not scrambled else replace(panel, points=())


def centres(h: Trained) -> Matrix:
    return h.transformers[0].inverse_transform(h.model.centroids_)


def groups(h: Trained, X: Matrix) -> Vector:
    """Clusters have no names, so they are numbered from left to right."""
    return centres(h)[:, 0].argsort().argsort()[h.predict(X)].astype(float)


def performance_panel(sizes: Sequence[int], performance: Vector, name: str, top: float) -> Panel:
    traces = [line(Trail(sizes), Trail(performance), palette.TEST), moving_dot(sizes, performance, top, palette.TEST)]
    layout = {
        "xaxis": setting_axis("Examples", sizes, log=True),
        "yaxis": axis(name, (0, 1.05 * top)),
        "margin": MARGIN,
    }
    return Panel("3. How well it does", traces, layout, alt=f"{name}, as the examples arrive.", width=0.8)
