"""Lesson 2.2: walking downhill on J."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import dots, line, palette, span
from dashboard.charts.descent import (
    cost_curve,
    cost_panel,
    cost_path,
    curve_panel,
    path,
    step_arithmetic,
    stretch,
)
from dashboard.charts.regression import contour_panel, data_limits, data_panel, units
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Toggle, Trial, Verdict, log_steps
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Film, Handle, Panel, Scene, frames
from dashboard.text import count, number, percent, subscript, tex, tex_matrix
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


def run(
    data: pd.DataFrame,
    alpha: float,
    curve: str,
    start: tuple[float, ...],
    drop: float,
    compare: bool,
    slip: bool,
    epsilon: float,
) -> Descent:
    x, y = data.to_numpy().T
    origin, unit = round_units(x)
    x = (x - origin) / unit

    def descend(alpha: float, n_steps: int, slip: bool = slip, drop: float = drop) -> History:
        if curve == "valleys":
            return record(
                gradient_descent(two_valleys, np.array([drop]), alpha),
                n_steps,
                lambda step: abs(step.gradient[0]) < 1e-3,
            )
        solver = "gd_sequential" if slip else "gd"
        model = LinearRegression(solver=solver, learning_rate=alpha, n_steps=n_steps, tol=1e-3, start=start or None)
        return model.fit(x, y).history_

    history = descend(alpha, MAX_STEPS)
    others = {rate: descend(rate, max(len(history) - 1, 20)) for rate in (alpha / 10, alpha * 3) if compare}
    beside = descend(alpha, MAX_STEPS, slip=False, drop=-drop) if slip or curve == "valleys" else None
    X = with_ones(x)
    return Descent(history, others, Bowl.of(X, y), largest_stable_rate(X), origin, unit, beside)


def numbers(r: Descent) -> dict[str, float]:
    theta = {f"θ{'₀₁'[j]}": value for j, value in enumerate(r.history.theta[-1])}
    return {"steps": r.history.steps[-1], **theta, "J": r.history.cost[-1]}


def scene(trial: Trial[Descent]) -> Scene:
    r, history = trial.result, trial.result.history
    steps = frames(len(history))
    panels = valley_panels(trial) if trial["curve"] == "valleys" else bowl_panels(trial)
    return Scene(
        [*panels, progress_panel(trial)],
        outcome(trial),
        tone="good" if history.status == "converged" and not trial["slip"] else "warn",
        working=step_arithmetic(history, trial["alpha"]),
        film=Film("Step", steps),
        uses_data=trial["curve"] == "bowl",
        note="This curve is made up, and does not use the data."
        if trial["curve"] == "valleys"
        else units(trial.data, r.origin, r.unit),
    )


def bowl_panels(trial: Trial[Descent]) -> list[Panel]:
    r, bowl = trial.result, trial.result.bowl
    theta = r.history.theta[frames(len(r.history))]
    ends = np.array(data_limits(trial.data)[0])
    X = with_ones((ends - r.origin) / r.unit)
    lines = [
        line(ends, hypothesis(bowl.best, X), palette.BEST, "best line", width=1.5, dash="dash"),
        line(ends, Each(hypothesis(theta.T, X).T), palette.MODEL, "h(x)", width=3),
    ]
    seen = theta[:3] if r.history.status == "diverged" else theta[:1]  # enough to show the overshooting
    if len(seen) > 1:
        lines += [line(ends, hypothesis(early, X), palette.faint(palette.MODEL, 0.3), width=1.5) for early in seen]
    reach = 0.9 * (max(np.abs(bowl.best).max(), np.abs(bowl.best - seen).max()) or 1.0)
    middle = 0.6 * bowl.best + 0.4 * theta[0]
    window = (middle[0] - reach, middle[0] + reach), (middle[1] - reach, middle[1] + reach)
    fitted = data_panel(trial.data, "The line swings off the chart" if len(seen) > 1 else "The line", lines)
    if len(seen) > 1:
        fitted.layout["yaxis"]["range"] = span(trial.data.extent[:, 1], hypothesis(seen.T, X))
    handle = Handle(theta[0], lambda x, y: {"start": (x, y)}, "start")
    highest = float(bowl.height(bowl.best + reach * np.array([0.7, 0.7])))
    paths = path(theta, name="one after the other" if r.beside else "")
    if r.beside:
        paths.append(
            line(r.beside.theta[:, 0], r.beside.theta[:, 1], palette.OTHER, "both at once", width=2, dash="dot")
        )
    return [
        fitted,
        contour_panel(bowl, "Its path across J's contours", window, paths, highest=highest, handle=handle),
    ]


def valley_panels(trial: Trial[Descent]) -> list[Panel]:
    history, grid = trial.result.history, np.linspace(-2.6, 2.6, 105)
    heights = np.array([two_valleys(theta)[0] for theta in grid[:, None]])
    start = np.array([trial["drop"], history.cost[0]])
    handle = Handle(start, lambda x, _: {"drop": round(min(max(x, -2.5), 2.5), 1)}, "start")
    panel = curve_panel("A cost with two valleys", grid, heights, history, handle)
    other = trial.result.beside
    assert other is not None
    walk = np.column_stack([other.theta, other.cost])[np.minimum(frames(len(history)), len(other) - 1)]
    walk[-1] = other.theta[-1, 0], other.cost[-1]  # it may have gone on for longer
    return [replace(panel, traces=[*panel.traces, *path(walk, palette.OTHER, f"from θ = {number(-trial['drop'])}")])]


def progress_panel(trial: Trial[Descent]) -> Panel:
    history, others = trial.result.history, trial.result.others
    looks = [(palette.OTHER, "dot"), (palette.ERROR, "dash")]
    traces = [
        cost_curve(run, colour, f"α = {number(rate)}", dash)
        for (rate, run), (colour, dash) in zip(others.items(), looks, strict=False)
    ]
    traces += cost_path(history, frames(len(history)), name=f"α = {number(trial['alpha'])}")
    if lull := history.first_lull(trial["epsilon"]):
        traces.append(
            dots(
                stretch(history.steps[[lull]]),
                history.cost[[lull]],
                palette.FOCUS,
                "ε test",
                size=11,
                symbol="diamond",
                hoverinfo="y",
            )
        )
    highest = max(4 * history.cost[0], history.cost.max())
    return cost_panel("J after each step", traces, [history, *others.values()], highest)


def outcome(trial: Trial[Descent]) -> str:
    r, history, alpha = trial.result, trial.result.history, number(trial["alpha"])
    steps, first, J = count(history.steps[-1], "step"), number(history.cost[0]), number(history.cost[-1])
    on_bowl = trial["curve"] == "bowl"
    if history.status == "diverged":
        advice = f"Try α below {number(r.stable_below, 2)}." if on_bowl and not trial["slip"] else "Try a smaller α."
        return (
            f"α = {alpha} diverges: each step jumps across the valley and lands higher, so J goes from {first} to "
            f"{J} in {steps}. {advice}"
        )
    if history.status == "unconverged" and (np.diff(history.cost) > 0).any():
        return (
            f"α = {alpha} never settles: after {steps} it is still bouncing from side to side, at J = {J}. Try "
            "a smaller α."
        )
    if history.status == "unconverged":
        lowest = f", and the lowest is {number(r.bowl.lowest)}" if on_bowl else ""
        advice = "smaller" if on_bowl and trial["alpha"] > 0.95 * r.stable_below else "larger"
        sentence = f"α = {alpha} crawls: after {steps} J is {J}{lowest}. Try a {advice} α."
    elif on_bowl:
        sentence = f"α = {alpha} reaches the bottom in {steps}: J falls from {first} to {J}."
    else:
        sentence = f"It settles at θ = {number(history.theta[-1, 0], 3)} with J = {J}, in the {valley(history)} valley."
    if on_bowl and r.beside:
        proper = "diverges" if r.beside.status == "diverged" else f"takes {count(r.beside.steps[-1], 'step')}"
        return (
            f"{sentence} But θ₁ used a slope taken after θ₀ had moved, which is another algorithm: it may do "
            f"better or worse. Gradient descent {proper}, by the dotted path."
        )
    if lull := history.first_lull(trial["epsilon"]):
        sentence += (
            f" Stopping once J falls by less than {percent(trial['epsilon'])} in a step would end it at step "
            f"{lull}, with J = {number(history.cost[lull])}."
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
        "At the other "
        f"extreme, α = 0.003 is at J = {number(slow.cost[-1])} after {slow.steps[-1]:,} steps, where the lowest is "
        f"{number(trial.result.bowl.lowest)}.",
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


LESSON = Lesson(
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
        Toggle("compare", "Compare with α ÷ 10 and α × 3", True),
        Toggle("slip", "Wrong: update one θ, then the other", False, when=lambda s: s["curve"] == "bowl"),
        Slider("epsilon", "Stopping test ε", 1e-4, log_steps(1e-6, 0.1, [1])),
    ],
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
