"""A small network with its numbers written on it, and the arithmetic that links them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.network import Diagram, layer_name, words
from dashboard.charts.palette import ERROR, MUTED
from dashboard.stage import Each, Panel
from dashboard.text import number, plus, subscript, term
from mlalgos.arrays import Matrix, Vector


def short(value: float) -> str:
    """To three decimals, so that 0.00005 reads as the 0 that it stands for."""
    return number(round(float(value), 3))


def unit_labels(layers: Sequence[Vector], known: NDArray[np.bool_]) -> list[str]:
    return [short(value) if shown else "?" for value, shown in zip(np.concatenate(layers), known, strict=True)]


def unit_names(sizes: Sequence[int]) -> list[str]:
    hidden = [layer_name("a", k, j + 1) for k, n in enumerate(sizes[1:-1], 2) for j in range(n)]
    return [*(f"x{subscript(j + 1)}" for j in range(sizes[0])), *hidden, "h(x)"]


def forward_arithmetic(weights: Vector, before: Vector, z: float, a: float) -> str:
    """g(−30 + 20 × 1 + 20 × 0) = g(−10) = 0"""
    products = (f"{plus(w)} × {term(round(x, 3))}" for w, x in zip(weights[1:], before, strict=True))
    return f"g({number(weights[0])} {' '.join(products)}) = g({number(round(z, 2 if abs(z) > 4 else 3))}) = {short(a)}"


def numbers_panel(
    title: str,
    Theta: Sequence[Matrix],
    values: Sequence[Sequence[str]],
    *,
    units: NDArray[np.bool_],
    edges: NDArray[np.bool_],
    large: float,
    deltas: Sequence[Sequence[str]] = (),
    width: float = 1000,
) -> Panel:
    """For each frame: every unit's value, the units and edges to light up, and any δ to write under each unit."""
    sizes = [Theta[0].shape[1] - 1, *map(len, Theta)]
    diagram = Diagram(
        sizes, width, left=0, right=30 if deltas else 10, headroom=25, fill=0.62 if len(sizes) < 4 else 0.5
    )
    weights, at = [T[None] for T in Theta], np.concatenate(diagram.units)
    traces = [
        diagram.highlight(edges),
        *diagram.edges(weights, large),
        *diagram.circles(units),
        *diagram.bias_units(),
        *diagram.written_weights(weights),
        words(at + 0.42j * diagram.radius, unit_names(sizes), MUTED, share=0.9),
        words(at - 0.25j * diagram.radius, Each([[f"<b>{text}</b>" for text in frame] for frame in values])),
        diagram.shapes_of_theta(),
    ]
    if deltas:
        traces.append(words(at - 1j * (diagram.radius + 22), Each(deltas), ERROR))
    return diagram.panel(title, traces, width=width / 560)
