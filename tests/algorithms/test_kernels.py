import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise

from mlalgos import InputError, kernels

RNG = np.random.default_rng(0)
X, L = RNG.poisson(1, (12, 5)).astype(float), RNG.poisson(1, (7, 5)).astype(float)


def test_they_agree_with_scikit_learn():
    assert kernels.linear(X, L) == pytest.approx(pairwise.linear_kernel(X, L))
    assert kernels.gaussian(X, L, 2) == pytest.approx(pairwise.rbf_kernel(X, L, gamma=1 / 8))
    assert kernels.polynomial(X, L, 3, 2) == pytest.approx(pairwise.polynomial_kernel(X, L, 3, gamma=1, coef0=2))
    assert kernels.tanh(X, L, -3) == pytest.approx(pairwise.sigmoid_kernel(X, L, gamma=1, coef0=-3))
    assert kernels.chi_square(X, L, 2) == pytest.approx(pairwise.chi2_kernel(X, L, gamma=1 / 8))


def test_intersection_by_hand():
    a, b = kernels.histograms(np.array([[2.0, 2, 0], [1, 0, 3]]))
    assert kernels.intersection(np.array([a, b]), np.array([b])).tolist() == [[0.25], [1]]


def test_histograms_keep_an_empty_row_and_refuse_negative_counts():
    assert not kernels.histograms(np.zeros((1, 3))).any()
    with pytest.raises(InputError, match="negative"):
        kernels.histograms(-X)


def test_string_kernel_by_hand():
    # banana has ba once and an and na twice each, and nab has na and ab.
    assert kernels.string(["banana"], ["nab", "", "banana"], 2)[0] == pytest.approx([2 / (3 * 2**0.5), 0, 1])


@given(st.lists(st.text("abcé", min_size=3, max_size=20), min_size=2, max_size=6), st.integers(1, 3))
def test_string_kernel_is_the_cosine_of_substring_counts(texts, length):
    counts = CountVectorizer(analyzer="char", ngram_range=(length, length)).fit_transform(texts)
    assert kernels.string(texts, texts[1:], length) == pytest.approx(pairwise.cosine_similarity(counts)[:, 1:])


def test_string_kernel_holds_past_one_handful_of_texts_and_with_no_run_shared():
    texts = ["".join(RNG.choice(list("abcd"), 12)) for _ in range(120)]
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(texts)
    assert kernels.string(texts, texts[:7], 3) == pytest.approx(pairwise.cosine_similarity(counts)[:, :7])
    assert not kernels.string(["xyz"], texts, 3).any()


def test_distances_survive_a_far_origin_and_huge_units():
    stamps = np.array([[1.7e9], [1.7e9 + 1]])
    assert kernels.squared_distances(stamps, stamps) == pytest.approx(1 - np.eye(2))
    huge = RNG.normal(size=(50, 9)) * 1e25
    assert (kernels.gaussian(huge, huge, 1) == np.eye(50)).all()


@given(st.integers(0, 10**6))
def test_only_tanh_has_a_negative_eigenvalue(seed):
    A = np.random.default_rng(seed).random((30, 4))
    valid = [
        kernels.linear(A, A),
        kernels.gaussian(A, A, 3),
        kernels.polynomial(A, A, 3, 1),
        kernels.chi_square(A, A, 1),
        kernels.intersection(A, A),
    ]
    assert all(kernels.eigenvalues(K)[-1] >= 0 for K in valid)
    assert kernels.eigenvalues(kernels.tanh(A, A, 1))[-1] < -1e-3
