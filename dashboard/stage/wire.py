"""A scene as the JSON that web/values.js reads."""

import json
from base64 import b64encode
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from dashboard.stage.scene import Each, Fill, Follow, Handle, Trail

NARROW = {"B": "u1", "f": "<f4"}  # uint8 and float32 travel as they are, and all else as float64


def dumps(part: Any) -> bytes:
    return json.dumps(part, default=plain, separators=(",", ":"), allow_nan=False, ensure_ascii=False).encode()


def plain(value: Any) -> Any:
    match value:
        case np.ndarray() if value.ndim and value.dtype.kind in "fiu":
            # Raw bytes are quicker to write than digits, and can hold the NaN that breaks a line.
            array = np.ascontiguousarray(value, dtype=NARROW.get(value.dtype.char, "<f8"))
            return {
                "$array": b64encode(array.tobytes()).decode(),
                "shape": array.shape,
                "bytes": array.itemsize,
            }
        case np.ndarray() | np.generic():
            return value.tolist()
        case Each():
            return {"$each": value.values}
        case Trail():
            return {"$trail": value.values}
        case Follow():
            return {"$follow": value.samples}
        case Fill():
            return {"$fill": value.template, "values": value.values}
        case Handle():
            return {"at": value.at, "label": value.label, "reach": value.reach}
        case _ if is_dataclass(value):
            return vars(value)
    raise TypeError(f"A scene cannot hold a {type(value).__name__}.")
