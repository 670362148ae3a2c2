"""Under the doctor's stage: what was done with each column, and predictions for a second file."""

from dataclasses import dataclass
from html import escape

import pandas as pd
import streamlit as st

from dashboard.hosting.memory import STORE
from dashboard.intake import read_table
from dashboard.intake.upload import Upload
from dashboard.lesson.details import as_csv
from dashboard.lesson.display import plain
from dashboard.sources import data_tab
from dashboard.text import count
from mlalgos import InputError
from mlalgos.doctor import Checkup

KEPT = "model_doctor.second"


@dataclass(frozen=True, eq=False)
class SecondFile(Upload):
    table: pd.DataFrame


def with_columns(table: pd.DataFrame, new: dict[str, object]) -> pd.DataFrame:
    """New columns in front, under names that the table does not use already."""
    front = {}
    for name, values in new.items():
        while name in table:
            name += " (new)"
        front[name] = values
    return pd.concat([pd.DataFrame(front, table.index), table], axis=1)


def predict_file(checkup: Checkup, target: str, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    values, notes = checkup.predict(table)
    more = [f"And {count(len(notes) - 5, 'more column')} like these."] * (len(notes) > 5)
    said = " ".join([*table.attrs.get("notes", ()), *notes[:5], *more])
    return with_columns(table, {f"Predicted {target}": values}), said


def draw(checkup: Checkup, target: str) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        plain("What was done with each column", "strong")
        plain(f"{checkup.target.reason} {checkup.target.left_out}", "small")
        alone = {leak.column: f"Warning: alone it scores {leak.score:.3f}. " for leak in checkup.leaks}
        rows = [(c.name, c.kind, alone.get(c.name, "") + c.action) for c in checkup.treatment.columns]
        # Not a data frame, which would cut the sentences short.
        lines = (
            f'<p class="plain"><b>{escape(name)}</b> ({kind}). {escape(action)}</p>' for name, kind, action in rows
        )
        st.html(f'<div class="listing" tabindex="0" role="group" aria-label="The columns">{"".join(lines)}</div>')
    with right:
        plain("Predictions for a second file", "strong")
        second_file(checkup, target)


def second_file(checkup: Checkup, target: str) -> None:
    key = f"{KEPT}.{st.session_state.get(f'{KEPT}.uploads', 0)}"
    st.file_uploader("New rows, with the same columns. The target may be missing.", key=key, on_change=take, args=[key])
    plain(st.session_state.pop(f"{KEPT}.refusal", ""), "warn")
    if (second := st.session_state.get(KEPT)) is None:
        return
    try:
        with st.spinner("Predicting…"):
            # The check-up is kept beside its predictions, so that no later one can come to have its id.
            _, predicted, notes = STORE.get(
                f"predictions {id(checkup)}",
                lambda: (checkup, *predict_file(checkup, target, second.table)),
                second.owner,
            )
    except InputError as error:
        plain(f"No predictions for {second.name}. {error}", "warn")
    else:
        plain(notes, "warn")
        plain(f"{second.name}: {count(len(predicted), 'row')} predicted.", "good")
        st.dataframe(predicted.iloc[:4, :30], hide_index=True)
        st.download_button(
            "Predictions as CSV", lambda: as_csv(predicted), "predictions.csv", "text/csv", on_click="ignore"
        )


def read_second(data: bytes, name: str) -> SecondFile:
    return SecondFile(KEPT, name, read_table(data, name))


def take(key: str) -> None:
    if file := st.session_state[key]:
        # A fresh uploader.
        st.session_state[f"{KEPT}.uploads"] = st.session_state.get(f"{KEPT}.uploads", 0) + 1
        try:
            st.session_state[KEPT] = data_tab.read(file, read_second, KEPT)
        except InputError as error:
            st.session_state[f"{KEPT}.refusal"] = f"{file.name} was not loaded. {error}"
