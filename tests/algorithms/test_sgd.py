import pickle
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from mlalgos import (
    ConvergenceWarning,
    InputError,
    LinearRegression,
    LogisticRegression,
    Scaler,
    linear,
    logistic,
    sgd,
    stochastic,
)
from mlalgos.features import with_ones
from mlalgos.sgd import StochasticLinearRegression, StochasticLogisticRegression
from mlalgos.steps import unfinished
from mlalgos.stochastic import averaged, deal, decaying, mini_batches

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(600, 3))
y = X @ [2, -1, 0.5] + 3 + rng.normal(size=600)
yes, three = (y > 3).astype(int), np.array(["low", "mid", "top"])[np.digitize(y, [2, 4])]
MODELS = [
    (StochasticLinearRegression, LinearRegression, y),
    (StochasticLogisticRegression, LogisticRegression, yes),
    (StochasticLogisticRegression, LogisticRegression, three),
]
every_model = pytest.mark.parametrize(("Model", "Batch", "target"), MODELS, ids=["linear", "logistic", "one-vs-all"])


def test_two_updates_by_hand():
    model = StochasticLinearRegression(learning_rate=0.1, batch_size=1).partial_fit([[1], [2]], [1, 2])
    assert model.theta_ == pytest.approx([0.1 + 0.17, 0.1 + 0.34])
    assert model.cost_ == pytest.approx((1 / 2 + 1.7**2 / 2) / 2)


def test_decay_and_the_averaged_cost_by_hand():
    assert list(islice(decaying(0.6, 0.5), 3)) == pytest.approx([0.6, 0.4, 0.3])
    assert averaged(np.array([1.0, 3, 5, 9, 100]), 2).tolist() == [2, 7]
    assert averaged(np.array([1.0, 3]), 50).tolist() == [2]


@given(st.integers(1, 300), st.integers(1, 400))
def test_a_pass_has_every_example_once_and_no_small_last_batch(m, size):
    batches = list(islice(mini_batches(m, size, np.random.default_rng(0)), -(-m // size)))
    sizes = [len(batch) for batch in batches]
    assert sorted(np.concatenate(batches)) == list(range(m))
    assert max(sizes) <= min(size, min(sizes) + 1)


def test_a_last_rise_is_divergence_only_where_j_should_never_rise():
    wobble = np.array([10, 1, 1.1, 1.2])
    assert (unfinished(wobble), unfinished(wobble, noisy=True)) == ("diverged", "unconverged")
    assert unfinished(np.array([10, 1, 11.0]), noisy=True) == "diverged"
    model = StochasticLinearRegression(learning_rate=0.2, decay=0, n_steps=20, tol=0).fit(X, y)
    assert (np.diff(model.history_.cost) > 0).any()
    assert {model.at(t).status_ for t in range(21)} == {"unconverged"}


def test_one_example_at_a_time_agrees_with_scikit_learn():
    ours = {"learning_rate": 0.02, "batch_size": 1, "decay": 0, "lam": 0, "shuffle": False, "n_steps": 2, "tol": 0}
    theirs = {"learning_rate": "constant", "eta0": 0.02, "penalty": None, "shuffle": False, "max_iter": 2, "tol": None}
    for model, peer, target in [
        (StochasticLinearRegression(**ours), SGDRegressor(**theirs), y),
        (StochasticLogisticRegression(**ours), SGDClassifier(loss="log_loss", **theirs), yes),
    ]:
        peer.fit(X, target)
        assert model.fit(X, target).theta_ == pytest.approx(np.append(peer.intercept_, peer.coef_), abs=1e-10)


@every_model
def test_j_and_its_gradient_are_batch_descent_s_however_many_blocks_are_read(monkeypatch, Model, Batch, target):
    monkeypatch.setattr(sgd, "HANDFUL", 1)
    model = Model(lam=40, n_steps=2, tol=0).fit(X, target)
    formula, wanted = linear.cost_and_gradient, y
    if Batch is LogisticRegression:
        formula, wanted = logistic.cost_and_gradient, logistic.targets_for(target, model.classes_)
    for theta, J, gradient in zip(model.history_.theta, model.history_.cost, model.history_.gradient, strict=True):
        expected = formula(theta, with_ones(X), wanted, 40)
        assert pytest.approx(expected[0]) == J
        assert gradient == pytest.approx(expected[1])


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_the_examples_dealt_are_those_of_the_mini_batches(monkeypatch, size):
    monkeypatch.setattr(stochastic, "HANDFUL", 100)
    dealt, batches = deal(X, y, size, np.random.default_rng(1)), mini_batches(600, size, np.random.default_rng(1))
    for (design, targets), rows in islice(zip(dealt, batches, strict=True), 2 * 600 // size + 2):
        assert np.array_equal(design, with_ones(X[rows]))
        assert np.array_equal(targets, y[rows])


@every_model
def test_the_defaults_come_close_to_the_optimum(Model, Batch, target):
    model, best = Model(lam=3).fit(X, target), Batch(lam=3).fit(X, target)
    assert model.status_ == "converged"
    assert best.cost_ <= model.cost_ < 1.01 * best.cost_
    assert model.score(X, target) == pytest.approx(best.score(X, target), abs=0.02)


@every_model
def test_one_batch_of_everything_is_batch_descent(Model, Batch, target):
    settings = {"lam": 5, "learning_rate": 0.3, "n_steps": 6, "tol": 0}
    model = Model(batch_size=10**6, decay=0, **settings).fit(X, target)
    assert model.theta_ == pytest.approx(Batch(solver="gd", **settings).fit(X, target).theta_, abs=1e-12)


@every_model
def test_at_t_is_a_fresh_fit_of_t_passes(Model, Batch, target):
    assert np.array_equal(
        Model(n_steps=5, tol=0).fit(X, target).at(2).theta_, Model(n_steps=2, tol=0).fit(X, target).theta_
    )


@every_model
def test_a_stream_gives_the_same_theta_however_it_is_cut(Model, Batch, target):
    settings = {"lam": 0, "learning_rate": 0.05, "batch_size": 1, "decay": 0.01}
    model = Model(**settings)
    for rows in np.split(np.arange(600), [1, 2, 50, 400]):
        model.partial_fit(X[rows], target[rows], classes=np.unique(target))
    whole = Model(shuffle=False, n_steps=1, tol=0, **settings).fit(X, target)
    assert model.theta_ == pytest.approx(whole.theta_, abs=1e-12)
    assert (model.n_seen_, model.n_updates_) == (600, 600)


def test_a_stream_takes_constant_memory_and_carries_on_from_fit():
    model, sizes = StochasticLogisticRegression().fit(X, yes), []
    before = model.theta_
    for _ in range(200):
        sizes.append(len(pickle.dumps(model.partial_fit(X[:64], yes[:64]))))
        if len(sizes) == 1:
            assert np.linalg.norm(model.theta_ - before) < 0.2 * np.linalg.norm(before)
    assert max(sizes) - min(sizes) < 16


def test_a_bad_piece_of_a_stream_is_refused_and_loses_nothing():
    table = pd.DataFrame(X, columns=[*"abc"])
    model = StochasticLinearRegression(learning_rate=0.05, batch_size=1).partial_fit(table, y)
    before = model.theta_.copy()
    for bad, message in [
        (1e3 * X, "diverges"),
        (X[:, :2], "2 features"),
        (X * np.nan, "NaN"),
        (table[[*"cba"]], "columns"),
    ]:
        with pytest.raises(InputError, match=message):
            model.partial_fit(bad, y)
    assert np.array_equal(model.theta_, before)
    with pytest.raises(InputError, match="'top' is a new class"):
        StochasticLogisticRegression().partial_fit(X, three, classes=["low", "mid"])


def test_divergence_is_reported_and_the_default_rate_avoids_it_on_raw_features():
    with pytest.warns(ConvergenceWarning, match="diverged.*Lower α"):
        StochasticLinearRegression(learning_rate=5, batch_size=1).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="had not converged.*Scale"):
        model = StochasticLinearRegression(n_steps=5).fit(X * [1e4, 1, 1] + 2000, y)
    assert model.cost_ < model.history_.cost[0]


@pytest.mark.parametrize("bad", [{"batch_size": 0}, {"decay": -1}, {"learning_rate": 0}, {"start": [1]}, {"lam": -1}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        StochasticLinearRegression(**bad).fit(X, y)


@every_model
def test_they_work_in_scikit_learn(Model, Batch, target):
    assert cross_val_score(make_pipeline(Scaler(), Model()), 100 * X, target, cv=2).min() > 0.6
