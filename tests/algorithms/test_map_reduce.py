import os
import pickle
import sys
from functools import partial
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model

from mlalgos import ConvergenceWarning, InputError, LinearRegression, LogisticRegression, linear, logistic, workers
from mlalgos.features import with_ones
from mlalgos.map_reduce import Sharded, combine, mean_of_means
from mlalgos.sharded_fit import fit_sharded
from mlalgos.shards import cut, repeated
from mlalgos.workers import WorkerError, processes, threads

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(500, 3))
y = X @ [2, -1, 0.5] + 3 + rng.normal(size=500)
X, y = X[np.argsort(y)], np.sort(y)  # so that the shards differ, and some hold one class only
yes, three = y + rng.normal(size=500) > 3, np.array(["low", "mid", "top"])[np.digitize(y, [2, 4])]
MODELS = [(LinearRegression, y), (LogisticRegression, yes), (LogisticRegression, three)]
every_model = pytest.mark.parametrize(("Model", "target"), MODELS, ids=["linear", "logistic", "one-vs-all"])


def shards_of(X, y, weights=(1, 30, 120, 349), copies=1):
    return [partial(repeated, X[rows], y[rows], copies) for rows in cut(len(X), weights)]


def test_the_sums_by_hand():
    points, theta = np.array([[1.0], [2], [3]]), np.zeros(2)
    with Sharded(shards_of(points, points[:, 0], (1, 2))) as data:
        parts = data.sums(theta)
    assert [(part.m, part.cost, part.gradient.tolist()) for part in parts] == [(1, 0.5, [-1, -1]), (2, 6.5, [-5, -13])]
    assert combine(parts, theta)[1] == pytest.approx([-2, -14 / 3])
    assert mean_of_means(parts, theta)[1] == pytest.approx([-1.75, -3.75])


@settings(max_examples=20)
@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=6), st.floats(0, 100))
def test_any_shards_give_the_cost_and_gradient_of_the_whole(weights, lam):
    theta = np.array([0.5, -1, 2, 0.1])
    for formula, target, classes in [
        (linear.cost_and_gradient, y, None),
        (logistic.cost_and_gradient, yes, np.array([0, 1])),
    ]:
        with Sharded(shards_of(X, target, weights)) as data:
            found = combine(data.sums(theta, classes), theta, lam)
        assert np.append(*found) == pytest.approx(
            np.append(*formula(theta, with_ones(X), target * 1.0, lam)), abs=1e-12
        )


@given(st.integers(6, 50), st.lists(st.floats(0.001, 1), min_size=1, max_size=6))
def test_cuts_cover_every_row_and_none_is_empty(m, weights):
    parts = [range(m)[rows] for rows in cut(m, weights)]
    assert all(parts)
    assert [row for part in parts for row in part] == list(range(m))


@every_model
def test_descent_on_unequal_shards_takes_the_same_steps_as_on_one_machine(Model, target):
    with Sharded(shards_of(X, target)) as data:
        model = fit_sharded(Model(solver="gd", lam=3, n_steps=30), data)
    alone = Model(solver="gd", lam=3, n_steps=30).fit(X, target)
    assert np.abs(model.theta_ - alone.theta_).max() < 1e-10
    assert np.abs(model.at(5).theta_ - alone.at(5).theta_).max() < 1e-10
    assert model.score(X, target) == pytest.approx(alone.score(X, target))


@every_model
@pytest.mark.parametrize("solver", ["newton", "adam", "cg", "bfgs", "lbfgs"])
def test_every_optimiser_gives_the_same_theta_on_unequal_shards_as_on_one(Model, target, solver):
    found = []
    for weights in [(1, 30, 120, 349), (1,)]:
        with Sharded(shards_of(X, target, weights)) as data:
            found.append(fit_sharded(Model(solver=solver, lam=3, tol=1e-6), data))
    assert np.abs(found[0].theta_ - found[1].theta_).max() < 1e-10
    assert found[0].cost_ == pytest.approx(Model(lam=3).fit(X, target).cost_, rel=1e-8)


def test_the_defaults_reach_scikit_learn_s_optimum_on_unscaled_features_in_many_blocks():
    raw = X * [500, 0.01, 3] + [1500, 0, 2000]
    peers = [linear_model.Ridge(0.01), linear_model.LogisticRegression(alpha=0.01, solver="newton-cholesky", tol=1e-12)]
    for (Model, target), peer in zip(MODELS, peers, strict=False):
        with Sharded(shards_of(raw, target, copies=100)) as data:
            model = fit_sharded(Model(lam=1), data)
        peer.fit(raw, target)
        assert model.status_ == "converged"
        assert model.theta_ == pytest.approx(np.append(peer.intercept_, peer.coef_), rel=1e-6)


def test_twin_and_constant_columns_give_the_same_predictions():
    awkward = np.column_stack([X, X[:, 0], np.full(500, 0.1)])
    with Sharded(shards_of(awkward, y)) as data:
        model = fit_sharded(LinearRegression(), data)
    assert model.predict(awkward) == pytest.approx(LinearRegression().fit(X, y).predict(X), abs=1e-6)


def test_divergence_is_reported():
    with Sharded(shards_of(X, y)) as data, pytest.warns(ConvergenceWarning, match="diverged"):
        fit_sharded(LinearRegression(solver="gd", learning_rate=1e200), data)


def test_each_shard_is_loaded_once_and_let_go_at_the_end():
    loads = []
    with threads(2) as two, Sharded([lambda: loads.append(1) or (X, y)] * 3, two) as data:
        fit_sharded(LinearRegression(solver="gd", n_steps=150, learning_rate=1e-3), data)
        assert len(workers.KEPT) == 3
    assert (len(loads), len(workers.KEPT), len(data.rounds)) == (3, 0, 100)
    assert len({shift.worker for shift in data.rounds[-1].shifts}) == 2
    with pytest.raises(InputError, match="not loaded"):
        data.sums(np.zeros(4))


def test_processes_read_the_files_and_only_sums_come_back(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))  # a page's test may have left its script here
    table = np.column_stack([X, y])
    np.save(tmp_path / "a.npy", table[:400])
    np.savetxt(tmp_path / "b.csv", table[400:499], delimiter=",", header="a,b,c,y", comments="", encoding="utf-8-sig")
    np.savetxt(tmp_path / "c.csv", table[499:], delimiter=",", encoding="utf-8-sig")
    with processes(2) as two, Sharded(sorted(tmp_path.iterdir()), two) as data:
        model = fit_sharded(LinearRegression(), data)
        assert (data.sizes, workers.KEPT) == ((400, 99, 1), {})
        assert len(pickle.dumps(data.rounds[-1])) < 1500
        os.kill(two[0].submit(os.getpid).result(), 9)
        with pytest.raises(WorkerError, match="A worker process stopped"):
            data.sums(model.theta_)
    assert np.abs(model.theta_ - LinearRegression().fit(X, y).theta_).max() < 1e-10


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.npy", None, "gone.npy.* could not be read"),
        ("empty.npy", b"", "empty.npy.* could not be read"),
        ("text.npy", b"1,2,3,4", "text.npy.* could not be read"),
        ("empty.csv", b"", "a row for each example"),
        ("words.csv", b"1,2,3,4\n1,two,3,4", "words.csv.*two"),
        ("semicolons.csv", b"a;b\n1;2", "numbers between commas"),
        ("gap.csv", b"1,2,nan,4", "gap.csv.*NaN"),
        ("narrow.csv", b"1,2", "Shard 2 has 1 features, but shard 1 has 3"),
        ("photo.jpg", b"", "must be an .npy or a .csv"),
    ],
)
def test_a_bad_shard_is_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message), Sharded([lambda: (X, y), tmp_path / name]):
        pass
    assert not workers.KEPT


def test_other_mistakes_are_named():
    for shards in ([], "folder"):
        with pytest.raises(InputError, match="list of at least one"):
            Sharded(shards)
    with pytest.raises(InputError, match="Dask client"), Sharded(shards_of(X, y), 2):
        pass
    for target, message in [(y, "has more"), (np.ones(500), "only 1")]:
        with Sharded(shards_of(X, target)) as data, pytest.raises(InputError, match=message):
            fit_sharded(LogisticRegression(), data)
