import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline

from mlalgos import InputError, LinearRegression, PolynomialFeatures, Scaler, backprop, regressors
from mlalgos.curves import learning_curve, squared_error
from mlalgos.growth import many_splits, model_growth, polynomial_growth
from mlalgos.refits import bias_and_variance, chance_margin, draws, fit_polynomials, visible_error
from mlalgos.regressors import NearestNeighbours, NetworkRegression

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (200, 2))
Y = 100 + 10 * np.sin(2 * X[:, 0]) + X[:, 1] + RNG.normal(size=200)


@given(st.integers(0, 99))
def test_one_factorisation_gives_each_degree_and_each_lambda_as_scikit_learn_does(seed):
    x, y = np.random.default_rng(seed).uniform(-1, 1, (2, 3, 15))
    x[:, :2] = -1, 1
    by_degree, by_lambda = fit_polynomials(x, y, 4).theta[2], fit_polynomials(x, y, 4, [0.01, 10]).theta[2]
    for theta, d, lam in [(by_degree[0], 1, 0), (by_degree[3], 4, 0), (by_lambda[0], 4, 0.01), (by_lambda[1], 4, 10)]:
        theirs = Ridge(lam, solver="svd").fit(x[2, :, None] ** np.arange(1, d + 1), y[2])
        assert theta == pytest.approx([theirs.intercept_, *theirs.coef_, *[0] * (4 - d)], abs=1e-8)


def test_a_far_example_does_not_cost_a_high_degree_its_fit():
    x, y = np.append(np.linspace(0, 0.3, 10), 1)[None], np.sin(np.arange(11.0))[None]
    assert fit_polynomials(x, y, 10).predict(x)[0, -1] == pytest.approx(y[0], abs=1e-5)


def test_on_an_exact_line_every_degree_ties():
    x = np.linspace(0, 1, 30)[None]
    assert not visible_error(3 * x[:, None], fit_polynomials(x, 3 * x, 8).predict(x)).any()


@pytest.mark.parametrize(("n", "degree", "lam"), [(1, 1, 10), (2, 3, 0.001), (2, 12, 1e-7)])
def test_curves_of_many_splits_at_once_equal_those_made_one_fit_at_a_time(n, degree, lam):
    sets, sizes = many_splits(X, Y, 3, 0, X[:4]), [5, 30, 140]
    recipe = [PolynomialFeatures(degree=degree, products=False), Scaler(), LinearRegression(lam=lam)]
    ours = polynomial_growth(sets, sizes, n, degree, lam)
    slow = model_growth(many_splits(X[:, :n], Y, 3, 0, X[:4, :n]), sizes, recipe)
    assert ours.cv == pytest.approx(slow.cv, rel=1e-4)
    assert ours.fits == pytest.approx(slow.fits, rel=1e-4)
    curves = [
        learning_curve(recipe, Z[:, :n], y, sizes, [(range(140), [0])]) for Z, y in zip(sets.X, sets.y, strict=True)
    ]
    assert ours.training == pytest.approx(np.median([each.train[:, 0] for each in curves], axis=0), rel=1e-3, abs=1e-9)


def test_a_set_with_too_few_different_x_is_still_fitted():
    x, y = np.array([[1.0, 1, 3, 3], [5, 5, 5, 5], [0, 1, 2, 3]]), np.array([[0.0, 2, 4, 6]] * 3)
    expected = [[1, 1, 5, 5], [3, 3, 3, 3], [0, 2, 4, 6]]
    for degree in (3, 8):
        assert fit_polynomials(x, y, degree).predict(x)[:, -1] == pytest.approx(np.array(expected), abs=1e-9)


def test_a_wild_guess_is_held_near_the_training_targets():
    x = np.array([[0.0, 1, 2]])
    assert fit_polynomials(x, x, 1).predict(np.array([-50, 2.5, 50]))[0, 0] == pytest.approx([-1, 2.5, 3])
    assert many_splits(X, Y, 1, 0, X).held(np.full((1, 1, 1), 1e9)) <= Y.max() + np.ptp(Y) / 2


def test_bias_and_variance_by_hand():
    """Guesses of 1 and 5 for y = 0 average 3, and stray 2 from it."""
    assert bias_and_variance(np.array([[1.0], [5.0]]), np.zeros(1)) == (4.5, 2)


@given(st.integers(0, 99))
def test_bias_and_variance_add_up_to_the_mean_error(seed):
    y, *h = np.random.default_rng(seed).normal(size=(6, 9))
    assert sum(bias_and_variance(np.array(h), y)) == pytest.approx(squared_error(y, np.array(h)).mean())


def test_draws_are_seeded_and_hold_no_row_twice():
    first, again, other = (draws(10, 30, 8, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert {len(set(rows)) for rows in first} == {8}


def test_the_margin_of_chance_is_three_standard_errors():
    assert chance_margin(Y) == pytest.approx(3 * stats.sem(Y))


@pytest.mark.parametrize(("k", "used"), [(1, 1), (None, 10), (500, 100)])
def test_neighbours_agree_with_scikit_learn_in_blocks_of_any_size(k, used, monkeypatch):
    monkeypatch.setattr(regressors, "BLOCK", 700)
    theirs = KNeighborsRegressor(used).fit(X[:100], Y[:100]).predict(X[100:])
    assert NearestNeighbours(k=k).fit(X[:100], Y[:100]).predict(X[100:]) == pytest.approx(theirs)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_fits_a_curve_as_well_as_scikit_learns():
    peer = MLPRegressor(hidden_layer_sizes=(5,), activation="tanh", solver="lbfgs", random_state=0)
    ours = cross_val_score(make_pipeline(Scaler(), clone(NetworkRegression(lam=1e-4))), X, Y, cv=2).mean()
    assert ours > max(0.95, cross_val_score(peer, X, Y - 100, cv=2).mean() - 0.01)


def test_the_networks_gradient_holds_for_targets_between_0_and_1():
    model = NetworkRegression(hidden=2, lam=3, n_steps=1).fit(X, Y)
    targets = 0.5 + (Y[:, None] - model.middle_) / model.reach_

    def J(theta):
        return backprop.cost(backprop.roll(theta, model.sizes_), X, targets, 3, regressors.TANH)

    slopes = [(J(model.theta_ + step) - J(model.theta_ - step)) / 2e-6 for step in 1e-6 * np.eye(model.theta_.size)]
    assert model.history_.gradient[-1] == pytest.approx(slopes, abs=1e-8)


def test_the_network_at_a_step_equals_a_shorter_fit():
    long, short = (NetworkRegression(n_steps=steps).fit(X, Y) for steps in (20, 5))
    assert long.at(5).predict(X) == pytest.approx(short.predict(X))


@pytest.mark.parametrize("model", [NetworkRegression(), NearestNeighbours()])
def test_a_constant_target_is_predicted_and_bad_input_is_named(model):
    assert model.fit(X, np.full(200, 7)).predict(X[0]) == pytest.approx([7])
    for y, message in [(None, "needs targets"), (Y[1:], "200 rows")]:
        with pytest.raises(InputError, match=message):
            model.fit(X, y)
    with pytest.raises(InputError, match="at least 1"):
        clone(model).set_params(**{next(iter(model.get_params())): 0}).fit(X, Y)
