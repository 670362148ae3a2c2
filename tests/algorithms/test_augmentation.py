import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mlalgos import InputError
from mlalgos import augmentation as aug

IMAGES = np.random.default_rng(0).random((4, 9, 12))
DISTORTIONS = [aug.rotate, aug.crop, aug.warp, aug.handwrite, aug.contrast, aug.pixel_noise]
CHANGES = [aug.crop_photo, aug.rotate_photo, aug.contrast_photo, aug.colour_photo]


def test_half_a_pixel_and_a_quarter_turn_by_hand():
    assert aug.moved(np.array([[[0.0, 1, 0.5]]]), dx=0.5).tolist() == [[[0.5, 0.75, 0.25]]]
    square = IMAGES[:, :, :9]
    assert aug.moved(square, np.pi / 2) == pytest.approx(np.rot90(square, axes=(1, 2)))


@given(st.floats(-180, 180))
def test_rotation_agrees_with_scipy(degrees):
    theirs = ndimage.rotate(IMAGES, degrees, (1, 2), reshape=False, order=1, mode="grid-constant")
    assert np.allclose(aug.moved(IMAGES, np.radians(degrees)), theirs)


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_copies_follow_the_originals_keep_their_labels_and_all_differ(distortion):
    before = IMAGES.copy()
    more, labels = aug.augment(IMAGES, np.array([*"abcd"]), distortion, 2)
    assert "".join(labels) == "abcd" * 3
    assert np.array_equal(more[:4], before)
    assert np.array_equal(IMAGES, before)
    assert len(np.unique(more, axis=0)) == 12
    assert 0 <= more.min() <= more.max() <= 1
    assert np.array_equal(more, aug.augment(IMAGES, labels[:4], distortion, 2)[0])
    assert aug.augment(IMAGES, labels[:4], distortion, 1, strength=0)[0][4:] == pytest.approx(IMAGES)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("shape", [(20, 30), (30, 8), (1, 1)])
def test_a_photo_keeps_its_shape_and_gets_no_empty_corner(change, shape):
    white = np.ones((*shape, 3), np.float32)
    for seed in range(10):
        changed = change(white, np.random.default_rng(seed))
        assert changed.shape == white.shape
        assert 0.7 < changed.min() <= changed.max() <= 1 + 1e-6


def test_a_thumbnail_by_hand():
    pixels = np.array([[0, 255, 51]], np.uint8)[:, :, None].repeat(3, axis=2)
    assert aug.thumbnail(pixels, 2)[0, :, 0] == pytest.approx([0.5, 0.2])


def test_a_background_is_repeated_and_set_at_the_level_asked_for():
    sound = np.array([1.0, -1, 1, -1])
    assert aug.with_background(sound, np.array([5.0]), 20) == pytest.approx(sound + 0.1)
    with pytest.raises(InputError, match="silent"):
        aug.with_background(sound, np.zeros(3), 0)


@pytest.mark.parametrize("images", [255 * IMAGES, IMAGES[0], IMAGES * np.nan, IMAGES[:3], IMAGES.astype(np.uint8)])
def test_bad_images_are_refused(images):
    with pytest.raises(InputError, match="images"):
        aug.augment(images, np.arange(4), aug.warp, 1)
