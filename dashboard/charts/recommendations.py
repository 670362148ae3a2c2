"""Ranked lists of titles, and the test errors of the models behind them."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.marks import HIDDEN, axis, bars, label
from dashboard.charts.palette import DATA, INK, MODEL, MUTED, TEST, faint
from dashboard.stage import Each, Panel
from dashboard.text import for_plotly
from mlalgos.catalogue import Suggestion

ROWS = 10


def list_panel(
    title: str, lists: Sequence[Sequence[Suggestion]], titles: Mapping[int, str], by: str, *, yours: bool
) -> Panel:
    """A list for each frame. The bars show what it is ranked by, and your own also gives the predicted stars."""
    top, room = (1, 0.17) if by == "match" else (5, 0.85)
    lengths = [[max(getattr(each, by), 0) for each in frame] for frame in lists]
    names = [[" " + for_plotly(titles[each.item], 35 if yours else 36) for each in frame] for frame in lists]
    rows = Each([list(range(len(frame))) for frame in lists])
    traces = [
        bars(Each(lengths), rows, faint(MODEL if yours else DATA, 0.22), orientation="h", hoverinfo="x", width=0.84),
        label(np.zeros(ROWS), rows, Each(names), where="middle right"),
    ]
    if yours:
        stars = Each([[f"{each.rating:.1f} ★" for each in frame] for frame in lists])
        traces.append(label(np.full(ROWS, top + room), rows, stars, MODEL, where="middle left"))
    name = "Match: cosine of the angle" if by == "match" else "Predicted rating (stars)"
    # Not an axis title: row 3 of another list is another item, so a pinned list must stand beside this one.
    caption = {"text": name, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -20}
    layout = {
        "annotations": [{**caption, "showarrow": False}],
        "xaxis": {
            "range": [0, top + room * yours],
            "tickvals": np.linspace(0, top, 6),
            "showgrid": False,
            "fixedrange": True,
        },
        "yaxis": {"range": [ROWS - 0.5, -0.5], **HIDDEN},
        "margin": {"l": 6, "r": 8, "t": 4, "b": 40},
    }
    alt = ", ".join(name.strip() for name in names[-1]) or "There is nothing left to suggest."
    return Panel(title, traces, layout, alt=alt, width=1.5 if yours else 1.25)


def errors_panel(errors: Mapping[str, float]) -> Panel:
    """The baselines in grey, and last the filter."""
    values, x = np.array(list(errors.values())), np.arange(len(errors))
    highest = values.max() or 1
    traces = [
        bars(x, values, [*[faint(MUTED, 0.5)] * (len(x) - 1), TEST], hoverinfo="y"),
        label(x, values + highest / 25, [f"{value:.3f}" for value in values], INK),
    ]
    names = [name.replace(" ", "<br>", 1) for name in errors]
    layout = {
        "xaxis": axis("", (-0.55, len(x) - 0.45), tickvals=x, ticktext=names, tickangle=0, fixedrange=True),
        "yaxis": axis("RMSE (stars)", (0, 1.12 * highest)),
        "margin": {"l": 46, "r": 4, "t": 4, "b": 40},
    }
    alt = ", ".join(f"{name}: {value:.3f}" for name, value in errors.items())
    return Panel("Error on the test set", traces, layout, alt=alt)
