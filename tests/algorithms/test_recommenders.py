import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from dashboard.intake.ratings import movielens
from mlalgos import ConvergenceWarning, InputError
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.content_based import ContentBased
from mlalgos.factorisation import Problem, cost, gradient, item_means, rmse
from mlalgos.splits import split

COURSE = {"biases": False, "growth": 0}
cut_short = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")


def low_rank(seed=0, users=25, items=20, share=0.6):
    rng = np.random.default_rng(seed)
    Y = 3 + rng.normal(size=(users, 2)) @ rng.normal(size=(2, items)) / 2
    pairs = rng.permutation(np.argwhere(rng.random(Y.shape) < share))
    return pairs, Y[*pairs.T]


def random_problem(seed, biases):
    rng = np.random.default_rng(seed)
    i, j = np.nonzero(rng.random((7, 9)) < rng.uniform(0.2, 1, (7, 1)))
    p = Problem(i, j, rng.normal(size=len(i)), 3, rng.uniform(0.5, 2, 7), rng.uniform(0.5, 2, 9))
    return p, rng.normal(size=16 * (3 + biases))


def test_content_based_by_hand():
    model = ContentBased(lam=0).fit([0, 1, 0.5], [[1, 4, np.nan], [5, 2, np.nan], [np.nan] * 3])
    assert model.theta_ == pytest.approx(np.array([[1, 4], [4, -2], [3, 0]]))
    assert model.predict([[0.5], [9]]) == pytest.approx(np.array([[3, 3, 3], [5, 1, 3]]))


@given(seed=st.integers(0, 1000), lam=st.sampled_from([0.01, 1, 50]))
def test_content_based_is_a_ridge_regression_for_each_user(seed, lam):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(8, 3)), rng.uniform(0, 5, (8, 2))
    Y[1:][rng.random((7, 2)) < 0.5] = np.nan
    for theta, y in zip(clone(ContentBased(lam=lam)).fit(X, Y).theta_, Y.T, strict=True):
        ridge = Ridge(lam).fit(X[~np.isnan(y)], y[~np.isnan(y)])
        assert theta == pytest.approx([ridge.intercept_, *ridge.coef_], abs=1e-8)


@pytest.mark.parametrize(
    ("Y", "reason"),
    [([np.nan] * 2, "Nobody"), ([1, 2, 3], "a row for each"), ([1, np.inf], "infinity"), ("a", "table")],
)
def test_content_based_refuses_what_it_cannot_use(Y, reason):
    with pytest.raises(InputError, match=reason):
        ContentBased().fit([0, 1], Y)


def test_the_cost_and_its_slopes_by_hand():
    p = Problem(np.array([0]), np.array([0]), np.array([5.0]), 1, np.ones(1), np.ones(1))
    X, Theta = np.array([[2.0]]), np.array([[3.0]])
    assert cost(X, Theta, p) == (1 + 4 + 9) / 2
    assert gradient(X, Theta, p).tolist() == [3 + 2, 2 + 3]


@pytest.mark.parametrize(("name", "lam"), [("ex8.cofi_cost", 0), ("ex8.cofi_cost_reg", 1.5)])
def test_the_course_s_published_costs(answers, published, name, lam):
    given = json.loads((answers / "course/ex8_cofi_small.json").read_text())
    X, Theta, Y, R = (np.array(given[key], float) for key in ("X", "Theta", "Y", "R"))
    p = Problem(*np.nonzero(R), Y[R == 1], 3, np.full(len(X), lam), np.full(len(Theta), lam))
    assert cost(X, Theta, p) == published(name)


@given(seed=st.integers(0, 1000), biases=st.booleans())
def test_the_gradient_matches_finite_differences_and_a_turn_makes_its_half_zero(seed, biases):
    p, parameters = random_problem(seed, biases)
    X, Theta = p.unrolled(parameters)
    numerical = approx_fprime(parameters, lambda each: cost(*p.unrolled(each), p))
    assert gradient(X, Theta, p) == pytest.approx(numerical, abs=1e-4)
    best, table = p.turns[0].best(X), np.zeros((len(Theta), len(X)))
    table[p.j, p.i] = p.y
    assert p.turns[0].times(X) == pytest.approx(table @ X)
    assert abs(p.unrolled(gradient(X, best, p))[1]).max() < 1e-10


@pytest.mark.parametrize("solver", ["als", "lbfgs", "gd"])
def test_on_a_full_table_it_is_the_svd_with_lambda_off_each_singular_value(solver):
    pairs, y = low_rank(users=6, items=5, share=1)
    U, S, Vt = np.linalg.svd(pd.Series(y, pd.MultiIndex.from_arrays(pairs.T)).unstack().to_numpy())
    best = (U[:, :2] * np.maximum(S[:2] - 0.5, 0) @ Vt[:2])[*pairs.T]
    model = CollaborativeFilter(k=2, lam=0.5, normalise=False, solver=solver, n_steps=9999, **COURSE)
    model.set_params(tol=1e-13 if solver == "als" else 1e-6).fit(pairs, y)
    assert model.predict(pairs) == pytest.approx(np.clip(best, y.min(), y.max()), abs=1e-4)


def test_by_turns_and_jointly_reach_one_cost_with_biases_and_neither_ever_rises():
    runs = [CollaborativeFilter(k=2, lam=1, solver=solver, tol=1e-6).fit(*low_rank()) for solver in ("als", "lbfgs")]
    assert runs[0].cost_ == pytest.approx(runs[1].cost_, rel=1e-4)
    assert all((np.diff(run.history_.cost) <= 1e-12).all() for run in runs)


def test_biases_alone_are_a_ridge_regression_on_who_and_what():
    pairs, y = low_rank()
    dummies = np.hstack([np.eye(25)[pairs[:, 0]], np.eye(20)[pairs[:, 1]]])
    expected = Ridge(3, fit_intercept=False).fit(dummies, y - y.mean()).predict(dummies) + y.mean()
    model = CollaborativeFilter(k=0, lam=3, growth=0, tol=1e-14).fit(pairs, y)
    assert model.predict(pairs) == pytest.approx(expected, abs=1e-6)


def test_it_fills_the_gaps_of_a_low_rank_table_in_scikit_learn_s_cross_validation():
    pipeline = make_pipeline(CollaborativeFilter(k=2, lam=0.1))
    assert cross_val_score(pipeline, *low_rank(users=40, items=30), cv=KFold(4)).min() > 0.9


@cut_short
@pytest.mark.parametrize("solver", ["als", "lbfgs", "gd"])
def test_a_recorded_step_is_a_fresh_fit_of_that_many_steps(solver):
    pairs, y = low_rank()
    whole, fresh = (CollaborativeFilter(k=2, lam=1, solver=solver, n_steps=n).fit(pairs, y) for n in (50, 3))
    assert np.array_equal(whole.at(3).predict(pairs), fresh.predict(pairs))
    assert whole.at(3).recommend(0) == fresh.recommend(0) != whole.recommend(0)


def test_paths_hold_each_step_s_features_and_tastes_and_the_terms_add_up():
    model = CollaborativeFilter(k=2, lam=1).fit(*low_rank())
    (X, Theta), third = model.paths([4, "new"], ["new", 7]), model.at(3)
    assert np.array_equal(X[3, 0], third.catalogue_.X[third.catalogue_.index[4]])
    assert np.array_equal(Theta[3, 1], third.taste(7))
    assert not np.any([X[:, 1], Theta[:, 0]])
    assert sum(model.catalogue_.terms(4, model.taste(7))) == pytest.approx(model.predict([(7, 4)])[0])


@pytest.mark.parametrize("k", [2, 200])
def test_too_large_a_rate_is_reported_with_a_finite_cost(k):
    with pytest.warns(ConvergenceWarning, match="Lower α"):
        model = CollaborativeFilter(k=k, solver="gd", learning_rate=1).fit(*low_rank())
    assert model.status_ == "diverged"
    assert np.isfinite(model.cost_)


@pytest.mark.parametrize("settings", [{}, COURSE])
def test_folding_in_a_user_s_ratings_gives_the_theta_that_training_gave_them(settings):
    pairs, y = low_rank()
    model = CollaborativeFilter(k=2, lam=1, **settings).fit(pairs, y)
    before, theirs = model.theta_.copy(), {item: r for (user, item), r in zip(pairs, y, strict=True) if user == 3}
    assert model.taste(theirs) == pytest.approx(model.taste(3))
    suggested = model.recommend(3, 99, by="rating", enough=1)
    assert [each.item for each in suggested] == [each.item for each in model.recommend(theirs, 99, by="rating")]
    assert {each.item for each in suggested} == set(range(20)) - set(theirs)
    assert [each.rating for each in suggested] == pytest.approx(model.predict([(3, each.item) for each in suggested]))
    assert np.array_equal(model.theta_, before)


def test_strangers_get_the_item_s_mean_or_the_overall_one_and_zeros_without_normalisation():
    pairs, y = [("a", 1), ("b", 1), ("a", 2), ("b", 2)], [5, 4, 0, 3]
    asked = [("new", 1), ("a", "new"), ("new", "new")]
    assert CollaborativeFilter(**COURSE).fit(pairs, y).predict(asked).tolist() == [4.5, 3, 3]
    assert not CollaborativeFilter(normalise=False, **COURSE).fit(pairs, y).predict(asked).any()
    with_biases = CollaborativeFilter().fit(pairs, y).predict(asked)
    assert 3 < with_biases[0] < 4.5
    assert with_biases[2] == 3


@pytest.mark.parametrize("by", ["rating", "match"])
@pytest.mark.parametrize("settings", [{}, COURSE])
def test_an_item_with_one_top_rating_comes_last_and_suggestions_stay_on_the_scale(settings, by):
    pairs, y = low_rank()
    model = CollaborativeFilter(k=2, lam=0.1, **settings).fit([*pairs.tolist(), (0, "fluke")], [*np.clip(y, 2, 4), 5])
    suggested = model.recommend({0: 500, 1: -500, "unheard of": 5}, 99, by=by)
    assert suggested[-1].item == "fluke"
    assert "unheard of" not in [each.item for each in suggested]
    assert all(2 <= each.rating <= 5 for each in suggested)


def test_an_item_s_twin_is_the_most_related():
    pairs, y = low_rank()
    twin = pairs[:, 1] == 4
    model = CollaborativeFilter(k=3, lam=1).fit(
        [*pairs.tolist(), *((j, "twin") for j in pairs[twin, 0])], [*y, *y[twin]]
    )
    assert model.related(4)[0][::2] == ("twin", pytest.approx(1))
    with pytest.raises(InputError, match="Nobody has rated"):
        model.related("unheard of")


def test_ids_of_any_type_give_the_same_model_and_come_back():
    pairs, y = low_rank()
    named = pd.DataFrame({"user": pairs[:, 0] + 2**60, "item": [f"item {i}" for i in pairs[:, 1]]})
    a, b = (CollaborativeFilter(k=2, lam=1, tol=1e-10).fit(each, y[:, None]) for each in (pairs, named))
    assert b.predict(named) == pytest.approx(a.predict(pairs), abs=1e-3)
    assert b.predict(named.iloc[0].tolist()) == b.predict(named)[0]
    assert b.related("item 4")[0].item == f"item {a.related(4)[0].item}"


@pytest.mark.parametrize("solver", ["als", "lbfgs", "gd"])
@pytest.mark.parametrize("lam", [0, 4])
@pytest.mark.parametrize("pairs", [[(0, 0)], [(0, 0), (0, 1), (1, 0)], [(0, 0), (0, 0)]])
def test_one_rating_or_equal_ones_are_predicted_as_they_are(pairs, lam, solver):
    model = CollaborativeFilter(lam=lam, solver=solver).fit(pairs, [4] * len(pairs))
    assert (model.status_, model.predict([(1, 1)]).tolist()) == ("converged", [4])


@pytest.mark.parametrize(
    ("pairs", "y", "reason"),
    [
        ([], [], "one or more rows"),
        ([(1, 2, 3)], [1], "shape"),
        ([(1, 2)], [1, 2], "1 rows but y has 2"),
        ([(1, 2)], [np.nan], "NaN"),
        ([(1, 2)], None, "needs ratings"),
        ([(None, 2)], [1], "missing"),
        (np.array([[1, np.nan]]), [1], "missing"),
        (pd.DataFrame({"user": pd.array([1, None]), "item": [1, 2]}), [1, 2], "a name or a number"),
    ],
)
def test_bad_ratings_are_refused(pairs, y, reason):
    with pytest.raises(InputError, match=reason):
        CollaborativeFilter().fit(pairs, y)


@pytest.mark.parametrize("method", ["predict", "recommend", "related"])
def test_nothing_is_answered_before_fit(method):
    with pytest.raises(InputError, match="call fit"):
        getattr(CollaborativeFilter(), method)((1, 2))


def test_memory_grows_with_the_ratings_and_not_with_users_times_items():
    rng = np.random.default_rng(0)
    pairs, y = rng.integers(20_000, size=(40_000, 2)), rng.integers(1, 6, 40_000)
    tracemalloc.start()
    try:
        CollaborativeFilter(k=5).fit(pairs, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6  # a full table would take 2,400 MB


def test_on_five_splits_of_movielens_it_beats_both_baselines_and_reaches_0_875():
    data = movielens().table
    pairs, y, errors = np.column_stack([data["user"], data["item"]]), data["stars"], []
    for seed in range(5):
        train, test = split(len(y), (0.8, 0.2), seed)
        models = CollaborativeFilter(), CollaborativeFilter(k=0, growth=0)
        means = item_means(pairs[train, 1], y[train], len(data["titles"]))[pairs[test, 1]]
        predicted = [*(model.fit(pairs[train], y[train]).predict(pairs[test]) for model in models), means]
        errors.append([rmse(y[test], each) for each in predicted])
    assert (np.diff(errors) > 0).all()
    assert np.mean(errors, axis=0)[0] <= 0.875
