"""PCA on many features: what it keeps, what it rebuilds, its map, and what it does for a classifier."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.digits import paper, picture, shades, sheet
from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, label, line, span
from dashboard.charts.palette import (
    BEST,
    CLASSES,
    DATA,
    ERROR,
    GRID,
    INK,
    MARKERS,
    MODEL,
    MUTED,
    PAPER,
    PARTS,
    SIGNED,
    TRAINING,
    VALIDATION,
    faint,
)
from dashboard.charts.unlabelled import NARROW, cursor, true_to_scale
from dashboard.stage import Each, Panel, Spec
from dashboard.text import for_plotly, subscript
from mlalgos.arrays import Matrix, Singles, Vector

MOST_FEATURES = 30  # that a profile shows
SOLIDS = ["circle", "square", "diamond"]  # a 3-D chart has few markers


def count_axis(n: int) -> Spec:
    return axis("Components, k", (0.85, 1.2 * n), log=True, tickangle=0)


def rebuilt_images(originals: Matrix, rebuilt: Matrix) -> Panel:
    """Square images, each over its reconstruction in every frame."""
    side, columns = isqrt(originals.shape[1]), 4
    low, high, step = originals.min(), originals.max(), side + max(side // 7, 1)
    traces = []
    for row in (0, 1):
        for part, images in enumerate([originals[None], rebuilt]):
            tiles = (images[:, row * columns : (row + 1) * columns].reshape(-1, side, side) - low) / (high - low or 1)
            strips = shades(sheet(tiles, len(images), columns, below=0)).reshape(len(images), side, -1)
            top = (2 * row + part) * step
            traces.append(picture(Each(strips) if part else strips[0], [[0, PAPER], [1, INK]], y0=top + 0.5))
    width, middles = strips.shape[-1], side / 2 + step * np.arange(4)
    traces.append(label(np.full(4, -0.3 * side), middles, ["x", "from z"] * 2, MUTED, size=12))
    layout = paper(width, 4 * step)
    layout["xaxis"]["range"] = [-0.7 * side, width]
    return Panel("Unseen images, rebuilt", traces, layout, alt="Images over their reconstructions.", width=1.15)


def component_images(U: Matrix) -> Panel:
    side, shown = isqrt(U.shape[1]), U[:12]
    tiles = (shown / np.abs(shown).max(axis=1, keepdims=True)).reshape(-1, side, side)
    below = max(side // 4, 2)
    image = shades(0.5 + sheet(tiles, 4, 3, below) / 2)
    row, column = np.divmod(np.arange(len(shown)), 3)
    numbers = [str(j + 1) for j in range(len(shown))]
    names = label((column + 0.5) * (side + 2), row * (side + below) + side + below / 3, numbers, MUTED, size=11)
    alt = "Each direction as an image: blue adds ink, and orange takes it away."
    return Panel(
        "The first directions, u", [picture(image, SIGNED), names], paper(*image.shape[::-1]), alt=alt, width=0.75
    )


def feature_axis(names: Sequence[str]) -> Spec:
    ticks: Spec = {"tickvals": list(range(len(names))), "ticktext": [for_plotly(name, 14) for name in names]}
    return axis("", (len(names) - 0.4, -0.6), zeroline=False, tickfont={"size": 9 if len(names) > 15 else 12}, **ticks)


def rebuilt_profile(original: Vector, rebuilt: Singles, spread: Vector, names: Sequence[str]) -> Panel:
    """One example's first features, in standard deviations from the mean, and each frame's reconstruction."""
    names, original, rebuilt = (
        names[:MOST_FEATURES],
        *((x / np.where(spread, spread, 1))[..., :MOST_FEATURES] for x in (original, rebuilt)),
    )
    rows = np.arange(len(names))
    traces = [
        dots(original, rows, DATA, "x", size=11, symbol="circle-open"),
        dots(Each(rebuilt), rows, MODEL, "from z", symbol="diamond"),
    ]
    across = axis("Standard deviations", span(original, rebuilt))
    layout = {"xaxis": across, "yaxis": feature_axis(names), "legend": LEGEND_ABOVE, "margin": NARROW | {"l": 96}}
    return Panel("An unseen example, rebuilt", traces, layout, alt="Its features and their reconstructions.", width=1.1)


def component_profile(u: Vector, names: Sequence[str]) -> Panel:
    largest = np.argsort(-np.abs(u))[:12]
    traces = [
        bars(u[largest], np.arange(len(largest)), [MODEL if u[j] > 0 else ERROR for j in largest], orientation="h")
    ]
    layout = {
        "xaxis": axis("Weight", span(u, [0])),
        "yaxis": feature_axis([names[j] for j in largest]),
        "margin": NARROW | {"l": 96},
    }
    return Panel("The largest weights in u⁽¹⁾", traces, layout, alt=f"{names[largest[0]]} has the largest.", width=0.95)


def retained_panel(training: Vector, cv: Vector, sizes: Sequence[int], share: float, needed: int) -> Panel:
    """The variance retained at every k, with a ring on each frame's."""
    n = len(training)
    k = np.unique([*np.geomspace(1, n, 80).round().astype(int), *sizes, needed])
    traces = [
        line([0.5, needed, needed], [100 * share, 100 * share, 0], BEST, width=1.5, dash="dot"),
        label([needed], [7], [f" k = {needed} "], BEST, where="middle left" if needed**2 > n else "middle right"),
        line(k, 100 * training[k - 1], TRAINING, "training", hoverinfo="x+y"),
        line(k, 100 * cv[k - 1], VALIDATION, "cross-validation", dash="dash", hoverinfo="x+y"),
        cursor(sizes, 100 * training[np.subtract(sizes, 1)]),
    ]
    layout = {"xaxis": count_axis(n), "yaxis": axis("Retained (%)", (0, 104)), "legend": LEGEND_ABOVE, "margin": NARROW}
    return Panel("The variance retained", traces, layout, alt=f"k = {needed} retains {share:.0%}.")


def map_panel(Z: Matrix, known: NDArray[np.int_], classes: Sequence[str]) -> Panel:
    """The examples by their two or three columns of z, and by class where that is known."""
    names, traces = [f"z{subscript(j + 1)}" for j in range(Z.shape[1])], []
    for k in np.unique(known).tolist():
        z = Z[known == k].T
        colour, name = (CLASSES[k], classes[k]) if k >= 0 else (DATA, "")
        spec = dots(z[0], z[1], colour, name, size=7, symbol=MARKERS[max(k, 0)], hoverinfo="name" if name else "x+y")
        if len(z) == 3:
            spec |= {"type": "scatter3d", "z": z[2], "marker": {"color": colour, "size": 3, "symbol": SOLIDS[k % 3]}}
        traces.append(spec)
    layout = true_to_scale(names, Z)
    if len(names) == 3:
        walls = {"gridcolor": GRID, "zerolinecolor": MUTED, "showticklabels": False, "showspikes": False}
        axes = {f"{letter}axis": {"title": {"text": name}, **walls} for letter, name in zip("xyz", names, strict=True)}
        view = {"aspectmode": "data", "camera": {"eye": {"x": 1.4, "y": 1.4, "z": 0.6}, "center": {"z": -0.15}}}
        layout = {"scene": axes | view, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    layout["legend"] = {"x": 1, "y": 1, "itemsizing": "constant"}
    title = f"Every example as {len(names)} numbers" + ": drag to turn" * (len(names) == 3)
    return Panel(title, traces, layout, alt=f"{len(Z)} examples by {' and '.join(names)}.", width=2)


def accuracy_panels(sizes: Sequence[int], reduced: Matrix, lams: Sequence[float], regularised: Matrix) -> list[Panel]:
    """Two cures for over-fitting, on one scale. The matrices have a row of (training, cross-validation) accuracies."""
    up = axis("Accuracy (%)", (max(100 * min(reduced.min(), regularised.min()) - 5, 0), 103))
    level = np.full(2, 100 * regularised[:, 1].max())

    def panel(title: str, x: Sequence[float], scores: Matrix, across: Spec, *more: Spec) -> Panel:
        traces = [line([min(x) / 9, 9 * max(x)], level, BEST, width=1.5, dash="dot"), *more]
        for share, name in zip(100 * scores.T, ("training", "cross-validation"), strict=True):
            colour, symbol, _ = PARTS[name]
            traces += [line(x, share, colour), dots(x, share, colour, name, symbol=symbol)]
        layout = {"xaxis": across, "yaxis": up, "legend": LEGEND_ABOVE, "margin": NARROW}
        return Panel(title, traces, layout, alt=f"On the cross-validation set it reaches {scores[:, 1].max():.0%}.")

    best = label([lams[int(regularised[:, 1].argmax())]], level[:1] - 2, ["the best λ"], BEST, where="bottom center")
    return [
        panel("With PCA, and no λ", sizes, reduced, count_axis(sizes[-1]), cursor(sizes, 100 * reduced[:, 1])),
        panel("With λ, and no PCA", lams, regularised, axis("λ", (min(lams) / 3, 3 * max(lams)), log=True), best),
    ]


def time_panel(sizes: Sequence[int], milliseconds: Vector, whole: float) -> Panel:
    traces = [
        line([0.5, 2 * sizes[-1]], np.full(2, whole), faint(INK, 0.7), "no PCA", width=2, dash="dot"),
        line(sizes, milliseconds, MODEL),
        dots(sizes, milliseconds, MODEL, "PCA"),
        cursor(sizes, milliseconds),
    ]
    up = axis("Time (ms)", (0, 1.1 * max(whole, milliseconds.max()) or 1))
    layout = {"xaxis": count_axis(sizes[-1]), "yaxis": up, "legend": LEGEND_ABOVE, "margin": NARROW}
    return Panel("The time for a step", traces, layout, alt=f"With no PCA it is {whole:.2g} ms.", width=0.8)
