"""Two sounds to mix. `run` gets a column for each, of equal length, with mean 0 and variance 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dashboard.intake.sounds import CREDIT, RATE, Sound, bundled_sound
from dashboard.intake.upload import Upload
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.sources.sounds import Sounds
from dashboard.widgets.players import players
from mlalgos import Scaler

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

# For each pair: its name, its two sounds, and where they come from.
PAIRS = {
    "voices": ("Two voices", ("novel", "cards"), f"One reads from a novel, and one names playing cards. {CREDIT}"),
    "voice_and_hiss": ("A voice and a hiss", ("novel", "hiss"), f"{CREDIT} The hiss is made-up Gaussian noise."),
    "hisses": ("Two hisses (made up)", ("hiss", "hiss"), "Both are Gaussian noise."),
}


@dataclass(frozen=True, eq=False)
class Party(Sound):
    speakers: tuple[str, ...]


def side_by_side(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    """The second sound is cut, or repeated, to the length of the first."""
    return Scaler().fit_transform(np.array([first, np.resize(second, len(first))]).T).astype(np.float32)


@cache
def bundled_party(key: str) -> Party:
    name, sounds, credit = PAIRS[key]
    rng = np.random.default_rng(0)
    first, second = (rng.standard_normal(6 * RATE, "f4") if s == "hiss" else bundled_sound(s).table for s in sounds)
    speakers = ("Hiss 1", "Hiss 2") if key == "hisses" else tuple(sound.capitalize() for sound in sounds)
    return Party(key, name, side_by_side(first, second), f"{name}. {credit}", speakers)


@dataclass(frozen=True)
class Parties(Sounds):
    """A learner's sound takes the place of the first voice."""

    def names(self) -> dict[str, str]:
        return {key: name for key, (name, *_) in PAIRS.items()}

    @property
    def controls(self) -> Sequence[Control]:
        """Nothing here is sampled, so there is no seed."""
        return [control for control in super().controls if control.name != "seed"]

    def bundled(self, key: str) -> Party:
        return bundled_party(key)

    def load(self, settings: Settings, upload: Upload | None) -> Party:
        sound = self.chosen(settings, upload)
        if isinstance(sound, Party):
            return sound
        table = side_by_side(sound.table, bundled_sound("cards").table)
        summary = f"{sound.summary} The other voice names playing cards. {CREDIT}"
        return Party(sound.key, sound.name, table, summary, ("Yours", "Cards"))

    def draw_choices(self, visit: Visit, data: Party) -> None:
        players({f"{name}, alone": sound for name, sound in zip(data.speakers, data.table.T, strict=True)})
