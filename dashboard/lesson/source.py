"""What the frame needs from a lesson's data, whatever kind it is."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from dashboard.intake.datasets import Dataset
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.stage import Panel

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


class Source(Protocol):
    """The data are chosen by settings like any others, so links and caches cover them too."""

    @property
    def controls(self) -> Sequence[Control]: ...

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        """Settings that can be loaded, and a notice if the given ones could not."""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        """What the axes stand for. When it changes, edits and zoom are dropped."""

    def private(self, settings: Settings) -> Sequence[str]:
        """The settings that hold part of a learner's file. If there are any, nothing is shared."""

    def load(self, settings: Settings, upload: Dataset | None) -> Any:
        """The data: `table` is what `run` takes, and `summary` says what it is."""

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        """The change of settings that puts the point `id` of class `group` `at` a place, or removes it."""

    def check(self, data: Any) -> None:
        """Raises InputError if no lesson could run on these data."""

    def bare_panels(self, data: Any) -> list[Panel]:
        """The data alone, to show when nothing can be run on them."""

    def as_code(self, data: Any) -> str:
        """An expression for the take-away script. If it needs more than `pd`, give the source `imports` too."""

    def draw(self, visit: Visit, data: Any) -> None:
        """The Data tab."""
