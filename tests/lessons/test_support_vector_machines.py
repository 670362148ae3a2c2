import re

import numpy as np
import pytest

from dashboard.lesson import trials
from dashboard.lesson.gallery_source import messages
from mlalgos.margin import hinge, margin
from tests.lessons.helpers import LESSONS, check_result_or_explanation, open_page, settled, trial_of


def scene_of(slug, **changes):
    return trials.run(LESSONS[slug], settled(LESSONS[slug], changes)).scene


def test_a_larger_c_buys_a_lower_hinge_cost_with_a_narrower_margin():
    fits = trial_of("large_margin").result.by_C.values()
    for values in ([margin(fit.model.theta_) for fit in fits], [hinge(fit.yz).sum() for fit in fits]):
        assert np.diff(values).max() < 1e-4
        assert values[-1] < values[0] / 3


def test_the_support_vectors_are_the_examples_on_or_inside_the_margin():
    for fit in trial_of("large_margin").result.by_C.values():
        pushing = fit.model.alpha_ > 0
        assert fit.yz[pushing].max() < 1.001
        assert fit.yz[~pushing].min() > 0.999


def test_an_outlier_dragged_to_its_own_side_has_no_say():
    clean = trial_of("large_margin", outlier=False).result.by_C[1000].model.theta_
    assert trial_of("large_margin", place=(6000, 13)).result.by_C[1000].model.theta_ == pytest.approx(clean, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_a_larger_c_over_fits_and_a_smaller_one_under_fits(seed):
    errors = trial_of("kernels", seed=seed).result.errors
    (loose, _), (middling, _), (tight, tight_cv) = (errors[C, 0.3] for C in (0.1, 1, 1000))
    assert loose > middling > tight
    assert tight_cv > tight + 0.05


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
    assert r.accuracy[kernel][0] > max(0.9, commonest + 0.03)
    assert r.spectra[kernel][-1][-1] >= 0
    assert r.spectra["tanh"][-1][-1] < -0.01


def test_the_string_kernel_on_numbers_is_explained():
    lesson = LESSONS["kernel_gallery"]
    run = check_result_or_explanation(lesson, settled(lesson, {"data": "wines", "kernel": "string"}))
    assert "reads text" in run.problem


@pytest.mark.parametrize("details", ["The maths", "The code", "Take it away"])
def test_every_tab_draws_for_text(details):
    app = open_page(LESSONS["kernel_gallery"], {"kernel": "string"}, rail="Data", details=details)
    assert app.latex if details == "The maths" else app.code


def test_the_messages_are_distinct_single_lines_with_no_phone_numbers():
    texts = messages()["Message"]
    assert texts.is_unique
    assert not texts.str.contains(r"[\t\r\n]").any()
    assert set("".join(re.findall(r"\d{7,}", " ".join(texts)))) == {"0"}
