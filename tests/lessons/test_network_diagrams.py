"""The claims of lessons 4.1 to 4.3 that no experiment covers, and the diagram that they share."""

from math import inf

import numpy as np
import pytest

from dashboard.charts.network import NEGATIVE, POSITIVE, Diagram, weight_names
from dashboard.lesson import trials
from mlalgos import backprop
from mlalgos.gradient_check import two_sided
from mlalgos.logistic import LogisticRegression
from mlalgos.network_studies import distinct_units
from tests.lessons.helpers import LESSONS, at_frame, open_page, rerun, settled, trial_of, visit_of

PLAYGROUND = LESSONS["network_playground"]
NOISY = PLAYGROUND.experiments[1].settings


def scene_of(slug, **changes):
    return trials.run(LESSONS[slug], settled(LESSONS[slug], changes)).scene


def test_each_edge_joins_the_right_units_and_shows_its_sign_and_size():
    diagram = Diagram([2, 1])
    thin, thick, bias = sorted(
        diagram.edges([np.array([[[-9.0, 0.01, 3]]])], large=4), key=lambda t: t["line"]["width"]
    )
    starts = [diagram.units[0][0], diagram.units[0][1], diagram.biases[0]]
    for edge, start, colour in zip([thin, thick, bias], starts, [POSITIVE, POSITIVE, NEGATIVE], strict=True):
        assert edge["y"][:2] == pytest.approx([start.imag, diagram.units[1][0].imag], abs=1)
        assert edge["line"]["color"].startswith(colour)
    assert weight_names([2, 1]) == ["Θ⁽¹⁾₁₀", "Θ⁽¹⁾₁₁", "Θ⁽¹⁾₁₂"]


def test_each_map_lies_on_its_own_unit_the_right_way_up():
    diagram, values = Diagram([2, 1]), np.zeros((1, 16, 2))
    values[0, -4:, 0] = 1  # the top row of the first unit's map
    image = diagram.maps(0, values)
    (row,) = np.flatnonzero((image["z"] == 255).any(axis=1))
    assert image["y"][row] == pytest.approx(diagram.units[0][0].imag + 0.75 * diagram.radius)


@pytest.mark.parametrize(("gate", "truth"), [("and", "0001"), ("or", "0111"), ("not", "1100"), ("xnor", "1001")])
@pytest.mark.parametrize("learn", [False, True])
def test_the_gates_work(gate, truth, learn):
    h = trial_of("forward_propagation", gate=gate, learn=learn).result.h
    assert h == pytest.approx(list(map(int, truth)), abs=0.02)


def test_one_unit_is_logistic_regression():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    model = LogisticRegression().fit(X, [0, 1, 1, 1])
    h = trial_of("forward_propagation", gate="or", theta_or=[model.theta_]).result.h
    assert h == pytest.approx(model.predict_proba(X)[:, 1])


def test_a_small_image_has_three_million_products():
    assert trial_of("forward_propagation").result.image(50)["quadratic features"] == 3_126_250


def test_typing_a_weight_changes_that_weight():
    lesson = LESSONS["forward_propagation"]
    app = open_page(lesson)
    app.get_by_key("forward_propagation.theta1.1.0").set_value(-5.0)
    assert visit_of(rerun(app), lesson).settings["theta1"] == ((-30, 20, 20), (-5, -20, -20))


@pytest.mark.parametrize("hidden", ["2", "3", "2_2"])
def test_the_bars_fill_in_backwards_to_the_example_s_true_gradient(hidden):
    trial = trial_of("backpropagation", hidden=hidden, example=7)
    r, y = trial.result, trial.data.table.to_numpy()[[6], 2:]
    measured = two_sided(
        lambda theta: backprop.cost(backprop.roll(theta, r.sizes), r.a[0][None], y), backprop.unroll(r.Theta)
    )
    bars = scene_of("backpropagation", hidden=hidden, example=7).panels[1].traces[0]["x"].values
    assert bars[-1] == pytest.approx(measured, abs=1e-8)
    assert (bars[:, -1] != 0).argmax() < (bars[:, 0] != 0).argmax()


@pytest.mark.parametrize(("way", "power"), [("one-sided", 1), ("two-sided", 2)])
def test_differences_err_by_a_power_of_epsilon_until_round_off(way, power):
    errors = trial_of("backpropagation", view="check").result.differences(way)
    assert np.log10(errors[-3] / errors[-4]) == pytest.approx(power, abs=0.05)
    assert errors[0] > 100 * errors.min()


@pytest.mark.parametrize("start", ["zero", "equal"])
@pytest.mark.parametrize("hidden", ["2", "3", "2_2"])
def test_equal_weights_move_but_stay_equal(start, hidden):
    net = trial_of("backpropagation", view="train", start=start, hidden=hidden).result.net
    assert {distinct_units(Theta) for frames in net.Theta for Theta in frames} == {1}
    assert net.J[-1] < net.J[0]


def test_the_playground_s_units_learn_features_of_their_own():
    r = trial_of("network_playground").result
    assert distinct_units(r.net.weights()[0]) == 4
    assert r.accuracy["test"][0] < 0.75 < 0.95 < r.accuracy["test"][-1]


def test_the_penalty_cures_over_fitting():
    def test_cost(lam, seed):
        return trial_of("network_playground", **NOISY, lam=lam, seed=seed).result.cost["test"][-1]

    assert sum(test_cost(1, seed) < 0.7 * test_cost(0, seed) for seed in range(10)) >= 9


def test_training_for_longer_continues_the_same_run():
    short, long = (trial_of("network_playground", epochs=epochs).result.J for epochs in (100, 200))
    assert np.array_equal(long[:101], short)


def test_the_start_is_kept_until_another_is_chosen():
    usual, faster, other = (
        trial_of("network_playground", **changes).result.net.weights(0)[0]
        for changes in ({}, {"alpha": 0.3, "batch": "10"}, {"start": 2})
    )
    assert np.array_equal(usual, faster)
    assert not np.allclose(usual, other)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "it fits"),
        ({"data": "penguins"}, "it fits"),
        ({"hidden": (1,), "epochs": 500}, "It under-fits"),
        (NOISY, "over-fits"),
        ({"epochs": 10}, "still learning"),
        ({"alpha": 0.001}, "raise α"),
        ({"alpha": 0.01}, "raise α"),
        ({"lam": 30}, "Lower λ"),
        ({"activation": "sigmoid"}, "plateau"),
        (PLAYGROUND.experiments[0].settings, "It under-fits"),
        ({"alpha": 30}, "Lower α"),
        ({"alpha": 10, "lam": 100}, "λ = 100"),
        ({"data": "draw", "points": [(-1, (2, 2, 0)), (-2, (7, 7, 3))]}, "untested"),
        ({"hidden": (), "batch": "1", "alpha": 0.3, "epochs": 5000}, "stops at 10,000 updates"),
    ],
)
def test_the_outcome_names_what_happened(changes, words):
    assert words in at_frame(scene_of("network_playground", **changes).outcome, 0)


def test_the_advice_names_only_what_can_be_changed():
    outcome = scene_of("network_playground", data="spiral", alpha=3, epochs=200).outcome
    assert "has not settled" in outcome
    assert "batches" not in outcome


RARE = [(-i - 1, (i % 7 + 1, i // 7 + 1, int(i in (17, 24)))) for i in range(42)]


@pytest.mark.parametrize(
    "changes",
    [{"noise": 40, "hidden": ()}, {"noise": 40, "hidden": (1,)}, {"data": "draw", "points": RARE, "lam": 3}],
)
def test_guessing_is_not_called_a_fit(changes):
    assert scene_of("network_playground", **changes).tone == "warn"


def test_one_example_left_over_does_not_jolt_the_cost():
    r = trial_of("network_playground", noise=20, batch="50", alpha=0.3).result
    assert np.sum(~r.test) == 201
    assert np.diff(r.J).max() < 0.04


def test_hidden_controls_leave_the_maths_alone():
    maths = LESSONS["backpropagation"].maths
    usual, after_checking = (
        maths(trial_of("backpropagation", view="train", **changes)) for changes in ({}, {"bug": True, "lam": 100})
    )
    assert usual == after_checking
    assert "λ = 0." in usual[2].symbols


def test_a_check_at_zero_weights_is_not_trusted():
    scene = scene_of("backpropagation", view="check", start="zero")
    assert scene.tone == "warn"
    assert "even the bug would pass" in scene.outcome
    assert trial_of("backpropagation", view="check", start="zero", bug=True).result.differences().min() < 1e-7


def test_noise_changes_its_share_of_the_labels_and_nothing_else():
    clean, noisy = (
        trial_of("network_playground", data="blobs4", rows=inf, noise=n, epochs=10).data.table for n in (0, 20)
    )
    assert (clean != noisy).mean().tolist() == pytest.approx([0, 0, 0.2], abs=0.03)


def test_the_usual_film_is_small():
    assert len(trials.run(PLAYGROUND, PLAYGROUND.defaults).encoded) < 160_000


def test_the_compact_controls_change_their_settings():
    app = open_page(PLAYGROUND)
    for key, value in [("hidden.2", 2), ("hidden.0", 0), ("inputs", ["x1x2", "x1"]), ("inputs", []), ("noise", 10)]:
        app.get_by_key(f"network_playground.{key}").set_value(value)
        app = rerun(app)
    next(button for button in app.button if button.label == "Train for longer").click()
    changed = {"hidden": (3, 2), "inputs": ("x1", "x1x2"), "noise": 10, "epochs": 200}
    assert visit_of(rerun(app), PLAYGROUND).settings == {**PLAYGROUND.defaults, **changed}


def test_the_arithmetic_uses_the_numbers_on_the_diagram():
    x1 = trial_of("backpropagation", hidden="3", example=40).result.a[0][0]
    assert x1 < -1
    assert f"(−{-x1:.3f})" in scene_of("backpropagation", hidden="3", example=40).working.values[-1]
