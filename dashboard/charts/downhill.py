"""The panels of the lesson on gradient descent: the line, its path on a bowl or in two valleys, and J."""

from collections.abc import Callable, Mapping

import numpy as np

from dashboard.charts.descent import cost_curve, cost_panel, cost_path, path, stretch
from dashboard.charts.marks import axis, dots, line, span
from dashboard.charts.palette import BEST, COST, ERROR, FOCUS, MODEL, OTHER, faint
from dashboard.charts.regression import contour_panel, data_limits, data_panel
from dashboard.intake.sample import Sample
from dashboard.stage import Each, Fill, Handle, Panel, frames
from dashboard.text import number, subscript
from mlalgos.arrays import Matrix, Vector
from mlalgos.landscape import Bowl, two_valleys
from mlalgos.linear import hypothesis
from mlalgos.steps import History

VALLEYS = np.linspace(-2.6, 2.6, 105)


def in_view(history: History) -> Matrix:
    """The θ that the axes must hold: the start, and enough of a diverging run to show it overshooting."""
    return history.theta[: 3 if history.status == "diverged" else 1]


def line_panel(data: Sample, design: Callable[[Vector], Matrix], best: Vector, history: History) -> Panel:
    """h at each filmed step. `design` turns the chart's x into rows of X."""
    ends = np.array(data_limits(data)[0])
    X, early = design(ends), in_view(history)
    lines = [
        line(ends, hypothesis(best, X), BEST, "best line", width=1.5, dash="dash"),
        line(ends, Each(hypothesis(history.theta[frames(len(history))].T, X).T), MODEL, "h(x)", width=3),
    ]
    if len(early) == 1:
        return data_panel(data, "The line", lines)
    lines += [line(ends, hypothesis(theta, X), faint(MODEL, 0.3), width=1.5) for theta in early]
    panel = data_panel(data, "The line swings off the chart", lines)
    panel.layout["yaxis"]["range"] = span(data.extent[:, 1], hypothesis(early.T, X))
    return panel


def path_panel(bowl: Bowl, history: History, proper: History | None, handle: Handle) -> Panel:
    """If the run updates one θ after the other, `proper` is gradient descent from the same start."""
    reach = 0.9 * (max(np.abs(bowl.best).max(), np.abs(bowl.best - in_view(history)).max()) or 1.0)
    middle = 0.6 * bowl.best + 0.4 * history.theta[0]
    window = (middle[0] - reach, middle[0] + reach), (middle[1] - reach, middle[1] + reach)
    paths = path(history.theta[frames(len(history))], name="one after the other" if proper else "")
    if proper:
        x, y = proper.theta[frames(len(proper))].T
        paths.append(line(x, y, OTHER, "both at once", width=2, dash="dot"))
    highest = float(bowl.height(bowl.best + 0.7 * reach))
    return contour_panel(bowl, "Its path across J's contours", window, paths, highest=highest, handle=handle)


def valleys_panel(history: History, other: History, handle: Handle) -> Panel:
    """Two runs rolling along the made-up cost. The other may go on for longer, and jumps to its end."""
    heights = np.array([two_valleys(theta)[0] for theta in VALLEYS[:, None]])
    steps = frames(len(history))
    walk = np.column_stack([history.theta, history.cost])[steps]
    beside = np.column_stack([other.theta, other.cost])[[*np.minimum(steps[:-1], len(other) - 1), -1]]
    traces = [
        line(VALLEYS, heights, COST, fill="tozeroy", fillcolor=faint(COST, 0.12)),
        *path(beside, OTHER, f"from θ = {number(other.theta[0, 0])}"),
        *path(walk, name=f"from θ = {number(walk[0, 0])}"),
    ]
    layout = {
        "xaxis": axis("θ", span(VALLEYS, pad=0)),
        "yaxis": axis("Cost J", (0, heights.max())),
        "legend": {"x": 0.5, "xanchor": "center"},
    }
    alt = f"The run goes from θ = {number(walk[0, 0])} to {number(walk[-1, 0])}."
    return Panel("A cost with two valleys", traces, layout, alt=alt, width=2, handle=handle)


def rates_panel(name: str, history: History, others: Mapping[str, History], lull: int | None) -> Panel:
    """J step by step, beside up to two other runs. `lull` is where the stopping test would end the run."""
    traces = [
        cost_curve(run, colour, other, dash)
        for (other, run), (colour, dash) in zip(others.items(), [(OTHER, "dot"), (ERROR, "dash")], strict=False)
    ]
    traces += cost_path(history, frames(len(history)), name=name)
    if lull:
        at = stretch(history.steps[[lull]]), history.cost[[lull]]
        traces.append(dots(*at, FOCUS, "ε test", size=11, symbol="diamond", hoverinfo="y"))
    highest = max(4 * history.cost[0], history.cost.max())
    return cost_panel("J after each step", traces, [history, *others.values()], highest)


def step_arithmetic(history: History, alpha: float) -> Each:
    """For each frame of a descent in one or two parameters, the update that led to it."""
    t = frames(len(history))
    before, after = history.theta[np.maximum(t - 1, 0)], history.theta[t]
    names = [f"θ{subscript(j)}" for j in range(2)] if after.shape[1] == 2 else ["θ"]
    values = {
        "t": Each(t),
        "J": Each(history.cost[t]),
        "length": Each(np.linalg.norm(after - before, axis=1)),
    }
    lines = ["Step {t}: each θ moves by α times its slope"]
    for j, name in enumerate(names):
        slope = (before[:, j] - after[:, j]) / alpha  # the one that the loop really used
        values |= {f"old{j}": Each(before[:, j]), f"slope{j}": Each(slope), f"new{j}": Each(after[:, j])}
        lines.append(f"{name} := {{old{j}}} − {number(alpha)} × ({{slope{j}}}) = {{new{j}}}")
    lines.append("The step was {length} long, and now J = {J}")
    start = ", ".join(f"{name} = {number(value)}" for name, value in zip(names, after[0], strict=True))
    return Each([f"The start: {start}, and J = {number(history.cost[0])}", Fill("\n".join(lines), **values)])
