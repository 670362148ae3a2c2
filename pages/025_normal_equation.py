"""Lesson 2.5: the bottom of the bowl in one step."""

import sys
from dataclasses import dataclass
from functools import cache, partial
from time import perf_counter, thread_time
from timeit import Timer

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.normal_equation import equations_panel, race_panels, timing_panel
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Toggle, Trial, Verdict, log_steps
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Fill, Film, Scene, Tone, frames
from dashboard.stage.scene import Text
from dashboard.text import count, exact_cost, number, subscript, term, tex_matrix, vector
from mlalgos import LinearRegression, Scaler, algebra
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.least_squares import normal_equation, normal_matrix
from mlalgos.linear import cost_and_gradient, hypothesis
from mlalgos.optimizers import gradient_descent

SIZES = [2, 10, 30, 100, 200]
TIMED_ROWS, TIMED_STEPS = 400, 100


@dataclass
class Solution:
    X: Matrix
    y: Vector
    A: Matrix  # XᵀX + λL
    b: Vector  # Xᵀy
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
    A, lengths = normal_matrix(X, lam), np.linalg.norm(X, axis=0)
    A, b = algebra.tidy(A, np.outer(lengths, lengths)), algebra.tidy(X.T @ y, lengths * np.linalg.norm(y))
    return Solution(X, y, A, b, algebra.rank(A), solved, descent, time_both() if view == "time" else None)


@cache
def time_both() -> Matrix:
    """Seconds that each method takes here on random data, for each number of features. The better of two tries."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(TIMED_ROWS, SIZES[-1])), rng.normal(size=TIMED_ROWS)
    models = [
        LinearRegression(solver="normal"),
        LinearRegression(solver="gd", learning_rate=0.6, n_steps=TIMED_STEPS, tol=0),
    ]
    clock = perf_counter if sys.platform == "win32" else thread_time  # which leaves out other visitors' work
    timers = [[Timer(partial(model.fit, X[:, :n], y), timer=clock) for model in models] for n in SIZES]
    return np.array([[min(timer.repeat(2, number=1)) for timer in pair] for pair in timers])


def numbers(r: Solution) -> dict[str, float]:
    theta = {f"θ[{j}]": value for j, value in enumerate(r.solved.theta_)}
    return {**theta, "J": r.solved.cost_, "rank": r.rank, "steps of descent": r.descent.n_steps_}


def scene(trial: Trial[Solution]) -> Scene:
    r, history = trial.result, trial.result.descent.history_
    if r.seconds is not None:
        return timing_scene(1000 * r.seconds)
    working: Text
    if trial["view"] == "matrices":
        cells = list(np.ndindex(len(r.A), len(r.A) + 1))
        panels = [equations_panel(r.X, r.y, matrix_name(trial), r.A, r.solved.theta_, r.b)]
        working = Each([cell_sum(trial, i, j) for i, j in cells])
        film = Film("Cell", np.arange(1, len(cells) + 1), seconds=len(cells))
    else:
        steps = frames(len(history))
        panels, film = race_panels(history, r.solved.history_), Film("Step", steps)
        theta = {f"t{j}": Each(column) for j, column in enumerate(history.theta[steps].T)}
        blanks = ", ".join(f"{{{name}}}" for name in theta)
        both = f"The normal equation: θ = {vector(r.solved.theta_)}\nDescent at step {{t}}: θ = ({blanks})"
        working = Fill(both, t=Each(steps), **theta)
    names = ", ".join([*trial.data.features, *["twice the first"] * trial["redundant"]])
    scaling = "each less its mean and over its standard deviation" if trial["scaled"] else "unscaled"
    tone: Tone = "good" if r.solved.status_ == "converged" and r.rank == len(r.A) else "warn"
    return Scene(panels, outcome(trial), tone=tone, working=working, film=film, note=f"X holds 1, {names}, {scaling}.")


def matrix_name(trial: Trial[Solution]) -> str:
    return "XᵀX + λL" if trial["lam"] else "XᵀX"


def cell_sum(trial: Trial[Solution], i: int, j: int) -> str:
    """The arithmetic of one cell of XᵀX, or of Xᵀy in the column after its last."""
    r = trial.result
    name, other, total = ("y", r.y, r.b[i]) if j == len(r.A) else (f"the one for x{subscript(j)}", r.X[:, j], r.A[i, j])
    products = [f"{term(p)} × {term(q)}" for p, q in zip(r.X[:4, i], other, strict=False)] + ["…"] * (len(r.y) > 4)
    products += [f"λ ({number(trial['lam'])})"] * bool(trial["lam"] and i == j > 0)
    return f"X's column for x{subscript(i)} times {name}, summed:\n{' + '.join(products)} = {number(total)}"


def timing_scene(ms: Matrix) -> Scene:
    (solving, descending), growth = ms[-1], ms[-1] / ms[-3]
    return Scene(
        [timing_panel(SIZES, ms, TIMED_STEPS)],
        f"From n = {SIZES[-3]} to {SIZES[-1]}, the normal equation's time grew {number(growth[0], 2)}-fold, to "
        f"{number(solving, 2)} ms. Descent's grew {number(growth[1], 2)}-fold, to {number(descending, 2)} ms. "
        "Inverting takes about n³ operations and a step about mn, so descent wins for large enough n.",
        note=f"This view alone uses random, well-scaled data with m = {TIMED_ROWS:,}, timed on this server.",
        uses_data=False,
    )


def outcome(trial: Trial[Solution]) -> str:
    r, n, matrix = trial.result, len(trial.result.A), matrix_name(trial)
    J, steps = number(exact_cost(r.solved.cost_, r.y)), count(r.descent.n_steps_, "step")
    if r.solved.status_ != "converged":
        return f"The formula gives J = {J}, but round-off in XᵀX has spoilt θ. Scale the features."
    if r.rank < n and trial["lam"]:
        return f"Beside the numbers in XᵀX, λ is lost in round-off: the rank is still {r.rank} of {n}. Try a larger λ."
    if r.rank < n:
        few = f"{count(len(r.y), 'example')} cannot fix {n} parameters"
        cause = few if len(r.y) < n else f"{count(n - r.rank, 'column')} can be made from the others"
        return (
            f"XᵀX is singular, with rank {r.rank} of {n}: {cause}. Many θ tie at J = {J}, and the pseudo-inverse picks "
            "the shortest. Try λ > 0."
        )
    descent = f"After {steps}, descent is at J = {number(r.descent.cost_)} with another θ."
    return f"{matrix} has full rank {n}, so one solve gives the minimum, J = {J}, with no α to choose. " + (
        f"Descent finds the same θ in {steps}." if agree(r) else descent
    )


def agree(r: Solution) -> bool:
    return bool(np.linalg.norm(r.descent.theta_ - r.solved.theta_) <= 1e-4 * np.linalg.norm(r.solved.theta_))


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
            rf"\theta = (X^T X + \lambda L)^{{+}} X^T y = {tex_matrix(r.A)}^{{+}} {tex_matrix(r.b)} = "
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
        f"Solved: {vector(r.solved.theta_)}. After {count(r.descent.n_steps_, 'step')} of descent: "
        f"{vector(r.descent.theta_)}.",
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
    intro="At the bottom of the bowl every slope is zero. For linear regression that is a set of linear equations, "
    "which can be solved in one step, with no α. See what can go wrong.",
    source=Tables((AREA, BEDROOMS, AGE), most=4),
    controls=[
        Choice("view", "Show", "race", {"race": "Descent", "matrices": "Matrices", "time": "Timing"}),
        Toggle("scaled", "Scale the features", True, when=lambda s: s["view"] != "time"),
        Toggle("redundant", "Add a redundant column, 2x₁", False, when=lambda s: s["view"] != "time"),
        Slider("lam", "Regularisation λ", 0, [0, *log_steps(0.01, 1000, [1, 3])], when=lambda s: s["view"] != "time"),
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
    code=lambda _: [normal_matrix, normal_equation, cost_and_gradient, gradient_descent],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
