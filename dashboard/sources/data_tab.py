"""The parts that most Data tabs have: a menu of what is on offer, and a place for the learner's own file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.hosting import turns
from dashboard.hosting.memory import STORE, parts_of
from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Report, bind
from dashboard.lesson.definition import Settings
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

LONG_MENU = 10


def menu(visit: Visit, label: str, names: Mapping[str, str], also: Callable[[str], Settings] = lambda _: {}) -> None:
    """Sets `data`, and whatever else `also` changes with it."""
    names = {**names, **({UPLOAD: f"Your file: {visit.upload.name}"} if visit.upload else {})}
    chosen = visit.settings["data"]
    binding = bind(visit.key(f"data.{visit.uploads}"), chosen, lambda key: visit.change({"data": key, **also(key)}))
    st.selectbox(label, list(names), list(names).index(chosen), names.__getitem__, filter_mode=None, **binding)


def pick(visit: Visit, label: str, options: list[str], chosen: str, report: Report) -> None:
    """One of some columns or classes. A long list can be searched by typing."""
    search: Any = "fuzzy" if len(options) > LONG_MENU else None  # on a phone, that brings up the keyboard
    binding = bind(visit.key(f"{label}.{hash(tuple(options))}"), chosen, report)
    st.selectbox(label, options, options.index(chosen), filter_mode=search, **binding)


def pick_several(
    visit: Visit, label: str, options: list[str], chosen: list[str], report: Report, most: int | None = None
) -> None:
    binding = bind(visit.key(f"{label}.{hash(tuple(options))}"), chosen, report)
    st.multiselect(label, options, chosen, max_selections=most, placeholder="No columns", wrap=True, **binding)


def reseed(visit: Visit, label: str) -> None:
    st.button(label, on_click=lambda: visit.change({"seed": visit.settings["seed"] + 1}))


def uploader(visit: Visit, label: str) -> None:
    key = visit.key(f"file.{visit.uploads}")
    hint = "It stays in memory for your visit only, and is on offer in every lesson that can use it."
    st.file_uploader(label, key=key, on_change=lambda: take_upload(visit, key), help=hint)


def take_upload(visit: Visit, key: str) -> None:
    if (file := st.session_state[key]) and (source := visit.lesson.source):
        visit.uploads += 1  # a fresh uploader
        try:
            upload = read(file, source.read, source.takes)
        except InputError as error:
            visit.tell(f"{file.name} was not loaded. {error}")
        else:
            visit.change(source.on_upload(), upload=upload)


def read[U: Upload](file: UploadedFile, reader: Callable[[bytes, str], U], slot: str) -> U:
    """A file, read in its turn and within the memory budget. It takes over the room of the last one in its slot."""
    try:
        with turns.progress() as report, turns.READING.turn(report):
            report(0.1, "Reading your file…")
            upload = reader(file.getvalue(), file.name)
            st.session_state[f"lease.{slot}"] = STORE.lease(sum(parts_of(upload).values()), upload.owner)
            return upload
    finally:
        if (context := get_script_run_ctx()) and context.uploaded_file_mgr:
            # Streamlit would keep the bytes of every file until the visit ends.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
