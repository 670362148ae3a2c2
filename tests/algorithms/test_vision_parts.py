"""The parts of the image pipeline that need no trained network."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mlalgos import InputError
from mlalgos.vision.ceiling import gains
from mlalgos.vision.detection import share_met
from mlalgos.vision.features import cells, edges, pooled_edges
from mlalgos.vision.images import Pyramid
from mlalgos.vision.recognition import ALPHABET, best_path
from mlalgos.vision.regions import components, expand, members
from mlalgos.vision.scoring import Tally, edit_distance, tally, total
from mlalgos.vision.spelling import spell

masks = st.builds(
    lambda seed, rows, columns, share: np.random.default_rng(seed).random((rows, columns)) < share,
    st.integers(0, 10**6),
    st.integers(1, 60),
    st.integers(1, 60),
    st.sampled_from([0, 0.03, 0.2, 0.4, 0.5, 0.7, 1]),
)


@given(masks, st.integers(0, 7), st.integers(0, 3))
def test_expansion_is_scipy_s_dilation(mask, across, down):
    before = mask.copy()
    assert np.array_equal(expand(mask, across, down), ndimage.maximum_filter(mask, (2 * down + 1, 2 * across + 1)))
    assert np.array_equal(mask, before)


@given(masks)
def test_components_are_scipy_s_and_in_the_same_order(mask):
    (ours, count), (theirs, their_count) = components(mask), ndimage.label(mask, np.ones((3, 3)))
    assert np.array_equal(ours, theirs)
    assert count == their_count
    extents = [(slice(r.min(), r.max() + 1), slice(c.min(), c.max() + 1)) for r, c in members(ours)]
    assert extents == ndimage.find_objects(theirs)


def test_a_corner_joins_and_the_end_of_a_row_does_not():
    labels, count = components(np.array([[1, 0, 0, 1], [0, 1, 0, 1], [1, 0, 0, 0]], bool))
    assert (labels.tolist(), count) == ([[1, 0, 0, 2], [0, 1, 0, 2], [1, 0, 0, 0]], 2)


@given(masks, st.integers(1, 5))
def test_the_share_met_is_the_mean_over_every_start(mask, stride):
    labels, _ = components(mask)
    met = [np.isin(labels, labels[i::stride, j::stride])[mask].sum() for i, j in np.ndindex(stride, stride)]
    assert share_met(labels, stride) == pytest.approx(np.mean(met) / max(mask.sum(), 1))


def test_sampling_is_scipy_s_linear_interpolation():
    rng = np.random.default_rng(0)
    grey, (x, y) = rng.integers(0, 256, (30, 40), np.uint8), rng.uniform(-5, 45, (2, 200))
    theirs = ndimage.map_coordinates(grey / 255, [y - 0.5, x - 0.5], order=1, mode="nearest")
    assert Pyramid(grey).sample(x, y, 1) == pytest.approx(theirs, abs=1e-5)


def test_the_eight_edges_add_up_to_the_gradient():
    grey = np.random.default_rng(0).random((9, 9))
    gy, gx = np.gradient(grey)
    summed = sum(edge * np.exp(1j * np.pi * k / 4) for k, edge in enumerate(edges(grey)))
    assert summed[1:-1, 1:-1] == pytest.approx(2 * (gx + 1j * gy)[1:-1, 1:-1])


@pytest.mark.parametrize("shape", [(5, 7), (33, 18), (203, 1301)], ids=str)
def test_a_cell_is_a_tent_shaped_mean_of_its_edges_however_the_picture_is_cut_into_bands(shape):
    grey, tent = np.random.default_rng(0).random(shape, np.float32), np.array([1, 3, 5, 7, 7, 5, 3, 1]) / 32
    smooth = np.stack(list(edges(grey)))
    for axis in (1, 2):
        smooth = ndimage.correlate1d(smooth, tent, axis, mode="nearest")
    expected = smooth[:, 2::4, 2::4][:, : shape[0] // 4, : shape[1] // 4]
    np.testing.assert_allclose(pooled_edges(grey), expected, atol=1e-6)


def test_features_hardly_change_with_brightness_and_contrast():
    grey = np.random.default_rng(0).random((32, 32), np.float32)
    assert cells(grey / 2 + 0.4) == pytest.approx(cells(grey), abs=0.02)


@given(st.integers(0, 10**6), st.integers(2, 7))
def test_the_best_path_is_the_best_of_all_paths(seed, n):
    pairs = list(combinations(range(n), 2))
    worth = np.random.default_rng(seed).normal(size=len(pairs))
    routes = [(0, *stops, n - 1) for k in range(n - 1) for stops in combinations(range(1, n - 1), k)]
    paths = [[pairs.index(pair) for pair in pairwise(route)] for route in routes]
    assert best_path(*np.array(pairs).T, worth) == max(paths, key=lambda path: worth[path].sum())


@pytest.mark.parametrize(
    ("pieces", "word"), [("S T 0O P", "STOP"), ("2 O0 2 4", "2024"), ("H e Il 1l o", "Hello"), ("A 4", "A4")]
)
def test_a_word_keeps_to_one_habit_unless_the_shapes_forbid_it(pieces, word):
    chances = np.full((len(word), len(ALPHABET) + 1), 1e-6)
    for row, options in zip(chances, pieces.split(), strict=True):
        row[[ALPHABET.index(c) for c in options]] = [0.6, 0.4][: len(options)]
    assert spell(chances) == word


def test_the_score_by_hand():
    assert edit_distance("kitten", "sitting") == 3
    marks = tally("Joe's cafe, OPEN", "open JOES cate xyz")
    assert (marks, marks.score) == (Tally(11, 12, 15), 22 / 27)
    assert tally("GO GO", "GO").right == tally("GO", "GO GO").right == 2
    assert (tally("ABCD", "ABXY").right, tally("ABCDE", "ABXYZ").right) == (2, 0)
    assert (tally("", "").score, tally("A", "").score) == (1, 0)
    assert total([marks, Tally(1, 2, 3)]) == Tally(12, 14, 18)


def test_the_gains_of_the_course_s_table():
    assert gains([72, 89, 90, 100]).tolist() == [17, 1, 10]
    with pytest.raises(InputError, match="each stage"):
        gains([72])
