"""Lesson 3.1: why classification needs its own hypothesis and its own cost."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import dots, line, palette, span
from dashboard.charts.logistic import curves_panel, slope_panel, upright
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Trial, Verdict
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import count, in_units, number, tex, weighted_sum
from mlalgos import InputError, LinearRegression, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import round_units
from mlalgos.landscape import bends_down, squared_under_sigmoid
from mlalgos.logistic import LogisticRegression, cost_and_gradient, log_cost, sigmoid
from mlalgos.optimizers import gradient_descent
from mlalgos.steps import History, record

DISTANCES = [k / 4 for k in range(21)]
SLOPES = np.linspace(-10, 10, 101)
LAM, ALPHA, N_STEPS = 0.1, 1.0, 60


@dataclass
class Rule:
    """One model's answer at each distance of the far example."""

    theta: Matrix
    boundary: Vector  # in the feature's own units
    wrong: NDArray[np.bool_]  # which examples it gets wrong


@dataclass
class Slope:
    """One cost of h(x) = g(θx): its height at each of SLOPES, and a descent."""

    heights: Vector
    descent: History


@dataclass
class Comparison:
    origin: float
    unit: float
    far: Vector
    chosen: int  # which of the distances
    line: Rule
    logistic: Rule
    squared: Slope
    log: Slope


def run(data: pd.DataFrame, view: str, distance: float, start: float) -> Comparison:
    feature, y = data.to_numpy().T
    if np.ptp(feature) == 0:
        raise InputError("Every example has the same x, so no boundary can part them. Move one sideways.")
    origin, unit = round_units(feature, centred=True)
    x = (feature - origin) / unit
    side = 1 if x[y == 1].mean() >= x[y == 0].mean() else -1
    far = side * ((side * x[y == 1]).max() + np.ptp(x) * np.array(DISTANCES))

    def rule(model: LinearRegression | LogisticRegression, cut: float) -> Rule:
        theta = np.array([model.fit(np.append(x, extra), np.append(y, 1)).theta_ for extra in far])
        crossing = np.divide(cut - theta[:, 0], theta[:, 1], out=np.full(len(far), np.inf), where=theta[:, 1] != 0)
        return Rule(theta, origin + unit * crossing, (theta[:, :1] + theta[:, 1:] * x >= cut) != y)

    slopes = []
    for cost in (squared_under_sigmoid, cost_and_gradient):
        objective = partial(cost, X=side * Scaler().fit_transform(x), y=y)
        descent = record(gradient_descent(objective, np.array([start]), ALPHA), N_STEPS, lambda _: False)
        slopes.append(Slope(np.array([objective(theta)[0] for theta in SLOPES[:, None]]), descent))
    rules = rule(LinearRegression(), 0.5), rule(LogisticRegression(lam=LAM), 0)
    return Comparison(origin, unit, origin + unit * far, DISTANCES.index(distance), *rules, *slopes)


def numbers(r: Comparison) -> dict[str, float]:
    return {
        **{f"line's boundary at distance {DISTANCES[k]:g}": r.line.boundary[k] for k in (0, -1)},
        **{f"logistic boundary at distance {DISTANCES[k]:g}": r.logistic.boundary[k] for k in (0, -1)},
        "θ after descent on the squared cost": r.squared.descent.theta[-1, 0],
        "θ after descent on the log cost": r.log.descent.theta[-1, 0],
    }


def scene(trial: Trial[Comparison]) -> Scene:
    return far_scene(trial) if trial["view"] == "far" else cost_scene(trial)


def far_scene(trial: Trial[Comparison]) -> Scene:
    r, data = trial.result, trial.data
    near, wide = span(data.extent[:, 0]), span(data.extent[:, 0], r.far, pad=0.04)
    grid = np.union1d(np.linspace(*near, 120), wide)
    X = np.vstack([np.ones(len(grid)), (grid - r.origin) / r.unit])
    models = [
        line(grid, Each(r.line.theta @ X), palette.ERROR, "straight line"),
        line(grid, Each(sigmoid(r.logistic.theta @ X)), palette.MODEL, "logistic"),
        upright(r.line.boundary, palette.ERROR),
        upright(r.logistic.boundary, palette.MODEL),
    ]
    ring = Handle(
        np.array([r.far[r.chosen], 1]),
        lambda x, _: {"distance": DISTANCES[np.abs(r.far - x).argmin()]},
        "drag me",
        np.array([np.ptp(r.far), 1]),
    )
    across = Each([*r.far[: r.chosen, None], ring.follow(lambda at: at[:1])])
    extra = dots(across, [1], palette.CLASSES[1], size=17, symbol=palette.MARKERS[1])
    wrong = r.line.wrong & ~r.logistic.wrong & data.table.index.isin(data.drawn.index)
    x, y = (Each([column[rows] for rows in wrong]) for column in data.table.to_numpy().T)
    missed = dots(x, y, palette.ERROR, "only the line errs", size=17, symbol="circle-open", hoverinfo="skip")
    unnamed = [trace | {"showlegend": False} for trace in models]
    close = curves_panel(data, "Close up: dashes mark where h = 0.5", [*unnamed, missed], near)
    return Scene(
        [replace(curves_panel(data, "One more example, far out", [*models, extra], wide), handle=ring), close],
        Each([far_outcome(r, k, data.classes[1]) for k in range(r.chosen + 1)]),
        working=Each(
            [
                f"Line: {weighted_sum(straight, 'x')} = 0.5 at the boundary\n"
                f"Logistic: {weighted_sum(curved, 'x')} = 0 at the boundary"
                for straight, curved in zip(r.line.theta, r.logistic.theta, strict=True)
            ]
        ),
        film=Film(f"Out to {number(r.far[r.chosen], 3)}: step", np.arange(r.chosen + 1)),
        note=f"{in_units('x', data.features[0], r.origin, r.unit)}. Distance is in widths of the data, beyond the "
        f"last example with y = 1. Logistic regression has λ = {LAM}.",
    )


def far_outcome(r: Comparison, k: int, positive: str) -> str:
    line, logistic = (
        f"{number(rule.boundary[k], 3)}, with {count(rule.wrong[k].sum(), 'mistake')}" for rule in (r.line, r.logistic)
    )
    if k == 0:
        return (
            f"The line's boundary is at {line}. The logistic one is at {logistic}. The extra example has yet "
            "to move out."
        )
    return f"One “{positive}” goes out to {number(r.far[k], 3)}. {shifts(r, k)}"


def shifts(r: Comparison, k: int) -> str:
    def shift(rule: Rule) -> str:
        before, after = (number(x, 3) for x in rule.boundary[[0, k]])
        was, now = rule.wrong[[0, k]].sum(axis=1)
        place = f"stays at {before}" if before == after else f"goes from {before} to {after}"
        return f"{place}, with {count(now, 'mistake')} {'as before' if was == now else f'in place of {was}'}"

    return f"The line's boundary {shift(r.line)}. The logistic one {shift(r.logistic)}."


def cost_scene(trial: Trial[Comparison]) -> Scene:
    r = trial.result
    squared, log = (np.column_stack([each.descent.theta, each.descent.cost]) for each in (r.squared, r.log))
    handle = Handle(squared[0], lambda x, _: {"start": round(min(max(x, -10), 10))}, "start")
    concave = bends_down(r.squared.heights).any()
    shape = "bends downwards, so it is not convex" if concave else "happens to bend only upwards here"
    return Scene(
        [
            slope_panel("Squared cost", SLOPES, r.squared.heights, squared, palette.MODEL, handle),
            slope_panel("Log cost", SLOPES, r.log.heights, log, palette.MODEL),
        ],
        f"Under a sigmoid the squared cost {shape}. From θ = {number(trial['start'])}, {N_STEPS} steps of descent "
        f"reach θ = {number(squared[-1, 0], 3)} on it, and θ = {number(log[-1, 0], 3)} on the log cost.",
        working=Each(
            [
                f"Squared: θ = {number(a[0])}, J = {number(a[1])}, slope = {number(slope_a, 3)}\n"
                f"Log: θ = {number(b[0])}, J = {number(b[1])}, slope = {number(slope_b, 3)}"
                for a, b, (slope_a,), (slope_b,) in zip(
                    squared, log, r.squared.descent.gradient, r.log.descent.gradient, strict=False
                )
            ]
        ),
        film=Film("Step", r.squared.descent.steps),
        note=f"h(x) = g(θx) has one parameter, so that J can be drawn. x is {trial.data.features[0]}, scaled to a "
        f"mean of 0 and a standard deviation of 1{'' if r.far[-1] > r.far[0] else ', and reversed'}. α = {ALPHA:g}.",
    )


def maths(trial: Trial[Comparison]) -> list[Formula]:
    return far_maths(trial.result) if trial["view"] == "far" else cost_maths(trial.result)


def cost_maths(r: Comparison) -> list[Formula]:
    squared, log = (
        rf"= {tex(each.descent.cost[0])} \qquad \frac{{dJ}}{{d\theta}} = \frac{{1}}{{m}} \sum (h - y) \, {factor} x = "
        f"{tex(each.descent.gradient[0, 0])}"
        for each, factor in [(r.squared, r"h (1 - h) \,"), (r.log, "")]
    )
    return [
        Formula(
            "The squared cost, at the start",
            rf"J = \frac{{1}}{{2m}} \sum (h - y)^2 {squared}",
            f"h = g(θx), with θ = {number(r.log.descent.theta[0, 0])}. The factor h (1 − h) is nearly 0 wherever the "
            "model is sure, even if it is sure and wrong.",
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


def table(trial: Trial[Comparison]) -> pd.DataFrame:
    r = trial.result
    if trial["view"] == "cost":
        return pd.DataFrame({"θ": SLOPES, "squared cost": r.squared.heights, "log cost": r.log.heights})
    columns = {"distance": np.array(DISTANCES), "far example": r.far}
    for name, rule in [("line", r.line), ("logistic", r.logistic)]:
        columns |= {f"boundary, {name}": rule.boundary, f"mistakes, {name}": rule.wrong.sum(axis=1)}
    return pd.DataFrame(columns)


def judge_far(trial: Trial[Comparison]) -> Verdict:
    r, k = trial.result, trial.result.chosen
    rules, nudge = (r.line, r.logistic), 0.05 * np.ptp(trial.data.table.iloc[:, 0])
    moved = [not np.isclose(rule.boundary[k], rule.boundary[0], rtol=0, atol=nudge) for rule in rules]
    answer = [["Neither", "Only logistic regression's"], ["Only the line's", "Both"]][moved[0]][moved[1]]
    return Verdict(answer, shifts(r, k))


def judge_escape(trial: Trial[Comparison]) -> Verdict:
    slopes = trial.result.squared, trial.result.log
    squared, log = (float(each.descent.theta[-1, 0]) for each in slopes)
    answer = [["Neither", "Only the log cost"], ["Only the squared cost", "Both"]][squared > 0][log > 0]
    first = [number(each.descent.gradient[0, 0], 2) for each in slopes]
    return Verdict(
        answer,
        f"The squared cost starts with a slope of {first[0]} and ends at θ = {number(squared, 3)}. The log cost "
        f"starts with {first[1]} and ends at θ = {number(log, 3)}.",
    )


LESSON = Lesson(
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
            why="A miss can cost the squared error ½ at most, so it levels off and leaves descent almost no "
            "slope. The log "
            "cost is convex: the further from the bottom, the steeper.",
            flipped_by={"start": -1},
        ),
    ],
    maths=maths,
    slip="Despite its name, logistic regression is a classifier. Its h is the probability of a class, not an amount.",
    code=lambda t: [sigmoid, log_cost, cost_and_gradient, *[squared_under_sigmoid] * (t["view"] == "cost")],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
