"""Lesson 2.5: the bottom of the bowl in one step."""

from dataclasses import dataclass
from functools import cache
from time import perf_counter

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import axis, bars, dots, line, palette, span
from dashboard.charts.descent import cost_panel, cost_path
from dashboard.charts.matrices import Written, matrices_panel
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Toggle, Trial, Verdict, log_steps
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Fill, Film, Panel, Scene, Tone, frames
from dashboard.text import count, exact_cost, number, subscript, term, tex_matrix
from mlalgos import LinearRegression, Scaler, algebra
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.least_squares import normal_equation, normal_matrix
from mlalgos.linear import hypothesis

SIZES = [2, 5, 10, 20, 50, 100, 200, 500]
TIMED_ROWS = 2000


@dataclass
class Solution:
    X: Matrix
    y: Vector
    A: Matrix  # XᵀX + λL
    rank: int
    solved: LinearRegression
    descent: LinearRegression
    seconds: Matrix | None


def run(data: pd.DataFrame, view: str, scaled: bool, redundant: bool, lam: float) -> Solution:
    features, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    if redundant:
        features = np.column_stack([features, 2 * features[:, 0]])
    if scaled:
        features = Scaler().fit_transform(features)
    solved = LinearRegression(solver="normal", lam=lam).fit(features, y)
    descent = LinearRegression(solver="gd", lam=lam, n_steps=1000, tol=1e-6).fit(features, y)
    X = with_ones(features)
    A = normal_matrix(X, lam)
    A[np.abs(A) < 1e-13 * np.sqrt(np.outer(A.diagonal(), A.diagonal()))] = 0  # round-off, not worth writing out
    return Solution(X, y, A, algebra.rank(A), solved, descent, time_both() if view == "time" else None)


@cache
def time_both() -> Matrix:
    """Seconds that each method takes here on random data, for each number of features. The best of three."""
    rng = np.random.default_rng(0)
    seconds = np.full((len(SIZES), 2), np.inf)
    for row, n in enumerate(SIZES):
        X, y = rng.normal(size=(TIMED_ROWS, n)) * np.linspace(0.5, 1, n), rng.normal(size=TIMED_ROWS)
        models = [
            LinearRegression(solver="normal"),
            LinearRegression(solver="gd", learning_rate=0.9, tol=1e-4),
        ]
        for column in [0, 1] * 3:
            began = perf_counter()
            models[column].fit(X, y)
            seconds[row, column] = min(seconds[row, column], perf_counter() - began)
    return seconds


def numbers(r: Solution) -> dict[str, float]:
    theta = {f"θ[{j}]": value for j, value in enumerate(r.solved.theta_)}
    return {**theta, "J": r.solved.cost_, "rank": r.rank, "steps of descent": r.descent.n_steps_}


def scene(trial: Trial[Solution]) -> Scene:
    r = trial.result
    names = [*trial.data.features, *["2 × the first"] * trial["redundant"]]
    note = f"X holds 1, {', '.join(names)}" + (
        ", each less its mean and over its standard deviation." if trial["scaled"] else ", unscaled."
    )
    if r.seconds is not None:
        return timing_scene(r.seconds)
    tone: Tone = "good" if r.solved.status_ == "converged" and r.rank == len(r.A) else "warn"
    return (matrix_scene if trial["view"] == "matrices" else race_scene)(trial, outcome(trial), tone, note)


def race_scene(trial: Trial[Solution], outcome: str, tone: Tone, note: str) -> Scene:
    r, history = trial.result, trial.result.descent.history_
    steps, names = frames(len(history)), [f"θ{subscript(j)}" for j in range(len(r.A))]
    where = np.arange(len(names))
    parameters = Panel(
        "θ, by both methods",
        [
            bars(where, Each(history.theta[steps]), palette.faint(palette.MODEL, 0.75), "descent"),
            dots(where, r.solved.theta_, palette.BEST, "normal equation", size=14, symbol="x"),
        ],
        {
            "xaxis": axis(
                "Parameter",
                (-0.6, len(names) - 0.4),
                tickvals=where,
                ticktext=names,
                showgrid=False,
                zeroline=False,
            ),
            "yaxis": axis("Value", span([0], history.theta, r.solved.theta_, pad=0.12)),
            "legend": {"x": 0.99, "xanchor": "right"},
        },
        alt=f"The normal equation gives θ = {listed(r.solved.theta_)}.",
    )
    level = line([-1, 9], [r.solved.cost_] * 2, palette.BEST, "normal equation", dash="dash", width=2)
    progress = cost_panel(
        "J after each step",
        [level, *cost_path(history, steps, name="descent")],
        [history, r.solved.history_],
        history.cost[0],
    )
    thetas = {f"t{j}": Each(history.theta[steps, j]) for j in where}
    working = (
        f"The normal equation: θ = {listed(r.solved.theta_)}\nDescent at step {{t}}: θ = "
        f"({', '.join(f'{{{name}}}' for name in thetas)})"
    )
    return Scene(
        [parameters, progress],
        outcome,
        tone=tone,
        working=Fill(working, t=Each(steps), **thetas),
        film=Film("Step", steps),
        note=note,
    )


def matrix_scene(trial: Trial[Solution], outcome: str, tone: Tone, note: str) -> Scene:
    r, n = trial.result, len(trial.result.A)
    cells = [(i, j) for i in range(n) for j in range(n + 1)]  # column n stands for y
    both = np.column_stack([r.X, r.y])
    in_data = np.array([np.tile(np.isin(np.arange(n + 1), cell), (min(len(r.y), 6), 1)) for cell in cells])
    in_result = np.eye(len(cells), dtype=bool).reshape(-1, n, n + 1)
    totals, name = np.column_stack([r.A, r.X.T @ r.y]), "XᵀX + λL" if trial["lam"] else "XᵀX"

    def working(i: int, j: int) -> str:
        products = [f"{term(row[i])} × {term(row[j])}" for row in both[:5]] + ["…"] * (len(both) > 5)
        products += [f"λ ({number(trial['lam'])})"] * bool(trial["lam"] and i == j > 0)
        return (
            f"X's column for x{subscript(i)} times {'y' if j == n else f'the one for x{subscript(j)}'}, "
            f"summed:\n{' + '.join(products)} = "
            f"{number(totals[i, j])}"
        )

    data = [Written("X", r.X, lit=in_data[..., :n]), Written("y", r.y[:, None], lit=in_data[..., n:])]
    system: list[Written | str] = [
        Written(name, r.A, lit=in_result[..., :n]),
        Written("θ", r.solved.theta_[:, None], palette.BEST),
        "=",
        Written("Xᵀy", totals[:, n:], lit=in_result[..., n:]),
    ]
    panels = [matrices_panel("The examples, a row each, and the equations that θ must satisfy", [data, system])]
    film = Film("Cell", np.arange(1, len(cells) + 1), seconds=len(cells))
    return Scene(panels, outcome, tone=tone, working=Each([working(*cell) for cell in cells]), film=film, note=note)


def timing_scene(seconds: Matrix) -> Scene:
    ms = 1000 * seconds
    traces = [
        line(SIZES, ms[:, 0], palette.BEST, "normal equation", mode="lines+markers", hoverinfo="x+y"),
        line(SIZES, ms[:, 1], palette.MODEL, "descent", mode="lines+markers", hoverinfo="x+y", dash="dash"),
    ]
    layout = {
        "xaxis": axis("Features, n (log scale)", (1.7, 600), log=True),
        "yaxis": axis("Milliseconds (log scale)", (ms.min() / 1.5, ms.max() * 1.5), log=True),
    }
    growth = ms[-1] / ms[-3]
    return Scene(
        [Panel("Time to fit, as n grows", traces, layout, alt="Both methods take longer as n grows.")],
        f"From n = {SIZES[-3]} to {SIZES[-1]}, the normal equation's time grew {number(growth[0], 2)}-fold, to "
        f"{number(ms[-1, 0], 2)} ms, and "
        f"descent's {number(growth[1], 2)}-fold, to {number(ms[-1, 1], 2)} ms. Inverting costs about n³ and a step "
        "about mn, so descent wins for large enough n.",
        note=f"This view alone uses random, well-scaled data with m = {TIMED_ROWS:,}, timed once on this server.",
        uses_data=False,
    )


def outcome(trial: Trial[Solution]) -> str:
    r, n = trial.result, len(trial.result.A)
    if r.solved.status_ != "converged":
        return (
            f"The formula gives J = {number(r.solved.cost_)}, which is not the minimum: on features of such "
            "different sizes, round-off in XᵀX spoils θ. Scale them."
        )
    descent = (
        f"Descent finds the same θ in {count(r.descent.n_steps_, 'step')}."
        if agree(r)
        else f"After {count(r.descent.n_steps_, 'step')}, descent is at J = {number(r.descent.cost_)} with another θ."
    )
    if r.rank < n:
        cause = (
            f"{count(len(r.y), 'example')} cannot fix {n} parameters"
            if len(r.y) < n
            else "one column can be made from the others"
        )
        return (
            f"XᵀX is singular, with rank {r.rank} of {n}: {cause}. Many θ tie at J = "
            f"{number(exact_cost(r.solved.cost_, r.y))}, "
            "and the pseudo-inverse picks the shortest. Try λ > 0."
        )
    matrix = "XᵀX + λL" if trial["lam"] else "XᵀX"
    return (
        f"{matrix} has full rank {n}, so one solve gives the minimum, J = {number(exact_cost(r.solved.cost_, r.y))}, "
        "with no α to "
        f"choose. {descent}"
    )


def agree(r: Solution) -> bool:
    return bool(np.linalg.norm(r.descent.theta_ - r.solved.theta_) <= 1e-4 * np.linalg.norm(r.solved.theta_))


def listed(theta: Vector) -> str:
    return f"({', '.join(map(number, theta))})"


def maths(trial: Trial[Solution]) -> list[Formula]:
    r = trial.result
    return [
        Formula(
            "At the bottom of the bowl every slope is 0",
            r"J(\theta) = \frac{1}{2m} \lVert X\theta - y \rVert^2 + \frac{\lambda}{2m} \sum_{j=1}^{n} "
            r"\theta_j^2 \qquad "
            r"\nabla J(\theta) = \frac{1}{m}\left(X^T X \theta + \lambda L \theta - X^T y\right) = 0",
            f"X has a row for each of the m = {len(r.y):,} examples, led by a 1, and y holds the targets. L is the "
            f"identity matrix with a 0 in its first cell. A λ above 0 (here {number(trial['lam'])}) holds back "
            "every θ but θ₀.",
        ),
        Formula(
            "So solve for θ",
            rf"\theta = (X^T X + \lambda L)^{{+}} X^T y = {tex_matrix(r.A)}^{{+}} {tex_matrix(r.X.T @ r.y)} = "
            rf"{tex_matrix(r.solved.theta_)}",
            "⁺ is the pseudo-inverse, which is the inverse whenever there is one.",
        ),
    ]


def table(trial: Trial[Solution]) -> pd.DataFrame:
    r = trial.result
    names = ["intercept", *trial.data.features, *["twice the first"] * trial["redundant"]]
    return pd.DataFrame(
        {"feature": names, "θ by the normal equation": r.solved.theta_, "θ by descent": r.descent.theta_}
    )


def judge_agreement(trial: Trial[Solution]) -> Verdict:
    r = trial.result
    return Verdict(
        "The same θ" if agree(r) else "A different θ",
        f"Solved: {listed(r.solved.theta_)}. After {count(r.descent.n_steps_, 'step')} of descent: "
        f"{listed(r.descent.theta_)}.",
    )


def judge_redundancy(trial: Trial[Solution]) -> Verdict:
    r, before = trial.result, trial.but(redundant=False).result
    change = np.abs(hypothesis(r.solved.theta_, r.X) - hypothesis(before.solved.theta_, before.X)).max()
    answer = "They do not change" if change <= 1e-6 * np.abs(r.y).max() else "They change"
    return Verdict(
        answer if np.isfinite(change) else "There are none",
        f"The matrix has rank {r.rank} of {len(r.A)}, and no prediction moves by more than {number(change, 2)}.",
    )


def judge_lambda(trial: Trial[Solution]) -> Verdict:
    r = trial.result
    answer = "It becomes invertible" if r.rank == len(r.A) else "It stays singular"
    return Verdict(
        answer,
        f"With λ = 0 its rank is {trial.but(lam=0).result.rank} of {len(r.A)}. With λ = {number(trial['lam'])} it "
        f"is {r.rank}.",
    )


LESSON = Lesson(
    title="The normal equation",
    question="Why walk, when you can solve?",
    intro="At the bottom of the bowl every slope is zero. For linear regression that is a set of linear "
    "equations, which "
    "can be solved in one step, with no α. See what can go wrong.",
    source=Tables((AREA, BEDROOMS, AGE), most=4),
    controls=[
        Choice("view", "Show", "race", {"race": "Descent", "matrices": "Matrices", "time": "Timing"}),
        Toggle("scaled", "Scale the features", True, when=lambda s: s["view"] != "time"),
        Toggle("redundant", "Add a redundant column, 2x₁", False, when=lambda s: s["view"] != "time"),
        Slider(
            "lam",
            "Regularisation λ",
            0,
            [0, *log_steps(0.01, 1000, [1, 3])],
            when=lambda s: s["view"] != "time",
        ),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="The normal equation has no α and takes no steps. Beside a descent that is left to finish, what "
            "does it find?",
            answers=["The same θ", "A different θ"],
            settings={},
            judge=judge_agreement,
            expected="The same θ",
            why="The bowl has one bottom, and both are ways to it. Switch scaling off: the equation does not mind, "
            "but descent stalls.",
            flipped_by={"scaled": False},
        ),
        Experiment(
            question="Add a column that is twice the first, so that XᵀX has no inverse. What happens to the "
            "predictions?",
            answers=["There are none", "They change", "They do not change"],
            settings={"redundant": True, "scaled": False, "view": "matrices"},
            judge=judge_redundancy,
            expected="They do not change",
            why="The new column adds no information, so many θ give the same best fit. The pseudo-inverse picks one, "
            "sharing the weight between the twins.",
            flipped_by={"scaled": True, "lam": 100},
        ),
        Experiment(
            question="With three examples and four parameters, XᵀX is singular. What happens to the matrix when "
            "you add λ = 1?",
            answers=["It stays singular", "It becomes invertible"],
            settings={"data": "ames", "rows": 3, "lam": 1, "scaled": False, "view": "matrices"},
            judge=judge_lambda,
            expected="It becomes invertible",
            why="λ adds to the diagonal, which curves the bowl upwards along every direction that the data left level.",
            flipped_by={"lam": 0},
        ),
    ],
    maths=maths,
    slip="This formula is right on paper, but forming XᵀX squares the effect of round-off. LinearRegression's "
    "default solver checks for that, and factorises X itself when it must.",
    code=lambda _: [normal_matrix, normal_equation],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
