"""Lesson 6.3: other kernels, Mercer's condition, and which model suits which n and m."""

from dataclasses import dataclass, field
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.kernels import accuracy_panel, eigenvalue_panel, gram_panel, race_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Trial, Verdict
from dashboard.sources.gallery import Gallery, crowded
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex, tex_matrix
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.features import PolynomialFeatures
from mlalgos.kernels import eigenvalues, histograms
from mlalgos.logistic import LogisticRegression
from mlalgos.network import NeuralNetwork
from mlalgos.smo import Rows, smo
from mlalgos.splits import stratified_split
from mlalgos.svm import KERNELS, SVM
from mlalgos.words import commonest_words, word_features

C, SIGMA = 10, 0.7
MESSAGE = "You have won a free prize! Text WIN to 80000 to claim"


@dataclass
class Results:
    sizes: list[int]  # the number of examples in each frame
    held_out: Rows
    m: int
    guess: float  # the held-out accuracy of always naming the commonest class
    n: int = 0
    accuracy: dict[str, Vector] = field(default_factory=dict)  # of a kernel, or of a model at each size
    seconds: dict[str, Vector] = field(default_factory=dict)
    grams: dict[str, list[Matrix]] = field(default_factory=dict)
    spectra: dict[str, list[Vector]] = field(default_factory=dict)
    scores: dict[int, float] = field(default_factory=dict)  # each machine's, for MESSAGE or the first held-out example


def features(table: pd.DataFrame, train: Rows, kernel: str, n: int) -> Any:
    """Texts, histograms, or the n features that vary most, scaled so that ‖x‖² averages 1."""
    is_text = isinstance(table.iloc[0, 0], str)
    X = table.iloc[:, 0].to_numpy() if is_text else table.to_numpy()
    if kernel == "string":
        if not is_text:
            raise InputError("The string kernel reads text. Choose the text messages under Data, or another kernel.")
        return X
    if is_text:
        X = word_features(X, commonest_words(X[train], n))
    if kernel in ("chi_square", "intersection"):
        if X.min() < 0:
            raise InputError(
                "These data hold negative numbers, so they are not histograms. Under Settings, choose the Gaussian "
                "or the polynomial kernel."
            )
        return histograms(X)
    X = Scaler(method="range").fit(X[train]).transform(X)
    X = X[:, np.argsort(-X[train].var(axis=0), kind="stable")[:n]]
    return X / (np.sqrt(X[train].var(axis=0).sum()) or 1)


def guess(y: Rows) -> float:
    return np.bincount(y).max() / len(y)


def compare_kernels(table: pd.DataFrame, y: Rows, train: Rows, held_out: Rows, kernel: str) -> Results:
    shown = train[:100]
    sizes = [*(m for m in (2, 3, 5, 10, 20, 50) if m < len(shown)), len(shown)]
    r, example = Results(sizes, held_out, len(train), guess(y[held_out])), held_out[0]
    if isinstance(table.iloc[0, 0], str):  # real messages are private and may be rude, so the one on show is made up
        table, example = pd.DataFrame({"Message": [*table.iloc[:, 0], MESSAGE]}), -1
    for name in ["linear", "gaussian" if kernel == "tanh" else kernel, "tanh"]:
        X = features(table, train, name, 200)
        model = SVM(kernel=name, C=C, sigma=SIGMA).fit(X[train], y[train])
        r.accuracy[name] = np.array([model.score(X[held_out], y[held_out])])
        if name != "linear":
            K, by_class = model.gram(X[shown]), [np.argsort(y[shown[:m]], kind="stable") for m in r.sizes]
            r.grams[name] = [K[np.ix_(rows, rows)] for rows in by_class]
            r.spectra[name] = [eigenvalues(part) for part in r.grams[name]]
        if name == kernel:
            z = model.decision_function(X[[example]]).ravel()
            r.scores = dict(zip(model.classes_[-len(z) :].tolist(), z.tolist(), strict=True))
    return r


def compare_models(table: pd.DataFrame, y: Rows, train: Rows, held_out: Rows, n: int, huge: bool) -> Results:
    X = features(table, train, "linear", n)
    sizes = sorted({max(len(train) // share, len(set(y))) for share in ((27, 9, 3, 1) if huge else (9, 3, 1))})
    r = Results(sizes, held_out, len(train), guess(y[held_out]), X.shape[1])
    logistic = LogisticRegression(lam=1 / C, solver="newton" if r.n <= 100 else "lbfgs", tol=1e-5)
    models: dict[str, tuple[Any, Matrix]] = {"logistic regression": (logistic, X)}
    if huge:  # with many features, products would be too many
        more = PolynomialFeatures(degree=5 if r.n <= 2 else 2, products=r.n <= 10).fit(X).transform(X)
        models["logistic, more features"] = logistic, more
    else:
        models["linear SVM"] = SVM(C=C), X
    models["Gaussian SVM"] = SVM(C=C, kernel="gaussian", sigma=SIGMA), X
    if not huge:
        models["network"] = NeuralNetwork(hidden=25, lam=1 / C, n_steps=100), X
    for name, (model, X) in models.items():
        r.accuracy[name], r.seconds[name] = np.zeros((2, len(sizes)))
        for k, m in enumerate(sizes):
            began = thread_time()
            model.fit(X[train[:m]], y[train[:m]])
            r.seconds[name][k] = thread_time() - began
            r.accuracy[name][k] = model.score(X[held_out], y[held_out])
    return r


def run(data: pd.DataFrame, compare: str, kernel: str, n: int) -> Results:
    table, y = data.iloc[:, :-1], data.iloc[:, -1].to_numpy(int)
    train, held_out = stratified_split(y, (0.6, 0.4))
    if compare == "kernels":
        return compare_kernels(table, y, train, held_out, kernel)
    return compare_models(table, y, train, held_out, n, compare == "huge")


def numbers(r: Results) -> dict[str, float]:
    smallest = {f"Smallest eigenvalue, {name}": frames[-1][-1] for name, frames in r.spectra.items()}
    return {f"Accuracy, {name}": values[-1] for name, values in r.accuracy.items()} | smallest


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
    r, kernel = trial.result, trial["kernel"]
    split = f"{r.m:,} train and {len(r.held_out):,} are held out."
    if trial["compare"] != "kernels":
        return race_scene(r, split, trial["compare"] == "huge")
    panels = [
        gram_panel(r.grams[kernel], NAMES[kernel]),
        eigenvalue_panel({NAMES[name]: frames for name, frames in r.spectra.items()}),
        accuracy_panel({NAMES[name]: values[0] for name, values in r.accuracy.items()}, NAMES[kernel]),
    ]
    accuracy = (
        f"The {NAMES[kernel]} kernel gets {percent(r.accuracy[kernel][0])} of the held-out examples right, and the "
        f"linear one {percent(r.accuracy['linear'][0])}."
    )
    return Scene(
        panels,
        Each([f"{accuracy} {mercer(r, frame)}" for frame in range(len(r.sizes))]),
        working=vote(trial),
        film=Film("examples", r.sizes),
        note=f"{split} C = {C}. {KINDS[kernel][2]}",
    )


def mercer(r: Results, frame: int) -> str:
    (other, valid), (_, suspect) = ((name, frames[frame]) for name, frames in r.spectra.items())
    start = f"On {r.sizes[frame]} examples the lowest eigenvalue is {number(valid[-1], 2)} for {NAMES[other]}, and "
    ending = ", which breaks Mercer's condition." if suspect[-1] < 0 else ", so these few do not catch tanh out."
    return f"{start}{number(suspect[-1], 2)} for tanh{ending}"


def vote(trial: Trial[Results]) -> str:
    """How one example that it has not seen is classified."""
    r, names = trial.result, trial.data.classes
    first, *_, truth = trial.data.table.iloc[r.held_out[0]]
    ranked = sorted(r.scores, key=lambda k: -r.scores[k])
    scores = ", ".join(f"“{names[k][:20]}” {number(r.scores[k], 2)}" for k in ranked[:3]) + ", …" * (len(ranked) > 3)
    if len(ranked) == 1:
        taken = names[ranked[0] if r.scores[ranked[0]] >= 0 else int(trial.data.table.iloc[:, -1].min())]
        example = f"A held-out “{names[int(truth)][:20]}”"
        if isinstance(first, str):
            example = f"A made-up message: “{MESSAGE}”"
        z = number(r.scores[ranked[0]], 2)
        return f"{example}\nIt scores z = {z}, and z ≥ 0 means “{names[ranked[0]][:20]}”.\nThe answer: “{taken[:20]}”."
    return (
        f"One-vs-all: {len(ranked)} machines score a held-out “{names[int(truth)][:20]}”.\n"
        f"{scores}\nThe highest wins: “{names[ranked[0]][:20]}”."
    )


def race_scene(r: Results, split: str, huge: bool) -> Scene:
    accuracy = {name: 100 * values for name, values in r.accuracy.items()}
    times = {name: np.maximum(1000 * values, 0.1) for name, values in r.seconds.items()}
    panels = [
        race_panel(f"With n = {count(r.n, 'feature')}", "Held-out accuracy (%)", r.sizes, accuracy, log=False),
        race_panel("Time to train, on this run", "Milliseconds (log scale)", r.sizes, times, log=True),
    ]
    frames = range(len(r.sizes))
    more = "The network takes 100 steps with 25 hidden units."
    if huge:
        more = (
            f"The added features are {'powers and products' if r.n <= 10 else 'squares'}. A kernel compares "
            "examples in pairs, so its time grows faster than m."
        )
    return Scene(
        panels,
        Each([f"{evidence(r, k)} {slowdown(r, k) if huge else advice(r, k)}" for k in frames]),
        working=Each(["\n".join(f"{name}: {number(a[k], 3)}%" for name, a in accuracy.items()) for k in frames]),
        film=Film("m", r.sizes),
        note=f"Up to {split} The n features that vary most are kept, and scaled. Nothing is tuned: C = 1/λ = {C}, "
        f"σ = {SIGMA}. {more}",
    )


CLEAR = 0.02


def advice(r: Results, frame: int) -> str:
    if max(values[frame] for values in r.accuracy.values()) <= r.guess + CLEAR:
        return f"Always naming the commonest class gets {percent(r.guess)}, so no model has learnt much."
    if gain(r, frame) > CLEAR:
        return "Here a curved boundary pays."
    return "Here a straight boundary is enough, so keep to the simpler model."


def slowdown(r: Results, frame: int) -> str:
    kernel, linear = (1000 * r.seconds[name][frame] for name in ("Gaussian SVM", "logistic, more features"))
    return (
        f"The SVM took {number(kernel, 2)} ms to train, and logistic regression with more features "
        f"{number(linear, 2)} ms."
    )


def gain(r: Results, frame: int) -> float:
    """How far the Gaussian SVM is ahead of the better of the two linear models."""
    return r.accuracy["Gaussian SVM"][frame] - max(r.accuracy[name][frame] for name in list(r.accuracy)[:2])


def evidence(r: Results, frame: int) -> str:
    curved, ahead = r.accuracy["Gaussian SVM"][frame], gain(r, frame)
    return (
        f"With n = {r.n:,} and m = {r.sizes[frame]:,}, the Gaussian SVM gets {percent(curved)} right and the better "
        f"linear model {percent(curved - ahead)}."
    )


def maths(trial: Trial[Results]) -> list[Formula]:
    r = trial.result
    votes = Formula(
        "One-vs-all",
        r"z_c = \theta_0^{(c)} + \sum_i \theta_i^{(c)}\, k(x, x^{(i)}) \qquad \text{predict } \arg\max_c z_c",
        "Machine c is trained on class c against all the rest, and z is its score. Two classes need only one machine.",
    )
    if trial["compare"] != "kernels":
        rule = Formula(
            "Which model for which n and m",
            rf"n = {tex(r.n)} \qquad m = {tex(r.m)} \qquad m / n = {tex(r.m / r.n, 2)} \qquad m^2 = {tex(r.m**2)}",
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
            f"On {r.sizes[-1]} examples it is {number(values[-1][-1])}. "
            "A kernel must be a dot product of some features, so that θᵀKθ is a squared length and never negative. "
            "One negative eigenvalue, on any examples, rules that out. Those within round-off of 0 are shown as 0.",
        ),
        votes,
    ]


def table(trial: Trial[Results]) -> pd.DataFrame:
    r = trial.result
    if trial["compare"] != "kernels":
        return pd.DataFrame({"m": r.sizes, "n": r.n} | {f"accuracy, {name}": a for name, a in r.accuracy.items()})
    return pd.DataFrame({f"eigenvalue, {NAMES[name]}": frames[-1] for name, frames in r.spectra.items()})


def judge_mercer(trial: Trial[Results]) -> Verdict:
    values = trial.result.spectra[trial["kernel"]][-1]
    return Verdict(
        "Yes, some are" if values[-1] < 0 else "No, none is",
        f"{np.sum(values < 0)} of {len(values)} are negative beyond round-off. They run from {number(values[0], 3)} "
        f"down to {number(values[-1], 3)}.",
    )


def judge_race(trial: Trial[Results]) -> Verdict:
    answer = "Yes, by over two points" if gain(trial.result, -1) > CLEAR else "No, a linear model is as good"
    return Verdict(answer, evidence(trial.result, -1))


MANY_EXAMPLES = {"data": "digits", "compare": "models", "n": 10, "rows": 1000}
MANY_FEATURES = {"data": "sms", "compare": "models", "n": 1000, "rows": 200}

LESSON = Lesson(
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
            why="So no features have tanh as their dot product. It may still classify well, but the problem is no "
            "longer convex, and the solver's answer need not be the best one.",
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
