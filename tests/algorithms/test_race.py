from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlalgos.features import with_ones
from mlalgos.landscape import bends_down, squared_under_sigmoid
from mlalgos.linear import unscaled
from mlalgos.optimizers import conjugate_gradient, gradient_descent, newton
from mlalgos.race import Lap, best_rate, lap, rates_to_try

CURVATURES = np.array([1.0, 9.0])


def bowl(theta):
    return float(CURVATURES @ theta**2) / 2, CURVATURES * theta


def search(rates, goal, budget):
    return best_rate(lambda rows: rows**2 @ CURVATURES / 2, CURVATURES.__mul__, np.ones(2), rates, goal, budget)


def test_the_best_rate_on_a_bowl_is_two_over_the_sum_of_its_curvatures():
    assert search(rates_to_try(np.diag(CURVATURES)), 1e-20, 1000) == 0.2
    assert search([1e3, 0.001, 0.01], 0, 200) == 0.01  # none finishes, and one overflows


def test_the_best_rate_is_the_first_to_the_goal_though_another_ends_lower():
    assert search([0.2, 1 / 9], 0.4, 1000) == 1 / 9  # after one step J is 3.2 and 0.395


def test_a_lap_ends_at_the_goal_the_budget_or_a_blow_up():
    def descend(alpha, budget):
        return lap(partial(gradient_descent, alpha=alpha), bowl, np.array([1.0, 0]), 1 / 100, budget)

    assert_array_equal(descend(0.5, 10).cost, [1 / 2, 1 / 8, 1 / 32, 1 / 128])
    assert [descend(0.5, budget).finished for budget in (3, 4)] == [False, True]
    assert len(descend(11, 1000).cost) == 3


def test_a_lap_is_charged_for_its_line_searches():
    run = lap(conjugate_gradient, bowl, np.array([3.0, 3.0]), 1e-12, 100)
    assert run.finished
    assert run.evaluations[-1] > len(run.cost)
    assert_array_equal(
        Lap(run.theta, run.cost, np.array([1, 4, 5]), True).rows_after(np.arange(1, 7)), [0, 0, 0, 1, 2, 2]
    )


def test_newton_reaches_the_bottom_of_a_bowl_in_one_step():
    _, only = newton(bowl, np.array([3.0, -2.0]), lambda _: lambda gradient: gradient / CURVATURES)
    assert only.cost == 0


def test_the_squared_cost_under_a_sigmoid_has_the_right_gradient():
    rng = np.random.default_rng(0)
    J, theta = partial(squared_under_sigmoid, X=rng.normal(size=(9, 2)), y=np.arange(9) % 2), rng.normal(size=2)
    assert J(np.zeros(2))[0] == pytest.approx(1 / 8)
    assert_allclose(J(theta)[1], [(J(theta + e)[0] - J(theta - e)[0]) / 2e-6 for e in 1e-6 * np.eye(2)], atol=1e-9)


def test_a_cubic_bends_down_left_of_zero_and_a_line_nowhere():
    x = np.arange(-3.0, 4)
    assert_array_equal(x[bends_down(x**3)], [-2, -1])
    assert not bends_down(0.1 * x + 7).any()


def test_unscaled_theta_gives_the_same_scores():
    rng = np.random.default_rng(0)
    X, theta, mu, s = rng.normal(size=(5, 2)), rng.normal(size=(4, 3, 3)), np.array([3.0, -7]), np.array([0.1, 20])
    assert_allclose(unscaled(theta, mu, s) @ with_ones(X).T, theta @ with_ones((X - mu) / s).T)
