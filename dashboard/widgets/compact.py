"""Controls that share a row, for a lesson with more settings than the rail has room for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.lesson.controls import Choice, Control, Report, Slider, bind
from dashboard.lesson.definition import Trial
from dashboard.lesson.frame import RAIL_PIXELS, ROW
from mlalgos import InputError


def cells(count: int) -> list[DeltaGenerator]:
    """Equal cells side by side. Streamlit's columns would refuse to be so narrow."""
    row = st.container(horizontal=True, gap="xxsmall", wrap=False)
    return [row.container(width=(RAIL_PIXELS - 4 * (count - 1)) // count) for _ in range(count)]


@dataclass(frozen=True, kw_only=True)
class Cell(Control):
    """The first control of a row says how many cells it has, and those after it fill the rest."""

    row: int = 0

    def cell(self) -> DeltaGenerator:
        if self.row:
            st.session_state[ROW] = cells(self.row)
        free = st.session_state.get(ROW)
        return free.pop(0) if free else st.container()

    def menu(self, key: str, value: Any, report: Report, options: Sequence[Any], name: Callable[[Any], str]) -> None:
        shared = {"filter_mode": None, "help": self.help, **bind(key, value, report)}
        self.cell().selectbox(self.label, options, options.index(value), name, **shared)


@dataclass(frozen=True)
class NumberMenu(Cell, Slider):
    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        self.menu(key, value, report, self.values, self.describe)


@dataclass(frozen=True)
class Menu(Cell, Choice):
    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        self.menu(key, value, report, list(self.options), self.options.__getitem__)


@dataclass(frozen=True)
class Duration(NumberMenu):
    """How long to train, with a button that goes on to the next length."""

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        super().draw(key, value, report, trial)
        longer = next((option for option in self.values if option > value), value)
        st.button(
            "Train for longer",
            on_click=lambda: report(longer, now=True),
            disabled=longer == value,
            icon=":material/fast_forward:",
            width="stretch",
        )


@dataclass(frozen=True)
class Several(Control):
    """One or more of some named options, kept in their order."""

    options: Mapping[str, str]

    def check(self, value: Any) -> tuple[str, ...]:
        if not set(value) <= set(self.options):
            raise ValueError(value)
        if not value:
            raise InputError(f"{self.label}: keep at least one.")
        return tuple(name for name in self.options if name in value)

    def parse(self, text: str) -> tuple[str, ...]:
        return self.check(text.split("_"))

    def spell(self, value: tuple[str, ...]) -> str:
        return "_".join(value)

    def ends(self) -> list[Any]:
        return [tuple(self.options)[-1:], tuple(self.options)]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        shared = {"format_func": self.options.__getitem__, "help": self.help, **bind(key, list(value), report)}
        st.pills(self.label, list(self.options), selection_mode="multi", default=list(value), wrap=True, **shared)


@dataclass(frozen=True)
class Layers(Control):
    """The sizes of a network's hidden layers: a menu for each, and a spare one that adds a layer."""

    deepest: int = 4
    widest: int = 8

    def check(self, value: Any) -> tuple[int, ...]:
        sizes = tuple(size for size in map(int, value) if size)
        if len(sizes) > self.deepest or not all(0 < size <= self.widest for size in sizes):
            raise ValueError(value)
        return sizes

    def parse(self, text: str) -> tuple[int, ...]:
        return self.check(text.split("_"))

    def spell(self, value: tuple[int, ...]) -> str:
        return "_".join(map(str, value)) or "0"

    def ends(self) -> list[Any]:
        return [(), (1,), (self.widest,) * self.deepest]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        sizes = [*value, *[0] * (self.deepest - len(value))]
        with st.container(gap="xxsmall"):
            st.markdown(f":small[{self.label}]", help=self.help)
            for k, column in enumerate(cells(self.deepest)):

                def resize(size: int, k: int = k) -> None:
                    report([*sizes[:k], size, *sizes[k + 1 :]])

                column.selectbox(
                    f"Units in hidden layer {k + 1}",
                    range(self.widest + 1),
                    sizes[k],
                    lambda size: str(size or "–"),
                    filter_mode=None,
                    disabled=k > len(value),
                    label_visibility="collapsed",
                    **bind(f"{key}.{k}", sizes[k], resize),
                )
