import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from mlalgos import InputError, Scaler
from mlalgos.anomaly import GaussianAnomalyDetector, best_epsilon
from mlalgos.anomaly_studies import (
    anomaly_split,
    contest,
    contour,
    fit_stack,
    judged,
    offsets,
    reshape,
    restore,
    skewness,
    standardised,
)

both_models = pytest.mark.parametrize("multivariate", [False, True])


def cloud(m=300, n=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(m, n)) @ rng.normal(size=(n, n)) + rng.normal(size=n)


def test_a_case_by_hand():
    detector = GaussianAnomalyDetector().fit([[1], [3]])
    assert (detector.mean_, detector.variance_) == (2, 1)
    assert np.exp(detector.log_density([[2], [4]])) == pytest.approx([0.398942, 0.053991], abs=1e-6)


@both_models
def test_log_densities_match_scikit_learn_and_scipy(multivariate):
    X, new = cloud(), cloud(seed=1)
    ours = GaussianAnomalyDetector(multivariate=multivariate).fit(X)
    theirs = GaussianMixture(covariance_type="full" if multivariate else "diag", reg_covar=0).fit(X)
    assert ours.log_density(new) == pytest.approx(theirs.score_samples(new), rel=1e-9)
    assert ours.log_density(new) == pytest.approx(stats.multivariate_normal(ours.mean_, ours.covariance_).logpdf(new))
    assert ours.log_density(new[0]) == pytest.approx(ours.log_density(new)[:1])
    assert not ours.ridge_.any()


@both_models
def test_units_shift_log_p_by_a_constant(multivariate):
    X, units = cloud(), np.array([1e-18, 1, 1e5, 1e25])
    before, after = (GaussianAnomalyDetector(multivariate=multivariate).fit(A).log_density(A) for A in (X, X * units))
    assert after == pytest.approx(before - np.log(units).sum())


@given(st.lists(st.tuples(st.booleans(), st.integers(-5, 5)), max_size=20))
def test_no_epsilon_has_a_higher_f1_than_the_chosen_one(rows):
    y, log_p = np.array([(True, 0), *rows], float).T

    def f1(cut):
        return 2 * np.sum(y[log_p < cut]) / (y.sum() + np.sum(log_p < cut))

    log_epsilon, best = best_epsilon(log_p, y)
    assert f1(log_epsilon) == best == max(map(f1, range(-6, 7))) > 0


def test_a_thousand_features_are_thresholded_in_logs():
    detector = GaussianAnomalyDetector().fit([[-1] * 1000, [1] * 1000])
    X = np.outer([0, 1, 2], np.ones(1000))
    assert detector.log_density(X)[0] == pytest.approx(-918.94, abs=0.005)
    assert detector.choose_epsilon(X, [0, 0, 1]).predict(X).tolist() == [0, 0, 1]
    assert detector.epsilon_ == 0


def test_a_density_may_exceed_one():
    assert GaussianAnomalyDetector().fit([0.01, 0.03]).log_density([0.02]) > 0


def test_an_example_too_far_out_to_square_is_still_flagged():
    X = [[2e-100], [1e100]]
    assert GaussianAnomalyDetector().fit([1e-100, 3e-100]).choose_epsilon(X, [0, 1]).predict(X).tolist() == [0, 1]


@both_models
def test_a_constant_feature_gets_a_ridge_and_any_change_in_it_is_flagged(multivariate):
    X = np.column_stack([cloud(n=2), np.full(300, 0.1)])
    detector = GaussianAnomalyDetector(multivariate=multivariate).fit(X)
    assert (detector.ridge_ > 0).tolist() == [False, False, True]
    assert np.isfinite(detector.log_density(X)).all()
    assert detector.predict(detector.mean_ + np.array([[0, 0, 0], [0, 0, 0.01]])).tolist() == [0, 1]


@pytest.mark.parametrize("X", [cloud(n=2)[:, [0, 1, 1]], cloud(n=2) @ [[1, 0, 3], [0, 1, -2]], cloud(m=3, n=8)])
def test_collinear_features_get_a_ridge(X):
    detector = GaussianAnomalyDetector(multivariate=True).fit(X)
    assert (detector.ridge_ > 0).all()
    assert np.isfinite(detector.log_density(X)).all()


def test_without_labels_epsilon_flags_a_share_of_the_training_set():
    assert GaussianAnomalyDetector(flagged=0.05).fit(cloud()).predict(cloud()).sum() == 15


def test_with_labels_it_learns_from_the_normal_rows_and_works_in_a_pipeline():
    X, y = np.vstack([cloud(), cloud(m=20) + 30]), np.repeat([0, 1], [300, 20])
    assert GaussianAnomalyDetector().fit(X, y).mean_ == pytest.approx(cloud().mean(axis=0))
    pipeline = make_pipeline(Scaler(), GaussianAnomalyDetector(multivariate=True))
    assert cross_val_score(pipeline, X, y, scoring="f1").min() > 0.8


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda d: d.predict([[1]]), "call fit first"),
        (lambda d: d.fit([[1], [np.nan]]), "NaN"),
        (lambda d: d.fit([[1]]), "two normal examples"),
        (lambda d: d.fit([1, 2]).choose_epsilon([1, 2], [0, 0]), "without an anomaly"),
        (lambda d: d.fit([1, 2]).choose_epsilon([1, 2], [-1, 1]), "only 0 and 1"),
        (lambda d: d.fit([1, 2]).choose_epsilon([1, 2], [1]), "2 rows"),
        (lambda d: d.set_params(flagged=1).fit([1, 2]), "below 1"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(GaussianAnomalyDetector())


def test_the_course_s_servers(answers, exercise, published):
    X, (X_cv, y_cv) = pd.read_csv(answers / "course/ex8data1.csv").to_numpy(), exercise("ex8data1_val")
    detector = GaussianAnomalyDetector().fit(X)
    assert grid_search(detector, X_cv, y_cv) == (published("ex8.epsilon"), published("ex8.f1"))
    assert detector.choose_epsilon(X_cv, y_cv).score(X_cv, y_cv) >= grid_search(detector, X_cv, y_cv)[1]


def test_the_course_s_servers_with_eleven_features(answers, published):
    data = np.load(answers / "course/ex8data2.npz")
    detector = GaussianAnomalyDetector().fit(data["X"]).choose_epsilon(data["Xval"], data["yval"])
    epsilon, f1 = grid_search(detector, data["Xval"], data["yval"].ravel())
    assert (epsilon, f1) == (published("ex8.epsilon_11d"), published("ex8.f1_11d"))
    assert np.sum(detector.log_density(data["X"]) < np.log(epsilon)) == published("ex8.outliers_11d")
    assert detector.f1_ >= f1
    assert detector.f1_ == pytest.approx(f1_score(data["yval"], detector.predict(data["Xval"])))


def grid_search(detector, X, y):
    """The exercise tries 1,000 even steps."""
    p = np.exp(detector.log_density(X))
    epsilons = np.linspace(p.min(), p.max(), 1001)
    flags = p < epsilons[:, None]
    f1 = 2 * (flags @ y) / (flags.sum(axis=1) + y.sum())
    return epsilons[f1.argmax()], f1.max()


def test_the_split_keeps_anomalies_out_of_training():
    y = np.repeat([0, 1], [100, 10])
    parts = anomaly_split(y)
    assert [(len(rows), y[rows].sum()) for rows in parts] == [(60, 0), (25, 5), (25, 5)]
    assert sorted(np.concatenate(parts)) == list(range(110))


def test_the_contour_is_where_p_equals_epsilon_with_the_other_features_at_their_means():
    detector = GaussianAnomalyDetector(multivariate=True).fit(cloud())
    places = np.tile(detector.mean_, (91, 1))
    places[:, :2] = contour(detector.mean_, detector.covariance_, -20.0, points=91)
    assert detector.log_density(places) == pytest.approx(np.full(91, -20))


@pytest.mark.parametrize("power", [0, 0.3, 1, 2])
def test_a_transform_can_be_undone(power):
    X = cloud(n=1)
    (a,) = offsets(X)
    assert restore(reshape(X, power, a), power, a) == pytest.approx(X)


def test_skewness_matches_scipy():
    assert skewness(standardised(np.exp(cloud()))) == pytest.approx(stats.skew(np.exp(cloud())))


def test_a_classifier_misses_anomalies_on_the_side_that_it_has_not_seen():
    y = np.repeat([0, 1, 1], [500, 40, 10])
    X = np.random.default_rng(0).normal(size=(550, 2)) + np.repeat([[0, 0], [9, 0], [-9, 0]], [500, 40, 10], axis=0)
    parts = anomaly_split(y)
    found = contest(GaussianAnomalyDetector().fit(X[parts.train]), X, y, parts, few=5)
    assert (found.kinds.tolist(), found.shown) == ([1, 0], 5)
    assert found.caught.tolist() == [found.totals.tolist(), [found.totals[0], 0]]


def test_a_stack_of_gaussians_is_judged_as_each_detector_would_be():
    stack, y = np.array([cloud(n=2), cloud(n=2, seed=1)]), np.arange(300) % 10 == 0
    X_cv = stack * (1 + y[:, None])
    found = judged(*fit_stack(stack)[:2], X_cv, y)
    for k, X in enumerate(stack):
        detector = GaussianAnomalyDetector(multivariate=True).fit(X).choose_epsilon(X_cv[k], y)
        assert (found.log_epsilon[k], found.cv.f1[k]) == pytest.approx((detector.log_epsilon_, detector.f1_))
