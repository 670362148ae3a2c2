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
        st.radio(self.label, names, names.index(value), self.options.__getitem__, captions=self.captions, **shared)
