import re

import numpy as np
import pytest

from dashboard.intake.datasets import bundled, uploaded
from dashboard.lesson import trials
from mlalgos.margin import hinge, margin
from tests.lessons.helpers import LESSONS, at_frame, check_result_or_explanation, open_page, settled, trial_of


def scene_of(slug, **changes):
    return trials.run(LESSONS[slug], settled(LESSONS[slug], changes)).scene


def test_a_larger_c_buys_a_lower_hinge_cost_with_a_narrower_margin():
    fits = trial_of("large_margin").result.by_C.values()
    for values in ([margin(fit.theta) for fit in fits], [hinge(fit.yz).sum() for fit in fits]):
        assert np.diff(values).max() < 1e-4
        assert values[-1] < values[0] / 3


def test_the_support_vectors_are_the_examples_on_or_inside_the_margin():
    for fit in trial_of("large_margin").result.by_C.values():
        pushing = fit.alpha > 0
        assert fit.yz[pushing].max() < 1.001
        assert fit.yz[~pushing].min() > 0.999


def test_an_outlier_dragged_to_its_own_side_has_no_say():
    clean = trial_of("large_margin", outlier=False).result.by_C[1000].theta
    assert trial_of("large_margin", place=(6000, 13)).result.by_C[1000].theta == pytest.approx(clean, abs=1e-3)


def test_a_larger_c_over_fits_and_a_smaller_one_under_fits():
    gaps = []
    for seed in range(10):
        errors = trial_of("kernels", seed=seed).result.errors
        (loose, _), (middling, _), (tight, tight_cv) = (errors[C, 0.3] for C in (0.1, 1, 1000))
        assert loose > middling > tight
        gaps.append(tight_cv - tight)
    assert sum(gap > 0.05 for gap in gaps) >= 9


def test_the_map_and_the_bumps_set_what_is_pointed_at():
    assert scene_of("kernels").panels[1].handle.sets(1.2, 9) == {"sigma": 0.1, "C": 1000}
    moved = scene_of("kernels", landmarks="three", moving="2", places=range(6)).panels[0].handle.sets(8, 9)
    assert moved == {"places": (0, 1, 8, 9, 4, 5)}


def test_landmarks_far_from_the_data_see_nothing():
    near, far = (trial_of("kernels", landmarks="three", places=at).result.errors[1, 1] for at in [(), (1e4,) * 6])
    assert near[1] < 0.15 < 0.3 < far[1]


@pytest.mark.parametrize("kernel", ["chi_square", "intersection", "polynomial", "string", "gaussian"])
def test_each_kernel_learns_its_own_data_and_meets_mercer_s_condition_where_tanh_does_not(kernel):
    trial = trial_of("kernel_gallery", kernel=kernel, rows=500)
    r, commonest = trial.result, trial.data.table.iloc[:, -1].value_counts(normalize=True).max()
    assert r.study.accuracy[kernel] > max(0.9, commonest + 0.03)
    assert r.spectra[kernel][-1][-1] >= 0
    assert r.spectra["tanh"][-1][-1] < -0.01


def test_the_string_kernel_on_numbers_is_explained():
    lesson = LESSONS["kernel_gallery"]
    run = check_result_or_explanation(lesson, settled(lesson, {"data": "wines", "kernel": "string"}))
    assert "reads text" in run.problem


@pytest.mark.parametrize("details", ["The maths", "The code", "Take it away"])
def test_every_tab_draws_for_text(details):
    app = open_page(LESSONS["kernel_gallery"], {"kernel": "string"}, rail="Data", details=details)
    assert any("$$" in each.value for each in app.markdown) if details == "The maths" else app.code


def test_the_messages_are_distinct_single_lines_with_no_phone_numbers():
    texts = bundled("sms").whole["Message"]
    assert texts.is_unique
    assert not texts.str.contains(r"[\t\r\n]").any()
    assert set("".join(re.findall(r"\d{7,}", " ".join(texts)))) == {"0"}


def test_no_message_has_these_obscenities():
    rude = r"(?i)fu+ck|cocksuck|\b(?:cum|moan|doggy|booty)\b|ma(?:ke|king) love"
    assert not bundled("sms").whole["Message"].str.contains(rude).any()


@pytest.mark.parametrize("kernel", ["string", "chi_square"])
def test_the_message_on_show_is_not_a_real_one(kernel):
    workings = [scene_of("kernel_gallery", data="sms", kernel=kernel, seed=seed).working for seed in (0, 1)]
    assert len({working.splitlines()[0] for working in workings}) == 1
    assert workings[0] != workings[1]


def test_a_larger_c_is_advised_only_if_it_would_reach_the_outlier():
    assert "Raise C to 3 " in at_frame(scene_of("large_margin").outcome, 4)
    assert not any("Raise C" in words for words in scene_of("large_margin", data="moons").outcome.values)


def test_no_point_without_a_ring_is_offered_when_all_have_one():
    outcome = scene_of("large_margin", outlier=False, data="draw", points=[(-1, (1, 1, 0)), (-2, (2, 3, 1))]).outcome
    assert all("every one has a say" in words for words in outcome.values)


def test_a_theta_of_zero_is_explained():
    xor = [(-1, (1, 1, 0)), (-2, (3, 3, 0)), (-3, (1, 3, 1)), (-4, (3, 1, 1))]
    assert "θ is about 0" in at_frame(scene_of("large_margin", outlier=False, data="draw", points=xor).outcome, 4)


def test_the_boundary_is_not_said_to_chase_an_outlier_that_was_right_anyway():
    assert "on its own side anyway" in at_frame(scene_of("large_margin", place=(4500, 16.3)).outcome, 10)


def test_the_dotted_line_is_the_boundary_without_the_outlier_at_each_c():
    dotted = next(t for t in scene_of("large_margin").panels[0].traces if t.get("name") == "no outlier")
    solid = scene_of("large_margin", outlier=False).panels[0].traces[4]
    assert np.array(dotted["y"].values) == pytest.approx(np.array(solid["y"].values))


def test_examples_that_are_left_out_pay_nothing():
    paying = scene_of("large_margin", outlier=False, keep="support").panels[1].traces[2:]
    assert [list(at_frame(trace["x"], 10)) for trace in paying] == [[1], [1]]  # only the margin's are left


@pytest.mark.parametrize(
    ("changes", "frame"),
    [({"data": "spiral"}, 4), ({"C": 1000}, 6), ({"data": "spiral", "landmarks": "three"}, 2)],
)
def test_a_poor_fit_to_the_training_set_is_bias(changes, frame):
    assert "high bias" in at_frame(scene_of("kernels", **changes).outcome, frame)


@pytest.mark.parametrize(("C", "move"), [(1000, "raise C"), (0.1, "lower C")])
def test_no_advice_goes_past_the_end_of_a_slider(C, move):
    assert not any(move in words for words in scene_of("kernels", C=C).outcome.values)


def test_models_that_only_name_the_commonest_class_are_not_praised():
    outcome = scene_of("kernel_gallery", data="sms", compare="models", n=2).outcome
    assert "no model has learnt much" in at_frame(outcome, 0)


def test_with_huge_m_added_features_are_as_good_as_the_kernel_and_quicker():
    r = trial_of("kernel_gallery", compare="huge").result.study
    plain, more, kernel = (values[-1] for values in r.accuracy.values())
    assert r.sizes[-1] > 5000
    assert 0.8 < plain + 0.03 < kernel < more + 0.01
    assert r.seconds["Gaussian SVM"][-1] > 3 * r.seconds["logistic, more features"][-1]


def test_negative_numbers_under_a_histogram_kernel_point_to_another_kernel():
    lesson = LESSONS["kernel_gallery"]
    upload = uploaded(
        ("a,b,kind\n" + "".join(f"{k - 5.5},{k * 0.3},{'pq'[k % 2]}\n" for k in range(20))).encode(), "a.csv"
    )
    assert (
        "Gaussian" in check_result_or_explanation(lesson, settled(lesson, {"data": "upload"}, upload), upload).problem
    )
    assert not check_result_or_explanation(lesson, settled(lesson, lesson.source.on_upload(), upload), upload).problem
