"""Three descents in one race, and the averaged cost that shows how a stochastic one is going."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import LEGEND_ABOVE, axis, label, line, span
from dashboard.charts.palette import BEST, FOCUS, MODEL, MUTED, OTHER, PAPER, faint
from dashboard.charts.race import Look, runner
from dashboard.charts.regression import contour_panel
from dashboard.stage import Each, Panel
from dashboard.text import count, percent
from mlalgos.arrays import Matrix, Vector
from mlalgos.landscape import Bowl

LOOKS = {
    "stochastic": Look("Stochastic", MODEL, "circle", 1.3),
    "mini": Look("Mini-batch", FOCUS, "diamond", 2),
    "batch": Look("Batch", OTHER, "square", 2.5),
}
LEGEND = {**LEGEND_ABOVE, "font": {"size": 11}}
FLOOR = 1e-4  # of the lowest J: a smaller gap is drawn as this


def paths_panel(bowl: Bowl, paths: Mapping[str, Matrix]) -> Panel:
    """Each θ at every frame, over the contours of J in θ₁ and θ₂."""
    flat = bowl.seen_along(1, 2)
    middle, reach = 0.68 * flat.best, 0.76 * float(np.abs(flat.best).max()) or 1.0
    limits = (middle[0] - reach, middle[0] + reach), (middle[1] - reach, middle[1] + reach)
    traces = [trace for key, path in paths.items() for trace in runner(path[:, 1:3], LOOKS[key])]
    highest = flat.lowest + 1.5 * (float(flat.height(np.zeros(2))) - flat.lowest)
    panel = contour_panel(flat, "Three ways down", limits, (), highest=highest, names=("θ₁", "θ₂"))
    *rings, bottom, _ = panel.traces  # the paths would bury the minimum and its caption
    bottom = bottom | {"name": "Lowest J", "showlegend": True}
    return replace(panel, traces=[*rings, *traces, bottom], layout=panel.layout | {"legend": LEGEND}, width=1.15)


def gap_panel(
    spent: Vector, gaps: Mapping[str, tuple[Vector, Vector]], across: str, near: float, one_pass: float | None
) -> Panel:
    """For each descent at every frame: what it has spent, and how far J is above its minimum, as a share of that."""
    limits, top = (spent[0] / 1.2, 1.3 * spent[-1]), 3 * max(gaps["batch"][1][0], 1)
    traces = [
        line(limits, [100 * near] * 2, BEST, width=1.5, dash="dash"),
        label([spent[0]], [100 * near], [f"<br>within {percent(near)}"], BEST, where="middle right"),
    ]
    if one_pass:
        traces += [
            line([one_pass] * 2, [100 * FLOOR / 2, 100 * top], faint(MUTED, 0.6), width=1, dash="dot"),
            label([one_pass], [100 * FLOOR], ["one pass "], MUTED, where="middle left"),
        ]
    for key, (x, gap) in gaps.items():
        traces += runner(np.column_stack([x, 100 * np.clip(gap, FLOOR, 10 * top)]), LOOKS[key], named=True)
    layout = {
        "xaxis": axis(f"{across} (log scale)", limits, log=True),
        "yaxis": axis("J above its lowest (%, log scale)", (100 * FLOOR / 2, 100 * top), log=True),
        "legend": LEGEND,
    }
    return Panel("The race", traces, layout, alt=f"Each descent's J against {across.lower()}.", width=1.3)


def averaged_panel(means: Vector, window: int, seen: NDArray[np.int_], lowest: float) -> Panel:
    """The mean cost of each window of examples. Those still to come are faint."""
    ends = window * np.arange(1, len(means) + 1)
    limits = (0, 1.02 * ends[-1])
    high = (
        float(min(span(means, [0])[1], 6 * lowest)) if lowest > 0 and means.min() < 5 * lowest else span(means, [0])[1]
    )
    veil = np.where([True, False, False, True], seen[:, None], 2 * ends[-1]).astype(np.float32)
    traces = [
        line(ends, means, MODEL, width=1.8),
        line(
            Each(veil), [-high, -high, 2 * high, 2 * high], PAPER, width=0, fill="toself", fillcolor=faint(PAPER, 0.75)
        ),
        line(limits, [lowest] * 2, BEST, "Lowest J", width=1.5, dash="dash"),
    ]
    layout = {"xaxis": axis("Examples seen", limits), "yaxis": axis("Averaged cost", (0, high)), "legend": LEGEND}
    alt = f"Stochastic descent's cost, averaged over {count(window, 'example')} at a time."
    return Panel(f"Cost, averaged over {window:,}", traces, layout, alt=alt, width=0.95)
