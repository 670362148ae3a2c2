import sys

import numpy as np
import pytest

from dashboard.intake.photos import Photo
from dashboard.lesson import script
from dashboard.sources.media import digits
from mlalgos import augmentation
from mlalgos.network import NeuralNetwork
from tests.lessons.helpers import LESSONS, check_result_or_explanation, open_page, settled, trial_of

LESSON = LESSONS["data_augmentation"]
PAGE = sys.modules[LESSON.run.__module__]


def test_distortions_beat_noise_and_plain_copies_on_each_of_five_seeds():
    r = trial_of(LESSON.slug).result
    assert (r.accuracy["distorted"] > np.maximum(r.accuracy["noise"], r.accuracy["copies"])).tolist() == [True] * 5
    assert r.gain("distorted") > 0.03 > 0.01 > r.gain("noise")


@pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
@pytest.mark.parametrize("m", [10, 100])
def test_the_set_has_the_same_size_and_no_test_digit_is_copied(m, monkeypatch):
    seen = {}
    monkeypatch.setattr(NeuralNetwork, "fit", lambda _, X, y: seen.update(train=X))
    monkeypatch.setattr(NeuralNetwork, "score", lambda _, X, y: seen.update(test=X))
    table = digits().table
    PAGE.train.__wrapped__(
        PAGE.Digits(table["images"], bytes(table["digits"].tolist())), augmentation.unchanged, 1, m, 0
    )
    train, test = ({row.tobytes() for row in seen[part].round(4)} for part in ("train", "test"))
    assert (len(seen["train"]), len(train), len(test), len(train & test)) == (500, m, 1000, 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 1280), (1280, 3)])
def test_a_photo_of_any_shape_is_distorted(shape):
    upload = Photo(f"key{shape}", "a.png", np.full((*shape, 3), 200, np.uint8), "a.png")
    settings = settled(LESSON, {**LESSON.source.on_upload(), "amount": 5}, upload)
    assert not check_result_or_explanation(LESSON, settings, upload).problem


def test_the_sound_has_two_players():
    assert len(open_page(LESSON, {"view": "sound"}).get("audio")) == 2


@pytest.mark.parametrize("view", ["photo", "sound"])
def test_the_script_covers_the_other_views(view):
    trial, names = trial_of(LESSON.slug, view=view), {"__name__": "__main__"}
    exec(script.take_away(LESSON, trial).partition("sys.stdout.reconfigure")[0], names)
    assert names["numbers"](names["result"]) == LESSON.numbers(trial.result)
