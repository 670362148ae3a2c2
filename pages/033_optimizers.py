"""Lesson 3.3: four ways down the same J."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.race import LOOKS, contours, gap_panel, paths_panel, standings
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Slider, Trial, Verdict, log_steps
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.stage import Film, Handle, Scene, frames
from dashboard.text import count, in_units, number, tex
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import mean_and_spread, round_units, with_ones
from mlalgos.line_search import line_search
from mlalgos.logistic import SEARCHES, LogisticRegression, cost_and_gradient, costs, curvature, gradient
from mlalgos.optimizers import Recollection, bfgs, conjugate_gradient, gradient_descent, lbfgs
from mlalgos.race import Lap, best_rate, lap, rates_to_try

FINISH, BUDGET = 1e-6, 600


@dataclass
class Race:
    laps: dict[str, Lap]
    best: LogisticRegression
    rates: list[float]  # that were tried
    best_alpha: float
    H: Matrix  # the curvature at the minimum
    problem: dict[str, Any]  # J's X, y and λ
    start: Vector
    origin: Vector
    unit: Vector


def set_up(data: pd.DataFrame, scaling: str, lam: float, start: tuple[float, ...]) -> Race:
    features, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    origin, unit = np.zeros(features.shape[1]), np.ones(features.shape[1])
    if scaling == "round":
        origin, unit = np.array([round_units(column) for column in features.T]).T
    elif scaling == "std":
        origin, unit = mean_and_spread(features)
    X = with_ones((features - origin) / unit)
    best = LogisticRegression(lam=lam).fit(X[:, 1:], y)

    problem, goal = {"X": X, "y": y, "lam": lam}, best.cost_ + FINISH
    reach = 100 + 3 * np.abs(best.theta_).max()  # much further out, a step is lost in θ's round-off
    theta = np.append(np.clip(start or (0.0, 0.0), -reach, reach), np.zeros(X.shape[1] - 2))
    H = curvature(best.theta_, X, lam)
    rates = rates_to_try(H)
    alpha = best_rate(partial(costs, **problem), partial(gradient, **problem), theta, rates, goal, BUDGET)
    objective = partial(cost_and_gradient, **problem)
    laps = {name: lap(loop, objective, theta, goal, BUDGET) for name, loop in SEARCHES.items()}
    return Race(laps, best, rates, alpha, H, problem, theta, origin, unit)


def run(r: Race, factor: float) -> Race:
    descent = partial(gradient_descent, alpha=factor * r.best_alpha)
    own = lap(descent, partial(cost_and_gradient, **r.problem), r.start, r.best.cost_ + FINISH, BUDGET)
    return replace(r, laps={"gd": own, **r.laps})


def numbers(r: Race) -> dict[str, float]:
    spent = {f"evaluations, {name}": each.evaluations[-1] for name, each in r.laps.items()}
    return {"lowest J": r.best.cost_, "best α": r.best_alpha, **spent}


def scene(trial: Trial[Race]) -> Scene:
    r, laps = trial.result, trial.result.laps
    moments = 1 + frames(max(each.evaluations[-1] for each in laps.values()))
    start = r.start
    rings = contours(partial(costs, **r.problem), r.best.theta_, start, r.H) if len(start) == 2 else []
    handle = Handle(start[:2], lambda *at: {"start": at}, "start")
    first = in_units("x₁", trial.data.features[0], r.origin[0], r.unit[0])
    if trial["scaling"] == "round" and len(start) > 2:
        first += ", and the other features are in round units too"
    if trial["scaling"] == "std":
        first = "Each feature has a mean of 0 and a standard deviation of 1"
    return Scene(
        [
            paths_panel(laps, moments, r.best.theta_, rings, handle),
            gap_panel(laps, moments, r.best.cost_, FINISH),
        ],
        outcome(trial),
        tone="plain" if laps["gd"].finished else "warn",
        working=standings(laps, moments, r.best.cost_),
        film=Film("Evaluation", moments, seconds=8),
        note=f"{first}. J is logistic regression's cost. The finish is {number(FINISH)} above its lowest value, "
        f"{number(r.best.cost_)}.",
    )


def spent(each: Lap) -> str:
    return f"{each.evaluations[-1]:,}" if each.finished else "does not finish"


def results(r: Race) -> str:
    return ", ".join(f"{LOOKS[key].name} {spent(r.laps[key])}" for key in SEARCHES).replace("Conj", "conj")


def outcome(trial: Trial[Race]) -> str:
    r, descent = trial.result, trial.result.laps["gd"]
    alpha = f"α = {number(trial['factor'] * r.best_alpha, 3)}"
    if trial["factor"] == 1:
        alpha = f"the best of {len(r.rates)} rates, {alpha}"
    ending = f"needs {count(descent.evaluations[-1], 'evaluation')}"
    if not descent.finished and descent.evaluations[-1] < BUDGET:
        ending = f"diverges: J is {number(descent.cost[-1], 3)} after {count(len(descent.cost), 'evaluation')}"
    elif not descent.finished:
        bounces = (np.diff(descent.cost[-20:]) > 0).any()
        ending = f"is still {'overshooting' if bounces else 'crawling'} after {count(len(descent.cost), 'evaluation')}"
    return f"With {alpha}, gradient descent {ending}. With no α, and line searches counted: {results(r)}."


def maths(trial: Trial[Race]) -> list[Formula]:
    gentlest, sharpest = np.linalg.eigvalsh(trial.result.H)[[0, -1]]
    ratio = rf"= {tex(sharpest / gentlest, 3)}" if gentlest > 1e-14 * sharpest else r"> 10^{14}"
    return [
        Formula(
            "Every step is a direction and a length",
            r"\begin{aligned} \theta &:= \theta + a\,d \\ d_\text{descent} &= -\nabla J \\ d_\text{conjugate} &= "
            r"-\nabla J + \beta\,d_\text{last} \\ d_\text{BFGS} &= -H\,\nabla J \end{aligned}",
            "Descent's length a is always α. β keeps part of the last direction. H is a matrix that learns the "
            "inverse of J's curvature from how ∇J changes; L-BFGS keeps the last 10 steps in its place.",
        ),
        Formula(
            "The line search that replaces α",
            r"\begin{array}{l} J(\theta + a d) \le J(\theta) + 10^{-4} a\, \nabla J(\theta)^T d \\ "
            r"|\nabla J(\theta + a d)^T d| \le c\, |\nabla J(\theta)^T d| \end{array}",
            "It tries lengths a until J has fallen by enough and its slope along d has eased. c is 0.1 for conjugate "
            "gradient and 0.9 for the other two. Each try counts as an evaluation.",
        ),
        Formula(
            "How ill-conditioned this J is",
            rf"\frac{{\text{{sharpest curvature}}}}{{\text{{gentlest curvature}}}} {ratio}",
            "This is measured at the minimum. The sharpest curvature limits α and the gentlest sets the pace, so "
            "the larger the ratio, the more steps descent needs. It was tried with α = "
            f"{', '.join(map(number, trial.result.rates))}, "
            "and is not charged for that search.",
        ),
    ]


def table(trial: Trial[Race]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {
                "optimiser": LOOKS[key].name,
                "step": range(len(each.cost)),
                "evaluations": each.evaluations,
                "J": each.cost,
            }
        )
        for key, each in trial.result.laps.items()
    )


def evaluations(each: Lap) -> int:
    """One that does not finish is charged the whole budget."""
    return int(each.evaluations[-1]) if each.finished else BUDGET


def judge_race(trial: Trial[Race]) -> Verdict:
    r = trial.result
    lead = evaluations(r.laps["gd"]) / max(evaluations(r.laps[key]) for key in SEARCHES)
    answer = "Far fewer: under a third" if lead > 3 else "About as many" if lead > 1 / 2 else "More"
    return Verdict(answer, f"Evaluations: gradient descent {spent(r.laps['gd'])}, {results(r)}.")


def judge_scaling(trial: Trial[Race]) -> Verdict:
    before, after = trial.but(scaling="round").result, trial.result
    gain = evaluations(before.laps["gd"]) / evaluations(after.laps["gd"])
    return Verdict(
        "It needs far fewer" if gain > 3 else "It makes little difference",
        f"Gradient descent before: {spent(before.laps['gd'])}. After: {spent(after.laps['gd'])}, beside "
        f"{results(after)}.",
    )


def judge_rate(trial: Trial[Race]) -> Verdict:
    r = trial.result
    others = all(r.laps[key].finished for key in SEARCHES)
    answer = "Fewer than three" if not others else "All four" if r.laps["gd"].finished else "All but gradient descent"
    return Verdict(answer, f"Evaluations: gradient descent {spent(r.laps['gd'])}, {results(r)}.")


LESSON = TwoPartLesson(
    title="Advanced optimisers",
    question="Is there a quicker way down than gradient descent?",
    intro="Conjugate gradient, BFGS and L-BFGS see just what descent sees, J and its gradient, but they remember "
    "earlier steps and choose their own step lengths. Press play to race them.",
    source=Classes(
        sets={"tumours": ("Mean radius",), "penguins": ("Bill length (mm)",), "wines": (), "moons": ("x₂",)},
        fewest=1,
        most=13,
        rows=100,
        max_rows=1_000,
        binary=True,
    ),
    controls=[
        Choice("scaling", "Features", "round", {"raw": "Raw", "round": "Round units", "std": "Scaled"}),
        Slider("factor", "Descent's α, as a multiple of its best", 1.0, log_steps(0.01, 10)),
        Slider("lam", "Regularisation λ", 0.1, log_steps(0.01, 100, [1])),
        Numbers(
            "start",
            "Start",
            (),
            lambda t: dict(zip(["Start θ₀", "Start θ₁"], t.result.start, strict=False)),
            2,
        ),
    ],
    prepare=set_up,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Descent gets its best α free, and the other three pay for every try in their line searches. How "
            "many evaluations do they need, beside descent?",
            answers=["More", "About as many", "Far fewer: under a third"],
            settings={},
            judge=judge_race,
            expected="Far fewer: under a third",
            why="J is a long, narrow valley. An α that is safe across it is tiny along it. The others learn the "
            "valley's direction from their first steps.",
            flipped_by={"scaling": "std", "lam": 100.0},
        ),
        Experiment(
            question="Centre and scale the feature. What happens to the evaluations that gradient descent needs?",
            answers=["It needs far fewer", "It makes little difference"],
            settings={"scaling": "std"},
            judge=judge_scaling,
            expected="It needs far fewer",
            why="Scaling rounds the contours, so downhill points almost at the minimum. The cleverer methods earn "
            "their keep where J is ill-conditioned.",
            flipped_by={"data": "moons"},
        ),
        Experiment(
            question="Make α just twice its best value. Who still finishes?",
            answers=["All four", "All but gradient descent", "Fewer than three"],
            settings={"factor": 2.0},
            judge=judge_rate,
            expected="All but gradient descent",
            why="In a narrow valley the best α is close to the largest that is stable. The other three never see α: "
            "a line search finds a length for each step.",
            flipped_by={"factor": 1.0},
        ),
    ],
    maths=maths,
    slip="These methods do not find a better minimum. On a convex J all four head for the same θ, at different speeds.",
    code=lambda _: [gradient_descent, conjugate_gradient, bfgs, lbfgs, Recollection, line_search],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
