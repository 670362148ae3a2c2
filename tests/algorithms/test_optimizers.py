from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der

from mlalgos.line_search import Probe, between, line_search
from mlalgos.optimizers import Counted, bfgs, conjugate_gradient, lbfgs
from mlalgos.steps import Step, record

every_loop = pytest.mark.parametrize("loop", [conjugate_gradient, bfgs, lbfgs])


def valley(theta):
    return float(rosen(theta)), rosen_der(theta)


def is_level(step):
    return np.abs(step.gradient).max() < 1e-6


@pytest.mark.parametrize(("loop", "method"), [(conjugate_gradient, "CG"), (bfgs, "BFGS"), (lbfgs, "L-BFGS-B")])
def test_rosenbrocks_valley_takes_about_as_many_evaluations_as_in_scipy(loop, method):
    ours, theirs = Counted(valley), Counted(valley)
    for start in np.random.default_rng(0).uniform(-2, 2, (10, 2)):
        history = record(loop(ours, start), 1000, is_level)
        minimize(theirs, start, jac=True, method=method, tol=1e-9)
        assert history.status == "converged"
        assert history.theta[-1] == pytest.approx([1, 1], abs=1e-4)
        assert (np.diff(history.cost) <= 0).all()
    assert ours.evaluations < 1.3 * theirs.evaluations


@every_loop
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(5))
def test_a_loop_keeps_its_precision_and_ends_by_itself_at_the_minimum(loop, dtype, seed):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(size=(30, 8)).astype(dtype), rng.normal(size=30).astype(dtype)

    def objective(theta):
        error = A @ theta - b
        return float(error @ error) / 2, error @ A

    steps = list(islice(loop(objective, np.zeros(8, dtype)), 1000))
    assert len(steps) < 1000
    assert {step.theta.dtype for step in steps} == {np.dtype(dtype)}
    assert steps[-1].theta == pytest.approx(np.linalg.lstsq(A, b)[0], abs=float(np.finfo(dtype).eps) ** 0.5)
    assert all(objective(step.theta)[0] == step.cost for step in steps)


@every_loop
def test_a_start_at_the_minimum_is_the_whole_run(loop):
    assert len(list(loop(valley, np.ones(2)))) == 1


@every_loop
def test_a_line_search_backs_away_from_where_j_is_undefined(loop):
    def objective(theta):
        return float(np.sum(100 * theta - np.log(theta))), 100 - 1 / theta

    assert record(loop(objective, np.array([0.5])), 100, is_level).theta[-1] == pytest.approx(0.01)


@pytest.mark.parametrize("length", [1e-9, 1e-3, 1.0, 1e4])
@pytest.mark.parametrize("level", [0.1, 0.9])
def test_the_line_search_meets_the_strong_wolfe_conditions_from_any_first_try(length, level):
    for theta in np.random.default_rng(0).normal(size=(20, 4)):
        start = Step(theta, *valley(theta))
        step = line_search(valley, start, -start.gradient, length, level)
        moved = step.theta - theta
        assert step.cost <= start.cost + 1e-4 * start.gradient @ moved
        assert abs(step.gradient @ moved) <= level * abs(start.gradient @ moved)


def test_the_line_search_stops_beside_a_kink_without_using_every_try():
    def vee(theta):
        return float(abs(theta[0] - 0.3)), np.where(theta < 0.3, -1.0, 1.0)

    counted = Counted(vee)
    step = line_search(counted, Step(np.zeros(1), *vee(np.zeros(1))), np.ones(1), 1.0, level=0.9)
    assert step.theta == pytest.approx(0.3, rel=0.01)
    assert counted.evaluations < 12


def test_interpolation_finds_the_bottom_of_a_parabola():
    left, right = Probe(0, 1, -2), Probe(3, 4, 4)  # (t − 1)²
    assert between(left, right) == pytest.approx(1)
    assert between(right, left) == pytest.approx(1)


def test_the_count_includes_the_tries_inside_line_searches():
    counted = Counted(valley)
    counts = [counted.evaluations for _ in islice(conjugate_gradient(counted, np.array([-1.2, 1.0])), 10)]
    assert counts[0] == 1
    assert max(after - before for before, after in pairwise(counts)) > 1
