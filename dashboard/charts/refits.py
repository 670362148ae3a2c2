"""Many fits of one model, their two errors, and the cross-validation error in parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from dashboard.charts.diagnostics import FAULTS, backdrop, error_curves, errors_panel
from dashboard.charts.marks import axis, bars, label, line
from dashboard.charts.palette import DATA, INK, MODEL, faint
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix, Vector


def refits_panel(data: Sample, m: int, grid: Vector, curves: Matrix) -> Panel:
    """`curves` is (refits, frames, grid). A frame's fits are one broken line, which is quick to play."""
    refits, frames, _ = curves.shape
    joined = np.full((frames, refits, len(grid) + 1), np.nan, np.float32)
    joined[..., :-1] = curves.swapaxes(0, 1)
    across = np.tile(np.append(grid, np.nan), refits)
    over = [
        line(across, Each(joined.reshape(frames, -1)), faint(MODEL, 0.5), "one fit", width=1.2),
        line(grid, Each(curves.mean(axis=0)), INK, "their average", width=3),
    ]
    return backdrop(data, f"{refits} fits, each to {m} random examples", over)


def two_errors_panel(
    across: Spec, values: Sequence[float], errors: Mapping[str, Vector], faults: Sequence[str], top: float
) -> Panel:
    traces = [*error_curves(values, errors, top), *fault_labels(values, faults, top)]
    return errors_panel("The two errors", across, traces, top)


def fault_labels(x: Sequence[float], faults: Sequence[str], top: float) -> list[Spec]:
    """A bar and a name along the foot of a chart, under each stretch that has high bias or high variance."""
    traces = []
    for fault, group in groupby(range(len(x)), faults.__getitem__):
        if fault in FAULTS:
            stretch = [x[k] for k in group]
            at_end = stretch[0] != x[0] and stretch[-1] == x[-1]
            place, where = (stretch[-1], "top left") if at_end else (stretch[0], "top right")
            bar = line(stretch, [0.012 * top] * len(stretch), FAULTS[fault], width=5, mode="lines+markers")
            traces += [bar, label([place], [0.025 * top], [fault], FAULTS[fault], where=where, size=12)]
    return traces


def parts_panel(name: str, values: Sequence[float], parts: Mapping[str, Vector], top: float) -> Panel:
    """Cross-validation error as a stack of noise, bias and variance. The frame's stack is the bright one."""
    places, base, traces = np.arange(len(values)), np.zeros(len(values)), []
    for part, heights in parts.items():
        bar = bars(places, heights, FAULTS.get(part, faint(DATA, 0.55)), part, base=base, customdata=heights)
        bar["marker"]["opacity"] = Each(np.where(np.eye(len(values)), 1, 0.45).tolist())
        traces.append(bar | {"hovertemplate": f"{part}: %{{customdata:.3g}}<extra></extra>"})
        base = base + heights
    every = 1 if len(values) <= 10 else 4
    ticks: Spec = {
        "tickvals": places[::every],
        "ticktext": [number(v).removeprefix("1×") for v in values[::every]],
        "tickangle": 0,
    }
    across = axis(name, (-0.6, len(values) - 0.4), showgrid=False, zeroline=False, **ticks)
    panel = errors_panel("Cross-validation J, in parts", across, traces, top)
    return replace(panel, layout=panel.layout | {"barmode": "overlay"}, width=1.05)
