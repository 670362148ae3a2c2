import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model, model_selection, preprocessing
from sklearn.pipeline import make_pipeline

from mlalgos import SVM, InputError, LinearRegression, LogisticRegression, NeuralNetwork, PolynomialFeatures, Scaler
from mlalgos.curves import growing_sizes, learning_curve, squared_error, train, validation_curve
from mlalgos.splits import split, stratified_split

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3)) * [1, 10, 0.1] + [0, 50, 2]
Y = X[:, 0] ** 2 + X[:, 1] / 10 + RNG.normal(size=120)
LABELS = np.where(np.median(Y) < Y, "high", "low")
SPLITS = [split(120, seed=seed) for seed in range(3)]
LAMS = [0, 0.01, 1, 100]
SIZES = [3, 15, 40, 84]
SQUARED = "neg_mean_squared_error"


def assert_equal(curve, theirs, convert=lambda scores: -scores / 2):
    np.testing.assert_allclose(curve.train, convert(theirs[-2]), rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(curve.cv, convert(theirs[-1]), rtol=1e-6, atol=1e-12)


def one_by_one(recipe, X, y, rows, cv):
    fit = train(recipe, X[rows], y[rows])
    return pytest.approx([squared_error(y[r], fit.predict(X[r])) for r in (rows, cv)], rel=1e-5, abs=1e-9)


def test_a_case_by_hand_leaves_out_the_lambda_term():
    """λ = 2 halves the slope of y = x on x = −1, 0, 1: it misses by ½, 0 and ½ there, and by 1 at x = 2."""
    x, splits = [-1, 0, 1, 2], [([0, 1, 2], [3])]
    curve = validation_curve(LinearRegression(), x, x, "lam", [2, 0], splits)
    assert (curve.train[0, 0], curve.cv[0, 0], curve.best) == pytest.approx((1 / 12, 1 / 2, 0))
    curve = learning_curve(LinearRegression(lam=2), x, x, [1, 3], splits)
    assert [*curve.train[:, 0], *curve.cv[:, 0]] == pytest.approx([0, 1 / 12, 9 / 2, 1 / 2])


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("degree", [1, 2])
def test_regression_curves_equal_scikit_learns(degree, scaled):
    ours = [PolynomialFeatures(degree=degree), *[Scaler()] * scaled, LinearRegression(lam=0.5)]
    powers = preprocessing.PolynomialFeatures(degree, include_bias=False)
    theirs = make_pipeline(powers, *[preprocessing.StandardScaler()] * scaled, linear_model.Ridge(0.5, solver="svd"))
    common = {"cv": SPLITS, "scoring": SQUARED}
    path = model_selection.validation_curve(theirs, X, Y, param_name="ridge__alpha", param_range=LAMS, **common)
    assert_equal(validation_curve(ours, X, Y, "lam", LAMS, SPLITS), path)
    growth = model_selection.learning_curve(theirs, X, Y, train_sizes=SIZES, **common)
    assert_equal(learning_curve(ours, X, Y, SIZES, SPLITS), growth)
    name = "polynomialfeatures__degree"
    degrees = model_selection.validation_curve(theirs, X, Y, param_name=name, param_range=[1, 3], **common)
    assert_equal(validation_curve(ours, X, Y, "degree", [1, 3], SPLITS), degrees)


def test_logistic_curves_equal_scikit_learns():
    splits = [stratified_split(LABELS, seed=seed) for seed in range(2)]
    ours = [Scaler(), LogisticRegression()]
    theirs = make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression(tol=1e-10))
    name = "logisticregression__alpha"
    path = model_selection.validation_curve(theirs, X, LABELS, param_name=name, param_range=[0.1, 100], cv=splits)
    assert_equal(validation_curve(ours, X, LABELS, "lam", [0.1, 100], splits), path, lambda right: 1 - right)
    growth = model_selection.learning_curve(theirs, X, LABELS, train_sizes=SIZES, cv=splits)
    assert_equal(learning_curve(ours, pd.DataFrame(X), LABELS, SIZES, splits), growth, lambda right: 1 - right)


@pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "name", "values"), [(SVM(), "C", [0.1, 10]), (NeuralNetwork(n_steps=10), "hidden", [1, (3, 2)])]
)
def test_any_model_gives_the_curve_that_scikit_learn_draws_for_it(model, name, values):
    pipeline = make_pipeline(Scaler(), model)
    key = f"{pipeline.steps[-1][0]}__{name}"
    theirs = model_selection.validation_curve(pipeline, X, LABELS, param_name=key, param_range=values, cv=SPLITS)
    assert_equal(validation_curve([Scaler(), model], X, LABELS, name, values, SPLITS), theirs, lambda right: 1 - right)
    assert not hasattr(model, "n_features_in_")


@given(
    st.integers(0, 99),
    st.sampled_from([0, 1e-9, 3]),
    st.sampled_from([[], [Scaler()], [Scaler(ddof=1)], [Scaler(method="range")]]),
    st.sampled_from(["plain", "twin", "constant", "late", "years", "tiny"]),
)
def test_the_short_cuts_agree_with_fitting_one_by_one(seed, lam, scaling, kind):
    rng = np.random.default_rng(seed)
    a, b, y = rng.normal(size=(3, 30))
    late = np.arange(30) > 9
    third = {"plain": a * b, "twin": a, "constant": 0 * a + 0.1, "late": late, "years": 2005 + b**2, "tiny": a**2 / 1e9}
    X, rows, cv = np.column_stack([a, b, third[kind]]), np.arange(20), np.arange(20, 30)
    recipe = [*scaling, LinearRegression(lam=lam)]
    curve = learning_curve(recipe, X, y, [1, 2, 8, 20], [(rows, cv)])
    for k, m in enumerate(curve.values):
        assert [curve.train[k, 0], curve.cv[k, 0]] == one_by_one(recipe, X, y, rows[:m], cv)
    curve = validation_curve(recipe, X, y, "lam", [lam], [(rows, cv)])
    assert [curve.train[0, 0], curve.cv[0, 0]] == one_by_one(recipe, X, y, rows, cv)


def test_powers_of_years_are_fitted_exactly():
    x = np.arange(2000, 2011)
    recipe, splits = [PolynomialFeatures(), LinearRegression()], [split(11)]
    assert validation_curve(recipe, x, (x - 2005) ** 2, "lam", [0], splits).cv < 1e-12
    assert learning_curve(recipe, x, (x - 2005) ** 2, [4, 8], splits).cv.max() < 1e-12


@pytest.mark.parametrize("model", [LinearRegression(lam=5), LinearRegression(lam=5, solver="normal")])
def test_held_out_rows_cannot_change_the_training_error(model):
    rows, cv, test = split(120, (0.6, 0.2, 0.2))
    spoilt = X.copy()
    spoilt[np.append(cv, test)] *= 1000
    for curve, *more in [(learning_curve, [10, 72]), (validation_curve, "lam", [5])]:
        clean, other = (curve([Scaler(), model], data, Y, *more, [(rows, cv, test)]) for data in (X, spoilt))
        assert (clean.train == other.train).all()
        assert (clean.cv < other.cv).all()


def test_another_measure_of_error_can_be_given():
    curve = learning_curve(LinearRegression(), [0, 1, 2], [0, 1, 5], [2], [([0, 1], [2])], lambda y, h: max(y - h))
    assert curve.cv[0, 0] == pytest.approx(3)


def test_the_courses_exercise_chooses_lambda_3(exercise):
    (x, y), (x_cv, y_cv), (x_test, y_test) = (exercise(f"ex5_{part}") for part in ("train", "val", "test"))
    recipe = [PolynomialFeatures(degree=8), Scaler(ddof=1), LinearRegression()]
    lams, rows = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], np.arange(len(y) + len(y_cv))
    curve = validation_curve(recipe, np.vstack([x, x_cv]), np.append(y, y_cv), "lam", lams, [np.split(rows, [len(y)])])
    assert curve.best == 3
    chosen = train([*recipe[:2], LinearRegression(lam=curve.best)], x, y)
    assert squared_error(y_test, chosen.predict(x_test)) == pytest.approx(3.8599, abs=5e-5)


def test_sizes_grow_by_a_steady_multiple():
    assert (growing_sizes(10, 1000, 3), growing_sizes(10, 4)) == ([10, 100, 1000], [4])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: validation_curve(LinearRegression(), X, Y, "C", [1], SPLITS), "called 'C'"),
        (lambda: validation_curve(LinearRegression(), X, Y, "lam", [], SPLITS), "empty"),
        (lambda: validation_curve(LinearRegression(), X, Y, "lam", [-1], SPLITS), "at least 0"),
        (lambda: validation_curve([Scaler()], X, Y, "ddof", [1], SPLITS), "A recipe"),
        (lambda: learning_curve(LinearRegression(), X, Y, [85], SPLITS), "from 1 to 84"),
        (lambda: learning_curve(LinearRegression(), X, Y, [0.5], SPLITS), "whole numbers"),
        (lambda: learning_curve(LinearRegression(), X, Y, [5], SPLITS[0]), "a list of"),
        (lambda: learning_curve(LinearRegression(), X, Y, [5], []), "empty"),
        (lambda: learning_curve(LinearRegression(), X[:50], Y[:50], [5], SPLITS), "outside 0 to 49"),
        (lambda: learning_curve(LinearRegression(), X, Y[1:], [5], SPLITS), "120 rows"),
        (lambda: learning_curve(LinearRegression(), X * np.nan, Y, [5], SPLITS), "NaN"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
