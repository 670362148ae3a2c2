import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing

from mlalgos import PolynomialFeatures, Scaler
from mlalgos.features import roots, round_units

seeds = st.integers(0, 10_000)


@given(seeds)
def test_scaler_matches_scikit_learn_and_can_be_undone(seed):
    X = np.random.default_rng(seed).lognormal(size=(20, 3)) * [1, 1e6, 1e-6]
    scaler = Scaler().fit(X)
    assert_allclose(scaler.transform(X), preprocessing.scale(X), atol=1e-12)
    assert_allclose(scaler.inverse_transform(scaler.transform(X)), X)


def test_range_and_sample_deviation_by_hand():
    assert_allclose(Scaler(method="range").fit_transform([1, 2, 6]).ravel(), [-0.4, -0.2, 0.6])
    assert_allclose(Scaler(ddof=1).fit_transform([1, 2, 3]).ravel(), [-1, 0, 1])


@pytest.mark.parametrize("method", ["std", "range"])
def test_a_constant_column_scales_to_zero(method):
    assert_array_equal(Scaler(method=method).fit_transform([0.1, 0.1, 0.1]), np.zeros((3, 1)))


def test_a_tiny_column_is_not_mistaken_for_a_constant():
    assert_allclose(Scaler().fit_transform(np.array([1, 2, 3]) * 1e-18).ravel(), [-1.2247, 0, 1.2247], atol=1e-4)


@given(seeds, st.integers(1, 4), st.integers(1, 5))
def test_polynomial_features_match_scikit_learn(seed, n, degree):
    X = np.random.default_rng(seed).normal(size=(7, n))
    expected = preprocessing.PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    assert_allclose(PolynomialFeatures(degree=degree).fit_transform(X), expected)


def test_powers_without_products_and_roots():
    assert_array_equal(PolynomialFeatures(products=False).fit_transform([[2, 3]]), [[2, 3, 4, 9]])
    assert_allclose(roots(np.array([[64.0]]), 3), [[64, 8, 4]])
    with pytest.raises(ValueError, match="negative"):
        roots(np.array([[-1.0]]), 2)


@pytest.mark.parametrize("x", [np.array([2104]), np.array([250], dtype=np.uint8)])
def test_integers_are_raised_to_powers_as_floats(x):
    assert PolynomialFeatures(degree=6).fit_transform(x)[0, -1] == pytest.approx(int(x[0]) ** 6)


def test_too_many_or_too_large_features_are_refused():
    with pytest.raises(ValueError, match="too many"):
        PolynomialFeatures(degree=10).fit(np.ones((5, 100)))
    with pytest.raises(ValueError, match="too large"):
        PolynomialFeatures(degree=9).fit_transform([1e100])


def test_round_units_are_the_ones_a_person_would_choose():
    assert round_units(np.array([900.0, 1500, 2400])) == (0, 1000)
    assert round_units(np.array([1.0, 2, 3])) == (0, 1)
    assert round_units(np.arange(2000.0, 2011)) == (2000, 5)


@given(seeds, st.integers(-12, 12), st.sampled_from([0, 1, -50, 1e6]))
def test_round_units_bring_any_column_to_a_size_near_one(seed, exponent, offset):
    x = (np.random.default_rng(seed).normal(size=9) + offset) * 10.0**exponent
    origin, unit = round_units(x)
    assert 0.87 < np.sqrt(np.mean(((x - origin) / unit) ** 2)) <= 2.2
