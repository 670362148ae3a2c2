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
)
from mlalgos.replay import Replay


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
def test_a_replay_runs_from_the_start_to_the_end(n_steps):
    with pytest.warns(ConvergenceWarning):
        model = NeuralNetwork(hidden=2, solver="gd", n_steps=n_steps, tol=0).fit([[0], [1]], [0, 1])
    steps = Replay.of(model, 20).steps.tolist()
    assert (steps[0], steps[-1]) == (0, n_steps)
    assert steps == sorted(set(steps))
    assert len(steps) == min(20, n_steps + 1)


@pytest.mark.parametrize("labels", [["no", "yes"], [7, 3, 5]])
def test_each_frame_of_a_replay_is_the_model_at_that_step(labels):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 2)), rng.choice(labels, 600)
    with pytest.warns(ConvergenceWarning):
        model = NeuralNetwork(hidden=(4, 3), n_steps=9).fit(X, y)
    replay = Replay.of(model, 5)
    errors, accuracies = replay.marks(X, y)
    assert errors == pytest.approx([model.at(t).error(X, y) for t in replay.steps])
    assert accuracies.tolist() == [model.at(t).score(X, y) for t in replay.steps]
