"""What a page says about itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from dashboard.stage import Scene

if TYPE_CHECKING:
    from dashboard.lesson.controls import Control
    from dashboard.lesson.source import Source

type Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Trial[R]:
    """One run of a lesson: `trial["alpha"]` is a setting, and `trial.but(alpha=1)` is another run."""

    result: R
    data: Any  # whatever the lesson's source loads: a Sample, for Tables
    settings: Settings
    but: Callable[..., Trial[R]]

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]


class Verdict(NamedTuple):
    answer: str
    evidence: str  # the numbers that decide it, as plain text


@dataclass(frozen=True, kw_only=True)
class Experiment[R]:
    """A question to answer before the settings change. The data stay; all else starts from its default."""

    question: str
    answers: Sequence[str]
    settings: Settings
    judge: Callable[[Trial[R]], Verdict]
    expected: str  # the answer on the lesson's own data
    why: str  # the reason for that answer
    flipped_by: Settings  # a further change that gives another answer, which shows that it is computed


class Formula(NamedTuple):
    heading: str
    tex: str
    symbols: str  # what each symbol stands for, as plain text


@dataclass(frozen=True, kw_only=True, eq=False)
class Lesson[R]:
    """`run` takes the source's data, if there is a source, and then each control by name.

    `run`, `numbers` and whatever they call in the page make up the take-away script, so they may use
    only mlalgos, NumPy, pandas and the standard library. `run` raises InputError to explain itself.
    """

    title: str
    question: str
    intro: str
    source: Source | None = None
    controls: Sequence[Control] = ()
    run: Callable[..., R]
    scene: Callable[[Trial[R]], Scene]
    experiments: Sequence[Experiment[R]] = ()
    maths: Callable[[Trial[R]], Sequence[Formula]] | None = None
    slip: str = ""  # the usual wrong idea, put right
    code: Callable[[Trial[R]], Sequence[Callable[..., Any]]] | None = None
    numbers: Callable[[R], Mapping[str, float]] | None = None
    table: Callable[[Trial[R]], pd.DataFrame] | None = None
    extra: Callable[[Trial[R]], None] | None = None  # draws Streamlit elements under the stage
    beside: Sequence[str] = field(default=())  # settings of the source to show among the controls
    compares: bool = True  # if so, a run can be pinned

    @cached_property
    def slug(self) -> str:
        """pages.022_gradient_descent is gradient_descent."""
        return self.run.__module__.partition("_")[2]

    @cached_property
    def every_control(self) -> dict[str, Control]:
        return {c.name: c for c in [*(self.source.controls if self.source else ()), *self.controls]}

    @cached_property
    def defaults(self) -> Settings:
        return {name: control.default for name, control in self.every_control.items()}

    @cached_property
    def in_rail(self) -> tuple[str, ...]:
        """The names of the controls in the Settings tab."""
        return (*(control.name for control in self.controls), *self.beside)

    def waits_for(self, name: str, settings: Settings) -> str:
        """The label of the button that must be pressed before this control brings in these settings, if any."""
        return ""

    def arguments(self, settings: Settings) -> dict[str, Any]:
        """The settings that `run` takes."""
        return {control.name: settings[control.name] for control in self.controls if control.reaches_run}
