import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, minimize

from mlalgos import LinearRegression
from mlalgos.features import with_ones
from mlalgos.landscape import Bowl, two_valleys
from mlalgos.linear import cost

seeds = st.integers(0, 10_000)


def problem(seed, n):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(20, n)) + 1
    return with_ones(features), features.sum(axis=1) + rng.normal(size=20)


@given(seeds)
def test_heights_and_contours_agree_with_the_cost_formula(seed):
    X, y = problem(seed, 1)
    bowl = Bowl.of(X, y)
    levels = bowl.lowest * np.array([1.5, 40])
    for level, ring in zip(levels, bowl.contours(levels, 8), strict=True):
        assert_allclose([cost(theta, X, y) for theta in ring], level)
        assert_allclose(bowl.height(ring), level)
    assert bowl.elongation == pytest.approx(np.linalg.cond(X))


def test_a_pair_of_parameters_is_seen_with_the_others_at_their_best():
    X, y = problem(0, 3)
    lowest = minimize(lambda rest: cost(np.array([rest[0], 3, -2, rest[1]]), X, y), [0, 0]).fun
    assert Bowl.of(X, y).seen_along(1, 2).height(np.array([3, -2])) == pytest.approx(lowest)


@pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
@given(seeds)
def test_the_forecast_of_steps_matches_a_real_descent(seed):
    X, y = problem(seed, 2)
    bowl = Bowl.of(X, y)
    run = LinearRegression(solver="gd", learning_rate=0.1, n_steps=2000).fit(X[:, 1:], y).history_
    assert bowl.steps_to_reach(1.01 * bowl.lowest, 0.1) == run.steps[run.cost <= 1.01 * bowl.lowest][0]
    assert bowl.steps_to_reach(1.01 * bowl.lowest, 50) == np.inf


def test_identical_inputs_leave_a_trough():
    assert not Bowl.of(with_ones(np.full((3, 1), 0.3)), np.arange(3.0)).has_one_bottom
    assert Bowl.of(*problem(0, 1)).has_one_bottom


@given(st.floats(-3, 3))
def test_the_slope_of_the_two_valleys(t):
    theta = np.array([t])
    assert_allclose(two_valleys(theta)[1], approx_fprime(theta, lambda at: two_valleys(at)[0]), atol=1e-5)
