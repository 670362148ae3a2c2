from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from mlalgos import ConvergenceWarning, InputError, Scaler, kernels, smo
from mlalgos.margin import margin
from mlalgos.svm import SVM

pytestmark = pytest.mark.filterwarnings("error::mlalgos.ConvergenceWarning")
either_solver = pytest.mark.parametrize("solver", ["interior", "smo"])


def noisy(m=80, n=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    y = X[:, 0] + X[:, -1] ** 2 + 0.5 * rng.normal(size=m) > 1
    y[:2] = True, False
    return X, y


def libsvm(K, y, C, tol=1e-7):
    """The fitted oracle, and its dual objective."""
    theirs = SVC(kernel="precomputed", C=C, tol=tol).fit(K, y)
    a, rows = theirs.dual_coef_[0], theirs.support_
    return theirs, np.abs(a).sum() - a @ K[np.ix_(rows, rows)] @ a / 2


@either_solver
def test_three_points_by_hand(solver):
    model = SVM(C=10, solver=solver).fit([[1], [3], [7]], [0, 1, 1])
    assert model.theta_ == pytest.approx([-2, 1], abs=1e-6)
    assert model.alpha_ == pytest.approx([0.5, 0.5, 0], abs=1e-6)
    assert model.support_.tolist() == [0, 1]
    assert (model.cost_, margin(model.theta_)) == pytest.approx((0.5, 1))


@pytest.mark.parametrize("C", [0.1, 100])
@pytest.mark.parametrize("kernel", ["linear", "gaussian", "polynomial", "chi_square", "intersection"])
def test_it_reaches_libsvm_s_objective(kernel, C):
    X, y = noisy()
    X = np.abs(X)
    ours = SVM(kernel=kernel, C=C).fit(X, y)
    theirs, optimum = libsvm(ours.gram(X), y, C)
    assert ours.bound_ == pytest.approx(optimum, rel=1e-6)
    assert ours.cost_ == pytest.approx(optimum, rel=1e-3)
    z = theirs.decision_function(ours.gram(X))  # from K in single precision
    assert ours.decision_function(X) == pytest.approx(z, rel=0.005, abs=0.02)


@pytest.mark.parametrize("most_free", [1500, 20])
def test_it_does_so_past_one_working_set(monkeypatch, most_free):
    monkeypatch.setattr(smo, "MOST_FREE", most_free)
    X, y = noisy(1300, 5)
    ours = SVM(kernel="gaussian", C=10).fit(X, y)
    assert ours.bound_ == pytest.approx(libsvm(ours.gram(X), y, 10)[1], rel=1e-6)


@either_solver
def test_default_settings_reach_the_optimum_on_unscaled_data(solver):
    X, y = load_breast_cancer(return_X_y=True)
    ours = SVM(solver=solver).fit(X, y)
    theirs, signs = SVC(kernel="linear").fit(X - X.mean(axis=0), y), 2 * y - 1

    def cost(z, theta):
        return np.maximum(0, 1 - signs * z).sum() + np.sum(theta**2) / 2

    def dual(a, rows):
        return np.abs(a).sum() - np.sum((a @ (X - X.mean(axis=0))[rows]) ** 2) / 2

    # libsvm keeps K in single precision and stops short here, so it can only bracket the optimum.
    J, z = cost(ours.decision_function(X), ours.theta_[1:]), theirs.decision_function(X - X.mean(axis=0))
    assert dual(theirs.dual_coef_[0], theirs.support_) <= J <= cost(z, theirs.coef_)
    assert dual(ours.alpha_ * signs, slice(None)) == pytest.approx(J, rel=1e-4)
    assert np.mean(ours.predict(X) == (z > 0)) > 0.99


@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 8), st.sampled_from([0.01, 1, 1000]))
def test_the_two_solvers_agree_and_keep_the_constraints(seed, m, n, C):
    X, y = noisy(m, n, seed)
    X = X.round(1)  # so that some rows repeat
    interior, pairs = SVM(C=C).fit(X, y), SVM(C=C, solver="smo", tol=1e-8).fit(X, y)
    assert interior.cost_ == pytest.approx(pairs.bound_, rel=1e-6)
    assert 0 <= pairs.alpha_.min() <= pairs.alpha_.max() <= C
    assert pairs.alpha_ @ (2 * y - 1) == pytest.approx(0, abs=1e-9 * C)


@pytest.mark.parametrize("Cs", [[0.01, 0.3, 10, 1000], [100, 1, 1, 7]])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_a_path_gives_what_a_fit_at_each_c_does(kernel, Cs):
    X, y = noisy()
    classes, unfitted = y + (X[:, 1] > 0).astype(int), SVM(kernel=kernel)
    for C, model in zip(Cs, unfitted.path(X, classes, Cs), strict=True):
        alone = SVM(kernel=kernel, C=C).fit(X, classes)
        assert (model.C, model.bound_) == pytest.approx((C, alone.bound_), rel=1e-6)
        assert model.decision_function(X) == pytest.approx(alone.decision_function(X), abs=2e-3)
    assert not hasattr(unfitted, "history_")
    for bad in ([], [1, -1]):
        with pytest.raises(InputError, match="C"):
            unfitted.path(X, y, bad)


def test_a_surface_is_the_score_at_every_point_of_its_grid():
    X, y = noisy(40, 2)
    model, across, up = SVM(kernel="gaussian", sigma=0.6).fit(X, y), np.linspace(-2, 2, 5), np.linspace(-1, 3, 4)
    surface = model.theta_[0] + kernels.gaussian_surface(across, up, X, model.theta_[1:], 0.6)
    assert surface.ravel() == pytest.approx(model.decision_function([(a, b) for b in up for a in across]))


def test_c_is_one_over_lambda():
    X, y = noisy(30, 2)
    lam, A = 4, (2 * y - 1)[:, None] * np.column_stack([np.ones(30), X])
    found = minimize(  # over θ and each example's hinge cost
        lambda v: v[3:].mean() + lam / (2 * 30) * v[1:3] @ v[1:3],
        np.ones(33),
        bounds=[(None, None)] * 3 + [(0, None)] * 30,
        constraints={"type": "ineq", "fun": lambda v: A @ v[:3] + v[3:] - 1},
        tol=1e-12,
    )
    assert SVM(C=1 / lam).fit(X, y).theta_ == pytest.approx(found.x[:3], abs=1e-4)


def test_many_classes_are_one_vs_all():
    X, y = load_wine(return_X_y=True)
    X = Scaler().fit_transform(X)
    ours = SVM(kernel="gaussian", sigma=2).fit(X, y)
    theirs = OneVsRestClassifier(SVC(gamma=1 / 8, tol=1e-6)).fit(X, y)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-3)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


def test_theta_weighs_the_similarities_to_the_landmarks():
    X, y = noisy()
    model = SVM(kernel="gaussian").fit(X[:50], y[:50])
    assert model.theta_[0] + model.similarities(X) @ model.theta_[1:] == pytest.approx(model.decision_function(X))


def test_the_string_kernel_takes_texts():
    texts, y = ["win a prize", "free prize", "see you soon", "are you home", "ok"], [1, 1, 0, 0, 0]
    model = SVM(kernel="string", C=10).fit(pd.Series(texts), y)
    assert model.bound_ == pytest.approx(libsvm(kernels.string(texts, texts, 3), y, 10)[1])
    assert model.predict(["a free prize to win", "home soon"]).tolist() == [1, 0]
    with pytest.raises(InputError, match="one text"):
        model.predict([1.5])


def test_tanh_still_settles_although_it_is_no_kernel():
    X, y = noisy()
    assert SVM(kernel="tanh", C=10).fit(X, y).status_ == "converged"


@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), ("no", "yes"), (False, True)])
def test_any_labels_give_the_same_boundary_and_come_back(labels):
    X, y = noisy()
    model = SVM().fit(X, np.array(labels)[y.astype(int)][:, None])
    assert model.theta_ == pytest.approx(SVM().fit(X, y).theta_)
    assert set(model.predict(X)) == set(labels)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_a_row_alone_scores_as_in_a_batch_and_a_far_origin_changes_nothing(kernel):
    X, y = noisy()
    z = SVM(kernel=kernel).fit(X, y).decision_function(X)
    far = SVM(kernel=kernel).fit(X + 1.7e9, y)
    assert far.decision_function(X + 1.7e9) == pytest.approx(z, abs=1e-3)
    assert far.decision_function(X[5] + 1.7e9) == pytest.approx(z[5:6], abs=1e-3)


def test_features_near_1e5_finish_or_stop_and_say_so():
    X, y = noisy()
    twins = np.column_stack([X, X[:, 0], np.ones(len(X))]) * 1e5
    assert SVM().fit(twins, y).predict(twins).tolist() == SVM(C=1e6).fit(X, y).predict(X).tolist()
    assert SVM(kernel="gaussian").fit(X * 1e5, y).status_ == "converged"
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        assert SVM(kernel="polynomial").fit(X * 1e5, y).status_ == "unconverged"


def test_huge_kernel_values_give_up_early_unless_the_classes_part_cleanly():
    X, y = noisy(3000)
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        assert SVM(kernel="polynomial").fit(X * 1e5, y).n_steps_ < 40  # of the 400 allowed
    X, y = noisy(1500, 20)
    parted = SVM(kernel="polynomial").fit(X * 1e5, y)
    assert (parted.status_, parted.score(X * 1e5, y)) == ("converged", 1)


@pytest.mark.parametrize("settle", [smo.newton, partial(smo.conjugate_gradients, tol=1e-9)])
def test_settling_levels_the_gradient_and_stops_at_a_limit(settle):
    X, y = noisy(12)
    K, y = kernels.gaussian(X, X, 1), 2.0 * y - 1
    for limit in (1e6, 0.5):
        a, g = np.zeros(12), y.copy()
        settle(K, a, g, np.full(12, -limit), np.full(12, limit))
        assert g == pytest.approx(y - K @ a)
        assert (a.sum(), np.ptp(g[np.abs(a) < limit])) == pytest.approx((0, 0), abs=1e-8)
        assert np.abs(a).max() <= limit
    assert np.abs(a).max() == 0.5


def test_machines_that_share_one_gram_matrix_match_those_fitted_alone():
    X, y = noisy(1100)
    classes = y + (X[:, 1] > 0).astype(int)
    together = SVM(kernel="gaussian").fit(X, classes).decision_function(X)
    alone = [SVM(kernel="gaussian").fit(X, classes == k).decision_function(X) for k in range(3)]
    assert together == pytest.approx(np.column_stack(alone), abs=1e-3)


def test_hundreds_of_features_converge_in_small_units_and_in_large():
    X, y = noisy(700, 310)
    small, large = SVM(C=0.01).fit(X, y), SVM(C=0.01).fit(X * np.geomspace(1, 1e4, 310), y)
    assert [(model.solver_, model.status_) for model in (small, large)] == [
        ("smo", "converged"),
        ("interior", "converged"),
    ]


@either_solver
def test_identical_rows_take_the_commoner_label(solver):
    assert SVM(solver=solver).fit(np.ones((5, 2)), [0, 1, 1, 1, 0]).predict([[1, 1]]).tolist() == [1]


@either_solver
def test_an_earlier_step_is_a_fresh_fit_of_that_many(solver):
    X, y = noisy(600)
    with pytest.warns(ConvergenceWarning):
        fresh = SVM(solver=solver, n_steps=1).fit(X, y)
    earlier = SVM(solver=solver).fit(X, y).at(1)
    assert earlier.decision_function(X) == pytest.approx(fresh.decision_function(X))
    assert earlier.status_ == "unconverged"


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"kernel": "gaussian"}, np.zeros((30_000, 1)), "too long"),
        ({"solver": "interior"}, np.zeros((2, 9000)), "too long"),
        ({"kernel": "rbf"}, np.eye(2), "'gaussian'"),
        ({"C": 0}, np.eye(2), "C must"),
        ({"sigma": 0}, np.eye(2), "sigma must"),
        ({"kernel": "gaussian", "solver": "interior"}, np.eye(2), "only the linear"),
        ({"kernel": "chi_square"}, -np.eye(2), "negative"),
        ({"kernel": "polynomial", "degree": 9}, 1e30 * np.eye(2), "too large"),
        ({}, [[0], [np.nan]], "NaN"),
    ],
)
def test_what_cannot_be_done_is_refused_before_it_starts(settings, X, message):
    with pytest.raises(InputError, match=message):
        SVM(**settings).fit(X, np.arange(len(X)) % 2)


@pytest.mark.parametrize("kernel", ["linear", "string"])
def test_predicting_before_fitting_is_refused(kernel):
    with pytest.raises(InputError, match="fit first"):
        SVM(kernel=kernel).predict([[1]])


def test_it_works_in_a_grid_search():
    pipeline = make_pipeline(Scaler(), clone(SVM(kernel="gaussian")))
    search = GridSearchCV(pipeline, {"svm__sigma": [0.1, 3]}, cv=3).fit(*load_wine(return_X_y=True))
    assert search.best_params_ == {"svm__sigma": 3}
    assert search.best_score_ > 0.95


def test_exercise_6(answers, published, exercise):
    assert kernels.gaussian(np.array([[1.0, 2, 1]]), np.array([[0.0, 4, -1]]), 2).item() == published(
        "ex6.gaussian_kernel"
    )
    X, y = exercise("ex6data1")
    for C in (1, 100):
        assert np.sum(SVM(C=C).fit(X, y).predict(X) != y) == published(f"ex6.errors_C{C}")

    spam = np.load(answers / "course/ex6_spam.npz")
    model = SVM(C=0.1).fit(spam["X"], spam["y"])
    for name, suffix in [("train", ""), ("test", "test")]:
        accuracy, wanted = (
            100 * model.score(spam[f"X{suffix}"], spam[f"y{suffix}"]),
            published(f"ex6.spam_{name}_accuracy"),
        )
        assert accuracy == wanted or accuracy > wanted.expected
    words = [line.split()[-1] for line in (answers / "course/ex6_vocab.txt").read_text(encoding="utf-8").splitlines()]
    top = published("ex6.spam_top_words")  # its tolerance is how many may differ
    assert len({words[j] for j in np.argsort(model.theta_[1:])[-15:]} - set(top.expected)) <= top.abs
