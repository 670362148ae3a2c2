"""Distorted copies of digits, a photo and a sound, and what the digits' copies are worth."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.digits import INKED, paper, picture
from dashboard.charts.marks import HIDDEN, axis, dots, label, line, span
from dashboard.charts.palette import DATA, FOCUS, INK, MODEL, MUTED, OTHER, faint
from dashboard.charts.pictures import encoded
from dashboard.stage import Each, Panel
from mlalgos.arrays import Matrix, Vector

COLOURS = {"copies": DATA, "noise": OTHER, "distorted": MODEL}
NAMES = {"copies": "Plain<br>copies", "noise": "Pixel<br>noise", "distorted": "Distorted"}
BINS = 300


def copies_panel(title: str, tiles: NDArray[np.uint8]) -> Panel:
    """(frames, rows, columns, side, side) digits. The first column has the originals."""
    frames, rows, columns, side, _ = tiles.shape
    sheets = tiles.swapaxes(2, 3).reshape(frames, rows * side, columns * side)
    traces = [
        picture(Each(sheets), INKED),
        line([side, side], [0, rows * side], INK, width=1.5),
        label([side / 2, side * (columns + 1) / 2], [-7, -7], ["real", "made from it"], MUTED),
    ]
    alt = f"{rows} real digits, each beside {columns - 1} altered copies."
    return Panel(title, traces, paper(columns * side, rows * side, -14), alt=alt, width=0.8)


def accuracy_panel(accuracy: Mapping[str, Vector], size: int) -> Panel:
    """A thin line joins each seed's three results, and the frame's seed is picked out."""
    table, places = 100 * np.column_stack(list(accuracy.values())), np.arange(len(accuracy))
    traces = [line(places, row, faint(MUTED, 0.35), width=1) for row in table]
    traces.append(line(places, Each(table), FOCUS, width=2))
    for k, key in enumerate(accuracy):
        mean = table[:, k].mean()
        traces += [
            dots(np.full(len(table), k), table[:, k], COLOURS[key], size=9, hoverinfo="y"),
            line([k - 0.18, k + 0.18], [mean, mean], COLOURS[key], width=3),
            label([k + 0.2], [mean], [f"<b>{mean:.1f}%</b>"], COLOURS[key], where="middle right"),
        ]
    layout = {
        "xaxis": axis("", (-0.35, 2.85), tickvals=places, ticktext=[NAMES[key] for key in accuracy], zeroline=False),
        "yaxis": axis("Test digits read correctly (%)", span(table, pad=0.12)),
    }
    alt = "Test accuracy for each seed, with plain copies, pixel noise and distortions."
    return Panel(f"Three sets of {size:,}, five seeds", traces, layout, alt=alt, width=1.25)


def gallery_panel(rows: Mapping[str, Sequence[NDArray[np.uint8]]]) -> Panel:
    """A named row of small photos for each kind of change."""
    first = next(iter(rows.values()))
    height, width = first[0].shape[:2]
    across, down = 1.04 * width, height + 0.04 * width
    images: list[dict[str, Any]] = [
        {"source": encoded(photo), "xref": "x", "yref": "y", "x": j * across, "y": i * down}
        | {"sizex": width, "sizey": height, "sizing": "stretch"}
        for i, photos in enumerate(rows.values())
        for j, photo in enumerate(photos)
    ]
    names = {"tickvals": down * np.arange(len(rows)) + height / 2, "ticktext": list(rows), "showgrid": False}
    layout = {
        "images": images,
        "xaxis": {**HIDDEN, "range": [0, len(first) * across], "constrain": "domain"},
        "yaxis": axis("", (len(rows) * down, 0), scaleanchor="x", constrain="domain", zeroline=False, **names),
        "margin": {"l": 64, "r": 2, "t": 2, "b": 2},
    }
    alt = f"The photo with random changes of {', '.join(rows).lower()}."
    return Panel("New examples with the same label", [dots([], [], INK)], layout, alt=alt, width=2.2)


def outline(sound: Vector) -> Matrix:
    """The highest and then, backwards, the lowest sample in each short stretch."""
    stretches = sound[: len(sound) // BINS * BINS].reshape(BINS, -1)
    return np.concatenate([stretches.max(axis=1), stretches.min(axis=1)[::-1]])


def waves_panel(title: str, waves: Sequence[tuple[str, Matrix, str]], seconds: float, peak: float) -> Panel:
    """Each wave is a name, an outline and a colour."""
    time = np.linspace(0, seconds, BINS)
    traces = [
        line(np.append(time, time[::-1]), wave, colour, name, width=0.5, fill="toself", fillcolor=faint(colour, 0.7))
        for name, wave, colour in waves
    ]
    layout = {"xaxis": axis("Seconds", (0, seconds)), "yaxis": axis("Sample value", (-1.05 * peak, 1.05 * peak))}
    return Panel(title, traces, layout, alt=f"{title}: its waveform.")
