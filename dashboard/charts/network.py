"""A neural network as a diagram: a column of units for each layer, and an edge for each weight.

Weights come as one array for each Θ, of shape (frames, units it feeds, 1 + units it reads), with the
bias in column 0. A single frame stands for the whole film.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.classes import Plane, heatmap
from dashboard.charts.marks import HIDDEN, label, line, trace
from dashboard.charts.palette import CLASSES, INK, MUTED, PAPER, faint
from dashboard.stage import Each, Panel, Spec
from dashboard.text import number, subscript, superscript
from mlalgos.arrays import Matrix

NEGATIVE, POSITIVE = CLASSES[:2]  # as for y = 0 and y = 1, which they push an output towards
KEY = "Blue weights are positive and orange ones negative; thicker is larger."
HEIGHT = 700  # of the drawing, in its own units
STROKES = [(0.7, 0.3), (1.3, 0.55), (2.2, 0.7), (3.4, 0.8), (5, 0.85)]  # an edge's width and opacity, by size
RING = np.exp(2j * np.pi * np.linspace(0, 1, 33))
SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])

type Places = NDArray[np.complex128]  # x + iy


def layer_name(symbol: str, layer: int, *indices: int) -> str:
    """Θ⁽¹⁾₂₀, or a⁽²⁾₁."""
    joint = "," if any(index > 9 for index in indices) else ""
    return f"{symbol}⁽{superscript(layer)}⁾{joint.join(map(subscript, indices))}"


def weight_names(sizes: Sequence[int]) -> list[str]:
    """In the order of the unrolled θ: each Θ in turn, row by row."""
    shapes = enumerate(zip(sizes[1:], sizes, strict=False), 1)
    return [layer_name("Θ", k, i + 1, j) for k, (rows, n) in shapes for i, j in np.ndindex(rows, n + 1)]


def unrolled(weights: Sequence[Matrix]) -> Matrix:
    return np.hstack([Theta.reshape(len(Theta), -1) for Theta in weights])


def filmed(values: Any) -> Any:
    return Each(values) if len(values) > 1 else values[0]


def filmed_pieces(shapes: Places, shown: NDArray[np.bool_]) -> list[Any]:
    """The x and y of one line that draws, in each frame, the rows that are shown. Whole numbers keep a film small."""
    frames = shown.tolist()
    parts = ([[*row, None] for row in np.round(part).astype(int).tolist()] for part in (shapes.real, shapes.imag))
    return [filmed([[*chain.from_iterable(compress(rows, frame))] or [None] for frame in frames]) for rows in parts]


@dataclass(frozen=True)
class Diagram:
    """Where everything goes, for layers of these sizes. A bias unit heads each layer but the last."""

    sizes: Sequence[int]
    width: float = 1000
    left: float = 0  # room for the names of the inputs
    right: float = 0  # and of the outputs
    headroom: float = 0  # between a bias unit and the unit below, if edges have numbers on them
    fill: float = 0.8  # the share of its row that a unit takes up

    @cached_property
    def pitch(self) -> float:
        """From one unit of a layer to the next."""
        across = (self.width - self.left - self.right) / (1.75 * len(self.sizes) - 0.75) / self.fill
        return min((HEIGHT - 115 - self.headroom) / (max(self.sizes) + 0.15), across, 250)

    @property
    def radius(self) -> float:
        return self.fill * self.pitch / 2

    @cached_property
    def units(self) -> list[Places]:
        xs = np.linspace(self.left + self.radius, self.width - self.right - self.radius, len(self.sizes))
        middle = (HEIGHT - 25 - self.headroom) / 2
        return [
            x + 1j * (middle + self.pitch * ((n - 1) / 2 - np.arange(n))) for x, n in zip(xs, self.sizes, strict=True)
        ]

    @cached_property
    def biases(self) -> Places:
        return np.array([layer[0] + 1j * (self.pitch / 2 + 34 + self.headroom) for layer in self.units[:-1]])

    @cached_property
    def ends(self) -> Places:
        """Where each edge starts and finishes, in the order of the unrolled θ."""
        layers = zip(self.biases, self.units, self.units[1:], strict=False)
        return np.array(
            [
                (start, unit - self.radius)
                for bias, before, after in layers
                for unit in after
                for start in [bias + 26, *(before + self.radius)]
            ]
        )

    def edges(self, weights: Sequence[Matrix], large: float) -> list[Spec]:
        """A trace for each sign and thickness, however many edges there are. The thickest start at `large`."""
        theta = unrolled(weights)
        size = np.digitize(np.abs(theta), large * np.array([0.08, 0.25, 0.55, 1]))
        thinning = min(1, (50 / theta.shape[1]) ** 0.5)  # or a large network would be all ink
        strokes, traces = 3 * size + np.sign(theta).astype(int) + 1, []
        for stroke in np.unique(strokes).tolist():
            (width, opacity), colour = STROKES[stroke // 3], (NEGATIVE, MUTED, POSITIVE)[stroke % 3]
            x, y = filmed_pieces(self.ends, strokes == stroke)
            traces.append(line(x, y, faint(colour, opacity), width=max(0.5, width * thinning)))
        return traces

    def along_edges(self, share: float) -> Places:
        return self.ends @ np.array([1 - share, share])

    def readings(self, weights: Sequence[Matrix]) -> Spec:
        """Nothing to see, but the pointer reads each weight off its edge."""
        at, values = self.along_edges(0.4), unrolled(weights).clip(-1e30, 1e30).astype(np.float32)
        hover = {"text": weight_names(self.sizes), "hovertemplate": "%{text} = %{customdata:.2f}<extra></extra>"}
        return trace("scatter", at.real, at.imag, "", mode="none", customdata=filmed(values), **hover)

    def clear_places(self) -> Places:
        """A place on each edge for its number, as far as can be from other edges and from earlier numbers."""
        spots = np.array([self.along_edges(share) for share in np.linspace(0, 1, 61)]).T
        spots = spots.real / 2 + 1j * spots.imag  # a number is twice as wide as it is high
        chosen: list[complex] = []
        for k, options in enumerate(spots[:, 11:44]):
            to_edges = np.abs(options[:, None] - np.delete(spots, k, axis=0).ravel()).min(axis=1)
            to_numbers = np.abs(options[:, None] - np.array(chosen)).min(axis=1, initial=np.inf)
            chosen.append(options[np.minimum(to_edges, to_numbers - 26).argmax()])
        return 2 * np.real(chosen) + 1j * np.imag(chosen)

    def written_weights(self, weights: Sequence[Matrix]) -> list[Spec]:
        """Each weight on a patch of paper."""
        at, texts = self.clear_places(), [number(value, 3) for value in unrolled(weights)[0]]
        halves = np.array([8 * len(text) + 4 for text in texts])
        patches = at[:, None] + halves[:, None] * SQUARE.real + 15j * SQUARE.imag
        return [shapes(patches, PAPER, PAPER, width=0), words(at, texts)]

    def highlight(self, edges: NDArray[np.bool_]) -> Spec:
        """A glow under some edges in each frame."""
        x, y = filmed_pieces(self.ends, edges)
        return line(x, y, faint(INK, 0.12), width=13)

    def circles(self, lit: NDArray[np.bool_]) -> list[Spec]:
        """Every unit, with a heavier ring on those that a frame is about."""
        rings = np.concatenate(self.units)[:, None] + self.radius * RING
        x, y = filmed_pieces(rings, lit)
        return [shapes(rings, MUTED, PAPER), line(x, y, INK, width=3)]

    def bias_units(self) -> list[Spec]:
        rings = self.biases[:, None] + 26 * RING
        return [shapes(rings, MUTED, PAPER, width=1), words(self.biases, ["+1"] * len(rings), MUTED, share=0.85)]

    def maps(self, layer: int, values: Matrix) -> Spec:
        """A layer's units as one image of stacked tiles. Values run from −1 to 1: (frames, points, units)."""
        frames, points, n = values.shape
        cells = round(points**0.5)
        gap = round(cells * (1 / self.fill - 1))
        tiles = (128 + 127 * values.clip(-1, 1)).transpose(0, 2, 1).reshape(frames, n, cells, cells)
        stacked = np.pad(tiles[:, ::-1], [(0, 0), (0, 0), (0, gap), (0, 0)]).reshape(frames, -1)
        corner, cell = self.units[layer][-1] - self.radius * (1 + 1j), 2 * self.radius / cells
        centres = cell * (np.arange(n * (cells + gap)) + 0.5)
        plane = Plane(corner.real + centres[:cells], corner.imag + centres)
        scale = [
            [0, faint(NEGATIVE, 0)],  # the gaps
            [0.002, faint(NEGATIVE, 0.9)],
            [0.502, faint(NEGATIVE, 0)],
            [0.502, faint(POSITIVE, 0)],
            [1, faint(POSITIVE, 0.9)],
        ]
        look = {"zmin": 0, "zmax": 255, "colorscale": scale, "zsmooth": "fast", "hoverinfo": "skip"}
        return heatmap(plane, stacked if frames > 1 else stacked[0], **look)

    def tiles(self) -> Spec:
        """A border for each map."""
        x, y = filmed_pieces(
            np.concatenate(self.units)[:, None] + self.radius * SQUARE, np.ones((1, sum(self.sizes)), bool)
        )
        return line(x, y, MUTED, width=1)

    def shapes_of_theta(self) -> Spec:
        """Under each set of edges, the name and shape of its Θ."""
        xs = np.array([layer[0].real for layer in self.units])
        pairs = enumerate(zip(self.sizes[1:], self.sizes, strict=False), 1)
        texts = [f"{layer_name('Θ', k)} {rows}×{n + 1}" for k, (rows, n) in pairs]
        return words((xs[1:] + xs[:-1]) / 2 + 18j, texts, MUTED)

    def panel(self, title: str, traces: Sequence[Spec], width: float) -> Panel:
        layout = {
            "xaxis": {"range": [-6, self.width + 6], **HIDDEN},
            "yaxis": {"range": [0, HEIGHT], "scaleanchor": "x", **HIDDEN},
            "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        }
        alt = f"A network with layers of {', '.join(map(str, self.sizes))} units, and a bias unit for each Θ."
        return Panel(title, traces, layout, alt=alt, width=width, text_height=33)


def shapes(outlines: Places, colour: str, inside: str, width: float = 1.5) -> Spec:
    closed = np.pad(outlines, [(0, 0), (0, 1)], constant_values=complex(np.nan, np.nan)).ravel()
    return line(closed.real, closed.imag, colour, width=width, fill="toself", fillcolor=inside)


def words(at: Places, texts: Any, colour: str = INK, *, share: float = 1, where: str = "middle center") -> Spec:
    """Text that shrinks with the panel, at a share of the usual size. `texts` may be an `Each`."""

    def sized(row: Sequence[str]) -> list[str]:
        return [text if share == 1 else f"<span style='font-size:{share:.0%}'>{text}</span>" for text in row]

    text = Each([sized(row) for row in texts.values]) if isinstance(texts, Each) else sized(texts)
    return label(at.real, at.imag, text, colour, where=where)
