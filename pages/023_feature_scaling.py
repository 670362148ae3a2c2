"""Lesson 2.3: features of similar size make a round bowl."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import label, palette
from dashboard.charts.descent import cost_panel, cost_path, path
from dashboard.charts.regression import contour_panel
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Trial, Verdict
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Fill, Film, Panel, Scene, frames
from dashboard.text import count, number, plus, subscript, term, tex
from mlalgos import InputError, LinearRegression, Scaler
from mlalgos.arrays import Vector
from mlalgos.features import mean_and_spread, scale, with_ones
from mlalgos.landscape import Bowl
from mlalgos.linear import cost_and_gradient
from mlalgos.optimizers import gradient_descent

STEPS = 500
NAMES = {"raw": "raw", "range": "by range", "std": "by std. deviation"}
COLOURS = {"raw": palette.ERROR, "range": palette.OTHER, "std": palette.MODEL}


@dataclass
class Attempt:
    scaler: Scaler | None
    model: LinearRegression
    bowl: Bowl
    needed: float  # steps to get within 1% of the lowest J


@dataclass
class Race:
    attempts: dict[str, Attempt]
    best: LinearRegression  # the exact fit to raw features
    new: Vector

    def prediction(self, name: str) -> float:
        attempt, example = self.attempts[name], self.new[None]
        return attempt.model.predict(attempt.scaler.transform(example) if attempt.scaler else example)[0]


def prepare(data: pd.DataFrame) -> Race:
    """Descent on raw and scaled features, each with half the largest α that is stable for it."""
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    if len(y) <= X.shape[1] or not np.ptp(X, axis=0).all():
        raise InputError("Every feature has to vary, and there must be more examples than features. Use more examples.")
    attempts = {}
    for name in ("raw", "range", "std"):
        scaler = None if name == "raw" else Scaler(method=name).fit(X)
        features = scaler.transform(X) if scaler else X
        model = LinearRegression(solver="gd", n_steps=STEPS, tol=1e-4).fit(features, y)
        bowl = Bowl.of(with_ones(features), y)
        near_enough = max(1.01 * bowl.lowest, 1e-8 * model.history_.cost[0])
        attempts[name] = Attempt(scaler, model, bowl, bowl.steps_to_reach(near_enough, model.learning_rate_))
    return Race(attempts, LinearRegression().fit(X, y), np.quantile(X, 0.75, axis=0, method="nearest"))


def run(race: Race, method: str, new: tuple[float, ...]) -> Race:
    """The new example is the one typed in, or else a fairly large one."""
    return replace(race, new=np.array(new)) if len(new) == len(race.new) else race


def numbers(r: Race) -> dict[str, float]:
    steps = {f"steps needed, {name}": attempt.needed for name, attempt in r.attempts.items()}
    return steps | {f"prediction, {name}": r.prediction(name) for name in r.attempts}


def scene(trial: Trial[Race]) -> Scene:
    r, method = trial.result, trial["method"]
    raw, scaled = r.attempts["raw"], r.attempts[method]
    runs = {name: attempt.model.history_ for name, attempt in r.attempts.items()}
    steps = frames(max(map(len, runs.values())))
    curves = [trace for name, run in runs.items() for trace in cost_path(run, steps, COLOURS[name], NAMES[name])]
    costs = {name: Each(run.cost[np.minimum(steps, len(run) - 1)]) for name, run in runs.items()}

    assert scaled.scaler is not None
    theta, mu, s = scaled.model.theta_, scaled.scaler.mean_, scaled.scaler.scale_
    terms = [f"{plus(weight)} × {term(x)}" for weight, x in zip(theta[1:], scale(r.new, mu, s), strict=True)]
    forecast = " (a forecast)" if max(raw.needed, scaled.needed) > STEPS else ""
    return Scene(
        [
            valley(trial, "raw", "Raw features", steps),
            valley(trial, method, f"Scaled {NAMES[method]}", steps),
            cost_panel("J after each step", curves, list(runs.values()), raw.model.history_.cost[0]),
        ],
        f"Getting within 1% of the lowest J takes {steps_text(scaled)} scaled, and {steps_text(raw)} raw{forecast}. "
        f"Scaling takes a contour from {number(shape(raw), 3)} times as long as it is wide to "
        f"{number(shape(scaled), 2)}.",
        tone="good" if scaled.needed <= STEPS else "warn",
        working=Fill(
            "Step {t}: J = {raw} raw, {range} by range, {std} by std. deviation\n"
            f"New example: x₁ = ({number(r.new[0])} − {term(mu[0])}) ÷ {number(s[0])}, and so on\n"
            f"Final h = {number(theta[0])} {' '.join(terms)} = {number(r.prediction(method))}",
            t=Each(steps),
            **costs,
        ),
        film=Film("Step", steps),
        note=f"α = {number(raw.model.learning_rate_, 2)} raw and {number(scaled.model.learning_rate_, 2)} "
        "scaled: half the largest that is stable. Contours hold the other θ at their best.",
    )


def valley(trial: Trial[Race], name: str, title: str, steps: np.ndarray) -> Panel:
    attempt = trial.result.attempts[name]
    bowl, history = attempt.bowl.seen_along(1, 2), attempt.model.history_
    walk = history.theta[np.minimum(steps, len(history) - 1), 1:3]
    middle, reach = bowl.best / 2, 0.85 * max(np.abs(bowl.best).max(), np.abs(walk).max()) or 1.0
    window = (middle[0] - reach, middle[0] + reach), (middle[1] - reach, middle[1] + reach)
    highest = bowl.height(bowl.best + reach * np.array([[1.2, 0], [0, 1.2]])).max()
    names = f"θ₁, for {trial.data.features[0]}", f"θ₂, for {trial.data.features[1]}"
    over = path(walk, COLOURS[name])
    if np.abs(walk - walk[0]).max() < reach / 20:  # too short a path to see
        words = Each([[f" <br>hardly moved<br>in {count(t, 'step')}" * bool(t)] for t in steps])
        over.append(label(walk[:1, 0], walk[:1, 1], words, COLOURS[name], where="bottom center"))
    return contour_panel(bowl, title, window, over, highest=highest, names=names)


def shape(attempt: Attempt) -> float:
    return attempt.bowl.seen_along(1, 2).elongation


def steps_text(attempt: Attempt) -> str:
    return count(attempt.needed, "step") if np.isfinite(attempt.needed) else "more steps than could ever be run"


def maths(trial: Trial[Race]) -> list[Formula]:
    r, attempt = trial.result, trial.result.attempts[trial["method"]]
    assert attempt.scaler is not None
    spread = (
        "its largest value less its smallest"
        if trial["method"] == "range"
        else "its standard deviation, √(1/m Σ (x − μ)²)"
    )
    rows = [
        rf"x_{j + 1} &:= \frac{{{tex(x)} - ({tex(mu)})}}{{{tex(s)}}} = {tex((x - mu) / s)}"
        for j, (x, mu, s) in enumerate(zip(r.new, attempt.scaler.mean_, attempt.scaler.scale_, strict=True))
    ]
    legend = "; ".join(f"x{subscript(j)} is {name}" for j, name in enumerate(trial.data.features, 1))
    return [
        Formula(
            "Scale each feature",
            r"x_j := \frac{x_j - \mu_j}{s_j}",
            f"μⱼ is feature j's mean over the training set, and sⱼ is {spread}.",
        ),
        Formula(
            "Scale a new example with the training set's μ and s",
            r"\begin{aligned}" + r" \\[1ex] ".join(rows) + r"\end{aligned}",
            f"{legend}.",
        ),
        Formula(
            "Then predict",
            rf"h(x) = \theta_0 + \theta_1 x_1 + \dots + \theta_n x_n = {tex(r.prediction(trial['method']))}",
            f"n = {len(r.new)} is the number of features. The target, {trial.data.target}, is not scaled.",
        ),
        Formula(
            "The forecast of the steps",
            r"d := (1 - \alpha c)\, d",
            "Along each axis of the bowl, c is the curvature and d is the distance left. The sharpest c limits α, so "
            f"where c is gentle d hardly shrinks. This rule counts the steps, even past the {STEPS} that are run.",
        ),
    ]


def table(trial: Trial[Race]) -> pd.DataFrame:
    costs = {f"J, {NAMES[name]}": pd.Series(a.model.history_.cost) for name, a in trial.result.attempts.items()}
    return pd.DataFrame(costs).rename_axis("step").reset_index()


def judge_speed(trial: Trial[Race]) -> Verdict:
    raw, scaled = (trial.result.attempts[name] for name in ("raw", trial["method"]))
    answer = (
        "Over ten times fewer"
        if raw.needed > 10 * scaled.needed
        else "A few times fewer"
        if raw.needed > 2 * scaled.needed
        else "About as many, or more"
    )
    return Verdict(answer, f"Raw features need {steps_text(raw)}, and scaled ones {steps_text(scaled)}.")


def judge_shape(trial: Trial[Race]) -> Verdict:
    raw, scaled = (shape(trial.result.attempts[name]) for name in ("raw", trial["method"]))
    answer = (
        "They get rounder" if scaled < raw / 2 else "They get thinner" if scaled > 2 * raw else "They keep their shape"
    )
    return Verdict(
        answer,
        f"Raw, a contour is {number(raw, 3)} times as long as it is wide. Scaled, {number(scaled, 2)} times.",
    )


def judge_prediction(trial: Trial[Race]) -> Verdict:
    scaled, best = trial.result.prediction(trial["method"]), trial.result.best.predict(trial.result.new)[0]
    return Verdict(
        "The same" if np.isclose(scaled, best, rtol=0.005) else "A different one",
        f"Descent on scaled features predicts {number(scaled)}. The exact best fit to raw features predicts "
        f"{number(best)}.",
    )


ALIKE = {"data": "ames", "columns": ("Bathrooms", "Garage (cars)", "Price ($1000s)")}

LESSON = TwoPartLesson(
    title="Feature scaling",
    question="Why does descent stall on real features?",
    intro="Areas run to thousands and bedrooms to about five, so J's bowl is a long, thin canyon. An α that is safe "
    "across it barely moves along it. Scaling makes the bowl rounder.",
    source=Tables((AREA, BEDROOMS, AGE), fewest=2, most=6, rows=200),
    controls=[
        Choice("method", "Divide each feature by its", "std", {"std": "Std. deviation", "range": "Range"}),
        Numbers(
            "new",
            "New example",
            (),
            lambda t: dict(zip(t.data.features, t.result.new, strict=True)),
            heading="Predict a new example",
        ),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Scale the features by their range. Beside raw features, how many steps does descent need?",
            answers=["About as many, or more", "A few times fewer", "Over ten times fewer"],
            settings={"method": "range"},
            judge=judge_speed,
            expected="Over ten times fewer",
            why="The steepest direction limits α, and the gentlest sets the pace. Scaling brings the two "
            "close together.",
            flipped_by=ALIKE,
        ),
        Experiment(
            question="Divide each feature by its standard deviation. What happens to the contours of J?",
            answers=["They get rounder", "They keep their shape", "They get thinner"],
            settings={"method": "std"},
            judge=judge_shape,
            expected="They get rounder",
            why="A change in either θ now moves the predictions by as much. They stay a little oval because large "
            "houses tend to have more bedrooms.",
            flipped_by=ALIKE,
        ),
        Experiment(
            question="Scaling gives quite different θ. What price does the finished model put on a new house, beside "
            "the best fit to raw features?",
            answers=["The same", "A different one"],
            settings={"method": "std"},
            judge=judge_prediction,
            expected="The same",
            why="Scaling is a change of units, and θ changes to match. It alters the way down, not the bottom, "
            "provided that descent gets there.",
            flipped_by={
                "method": "range",
                "data": "ames",
                "columns": (AREA, "Lot area (ft²)", "Price ($1000s)"),
                "rows": float("inf"),
                "new": (1500.0, 200_000.0),
            },
        ),
    ],
    maths=maths,
    slip="A new example must be scaled too, and with the training set's μ and s, not with its own.",
    code=lambda _: [mean_and_spread, scale, cost_and_gradient, gradient_descent],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
