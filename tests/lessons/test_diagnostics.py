"""The claims of lessons 1.1 and 5.1 to 5.3 that their experiments leave out."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

from dashboard.charts.overlay import overlaid
from dashboard.widgets.kinds_of_learning import CASES, KINDS
from mlalgos.refits import draws, sane_limits
from mlalgos.splits import split
from tests.lessons import test_every_lesson as generic
from tests.lessons.helpers import (
    LESSONS,
    at_frame,
    check_result_or_explanation,
    open_page,
    rerun,
    settled,
    trial_of,
)


def outcomes(slug, **settings):
    scene = LESSONS[slug].scene(trial_of(slug, **settings))
    return [at_frame(scene.outcome, k) for k in range(len(scene.film.values))]


def test_without_labels_the_labels_make_no_difference():
    plain, scrambled = (trial_of("what_is_ml", task="clustering", scramble=s).result for s in (False, True))
    assert (plain.examples[:, 2] != scrambled.examples[:, 2]).any()
    assert (plain.performance == scrambled.performance).all()


def test_regression_needs_its_labels_too():
    true, scrambled = (trial_of("what_is_ml", task="regression", scramble=s).result for s in (False, True))
    assert true.performance[-1] < 0.8 * scrambled.performance[-1]


@pytest.mark.parametrize(
    ("task", "place", "symbol", "column"),
    [
        ("classification", (1.2, -4.9), "x⁽⁵⁾₂", 1),
        ("regression", (2, -5), "y⁽⁵⁾", 1),
        ("clustering", (0, -5), "x⁽⁵⁾₁", 0),
    ],
)
def test_pointing_at_a_cell_names_it(task, place, symbol, column):
    lesson, settings = LESSONS["what_is_ml"], {"task": task, "view": "notation"}
    ring = lesson.scene(trial_of("what_is_ml", **settings)).panels[0].handle
    trial = trial_of("what_is_ml", **settings, **ring.sets(*place))
    assert lesson.scene(trial).outcome.startswith(f"{symbol} = {trial.result.examples[4, column]:g} ")


def test_the_sorting_game_covers_every_kind_and_keeps_score():
    assert {case.kind for case in CASES} == set(KINDS)
    app = open_page(LESSONS["what_is_ml"], sorted=[case.kind for case in CASES[:-1]])
    next(button for button in app.button if button.label == "Regression").click()
    words = " ".join(element.proto.body for element in rerun(app).get("html"))
    assert "You sorted 7 of 8" in words
    assert "No, number 8 was clustering, not regression." in words


@pytest.mark.parametrize("seed", range(3))
def test_the_error_that_chooses_is_optimistic(seed):
    r = trial_of("model_selection", seed=seed).result
    chooser, test, new = (r.of_chosen[part].mean() for part in ("cross-validation", "test", "new data"))
    assert chooser < 0.9 * new
    assert abs(test - new) < abs(chooser - new)


def test_the_first_split_is_the_sample_on_the_page_and_its_csv_gives_its_errors():
    trial = trial_of("model_selection")
    table = LESSONS["model_selection"].table(trial)
    assert table["set"].value_counts().to_dict() == {"training": 30, "cross-validation": 10, "test": 10}
    for part, rows in table.groupby("set"):
        miss = rows["h, degree 3"] - rows[trial.data.training.target]
        assert (miss**2).mean() / 2 == pytest.approx(trial.result.errors[part][0, 2])


@pytest.mark.parametrize(
    ("vary", "first", "last"),
    [("degree", "bias", "variance"), ("lam", "variance", "bias"), ("units", "bias", "variance")],
)
def test_each_setting_runs_from_one_fault_to_the_other(vary, first, last):
    sentences = outcomes("bias_variance", vary=vary)
    assert sentences[0].startswith(f"High {first}")
    assert sentences[-1].startswith(f"High {last}")
    assert any(sentence.startswith("About the best") for sentence in sentences)


@pytest.mark.parametrize("data", ["weather", "ames"])
def test_the_advice_never_points_off_the_end_of_the_slider(data):
    for seed in range(10):
        sentences = outcomes("bias_variance", data=data, m=10, seed=seed)
        assert "Lower the degree" not in sentences[0]
        assert "Raise the degree" not in sentences[-1]


def test_a_pinned_run_marks_every_part_of_the_error():
    now, then = (LESSONS["bias_variance"].scene(trial_of("bias_variance", m=m)).panels for m in (200, 30))
    assert len(overlaid(now, 8, then, 8)[2].traces) == 2 * len(now[2].traces)


def test_the_reported_errors_leave_out_the_lambda_term():
    trial = trial_of("bias_variance", vary="lam")
    x, y = trial.data.table.to_numpy().T
    pool, cv = split(len(x))
    found = []
    for rows in pool[draws(len(pool), 20, 30)]:
        model = make_pipeline(MinMaxScaler((-1, 1)), PolynomialFeatures(12, include_bias=False), Ridge(1))
        h = np.clip(model.fit(x[rows, None], y[rows]).predict(x[:, None]), *sane_limits(y[rows]))
        found.append([np.mean((h - y)[part] ** 2) / 2 for part in (rows, cv)])
    k = LESSONS["bias_variance"].every_control["lam"].values.index(1)
    assert [trial.result.training[k], trial.result.cv[k]] == pytest.approx(np.mean(found, axis=0))


def helpful(model, **settings):
    """The remedies that cut the error at m = 20 by over a fifth."""
    r = trial_of("learning_curves", view="remedies", **settings).result
    k = r.sizes.index(20)
    return {remedy for remedy, J in r.treated[model].items() if J[k] < 0.8 * r.models[model].cv[k]}


def test_each_remedy_helps_one_of_the_two_faults():
    assert helpful("complex") == {"data", "fewer", "higher"}
    assert helpful("simple") == {"more", "powers"}
    assert "lower" in helpful("complex", lam=100)


def test_the_curves_are_read_as_bias_and_variance_until_the_gap_closes():
    sentences = outcomes("learning_curves")
    assert "high bias" in sentences[3].split("The complex")[0]
    assert "high variance" in sentences[3].split("The complex")[1]
    assert "closed its gap" in sentences[-1]


@pytest.mark.parametrize("kind", generic.AWKWARD)
@pytest.mark.parametrize("slug", ["what_is_ml", "model_selection"])
def test_awkward_tables_with_rows_held_out(slug, kind):
    generic.test_awkward_tables_give_a_result_or_an_explanation(LESSONS[slug], kind)


@pytest.mark.parametrize(
    "places", [[(0, 0)], [(2, 3)] * 40, [(0.1, k) for k in range(40)], [(k, k) for k in range(40)]]
)
@pytest.mark.parametrize(
    ("slug", "name"), [("what_is_ml", "task"), ("model_selection", "choose"), ("learning_curves", "view")]
)
def test_degenerate_drawings_in_every_view(slug, name, places):
    lesson, classes = LESSONS[slug], slug == "what_is_ml"
    points = [(-k, (*at, *[k % 2] * classes)) for k, at in enumerate(places, 1)]
    for option in lesson.every_control[name].options:
        changes = {"data": "draw" if classes else "blank", "points": points, name: option}
        check_result_or_explanation(lesson, settled(lesson, changes))
