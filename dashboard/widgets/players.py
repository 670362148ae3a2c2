"""Players for sounds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import soundfile
import streamlit as st

from dashboard.intake.sounds import RATE
from dashboard.lesson.controls import Control, Report
from dashboard.lesson.definition import Trial
from dashboard.lesson.display import plain
from mlalgos.arrays import Vector

LOUDEST = 0.8  # of what a speaker can play


def as_wav(samples: Vector) -> bytes:
    """Every sound gets the same peak, so that none is a shock. Silence stays silent."""
    file = BytesIO()
    soundfile.write(file, samples * (LOUDEST / (abs(samples).max() or 1)), RATE, format="WAV", subtype="PCM_16")
    return file.getvalue()


def players(sounds: Mapping[str, Vector]) -> None:
    """A player for each sound, under its name."""
    for name, samples in sounds.items():
        with st.container(gap=None):
            plain(name, "small")
            st.audio(as_wav(samples))


@dataclass(frozen=True)
class Listen(Control):
    """Players among the controls. It sets nothing, so its default is None.

    `sounds` makes them from the trial when they are drawn, so a cached result need not hold any.
    """

    sounds: Callable[[Trial[Any]], Mapping[str, Vector]]
    reaches_run = False

    def check(self, value: Any) -> None:
        if value is not None:
            raise ValueError(value)

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial:
            players(self.sounds(trial))
