"""Data that come whole, such as a photo or a sound: a few bundled ones, or the learner's own."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Choice, Control
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import LOST_FILE, Source
from dashboard.sources import data_tab

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


@dataclass(frozen=True)
class Shelf(Source):
    """A subclass gives `takes`, `prompt`, `bundled`, `read` and `as_code`."""

    names: Mapping[str, str]  # of the bundled ones, the usual one first
    prompt: ClassVar[str]  # over the place for a file

    def bundled(self, key: str) -> Upload:
        raise NotImplementedError

    def chosen(self, settings: Settings, upload: Upload | None) -> Any:
        if settings["data"] != UPLOAD:
            return self.bundled(settings["data"])
        return upload or self.bundled(next(iter(self.names)))

    @property
    def controls(self) -> Sequence[Control]:
        data = Choice("data", self.takes.capitalize(), next(iter(self.names)), {**self.names, UPLOAD: "Your file"})
        return [data, *super().controls]

    def reconcile(self, settings: Settings, upload: Upload | None) -> tuple[Settings, str]:
        if settings["data"] == UPLOAD and upload is None:
            key, name = next(iter(self.names.items()))
            return {**settings, "data": key}, f"{LOST_FILE} Showing: {name}."
        return settings, ""

    def view(self, settings: Settings, upload: Upload | None) -> Hashable:
        return self.chosen(settings, upload).key

    def load(self, settings: Settings, upload: Upload | None) -> Any:
        return self.chosen(settings, upload)

    def draw(self, visit: Visit, data: Any) -> None:
        data_tab.menu(visit, self.takes.capitalize(), self.names)
        data_tab.uploader(visit, self.prompt)
