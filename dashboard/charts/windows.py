"""The sliding window at work: its place on the photo, the maps that it makes, and what its stride costs."""

from collections.abc import Sequence

import numpy as np
from PIL import ImageColor

from dashboard.charts.marks import axis, dots, label, line, span
from dashboard.charts.palette import DARK, DARK_CLASSES, FOCUS, INK, MODEL, MUTED
from dashboard.charts.pictures import NIGHT, image, indexed, outlines, picture_axes
from dashboard.stage import Each, Panel
from mlalgos.arrays import Matrix, Vector
from mlalgos.vision import Box
from mlalgos.vision.detection import ScoreMap
from mlalgos.vision.regions import Labels

UNSEEN = "#4a5664"  # the part of a map that the window has not reached
GROUND, COLOURS = ImageColor.getrgb(NIGHT), np.array([ImageColor.getrgb(colour) for colour in DARK_CLASSES[:8]])
GREYS = np.linspace(GROUND, 255, 256).astype(np.uint8)
INKS = np.vstack([GROUND, COLOURS, 0.55 * COLOURS]).astype(np.uint8)  # dimmer where expansion added the place


def maps_panel(found: ScoreMap, labels: Labels, threshold: float, rows: Vector, spots: Matrix) -> Panel:
    """The score map above the components. Each frame has scanned `rows` rows, and has its window at one of `spots`."""
    tall, wide = labels.shape
    lower = tall * 1.16
    inks = np.where(labels > 0, np.where(found.scores < threshold, 9, 1) + labels % 8, 0)
    maps, zoom = np.array([255 * found.scores, inks]).astype(np.uint8), max(300 // wide, 1)
    images = [
        image(indexed(pixels.repeat(zoom, 0).repeat(zoom, 1), palette), 0, top, wide, tall)
        for pixels, palette, top in zip(maps, (GREYS, INKS), (0, lower), strict=True)
    ]
    unseen = [outlines([Box(0, row, wide, tall), Box(0, lower + row, wide, lower + tall)]) for row in rows]
    cover = line(
        Each([x for x, _ in unseen]), Each([y for _, y in unseen]), MUTED, width=0, fill="toself", fillcolor=UNSEEN
    )
    borders = line(*outlines([Box(0, 0, wide, tall), Box(0, lower, wide, lower + tall)]), MUTED, width=1)
    spot = dots(Each(spots[:, :1] + 0.5), Each(spots[:, 1:] + 0.5), DARK[FOCUS], symbol="circle-open", hoverinfo="skip")
    caption = label([0], [tall * 1.09], ["Expanded components"], INK, where="middle right")
    layout = {"images": images, **picture_axes(wide, lower + tall)}
    alt = f"A map of {labels.size:,} scores, and under it the {labels.max()} connected components, a colour each."
    return Panel("Score map: white is text", [cover, borders, spot, {**caption, "cliponaxis": False}], layout, alt=alt)


def stride_panel(strides: Sequence[int], windows: Vector, met: Vector, chosen: int) -> Panel:
    k = strides.index(chosen)
    traces = [
        line(windows, 100 * met, MODEL),
        dots(windows, 100 * met, MODEL),
        dots(windows[[k]], 100 * met[[k]], FOCUS, size=13),
        label(windows, 100 * met + 2.5, [f"{stride} " for stride in strides], where="top left"),
    ]
    ends = windows[[0, len(windows) // 2 - 1, -1]]
    ticks = {"tickvals": ends, "ticktext": [f"{n:,}" for n in ends]}
    low, high = np.exp(span(np.log(windows), pad=0.16))
    layout = {
        "xaxis": axis("Windows (log scale)", (low, high + 1), log=True) | ticks,
        "yaxis": axis("Patches landed on (%)", (0, 112)),
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
    }
    alt = f"Stride {chosen} takes {windows[k]:,} windows and lands on {met[k]:.0%} of the patches."
    return Panel("What each stride costs", traces, layout, alt=alt, width=0.9)
