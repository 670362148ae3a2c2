"""Settings to and from the query of a link. Only what differs from the defaults is written."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dashboard.lesson.controls import finite, spell
from dashboard.lesson.definition import Lesson, Settings

FRAME = "frame"


class Opened(NamedTuple):
    settings: Settings
    frame: float | None
    damaged: list[str]


def write(lesson: Lesson[Any], settings: Settings, frame: float | None = None) -> dict[str, str]:
    private = lesson.source.private(settings) if lesson.source else ()
    query = {
        name: control.spell(settings[name])
        for name, control in lesson.every_control.items()
        if settings[name] != control.default and name not in private
    }
    return query if frame is None else {**query, FRAME: spell(frame)}


def read(lesson: Lesson[Any], query: Mapping[str, str]) -> Opened:
    """A value that cannot be read keeps its default. Names that are not ours are ignored."""
    settings, frame, damaged = dict(lesson.defaults), None, []
    for name, text in query.items():
        try:
            if name in settings:
                settings[name] = lesson.every_control[name].parse(text)
            elif name == FRAME:
                frame = finite(text)
        except ValueError:
            damaged.append(name)
    return Opened(settings, frame, damaged)
