"""Labelled data with some of the labels spoilt, so that there is something to over-fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Sample
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.sources.classes import Classes
from dashboard.widgets.compact import NumberMenu
from mlalgos.arrays import Vector


@dataclass(frozen=True, kw_only=True)
class NoisyClasses(Classes):
    """More noise spoils the same labels and then others. Points that the learner places keep theirs."""

    @property
    def controls(self) -> Sequence[Control]:
        return [*super().controls, NumberMenu("noise", "Noise, %", 0, (0, 5, 10, 15, 20, 30, 40))]

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        y, classes = super().target_values(dataset, name, settings)
        rng = np.random.default_rng(1)
        spoilt = rng.random(len(y)) < settings["noise"] / 100
        return np.where(spoilt, (y + rng.integers(1, len(classes), len(y))) % len(classes), y), classes

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        data = super().load(settings, upload)
        if not settings["noise"] or self.chosen(settings, upload).table.empty:
            return data
        return replace(data, summary=f"{data.summary} Noise has changed about {settings['noise']}% of the labels.")
