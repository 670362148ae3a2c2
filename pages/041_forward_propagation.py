"""Lesson 4.1: logic gates from sigmoid units, with weights set by hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.network import KEY, layer_name
from dashboard.charts.network_gates import features_panel, square_panel, truth_panel
from dashboard.charts.network_numbers import forward_arithmetic, numbers_panel, unit_labels
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Settings, Sweep, Toggle, Trial, Verdict
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, tex_matrix
from dashboard.widgets.weights import Weights
from mlalgos import backprop
from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import LogisticRegression, sigmoid
from mlalgos.network_studies import quadratic_terms

type Rows = tuple[tuple[float, ...], ...]
X = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
TRUTH = {"AND": [0, 0, 0, 1], "OR": [0, 1, 1, 1], "NOT": [1, 1, 0, 0], "XNOR": [1, 0, 0, 1]}
SIDES = (2, 5, 10, 20, 28, 50, 100, 200, 500, 1000)
HIDDEN_UNITS = 25


@dataclass
class Pass:
    Theta: list[Matrix]
    z: list[Matrix]  # for each layer, a row for each of the four inputs
    a: list[Matrix]
    y: np.ndarray
    counts: dict[str, list[int]]  # for a square image with each of the SIDES

    def image(self, side: int) -> dict[str, int]:
        return {name: values[SIDES.index(side)] for name, values in self.counts.items()}

    @property
    def h(self) -> Vector:
        return self.a[-1][:, 0]

    @property
    def right(self) -> int:
        return int(np.sum((self.h >= 0.5) == self.y))


def run(view: str, gate: str, layered: bool, learn: bool, **typed: Rows) -> Pass:
    y = np.array(TRUTH[gate.upper()])
    if gate == "xnor" and layered:
        Theta = [np.array(typed["theta1"], float), np.array(typed["theta2"], float)]
    elif learn:
        Theta = [LogisticRegression(lam=0.001).fit(X, y).theta_.reshape(1, 3).round(2)]
    else:
        Theta = [np.array(typed[f"theta_{gate}"], float)]
    pixels = [each**2 for each in SIDES]
    counts = {
        "quadratic features": [quadratic_terms(n) for n in pixels],
        "network weights": [sum(r * c for r, c in backprop.shapes([n, HIDDEN_UNITS, 1])) for n in pixels],
        "pixels": pixels,
    }
    return Pass(Theta, *backprop.forward(Theta, X), y, counts)


def numbers(r: Pass) -> dict[str, float]:
    outputs = {f"h({x1:g}, {x2:g})": h for (x1, x2), h in zip(X, r.h, strict=True)}
    return {**outputs, "rows right": r.right, **r.image(50)}


def scene(trial: Trial[Pass]) -> Scene:
    return image_scene(trial) if trial["view"] == "image" else gate_scene(trial)


def gate_scene(trial: Trial[Pass]) -> Scene:
    r, sizes = trial.result, [a.shape[1] for a in trial.result.a]
    steps = list(np.ndindex(len(X), len(sizes)))  # each input in turn, layer by layer
    layer_of = np.repeat(range(len(sizes)), sizes)
    edge_into = np.repeat(range(1, len(sizes)), [Theta.size for Theta in r.Theta])
    diagram = numbers_panel(
        "The network, one layer at a time",
        r.Theta,
        [unit_labels([a[i] for a in r.a], layer_of <= layer) for i, layer in steps],
        units=np.array([layer_of == layer for _, layer in steps]),
        edges=np.array([edge_into == layer for _, layer in steps]),
        large=25,
    )
    rows = np.array([i for i, _ in steps])
    done = np.array([i + (layer == len(sizes) - 1) for i, layer in steps])
    return Scene(
        [diagram, truth_panel(trial["gate"].upper(), r.a, r.y, rows, done), square_panel(r.Theta, X, r.y, rows)],
        outcome(trial),
        tone="good" if r.right == 4 else "warn",
        working=Each([working(r, i, layer) for i, layer in steps]),
        film=Film("Step", np.arange(1, len(steps) + 1), seconds=1.3 * len(steps)),
        note=f"{KEY} g is the sigmoid, and h(x) ≥ 0.5 counts as 1. Activations are shown to three decimals.",
    )


def working(r: Pass, i: int, layer: int) -> str:
    if layer == 0:
        return f"Layer 1 is the input: x₁ = {X[i, 0]:g} and x₂ = {X[i, 1]:g}.\nThe bias unit is always 1."
    Theta = r.Theta[layer - 1]
    sums = [
        f"{layer_name('a', layer + 1, j + 1)} = "
        f"{forward_arithmetic(row, r.a[layer - 1][i], r.z[layer][i, j], r.a[layer][i, j])}"
        for j, row in enumerate(Theta)
    ]
    answer = [f"That is h(x), so the answer is {int(r.h[i] >= 0.5)}. It should be {r.y[i]}."] * (layer == len(r.Theta))
    return "\n".join([f"Layer {layer + 1}: weigh the layer before, add up, and apply g", *sums, *answer])


def gate_of(outputs: Vector) -> str:
    """The name of the gate that gives these four outputs."""
    known = {**TRUTH, "NOR": [1, 0, 0, 0], "NAND": [1, 1, 1, 0], "XOR": [0, 1, 1, 0]}
    bits = (outputs >= 0.5).astype(int).tolist()
    return next((name for name, truth in known.items() if truth == bits), "".join(map(str, bits)))


def outcome(trial: Trial[Pass]) -> str:
    r, gate = trial.result, trial["gate"].upper()
    made = gate_of(r.h)
    score = (
        f"gets all four rows of {gate} right."
        if r.right == 4
        else f"gets {r.right} of {gate}'s four rows right: its answers are "
        f"{f'those of {made}' if made.isalpha() else ', '.join(made)}."
    )
    if len(r.Theta) == 2:
        names = [gate_of(a) for a in r.a[1].T]
        parts = (
            f" Its hidden units compute {' and '.join(names)}, and the output unit combines them."
            if all(map(str.isalpha, names))
            else ""
        )
        return f"The network {score}{parts} Each unit alone is just logistic regression on the layer before."
    if gate == "XNOR":
        if (r.h == 0.5).all():
            score = "says 0.5 everywhere: it is only guessing."
        return (
            f"One unit {score} No weights can get all four, since no straight line has both blue corners to "
            "itself. Switch on the hidden layer."
        )
    return (
        f"One unit {score} It is logistic regression, so its boundary is a straight line, and for {gate} one "
        "line is enough."
    )


def image_scene(trial: Trial[Pass]) -> Scene:
    counts = trial.result.counts
    sizes = list(zip(SIDES, counts["pixels"], counts["quadratic features"], counts["network weights"], strict=True))
    outcomes = [
        f"A grey image of {side:,} × {side:,} has {n:,} pixels. Logistic regression on every product of two needs "
        f"{products:,} features. A network with {HIDDEN_UNITS} hidden units has {weights:,} weights."
        for side, n, products, weights in sizes
    ]
    sums = [
        f"Products: {n:,} × {n + 1:,} ÷ 2 = {products:,}\nWeights: {HIDDEN_UNITS} × {n + 1:,} + 1 × "
        f"{HIDDEN_UNITS + 1} = {weights:,}"
        for _, n, products, weights in sizes
    ]
    film = Film("Side", np.array(SIDES), sweeps="side", seconds=10)
    return Scene([features_panel(SIDES, counts)], Each(outcomes), working=Each(sums), film=film)


def maths(trial: Trial[Pass]) -> list[Formula]:
    return image_maths(trial.result.image(trial["side"])) if trial["view"] == "image" else gate_maths(trial.result)


def image_maths(image: dict[str, int]) -> list[Formula]:
    n, products, weights = image["pixels"], image["quadratic features"], image["network weights"]
    return [
        Formula(
            "Quadratic features",
            rf"\frac{{n(n + 1)}}{{2}} = \frac{{{n} \times {n + 1}}}{{2}} = {products}",
            f"The number of products xᵢxⱼ with i ≤ j, for an image of n = {n:,} pixels.",
        ),
        Formula(
            "A network's weights",
            rf"s(n + 1) + (s + 1) = {HIDDEN_UNITS} \times {n + 1} + {HIDDEN_UNITS + 1} = {weights}",
            f"Each of s = {HIDDEN_UNITS} hidden units weighs the n pixels and a bias unit. One output unit weighs "
            "those s, and a bias unit.",
        ),
    ]


def gate_maths(r: Pass) -> list[Formula]:
    layers = [
        Formula(
            f"From layer {k} to layer {k + 1}, for x₁ = x₂ = 1",
            rf"z^{{({k + 1})}} = \Theta^{{({k})}} a^{{({k})}} = {tex_matrix(Theta)} "
            rf"{tex_matrix(np.append(1, r.a[k - 1][-1]))} = {tex_matrix(r.z[k][-1])} \qquad a^{{({k + 1})}} = "
            rf"g(z^{{({k + 1})}}) = {tex_matrix(r.a[k][-1])}",
            f"{layer_name('a', k)} is layer {k}'s activations, under the bias unit's 1. {layer_name('Θ', k)} is "
            f"{len(Theta)}×{Theta.shape[1]}: a row for each unit that it feeds, and a column for the bias and for "
            "each unit that it reads.",
        )
        for k, Theta in enumerate(r.Theta, 1)
    ]
    return [
        Formula(
            "One unit",
            r"a = g(\theta_0 + \theta_1 x_1 + \theta_2 x_2) \qquad g(z) = \frac{1}{1 + e^{-z}}",
            "This is logistic regression's h(x). g(4.6) is about 0.99 and g(−4.6) about 0.01, so weights of 10 or 20 "
            "make a switch.",
        ),
        *layers,
    ]


def table(trial: Trial[Pass]) -> pd.DataFrame:
    r = trial.result
    if trial["view"] == "image":
        return pd.DataFrame({"side": SIDES, **r.counts})
    hidden = {layer_name("a", 2, j): a for layer in r.a[1:-1] for j, a in enumerate(layer.T, 1)}
    return pd.DataFrame({"x₁": X[:, 0], "x₂": X[:, 1], **hidden, "h(x)": r.h, "y": r.y})


def judge_bias(trial: Trial[Pass]) -> Verdict:
    r, made = trial.result, gate_of(trial.result.h)
    return Verdict(
        made if made in ("AND", "OR") else "Something else",
        f"For the inputs 00, 01, 10 and 11, z is {', '.join(map(number, r.z[-1][:, 0]))}. The answer is 1 "
        "wherever z ≥ 0.",
    )


def judge_one_unit(trial: Trial[Pass]) -> Verdict:
    r, layered = trial.result, trial.but(layered=True).result
    return Verdict(
        "All four right" if r.right == 4 else "Some still wrong",
        f"Its four outputs are {', '.join(number(h, 2) for h in r.h)}, so {r.right} rows are right. With two hidden "
        f"units, {layered.right} are.",
    )


def judge_image(trial: Trial[Pass]) -> Verdict:
    image = trial.result.image(trial["side"])
    n = image["quadratic features"]
    return Verdict(
        "Thousands" if n < 1e6 else "Millions" if n < 1e9 else "Billions",
        f"{image['pixels']:,} pixels make {n:,} products.",
    )


def one_unit(s: Settings) -> bool:
    return s["view"] == "gate" and not (s["gate"] == "xnor" and s["layered"])


def unit_for(gate: str, weights: tuple[float, ...]) -> Weights:
    return Weights(
        f"theta_{gate}",
        "Θ⁽¹⁾: bias, x₁, x₂",
        (weights,),
        when=lambda s: one_unit(s) and s["gate"] == gate and not s["learn"],
    )


def two_layers(s: Settings) -> bool:
    return s["view"] == "gate" and not one_unit(s)


LESSON = Lesson(
    title="Forward propagation",
    question="What can a few units do together that one cannot?",
    intro="Each unit weighs its inputs, adds them up and applies the sigmoid. Play the four inputs through the "
    "network, layer by layer, then set the weights yourself.",
    controls=[
        Choice("view", "Show", "gate", {"gate": "Logic gates", "image": "Images"}),
        Choice(
            "gate",
            "The gate to build",
            "xnor",
            {"and": "AND", "or": "OR", "not": "NOT x₁", "xnor": "XNOR"},
            when=lambda s: s["view"] == "gate",
        ),
        Toggle("layered", "Use a hidden layer", True, when=lambda s: s["view"] == "gate" and s["gate"] == "xnor"),
        Toggle("learn", "Fit it by logistic regression", False, when=one_unit),
        unit_for("and", (-30, 20, 20)),
        unit_for("or", (-10, 20, 20)),
        unit_for("not", (10, -20, 0)),
        unit_for("xnor", (10, -20, -20)),
        Weights("theta1", "Θ⁽¹⁾, a row for each unit: bias, x₁, x₂", ((-30, 20, 20), (10, -20, -20)), when=two_layers),
        Weights("theta2", "Θ⁽²⁾: bias, a⁽²⁾₁, a⁽²⁾₂", ((-10, 20, 20),), when=two_layers),
        Sweep("side", "Pixels along each side", 50, SIDES),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="The weights −30, 20, 20 make AND. Change only the bias, from −30 to −10. Which gate is it now?",
            answers=["AND", "OR", "Something else"],
            settings={"gate": "and", "theta_and": ((-10, 20, 20),)},
            judge=judge_bias,
            expected="OR",
            why="The bias is a threshold. It took both inputs to outweigh −30, but either one outweighs −10. The "
            "line keeps its slope, and slides.",
            flipped_by={"theta_and": ((10, 20, 20),)},
        ),
        Experiment(
            question="XNOR is 1 when its inputs agree. Let logistic regression find the best weights for one unit. "
            "How does it do?",
            answers=["All four right", "Some still wrong"],
            settings={"layered": False, "learn": True},
            judge=judge_one_unit,
            expected="Some still wrong",
            why="One unit draws one straight line, and none parts two opposite corners from the other two. Its "
            "cost is lowest if it says 0.5 everywhere. A hidden layer draws two lines, and the output joins them.",
            flipped_by={"gate": "or"},
        ),
        Experiment(
            question="The product x₁x₂ would solve XNOR too. How many products of two pixels are there in a tiny "
            "50 × 50 image?",
            answers=["Thousands", "Millions", "Billions"],
            settings={"view": "image"},
            judge=judge_image,
            expected="Millions",
            why="Products grow as the square of the number of pixels, but a network's weights only in step with it. "
            "That is why we let hidden units learn a few good features.",
            flipped_by={"side": 10},
        ),
    ],
    maths=maths,
    slip="Do not forget the bias. Θ has one more column than the layer before has units. From 2 units to 2 "
    "units it is 2×3.",
    code=lambda t: [quadratic_terms, backprop.shapes] if t["view"] == "image" else [sigmoid, backprop.forward],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
