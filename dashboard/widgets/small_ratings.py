"""The controls of a small table of ratings: a ring picks a cell, and a row of buttons rates it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.lesson.controls import Control, Report, bind
from dashboard.lesson.definition import Trial

MARKS = "x012345"  # x is a gap


@dataclass(frozen=True)
class Ratings(Control):
    """A mark for each cell, with _ between rows, as in 5x_40. `chosen` gives a row, a column and their names."""

    chosen: Callable[[Trial[Any]], tuple[int, int, str]]

    def check(self, value: Any) -> str:
        shape = [len(row) for row in self.default.split("_")]
        if [len(row) for row in value.split("_")] != shape or set(value) - {*MARKS, "_"}:
            raise ValueError(value)
        return value

    def ends(self) -> list[Any]:
        filled = [self.default.translate(str.maketrans(MARKS, mark * len(MARKS))) for mark in "x05"]
        return [*filled, "5" + filled[0][1:]]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial is None:
            return
        row, column, name = self.chosen(trial)
        at = row * (value.index("_") + 1) + column
        binding = bind(f"{key}.{at}", value[at], lambda mark: report(value[:at] + mark + value[at + 1 :]))
        spelt: dict[str, Any] = {
            "format_func": lambda mark: mark.replace("x", "?"),
            "required": True,
            "width": "stretch",
        }
        st.segmented_control(name, list(MARKS), default=value[at], **spelt, **binding)
