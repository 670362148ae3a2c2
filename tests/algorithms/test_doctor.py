import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import learning_curve

from mlalgos import InputError
from mlalgos.doctor import check_up, checkup, measures
from mlalgos.doctor.cells import read_cells
from mlalgos.doctor.columns import treat
from mlalgos.doctor.diagnosis import diagnose
from mlalgos.doctor.measures import Estimate
from mlalgos.doctor.models import ForNumbers
from mlalgos.doctor.target import read_target
from tests.algorithms.ailing import KINDS, ailing, finding


def messy(m=200):
    rng = np.random.default_rng(0)
    size, kind, days = rng.normal(10, 2, m), rng.integers(3, size=m), rng.integers(700, size=m)
    return pd.DataFrame(
        {
            "customer_id": rng.permutation(10 * m)[:m],
            "name": [f"person {k}" for k in range(m)],
            "size": np.where(rng.random(m) < 0.1, np.nan, size),
            "kind": np.array(["red", "green", None])[kind],
            "joined": (np.datetime64("2020-01-01") + days.astype("timedelta64[D]")).astype(str),
            "remark": [" ".join(rng.choice(["good", "bad", "late", "very", "fine", "slow"], 5)) for _ in range(m)],
            "same": 1.0,
            "y": size + 3 * kind + days / 200 + rng.normal(size=m),
        }
    )


@pytest.fixture(scope="module")
def fitted():
    return check_up(messy(), "y")


def test_each_kind_of_column_is_recognised_and_put_to_use(fitted):
    kinds = [column.kind for column in fitted.treatment.columns]
    assert kinds == ["ID", "ID", "numbers", "categories", "dates", "free text", "constant"]
    assert [column.name for column, _ in fitted.treatment.used] == ["size", "kind", "joined", "remark"]
    assert [len(part) for part in fitted.parts] == [120, 40, 40]
    assert fitted.test.value > 0.75


def test_gaps_and_categories_by_hand():
    numbers = treat("x", read_cells([1, None, 1, 5, 3]))  # the median is 2, so μ = 2.4 and s² = 2.24
    expected = [[-0.4 / 2.24**0.5, 1], [1.6 / 2.24**0.5, 0]]
    np.testing.assert_allclose(numbers.features(read_cells([np.inf, 4])), expected)
    colours = treat("x", read_cells(["Red", "red ", "RED", "blue", "blue", "green"]))
    assert colours.features(read_cells(["blue", "red", "green", "new"])).tolist() == [[0, 1], [1, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%y", "%B %d, %Y", "%d-%b-%Y", None])
def test_dates_are_read_however_they_are_written(form):
    dates = pd.date_range("2024-01-01", periods=40)
    cells = read_cells(dates.strftime(form) if form else dates)
    assert treat("when", cells).values(cells).tolist() == list(range(19723, 19763))


def test_dates_that_could_be_read_two_ways_are_set_aside():
    assert "day or the month" in treat("when", read_cells(["01/02/2024", "03/04/2024", "05/06/2024"])).action


def test_an_accent_is_the_same_however_it_is_stored():
    assert treat("x", read_cells(["gr\u00fcn", "rot"] * 3)).values(read_cells(["gru\u0308n"])).tolist() == [0]


def test_a_row_counter_is_an_id_unless_it_is_a_time():
    assert [treat(name, np.arange(100.0)).kind for name in ("Order", "Year")] == ["ID", "numbers"]


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (["no", "Yes", "yes", "No", "no"] * 4, "auto", ["no", "Yes"]),
        ([1, 1, 1, 0] * 5, "auto", [1, 0]),
        ([1, 2, 3] * 5, "auto", [1, 2, 3]),
        ([1, 2, 3] * 5, "regression", []),
        ([*range(12)] * 3, "auto", []),
        ([*range(12)] * 3, "classification", [*range(12)]),
        (["a", "b"] * 6 + ["rare", None], "auto", ["a", "b"]),
    ],
)
def test_the_task_is_chosen_and_can_be_overruled(values, task, classes):
    assert read_target("y", read_cells(values), task).classes.tolist() == classes


@pytest.mark.parametrize(
    ("table", "task", "message"),
    [
        ({"x": range(20)}, "auto", "no column called"),
        ({"x": range(5), "y": range(5)}, "auto", "needs 10 rows"),
        ({"x": range(20), "y": [1] * 20}, "auto", "nothing to predict"),
        ({"x": range(20), "y": [None] * 20}, "auto", "but has 0"),
        ({"x": range(20), "y": ["a"] * 19 + ["b"]}, "auto", "too rare.*“b”"),
        ({"x": range(20), "y": ["a", "b"] * 10}, "regression", "holds text"),
        ({"x": range(20), "y": range(20)}, "classification", "too many for classes"),
        ({"x": range(20), "y": np.arange(20) * 1e200}, "auto", "too large"),
        ({"id": range(20), "y": range(20)}, "auto", "No column is left.*names rows"),
        ({"x": range(19), "y": range(20)}, "auto", "equally long"),
        ({"x": [], "y": []}, "auto", "no rows"),
        (np.ones((20, 2)), "auto", "data frame"),
    ],
)
def test_a_table_that_cannot_be_examined_is_explained(table, task, message):
    with pytest.raises(InputError, match=message):
        check_up(table, "y", task=task)


def test_test_rows_take_no_part_in_any_choice(fitted):
    spoilt, rows = messy(), fitted.parts[2]
    spoilt.loc[rows, ["size", "kind", "remark", "y"]] = [1e6, "purple", "words that are new here", -50.0]
    again = check_up(spoilt, "y")
    assert again.remedies == fitted.remedies
    assert [entry.cv for entry in again.entries] == [entry.cv for entry in fitted.entries]
    np.testing.assert_array_equal(again.predict(messy()).values, fitted.predict(messy()).values)
    assert again.test != fitted.test


def test_columns_are_treated_by_training_rows_alone(fitted):
    spoilt = messy()
    spoilt.loc[fitted.parts[1], ["size", "kind", "remark"]] = [1e6, "purple", "words that are new here"]
    assert repr(check_up(spoilt, "y").treatment) == repr(fitted.treatment)


def test_the_test_score_is_that_of_the_predictions(fitted):
    test = messy().iloc[fitted.parts[2]]
    assert fitted.test.value == pytest.approx(metrics.r2_score(test["y"], fitted.predict(test).values))


@pytest.mark.parametrize(
    ("shares", "name", "oracle"),
    [
        ([], "R²", metrics.r2_score),
        ([0.5, 0.5], "accuracy", metrics.accuracy_score),
        ([0.85, 0.15], "F₁", metrics.f1_score),
        ([0.6, 0.3, 0.1], "mean F₁", lambda y, h: metrics.f1_score(y, h, average="macro")),
    ],
)
def test_the_measure_suits_the_classes_and_equals_scikit_learn_s(shares, name, oracle):
    rng, K = np.random.default_rng(0), len(shares)
    y = np.repeat(range(K), np.round(40 * np.array(shares)).astype(int)) if K else 1e9 + rng.normal(size=40)
    h = np.where(rng.random(40) < 0.6, y, rng.permutation(y))
    measure = measures.suitable_measure(y, K)
    assert (measure.name, measure.score(y, h)) == (name, pytest.approx(oracle(y, h)))
    slowly = [oracle(np.delete(y, i), np.delete(h, i)) for i in range(0, 40, 5)]
    np.testing.assert_allclose(measure.without_each(y, h)[::5], slowly, rtol=1e-6)


@given(st.lists(st.booleans(), min_size=2, max_size=50))
def test_the_noise_in_accuracy_is_two_standard_errors(right):
    p, noise = measures.ACCURACY.estimate(np.ones(len(right), int), np.array(right, int))
    assert noise == pytest.approx(2 * np.sqrt(p * (1 - p) / (len(right) - 1)), abs=1e-9)


def test_the_curves_equal_scikit_learn_s():
    table = pd.DataFrame(ailing("neither", "regression", 0))
    c, X = check_up(table, "y"), table.drop(columns="y").to_numpy()
    assert c.best.model.family == "linear"
    X = (X - X[c.parts[0]].mean(axis=0)) / X[c.parts[0]].std(axis=0)
    _, train, cv = learning_curve(Ridge(c.best.model.lam), X, table["y"], train_sizes=c.curve.values, cv=[c.parts[:2]])
    np.testing.assert_allclose([c.curve.train, c.curve.cv], [1 - train, 1 - cv], atol=1e-9)


def test_with_every_row_a_landmark_it_is_kernel_ridge_regression():
    X = np.random.default_rng(0).normal(size=(60, 3))
    ours = ForNumbers(family="kernel", lam=0.1).fit(X, np.sin(X[:, 0]))
    intercept = ours.theta_[0]
    theirs = KernelRidge(0.1, kernel="rbf", gamma=1 / X.var(axis=0).sum()).fit(X, np.sin(X[:, 0]) - intercept)
    np.testing.assert_allclose(ours.predict(X + 0.1), theirs.predict(X + 0.1) + intercept, atol=1e-5)


@pytest.mark.parametrize(
    ("train", "cv", "noise", "trouble"),
    [
        (0.70, 0.69, 0.02, "bias"),
        (0.99, 0.80, 0.02, "variance"),
        (0.80, 0.65, 0.02, "both"),
        (0.93, 0.92, 0.02, "neither"),
        (0.90, 0.51, 0.02, "no signal"),
        (0.88, 0.78, 0.12, "too little data"),
    ],
)
def test_the_diagnosis_by_hand(train, cv, noise, trouble):
    assert diagnose(*(Estimate(value, noise) for value in (train, cv, cv - 0.5)), goal=0.9).trouble == trouble


@pytest.mark.parametrize("kind", KINDS)
def test_tables_built_to_have_a_trouble_are_told_so(kind):
    found = [finding(check_up(ailing(kind, "regression", seed), "y", seed=seed)) for seed in range(10)]
    assert found.count(kind) >= 9, found


@pytest.mark.parametrize("kind", ["bias", "variance", "no signal"])
def test_a_few_rare_cases_do_not_hide_the_trouble(kind):
    found = [finding(check_up(ailing(kind, "skewed", seed), "y", seed=seed)) for seed in range(5)]
    assert found.count(kind) >= 4, found


def test_thirty_rows_are_too_few_to_tell():
    assert check_up(messy(30), "y").diagnose().trouble == "too little data"


def test_text_and_gaps_can_give_a_rare_class_away():
    rng = np.random.default_rng(0)
    left = rng.random(200) < 0.15
    table = {
        "x": rng.normal(size=200) + left,
        "refund": np.where(left, rng.normal(size=200), np.nan),
        "status": np.where(left, "closed", rng.choice(["new", "old"], 200)),
        "y": left,
    }
    c = check_up(table, "y", drop_leaks=True)
    assert {leak.column for leak in c.leaks} == {"refund", "status"}
    assert [column.name for column, _ in c.treatment.used] == ["x"]


def test_a_curved_boundary_gets_a_curved_model_and_progress_is_reported():
    X, shares = np.random.default_rng(0).normal(size=(2, 300)), []
    table = {"a": X[0], "b": X[1], "y": np.where(X[0] * X[1] > 0, "same", "opposite")}
    c = check_up(table, "y", report=lambda share, words: shares.append(share))
    assert c.entries[0].cv.value < 0.7 < 0.9 < c.test.value
    assert c.predict({"a": [1, 1], "b": [1, -1]}).values.tolist() == ["same", "opposite"]
    assert len(shares) > 100
    assert shares == sorted(shares)
    assert [remedy.gain.value for remedy in c.remedies] == sorted((r.gain.value for r in c.remedies), reverse=True)


def test_past_the_limits_it_takes_a_sample_and_the_most_relevant_features(monkeypatch):
    monkeypatch.setattr(checkup, "MAX_ROWS", 100)
    monkeypatch.setattr(checkup, "MAX_FEATURES", 2)
    X = np.random.default_rng(0).normal(size=(6, 300))
    c = check_up({**dict(zip("abcdef", X, strict=True)), "y": X[2] - X[4]}, "y")
    assert [len(part) for part in c.parts] == [60, 20, 20]
    assert [column.name for column, _ in c.treatment.used] == ["c", "e"]


def test_a_second_table_may_differ_in_order_capitals_and_extra_columns(fitted):
    other = messy().iloc[:3, ::-1].drop(columns=["y", "name"]).rename(columns=str.upper).assign(more=1)
    np.testing.assert_allclose(fitted.predict(other).values, fitted.predict(messy()).values[:3])


def test_a_second_table_s_surprises_are_noted_or_refused(fitted):
    assert "“pink”" in fitted.predict(messy().assign(kind="pink")).notes[0]
    assert "“size” is empty" in fitted.predict(messy().assign(size=None)).notes[0]
    assert "has gaps (1)" in fitted.predict(messy(2).assign(joined=["2021-02-01", None])).notes[0]
    with pytest.raises(InputError, match=r"lacks columns.*“size”"):
        fitted.predict(messy().drop(columns="size"))
    with pytest.raises(InputError, match=r"“01/02/2021”.*dates"):
        fitted.predict(messy().assign(joined=["01/02/2021"] + ["2021-02-01"] * 199))


CELLS = [st.none() | st.floats(), st.sampled_from(["a", "A", "", "2024-01-05", "b c d e f"]), st.integers(0, 2)]


@settings(max_examples=25)
@given(st.lists(st.one_of([st.lists(cell, min_size=15, max_size=15) for cell in CELLS]), min_size=2, max_size=3))
def test_any_table_gets_finite_scores_or_an_explanation(columns):
    try:
        c = check_up(dict(zip("yab", columns, strict=False)), "y")
    except InputError:
        return
    assert np.isfinite([*c.test, *c.train, *c.curve.cv.ravel(), *(r.gain.noise for r in c.remedies)]).all()
