"""The panels of the kernel lesson: landmarks and their bumps, the boundary, and the map of C and σ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.charts.classes import Plane, class_panel, heatmap, level_line, probability_shading
from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line, span
from dashboard.charts.palette import COST, ERROR, INK, MUTED, PAPER, PARTS, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Handle, Panel, Spec
from dashboard.text import number, subscript
from mlalgos.arrays import Matrix, Vector
from mlalgos.kernels import gaussian

NARROW = {"l": 50, "r": 8, "t": 4, "b": 40}


def boundary_panel(data: Sample, plane: Plane, z: Matrix, held_out: Matrix, over: Sequence[Spec] = ()) -> Panel:
    """A row of scores z for each frame. The shading is at its deepest from the margin, z = ±1, outwards."""
    under = [probability_shading(plane, (np.clip(z, -1, 1) + 1) / 2, reading=""), level_line(plane, z, width=2)]
    holes = dots(held_out[:, 0], held_out[:, 1], PAPER, size=3, hoverinfo="skip")
    return class_panel(data, "The boundary (hollow: cross-validation)", under, [holes, *over], width=1.5)


def landmark_marks(landmarks: Matrix) -> list[Spec]:
    names = [f"<b>l{subscript(j)}</b>" for j in range(1, len(landmarks) + 1)]
    x, y = landmarks.T
    return [
        dots(x, y, INK, size=16, symbol="star"),
        label(x, y, [f"{name}    " for name in names], where="middle left", size=15),
    ]


def bumps_panel(data: Sample, plane: Plane, landmarks: Matrix, widths: Matrix, handle: Handle) -> Panel:
    """`widths` is each frame's σ in the units of each axis."""
    points = plane.points
    shade = heatmap(
        plane,
        100 * np.array([gaussian(landmarks / sigma, points / sigma, 1).max(axis=0) for sigma in widths]),
        zmin=0,
        zmax=100,
        colorscale=[[0, faint(COST, 0)], [1, faint(COST, 0.85)]],
        zsmooth="fast",
        hovertemplate="similarity to the nearest landmark: %{z}%<extra></extra>",
    )
    angles = np.linspace(0, 2 * np.pi, 49)
    across, up = widths[:, :1] * np.cos(angles), widths[:, 1:] * np.sin(angles)
    rings = [line(Each(x + across), Each(y + up), MUTED, width=1.2) for x, y in landmarks]
    panel = class_panel(data, "Their bumps (ring: one σ away)", [shade, *rings], landmark_marks(landmarks), width=1.5)
    for trace in panel.traces[1 + len(rings) :][: len(data.classes)]:
        trace["opacity"] = 0.35
    return replace(panel, points=(), handle=handle)


def map_panel(sigmas: Sequence[float], Cs: Sequence[float], errors: Matrix, C: float) -> Panel:
    """Cross-validation error, a row for each C. The frame's σ and this C are boxed, and the lowest is bold."""
    across, up, row = np.arange(len(sigmas)), np.arange(len(Cs)), Cs.index(C)
    cells = {
        "type": "heatmap",
        "x": across,
        "y": up,
        "z": 100 * errors,
        "zmin": 100 * errors.min(),
        "zmax": 100 * errors.max() + 1,
        "colorscale": [[0, faint(ERROR, 0.02)], [1, faint(ERROR, 0.6)]],
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 1,
        "ygap": 1,
    }
    words = [f"<b>{100 * e:.0f}</b>" if e == errors.min() else f"{100 * e:.0f}" for e in errors.ravel()]
    box = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.47
    traces = [
        cells,
        label(np.tile(across, len(up)), np.repeat(up, len(across)), words, size=12),
        line(Each(across[:, None] + box[0]), row + box[1], INK),
    ]

    def steps(title: str, values: Sequence[float], every: int) -> Spec:
        ticks: Spec = {"tickvals": np.arange(len(values))[::every], "ticktext": [number(v) for v in values[::every]]}
        return axis(title, (-0.55, len(values) - 0.45), showgrid=False, zeroline=False, fixedrange=True, **ticks)

    layout = {"xaxis": steps("σ", sigmas, 2), "yaxis": steps("C", Cs, 1), "margin": NARROW | {"l": 54}}
    alt = f"It runs from {100 * errors.min():.0f}% to {100 * errors.max():.0f}%."
    return Panel("Cross-validation error (%)", traces, layout, alt=alt, width=1.25)


def errors_panel(sigmas: Sequence[float], training: Vector, validation: Vector, C: float) -> Panel:
    traces = []
    for name, errors in [("training", training), ("cross-validation", validation)]:
        colour, symbol, dash = PARTS[name]
        traces += [
            line(sigmas, 100 * errors, colour, name, dash=dash),
            dots(Each([[sigma] for sigma in sigmas]), Each(100 * errors[:, None]), colour, size=11, symbol=symbol),
        ]
    layout = {
        "xaxis": axis("σ (log scale)", (sigmas[0] / 1.5, sigmas[-1] * 1.5), log=True),
        "yaxis": axis("Error (%)", span(0, 10, 100 * training, 100 * validation)),
        "legend": LEGEND_ABOVE,
        "margin": NARROW | {"l": 44},
    }
    return Panel(f"Errors at C = {number(C)}", traces, layout, alt="Training and cross-validation error against σ.")
