"""Plotly traces and axes in the house style, as plain dicts, which are far quicker than figure objects."""

from functools import lru_cache
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dashboard.charts.palette import INK, PAPER
from dashboard.stage import Spec
from dashboard.text import for_plotly, number

HIDDEN = {"visible": False, "fixedrange": True}  # an axis that only places a drawing
LEGEND_ABOVE = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "bgcolor": "rgba(0,0,0,0)",
}  # clear of the data


def trace(kind: str, x: Any, y: Any, name: str, **more: Any) -> Spec:
    """A trace with a name is listed in the legend."""
    return {"type": kind, "x": x, "y": y, "name": for_plotly(name), "showlegend": bool(name), **more}


def line(x: Any, y: Any, colour: str, name: str = "", *, width: float = 2.5, dash: str = "solid", **more: Any) -> Spec:
    style = {"color": colour, "width": width, "dash": dash, "simplify": False}
    return trace("scatter", x, y, name, **{"mode": "lines", "line": style, "hoverinfo": "skip", **more})


def dots(x: Any, y: Any, colour: Any, name: str = "", *, size: float = 8, symbol: str = "circle", **more: Any) -> Spec:
    outline = {"color": colour, "width": 2} if symbol.endswith("open") else {"color": PAPER, "width": 1}
    marker = {"color": colour, "size": size, "symbol": symbol, "line": outline}
    return trace("scatter", x, y, name, **{"mode": "markers", "marker": marker, "hoverinfo": "x+y", **more})


def bars(x: Any, y: Any, colour: Any, name: str = "", **more: Any) -> Spec:
    return trace("bar", x, y, name, **{"marker": {"color": colour}, "hoverinfo": "x+y", **more})


def label(x: Any, y: Any, text: Any, colour: str = INK, *, where: str = "middle center", size: float = 13) -> Spec:
    """Words on the chart. They are our own: a learner's must go through `for_plotly` first."""
    font = {"color": colour, "size": size}
    return trace("scatter", x, y, "", mode="text", text=text, textposition=where, textfont=font, hoverinfo="skip")


def axis(title: str, limits: tuple[float, float], *, log: bool = False, **more: Any) -> Spec:
    """An axis always has limits, so that it holds still while a film plays."""
    spec = {"title": {"text": for_plotly(title)}, "range": list(limits), "type": "linear", **more}
    if log:
        low, high = np.log10(limits).tolist()
        digits = (1, 1.5, 2, 3, 5, 7) if high - low < 0.9 else (1, 2, 5) if high - low < 2.2 else (1,)
        ticks, labels = log_ticks(range(floor(low), ceil(high) + 1, 1 + int(high - low) // 6), digits)
        spec |= {"type": "log", "range": [low, high], "tickvals": list(ticks), "ticktext": list(labels)}
    return spec


@lru_cache(maxsize=256)
def log_ticks(decades: range, digits: tuple[float, ...]) -> tuple[list[float], list[str]]:
    ticks = [digit * 10.0**decade for decade in decades for digit in digits]
    return ticks, [("10⁶" if tick == 1e6 else number(tick).removeprefix("1×")) for tick in ticks]


def span(*values: ArrayLike, pad: float = 0.07) -> tuple[float, float]:
    """Limits that hold all the values, with a margin."""
    every = np.concatenate([np.ravel(v) for v in values]).astype(float)
    low, high = float(np.fmin.reduce(every)), float(np.fmax.reduce(every))  # these pass over NaN
    margin = pad * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 4 or 1.0
    return low - margin, high + margin
