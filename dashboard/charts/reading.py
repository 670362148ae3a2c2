"""The three stages of reading a photo, side by side. A film's frames are the characters that were read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from dashboard.charts.digits import INKED, picture
from dashboard.charts.marks import HIDDEN, axis, bars, label, line
from dashboard.charts.palette import BEST, ERROR, FOCUS, INK, MODEL, MUTED, faint
from dashboard.charts.pictures import encoded, image, moving_outlines, on_photo, outlines, picture_axes, picture_panel
from dashboard.stage import Each, Panel
from mlalgos.arrays import Matrix
from mlalgos.vision import Box
from mlalgos.vision.lines import Line
from mlalgos.vision.pipeline import Reading
from mlalgos.vision.recognition import ALPHABET
from mlalgos.vision.segmentation import ROWS

CURVE, PITCH = 24, 104  # the height of a strip's curve, and from one strip to the next, in the strips' pixels
NAMES = np.array([*ALPHABET, "none"])
TOP = 3


def bands(lines: Sequence[Line]) -> tuple[Matrix, Matrix]:
    """x and y of one broken line round every band of text, a little clear of its letters."""
    paths = [np.full((2, 1), np.nan)]
    for band in lines:
        x = np.add(band.x, [-band.height / 4, band.height / 4])[[0, 1, 1, 0, 0]]
        paths += [np.array(band.place(x, np.array([-0.7, -0.7, 0.7, 0.7, -0.7]))), paths[0]]
    across, down = np.hstack(paths)
    return across, down


def detection_panel(pixels: NDArray[np.uint8], readings: Sequence[Reading], title: str, width: float) -> Panel:
    """Lines that gave words are green, and those that did not are dotted."""
    read, dropped = ([r.line for r in readings if bool(r.words) == kept] for kept in (True, False))
    over = [*on_photo(*bands(dropped), ERROR, "dot"), *on_photo(*bands(read), BEST)]
    return picture_panel(title, pixels, over, alt=f"The photo, with {len(readings)} lines outlined.", width=width)


def segmentation_panel(readings: Sequence[Reading], frames: Sequence[tuple[int, int]]) -> Panel:
    """Each line as a strip, with the segmenter's scores under it and the characters under those."""
    wide, images, traces, pieces = max(r.strip.shape[1] for r in readings), [], [], []
    for k, r in enumerate(readings):
        top, found, x = k * PITCH, r.characters, np.arange(r.strip.shape[1], dtype=np.float32) + 0.5
        source = encoded(np.asarray(ImageOps.autocontrast(Image.fromarray(r.strip))))
        images.append(image(source, 0, top, len(x), ROWS))
        floor = top + ROWS + 3 + CURVE
        pieces.append([Box(left, top, right, top + ROWS) for left, right in zip(found.left, found.right, strict=True)])
        hill = np.concatenate([[floor], floor - CURVE * r.gap_scores[:, 0], [floor]], dtype=np.float32)
        colours = [INK if word in r.words else ERROR for word in r.guesses for _ in word.text]
        letters = label((found.left + found.right) / 2, np.full(len(colours), floor + 16), [*r.spelt])
        traces += [
            line(np.pad(x, 1, "edge"), hill, MODEL, width=1.2, fill="toself", fillcolor=faint(MODEL, 0.25)),
            line(*outlines(pieces[-1]), MODEL, width=1),
            {**letters, "textfont": {"color": colours, "size": 16}},
        ]
    traces += moving_outlines([[pieces[k][i]] for k, i in frames], FOCUS) if frames else []
    layout = {"images": images, **picture_axes(wide, len(readings) * PITCH - 8, -3)}
    alt = f"Strips of text cut into characters: {', '.join(r.spelt for r in readings)}."
    return Panel("2. Segmentation: peaks are gaps", traces, layout, alt=alt, width=1.25, text_height=27)


def piece(reading: Reading, i: int) -> NDArray[np.uint8]:
    """One character's part of its strip, as ink in the middle of a blank square, at half the size."""
    left, right = int(reading.characters.left[i]), int(reading.characters.right[i])
    part = reading.strip[::2, max(left - 2, 0) : right + 2 : 2][:, : ROWS // 2]
    square, start = np.zeros((ROWS // 2, ROWS // 2), np.uint8), (ROWS // 2 - part.shape[1]) // 2
    square[:, start : start + part.shape[1]] = (part.max() - part) * (254 / max(int(np.ptp(part)), 1))
    return square


def recognition_panel(readings: Sequence[Reading], frames: Sequence[tuple[int, int]]) -> Panel:
    """For each frame, the piece, and under it the classes that the recogniser thinks likeliest."""
    chances = np.array([readings[k].characters.chances[i] for k, i in frames])
    order = np.argsort(-chances, axis=1)[:, :TOP]
    best, rows = np.take_along_axis(chances, order, axis=1), np.arange(TOP)
    captions = [
        [f"<b>{name}</b>   {p:.3f}" for name, p in zip(names, row, strict=True)]
        for names, row in zip(NAMES[order].tolist(), best.tolist(), strict=True)
    ]
    pieces = np.array([piece(readings[k], i) for k, i in frames])
    traces = [
        bars(Each(best), rows, [FOCUS, *[MUTED] * (TOP - 1)], orientation="h", width=0.3, hoverinfo="skip"),
        label(np.full(TOP, 0.03), rows - 0.4, Each(captions), where="middle right", size=15),
        picture(Each(pieces), INKED, xaxis="x2", yaxis="y2", zsmooth="best"),
    ]
    square = picture_axes(ROWS // 2, ROWS // 2)
    layout = {
        "xaxis": axis("Probability", (0, 1.04), tickvals=[0, 0.5, 1], fixedrange=True),
        "yaxis": {**HIDDEN, "range": [TOP - 0.6, -0.75], "domain": [0, 0.6]},
        "xaxis2": {**square["xaxis"], "anchor": "y2"},
        "yaxis2": {**square["yaxis"], "anchor": "x2", "scaleanchor": "x2", "domain": [0.64, 1]},
        "margin": {"l": 12, "r": 8, "t": 4, "b": 40},
    }
    return Panel("3. Recognition", traces, layout, alt="A piece, and its three likeliest classes.", width=0.6)
