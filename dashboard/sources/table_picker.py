"""The parts of the Data tab for tables: picking columns and a class, and typing points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.intake.sample import Edit, Sample
from dashboard.lesson.controls import Slider
from dashboard.lesson.display import plain
from dashboard.sources import data_tab
from dashboard.text import subscript

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit
    from dashboard.sources.tables import Tables

MOST_LISTED = 12  # more features than this are neither picked nor typed one by one
TARGET_LABEL = "Target, y"
POSITIVE = Slider("positive", "The class with y = 1", 0, range(MAX_CLASSES))  # its place in the menu of classes


def choose_columns(source: Tables, visit: Visit, data: Sample, dataset: Dataset) -> None:
    features, target, targets = data.features, data.target, source.targets(dataset)
    others = [name for name in dataset.columns if name != target]

    def choose_features(chosen: list[str]) -> None:
        if len(chosen) < source.fewest:
            visit.tell(f"This lesson needs at least {source.fewest} of the columns as features. Add one first.")
        else:
            visit.change({"columns": (*chosen, target)})

    def pick(label: str, options: list[str], old: str) -> None:
        data_tab.pick(
            visit, label, options, old, lambda new: visit.change({"columns": swapped([*features, target], old, new)})
        )

    if source.most == 1:
        pick("Feature, x", list(dataset.columns) if features[0] in targets else others, features[0])
    elif source.most == source.fewest == 2:
        for j, name in enumerate(features, 1):
            pick(f"Feature x{subscript(j)}", others, name)
    elif len(features) > MOST_LISTED:
        plain(f"Features: {len(features):,} columns.")
    else:
        data_tab.pick_several(visit, "Features, x", others, features, choose_features, source.most)
    if len(targets) > 1:
        pick(source.target_label, targets, target)


def swapped(chosen: Sequence[Any], old: Any, new: Any) -> list[Any]:
    """With one choice changed. Picking a column that is in use already swaps the two."""
    return [{old: new, new: old}.get(each, each) for each in chosen]


def choose_positive(visit: Visit, classes: list[str]) -> None:
    """Edited points are dropped, since their y would no longer mean the same."""
    dropped = {"points": ()} if "points" in visit.settings else {}
    chosen = classes[min(visit.settings["positive"], len(classes) - 1)]
    data_tab.pick(
        visit, POSITIVE.label, classes, chosen, lambda name: visit.change({"positive": classes.index(name), **dropped})
    )


@st.dialog("Type the points", width="medium")
def type_points(visit: Visit, table: pd.DataFrame, classes: Sequence[str]) -> None:
    """A table to edit. It is a form, so that a half-typed row changes nothing."""
    rows = table.index.tolist()
    key = visit.key(f"typed.{visit.revision}")

    def apply() -> None:
        visit.tell("")
        typed = st.session_state[key]
        changed = {rows[int(i)]: {**table.iloc[int(i)], **cells} for i, cells in typed["edited_rows"].items()}
        changed |= {min([0, *rows]) - k: cells for k, cells in enumerate(typed["added_rows"], 1) if cells}
        values: dict[int, Any] = {row: tuple(cells.get(name) for name in table) for row, cells in changed.items()}
        edits: list[Edit] = [(row, at) for row, at in values.items() if None not in at]
        removed = [(rows[i], None) for i in typed["deleted_rows"]]
        if len(edits) < len(values):
            visit.tell("Every row needs a number in every column. Fill the gaps, or delete those rows.")
        else:
            visit.change({"points": (*visit.settings["points"], *edits, *removed)})

    with st.form(visit.key("form"), border=False):
        plain(", ".join(f"{k} is {name}" for k, name in enumerate(classes)), "small")
        st.data_editor(table.reset_index(drop=True), num_rows="dynamic", hide_index=True, height=340, key=key)
        if st.form_submit_button("Use these points", on_click=apply, type="primary"):
            if not visit.notice:
                st.rerun()
            plain(visit.notice, "warn")
