from io import BytesIO

import numpy as np
import pytest
import soundfile

from dashboard.intake.sounds import RATE, SOUNDS, bundled_sound, read_sound
from dashboard.widgets.players import as_wav
from mlalgos import InputError


def tone(hertz, rate, seconds=1):
    return 0.4 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def saved(samples, rate=RATE, subtype=None, format="WAV"):
    file = BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format)
    return file.getvalue()


def strength(sound, hertz):
    spectrum = abs(np.fft.rfft(sound.table))
    return spectrum[hertz] / spectrum.max()


@pytest.mark.parametrize("key", SOUNDS)
def test_the_bundled_sounds_are_six_seconds_of_one_channel(key):
    assert bundled_sound(key).table.shape == (6 * RATE,)


@pytest.mark.parametrize("rate", [8_000, 16_000, 22_050, 44_100, 192_000])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW"])
def test_any_rate_and_depth_keeps_its_pitch_and_length(rate, subtype):
    sound = read_sound(saved(tone(440, rate), rate, subtype), "a.wav")
    assert len(sound.table) == RATE
    assert np.corrcoef(sound.table, tone(440, RATE))[0, 1] > 0.999
    assert ("resampled" in sound.summary) == (rate != RATE)


def test_both_channels_of_a_stereo_sound_are_heard():
    sound = read_sound(saved(np.column_stack([tone(300, RATE), tone(700, RATE)]), format="WAVEX"), "a.wav")
    assert [strength(sound, 300), strength(sound, 700)] == pytest.approx([1, 1], abs=0.01)
    assert "mixed down from 2 channels" in sound.summary


def test_a_note_too_high_for_the_new_rate_does_not_come_back_as_a_low_one():
    sound = read_sound(saved(tone(440, 48_000) + tone(15_000, 48_000), 48_000), "a.wav")
    assert strength(sound, RATE - 15_000) < 0.001


def test_a_recording_cut_short_gives_what_it_holds():
    assert len(read_sound(saved(tone(440, RATE, 2))[: 44 + 2 * RATE], "a.wav").table) == RATE


def test_a_full_minute_is_taken():
    assert len(read_sound(saved(tone(440, 8_000, 60), 8_000), "a.wav").table) == 60 * RATE


REFUSED = {
    "limit is 60": lambda: saved(tone(440, 8_000, 61), 8_000),
    "too short": lambda: saved(tone(440, RATE, 0.1)),
    "at least": lambda: saved(np.zeros(0)),
    "sample rate": lambda: saved(tone(1, 10, 30), 10),
    "silent.$": lambda: saved(np.zeros(RATE)),
    "mixed down": lambda: saved(np.outer(tone(440, RATE), [1, -1]), subtype="FLOAT"),
    "not numbers": lambda: saved(np.append(tone(440, RATE), np.nan), subtype="FLOAT"),
    "not a WAV": lambda: saved(tone(440, RATE), format="FLAC"),
    "Save it as WAV": lambda: b"",
    "damaged": lambda: saved(tone(440, RATE))[:20],
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_names_its_reason(reason):
    with pytest.raises(InputError, match=reason):
        read_sound(REFUSED[reason](), "a.wav")


@pytest.mark.parametrize(("gain", "peak"), [(0, 0), (1e-4, 0.8), (500, 0.8)])
def test_a_sound_is_played_at_one_volume_and_never_clipped(gain, peak):
    played, rate = soundfile.read(BytesIO(as_wav(gain * tone(440, RATE))))
    assert (rate, abs(played).max()) == (RATE, pytest.approx(peak, abs=1e-3))
