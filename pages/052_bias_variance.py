"""Lesson 5.2: wrong in the same way every time, or wrong in a new way every time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.diagnostics import setting_axis
from dashboard.charts.refits import parts_panel, refits_panel, two_errors_panel
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, tex
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import squared_error, train
from mlalgos.linear import penalty
from mlalgos.paths import along_degree, along_lambda
from mlalgos.progress import Progress, quietly
from mlalgos.refits import bias_and_variance, draws, fit_polynomials, visible_error
from mlalgos.regressors import NetworkRegression
from mlalgos.splits import split

VALUES: dict[str, list[float]] = {
    "degree": list(range(1, 13)),
    "lam": [1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 10, 100],
    "units": [1, 3, 8, 30],
}
NAMES = {"degree": "Degree", "lam": "λ", "units": "Hidden units"}
CURES = {
    "degree": ("Raise the degree", "Lower the degree"),
    "lam": ("Lower λ", "Raise λ"),
    "units": ("Add units", "Use fewer units, add some λ"),
}
HIGHEST, NETWORK_STEPS = 12, 150
MODELS = {"degree": "", "lam": f"The degree is {HIGHEST}. ", "units": f"One tanh layer, λ = 0, {NETWORK_STEPS} steps. "}
FITTERS: dict[str, list[Callable[..., object]]] = {
    "degree": [fit_polynomials, along_degree],
    "lam": [fit_polynomials, along_lambda, penalty],
    "units": [NetworkRegression],
}


@dataclass
class Refits:
    """The errors are means over the refits, with an entry for each value of the setting."""

    vary: str
    m: int
    held_out: int
    grid: Vector
    curves: Matrix  # (refits, values, grid)
    training: Vector
    steady: Vector  # the error of the average fit: bias and noise
    variance: Vector
    price: Vector  # the λ term

    @cached_property
    def cv(self) -> Vector:
        return self.steady + self.variance

    @cached_property
    def bias(self) -> Vector:
        return self.steady - self.steady.min()


def prepare(data: pd.DataFrame, vary: str, m: int, seed: int, report: Progress = quietly) -> Refits:
    x, y = data.to_numpy().T
    if len(x) < 10:
        raise InputError(f"This needs at least 10 examples, not {len(x)}. Add some more.")
    pool, cv = split(len(x), (0.7, 0.3), seed)
    m = min(m, 2 * len(pool) // 3)  # so that the training sets can differ
    sets = pool[draws(len(pool), 6 if vary == "units" else 20, m, seed)]
    grid, values = np.linspace(x.min(), x.max(), 64), VALUES[vary]
    places = np.hstack([x[sets], np.tile(np.append(grid, x[cv]), (len(sets), 1))])
    price = np.zeros(len(values))
    if vary == "units":
        h: Matrix = np.empty((len(sets), len(values), places.shape[1]))
        for k, j in np.ndindex(h.shape[:2]):
            report(k / len(sets), f"Training networks on set {k + 1} of {len(sets)}")
            network = NetworkRegression(hidden=int(values[j]), lam=0, n_steps=NETWORK_STEPS, seed=k)
            h[k, j] = train([Scaler(), network], x[sets[k]], y[sets[k]]).predict(places[k])
    else:
        fits = fit_polynomials(x[sets], y[sets], HIGHEST, values if vary == "lam" else ())
        h = fits.predict(places)
        if vary == "lam":
            price = np.mean(
                [[penalty(t, lam, m) for t, lam in zip(each, values, strict=True)] for each in fits.theta], 0
            )
    own, curves, unseen = np.split(h, [m, m + len(grid)], axis=2)
    training = visible_error(y[sets][:, None], own).mean(axis=0)
    return Refits(vary, m, len(cv), grid, curves.copy(), training, *bias_and_variance(unseen, y[cv]), price)


def run(refits: Refits) -> Refits:
    return refits


def numbers(r: Refits) -> dict[str, float]:
    values, name = VALUES[r.vary], NAMES[r.vary].lower()
    parts = {"training error": r.training, "cross-validation error": r.cv, "variance": r.variance}
    return {
        "lowest cross-validation error": r.cv.min(),
        f"best {name}": values[r.cv.argmin()],
        "largest variance": r.variance.max(),
        **{f"{part} ({name} {v:g})": J[k] for k, v in enumerate(values) for part, J in parts.items()},
    }


def fault(r: Refits, k: int) -> str:
    """Well above the lowest error, a model fits its own examples either worse than the best one does, or too well."""
    if r.cv[k] <= 1.2 * r.cv.min():
        return "neither"
    return "bias" if r.training[k] > r.training[r.cv.argmin()] else "variance"


def scene(trial: Trial[Refits]) -> Scene:
    r, values, name = trial.result, VALUES[trial["vary"]], NAMES[trial["vary"]]
    top, frames = 1.25 * max(r.training.max(), 1.5 * r.cv.min()) or 1.0, range(len(values))
    across, errors = setting_axis(name, values, r.vary != "degree"), {"training": r.training, "cross-validation": r.cv}
    return Scene(
        [
            refits_panel(trial.data, r.m, r.grid, r.curves),
            two_errors_panel(across, values, errors, [fault(r, k) for k in frames], top),
            parts_panel(name, values, {"noise": r.steady - r.bias, "bias": r.bias, "variance": r.variance}, top),
        ],
        Each([outcome(r, k) for k in frames]),
        working=Each([working(r, k) for k in frames]),
        film=Film(name, values, sweeps=r.vary, seconds=7),
        note=f"{MODELS[r.vary]}Errors are means over the fits.",
    )


def shown(J: float) -> str:
    return number(J, 3)


def outcome(r: Refits, k: int) -> str:
    training, cv, (up, down) = shown(r.training[k]), shown(r.cv[k]), CURES[r.vary]
    if fault(r, k) == "bias":
        return (
            f"High bias. Both errors are high: {training} in training and {cv} in cross-validation, where "
            f"{shown(r.cv.min())} is possible. The fits all miss the trend, and so does their average. {up}."
        )
    if fault(r, k) == "variance":
        return (
            f"High variance. The training error is {training}, but the cross-validation error is {cv}. Each fit "
            f"follows the noise of its own examples, so they disagree. {down}, or use more examples."
        )
    rank = "the lowest" if cv == shown(r.cv.min()) else f"within 20% of the lowest, {shown(r.cv.min())}"
    return (
        f"About the best balance on offer. The training error is {training}, and the cross-validation error is {cv}: "
        f"{rank}." + " The gap is still wide, so more examples would help." * bool(r.cv[k] > 2 * r.training[k])
    )


def working(r: Refits, k: int) -> str:
    noise, bias, variance, cv = (shown(J) for J in (r.steady.min(), r.bias[k], r.variance[k], r.cv[k]))
    text = f"Cross-validation J = noise + bias + variance\n= {noise} + {bias} + {variance} = {cv}"
    if r.vary != "lam":
        return f"{text}\nThe gap is {cv} − {shown(r.training[k])} ≈ {number(r.cv[k] - r.training[k], 3)}"
    return f"{text}\nTraining also paid a λ term of {number(r.price[k], 3)}, which both errors leave out."


def place(trial: Trial[Refits]) -> int:
    return VALUES[trial["vary"]].index(trial[trial["vary"]])


def maths(trial: Trial[Refits]) -> list[Formula]:
    r, k = trial.result, place(trial)
    squares = r"\sum_i \left(h(x^{(i)}) - y^{(i)}\right)^2"
    model = (
        "x is scaled to a mean of 0 and a standard deviation of 1. The network has a sigmoid output, so it is trained "
        "by the logistic cost, on y rescaled to run from ¼ to ¾."
        if r.vary == "units"
        else "x is rescaled so that each training set runs from −1 to 1. h is held within half of y's range beyond "
        "that set's, or one wild guess would swamp every average."
    )
    formulas = [
        Formula(
            "The two errors have no λ term",
            rf"J_{{train}} = \frac{{1}}{{2m}} {squares} = {tex(r.training[k])}, \qquad "
            rf"J_{{cv}} = \frac{{1}}{{2m_{{cv}}}} {squares} = {tex(r.cv[k])}",
            f"The sums are over m = {r.m} training examples, and {r.held_out:,} that no fit has seen. "
            f"Each figure is the mean of {len(r.curves)} refits. {model}",
        ),
        Formula(
            "Only the cost that training minimises has one",
            rf"J = J_{{train}} + \frac{{\lambda}}{{2m}} \sum_{{j \ge 1}} \theta_j^2 = {tex(r.training[k])} + "
            rf"{tex(r.price[k])} = {tex(r.training[k] + r.price[k])}",
            "The λ term steers the choice of θ. It is not a mistake in any prediction, so it is never reported as one.",
        ),
        Formula(
            "Where the cross-validation error comes from",
            r"J_{cv} = \underbrace{\tfrac12 \operatorname{mean} (\bar h - y)^2}_{\text{noise + bias}} + "
            r"\underbrace{\tfrac12 \operatorname{mean} (h - \bar h)^2}_{\text{variance}} = "
            rf"{tex(r.steady[k])} + {tex(r.variance[k])}",
            f"h̄ is the average of the fits, and this split is exact. The least that the first part ever is, "
            f"{number(r.steady.min())}, is drawn as noise, and the rest as bias. The true noise may be a little less.",
        ),
    ]
    return formulas[::2] if r.vary == "units" else formulas  # a network minimises another cost


def table(trial: Trial[Refits]) -> pd.DataFrame:
    r = trial.result
    parts = {"training error": r.training, "cross-validation error": r.cv, "bias": r.bias, "variance": r.variance}
    return pd.DataFrame({NAMES[r.vary]: VALUES[r.vary], **parts})


READINGS = {"bias": "Both are high", "variance": "A wide gap opens", "neither": "Both are near their best"}


def judge_errors(trial: Trial[Refits]) -> Verdict:
    r, k = trial.result, place(trial)
    return Verdict(
        READINGS[fault(r, k)],
        f"The training error is {shown(r.training[k])} and the cross-validation error {shown(r.cv[k])}. The "
        f"lowest cross-validation error is {shown(r.cv.min())}.",
    )


def judge_spread(trial: Trial[Refits]) -> Verdict:
    r, k = trial.result, place(trial)
    before = trial.but(m=30).result
    answer = "They draw together" if r.variance[k] < before.variance[k] / 2 else "They stay as far apart"
    return Verdict(answer, f"The variance goes from {shown(before.variance[k])} to {shown(r.variance[k])}.")


LESSON = SlowLesson(
    title="Bias and variance",
    question="Is the model too stiff, or too easily swayed?",
    intro="Fit one model to many small samples. A stiff model is wrong the same way each time: bias. A flexible one "
    "is wrong a new way each time: variance. Slide from one to the other.",
    source=Tables((AREA,), CURVED, rows=1_000, max_rows=1_000),
    controls=[
        Choice("vary", "What to vary", "degree", {"degree": "Degree", "lam": "λ", "units": "Network size"}),
        Slider("m", "Examples in each training set, m", 30, (10, 15, 20, 30, 50, 100, 200)),
        Sweep("degree", "Degree", 9, VALUES["degree"]),
        Sweep("lam", "λ", 1e-5, VALUES["lam"]),
        Sweep("units", "Hidden units", 30, VALUES["units"]),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    button="Train the networks",
    quick=lambda s: s["vary"] != "units",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Fit a straight line to this curve. What do the training and cross-validation errors look like?",
            answers=list(READINGS.values()),
            settings={"degree": 1},
            judge=judge_errors,
            expected="Both are high",
            why="That is bias. A line cannot even fit the examples that it has seen, so new ones are hardly worse.",
            flipped_by={"vary": "units"},
        ),
        Experiment(
            question="Take degree 12, and make λ almost nothing. What do the two errors look like?",
            answers=list(READINGS.values()),
            settings={"vary": "lam", "lam": VALUES["lam"][0]},
            judge=judge_errors,
            expected="A wide gap opens",
            why="That is variance. Now slide λ up: the chart is the degree's in a mirror, with bias on the right.",
            flipped_by={"lam": 100},
        ),
        Experiment(
            question="Keep degree 9, but give each fit 200 examples in place of 30. What do the fits do?",
            answers=["They draw together", "They stay as far apart"],
            settings={"m": 200},
            judge=judge_spread,
            expected="They draw together",
            why="With more examples the noise cancels out, so there is less of it to follow. The bias of degree 1 is "
            "just as it was.",
            flipped_by={"m": 30},
        ),
    ],
    maths=maths,
    slip="A bigger network is not always better: more units add variance as well as power. And a high "
    "cross-validation error does not say which fault you have. The training error beside it does.",
    code=lambda t: [squared_error, bias_and_variance, *FITTERS[t["vary"]]],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
