"""Putting a visit on the stage, and carrying out what the learner does there."""

import hashlib
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from dashboard.lesson import link
from dashboard.lesson.controls import finite
from dashboard.lesson.display import plain
from dashboard.lesson.trials import Run
from dashboard.lesson.visit import Visit
from dashboard.stage import component

MAX_ACTIONS = 100


def show(visit: Visit, run: Run, *, autoplay: bool = False) -> None:
    film = run.scene.film
    state = {
        "name": visit.lesson.slug,
        "digest": run.digest,
        "view": view_name(visit),
        "data": run.data.summary if run.data and run.scene.uses_data else "",
        "edited": bool(visit.settings.get("points")),
        "sweep": visit.settings[film.sweeps] if film and film.sweeps else None,
        "cue": visit.cue,
        "acknowledged": visit.acknowledged,
        "autoplay": autoplay,
    }
    component.mount(visit.key("stage"), run.encoded, state, lambda actions: carry_out(visit, actions))
    if visit.link_to_show is not None:
        query, visit.link_to_show = visit.link_to_show, None
        show_link(visit, query)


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
        case "share":
            film, frame = visit.run.scene.film, action["value"]
            if film and film.sweeps:
                visit.change({film.sweeps: frame})
            visit.link_to_show = link.write(lesson, visit.settings, finite(frame) if film and not film.sweeps else None)


@st.dialog("A link to exactly this", width="medium")
def show_link(visit: Visit, query: dict[str, str]) -> None:
    address = st.context.url or ""
    st.code(f"{address}?{urlencode(query)}" if query else address, language=None, wrap_lines=True)
    plain("It holds the settings, the sample, the frame and any points that you drew.", "small")
    if visit.lesson.source and visit.lesson.source.personal(visit.settings):
        plain(
            "Your file and your edits to it do not travel with the link. Others will see the usual data.",
            "warn",
        )
