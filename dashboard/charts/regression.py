"""The panels that regression lessons share: the data, and a cost's contours and bowl."""

from collections.abc import Sequence

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line, span
from dashboard.charts.palette import BEST, COST, DATA, GRID, INK, MODEL, MUTED, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Follow, Handle, Panel, Points, Spec
from dashboard.text import in_units, number
from mlalgos.arrays import Vector
from mlalgos.landscape import Bowl

type Limits = tuple[float, float]


def data_limits(data: Sample) -> tuple[Limits, Limits]:
    """The first feature's axis and the target's. Moving or removing a point leaves them as they were."""
    return span(data.extent[:, 0]), span(data.extent[:, -1], pad=0.12)


def data_panel(data: Sample, title: str, over: Sequence[Spec] = (), width: float = 1) -> Panel:
    """The target against the first feature. With only one feature, the points can be edited."""
    x, y = data.drawn.to_numpy()[:, [0, -1]].T
    x_limits, y_limits = data_limits(data)
    size = 8 if len(x) <= 100 else 5
    return Panel(
        title,
        [dots(x, y, faint(DATA, 0.8), size=size), *over],
        {"xaxis": axis(data.features[0], x_limits), "yaxis": axis(data.target, y_limits), "legend": LEGEND_ABOVE},
        alt=f"{data.target} against {data.features[0]}, for {len(x)} examples.",
        width=width,
        points=[Points(data.drawn.index.tolist())] if len(data.features) == 1 else (),
    )


def units(data: Sample, origin: float, unit: float) -> str:
    """What x and y stand for, after `round_units`."""
    x = data.features[0]
    if (origin, unit, x, data.target) == (0, 1, "x", "y"):
        return ""
    y = "" if data.target == "y" else f", and y is {data.target}"
    return f"In the sums, {in_units('x', x, origin, unit)}{y}."


def contour_levels(bowl: Bowl, highest: float, count: int = 8) -> Vector:
    """Heights whose contours crowd towards the bottom, where the interest is."""
    rise = highest - bowl.lowest if highest > bowl.lowest else 1.0
    return bowl.lowest + rise * (np.arange(1, count + 1) / count) ** 3


def contour_panel(
    bowl: Bowl,
    title: str,
    limits: tuple[Limits, Limits],
    over: Sequence[Spec],
    *,
    highest: float,
    names: tuple[str, str] = ("θ₀ (intercept)", "θ₁ (slope)"),
    handle: Handle | None = None,
    equal: bool = True,
) -> Panel:
    """J from above, darker where it is lower, and by default on equal scales so that angles are true."""
    levels = contour_levels(bowl, highest)
    fill: Spec = {"fill": "toself", "fillcolor": faint(COST, 0.06), "hoveron": "points", "hoverinfo": "text"}
    rings = [
        line(ring[:, 0], ring[:, 1], faint(COST, 0.6), width=1, text=f"J = {number(level)}", **fill)
        for level, ring in zip(levels, bowl.contours(levels), strict=True)
    ]
    bottom = dots(bowl.best[:1], bowl.best[1:], BEST, size=17, symbol="x")
    caption = label(bowl.best[:1], bowl.best[1:], ["lowest J<br> "], BEST, where="top center")
    return Panel(
        title,
        [*rings, bottom, caption, *over],
        {"xaxis": axis(names[0], limits[0]), "yaxis": axis(names[1], limits[1], scaleanchor="x" if equal else False)},
        alt=f"Contours of J over {names[0]} and {names[1]}. J is lowest at "
        f"({number(bowl.best[0])}, {number(bowl.best[1])}).",
        handle=handle,
    )


def bowl_panel(bowl: Bowl, title: str, ball: tuple[Follow, Follow, Follow], highest: float) -> Panel:
    """J as a surface that can be turned, with a ball at (θ₀, θ₁, J)."""
    levels = np.append(bowl.lowest, contour_levels(bowl, highest, 16))
    rings = bowl.contours(levels, 48)
    surface = {
        "type": "surface",
        "x": rings[..., 0],
        "y": rings[..., 1],
        "z": np.repeat(levels[:, None], rings.shape[1], axis=1),
        "colorscale": [[0, MUTED], [1, GRID]],
        "opacity": 0.45,
        "showscale": False,
        "hoverinfo": "skip",
        "lighting": {"ambient": 0.95, "diffuse": 0.2},
        "contours": {"z": {"show": True, "color": COST, "highlight": False}},
    }
    marks = [
        {
            "type": "scatter3d",
            "mode": "markers",
            "x": x,
            "y": y,
            "z": z,
            "marker": marker,
            "showlegend": False,
        }
        for (x, y, z), marker in [
            ((bowl.best[:1], bowl.best[1:], [bowl.lowest]), {"color": BEST, "size": 4, "symbol": "diamond"}),
            (ball, {"color": MODEL, "size": 9, "line": {"color": INK, "width": 2}}),
        ]
    ]
    look: Spec = {"gridcolor": faint(MUTED, 0.3), "nticks": 4, "tickfont": {"size": 11}, "showspikes": False}
    scene = {
        "xaxis": axis("θ₀", span(rings[..., 0], ball[0].now), **look),
        "yaxis": axis("θ₁", span(rings[..., 1], ball[1].now), **look),
        "zaxis": axis("", (0, 1.05 * max(levels[-1], ball[2].now[0])), **look),
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.75, "y": -1.75, "z": 0.9}, "center": {"z": -0.15}},
        "hovermode": False,
    }
    name = {
        "text": "Cost J",
        "x": 0,
        "y": 0.85,
        "xref": "paper",
        "yref": "paper",
        "showarrow": False,
        "font": {"color": INK, "size": 13},
    }
    layout = {"scene": scene, "annotations": [name], "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return Panel(title, [surface, *marks], layout, alt="J as a bowl, with a ball where the line is.")
