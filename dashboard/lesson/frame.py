"""The layout of every lesson: its words, the stage beside the controls, and the details below."""

from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from dashboard.lesson import details, experiments, staging, trials
from dashboard.lesson.definition import Lesson, Trial
from dashboard.lesson.display import plain
from dashboard.lesson.visit import Visit

RAIL_PIXELS = 280
ROW = "rail.row"  # the free cells of the row of controls that is being drawn
PRESENTER = f"<style>{Path(__file__).with_name('presenter.css').read_text(encoding='utf-8')}</style>"


def show(lesson: Lesson[Any], number: str) -> None:
    visit = Visit.to(lesson)
    heading(lesson, number)
    with st.container(horizontal=True, gap="medium", key="workspace"):
        stage, rail = st.container(), st.container(width=RAIL_PIXELS, key="rail")
    with stage:
        run = compute(visit)
        staging.show(visit, run)
    trial = None if run.problem else run.trial(visit.settings, visit.upload)

    source = lesson.source
    contents = {
        "Settings": lambda: controls(visit, trial, run.scene.uses_data),
        "Experiments": (lambda: experiments.draw(visit)) if lesson.experiments else None,
        "Data": (lambda: source.draw(visit, run.data)) if source else None,
    }
    with rail:
        with st.container():  # always there, so that a notice does not rebuild the tabs below it
            plain(visit.notice, "warn")
        if not visit.showing.present:
            tabs(visit, "rail", contents)
        elif visit.showing.experiment is None:
            controls(visit, trial, run.scene.uses_data)
        else:
            experiments.draw(visit)
    if visit.showing.present:
        st.html(PRESENTER)
    elif trial:
        if lesson.extra:
            lesson.extra(trial)
        tabs(
            visit,
            "details",
            {
                "The maths": (lambda: details.maths(lesson, trial)) if lesson.maths else None,
                "The code": (lambda: details.code(lesson, trial)) if lesson.code else None,
                "Take it away": (lambda: details.take_away(lesson, trial)) if lesson.numbers else None,
            },
        )


def showcase(lesson: Lesson[Any]) -> None:
    """Only the words and the stage, playing by itself."""
    visit = Visit.to(lesson)
    heading(lesson)
    with st.container(key="home"):
        staging.show(visit, compute(visit), autoplay=True)
        plain(visit.notice, "warn")


def compute(visit: Visit) -> trials.Run:
    with st.container(key="progress"):
        if visit.showing.pinned is not None:
            trials.run(visit.lesson, visit.showing.pinned, visit.upload)  # here, where its progress is shown
        return visit.run


def heading(lesson: Lesson[Any], number: str = "") -> None:
    numbered = f"<span>{number}</span> " if number else ""
    st.html(
        f'<div class="lesson-head"><h1>{numbered}{escape(lesson.title)}</h1>'
        f'<p class="question">{escape(lesson.question)}</p><p class="intro">{escape(lesson.intro)}</p></div>'
    )


def tabs(visit: Visit, name: str, contents: Mapping[str, Callable[[], None] | None]) -> None:
    """Only the open tab is drawn."""
    drawn = {label: draw for label, draw in contents.items() if draw}
    if drawn:
        for tab, draw in zip(
            st.tabs(list(drawn), key=visit.key(name), on_change=visit.touch), drawn.values(), strict=True
        ):
            if tab.open:
                with tab:
                    draw()


def controls(visit: Visit, trial: Trial[Any] | None, uses_data: bool) -> None:
    lesson = visit.lesson
    defaults = {name: lesson.defaults[name] for name in lesson.in_rail if name not in visit.showing.hidden}
    st.session_state[ROW] = []
    for name in defaults:
        if uses_data or name not in lesson.beside:
            visit.draw_control(name, trial)
    drafted = {**visit.settings, **visit.draft}
    if waiting := [name for name in visit.draft if lesson.every_control[name].when(drafted)]:
        label = lesson.waits_for(waiting[0], drafted) or "Apply"
        st.button(label, on_click=lambda: visit.change(visit.draft), type="primary", width="stretch")
    elif not visit.showing.present and any(visit.settings[name] != default for name, default in defaults.items()):
        st.button(
            "Reset the settings",
            on_click=visit.change,
            args=(defaults,),
            type="tertiary",
            icon=":material/restart_alt:",
        )
