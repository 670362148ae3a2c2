import tracemalloc
from dataclasses import replace
from functools import wraps

import numpy as np
import pytest

from dashboard.lesson import staging, trials
from dashboard.sources.digits import shuffled
from mlalgos import InputError
from mlalgos.handwriting import as_inputs
from mlalgos.network import NeuralNetwork
from tests.lessons.helpers import LESSONS, at_frame, open_page, settled, trial_of, visit_of
from tests.lessons.pen import PLACES, written

SLUG = "digit_recognition"
LESSON = LESSONS[SLUG]


def drawn(digit, place):
    return [np.round(stroke).ravel().tolist() for stroke in written(digit, *place)]


@pytest.mark.parametrize("seed", range(3))
def test_it_reads_96_percent_of_digits_that_it_has_never_seen(seed):
    net, data = trial_of(SLUG, seed=seed).result.net, shuffled(seed).table
    assert np.mean(net.read[-1] == net.truth) == net.accuracy[-1] >= 0.96
    learnt_from = {image.tobytes() for image in data["images"][: LESSON.defaults["examples"]]}
    assert not learnt_from & {image.tobytes() for image in net.images}
    assert np.bincount(net.truth).tolist() == [100] * 10


def test_there_is_an_output_for_each_digit_and_the_film_runs_from_the_start_to_the_end():
    trial = trial_of(SLUG)
    assert [T.shape for T in trial.result.net.replay.weights()] == [(100, 401), (10, 101)]
    assert LESSON.scene(trial).film.values[[0, 1, -1]].tolist() == [0, 1, 32]
    assert trial.result.net.accuracy[0] < 0.2


@pytest.mark.parametrize("place", PLACES)
def test_every_digit_is_read_at_any_size_and_place(place):
    read = [trial_of(SLUG, strokes=drawn(digit, PLACES[place])).result.h[-1].argmax() for digit in range(10)]
    assert read == list(range(10))


def test_without_centring_most_digits_in_a_corner_are_misread():
    for corner in [(20, 22), (80, 22), (20, 78), (80, 78)]:
        read = [trial_of(SLUG, strokes=drawn(k, (28, *corner)), centre=False).result.h[-1].argmax() for k in range(10)]
        assert np.sum(read == np.arange(10)) <= 3


def test_longer_training_helps_two_hidden_units_but_leaves_them_behind_none():
    X, y = as_inputs(shuffled(0).table["images"], 20, black=255), shuffled(0).table["digits"]
    models = (NeuralNetwork(hidden=hidden, activation="relu", lam=1, n_steps=600) for hidden in (2, ()))
    two, none = (model.fit(X[:1000], y[:1000]).score(X[-1000:], y[-1000:]) for model in models)
    brief = trial_of(SLUG, hidden=2, examples=1000, shifts=False)
    assert brief.result.net.accuracy[-1] < two < none - 0.1
    assert "try more hidden units" in at_frame(LESSON.scene(brief).outcome, -1)


@pytest.mark.parametrize(("hidden", "examples", "shifts"), [(2, 1000, False), (100, 4000, True)])
def test_training_leaves_most_relu_units_alive(hidden, examples, shifts):
    net = trial_of(SLUG, hidden=hidden, examples=examples, shifts=shifts).result.net
    _, a = net.replay.forward(as_inputs(net.images, 20, black=255))
    assert np.mean((a[1][-1] > 0).mean(axis=0) > 0.01) > 0.8


def test_the_confusion_matrix_and_the_mistakes_tell_the_same_story():
    trial = trial_of(SLUG, view="mistakes")
    matrix, mistakes = (at_frame(panel.traces[1]["text"], -1) for panel in LESSON.scene(trial).panels)
    counts = np.array([int(cell or 0) for cell in matrix]).reshape(10, 10)
    assert np.trace(counts) / counts.sum() == trial.result.net.accuracy[-1]
    assert mistakes
    for caption in mistakes:
        assert counts[int(caption[0]), int(caption[-1])] >= mistakes.count(caption)


def test_training_needs_little_memory():
    data, settings = shuffled(0).table, LESSON.preparing(LESSON.defaults)
    tracemalloc.start()
    LESSON.prepare(data, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 33e6


def test_only_the_settings_of_training_make_it_train_again():
    trainings = []

    @wraps(LESSON.prepare)
    def counted(*arguments, **settings):
        trainings.append(settings["lam"])
        return LESSON.prepare(*arguments, **settings)

    lesson = replace(LESSON, prepare=counted)
    for changes in [{}, {"strokes": [[1, 2]]}, {"view": "units"}, {"centre": False}, {"lam": 3}, {}]:
        trials.trial(lesson, settled(lesson, {"seed": 77, "examples": 100, "hidden": 2, **changes}))
    assert trainings == [0.1, 3]


def test_training_that_explains_itself_shows_its_explanation():
    def refuse(data):
        raise InputError("Not these digits.")

    assert trials.run(replace(LESSON, prepare=refuse), LESSON.defaults).scene.outcome == "Not these digits."


@pytest.mark.parametrize(
    "strokes",
    [None, "12", [[1]], [[]], [[1, 101]], [[-1, 5]], [["x", 5]], [[[1], [2]]], [[1, 2]] * 21, [[1, 2] * 401]],
    ids=lambda strokes: str(strokes)[:16],
)
def test_a_senseless_or_oversized_drawing_changes_nothing(strokes):
    visit = visit_of(open_page(LESSON), LESSON)
    action = {"view": staging.view_name(visit), "kind": "pad"}
    staging.carry_out(
        visit, [{**action, "number": 1, "strokes": [[3, 4]]}, {**action, "number": 2, "strokes": strokes}]
    )
    assert visit.settings["strokes"] == ((3, 4),)
