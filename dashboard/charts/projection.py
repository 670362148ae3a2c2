"""Two features, and their shadows on a line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, line
from dashboard.charts.palette import BEST, COST, DATA, MODEL, OTHER, faint
from dashboard.charts.unlabelled import cursor, examples_panel, lighter, true_to_scale, worked_example
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.pca import project, reconstruct

MOST_GAPS = 60


def through(centre: Vector, direction: Matrix, colour: str, name: str, **style: Any) -> Spec:
    """A line that reaches this far each way from the centre. Several directions are one for each frame."""
    ends = centre + direction[..., None, :] * np.array([[-1], [1]])
    x, y = (Each(ends[..., j]) if ends.ndim == 3 else ends[..., j] for j in (0, 1))
    return line(x, y, colour, name, **style)


def gaps(X: Matrix, feet: Matrix, colour: str) -> Spec:
    """A stroke from each of the first examples to its foot on a line, which may have a place in each frame."""
    X, feet = X[:MOST_GAPS], feet[..., :MOST_GAPS, :]
    strokes = np.stack(np.broadcast_arrays(X, feet, np.nan), axis=-2).reshape(*feet.shape[:-2], -1, 2)
    strokes = lighter(strokes, X)
    x, y = (Each(strokes[..., j]) if strokes.ndim == 3 else strokes[..., j] for j in (0, 1))
    return line(x, y, faint(colour, 0.6), width=1.2)


def line_panels(data: Sample, scaler: Scaler, lines: Matrix, u: Vector, slope: float) -> list[Panel]:
    """The gaps to each frame's line, beside those to the regression line. Directions are in normalised units."""
    raw, mu, s = data.drawn.to_numpy()[:, :2], scaler.mean_, scaler.scale_
    X = scaler.transform(raw)
    feet = mu + s * np.array([reconstruct(project(X[:MOST_GAPS], each), each) for each in lines[:, None]])
    reach = 9 * np.abs(scaler.transform(data.extent[:, :2])).max() * s
    best = through(mu, reach * u, BEST, "PCA", dash="dash", width=2)
    yours = [gaps(raw, feet, MODEL), through(mu, reach * lines, MODEL, "your line"), best, worked_example(raw[0], "")]
    upright = gaps(raw, mu + s * X[:, :1] * [1, slope], OTHER)
    theirs = [upright, through(mu, reach * [1, slope] / np.hypot(1, slope), OTHER, "regression"), best]
    return [
        examples_panel(data, "PCA measures at right angles", yours, s, width=1.1),
        replace(examples_panel(data, "Regression measures upright", theirs, s, width=1.1), points=()),
    ]


def turning_panel(angles: Vector, errors: Vector, best: Vector, regression: Vector) -> Panel:
    """The projection error at each angle. PCA's line and regression's are each given as (angle, error)."""
    traces = [
        line(angles, errors, MODEL),
        dots(best[:1], best[1:], BEST, "PCA", size=13, symbol="star"),
        dots(regression[:1], regression[1:], OTHER, "regression", size=10, symbol="diamond"),
        cursor(angles, errors),
    ]
    layout = {
        "xaxis": axis("Angle of the line (°)", (-6, 186), dtick=45, zeroline=False, tickangle=0),
        "yaxis": axis("Projection error", (0, 1.08 * errors.max())),
        "legend": LEGEND_ABOVE,
    }
    return Panel("The error at each angle", traces, layout, alt=f"It is least at {best[0]:.0f}°.", width=0.85)


def from_step(step: int, spec: Spec) -> Spec:
    """A trace that joins the film at this step, counting from 1. Until then it holds its place in the legend."""
    return spec | {name: Each([np.full(1, np.nan)] * (step - 1) + [spec[name]]) for name in ("x", "y")}


def normalised_panel(X: Matrix, U: Matrix, S: Vector, approx: Matrix, names: Sequence[str]) -> Panel:
    """Steps 1 to 4: the examples, the ellipse of Σ, its axes, and the projections."""
    turn = np.linspace(0, 2 * np.pi, 80)
    arms = 2 * np.sqrt(S)[:, None] * U
    ellipse = np.column_stack([np.cos(turn), np.sin(turn)]) @ arms
    arrow: Spec = {"mode": "lines+markers", "marker": {"symbol": "arrow", "size": [0, 14], "angleref": "previous"}}
    traces = [
        dots(X[:, 0], X[:, 1], faint(DATA, 0.7), size=7),
        from_step(2, line(ellipse[:, 0], ellipse[:, 1], COST, "Σ", width=2)),
        from_step(4, gaps(X, approx, BEST)),
        from_step(3, line([0, arms[0, 0]], [0, arms[0, 1]], BEST, "u⁽¹⁾", width=3, **arrow)),
        from_step(3, line([0, arms[1, 0]], [0, arms[1, 1]], OTHER, "u⁽²⁾", width=3, **arrow)),
        from_step(4, dots(approx[:, 0], approx[:, 1], BEST, size=6, symbol="diamond")),
        worked_example(X[0]),
    ]
    layout = true_to_scale(names, np.vstack([X, ellipse, approx]))
    for name in ("xaxis", "yaxis"):
        layout[name]["zeroline"] = True
    return Panel("What PCA sees", traces, layout, alt="The examples with their mean at 0, and the two principal axes.")


def rebuilt(X: Matrix, approx: Matrix) -> list[Spec]:
    """Step 5, to draw over the examples in their own units."""
    return [
        from_step(5, gaps(X, approx, BEST)),
        from_step(5, dots(approx[:, 0], approx[:, 1], BEST, "rebuilt from z", size=6, symbol="diamond")),
        worked_example(X[0], ""),
    ]
