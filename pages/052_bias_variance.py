"""Lesson 5.2: wrong in the same way every time, or wrong in a new way every time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import diagnostics as charts
from dashboard.charts import line, palette
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Panel, Scene
from dashboard.text import exact_cost, number, tex
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import train
from mlalgos.refits import bias_and_variance, draws, errors, fit_polynomials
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


@dataclass
class Refits:
    """The errors are means over the refits, with an entry for each value of the setting."""

    vary: str
    grid: Vector
    curves: Matrix  # (refits, values, grid)
    first: Matrix  # the first training set's x and y
    held_out: int
    training: Vector
    steady: Vector  # the error of the average fit: bias and noise
    variance: Vector
    size: Vector  # Σ θⱼ² for j ≥ 1, when λ varies

    @property
    def cv(self) -> Vector:
        return self.steady + self.variance

    @property
    def bias(self) -> Vector:
        return self.steady - self.steady.min()


def prepare(
    data: pd.DataFrame, vary: str, m: int, seed: int, report: Callable[[float, str], None] = lambda *_: None
) -> Refits:
    x, y = data.to_numpy().T
    pool, cv = split(len(x), (0.7, 0.3), seed)
    m = min(m, max(2 * len(pool) // 3, 1))  # so that the training sets can differ
    sets = pool[draws(len(pool), 6 if vary == "units" else 20, m, seed)]
    grid, size = np.linspace(x.min(), x.max(), 80), np.zeros(len(VALUES[vary]))
    places = np.hstack([x[sets], np.tile(np.append(grid, x[cv]), (len(sets), 1))])
    if vary == "degree":
        h = fit_polynomials(x[sets], y[sets], HIGHEST).predict(places)
    elif vary == "lam":
        fits = [fit_polynomials(x[sets], y[sets], HIGHEST, lam) for lam in VALUES["lam"]]
        h = np.stack([fit.last().predict(places)[:, 0] for fit in fits], axis=1)
        size = np.array([np.sum(fit.theta[:, -1, 1:] ** 2) / len(sets) for fit in fits])
    else:
        h = np.empty((len(sets), len(VALUES["units"]), places.shape[1]))
        for k, rows in enumerate(sets):
            report(k / len(sets), f"Training networks on set {k + 1} of {len(sets)}")
            for j, units in enumerate(VALUES["units"]):
                network = NetworkRegression(hidden=int(units), lam=0, n_steps=NETWORK_STEPS, seed=k)
                h[k, j] = train([Scaler(), network], x[rows], y[rows]).predict(places[k])
    own, curves, unseen = np.split(h, [m, m + len(grid)], axis=2)
    training, first = errors(own, y[sets][:, None]).mean(axis=0), data.to_numpy()[sets[0]].T
    return Refits(vary, grid, curves.copy(), first, len(cv), training, *bias_and_variance(unseen, y[cv]), size)


def run(refits: Refits) -> Refits:
    return refits


def numbers(r: Refits) -> dict[str, float]:
    values, name = VALUES[r.vary], NAMES[r.vary].lower()
    parts = {"training error": r.training, "cross-validation error": r.cv, "variance": r.variance}
    return {
        "lowest cross-validation error": r.cv.min(),
        f"best {name}": values[r.cv.argmin()],
        "largest variance": r.variance.max(),
        **{f"{part} at {name} {v:g}": J[k] for k, v in enumerate(values) for part, J in parts.items()},
    }


def fault(r: Refits, k: int) -> str:
    """Whichever part does the most harm, where the error is well above the lowest."""
    if r.cv[k] <= 1.2 * r.cv.min() or r.cv[k] <= 1e-18 * np.mean(r.first[1] ** 2):
        return "neither"
    return "bias" if r.bias[k] > r.variance[k] else "variance"


def scene(trial: Trial[Refits]) -> Scene:
    r, values, name = trial.result, VALUES[trial["vary"]], NAMES[trial["vary"]]
    top = 1.25 * max(r.training.max(), 1.5 * r.cv.min()) or 1.0
    traces = charts.error_curves(values, {"training": r.training, "cross-validation": r.cv}, top)
    traces += charts.fault_labels(values, [fault(r, k) for k in range(len(values))], top)
    parts = {"noise": r.steady - r.bias, "bias": r.bias, "variance": r.variance}
    model = {
        "degree": "",
        "lam": f"The polynomial has degree {HIGHEST}. ",
        "units": f"One tanh layer, λ = 0, {NETWORK_STEPS} steps. ",
    }
    return Scene(
        [
            refits_panel(trial),
            charts.errors_panel("The two errors", charts.setting_axis(name, values, r.vary != "degree"), traces, top),
            charts.parts_panel(name, values, parts, top),
        ],
        Each([outcome(r, k) for k in range(len(values))]),
        working=Each([working(r, k) for k in range(len(values))]),
        film=Film(name, values, sweeps=r.vary, seconds=7),
        note=f"{model[r.vary]}Errors are means over the refits.",
    )


def refits_panel(trial: Trial[Refits]) -> Panel:
    r = trial.result
    refits, values, _ = r.curves.shape
    joined = np.pad(r.curves, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan).transpose(1, 0, 2).reshape(values, -1)
    across = np.tile(np.append(r.grid, np.nan), refits)
    over = [
        line(across, Each(joined), palette.faint(palette.MODEL, 0.5), "one fit", width=1.2),
        line(r.grid, Each(r.curves.mean(axis=0)), palette.INK, "their average", width=3),
    ]
    return charts.backdrop(trial.data, f"{refits} fits, each to {r.first.shape[1]} random examples", over)


def shown(r: Refits, J: float) -> str:
    return number(exact_cost(J, r.first[1]), 3)


def outcome(r: Refits, k: int) -> str:
    training, cv, (up, down) = shown(r, r.training[k]), shown(r, r.cv[k]), CURES[r.vary]
    if fault(r, k) == "bias":
        return (
            f"High bias. Both errors are high: {training} in training and {cv} in cross-validation, where "
            f"{shown(r, r.cv.min())} is possible. The fits all miss the trend, and so does their average. {up}."
        )
    if fault(r, k) == "variance":
        return (
            f"High variance. The training error is {training}, but the cross-validation error is {cv}. Each fit "
            f"follows the noise of its own examples, so they disagree. {down}, or use more examples."
        )
    return (
        f"About the best balance on offer. The training error is {training}, and the cross-validation error is {cv}: "
        f"within 20% of the lowest, {shown(r, r.cv.min())}."
    )


def working(r: Refits, k: int) -> str:
    noise, bias, variance, cv = (shown(r, J) for J in (r.steady.min(), r.bias[k], r.variance[k], r.cv[k]))
    text = f"Cross-validation J = noise + bias + variance\n= {noise} + {bias} + {variance} = {cv}"
    if r.vary != "lam":
        return f"{text}\nThe gap is {cv} − {shown(r, r.training[k])} ≈ {number(r.cv[k] - r.training[k], 3)}"
    return f"{text}\nTraining also paid a λ term of {number(price(r, k), 3)}, which both errors leave out."


def price(r: Refits, k: int) -> float:
    """λ/2m Σ θⱼ²"""
    return float(VALUES["lam"][k] / (2 * r.first.shape[1]) * r.size[k]) if r.vary == "lam" else 0.0


def place(trial: Trial[Refits]) -> int:
    return VALUES[trial["vary"]].index(trial[trial["vary"]])


def maths(trial: Trial[Refits]) -> list[Formula]:
    r, k = trial.result, place(trial)
    squares = r"\sum_i \left(h(x^{(i)}) - y^{(i)}\right)^2"
    model = (
        "x is scaled to a mean of 0 and a standard deviation of 1, and y to run from ¼ to ¾ for the sigmoid output."
        if r.vary == "units"
        else "x is rescaled so that each training set runs from −1 to 1. h is held within half of y's range beyond "
        "that set's, or one wild guess would swamp every average."
    )
    return [
        Formula(
            "The two errors have no λ term",
            rf"J_{{train}} = \frac{{1}}{{2m}} {squares} = {tex(r.training[k])}, \qquad "
            rf"J_{{cv}} = \frac{{1}}{{2m_{{cv}}}} {squares} = {tex(r.cv[k])}",
            f"The sums are over m = {r.first.shape[1]} training examples, and {r.held_out:,} that no fit has seen. "
            f"Each figure is the mean of {len(r.curves)} refits. {model}",
        ),
        Formula(
            "Only the cost that training minimises has one",
            rf"J = J_{{train}} + \frac{{\lambda}}{{2m}} \sum_{{j \ge 1}} \theta_j^2 = {tex(r.training[k])} + "
            rf"{tex(price(r, k))} = {tex(r.training[k] + price(r, k))}",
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


def table(trial: Trial[Refits]) -> pd.DataFrame:
    r = trial.result
    parts = {"training error": r.training, "cross-validation error": r.cv, "bias": r.bias, "variance": r.variance}
    return pd.DataFrame({NAMES[r.vary]: VALUES[r.vary], **parts})


READINGS = {"bias": "Both are high", "variance": "A wide gap opens", "neither": "Both are near their best"}


def judge_errors(trial: Trial[Refits]) -> Verdict:
    r, k = trial.result, place(trial)
    return Verdict(
        READINGS[fault(r, k)],
        f"The training error is {shown(r, r.training[k])} and the cross-validation error {shown(r, r.cv[k])}. The "
        f"lowest cross-validation error is {shown(r, r.cv.min())}.",
    )


def judge_spread(trial: Trial[Refits]) -> Verdict:
    r, k = trial.result, place(trial)
    before = trial.but(m=30).result
    answer = "They draw together" if r.variance[k] < before.variance[k] / 2 else "They stay as far apart"
    return Verdict(answer, f"The variance goes from {shown(r, before.variance[k])} to {shown(r, r.variance[k])}.")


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
    code=lambda t: [errors, bias_and_variance, NetworkRegression if t["vary"] == "units" else fit_polynomials],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
