import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from mlalgos import LinearRegression, LogisticRegression, PolynomialFeatures
from mlalgos.features import with_ones
from mlalgos.logistic import cost, cost_and_gradient, costs, curvature, log_odds, sigmoid
from mlalgos.logistic_paths import along_lambda
from mlalgos.outlier import line_rule, logistic_rule

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (40, 2))


@pytest.mark.parametrize("noise", [0, 0.5], ids=["separable", "overlapping"])
def test_a_path_along_lambda_matches_separate_fits(noise):
    terms, lams = PolynomialFeatures(degree=6).fit_transform(X), [1e-6, 1000, 1, 1e-3]
    y = (X[:, 0] + noise * np.random.default_rng(1).normal(size=40) > 0).astype(float)
    for theta, lam in zip(along_lambda(with_ones(terms), y, lams), lams, strict=True):
        peer = linear_model.LogisticRegression(alpha=lam, solver="newton-cholesky", tol=1e-14).fit(terms, y)
        expected = np.append(peer.intercept_, peer.coef_)
        assert_allclose(theta, expected, atol=1e-4 * np.abs(expected).max())


def test_the_rules_for_a_far_example_are_the_usual_fits():
    x, y, places = X[:, 0], (X.sum(axis=1) > 0).astype(float), np.array([1.0, 3, 50])
    for rule, model, cut in [
        (line_rule(x, y, places), LinearRegression(), 0.5),
        (logistic_rule(x, y, places, 0.1), LogisticRegression(lam=0.1), 0),
    ]:
        assert_allclose(rule.theta, [model.fit(np.append(x, at), np.append(y, 1)).theta_ for at in places], atol=1e-5)
        assert_allclose(rule.theta[:, 0] + rule.theta[:, 1] * rule.boundary, cut, atol=1e-12)
        assert (rule.wrong == ((x >= rule.boundary[:, None]) != y)).all()


def test_each_row_of_theta_has_its_own_cost():
    theta, y = X[:5], (X[:, 0] > 0).astype(float)
    assert_allclose(costs(theta, X, y, 3), [cost(row, X, y, 3) for row in theta])
    assert sigmoid(log_odds(0.9)) == pytest.approx(0.9)


def test_many_examples_taken_in_blocks_give_the_same_cost_gradient_and_curvature():
    many = np.random.default_rng(2).normal(size=(4321, 60))
    design, y = with_ones(many), (many[:, 0] + many[::-1, 1] > 0).astype(float)
    model = LogisticRegression(lam=40).fit(many, y)
    J, gradient = cost_and_gradient(model.theta_, design, y, 40)
    assert model.cost_ == pytest.approx(J)
    assert np.abs(gradient).max() < 1e-8
    h = sigmoid(design @ model.theta_)
    whole = (design.T * h * (1 - h)) @ design + np.diag([0] + [40] * 60)
    assert_allclose(curvature(model.theta_, design, 40), whole / len(y), atol=1e-12)
