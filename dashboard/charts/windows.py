"""The sliding window at work: its place on the photo, the maps that it makes, and what its stride costs."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import ImageColor

from dashboard.charts.marks import HIDDEN, axis, dots, label, line, span
from dashboard.charts.palette import DARK, DARK_CLASSES, FOCUS, INK, MODEL, MUTED
from dashboard.charts.pictures import encoded
from dashboard.stage import Each, Panel, Spec
from mlalgos.arrays import Matrix, Vector
from mlalgos.vision import Box
from mlalgos.vision.detection import ScoreMap
from mlalgos.vision.regions import Labels

NIGHT = "#10151c"  # behind marks on a photo, and the ground of a map, in either theme
UNSEEN = "#4a5664"  # the part of a map that the window has not reached


def outlines(boxes: Iterable[Box]) -> tuple[Vector, Vector]:
    """x and y of one broken line round every box."""
    corners = np.array(list(boxes), float).reshape(-1, 4)
    corners = np.column_stack([corners, np.full(len(corners), np.nan)])
    return corners[:, [0, 2, 2, 0, 0, 4]].ravel(), corners[:, [1, 1, 3, 3, 1, 4]].ravel()


def on_photo(x: Vector | Each, y: Vector | Each, colour: str, dash: str = "solid") -> list[Spec]:
    """A bright line with a dark edge, which shows on any photo."""
    return [line(x, y, NIGHT, width=4.5), line(x, y, DARK[colour], width=2.2, dash=dash)]


def moving_outlines(frames: Sequence[Sequence[Box]], colour: str) -> list[Spec]:
    drawn = [outlines(boxes or [Box(*[np.nan] * 4)]) for boxes in frames]
    return on_photo(Each([x for x, _ in drawn]), Each([y for _, y in drawn]), colour)


def maps_panel(found: ScoreMap, labels: Labels, threshold: float, rows: Vector, spots: Matrix) -> Panel:
    """The score map above the components. Each frame has scanned `rows` rows, and has its window at one of `spots`."""
    tall, wide = labels.shape
    lower = tall * 1.16
    night, colours = ImageColor.getrgb(NIGHT), np.array([ImageColor.getrgb(colour) for colour in DARK_CLASSES[:8]])
    scores = night + found.scores[..., None] * np.subtract(255, night)
    patches = np.where(labels[..., None] > 0, colours[labels % len(colours)], night).astype(float)
    patches[(labels > 0) & (found.scores < threshold)] *= 0.55
    zoom = max(300 // wide, 1)
    place = {"xref": "x", "yref": "y", "x": 0, "sizex": wide, "sizey": tall, "sizing": "stretch", "layer": "below"}
    images = [
        {"source": encoded(pixels.astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1), exact=True), "y": top, **place}
        for pixels, top in [(scores, 0), (patches, lower)]
    ]
    unseen = [outlines([Box(0, row, wide, tall), Box(0, lower + row, wide, lower + tall)]) for row in rows]
    cover = line(
        Each([x for x, _ in unseen]), Each([y for _, y in unseen]), MUTED, width=0, fill="toself", fillcolor=UNSEEN
    )
    borders = line(*outlines([Box(0, 0, wide, tall), Box(0, lower, wide, lower + tall)]), MUTED, width=1)
    spot = dots(Each(spots[:, :1] + 0.5), Each(spots[:, 1:] + 0.5), DARK[FOCUS], symbol="circle-open", hoverinfo="skip")
    caption = label([0], [tall * 1.09], ["Expanded components"], INK, where="middle right")
    layout = {
        "images": images,
        "xaxis": {**HIDDEN, "range": [0, wide], "constrain": "domain"},
        "yaxis": {**HIDDEN, "range": [lower + tall, 0], "scaleanchor": "x", "constrain": "domain"},
        "margin": {"l": 2, "r": 2, "t": 2, "b": 2},
    }
    alt = f"A map of {labels.size:,} scores, and under it the {labels.max()} connected components, a colour each."
    return Panel("Score map: white is text", [cover, borders, spot, {**caption, "cliponaxis": False}], layout, alt=alt)


def stride_panel(strides: Sequence[int], windows: Vector, met: Vector, chosen: int) -> Panel:
    k = strides.index(chosen)
    traces = [
        line(windows, 100 * met, MODEL),
        dots(windows, 100 * met, MODEL),
        dots(windows[[k]], 100 * met[[k]], FOCUS, size=13),
        label(windows, 100 * met + 3, [str(stride) for stride in strides], where="top center"),
    ]
    ends = windows[[0, len(windows) // 2 - 1, -1]]
    ticks = {"tickvals": ends, "ticktext": [f"{n:,}" for n in ends]}
    low, high = np.exp(span(np.log(windows), pad=0.12))
    layout = {
        "xaxis": axis("Windows to classify", (low, high + 1), log=True) | ticks,
        "yaxis": axis("Text landed on (%)", (0, 112)),
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
    }
    alt = f"Stride {chosen} takes {windows[k]:,} windows and lands on {met[k]:.0%} of the text."
    return Panel("Strides from 8 to 1", traces, layout, alt=alt, width=0.9)
