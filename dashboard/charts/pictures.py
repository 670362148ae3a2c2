"""Photos on the stage, with axes in pixels so that boxes and marks can be drawn over them."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dashboard.charts.marks import HIDDEN
from dashboard.intake.photos import within
from dashboard.stage import Each, Panel, Spec

LONGEST_SIDE = 800  # more than a panel can show


def address(image: Image.Image, kind: str) -> str:
    image.save(file := BytesIO(), kind, quality=85, compress_level=3)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"


def encoded(pixels: NDArray[np.uint8], *, exact: bool = False) -> str:
    """A grey or RGB picture as an address. With `exact` it is a full-size PNG, and otherwise a JPEG."""
    image = Image.fromarray(pixels)
    return address(image, "png") if exact else address(within(image, LONGEST_SIDE), "jpeg")


def indexed(labels: NDArray[np.uint8], palette: NDArray[np.uint8]) -> str:
    """A picture of numbered colours as an address, with no colour added by scaling or by JPEG."""
    image = Image.fromarray(labels)
    image.putpalette(palette.tobytes())
    return address(image, "png")


def picture_layout(source: str | Each, height: int, width: int) -> Spec:
    """x runs right and y runs down from the top left corner. With `Each`, every frame has its own picture."""
    place = {"xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": width, "sizey": height}
    return {
        "images": [{"source": source, **place, "sizing": "stretch", "layer": "below"}],
        "xaxis": {**HIDDEN, "range": [0, width], "constrain": "domain"},
        "yaxis": {**HIDDEN, "range": [height, 0], "scaleanchor": "x", "constrain": "domain"},
        "margin": {"l": 2, "r": 2, "t": 2, "b": 2},
    }


def picture_panel(title: str, pixels: NDArray[np.uint8], over: Sequence[Spec] = (), **more: Any) -> Panel:
    return Panel(title, over, picture_layout(encoded(pixels), *pixels.shape[:2]), **more)
