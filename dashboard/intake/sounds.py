"""Sounds: the bundled ones, and a learner's, all as one channel at one rate."""

import hashlib
from dataclasses import dataclass
from functools import cache
from io import BytesIO

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from dashboard.intake.datasets import FOLDER
from dashboard.intake.limits import check_bytes, room
from dashboard.intake.upload import Upload
from dashboard.text import number
from mlalgos import InputError

RATE = 16_000  # samples a second
MIN_SECONDS, MAX_SECONDS = 0.25, 60
MIN_RATE, MAX_RATE = 4_000, 192_000
CREDIT = "Real speech from CMU Sphinx's test data, BSD licence."

# For each WAV file in sample_data/sounds/: its name.
SOUNDS = {"novel": "A line from a novel", "cards": "Names of playing cards"}


@dataclass(frozen=True, eq=False)
class Sound(Upload):
    table: NDArray[np.float32]  # RATE samples a second, between −1 and 1
    summary: str


@cache
def bundled_sound(key: str) -> Sound:
    samples = soundfile.read(FOLDER / "sounds" / f"{key}.wav", dtype="float32")[0]
    return Sound(key, SOUNDS[key], samples, f"{SOUNDS[key]}, {duration(len(samples))}. {CREDIT}")


def duration(samples: int) -> str:
    return f"{number(samples / RATE, 2)} s"


def read_sound(data: bytes, name: str) -> Sound:
    """Raises InputError, with a message for the learner."""
    check_bytes(data)
    if data[:4] not in (b"RIFF", b"RIFX", b"RF64") or data[8:12] != b"WAVE":
        raise InputError("It is not a WAV sound. Save it as WAV, and try again.")
    try:
        with soundfile.SoundFile(BytesIO(data)) as file:
            rate, channels = file.samplerate, file.channels
            check_length(file.frames, rate)
            with room(10 * file.frames):
                samples = mixed_down(file)
    except soundfile.SoundFileError:
        raise InputError("The sound is damaged, or is compressed in a way that cannot be read.") from None
    check_length(len(samples), rate)  # a header can promise more than the file holds
    if not np.isfinite(samples).all():
        raise InputError("The sound is damaged: some of its samples are not numbers.")
    if samples.min() == samples.max():
        raise InputError(f"The sound is silent{', once its channels are mixed down' * (channels > 1)}.")
    samples = soxr.resample(samples / abs(samples).max(), rate, RATE)
    changes = [f"mixed down from {channels} channels"] * (channels > 1)
    changes += [f"resampled from {rate:,} to {RATE:,} Hz"] * (rate != RATE)
    summary = ", ".join([name, duration(len(samples)), *changes]) + "."
    return Sound(hashlib.sha256(data).hexdigest(), name, samples / abs(samples).max(), summary)


def check_length(samples: int, rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"Its sample rate is {rate:,} Hz, and it must be from {MIN_RATE:,} to {MAX_RATE:,} Hz.")
    if round(samples / rate) > MAX_SECONDS:
        raise InputError(f"The sound lasts {samples / rate:,.0f} seconds, and the limit is {MAX_SECONDS}.")
    if samples / rate < MIN_SECONDS:
        raise InputError(f"The sound is too short: it must last at least {MIN_SECONDS} seconds.")


def mixed_down(file: soundfile.SoundFile) -> NDArray[np.float32]:
    """The mean of the channels, a piece at a time, so that they are never all in memory."""
    pieces = [np.zeros(0, np.float32)]
    with np.errstate(invalid="ignore", over="ignore"):
        while len(piece := file.read(2**20 // file.channels, dtype="float32", always_2d=True)):
            pieces.append(piece.mean(axis=1))
    return np.concatenate(pieces)
