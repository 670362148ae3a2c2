from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_wine, make_blobs, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from mlalgos import ConvergenceWarning, Scaler, backprop
from mlalgos.gradient_check import one_sided, relative_difference, two_sided
from mlalgos.network import NeuralNetwork
from mlalgos.stochastic import adam, mini_batches

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")

X, y = make_moons(120, noise=0.15, random_state=0)
XNOR = [[[-30, 20, 20], [10, -20, -20]], [[-10, 20, 20]]]
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_one_example_worked_by_hand():
    Theta = [np.array([[-2.0, 1.0]]), np.array([[-2.0, 4.0]])]
    x, Y = np.array([[2.0]]), np.array([[1.0]])
    z, a = backprop.forward(Theta, x)
    assert [z[1].item(), a[1].item(), z[2].item(), a[2].item()] == [0, 0.5, 0, 0.5]
    delta = backprop.backward(Theta, a, Y)
    assert [d.item() for d in delta] == [-0.5 * 4 * 0.25, -0.5]
    assert backprop.unroll(backprop.gradients(Theta, a, delta, lam=3)).tolist() == [-0.5, -1 + 3, -0.5, -0.25 + 12]
    assert backprop.cost(Theta, x, Y, lam=3) == pytest.approx(np.log(2) + 3 / 2 * 17)


@given(
    sizes=st.lists(st.integers(1, 4), min_size=2, max_size=5),
    name=st.sampled_from(list(backprop.ACTIVATIONS)),
    lam=st.floats(0.1, 5),
    seed=st.integers(0, 1000),
)
def test_backpropagation_matches_finite_differences(sizes, name, lam, seed):
    rng, activation = np.random.default_rng(seed), backprop.ACTIVATIONS[name]
    examples, Y = rng.normal(size=(6, sizes[0])), rng.integers(2, size=(6, sizes[-1]))
    theta = backprop.unroll(backprop.random_start(sizes, rng))

    def J(theta):
        return backprop.cost(backprop.roll(theta, sizes), examples, Y, lam, activation)

    cost, gradient = backprop.cost_and_gradient(theta, sizes, examples, Y, lam, activation)
    assert cost == J(theta)
    assert relative_difference(two_sided(J, theta, 1e-6), gradient) < 1e-7


def test_two_sided_differences_err_by_epsilon_squared_and_one_sided_by_epsilon():
    def cube(theta):
        return theta[0] ** 3

    assert two_sided(cube, np.array([1]), 0.1) == pytest.approx([3 + 0.1**2])
    assert one_sided(cube, np.array([1]), 0.1) == pytest.approx([3 + 3 * 0.1 + 0.1**2])
    assert relative_difference(np.zeros(2), np.zeros(2)) == 0


def test_the_cost_of_a_confident_output_is_exact():
    z = np.array([[40.0]])
    assert backprop.cross_entropy(z, np.ones((1, 1))) == pytest.approx(4.25e-18, rel=1e-3, abs=0)
    assert backprop.cross_entropy(z, np.zeros((1, 1))) == 40


def test_weights_set_by_hand_compute_xnor():
    model = NeuralNetwork(hidden=2, activation="sigmoid", start=XNOR, n_steps=0).fit(CORNERS, [1, 0, 0, 1])
    assert model.predict(CORNERS).tolist() == [1, 0, 0, 1]
    assert model.activations(CORNERS)[1].round().tolist() == [[0, 1], [0, 0], [0, 0], [1, 0]]


def test_no_hidden_layer_is_logistic_regression():
    ours = NeuralNetwork(hidden=(), lam=2, tol=1e-9).fit(X, y)
    theirs = LogisticRegression(alpha=2, tol=1e-10).fit(X, y)
    assert ours.status_ == "converged"
    assert ours.theta_ == pytest.approx(np.append(theirs.intercept_, theirs.coef_), abs=1e-5)


@pytest.mark.parametrize(("ours", "theirs"), [("sigmoid", "logistic"), ("tanh", "tanh"), ("relu", "relu")])
@pytest.mark.parametrize(("solver", "named"), [("gd", "sgd"), ("adam", "adam")])
def test_steps_match_scikit_learn_from_the_same_start(ours, theirs, solver, named):
    peer = MLPClassifier((4, 3), theirs, solver=named, alpha=0.5, batch_size=len(X), momentum=0, random_state=0)
    peer.set_params(learning_rate_init=0.05).partial_fit(X, y, classes=[0, 1])

    def weights():
        return [np.column_stack([b, W.T]) for W, b in zip(peer.coefs_, peer.intercepts_, strict=True)]

    del peer._optimizer  # so that its running means start where ours do
    model = NeuralNetwork(hidden=(4, 3), activation=ours, lam=0.5, solver=solver, learning_rate=0.05, n_steps=10)
    model.set_params(start=weights()).fit(X, y)
    for _ in range(10):
        peer.partial_fit(X, y)
    assert model.theta_ == pytest.approx(backprop.unroll(weights()), abs=1e-8)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X))


SOLVERS = [
    {"solver": "lbfgs"},
    {"solver": "gd", "learning_rate": 2},
    {"solver": "gd", "batch_size": 16},
    {"solver": "adam", "learning_rate": 0.05},
    {"solver": "adam", "batch_size": 50, "learning_rate": 0.05},
]


@pytest.mark.parametrize("settings", SOLVERS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_every_solver_learns_a_curved_boundary_and_can_be_rewound(settings, dtype):
    model = NeuralNetwork(hidden=8, lam=0.01, n_steps=300, dtype=dtype, **settings).fit(X, y)
    assert model.score(X, y) > 0.97
    assert model.theta_.dtype == dtype
    assert model.cost_ == pytest.approx(model.error(X, y) + backprop.penalty(model.weights_, 0.01, len(X)), rel=1e-5)
    fresh = clone(model).set_params(n_steps=7).fit(X, y)
    assert np.array_equal(model.at(7).theta_, fresh.theta_)
    assert model.at(7).status_ == fresh.status_ == "unconverged"


def test_small_steps_through_mini_batches_add_up_to_full_steps():
    settings = {"hidden": 3, "lam": 50, "solver": "gd", "n_steps": 1}
    whole = NeuralNetwork(learning_rate=4e-5, **settings).fit(X, y)
    parts = NeuralNetwork(learning_rate=1e-5, batch_size=30, **settings).fit(X, y)
    start = whole.at(0).theta_
    assert relative_difference(whole.theta_ - start, parts.theta_ - start) < 1e-3


def test_many_examples_taken_in_blocks_give_the_same_cost_and_gradient():
    points, labels = make_moons(2345, random_state=0)
    model = NeuralNetwork(hidden=3, lam=40, n_steps=0).fit(points, labels)
    J, gradient = backprop.cost_and_gradient(model.theta_, (2, 3, 1), points, labels[:, None], 40, backprop.TANH)
    assert model.cost_ == pytest.approx(J)
    assert model.history_.gradient[0] == pytest.approx(gradient)


def test_each_pass_deals_every_example_once_in_a_new_order():
    batches = list(islice(mini_batches(10, 4, np.random.default_rng(0)), 6))
    first, second = np.concatenate(batches[:3]).tolist(), np.concatenate(batches[3:]).tolist()
    assert sorted(first) == sorted(second) == list(range(10))
    assert first != second


def test_adams_first_step_is_alpha_long_however_steep_the_slope():
    slopes = np.array([1e3, -0.1])
    _, first = islice(adam(lambda theta: (slopes @ theta, slopes), np.zeros(2), alpha=0.5), 2)
    assert first.theta == pytest.approx([-0.5, 0.5], rel=1e-4)


def test_a_batch_larger_than_the_data_is_all_of_it():
    whole, large = (NeuralNetwork(solver="adam", n_steps=5, batch_size=size).fit(X, y) for size in (None, 999))
    assert np.array_equal(whole.theta_, large.theta_)


def test_units_that_start_at_zero_stay_alike():
    model = NeuralNetwork(hidden=3, activation="sigmoid", solver="gd", start="zero", n_steps=100).fit(X[9:], y[9:])
    rows = model.weights_[0]
    assert np.abs(rows).max() > 0.01
    assert rows == pytest.approx(np.tile(rows[0], (3, 1)))


def test_a_watcher_is_told_of_every_step():
    told = []
    history = NeuralNetwork(n_steps=4, watch=lambda *news: told.append(news)).fit(X, y).history_
    assert told == list(zip(range(5), history.cost, strict=True))


def test_augmenting_changes_what_is_learnt_from_but_not_what_is_measured():
    settings = {"solver": "adam", "batch_size": 40, "n_steps": 3, "lam": 0}
    mirrored = NeuralNetwork(augment=lambda batch, rng: -batch, **settings).fit(X, y)
    assert np.array_equal(mirrored.theta_, NeuralNetwork(**settings).fit(-X, y).theta_)
    assert mirrored.cost_ == pytest.approx(mirrored.error(X, y))


def test_the_seed_decides_the_run():
    a, b, c = (NeuralNetwork(solver="adam", batch_size=9, n_steps=3, seed=s).fit(X, y).theta_ for s in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.allclose(a, c)


def test_more_than_two_classes_get_an_output_each():
    points, codes = make_blobs(90, centers=[[0, 3], [3, 0], [-3, 0]], cluster_std=0.5, random_state=0)
    labels = np.array(["c", "a", "b"])[codes]
    model = NeuralNetwork(hidden=4).fit(points, labels)
    assert [T.shape for T in model.weights_] == [(4, 3), (3, 5)]
    assert model.predict(points).tolist() == labels.tolist()
    h = model.activations(points)[-1]
    assert model.predict_proba(points) == pytest.approx(h / h.sum(axis=1, keepdims=True))
    assert model.predict_proba(points[0]) == pytest.approx(model.predict_proba(points)[:1])


@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), ("no", "yes"), (False, True)])
def test_any_two_labels_give_the_same_network(labels):
    named = NeuralNetwork(n_steps=5).fit(X, np.array(labels)[y].reshape(-1, 1))
    plain = NeuralNetwork(n_steps=5).fit(X, y)
    assert named.predict(X).tolist() == np.array(labels)[plain.predict(X)].tolist()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"learning_rate": 100}, "overshoot"),
        ({"learning_rate": 1e300}, "overshoot"),
        ({"learning_rate": 0.3, "lam": 1000}, "λ = 1000 makes J too steep"),
    ],
)
def test_divergence_is_reported_with_advice(settings, advice):
    with pytest.warns(ConvergenceWarning, match=f"diverged.*{advice}"):
        model = NeuralNetwork(solver="gd", n_steps=50, **settings).fit(X, y)
    assert model.status_ == "diverged"
    assert np.isfinite(model.history_.cost).all()


def test_the_wobble_of_mini_batches_is_not_divergence():
    model = NeuralNetwork(hidden=4, solver="gd", batch_size=5, n_steps=60).fit(X, y)
    assert (np.diff(model.history_.cost) > 0).any()
    assert {model.at(t).status_ for t in range(1, 61)} == {"unconverged"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hidden": (3, 0)}, "hidden"),
        ({"hidden": 2.5}, "hidden"),
        ({"hidden": "many"}, "hidden"),
        ({"activation": "step"}, "activation"),
        ({"lam": -1}, "lam"),
        ({"solver": "adam", "batch_size": 0}, "batch_size"),
        ({"solver": "gd", "learning_rate": 0}, "learning_rate"),
        ({"batch_size": 10}, "L-BFGS needs every example"),
        ({"solver": "gd", "augment": lambda batch, rng: batch}, "augment needs mini-batches"),
        ({"start": XNOR}, "shapes"),
        ({"start": "ones"}, "start"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        NeuralNetwork(**settings).fit(X, y)


def test_bad_data_is_named():
    for attempt, message in [
        (lambda: NeuralNetwork().predict(X), "call fit"),
        (lambda: NeuralNetwork().fit(X, y[1:]), "rows"),
        (lambda: NeuralNetwork().fit(X * np.nan, y), "NaN"),
        (lambda: NeuralNetwork().fit(X, y * 0), "at least two"),
        (lambda: NeuralNetwork(n_steps=1).fit(X, y).error(X, y + 1), "did not see"),
    ]:
        with pytest.raises(ValueError, match=message):
            attempt()


def test_it_works_in_a_grid_search():
    pipeline = make_pipeline(Scaler(), NeuralNetwork(hidden=5, n_steps=40))
    search = GridSearchCV(pipeline, {"neuralnetwork__lam": [1e4, 1]}, cv=3).fit(*load_wine(return_X_y=True))
    assert search.best_params_ == {"neuralnetwork__lam": 1}
    assert search.best_score_ > 0.95


@pytest.fixture(scope="module")
def course_digits(answers):
    """The course's digits, their labels from 1 to 10, and its trained weights."""
    digits, weights = (np.load(answers / "course" / f"ex3_{name}.npz") for name in ("digits", "weights"))
    small = digits["resize"] @ (digits["images"] / 255) @ digits["resize"].T
    return (
        small.transpose(0, 2, 1).reshape(-1, 400),
        np.where(digits["digit"] == 0, 10, digits["digit"]),
        [weights["Theta1"], weights["Theta2"]],
    )


def test_exercises_3_and_4_with_the_given_weights(course_digits, published):
    pixels, digit, Theta = course_digits
    found = {"ex4.sigmoid_grad_zero": backprop.SIGMOID.slope(backprop.SIGMOID.g(np.zeros(1))).item()}
    for lam in (0, 1, 3):
        model = NeuralNetwork(hidden=25, activation="sigmoid", lam=lam, start=Theta, n_steps=0).fit(pixels, digit)
        found |= {f"ex4.cost_l{lam}": model.cost_, "ex3.nn_accuracy": 100 * model.score(pixels, digit)}
    for name, value in found.items():
        assert value == published(name), name


def test_exercise_4_training(course_digits, published):
    pixels, digit, _ = course_digits
    model = NeuralNetwork(hidden=25, activation="sigmoid", lam=1, n_steps=50).fit(pixels, digit)
    accuracy = published("ex4.train_accuracy")
    assert 100 * model.score(pixels, digit) >= accuracy.expected - accuracy.tolerance
