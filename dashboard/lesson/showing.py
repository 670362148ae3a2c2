"""How a lesson is shown, as against what it computes. This travels in the link too."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dashboard.lesson import link
from dashboard.lesson.definition import Lesson, Settings

PRESENT, HIDE, PIN, EXPERIMENT = NAMES = ("present", "hide", "pin", "experiment")


@dataclass(frozen=True)
class Showing:
    present: bool = False
    hidden: tuple[str, ...] = ()  # the names of controls
    pinned: Settings | None = None  # those of a run to compare with
    experiment: int | None = None  # the one that is being asked, counting from 0


def write(lesson: Lesson[Any], showing: Showing) -> dict[str, str]:
    query = {
        PRESENT: "1" * showing.present,
        HIDE: ".".join(showing.hidden),
        EXPERIMENT: "" if showing.experiment is None else str(showing.experiment + 1),
        PIN: "1" * (showing.pinned is not None),
    }
    pinned = link.write(lesson, showing.pinned) if showing.pinned is not None else {}
    return {name: text for name, text in query.items() if text} | {f"{PIN}.{n}": text for n, text in pinned.items()}


def read(lesson: Lesson[Any], query: Mapping[str, str]) -> tuple[Showing, list[str]]:
    """Also returns the names of the parts that could not be read."""
    numbers = [str(k + 1) for k in range(len(lesson.experiments))]
    allowed = {PRESENT: ["0", "1"], PIN: ["0", "1"], EXPERIMENT: numbers}
    damaged = [name for name, texts in allowed.items() if name in query and query[name] not in texts]
    hidden = set(filter(None, query.get(HIDE, "").split(".")))
    damaged += [HIDE] * bool(hidden - set(lesson.in_rail))
    pinned = link.read(lesson, {n.partition(".")[2]: text for n, text in query.items() if n.startswith(f"{PIN}.")})
    showing = Showing(
        query.get(PRESENT) == "1",
        tuple(name for name in lesson.in_rail if name in hidden),
        pinned.settings if query.get(PIN) == "1" else None,
        numbers.index(query[EXPERIMENT]) if query.get(EXPERIMENT) in numbers else None,
    )
    return showing, [*damaged, *(f"{PIN}.{name}" for name in pinned.damaged)]
