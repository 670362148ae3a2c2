"""Lesson 2.1: every line is one point on a bowl."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import dots, line, palette, span
from dashboard.charts.regression import bowl_panel, contour_panel, data_limits, data_panel, units
from dashboard.intake.datasets import AREA
from dashboard.lesson import Experiment, Formula, Lesson, Numbers, Toggle, Trial, Verdict
from dashboard.sources.tables import Tables
from dashboard.stage import Fill, Handle, Scene, Spec
from dashboard.text import exact, exact_cost, number, plus, tex
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import round_units, same_line, with_ones
from mlalgos.landscape import Bowl
from mlalgos.linear import cost, hypothesis


@dataclass
class Guess:
    X: Matrix
    y: Vector
    origin: float
    unit: float
    theta: Vector
    J: float
    bowl: Bowl


def run(data: pd.DataFrame, theta: tuple[float, ...], best: bool, centred: bool, lifted: bool) -> Guess:
    x, y = data.to_numpy().T
    origin, unit = round_units(x, centred)
    X = with_ones((x - origin) / unit)
    bowl = Bowl.of(X, y)
    level_line = (float(f"{y.mean():.2g}"), 0.0)  # a first guess: about the mean, whatever x is
    guess = bowl.best if best else np.array(theta[:2] if len(theta) > 1 else level_line)
    if not best and len(theta) == 4 and theta[3] > 1e-30:  # θ comes with the units that it was chosen in
        guess = same_line(guess, theta[2:], (origin, unit))
    return Guess(X, y, origin, unit, guess, cost(guess, X, y), bowl)


def numbers(r: Guess) -> dict[str, float]:
    return {"θ₀": r.theta[0], "θ₁": r.theta[1], "J": r.J, "lowest J": r.bowl.lowest}


def scene(trial: Trial[Guess]) -> Scene:
    r, data, bowl = trial.result, trial.data, trial.result.bowl
    spread = r.y.std() or abs(r.y[0]) or 1.0
    rim = bowl.lowest + 1.2 * spread**2
    reach = np.ptp(bowl.contours(np.array([rim]))[0], axis=0) / 2 if bowl.has_one_bottom else np.full(2, 3 * spread)
    handle = Handle(r.theta, lambda x, y: {"theta": (x, y, r.origin, r.unit), "best": False}, "drag me", reach)

    def h(theta: Vector, x: Vector) -> Vector:
        return hypothesis(theta, with_ones((x - r.origin) / r.unit))

    x, y = data.drawn.to_numpy().T
    ends, gaps = np.array(data_limits(data)[0]), np.full(len(x), np.nan)
    errors = handle.follow(lambda theta: np.column_stack([y, h(theta, x), gaps]).ravel())
    fit = [
        line(np.repeat(x, 3), errors, palette.faint(palette.ERROR, 0.7), "errors", width=1.2),
        line(ends, handle.follow(lambda theta: h(theta, ends)), palette.MODEL, "h(x)", width=3),
    ]
    lifted_lines, lifted_points = lifts(trial, ends, h(r.theta, ends)) if trial["lifted"] else ([], [])
    at = handle.follow(lambda theta: theta[:1]), handle.follow(lambda theta: theta[1:])
    height = handle.follow(lambda theta: [cost(theta, r.X, r.y)])
    window = span(bowl.best[0] + [-reach[0], reach[0]]), span(bowl.best[1] + [-reach[1], reach[1]])
    size = np.abs(r.y).max()
    values = {
        "t0": handle.follow(lambda theta: exact(theta[0], size)),
        "t1": handle.follow(lambda theta: exact(theta[1], size)),
        "J": handle.follow(lambda theta: exact_cost(cost(theta, r.X, r.y), r.y)),
        "sum": handle.follow(lambda theta: 2 * len(r.y) * exact_cost(cost(theta, r.X, r.y), r.y)),
        "h": handle.follow(lambda theta: exact(theta @ r.X[0], size)),
        "error": handle.follow(lambda theta: exact(theta @ r.X[0] - r.y[0], size)),
    }
    bottom = f"The lowest that any line can reach is {number(exact_cost(bowl.lowest, r.y))}, " + (
        f"at θ₀ = {number(exact(bowl.best[0], size))} and θ₁ = {number(exact(bowl.best[1], size))}."
        if bowl.has_one_bottom
        else "and many lines reach it, because every example has the same x. Add one somewhere else."
    )
    return Scene(
        [
            data_panel(data, "A line, and its errors", [*fit, *lifted_lines]),
            contour_panel(
                bowl,
                "The same line as a point",
                window,
                [*lifted_points, dots(*at, palette.MODEL, size=11)],
                highest=2 * rim,
                handle=handle,
                equal=False,
            ),
            *([bowl_panel(bowl, "Its cost J as a height", (*at, height), 1.25 * rim)] if bowl.has_one_bottom else []),
        ],
        Fill("The line h(x) = {t0} + {t1}x costs J = {J}. " + bottom, **values),
        working=Fill(
            "First example: h = {t0} + {t1} × {x} = {h}, and y = {y}\n"
            "Its error is h − y = {error}. The squared errors add up to {sum}\n"
            "J = {sum} ÷ (2 × {m}) = {J}",
            x=r.X[0, 1],
            y=r.y[0],
            m=len(r.y),
            **values,
        ),
        note=units(data, r.origin, r.unit),
    )


def nudge_size(r: Guess) -> float:
    return float(f"{(r.y.std() or 1.0) / 2:.1g}")


def lifts(trial: Trial[Guess], ends: Vector, h: Vector) -> tuple[list[Spec], list[Spec]]:
    """The line one and two nudges higher, with what that does to J, and the same lines as points."""
    r, lines, points = trial.result, [], []
    for lift, colour in [(nudge_size(r), palette.OTHER), (2 * nudge_size(r), palette.FOCUS)]:
        change = plus(nudged(trial, np.array([lift, 0])) - r.J)
        lines.append(line(ends, h + lift, colour, f"up {number(lift)}: J {change}", width=2, dash="dash"))
        points.append(dots([r.theta[0] + lift], r.theta[1:], colour, size=10))
    return lines, points


def maths(trial: Trial[Guess]) -> list[Formula]:
    r = trial.result
    m, J = len(r.y), exact_cost(r.J, r.y)
    return [
        Formula(
            "The hypothesis is a line",
            rf"h(x) = \theta_0 + \theta_1 x = {tex(r.theta[0])} + ({tex(r.theta[1])})\,x",
            f"θ₀ is the line's height at x = 0, and θ₁ is its slope. {units(trial.data, r.origin, r.unit)}",
        ),
        Formula(
            "The cost is half the mean squared error",
            rf"J(\theta) = \frac{{1}}{{2m}} \sum_{{i=1}}^{{m}} \left(h(x^{{(i)}}) - y^{{(i)}}\right)^2"
            rf" = \frac{{{tex(2 * m * J)}}}{{2 \times {m}}} = {tex(J)}",
            "m is the number of examples, and (x⁽ⁱ⁾, y⁽ⁱ⁾) is the i-th. The half is only there to cancel the 2 "
            "that differentiating brings down.",
        ),
    ]


def table(trial: Trial[Guess]) -> pd.DataFrame:
    r = trial.result
    h = hypothesis(r.theta, r.X)
    worked = pd.DataFrame({"x, as used": r.X[:, 1], "h(x)": h, "error": h - r.y, "squared error": (h - r.y) ** 2})
    return pd.concat([trial.data.table.reset_index(drop=True), worked], axis=1)


def nudged(trial: Trial[Guess], by: Vector) -> float:
    return cost(trial.result.theta + by, trial.result.X, trial.result.y)


def judge_bottom(trial: Trial[Guess]) -> Verdict:
    r = trial.result
    angles = np.radians(np.arange(360))
    size = (r.y.std() or 1.0) / 10
    rises = [nudged(trial, size * np.array([np.cos(angle), np.sin(angle)])) - r.J for angle in angles]
    answer = "It rises, whichever way" if r.bowl.has_one_bottom else "Some way it stays level"
    evidence = f"Of 360 nudges of length {number(size, 2)}, the gentlest changed J by {number(min(rises), 2)}, "
    return Verdict(
        "Some way it falls" if min(rises) < -1e-9 * size**2 else answer,
        f"{evidence}and the steepest by {number(max(rises), 2)}.",
    )


def judge_doubling(trial: Trial[Guess]) -> Verdict:
    size = nudge_size(trial.result)
    once, twice = (nudged(trial, np.array([k * size, 0])) - trial.result.J for k in (1, 2))
    evidence = (
        f"Lifting the line by {number(size)} adds {number(once)} to J. By {number(2 * size)}, it adds {number(twice)}."
    )
    times = [answer for k, answer in [(2, "Twice as much"), (4, "Four times as much")] if np.isclose(twice, k * once)]
    return Verdict(times[0] if times else "Something else", evidence)


def judge_perfection(trial: Trial[Guess]) -> Verdict:
    r = trial.result
    perfect = 1e-20 * np.mean(r.y**2) >= r.J
    evidence = (
        "The best line passes through every example." if perfect else f"The best line still costs J = {number(r.J)}."
    )
    return Verdict("Yes, to 0" if perfect else "No, some cost is left", evidence)


LESSON = Lesson(
    title="The cost function",
    question="How wrong is a line?",
    intro="Two numbers, θ₀ and θ₁, fix a line through the house prices. The cost J adds up the line's squared errors, "
    "so every pair (θ₀, θ₁) has a height. Drag the ring and look for the lowest place.",
    source=Tables((AREA,)),
    controls=[
        Numbers(
            "theta",
            "θ",
            (),
            lambda t: {"θ₀, the intercept": t.result.theta[0], "θ₁, the slope": t.result.theta[1]},
            2,
            scale=lambda t: 2 * nudge_size(t.result),
            context=lambda t: (t.result.origin, t.result.unit),
            when=lambda s: not s["best"],
        ),
        Toggle("best", "Jump to the best line", False),
        Toggle("lifted", "Try lifting the line", False),
        Toggle(
            "centred",
            "Measure x from a typical value",
            True,
            help="Then θ₀ is the prediction for a typical example. Switch it off and the bowl stretches into a "
            "long valley.",
        ),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Start from the best line and nudge θ a little. What happens to J?",
            answers=["It rises, whichever way", "Some way it stays level", "Some way it falls"],
            settings={"best": True, "lifted": True},
            judge=judge_bottom,
            expected="It rises, whichever way",
            why="A sum of squared errors curves upwards in every direction, so the bowl has one bottom and "
            "no other dips.",
            flipped_by={"rows": 1},
        ),
        Experiment(
            question="Lift the best line a little, and J rises. How much does it rise if you lift it twice as far?",
            answers=["Twice as much", "Four times as much", "Something else"],
            settings={"best": True, "lifted": True},
            judge=judge_doubling,
            expected="Four times as much",
            why="Errors are squared, so the bowl is a parabola in every direction: nearly flat at the bottom and "
            "ever steeper away from it.",
            flipped_by={"best": False, "theta": (0.0, 0.0)},
        ),
        Experiment(
            question="With the very best θ, does the cost fall all the way to 0?",
            answers=["Yes, to 0", "No, some cost is left"],
            settings={"best": True},
            judge=judge_perfection,
            expected="No, some cost is left",
            why="J is 0 only if one line passes through every example. Houses of one size sell for different prices. "
            "Set m to 2 and look again.",
            flipped_by={"rows": 2},
        ),
    ],
    maths=maths,
    slip="h is a function of x, and J is a function of θ. The contour map has no houses on it: each of its points is "
    "a whole line.",
    code=lambda _: [hypothesis, cost],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
