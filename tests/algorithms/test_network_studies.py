import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures

from mlalgos import ConvergenceWarning, backprop
from mlalgos.network import NeuralNetwork
from mlalgos.network_studies import (
    INPUTS,
    backward_with_a_bug,
    distinct_units,
    every_third,
    inputs_from,
    quadratic_terms,
    snapshots,
)


def test_the_inputs_by_hand():
    made = inputs_from(np.array([[2.0, -3.0]]), list(INPUTS))
    assert made[0] == pytest.approx([2, -3, 4, 9, -6, np.sin(6), np.sin(-9)])


def test_a_third_of_each_class_is_held_out_but_never_its_first_two():
    y = np.array([0, 1, 0, 2, 0, 1, 0, 0, 1, 0])
    assert np.flatnonzero(every_third(y)).tolist() == [4, 8, 9]


@pytest.mark.parametrize("n", [1, 2, 25])
def test_quadratic_terms_agree_with_scikit_learn(n):
    assert quadratic_terms(n) == PolynomialFeatures((2, 2), include_bias=False).fit(np.ones((1, n))).n_output_features_


def test_twins_count_once():
    assert distinct_units(np.array([[1, 2], [3, 4], [1, 2 + 1e-14], [1, 2.001]])) == 3


def test_the_bug_is_exactly_the_missing_slope():
    rng = np.random.default_rng(0)
    Theta, Y = backprop.random_start([2, 3, 1], rng), np.ones((5, 1))
    _, a = backprop.forward(Theta, rng.normal(size=(5, 2)))
    right, wrong = backprop.backward(Theta, a, Y), backward_with_a_bug(Theta, a, Y)
    assert wrong[1] == pytest.approx(right[1])
    assert wrong[0] * a[1] * (1 - a[1]) == pytest.approx(right[0])


@pytest.mark.parametrize("n_steps", [0, 3, 3000])
def test_snapshots_run_from_the_start_to_the_end(n_steps):
    with pytest.warns(ConvergenceWarning):
        model = NeuralNetwork(hidden=2, solver="gd", n_steps=n_steps, tol=0).fit([[0], [1]], [0, 1])
    steps = [each.n_steps_ for each in snapshots(model, 20)]
    assert (steps[0], steps[-1]) == (0, n_steps)
    assert steps == sorted(set(steps))
    assert len(steps) == min(20, n_steps + 1)
