"""The Data tab for tables: choose a set, upload a file, pick columns, and type points."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.intake import datasets
from dashboard.intake.datasets import UPLOAD
from dashboard.intake.sample import Edit, Sample
from dashboard.lesson.controls import bind
from dashboard.lesson.display import plain
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.table_source import Tables
    from dashboard.lesson.visit import Visit


def draw(source: Tables, visit: Visit, data: Sample) -> None:
    dataset = source.dataset(visit.settings, visit.upload)
    choose_dataset(source, visit)
    choose_columns(source, visit, data, list(dataset.table))
    if len(dataset.table) > 3:
        visit.draw_control("rows")
    with st.container(horizontal=True):
        if len(dataset.table) > min(visit.settings["rows"], source.max_rows):
            st.button("New sample", on_click=lambda: visit.change({"seed": visit.settings["seed"] + 1}))
        typing = st.popover("Type points", key=visit.key("typing"), on_change=visit.touch)
        if typing.open:
            with typing:
                type_points(visit, data)
    key = visit.key(f"file.{visit.uploads}")
    st.file_uploader(
        "Your own table: CSV, TSV or xlsx",
        key=key,
        on_change=lambda: take_upload(visit, key),
        help="It stays in memory for your visit only, and is on offer in every lesson.",
    )
    plain(" ".join(dataset.notes), "small")


def choose_dataset(source: Tables, visit: Visit) -> None:
    names = {key: datasets.NAMES[key] for key in source.controls[0].ends() if key != UPLOAD}
    if visit.upload:
        names[UPLOAD] = f"Your file: {visit.upload.name}"
    chosen = visit.settings["data"]

    def choose(key: str) -> None:
        visit.change({"data": key, "columns": (), "rows": source.rows if key == "ames" else inf})

    binding = bind(visit.key(f"data.{visit.uploads}"), chosen, choose)
    st.selectbox("Data set", list(names), list(names).index(chosen), names.__getitem__, filter_mode=None, **binding)


def choose_columns(source: Tables, visit: Visit, data: Sample, names: list[str]) -> None:
    features, target = data.features, data.target

    def choose_features(chosen: list[str]) -> None:
        if len(chosen) < source.fewest:
            visit.tell(f"This lesson needs at least {source.fewest} of the columns as features. Add one first.")
        else:  # picking the target as the feature swaps the two
            visit.change({"columns": (*chosen, features[0] if target in chosen else target)})

    def choose_target(chosen: str) -> None:
        visit.change({"columns": (*(target if name == chosen else name for name in features), chosen)})

    key = visit.key(f"{visit.settings['data']}.{visit.uploads}")
    if source.most == 1:
        binding = bind(f"{key}.x", features[0], lambda chosen: choose_features([chosen]))
        st.selectbox("Feature, x", names, names.index(features[0]), **binding)
    else:
        others = [name for name in names if name != target]
        binding = bind(f"{key}.x", features, choose_features)
        st.multiselect("Features, x", others, features, max_selections=source.most, wrap=True, **binding)
    st.selectbox("Target, y", names, names.index(target), **bind(f"{key}.y", target, choose_target))


def take_upload(visit: Visit, key: str) -> None:
    if file := st.session_state[key]:
        visit.uploads += 1  # a fresh uploader, so that Streamlit lets go of the bytes
        try:
            with st.spinner("Reading your file…"):
                dataset = datasets.uploaded(file.getvalue(), file.name)
        except InputError as error:
            visit.tell(f"{file.name} was not loaded. {error}")
        else:
            visit.change({"data": UPLOAD, "columns": (), "rows": inf}, upload=dataset)


def type_points(visit: Visit, data: Sample) -> None:
    """The drawn rows as a table to edit. It is a form, so that a half-typed row changes nothing."""
    rows = data.drawn.index.tolist()
    key = visit.key(f"typed.{visit.revision}")

    def apply() -> None:
        typed = st.session_state[key]
        changed = {rows[int(i)]: {**data.drawn.iloc[int(i)], **cells} for i, cells in typed["edited_rows"].items()}
        changed |= {min([0, *rows]) - k: cells for k, cells in enumerate(typed["added_rows"], 1) if cells}
        values: dict[int, Any] = {row: tuple(cells.get(name) for name in data.table) for row, cells in changed.items()}
        edits: list[Edit] = [(row, at) for row, at in values.items() if None not in at]
        removed = [(rows[i], None) for i in typed["deleted_rows"]]
        if len(edits) < len(values):
            visit.tell("Every row needs a number in every column. Fill the gaps, or delete those rows.")
        else:
            visit.change({"points": (*visit.settings["points"], *edits, *removed)})

    with st.form(visit.key("form"), border=False):
        st.data_editor(data.drawn.reset_index(drop=True), num_rows="dynamic", hide_index=True, height=280, key=key)
        st.form_submit_button("Use these points", on_click=apply, type="primary")
