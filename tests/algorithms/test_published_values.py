import json

import numpy as np
import pandas as pd
import pytest

from mlalgos import ConvergenceWarning, LinearRegression, PolynomialFeatures
from mlalgos.features import with_ones
from mlalgos.linear import cost, cost_and_gradient


def test_exercise_1_costs(exercise, published):
    x, y = exercise("ex1data1")
    assert cost(np.zeros(2), with_ones(x), y) == published("ex1.cost_zero")
    assert cost(np.array([-1.0, 2.0]), with_ones(x), y) == published("ex1.cost_test")


def test_exercise_1_descent(exercise, published):
    with pytest.warns(ConvergenceWarning):
        model = LinearRegression(solver="gd", learning_rate=0.01, n_steps=1500).fit(*exercise("ex1data1"))
    assert list(model.theta_) == published("ex1.gd_theta")


def test_exercise_5_cost_and_gradient(exercise, published):
    x, y = exercise("ex5_train")
    assert cost(np.ones(2), with_ones(x), y, lam=1) == published("ex5.cost")
    assert list(cost_and_gradient(np.ones(2), with_ones(x), y, lam=1)[1]) == published("ex5.grad")


@pytest.mark.parametrize("name", ["Filip", "Norris", "Pontius", *(f"Wampler{k}" for k in range(1, 6))])
def test_nist_sets_come_within_one_digit_of_qr(answers, name):
    key = json.loads((answers / "nist/certified.json").read_text(encoding="utf-8"))["datasets"][name]
    table = pd.read_csv(answers / "nist" / key["file"])
    X = PolynomialFeatures(degree=key["degree"]).fit_transform(table[["x"]])
    worst = np.abs(LinearRegression().fit(X, table["y"]).theta_ / key["coefficients"] - 1).max()
    assert worst <= 10 ** -(key["correct_digits_measured"]["qr"] - 1)
