"""Under the stage: the maths, the code that ran, and the things to take away."""

import inspect
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.lesson import script
from dashboard.lesson.definition import Lesson, Trial
from dashboard.lesson.display import paragraph, plain
from dashboard.text import for_spreadsheet

source = cache(inspect.getsource)


def maths(lesson: Lesson[Any], trial: Trial[Any]) -> None:
    assert lesson.maths is not None
    # One element, since each costs the server time at every click. Markdown leaves a paragraph of HTML alone.
    blocks = []
    for formula in lesson.maths(trial):
        typeset = f"$$\n{' '.join(formula.tex.split())}\n$$"
        blocks += [paragraph(formula.heading, "strong"), typeset, paragraph(formula.symbols, "small")]
    blocks += [paragraph(f"Easy to get wrong. {lesson.slip}", "warn")] * bool(lesson.slip)
    st.markdown("\n\n".join(['<div class="maths">', *blocks, "</div>"]), unsafe_allow_html=True)


def code(lesson: Lesson[Any], trial: Trial[Any]) -> None:
    assert lesson.code is not None
    plain("From mlalgos, read from the very functions that made the charts", "strong")
    st.code("\n\n".join(source(function) for function in lesson.code(trial)))
    plain("How this lesson calls them", "strong")
    st.code(script.run_source(lesson))


def take_away(lesson: Lesson[Any], trial: Trial[Any]) -> None:
    assert lesson.numbers is not None
    with st.container(horizontal=True):
        python = f"{lesson.slug}_lesson.py"
        st.download_button(
            "Python script",
            lambda: script.take_away(lesson, trial),
            python,
            "text/x-python",
            on_click="ignore",
        )
        if table := lesson.table:
            results = f"{lesson.slug}.csv"
            st.download_button("Results as CSV", lambda: as_csv(table(trial)), results, "text/csv", on_click="ignore")
    plain(
        "The PNG button under the charts saves them as they stand. The script holds your settings and data, and prints:"
    )
    st.code(
        "\n".join(f"{name}: {value:.6g}" for name, value in lesson.numbers(trial.result).items()),
        language=None,
    )


def as_csv(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel garbles θ."""
    safe = table.map(for_spreadsheet).rename(columns=for_spreadsheet)
    return safe.to_csv(index=False).encode("utf-8-sig")
