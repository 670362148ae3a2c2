"""A choice whose options are all in view, each with a line about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.lesson.controls import Choice, Report, bind
from dashboard.lesson.definition import Trial


@dataclass(frozen=True)
class Listed(Choice):
    captions: Sequence[str]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        names, shared = list(self.options), {"help": self.help, **bind(key, value, report)}
        # Streamlit's own captions are too faint to read on a projector.
        shown = {
            name: f"**{self.options[name]}**  \n:small[{line}]" for name, line in zip(names, self.captions, strict=True)
        }
        st.radio(self.label, names, names.index(value), shown.__getitem__, **shared)
