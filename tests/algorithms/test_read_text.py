import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from dashboard.intake.photos import bundled_photo
from dashboard.intake.streets import typed_scene, unseen_scenes
from mlalgos import InputError
from mlalgos.vision import read_text
from mlalgos.vision.networks import WEIGHTS
from mlalgos.vision.scoring import tally, total

SIGNS = typed_scene("rocket", "Quiet Harbour\nGATE 47", 32, 5, 0.5)


def text_in(image):
    return " ".join(word.text for word in read_text(image))


@pytest.mark.parametrize("change", [np.asarray, np.invert, lambda rgb: rgb[..., 1]], ids=["RGB", "negative", "grey"])
def test_it_reads_both_cases_and_digits_in_either_polarity(change):
    assert text_in(change(SIGNS.image)) == SIGNS.text


def test_a_phone_photo_is_scaled_down_and_boxes_are_in_its_own_pixels():
    photo, shares = np.asarray(Image.fromarray(SIGNS.image).resize((3840, 2560))), []
    tracemalloc.start()
    words = read_text(photo, lambda share, _: shares.append(share))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert " ".join(word.text for word in words) == SIGNS.text
    true = SIGNS.lines[0]
    assert np.divide(words[0].box, 8) == pytest.approx(true.line.part(true.spans[0, 0], true.spans[4, 1]).box, abs=4)
    assert peak < 150e6
    assert len(shares) > 10
    assert shares == sorted(shares)


def test_it_reads_scenes_whose_fonts_and_photos_it_never_saw():
    scenes = unseen_scenes(12, 7, (400, 300), (12, 48))
    assert total(tally(scene.text, text_in(scene.image)) for scene in scenes).score >= 0.9


def test_it_reads_real_signs(answers):
    folder = answers / "signs"
    marks = [
        tally(" ".join(line["text"] for line in photo["lines"]), text_in(Image.open(folder / photo["file"])))
        for photo in json.loads((folder / "truth.json").read_text())["images"]
    ]
    assert total(marks).score >= 0.75


@pytest.mark.parametrize("name", ["coffee", "cat", "rocket"])
def test_a_photo_with_no_text_gives_no_words(name):
    assert read_text(bundled_photo(name).table) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 900, 3), (900, 2), (11, 15), (16, 700), (120, 160, 1)], ids=str)
def test_nor_do_blanks_and_noise_of_any_shape(shape):
    assert read_text(np.full(shape, 255, np.uint8)) == []
    assert read_text(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((9, 9)), "uint8"),
        (np.zeros((9, 9, 4), np.uint8), "shape"),
        (np.zeros((0, 9), np.uint8), "shape"),
        ("sign.jpg", "shape"),
        ([[1, 2], [3]], "rectangular"),
    ],
)
def test_what_is_not_a_picture_is_refused(image, cause):
    with pytest.raises(InputError, match=cause):
        read_text(image)


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 3e6
