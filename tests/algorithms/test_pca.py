import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import decomposition
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from mlalgos import InputError, Scaler
from mlalgos.pca import PCA, leading_axes, projection_error


def correlated(m, n, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(m, n)) @ rng.normal(size=(n, n)) + rng.normal(size=n)


def test_a_case_worked_by_hand():
    model = PCA(k=1).fit([[3, 3], [-1, -1], [2, 0], [0, 2]])
    assert model.variances_ == pytest.approx([4, 1])
    assert model.components_[0] == pytest.approx([0.5**0.5, 0.5**0.5])
    assert model.variance_retained_ == pytest.approx(0.8)
    assert model.inverse_transform(model.transform([2, 0]))[0] == pytest.approx([1, 1])


def test_the_course_s_projection(answers, published):
    X = Scaler(ddof=1).fit_transform(pd.read_csv(answers / "course/ex7data1.csv"))
    model = PCA(k=1).fit(X)
    assert -model.components_[0] == published("ex7.first_pc")  # the course's u points the other way
    assert -model.transform(X)[0, 0] == published("ex7.projection")
    assert model.inverse_transform(model.transform(X))[0] == published("ex7.recovery")


@pytest.mark.parametrize(("m", "n"), [(200, 12), (15, 60)])
@pytest.mark.parametrize("k", [3, 0.9, 0.99, None])
def test_it_agrees_with_scikit_learn(m, n, k):
    X = correlated(m, n)
    ours, theirs = PCA(k=k).fit(X), decomposition.PCA(k, svd_solver="full").fit(X)
    assert ours.variances_[: ours.k_] * m / (m - 1) == pytest.approx(theirs.explained_variance_)
    assert ours.components_[:3] == pytest.approx(theirs.components_[:3])
    assert ours.inverse_transform(ours.transform(X)) == pytest.approx(theirs.inverse_transform(theirs.transform(X)))


@pytest.mark.parametrize(("m", "n"), [(300, 150), (150, 300)])
@pytest.mark.parametrize(("fading", "unit"), [(1, 1), (0.9, 1e-100), (0.7, 1e100), (0.05, 1), (0, 1)])
def test_a_few_components_of_many_are_those_of_the_svd(m, n, fading, unit):
    X = np.random.default_rng(0).normal(size=(m, n)) * fading ** np.arange(n) * unit
    model, (_, lengths, U) = PCA(k=5).fit(X), np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    S, k = (lengths / unit) ** 2 / m, 5 if fading else 1
    assert abs(model.components_[:k]) == pytest.approx(abs(U[:k]), abs=1e-8)
    assert model.variance_retained_ == pytest.approx(S[:5].sum() / S.sum(), rel=1e-12)
    assert model.variances_ / unit**2 == pytest.approx(S, abs=1e-12)


def test_power_iteration_settles_where_the_variances_fade():
    U, S = leading_axes(np.diag(0.8 ** np.arange(200)), 3)
    assert abs(U) == pytest.approx(np.eye(3, 200), abs=1e-9)
    assert S.tolist() == pytest.approx([1, 0.8, 0.64])


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 99))
def test_components_are_real_and_orthonormal_and_the_error_is_the_variance_left(m, n, seed):
    X = correlated(m, n, seed)
    model = PCA(k=1 + seed % min(m, n)).fit(X)
    U = model.components_
    assert U.dtype == float
    np.testing.assert_allclose(U @ U.T, np.eye(len(U)), atol=1e-7)
    assert projection_error(X - model.mean_, U) == pytest.approx(model.variances_[len(U) :].sum(), abs=1e-9)


@pytest.mark.parametrize(("m", "n"), [(50, 2), (6, 40)])
def test_reversed_rows_give_the_same_signs(m, n):
    for seed in range(20):
        X = Scaler().fit_transform(correlated(m, n, seed))
        assert PCA(k=2).fit(X[::-1]).components_ == pytest.approx(PCA(k=2).fit(X).components_)


def test_a_far_origin_and_wildly_different_units_lose_nothing():
    X = correlated(100, 3)
    assert PCA().fit(X + 1.7e9).variances_ == pytest.approx(PCA().fit(X).variances_, rel=1e-4)
    X *= [1e6, 1, 1e-4]
    lengths = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert PCA().fit(X).variances_ == pytest.approx(lengths**2 / 100, rel=1e-5, abs=0)


def test_constant_data_lose_no_variance():
    model = PCA(k=0.99).fit([[0.1, 7]] * 3)
    assert (model.k_, model.variance_retained_, model.transform([0.1, 7]).tolist()) == (1, 1, [[0]])


@pytest.mark.parametrize("k", [0, 4, 1.5, -0.1, "2", np.nan])
def test_an_impossible_k_is_refused(k):
    with pytest.raises(InputError, match="from 1 to 3"):
        PCA(k=k).fit(correlated(10, 3))


def test_reconstruction_needs_a_fit_and_k_columns():
    with pytest.raises(InputError, match="call fit first"):
        PCA().inverse_transform([[1]])
    with pytest.raises(InputError, match="k is 2"):
        PCA(k=2).fit(correlated(10, 3)).inverse_transform([[1, 2, 3]])


def test_it_works_in_a_pipeline():
    X = correlated(30, 4)
    Z = clone(make_pipeline(Scaler(), PCA(k=2))).fit(X).transform(X)
    np.testing.assert_allclose(Z, PCA(k=2).fit_transform(Scaler().fit_transform(X)))
