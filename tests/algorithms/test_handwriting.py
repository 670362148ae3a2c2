import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from sklearn import metrics

from mlalgos.confusion import confusion_matrix
from mlalgos.handwriting import PEN, as_drawn, crop_and_centre, shifted, shrink, upright

HOOK = np.array([0, 0, 10, 0, 4, 16])


def test_a_line_is_as_wide_as_the_pen_and_stays_where_it_was_drawn():
    image = as_drawn([[10, 25, 90, 25]])
    assert image[:, 14].sum() == pytest.approx(PEN)
    assert ndimage.center_of_mass(image) == pytest.approx((6.5, 13.5))


def test_the_pen_lifts_between_strokes():
    assert not as_drawn([[0, 0], [100, 100]])[5:23].any()


@given(size=st.floats(0.2, 5), x=st.integers(0, 50), y=st.integers(0, 20))
def test_size_and_place_make_no_difference_after_cropping(size, x, y):
    assert crop_and_centre([size * HOOK + [x, y] * 3]) == pytest.approx(crop_and_centre([HOOK]))


def test_a_cropped_drawing_is_twenty_pixels_high_and_balanced_on_the_middle():
    image = crop_and_centre([HOOK])
    assert (image.max(axis=1) > 0.5).sum() == 20
    assert ndimage.center_of_mass(image) == pytest.approx((13.5, 13.5), abs=0.1)


@pytest.mark.parametrize("strokes", [[], [[5, 5]], [[5, 5, 5, 5]], [[0, 9, 100, 9]]], ids=str)
def test_nothing_a_dot_and_a_flat_line_make_finite_images(strokes):
    image = upright(crop_and_centre(strokes)[None])
    assert np.isfinite(image).all()
    assert image.any() == bool(strokes)


def test_a_slanted_line_is_stood_upright_and_keeps_its_ink():
    slanted, straight = as_drawn([[70, 15, 30, 85]]), as_drawn([[50, 15, 50, 85]])
    stood, same = upright(np.array([slanted, straight]))
    assert np.flatnonzero(stood.max(axis=0) > 0.6).tolist() == [13, 14]
    assert stood.sum() == pytest.approx(slanted.sum())
    assert same == pytest.approx(straight)


def test_shrinking_averages_what_each_pixel_covers():
    assert shrink(np.array([[[9.0, 0, 0], [0, 9, 0], [0, 0, 0]]]), 2) == pytest.approx(np.array([[[5, 1], [1, 1]]]))


def test_shifts_move_one_pixel_each_way_and_do_not_wrap_round():
    image = np.arange(1.0, 10).reshape(1, 3, 3)
    copies = shifted(np.tile(image.ravel(), (50, 1)), np.random.default_rng(0))
    moves = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
    assert set(map(tuple, copies)) == {tuple(ndimage.shift(image[0], move, order=0).ravel()) for move in moves}


def test_the_confusion_matrix_matches_scikit_learn():
    y, predicted = np.random.default_rng(0).integers(4, size=(2, 50), dtype=np.uint8)
    assert np.array_equal(confusion_matrix(y, predicted, 5), metrics.confusion_matrix(y, predicted, labels=range(5)))
