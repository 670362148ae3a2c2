"""Lesson 6.2: landmarks, the Gaussian kernel, and choosing C and σ."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.classes import plane_of
from dashboard.charts.kernels import boundary_panel, bumps_panel, errors_panel, landmark_marks, map_panel
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Slider, Sweep, Toggle, Trial, Verdict
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import in_units, number, percent, plus, tex
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Rows, Vector
from mlalgos.features import with_ones
from mlalgos.interior_point import interior_point
from mlalgos.kernels import gaussian, gaussian_surface
from mlalgos.metrics import chance_gap
from mlalgos.smo import move_pairs, smo
from mlalgos.splits import stratified_split
from mlalgos.svm import SVM

SIGMAS = [0.03, 0.1, 0.3, 1, 3, 10, 30, 100]
CS = [0.1, 1, 10, 100, 1000]


class Fit(NamedTuple):
    theta: Vector  # θ₀, then a weight for each landmark
    J: float
    supports: int
    converged: bool


@dataclass
class Fits:
    fits: dict[tuple[float, float], Fit]  # by C and σ
    errors: dict[tuple[float, float], tuple[float, float]]  # on the training and cross-validation sets
    mu: Vector
    s: Vector
    X: Matrix  # every example, as the kernel sees it
    landmarks: Matrix  # likewise
    placed: Matrix | None  # the landmarks in the data's units, if they are placed by hand
    train: Rows
    held_out: Rows
    lopsided: float  # how many times wider one feature is than the other, as the kernel sees them
    guess: float  # the cross-validation error of always naming the commoner class
    best: tuple[float, float] = (1, 1)  # the C and σ with the lowest cross-validation error


def prepare(data: pd.DataFrame, landmarks: str, places: tuple[float, ...], scaled: bool) -> Fits:
    raw, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    if min(np.sum(y == 0), np.sum(y == 1)) < 2:
        raise InputError(
            "Each class needs two examples: one for training, and one for cross-validation. Add some more."
        )
    train, held_out = stratified_split(y, (0.6, 0.4))
    scaler = Scaler().fit(raw[train])
    mu, s = (scaler.mean_, scaler.scale_) if scaled else (np.zeros(2), np.ones(2))
    X, widths, share = (raw - mu) / s, scaler.scale_ / s, y[held_out].mean()
    r = Fits({}, {}, mu, s, X, X[train], None, train, held_out, max(widths) / min(widths), min(share, 1 - share))
    if landmarks == "three":  # to start with, one amid y = 1 and one amid each half of the others
        others = raw[y == 0][np.argsort(raw[y == 0, 0])]
        usual = [rows.mean(axis=0) for rows in (raw[y == 1], *np.array_split(others, 2))]
        r.placed = np.reshape(places or usual, (3, 2))
        r.landmarks = (r.placed - mu) / s
    for sigma in SIGMAS:
        f = gaussian(X, r.landmarks, sigma)
        svm, given = (SVM(kernel="gaussian", sigma=sigma), X) if r.placed is None else (SVM(), f)
        for C, model in zip(CS, svm.path(given[train], y[train], CS), strict=True):
            r.fits[C, sigma] = Fit(model.theta_, model.cost_, int(np.count_nonzero(model.alpha_)), not model.advice_)
        wrong = (np.array([r.fits[C, sigma].theta for C in CS]) @ with_ones(f).T >= 0) != y
        for C, training, cv in zip(CS, wrong[:, train].mean(axis=1), wrong[:, held_out].mean(axis=1), strict=True):
            r.errors[C, sigma] = float(training), float(cv)
    return r


def run(r: Fits, C: float, moving: str) -> Fits:
    """Every C has been tried already. Ties for the best go to the smallest C, then the widest σ."""
    return replace(r, best=min(r.errors, key=lambda pair: (r.errors[pair][1], pair[0], -pair[1])))


def numbers(r: Fits) -> dict[str, float]:
    usual_first = sorted(r.errors, key=lambda pair: np.abs(np.log(pair)).sum())
    cells = {f"cross-validation error (C = {C:g}, σ = {sigma:g})": r.errors[C, sigma][1] for C, sigma in usual_first}
    return {"lowest cross-validation error": r.errors[r.best][1], "its σ": r.best[1], "its C": r.best[0], **cells}


def diagnosis(r: Fits, C: float, sigma: float) -> str:
    """Is this clearly worse than the best? If so, it is variance only when the training set is fitted well."""
    (training, cv), lowest = r.errors[C, sigma], r.errors[r.best][1]
    useless, worse = cv >= 0.75 * r.guess, max(training, cv)
    fitted = training <= min(lowest + 0.05, r.guess / 2)
    if fitted and cv > training + 0.05 and (useless or cv > lowest + 0.05 + 1e-9):
        return "High variance"
    # The lowest of so many cells is partly luck, so a fit must trail it by more than chance to be called biased.
    behind = worse > lowest + max(0.05, chance_gap(worse, lowest, len(r.held_out))) + 1e-9
    return "High bias" if useless or behind else "Neither"


def remedy(r: Fits, C: float, sigma: float) -> str:
    """What is wrong, and the moves that the controls still allow."""
    fault, best_sigma = diagnosis(r, C, sigma), r.best[1]
    if fault == "Neither":
        return "Neither bias nor variance stands out."
    if fault == "High variance":
        moves = {"raise σ": sigma < SIGMAS[-1], "lower C": CS[0] < C}
    else:
        by_hand = r.placed is not None
        moves = {
            "lower σ": sigma > best_sigma,
            "raise σ": by_hand and sigma < best_sigma,
            "raise C": CS[-1] > C,
            "use more landmarks": by_hand,
        }
    advice = " or ".join(move for move, possible in moves.items() if possible)
    return f"That is {fault.lower()}: {advice or 'try other features'}."


def scene(trial: Trial[Fits]) -> Scene:
    r, data, C = trial.result, trial.data, trial["C"]
    plane = plane_of(data, 64)
    x, y = ((side - r.mu[j]) / r.s[j] for j, side in enumerate(plane))
    thetas = {sigma: r.fits[C, sigma].theta for sigma in SIGMAS}
    z = np.array([t[0] + gaussian_surface(x, y, r.landmarks, t[1:], sigma).ravel() for sigma, t in thetas.items()])
    held_out = data.table.to_numpy()[r.held_out]
    training, cv = np.array([r.errors[C, sigma] for sigma in SIGMAS]).T
    curves = errors_panel(SIGMAS, training, cv, C)
    if r.placed is None:
        errors = np.array([[r.errors[each_C, sigma][1] for sigma in SIGMAS] for each_C in CS])

        def choose(x: float, y: float) -> dict[str, float]:
            return {"sigma": SIGMAS[np.clip(round(x), 0, len(SIGMAS) - 1)], "C": CS[np.clip(round(y), 0, len(CS) - 1)]}

        lowest = np.array([SIGMAS.index(r.best[1]), CS.index(r.best[0])], float)
        chart = replace(map_panel(SIGMAS, CS, errors, C), handle=Handle(lowest, choose, ""))
        panels = [boundary_panel(data, plane, z, held_out), chart, curves]
    else:
        placed, j = r.placed, int(trial["moving"]) - 1

        def move(x: float, y: float) -> dict[str, tuple[float, ...]]:
            return {"places": (*placed[:j].ravel(), x, y, *placed[j + 1 :].ravel())}

        bumps = bumps_panel(data, plane, placed, np.outer(SIGMAS, r.s), Handle(placed[j], move, "drag me"))
        panels = [bumps, boundary_panel(data, plane, z, held_out, landmark_marks(placed)), curves]
    units = "Not scaled: σ is in the features' own units."
    if trial["scaled"]:
        units = f"σ is in standard deviations, which are {number(r.s[0], 3)} across and {number(r.s[1], 3)} up."
    return Scene(
        panels,
        Each([outcome(r, C, sigma) for sigma in SIGMAS]),
        working=Each([working(r, C, sigma, held_out[0]) for sigma in SIGMAS]),
        film=Film("σ", SIGMAS, sweeps="sigma"),
        note=f"The training set has {len(r.train):,} and the cross-validation set {len(r.held_out):,}. {units}",
    )


def outcome(r: Fits, C: float, sigma: float) -> str:
    training, cv = r.errors[C, sigma]
    best_C, best_sigma = r.best
    verdict = remedy(r, C, sigma)
    if r.lopsided > 10:
        verdict = f"One feature is {number(r.lopsided, 2)} times as wide, and drowns the other: turn scaling on."
    words = f"The training error is {percent(training)}, and the cross-validation error {percent(cv)}. {verdict}"
    words += " The lowest" + ", ringed on the map," * (r.placed is None)
    words += f" is {percent(r.errors[r.best][1])}, at σ = {number(best_sigma)} and C = {number(best_C)}."
    return words if r.fits[C, sigma].converged else f"{words} The solver stopped short here."


def working(r: Fits, C: float, sigma: float, x: Vector) -> str:
    """One cross-validation example's score, from its largest terms."""
    theta, f = r.fits[C, sigma].theta.round(6), gaussian(r.X[r.held_out[:1]], r.landmarks, sigma)[0]
    z = theta[0] + theta[1:] @ f
    largest = np.sort(np.argsort(-np.abs(theta[1:] * f))[:3])
    terms = " ".join(f"{plus(theta[j + 1], 3)} × {number(f[j].round(4), 3)}" for j in largest)
    more = f" {plus(round(z - theta[0] - theta[1:][largest] @ f[largest], 4), 3)} from the rest" if len(f) > 3 else ""
    return (
        f"For the hollow point at {number(x[0])} and {number(x[1])}, z = θ₀ + Σ θⱼ fⱼ\n"
        f"= {number(theta[0], 3)} {terms}{more} = {number(z, 3)}"
    )


def maths(trial: Trial[Fits]) -> list[Formula]:
    r, C, sigma = trial.result, trial["C"], trial["sigma"]
    fit, a, b = r.fits[C, sigma], r.X[r.held_out[0]], r.landmarks[0]
    scaling = map(in_units, ["x₁", "x₂"], trial.data.features, [float(f"{mu:.5g}") for mu in r.mu], r.s)
    return [
        Formula(
            "Similarity to a landmark",
            r"f = \exp\left(-\frac{\lVert x - l\rVert^2}{2\sigma^2}\right) = "
            rf"\exp\left(-\frac{{({tex(a[0] - b[0])})^2 + ({tex(a[1] - b[1])})^2}}{{2 \times {tex(sigma)}^2}}\right) = "
            + tex(gaussian(a[None], b[None], sigma).item()),
            f"Here x is a cross-validation example and l the first landmark. {', and '.join(scaling)}. σ is the width "
            "of the bump. Without scaling, the feature with the larger numbers makes up nearly all of the distance.",
        ),
        Formula(
            "A straight boundary in f, a curved one in x",
            rf"z = \theta_0 + \sum_{{j=1}}^{{{len(r.landmarks)}}} \theta_j f_j \qquad "
            rf"\theta_0 = {tex(fit.theta[0])} \qquad \text{{predict }} y = 1 \text{{ when }} z \ge 0",
            "There is one feature fⱼ for each landmark. A positive θⱼ raises a hill there, and a negative one digs a "
            "pit. Far from every landmark only θ₀ is left.",
        ),
        Formula(
            "The cost",
            r"J = C \sum_i \max\left(0,\ 1 - y^{(i)} z^{(i)}\right) + \tfrac12\,\theta^T "
            + ("K" if r.placed is None else "")
            + rf"\theta = {tex(fit.J)}",
            "y is +1 or −1, and the penalty leaves out θ₀. "
            + (
                "It is weighed by K, the similarity of each landmark to each. θⱼ is 0 for all but the support vectors."
                if r.placed is None
                else "This is the last lesson's linear SVM, with f₁, f₂ and f₃ as its features."
            ),
        ),
    ]


def table(trial: Trial[Fits]) -> pd.DataFrame:
    r = trial.result
    rows = [(*pair, *errors, r.fits[pair].supports) for pair, errors in r.errors.items()]
    return pd.DataFrame(rows, columns=["C", "sigma", "training error", "cross-validation error", "support vectors"])


def judge_fit(trial: Trial[Fits]) -> Verdict:
    r, pair = trial.result, (trial["C"], trial["sigma"])
    training, cv = r.errors[pair]
    return Verdict(
        diagnosis(r, *pair),
        f"The training error is {percent(training)} and the cross-validation error {percent(cv)}. The lowest on the "
        f"map is {percent(r.errors[r.best][1])}.",
    )


def judge_scaling(trial: Trial[Fits]) -> Verdict:
    now, scaled = (r.errors[r.best][1] for r in (trial.result, trial.but(scaled=True).result))
    return Verdict(
        "No, even the best is worse" if now > scaled else "Yes, some pair does as well",
        f"The lowest cross-validation error on the map is {percent(now)}, against {percent(scaled)} with scaling.",
    )


LESSON = TwoPartLesson(
    title="Kernels",
    question="How does a straight-line classifier draw a curve?",
    intro="Put a bump on each landmark, and use its height as a feature. An SVM makes every example a landmark. "
    "Slide the width σ, click the map, or place three landmarks yourself.",
    source=Classes(
        sets={
            "wines": ("Flavanoids", "Proline"),
            "penguins": ("Bill length (mm)", "Body mass (g)"),
            "tumours": ("Mean area", "Worst smoothness"),
        }
        | dict.fromkeys(["moons", "circle", "spiral", "draw"], ()),
        rows=150,
        max_rows=200,
        binary=True,
    ),
    controls=[
        Sweep("sigma", "σ", 1, SIGMAS),
        Choice("landmarks", "Landmarks", "all", {"three": "Three of yours", "all": "Every example"}),
        Choice(
            "moving",
            "The one to move",
            "1",
            {"1": "l₁", "2": "l₂", "3": "l₃"},
            when=lambda s: s["landmarks"] == "three",
        ),
        Numbers("places", "Landmarks", (), lambda _: {}, size=6, when=lambda _: False),
        Slider("C", "C", 1, CS, help="The price of each trespass into the margin. It acts as 1/λ."),
        Toggle("scaled", "Scale the features", True),
    ],
    beside=["rows"],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Narrow the bumps to σ = 0.1, and raise C to 100. What is wrong with the model?",
            answers=["High bias", "High variance", "Neither"],
            settings={"sigma": 0.1, "C": 100},
            judge=judge_fit,
            expected="High variance",
            why="The boundary breaks into islands round the examples. The training set is learnt by heart, and many "
            "a new example lands in the sea between the islands.",
            flipped_by={"sigma": 1, "C": 1},
        ),
        Experiment(
            question="Widen the bumps to σ = 10, and lower C to 0.1. What is wrong now?",
            answers=["High bias", "High variance", "Neither"],
            settings={"sigma": 10, "C": 0.1},
            judge=judge_fit,
            expected="High bias",
            why="Every example looks much like every other, and mistakes are cheap. The model cannot fit even its "
            "training set, so both errors are high.",
            flipped_by={"sigma": 1, "C": 1},
        ),
        Experiment(
            question="One feature runs to about 5 and the other to 1,500. Turn scaling off. Can some C and σ on the "
            "map make up for it?",
            answers=["Yes, some pair does as well", "No, even the best is worse"],
            settings={"data": "wines", "scaled": False, "sigma": 100},
            judge=judge_scaling,
            expected="No, even the best is worse",
            why="One σ has to serve both features. A bump that is wide enough for proline is flat across the "
            "flavanoids, so the boundary turns into stripes.",
            flipped_by={"scaled": True},
        ),
    ],
    maths=maths,
    slip="Choose C and σ on the cross-validation set, never on the test set. The lowest error on the map is itself a "
    "little optimistic, since it was picked for being low.",
    code=lambda t: [gaussian, smo, move_pairs] if t["landmarks"] == "all" else [gaussian, interior_point],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
