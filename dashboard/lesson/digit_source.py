"""MNIST's handwritten digits as a lesson's data. `run` gets `images` and `digits`, in a seeded order."""

from __future__ import annotations

from base64 import encodebytes
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from dashboard.intake.datasets import FOLDER, Dataset
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.table_source import Seed
from dashboard.stage import Panel

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


@dataclass(frozen=True)
class Handwriting:
    table: Mapping[str, NDArray[np.uint8]]
    summary: str = "Real handwriting, from MNIST."


@lru_cache(16)
def shuffled(seed: int) -> Handwriting:
    """The file runs 0, 1, …, 9, 0, 1, …, and so does any shuffle of it: every stretch is balanced."""
    with np.load(FOLDER / "mnist.npz") as file:
        rows = np.arange(len(file["digits"])).reshape(-1, 10)
        order = np.random.default_rng(seed).permuted(rows, axis=0).ravel()
        return Handwriting({name: file[name][order] for name in ("images", "digits")})


class Digits:
    """The images are 28 × 28, from 0 for paper to 255 for ink."""

    imports = "from base64 import b64decode\nfrom io import BytesIO\nimport numpy as np"

    @property
    def controls(self) -> Sequence[Control]:
        return [Seed("seed", "Seed", 0)]

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        return settings, ""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return "mnist"

    def private(self, settings: Settings) -> Sequence[str]:
        return ()

    def load(self, settings: Settings, upload: Dataset | None) -> Handwriting:
        return shuffled(settings["seed"])

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        return {}

    def check(self, data: Handwriting) -> None:
        """The digits are always usable."""

    def bare_panels(self, data: Handwriting) -> list[Panel]:
        return []

    def as_code(self, data: Handwriting) -> str:
        packed = BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **data.table)
        credit = "# MNIST (LeCun and Cortes), CC BY-SA 3.0, as an npz file"
        return f'np.load(BytesIO(b64decode(  {credit}\n"""\n{encodebytes(packed.getvalue()).decode()}""")))'

    def draw(self, visit: Visit, data: Handwriting) -> None:
        plain(f"{len(data.table['digits']):,} digits from MNIST, written by American census staff and school students.")
        plain("A new shuffle changes which are learnt from and which are held out, and trains again.", "small")
        st.button("New shuffle", on_click=lambda: visit.change({"seed": visit.settings["seed"] + 1}))
        plain("Yann LeCun and Corinna Cortes, from NIST's data. CC BY-SA 3.0.", "small")
