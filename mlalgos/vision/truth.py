"""What is known about a scene that was made, not photographed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix
from mlalgos.vision.lines import Line


@dataclass(frozen=True)
class TrueLine:
    """A line of text, and where each of its letters and digits is."""

    text: str
    line: Line
    characters: str  # its letters and digits alone
    spans: Matrix  # the left and right of each, as x along the middle of the line
    starts_word: NDArray[np.bool_]


@dataclass(frozen=True)
class KnownScene:
    image: NDArray[np.uint8]
    lines: list[TrueLine]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)
