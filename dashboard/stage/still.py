"""One frame of a scene, picked in Python as the browser would pick it."""

from typing import Any

import numpy as np

from dashboard.stage.scene import Each, Film, Follow, Trail


def frame_of(film: Film | None, value: float | None) -> int:
    """The frame nearest a value, or the last for None."""
    values = np.asarray(film.values if film else [0], dtype=float)
    return len(values) - 1 if value is None else int(np.argmin(abs(values - value)))


def still(value: Any, frame: int) -> Any:
    """A trace or a layout, with nothing left in it that varies."""
    match value:
        case Each():
            return still(value.values[min(frame, len(value.values) - 1)], frame)
        case Trail():
            return value.values[: frame + 1]
        case Follow():
            return value.now
        case dict():
            return {key: still(item, frame) for key, item in value.items()}
        case list() | tuple():
            return [still(item, frame) for item in value]
    return value
