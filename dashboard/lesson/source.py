"""What the frame needs from a lesson's data, whatever kind it is."""

from __future__ import annotations

from base64 import encodebytes
from collections.abc import Hashable, Mapping, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Control, Seed
from dashboard.lesson.definition import Settings
from dashboard.stage import Panel

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


class Source:
    """The data are chosen by settings like any others, so links and caches cover them too.

    `upload` is the visitor's latest file of the kind that the source `takes`, or None.
    """

    takes: ClassVar[str] = "table"
    imports: ClassVar[str] = ""  # what `as_code` needs, besides `pd`

    @property
    def controls(self) -> Sequence[Control]:
        return [Seed("seed", "Seed", 0)]

    def read(self, data: bytes, name: str) -> Upload:
        """A learner's file. Raises InputError to refuse it."""
        raise NotImplementedError

    def on_upload(self) -> Settings:
        """The change of settings that shows a file which has just been read."""
        return {"data": UPLOAD}

    def reconcile(self, settings: Settings, upload: Any) -> tuple[Settings, str]:
        """Settings that can be loaded, and a notice if the given ones could not."""
        return settings, ""

    def view(self, settings: Settings, upload: Any) -> Hashable:
        """What the axes stand for, with the key of any file. When it changes, edits and zoom are dropped."""
        return None

    def personal(self, settings: Settings) -> bool:
        """Are the data the learner's own? Then no result is shared with another visitor."""
        return settings.get("data") == UPLOAD

    def private(self, settings: Settings) -> Sequence[str]:
        """The settings that hold part of a learner's file, and so stay out of links."""
        return ()

    def load(self, settings: Settings, upload: Any) -> Any:
        """The data: `table` is what `run` takes, and `summary` says what it is."""
        raise NotImplementedError

    def edit(self, settings: Settings, upload: Any, action: Mapping[str, Any]) -> Settings:
        """The change of settings that puts the point `id` of class `group` `at` a place, or removes it."""
        return {}

    def check(self, data: Any) -> None:
        """Raises InputError if no lesson could run on these data."""

    def bare_panels(self, data: Any) -> list[Panel]:
        """The data alone, to show when nothing can be run on them."""
        return []

    def as_code(self, data: Any) -> str:
        """An expression for `data.table`, for the take-away script."""
        raise NotImplementedError

    def draw(self, visit: Visit, data: Any) -> None:
        """The Data tab."""
        raise NotImplementedError


UNPACKING = "from base64 import b64decode\nfrom io import BytesIO\nimport numpy as np"


def packed(comment: str, **arrays: NDArray[Any]) -> str:
    """An expression for arrays by name, where they are too large to spell out. Its imports are UNPACKING."""
    file = BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return (
        f'np.load(BytesIO(b64decode(  # {comment}, as an npz file\n"""\n{encodebytes(file.getvalue()).decode()}""")))'
    )
