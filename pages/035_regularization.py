"""Lesson 3.5: keeping every feature, and making each pay for its weight."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.penalty import boundary_panel, curve_panel, errors_panel, theta_panel
from dashboard.intake.datasets import AREA
from dashboard.lesson import Experiment, Formula, Lesson, Slider, Sweep, Trial, Verdict
from dashboard.sources.classes import Classes
from dashboard.sources.held_out import TASK, Either
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Film, Scene
from dashboard.text import in_units, number, subscript, term_names, tex, weighted_sum
from mlalgos import InputError, PolynomialFeatures, linear, logistic, logistic_paths, paths
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones

LAMBDAS = [1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
UNSEEN = "cross-validation"


@dataclass
class Path:
    theta: Matrix  # a row for each λ
    errors: dict[str, Vector]  # J without its λ term
    flat: float  # the cross-validation error of a model that has only θ₀
    powers: PolynomialFeatures
    middle: Vector
    reach: Vector

    def scores(self, X: Matrix) -> Matrix:
        """θᵀx, with a row for each λ."""
        return self.theta @ with_ones(self.powers.transform((X - self.middle) / self.reach)).T


def run(data: pd.DataFrame, task: str, degree: int) -> Path:
    X, y, held_out = data.to_numpy()[:, :-2], data.to_numpy()[:, -2], data.to_numpy()[:, -1] == 1
    middle, reach = (X.max(axis=0) + X.min(axis=0)) / 2, np.ptp(X, axis=0) / 2
    reach[reach == 0] = 1
    powers = PolynomialFeatures(degree=degree)
    terms = powers.fit_transform((X - middle) / reach)
    design, seen = with_ones(terms), ~held_out
    if task == "linear":
        theta, cost, level = paths.along_lambda(terms[seen], y[seen], np.array(LAMBDAS)), linear.cost, y[seen].mean()
    else:
        theta, cost = logistic_paths.along_lambda(design[seen], y[seen], LAMBDAS), logistic.cost
        level = logistic.log_odds(y[seen].mean())
    sets = {"training": (design[seen], y[seen]), UNSEEN: (design[held_out], y[held_out])}
    errors = {name: np.array([cost(row, *both) for row in theta]) for name, both in sets.items() if len(both[1])}
    flat = cost(np.array([level]), design[held_out, :1], y[held_out]) if held_out.any() else 0.0
    return Path(theta, errors, flat, powers, middle, reach)


def numbers(r: Path) -> dict[str, float]:
    return {
        f"{name} error (λ = {lam:g})": J for name in r.errors for lam, J in zip(LAMBDAS, r.errors[name], strict=True)
    }


def scene(trial: Trial[Path]) -> Scene:
    r, names = trial.result, term_names(trial.result.powers.terms_)
    is_linear, (fits, y) = trial["task"] == "linear", predictions(trial)
    rows = trial.data.table.to_numpy()
    return Scene(
        [
            (curve_panel if is_linear else boundary_panel)(trial.data.training, rows[rows[:, -1] == 1], r.scores),
            theta_panel(r.theta, names),
            errors_panel(LAMBDAS, r.errors, "Half the mean squared error" if is_linear else "Mean log cost"),
        ],
        Each([outcome(trial, k) for k in range(len(LAMBDAS))]),
        working=Each(
            [f"θᵀx = {weighted_sum(theta, names, 8)}\n{h_range(h, y)}" for theta, h in zip(r.theta, fits, strict=True)]
        ),
        film=Film("λ", LAMBDAS, sweeps="lam"),
        note=f"{'x is the feature' if is_linear else 'x₁ and x₂ are the features'}, rescaled to run from −1 to 1."
        + " The faint examples are the cross-validation set, which training never sees." * (UNSEEN in r.errors),
    )


def predictions(trial: Trial[Path]) -> tuple[Matrix, Vector]:
    """h for the training examples, with a row for each λ, and their y."""
    examples = trial.data.training.table.to_numpy()
    z = trial.result.scores(examples[:, :-1])
    return z if trial["task"] == "linear" else logistic.sigmoid(z), examples[:, -1]


def h_range(h: Vector, y: Vector) -> str:
    return (
        f"In training, h runs from {number(h.min(), 3)} to {number(h.max(), 3)}. The mean of y is "
        f"{number(y.mean(), 3)}."
    )


def outcome(trial: Trial[Path], k: int) -> str:
    r = trial.result
    at, training = f"λ = {number(LAMBDAS[k])}", number(r.errors["training"][k], 3)
    if UNSEEN not in r.errors:
        return (
            f"At {at} the training error is {training}. No examples are held out, so over-fitting cannot be measured."
        )
    unseen = r.errors[UNSEEN]
    best = int(unseen.argmin())
    errors = f"The training error is {training} and the cross-validation error {number(unseen[k], 3)}"
    if unseen[k] <= 1.1 * unseen[best]:
        if unseen[best] >= 0.9 * r.flat:
            return f"{errors}. No λ does much better with these terms than always guessing the mean of y."
        return f"{at} fits well. {errors}, within 10% of the best that any λ does."
    fault, advice = ("over-fits", "Raise") if k < best else ("under-fits", "Lower")
    if k < best and unseen[k] <= r.errors["training"][k]:
        fault = "is not the best here"
    return f"{at} {fault}. {errors}. {advice} λ: {number(LAMBDAS[best])} brings that down to {number(unseen[best], 3)}."


def maths(trial: Trial[Path]) -> list[Formula]:
    r, lam, m = trial.result, trial["lam"], len(trial.data.training.table)
    theta, error = r.theta[LAMBDAS.index(lam)], r.errors["training"][LAMBDAS.index(lam)]
    measure = "half the mean of (h − y)²" if trial["task"] == "linear" else "the mean of −y log h − (1 − y) log(1 − h)"
    names = trial.data.training.features
    symbols = ["x"] if len(names) == 1 else [f"x{subscript(j + 1)}" for j in range(len(names))]
    scaled = " and ".join(map(in_units, symbols, names, r.middle, r.reach))
    return [
        Formula(
            "The cost, with a price on every θⱼ but θ₀",
            rf"J = \text{{error}} + \frac{{\lambda}}{{2m}} \sum_{{j=1}}^{{n}} \theta_j^2 = {tex(error)} + "
            rf"\frac{{{tex(lam)}}}{{2 \cdot {m}}} \cdot {tex(theta[1:] @ theta[1:])} = "
            rf"{tex(error + linear.penalty(theta, lam, m))}",
            f"The error is {measure}. There are m = {m} training examples and n = {len(theta) - 1} terms, "
            f"where {scaled}.",
        ),
        Formula(
            "What that does to a step of descent",
            r"\theta_j := \theta_j \left(1 - \alpha \frac{\lambda}{m}\right) - \frac{\alpha}{m} \sum_{i=1}^{m} "
            r"\left(h(x^{(i)}) - y^{(i)}\right) x_j^{(i)}",
            "α is the learning rate. Each step first shrinks θⱼ a little, for j ≥ 1. This page goes straight to the "
            "minimum that such steps would reach.",
        ),
    ]


def table(trial: Trial[Path]) -> pd.DataFrame:
    r = trial.result
    theta = dict(zip(["θ₀", *(f"θ for {name}" for name in term_names(r.powers.terms_))], r.theta.T, strict=True))
    return pd.DataFrame({"λ": LAMBDAS, **{f"error, {name}": J for name, J in r.errors.items()}, **theta})


def unseen_errors(trial: Trial[Path]) -> Vector:
    if UNSEEN not in trial.result.errors:
        raise InputError("It needs examples to hold out. Train on fewer, or choose other data.")
    return trial.result.errors[UNSEEN]


def judge_sweep(trial: Trial[Path]) -> Verdict:
    J = unseen_errors(trial)
    falls, rises = J[0] > 1.05 * J.min(), J[-1] > 1.05 * J.min()
    answer = [["It hardly moves", "It only rises"], ["It only falls", "It falls, then rises"]][int(falls)][int(rises)]
    return Verdict(
        answer,
        f"It is {number(J[0], 3)} at the smallest λ, {number(J.min(), 3)} at λ = {number(LAMBDAS[J.argmin()])}, and "
        f"{number(J[-1], 3)} at the largest.",
    )


def judge_flat(trial: Trial[Path]) -> Verdict:
    fits, y = predictions(trial)
    h = fits[LAMBDAS.index(trial["lam"])]
    flat = "Flat, at the mean of y" if abs(h.mean() - y.mean()) <= abs(h.mean()) else "Flat, at 0"
    return Verdict(flat if h.std() <= 0.1 * y.std() else "It still follows the data", h_range(h, y))


def judge_drop(trial: Trial[Path]) -> Verdict:
    few, many = unseen_errors(trial)[0], unseen_errors(trial.but(degree=8))
    return Verdict(
        "Better" if few < many[0] else "No better",
        f"The cross-validation error is {number(few, 3)}, beside {number(many[0], 3)} at degree 8. Keeping degree 8 "
        f"and choosing λ gets {number(many.min(), 3)}.",
    )


LESSON = Lesson(
    title="Regularisation",
    question="What stops a flexible model from fitting the noise?",
    intro="Add the squares of the parameters to J, at a price λ. Slide λ under the charts: too little and the fit "
    "chases every example, too much and it ignores them all.",
    source=Either(
        Tables((AREA,), rows=20, max_rows=1_000),
        Classes(
            sets=dict.fromkeys(["tumours", "penguins", "wines", "moons", "circle", "draw"], ()),
            rows=100,
            max_rows=1_000,
            binary=True,
        ),
    ),
    controls=[TASK, Sweep("lam", "λ", 0.1, LAMBDAS), Slider("degree", "Degree of the terms", 8, range(1, 9))],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="As λ grows from almost nothing to 1,000, what does the error on unseen examples do?",
            answers=["It only falls", "It only rises", "It falls, then rises", "It hardly moves"],
            settings={"lam": LAMBDAS[0]},
            judge=judge_sweep,
            expected="It falls, then rises",
            why="At first λ removes wiggles that fitted only noise. Later it removes the real trend too. The training "
            "error can only rise, so it cannot choose λ.",
            flipped_by={"degree": 1},
        ),
        Experiment(
            question="Make λ enormous. What becomes of h(x)?",
            answers=["Flat, at 0", "Flat, at the mean of y", "It still follows the data"],
            settings={"lam": LAMBDAS[-1]},
            judge=judge_flat,
            expected="Flat, at the mean of y",
            why="Every bar falls almost to 0 but θ₀'s, which is not penalised. With nothing else to use, the best "
            "guess is the mean.",
            flipped_by={"lam": 0.1},
        ),
        Experiment(
            question="Leave λ at almost nothing, and drop every term above degree 2 instead. How does it do on unseen "
            "examples?",
            answers=["Better", "No better"],
            settings={"lam": LAMBDAS[0], "degree": 2},
            judge=judge_drop,
            expected="Better",
            why="Fewer features is the other cure for over-fitting. It needs you to know which to drop, where λ keeps "
            "them all and lets each help a little.",
            flipped_by={"degree": 8},
        ),
    ],
    maths=maths,
    slip="The penalty starts at θ₁. Penalising θ₀ too would only drag θᵀx towards 0 everywhere, which makes "
    "nothing smoother.",
    code=lambda t: (
        [linear.cost, linear.penalty, paths.along_lambda]
        if t["task"] == "linear"
        else [logistic.cost_from, logistic.gradient_from, logistic_paths.along_lambda, logistic_paths.refit]
    ),
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
