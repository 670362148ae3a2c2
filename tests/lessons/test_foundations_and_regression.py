"""The claims and hand-worked numbers that no experiment covers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

import mlalgos
from dashboard.lesson import trials
from dashboard.text import weighted_sum
from tests.lessons.helpers import LESSONS, at_frame, settled, trial_of


def says(slug, frame=10**6, **changes):
    scene = trials.run(LESSONS[slug], settled(LESSONS[slug], changes)).scene
    return " ".join(at_frame([scene.outcome, scene.working], frame))


def test_brackets_can_move_in_a_product_of_three():
    r = trial_of("linear_algebra", operation="ABC", a="1 2 3; 4 5 6", b="1 0; 2 1; 0 3", third="2; 7").result
    assert_array_equal(r.result, [[87], [189]])
    assert_array_equal(r.other, r.result)


def test_one_product_predicts_every_example():
    r = trial_of("linear_algebra", operation="predict", x="1 1; 1 2; 1 3", theta="10; 100").result
    assert_array_equal(r.result.ravel(), [110, 210, 310])
    assert "1 × 10 + 2 × 100 = 210" in says("linear_algebra", 1, operation="predict", x="1 1; 1 2", theta="10; 100")


@pytest.mark.parametrize(
    ("changes", "shapes"),
    [
        ({"operation": "add", "b": "1 2 3"}, "2×2 and 1×3"),
        ({"operation": "ABC", "b": "1 2 3"}, "2×2 times 1×3"),
        ({"operation": "ABC", "third": "1 2 3"}, "2×2 times 1×3"),
        ({"operation": "inverse", "a": "1 2 3"}, "1×3 matrix has no inverse"),
    ],
)
def test_an_impossible_operation_is_explained_with_its_shapes(changes, shapes):
    assert shapes in says("linear_algebra", **changes)


@pytest.mark.parametrize("typed", ["1 0.5; -3 4", "[1, 1/2; −3, 4]", "[[1, 0.5], [-3, 4]]", "1,0.5;-3,4;"])
def test_a_matrix_can_be_typed_in_the_usual_ways(typed):
    assert LESSONS["linear_algebra"].every_control["a"].check(typed) == ((1, 0.5), (-3, 4))


@pytest.mark.parametrize(
    ("typed", "cause"), [("1 2; 3", "equally long"), ("1 x", "not a number"), ("1,5 2", "a point"), ("", "from 1 to 5")]
)
def test_a_mistyped_matrix_is_explained(typed, cause):
    with pytest.raises(ValueError, match=cause):
        LESSONS["linear_algebra"].every_control["a"].check(typed)


def test_the_cost_of_three_points_by_hand():
    r = trial_of("cost_function", data="three", centred=False, theta=(0, 0.5)).result
    assert pytest.approx((0.25 + 1 + 2.25) / 6) == r.J


def test_a_chosen_line_stays_put_when_the_units_of_x_change():
    first = trial_of("cost_function").result
    theta = (190, 170, first.origin, first.unit)
    here, moved = (trial_of("cost_function", theta=theta, centred=centred).result for centred in (True, False))
    assert here.origin != moved.origin
    assert_allclose(here.X @ here.theta, moved.X @ moved.theta)


@pytest.mark.parametrize("slug", ["cost_function", "polynomial_regression"])
def test_a_perfect_fit_reads_as_zero_and_not_as_round_off(slug):
    extra = {"best": True, "rows": 2} if slug == "cost_function" else {"data": "three", "n_steps": 1}
    assert "is 0," in says(slug, **extra)
    assert "×10⁻" not in says(slug, **extra)


def test_the_first_step_on_three_points_by_hand():
    history = trial_of("gradient_descent", data="three", alpha=0.1).result.history
    assert_allclose(history.theta[1], [0.2, 0.4667], atol=5e-5)


@pytest.mark.parametrize("seed", range(10))
def test_a_small_alpha_crawls_where_the_default_finds_the_least_squares_line(seed):
    trial = trial_of("gradient_descent", seed=seed)
    r, (x, y) = trial.result, trial.data.table.to_numpy().T
    best = LinearRegression().fit((x[:, None] - r.origin) / r.unit, y)
    assert r.history.status == "converged"
    assert_allclose(r.history.theta[-1], [best.intercept_, *best.coef_], atol=1.5)
    assert "crawls" in says("gradient_descent", seed=seed, alpha=0.001)


def test_the_wrong_update_takes_another_path():
    right, wrong = (trial_of("gradient_descent", slip=slip).result.history.theta[1] for slip in (False, True))
    assert right[0] == wrong[0]
    assert right[1] > 1.2 * wrong[1]


@pytest.mark.parametrize("method", ["range", "std"])
def test_scaling_cuts_the_steps_more_than_tenfold_in_real_runs(method):
    attempts = trial_of("feature_scaling").result.attempts
    target = 1.01 * attempts["std"].bowl.lowest
    taken = np.argmax(attempts[method].model.history_.cost <= target)
    assert taken == attempts[method].needed
    trial = trial_of("feature_scaling")
    X, y = trial.data.table.iloc[:, :-1], trial.data.table.iloc[:, -1]
    assert mlalgos.LinearRegression(solver="gd", n_steps=int(20 * taken)).fit(X, y).cost_ > target


def test_the_pseudo_inverse_fits_too_few_examples_exactly():
    assert "singular, with rank 3 of 4" in says("normal_equation", rows=3)
    assert trial_of("normal_equation", rows=3).result.solved.cost_ < 1e-15


def test_a_descent_that_starts_at_the_bottom_says_so():
    assert "starts at the bottom" in says("gradient_descent", data="three", start=(0, 1))


@pytest.mark.parametrize("alpha", [1, 2, 3])
def test_a_run_trapped_between_two_slopes_is_not_said_to_diverge(alpha):
    for drop in (-2.0, -1.0, 0.5, 1.5):
        settings = {"curve": "valleys", "alpha": alpha, "drop": drop, "compare": False}
        J = trial_of("gradient_descent", **settings).result.history.cost
        assert ("diverges" in says("gradient_descent", **settings)) == (J[-1] > 100 * J[0])


def test_a_lambda_lost_in_round_off_is_not_told_to_be_above_zero():
    columns = ("Lot area (ft²)", "Price ($1000s)")
    words = says("normal_equation", columns=columns, rows=np.inf, redundant=True, scaled=False, lam=0.01)
    assert "Try a larger λ" in words


def test_an_inverse_is_written_without_round_off():
    r = trial_of("linear_algebra", operation="inverse", a="0.3 0 0; 0.7 0.1 0; 3 7 0.9").result
    assert_array_equal(np.triu(r.right[1], 1), 0)
    assert_array_equal(r.result != 0, np.eye(3))
    assert trial_of("linear_algebra", a="0.1 0.3", b="3; -1").result.result == 0


@pytest.mark.parametrize(
    ("changes", "names"), [({"kind": "roots"}, ["x", "× √x", "× ³√x"]), ({"kind": "powers"}, ["x", "x²", "x³"])]
)
def test_the_written_polynomial_is_the_least_squares_fit_to_the_named_features(changes, names):
    x, y = trial_of("polynomial_regression", **changes).data.table.to_numpy().T
    features = {"x": x, "× √x": np.sqrt(x), "× ³√x": np.cbrt(x), "x²": x**2, "x³": x**3}
    best = LinearRegression(tol=1e-15).fit(np.column_stack([features[name] for name in names]), y)
    assert says("polynomial_regression", 2, **changes).endswith(weighted_sum([best.intercept_, *best.coef_], names))
