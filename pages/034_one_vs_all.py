"""Lesson 3.4: K yes-or-no classifiers make one classifier of K classes."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.classes import borders, class_panel, plane_of, region_shading
from dashboard.charts.one_vs_all import example_panel, is_image, maps_panel, votes_panel, weights_panel
from dashboard.lesson import Experiment, Formula, Numbers, Slider, Trial, Verdict, log_steps
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import count, number, percent, tex, tex_matrix
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.linear import unscaled
from mlalgos.logistic import LogisticRegression, cost_from, gradient_from, one_vs_all, sigmoid

SHOWN = 100  # test examples in the film


@dataclass
class Team:
    model: LogisticRegression  # of the scaled features
    theta: Matrix  # (steps, classes, 1 + n), for the features as they came
    weights: Matrix  # the last step's θ₁ … θₙ, for the scaled features
    classes: list[int]
    X: Matrix  # the examples that are scored: with more than two features, the test set
    y: Vector
    predicted: Vector
    probe: Vector

    def scores(self, X: Matrix) -> Matrix:
        """θᵀx as (steps, classes, examples)."""
        return self.theta @ with_ones(X).T

    @cached_property
    def h(self) -> Matrix:
        return sigmoid(with_ones(self.X) @ self.theta[-1].T)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.y))


def train(data: pd.DataFrame, lam: float) -> Team:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1].astype(int)
    seen = scored = np.arange(len(y))
    if X.shape[1] > 2:
        scored, seen = np.split(np.random.default_rng(0).permutation(len(y)), [max(len(y) // 4, 1)])
    if len(set(y[seen])) < 2:
        raise InputError("With a quarter kept as the test set, the other examples are all of one class. Use more.")
    scaler = Scaler().fit(X[seen])
    model = LogisticRegression(lam=lam, tol=1e-4).fit(scaler.transform(X[seen]), y[seen])
    theta = model.history_.theta
    if len(model.classes_) == 2:  # “the first against the rest” is the same problem with its answers swapped
        theta = np.stack([-theta, theta], axis=1)
    raw = unscaled(theta, scaler.mean_, scaler.scale_)
    X, y, predicted = X[scored], y[scored], model.predict(scaler.transform(X[scored]))
    return Team(model, raw, theta[-1, :, 1:], model.classes_.tolist(), X, y, predicted, scaler.mean_[:2])


def run(r: Team, probe: tuple[float, ...]) -> Team:
    return replace(r, probe=np.array(probe or r.probe))


def numbers(r: Team) -> dict[str, float]:
    intercepts = {f"θ₀ (class {k})": theta[0] for k, theta in zip(r.classes, r.theta[-1], strict=True)}
    return {"accuracy": r.accuracy, "J": r.model.cost_, **intercepts}


def scene(trial: Trial[Team]) -> Scene:
    return plane_scene(trial) if len(trial.data.features) == 2 else examples_scene(trial)


def plane_scene(trial: Trial[Team]) -> Scene:
    r, data = trial.result, trial.data
    plane, h = plane_of(data, 60), sigmoid(r.scores(r.probe[None])[..., 0])
    z = r.scores(plane.points)
    regions = region_shading(plane, np.array(r.classes)[z.argmax(axis=1)], len(data.classes))
    together = class_panel(data, "Together: the largest h wins", [regions], borders(plane, z), width=1.4)
    unclaimed = np.sum(r.h.max(axis=1) < 0.5)
    place = f"x₁ = {number(r.probe[0])} and x₂ = {number(r.probe[1])}"
    return Scene(
        [
            maps_panel(data, r.classes, r.scores(plane_of(data, 18).points), 18),
            replace(together, handle=Handle(r.probe, lambda *at: {"probe": at}, "x")),
            votes_panel("At the ring", data, r.classes, h, 0.9),
        ],
        outcome(r, "examples")
        + f" {count(unclaimed, 'example')} had no h above 0.5, and went to the least reluctant." * bool(unclaimed),
        working=Each([f"At the ring, {place}:\n{verdict(trial, row)}" for row in h]),
        film=Film("Step", r.model.history_.steps, seconds=4),
        note="The small maps have the same axes as the large one. Features are scaled for training.",
    )


def examples_scene(trial: Trial[Team]) -> Scene:
    r, data = trial.result, trial.data
    h, truth = r.h[:SHOWN], r.y[:SHOWN].astype(int)
    return Scene(
        [
            *([example_panel(r.X[:SHOWN])] if is_image(data) else []),
            weights_panel(data, r.classes, r.weights),
            votes_panel("Each classifier's answer", data, r.classes, h, 1.3),
        ],
        outcome(r, "test examples"),
        working=Each(
            [f"It is really “{data.classes[k]}”.\n{verdict(trial, row)}" for row, k in zip(h, truth, strict=True)]
        ),
        film=Film("Example", 1 + np.arange(len(h)), seconds=0.7 * len(h)),
        note="A quarter of the examples are kept as the test set. Features are scaled, and θ is for the scaled ones.",
    )


def outcome(r: Team, examples: str) -> str:
    team = f"{len(r.classes)} classifiers, each of one class against the rest,"
    if len(r.classes) == 2:
        team = "With two classes, the two classifiers are mirror images. They"
    return f"{team} get {np.sum(r.predicted == r.y):,} of {len(r.y):,} {examples} right ({percent(r.accuracy)})."


def verdict(trial: Trial[Team], h: Vector) -> str:
    names, order = [trial.data.classes[k] for k in trial.result.classes], np.argsort(-h, kind="stable")[:3]
    listed = ", ".join(f"h({names[k]}) = {number(h[k])}" for k in order) + ", …" * (len(h) > 3)
    winner = f"The largest wins: “{names[order[0]]}”." if np.ptp(h) else "They are level."
    return f"{listed}\nThey add up to {number(h.sum())}. {winner}"


def maths(trial: Trial[Team]) -> list[Formula]:
    r, on_plane = trial.result, len(trial.data.features) == 2
    x = r.probe if on_plane else r.X[:SHOWN][-1]
    z = r.scores(x[None])[-1, :, 0]
    product = rf"g\left({tex_matrix(r.theta[-1])} {tex_matrix(np.append(1, x))}\right) = " if on_plane else ""
    return [
        Formula(
            "One problem for each class",
            r"\begin{array}{l} h^{(k)}(x) = g\left(\theta^{(k)T} x\right) = P(y = k \mid x) \\ \text{predict } "
            r"\arg\max_k h^{(k)}(x) \end{array}",
            f"k counts through the K = {len(r.classes)} classes. θ⁽ᵏ⁾ is an ordinary logistic regression, trained "
            "with y = 1 for class k and y = 0 for all the others.",
        ),
        Formula(
            "At the ring" if on_plane else f"For test example {len(r.X[:SHOWN])}",
            rf"{product}g\left({tex_matrix(z)}\right) = {tex_matrix(sigmoid(z))} \qquad \text{{sum}} = "
            rf"{tex(sigmoid(z).sum())}",
            f"The rows are {', '.join(trial.data.classes[k] for k in r.classes)}. g is the sigmoid, and "
            + ("θ is given for the features in their own units." if on_plane else "it is applied to each θᵀx."),
        ),
    ]


def table(trial: Trial[Team]) -> pd.DataFrame:
    r, names = trial.result, np.array(trial.data.classes)
    h = {f"h({names[k]})": column for k, column in zip(r.classes, r.h.T, strict=True)}
    answers = pd.DataFrame({"class": names[r.y.astype(int)], "predicted": names[r.predicted.astype(int)], **h})
    return pd.concat([pd.DataFrame(r.X, columns=trial.data.features), answers], axis=1)


def judge_sum(trial: Trial[Team]) -> Verdict:
    sums = trial.result.h.sum(axis=1)
    answer = "Always 1" if np.allclose(sums, 1, atol=0.01) else "It varies"
    return Verdict(answer, f"Over the examples, the sum runs from {number(sums.min(), 3)} to {number(sums.max(), 3)}.")


def judge_digits(trial: Trial[Team]) -> Verdict:
    r = trial.result
    answer = "More than 90%" if r.accuracy > 0.9 else "From 50% to 90%" if r.accuracy >= 0.5 else "Under 50%"
    return Verdict(answer, outcome(r, "test examples"))


def judge_middle(trial: Trial[Team]) -> Verdict:
    r, y = trial.result, trial.result.y
    row = int(np.argsort([r.X[y == k, 0].mean() for k in r.classes])[len(r.classes) // 2])
    own = y == r.classes[row]
    alone, together = np.mean(r.h[own, row] >= 0.5), np.mean(r.predicted[own] == y[own])
    return Verdict(
        "It finds most of them" if alone > 0.5 else "It misses most of them",
        f"Its own classifier says yes to {percent(alone)} of “{trial.data.classes[r.classes[row]]}”. Taking the "
        f"largest h finds {percent(together)}.",
    )


LESSON = TwoPartLesson(
    title="One-vs-all",
    question="How does a yes-or-no classifier choose among many classes?",
    intro="Train one for each class: is it this one, or any of the rest? Then ask them all, and take the surest. Drag "
    "the ring to hear their answers, or choose the digits under Data.",
    source=Classes(
        sets={
            "penguins": ("Bill length (mm)", "Flipper length (mm)"),
            "digits": (),
            "wines": ("Alcohol", "Flavanoids"),
            "blobs4": (),
            "spiral3": (),
            "tumours": ("Mean radius", "Mean texture"),
            "draw": (),
        },
        most=64,
        rows=inf,
        max_rows=2_000,
    ),
    controls=[
        Slider("lam", "Regularisation λ", 1.0, log_steps(0.01, 1000, [1, 3])),
        Numbers("probe", "The ring", (), lambda _: {}, 2, when=lambda _: False),
    ],
    beside=["rows"],
    prepare=train,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Each classifier gives the probability of its own class. For one example, what do they add up to?",
            answers=["Always 1", "It varies"],
            settings={},
            judge=judge_sum,
            expected="It varies",
            why="They are trained apart, and none knows of the others. Two may both say yes, or all say no, which is "
            "why the rule is the largest h and not h ≥ 0.5.",
            flipped_by={"data": "tumours"},
        ),
        Experiment(
            question="Ten classifiers learn handwritten digits, each with a weight for every pixel. How many unseen "
            "digits do they read correctly?",
            answers=["Under 50%", "From 50% to 90%", "More than 90%"],
            settings={"data": "digits", "lam": 10.0},
            judge=judge_digits,
            expected="More than 90%",
            why="Each θ is a stencil: ink on its blue pixels counts for that digit, and ink on its orange ones "
            "against.",
            flipped_by={"rows": 50},
        ),
        Experiment(
            question="By flipper length and body mass, Chinstrap penguins mingle with Adelies and border on Gentoos. "
            "How does their own classifier do?",
            answers=["It finds most of them", "It misses most of them"],
            settings={"data": "penguins", "columns": ("Flipper length (mm)", "Body mass (g)", "Species")},
            judge=judge_middle,
            expected="It misses most of them",
            why="No straight line has them on one side and both other species on the other. One-vs-all needs features "
            "that let each class be cut off from the rest, as bill length does.",
            flipped_by={"columns": ("Bill length (mm)", "Body mass (g)", "Species")},
        ),
    ],
    maths=maths,
    slip="The prediction is not whichever classifier says yes: several may, or none. It is the one with the largest h.",
    code=lambda t: [*[one_vs_all] * (len(t.result.classes) > 2), cost_from, gradient_from, LogisticRegression.predict],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
