"""What a lesson hands to the stage.

Panels are Plotly figures as plain dicts. Anywhere in one, a value may be replaced by `Each`,
`Trail` or `Follow`, and the browser then varies it without asking the server.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import Matrix, Vector

type Spec = dict[str, Any]
type Tone = Literal["plain", "good", "warn"]
MAX_FRAMES = 200
MAX_STROKES, MAX_POINTS = 20, 400  # on a pad


@dataclass(frozen=True)
class Each:
    """A value for each frame of the film. If the values run out, the last one stays."""

    values: Any


@dataclass(frozen=True)
class Trail:
    """An array that gains one item with each frame."""

    values: Any


@dataclass(frozen=True)
class Follow:
    """A value that moves with the handle while it is dragged. `Handle.follow` makes it."""

    now: Vector
    samples: Matrix


class Fill:
    """Text with {blanks}, filled by strings or numbers that may vary like anything else."""

    def __init__(self, template: str, **values: str | float | Each | Follow) -> None:
        self.template, self.values = template, values


type Text = str | Each | Fill


@dataclass(frozen=True)
class Handle:
    """A ring to drag across a panel. Letting go at (x, y) changes the settings to `sets(x, y)`."""

    at: Vector
    sets: Callable[[float, float], Mapping[str, Any]]
    label: str
    reach: Vector | None = None  # about how far it will be dragged each way; `follow` needs it

    def follow(self, f: Callable[[Vector], ArrayLike]) -> Follow:
        """f(position), sampled on a 3×3 grid for the browser to interpolate.

        That is exact for anything up to quadratic in the position, and must not be used beyond.
        """
        assert self.reach is not None
        offsets = np.array([(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)])
        samples = np.array([f(self.at + offset * self.reach) for offset in offsets], dtype=float)
        return Follow(samples[4], samples)


@dataclass(frozen=True)
class Points:
    """Makes one of a panel's traces editable. `ids` says which row of the data each point is."""

    ids: list[int]
    trace: int = 0
    name: str = ""  # of its class, where a panel has a trace for each


@dataclass(frozen=True)
class Pad:
    """Covers a panel with a square to draw on. Each stroke changes the `Drawing` named by `setting`."""

    setting: str
    strokes: Sequence[Sequence[int]]
    caption: Text = ""  # right under the pad, where it can be seen while drawing on a phone
    example: bool = False  # if so, the first stroke replaces what is there
    most_points: int = MAX_POINTS


@dataclass(frozen=True)
class Panel:
    title: str
    traces: Sequence[Spec]
    layout: Spec
    _: KW_ONLY
    alt: str
    width: float = 1  # relative to the other panels
    points: Sequence[Points] = ()
    handle: Handle | None = None
    pad: Pad | None = None
    text_height: float | None = None  # in the axes' units, for text that must shrink with the panel


@dataclass(frozen=True)
class Film:
    """The frames, by the value of whatever changes between them.

    With `sweeps`, that is the named setting, and letting go of the slider commits it.
    """

    name: str
    values: ArrayLike
    sweeps: str | None = None
    seconds: float = 5  # about how long it takes to play


@dataclass(frozen=True)
class Scene:
    """All text here is plain: it is never read as Markdown or HTML."""

    panels: Sequence[Panel]
    outcome: Text
    _: KW_ONLY
    tone: Tone = "plain"
    working: Text = ""  # this frame's arithmetic, to redo by hand
    film: Film | None = None
    note: str = ""  # units, scaling, and anything else that must not be hidden
    uses_data: bool = True  # if not, the line that describes the data is left out


def frames(count: int) -> NDArray[np.int_]:
    """Which of so many steps to film: all of the first, where most happens, then ever fewer."""
    if count <= MAX_FRAMES:
        return np.arange(count)
    position = np.arange(MAX_FRAMES)
    return position + np.round((count - MAX_FRAMES) * (position / position[-1]) ** 4).astype(int)
