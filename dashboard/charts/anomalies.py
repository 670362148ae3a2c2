"""A Gaussian's view of the data: the boundary of the normal, the densities, and each feature's histogram."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.charts.classes import class_panel
from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, label, line, span
from dashboard.charts.palette import CLASSES, INK, MARKERS, MODEL, MUTED, OTHER, faint
from dashboard.charts.unlabelled import NARROW, lighter
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import for_plotly, number
from mlalgos.anomaly import log_product
from mlalgos.anomaly_studies import Contest
from mlalgos.arrays import Matrix, Vector


def from_log(log_p: float) -> str:
    """A density in words, even one too small for a float."""
    if abs(log_p) < 700:
        return number(float(np.exp(log_p)), 3)
    return f"10^({number(log_p / np.log(10))})"


def boundary_panel(data: Sample, title: str, boundaries: Sequence[tuple[str, Matrix]]) -> Panel:
    """The examples under each named outline, a (frames, points, 2) array. Any after the first is dashed."""
    low, high = np.transpose([span(data.drawn.iloc[:, j], pad=0.12) for j in (0, 1)])
    lines = []
    for k, (name, outline) in enumerate(boundaries):
        places = np.clip(outline, low - 20 * (high - low), high + 20 * (high - low))
        x, y = np.moveaxis(lighter(places, np.array([low, high])), -1, 0)
        lines.append(line(Each(x), Each(y), MUTED if k else INK, name, dash="dash" if k else "solid", width=2))
    panel = class_panel(replace(data, extent=np.array([low, high])), title, over=lines, width=1.45)
    limits = {f"{a}axis": panel.layout[f"{a}axis"] | {"range": [low[j], high[j]]} for j, a in enumerate("xy")}
    return replace(panel, layout=panel.layout | limits)


def density_panel(log_p: Vector, y: Vector, log_epsilons: Vector) -> Panel:
    """Each example at its p(x), by class, against each frame's ε."""
    powers, cuts = log_p / np.log(10), log_epsilons / np.log(10)
    cuts = np.clip(cuts, min(powers.min(), cuts.max() - 6) - 2, None)  # past every example, ε changes nothing
    low, high = span(cuts, powers.max(), pad=0.04)
    traces = []
    for k in (0, 1):
        heights = np.maximum(np.sort(powers[y == k]), low + (high - low) / 50)
        heights = np.append(heights[:150], heights[150 :: 1 + len(heights) // 200])  # all of the least likely
        across = k + 0.8 * (np.arange(len(heights)) * 0.618034 % 1 - 0.5)
        traces.append(dots(across, heights, CLASSES[k], size=6 + k, symbol=MARKERS[k], hoverinfo="y"))
    traces.append(line([-0.5, 1.5], Each(np.column_stack([cuts, cuts])), INK, "ε", width=2))
    labelled = bool(y.any())
    kinds: Spec = {"tickvals": [0, 1], "ticktext": ["y = 0", "y = 1"] if labelled else ["", ""]}
    layout = {
        "xaxis": axis("True class" * labelled, (-0.5, 0.5 + labelled), showgrid=False, zeroline=False, **kinds),
        "yaxis": axis("log₁₀ p(x)", (low, high), zeroline=False),
        "legend": LEGEND_ABOVE,
        "margin": NARROW,
    }
    return Panel("Flagged below ε", traces, layout, alt=f"The densities of {len(y):,} examples.", width=0.8)


def contest_panel(found: Contest, features: Sequence[str]) -> Panel:
    """The share of each kind of anomaly that each side catches."""
    kinds, totals = found.kinds[:5], found.totals[:5]
    rows, shares = np.arange(len(kinds)), 100 * found.caught[:, :5] / np.maximum(totals, 1)
    names = [
        f"{for_plotly(features[kind // 2], 12)} {'high' if kind % 2 else 'low'}<br>{'unseen' if k else '<b>seen</b>'}"
        for k, kind in enumerate(kinds)
    ]
    traces: list[Spec] = []
    for side, (name, colour) in enumerate([("detector", MODEL), ("classifier", OTHER)]):
        places = rows + 0.38 * side - 0.19
        counts = [f" {n:,} of {total:,}" for n, total in zip(found.caught[side], totals, strict=False)]
        traces.append(bars(shares[side], places, colour, name, orientation="h", width=0.36, hoverinfo="skip"))
        traces.append(label(shares[side], places, counts, where="middle right", size=12))
    layout = {
        "xaxis": axis("Caught (%)", (0, 135), tickvals=[0, 50, 100]),
        "yaxis": axis("", (len(kinds) - 0.5, -0.5), tickvals=rows, ticktext=names, showgrid=False, zeroline=False),
        "legend": LEGEND_ABOVE,
        "barmode": "overlay",
        "margin": NARROW | {"l": 108},
    }
    return Panel("The test set's anomalies, by kind", traces, layout, alt=f"{totals.sum()} anomalies.", width=1.6)


def histogram_panels(name: str, edges: Vector, heights: Matrix, plain: int, skew: Vector) -> list[Panel]:
    """A feature in standard units against the bell curve: as measured (the frame `plain`), and at each frame."""
    outlines, across = np.pad(heights.astype(np.float32).repeat(2, axis=1), [(0, 0), (1, 1)]), np.linspace(-5, 5, 101)
    top = 1.2 * max(heights[: plain + 1].max(), 0.4)
    captions = [[f"skewness {number(round(value, 2))}"] for value in skew]
    layout = {
        "xaxis": axis("Distance from μ, in σ", (-5.1, 5.1), zeroline=False, dtick=2),
        "yaxis": axis("Density", (0, top)),
        "legend": LEGEND_ABOVE,
        "margin": NARROW,
    }

    def panel(title: str, outline: Vector | Each, caption: list[str] | Each) -> Panel:
        traces = [
            line(np.repeat(edges, 2), outline, CLASSES[0], width=1, fill="tozeroy", fillcolor=faint(CLASSES[0], 0.5)),
            line(across, np.exp(log_product(across[:, None], np.zeros(1), np.ones(1))), MODEL, "fitted Gaussian"),
            label([0], [0.95 * top], caption),
        ]
        return Panel(title, traces, layout, alt=f"As measured, the skewness is {skew[plain]:.2f}.", width=0.9)

    title = name if len(name) <= 12 else f"{name[:11]}…"
    return [
        panel(f"{title} as measured", outlines[plain], captions[plain]),
        panel("After the transform", Each(outlines), Each(captions)),
    ]
