import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dashboard.hosting import cluster
from mlalgos import workers
from mlalgos.map_reduce import projected_seconds
from tests.lessons.helpers import LESSONS, trial_of

SGD = "stochastic_gradient_descent"


def sentence(trial):
    return LESSONS[SGD].scene(trial).outcome


def test_stochastic_descent_arrives_before_batch_descent_has_moved():
    r = trial_of(SGD).result
    seen = [r.walks[key].seen[r.arrival(key)] for key in ("stochastic", "mini", "batch")]
    assert seen == sorted(seen)
    assert seen[0] < r.m / 2 < r.m < seen[2]


@pytest.mark.parametrize("order", ["shuffled", "file", "sorted"])
def test_the_first_update_can_be_redone_by_hand(order):
    r = trial_of(SGD, order=order, rows=50).result
    (x,), (y,) = r.walks["stochastic"].first
    assert r.walks["stochastic"].theta[1] == pytest.approx(0.02 * y * x)


def test_sorted_examples_and_a_large_rate_are_explained():
    assert "Shuffle them" in sentence(trial_of(SGD, order="sorted"))
    assert "diverges" in sentence(trial_of(SGD, alpha=1))
    assert "a larger α" in sentence(trial_of(SGD, alpha=0.0001))
    assert "a larger α." in sentence(trial_of(SGD, alpha=0.0001, order="sorted"))  # shuffling would not cure that
    assert "a smaller α" in sentence(trial_of(SGD, alpha=0.3, rows=50, order="file"))


def test_both_models_are_wrong_on_the_morning_of_the_change_and_only_one_recovers():
    rates = trial_of("online_learning").result.rates
    assert np.array_equal(rates["online"][:21], rates["frozen"][:21])
    assert rates["online"][20] < 0.6 * rates["best"][20]
    assert (rates["online"][30:] > 0.9 * rates["best"][30:]).all()
    assert (rates["frozen"][30:] < 0.7 * rates["best"][30:]).all()


def test_each_day_s_line_is_where_h_is_a_half():
    trial = trial_of("online_learning")
    theta, drawn = trial.result.theta["online"], LESSONS["online_learning"].scene(trial).panels[0].traces[-1]
    x1, x2 = drawn["x"].values, drawn["y"].values
    assert theta[:, :1] + theta[:, 1:2] * x1 + theta[:, 2:] * x2 == pytest.approx(0)
    assert np.hypot(np.diff(x1), np.diff(x2)).ravel() == pytest.approx([0] + [4] * 49)  # at first θ is 0: no line


def test_the_projection_by_hand():
    assert projected_seconds(16, 1, np.array([1, 2, 4, 8, 16])).tolist() == [17, 10, 8, 10, 17]


def test_a_class_shares_four_workers_and_leaves_no_shard_behind():
    with ThreadPoolExecutor(8) as visitors:
        jobs = list(visitors.map(lambda seed: trial_of("map_reduce", seed=seed, copies=1).result, range(20, 28)))
    assert max(job.difference for job in jobs) < 1e-10
    assert sum(thread.name.startswith("map-reduce") for thread in threading.enumerate()) == cluster.MOST_WORKERS
    assert not workers.KEPT
    for each in jobs[0].rounds:
        assert all(0 <= shift.began < shift.began + shift.seconds <= each.seconds + 1e-9 for shift in each.shifts)
