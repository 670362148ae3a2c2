"""Digits, a photo and two voices together, for a lesson that distorts all three. The photo can be the learner's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from dashboard.intake.sounds import CREDIT, bundled_sound
from dashboard.intake.upload import Upload
from dashboard.lesson.controls import Choice, Control
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import packed
from dashboard.sources import data_tab
from dashboard.sources.digits import shuffled
from dashboard.sources.photos import Photos

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

VIEW = Choice("view", "Distort", "digits", {"digits": "Digits", "photo": "A photo", "sound": "A sound"})
DIGITS = 2000


@dataclass(frozen=True)
class Medium:
    table: Mapping[str, NDArray[Any]]
    summary: str


@cache
def digits() -> Medium:
    table = {name: values[:DIGITS].copy() for name, values in shuffled(0).table.items()}
    return Medium(table, "Real handwriting, from MNIST (LeCun and Cortes), CC BY-SA 3.0.")


@dataclass(frozen=True)
class Media(Photos):
    """`VIEW` picks which. List it among the lesson's controls too, so that it is drawn and reaches `run`."""

    @property
    def controls(self) -> list[Control]:
        return [*super().controls, VIEW]

    def afresh(self, key: str) -> Settings:
        return {"view": "photo"}

    def load(self, settings: Settings, upload: Upload | None) -> Medium:
        if settings["view"] == "photo":
            photo = self.chosen(settings, upload)
            return Medium({"pixels": photo.table}, photo.summary)
        if settings["view"] == "sound":
            return Medium({"speech": bundled_sound("novel").table, "voice": bundled_sound("cards").table}, CREDIT)
        return digits()

    def bare_panels(self, data: Any) -> list[Any]:
        return []

    def as_code(self, data: Any) -> str:
        return packed("the photo" if "pixels" in data.table else data.summary.removesuffix("."), **data.table)

    def draw_buttons(self, visit: Visit, data: Any) -> None:
        data_tab.reseed(visit, "New shuffle")

    def notes(self, chosen: Any) -> list[str]:
        return ["A new shuffle changes the random distortions, and which digits are learnt from."]
