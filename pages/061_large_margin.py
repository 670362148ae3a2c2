"""Lesson 6.1: the hinge cost, the margin and the support vectors."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import dots, palette
from dashboard.charts.margins import faded, hinge_panel, margin_panel, rings, trade_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Sweep, Toggle, Trial, Verdict
from dashboard.lesson.controls import Control
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import count, in_units, number, percent, plus, tex
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import mean_and_spread, round_up, with_ones
from mlalgos.interior_point import interior_point, newton_step
from mlalgos.margin import cost, hinge, intruder, margin
from mlalgos.svm import SVM

CS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]


@dataclass
class Fit:
    theta: Vector
    alpha: Vector  # of each example, and 0 if it was left out
    J: float
    converged: bool
    rows: NDArray[np.bool_]  # which examples it was trained on
    yz: Vector  # of every example
    clean: Vector  # θ at the same C, with no outlier

    @property
    def supports(self) -> int:
        return int(np.count_nonzero(self.alpha))

    @property
    def paid(self) -> float:
        """Σ hinge over the training set, less the solver's round-off."""
        return round(float(hinge(self.yz[self.rows]).sum()), 5)


@dataclass
class Fits:
    by_C: dict[float, Fit]
    raw: Matrix  # the examples, with any outlier last
    y: Vector
    origin: Vector
    unit: Vector


def run(data: pd.DataFrame, outlier: bool, place: tuple[float, ...], keep: str) -> Fits:
    raw, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    mu, s = mean_and_spread(raw)
    unit = np.array([round_up(spread / 2) for spread in s])  # round, so that dragging a point seldom changes it
    origin = unit * np.round(mu / unit)
    X = (raw - origin) / unit
    models = clean = SVM().path(X, y, CS)
    if outlier:
        added = place or origin + unit * intruder(X, y, clean[-1].theta_).round(2)
        raw = np.vstack([raw, added])
        X, y = (raw - origin) / unit, np.append(y, 1)
        models = SVM().path(X, y, CS)
    fits, signed = {}, (2 * y - 1)[:, None] * with_ones(X)
    for C, model, without in zip(CS, models, clean, strict=True):
        rows, alpha = np.ones(len(y), bool), np.zeros(len(y))
        chosen = rows if keep == "all" else (model.alpha_ > 0) == (keep == "support")
        if not chosen.all() and len(set(y[chosen])) == 2:
            model, rows = SVM(C=C).fit(X[chosen], y[chosen]), chosen
        theta, alpha[rows] = model.theta_, model.alpha_
        fits[C] = Fit(theta, alpha, model.cost_, not model.advice_, rows, signed @ theta, without.theta_)
    return Fits(fits, raw, y, origin, unit)


def numbers(r: Fits) -> dict[str, float]:
    return {
        f"{name} (C = {C:g})": value
        for C in sorted(CS, key=lambda C: abs(np.log(C)))  # the usual C first
        for name, value in [("J", r.by_C[C].J), ("support vectors", r.by_C[C].supports)]
    }


def scene(trial: Trial[Fits]) -> Scene:
    r, data, fits = trial.result, trial.data, list(trial.result.by_C.values())
    thetas, kept = np.array([fit.theta for fit in fits]), np.array([fit.rows for fit in fits])
    pushing, yz = np.array([fit.alpha > 0 for fit in fits]), np.array([fit.yz for fit in fits])
    marks = faded(r.raw, r.y, kept, pushing) if trial["keep"] != "all" else []
    if trial["outlier"]:
        marks.insert(0, dots(r.raw[-1:, 0], r.raw[-1:, 1], palette.CLASSES[1], size=12, symbol=palette.MARKERS[1]))
    before = np.array([fit.clean for fit in fits]) if trial["outlier"] else None
    plane = margin_panel(data, thetas, r.origin, r.unit, before, [rings(r.raw, pushing), *marks])
    if trial["outlier"]:
        plane = replace(plane, handle=Handle(r.raw[-1], lambda x, y: {"place": (x, y)}, "outlier"))
    margins = np.array([min(margin(theta), 1e6) for theta in thetas])
    scaling = map(in_units, ["x₁", "x₂"], data.features, r.origin, r.unit)
    return Scene(
        [plane, hinge_panel(yz, r.y, kept), trade_panel(CS, margins, np.array([fit.paid for fit in fits]))],
        Each([outcome(r, C, trial["outlier"], trial["keep"]) for C in CS]),
        working=Each([working(C, fit) for C, fit in r.by_C.items()]),
        film=Film("C", CS, sweeps="C"),
        note=f"{', and '.join(scaling)}. The margin is measured in those units.",
    )


def width(fit: Fit) -> str:
    distance = margin(fit.theta)
    return number(distance, 3) if distance < 1000 else "over 1,000"


def outcome(r: Fits, C: float, outlier: bool, keep: str) -> str:
    fit = r.by_C[C]
    words = (
        f"At C = {number(C)} the margin is {width(fit)}, held up by {fit.supports:,} of the "
        f"{count(fit.rows.sum(), 'example')}, with {np.sum(fit.yz[fit.rows] <= 0):,} on the wrong side."
    )
    if not fit.converged:
        return f"{words} The solver stopped short of the optimum: move any far-flung point nearer."
    if keep != "all":
        if fit.rows.all():
            return f"{words} At this C your choice would leave out nothing, or a whole class, so all are kept."
        return f"{words} Left out, and faded: {np.sum(~fit.rows):,}."
    if margin(fit.theta) >= 1000:
        return f"{words} No line is worth its price, so θ is about 0 and there is no boundary to see."
    if not outlier and fit.alpha.all():
        return f"{words} All are on or inside the margin, so every one has a say."
    if not outlier:
        return f"{words} Drag a point with no ring: nothing moves until it enters the margin."
    if fit.yz[-1] <= 0:
        chases = [larger for larger in CS if larger > C and r.by_C[larger].yz[-1] > 0]
        then = f"Raise C to {number(chases[0])} to see it give chase." if chases else "A larger C does not change that."
        return f"{words} The boundary gives up on the outlier, and pays for it instead. {then}"
    if fit.alpha[-1] == 0:
        return f"{words} The outlier is clear of the margin, so it has no say."
    if fit.clean @ [1, *(r.raw[-1] - r.origin) / r.unit] > 0:
        return f"{words} The outlier would be on its own side anyway, but is near enough to push."
    return f"{words} The boundary has moved to get the outlier right."


def working(C: float, fit: Fit) -> str:
    theta = fit.theta.round(6)
    return (
        f"z = {number(theta[0])} {plus(theta[1])} x₁ {plus(theta[2])} x₂\n"
        f"J = C Σ hinge + ½‖θ‖² = {number(C)} × {number(fit.paid)} + ½ × {number(float(theta[1:] @ theta[1:]))} = "
        f"{number(fit.J)}"
    )


def maths(trial: Trial[Fits]) -> list[Formula]:
    C, fit = trial["C"], trial.result.by_C[trial["C"]]
    theta = fit.theta.round(6)
    return [
        Formula(
            "The cost",
            r"J(\theta) = C \sum_{i=1}^m \max\left(0,\ 1 - y^{(i)} z^{(i)}\right) + \tfrac12 \sum_{j=1}^n \theta_j^2 = "
            rf"{tex(C)} \times {tex(fit.paid)} + {tex(float(theta[1:] @ theta[1:]) / 2)} = {tex(fit.J)}",
            "z = θᵀx is an example's score. Here y is +1 or −1 in place of 1 or 0, so that one hinge stands for both "
            "of the course's cost₁ and cost₀. Logistic regression has log(1 + exp(−yz)) in its place.",
        ),
        Formula(
            "C is 1/λ",
            r"\frac{J}{Cm} = \frac1m \sum_i \max\left(0,\ 1 - y^{(i)} z^{(i)}\right) + \frac{\lambda}{2m} \sum_j "
            rf"\theta_j^2 \qquad \lambda = \frac1C = {tex(1 / C)}",
            "Dividing by Cm does not move the minimum, and gives the usual regularised cost over m examples.",
        ),
        Formula(
            "Why a small θ is a wide margin",
            r"z = \theta_0 + p\,\lVert\theta\rVert \qquad \text{margin} = \frac{1}{\lVert\theta\rVert} \qquad "
            rf"\lVert\theta\rVert = {tex(float(np.linalg.norm(theta[1:])))}",
            "‖θ‖ is the length of (θ₁, θ₂), without θ₀, and p is x's signed projection on that vector. The shorter "
            "it is, the further an example must be from the boundary to score ±1 and pay nothing.",
        ),
        Formula(
            "Only support vectors count",
            r"\theta_j = \sum_i \alpha_i\, y^{(i)} x_j^{(i)} \qquad 0 \le \alpha_i \le C",
            "αᵢ is how hard example i pushes on the boundary, and has nothing to do with a learning rate. It is 0 "
            f"beyond the margin and C inside it. Here {fit.supports:,} are not 0: the CSV lists them.",
        ),
    ]


def table(trial: Trial[Fits]) -> pd.DataFrame:
    r, fit = trial.result, trial.result.by_C[trial["C"]]
    x1, x2 = ((r.raw - r.origin) / r.unit)[fit.rows].T
    yz = fit.yz[fit.rows]
    return pd.DataFrame(
        {"x1": x1, "x2": x2, "y": 2 * r.y[fit.rows] - 1, "yz": yz, "hinge": hinge(yz), "alpha": fit.alpha[fit.rows]}
    )


def judge_support(trial: Trial[Fits]) -> Verdict:
    few, every = (t.result.by_C[trial["C"]] for t in (trial, trial.but(keep="all")))
    change = np.abs(few.yz - every.yz).max()
    return Verdict(
        "It stays exactly where it was" if change < 0.001 else "It moves",
        f"Trained on {few.rows.sum():,} of {count(len(few.rows), 'example')}, the margin is {width(few)}, against "
        f"{width(every)} with all of them. The largest change in any score is {change:.3f}.",
    )


def judge_outlier(trial: Trial[Fits]) -> Verdict:
    fit, without = (t.result.by_C[trial["C"]] for t in (trial, trial.but(outlier=False)))
    return Verdict(
        "It moves to get the outlier right" if fit.yz[-1] > 0 else "It leaves the outlier on the wrong side",
        f"The outlier has yz = {number(fit.yz[-1], 3)}. The margin is {width(fit)}, and {width(without)} without it.",
    )


def judge_lambda(trial: Trial[Fits]) -> Verdict:
    now, before = (np.linalg.norm(trial.result.by_C[C].theta[1:]) + 1e-9 for C in (trial["C"], 1))
    return Verdict(
        "θ shrinks, as with a larger λ" if now < 0.999 * before else "θ grows or stays, as with a smaller λ",
        f"‖θ‖ goes from {before:.3f} to {now:.3f}, which is {percent(now / before)} of what it was.",
    )


class GentooFirst(Classes):
    """Gentoo is the species that a straight line can part from the others."""

    @property
    def controls(self) -> list[Control]:
        return [
            replace(c, default=2) if isinstance(c, Slider) and c.name == "positive" else c for c in super().controls
        ]


LESSON = Lesson(
    title="The large margin",
    question="Of all the lines that part two classes, which is best?",
    intro="A support vector machine picks the line with the most room on either side. C is the price of each "
    "trespass. Slide C under the charts, and drag the outlier or any other point.",
    source=GentooFirst(
        sets={
            "penguins": ("Body mass (g)", "Bill depth (mm)"),
            "tumours": ("Worst radius", "Worst texture"),
            "wines": ("Flavanoids", "Color intensity"),
        }
        | dict.fromkeys(["blobs", "moons", "draw"], ()),
        rows=50,
        max_rows=5000,
        binary=True,
    ),
    controls=[
        Sweep("C", "C", 1, CS),
        Toggle("outlier", "Add an outlier", True),
        Numbers(
            "place",
            "The outlier",
            (),
            lambda t: dict(zip(t.data.features, t.result.raw[-1], strict=True)),
            size=2,
            when=lambda s: s["outlier"],
        ),
        Choice(
            "keep",
            "Train on",
            "all",
            {"all": "Every example", "support": "Only the support vectors", "others": "All but the support vectors"},
        ),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Throw away every example but the support vectors, and train again. What does the boundary do?",
            answers=["It moves", "It stays exactly where it was"],
            settings={"outlier": False, "keep": "support", "C": 10},
            judge=judge_support,
            expected="It stays exactly where it was",
            why="Beyond the margin the hinge is flat at 0, so those examples were not pushing. The log cost is never "
            "flat, which is why every example has a say in logistic regression.",
            flipped_by={"keep": "others"},
        ),
        Experiment(
            question="One example has strayed towards the other class. Raise C to 1,000. What does the boundary do?",
            answers=["It leaves the outlier on the wrong side", "It moves to get the outlier right"],
            settings={"C": 1000},
            judge=judge_outlier,
            expected="It moves to get the outlier right",
            why="One mistake now costs more than a narrow margin does, so a single example decides the line. That "
            "is high variance: compare it with the dotted line, which has no outlier.",
            flipped_by={"C": 0.1},
        ),
        Experiment(
            question="Lower C from 1 to 0.01. What happens to θ?",
            answers=["θ shrinks, as with a larger λ", "θ grows or stays, as with a smaller λ"],
            settings={"C": 0.01},
            judge=judge_lambda,
            expected="θ shrinks, as with a larger λ",
            why="C weighs the errors where λ weighed the penalty, so C = 0.01 is λ = 100. The margin is 1/‖θ‖, and it "
            "widens to take in most of the examples.",
            flipped_by={"C": 100},
        ),
    ],
    maths=maths,
    slip="A large C does not mean a large margin, or more regularisation. It means less of both.",
    code=lambda _: [hinge, cost, margin, interior_point, newton_step],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
