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
from mlalgos.backprop import backward, cross_entropy, forward, gradients, random_start, targets
from mlalgos.confusion import confusion_matrix
from mlalgos.handwriting import Strokes, as_drawn, as_inputs, crop_and_centre, shifted, upright
from mlalgos.logistic import log_odds
from mlalgos.network import NeuralNetwork
from mlalgos.progress import Progress, quietly
from mlalgos.replay import Replay
from mlalgos.stochastic import adam

SIDE, TESTED, EPOCHS, ALPHA = 20, 1000, 32, 0.005
THREE = (
    (31, 25, 37, 19, 45, 16, 54, 16, 61, 19, 65, 25, 65, 32, 61, 39, 54, 44, 45, 47),
    (45, 47, 55, 48, 63, 52, 68, 58, 70, 66, 67, 74, 61, 80, 52, 83, 43, 83, 35, 80, 29, 75),
)
SMALL_SEVEN = ((71, 9, 80, 9, 90, 8, 86, 17, 82, 27, 79, 37),)


@dataclass
class Trained:
    """The network at the start and after some of the epochs, with how it did."""

    replay: Replay
    training_accuracy: Vector
    accuracy: Vector
    images: NDArray[np.uint8]  # of the test set
    truth: NDArray[Any]
    read: NDArray[Any]


def train(
    data: Mapping[str, NDArray[np.uint8]],
    examples: int,
    hidden: int,
    activation: str,
    lam: float,
    shifts: bool,
    report: Progress = quietly,
) -> Trained:
    X, y = as_inputs(data["images"][:examples], SIDE, black=255), data["digits"][:examples]
    start = random_start([SIDE**2, *[hidden] * bool(hidden), 10], np.random.default_rng(0))
    start[-1][:, 0] = log_odds(0.1)  # from outputs near ½, the first steps would switch many ReLU units off for good
    model = NeuralNetwork(
        hidden=hidden or (),
        activation=activation,
        lam=lam,
        solver="adam",
        learning_rate=ALPHA,
        batch_size=min(100, examples // 20),
        n_steps=EPOCHS,
        tol=0,
        start=start,
        dtype="float32",
        augment=shifted if shifts else None,
        watch=lambda t, J: report(t / EPOCHS, f"Training: epoch {t} of {EPOCHS}, J = {J:.3f}"),
    )
    replay = Replay.of(model.fit(X, y), 12)
    images, truth = data["images"][-TESTED:].copy(), data["digits"][-TESTED:]
    read = replay.predictions(replay.outputs(as_inputs(images, SIDE, black=255)))
    return Trained(replay, replay.marks(X, y)[1], np.mean(read == truth, axis=1), images, truth, read)


@dataclass
class Reading:
    """A drawing's way through the network, with a row for each frame."""

    net: Trained
    image: Matrix
    hidden: Matrix | None
    z: Matrix
    h: Matrix


def run(net: Trained, view: str, strokes: Strokes, centre: bool) -> Reading:
    x = as_inputs((crop_and_centre(strokes) if centre else as_drawn(strokes))[None], SIDE)
    z, a = net.replay.forward(x)
    return Reading(net, x.reshape(SIDE, SIDE), a[1][:, 0] if len(a) > 2 else None, z[-1][:, 0], a[-1][:, 0])


def numbers(r: Reading) -> dict[str, float]:
    return {
        "J": r.net.replay.J[-1],
        "training accuracy": r.net.training_accuracy[-1],
        "test accuracy": r.net.accuracy[-1],
        "the drawing is read as": float(r.z[-1].argmax()),
    }


def scene(trial: Trial[Reading]) -> Scene:
    net = trial.result.net
    panels, outcome, working = {"draw": pad_view, "units": units_view, "mistakes": mistakes_view}[trial["view"]](trial)
    copies = ", each moved at random by up to a pixel whenever it is used" if trial["shifts"] else ""
    if underfits := net.training_accuracy[-1] < 0.85:
        outcome[-1] += " It misreads even its training digits: try more hidden units, or a lower λ."
    return Scene(
        panels,
        Each(outcome),
        tone="warn" if underfits else "plain",
        working=Each(working),
        film=Film("Epoch", net.replay.steps),
        note=f"It learns from {trial['examples']:,} digits{copies}. The test set is {TESTED:,} others. Every image "
        f"is stood upright and shrunk to {SIDE}×{SIDE} pixels, each from 0 to 1.",
    )


def progress(net: Trained, t: int) -> str:
    when = f"After {count(net.replay.steps[t], 'epoch')}" if t else "With its random first weights"
    return f"{when} it gets {net.accuracy[t]:.1%} of the test set right"


def pad_view(trial: Trial[Reading]) -> tuple[list[Panel], list[str], list[str]]:
    r, strokes, last = trial.result, trial["strokes"], trial.result.net.replay.Theta[-1]
    outcome, working = [], []
    for t, h in enumerate(r.h):
        k, second = np.argsort(-r.z[t])[:2]
        doubt = ", but no output reaches 0.5" if h[k] < 0.5 else f", or perhaps {second}" if h[second] > 0.5 else ""
        reading = f"It reads {k}{doubt}." if strokes else "The pad is empty: draw a digit on it."
        outcome.append(f"{reading} {progress(r.net, t)}.")
        bias, total = last[t, k, 0], r.z[t, k]
        working.append(
            f"Unit {k} adds its bias to {last.shape[2] - 1} weighted inputs:\n"
            f"z = {number(bias)} {plus(total - bias)} = {number(total)}\nh{subscript(k)} = 1 / (1 + e⁻ᶻ) = {h[k]:.6f}"
        )
    caption = Each([f"Read as {k}" for k in r.z.argmax(axis=1)]) if strokes else ""
    panels = [
        charts.pad_panel(Pad("strokes", strokes, caption, example=strokes in (THREE, SMALL_SEVEN))),
        charts.layers_panel(r.image, r.hidden),
        charts.outputs_panel(r.h),
    ]
    return panels, outcome, working


def units_view(trial: Trial[Reading]) -> tuple[list[Panel], list[str], list[str]]:
    net = trial.result.net
    first = net.replay.Theta[0][:, :, 1:]
    total = first.shape[1]
    shown = np.sort(np.argsort(-np.linalg.norm(first[-1], axis=1))[: charts.MOST_UNITS])
    noun = "hidden units" if trial["hidden"] else "output units"
    panels = [
        charts.units_panel(first[:, shown].reshape(len(first), -1, SIDE, SIDE), total, noun),
        charts.accuracy_panel(net.replay.steps, net.training_accuracy, net.accuracy),
    ]
    outcome = [
        f"{progress(net, t)}, and {share:.1%} of the training set. J = {number(net.replay.J[t], 3)}."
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
            f"Right answers lie on the diagonal:\naccuracy = {right:,} / {TESTED:,} = {net.accuracy[t]:.1%}\n"
            f"mistakes = {TESTED:,} − {right:,} = {TESTED - right}"
        )
    return [charts.confusion_panel(counts), charts.mistakes_panel(net.images, net.truth, net.read)], outcome, working


def maths(trial: Trial[Reading]) -> list[Formula]:
    r, net = trial.result, trial.result.net
    Theta, k = net.replay.weights(), int(r.z[-1].argmax())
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
            "The reading of the drawing, at the end",
            rf"h(x)^T = {column} \qquad \arg\max_k h_k(x) = {k}",
            "hₖ is the output of the unit for digit k, from 0 to 9. Each is a sigmoid of its own, so they need not "
            "add up to 1.",
        ),
        Formula(
            "The cost at the end",
            r"J = \frac{1}{m} \sum_{i=1}^{m} \sum_{k=0}^{9} \left[-y_k^{(i)} \log h_k(x^{(i)}) - (1 - y_k^{(i)}) "
            rf"\log(1 - h_k(x^{{(i)}}))\right] + \frac{{\lambda}}{{2m}} \sum \Theta^2 = {tex(net.replay.J[-1])}",
            f"yₖ is 1 for the true digit and 0 for the other nine. m = {trial['examples']:,} images, taken with no "
            f"shift, and λ = {number(trial['lam'])}; bias weights are left out of the last sum. J is lowered by Adam, "
            f"a kind of gradient descent, with α = {ALPHA} and up to 100 images at a time. An epoch uses "
            "every image once. The weights start at random, but each output's bias starts where g gives 0.1, since "
            "one digit in ten is its own.",
        ),
    ]


def code(trial: Trial[Reading]) -> list[Callable[..., object]]:
    always: list[Callable[..., object]] = [targets, forward, cross_entropy, backward, gradients, adam, upright]
    return [*always, *[crop_and_centre] * trial["centre"], *[shifted] * trial["shifts"]]


def table(trial: Trial[Reading]) -> pd.DataFrame:
    net = trial.result.net
    columns = {"J": net.replay.J, "training accuracy": net.training_accuracy, "test accuracy": net.accuracy}
    outputs = {f"h{subscript(k)} for the drawing": h for k, h in enumerate(trial.result.h.T)}
    return pd.DataFrame({"epoch": net.replay.steps, **columns, **outputs})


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
        f"On the test set, {trial['hidden']} hidden units get {narrow:.1%} right, no hidden layer {none:.1%}, and 100 "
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
            "Activation g",
            "relu",
            {"relu": "ReLU", "sigmoid": "Sigmoid"},
            when=lambda s: s["hidden"] > 0,
        ),
        Slider("examples", "Digits to learn from", 4000, (100, 300, 1000, 2000, 4000)),
        Slider("lam", "Regularisation λ", 0.1, (0, 0.1, 0.3, 1, 3, 10, 30, 100)),
        Toggle("shifts", "Shift the digits as it learns", True),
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
            "comes from where the ink fell. New examples must be prepared just as the training set was.",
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
    code=code,
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
