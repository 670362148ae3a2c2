"""A matrix of weights to set by hand, with a box for each."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.lesson.controls import Grid, Report, bind
from dashboard.lesson.definition import Trial
from dashboard.widgets.compact import cells
from mlalgos import InputError

LIMIT = 999.0


@dataclass(frozen=True)
class Weights(Grid):
    """It keeps the shape of its default."""

    def check(self, value: Any) -> tuple[tuple[float, ...], ...]:
        rows = super().check(value)
        if list(map(len, rows)) != list(map(len, self.default)):
            raise ValueError(value)
        if any(abs(cell) > LIMIT for row in rows for cell in row):
            raise InputError(f"Keep the weights between −{LIMIT:g} and {LIMIT:g}.")
        return rows

    def ends(self) -> list[Any]:
        return [tuple((end,) * len(row) for row in self.default) for end in (-LIMIT, 0.0, LIMIT)]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        rows = [[float(cell) for cell in row] for row in value]
        with st.container(gap="xxsmall"):
            st.markdown(f":small[{self.label}]", help=self.help)
            for i, row in enumerate(rows):
                for j, column in enumerate(cells(len(row))):

                    def report_one(new: float, i: int = i, j: int = j) -> None:
                        rows[i][j] = new
                        report(rows)

                    column.number_input(
                        f"{self.label}. Row {i + 1}, column {j}",
                        value=row[j],
                        step=5.0,
                        format="%g",
                        label_visibility="collapsed",
                        **bind(f"{key}.{i}.{j}", row[j], report_one),
                    )
