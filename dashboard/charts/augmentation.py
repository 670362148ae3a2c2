"""Distorted copies of digits, a photo and a sound, and what the digits' copies are worth."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.digits import INKED, paper, picture
from dashboard.charts.marks import HIDDEN, axis, dots, label, line, span
from dashboard.charts.palette import DATA, FOCUS, INK, MODEL, MUTED, OTHER, faint
from dashboard.charts.pictures import encoded, image
from dashboard.stage import Each, Panel
from mlalgos.arrays import Matrix, Vector

COLOURS = {"copies": DATA, "noise": OTHER, "distorted": MODEL}
NAMES = {"copies": "Plain<br>copies", "noise": "Pixel<br>noise", "distorted": "Distorted"}
BINS, GAP = 300, 5


def copies_panel(distorted: NDArray[np.uint8], noisy: NDArray[np.uint8]) -> Panel:
    """Each is (frames, rows, columns, side, side) digits, with the originals in its first column."""
    groups = {"Real": distorted[:, :, :1], "Distorted": distorted[:, :, 1:], "With pixel noise": noisy[:, :, 1:3]}
    traces, left, (frames, rows, _, side, _) = [], 0, distorted.shape
    for name, tiles in groups.items():
        sheets = tiles.swapaxes(2, 3).reshape(frames, rows * side, -1)
        traces += [picture(Each(sheets), INKED, x0=left + 0.5), label([left + sheets.shape[2] / 2], [-5], [name])]
        left += sheets.shape[2] + GAP
    alt = f"{rows} real digits, each beside distorted copies and noisy ones."
    return Panel("Examples made from real ones", traces, paper(left - GAP, rows * side, -11), alt=alt, width=1.45)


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
    images = [
        image(encoded(photo), j * across, i * down, width, height)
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


def wave_panels(sounds: Mapping[str, Vector], seconds: float) -> list[Panel]:
    """A sound, its background and their sum, by title, on one scale."""
    waves, time = list(map(outline, sounds.values())), np.linspace(0, seconds, BINS)
    x, peak = np.append(time, time[::-1]), 1.05 * float(np.abs(waves).max())
    layout = {"xaxis": axis("Time (s)", (0, seconds)), "yaxis": axis("Sample value", (-peak, peak))}
    return [
        Panel(
            title,
            [line(x, wave, colour, width=0.5, fill="toself", fillcolor=faint(colour, 0.7))],
            layout,
            alt=f"{title}: its waveform.",
        )
        for title, wave, colour in zip(sounds, waves, (DATA, OTHER, MODEL), strict=True)
    ]
