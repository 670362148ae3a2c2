import numpy as np

from mlalgos import PolynomialFeatures
from mlalgos.features import with_ones
from mlalgos.logistic import LogisticRegression, cost, gradient


def test_exercise_2(exercise, published):
    X, y = exercise("ex2data1")
    for name, theta in [("zero", np.zeros(3)), ("test", np.array([-24, 0.2, 0.2]))]:
        assert cost(theta, with_ones(X), y) == published(f"ex2.cost_{name}")
        assert list(gradient(theta, with_ones(X), y)) == published(f"ex2.grad_{name}")
    for solver in ("newton", "cg", "bfgs", "lbfgs"):
        model = LogisticRegression(lam=0, solver=solver).fit(X, y)
        assert model.cost_ == published("ex2.cost_opt")
        assert list(model.theta_) == published("ex2.theta_opt")
        assert model.predict_proba([45, 85])[0, 1] == published("ex2.prob_45_85")
        assert 100 * model.score(X, y) == published("ex2.accuracy")


def test_exercise_2_with_regularisation(exercise, published):
    X, y = exercise("ex2data2")
    X = PolynomialFeatures(degree=6).fit_transform(X)
    for name, theta, lam in [("zero", np.zeros(28), 1), ("ones", np.ones(28), 10)]:
        assert cost(theta, with_ones(X), y, lam) == published(f"ex2reg.cost_{name}")
        assert list(gradient(theta, with_ones(X), y, lam)[:5]) == published(f"ex2reg.grad_{name}")
    assert 100 * LogisticRegression().fit(X, y).score(X, y) == published("ex2reg.accuracy")


def test_exercise_3_cost_and_gradient(published):
    case = np.array([-2.0, -1, 1, 2]), with_ones(np.arange(1, 16).reshape(3, 5).T / 10), np.array([1, 0, 1, 0, 1]), 3
    assert cost(*case) == published("ex3.lr_cost")
    assert list(gradient(*case)) == published("ex3.lr_grad")


def test_exercise_3_one_vs_all_is_at_least_as_accurate_as_published(answers, published):
    digits = np.load(answers / "course/ex3_digits.npz")
    X, y = (digits["resize"] @ (digits["images"] / 255) @ digits["resize"].T).reshape(5000, -1), digits["digit"]
    assert 100 * LogisticRegression(lam=0.1).fit(X, y).score(X, y) >= published("ex3.ova_accuracy").expected
