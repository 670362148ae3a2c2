"""Lessons with a first part, such as training, which must not be redone for every small change."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dashboard.hosting import turns
from dashboard.hosting.memory import STORE
from dashboard.lesson.definition import Lesson, Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class TwoPartLesson[R](Lesson[R]):
    """`prepare` takes the data and the controls that it names. `run` takes its result, and the other controls."""

    prepare: Callable[..., Any]

    @cached_property
    def named(self) -> Mapping[str, Any]:
        return inspect.signature(self.prepare).parameters

    def preparing(self, settings: Settings) -> dict[str, Any]:
        """The settings that `prepare` takes."""
        return {name: value for name, value in super().arguments(settings).items() if name in self.named}

    def arguments(self, settings: Settings) -> dict[str, Any]:
        return {name: value for name, value in super().arguments(settings).items() if name not in self.named}

    def prepared(self, key: str, data: Callable[[], list[Any]], settings: Settings, owner: str) -> Any:
        """The result of `prepare`: one that was kept, or else a new one."""
        with turns.away_for(owner):
            return STORE.get(key, lambda: self.prepare(*data(), **self.preparing(settings)), owner)


@dataclass(frozen=True, kw_only=True, eq=False)
class SlowLesson[R](TwoPartLesson[R]):
    """Its `prepare` takes too long to do between other visitors' clicks, so it waits its turn.

    If `prepare` has an argument `report`, calling it with the share done and a few words shows progress,
    and lets other visitors have a turn.
    """

    button: str = ""  # if it has a label, changes to the controls of `prepare` wait for it
    quick: Callable[[Settings], bool] = lambda _: False  # settings that need neither the button nor a queue
    held: Sequence[str] = ()  # settings that wait for the button even then

    def waits_for(self, name: str, settings: Settings) -> str:
        if name in self.held:
            return self.button
        slow = name in self.beside or (name in self.named and name in self.in_rail)
        return self.button if slow and not self.quick(settings) else ""

    def prepared(self, key: str, data: Callable[[], list[Any]], settings: Settings, owner: str) -> Any:
        if self.quick(settings):
            return super().prepared(key, data, settings, owner)
        if (found := STORE.look(key, owner)) is not None:
            return found
        lane = turns.PERSONAL if owner else turns.BUNDLED
        with turns.progress() as report, lane.turn(report, unless=lambda: STORE.look(key, owner) is not None):
            arguments = self.preparing(settings) | ({"report": report} if "report" in self.named else {})
            return STORE.get(key, lambda: self.prepare(*data(), **arguments), owner)
