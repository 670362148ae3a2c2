"""An earlier run's panels drawn into the present ones, pale and broad, on axes wide enough for both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.charts.marks import line, trace
from dashboard.charts.palette import COST, GRID, MUTED, OTHER
from dashboard.stage import Panel, Spec, wire
from dashboard.stage.still import still

AXES = ("xaxis", "yaxis")
BACKDROP = (COST, GRID, MUTED)  # contours and guides, which a second copy would only muddle
PALE = 0.35
MOST_DOTS = 30  # more than this are the data, not the model


def overlaid(panels: Sequence[Panel], frame: int, earlier: Sequence[Panel], then: int) -> list[Panel]:
    """Where nothing can share an axis, as with two photos, the earlier panel stands beside the others instead."""
    frozen = [freeze(panel, then) for panel in earlier]
    now = [freeze(panel, frame) for panel in panels]
    merged = list(panels)
    for k, (panel, old) in enumerate(zip(now, frozen, strict=False)):
        if share_axes(panel, old) and (ghosts := ghosts_of(old, panel)):
            merged[k] = with_ghosts(panels[k], ghosts, old.layout)
    if any(new is not old for new, old in zip(merged, panels, strict=True)):
        frozen = [old for old in frozen if "images" in old.layout]
    drawn = {wire.dumps([panel.traces, panel.layout]) for panel in now}
    other = [old for old in frozen if wire.dumps([old.traces, old.layout]) not in drawn]
    return [*merged, *(replace(old, title=f"Pinned: {old.title}") for old in other[:1])]


def freeze(panel: Panel, frame: int) -> Panel:
    traces, layout = still(panel.traces, frame), still(panel.layout, frame)
    return replace(panel, traces=traces, layout=layout, points=(), handle=None, pad=None)


def share_axes(one: Panel, other: Panel) -> bool:
    """An axis with no title means the names along it."""

    def meaning(panel: Panel) -> bytes:
        axes = [panel.layout.get(name, {}) for name in AXES]
        return wire.dumps(
            [[axis.get("type"), axis.get("title", {}).get("text") or axis.get("ticktext")] for axis in axes]
        )

    return meaning(one) == meaning(other) and any("title" in one.layout.get(name, {}) for name in AXES)


def colour_of(spec: Spec) -> Any:
    return spec.get("line" if "lines" in spec.get("mode", "") else "marker", {}).get("color")


def ghosts_of(old: Panel, new: Panel) -> list[Spec]:
    """The old lines, bars and few dots that are not in the new panel too."""

    def place(spec: Spec) -> bytes:
        return wire.dumps([spec.get("x"), spec.get("y")])

    def worth_drawing(spec: Spec) -> bool:
        colour, mode = colour_of(spec), spec.get("mode", "")
        if "x" not in spec or "y" not in spec or place(spec) in drawn or spec.get("yaxis", "y") != "y":
            return False
        shape = spec.get("type") == "bar" or "lines" in mode or (mode == "markers" and len(spec["x"]) <= MOST_DOTS)
        dashed = spec.get("line", {}).get("dash", "solid") != "solid"
        guide = (dashed and not spec.get("name")) or spec.get("fill") == "toself"
        return shape and not guide and not (isinstance(colour, str) and colour[:7] in BACKDROP)

    drawn = {place(spec) for spec in new.traces}
    kept = [spec for spec in old.traces if worth_drawing(spec)]
    # Where colours tell lines apart, such as training from test, the pale ones keep theirs.
    colours = [colour if isinstance(colour := colour_of(spec), str) else OTHER for spec in kept]
    alone = len(set(colours)) == 1 and not any(str(colour_of(spec)) == OTHER for spec in new.traces)
    return [ghost(spec, OTHER if alone else colour) for spec, colour in zip(kept, colours, strict=True)]


def ghost(spec: Spec, colour: str) -> Spec:
    """Dashes and dots would not do: lessons have their own uses for them."""
    if "lines" in spec.get("mode", ""):
        style = spec.get("line", {})
        broad = {**style, "color": colour, "width": 2.8 * style.get("width", 2.5)}
        return line(spec["x"], spec["y"], colour, opacity=PALE) | {"line": broad}
    marker = {"color": colour, "size": min(np.max(spec.get("marker", {}).get("size", 8)), 12) + 5}
    if spec["type"] == "bar":  # a mark across the new bar, where the old one ended
        along, symbol = ("x", "line-ns-open") if spec.get("orientation") == "h" else ("y", "line-ew-open")
        spec = {**spec, along: np.add(spec[along], spec.get("base", 0))}
        marker |= {"symbol": symbol, "line": {"width": 6}}
    return trace("scatter", spec["x"], spec["y"], "", mode="markers", marker=marker, opacity=PALE, hoverinfo="x+y")


def with_ghosts(panel: Panel, ghosts: list[Spec], old_layout: Spec) -> Panel:
    layout = {**panel.layout, **{name: wider(panel.layout.get(name, {}), old_layout.get(name, {})) for name in AXES}}
    alt = f"{panel.alt} The pinned run is drawn pale."
    return replace(panel, traces=[*panel.traces, *ghosts], layout=layout, alt=alt)


def wider(axis: Spec, other: Spec) -> Spec:
    """Limits that hold both, with the ticks of whichever reached further."""
    ranges = [each.get("range") for each in (axis, other)]
    if not all(isinstance(limits, list | tuple | np.ndarray) for limits in ranges):
        return axis
    (low, high), (other_low, other_high) = ranges  # type: ignore[misc]
    ends = sorted([low, high, other_low, other_high], reverse=bool(low > high))
    ticks = other if abs(other_high - other_low) > abs(high - low) else axis
    return {**ticks, "range": [ends[0], ends[-1]]}
