"""Putting a visit on the stage, and carrying out what the learner does there."""

import hashlib
from typing import Any

from dashboard.lesson import compare, experiments, sharing
from dashboard.lesson.controls import finite
from dashboard.lesson.trials import Run
from dashboard.lesson.visit import Visit
from dashboard.stage import component

MAX_ACTIONS = 100


def show(visit: Visit, run: Run, *, autoplay: bool = False) -> None:
    staged, comparison = compare.staged(visit, run)
    lesson, film, asking = visit.lesson, staged.scene.film, visit.showing.experiment is not None
    state = {
        "name": visit.lesson.slug,
        "visit": visit.token,
        "digest": staged.digest,
        "view": view_name(visit),
        "data": run.data.summary if run.data and staged.scene.uses_data else "",
        "edited": bool(visit.settings.get("points")),
        "sweep": visit.settings[film.sweeps] if film and film.sweeps else None,
        "cue": visit.cue,
        "acknowledged": visit.acknowledged,
        "autoplay": autoplay,
        "present": visit.showing.present if lesson.experiments else None,
        "slide": "run" if not asking else "verdict" if experiments.answered(visit) else "question",
        "comparison": comparison if lesson.compares and lesson.controls else None,
    }
    component.mount(visit.key("stage"), staged.encoded, state, lambda actions: carry_out(visit, actions))
    if visit.sharing:
        visit.sharing = False
        sharing.show(visit, visit.shared_frame)


def view_name(visit: Visit) -> str:
    return hashlib.sha256(repr(visit.view).encode()).hexdigest()[:12]


def carry_out(visit: Visit, actions: object) -> None:
    """The actions come from the browser, so any that makes no sense is dropped."""
    visit.touch()
    for action in actions[-MAX_ACTIONS:] if isinstance(actions, list) else []:
        try:
            if visit.acknowledged < int(action["number"]) < 2**50:
                visit.acknowledged = int(action["number"])
                if action["view"] == view_name(visit):  # or it was aimed at data that have since gone
                    act(visit, action)
        except (KeyError, TypeError, ValueError, OverflowError):
            continue


def act(visit: Visit, action: dict[str, Any]) -> None:
    lesson = visit.lesson
    match action["kind"]:
        case "point" if lesson.source:
            visit.change(lesson.source.edit(visit.settings, visit.upload, action))
        case "restore":
            visit.change({"points": ()})
        case "handle":
            x, y = map(finite, action["at"])
            for panel in visit.run.scene.panels:
                if panel.handle:
                    visit.change(panel.handle.sets(x, y))
        case "pad":
            for panel in visit.run.scene.panels:
                if panel.pad:
                    visit.change({panel.pad.setting: action["strokes"]})
        case "sweep" if (film := visit.run.scene.film) and film.sweeps:
            visit.change({film.sweeps: action["value"]})
        case "present":
            visit.show(present=bool(action["on"]), experiment=None)
        case "click":
            experiments.click(visit, bool(action["forward"]))
        case "unpin":
            visit.show(pinned=None)
        case "share" | "pin":
            film = visit.run.scene.film
            if film and film.sweeps:
                visit.change({film.sweeps: action["value"]})
            if action["kind"] == "pin":
                visit.show(pinned=visit.settings)
            else:
                visit.shared_frame = finite(action["value"]) if film and not film.sweeps else None
                visit.sharing = True
