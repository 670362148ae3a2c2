"""A photo in K colours, and what each K costs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line
from dashboard.charts.palette import INK, MODEL, MUTED, OTHER
from dashboard.charts.pictures import encoded, image, indexed, picture_layout
from dashboard.charts.unlabelled import NARROW, cursor
from dashboard.stage import Each, Panel
from mlalgos.arrays import Matrix, Vector

type Bytes = NDArray[np.uint8]
GAP, STRIP = 0.03, 0.1  # under a photo, as shares of its longer side
STRIP_PIXELS = 512


def framed(title: str, photo: str | Each, colours: str | Each, shape: tuple[int, ...], alt: str) -> Panel:
    """A photo over a strip of its colours."""
    height, width = shape[:2]
    layout, side = picture_layout(photo, height, width), max(height, width)
    layout["images"].append(image(colours, 0, height + GAP * side, width, STRIP * side))
    layout["yaxis"]["range"] = [height + (GAP + STRIP) * side, 0]
    return Panel(title, [], layout, alt=alt, width=1.25)


def strip(colours: Bytes) -> str:
    """Up to 256 colours side by side, from dark to light."""
    order = np.argsort(colours @ np.array([0.3, 0.59, 0.11])).astype(np.uint8)
    return indexed(order.repeat(STRIP_PIXELS // len(order))[None], colours)


def original_panel(pixels: Bytes) -> Panel:
    some = pixels.reshape(-1, 3)[np.linspace(0, pixels.size // 3 - 1, 256).astype(int)]
    return framed(
        "The photo, and some of its pixels", encoded(pixels), strip(some), pixels.shape, "The photo as it was."
    )


def redrawn_panel(pictures: Sequence[Bytes], palettes: Sequence[Bytes]) -> Panel:
    """For each frame, the pixels' colour numbers and the colours that they stand for."""
    photos, strips = Each(list(map(indexed, pictures, palettes))), Each(list(map(strip, palettes)))
    return framed("In K colours, and its palette", photos, strips, pictures[0].shape, "The photo in K colours.")


def trade_panel(K: Sequence[int], kilobytes: Vector, errors: dict[str, Vector], chosen: str) -> Panel:
    """The error against the size, for each way of choosing the palette."""
    traces = []
    for (name, error), colour, symbol in zip(errors.items(), (MODEL, OTHER), ("circle", "diamond"), strict=True):
        traces += [line(kilobytes, error, colour, width=2), dots(kilobytes, error, colour, name, symbol=symbol)]
    highest = max(error.max() for error in errors.values()) or 1
    above = np.max(list(errors.values()), axis=0) + highest / 16
    traces += [label(kilobytes, above, [str(k) for k in K], MUTED, size=12), cursor(kilobytes, errors[chosen])]
    layout = {
        "xaxis": axis("Size (kB)", (-0.08 * kilobytes[-1], 1.08 * kilobytes[-1]), zeroline=False),
        "yaxis": axis("Typical error, √J", (0, 1.12 * highest)),
        "legend": LEGEND_ABOVE,
        "margin": NARROW,
    }
    alt = "The error falls ever more slowly as the size grows."
    return Panel("Error against size, by K", traces, layout, alt=alt, width=1.12)


def colour_space_panel(pixels: Bytes, palettes: Sequence[Bytes]) -> Panel:
    """Some pixels as points in their own colours, and each frame's centroids among them."""

    def points(colours: Matrix | Bytes) -> list[str]:
        return [f"rgb({red},{green},{blue})" for red, green, blue in colours.astype(int).tolist()]

    some = pixels.reshape(-1, 3)[np.random.default_rng(0).integers(pixels.size // 3, size=500)].astype(float)
    cloud = dots(some[:, 0], some[:, 2], points(some), size=5)
    cloud["marker"]["line"] = {"color": MUTED, "width": 0.3}
    x, y = (Each([palette[:, j].astype(float) for palette in palettes]) for j in (0, 2))
    centroids = dots(x, y, Each([points(palette) for palette in palettes]), size=14)
    centroids["marker"]["line"] = {"color": INK, "width": 2}
    layout = {
        "xaxis": axis("Red", (-12, 267), constrain="domain"),
        "yaxis": axis("Blue", (-12, 267), scaleanchor="x", constrain="domain"),
        "margin": NARROW,
    }
    return Panel("Pixels and centroids", [cloud, centroids], layout, alt="500 pixels by red and blue. Green is unseen.")
