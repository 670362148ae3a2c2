import numpy as np
import pytest

from dashboard.intake.datasets import bundled, uploaded
from mlalgos.anomaly import GaussianAnomalyDetector
from mlalgos.anomaly_studies import anomaly_split
from tests.lessons.helpers import LESSONS, check_result_or_explanation, open_page, rerun, settled, trial_of

DETECTION, FEATURES = LESSONS["anomaly_detection"], LESSONS["anomaly_features"]


def unlabelled(header="Load,Heat"):
    X = np.vstack([np.random.default_rng(0).normal(size=(200, 2)), [9, -9]])
    return uploaded("\n".join([header, *(f"{a:.3f},{b:.3f}" for a, b in X)]).encode(), "machines.csv")


@pytest.mark.parametrize("multivariate", [False, True])
def test_f1_on_held_out_shuttle_rows_over_twenty_splits(multivariate):
    shuttle, scores = bundled("shuttle"), []
    X, y = shuttle.table.to_numpy(), shuttle.labels["State"] == "anomaly"
    for seed in range(20):
        train, cv, test = anomaly_split(y, seed)
        detector = GaussianAnomalyDetector(multivariate=multivariate).fit(X[train]).choose_epsilon(X[cv], y[cv])
        scores.append(detector.score(X[test], y[test]))
    assert np.mean(scores) >= 0.97


def test_the_sweep_peaks_at_the_chosen_epsilon():
    r = trial_of("anomaly_detection").result
    assert r.at(np.array(DETECTION.every_control["factor"].values)).f1.max() == r.at(1).f1 == r.detector.f1_


def test_the_ring_s_arithmetic_is_the_detector_s():
    r = trial_of("anomaly_detection", probe=(80, 90), columns=("Sensor 1", "Sensor 9", "Sensor 3", "State")).result
    assert DETECTION.numbers(r)["log p at the ring"] == pytest.approx(r.detector.log_density(r.probe)[0])


@pytest.mark.parametrize("lesson", [DETECTION, FEATURES], ids=lambda lesson: lesson.slug)
def test_a_table_with_no_labels_still_has_its_odd_row_flagged(lesson):
    upload = unlabelled()
    settings = settled(lesson, {"data": "upload"}, upload)
    run = check_result_or_explanation(lesson, settings, upload)
    flagged = lesson.table(run.trial(settings, upload))["Flagged"]
    assert flagged.iloc[-1]
    assert flagged.sum() < 15


def test_the_flagged_rows_are_listed_with_the_least_likely_first_whatever_the_columns_are_called():
    app = open_page(DETECTION)
    app.session_state["upload.table"] = unlabelled("Flagged,Set")
    app.query_params["data"] = "upload"
    listed = rerun(app).dataframe[0].value
    assert listed.iloc[0, [0, -2, -1]].tolist() == [201, 9, -9]


def test_logarithms_make_both_hormones_bell_shaped():
    found = FEATURES.numbers(trial_of("anomaly_features").result)
    for j in (1, 2):
        assert abs(found[f"c = 0, skewness of x{j}"]) < 0.5 < 1 < found[f"c = 1, skewness of x{j}"]
