"""Lesson 6.3: other kernels, Mercer's condition, and which model suits which n and m."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.gallery import accuracy_panel, eigenvalue_panel, gram_panel, race_panel
from dashboard.lesson import Choice, Experiment, Formula, Slider, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.gallery import Gallery, crowded
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex, tex_matrix
from mlalgos import InputError
from mlalgos.arrays import Matrix, Vector
from mlalgos.kernel_studies import HISTOGRAM_KERNELS, SIGMA, C, Kernels, Race, Split, compare_kernels, compare_models
from mlalgos.kernels import eigenvalues
from mlalgos.progress import Progress, quietly
from mlalgos.smo import smo
from mlalgos.splits import stratified_split
from mlalgos.svm import KERNELS

SIZES = (2, 3, 5, 10, 20, 50, 100)  # of the Gram matrices on show
CLEAR = 0.02  # a gain in accuracy that counts
MESSAGE = "You have won a free prize! Text WIN to 80000 to claim"


@dataclass
class Results:
    split: Split
    study: Kernels | Race
    sizes: list[int]  # the number of examples in each frame
    grams: dict[str, list[Matrix]]
    spectra: dict[str, list[Vector]]


def prepare(
    data: pd.DataFrame, compare: str, kernel: str, n: int, report: Progress = quietly
) -> tuple[Split, Kernels | Race]:
    y, is_text = data.iloc[:, -1].to_numpy(int), isinstance(data.iloc[0, 0], str)
    split = Split(y, *stratified_split(y, (0.6, 0.4)))
    # Real messages are private and may be rude, so the one on show is made up.
    X = np.array([*data.iloc[:, 0], MESSAGE], object) if is_text else data.to_numpy()[:, :-1]
    if compare != "kernels":
        return split, compare_models(X, split, n, compare == "huge", report)
    if kernel == "string" and not is_text:
        raise InputError("The string kernel reads text. Choose the text messages under Data, or another kernel.")
    if kernel in HISTOGRAM_KERNELS and not is_text and X.min() < 0:
        raise InputError("Negative numbers are not a histogram. Choose the Gaussian or the polynomial kernel.")
    return split, compare_kernels(X, split, kernel, -1 if is_text else split.test[0], SIZES[-1])


def run(prepared: tuple[Split, Kernels | Race]) -> Results:
    split, study = prepared
    if isinstance(study, Race):
        return Results(split, study, study.sizes, {}, {})
    sizes = sorted({min(m, len(split.train)) for m in SIZES})
    by_class = [np.argsort(split.y[split.train[:m]], kind="stable") for m in sizes]
    grams = {name: [K[rows][:, rows] for rows in by_class] for name, K in study.grams.items()}
    return Results(split, study, sizes, grams, {name: list(map(eigenvalues, each)) for name, each in grams.items()})


def numbers(r: Results) -> dict[str, float]:
    lowest = {f"Lowest eigenvalue, {name}": frames[-1][-1] for name, frames in r.spectra.items()}
    return {f"Accuracy, {name}": np.ravel(values)[-1] for name, values in r.study.accuracy.items()} | lowest


# Each kernel's name, its formula, and what it is given.
SCALED = "Features are scaled by range, then all by one number so that ‖x‖² averages 1."
SHARES = "Each example is made a histogram that adds up to 1: for a digit, its share of ink in each cell."
KINDS = {
    "chi_square": (
        "chi-square",
        rf"\exp\left(-\frac{{1}}{{2 \times {SIGMA}^2}} \sum_j \frac{{(x_j - l_j)^2}}{{x_j + l_j}}\right)",
        SHARES,
    ),
    "intersection": ("intersection", r"\sum_j \min(x_j, l_j)", SHARES),
    "polynomial": ("polynomial", r"(x^T l + 1)^3", SCALED),
    "string": (
        "string",
        r"\frac{\varphi(x)^T \varphi(l)}{\lVert\varphi(x)\rVert\,\lVert\varphi(l)\rVert}",
        "The string kernel counts each run of three letters, φ. Other kernels get the 200 commonest words.",
    ),
    "gaussian": ("Gaussian", rf"\exp\left(-\frac{{\lVert x - l\rVert^2}}{{2 \times {SIGMA}^2}}\right)", SCALED),
    "tanh": ("tanh", r"\tanh(x^T l + 1)", SCALED),
}
NAMES = {"linear": "linear"} | {kernel: name for kernel, (name, _, _) in KINDS.items()}


def scene(trial: Trial[Results]) -> Scene:
    r, study, kernel = trial.result, trial.result.study, trial["kernel"]
    sets = f"The training set has {len(r.split.train):,} examples and the test set {len(r.split.test):,}."
    if isinstance(study, Race):
        return race_scene(study, r.split.guess, sets, trial["compare"] == "huge")
    panels = [
        gram_panel(r.grams[kernel], NAMES[kernel]),
        eigenvalue_panel({NAMES[name]: frames for name, frames in r.spectra.items()}),
        accuracy_panel({NAMES[name]: share for name, share in study.accuracy.items()}, NAMES[kernel]),
    ]
    accuracy = (
        f"The {NAMES[kernel]} kernel gets {percent(study.accuracy[kernel])} of the test set right, and the linear "
        f"one {percent(study.accuracy['linear'])}."
    )
    return Scene(
        panels,
        Each([f"{accuracy} {mercer(r, frame)}" for frame in range(len(r.sizes))]),
        working=vote(trial, study.scores),
        film=Film("Examples", r.sizes),
        note=f"{sets} C = {C}. {KINDS[kernel][2]}",
    )


def mercer(r: Results, frame: int) -> str:
    (other, valid), (_, suspect) = ((name, frames[frame]) for name, frames in r.spectra.items())
    start = f"On {r.sizes[frame]} examples the lowest eigenvalue is {number(valid[-1], 2)} for {NAMES[other]}, and "
    ending = ", which breaks Mercer's condition." if suspect[-1] < 0 else ", so these few do not catch tanh out."
    return f"{start}{number(suspect[-1], 2)} for tanh{ending}"


def vote(trial: Trial[Results], z: dict[int, float]) -> str:
    """How one example that it has not seen is classified."""
    split, names = trial.result.split, [f"“{name[:20]}”" for name in trial.data.classes]
    truth, (top, *others) = names[split.y[split.test[0]]], sorted(z, key=lambda k: -z[k])
    if others:
        scores = ", ".join(f"{names[k]} {number(z[k], 2)}" for k in [top, *others[:2]]) + ", …" * (len(z) > 3)
        return f"One-vs-all: {len(z)} machines score an unseen {truth}.\n{scores}\nThe highest wins: {names[top]}."
    is_text = isinstance(trial.data.table.iloc[0, 0], str)
    example = f"A made-up message: “{MESSAGE}”" if is_text else f"An unseen {truth}"
    answer = names[top if z[top] >= 0 else split.y.min()]
    return f"{example}\nIt scores z = {number(z[top], 2)}, and z ≥ 0 means {names[top]}.\nThe answer: {answer}."


def race_scene(race: Race, guess: float, sets: str, huge: bool) -> Scene:
    accuracy = {name: 100 * values for name, values in race.accuracy.items()}
    times = {name: np.maximum(1000 * values, 0.1) for name, values in race.seconds.items()}
    frames, more = range(len(race.sizes)), "The network takes 100 steps with 25 hidden units."
    if huge:
        more = f"The added features are {'powers and products' if race.n <= 10 else 'squares'}."
    return Scene(
        [
            race_panel(f"With n = {count(race.n, 'feature')}", "Test accuracy (%)", race.sizes, accuracy, log=False),
            race_panel("Time to train, on this run", "Milliseconds (log scale)", race.sizes, times, log=True),
        ],
        Each([f"{evidence(race, k)} {slowdown(race, k) if huge else advice(race, guess, k)}" for k in frames]),
        working=Each(["\n".join(f"{name}: {number(a[k], 3)}%" for name, a in accuracy.items()) for k in frames]),
        film=Film("m", race.sizes),
        note=f"{sets} The n features that vary most are kept, and scaled. Nothing is tuned: C = 1/λ = {C}, "
        f"σ = {SIGMA}. {more}",
    )


def advice(race: Race, guess: float, frame: int) -> str:
    if max(values[frame] for values in race.accuracy.values()) <= guess + CLEAR:
        return f"Always naming the commonest class gets {percent(guess)}, so no model has learnt much."
    if race.gain[frame] > CLEAR:
        return "Here a curved boundary pays."
    return "Here the kernel adds little or nothing, so keep to the simpler model."


def slowdown(race: Race, frame: int) -> str:
    kernel, linear = (
        number(1000 * race.seconds[name][frame], 2) for name in ("Gaussian SVM", "logistic, more features")
    )
    return f"The SVM took {kernel} ms to train, and logistic regression with more features {linear} ms."


def evidence(race: Race, frame: int) -> str:
    curved = race.accuracy["Gaussian SVM"][frame]
    return (
        f"With n = {race.n:,} and m = {race.sizes[frame]:,}, the Gaussian SVM gets {percent(curved)} right and the "
        f"better linear model {percent(curved - race.gain[frame])}."
    )


def maths(trial: Trial[Results]) -> list[Formula]:
    r = trial.result
    votes = Formula(
        "One-vs-all",
        r"z_c = \theta_0^{(c)} + \sum_i \theta_i^{(c)}\, k(x, x^{(i)}) \qquad \text{predict } \arg\max_c z_c",
        "Machine c is trained on class c against all the rest, and z is its score. Two classes need only one machine.",
    )
    if isinstance(r.study, Race):
        n, m = r.study.n, len(r.split.train)
        rule = Formula(
            "Which model for which n and m",
            rf"n = {tex(n)} \qquad m = {tex(m)} \qquad m / n = {tex(m / n, 2)} \qquad m^2 = {tex(m**2)}",
            "With about as many features n as examples m, or more, use logistic regression or a linear SVM. With few "
            "features and up to about 10,000 examples, use the Gaussian kernel. Beyond that its m² similarities cost "
            "too much: add features and go back to a linear model. A network suits most sizes, but trains more "
            "slowly than a linear model.",
        )
        return [rule, votes]
    kernel, K, values = trial["kernel"], r.grams["tanh"], r.spectra["tanh"]
    frame = next((k for k in range(min(3, len(K))) if values[k][-1] < 0), 0)
    return [
        Formula(
            f"The {NAMES[kernel]} kernel",
            rf"k(x, l) = {KINDS[kernel][1]} \qquad K_{{ij}} = k(x^{{(i)}}, x^{{(j)}}) = "
            rf"{tex_matrix(r.grams[kernel][0])}",
            f"x is an example and l a landmark. K is the Gram matrix, here of two examples. {KINDS[kernel][2]}",
        ),
        Formula(
            "Mercer's condition, tried on tanh",
            rf"K = {tex_matrix(K[frame])} \qquad \text{{lowest eigenvalue}} = {tex(values[frame][-1])}",
            f"That is on {r.sizes[frame]} examples{', which do not catch it out' * bool(values[frame][-1] >= 0)}. "
            f"On {r.sizes[-1]} it is {number(values[-1][-1])}. "
            "A kernel must be a dot product of some features, so that θᵀKθ is a squared length and never negative. "
            "One negative eigenvalue, on any examples, rules that out. Those within round-off of 0 are shown as 0.",
        ),
        votes,
    ]


def table(trial: Trial[Results]) -> pd.DataFrame:
    r = trial.result
    if isinstance(race := r.study, Race):
        return pd.DataFrame({"m": r.sizes, "n": race.n} | {f"accuracy, {k}": a for k, a in race.accuracy.items()})
    return pd.DataFrame({f"eigenvalue, {NAMES[name]}": frames[-1] for name, frames in r.spectra.items()})


def judge_mercer(trial: Trial[Results]) -> Verdict:
    values = trial.result.spectra[trial["kernel"]][-1]
    return Verdict(
        "Yes, some are" if values[-1] < 0 else "No, none is",
        f"{np.sum(values < 0)} of {len(values)} are negative beyond round-off. They run from {number(values[0], 3)} "
        f"down to {number(values[-1], 3)}.",
    )


def judge_race(trial: Trial[Results]) -> Verdict:
    race = trial.result.study
    assert isinstance(race, Race)
    answer = "Yes, by over two points" if race.gain[-1] > CLEAR else "No, a linear model is as good"
    return Verdict(answer, evidence(race, -1))


MANY_EXAMPLES = {"data": "digits", "compare": "models", "n": 10, "rows": 1000}
MANY_FEATURES = {"data": "sms", "compare": "models", "n": 1000, "rows": 200}

LESSON = SlowLesson(
    title="A gallery of kernels",
    question="Can any measure of similarity be a kernel?",
    intro="Kernels can compare histograms and texts as well as numbers, but each must pass one test: no negative "
    "eigenvalues. Pick a kernel to see it on data that suit it, or compare whole models.",
    source=Gallery(sets={"digits": (), "wines": (), "penguins": (), "tumours": ()}, fewest=1, most=1000, max_rows=1500),
    controls=[
        Choice("compare", "Compare", "kernels", {"kernels": "Kernels", "models": "Models", "huge": "Huge m"}),
        Choice(
            "kernel",
            "Kernel",
            "chi_square",
            {
                "chi_square": "Chi-square, for histograms",
                "intersection": "Histogram intersection",
                "polynomial": "Polynomial, for measurements",
                "string": "String, for text",
                "gaussian": "Gaussian, for measurements",
                "tanh": "tanh, the impostor",
            },
            when=lambda s: s["compare"] == "kernels",
        ),
        Slider(
            "n",
            "Features, n (at most)",
            10,
            [2, 5, 10, 20, 50, 100, 300, 1000],
            when=lambda s: s["compare"] != "kernels" and not crowded(s),
            help="The digits have 64. For more, choose the text messages under Data.",
        ),
    ],
    beside=["rows"],
    prepare=prepare,
    button="Train",
    quick=lambda s: s["compare"] == "kernels" and s["rows"] <= 200,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="tanh(xᵀl + 1) is high for examples that are alike, as a kernel should be. Are any of its Gram "
            "matrix's eigenvalues negative?",
            answers=["No, none is", "Yes, some are"],
            settings={"kernel": "tanh"},
            judge=judge_mercer,
            expected="Yes, some are",
            why="So no features have tanh as their dot product. The problem is then no longer convex, and the "
            "solver's answer need not be the best one. Compare its accuracy with the linear kernel's.",
            flipped_by={"kernel": "polynomial"},
        ),
        Experiment(
            question="Few features, many examples: read digits from just 10 pixels, with 600 to train on. Does the "
            "Gaussian SVM beat the linear models?",
            answers=["Yes, by over two points", "No, a linear model is as good"],
            settings=MANY_EXAMPLES,
            judge=judge_race,
            expected="Yes, by over two points",
            why="Ten numbers leave straight boundaries too little room, and there are examples enough to pin down "
            "curved ones.",
            flipped_by=MANY_FEATURES,
        ),
        Experiment(
            question="Many features, few examples: spot spam from hundreds of words, with 120 messages to train on. "
            "Does the Gaussian SVM win again?",
            answers=["Yes, by over two points", "No, a linear model is as good"],
            settings=MANY_FEATURES,
            judge=judge_race,
            expected="No, a linear model is as good",
            why="With more features than examples, a straight boundary can already fit the training set. More "
            "freedom has nothing to add.",
            flipped_by=MANY_EXAMPLES,
        ),
    ],
    maths=maths,
    slip="A Gram matrix with no negative eigenvalue does not prove that a kernel is valid, since the "
    "condition is about every set of examples. One matrix that has one does disprove it.",
    code=lambda t: [KERNELS[t["kernel"]][0], eigenvalues, smo] if t["compare"] == "kernels" else [compare_models, smo],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
