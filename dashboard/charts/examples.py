"""A training set written out as a table, and the notation for its parts."""

from collections.abc import Callable, Sequence
from textwrap import wrap

import numpy as np

from dashboard.charts.marks import HIDDEN, label, line
from dashboard.charts.palette import FOCUS, INK, MODEL, MUTED, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import for_plotly, subscript, superscript

SHOWN = 7  # rows, before the dots and the last row
LEFT, RIGHT = -0.95, 2.5
LAYOUT = {
    "xaxis": {"range": [LEFT, RIGHT], **HIDDEN},
    "yaxis": {"range": [-SHOWN - 2.6, 2.3], **HIDDEN},
    "margin": {"l": 2, "r": 6, "t": 4, "b": 4},
    "dragmode": False,
}


def symbol_at(role: str, i: int) -> str:
    """x⁽³⁾₂ for the role x₂, and y⁽³⁾ for y. Examples count from 1."""
    return f"{role[0]}⁽{superscript(i)}⁾{role[1:]}" if role else "not used"


def roles_of(features: int, target: int | None) -> list[str]:
    """What each of the three columns is to the algorithm: x₁, x₂, y or nothing."""
    return [f"x{subscript(j + 1)}" if j < features else "y" * (j == target) for j in range(3)]


def box(left: float, right: float, low: float, high: float, colour: str, opacity: float) -> Spec:
    x, y = [left, right, right, left], [low, low, high, high]
    return line(x, y, colour, width=0, fill="toself", fillcolor=faint(colour, opacity))


def table_panel(
    title: str,
    names: Sequence[str],
    roles: Sequence[str],
    row_text: Callable[[int], Sequence[str]],
    sizes: Sequence[int],
    lit: tuple[int, int] | None = None,
) -> Panel:
    """The first rows and the last, for each of `sizes`. Pointing at a cell gives its symbol."""
    bottom, depths = -SHOWN - 2.5, -np.arange(1, SHOWN + 3)
    traces = [
        box(j - 0.48, j + 0.48, bottom, 2.3, FOCUS if role == "y" else MODEL, 0.16 if role == "y" else 0.07)
        for j, role in enumerate(roles)
        if role
    ]
    if lit:
        traces.append(box(lit[1] - 0.48, lit[1] + 0.48, -lit[0] - 0.5, -lit[0] + 0.5, FOCUS, 0.45))
    listed = [[*range(1, SHOWN + 1), SHOWN + 1 if m <= SHOWN + 2 else 0, max(m, SHOWN + 2)] for m in sizes]
    frames = [[i if i <= m else -1 for i in rows] for rows, m in zip(listed, sizes, strict=True)]  # 0 is the dots
    cells = {i: row_text(i) for i in set().union(*frames) if i > 0}

    def column(texts: dict[int, str], dots: str = "⋮") -> Each:
        return Each([[texts.get(i, dots * (i == 0)) for i in rows] for rows in frames])

    heads = [f"<b>{'label' if role == 'y' else 'feature'} {role}</b>" if role else "not used" for role in roles]
    titles = ["<br>".join(for_plotly(part) for part in wrap(name, 13, max_lines=2, placeholder="…")) for name in names]
    traces += [
        line([LEFT, RIGHT], [-0.4, -0.4], MUTED, width=1),
        label([0, 1, 2], [1.75] * 3, heads, size=12),
        label([-0.72, 0, 1, 2], [0.45] * 4, ["i", *titles], MUTED, size=11),
        label(0 * depths - 0.72, depths, column({i: str(i) for i in cells}), MUTED, size=12),
    ]
    for j, role in enumerate(roles):
        texts = {i: for_plotly(row[j], 11) for i, row in cells.items()}
        readings = column({i: f"{symbol_at(role, i)} = {text}" for i, text in texts.items()}, "")
        pointing = {"hovertext": readings, "hoverinfo": "text", "hoverlabel": {"font": {"size": 16}}} if role else {}
        traces.append(label(0 * depths + j, depths, column(texts), INK if role else MUTED) | pointing)
    alt = f"A table of {', '.join(names)}. The first row is {', '.join(cells[1])}."
    return Panel(title, traces, LAYOUT, alt=alt)


def notation_panel(m: int, roles: Sequence[str], row: Sequence[str], i: int, j: int) -> Panel:
    """Each symbol, with its value for column j of example i, and what it means."""
    n = sum(role.startswith("x") for role in roles)
    j = min(j, n - 1)
    rows = [
        ("m", f" = {m}", "how many examples: rows"),
        ("n", f" = {n}", "how many features: inputs"),
        (symbol_at("x", i), f" = ({', '.join(row[:n])})", f"all the features of example {i}"),
        (symbol_at(roles[j], i), f" = {row[j]}", f"feature {j + 1} of example {i}"),
        (symbol_at("y", i), f" = {row[n]}", "its label: the right answer")
        if "y" in roles
        else ("y", "", "there is none"),
        ("h(x)", "", "the hypothesis: x in, a guess out"),
    ]
    depths = -np.arange(len(rows))
    traces = [
        label(
            0 * depths,
            depths + 0.19,
            [f"<b>{s}</b>{for_plotly(v, 30)}" for s, v, _ in rows],
            where="middle right",
            size=16,
        ),
        label(0 * depths, depths - 0.2, [meaning for *_, meaning in rows], MUTED, where="middle right"),
    ]
    layout = LAYOUT | {"xaxis": {"range": [-0.05, 1], **HIDDEN}, "yaxis": {"range": [0.5 - len(rows), 0.5], **HIDDEN}}
    alt = " ".join(f"{symbol}{value}: {meaning}." for symbol, value, meaning in rows)
    return Panel("The notation", traces, layout, alt=alt, width=0.9)
