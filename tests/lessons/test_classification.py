from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dashboard.intake.datasets import uploaded
from dashboard.lesson import trials
from mlalgos.landscape import bends_down
from mlalgos.logistic import LogisticRegression, cost_and_gradient, costs, gradient, sigmoid
from mlalgos.optimizers import gradient_descent
from mlalgos.race import best_rate, lap
from tests.lessons.helpers import (
    LESSONS,
    at_frame,
    check_against_plotly_schema,
    check_result_or_explanation,
    open_page,
    rerun,
    settled,
    trial_of,
    visit_of,
)

REGULARISATION = LESSONS["regularization"]
both_models = pytest.mark.parametrize("task", ["linear", "logistic"])


def test_the_far_example_makes_the_line_err_and_leaves_logistic_regression_alone():
    results = [trial_of("why_logistic", seed=seed).result for seed in range(10)]
    assert sum(r.line.wrong[-1].sum() > r.line.wrong[0].sum() for r in results) >= 9
    assert sum((r.logistic.wrong[-1] == r.logistic.wrong[0]).all() for r in results) >= 9


@pytest.mark.parametrize("data", ["tumours", "penguins", "wines"])
def test_only_the_log_cost_is_convex(data):
    r = trial_of("why_logistic", data=data).result
    assert bends_down(r.heights["squared"]).any()
    assert not bends_down(r.heights["log"]).any()


def test_the_probability_at_the_ring_can_be_redone_from_the_theta_shown():
    trial = trial_of("logistic_regression", degree=2, probe=(17, 15))
    r = trial.result
    a, b = (np.array([17, 15]) - r.origin) / r.unit
    h = sigmoid(r.theta[-1] @ [1, a, b, a * a, a * b, b * b])
    assert LESSONS["logistic_regression"].numbers(r)["h at the ring"] == pytest.approx(h)
    X, y = trial.data.table.to_numpy()[:, :2], trial.data.table.to_numpy()[:, 2]
    assert np.mean((r.design(X) @ r.theta[-1] >= 0) == y) == r.accuracy


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"alpha": 100}, "overshoots"), ({"alpha": 0.01}, "still falling"), ({"data": "blobs", "lam": 0}, "no minimum")],
)
def test_a_run_that_does_not_settle_says_why(changes, words):
    lesson = LESSONS["logistic_regression"]
    assert words in trials.run(lesson, settled(lesson, changes)).scene.outcome


def test_all_four_optimisers_arrive_at_the_same_theta():
    r = trial_of("optimizers").result
    for each in r.laps.values():
        assert_allclose(each.theta[-1], r.best.theta_, rtol=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_far_finer_search_for_alpha_still_loses_the_race(seed):
    trial = trial_of("optimizers", seed=seed)
    r, start = trial.result, np.zeros(2)
    objective = partial(cost_and_gradient, **r.problem)
    goal = r.best.cost_ + 1e-6
    rates = r.best_alpha * np.geomspace(0.3, 3, 40)
    alpha = best_rate(partial(costs, **r.problem), partial(gradient, **r.problem), start, rates, goal, 1000)
    descent = lap(partial(gradient_descent, alpha=alpha), objective, start, goal, 1000)
    assert descent.evaluations[-1] > 3 * max(r.laps[key].evaluations[-1] for key in ("cg", "bfgs", "lbfgs"))


def test_each_of_the_k_classifiers_is_an_ordinary_binary_one():
    trial = trial_of("one_vs_all")
    X, y = trial.data.table.to_numpy()[:, :2], trial.data.table.to_numpy()[:, 2]
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    for k in range(3):
        alone = LogisticRegression().fit(scaled, y == k).predict_proba(scaled)[:, 1]
        assert_allclose(trial.result.h[:, k], alone, atol=0.01)
    assert trial.result.accuracy > 0.9


def test_one_vs_all_names_the_right_classes_when_one_is_missing():
    points = [(-1, (1, 1, 0)), (-2, (9, 1, 2)), (-3, (5, 9, 3))]
    lesson = LESSONS["one_vs_all"]
    run = check_result_or_explanation(lesson, settled(lesson, {"data": "draw", "points": points, "probe": (9, 1)}))
    assert run.result.accuracy == 1
    assert "wins: “class 2”" in at_frame(run.scene.working, 99)


@pytest.mark.parametrize(
    "changes", [{"data": "digits"}, {"data": "wines", "columns": ("Ash", "Hue", "Proline", "Cultivar")}]
)
def test_one_vs_all_draws_more_than_two_features(changes):
    lesson = LESSONS["one_vs_all"]
    run = check_result_or_explanation(lesson, settled(lesson, changes))
    check_against_plotly_schema(run.scene)
    assert len(run.result.y) == len(run.data.table) // 4


@pytest.mark.parametrize(("task", "good"), [("linear", 3), ("logistic", REGULARISATION.defaults["lam"])])
def test_lambda_goes_from_over_fit_through_a_good_fit_to_under_fit(task, good):
    scene = trials.run(REGULARISATION, settled(REGULARISATION, {"task": task})).scene
    for frame, words in [(0, "over-fits"), (scene.film.values.index(good), "fits well"), (99, "under-fits")]:
        assert words in at_frame(scene.outcome, frame)


@both_models
def test_lambda_shrinks_theta_and_raises_the_training_error(task):
    r = trial_of("regularization", task=task).result
    assert (np.diff(np.linalg.norm(r.theta[:, 1:], axis=1)) < 0).all()
    assert (np.diff(r.errors["training"]) > 0).all()


@pytest.mark.parametrize("experiment", REGULARISATION.experiments, ids=["sweep", "flat", "drop"])
def test_the_experiments_hold_for_linear_regression_too(experiment):
    runs = (trial_of("regularization", task="linear", seed=seed, **experiment.settings) for seed in range(10))
    assert sum(experiment.judge(trial).answer == experiment.expected for trial in runs) >= 9


@both_models
def test_an_edited_file_keeps_its_held_out_rows_apart(task):
    rows = "".join(f"{k},{k * k % 7},{'ab'[k % 2]}\n" for k in range(40))
    upload = uploaded(f"a,b,kind\n{rows}".encode(), "file.csv")
    settings = settled(REGULARISATION, {"task": task, "data": "upload", "rows": "all"}, upload)
    whole = check_result_or_explanation(REGULARISATION, settings, upload).data
    assert sorted(whole.table["x₁"]) == list(range(40))
    assert whole.table["held out"].sum() == 10
    edited = REGULARISATION.source.load({**settings, "points": ((int(whole.training.table.index[0]), None),)}, upload)
    assert (len(edited.table), edited.table["held out"].sum()) == (39, 10)


@pytest.mark.parametrize(
    "changes",
    [
        {"task": "linear", "data": "blank", "points": [(-1, (2, 3))]},
        {"task": "linear", "data": "blank"},
        {"task": "linear", "data": "three"},
        {"task": "linear", "rows": 1000},
        {"data": "draw", "points": [(-1, (2, 3, 0)), (-2, (2, 3, 1))]},
    ],
    ids=str,
)
def test_regularisation_copes_with_few_examples_and_none_to_hold_out(changes):
    check_result_or_explanation(REGULARISATION, settled(REGULARISATION, changes))


def test_changing_the_model_changes_the_data_to_suit():
    app = open_page(REGULARISATION, {"data": "moons", "points": "-1_0_0_1"})
    app.get_by_key("regularization.task").set_value("linear")
    app = rerun(app)
    visit = visit_of(app, REGULARISATION)
    assert (visit.settings["data"], visit.settings["points"], visit.notice) == ("ames", (), "")
    app.session_state["regularization.rail"] = "Data"
    assert rerun(app).selectbox[0].value == "ames"


def scene_of(slug, upload=None, **changes):
    return check_result_or_explanation(LESSONS[slug], settled(LESSONS[slug], changes, upload), upload).scene


@pytest.mark.parametrize("data", ["tumours", "wines"])  # their far examples go opposite ways
def test_the_ring_is_on_the_far_example_and_takes_it_to_the_nearest_distance(data):
    far = trial_of("why_logistic", data=data).result.far
    scene = scene_of("why_logistic", data=data, distance=2.0)
    ring = scene.panels[0].handle
    assert at_frame(scene.panels[0].traces[-1]["x"], len(scene.film.values) - 1) == pytest.approx([far[8]])
    assert_allclose(ring.at, [far[8], 1])
    assert ring.sets(0.8 * far[12] + 0.2 * far[13], 0.3) == {"distance": 3}
    assert ring.sets(2 * far[0] - far[-1], 1) == {"distance": 0}


@pytest.mark.parametrize("data", ["tumours", "penguins", "wines"])
def test_every_set_on_offer_shows_the_line_erring(data):
    r = trial_of("why_logistic", data=data).result
    assert r.line.wrong[-1].sum() > max(r.line.wrong[0].sum(), r.logistic.wrong[-1].sum())


def test_the_two_costs_have_their_own_maths():
    trial = trial_of("why_logistic", view="cost", start=0)
    squared, log = LESSONS["why_logistic"].maths(trial)
    assert "= 0.125 " in squared.tex  # every h is ½
    assert "= 0.6931 " in log.tex


def test_the_ring_is_read_in_the_charts_own_x_on_the_circle():
    assert "x₁ = 1.5 and x₂ = −2," in at_frame(
        scene_of("logistic_regression", data="circle", probe=(1.5, -2)).working, 0
    )


def test_the_growing_theta_is_the_one_on_the_stage():
    growth = LESSONS["logistic_regression"].experiments[2]
    trial = trial_of("logistic_regression", **growth.settings)
    length = f"{np.linalg.norm(trial.result.theta[-1]):.3g}"
    assert f"is {length} at step" in growth.judge(trial).evidence
    assert at_frame(scene_of("logistic_regression", **growth.settings).working, 99).endswith(length)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"factor": 10, "lam": 100}, "diverges"), ({"factor": 2}, "still overshooting"), ({"factor": 0.01}, "crawling")],
)
def test_a_descent_that_does_not_finish_the_race_says_why(changes, words):
    assert words in scene_of("optimizers", **changes).outcome


def test_a_start_that_is_absurdly_far_out_is_brought_within_reach():
    r = trial_of("optimizers", start=(1e30, -1e30)).result
    assert np.abs(r.start).max() < 200
    assert all(r.laps[key].finished for key in ("cg", "bfgs", "lbfgs"))


def test_reluctant_classifiers_are_mentioned_only_if_there_are_any():
    assert "reluctant" in scene_of("one_vs_all").outcome
    assert "reluctant" not in scene_of("one_vs_all", data="tumours").outcome


def test_a_square_number_of_measurements_is_not_drawn_as_a_picture():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 36))).add_prefix("q").assign(kind=list("abc") * 20)
    upload = uploaded(table.to_csv(index=False).encode(), "file.csv")
    assert len(scene_of("one_vs_all", upload, data="upload", columns=tuple(table)).panels) == 2
    assert len(scene_of("one_vs_all", data="digits").panels) == 3


def test_a_straight_boundary_is_never_said_to_fit_the_circle_well():
    sentences = scene_of("regularization", data="circle", degree=1).outcome.values
    assert not any("fits well" in sentence for sentence in sentences)
    assert "guessing the mean" in sentences[-1]


def test_a_model_that_does_better_on_held_out_examples_is_not_said_to_over_fit():
    errors = trial_of("regularization", task="linear", degree=1).result.errors
    assert errors["cross-validation"][0] < errors["training"][0]
    assert "over-fits" not in at_frame(scene_of("regularization", task="linear", degree=1).outcome, 0)


def test_an_error_above_the_chart_is_marked_as_such():
    panel = scene_of("regularization").panels[2]
    assert [at_frame(panel.traces[-1], k)["marker"]["symbol"] for k in (0, 10)] == ["triangle-up", "square"]
