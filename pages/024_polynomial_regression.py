"""Lesson 2.4: new features bend a linear model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.polynomial import LOOKS, costs_panel, fit_panel, sizes_panel
from dashboard.intake.datasets import AGE, AREA, PRICE
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Sweep, Toggle, Trial, Verdict, log_steps
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Film, Scene
from dashboard.text import (
    count,
    exact,
    exact_cost,
    number,
    percent,
    subscript,
    superscript,
    term_names,
    tex,
    weighted_sum,
)
from mlalgos import LinearRegression, PolynomialFeatures, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import polynomial, roots, scale, with_ones
from mlalgos.nested import descend_together

DEGREES = [1, 2, 3, 4, 5, 6]


@dataclass
class Fits:
    """Three ways to fit: "best", and descent on "scaled" and on "raw" features. Each has a row for each degree."""

    terms: list[tuple[int, ...]]  # the powers and products at the highest degree
    counts: list[int]  # how many features each degree has
    sizes: Vector  # each feature's largest magnitude
    best: list[Vector]  # θ
    costs: dict[str, Vector]
    rates: dict[str, Vector]
    curves: dict[str, Matrix]  # h along the grid, at each slice
    grid: Vector
    slices: Matrix  # the values of a second feature at which curves are drawn


def run(data: pd.DataFrame, kind: str, products: bool, n_steps: int) -> Fits:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    grid = X[:, 0].min() + np.ptp(X[:, 0]) * np.linspace(0, 1, 80) ** 1.5
    slices = np.quantile(X[:, 1:], [0.15, 0.85] if X.shape[1] == 2 else [0.5], axis=0, method="nearest")
    along = np.column_stack([np.tile(grid, len(slices)), slices.repeat(len(grid), axis=0)])

    # Each degree's features are the first few of the highest degree's. There is a root for each plain power.
    powers = PolynomialFeatures(degree=DEGREES[-1], products=products and kind == "powers").fit(X)
    features, drawn = (roots(rows, DEGREES[-1]) if kind == "roots" else powers.transform(rows) for rows in (X, along))
    counts = [sum(len(term) <= degree for term in powers.terms_) for degree in DEGREES]
    widths, scaler = [n + 1 for n in counts], Scaler().fit(features)
    best = [LinearRegression().fit(features[:, :n], y) for n in counts]
    scaled = descend_together(with_ones(scaler.transform(features)), y, widths, n_steps)
    raw = descend_together(with_ones(features), y, widths, n_steps)

    heights: dict[str, Matrix] = {
        "best": np.array([model.predict(drawn[:, :n]) for model, n in zip(best, counts, strict=True)]),
        "scaled": scaled.theta @ with_ones(scaler.transform(drawn)).T,
        "raw": raw.theta @ with_ones(drawn).T,
    }
    curves = {way: h.reshape(len(DEGREES), len(slices), len(grid)) for way, h in heights.items()}
    costs = {"best": np.array([model.cost_ for model in best]), "scaled": scaled.cost, "raw": raw.cost}
    theta, rates = [model.theta_ for model in best], {"scaled": scaled.alpha, "raw": raw.alpha}
    return Fits(powers.terms_, counts, np.abs(features).max(axis=0), theta, costs, rates, curves, grid, slices)


def numbers(r: Fits) -> dict[str, float]:
    return {f"{way} J (degree {degree})": J[degree - 1] for degree in DEGREES for way, J in r.costs.items()}


def names(trial: Trial[Fits], degree: int = DEGREES[-1]) -> list[str]:
    """The features of one degree, as they are written."""
    terms = trial.result.terms[: trial.result.counts[degree - 1]]
    if trial["kind"] == "powers":
        return term_names(terms)
    signs = [superscript(len(term)) * (len(term) > 2) + "√" * (len(term) > 1) for term in terms]
    return [sign + x for sign, x in zip(signs, term_names([term[:1] for term in terms]), strict=True)]


def weights(r: Fits, degree: int) -> list[float]:
    """The best θ, less any term that adds only round-off to h."""
    theta = r.best[degree - 1]
    terms = theta * np.append(1, r.sizes)[: len(theta)]
    size = np.abs(terms).sum() / 1000
    return [weight if exact(term, size) else 0.0 for weight, term in zip(theta, terms, strict=True)]


def scene(trial: Trial[Fits]) -> Scene:
    r, data, every = trial.result, trial.data, names(trial)
    title = f"J: best, and after {count(trial['n_steps'], 'step')}"
    factors = [f"× {name}" if "√" in name else name for name in every]  # or 2 ³√x would read as a cube
    sums = [weighted_sum(weights(r, degree), factors[:n]) for degree, n in zip(DEGREES, r.counts, strict=True)]
    symbols = ", ".join(f"{x} = {name}" for x, name in zip(every, data.features, strict=False))
    return Scene(
        [
            fit_panel(data, r.grid, r.curves, r.slices),
            sizes_panel(every, r.sizes, r.counts),
            costs_panel(title, DEGREES, r.costs, legend=len(data.features) == 2),
        ],
        Each([outcome(trial, degree) for degree in DEGREES]),
        working=Each([f"The best fit, unscaled:\nh(x) = {terms}" for terms in sums]),
        film=Film("Degree", DEGREES, sweeps="degree"),
        note=f"{symbols}. Each descent uses half the largest α that is stable for it.",
    )


def costs_at(trial: Trial[Fits], degree: int) -> list[float]:
    """J for the best fit, for scaled descent and for raw descent."""
    return [exact_cost(J[degree - 1], trial.data.extent[:, -1]) for J in trial.result.costs.values()]


def outcome(trial: Trial[Fits], degree: int) -> str:
    (best, scaled, raw), straight = costs_at(trial, degree), number(costs_at(trial, 1)[0])
    sentence = f"A straight fit reaches J = {straight} at best."
    if degree > 1:
        n = trial.result.counts[degree - 1]
        sentence = f"With {n} features the best J is {number(best)}, against {straight} for a straight fit."
    if best == 0:
        sentence += " It passes through every example, which says little about new ones."
    return (
        f"{sentence} In {count(trial['n_steps'], 'step')}, descent gets to {number(scaled)} on scaled features and "
        f"{number(raw)} on raw ones."
    )


def maths(trial: Trial[Fits]) -> list[Formula]:
    r, degree = trial.result, trial["degree"]
    legend = ", ".join(f"f{subscript(j)} = {name}" for j, name in enumerate(names(trial, degree), 1))
    intercept, *slopes = weights(r, degree)
    terms = "".join(rf" + ({tex(weight)})\,f_{{{j}}}" for j, weight in enumerate(slopes[:6], 1))
    return [
        Formula(
            f"Still linear regression, on new features (here at degree {degree})",
            rf"h(x) = \theta_0 + \sum_j \theta_j f_j = {tex(intercept)}{terms}" + r" + \dots" * (len(slopes) > 6),
            f"{legend}. h is curved in x but linear in θ, so J is still a bowl.",
        ),
        Formula(
            "Why they need scaling",
            rf"f_j := \frac{{f_j - \mu_j}}{{s_j}} \qquad \alpha_\text{{raw}} = {tex(r.rates['raw'][degree - 1], 2)} "
            rf"\qquad \alpha_\text{{scaled}} = {tex(r.rates['scaled'][degree - 1], 2)}",
            "μⱼ and sⱼ are each new feature's mean and standard deviation. The largest feature decides how small α "
            "must be for all of them.",
        ),
    ]


def table(trial: Trial[Fits]) -> pd.DataFrame:
    return pd.DataFrame({"degree": DEGREES} | {f"J, {LOOKS[way][1]}": J for way, J in trial.result.costs.items()})


def judge_bend(trial: Trial[Fits]) -> Verdict:
    straight, bent = (costs_at(trial, degree)[0] for degree in (1, trial["degree"]))
    gain = exact(1 - bent / straight, 1) if straight else 0.0
    answer = "It bends, and J falls" if gain > 0.01 else "It stays all but straight"
    return Verdict(answer, f"J goes from {number(straight)} to {number(bent)}: {percent(gain)} lower.")


def judge_scaling(trial: Trial[Fits]) -> Verdict:
    (best, scaled, raw), alpha = costs_at(trial, trial["degree"]), trial.result.rates["raw"][trial["degree"] - 1]
    return Verdict(
        "It is left far behind" if raw > 1.5 * scaled else "It does about as well",
        f"Raw: J = {number(raw)}, with α = {number(alpha, 2)}. Scaled: J = {number(scaled)}. The best is "
        f"{number(best)}.",
    )


def judge_product(trial: Trial[Fits]) -> Verdict:
    young, old = trial.result.curves["best"][trial["degree"] - 1]
    gap = young - old
    return Verdict(
        "They stay parallel" if np.allclose(gap, gap[0]) else "They fan out",
        f"The curves are {number(abs(gap[0]), 3)} apart for the smallest house, and {number(abs(gap[-1]), 3)} apart "
        "for the largest.",
    )


LESSON = Lesson(
    title="Polynomial regression",
    question="Can a linear model draw a curve?",
    intro="It can, if you hand it x², x³ or √x as if they were new measurements. Slide the degree under the charts to "
    "add them one at a time, and watch both the fit and the sizes of the features.",
    source=Tables((AGE,), most=2, rows=200, max_rows=5_000),
    controls=[
        Sweep("degree", "Degree", 3, DEGREES),
        Choice("kind", "New features", "powers", {"powers": "Powers", "roots": "Roots"}),
        Toggle(
            "products",
            "Products too, such as x₁x₂",
            True,
            when=lambda s: s["kind"] == "powers" and len(s["columns"]) == 3,
        ),
        Slider("n_steps", "Steps of descent", 100, [int(n) for n in log_steps(1, 1000, [1, 3])]),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Give the model √x as well as x. What happens to the best fit?",
            answers=["It bends, and J falls", "It stays all but straight"],
            settings={"kind": "roots", "degree": 2},
            judge=judge_bend,
            expected="It bends, and J falls",
            why="A house loses value fast in its first years and slowly after, and √x has that shape. One "
            "well-chosen feature can do the work of several powers.",
            flipped_by={"data": "three"},
        ),
        Experiment(
            question="Go up to x⁴ and run descent without scaling. How does it compare with descent on "
            "scaled features?",
            answers=["It does about as well", "It is left far behind"],
            settings={"degree": 4},
            judge=judge_scaling,
            expected="It is left far behind",
            why="x⁴ is millions of times larger than x. The α that it allows is so small that the other θ hardly move.",
            flipped_by={"columns": ("Bathrooms", PRICE), "degree": 1},
        ),
        Experiment(
            question="Fit area x₁ and age x₂, with their squares and the product x₁x₂. How do the curves for new and "
            "old houses lie?",
            answers=["They stay parallel", "They fan out"],
            settings={"data": "ames", "columns": (AREA, AGE, PRICE), "degree": 2},
            judge=judge_product,
            expected="They fan out",
            why="A product lets one feature change another's slope: a square foot is worth more in a new house. "
            "Switch products off and they are parallel.",
            flipped_by={"products": False},
        ),
    ],
    maths=maths,
    slip="A lower J on the training set does not make a better model. More features can only lower it, even when "
    "they fit nothing but noise.",
    code=lambda t: [roots if t["kind"] == "roots" else polynomial, scale, descend_together],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
