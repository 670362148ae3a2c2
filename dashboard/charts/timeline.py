"""Work that is split: each shard's share, when it was done, and how much splitting gains."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, label, line, span
from dashboard.charts.palette import BEST, DATA, FOCUS, INK, MODEL, MUTED, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Vector
from mlalgos.map_reduce import Round

LEGEND = {**LEGEND_ABOVE, "font": {"size": 12}}


def lanes(names: Sequence[str]) -> Spec:
    return axis("", (len(names) - 0.4, -0.6), tickvals=list(range(len(names))), ticktext=list(names), zeroline=False)


def shares_panel(sizes: Sequence[int]) -> Panel:
    rows = np.arange(len(sizes))
    traces = [
        bars(np.array(sizes), rows, faint(DATA, 0.75), orientation="h", width=0.55, hoverinfo="skip"),
        label(np.array(sizes), rows, [f" {size:,}" for size in sizes], where="middle right"),
    ]
    layout = {
        "xaxis": axis("Examples", (0, 2.1 * max(sizes)), showticklabels=False, showgrid=False),
        "yaxis": lanes([f"Shard {k + 1}" for k in rows]),
    }
    return Panel("Who holds what", traces, layout, alt=f"Shards of {', '.join(map(str, sizes))} examples.", width=0.7)


def timeline_panel(rounds: Sequence[Round]) -> Panel:
    """A frame for each round, and a lane for each shard, named by the worker that it was on."""
    workers = list(dict.fromkeys(shift.worker for each in rounds for shift in each.shifts))
    began, took = (1000 * np.array([[shift[j] for shift in each.shifts] for each in rounds]) for j in (1, 2))
    whole, rows = 1000 * np.array([each.seconds for each in rounds]), np.arange(began.shape[1])
    style = {"orientation": "h", "width": 0.55, "hoverinfo": "skip"}
    traces = [
        bars(Each(np.outer(whole, np.ones(len(rows)))), rows, faint(FOCUS, 0.3), "Messages and waiting", **style),
        bars(Each(took), rows, MODEL, "Summing", base=Each(began), **style),
        line(Each(np.column_stack([whole, whole])), [-0.6, len(rows) - 0.4], INK, width=1.5),
    ]
    layout = {
        "xaxis": axis(
            "Milliseconds since θ was sent", (0, 1.05 * max(whole[-1], min(whole.max(), 3 * np.median(whole))))
        ),
        "yaxis": lanes([f"Worker {workers.index(shift.worker) + 1}" for shift in rounds[-1].shifts]),
        "barmode": "overlay",
        "legend": LEGEND,
    }
    alt = f"When each worker was summing, in a step that took {number(whole[-1], 2)} ms."
    return Panel("One step, as measured", traces, layout, alt=alt, width=1.2)


def speed_panel(machines: NDArray[np.int_], projected: Vector, measured: dict[int, float]) -> Panel:
    """Speed-up over one worker."""
    found, top = np.array(list(measured.values())), span(projected, list(measured.values()), [0, 2], pad=0.15)[1]
    traces = [
        line(machines, machines, faint(MUTED, 0.6), "Ideal", width=1, dash="dot"),
        line(machines, projected, BEST, "Projected", dash="dash", width=2),
        dots(np.array(list(measured)), found, MODEL, "Measured", size=10),
    ]
    ticks = 2 ** np.arange(7)
    across = axis("Workers (log scale)", (0.85, 1.15 * machines[-1]), log=True)
    layout = {
        "xaxis": across | {"tickvals": ticks, "ticktext": list(map(str, ticks))},
        "yaxis": axis("Times as fast as one", (0, top)),
        "legend": LEGEND,
    }
    return Panel("Speed-up", traces, layout, alt="Measured speed-up, and a projection to more machines than there are.")
