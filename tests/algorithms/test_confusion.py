import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from mlalgos.arrays import InputError
from mlalgos.confusion import Outcomes, chance_of_guessing, outcomes, threshold_curve

scored = st.lists(st.tuples(st.booleans(), st.integers(-4, 4)), min_size=1, max_size=30).map(np.array)


def test_a_case_by_hand():
    found = outcomes([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0, 0, 0, 0])
    assert found == Outcomes(tp=2, fp=1, fn=2, tn=5)
    assert (found.accuracy, found.precision, found.recall, found.f1) == pytest.approx((0.7, 2 / 3, 1 / 2, 4 / 7))


def test_always_saying_no_is_accurate_and_has_an_f1_of_zero():
    found = outcomes([1] + [0] * 99, [0] * 100)
    assert (found.accuracy, found.precision, found.recall, found.f1) == (0.99, 0, 0, 0)


def test_the_best_threshold_always_predicts_something():
    curve = threshold_curve([0, 0, 0, 1], [4, 3, 2, 1])
    assert curve.thresholds[curve.best] == 1
    assert curve.at(5) == Outcomes(tp=0, fp=0, fn=1, tn=3)


@given(scored)
def test_the_measures_match_scikit_learn(rows):
    y, said = rows[:, 0], rows[:, 1] > 0
    found = outcomes(y, said)
    expected = metrics.precision_recall_fscore_support(y, said, average="binary", zero_division=0)[:3]
    assert (found.precision, found.recall, found.f1) == pytest.approx(expected)


def test_the_curve_matches_scikit_learn_with_tied_scores():
    rng = np.random.default_rng(0)
    y = rng.random(500) < 0.1
    scores = np.round(rng.normal(size=500) + 2 * y, 1)
    precision, recall, thresholds = metrics.precision_recall_curve(y, scores)
    curve = threshold_curve(y, scores)
    assert np.array_equal(curve.thresholds[::-1], thresholds)
    assert curve.outcomes.precision[::-1] == pytest.approx(precision[:-1])
    assert curve.outcomes.recall[::-1] == pytest.approx(recall[:-1])


@given(scored, st.integers(-10, 10))
def test_the_curve_gives_what_counting_gives_at_any_threshold(rows, halves):
    y, scores = rows.T
    assert threshold_curve(y, scores).at(halves / 2) == outcomes(y, scores >= halves / 2)


def test_infinite_scores_are_ranked_like_any_others():
    assert threshold_curve([1, 1, 0], [np.inf, np.inf, -np.inf]).outcomes.f1.tolist() == [1, 0.8]


@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([], [], "empty"),
        ([0, 1], [1, 2, 3], "3 rows"),
        ([0, 1], [1, np.nan], "NaN"),
        ([1, 2], [1, 2], "only 0 and 1"),
        (["no", "yes"], [1, 2], "only 0 and 1"),
        ([0, 1], ["low", "high"], "numbers"),
    ],
)
def test_bad_input_is_named(y, scores, cause):
    with pytest.raises(InputError, match=cause):
        threshold_curve(y, scores)


@given(st.tuples(*[st.integers(0, 60)] * 4).filter(any))
def test_the_chance_of_guessing_is_fisher_s_exact_test(counts):
    theirs = stats.fisher_exact(np.reshape(counts, (2, 2)), alternative="greater").pvalue
    assert chance_of_guessing(Outcomes(*counts)) == pytest.approx(theirs)
