import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.base import clone
from sklearn.decomposition import FastICA
from sklearn.pipeline import make_pipeline

from dashboard.sources.party import bundled_party
from mlalgos import ConvergenceWarning, InputError, Scaler
from mlalgos.ica import GAUSSIAN, ICA, cost, whitening
from mlalgos.mixing import likeness, mixing_matrix, pairing

A = np.array([[1, 0.6], [0.5, 1]])


def worst_match(found, sources):
    k = sources.shape[1]
    return abs(np.corrcoef(found.T, sources.T)[:-k, -k:]).max(axis=0).min()


def mixed(seed=0, m=3000):
    """A peaked source, a flat one and a square wave."""
    rng = np.random.default_rng(seed)
    S = np.column_stack([rng.laplace(size=m), rng.uniform(-1, 1, m), np.sign(np.sin(np.arange(m) / 7 + 1))])
    return S @ rng.normal(size=(3, 3)), S


def test_the_corners_of_a_square_come_back_from_a_parallelogram():
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    model = ICA(tol=1e-10).fit(corners @ A.T + 7)
    assert np.sort(abs(model.components_ @ A)) == pytest.approx(np.array([[0, 1], [0, 1]]), abs=1e-6)
    assert model.cost_ == pytest.approx(-2 * (np.log(np.cosh(1)) - GAUSSIAN))


def test_the_gaussian_s_score_is_its_integral_and_loud_samples_do_not_overflow():
    assert integrate.quad(lambda y: np.log(np.cosh(y)) * stats.norm.pdf(y), -12, 12)[0] == pytest.approx(GAUSSIAN)
    assert cost(np.array([[1000.0]])) == pytest.approx(GAUSSIAN + np.log(2) - 1000)


def test_it_finds_scikit_learn_s_sources():
    X, _ = mixed()
    assert worst_match(ICA().fit_transform(X), FastICA(tol=1e-12, random_state=0).fit_transform(X)) > 1 - 1e-8


def test_real_speech_is_unmixed_from_each_of_300_random_starts():
    S = bundled_party("voices").table.astype(float)
    X, covariance = S[::12] @ A.T, np.cov(S.T)
    worst = [pairing(likeness(ICA(seed=seed).fit(X).components_ @ A, covariance))[1] for seed in range(300)]
    assert min(worst) > 0.999
    assert worst_match(ICA().fit_transform(S @ A.T), S) > 0.999


@given(seed=st.integers(0, 1000), unit=st.sampled_from([1e-9, 1, 1e9]))
def test_any_mixture_in_any_units_gives_white_sources_that_rebuild_it(seed, unit):
    X, S = mixed(seed)
    model = ICA(seed=seed).fit(X * unit)
    found = model.transform(X * unit)
    assert worst_match(found, S) > 0.99
    assert np.cov(found.T, bias=True) == pytest.approx(np.eye(3), abs=1e-6)
    assert np.allclose(model.inverse_transform(found) / unit, X)


@pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
def test_a_recorded_step_is_a_fresh_fit_of_that_many_steps():
    X, _ = mixed()
    assert np.array_equal(ICA().fit(X).at(2).transform(X), ICA(n_steps=2).fit_transform(X))


def test_a_run_cut_short_says_so():
    with pytest.warns(ConvergenceWarning):
        ICA(n_steps=1).fit(mixed()[0])


def test_copied_and_constant_signals_add_no_source():
    X, S = mixed()
    more = np.column_stack([X, X[:, 0], np.full(len(X), 0.1)])
    found = ICA().fit_transform(more)
    assert found.shape[1] == 3
    assert worst_match(found, S) > 0.99
    with pytest.raises(InputError, match="only 3"):
        ICA(k=4).fit(more)


@pytest.mark.parametrize(
    ("X", "k", "reason"),
    [([[0.1, 2]] * 3, None, "constant"), ([[1, 2]], 1, "constant"), ([[1, np.nan]], 1, "NaN"), (A, 0, "k must")],
)
def test_what_cannot_be_unmixed_is_refused(X, k, reason):
    with pytest.raises(InputError, match=reason):
        ICA(k=k).fit(X)


def test_it_works_in_a_pipeline():
    X, S = mixed()
    assert worst_match(clone(make_pipeline(Scaler(), ICA(k=3))).fit(X).transform(X), S) > 0.99


def test_whitening_alone_leaves_speech_mixed():
    S = bundled_party("voices").table.astype(float)
    assert worst_match(S @ A.T @ whitening(S @ A.T, 2).T, S) < 0.8


def test_loudness_falls_with_distance_and_likeness_is_the_correlation():
    assert mixing_matrix(np.array([[0, 0]]), np.array([[3, 4], [0, 0]])).tolist() == [[0.2, 4]]
    S = mixed()[0][:, :2]
    assert likeness(A, np.cov(S.T)) == pytest.approx(abs(np.corrcoef(A @ S.T, S.T)[:2, 2:]))
