"""Lesson 2.2: walking downhill on J."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.downhill import line_panel, path_panel, rates_panel, step_arithmetic, valleys_panel
from dashboard.charts.regression import units
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Slider, Toggle, Trial, Verdict, log_steps
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.tables import Tables
from dashboard.stage import Film, Handle, Scene, frames
from dashboard.text import count, exact_cost, number, percent, subscript, tex, tex_matrix
from mlalgos import LinearRegression
from mlalgos.features import round_units, with_ones
from mlalgos.landscape import Bowl, two_valleys
from mlalgos.linear import cost_and_gradient, hypothesis, largest_stable_rate
from mlalgos.optimizers import gradient_descent, one_after_the_other
from mlalgos.steps import History, record

MAX_STEPS = 1000


@dataclass
class Descent:
    history: History
    others: dict[float, History]  # by their α
    bowl: Bowl
    stable_below: float
    origin: float
    unit: float
    beside: History | None  # the proper descent beside the wrong one, or a start in the other valley
    lull: int | None = None  # the step at which the stopping test would end the run


def prepare(
    data: pd.DataFrame, alpha: float, curve: str, start: tuple[float, ...], drop: float, compare: bool, slip: bool
) -> Descent:
    x, y = data.to_numpy().T
    origin, unit = round_units(x)
    x = (x - origin) / unit

    def descend(alpha: float, n_steps: int, slip: bool = slip, drop: float = drop) -> History:
        if curve == "valleys":
            loop = gradient_descent(two_valleys, np.array([drop]), alpha)
            return record(loop, n_steps, settled=lambda step: abs(step.gradient[0]) < 1e-3)
        solver = "gd_sequential" if slip else "gd"
        model = LinearRegression(solver=solver, learning_rate=alpha, n_steps=n_steps, tol=1e-3, start=start or None)
        return model.fit(x, y).history_

    history = descend(alpha, MAX_STEPS)
    rates = (alpha / 10, alpha * 3) if compare and (curve == "valleys" or not slip) else ()
    others = {rate: descend(rate, max(len(history) - 1, 20)) for rate in rates}
    beside = descend(alpha, MAX_STEPS, slip=False, drop=-drop) if slip or curve == "valleys" else None
    X = with_ones(x)
    return Descent(history, others, Bowl.of(X, y), largest_stable_rate(X), origin, unit, beside)


def run(descent: Descent, epsilon: float) -> Descent:
    return replace(descent, lull=descent.history.first_lull(epsilon))


def numbers(r: Descent) -> dict[str, float]:
    theta = {f"θ{'₀₁'[j]}": value for j, value in enumerate(r.history.theta[-1])}
    return {"steps": r.history.steps[-1], **theta, "J": r.history.cost[-1]}


def scene(trial: Trial[Descent]) -> Scene:
    r, history, on_bowl = trial.result, trial.result.history, trial["curve"] == "bowl"
    if on_bowl:
        ring = Handle(history.theta[0], lambda x, y: {"start": (x, y)}, "start")
        panels = [
            line_panel(trial.data, lambda x: with_ones((x - r.origin) / r.unit), r.bowl.best, history),
            path_panel(r.bowl, history, r.beside, ring),
        ]
    else:
        assert r.beside is not None
        start = np.array([trial["drop"], history.cost[0]])
        ring = Handle(start, lambda x, _: {"drop": round(min(max(x, -2.5), 2.5), 1)}, "start")
        panels = [valleys_panel(history, r.beside, ring)]
    name, others = f"α = {number(trial['alpha'])}", {f"α = {number(rate)}": run for rate, run in r.others.items()}
    if on_bowl and r.beside:
        name, others = "one after the other", {"both at once": r.beside}
    return Scene(
        [*panels, rates_panel(name, history, others, r.lull)],
        outcome(trial),
        tone="good" if history.status == "converged" and not (on_bowl and trial["slip"]) else "warn",
        working=step_arithmetic(history, trial["alpha"]),
        film=Film("Step", frames(len(history))),
        uses_data=on_bowl,
        note=units(trial.data, r.origin, r.unit) if on_bowl else "This curve is made up, and does not use the data.",
    )


def outcome(trial: Trial[Descent]) -> str:
    r, history, alpha = trial.result, trial.result.history, number(trial["alpha"])
    steps, first, J = count(history.steps[-1], "step"), number(history.cost[0]), number(history.cost[-1])
    on_bowl = trial["curve"] == "bowl"
    if len(history) == 1 and history.status == "converged":
        return f"It starts at the bottom, where J = {J} and the slope is all but 0. Drag the start somewhere else."
    if history.status == "diverged" and (on_bowl or len(history) <= MAX_STEPS):  # two valleys can trap it in a cycle
        advice = f"Try α below {number(r.stable_below, 3)}." if on_bowl and not trial["slip"] else "Try a smaller α."
        return (
            f"α = {alpha} diverges: each step jumps across the valley and lands higher, so J goes from {first} to "
            f"{J} in {steps}. {advice}"
        )
    if history.status != "converged" and history.overshoots:
        return f"α = {alpha} is still bouncing from side to side after {steps}, at J = {J}. Try a smaller α."
    if history.status != "converged":
        lowest = number(exact_cost(r.bowl.lowest, trial.data.extent[:, -1]))
        where = "θ is still moving" if lowest == J or not on_bowl else f"the lowest is {lowest}"
        sentence = f"α = {alpha} crawls: after {steps} J is {J}, and {where}. Try a larger α."
    elif on_bowl:
        sentence = f"α = {alpha} reaches the bottom in {steps}: J falls from {first} to {J}."
    else:
        sentence = f"It settles at θ = {number(history.theta[-1, 0], 3)} with J = {J}, in the {valley(history)} valley."
    if on_bowl and r.beside:
        proper = {"converged": "takes", "unconverged": "is not there after", "diverged": "diverges in"}[r.beside.status]
        return (
            f"{sentence} But θ₁ used a slope taken after θ₀ had moved, which is another algorithm. Gradient descent, "
            f"dotted, {proper} {count(r.beside.steps[-1], 'step')}."
        )
    if r.lull:
        sentence += (
            f" Stopping once J falls by less than {percent(trial['epsilon'])} in a step would end it at step "
            f"{r.lull}, with J = {number(history.cost[r.lull])}."
        )
    return sentence


def valley(history: History) -> str:
    return "deep" if history.theta[-1, 0] < 0 else "shallow"


def maths(trial: Trial[Descent]) -> list[Formula]:
    r, history = trial.result, trial.result.history
    first = history.theta[0] - trial["alpha"] * history.gradient[0]
    slope = Formula(
        "The slope of J along each θⱼ",
        r"\frac{\partial J}{\partial \theta_j} = \frac{1}{m} \sum_{i=1}^{m} \left(h(x^{(i)}) - "
        r"y^{(i)}\right) x_j^{(i)}",
        f"m = {len(trial.data.table):,} is the number of examples, h(x) = θ₀x₀ + θ₁x₁, x₀ = 1 and x₁ = x. "
        f"{units(trial.data, r.origin, r.unit)}",
    )
    made_up = Formula(
        "The made-up cost and its slope",
        r"J(\theta) = \frac{\theta^4}{8} - \frac{\theta^2}{2} + \frac{\theta}{5} + 1 \qquad J'(\theta) = "
        r"\frac{\theta^3}{2} - \theta + \frac{1}{5}",
        "It has one parameter, θ, and it is not convex: it bends downwards in the middle.",
    )
    return [
        Formula(
            "The update, and the first step as it should be",
            rf"\theta := \theta - \alpha \nabla J(\theta) = {tex_matrix(history.theta[0])} - {tex(trial['alpha'])} "
            rf"{tex_matrix(history.gradient[0])} = {tex_matrix(first)}",
            "α is the learning rate. ∇J is the list of J's slopes, one for each θⱼ, all taken before any θⱼ moves.",
        ),
        slope if trial["curve"] == "bowl" else made_up,
        Formula(
            "An automatic stopping test",
            rf"0 \le J_\text{{before}} - J_\text{{after}} < \varepsilon \, J_\text{{before}} \qquad \varepsilon = "
            rf"{tex(trial['epsilon'])}",
            "A small α can fool it, since J then falls slowly anywhere. The run itself goes on until the slopes are "
            f"about 0, or for {MAX_STEPS:,} steps.",
        ),
    ]


def table(trial: Trial[Descent]) -> pd.DataFrame:
    history = trial.result.history
    theta = {f"θ{subscript(j)}": column for j, column in enumerate(history.theta.T)}
    slopes = {f"slope along θ{subscript(j)}": column for j, column in enumerate(history.gradient.T)}
    return pd.DataFrame({"step": history.steps, **theta, "J": history.cost, **slopes})


def judge_rate(trial: Trial[Descent]) -> Verdict:
    history, slow = trial.result.history, trial.but(alpha=0.003).result.history
    answer = {
        "converged": "It gets to the bottom",
        "unconverged": "It never quite settles",
        "diverged": "J grows and grows",
    }
    return Verdict(
        answer[history.status],
        f"J went from {number(history.cost[0])} to {number(history.cost[-1])} in {count(history.steps[-1], 'step')}. "
        f"At the other extreme, α = 0.003 is at J = {number(slow.cost[-1])} after {slow.steps[-1]:,} steps, where the "
        f"lowest is {number(trial.result.bowl.lowest)}.",
    )


def judge_steps(trial: Trial[Descent]) -> Verdict:
    lengths = np.linalg.norm(np.diff(trial.result.history.theta, axis=0), axis=1)
    first, last = lengths[[0, -1]] if len(lengths) else (0, 0)
    answer = "They stay the same" if np.isclose(first, last) else "They shrink" if last < first else "They grow"
    return Verdict(answer, f"The first step moved θ by {number(first, 3)}, and the last by {number(last, 3)}.")


def judge_start(trial: Trial[Descent]) -> Verdict:
    here, there = trial.result.history, trial.but(drop=-2.0).result.history
    bowl = [trial.but(curve="bowl", alpha=0.3, start=start).result.history.cost[-1] for start in [(0, 0), (300, -100)]]
    return Verdict(
        "In the same place" if valley(here) == valley(there) else "In different places",
        f"They end at J = {number(here.cost[-1], 3)} and J = {number(there.cost[-1], 3)}. On the regression bowl, "
        f"starts at (0, 0) and (300, −100) end at J = {number(bowl[0])} and {number(bowl[1])}.",
    )


LESSON = TwoPartLesson(
    title="Gradient descent",
    question="How does a program find the bottom of the bowl?",
    intro="It feels the slope of J where it stands, takes a step downhill, and repeats. The learning rate α sets the "
    "size of the steps. Press play, then change α or drag the start.",
    source=Tables((AREA,)),
    controls=[
        Slider("alpha", "Learning rate α", 0.3, log_steps(0.001, 3)),
        Choice("curve", "Walk on", "bowl", {"bowl": "The data's J", "valleys": "Two valleys"}),
        Numbers(
            "start",
            "Start",
            (),
            lambda t: {"Start θ₀": t.result.history.theta[0, 0], "Start θ₁": t.result.history.theta[0, 1]},
            2,
            scale=lambda t: np.abs(t.result.bowl.best).max(),
            when=lambda s: s["curve"] == "bowl",
        ),
        Slider("drop", "Start θ", 0.5, [k / 10 for k in range(-25, 26)], when=lambda s: s["curve"] == "valleys"),
        Toggle("slip", "Wrong: update one θ, then the other", False, when=lambda s: s["curve"] == "bowl"),
        Toggle("compare", "Compare with α ÷ 10 and α × 3", True, when=lambda s: s["curve"] != "bowl" or not s["slip"]),
        Slider("epsilon", "Stopping test ε", 1e-4, log_steps(1e-6, 0.1, [1])),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Bigger steps should get there sooner. What happens with α = 1?",
            answers=["It gets to the bottom", "It never quite settles", "J grows and grows"],
            settings={"alpha": 1.0, "compare": False},
            judge=judge_rate,
            expected="J grows and grows",
            why="Too long a step lands higher up the far side, where the slope is steeper, so the next is longer "
            "still. Too short a step is safe, but crawls.",
            flipped_by={"alpha": 0.2},
        ),
        Experiment(
            question="α stays at 0.1 all the way down. What happens to the lengths of the steps?",
            answers=["They stay the same", "They shrink", "They grow"],
            settings={"alpha": 0.1, "compare": False},
            judge=judge_steps,
            expected="They shrink",
            why="A step is α times the slope, and the slope fades towards the bottom. There is no need to lower "
            "α on the way.",
            flipped_by={"alpha": 2.0},
        ),
        Experiment(
            question="On a cost with two valleys, one descent starts at θ = 2 and another at θ = −2. Where "
            "do they end?",
            answers=["In the same place", "In different places"],
            settings={"curve": "valleys", "drop": 2.0, "alpha": 0.1, "compare": False},
            judge=judge_start,
            expected="In different places",
            why="Descent feels only the slope under its feet, so it stays in whichever valley it meets. Linear "
            "regression's J is convex: it has only one.",
            flipped_by={"drop": -0.5},
        ),
    ],
    maths=maths,
    slip="A convex J does not make descent safe. It converges only if α is small enough.",
    code=lambda t: (
        [two_valleys, gradient_descent]
        if t["curve"] == "valleys"
        else [hypothesis, cost_and_gradient, one_after_the_other if t["slip"] else gradient_descent]
    ),
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
