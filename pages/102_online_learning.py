"""Lesson 10.2: learn from each visitor, then throw the example away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.stream import day_panel, rate_panel, tastes_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Trial, Verdict, log_steps
from dashboard.stage import Each, Fill, Film, Scene, Tone
from dashboard.text import number, percent, subscript, tex, tex_matrix
from mlalgos.arrays import Matrix, Vector
from mlalgos.clicks import SHOWN, Traffic, click_through_rates, daily_costs, tastes_on, traffic
from mlalgos.logistic import gradient, sigmoid
from mlalgos.stochastic import decaying, stochastic_descent

DAYS, VISITORS, FROZEN_ON = 50, 15, 20
LATE = 5  # days at the end, by which the models are judged
CLOSE = 0.9  # of the best possible rate


@dataclass
class Shop:
    seen: Traffic  # kept for the charts: the model keeps none
    theta: dict[str, Matrix]  # each model's, on each morning
    rates: dict[str, Vector]
    costs: dict[str, Vector]

    def late(self, key: str) -> float:
        return float(self.rates[key][-LATE:].mean())

    def keeps_up(self, key: str) -> bool:
        return self.late(key) >= CLOSE * self.late("best")


def run(change: str, alpha: float, decay: float, seed: int) -> Shop:
    tastes = tastes_on(change, DAYS, FROZEN_ON)
    seen = traffic(tastes, VISITORS, seed)
    visitors = zip(seen.X.reshape(-1, SHOWN, 3), seen.clicked.reshape(-1, SHOWN), strict=True)
    after_each = [theta for theta, _ in stochastic_descent(sigmoid, np.zeros(3), visitors, decaying(alpha, decay))]
    online = np.array([np.zeros(3), *after_each][:-1:VISITORS])  # each day tests a θ that has not yet seen it
    theta = {"best": tastes, "frozen": online[np.minimum(np.arange(DAYS), FROZEN_ON)], "online": online}
    rates = {key: click_through_rates(rows, seen) for key, rows in theta.items()}
    return Shop(seen, theta, rates, {key: daily_costs(rows, seen) for key, rows in theta.items()})


def numbers(r: Shop) -> dict[str, float]:
    theta = {f"θ{j}": value for j, value in enumerate(r.theta["online"][-1])}
    return {**{f"late click-through rate ({key})": r.late(key) for key in reversed(r.rates)}, **theta}


def scene(trial: Trial[Shop]) -> Scene:
    r = trial.result
    sentence, tone = outcome(trial)
    return Scene(
        [day_panel(r.seen, r.theta), rate_panel(r.rates, FROZEN_ON), tastes_panel(r.theta["online"], r.theta["best"])],
        sentence,
        tone=tone,
        working=working(r),
        film=Film("Day", np.arange(1, DAYS + 1), seconds=10),
        note=f"A simulated shop: {VISITORS} visitors a day see {SHOWN} random phones each. The top pick is the one "
        "with the highest h. On the left, each model's line is where h = 0.5.",
    )


def working(r: Shop) -> Fill:
    lines, values = [], {"seen": Each(np.arange(DAYS) * VISITORS * SHOWN)}
    for key in ("online", "frozen"):
        theta = r.theta[key].round(2)
        slopes = " ".join(f"{{{key}_sign{j}}} {{{key}{j}}} x{subscript(j)}" for j in (1, 2))
        lines.append(f"{key.capitalize()}: θᵀx = {{{key}0}} {slopes}, cost {{{key}_cost}}")
        values |= {f"{key}0": Each(theta[:, 0]), f"{key}_cost": Each(r.costs[key].round(2))}
        for j in (1, 2):
            signs = np.where(theta[:, j] < 0, "−", "+").tolist()
            values |= {f"{key}_sign{j}": Each(signs), f"{key}{j}": Each(abs(theta[:, j]))}
    return Fill("\n".join([*lines, "{seen} examples learnt from so far, and none kept"]), **values)


def late_rates(r: Shop) -> str:
    return (
        f"In the last {LATE} days the online model's top pick is clicked {percent(r.late('online'))} of the time, and "
        f"the frozen model's {percent(r.late('frozen'))}. The best possible is {percent(r.late('best'))}."
    )


def outcome(trial: Trial[Shop]) -> tuple[str, Tone]:
    r = trial.result
    if r.keeps_up("online"):
        return late_rates(r), "good"
    if trial["alpha"] / (1 + trial["decay"] * DAYS * VISITORS) > 1:
        return f"{late_rates(r)} Each visitor throws θ about: try a smaller α.", "warn"
    moves = {"a larger α": trial["alpha"] < 1 or not trial["decay"], "less decay": trial["decay"]}
    return f"{late_rates(r)} θ lags behind: try {' or '.join(filter(moves.get, moves))}.", "warn"


def maths(trial: Trial[Shop]) -> list[Formula]:
    theta, (X, chance, y) = trial.result.theta["online"][-1], (part[-1, 0] for part in trial.result.seen)
    alpha, slopes = next(decaying(trial["alpha"], trial["decay"], (DAYS - 1) * VISITORS)), gradient(theta, X, y)
    top = X[pick := np.argmax(X @ theta)]
    return [
        Formula(
            "The last day's first visitor: the top pick",
            rf"h(x) = g\left({tex_matrix(theta)}^T {tex_matrix(top)}\right) = {tex(float(sigmoid(top @ theta)))}",
            "h is the predicted click-through rate, P(y = 1 | x), and g is the sigmoid. x holds 1, the price and the "
            f"screen size. The simulation's true chance is {number(chance[pick], 3)}.",
        ),
        Formula(
            "What the model learns from that visitor",
            rf"\theta := \theta - \alpha \frac{{1}}{{{SHOWN}}} \sum \left(h(x) - y\right) x = {tex_matrix(theta)} - "
            rf"{tex(alpha)} {tex_matrix(slopes)} = {tex_matrix(theta - alpha * slopes)}",
            f"The sum is over the {SHOWN} phones shown. y is 1 for each of the {int(y.sum())} that got a click. There "
            "is no (i) and no m, because there is no training set.",
        ),
        Formula(
            "The learning rate",
            rf"\alpha = \frac{{{tex(trial['alpha'])}}}{{1 + {tex(trial['decay'])} \, t}} = {tex(alpha)}",
            f"t = {(DAYS - 1) * VISITORS} visitors came before. A fixed α lets old visitors fade from θ, so that new "
            "ones count.",
        ),
    ]


def table(trial: Trial[Shop]) -> pd.DataFrame:
    r = trial.result
    columns = {f"{key} click-through rate": rates for key, rates in r.rates.items()}
    columns |= {f"{key} cost": costs for key, costs in r.costs.items()}
    columns |= {f"online θ{j}": values for j, values in enumerate(r.theta["online"].T)}
    return pd.DataFrame({"day": np.arange(1, DAYS + 1), **columns})


def judge_recovery(trial: Trial[Shop]) -> Verdict:
    r = trial.result
    answers = {(True, True): "Both", (True, False): "Only the online one", (False, True): "Only the frozen one"}
    return Verdict(answers.get((r.keeps_up("online"), r.keeps_up("frozen")), "Neither"), late_rates(r))


def judge_decay(trial: Trial[Shop]) -> Verdict:
    r, fixed = trial.result, trial.but(decay=0).result
    return Verdict(
        "It keeps up" if r.keeps_up("online") else "It falls behind",
        f"Its top pick ends up with {percent(r.late('online'))} of clicks. With α fixed it gets "
        f"{percent(fixed.late('online'))}, and the best possible is {percent(r.late('best'))}.",
    )


def judge_haste(trial: Trial[Shop]) -> Verdict:
    hasty, usual = (each.result.costs["online"][FROZEN_ON:].mean() for each in (trial, trial.but(alpha=0.5)))
    return Verdict(
        "Worse" if hasty > 1.05 * usual else "Better" if hasty < 0.95 * usual else "About the same",
        f"After day {FROZEN_ON} its cost averages {number(hasty, 3)}, against {number(usual, 3)} with α = 0.5.",
    )


CHANGES = {"sudden": "Overnight", "gradual": "Little by little", "seasonal": "To and fro", "none": "Never"}

LESSON = Lesson(
    title="Online learning",
    question="What if the examples never stop, and people change their minds?",
    intro="A shop learns which phones get clicks, one visitor at a time. After day 20, tastes change. One model goes "
    "on learning, and a copy of it is frozen. Press play.",
    controls=[
        Choice("change", "Tastes change", "sudden", CHANGES),
        Slider("alpha", "Learning rate α", 0.5, log_steps(0.01, 20)),
        Slider("decay", "Decay of α", 0.0, [0.0, *log_steps(0.001, 1, [1, 3])]),
        Slider("seed", "Another stream of visitors", 0, range(10)),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Tastes change overnight. A month later, which model picks phones nearly as well as can be?",
            answers=["Both", "Only the online one", "Only the frozen one", "Neither"],
            settings={},
            judge=judge_recovery,
            expected="Only the online one",
            why="Both are wrong on the first morning. But every wrong guess moves the online θ, and nothing moves "
            "the frozen one.",
            flipped_by={"change": "none"},
        ),
        Experiment(
            question="Decay settled stochastic descent in the last lesson. What does it do to an online model?",
            answers=["It keeps up", "It falls behind"],
            settings={"decay": 0.3},
            judge=judge_decay,
            expected="It falls behind",
            why="By the time that tastes change, α has all but gone. Decay suits a minimum that stays where it is.",
            flipped_by={"decay": 0.0},
        ),
        Experiment(
            question="A large α follows change quickly. If tastes never change, how good are predictions with α = 20?",
            answers=["Better", "About the same", "Worse"],
            settings={"change": "none", "alpha": 20.0},
            judge=judge_haste,
            expected="Worse",
            why="θ then reflects only the last few visitors, and takes their whims for a change of taste.",
            flipped_by={"alpha": 0.5},
        ),
    ],
    maths=maths,
    slip="An online model needs no separate test set. Judge it on each new example before it learns from that one, "
    "and never after.",
    code=lambda _: [stochastic_descent, sigmoid, traffic, tastes_on, click_through_rates],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
