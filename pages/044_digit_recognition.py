"""Lesson 4.4: a network that reads handwriting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import digits as charts
from dashboard.lesson import Choice, Experiment, Formula, Slider, Toggle, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.digits import Digits
from dashboard.stage import Each, Film, Pad, Panel, Scene
from dashboard.text import count, number, plus, subscript, tex
from dashboard.widgets.strokes import Drawing
from mlalgos.arrays import Matrix, Vector
from mlalgos.backprop import ACTIVATIONS, backward, forward, gradients, targets
from mlalgos.confusion import confusion_matrix
from mlalgos.handwriting import Strokes, as_drawn, crop_and_centre, shrink, upright, with_shifts
from mlalgos.network import NeuralNetwork
from mlalgos.stochastic import adam

SIDE, HELD_OUT, PASSES, ALPHA = 20, 1000, 16, 0.004
THREE = (
    (31, 25, 37, 19, 45, 16, 54, 16, 61, 19, 65, 25, 65, 32, 61, 39, 54, 44, 45, 47),
    (45, 47, 55, 48, 63, 52, 68, 58, 70, 66, 67, 74, 61, 80, 52, 83, 43, 83, 35, 80, 29, 75),
)
SMALL_SEVEN = ((71, 9, 80, 9, 90, 8, 86, 17, 82, 27, 79, 37),)


@dataclass
class Trained:
    """The network at the start and after each pass, with how it did."""

    Theta: list[list[Matrix]]
    activation: str
    rows: int
    J: Vector
    training_accuracy: Vector
    accuracy: Vector
    images: NDArray[np.uint8]  # those held out
    truth: NDArray[Any]
    read: list[NDArray[Any]]


def as_inputs(images: Matrix) -> Matrix:
    return shrink(upright(images.astype(np.float32)), SIDE)


def train(
    data: Mapping[str, NDArray[np.uint8]],
    examples: int,
    hidden: int,
    activation: str,
    lam: float,
    shifts: bool,
    report: Callable[[float, str], None] = lambda share, words: None,
) -> Trained:
    images, digits = data["images"], data["digits"]
    seen, y = as_inputs(images[:examples] / 255), digits[:examples]
    unseen, truth = as_inputs(images[-HELD_OUT:] / 255), digits[-HELD_OUT:]
    X = (with_shifts(seen) if shifts else seen).reshape(-1, SIDE**2)
    model = NeuralNetwork(
        hidden=hidden or (),
        activation=activation,
        lam=lam,
        solver="adam",
        learning_rate=ALPHA,
        batch_size=min(100, len(X) // 20),
        n_steps=PASSES,
        tol=0,
        dtype="float32",
        watch=lambda t, J: report(t / PASSES, f"Training: pass {t} of {PASSES}, J = {J:.3f}"),
    ).fit(X, np.resize(y, len(X)))
    stages = [model.at(t) for t in model.history_.steps]
    read = [stage.predict(unseen.reshape(HELD_OUT, -1)) for stage in stages]
    learnt = np.array([stage.score(X[:examples], y) for stage in stages])
    accuracy = np.mean(np.equal(read, truth), axis=1)
    Theta = [stage.weights_ for stage in stages]
    return Trained(Theta, activation, len(X), model.history_.cost, learnt, accuracy, images[-HELD_OUT:], truth, read)


@dataclass
class Reading:
    """A drawing's way through the network, with a row for the start and for each pass."""

    net: Trained
    image: Matrix
    last_hidden: Matrix  # with no hidden layer, the pixels
    z: Matrix
    h: Matrix


def run(net: Trained, view: str, strokes: Strokes, centre: bool) -> Reading:
    image = as_inputs((crop_and_centre(strokes) if centre else as_drawn(strokes))[None])[0]
    layers = [forward(Theta, image.reshape(1, -1), ACTIVATIONS[net.activation]) for Theta in net.Theta]
    last_hidden, z, h = (np.vstack(rows) for rows in zip(*((a[-2], z[-1], a[-1]) for z, a in layers), strict=True))
    return Reading(net, image, last_hidden, z, h)


def numbers(r: Reading) -> dict[str, float]:
    return {
        "J": r.net.J[-1],
        "training accuracy": r.net.training_accuracy[-1],
        "held-out accuracy": r.net.accuracy[-1],
        "the drawing is read as": float(r.z[-1].argmax()),
    }


def scene(trial: Trial[Reading]) -> Scene:
    net = trial.result.net
    panels, outcome, working = {"draw": pad_view, "units": units_view, "mistakes": mistakes_view}[trial["view"]](trial)
    copies = " and 4 copies of each, moved by a pixel" if trial["shifts"] else ""
    if underfits := net.training_accuracy[-1] < 0.85:
        outcome[-1] += " It misreads even its training digits: try more hidden units, or a lower λ."
    return Scene(
        panels,
        Each(outcome),
        tone="warn" if underfits else "plain",
        working=Each(working),
        film=Film("Pass", np.arange(len(net.Theta))),
        note=f"It learns from {trial['examples']:,} digits{copies}, and {HELD_OUT:,} others are held out. Every image "
        f"is stood upright and shrunk to {SIDE}×{SIDE} pixels, each from 0 to 1.",
    )


def progress(net: Trained, t: int) -> str:
    when = f"After {count(t, 'pass', 'passes')}" if t else "With its random first weights"
    return f"{when} it gets {net.accuracy[t]:.1%} of the held-out digits right"


def pad_view(trial: Trial[Reading]) -> tuple[list[Panel], list[str], list[str]]:
    r, strokes = trial.result, trial["strokes"]
    outcome, working = [], []
    for t, h in enumerate(r.h):
        k, second = np.argsort(-r.z[t])[:2]
        doubt = ", but no output reaches 0.5" if h[k] < 0.5 else f", or perhaps {second}" if h[second] > 0.5 else ""
        reading = f"It reads {k}{doubt}." if strokes else "The pad is empty: draw a digit on it."
        outcome.append(f"{reading} {progress(r.net, t)}.")
        bias, total = r.net.Theta[t][-1][k, 0], r.z[t, k]
        working.append(
            f"Unit {k} adds its bias to {r.last_hidden.shape[1]} weighted inputs:\nz = {number(bias)} "
            f"{plus(total - bias)} "
            f"= {number(total)}\nh{subscript(k)} = 1 / (1 + e⁻ᶻ) = {h[k]:.6f}"
        )
    caption = Each([f"Read as {k}" for k in r.z.argmax(axis=1)]) if strokes else ""
    panels = [
        charts.pad_panel(Pad("strokes", strokes, caption, example=strokes in (THREE, SMALL_SEVEN))),
        charts.layers_panel(r.image, r.last_hidden if trial["hidden"] else None),
        charts.outputs_panel(r.h),
    ]
    return panels, outcome, working


def units_view(trial: Trial[Reading]) -> tuple[list[Panel], list[str], list[str]]:
    net = trial.result.net
    first = np.array([Theta[0][:, 1:] for Theta in net.Theta])
    total = first.shape[1]
    shown = np.sort(np.argsort(-np.linalg.norm(first[-1], axis=1))[: charts.MOST_UNITS])
    noun = "hidden units" if trial["hidden"] else "output units"
    panels = [
        charts.units_panel(first[:, shown].reshape(len(first), -1, SIDE, SIDE), total, noun),
        charts.accuracy_panel(net.training_accuracy, net.accuracy),
    ]
    outcome = [
        f"{progress(net, t)}, and {share:.1%} of those it learns from. J = {number(net.J[t], 3)}."
        for t, share in enumerate(net.training_accuracy)
    ]
    chosen = " These are the units that end with the largest weights." if len(shown) < total else ""
    key = (
        "Each square is one row of Θ⁽¹⁾, on a scale of its own. Ink on blue raises the unit's z; ink on "
        "orange lowers it."
    )
    return panels, outcome, [key + (chosen if trial["hidden"] else " They run from digit 0 to digit 9.")]


def mistakes_view(trial: Trial[Reading]) -> tuple[list[Panel], list[str], list[str]]:
    net = trial.result.net
    counts = np.array([confusion_matrix(net.truth, read, 10) for read in net.read])
    outcome, working = [], []
    for t, matrix in enumerate(counts):
        slips, right = matrix - np.diag(np.diag(matrix)), np.trace(matrix)
        true, read = divmod(slips.argmax(), 10)
        worst = f" Its worst habit is to read {true} as {read} ({count(slips.max(), 'time')})." if slips.any() else ""
        outcome.append(f"{progress(net, t)}.{worst}")
        working.append(
            f"Right answers lie on the diagonal:\naccuracy = {right:,} / {HELD_OUT:,} = {net.accuracy[t]:.1%}\n"
            f"mistakes = {HELD_OUT:,} − {right:,} = {HELD_OUT - right}"
        )
    return (
        [charts.confusion_panel(counts), charts.mistakes_panel(net.images / 255, net.truth, net.read)],
        outcome,
        working,
    )


def maths(trial: Trial[Reading]) -> list[Formula]:
    r, net = trial.result, trial.result.net
    Theta, k = net.Theta[-1], int(r.z[-1].argmax())
    sizes = r" \qquad ".join(rf"\Theta^{{({j})}}: {len(T)} \times {T.shape[1]}" for j, T in enumerate(Theta, 1))
    inner = r"\max(0, z)" if trial["activation"] == "relu" else "g(z)"
    layers = rf"a^{{(2)}} = {inner} \text{{ with }} z = \Theta^{{(1)}} x \qquad h(x) = g(\Theta^{{(2)}} a^{{(2)}})"
    column = r"\begin{bmatrix}" + " & ".join(f"{value:.2f}" for value in r.h[-1]) + r"\end{bmatrix}"
    return [
        Formula(
            "From pixels to ten outputs",
            (layers if trial["hidden"] else r"h(x) = g(\Theta^{(1)} x)") + rf" \qquad {sizes}",
            f"x is the {SIDE**2} pixels, and g is the sigmoid. Each layer gains a bias unit, equal to 1, before it is "
            f"multiplied. That makes {sum(T.size for T in Theta):,} weights to learn.",
        ),
        Formula(
            "The reading of the drawing, after the last pass",
            rf"h(x)^T = {column} \qquad \arg\max_k h_k(x) = {k}",
            "hₖ is the output of the unit for digit k, from 0 to 9. Each is a sigmoid of its own, so they need not "
            "add up to 1.",
        ),
        Formula(
            "The cost, after the last pass",
            r"J = \frac{1}{m} \sum_{i=1}^{m} \sum_{k=0}^{9} \left[-y_k^{(i)} \log h_k(x^{(i)}) - (1 - y_k^{(i)}) "
            rf"\log(1 - h_k(x^{{(i)}}))\right] + \frac{{\lambda}}{{2m}} \sum \Theta^2 = {tex(net.J[-1])}",
            f"yₖ is 1 for the true digit and 0 for the other nine. m = {net.rows:,} images, and λ = "
            f"{number(trial['lam'])}; bias weights are left out of the last sum. J is lowered by Adam, a kind of "
            f"gradient descent, with α = {ALPHA} and up to 100 images at a time.",
        ),
    ]


def table(trial: Trial[Reading]) -> pd.DataFrame:
    net = trial.result.net
    columns = {"J": net.J, "training accuracy": net.training_accuracy, "held-out accuracy": net.accuracy}
    outputs = {f"h{subscript(k)} for the drawing": h for k, h in enumerate(trial.result.h.T)}
    return pd.DataFrame({"pass": np.arange(len(net.J)), **columns, **outputs})


def judge_outputs(trial: Trial[Reading]) -> Verdict:
    h = trial.result.h[-1]
    lit, others = np.flatnonzero(h > 0.5).tolist(), np.delete(h, 7)
    answer = "Only the unit for 7" if lit == [7] else "Seven of them" if len(lit) == 7 else "Some other pattern"
    return Verdict(answer, f"The unit for 7 gives {h[7]:.3f}, and the highest of the other nine {others.max():.3f}.")


def judge_centring(trial: Trial[Reading]) -> Verdict:
    h, centred = trial.result.h[-1], trial.but(centre=True).result.h[-1]
    return Verdict(
        "It still knows a 7" if h.argmax() == 7 and h[7] > 0.5 else "It is lost",
        f"It reads {h.argmax()}, and the unit for 7 gives {h[7]:.3f}. With cropping and centring, that unit gives "
        f"{centred[7]:.3f}.",
    )


def judge_width(trial: Trial[Reading]) -> Verdict:
    narrow, none, wide = (t.result.net.accuracy[-1] for t in (trial, trial.but(hidden=0), trial.but(hidden=100)))
    return Verdict(
        "Better" if narrow > none + 0.01 else "Worse" if narrow < none - 0.01 else "About the same",
        f"Held out, {trial['hidden']} hidden units get {narrow:.1%} right, no hidden layer {none:.1%}, and 100 "
        f"units {wide:.1%}.",
    )


QUICK = {"examples": 1000, "shifts": False}

LESSON = SlowLesson(
    title="Reading digits",
    question="Can a network read your handwriting?",
    intro="400 pixels go in, and ten outputs come out, one for each digit. Draw on the pad, at any size, then rewind "
    "to see what the network made of it while it was still learning.",
    source=Digits(),
    controls=[
        Choice("view", "Show", "draw", {"draw": "Pad", "units": "Weights", "mistakes": "Mistakes"}),
        Slider("hidden", "Hidden units", 100, (0, 2, 5, 10, 25, 50, 100)),
        Choice(
            "activation",
            "Hidden units are",
            "relu",
            {"relu": "ReLU", "sigmoid": "Sigmoid"},
            when=lambda s: s["hidden"] > 0,
        ),
        Slider("examples", "Digits to learn from", 4000, (100, 300, 1000, 2000, 4000)),
        Slider("lam", "Regularisation λ", 1, (0, 0.1, 0.3, 1, 3, 10, 30, 100)),
        Toggle("shifts", "Add shifted copies", True),
        Toggle("centre", "Crop and centre the drawing", True, when=lambda s: s["view"] == "draw"),
        Drawing("strokes", "The drawing", THREE),
    ],
    prepare=train,
    button="Train with these settings",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="A network learns from 1,000 digits. Then a new 7 is drawn, small and in a corner. Which of the "
            "ten outputs rise above 0.5?",
            answers=["Only the unit for 7", "Seven of them", "Some other pattern"],
            settings={**QUICK, "strokes": SMALL_SEVEN},
            judge=judge_outputs,
            expected="Only the unit for 7",
            why="Each output is trained to give 1 for its own digit and 0 for the rest. It is one-vs-all, with "
            "hidden features that all ten share.",
            flipped_by={"strokes": THREE},
        ),
        Experiment(
            question="The same 7 goes in as it was drawn, with no cropping or centring. What does the network do?",
            answers=["It still knows a 7", "It is lost"],
            settings={**QUICK, "strokes": SMALL_SEVEN, "centre": False},
            judge=judge_centring,
            expected="It is lost",
            why="Each weight belongs to one pixel, and every training digit was large and central, so any guess here "
            "comes from where the ink fell. New examples "
            "must be prepared just as the training set was.",
            flipped_by={"centre": True},
        ),
        Experiment(
            question="How does a hidden layer of just 2 units do, beside no hidden layer at all?",
            answers=["Better", "About the same", "Worse"],
            settings={**QUICK, "hidden": 2, "view": "mistakes"},
            judge=judge_width,
            expected="Worse",
            why="The outputs see only the hidden layer, and two numbers say too little about an image to part ten "
            "digits. So narrow a layer is also slow to learn: far longer training helps it, but leaves it well behind.",
            flipped_by={"hidden": 100},
        ),
    ],
    maths=maths,
    slip="The label 7 is not a number for one output to aim at: a 7 is no nearer to an 8 than to a 1. It becomes ten "
    "targets, a 1 and nine 0s.",
    code=lambda _: [targets, forward, backward, gradients, adam, crop_and_centre, upright, with_shifts],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
