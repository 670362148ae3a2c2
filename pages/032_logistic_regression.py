"""Lesson 3.2: a probability for every place, and the boundary where it crosses a half."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.classes import class_panel, level_line, plane_of, probability_shading
from dashboard.charts.descent import cost_panel, cost_path
from dashboard.charts.logistic import sigmoid_panel
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Slider, Trial, Verdict, log_steps
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Fill, Film, Handle, Scene
from dashboard.text import count, in_units, number, percent, subscript, term_names, tex, tex_matrix, weighted_sum
from mlalgos import PolynomialFeatures, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import polynomial, round_units, with_ones
from mlalgos.linear import penalty, unscaled
from mlalgos.logistic import LogisticRegression, cost_from, gradient_from, log_cost, log_odds, sigmoid
from mlalgos.optimizers import bfgs, gradient_descent

MAX_STEPS, FRAMES = 300, 30


@dataclass
class Fit:
    model: LogisticRegression  # of the scaled terms
    theta: Matrix  # at each step, for the terms before scaling
    powers: PolynomialFeatures
    origin: Vector
    unit: Vector
    X: Matrix
    y: Vector
    probe: Vector  # where the ring is
    accuracy: float = 0.0

    def design(self, places: Matrix) -> Matrix:
        """1, x₁, x₂, x₁², … for each place."""
        return with_ones(self.powers.transform((places - self.origin) / self.unit))


def train(data: pd.DataFrame, degree: int, lam: float, solver: str, alpha: float) -> Fit:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    origin, unit = np.array([round_units(column, centred=True) for column in X.T]).T
    unit[(origin == 0) & (unit >= 0.2) & (unit <= 5)] = 1  # such numbers are easy enough as they are
    powers = PolynomialFeatures(degree=degree)
    terms = powers.fit_transform((X - origin) / unit)
    scaler = Scaler().fit(terms)
    tol = 1e-3 if lam else 1e-4  # without λ, θ can go on growing while the slopes fade
    model = LogisticRegression(lam=lam, solver=solver, learning_rate=alpha, n_steps=MAX_STEPS, tol=tol)
    model.fit(scaler.transform(terms), y)
    theta = unscaled(model.history_.theta, scaler.mean_, scaler.scale_)
    handy = origin + unit * np.round((X.mean(axis=0) + X.std(axis=0) / 2 - origin) / unit, 1)
    return Fit(model, theta, powers, origin, unit, X, y, handy)


def run(r: Fit, threshold: float, probe: tuple[float, ...]) -> Fit:
    place = np.clip(probe or r.probe, r.X.min(axis=0) - 100 * r.unit, r.X.max(axis=0) + 100 * r.unit)
    says_1 = sigmoid(r.design(r.X) @ r.theta[-1]) >= threshold
    return replace(r, probe=place, accuracy=float(np.mean(says_1 == r.y)))


def numbers(r: Fit) -> dict[str, float]:
    theta = {f"θ[{j}]": value for j, value in enumerate(r.theta[-1])}
    h = sigmoid(r.design(r.probe[None]) @ r.theta[-1])[0]
    return {"steps": r.model.n_steps_, "J": r.model.cost_, "accuracy": r.accuracy, "h at the ring": h, **theta}


def scene(trial: Trial[Fit]) -> Scene:
    r, data, history = trial.result, trial.data, trial.result.model.history_
    rows = np.unique(np.geomspace(1, len(history), FRAMES).round().astype(int)) - 1
    plane, theta, drawn = plane_of(data, 41), r.theta[rows], data.drawn.to_numpy()
    z, at_ring = theta @ r.design(plane.points).T, theta @ r.design(r.probe[None])[0]
    cut = log_odds(trial["threshold"])
    boundary = level_line(plane, z, cut, name=f"h = {number(trial['threshold'])}")
    shaded = class_panel(data, "P(y = 1 | x): point to read it", [probability_shading(plane, sigmoid(z))], [boundary])
    symbols = (in_units(f"x{subscript(j + 1)}", data.features[j], r.origin[j], r.unit[j]) for j in (0, 1))
    return Scene(
        [
            replace(shaded, width=1.7, handle=Handle(r.probe, lambda *at: {"probe": at}, "x")),
            sigmoid_panel(theta @ r.design(drawn[:, :2]).T, drawn[:, 2], at_ring, trial["threshold"]),
            cost_panel("J after each step", cost_path(history, rows), [history], history.cost.max()),
        ],
        outcome(trial),
        tone="good" if history.status == "converged" else "warn",
        working=working(trial, theta, at_ring),
        film=Film("Step", history.steps[rows]),
        note=f"y = 1 is {data.classes[1]}. {', '.join(symbols)}. Training scales each term; θ is shown with "
        "that undone.",
    )


def working(trial: Trial[Fit], theta: Matrix, z: Vector) -> Fill:
    r = trial.result
    names, x = term_names(r.powers.terms_), (r.probe - r.origin) / r.unit
    shown = names if len(names) <= 5 else names[:4]
    terms = "".join(f" + {{theta{j}}} {name}" for j, name in enumerate(shown, 1)) + " + …" * (shown != names)
    return Fill(
        f"θᵀx = {{theta0}}{terms}\nAt the ring, x₁ = {number(x[0])} and x₂ = {number(x[1])}, so θᵀx = {{z}}\n"
        "h = g({z}) = {h}" + "\nθ has a length of {length}" * (trial["lam"] == 0),
        **{f"theta{j}": Each(theta[:, j]) for j in range(len(shown) + 1)},
        z=Each(z),
        h=Each(sigmoid(z)),
        length=Each([number(length, 3) for length in np.linalg.norm(theta, axis=1)]),
    )


def outcome(trial: Trial[Fit]) -> str:
    model, degree, m = trial.result.model, trial["degree"], len(trial.data.table)
    result = (
        f"After {count(model.n_steps_, 'step')} J is {number(model.cost_, 3)}, and the "
        f"{'straight boundary' if degree == 1 else f'boundary of degree {degree}'} gets "
        f"{round(trial.result.accuracy * m):,} of the {m:,} examples right."
    )
    if model.status_ == "converged":
        return result
    if model.separable_ and trial["lam"] == 0:
        return f"{result} With no mistakes and λ = 0, J has no minimum: a longer θ always lowers it. Try λ > 0."
    if trial["solver"] == "gd" and model.history_.overshoots:
        return f"α = {number(trial['alpha'])} overshoots the bottom of J. {result} Try a smaller α."
    return f"{result} J is still falling{': try a larger α, or BFGS' * (trial['solver'] == 'gd')}."


def maths(trial: Trial[Fit]) -> list[Formula]:
    r, t = trial.result, trial["threshold"]
    x = r.design(r.probe[None])[0]
    z = x @ r.theta[-1]
    product = rf"{tex_matrix(r.theta[-1])}^T {tex_matrix(x)}" if len(x) <= 6 else r"\theta^T x"
    m = len(trial.data.table)
    price = penalty(r.model.theta_, trial["lam"], m)
    return [
        Formula(
            "The probability at the ring",
            rf"h(x) = g\left({product}\right) = \frac{{1}}{{1 + e^{{{tex(-z)}}}}} = {tex(float(sigmoid(z)))}",
            f"g is the sigmoid, and x holds the terms 1, {', '.join(term_names(r.powers.terms_))}.",
        ),
        Formula(
            "The decision boundary",
            rf"h(x) \ge {tex(t)} \iff \theta^T x \ge \log \frac{{{tex(t)}}}{{{tex(1 - t)}}} = "
            rf"{tex(log_odds(t))}",
            "The model says y = 1 on one side of it. It is straight in the terms, however it curves in x₁ and x₂.",
        ),
        Formula(
            "The cost",
            r"J = \frac{1}{m} \sum_{i=1}^{m} \left[-y^{(i)} \log h(x^{(i)}) - (1 - y^{(i)}) \log (1 - h(x^{(i)}))"
            rf"\right] + \frac{{\lambda}}{{2m}} \sum_{{j \ge 1}} \theta_j^2 = {tex(r.model.cost_ - price)} + "
            rf"{tex(price)} = {tex(r.model.cost_)}",
            f"m = {m:,} and λ = {number(trial['lam'])}. λ acts on the θ that training sees, with each term scaled to a "
            "mean of 0 and a standard deviation of 1: "
            f"{weighted_sum(r.model.theta_, term_names(r.powers.terms_), 5)}. At θ = 0 every h is ½, so J starts at "
            "log 2 = 0.693.",
        ),
        Formula(
            "Its slopes",
            r"\frac{\partial J}{\partial \theta_j} = \frac{1}{m} \sum_{i=1}^{m} \left(h(x^{(i)}) - y^{(i)}\right) "
            r"x_j^{(i)} + \frac{\lambda}{m} \theta_j",
            "This is linear regression's formula, 1/m included, with a different h. θ₀ has no λ term.",
        ),
    ]


def table(trial: Trial[Fit]) -> pd.DataFrame:
    r, examples = trial.result, trial.data.table
    z = r.design(examples.to_numpy()[:, :2]) @ r.theta[-1]
    return pd.concat([examples, pd.DataFrame({"θᵀx": z, "h(x)": sigmoid(z)}, examples.index)], axis=1)


def judge_boundary(trial: Trial[Fit]) -> Verdict:
    r, plane = trial.result, plane_of(trial.data, 100)
    drawn = level_line(plane, sigmoid(r.design(plane.points) @ r.theta[-1]), trial["threshold"])
    places = np.column_stack([drawn["x"], drawn["y"]])[np.isfinite(drawn["x"])]
    if not len(places):
        return Verdict("Something else", "The boundary does not cross the chart.")
    z = r.design(places) @ r.theta[-1]
    answer = next((f"{value:g}" for value in (0, 0.5, 1) if abs(np.median(z) - value) < 0.05), "Something else")
    low, high = (number(round(value, 2)) for value in (z.min(), z.max()))
    found = f"{low}, to two decimal places" if low == high else f"from {low} to {high}"
    return Verdict(answer, f"At {len(z)} places where h = {number(trial['threshold'])}, θᵀx is {found}.")


def judge_curve(trial: Trial[Fit]) -> Verdict:
    curved, straight = trial.result.accuracy, trial.but(degree=1).result.accuracy
    answer = "It curves round the circle" if curved > 0.95 else "It cannot part them"
    return Verdict(answer, f"It gets {percent(curved)} right. A straight boundary gets {percent(straight)}.")


def judge_growth(trial: Trial[Fit]) -> Verdict:
    history = trial.result.model.history_
    early, last = np.linalg.norm(trial.result.theta[[len(history) // 10, -1]], axis=1)
    return Verdict(
        "It settles" if history.status == "converged" else "It keeps growing",
        f"Its length was {number(early, 3)} at step {history.steps[len(history) // 10]}, and is {number(last, 3)} at "
        f"step {history.steps[-1]}.",
    )


LESSON = TwoPartLesson(
    title="Logistic regression",
    question="Where does one class end and the other begin?",
    intro="The sigmoid turns the score θᵀx into a probability. Press play to watch the boundary settle, drag the ring "
    "to follow the arithmetic, and raise the degree to bend it.",
    source=Classes(
        sets=dict.fromkeys(["tumours", "penguins", "wines", "circle", "xor", "moons", "blobs", "spiral", "draw"], ()),
        max_rows=2_000,
        binary=True,
    ),
    controls=[
        Slider("degree", "Degree of the terms", 1, range(1, 7)),
        Choice("solver", "Optimiser", "gd", {"gd": "Gradient descent", "bfgs": "BFGS"}),
        Slider("alpha", "Learning rate α", 2.0, log_steps(0.01, 100), when=lambda s: s["solver"] == "gd"),
        Slider("lam", "Regularisation λ", 1.0, [0.0, *log_steps(0.001, 100, [1])]),
        Slider("threshold", "Say y = 1 from h =", 0.5, [k / 10 for k in range(1, 10)]),
        Numbers("probe", "The ring", (), lambda _: {}, 2, when=lambda _: False),
    ],
    prepare=train,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Along the boundary the model is undecided: h = 0.5. What is θᵀx there?",
            answers=["0", "0.5", "1", "Something else"],
            settings={},
            judge=judge_boundary,
            expected="0",
            why="g(0) = 1 / (1 + 1) = 0.5. So the sign of θᵀx picks the class, and its size says how sure "
            "the model is.",
            flipped_by={"threshold": 0.9},
        ),
        Experiment(
            question="One class surrounds the other. Add the terms x₁², x₁x₂ and x₂². What does the boundary do?",
            answers=["It cannot part them", "It curves round the circle"],
            settings={"data": "circle", "degree": 2},
            judge=judge_curve,
            expected="It curves round the circle",
            why="θ₀ − x₁² − x₂² = 0 is a circle. The model is the same as before: only the features are new.",
            flipped_by={"degree": 1},
        ),
        Experiment(
            question="A straight line can part Gentoo penguins from the rest without a mistake. With λ = 0, what "
            "happens to θ?",
            answers=["It settles", "It keeps growing"],
            settings={
                "data": "penguins",
                "columns": ("Flipper length (mm)", "Bill depth (mm)", "Species"),
                "positive": 2,
                "lam": 0.0,
                "alpha": 10.0,
            },
            judge=judge_growth,
            expected="It keeps growing",
            why="Doubling θ leaves the boundary where it is and makes every right answer surer, which lowers J. "
            "Any λ above 0 puts a stop to that.",
            flipped_by={"lam": 1.0},
        ),
    ],
    maths=maths,
    slip="The boundary is where θᵀx = 0, not 0.5. It belongs to θ: once θ is learnt, the examples can be thrown away.",
    code=lambda t: [
        sigmoid,
        log_cost,
        cost_from,
        gradient_from,
        polynomial,
        bfgs if t["solver"] == "bfgs" else gradient_descent,
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
