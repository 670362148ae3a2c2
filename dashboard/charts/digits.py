"""Handwritten digits: a pad to draw on, sheets of small images, and what a network makes of them."""

from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import HIDDEN, axis, bars, dots, label, line
from dashboard.charts.palette import BEST, ERROR, GRID, INK, MODEL, MUTED, PAPER, PARTS, SIGNED, faint
from dashboard.stage import Each, Pad, Panel, Spec
from mlalgos.arrays import Matrix, Vector
from mlalgos.handwriting import PAD

DIGITS = np.arange(10)
INKED = [[0, GRID], [1, INK]]
MOST_UNITS, MOST_MISTAKES = 25, 30


def shades(values: Matrix) -> NDArray[np.uint8]:
    """Numbers from 0 to 1 as bytes, which are an eighth of the size to send."""
    return np.round(254 * np.clip(values, 0, 1)).astype(np.uint8)


def picture(z: Any, colours: list[list[Any]], **more: Any) -> Spec:
    """Bytes from `shades` as pixels, each a unit square from (0, 0) unless told otherwise."""
    style = {"colorscale": colours, "zmin": 0, "zmax": 254, "showscale": False, "hoverinfo": "skip"}
    return {"type": "heatmap", "z": z, "x0": 0.5, "y0": 0.5, **style, **more}


def paper(width: float, height: float, top: float = 0) -> Spec:
    """A layout with square units and no axes, and y running down."""
    return {
        "xaxis": {"range": [0, width], **HIDDEN},
        "yaxis": {"range": [height, top], "scaleanchor": "x", **HIDDEN},
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
    }


def sheet(tiles: Matrix, rows: int, columns: int, below: int = 2) -> Matrix:
    """(count, side, side) tiles laid out in rows, with gaps of zeros between them."""
    spaced = np.pad(tiles, [(0, rows * columns - len(tiles)), (0, below), (1, 1)])
    _, height, width = spaced.shape
    return spaced.reshape(rows, columns, height, width).swapaxes(1, 2).reshape(rows * height, columns * width)


def pad_panel(pad: Pad) -> Panel:
    x, y = np.concatenate([np.empty(0), *([*stroke, np.nan, np.nan] for stroke in pad.strokes)]).reshape(-1, 2).T
    alt = "A pad to draw on with a mouse or a finger." + ("" if pad.strokes else " It is empty.")
    return Panel("Draw a digit", [line(x, y, INK, width=12)], paper(PAD, PAD), alt=alt, width=1.2, pad=pad)


def layers_panel(image: Matrix, hidden: Matrix | None) -> Panel:
    """The input layer as an image, over the hidden layer's activations for each frame."""
    side = len(image)
    traces = [picture(shades(image), INKED), label([side / 2], [-1.8], [f"x: {image.size} pixels"])]
    if hidden is None:
        return Panel("What it sees", traces, paper(side, side, -3.5), alt="The drawing as pixels.", width=0.75)
    units = hidden.shape[1]
    across = ceil(sqrt(units))
    rows, size = ceil(units / across), side / across
    cells = np.pad(hidden / (hidden.max() or 1), [(0, 0), (0, rows * across - units)], constant_values=np.nan)
    place = {"x0": size / 2, "y0": side + 4 + size / 2, "dx": size, "dy": size, "xgap": 2, "ygap": 2}
    traces += [
        picture(Each(254 * cells.reshape(-1, rows, across)), [[0, GRID], [1, MODEL]], **place),
        label([side / 2], [side + 2.3], [f"a⁽²⁾: {units} hidden units"]),
    ]
    alt = "The drawing as pixels, and how strongly each hidden unit responds to it."
    return Panel("What it sees", traces, paper(side, 2 * side + 4, -3.5), alt=alt, width=0.75)


def outputs_panel(h: Matrix) -> Panel:
    """The ten outputs for each frame, with the highest picked out."""
    colours = Each([np.where(row.argmax() == DIGITS, MODEL, faint(MUTED, 0.55)) for row in h])
    written = Each([[f" {value:.3f}" for value in row] for row in h])
    traces = [
        bars(Each(h), DIGITS, colours, orientation="h", hoverinfo="skip"),
        label(Each(h), DIGITS, written, where="middle right"),
    ]
    layout = {
        "xaxis": axis("Output hₖ(x)", (0, 1.24), tickvals=[0, 0.5, 1], fixedrange=True),
        "yaxis": axis("Unit for digit k", (9.6, -0.6), dtick=1, showgrid=False, zeroline=False, fixedrange=True),
        "margin": {"l": 44, "r": 4, "t": 4, "b": 40},
    }
    return Panel("One output for each digit", traces, layout, alt=f"The highest is {h[-1].argmax()}.", width=1.2)


def units_panel(weights: Matrix, total: int, noun: str) -> Panel:
    """(frames, units, side, side) weights as images. Each is scaled by its own largest weight."""
    units, side = weights.shape[1:3]
    columns = ceil(sqrt(units))
    rows, step = ceil(units / columns), side + 2
    scaled = weights / np.maximum(np.abs(weights).max(axis=(2, 3), keepdims=True), 1e-3)
    top, left = (step * part[:, None] for part in np.divmod(np.arange(units), columns))
    x, y = left + 1 + side * np.array([0, 1, 1, 0, 0, np.nan]), top + side * np.array([0, 0, 1, 1, 0, np.nan])
    traces = [
        picture(Each([shades(0.5 + sheet(tiles, rows, columns) / 2) for tiles in scaled]), SIGNED),
        line(x.ravel(), y.ravel(), faint(MUTED, 0.4), width=1),
    ]
    title = f"What the {units} {noun} look for" if units == total else f"What {units} of the {total} {noun} look for"
    return Panel(title, traces, paper(columns * step, rows * step, -1), alt="Each unit's weights, as an image.")


def accuracy_panel(epochs: NDArray[np.int_], training: Vector, test: Vector) -> Panel:
    traces = []
    for name, share in [("training", training), ("test", test)]:
        colour, symbol, _ = PARTS[name]
        traces += [
            line(epochs, 100 * share, colour, hoverinfo="x+y"),
            dots(Each(epochs[:, None]), Each(100 * share[:, None]), colour, name, size=11, symbol=symbol),
        ]
    lowest = 100 * min(training[1:].min(), test[1:].min())
    layout = {
        "xaxis": axis("Epochs: passes through the training set", (0, 1.04 * epochs[-1])),
        "yaxis": axis("Read correctly (%)", (max(lowest - 5, 0), 101 + (100 - lowest) / 50)),
        "legend": {"x": 0.99, "xanchor": "right", "y": 0.03, "yanchor": "bottom"},
    }
    return Panel("How well it reads", traces, layout, alt=f"It ends at {test[-1]:.1%} on the test set.")


def confusion_panel(counts: NDArray[np.int_]) -> Panel:
    """(frames, 10, 10) counts, with the true digit down the side."""
    right = np.eye(10, dtype=bool)
    strength = np.where(right, counts / counts.sum(axis=2, keepdims=True), -np.sqrt(np.minimum(counts, 8) / 8))
    colours = [[0, faint(ERROR, 0.6)], [0.5, faint(MUTED, 0.06)], [1, faint(BEST, 0.4)]]
    true, read = np.indices((10, 10)).reshape(2, -1)
    traces = [
        picture(Each(shades(0.5 + strength / 2)), colours, x0=0, y0=0, xgap=1, ygap=1),
        label(read, true, Each([[str(n or "") for n in frame.ravel()] for frame in counts])),
    ]
    bare: Spec = {"dtick": 1, "showgrid": False, "zeroline": False, "fixedrange": True}
    layout = {
        "xaxis": axis("Read as", (-0.5, 9.5), **bare),
        "yaxis": axis("True digit", (9.5, -0.5), **bare),
        "margin": {"l": 44, "r": 8, "t": 4, "b": 40},
    }
    return Panel("The confusion matrix", traces, layout, alt=f"{np.trace(counts[-1])} lie on the diagonal.")


def mistakes_panel(images: NDArray[np.uint8], truth: NDArray[Any], read: NDArray[Any]) -> Panel:
    """The first of the images that are misread in the last frame, with how they are read in each."""
    columns, rows, side, below = 6, MOST_MISTAKES // 6, images.shape[1], 9
    wrong = np.flatnonzero(read[-1] != truth)
    shown = wrong[:MOST_MISTAKES]
    row, column = np.divmod(np.arange(len(shown)), columns)
    captions = np.array([[f"{truth[i]} → {guesses[i]}" for i in shown] for guesses in read], str)
    at, right = ((column + 0.5) * (side + 2), row * (side + below) + side + 3), read[:, shown] == truth[shown]
    traces = [
        picture(shades(sheet(images[shown] / 255, rows, columns, below)), [[0, PAPER], [1, INK]]),
        label(*at, Each(np.where(right, "", captions).tolist()), ERROR),
        label(*at, Each(np.where(right, captions, "").tolist()), BEST),
    ]
    title = f"{len(shown)} of its {len(wrong)}" if len(shown) < len(wrong) else f"Its {len(wrong)}"
    layout = paper(columns * (side + 2), rows * (side + below))
    return Panel(f"{title} final mistakes: true → read", traces, layout, alt=", ".join(captions[-1]) or "None.")
