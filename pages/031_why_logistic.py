"""Lesson 3.1: why classification needs its own hypothesis and its own cost."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.logistic import far_panels, slope_panel
from dashboard.lesson import Choice, Experiment, Formula, Slider, Trial, Verdict
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Fill, Film, Handle, Scene
from dashboard.text import count, in_units, number, tex, weighted_sum
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import round_units
from mlalgos.landscape import bends_down, squared_under_sigmoid
from mlalgos.logistic import cost_and_gradient, cost_from, gradient_from, log_cost, sigmoid
from mlalgos.optimizers import gradient_descent
from mlalgos.outlier import Rule, line_rule, logistic_rule
from mlalgos.steps import History, record

DISTANCES = [k / 4 for k in range(21)]
SLOPES = np.linspace(-10, 10, 81)
LAM, ALPHA, N_STEPS = 0.1, 1.0, 60
COSTS = {"squared": squared_under_sigmoid, "log": cost_and_gradient}


@dataclass
class Comparison:
    origin: float
    unit: float
    far: Vector  # where the far example is, at each of the distances
    line: Rule
    logistic: Rule
    X: Matrix  # the feature, scaled for the two costs of h(x) = g(θx)
    y: Vector
    heights: dict[str, Vector]  # each cost at each of the slopes
    descents: dict[str, History] = field(default_factory=dict)
    chosen: int = 0  # which of the distances

    def boundary(self, rule: Rule) -> Vector:
        """In the feature's own units."""
        return self.origin + self.unit * rule.boundary


def compare(data: pd.DataFrame) -> Comparison:
    feature, y = data.to_numpy().T
    if np.ptp(feature) == 0:
        raise InputError("Every example has the same x, so no boundary can part them. Move one sideways.")
    origin, unit = round_units(feature, centred=True)
    x = (feature - origin) / unit
    side = 1 if x[y == 1].mean() >= x[y == 0].mean() else -1
    far = side * ((side * x[y == 1]).max() + np.ptp(x) * np.array(DISTANCES))
    X = side * Scaler().fit_transform(x)
    heights = {name: np.array([J(theta, X, y)[0] for theta in SLOPES[:, None]]) for name, J in COSTS.items()}
    rules = line_rule(x, y, far), logistic_rule(x, y, far, LAM)
    return Comparison(origin, unit, origin + unit * far, *rules, X, y, heights)


def run(r: Comparison, view: str, distance: float, start: float) -> Comparison:
    if view == "far":
        return replace(r, chosen=DISTANCES.index(distance))
    loops = {name: gradient_descent(partial(J, X=r.X, y=r.y), np.array([start]), ALPHA) for name, J in COSTS.items()}
    return replace(r, descents={name: record(loop, N_STEPS, lambda _: False) for name, loop in loops.items()})


def numbers(r: Comparison) -> dict[str, float]:
    if r.descents:
        return {f"θ after descent on the {name} cost": each.theta[-1, 0] for name, each in r.descents.items()}
    rules = {"line's": r.line, "logistic": r.logistic}
    moments = {"boundary": r.chosen, "boundary before the move": 0}
    return {f"{name} {moment}": r.boundary(rule)[k] for moment, k in moments.items() for name, rule in rules.items()}


def scene(trial: Trial[Comparison]) -> Scene:
    return far_scene(trial) if trial["view"] == "far" else cost_scene(trial)


def far_scene(trial: Trial[Comparison]) -> Scene:
    r, data = trial.result, trial.data
    filmed = r.chosen + 1
    ring = Handle(
        np.array([r.far[r.chosen], 1]),
        lambda x, _: {"distance": DISTANCES[np.abs(r.far - x).argmin()]},
        "drag me",
        np.array([np.ptp(r.far), 1]),
    )
    return Scene(
        far_panels(data, r.line, r.logistic, r.far, (r.origin, r.unit), ring, filmed),
        Each([far_outcome(r, k, data.classes[1]) for k in range(filmed)]),
        working=Each(
            [
                f"Line: {weighted_sum(straight, 'x')} = 0.5 at the boundary\n"
                f"Logistic: {weighted_sum(curved, 'x')} = 0 at the boundary"
                for straight, curved in zip(r.line.theta[:filmed], r.logistic.theta, strict=False)
            ]
        ),
        film=Film("Distance", DISTANCES[:filmed]),
        note=f"{in_units('x', data.features[0], r.origin, r.unit)}. Distance is in widths of the data, beyond the "
        f"last example with y = 1. Logistic regression has λ = {LAM}.",
    )


def far_outcome(r: Comparison, k: int, positive: str) -> str:
    if k:
        return f"One “{positive}” goes out to {number(r.far[k], 3)}. {shifts(r, k)}"
    line, logistic = (
        f"{number(r.boundary(rule)[0], 3)}, with {count(rule.wrong[0].sum(), 'mistake')}"
        for rule in (r.line, r.logistic)
    )
    return f"Before the extra example moves out, the line's boundary is at {line}. The logistic one is at {logistic}."


def shifts(r: Comparison, k: int) -> str:
    def shift(rule: Rule) -> str:
        before, after = (number(x, 3) for x in r.boundary(rule)[[0, k]])
        was, now = rule.wrong[[0, k]].sum(axis=1)
        place = f"stays at {before}" if before == after else f"goes from {before} to {after}"
        return f"{place}, with {count(now, 'mistake')} {'as before' if was == now else f'in place of {was}'}"

    return f"The line's boundary {shift(r.line)}. The logistic one {shift(r.logistic)}."


def cost_scene(trial: Trial[Comparison]) -> Scene:
    r = trial.result
    squared, log = r.descents.values()
    handle = Handle(
        np.array([trial["start"], squared.cost[0]]), lambda x, _: {"start": round(np.clip(x, -10, 10))}, "start"
    )
    concave = bends_down(r.heights["squared"]).any()
    shape = "bends downwards, so it is not convex" if concave else "happens to bend only upwards here"
    working = {
        name: Fill(
            "θ = {theta}, J = {J}, slope = {d}", theta=Each(h.theta[:, 0]), J=Each(h.cost), d=Each(h.gradient[:, 0])
        )
        for name, h in r.descents.items()
    }
    return Scene(
        [
            slope_panel("Squared cost", SLOPES, r.heights["squared"], squared, handle),
            slope_panel("Log cost", SLOPES, r.heights["log"], log),
        ],
        f"Under a sigmoid the squared cost {shape}. From θ = {number(trial['start'])}, {N_STEPS} steps of descent "
        f"reach θ = {number(squared.theta[-1, 0], 3)} on it, and θ = {number(log.theta[-1, 0], 3)} on the log cost.",
        working=Fill("Squared: {squared}\nLog: {log}", squared=Each([working["squared"]]), log=Each([working["log"]])),
        film=Film("Step", squared.steps),
        note=f"h(x) = g(θx) has one parameter, so that J can be drawn. x is {trial.data.features[0]}, scaled to a "
        f"mean of 0 and a standard deviation of 1{'' if r.far[-1] > r.far[0] else ', and reversed'}. α = {ALPHA:g}.",
    )


def maths(trial: Trial[Comparison]) -> list[Formula]:
    return far_maths(trial.result) if trial["view"] == "far" else cost_maths(trial.result)


def cost_maths(r: Comparison) -> list[Formula]:
    squared, log = (
        rf"= {tex(each.cost[0])} \qquad \frac{{dJ}}{{d\theta}} = \frac{{1}}{{m}} \sum (h - y) \, {factor} x = "
        f"{tex(each.gradient[0, 0])}"
        for each, factor in zip(r.descents.values(), [r"h (1 - h) \,", ""], strict=True)
    )
    return [
        Formula(
            "The squared cost, at the start",
            rf"J = \frac{{1}}{{2m}} \sum (h - y)^2 {squared}",
            f"h = g(θx), with θ = {number(r.descents['log'].theta[0, 0])}. The factor h (1 − h) is nearly 0 wherever "
            "the model is sure, even if it is sure and wrong.",
        ),
        Formula(
            "The log cost, at the start",
            rf"J = \frac{{1}}{{m}} \sum \left[-y \log h - (1 - y) \log (1 - h)\right] {log}",
            "The logarithm cancels that factor, so the worse a miss is, the harder it pulls on θ.",
        ),
    ]


def far_maths(r: Comparison) -> list[Formula]:
    k = r.chosen
    x = (r.far[k] - r.origin) / r.unit
    straight, z = (rule.theta[k] @ [1, x] for rule in (r.line, r.logistic))
    return [
        Formula(
            "The hypothesis",
            r"h(x) = g(\theta_0 + \theta_1 x) \qquad g(z) = \frac{1}{1 + e^{-z}}",
            "g is the sigmoid. It keeps h between 0 and 1, so h can be read as the probability that y = 1.",
        ),
        Formula(
            "What the far example costs the line",
            rf"\tfrac{{1}}{{2}} (h - y)^2 = \tfrac{{1}}{{2}} ({tex(straight)} - 1)^2 = {tex((straight - 1) ** 2 / 2)}",
            f"h is the line's height at x = {number(x)}. It pays for any gap from 1, even for going past it.",
        ),
        Formula(
            "What it costs logistic regression",
            rf"-y \log h - (1 - y) \log (1 - h) = -\log g({tex(z)}) = {tex(float(log_cost(z, 1)))}",
            "With y = 1 only the first term counts. The cost fades to 0 as h nears 1, and grows without limit as h "
            "nears 0. J is its mean over the examples.",
        ),
    ]


def code(trial: Trial[Comparison]) -> list[Callable[..., object]]:
    if trial["view"] == "far":
        return [sigmoid, log_cost, cost_from, line_rule, logistic_rule]
    return [sigmoid, log_cost, cost_from, gradient_from, squared_under_sigmoid]


def table(trial: Trial[Comparison]) -> pd.DataFrame:
    r = trial.result
    if trial["view"] == "cost":
        return pd.DataFrame({"θ": SLOPES, **{f"{name} cost": J for name, J in r.heights.items()}})
    columns: dict[str, np.ndarray] = {"distance": np.array(DISTANCES), "far example": r.far}
    for name, rule in [("line", r.line), ("logistic", r.logistic)]:
        columns |= {f"boundary, {name}": r.boundary(rule), f"mistakes, {name}": rule.wrong.sum(axis=1)}
    return pd.DataFrame(columns)


def judge_far(trial: Trial[Comparison]) -> Verdict:
    r, k = trial.result, trial.result.chosen
    rules, nudge = (r.line, r.logistic), 0.05 * np.ptp(trial.data.table.iloc[:, 0])
    moved = [not np.isclose(at[0], at[k], rtol=0, atol=nudge) for at in map(r.boundary, rules)]
    answer = [["Neither", "Only logistic regression's"], ["Only the line's", "Both"]][moved[0]][moved[1]]
    return Verdict(answer, shifts(r, k))


def judge_escape(trial: Trial[Comparison]) -> Verdict:
    descents = trial.result.descents.values()
    squared, log = (float(each.theta[-1, 0]) for each in descents)
    answer = [["Neither", "Only the log cost"], ["Only the squared cost", "Both"]][squared > 0][log > 0]
    first = [number(each.gradient[0, 0], 2) for each in descents]
    return Verdict(
        answer,
        f"The squared cost starts with a slope of {first[0]} and ends at θ = {number(squared, 3)}. The log cost "
        f"starts with {first[1]} and ends at θ = {number(log, 3)}.",
    )


LESSON = TwoPartLesson(
    title="Why logistic regression",
    question="Why not fit a line to the 0s and 1s?",
    intro="You can: say 1 wherever the line is above 0.5. But drag one example far out on its own side, where it is "
    "easiest to get right, and watch the two boundaries.",
    source=Classes(
        sets={"tumours": ("Worst area",), "penguins": ("Bill length (mm)",), "wines": (), "draw": ()},
        fewest=1,
        most=1,
        rows=30,
        max_rows=5_000,
        binary=True,
    ),
    controls=[
        Choice("view", "Show", "far", {"far": "A far example", "cost": "The two costs"}),
        Slider("distance", "Distance of the far example", 4.0, DISTANCES, when=lambda s: s["view"] == "far"),
        Slider("start", "Start θ", -6, range(-10, 11), when=lambda s: s["view"] == "cost"),
    ],
    beside=["rows"],
    prepare=compare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="One example with y = 1 moves as far as it can go, on its own side. Whose boundary shifts?",
            answers=["Only the line's", "Only logistic regression's", "Both", "Neither"],
            settings={"distance": 5.0},
            judge=judge_far,
            expected="Only the line's",
            why="Squared error punishes the line for going past 1, so it tilts to spare the far example. The sigmoid "
            "is already at 1 there, and has nothing to gain.",
            flipped_by={"distance": 0.0},
        ),
        Experiment(
            question="Put each cost under a sigmoid, and start descent at θ = −8: sure of itself, and wrong. On which "
            f"do {N_STEPS} steps get back to a positive θ?",
            answers=["Only the squared cost", "Only the log cost", "Both", "Neither"],
            settings={"view": "cost", "start": -8},
            judge=judge_escape,
            expected="Only the log cost",
            why="A miss can cost the squared error ½ at most, so it levels off and leaves descent almost no slope. "
            "The log cost is convex: it never flattens on the way out from its minimum.",
            flipped_by={"start": -1},
        ),
    ],
    maths=maths,
    slip="Despite its name, logistic regression is a classifier. Its h is the probability of a class, not an amount.",
    code=code,
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
