"""Pin and compare: the present run with a pinned one drawn into it, and their difference in words."""

from dataclasses import replace
from typing import Any

from dashboard.charts.overlay import overlaid
from dashboard.hosting.memory import STORE
from dashboard.lesson import trials
from dashboard.lesson.definition import Lesson, Settings
from dashboard.lesson.trials import Run, Staged
from dashboard.lesson.visit import Visit
from dashboard.stage import Scene
from dashboard.stage.still import frame_of
from dashboard.text import number

MOST_NAMED = 3


def staged(visit: Visit, run: Run) -> tuple[Staged, str]:
    """What to draw, and what to say about the pinned run if there is one."""
    if (pinned := visit.showing.pinned) is None:
        return run.staged, ""
    if pinned == visit.settings:
        return run.staged, "This run is pinned. Change one thing, and it will stay on the charts, pale."
    earlier = trials.run(visit.lesson, pinned, visit.upload)

    def frame(scene: Scene, settings: Settings) -> int:
        return frame_of(scene.film, settings[scene.film.sweeps] if scene.film and scene.film.sweeps else None)

    now, then = frame(run.scene, visit.settings), frame(earlier.scene, pinned)
    key = f"compare {run.key} {now} {earlier.key} {then}"

    def draw() -> Staged:
        return Staged(replace(run.scene, panels=overlaid(run.scene.panels, now, earlier.scene.panels, then)), key)

    words = f"Pinned (pale) → now. {changes(visit.lesson, pinned, visit.settings)} {effects(earlier, run)}"
    return STORE.get(key, draw, run.owner or earlier.owner), words.strip()


def listed(parts: list[str]) -> str:
    more = f", and {len(parts) - MOST_NAMED} more" * (len(parts) > MOST_NAMED)
    return f"{', '.join(parts[:MOST_NAMED])}{more}."


def changes(lesson: Lesson[Any], before: Settings, after: Settings) -> str:
    parts = []
    for name, control in lesson.every_control.items():
        if before[name] != after[name]:
            old, new = control.describe(before[name]), control.describe(after[name])
            parts.append(f"{control.label}: {old} → {new}" if old and new else f"{control.label} changed")
    return listed(parts)


def effects(before: Run, after: Run) -> str:
    """The first few of the lesson's numbers that differ."""
    if before.problem or after.problem or not after.lesson.numbers or before.key == after.key:
        return ""
    old, new = ({name: number(v) for name, v in after.lesson.numbers(run.result).items()} for run in (before, after))
    parts = [f"{name} {old[name]} → {text}" for name, text in new.items() if old.get(name, text) != text]
    return f"Result: {listed(parts[:MOST_NAMED])}" if parts else ""
