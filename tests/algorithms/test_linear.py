import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn import linear_model

from mlalgos import ConvergenceWarning, LinearRegression, PolynomialFeatures, Scaler
from mlalgos.features import with_ones
from mlalgos.least_squares import careful_theta, quick_theta
from mlalgos.linear import cost, cost_and_gradient, largest_stable_rate
from mlalgos.nested import descend_together

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
seeds = st.integers(0, 10_000)
THREE = [1, 2, 3]


def problem(seed, m=40, n=4, units=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n)) + rng.normal(size=n)
    y = X @ rng.normal(size=n) + rng.normal(size=m) + 3
    return X * 10.0 ** rng.uniform(-units, units, n), y


def descend(X, y, **settings):
    return LinearRegression(solver="gd", **settings).fit(X, y)


@pytest.mark.parametrize("copies", [1, 2])
def test_one_step_worked_by_hand(copies):
    model = descend(THREE * copies, THREE * copies, learning_rate=0.1, n_steps=1)
    assert_allclose(model.theta_, [0.2, 1.4 / 3])
    assert model.history_.cost[0] == pytest.approx(14 / 6)


def test_the_sequential_slip_uses_the_new_theta_0():
    model = LinearRegression(solver="gd_sequential", learning_rate=0.1, n_steps=1).fit(THREE, THREE)
    assert_allclose(model.theta_, [0.2, 0.1 * (14 - 6 * 0.2) / 3])
    assert_array_equal(model.history_.theta[0], [0, 0])


@given(seeds, st.floats(0.1, 50))
def test_gradient_matches_finite_differences(seed, lam):
    features, y = problem(seed)
    X, theta = with_ones(features), np.random.default_rng(seed).normal(size=5)
    J, gradient = cost_and_gradient(theta, X, y, lam)
    assert_allclose(J, cost(theta, X, y, lam))
    assert_allclose(gradient, approx_fprime(theta, cost, 1e-7, X, y, lam), atol=1e-5)


@given(seeds, st.sampled_from([0, 1e-3, 1, 100]), st.integers(0, 3))
def test_direct_solution_matches_scikit_learn_on_unscaled_data(seed, lam, units):
    X, y = problem(seed, units=units)
    peer = linear_model.Ridge(lam, solver="svd") if lam else linear_model.LinearRegression(tol=1e-15)
    peer.fit(X, y)
    model = LinearRegression(lam=lam).fit(X, y)
    assert_allclose(model.theta_, [peer.intercept_, *peer.coef_], rtol=1e-6)
    assert model.score(X, y) == pytest.approx(peer.score(X, y))
    assert model.cost_ == pytest.approx(cost(model.theta_, with_ones(X), y, lam))


@given(seeds, st.sampled_from([1e-9, 1e-3, 5]))
def test_penalised_fit_with_more_features_than_examples(seed, lam):
    X, y = problem(seed, m=6, n=15)
    peer = linear_model.Ridge(lam, solver="svd").fit(X, y)
    assert_allclose(LinearRegression(lam=lam).fit(X, y).theta_[1:], peer.coef_, atol=1e-7)


@given(seeds, st.sampled_from([0, 2.0]), st.sampled_from(["gd", "normal"]))
def test_every_solver_reaches_the_same_theta(seed, lam, solver):
    X, y = problem(seed)
    X = Scaler().fit_transform(X)
    model = LinearRegression(solver=solver, lam=lam).fit(X, y)
    assert model.status_ == "converged"
    assert_allclose(model.theta_, LinearRegression(lam=lam).fit(X, y).theta_, atol=1e-5)


@pytest.mark.parametrize(("alpha", "lam"), [(1, 0), (0.1, 100), (1, 1), (1e300, 0)])
def test_divergence_is_reported_while_the_cost_is_finite(alpha, lam):
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model = descend(THREE, THREE, learning_rate=alpha, lam=lam)
    assert model.status_ == "diverged"
    assert np.isfinite(model.history_.cost).all()
    assert ("λ" in model.advice_) == (lam == 100)


@given(seeds)
def test_the_largest_stable_rate_is_the_edge(seed):
    X, y = problem(seed)
    edge = largest_stable_rate(with_ones(X))
    assert descend(X, y, learning_rate=0.99 * edge).status_ != "diverged"
    assert descend(X, y, learning_rate=1.01 * edge).status_ == "diverged"


def test_a_stalled_descent_on_raw_areas_is_not_converged():
    houses = pd.read_csv("sample_data/ames.csv")
    with pytest.warns(ConvergenceWarning, match="had not converged"):
        model = descend(houses.iloc[:, :1], houses.iloc[:, -1], tol=1e-3)
    assert model.history_.first_lull(1e-6) <= 3
    assert model.status_ == "unconverged"


@pytest.mark.parametrize("t", [0, 1, 17, 2047, 3000])
def test_at_equals_a_fresh_fit_of_that_many_steps(t):
    X, y = problem(0)
    whole, fresh = (descend(X, y, learning_rate=1e-4, n_steps=steps) for steps in (4001, t))
    assert_array_equal(whole.at(t).predict(X), fresh.predict(X))
    assert (whole.at(t).status_, whole.at(t).n_steps_, whole.n_steps_) == (fresh.status_, t, 4001)


def test_a_long_history_is_thinned_and_says_which_steps_it_has():
    model = descend(THREE, THREE, learning_rate=1e-6, n_steps=50_001)
    assert len(model.history_) < 7000
    assert model.history_.steps[-1] == 50_001
    with pytest.raises(ValueError, match="40001 was not recorded"):
        model.at(40_001)


def test_the_intercept_is_not_penalised():
    assert_allclose(LinearRegression(lam=3).fit([-1, 0, 1], [100] * 3).theta_, [100, 0])


@given(seeds, st.sampled_from([1, 0.0929, 1e6]), st.sampled_from([0, 32, 1e5]))
def test_a_redundant_column_changes_no_prediction(seed, factor, offset):
    X, y = problem(seed)
    more = np.column_stack([X, X[:, 0] * factor + offset])
    model = LinearRegression().fit(more, y)
    assert_allclose(model.predict(more), LinearRegression().fit(X, y).predict(X), atol=1e-7)
    assert np.abs(model.theta_[1:]).max() < 100


@pytest.mark.parametrize("own", [0, 1e-10, 1e-8, 1e-5])
def test_only_an_exact_repeat_is_set_aside(own):
    x, other, hidden = np.random.default_rng(0).normal(size=(3, 200))
    X, y = np.column_stack([x, other, 1.8 * x + 32 + own * hidden]), x + hidden
    theta = quick_theta(X, y, 0)
    if own:
        assert theta is None
        assert_allclose(LinearRegression().fit(X, y).predict(X), y, atol=1e-3)
    else:
        assert_allclose(theta, careful_theta(X, y, 0), atol=1e-10)


def test_a_constant_column_gets_no_weight():
    assert_allclose(LinearRegression().fit([[0.1, 1], [0.1, 2], [0.1, 3]], THREE).theta_, [0, 0, 1], atol=1e-12)


@pytest.mark.parametrize("m", [1, 2, 4])
def test_too_few_examples_are_fitted_exactly(m):
    X, y = problem(1, m=m, n=4)
    assert_allclose(LinearRegression().fit(X, y).predict(X), y)


def test_a_parabola_in_years_is_fitted_exactly_and_the_paper_formula_owns_up():
    years = np.arange(2000, 2011)
    X, y = PolynomialFeatures(degree=2).fit_transform(years), (years - 2005) ** 2
    assert_allclose(LinearRegression().fit(X, y).predict(X), y, atol=1e-7)
    with pytest.warns(ConvergenceWarning, match="Round-off"):
        LinearRegression(solver="normal").fit(X, y)


def test_timestamps_one_second_apart():
    x = 1.7e9 + np.arange(10)
    assert LinearRegression().fit(x, 2 * np.arange(10)).theta_[1] == pytest.approx(2)


@pytest.mark.parametrize("lam", [0, 2])
def test_a_tall_table_with_a_redundant_column_is_factorised_in_blocks_to_the_same_fit(lam):
    X, y = problem(0, m=5000, units=3)
    twice = np.column_stack([X, X[:, 0]]) + 1e6
    theirs = linear_model.Ridge(lam, solver="svd").fit(twice if lam else X, y).predict(twice if lam else X)
    assert_allclose(LinearRegression(lam=lam).fit(twice, y).predict(twice), theirs, atol=1e-4)


@given(seeds)
def test_nested_models_descend_together_as_each_would_alone(seed):
    X, y = problem(seed, units=1)
    together = descend_together(with_ones(X), y, [2, 3, 5], n_steps=15)
    for n, theta, J, alpha in zip([1, 2, 4], *together, strict=True):
        alone = descend(X[:, :n], y, n_steps=15, tol=0)
        assert_allclose(theta, np.pad(alone.theta_, (0, 4 - n)), rtol=1e-8, atol=1e-12)
        assert_allclose([J, alpha], [alone.cost_, alone.learning_rate_])


@pytest.mark.parametrize(("share", "overshoots"), [(0.01, False), (0.999, True)])
def test_a_slow_run_says_whether_it_crawls_or_bounces(share, overshoots):
    alpha = share * largest_stable_rate(with_ones(np.array(THREE, float)))
    history = descend(THREE, THREE, learning_rate=alpha, n_steps=50).history_
    assert (np.diff(history.cost) < 0).all()
    assert history.overshoots == overshoots
