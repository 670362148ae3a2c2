import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, preprocessing
from sklearn.base import clone, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from mlalgos import LinearRegression, PolynomialFeatures, Scaler

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 2))
y = X[:, 0] ** 2 + X[:, 1] + rng.normal(size=60) / 10


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([1, np.nan], [1, 2], "X holds NaN"),
        ([1, 2], [1, np.inf], "y holds NaN or infinity"),
        ([1, None], [1, 2], "X holds NaN"),
        ([1e200, 1], [1, 2], "too large"),
        (np.empty((0, 2)), [], "empty"),
        ([1, 2, 3], [1, 2], "3 rows but y has 2"),
        ([1, 2], [[1, 2], [3, 4]], "one column"),
        (["a", "b"], [1, 2], "real numbers"),
        ([1j, 2], [1, 2], "real numbers"),
        ([[1, 2], [3]], [1, 2], "rectangular"),
        (np.ones((2, 2, 2)), [1, 2], "3 dimensions"),
        ([1, 2], None, "needs targets"),
    ],
)
def test_bad_data_is_refused_by_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        LinearRegression().fit(X, y)


@pytest.mark.parametrize(
    "settings",
    [{"lam": -1}, {"lam": np.nan}, {"solver": "qr"}, {"learning_rate": 0}, {"n_steps": 1.5}, {"start": [0]}],
    ids=str,
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        LinearRegression(**{"solver": "gd", **settings}).fit(X, y)


def test_predicting_needs_a_fit_on_the_same_columns():
    with pytest.raises(ValueError, match="call fit first"):
        LinearRegression().predict(X)
    table = pd.DataFrame(X, columns=["a", "b"])
    model = LinearRegression().fit(table, y)
    with pytest.raises(ValueError, match="3 features, but fit saw 2"):
        model.predict(np.ones((4, 3)))
    with pytest.raises(ValueError, match="columns"):
        model.predict(table[["b", "a"]])


def test_y_as_a_column_and_one_row_alone_give_the_same_answers():
    model = LinearRegression().fit(X, y[:, None])
    assert_array_equal(model.theta_, LinearRegression().fit(X, y).theta_)
    assert_allclose(model.predict(X[3]), model.predict(X)[3:4])


@pytest.mark.parametrize("estimator", [LinearRegression(), LinearRegression(solver="gd"), Scaler()], ids=repr)
def test_inputs_are_never_written_to(estimator):
    frozen_X, frozen_y = X.copy(), y.copy()
    frozen_X.flags.writeable = frozen_y.flags.writeable = False
    assert estimator.fit(frozen_X, frozen_y) is estimator


def test_scikit_learn_can_clone_chain_score_and_search():
    ours = make_pipeline(PolynomialFeatures(), Scaler(), LinearRegression(lam=2))
    theirs = make_pipeline(
        preprocessing.PolynomialFeatures(include_bias=False),
        preprocessing.StandardScaler(),
        linear_model.Ridge(2),
    )
    assert is_regressor(ours)
    assert clone(ours)[-1].lam == 2
    assert_allclose(cross_val_score(ours, X, y), cross_val_score(theirs, X, y))
    search = GridSearchCV(ours, {"polynomialfeatures__degree": [1, 2]}).fit(X, y)
    assert search.best_params_ == {"polynomialfeatures__degree": 2}
    assert search.predict(X).shape == y.shape
