"""Page set-up, the menu, and the ways from one lesson to another.

On a cold server Streamlit answers the first deep link by running that file in pages/ instead of
app.py. Every page therefore ends by calling `main` too, and its URL is its file name less the number.
"""

import gc
from functools import cache, partial
from pathlib import Path
from threading import Thread

import streamlit as st
from threadpoolctl import threadpool_limits

from dashboard import course
from dashboard.hosting import memory, turns
from dashboard.lesson import frame, trials
from dashboard.lesson.slow import SlowLesson

STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"
ICON = Path(__file__).with_name("icon.svg").read_text(encoding="utf-8")


def main() -> None:
    set_up_the_process()
    with turns.quick():
        st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state="collapsed")
        st.html(STYLE)
        menu = {"": [st.Page(course.entries()[0].module.home, title="Home", default=True)]}
        for chapter, members in course.chapters().items():
            menu[f"{chapter.number} {chapter.in_menu}"] = [page(entry) for entry in members]
        st.navigation(menu, position="top").run()


@cache
def set_up_the_process() -> None:
    threadpool_limits(1)  # visitors already run side by side, and more threads under each would only fight
    memory.share_one_heap()
    course.entries()
    gc.freeze()  # what has been imported stays for good, so the collector need not keep looking through it
    gc.set_threshold(10_000, 5, 10)  # a full collection holds up every visitor, so make them rarer
    Thread(target=train_ahead, daemon=True).start()


def train_ahead() -> None:
    """The runs that slow lessons open on, made while nobody is waiting for anything else."""
    for entry in course.lessons():
        if isinstance(entry.lesson, SlowLesson):
            turns.stand_aside(60)
            trials.run(entry.lesson, entry.lesson.defaults)


def page(entry: course.Entry) -> "st.Page":
    return st.Page(partial(show, entry), title=entry.label, url_path=entry.lesson.slug)


def show(entry: course.Entry) -> None:
    frame.show(entry.lesson, entry.number)
    lessons = course.lessons()
    here = lessons.index(entry)
    with st.container(horizontal=True, horizontal_alignment="distribute", key="neighbours"):
        if here > 0:
            st.page_link(page(lessons[here - 1]), label=f"← Previous: {lessons[here - 1].lesson.title}")
        if here + 1 < len(lessons):
            st.page_link(page(lessons[here + 1]), label=f"Next: {lessons[here + 1].lesson.title} →")


def course_map() -> None:
    """Every lesson, week by week, with the question that it answers."""
    for chapter, members in course.chapters().items():
        st.subheader(f"{chapter.weeks} · {chapter.title}", anchor=False)
        with st.container(horizontal=True, key=f"chapter-{chapter.number}"):
            for entry in members:
                st.page_link(page(entry), label=f"**{entry.label}** {entry.lesson.question}")
