"""Photos on the stage, with axes in pixels so that boxes and marks can be drawn over them."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dashboard.charts.marks import HIDDEN, line
from dashboard.charts.palette import DARK
from dashboard.intake.photos import within
from dashboard.stage import Each, Panel, Spec
from mlalgos.arrays import Singles, Vector
from mlalgos.vision import Box

LONGEST_SIDE = 800  # more than a panel can show
NIGHT = "#10151c"  # behind marks on a photo, and the ground of a map, in either theme


def address(picture: Image.Image, kind: str) -> str:
    picture.save(file := BytesIO(), kind, quality=80, compress_level=3)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"


def encoded(pixels: NDArray[np.uint8]) -> str:
    """A grey or RGB picture as the address of a JPEG."""
    return address(within(Image.fromarray(pixels), LONGEST_SIDE), "jpeg")


def indexed(labels: NDArray[np.uint8], palette: NDArray[np.uint8]) -> str:
    """A picture of numbered colours as an address, with no colour added by scaling or by JPEG."""
    picture = Image.fromarray(labels)
    picture.putpalette(palette.tobytes())
    return address(picture, "png")


def image(source: str | Each, x: float, y: float, width: float, height: float) -> Spec:
    """A picture under the traces, with its top left corner at (x, y)."""
    place = {"xref": "x", "yref": "y", "x": x, "y": y, "sizex": width, "sizey": height}
    return {"source": source, **place, "sizing": "stretch", "layer": "below"}


def picture_axes(width: float, height: float, top: float = 0) -> Spec:
    """x runs right and y runs down from the top left corner."""
    return {
        "xaxis": {**HIDDEN, "range": [0, width], "constrain": "domain"},
        "yaxis": {**HIDDEN, "range": [height, top], "scaleanchor": "x", "constrain": "domain"},
        "margin": {"l": 2, "r": 2, "t": 2, "b": 2},
    }


def picture_layout(source: str | Each, height: int, width: int) -> Spec:
    """With `Each`, every frame has its own picture."""
    return {"images": [image(source, 0, 0, width, height)], **picture_axes(width, height)}


def picture_panel(title: str, pixels: NDArray[np.uint8], over: Sequence[Spec] = (), **more: Any) -> Panel:
    return Panel(title, over, picture_layout(encoded(pixels), *pixels.shape[:2]), **more)


def outlines(boxes: Iterable[Box]) -> tuple[Singles, Singles]:
    """x and y of one broken line round every box."""
    corners = np.array(list(boxes) or [Box(*[np.nan] * 4)], np.float32)
    corners = np.column_stack([corners, np.full(len(corners), np.nan, np.float32)])
    return corners[:, [0, 2, 2, 0, 0, 4]].ravel(), corners[:, [1, 1, 3, 3, 1, 4]].ravel()


def on_photo(x: Vector | Each, y: Vector | Each, colour: str, dash: str = "solid") -> list[Spec]:
    """A bright line with a dark edge, which shows on any photo."""
    return [line(x, y, NIGHT, width=4.5), line(x, y, DARK[colour], width=2.2, dash=dash)]


def moving_outlines(frames: Sequence[Sequence[Box]], colour: str, dash: str = "solid") -> list[Spec]:
    drawn = [outlines(boxes) for boxes in frames]
    return on_photo(Each([x for x, _ in drawn]), Each([y for _, y in drawn]), colour, dash)
