"""One example's trip through a network and back, and the pictures of a gradient check."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, bars, dots, line, span
from dashboard.charts.network import layer_name, weight_names
from dashboard.charts.network_numbers import forward_arithmetic, numbers_panel, short, unit_labels
from dashboard.charts.palette import INK, MODEL, MUTED, OTHER
from dashboard.stage import Each, Panel
from dashboard.text import number, subscript, term
from mlalgos.arrays import Matrix, Vector


class Moment(NamedTuple):
    """A step of the trip: it finds one unit's "a" or "δ", or the "slopes" of the weights into it."""

    finds: str
    layer: int  # from 0
    unit: int


def moments(sizes: Sequence[int]) -> list[Moment]:
    layers = range(1, len(sizes))
    forward = [Moment("a", k, j) for k in layers for j in range(sizes[k])]
    back = [Moment(finds, k, j) for k in layers[::-1] for j in range(sizes[k]) for finds in ("δ", "slopes")]
    return [Moment("x", 0, 0), *forward, *back]


def trip_panels(Theta: Sequence[Matrix], a: Sequence[Vector], delta: Sequence[Vector], slopes: Vector) -> list[Panel]:
    """The diagram, and the gradient as it fills in. `delta` starts at layer 2."""
    sizes = list(map(len, a))
    first = np.cumsum([0, *sizes])  # units are numbered through all the layers
    ends = [
        (first[k + 1] + i, first[k] + j - 1 if j else -1) for k, T in enumerate(Theta) for i, j in np.ndindex(T.shape)
    ]
    into, out_of = np.array(ends).T
    steps = moments(sizes)
    finds = np.array([[step.finds] for step in steps])
    unit = np.array([[first[step.layer] + step.unit] for step in steps])
    here, is_input = unit == np.arange(first[-1]), np.arange(first[-1]) < sizes[0]

    def so_far(what: str, which: Any) -> Any:
        return np.cumsum(which & (finds == what), axis=0) > 0

    errors = [""] * sizes[0] + [f"δ = {number(value, 3)}" for value in np.concatenate(delta)]
    diagram = numbers_panel(
        "Activations go forward, errors δ come back",
        Theta,
        [unit_labels(a, known | is_input) for known in so_far("a", here)],
        units=np.where(finds == "x", is_input, here),
        edges=np.where(finds == "δ", out_of == unit, into == unit),
        large=2,
        deltas=[np.where(known, errors, "").tolist() for known in so_far("δ", here)],
        width=1080,
    )
    return [diagram, slopes_panel("The gradient", sizes, so_far("slopes", into == unit) * slopes, width=0.75)]


def trip_arithmetic(
    Theta: Sequence[Matrix],
    z: Sequence[Vector],
    a: Sequence[Vector],
    delta: Sequence[Vector],
    slopes: Sequence[Matrix],
    y: float,
    bug: bool,
) -> Each:
    def factor(value: float) -> str:
        return term(value, 3)

    def working(finds: str, k: int, j: int) -> str:
        if finds == "x":
            return f"The example goes in: x₁ = {short(a[0][0])} and x₂ = {short(a[0][1])}.\nIts label is y = {y:g}."
        own, error, name = a[k][j], delta[k - 1][j], layer_name("δ", k + 1, j + 1)
        if finds == "a":
            sum_ = forward_arithmetic(Theta[k - 1][j], a[k - 1], z[k][j], own)
            return f"Forward: weigh the layer before, add up, and apply g\n{layer_name('a', k + 1, j + 1)} = {sum_}"
        if finds == "slopes":
            sources = [
                "1",
                *(layer_name("a", k, i + 1) if k > 1 else f"x{subscript(i + 1)}" for i in range(len(a[k - 1]))),
            ]
            return "\n".join(
                f"Slope of {layer_name('Θ', k, j + 1, i)} = {name} × {sources[i]} = {factor(error)} × "
                f"{term(round(before, 3))} = {number(slopes[k - 1][j, i], 3)}"
                for i, before in enumerate([1, *a[k - 1]])
            )
        if k == len(Theta):
            return f"Back: the output's error is h(x) − y\n{name} = {short(own)} − {y:g} = {number(error, 3)}"
        shares = " + ".join(f"{factor(w)} × {factor(d)}" for w, d in zip(Theta[k][:, j + 1], delta[k], strict=True))
        if bug:
            return f"Back, with the bug: g′ = a(1 − a) is forgotten\n{name} = {shares} = {number(error, 3)}"
        return (
            f"Back: weigh the errors ahead, then multiply by g′ = a(1 − a)\n{name} = ({shares}) × {short(own)} × "
            f"{short(1 - own)} = {number(error, 3)}"
        )

    return Each([working(*step) for step in moments(list(map(len, a)))])


def slopes_panel(
    title: str, sizes: Sequence[int], slopes: Matrix, measured: Matrix | None = None, width: float = 1
) -> Panel:
    """A bar for each weight, with a row of `slopes` or of `measured` for each frame."""
    names = weight_names(sizes)
    rows = np.arange(len(names))
    traces = [
        bars(Each(slopes), rows, MODEL, "" if measured is None else "backpropagation", orientation="h", hoverinfo="x")
    ]
    if measured is not None:
        traces.append(dots(Each(measured), rows, INK, "measured from J", size=9, symbol="diamond", hoverinfo="x"))
    limits = span(slopes, [0], [0] if measured is None else np.median(measured, axis=0))
    layout = {
        "xaxis": axis("Slope ∂J/∂Θ", limits, nticks=4 if measured is None else 8),
        "yaxis": axis("", (len(names) - 0.4, -0.6), tickvals=rows, ticktext=names, showgrid=False, zeroline=False),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 54, "r": 8, "t": 4, "b": 40},
    }
    return Panel(title, traces, layout, alt=f"The slope of J along each of {len(names)} weights.", width=width)


def differences_panel(epsilons: Sequence[float], differences: Mapping[str, Vector], passes_below: float) -> Panel:
    """How far each way of measuring is from backpropagation, with a frame for each ε."""
    x, floor = np.array(epsilons), 1e-13
    limits = (x.min() / 2, 2 * x.max())
    traces = [line(limits, [passes_below] * 2, MUTED, "pass mark", width=1, dash="dot")]
    for (name, values), colour, dash in zip(differences.items(), (MODEL, OTHER), ("solid", "dash"), strict=True):
        y = values.clip(floor)
        traces += [line(x, y, colour, name, dash=dash), dots(Each(x[:, None]), Each(y[:, None]), colour, size=11)]
    layout = {
        "xaxis": axis("Nudge ε (log scale)", limits, log=True),
        "yaxis": axis("Relative difference (log scale)", (floor / 2, 3), log=True),
        "legend": LEGEND_ABOVE,
    }
    return Panel("How far apart they are", traces, layout, alt="The difference against ε, one-sided and two-sided.")
