import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from mlalgos import ConvergenceWarning, InputError, Scaler, kmeans
from mlalgos.cluster_studies import endings, half_steps, purity, sharpest_bend
from mlalgos.colours import colour_histogram, even_palette, learnt_palettes, redrawn, size_in_bits
from mlalgos.kmeans import KMeans, assign, cost, elbow, move


def blobs(m=300, n=3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(0, 3, (5, n))[rng.integers(5, size=m)] + rng.normal(size=(m, n))


def test_a_run_worked_by_hand():
    model = KMeans(k=2, start=[[0], [2]]).fit([0, 2, 10, 12])
    assert model.history_.theta[..., 0].tolist() == [[0, 2], [0, 8], [1, 11]]
    assert model.history_.cost == pytest.approx([(64 + 100) / 4, (4 + 4 + 16) / 4, 1])
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.predict([5, 6, 7]).tolist() == [0, 0, 1]  # a tie goes to the first


def test_the_course_s_first_step(answers, published):
    X = pd.read_csv(answers / "course/ex7data2.csv").to_numpy()
    labels, _ = assign(X, np.array([[[3.0, 3], [6, 2], [8, 5]]]))
    assert labels[0, :3] == published("ex7.first_assignments")
    entries = json.loads((answers / "course/expected.json").read_text(encoding="utf-8"))["entries"]
    entry = next(entry for entry in entries if entry["id"] == "ex7.centroids_step1")
    expected = pytest.approx(np.array(entry["value"]), abs=entry["tolerance"])
    assert move(X, labels, 3)[0] == expected
    assert KMeans(start=[[3, 3], [6, 2], [8, 5]]).fit(X).at(1).centroids_ == expected


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("m", [300, 30_000])
def test_from_the_same_start_it_ends_where_scikit_learn_does(m, weighted):
    X, weights = blobs(m), 1.0 + np.arange(m) % 7 if weighted else None
    ours = KMeans(k=6, start=X[:6], tol=0).fit(X, weights=weights)
    theirs = cluster.KMeans(6, init=X[:6], n_init=1, tol=0).fit(X, sample_weight=weights)
    assert ours.centroids_ == pytest.approx(theirs.cluster_centers_)
    assert ours.cost_ == pytest.approx(theirs.inertia_ / (weights.sum() if weighted else m))
    assert (ours.labels_ == theirs.labels_).all()


@pytest.mark.parametrize("start", ["k-means++", "examples"])
def test_its_own_starts_reach_scikit_learn_s_cost(start):
    X = blobs()
    theirs = cluster.KMeans(5, n_init=30, random_state=0).fit(X)
    assert KMeans(k=5, restarts=300, start=start).fit(X).cost_ == pytest.approx(theirs.inertia_ / len(X))


@pytest.mark.parametrize("start", ["k-means++", "examples"])
def test_runs_in_a_batch_end_as_they_would_alone(start, monkeypatch):
    together = KMeans(k=7, restarts=12, start=start).fit(blobs())
    monkeypatch.setattr(kmeans, "BLOCK", 1)
    apart = KMeans(k=7, restarts=12, start=start).fit(blobs())
    assert len(np.unique(together.restart_costs_.round(6))) > 3
    assert together.restart_costs_ == pytest.approx(apart.restart_costs_)
    assert together.cost_ == together.restart_costs_.min()


@given(st.integers(0, 10**6), st.integers(1, 8), st.sampled_from(["k-means++", "examples"]))
def test_the_cost_never_rises_and_no_cluster_ends_empty_even_with_repeated_points(seed, k, start):
    X = np.random.default_rng(seed).integers(4, size=(60, 2))
    model = KMeans(k=k, restarts=2, start=start, seed=seed, tol=0).fit(X)
    assert (np.diff(model.history_.cost) <= 1e-12).all()
    assert model.cost_ == pytest.approx(cost(X, model.labels_, model.centroids_))
    assert len(np.unique(model.labels_)) == k


def test_an_earlier_step_is_a_shorter_fit():
    X = blobs()
    with pytest.warns(ConvergenceWarning):
        short = KMeans(k=6, start=X[:6], n_steps=2).fit(X)
    earlier = KMeans(k=6, start=X[:6]).fit(X).at(2)
    assert (earlier.centroids_ == short.centroids_).all()
    assert (earlier.cost_, earlier.status_) == (short.cost_, "unconverged")
    assert (earlier.predict(X) == short.labels_).all()


def test_empty_clusters_jump_to_examples():
    model = KMeans(k=3, start=[[0], [1e3], [1e4]]).fit([0, 1, 5, 6, 20])
    assert sorted(model.centroids_[:, 0]) == pytest.approx([0.5, 5.5, 20])
    assert (np.diff(model.history_.cost) <= 0).all()


def test_points_far_from_the_origin_are_still_one_apart():
    assert KMeans(k=1).fit([1.7e9, 1.7e9 + 1]).cost_ == 0.25
    X = [0, 1.7e9, 1.7e9 + 1, 1.7e9 + 4, 1.7e9 + 5]
    model = KMeans().fit(X)
    assert model.cost_ == pytest.approx(0.2)
    assert model.predict(X).tolist() == model.labels_.tolist() == [model.predict([x])[0] for x in X]


@pytest.mark.parametrize(
    ("settings", "X", "weights", "message"),
    [
        ({"k": 3}, [0.0, -0.0, 1, 1], None, "K = 3 needs at least 3 different examples, and these data have 2"),
        ({"k": 0}, [1, 2], None, "k must be"),
        ({"k": 1}, [1, np.nan], None, "NaN"),
        ({"k": 1}, [1, 2], [1], "weights must be 2 positive"),
        ({"k": 1}, [1, 2], [1, -1], "weights must be 2 positive"),
        ({"k": 2, "start": [[1, 2]]}, [1, 2], None, "start must be k × n"),
        ({"k": 2, "start": "best"}, [1, 2], None, "start must be one of"),
    ],
)
def test_bad_input_is_named(settings, X, weights, message):
    with pytest.raises(InputError, match=message):
        KMeans(**settings).fit(X, weights=weights)


def test_it_works_in_a_pipeline():
    X = blobs()
    labels = clone(make_pipeline(Scaler(), KMeans(k=4))).fit(X).predict(X)
    assert (labels == KMeans(k=4).fit_predict(Scaler().fit_transform(X))).all()


def test_the_elbow_stops_at_the_distinct_points_and_its_bend_is_found():
    assert [model.cost_ for model in elbow([0, 0, 2, 2])] == [1, 0]
    assert sharpest_bend(np.array([64, 16, 4, 2, 1])) == (3, pytest.approx(2))
    assert purity(np.array([[3, 1], [1, 5]])) == 0.8


def test_a_histogram_gives_the_cost_over_every_pixel():
    pixels = np.random.default_rng(0).integers(256, size=(40, 50, 3), dtype=np.uint8)
    histogram = colour_histogram(pixels, bits=3)
    palette, labels, J = redrawn(histogram, *learnt_palettes(histogram, [4]))
    errors = pixels.astype(float) - palette[labels[histogram.pools]]
    assert pytest.approx(np.sum(errors**2) / 2000) == J


def test_sizes_and_even_palettes():
    assert size_in_bits(128 * 128, 16) == 128 * 128 * 4 + 16 * 24
    assert even_palette(1).tolist() == [[128, 64, 128], [128, 192, 128]]


def test_half_steps_take_turns_and_a_run_cut_short_says_so():
    X, start = np.array([[-6.0], [-4], [4], [6]]), np.array([[-6.0], [-4]])
    steps, finished = half_steps(X, start, most_moves=9)
    assert [step.cost for step in steps[1:]] == pytest.approx([41, 14, 6, 1, 1])
    assert (finished, half_steps(X, start, most_moves=1)[1]) == (True, False)


def test_endings_run_from_the_worst_restart_to_the_best():
    X = Scaler().fit_transform(blobs())
    model = KMeans(k=7, start="examples", restarts=20, tol=0).fit(X)
    found = endings(X, model, 5)
    J = [ending.cost for ending in found.values()]
    assert pytest.approx(model.restart_costs_[list(found)]) == J == sorted(J, reverse=True)
    assert (J[0], J[-1]) == pytest.approx((model.restart_costs_.max(), model.cost_))


def test_a_stack_of_starts_keeps_the_best():
    model = KMeans(k=2, start=[[[0, 0], [0, 1]], [[0, 0], [9, 0]]]).fit([[0, 0], [0, 1], [9, 0], [9, 1]])
    assert (model.restart_costs_.tolist(), model.labels_.tolist()) == ([20.25, 0.25], [0, 0, 1, 1])
