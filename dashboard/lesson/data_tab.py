"""The parts that most Data tabs have: a menu of what is on offer, and a place for the learner's own file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import bind
from dashboard.lesson.definition import Settings
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


def menu(visit: Visit, label: str, names: Mapping[str, str], also: Callable[[str], Settings] = lambda _: {}) -> None:
    """Sets `data`, and whatever else `also` changes with it."""
    names = {**names, **({UPLOAD: f"Your file: {visit.upload.name}"} if visit.upload else {})}
    chosen = visit.settings["data"]
    binding = bind(visit.key(f"data.{visit.uploads}"), chosen, lambda key: visit.change({"data": key, **also(key)}))
    st.selectbox(label, list(names), list(names).index(chosen), names.__getitem__, filter_mode=None, **binding)


def reseed(visit: Visit, label: str) -> None:
    st.button(label, on_click=lambda: visit.change({"seed": visit.settings["seed"] + 1}))


def uploader(visit: Visit, label: str) -> None:
    key = visit.key(f"file.{visit.uploads}")
    hint = "It stays in memory for your visit only, and is on offer in every lesson that can use it."
    st.file_uploader(label, key=key, on_change=lambda: take_upload(visit, key), help=hint)


def take_upload(visit: Visit, key: str) -> None:
    if (file := st.session_state[key]) and (source := visit.lesson.source):
        visit.uploads += 1  # a fresh uploader, so that Streamlit lets go of the bytes
        try:
            with st.spinner("Reading your file…"):
                upload = source.read(file.getvalue(), file.name)
        except InputError as error:
            visit.tell(f"{file.name} was not loaded. {error}")
        else:
            visit.change(source.on_upload(), upload=upload)
