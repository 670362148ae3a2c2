"""The kinds of setting. Each knows its limits, its spelling in a link, and its widget.

Values are small and hashable. Whatever comes from a link or from the browser goes through `check`
or `parse`, which raise ValueError.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import floor, inf, log10
from typing import Any, ClassVar

import streamlit as st

from dashboard.intake.limits import LARGEST
from dashboard.lesson.definition import Settings, Trial
from dashboard.lesson.display import plain
from dashboard.text import for_markdown, number
from mlalgos import InputError

type Report = Callable[..., None]  # takes the new value, and `now=True` if it must not wait for a button


def bind(key: str, shown: Any, report: Report) -> dict[str, Any]:
    """Arguments that keep a widget showing a value which it does not own, and report its changes."""
    if key not in st.session_state or st.session_state[key] != shown:  # otherwise the learner may be moving it
        st.session_state[key] = shown
    return {"key": key, "on_change": lambda: report(st.session_state[key])}


def finite(value: Any) -> float:
    if not abs(result := float(value)) <= LARGEST:
        raise InputError(f"A number must be between −{number(LARGEST)} and {number(LARGEST)}.")
    return result


def spell(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0").replace("e+", "e")


def log_steps(low: float, high: float, digits: Sequence[float] = (1, 2, 3, 5)) -> list[float]:
    """Round values for a log slider: 0.1, 0.2, 0.3, 0.5, 1, …"""
    exponents = range(floor(log10(low)), floor(log10(high)) + 1)
    return [value for e in exponents for digit in digits if low <= (value := float(f"{digit}e{e}")) <= high]


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    default: Any
    _: KW_ONLY
    help: str | None = None
    when: Callable[[Settings], bool] = lambda _: True  # shown only when this holds
    reaches_run: ClassVar[bool] = True
    follows_data: ClassVar[bool] = False  # means nothing on other columns, so is reset with them

    def check(self, value: Any) -> Any:
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        return self.check(text)

    def spell(self, value: Any) -> str:
        return str(value)

    def describe(self, value: Any) -> str:
        """The value in a word or two, or nothing if it takes more."""
        return text.replace("_", ", ") if len(text := self.spell(value)) <= 20 else ""

    @property
    def has_widget(self) -> bool:
        return type(self).draw is not Control.draw

    def ends(self) -> list[Any]:
        """The most extreme values, for the tests to try."""
        return []

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        """A control with no widget is set from the stage."""


@dataclass(frozen=True)
class Slider(Control):
    """One of a row of numbers. Infinity is shown as "all"."""

    values: Sequence[float]

    def __post_init__(self) -> None:
        object.__setattr__(self, "default", self.check(self.default))  # or 1 and 1.0 would be cached as two runs

    def check(self, value: Any) -> float:
        return self.values[self.values.index(inf if value == "all" else float(value))]

    def spell(self, value: float) -> str:
        return "all" if value == inf else spell(value)

    def describe(self, value: float) -> str:
        return "all" if value == inf else number(value)

    def ends(self) -> list[Any]:
        return [self.values[0], self.values[-1]]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        st.select_slider(
            self.label,
            self.values,
            value,
            format_func=self.describe,
            help=self.help,
            **bind(key, value, report),
        )


@dataclass(frozen=True)
class Sweep(Slider):
    """A setting whose every value is a frame of the film. `run` and `scene` cover them all at once."""

    reaches_run = False

    draw = Control.draw  # the stage's own slider is its widget


@dataclass(frozen=True)
class Choice(Control):
    """One of a few named options. Links hold the names, so the labels are free to change."""

    options: Mapping[str, str]

    def check(self, value: Any) -> str:
        if value not in self.options:
            raise ValueError(value)
        return value

    def describe(self, value: str) -> str:
        return self.options[value]

    def ends(self) -> list[Any]:
        return list(self.options)

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        names = list(self.options)
        shared = {"format_func": self.options.__getitem__, "help": self.help, **bind(key, value, report)}
        if sum(len(label) + 4 for label in self.options.values()) <= 40:  # they fit side by side
            st.segmented_control(self.label, names, default=value, required=True, width="stretch", **shared)
        else:
            st.selectbox(self.label, names, names.index(value), filter_mode=None, **shared)


@dataclass(frozen=True)
class Toggle(Control):
    def check(self, value: Any) -> bool:
        return bool([False, True].index(value))

    def parse(self, text: str) -> bool:
        return self.check(int(text))

    def spell(self, value: bool) -> str:
        return str(int(value))

    def describe(self, value: bool) -> str:
        return "on" if value else "off"

    def ends(self) -> list[Any]:
        return [False, True]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        st.toggle(self.label, value, help=self.help, **bind(key, value, report))


@dataclass(frozen=True)
class Seed(Control):
    def check(self, value: Any) -> int:
        if not 0 <= int(value) < 10**9:
            raise ValueError(value)
        return int(value)


@dataclass(frozen=True)
class Words(Control):
    """Text to type: a line, or with `lines` a few."""

    longest: int = 200
    lines: int = 1

    def check(self, value: Any) -> str:
        if len(value) > self.longest:
            raise InputError(f"{self.label} takes at most {self.longest} characters.")
        return "".join(c for c in value if c.isprintable() or c.isspace())

    def ends(self) -> list[Any]:
        return ["", "W" * self.longest, "<a href=x>$y$</a> é字"[: self.longest]]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        shared = {"max_chars": self.longest, "help": self.help, **bind(key, value, report)}
        if self.lines == 1:
            st.text_input(self.label, value, **shared)
        else:
            st.text_area(self.label, value, height=22 * self.lines + 52, **shared)


@dataclass(frozen=True)
class Numbers(Control):
    """A few numbers to type, in the data's units. With the value (), `run` chooses them.

    `fields` gives each one's label and the value that the run used.
    """

    fields: Callable[[Trial[Any]], Mapping[str, float]]
    size: int | None = None
    heading: str = ""
    scale: Callable[[Trial[Any]], float] | None = None  # a typical size for the + and − buttons, if not their own
    context: Callable[[Trial[Any]], Sequence[float]] | None = None  # more numbers to keep after them, unseen
    follows_data = True

    def check(self, value: Any) -> tuple[float, ...]:
        if len(value) > 20 or (len(value) and self.size and len(value) != self.size and not self.context):
            raise ValueError(value)
        return tuple(map(finite, value))

    def parse(self, text: str) -> tuple[float, ...]:
        return self.check(text.split("_") if text else ())

    def spell(self, value: tuple[float, ...]) -> str:
        return "_".join(map(spell, value))

    def ends(self) -> list[Any]:
        return [(end,) * (self.size or 2) for end in (-LARGEST, 0, LARGEST)]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        fields = self.fields(trial) if trial else {f"{self.label} {j + 1}": v for j, v in enumerate(value)}
        values = [float(v) for v in fields.values()]
        plain(self.heading, "strong")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for j, label in enumerate(fields):

                def report_one(new: float, j: int = j) -> None:
                    values[j] = new
                    report([*values, *(self.context(trial) if self.context and trial else ())])

                size = self.scale(trial) if self.scale and trial else abs(values[j])
                step = 10.0 ** (floor(log10(size)) - 1) if size > 1e-30 else 1.0
                binding = bind(f"{key}.{j}", values[j], report_one)
                st.number_input(for_markdown(label), value=values[j], step=step, format="%g", width=130, **binding)


@dataclass(frozen=True)
class Grid(Control):
    """A small matrix, typed as in the course: 1 2; 3 4."""

    largest: int = 5

    def check(self, value: Any) -> tuple[tuple[float, ...], ...]:
        rows = self.split(value) if isinstance(value, str) else value
        if not rows or len(rows) > self.largest or max(map(len, rows)) > self.largest:
            raise InputError(f"{self.label} needs from 1 to {self.largest} rows and columns, as in 1 2; 3 4.")
        if len(lengths := sorted({len(row) for row in rows})) > 1:
            raise InputError(f"The rows of {self.label} must be equally long, not {lengths[0]} and {lengths[-1]}.")
        return tuple(tuple(self.cell(cell) for cell in row) for row in rows)

    def split(self, text: str) -> list[list[str]]:
        lines = re.split(r"[;\n\]]", text.replace("−", "-").replace("[", " "))
        if re.search(r"\d,\d", text) and re.search(r"\d +-?\d", text):
            raise InputError(f"In {self.label}, write decimals with a point, as in 1.5.")
        return [cells for line in lines if (cells := line.replace(",", " ").split())]

    def cell(self, cell: Any) -> float:
        top, slash, bottom = str(cell).partition("/")
        try:
            value = float(top) / (float(bottom) if slash else 1)
        except (ValueError, ZeroDivisionError):
            raise InputError(f"“{cell}” in {self.label} is not a number.") from None
        if value != 0 and not 1e-9 <= abs(value) <= 1e9:
            raise InputError(f"Keep the numbers in {self.label} between 10⁻⁹ and 10⁹ in size.")
        return value

    def spell(self, value: tuple[tuple[float, ...], ...]) -> str:
        return "; ".join(" ".join(map(spell, row)) for row in value)

    def ends(self) -> list[Any]:
        sizes = [(1, 1), (2, 2), (1, self.largest), (self.largest, 1), (self.largest, self.largest)]
        return [((cell,) * columns,) * rows for rows, columns in sizes for cell in (0.0, -1e9)]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        text = self.spell(value)
        typed = st.session_state.get(key, text)
        try:
            slip, text = "", typed if self.check(typed) == value else text  # keep 1/3 as it was typed
        except InputError:
            slip, text = f"Not applied. Still using {text}", typed  # leave it where it can be mended
        hint = self.help or "Spaces between numbers and semicolons between rows. Press Enter to apply."
        st.text_input(self.label, text, max_chars=600, help=hint, **bind(key, text, report))
        plain(slip, "small")
