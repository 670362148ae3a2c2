"""Settings whose only widget is a button."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.lesson.controls import Numbers, Report, Seed
from dashboard.lesson.definition import Trial


@dataclass(frozen=True)
class Again(Seed):
    """Counts the presses, so that each one gives a new random draw."""

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        press: dict[str, Any] = {"on_click": report, "args": ((value + 1) % 10**9,)}
        st.button(self.label, key=key, icon=":material/casino:", width="stretch", **press)


@dataclass(frozen=True)
class Placed(Numbers):
    """Places that are set on the stage. The button forgets them."""

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        st.button(self.label, key=key, icon=":material/casino:", width="stretch", on_click=report, args=((),))
