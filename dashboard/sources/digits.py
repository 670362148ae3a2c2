"""MNIST's handwritten digits as a lesson's data. `run` gets `images` and `digits`, in a seeded order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dashboard.intake.datasets import mnist
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.source import UNPACKING, Source, packed
from dashboard.sources import data_tab

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


@dataclass(frozen=True)
class Handwriting:
    table: Mapping[str, NDArray[np.uint8]]
    summary: str = "Real handwriting, from MNIST."


def shuffled(seed: int) -> Handwriting:
    """The file runs 0, 1, …, 9, 0, 1, …, and so does any shuffle of it: every stretch is balanced."""
    rows = np.arange(len(mnist()["digits"])).reshape(-1, 10)
    order = np.random.default_rng(seed).permuted(rows, axis=0).ravel()
    return Handwriting({name: mnist()[name][order] for name in ("images", "digits")})


class Digits(Source):
    """The images are 28 × 28, from 0 for paper to 255 for ink."""

    imports = UNPACKING

    def load(self, settings: Settings, upload: object) -> Handwriting:
        return shuffled(settings["seed"])

    def as_code(self, data: Handwriting) -> str:
        return packed("MNIST (LeCun and Cortes), CC BY-SA 3.0", **data.table)

    def draw(self, visit: Visit, data: Handwriting) -> None:
        plain(f"{len(data.table['digits']):,} digits from MNIST, written by American census staff and school students.")
        plain("A new shuffle changes which are in the training and test sets, and trains again.", "small")
        data_tab.reseed(visit, "New shuffle")
        plain("Yann LeCun and Corinna Cortes, from NIST's data. CC BY-SA 3.0.", "small")
