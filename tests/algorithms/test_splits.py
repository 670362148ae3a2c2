import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlalgos import InputError
from mlalgos.splits import split, stratified_split

SORTED = np.repeat(["no", "yes"], [80, 20])


def test_rows_sorted_by_label_are_shared_out_by_class():
    parts = stratified_split(SORTED, (0.6, 0.2, 0.2))
    assert [(len(rows), np.sum(SORTED[rows] == "yes")) for rows in parts] == [(60, 12), (20, 4), (20, 4)]


def test_the_first_rows_of_a_part_are_stratified_too():
    train, _ = stratified_split(SORTED)
    assert [np.sum(SORTED[train[:m]] == "yes") for m in (2, 10, 35)] == [1, 2, 7]


def test_the_seed_decides():
    first, again, other = (stratified_split(SORTED, seed=seed)[1].tolist() for seed in (1, 1, 2))
    assert first == again != other


@given(st.lists(st.integers(3, 30), min_size=2, max_size=5), st.sampled_from([(0.98, 0.01, 0.01), (0.1, 0.9)]))
def test_every_row_is_used_once_and_every_part_has_every_class(counts, shares):
    y = np.repeat(np.arange(len(counts)), counts)
    parts = stratified_split(y, shares)
    assert sorted(np.concatenate(parts)) == list(range(len(y)))
    assert all(len(set(y[rows])) == len(counts) for rows in parts)


@pytest.mark.parametrize(
    ("y", "shares", "message"),
    [(["a", "a", "b"], (0.5, 0.5), "Class 'b'"), (["a"] * 4, (0.5, 0.5), "'a'"), (SORTED, (0.5, 0.6), "add up")],
)
def test_what_cannot_be_split_is_named(y, shares, message):
    with pytest.raises(InputError, match=message):
        stratified_split(y, shares)


def test_a_split_is_unrelated_to_data_made_from_the_same_seed():
    x = np.random.default_rng(0).random(1000)
    first, second = stratified_split(np.arange(1000) % 2, seed=0)
    assert abs(x[first].mean() - x[second].mean()) < 0.1


@given(st.integers(3, 200), st.integers(0, 9))
def test_a_plain_split_uses_every_row_once_in_about_the_shares(m, seed):
    parts = split(m, (0.6, 0.2, 0.2), seed)
    assert sorted(np.concatenate(parts)) == list(range(m))
    assert [len(rows) for rows in parts] == pytest.approx([0.6 * m, 0.2 * m, 0.2 * m], abs=1)


def test_a_plain_split_is_shuffled_by_its_seed():
    first, again, other = (split(100, seed=seed)[1].tolist() for seed in (1, 1, 2))
    assert sorted(first) != first == again != other


@pytest.mark.parametrize(("m", "seed", "message"), [(1, 0, "only 1"), (2.5, 0, "whole"), (9, -1, "seed")])
def test_a_plain_split_names_what_is_wrong(m, seed, message):
    with pytest.raises(InputError, match=message):
        split(m, seed=seed)
