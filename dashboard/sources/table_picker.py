"""The Data tab for tables: choose a set, upload a file, pick columns, and type points."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Edit, Sample
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import bind
from dashboard.lesson.display import plain
from dashboard.sources import data_tab
from dashboard.text import subscript

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit
    from dashboard.sources.tables import Tables

MOST_LISTED = 12  # more features than this are neither picked nor typed one by one


def draw(source: Tables, visit: Visit, data: Sample) -> None:
    dataset = source.dataset(visit.settings, visit.upload)
    data_tab.menu(
        visit, "Data set", source.names(), lambda key: {"columns": (), "rows": inf if key == UPLOAD else source.rows}
    )
    choose_columns(source, visit, data, dataset)
    if "positive" in visit.settings and data.classes and len(dataset.table):
        choose_positive(visit, list(dataset.labels[data.target].categories))
    if len(dataset.table) > 3:
        visit.draw_control("rows")
    with st.container(horizontal=True):
        if len(dataset.table) > min(visit.settings["rows"], source.max_rows):
            data_tab.reseed(visit, "New sample")
        if len(data.features) <= MOST_LISTED and st.button("Type points", on_click=visit.touch):
            type_points(visit, data)
    data_tab.uploader(visit, "Your own table: CSV, TSV or xlsx")
    plain(" ".join(dataset.notes), "small")


def choose_columns(source: Tables, visit: Visit, data: Sample, dataset: Dataset) -> None:
    features, target, names, targets = data.features, data.target, list(dataset.table), source.targets(dataset)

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
    elif source.most == source.fewest == 2:
        for j, name in enumerate(features):

            def choose_one(chosen: str, j: int = j) -> None:  # picking the other axis swaps the two
                pair = [chosen, features[j] if chosen == features[1 - j] else features[1 - j]]
                choose_features(pair[::-1] if j else pair)

            others = [name for name in names if name != target]
            st.selectbox(
                f"Feature x{subscript(j + 1)}", others, others.index(name), **bind(f"{key}.x{j}", name, choose_one)
            )
    elif len(features) > MOST_LISTED:
        plain(f"Features: {len(features):,} columns.")
    else:
        others = [name for name in names if name != target]
        binding = bind(f"{key}.x", features, choose_features)
        st.multiselect("Features, x", others, features, max_selections=source.most, wrap=True, **binding)
    if len(targets) > 1:
        st.selectbox(source.target_label, targets, targets.index(target), **bind(f"{key}.y", target, choose_target))


def choose_positive(visit: Visit, classes: list[str]) -> None:
    chosen = classes[min(visit.settings["positive"], len(classes) - 1)]
    key = visit.key(f"positive.{hash(tuple(classes))}")
    binding = bind(key, chosen, lambda name: visit.change({"positive": classes.index(name), "points": ()}))
    st.selectbox("The class with y = 1", classes, classes.index(chosen), filter_mode=None, **binding)


@st.dialog("Type the points", width="medium")
def type_points(visit: Visit, data: Sample) -> None:
    """The drawn rows as a table to edit. It is a form, so that a half-typed row changes nothing."""
    rows = data.drawn.index.tolist()
    key = visit.key(f"typed.{visit.revision}")

    def apply() -> None:
        visit.tell("")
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
        plain(", ".join(f"{k} is {name}" for k, name in enumerate(data.classes)), "small")
        st.data_editor(data.drawn.reset_index(drop=True), num_rows="dynamic", hide_index=True, height=340, key=key)
        if st.form_submit_button("Use these points", on_click=apply, type="primary"):
            if not visit.notice:
                st.rerun()
            plain(visit.notice, "warn")
