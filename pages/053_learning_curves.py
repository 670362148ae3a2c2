"""Lesson 5.3: whether more data would help, and what to try if not."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import growth as charts
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Trial, Verdict, log_steps
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, tex
from mlalgos import InputError
from mlalgos.arrays import Matrix, Vector
from mlalgos.confusion import share
from mlalgos.curves import squared_error
from mlalgos.growth import Growth, Splits, many_splits, model_growth, polynomial_growth
from mlalgos.paths import along_m
from mlalgos.progress import Progress, quietly
from mlalgos.regressors import NearestNeighbours, NetworkRegression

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
SPLITS = {"grow": 15, "remedies": 7, "race": 3}


@dataclass
class Table:
    sets: Splits
    view: str
    sizes: list[int]
    grid: Vector  # of the first feature
    rivals: dict[str, Growth]  # in a race


@dataclass
class Study:
    table: Table
    sizes: list[int]
    models: dict[str, Growth]
    treated: dict[str, dict[str, Vector]]  # the cross-validation errors, by model and then by remedy

    @cached_property
    def slight(self) -> float:
        """An error too small to speak of, beside y's own variance."""
        return float(1e-4 * self.table.sets.y[0].var())

    @cached_property
    def changes(self) -> dict[str, Matrix]:
        """By what share each remedy changes each model's cross-validation error: (sizes, remedies)."""
        cv = {name: (self.models[name].cv, np.array([*after.values()])) for name, after in self.treated.items()}
        return {
            name: share((after - before) * (before > self.slight), before).T for name, (before, after) in cv.items()
        }


def prepare(data: pd.DataFrame, view: str, seed: int, report: Progress = quietly) -> Table:
    X, y = data.to_numpy()[:, : -1 if view == "remedies" else 1], data.to_numpy()[:, -1]
    if len(y) < (least := 29 if view == "remedies" else 10):
        raise InputError(f"This needs at least {least} examples, not {len(y)}. Add some more.")
    places = np.linspace(X.min(axis=0), X.max(axis=0), 100)
    sets = many_splits(X, y, SPLITS[view], seed, places)
    sizes = [m for m in SIZES if m <= sets.y.shape[1]]
    rivals: dict[str, Growth] = {}
    if view == "race":
        sizes = sizes[::-3][::-1] if len(sizes) > 6 else sizes
        for name, model in [("neighbours", NearestNeighbours()), ("network", NetworkRegression(lam=1e-4, n_steps=60))]:
            report(len(rivals) / 4, f"Training the {name}")
            rivals[name] = model_growth(sets, sizes, model)
    return Table(sets, view, sizes, places[:, 0], rivals)


def run(table: Table, remedy: str, simple: int, complex: int, lam: float) -> Study:
    sets, sizes, degrees = table.sets, table.sizes, {"simple": simple, "complex": complex}
    if table.view != "remedies":
        models = {name: polynomial_growth(sets, sizes, 1, degree, lam) for name, degree in degrees.items()}
        return Study(table, sizes, models | table.rivals, {})
    most = sets.X.shape[2]
    n, study = max(most - 1, 1), Study(table, sizes[:-4], {}, {})  # the last feature, and most rows, wait in reserve
    for name, degree in degrees.items():
        full = polynomial_growth(sets, sizes, n, degree, lam)
        study.models[name] = Growth(*(each[:-4] for each in full))
        tries = {"fewer": (n - 1, degree, lam), "higher": (n, degree, lam * 1000), "more": (n + 1, degree, lam)}
        tries |= {"powers": (n, degree + 2, lam), "lower": (n, degree, lam / 1000)}
        study.treated[name] = {"data": full.cv[4:]}
        for key, changed in tries.items():
            if 1 <= changed[0] <= most:
                study.treated[name][key] = polynomial_growth(sets, study.sizes, *changed, cv_only=True).cv
    return study


def numbers(r: Study) -> dict[str, float]:
    """The errors with the most examples come first."""
    places = [-1, *range(len(r.sizes) - 1)]
    return {f"{name} (m = {r.sizes[k]})": J[k] for k in places for name, J in columns(r).items()}


def columns(r: Study) -> dict[str, Vector]:
    errors = {f"{name} cross-validation J": model.cv for name, model in r.models.items()}
    errors |= {f"{name} training J": r.models[name].training for name in MODELS}
    return errors | {f"{name} J after “{REMEDIES[key]}”": J for name in r.treated for key, J in r.treated[name].items()}


def scene(trial: Trial[Study]) -> Scene:
    r, view, features = trial.result, trial["view"], trial.data.features
    top, panels = 1.6 * r.models["simple"].cv[-1] or 1.0, []
    for name in MODELS * (view != "race"):
        model, after = r.models[name], r.treated.get(name, {}).get(trial["remedy"])
        own_top = max(top, 1.1 * model.cv[len(r.sizes) // 3]) if r.treated else top  # more features can do more harm
        panels.append(charts.curves_panel(f"{name.capitalize()}: degree {trial[name]}", r.sizes, model, own_top, after))
    if view == "remedies":
        charts.share_legend(*panels)
        names, used = [REMEDIES[key] for key in r.treated["simple"]], features[:-1] or features
        # First, so that each model's curves keep their place from view to view, and a pinned run lines up.
        panels.insert(0, charts.remedies_panel(names, r.changes, REMEDIES[trial["remedy"]]))
    else:
        fits, used = charts.fits_panel(trial.data, r.sizes, r.table.sets.first, r.table.grid, r.models), features[:1]
        panels = [fits, *(panels or [charts.race_panel(r.sizes, r.models, top)])]
    words = {"grow": growing, "remedies": treating, "race": racing}[view]
    outcomes, workings = zip(*(words(trial, k) for k in range(len(r.sizes))), strict=True)
    note = f"Features: {', '.join(used)}. Errors are medians of {SPLITS[view]} splits."
    return Scene(panels, Each(outcomes), working=Each(workings), film=Film("m", r.sizes, "m", 8), note=note)


def shown(J: float) -> str:
    return number(J, 3)


def diagnosis(r: Study, name: str, k: int) -> str:
    """A gap is variance. Bias is both errors well above what one of the models can reach."""
    model, reachable = r.models[name], min(each.cv[-1] for each in r.models.values())
    bias = min(model.training[k], model.cv[k]) > 1.5 * reachable + r.slight
    variance = model.cv[k] > 1.5 * model.training[k] + r.slight
    return [
        ["has closed its gap, so more data would add little", "has a wide gap: high variance, which more data cures"],
        ["has both errors high and close: high bias, which more data cannot cure", "has high bias, and a gap as well"],
    ][int(bias)][int(variance)]


def growing(trial: Trial[Study], k: int) -> tuple[str, str]:
    r = trial.result
    lines = [
        f"{name.capitalize()}: training {shown(model.training[k])}, cross-validation {shown(model.cv[k])}"
        for name, model in r.models.items()
    ]
    ends = " and ".join(shown(model.cv[-1]) for model in r.models.values())
    lines.append(f"At m = {r.sizes[-1]} the cross-validation errors are {ends}.")
    simple, complex = (diagnosis(r, name, k) for name in MODELS)
    return f"At m = {r.sizes[k]} the simple model {simple}. The complex one {complex}.", "\n".join(lines)


def treating(trial: Trial[Study], k: int) -> tuple[str, str]:
    r, remedy, features, lam = trial.result, trial["remedy"], trial.data.features, trial["lam"]
    outcome = f"At m = {r.sizes[k]}, what cuts the error by over a fifth?"
    for name in MODELS:
        useful = ", ".join(REMEDIES[key].lower() for key in compress(r.treated[name], r.changes[name][k] < -0.2))
        outcome += f" {name.capitalize()} model: {useful or 'none of them'}."
    if remedy not in r.treated["simple"]:
        return outcome, "That remedy needs more features to work with. Add some in the Data tab."
    done = {
        "data": f"Train on {4 * r.sizes[k]} examples in place of {r.sizes[k]}.",
        "fewer": f"Drop {features[-2:][0]}.",
        "more": f"Add {features[-1]}.",
        "powers": "Add the next two powers of each feature.",
        "higher": f"Raise λ from {number(lam)} to {number(lam * 1000)}.",
        "lower": f"Lower λ to {number(lam / 1000)}."
        + " That cures only a bias that λ caused: try λ = 100." * (lam < 100),
    }[remedy]
    moves = (f"{n.capitalize()}: {shown(r.models[n].cv[k])} → {shown(r.treated[n][remedy][k])}" for n in MODELS)
    return outcome, "\n".join([done, *moves])


def level(r: Study, k: int) -> list[str]:
    """The algorithms within 10% of the best."""
    best = min(model.cv[k] for model in r.models.values())
    return [name for name, model in r.models.items() if model.cv[k] <= 1.1 * best]


def racing(trial: Trial[Study], k: int) -> tuple[str, str]:
    r, leaders = trial.result, level(trial.result, k)
    lead = f"these are within 10% of the best: {', '.join(leaders)}" if leaders[1:] else f"“{leaders[0]}” leads clearly"
    errors = ", ".join(f"{name} {shown(model.cv[k])}" for name, model in r.models.items())
    return (
        f"At m = {r.sizes[k]} {lead}. Errors: {errors}.",
        f"Simple and complex are polynomials of degree {trial['simple']} and {trial['complex']}. The network has 5 "
        "hidden units. Neighbours takes the mean y of the √m nearest examples.",
    )


def place(trial: Trial[Study]) -> int:
    return int(np.abs(np.array(trial.result.sizes) - trial["m"]).argmin())


def maths(trial: Trial[Study]) -> list[Formula]:
    r, k = trial.result, place(trial)
    squares = r"\left(h(x^{(i)}) - y^{(i)}\right)^2"
    training = "".join(rf", \quad \text{{{name}: }} {tex(r.models[name].training[k])}" for name in MODELS)
    cv = "".join(rf", \quad \text{{{name}: }} {tex(model.cv[k])}" for name, model in r.models.items())
    return [
        Formula(
            f"Training error, on only the m = {r.sizes[k]} examples that the fit saw",
            rf"J_{{train}} = \frac{{1}}{{2m}} \sum_{{i=1}}^{{m}} {squares}{training}",
            "A few examples are easy to fit, so this tends to rise with m. Each feature is scaled by the training "
            f"rows, and each of its powers by those m examples. λ = {number(trial['lam'])}, and its term is left out.",
        ),
        Formula(
            "Cross-validation error, always on the same unseen 30%",
            rf"J_{{cv}} = \frac{{1}}{{2m_{{cv}}}} \sum_{{i=1}}^{{m_{{cv}}}} {squares}{cv}",
            "This tends to fall with m, towards the training error. So more data can close the gap between them, "
            "and can do no more than that. h is held within half of y's range beyond that of the training rows. "
            f"Each figure is the median of {SPLITS[trial['view']]} splits.",
        ),
    ]


def judge_growth(trial: Trial[Study]) -> Verdict:
    r, k = trial.result, place(trial)
    cv = {name: r.models[name].cv for name in MODELS}
    simple, complex = (int(J[-1] < 0.7 * J[k]) for J in cv.values())
    moves = (f"from {shown(J[k])} to {shown(J[-1])} for the {name} model" for name, J in cv.items())
    answer = [["Neither", "The complex one"], ["The simple one", "Both"]][simple][complex]
    return Verdict(answer, f"The cross-validation error goes {', and '.join(moves)}.")


def judge_remedy(trial: Trial[Study]) -> Verdict:
    r, k = trial.result, place(trial)
    after = {REMEDIES[key]: r.treated["simple"][key][k] for key in ("data", "higher", "powers")}
    found = ", ".join(f"{name.lower()} {shown(J)}" for name, J in after.items())
    before = shown(r.models["simple"].cv[k])
    return Verdict(min(after, key=after.__getitem__), f"The error was {before}. After: {found}.")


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
    code=lambda t: [
        squared_error,
        polynomial_growth,
        *([NearestNeighbours, NetworkRegression] if t["view"] == "race" else [along_m]),
    ],
    numbers=numbers,
    table=lambda trial: pd.DataFrame({"m": trial.result.sizes, **columns(trial.result)}),
)

if __name__ == "__main__":
    navigation.main()
