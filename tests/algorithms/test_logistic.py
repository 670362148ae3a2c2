from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, preprocessing
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from mlalgos import ConvergenceWarning, Scaler
from mlalgos.features import with_ones
from mlalgos.logistic import LogisticRegression, cost, curvature, gradient, log_cost, one_vs_all, sigmoid

pytestmark = pytest.mark.filterwarnings("error::mlalgos.estimator.ConvergenceWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3)) + 1
y = (X @ [2, -1, 0] + rng.logistic(size=80) > 1).astype(int)
SOLVERS = ["newton", "cg", "bfgs", "lbfgs", "gd"]


def bundled(name):
    table = pd.read_csv(Path(__file__).parents[2] / "sample_data" / f"{name}.csv").dropna()
    return table.iloc[:, :-1], table.iloc[:, -1].to_numpy()


def reference(lam=1.0):
    return linear_model.LogisticRegression(alpha=lam, solver="newton-cholesky", tol=1e-12)


def test_a_case_worked_by_hand():
    design, labels, theta = with_ones(np.array([0.0, 1.0])), np.array([0, 1]), np.array([0, np.log(3)])  # h = ½, ¾
    assert cost(theta, design, labels, 2) == pytest.approx((np.log(2) + np.log(4 / 3) + np.log(3) ** 2) / 2)
    assert_allclose(gradient(theta, design, labels, 2), [1 / 8, -1 / 8 + np.log(3)])


def test_extreme_z_keeps_its_digits():
    assert_allclose(log_cost(np.array([40.0, 40, -800, 800]), np.array([1, 0, 1, 1])), [4.25e-18, 40, 800, 0], 1e-3)
    assert_allclose(sigmoid(np.array([-800.0, -40, 0, 800])), [0, 4.25e-18, 0.5, 1], 1e-3)
    assert sigmoid(np.float32([-200, 1])).dtype == np.float32


@given(st.integers(0, 1000), st.floats(0.1, 30))
def test_gradient_and_curvature_match_finite_differences(seed, lam):
    rng, design = np.random.default_rng(seed), with_ones(X)
    for targets, shape in [(one_vs_all(rng.integers(3, size=80), 3), (3, 4)), (y, (4,))]:
        theta = rng.normal(size=shape)
        nudges = 1e-5 * np.eye(theta.size).reshape(-1, *shape)
        slopes = [
            (cost(theta + e, design, targets, lam) - cost(theta - e, design, targets, lam)) / 2e-5 for e in nudges
        ]
        assert_allclose(gradient(theta, design, targets, lam).ravel(), slopes, atol=1e-8)
    bends = [(gradient(theta + e, design, y, lam) - gradient(theta - e, design, y, lam)) / 2e-5 for e in nudges]
    assert_allclose(curvature(theta, design, lam), bends, atol=1e-8)


@pytest.mark.parametrize("name", ["tumours", "penguins", "wines", "digits"])
def test_defaults_reach_scikit_learns_optimum_on_unscaled_data(name):
    X, y = bundled(name)
    ours, theirs = LogisticRegression().fit(X, y), OneVsRestClassifier(reference()).fit(X, y)
    theta = np.squeeze([np.append(each.intercept_, each.coef_) for each in theirs.estimators_])
    assert_allclose(ours.theta_, theta, atol=1e-3)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@given(st.integers(0, 1000), st.sampled_from([1e-4, 1.0, 1e4]))
def test_any_units_and_lambda_reach_the_optimum(seed, lam):
    rng = np.random.default_rng(seed)
    features = (X + rng.normal(size=3) * 10) * 10 ** rng.uniform(-3, 3, 3)
    theirs = reference(lam).fit(features, y)
    lowest = cost(np.append(theirs.intercept_, theirs.coef_), with_ones(features), y, lam)
    assert LogisticRegression(lam=lam).fit(features, y).cost_ <= lowest + 1e-12


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("labels", [y, y + (X[:, 2] > 1.5)], ids=["two classes", "three"])
def test_every_solver_finds_the_same_theta_and_can_be_replayed(solver, labels):
    model = LogisticRegression(solver=solver, n_steps=20_000).fit(X, labels)
    assert_allclose(model.theta_, LogisticRegression().fit(X, labels).theta_, atol=1e-5)
    with pytest.warns(ConvergenceWarning, match="more steps"):
        short = LogisticRegression(solver=solver, n_steps=2).fit(X, labels)
    assert_array_equal(model.at(2).predict_proba(X), short.predict_proba(X))
    targets = labels if labels is y else one_vs_all(labels, 3)
    assert short.cost_ == pytest.approx(cost(short.theta_, with_ones(X), targets, 1))
    assert_allclose(short.history_.gradient[-1], gradient(short.theta_, with_ones(X), targets, 1), atol=1e-12)


def test_more_features_than_a_curvature_matrix_is_kept_for():
    wide = np.random.default_rng(1).normal(size=(40, 1100))
    theirs = linear_model.LogisticRegression(tol=1e-10, max_iter=5000).fit(wide, y[:40])
    assert_allclose(LogisticRegression().fit(wide, y[:40]).theta_[1:], theirs.coef_[0], atol=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
def test_separable_data_have_no_minimum_without_lambda(solver):
    with pytest.warns(ConvergenceWarning, match="separated perfectly"):
        model = LogisticRegression(lam=0, solver=solver).fit([1, 2, 3, 4], [0, 0, 1, 1])
    assert np.isfinite(model.theta_).all()
    assert model.score([1, 2, 3, 4], [0, 0, 1, 1]) == 1


@pytest.mark.parametrize("names", [(1, 2), (-1, 1), ("no", "yes"), (False, True)])
def test_the_users_labels_come_back(names):
    model, plain = LogisticRegression().fit(X, np.array(names)[y, None]), LogisticRegression().fit(X, y)
    assert_array_equal(model.theta_, plain.theta_)
    assert_array_equal(model.predict(X), np.array(names)[plain.predict(X)])
    assert_allclose(model.predict_proba(X[3]), model.predict_proba(X)[3:4])


@pytest.mark.parametrize(
    "awkward",
    [X[:, [0, 0, 1, 2]], np.column_stack([X, np.full(80, 0.1)]), X * [1e-18, 1, 1e25], X + 1.7e9],
    ids=["twins", "constant", "tiny and huge", "timestamps"],
)
def test_awkward_columns_leave_the_predictions_alone(awkward):
    expected = LogisticRegression(lam=0).fit(X, y).predict_proba(X)
    assert_allclose(LogisticRegression(lam=0).fit(awkward, y).predict_proba(awkward), expected, atol=1e-5)


def test_theta_0_is_not_penalised():
    assert_allclose(LogisticRegression(lam=1e12).fit(X, y).predict_proba(X)[:, 1], y.mean(), atol=1e-7)


def test_too_large_an_alpha_is_named():
    with pytest.warns(ConvergenceWarning, match="lower α"):
        LogisticRegression(solver="gd", learning_rate=100).fit(X, y)


@pytest.mark.parametrize("settings", [{"lam": -1}, {"solver": "qr"}, {"learning_rate": 0}, {"n_steps": 1.5}], ids=str)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        LogisticRegression(**{"solver": "gd", **settings}).fit(X, y)


def test_one_class_is_refused_by_name():
    with pytest.raises(ValueError, match="'cat'"):
        LogisticRegression().fit([1, 2], ["cat", "cat"])


def test_scikit_learn_can_clone_chain_score_and_search():
    X, y = bundled("wines")
    ours = make_pipeline(Scaler(), LogisticRegression(lam=2))
    theirs = make_pipeline(preprocessing.StandardScaler(), OneVsRestClassifier(reference(2)))
    assert is_classifier(ours)
    assert clone(ours)[-1].lam == 2
    scores = (cross_val_score(model, X, y, scoring="neg_log_loss") for model in (ours, theirs))
    assert_allclose(*scores, rtol=1e-5)
    assert GridSearchCV(ours, {"logisticregression__lam": [1e6, 1]}).fit(X, y).best_index_ == 1
