"""Lesson 2.4: new features bend a linear model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import axis, bars, dots, line, palette, span
from dashboard.charts.regression import data_panel
from dashboard.intake.datasets import AGE, AREA, PRICE
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Sweep, Toggle, Trial, Verdict, log_steps
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Film, Panel, Scene
from dashboard.text import count, exact, exact_cost, number, percent, subscript, tex, weighted_sum
from mlalgos import LinearRegression, PolynomialFeatures, Scaler
from mlalgos.arrays import Matrix
from mlalgos.features import polynomial, roots, scale
from mlalgos.least_squares import least_squares

DEGREES = [1, 2, 3, 4, 5, 6]


@dataclass
class Fit:
    names: list[str]
    sizes: Matrix  # each new feature's largest magnitude
    best: LinearRegression
    scaled: LinearRegression  # by descent
    raw: LinearRegression  # by descent
    curves: dict[str, Matrix]  # of each of those three, a row for each slice


@dataclass
class Fits:
    by_degree: dict[int, Fit]
    grid: Matrix
    slices: Matrix  # the values of a second feature at which curves are drawn


def expand(X: Matrix, kind: str, degree: int, products: bool) -> tuple[Matrix, list[str]]:
    """The new features, and their names."""
    symbols = ["x"] if X.shape[1] == 1 else ["x₁", "x₂"]
    if kind == "roots":
        return roots(X, degree), [sign + x for sign in ["", "√", "³√", "⁴√", "⁵√", "⁶√"][:degree] for x in symbols]
    powers = PolynomialFeatures(degree=degree, products=products).fit(X)
    raised = ["", "", *"²³⁴⁵⁶"]
    names = ["".join(symbols[j] + raised[term.count(j)] for j in sorted(set(term))) for term in powers.terms_]
    return powers.transform(X), names


def run(data: pd.DataFrame, kind: str, products: bool, n_steps: int) -> Fits:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    grid = X[:, 0].min() + np.ptp(X[:, 0]) * np.linspace(0, 1, 80) ** 1.5
    slices = np.quantile(X[:, 1:], [0.15, 0.85] if X.shape[1] == 2 else [0.5], axis=0, method="nearest")
    along = np.vstack([np.column_stack([grid, np.tile(other, (len(grid), 1))]) for other in slices])
    fits = {}
    for degree in DEGREES:
        (features, names), (drawn, _) = (
            expand(X, kind, degree, products),
            expand(along, kind, degree, products),
        )
        scaler = Scaler().fit(features)
        best = LinearRegression().fit(features, y)
        raw = LinearRegression(solver="gd", n_steps=n_steps).fit(features, y)
        scaled = LinearRegression(solver="gd", n_steps=n_steps).fit(scaler.transform(features), y)
        curves = {
            "best": best.predict(drawn),
            "raw": raw.predict(drawn),
            "scaled": scaled.predict(scaler.transform(drawn)),
        }
        curves = {name: heights.reshape(len(slices), -1) for name, heights in curves.items()}
        fits[degree] = Fit(names, np.abs(features).max(axis=0), best, scaled, raw, curves)
    return Fits(fits, grid, slices)


def numbers(r: Fits) -> dict[str, float]:
    return {
        f"J at degree {degree}, {name}": model.cost_
        for degree, fit in r.by_degree.items()
        for name, model in [("best", fit.best), ("scaled descent", fit.scaled), ("raw descent", fit.raw)]
    }


LOOKS = {
    "best": (palette.BEST, "best fit", "solid"),
    "scaled": (palette.MODEL, "descent, scaled", "dash"),
    "raw": (palette.ERROR, "descent, raw", "dot"),
}


def scene(trial: Trial[Fits]) -> Scene:
    r, data = trial.result, trial.data
    fits = list(r.by_degree.values())

    def curve(name: str, row: int = 0) -> Each:
        return Each(np.array([fit.curves[name][row] for fit in fits]))

    if len(data.features) == 1:
        curves = [line(r.grid, curve(name), colour, label, dash=dash) for name, (colour, label, dash) in LOOKS.items()]
    else:
        curves = [
            line(
                r.grid,
                curve("best", row),
                palette.BEST,
                f"best fit at x₂ = {number(x2)}",
                dash=["longdash", "solid"][row],
            )
            for row, (x2,) in enumerate(r.slices)
        ]
    fitted = data_panel(data, "The fit", curves, width=1.5)
    fitted.layout["legend"] = {"x": 0.99, "xanchor": "right"}
    symbols = ["x"] if len(data.features) == 1 else ["x₁", "x₂"]
    return Scene(
        [fitted, sizes_panel(fits), costs_panel(fits, trial["n_steps"], legend=len(data.features) == 2)],
        Each(
            [
                outcome(degree, fit, fits[0], trial["n_steps"], data.table.iloc[:, -1].to_numpy())
                for degree, fit in r.by_degree.items()
            ]
        ),
        working=Each([f"The best fit, unscaled:\nh(x) = {weighted_sum(weights(fit), fit.names)}" for fit in fits]),
        film=Film("Degree", DEGREES, sweeps="degree"),
        note=", ".join(f"{x} = {name}" for x, name in zip(symbols, data.features, strict=True))
        + ". Each descent uses half the largest α that is stable for it.",
    )


def sizes_panel(fits: list[Fit]) -> Panel:
    names, sizes = fits[-1].names, np.maximum(fits[-1].sizes, 1e-300)
    shown = Each([sizes[: len(fit.names)] for fit in fits])
    positive = sizes[sizes > 1e-300] if (sizes > 1e-300).any() else np.ones(1)
    layout = {
        "xaxis": axis(
            "Feature",
            (-0.7, len(names) - 0.3),
            tickvals=np.arange(len(names)),
            ticktext=names,
            showgrid=False,
            zeroline=False,
        ),
        "yaxis": axis("Largest value (log scale)", (min(positive.min() / 3, 1), positive.max() * 3), log=True),
    }
    if len(names) > 6:  # too many to make room for them all at once
        layout["xaxis"] |= {
            "range": Each([[-0.7, max(len(fit.names), 6) - 0.3] for fit in fits]),
            "tickangle": 0,
            "tickvals": Each([list(range(0, len(f.names), 1 + len(f.names) // 7)) for f in fits]),
            "ticktext": Each([f.names[:: 1 + len(f.names) // 7] for f in fits]),
        }
    alt = f"The features' sizes run from {number(positive.min())} to {number(positive.max())}."
    return Panel(
        "How large each feature is",
        [bars(np.arange(len(names)), shown, palette.DATA, hoverinfo="y")],
        layout,
        alt=alt,
    )


def costs_panel(fits: list[Fit], n_steps: int, legend: bool) -> Panel:
    costs = {name: np.array([getattr(fit, name).cost_ for fit in fits]) for name in LOOKS}
    lowest, highest = min(J.min() for J in costs.values()), max(J.max() for J in costs.values()) or 1.0
    limits = max(lowest, 1e-6 * highest) / 1.2, highest * 1.2
    costs = {name: np.maximum(J, 1e-6 * highest) for name, J in costs.items()}  # J = 0 lies along the bottom
    traces = []
    for name, (colour, label, dash) in LOOKS.items():
        traces += [
            line(DEGREES, costs[name], colour, label if legend else "", dash=dash),
            dots(Each([[d] for d in DEGREES]), Each(costs[name][:, None]), colour, size=11),
        ]
    layout = {
        "xaxis": axis("Degree", span(DEGREES), dtick=1),
        "yaxis": axis("Cost J (log scale)", limits, log=True),
    }
    return Panel(
        f"J: best, and after {count(n_steps, 'step')}",
        traces,
        layout,
        alt="The lowest J and descent's J at each degree.",
    )


def outcome(degree: int, fit: Fit, first: Fit, n_steps: int, y: Matrix) -> str:
    best, straight, scaled, raw = (exact_cost(model.cost_, y) for model in (fit.best, first.best, fit.scaled, fit.raw))
    sentence = f"A straight fit reaches J = {number(straight)} at best."
    if degree > 1:
        sentence = (
            f"With {len(fit.names)} features the best J is {number(best)}, against {number(straight)} for a "
            "straight fit."
        )
    if best == 0:
        sentence += " It passes through every example, which says little about new ones."
    return (
        f"{sentence} In {count(n_steps, 'step')}, descent gets to {number(scaled)} on scaled features and "
        f"{number(raw)} on raw ones."
    )


def weights(fit: Fit) -> list[float]:
    """The best θ, less any term that adds only round-off to h."""
    terms = fit.best.theta_ * np.append(1, fit.sizes)
    return [
        weight if exact(term, np.abs(terms).sum() / 1000) else 0.0
        for weight, term in zip(fit.best.theta_, terms, strict=True)
    ]


def maths(trial: Trial[Fits]) -> list[Formula]:
    fit = trial.result.by_degree[trial["degree"]]
    legend = ", ".join(f"f{subscript(j)} = {name}" for j, name in enumerate(fit.names, 1))
    terms = "".join(rf" + ({tex(weight)})\,f_{{{j}}}" for j, weight in enumerate(weights(fit)[1:7], 1))
    return [
        Formula(
            f"Still linear regression, on new features (here at degree {trial['degree']})",
            rf"h(x) = \theta_0 + \sum_j \theta_j f_j = {tex(weights(fit)[0])}{terms}"
            + r" + \dots" * (len(fit.names) > 6),
            f"{legend}. h is curved in x but linear in θ, so J is still a bowl.",
        ),
        Formula(
            "Why they need scaling",
            rf"f_j := \frac{{f_j - \mu_j}}{{s_j}} \qquad \alpha_\text{{raw}} = {tex(fit.raw.learning_rate_, 2)} "
            rf"\qquad \alpha_\text{{scaled}} = {tex(fit.scaled.learning_rate_, 2)}",
            "μⱼ and sⱼ are each new feature's mean and standard deviation. The largest feature decides how small α "
            "must be for all of them.",
        ),
    ]


def table(trial: Trial[Fits]) -> pd.DataFrame:
    fits = trial.result.by_degree
    return pd.DataFrame(
        {"degree": DEGREES}
        | {f"J, {label}": [getattr(fit, name).cost_ for fit in fits.values()] for name, (_, label, _) in LOOKS.items()}
    )


def judge_bend(trial: Trial[Fits]) -> Verdict:
    straight, bent = (trial.result.by_degree[degree].best.cost_ for degree in (1, trial["degree"]))
    gain = 1 - bent / straight if straight > 1e-20 else 0.0
    answer = "It bends, and J falls" if gain > 0.01 else "It stays all but straight"
    return Verdict(answer, f"J goes from {number(straight)} to {number(bent)}: {percent(gain)} lower.")


def judge_scaling(trial: Trial[Fits]) -> Verdict:
    fit = trial.result.by_degree[trial["degree"]]
    answer = "It is left far behind" if fit.raw.cost_ > 1.5 * fit.scaled.cost_ else "It does about as well"
    return Verdict(
        answer,
        f"Raw: J = {number(fit.raw.cost_)}, with α = {number(fit.raw.learning_rate_, 2)}. Scaled: J = "
        f"{number(fit.scaled.cost_)}. The best is {number(fit.best.cost_)}.",
    )


def judge_product(trial: Trial[Fits]) -> Verdict:
    young, old = trial.result.by_degree[trial["degree"]].curves["best"]
    gap = young - old
    answer = "They stay parallel" if np.allclose(gap, gap[0]) else "They fan out"
    return Verdict(
        answer,
        f"The curves are {number(abs(gap[0]), 3)} apart for the smallest house, and {number(abs(gap[-1]), 3)} apart "
        "for the largest.",
    )


LESSON = Lesson(
    title="Polynomial regression",
    question="Can a linear model draw a curve?",
    intro="It can, if you hand it x², x³ or √x as if they were new measurements. Slide the degree under the "
    "charts to add "
    "them one at a time, and watch both the fit and the sizes of the features.",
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
    code=lambda t: [roots if t["kind"] == "roots" else polynomial, scale, least_squares],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
