"""Lesson 6.2: landmarks, the Gaussian kernel, and choosing C and σ."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.classes import plane_of
from dashboard.charts.kernels import boundary_panel, bumps_panel, errors_panel, landmark_marks, map_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Sweep, Toggle, Trial, Verdict
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import number, percent, plus, subscript, tex
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.interior_point import interior_point
from mlalgos.kernels import gaussian
from mlalgos.metrics import chance_gap
from mlalgos.smo import Rows, move_pairs, smo
from mlalgos.splits import stratified_split
from mlalgos.svm import SVM

SIGMAS = [0.03, 0.1, 0.3, 1, 3, 10, 30, 100]
CS = [0.1, 1, 10, 100, 1000]


@dataclass
class Fits:
    models: dict[tuple[float, float], SVM]  # by C and σ
    errors: dict[tuple[float, float], tuple[float, float]]  # on the training and cross-validation sets
    mu: Vector
    s: Vector
    landmarks: Matrix | None  # in the data's units, if they are placed by hand
    train: Rows
    held_out: Rows
    lopsided: float  # how many times wider one feature is than the other, as the kernel sees them
    moving: int  # which landmark has the handle
    guess: float  # the cross-validation error of always naming the commoner class

    def features(self, raw: Matrix, sigma: float) -> Matrix:
        """What the SVM is given: the scaled examples, or their similarity to each landmark."""
        X = (raw - self.mu) / self.s
        return X if self.landmarks is None else gaussian(X, (self.landmarks - self.mu) / self.s, sigma)


def run(data: pd.DataFrame, landmarks: str, places: tuple[float, ...], moving: str, C: float, scaled: bool) -> Fits:
    raw, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    if min(np.sum(y == 0), np.sum(y == 1)) < 2:
        raise InputError("Each class needs two examples: one to train on, and one to hold out. Add some more.")
    train, held_out = stratified_split(y, (0.6, 0.4))
    scaler = Scaler().fit(raw[train])
    mu, s = (scaler.mean_, scaler.scale_) if scaled else (np.zeros(2), np.ones(2))
    widths, share = scaler.scale_ / s, y[held_out].mean()
    r = Fits({}, {}, mu, s, None, train, held_out, max(widths) / min(widths), int(moving) - 1, min(share, 1 - share))
    if landmarks == "three":  # to start with, one amid y = 1 and one amid each half of the others
        others = raw[y == 0][np.argsort(raw[y == 0, 0])]
        usual = [rows.mean(axis=0) for rows in (raw[y == 1], *np.array_split(others, 2))]
        r.landmarks = np.reshape(places or usual, (3, 2))
    for sigma in SIGMAS:
        X = r.features(raw, sigma)
        for each_C in CS if landmarks == "all" else [C]:
            model = SVM(C=each_C, kernel="gaussian" if landmarks == "all" else "linear", sigma=sigma)
            wrong = model.fit(X[train], y[train]).predict(X) != y
            r.models[each_C, sigma], r.errors[each_C, sigma] = model, (wrong[train].mean(), wrong[held_out].mean())
    return r


def numbers(r: Fits) -> dict[str, float]:
    return {f"Cross-validation error at C = {C:g}, σ = {sigma:g}": cv for (C, sigma), (_, cv) in r.errors.items()}


def best(r: Fits) -> tuple[float, float]:
    """The C and σ with the lowest cross-validation error. Ties go to the smallest C, then the widest σ."""
    return min(r.errors, key=lambda pair: (r.errors[pair][1], pair[0], -pair[1]))


def diagnosis(r: Fits, C: float, sigma: float) -> str:
    """Is this clearly worse than the best? If so, it is variance only when the training set is fitted well."""
    (training, cv), lowest = r.errors[C, sigma], r.errors[best(r)][1]
    useless, worse = cv >= 0.75 * r.guess, max(training, cv)
    fitted = training <= min(lowest + 0.05, r.guess / 2)
    if fitted and cv > training + 0.05 and (useless or cv > lowest + 0.05 + 1e-9):
        return "High variance"
    # The lowest of so many cells is partly luck, so a fit must trail it by more than chance to be called biased.
    behind = worse > lowest + max(0.05, chance_gap(worse, lowest, len(r.held_out))) + 1e-9
    return "High bias" if useless or behind else "Neither"


def remedy(r: Fits, C: float, sigma: float) -> str:
    """What is wrong, and the moves that the controls still allow."""
    fault, best_sigma = diagnosis(r, C, sigma), best(r)[1]
    if fault == "Neither":
        return "Neither bias nor variance stands out."
    if fault == "High variance":
        moves = {"raise σ": sigma < SIGMAS[-1], "lower C": CS[0] < C}
    else:
        by_hand = r.landmarks is not None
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
    points = plane.points
    given = [r.features(points, sigma) for sigma in SIGMAS]
    z = np.array([r.models[C, sigma].decision_function(X) for sigma, X in zip(SIGMAS, given, strict=True)])
    held_out = data.drawn[data.drawn.index.isin(data.table.index[r.held_out])].to_numpy()
    training, cv = np.array([r.errors[C, sigma] for sigma in SIGMAS]).T
    curves = errors_panel(SIGMAS, training, cv, C)
    if r.landmarks is None:
        errors = np.array([[r.errors[each_C, sigma][1] for sigma in SIGMAS] for each_C in CS])

        def choose(x: float, y: float) -> dict[str, float]:
            return {"sigma": SIGMAS[np.clip(round(x), 0, len(SIGMAS) - 1)], "C": CS[np.clip(round(y), 0, len(CS) - 1)]}

        lowest = np.array([SIGMAS.index(best(r)[1]), CS.index(best(r)[0])])
        chart = replace(map_panel(SIGMAS, CS, errors, C), handle=Handle(lowest, choose, ""))
        panels = [boundary_panel(data, plane, z, held_out), chart, curves]
    else:
        placed, j = r.landmarks, r.moving

        def move(x: float, y: float) -> dict[str, tuple[float, ...]]:
            return {"places": (*placed[:j].ravel(), x, y, *placed[j + 1 :].ravel())}

        bumps = bumps_panel(data, plane, np.array(given), placed, Handle(placed[j], move, "drag me"))
        panels = [bumps, boundary_panel(data, plane, z, held_out, landmark_marks(placed)), curves]
    units = "Not scaled: σ is in the features' own units."
    if trial["scaled"]:
        units = f"σ is in standard deviations, which are {number(r.s[0], 3)} across and {number(r.s[1], 3)} up."
    return Scene(
        panels,
        Each([outcome(r, C, sigma) for sigma in SIGMAS]),
        working=Each([working(r, C, sigma, data.table.to_numpy()[r.held_out[0], :2]) for sigma in SIGMAS]),
        film=Film("σ", SIGMAS, sweeps="sigma"),
        note=f"{len(r.train):,} train, and {len(r.held_out):,} are held out for cross-validation. {units}",
    )


def outcome(r: Fits, C: float, sigma: float) -> str:
    training, cv = r.errors[C, sigma]
    best_C, best_sigma = best(r)
    verdict = remedy(r, C, sigma)
    if r.lopsided > 10:
        verdict = f"One feature is {number(r.lopsided, 2)} times as wide, and drowns the other: turn scaling on."
    words = f"It errs on {percent(training)} of the training set and {percent(cv)} of the held-out one. {verdict}"
    words += f" The lowest is {percent(r.errors[best_C, best_sigma][1])}, at σ = {number(best_sigma)}"
    words += f" and C = {number(best_C)}." if r.landmarks is None else " with these landmarks."
    return f"{words} The solver stopped short here." if r.models[C, sigma].advice_ else words


def working(r: Fits, C: float, sigma: float, x: Vector) -> str:
    """One held-out example's score, from its largest terms."""
    model, given = r.models[C, sigma], r.features(x[None], sigma)
    f = given[0] if r.landmarks is not None else model.similarities(given)[0]
    theta, z = model.theta_.round(6), model.decision_function(given)[0]
    largest = np.sort(np.argsort(-np.abs(theta[1:] * f))[:3])
    terms = " ".join(f"{plus(theta[j + 1], 3)} × {number(f[j].round(4), 3)}" for j in largest)
    more = f" {plus(round(z - theta[0] - theta[1:][largest] @ f[largest], 4), 3)} from the rest" if len(f) > 3 else ""
    return (
        f"For the held-out point at {number(x[0])} and {number(x[1])}, z = θ₀ + Σ θⱼ fⱼ\n"
        f"= {number(theta[0], 3)} {terms}{more} = {number(z, 3)}"
    )


def maths(trial: Trial[Fits]) -> list[Formula]:
    r, C, sigma = trial.result, trial["C"], trial["sigma"]
    model, (a, b) = r.models[C, sigma], (trial.data.table.to_numpy()[r.train[:2], :2] - r.mu) / r.s
    scaling = (f"x{subscript(j + 1)} = ({trial.data.features[j]} {plus(-r.mu[j])}) / {number(r.s[j])}" for j in (0, 1))
    return [
        Formula(
            "Similarity to a landmark",
            r"f = \exp\left(-\frac{\lVert x - l\rVert^2}{2\sigma^2}\right) = "
            rf"\exp\left(-\frac{{({tex(a[0] - b[0])})^2 + ({tex(a[1] - b[1])})^2}}{{2 \times {tex(sigma)}^2}}\right) = "
            + tex(gaussian(a[None], b[None], sigma).item()),
            f"Here x and the landmark l are two of the training examples, with {' and '.join(scaling)}. σ is the width "
            "of the bump. Without scaling, the feature with the larger numbers makes up nearly all of the distance.",
        ),
        Formula(
            "A straight boundary in f, a curved one in x",
            rf"z = \theta_0 + \sum_{{j=1}}^{{{len(model.theta_) - 1}}} \theta_j f_j \qquad "
            rf"\theta_0 = {tex(model.theta_[0])} \qquad \text{{predict }} y = 1 \text{{ when }} z \ge 0",
            "There is one feature fⱼ for each landmark. A positive θⱼ raises a hill there, and a negative one digs a "
            "pit. Far from every landmark only θ₀ is left.",
        ),
        Formula(
            "The cost",
            r"J = C \sum_i \max\left(0,\ 1 - y^{(i)} z^{(i)}\right) + \tfrac12\,\theta^T "
            + ("K" if r.landmarks is None else "")
            + rf"\theta = {tex(model.cost_)}",
            "y is +1 or −1, and the penalty leaves out θ₀. With every example as a landmark, it is weighed by K, the "
            "similarity of each to each. Then θⱼ is 0 for all but the support vectors.",
        ),
    ]


def table(trial: Trial[Fits]) -> pd.DataFrame:
    r = trial.result
    rows = [(*pair, *errors, len(r.models[pair].support_)) for pair, errors in r.errors.items()]
    return pd.DataFrame(rows, columns=["C", "sigma", "training error", "cross-validation error", "support vectors"])


def judge_fit(trial: Trial[Fits]) -> Verdict:
    r, pair = trial.result, (trial["C"], trial["sigma"])
    training, cv = r.errors[pair]
    return Verdict(
        diagnosis(r, *pair),
        f"The training error is {percent(training)} and the cross-validation error {percent(cv)}. The lowest on the "
        f"map is {percent(r.errors[best(r)][1])}.",
    )


def judge_scaling(trial: Trial[Fits]) -> Verdict:
    now, scaled = (r.errors[best(r)][1] for r in (trial.result, trial.but(scaled=True).result))
    return Verdict(
        "No, even the best is worse" if now > scaled else "Yes, some pair does as well",
        f"The lowest cross-validation error on the map is {percent(now)}, against {percent(scaled)} with scaling.",
    )


LESSON = Lesson(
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
        max_rows=500,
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
