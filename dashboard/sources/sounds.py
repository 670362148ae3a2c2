"""A sound as a lesson's data. `run` gets its samples, 16,000 a second."""

from dataclasses import dataclass

from dashboard.intake.sounds import MAX_SECONDS, RATE, SOUNDS, Sound, bundled_sound, read_sound
from dashboard.lesson.source import UNPACKING, packed
from dashboard.sources.shelf import Shelf


@dataclass(frozen=True)
class Sounds(Shelf):
    takes = "sound"
    label = "Sound"
    prompt = f"Your own sound: WAV, up to {MAX_SECONDS} seconds"
    imports = UNPACKING

    def names(self) -> dict[str, str]:
        return SOUNDS

    def bundled(self, key: str) -> Sound:
        return bundled_sound(key)

    def read(self, data: bytes, name: str) -> Sound:
        return read_sound(data, name)

    def as_code(self, data: Sound) -> str:
        return packed(f"the sound, {RATE:,} samples a second", samples=data.table) + '["samples"]'
