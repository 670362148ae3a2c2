"""Lesson 8.2: reshape features to suit a Gaussian, and let the Gaussian tilt to suit the features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.anomalies import boundary_panel, histogram_panels
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Settings, Slider, Sweep, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Rare
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import count, number, subscript, tex, tex_matrix
from mlalgos.anomaly import best_epsilon, log_multivariate
from mlalgos.anomaly_studies import (
    Gaussians,
    anomaly_split,
    contour,
    correlation,
    densities,
    fit_stack,
    judged,
    offsets,
    reshape,
    reshaped,
    restore,
    skewness,
    standardised,
    with_correlation,
)
from mlalgos.arrays import Matrix, Vector
from mlalgos.pca import covariance

POWERS = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.5, 2.0]
PLAIN, EDGES = POWERS.index(1), np.linspace(-5, 5, 41)
MODELS = {"each": "One each", "full": "Full Σ", "hand": "Your own"}


@dataclass
class Shapes:
    """Whatever depends on the power has a row for each of POWERS."""

    m: int  # training examples
    a: Vector  # what is added to each feature before the power
    powers: Matrix  # of each feature
    skew: Matrix
    histograms: Matrix  # of the feature that is drawn
    cv: tuple[Matrix, Vector]  # the transformed examples, and y
    gaussians: dict[str, Gaussians]  # by model
    centre: Vector  # of the learner's own Gaussian, in the data's units
    ridge: bool
    model: str = "each"  # the one that is chosen


def prepare(data: pd.DataFrame, seed: int, which: str) -> Shapes:
    X, y = data.to_numpy()[:, :2], data.to_numpy()[:, 2]
    train, rows, _ = anomaly_split(y, seed)
    a, powers = offsets(X[train]), np.where([which != "second", which != "first"], np.c_[POWERS], 1.0)
    stack, cv = reshaped(X[train], powers, a), (reshaped(X[rows], powers, a), y[rows])
    mu, Sigma, ridge = fit_stack(stack)
    gaussians = {"each": judged(mu, Sigma * np.eye(2), *cv), "full": judged(mu, Sigma, *cv)}
    Z = standardised(np.hstack([*stack]))  # two columns for each power
    shown = densities(Z[:, int(which == "second") :: 2], EDGES)
    return Shapes(
        len(train), a, powers, skewness(Z).reshape(-1, 2), shown, cv, gaussians, np.median(X[train], 0), ridge
    )


def run(shapes: Shapes, model: str, s1: float, s2: float, rho: float, centre: tuple[float, ...]) -> Shapes:
    if model != "hand":
        return replace(shapes, model=model)
    place = np.clip(centre or shapes.centre, shapes.centre - 1e4 * shapes.a, shapes.centre + 1e4 * shapes.a)
    sigma = np.sqrt(np.linalg.diagonal(shapes.gaussians["each"].Sigma)) * [s1, s2]
    own = judged(reshaped(place[None], shapes.powers, shapes.a)[:, 0], with_correlation(sigma, rho), *shapes.cv)
    return replace(shapes, gaussians={**shapes.gaussians, model: own}, centre=place, model=model)


def numbers(r: Shapes) -> dict[str, float]:
    frames = {f"c = {power:g}": POWERS.index(power) for power in (0, 0.5, 1)}
    scores = {f"F₁ ({c})": r.gaussians[r.model].cv.f1[k] for c, k in frames.items()}
    return scores | {f"{c}, skewness of x{j + 1}": r.skew[k, j] for c, k in frames.items() for j in (0, 1)}


def rival_of(model: str) -> str:
    return "each" if model == "full" else "full"


def scene(trial: Trial[Shapes]) -> Scene:
    r, data, model = trial.result, trial.data, trial["model"]
    j = int(trial["which"] == "second")

    def outline(name: str) -> tuple[str, Matrix]:
        ellipses = zip(contour(*r.gaussians[name][:3]), r.powers, strict=True)
        places = [list(map(restore, ellipse.T, powers, r.a)) for ellipse, powers in ellipses]
        return MODELS[name][0].lower() + MODELS[name][1:], np.swapaxes(places, 1, 2)

    examples = boundary_panel(data, "p = ε, in the data's own units", [outline(model), outline(rival_of(model))])
    handle = Handle(r.centre, lambda *at: {"centre": at}, "μ") if model == "hand" else None
    return Scene(
        [
            *histogram_panels(data.features[j], EDGES, r.histograms, PLAIN, r.skew[:, j]),
            replace(examples, handle=handle, width=1.6),
        ],
        Each([outcome(r, k, model) for k in range(len(POWERS))]),
        working=Each([working(trial, k) for k in range(len(POWERS))]),
        film=Film("c", POWERS, sweeps="power"),
        note=f"The histograms show the {count(r.m, 'training example')}; any beyond 5σ go in the end bars. Scores "
        "are on the cross-validation set."
        + " A feature is constant, or repeats the other, so a tiny ridge is added to Σ's diagonal."
        * r.ridge,
    )


def outcome(r: Shapes, k: int, model: str) -> str:
    ours, theirs = (r.gaussians[name].cv[k] for name in (model, rival_of(model)))
    if not ours.tp + ours.fn:
        return (
            f"The skewness is {number(r.skew[k, 0], 2)} and {number(r.skew[k, 1], 2)}, where a bell's is 0. With no "
            "anomalies labelled there is no F₁, so each line leaves out 1% of the cross-validation set."
        )
    names = {"each": "one Gaussian for each feature", "full": "the full Σ", "hand": "your μ and Σ"}
    plain = f", against {number(r.gaussians[model].cv[PLAIN].f1, 3)} with no transform" * (POWERS[k] != 1)
    return (
        f"With {names[model]}, F₁ is {number(ours.f1, 3)}{plain}. It finds {ours.tp:,} of "
        f"{count(ours.tp + ours.fn, 'anomaly', 'anomalies')}, with {count(ours.fp, 'false alarm')}. With "
        f"{names[rival_of(model)]}, F₁ is {number(theirs.f1, 3)}."
    )


def working(trial: Trial[Shapes], k: int) -> str:
    r, g = trial.result, trial.result.gaussians[trial["model"]]
    features = []
    for j, (name, c, a) in enumerate(zip(trial.data.features, r.powers[k], r.a, strict=True)):
        lifted = f"({name} + {number(a)})"
        features.append(f"x{subscript(j + 1)} = {name if c == 1 else f'{lifted}^{c:g}' if c else f'log{lifted}'}")
    rows = "; ".join(", ".join(number(value, 3) for value in row) for row in g.Sigma[k].tolist())
    return (
        f"{', '.join(features)}\nμ = [{number(g.mu[k, 0])}; {number(g.mu[k, 1])}]\n"
        f"Σ = [{rows}], a correlation of {number(correlation(g.Sigma[k]), 2)}\n"
        f"Skewness: {number(r.skew[k, 0], 2)} and {number(r.skew[k, 1], 2)}"
    )


def maths(trial: Trial[Shapes]) -> list[Formula]:
    r, k = trial.result, POWERS.index(trial["power"])
    g = r.gaussians[trial["model"]]
    return [
        Formula(
            "A transform",
            r"x \leftarrow (x + a)^c \quad \text{or, at } c = 0, \quad x \leftarrow \log(x + a)",
            f"a is {number(r.a[0])} for the first feature and {number(r.a[1])} for the second, which keeps the "
            "training values clear of 0. A c below 1 pulls in a long right tail, and c = 1 changes nothing.",
        ),
        Formula(
            "How lopsided each feature is",
            r"\text{skewness} = \frac{1}{m} \sum_{i=1}^{m} \left(\frac{x^{(i)} - \mu}{\sigma}\right)^3 = "
            rf"{tex(r.skew[k, 0], 3)} \text{{ and }} {tex(r.skew[k, 1], 3)}",
            f"μ and σ are the mean and standard deviation of the m = {r.m:,} training examples. A bell "
            "has a skewness of 0.",
        ),
        Formula(
            "The multivariate Gaussian",
            r"p(x) = \frac{\exp\left(-\frac12 (x - \mu)^T \Sigma^{-1} (x - \mu)\right)}{(2\pi)^{n/2} |\Sigma|^{1/2}}"
            rf" \qquad \mu = {tex_matrix(g.mu[k])} \quad \Sigma = {tex_matrix(g.Sigma[k])}",
            f"n = 2, and |Σ| is the determinant. x is flagged where log p(x) < {number(g.log_epsilon[k])}. Σ's "
            "diagonal holds the variances, which stretch the ellipse. The other two entries tilt it.",
        ),
        Formula(
            "Fitting it",
            r"\mu = \frac{1}{m} \sum_{i=1}^{m} x^{(i)} \qquad \Sigma = \frac{1}{m} \sum_{i=1}^{m} (x^{(i)} - \mu)"
            r"(x^{(i)} - \mu)^T",
            "Put zeros off the diagonal, and this is exactly one Gaussian for each feature. The full Σ has an inverse "
            "only if there are more examples than features, and no feature is a blend of the others.",
        ),
    ]


def table(trial: Trial[Shapes]) -> pd.DataFrame:
    r, k, examples = trial.result, POWERS.index(trial["power"]), trial.data.table
    (U,), g = reshaped(examples.to_numpy()[:, :2], r.powers[[k]], r.a), r.gaussians[trial["model"]]
    log_p = log_multivariate(U, g.mu[k], g.Sigma[k])
    results = {"x₁": U[:, 0], "x₂": U[:, 1], "log p(x)": log_p, "Flagged": log_p < g.log_epsilon[k]}
    return pd.concat([examples, pd.DataFrame(results, examples.index)], axis=1)


def compared(before: float, after: float) -> str:
    return "It rises" if after > before + 0.02 else "It falls" if after < before - 0.02 else "It hardly changes"


def judge_log(trial: Trial[Shapes]) -> Verdict:
    r, frames = trial.result, [PLAIN, POWERS.index(trial["power"])]
    before, after = r.gaussians[trial["model"]].cv.f1[frames]
    skew = [" and ".join(number(value, 2) for value in r.skew[k]) for k in frames]
    return Verdict(
        compared(before, after),
        f"F₁ goes from {number(before, 3)} to {number(after, 3)}, and the skewness from {skew[0]} to {skew[1]}.",
    )


def judge_tilt(trial: Trial[Shapes]) -> Verdict:
    gaussians, k = trial.result.gaussians, POWERS.index(trial["power"])
    before, after = gaussians["each"].cv.f1[k], gaussians[trial["model"]].cv.f1[k]
    return Verdict(
        compared(before, after),
        f"F₁ is {number(before, 3)} with one Gaussian each, and {number(after, 3)} now. In the training set the "
        f"correlation is {number(correlation(gaussians['full'].Sigma[k]), 2)}.",
    )


def by_hand(settings: Settings) -> bool:
    return bool(settings["model"] == "hand")


CORRELATED = {"data": "shuttle", "columns": ("Sensor 3", "Sensor 7", "State"), "power": 1.0}
WIDTHS = [0.25, 0.5, 0.7, 1.0, 1.5, 2.0, 4.0]

LESSON = TwoPartLesson(
    title="Features for anomaly detection",
    question="What if normal is not a bell curve?",
    intro="Blood results have long tails, which a Gaussian fits badly. Their logarithms (c = 0) fit better. Slide c to "
    "1 to undo that, then let Σ tilt the boundary.",
    source=Rare(
        sets={
            "thyroid": ("TT4", "T3"),
            "shuttle": ("Sensor 3", "Sensor 7"),
            "tumours": ("Mean area", "Mean concavity"),
        },
        rows=2_000,
        max_rows=20_000,
        unlabelled=True,
    ),
    controls=[
        Sweep("power", "Power c", 0.0, POWERS),
        Choice("which", "Transform", "both", {"both": "Both", "first": "Only x₁", "second": "Only x₂"}),
        Choice("model", "The Gaussians", "each", MODELS),
        Slider("rho", "Correlation ρ", 0.0, [-0.95, *(k / 10 for k in range(-9, 10)), 0.95], when=by_hand),
        Slider("s1", "σ₁, times the fitted one", 1.0, WIDTHS, when=by_hand),
        Slider("s2", "σ₂, times the fitted one", 1.0, WIDTHS, when=by_hand),
        Numbers("centre", "μ", (), lambda _: {}, 2, when=lambda _: False),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Ill patients have low values of both hormones, but the long tails point the other way. Take "
            "logarithms. What happens to F₁?",
            answers=["It rises", "It hardly changes", "It falls"],
            settings={"data": "thyroid"},
            judge=judge_log,
            expected="It rises",
            why="The logarithm pulls in the high values, which were raising false alarms, and spreads out the low "
            "ones. The histograms become bells, so p(x) tells the truth about what is rare.",
            flipped_by={"power": 1.0},
        ),
        Experiment(
            question="Sensors 3 and 7 normally rise together. In a fault, sensor 7 falls by itself. Switch "
            "to the full Σ. What happens to F₁?",
            answers=["It rises", "It hardly changes", "It falls"],
            settings={**CORRELATED, "model": "full"},
            judge=judge_tilt,
            expected="It rises",
            why="Separate Gaussians ask only how odd each value is, so their ellipse cannot tilt. The full Σ also "
            "asks how odd the two are together.",
            flipped_by={"model": "each"},
        ),
        Experiment(
            question="Edit Σ by hand, so that it expects one sensor to fall as the other rises. How does F₁ compare "
            "with no tilt at all?",
            answers=["It rises", "It hardly changes", "It falls"],
            settings={**CORRELATED, "model": "hand", "rho": -0.8},
            judge=judge_tilt,
            expected="It falls",
            why="A negative entry off Σ's diagonal tilts the ellipse downhill, towards the faults. Raise the "
            "correlation until your line matches the dashed one, and drag μ to move it.",
            flipped_by={"rho": 0.8},
        ),
    ],
    maths=maths,
    slip="One Gaussian for each feature is not a different model. It is the multivariate Gaussian with zeros off Σ's "
    "diagonal. It is cheaper, and works with few examples, but misses a broken correlation.",
    code=lambda _: [reshape, skewness, covariance, log_multivariate, best_epsilon],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
