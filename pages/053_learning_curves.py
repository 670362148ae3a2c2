"""Lesson 5.3: whether more data would help, and what to try if not."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import diagnostics as charts
from dashboard.charts import line, palette
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Trial, Verdict, log_steps
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Panel, Scene, Spec
from dashboard.text import exact_cost, number, tex
from mlalgos import InputError, LinearRegression, PolynomialFeatures, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import learning_curve, squared_error, train
from mlalgos.estimator import Estimator
from mlalgos.refits import sane_error
from mlalgos.regressors import NearestNeighbours, NetworkRegression
from mlalgos.splits import split

SIZES = [5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320, 448, 640, 896]  # each is 4 times the fourth before
MODELS = ("simple", "complex")
REMEDIES = {
    "data": "More data",
    "fewer": "Fewer features",
    "higher": "Higher λ",
    "more": "More features",
    "powers": "Polynomial features",
    "lower": "Lower λ",
}
COLOURS = {
    "simple": palette.ERROR,
    "complex": palette.COST,
    "network": palette.BEST,
    "neighbours": palette.FOCUS,
}


@dataclass
class Study:
    """Errors are medians over the splits, with an entry for each of `sizes`. Fits are those of the first split."""

    sizes: list[int]
    first: Matrix  # x and y of the first split's training rows, in order
    grid: Vector
    splits: int
    training: dict[str, Vector] = field(default_factory=dict)
    cv: dict[str, Vector] = field(default_factory=dict)
    fits: dict[str, Matrix] = field(default_factory=dict)
    treated: dict[str, dict[str, Vector]] = field(default_factory=dict)  # cv, by model and then by remedy


def polynomial(degree: int, lam: float) -> list[Estimator]:
    return [PolynomialFeatures(degree=degree, products=False), Scaler(), LinearRegression(lam=lam)]


def prepare(
    data: pd.DataFrame,
    view: str,
    simple: int,
    complex: int,
    lam: float,
    seed: int,
    report: Callable[[float, str], None] = lambda *_: None,
) -> Study:
    X, y, degrees = data.to_numpy()[:, :-1], data.to_numpy()[:, -1], {"simple": simple, "complex": complex}
    if len(y) < (least := 29 if view == "remedies" else 10):
        raise InputError(f"This needs at least {least} examples, and there are {len(y)}. Add some more.")
    splits = [split(len(y), (0.7, 0.3), 15 * seed + k) for k in range({"grow": 15, "remedies": 7, "race": 3}[view])]
    sizes, first = [m for m in SIZES if m <= len(splits[0][0])], splits[0][0]
    scalers = [Scaler().fit(X[rows]) for rows, _ in splits]  # powers are taken from the middle of the training rows
    scaled, grid = [scaler.transform(X) for scaler in scalers], np.linspace(X[:, 0].min(), X[:, 0].max(), 120)
    places = (grid - scalers[0].mean_[0]) / scalers[0].scale_[0]
    study = Study(sizes, np.array([X[first, 0], y[first]]), grid, len(splits))

    def medians(n: int, degree: int, lam: float, sizes: list[int]) -> Matrix:
        """Training and cross-validation error at each size, using the first n features."""
        recipe = polynomial(degree, lam)
        each = zip(scaled, splits, strict=True)
        curves = [learning_curve(recipe, Z[:, :n], y, sizes, [rows], sane_error(y[rows[0]])) for Z, rows in each]
        return np.median([(curve.train[:, 0], curve.cv[:, 0]) for curve in curves], axis=0)

    if view == "grow":
        for name, degree in degrees.items():
            study.training[name], study.cv[name] = medians(1, degree, lam, sizes)
            fits = (train(polynomial(degree, lam), scaled[0][first[:m], 0], y[first[:m]]) for m in sizes)
            study.fits[name] = np.array([fit.predict(places) for fit in fits])
    elif view == "remedies":
        n, study.sizes = max(X.shape[1] - 1, 1), sizes[:-4]  # the last feature, and most of the rows, wait in reserve
        for name, degree in degrees.items():
            training, cv = medians(n, degree, lam, sizes)
            study.training[name], study.cv[name] = training[:-4], cv[:-4]
            tries = {"fewer": (n - 1, degree, lam), "higher": (n, degree, lam * 1000), "more": (n + 1, degree, lam)}
            tries |= {"powers": (n, degree + 2, lam), "lower": (n, degree, lam / 1000)}
            tried = {key: medians(*to, study.sizes)[1] for key, to in tries.items() if 1 <= to[0] <= X.shape[1]}
            study.treated[name] = {"data": cv[4:], **tried}
    else:
        study.sizes = sizes[::-3][::-1] if len(sizes) > 6 else sizes
        racers = {name: polynomial(degree, lam) for name, degree in degrees.items()}
        racers |= {"network": [NetworkRegression(lam=1e-4, n_steps=60)], "neighbours": [NearestNeighbours()]}
        for k, (name, recipe) in enumerate(racers.items()):
            report(k / len(racers), "Training four algorithms")
            J = []
            for Z, (rows, cv_rows) in reversed(list(zip(scaled, splits, strict=True))):
                models = [train(recipe, Z[rows[:m], 0], y[rows[:m]]) for m in study.sizes]
                J.append([sane_error(y[rows])(y[cv_rows], model.predict(Z[cv_rows, 0])) for model in models])
            study.cv[name], study.fits[name] = np.median(J, axis=0), np.array([fit.predict(places) for fit in models])
    return study


def run(study: Study, remedy: str) -> Study:
    return study


def numbers(r: Study) -> dict[str, float]:
    """The errors with the most examples come first."""
    places = [-1, *range(len(r.sizes) - 1)]
    return {f"{name} (m = {r.sizes[k]})": J[k] for k in places for name, J in columns(r).items()}


def columns(r: Study) -> dict[str, Vector]:
    errors = {f"{name} cross-validation J": J for name, J in r.cv.items()}
    errors |= {f"{name} training J": J for name, J in r.training.items()}
    return errors | {f"{name} J after “{REMEDIES[key]}”": J for name in r.treated for key, J in r.treated[name].items()}


def scene(trial: Trial[Study]) -> Scene:
    r, view, features = trial.result, trial["view"], trial.data.features
    top, frames = 1.6 * r.cv["simple"][-1] or 1.0, range(len(r.sizes))
    across, used = charts.setting_axis("Training examples m", r.sizes, log=True), features[:1]
    if view == "race":
        lines = [charts.error_line(r.sizes, J, top, COLOURS[name], name) for name, J in r.cv.items()]
        marks = [charts.moving_dot(r.sizes, J, top, COLOURS[name]) for name, J in r.cv.items()]
        panels = [fits_panel(trial), charts.errors_panel("Cross-validation error", across, lines + marks, top)]
    else:
        panels = [curve_panel(trial, name, across, top) for name in MODELS]
    if view == "grow":
        panels.insert(0, fits_panel(trial))
    if view == "remedies":
        names, used = [REMEDIES[key] for key in r.treated["simple"]], features[:-1] or features
        changes = {name: np.column_stack([change(r, name, key) for key in r.treated[name]]) for name in MODELS}
        panels.append(charts.remedies_panel(names, changes, [COLOURS[n] for n in MODELS], REMEDIES[trial["remedy"]]))
    words = {"grow": growing, "remedies": treating, "race": racing}[view]
    outcomes, workings = zip(*(words(trial, k) for k in frames), strict=True)
    note = f"Features: {', '.join(used)}. Errors are medians of {r.splits} splits."
    return Scene(panels, Each(outcomes), working=Each(workings), film=Film("m", r.sizes, "m", 8), note=note)


def fits_panel(trial: Trial[Study]) -> Panel:
    r = trial.result
    x, y = (Each([values[: min(m, 500)] for m in r.sizes]) for values in r.first)
    seen: Spec = charts.part_dots("training", x, y) | {"showlegend": False}
    seen["marker"]["size"] = Each([8 if m < 100 else 4 for m in r.sizes])  # a crowd must not bury the fits
    fits = [line(r.grid, Each(charts.on_chart(trial.data, h)), COLOURS[name], name) for name, h in r.fits.items()]
    return charts.backdrop(trial.data, "The fits to m examples", [seen, *fits], width=1.15)


def curve_panel(trial: Trial[Study], name: str, across: Spec, top: float) -> Panel:
    r = trial.result
    if r.treated:  # a second feature's powers can do far more harm
        top = max(top, 1.1 * r.cv[name][len(r.sizes) // 3])
    traces = charts.error_curves(r.sizes, {"training": r.training[name], "cross-validation": r.cv[name]}, top)
    if (after := r.treated.get(name, {}).get(trial["remedy"])) is not None:
        if name == "complex":  # the two panels share a legend between them
            traces = [trace | {"showlegend": False} for trace in traces]
        traces.append(charts.error_line(r.sizes, after, top, palette.BEST, "after the remedy" * (name == "complex")))
        traces.append(charts.moving_dot(r.sizes, after, top, palette.BEST))
    return charts.errors_panel(f"{name.capitalize()} model: degree {trial[name]}", across, traces, top)


def shown(r: Study, J: float) -> str:
    return number(exact_cost(J, r.first[1]), 3)


def change(r: Study, name: str, remedy: str) -> Vector:
    """By what share a remedy changes a model's cross-validation error, at each m."""
    before = r.cv[name]
    return np.divide(r.treated[name][remedy] - before, before, out=0 * before, where=before > round_off(r))


def round_off(r: Study) -> float:
    return float(1e-12 * r.first[1].var())


def diagnosis(r: Study, name: str, k: int) -> str:
    """A gap is variance. A training error well above what some model here can reach is bias."""
    reachable = min(J[-1] for J in [*r.cv.values(), *r.treated.get(name, {}).values()]) + round_off(r)
    bias, variance = r.training[name][k] > 1.5 * reachable, r.cv[name][k] > 1.5 * r.training[name][k] + round_off(r)
    return [
        ["has closed its gap, so more data would add little", "has a wide gap: high variance, which more data cures"],
        ["has both errors high and close: high bias, which more data cannot cure", "has high bias, and a gap as well"],
    ][int(bias)][int(variance)]


def growing(trial: Trial[Study], k: int) -> tuple[str, str]:
    r = trial.result
    lines = [
        f"{name.capitalize()}: training {shown(r, r.training[name][k])}, cross-validation {shown(r, J[k])}"
        for name, J in r.cv.items()
    ]
    ends = " and ".join(shown(r, J[-1]) for J in r.cv.values())
    lines.append(f"At m = {r.sizes[-1]} the cross-validation errors are {ends}.")
    simple, complex = (diagnosis(r, name, k) for name in MODELS)
    return f"At m = {r.sizes[k]} the simple model {simple}. The complex one {complex}.", "\n".join(lines)


def treating(trial: Trial[Study], k: int) -> tuple[str, str]:
    r, remedy, features, lam = trial.result, trial["remedy"], trial.data.features, trial["lam"]
    helps = []
    for name in MODELS:
        useful = [REMEDIES[key].lower() for key in r.treated[name] if change(r, name, key)[k] < -0.2]
        helps.append(", ".join(useful) or "none of them")
    outcome = f"At m = {r.sizes[k]}, what cuts the error by over a fifth? Simple model: {helps[0]}. Complex model: "
    if remedy not in r.treated["simple"]:
        return f"{outcome}{helps[1]}.", "That remedy needs more features to work with. Add some in the Data tab."
    done = {
        "data": f"Train on {4 * r.sizes[k]} examples in place of {r.sizes[k]}.",
        "fewer": f"Drop {features[-2:][0]}.",
        "more": f"Add {features[-1]}.",
        "powers": "Add the next two powers of each feature.",
        "higher": f"Raise λ from {number(lam)} to {number(lam * 1000)}.",
        "lower": f"Lower λ to {number(lam / 1000)}. That cures only a bias that λ caused: try it from λ = 100.",
    }[remedy]
    moves = (f"{n.capitalize()}: {shown(r, r.cv[n][k])} → {shown(r, r.treated[n][remedy][k])}" for n in MODELS)
    return f"{outcome}{helps[1]}.", "\n".join([done, *moves])


def level(r: Study, k: int) -> list[str]:
    """The algorithms within 10% of the best."""
    return [name for name, J in r.cv.items() if J[k] <= 1.1 * min(each[k] for each in r.cv.values()) + round_off(r)]


def racing(trial: Trial[Study], k: int) -> tuple[str, str]:
    r, leaders = trial.result, level(trial.result, k)
    lead = f"these are within 10% of the best: {', '.join(leaders)}" if leaders[1:] else f"“{leaders[0]}” leads clearly"
    return (
        f"At m = {r.sizes[k]} {lead}. Errors: {', '.join(f'{name} {shown(r, J[k])}' for name, J in r.cv.items())}.",
        f"Simple and complex are polynomials of degree {trial['simple']} and {trial['complex']}. The network has 5 "
        "hidden units. Neighbours takes the mean y of the √m nearest examples.",
    )


def place(trial: Trial[Study]) -> int:
    return int(np.abs(np.array(trial.result.sizes) - trial["m"]).argmin())


def maths(trial: Trial[Study]) -> list[Formula]:
    r, k = trial.result, place(trial)
    squares = r"\left(h(x^{(i)}) - y^{(i)}\right)^2"

    def each(errors: dict[str, Vector]) -> str:
        return "".join(rf", \quad \text{{{name}: }} {tex(J[k])}" for name, J in errors.items())

    return [
        Formula(
            f"Training error, on only the m = {r.sizes[k]} examples that the fit saw",
            rf"J_{{train}} = \frac{{1}}{{2m}} \sum_{{i=1}}^{{m}} {squares}{each(r.training)}",
            "A few examples are easy to fit, so this tends to rise with m. Each feature is scaled by the training "
            f"rows, and each of its powers by those m examples. λ = {number(trial['lam'])}, and its term is left out.",
        ),
        Formula(
            "Cross-validation error, always on the same unseen 30%",
            rf"J_{{cv}} = \frac{{1}}{{2m_{{cv}}}} \sum_{{i=1}}^{{m_{{cv}}}} {squares}{each(r.cv)}",
            "This tends to fall with m, towards the training error. So more data can close the gap between them, "
            "and can do no more than that. h is held within half of y's range beyond that of the training rows.",
        ),
    ]


def judge_growth(trial: Trial[Study]) -> Verdict:
    r, k = trial.result, place(trial)
    simple, complex = (int(r.cv[name][-1] < 0.7 * r.cv[name][k]) for name in MODELS)
    moves = (f"from {shown(r, r.cv[name][k])} to {shown(r, r.cv[name][-1])} for the {name} model" for name in MODELS)
    answer = [["Neither", "The complex one"], ["The simple one", "Both"]][simple][complex]
    return Verdict(answer, f"The cross-validation error goes {', and '.join(moves)}.")


def judge_remedy(trial: Trial[Study]) -> Verdict:
    r, k = trial.result, place(trial)
    after = {REMEDIES[key]: r.treated["simple"][key][k] for key in ("data", "higher", "powers")}
    found = ", ".join(f"{name.lower()} {shown(r, J)}" for name, J in after.items())
    return Verdict(min(after, key=after.__getitem__), f"The error was {shown(r, r.cv['simple'][k])}. After: {found}.")


def judge_race(trial: Trial[Study]) -> Verdict:
    leaders = level(trial.result, -1)
    flexible = "The three flexible ones" if {"complex", "network", "neighbours"} == {*leaders} else "Fewer than that"
    return Verdict("All four" if len(leaders) == 4 else flexible, racing(trial, -1)[0])


LESSON = SlowLesson(
    title="Learning curves",
    question="Would more data help?",
    intro="Train on more and more examples, and plot both errors. Where a gap stays open, more data will close it. "
    "Where they have met and are still high, change the model.",
    source=Tables((AREA, BEDROOMS, AGE), CURVED, most=4, rows=1_500, max_rows=1_500),
    controls=[
        Choice("view", "Show", "grow", {"grow": "Growing m", "remedies": "Remedies", "race": "A race"}),
        Choice("remedy", "Remedy to try", "data", REMEDIES, when=lambda s: s["view"] == "remedies"),
        Slider("simple", "Degree of the simple model", 1, range(1, 11)),
        Slider("complex", "Degree of the complex model", 8, range(1, 11)),
        Slider("lam", "Regularisation λ", 0.001, log_steps(1e-4, 1000, [1])),
        Sweep("m", "m", 14, SIZES),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    button="Run the race",
    quick=lambda s: s["view"] != "race",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Both models have 14 examples. Collect 896. Whose cross-validation error falls by 30% or more?",
            answers=["The simple one", "The complex one", "Both", "Neither"],
            settings={"m": 14},
            judge=judge_growth,
            expected="The complex one",
            why="More data cures variance and not bias. Press play: the curve settles, but the line was already "
            "about as good as a line can be.",
            flipped_by={"complex": 1},
        ),
        Experiment(
            question="The simple model has high bias. Which of these helps it most?",
            answers=["More data", "Higher λ", "Polynomial features"],
            settings={"view": "remedies", "remedy": "powers", "m": 20},
            judge=judge_remedy,
            expected="Polynomial features",
            why="The top three remedies on the chart are for variance, and the bottom three for bias. The wrong kind "
            "does little, or does harm.",
            flipped_by={"simple": 10},
        ),
        Experiment(
            question="Race a line, a polynomial, a network and the mean of the nearest examples. With 896 examples, "
            "which are within 10% of the best?",
            answers=["All four", "The three flexible ones", "Fewer than that"],
            settings={"view": "race", "m": 896},
            judge=judge_race,
            expected="The three flexible ones",
            why="Given enough data, anything flexible enough finds the same trend, and only the noise is left. The "
            "amount of data then matters more than the algorithm.",
            flipped_by={"simple": 6},
        ),
    ],
    maths=maths,
    slip="More data does help high variance. It is high bias that it cannot help, so draw these curves before you "
    "spend months collecting more.",
    code=lambda t: [squared_error, *([train, NearestNeighbours] if t["view"] == "race" else [learning_curve])],
    numbers=numbers,
    table=lambda trial: pd.DataFrame({"m": trial.result.sizes, **columns(trial.result)}),
)

if __name__ == "__main__":
    navigation.main()
