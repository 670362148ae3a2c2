"""Lesson 4.2: errors flow backwards, the gradient is checked, and the start matters."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import dots, palette
from dashboard.charts.classes import class_panel
from dashboard.charts.network import KEY, layer_name, unrolled, weight_names
from dashboard.charts.network_gradients import differences_panel, moments, slopes_panel, trip_arithmetic, trip_panels
from dashboard.charts.network_training import COMPACT, boundary_panel, costs_panel, maps_panel
from dashboard.lesson import (
    Choice,
    Experiment,
    Formula,
    Lesson,
    Settings,
    Slider,
    Sweep,
    Toggle,
    Trial,
    Verdict,
    log_steps,
)
from dashboard.sources.classes import Classes
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex, tex_matrix
from mlalgos import Scaler, backprop
from mlalgos.arrays import Matrix, Vector
from mlalgos.gradient_check import one_sided, relative_difference, two_sided
from mlalgos.network import NeuralNetwork
from mlalgos.network_studies import backward_with_a_bug, distinct_units
from mlalgos.optimizers import gradient_descent
from mlalgos.replay import Replay

EPSILONS = (1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
PASS_MARK = 1e-7
ALPHA, STEPS = 3.0, 200  # over many more steps, round-off in the last digit can grow until it parts equal units


@dataclass
class Study:
    sizes: tuple[int, ...]
    bug: bool
    lam: float
    scaler: Scaler
    Theta: list[Matrix]
    row: int  # of the example that is followed
    z: list[Vector]
    a: list[Vector]
    delta: list[Vector]
    slopes: list[Matrix]  # of that example's own cost
    gradient: Vector  # of J, over every example and with λ
    measured: dict[str, Matrix]  # the same by differences, with a row for each ε; only for the check
    net: Replay | None  # only for training

    def differences(self, way: str = "two-sided") -> Vector:
        return np.array([relative_difference(each, self.gradient) for each in self.measured[way]])


def run(data: pd.DataFrame, view: str, hidden: str, start: str, example: int, bug: bool, lam: float) -> Study:
    bug, lam = bug and view != "train", lam if view == "check" else 0  # a control has no effect while it is hidden
    scaler = Scaler().fit(data.to_numpy()[:, :2])
    X, Y = scaler.transform(data.to_numpy()[:, :2]), data.to_numpy()[:, 2:]
    sizes = (2, *map(int, hidden.split("_")), 1)
    Theta = [T.round(1) for T in backprop.random_start(sizes, np.random.default_rng(12))]  # short, and none is 0
    if start != "random":
        Theta = [np.full(T.shape, 0.0 if start == "zero" else 0.5) for T in Theta]
    backward = backward_with_a_bug if bug else backprop.backward
    z, a = backprop.forward(Theta, X)
    delta = backward(Theta, a, Y)
    gradient = backprop.unroll(backprop.gradients(Theta, a, delta, lam))

    row = min(example, len(X)) - 1
    slopes = backprop.gradients(Theta, [layer[[row]] for layer in a], [layer[[row]] for layer in delta])
    own_z, own_a, own_delta = ([layer[row] for layer in layers] for layers in (z, a, delta))
    r = Study(sizes, bug, lam, scaler, Theta, row, own_z, own_a, own_delta, slopes, gradient, {}, None)

    def J(theta: Vector) -> float:
        return backprop.cost(backprop.roll(theta, sizes), X, Y, lam)

    if view == "check":
        for way, measure in [("two-sided", two_sided), ("one-sided", one_sided)]:
            r.measured[way] = np.array([measure(J, backprop.unroll(Theta), epsilon) for epsilon in EPSILONS])
    if view == "train":
        model = NeuralNetwork(
            hidden=sizes[1:-1],
            activation="sigmoid",
            lam=0,
            solver="gd",
            learning_rate=ALPHA,
            n_steps=STEPS,
            tol=0,
            start=Theta,
        )
        r.net = Replay.of(model.fit(X, Y), 30)
    return r


def numbers(r: Study) -> dict[str, float]:
    if r.net:
        return {"J": r.net.J[-1], "different hidden units": distinct_units(r.net.weights()[0])}
    if r.measured:
        return {f"{way} difference (ε = 0.01)": r.differences(way)[EPSILONS.index(0.01)] for way in r.measured}
    return {
        "h(x)": r.a[-1][0],
        **{f"slope (weight {j + 1})": slope for j, slope in enumerate(backprop.unroll(r.slopes))},
    }


def scene(trial: Trial[Study]) -> Scene:
    if net := trial.result.net:
        return train_scene(trial, net)
    return check_scene(trial) if trial["view"] == "check" else trace_scene(trial)


def trace_scene(trial: Trial[Study]) -> Scene:
    r, steps = trial.result, len(moments(trial.result.sizes))
    x1, x2, y = trial.data.table.iloc[r.row]
    slopes = backprop.unroll(r.slopes)
    ring = dots([x1], [x2], palette.INK, size=20, symbol="circle-open")
    data = class_panel(trial.data, f"Example {r.row + 1}", over=[ring], width=0.85)
    ending = (
        f"One sweep back shares that error among the hidden units, and gives the slopes of all {slopes.size} weights."
    )
    if trial["start"] != "random":
        ending = "The hidden units of a layer have equal weights, so they get equal errors and equal slopes."
    if trial["bug"]:
        ending = "The bug leaves g′ out of each hidden δ. Nothing looks amiss, which is why we check gradients."
    if trial["start"] == "zero":
        ending = (
            "Weights of 0 pass none of it back: every hidden δ is 0, and only the output unit's weights have a slope."
        )
    return Scene(
        [*trip_panels(r.Theta, r.a, r.delta, slopes), replace(data, layout=data.layout | COMPACT)],
        f"The untrained network says h(x) = {number(r.a[-1][0], 3)} where y = {y:g}, an error of "
        f"{number(r.delta[-1][0], 3)}. {ending}",
        tone="warn" if trial["bug"] else "plain",
        working=trip_arithmetic(r.Theta, r.z, r.a, r.delta, r.slopes, y, trial["bug"]),
        film=Film("Step", np.arange(1, steps + 1), seconds=1.5 * steps),
        note=f"y = 1 is {trial.data.classes[1]}. Features are standardised. J is this example's cost, with no λ. {KEY}",
    )


def check_scene(trial: Trial[Study]) -> Scene:
    r = trial.result
    two, one = r.differences(), r.differences("one-sided")
    passed, best = two.min() < PASS_MARK, EPSILONS[two.argmin()]
    if passed:
        verdict = (
            f"The check passes: at the best ε, {number(best)}, the two gradients differ by only "
            f"{number(two.min(), 2)}. "
        )
        verdict += (
            "But zero weights pass no error back, so even the bug would pass. Check at random ones."
            if trial["start"] == "zero"
            else "A larger ε is too coarse for a curved J, and a smaller one drowns in round-off."
        )
    elif np.abs(r.gradient).max() < 1e-4:
        verdict = (
            "The check says nothing here: every slope is about 0, so only round-off is left to compare. Use "
            "random weights."
        )
    else:
        wrong = np.abs(r.measured["two-sided"][EPSILONS.index(1e-4)] - r.gradient) > PASS_MARK
        verdict = (
            f"The check fails: no ε brings the difference below {number(two.min(), 2)}. In all, {wrong.sum()} of the "
            f"{wrong.size} slopes miss their measured values, and the output unit's are "
            f"{'among them' if wrong[-1] else 'right, so the fault is further back'}."
        )
    name = weight_names(r.sizes)[0]
    working = [
        f"∂J/∂{name} by backpropagation: {number(r.gradient[0], 9)}\n"
        + "\n".join(
            f"{way.capitalize()}: {number(r.measured[way][k, 0], 9)}; over all weights, {number(apart[k], 2)} apart"
            for way, apart in [("two-sided", two), ("one-sided", one)]
        )
        for k in range(len(EPSILONS))
    ]
    return Scene(
        [
            slopes_panel("Each slope, found two ways", r.sizes, r.gradient[None], r.measured["two-sided"]),
            differences_panel(EPSILONS, {"two-sided": two, "one-sided": one}, PASS_MARK),
        ],
        verdict,
        tone="good" if passed and trial["start"] != "zero" else "warn",
        working=Each(working),
        film=Film("ε", np.array(EPSILONS), sweeps="epsilon", seconds=8),
        note="J is the cost over every example, with its λ term. Features are standardised.",
    )


def train_scene(trial: Trial[Study], net: Replay) -> Scene:
    r, data, steps, J = trial.result, trial.data, net.steps, net.J
    distinct, units, examples = distinct_units(net.weights()[0]), r.sizes[1], data.table.to_numpy()
    right = percent(net.marks(r.scaler.transform(examples[:, :2]), examples[:, 2])[1][-1])
    state = (
        f"are {distinct} different features"
        if distinct > 1
        else "are still copies of each other, and do the work of one"
    )
    state += ", parted only by round-off" * (distinct > 1 and trial["start"] != "random")
    rows = [
        "\n".join(
            f"Weights into {layer_name('a', 2, j)}: {', '.join(map(number, row))}" for j, row in enumerate(Theta, 1)
        )
        for Theta in net.Theta[0]
    ]
    return Scene(
        [
            maps_panel(data, net, r.scaler.transform, ["x₁", "x₂"]),
            boundary_panel(data, net, r.scaler.transform),
            costs_panel(steps, {"training": J}, "Step"),
        ],
        f"After {count(steps[-1], 'step')} the {units} units of layer 2 {state}. J has gone from {number(J[0], 3)} "
        f"to {number(J[-1], 3)}, and {right} of the examples are right.",
        tone="good" if distinct == units else "warn",
        working=Each(rows),
        film=Film("Descent step", steps),
        note=f"Gradient descent with α = {ALPHA:g} and λ = 0, on standardised features. {KEY}",
    )


def hidden_error(r: Study, layer: int) -> str:
    """A hidden layer's δ from the next one's, in symbols and then in numbers. Layers count from 1."""
    slope = "" if r.bug else rf"\odot a^{{({layer})}} \odot (1 - a^{{({layer})}})"
    values = "" if r.bug else rf"\odot {tex_matrix(backprop.SIGMOID.slope(r.a[layer - 1]))}"
    return (
        rf"\delta^{{({layer})}} &= (\Theta^{{({layer})}})^T \delta^{{({layer + 1})}} {slope} = "
        rf"{tex_matrix(r.Theta[layer - 1][:, 1:].T)} {tex_matrix(r.delta[layer - 1])} {values} = "
        rf"{tex_matrix(r.delta[layer - 2])}"
    )


def maths(trial: Trial[Study]) -> list[Formula]:
    r, L = trial.result, len(trial.result.sizes)
    raw, mean, spread = trial.data.table.to_numpy()[r.row, :2], r.scaler.mean_, r.scaler.scale_
    errors = r" \\ ".join(hidden_error(r, layer) for layer in range(L - 1, 1, -1))
    return [
        Formula(
            f"Example {r.row + 1}, standardised",
            rf"a^{{(1)}} = \left({tex_matrix(raw)} - {tex_matrix(mean)}\right) \div {tex_matrix(spread)} = "
            rf"{tex_matrix(r.a[0])}",
            "Each feature loses its mean and is divided by its standard deviation. a⁽ˡ⁾ is layer l's activations.",
        ),
        Formula(
            "Its errors, from the output backwards" + " (with the bug)" * r.bug,
            rf"\begin{{aligned}} \delta^{{({L})}} &= h(x) - y = {tex(r.delta[-1][0])} \\ {errors} \end{{aligned}}",
            "A unit's δ is how fast the cost changes with its weighted sum z. ⊙ multiplies cell by cell, and a(1 − "
            "a) is the sigmoid's slope g′. Bias units have no δ, so Θ's first column is left out.",
        ),
        Formula(
            "The gradient over every example, at the starting weights",
            r"\frac{\partial J}{\partial \Theta^{(l)}} = \frac{1}{m} \sum_{i=1}^{m} \delta^{(l+1)} (a^{(l)})^T + "
            r"\frac{\lambda}{m} \Theta^{(l)} \qquad "
            rf"\frac{{\partial J}}{{\partial \Theta^{{(1)}}}} = {tex_matrix(backprop.roll(r.gradient, r.sizes)[0])}",
            f"m = {len(trial.data.table):,} and λ = {number(r.lam)}. Here a⁽ˡ⁾ starts with the bias unit's 1, "
            "whose column has no λ term.",
        ),
        Formula(
            "The check: two-sided, one-sided, and the relative difference",
            r"d_j = \frac{J(\theta_j + \varepsilon) - J(\theta_j - \varepsilon)}{2\varepsilon} \qquad "
            r"\frac{J(\theta_j + \varepsilon) - J(\theta_j)}{\varepsilon} \qquad "
            r"\frac{\|d - \nabla J\|}{\|d\| + \|\nabla J\|}",
            f"θⱼ is one weight, nudged by ε = {number(trial['epsilon'])} while the rest stay still. For this network "
            f"that takes {2 * r.gradient.size} forward passes, against one each way for backpropagation, so it is "
            "far too slow to train with.",
        ),
    ]


def code(trial: Trial[Study]) -> list[Callable[..., object]]:
    if trial["view"] == "train":
        return [backprop.random_start, backprop.cost_and_gradient, gradient_descent, distinct_units]
    check: list[Callable[..., object]] = [two_sided, one_sided, relative_difference] if trial["view"] == "check" else []
    return [backprop.forward, backward_with_a_bug if trial["bug"] else backprop.backward, backprop.gradients, *check]


def table(trial: Trial[Study]) -> pd.DataFrame:
    r, names = trial.result, weight_names(trial.result.sizes)
    if r.net:
        return pd.DataFrame(
            {"step": r.net.steps, "J": r.net.J, **dict(zip(names, unrolled(r.net.Theta).T, strict=True))}
        )
    measured = {way: rows[EPSILONS.index(trial["epsilon"])] for way, rows in r.measured.items()}
    slopes = {"slope for the example": backprop.unroll(r.slopes), "slope of J": r.gradient}
    return pd.DataFrame({"weight": names, "value": backprop.unroll(r.Theta), **slopes, **measured})


def judge_epsilon(trial: Trial[Study]) -> Verdict:
    two, one = trial.result.differences(), trial.result.differences("one-sided")
    k = EPSILONS.index(trial["epsilon"])
    gain = two[k + 1] / max(two[k], 1e-300)
    return Verdict(
        "About 100 times smaller" if gain > 30 else "About 10 times smaller" if gain > 3 else "No smaller",
        f"It goes from {number(two[k + 1], 2)} to {number(two[k], 2)}. The one-sided error only goes from "
        f"{number(one[k + 1], 2)} to {number(one[k], 2)}. At ε = {number(EPSILONS[0])} the two-sided error is "
        f"{number(two[0], 2)}.",
    )


def judge_bug(trial: Trial[Study]) -> Verdict:
    here, mended = (each.result.differences().min() for each in (trial, trial.but(bug=False)))
    return Verdict(
        "It passes" if here < PASS_MARK else "It fails",
        f"At best the two gradients differ by {number(here, 2)}. Without the bug they differ by {number(mended, 2)}.",
    )


def judge_start(trial: Trial[Study]) -> Verdict:
    (units, J), (random_units, random_J) = (
        (found["different hidden units"], number(found["J"], 3))
        for found in (numbers(trial.result), numbers(trial.but(start="random").result))
    )
    return Verdict(
        "They stay identical" if units == 1 else "They drift apart",
        f"It ends with {count(units, 'distinct unit')} and J = {J}. From random weights there are {random_units}, "
        f"and J = {random_J}.",
    )


def showing(*views: str) -> Callable[[Settings], bool]:
    return lambda settings: settings["view"] in views


LESSON = Lesson(
    title="Backpropagation",
    question="How does a hidden unit learn what it did wrong?",
    intro="An example goes forward, and its error comes back along the same weights. Step through the arithmetic, "
    "check the gradient that it gives, then train from different starts.",
    source=Classes(
        sets={"penguins": (), "circle": (), "xor": (), "tumours": (), "draw": ()}, rows=100, max_rows=500, binary=True
    ),
    controls=[
        Choice("view", "Show", "trace", {"trace": "One example", "check": "Check", "train": "Train"}),
        Choice("hidden", "Hidden units", "2", {"2": "2", "3": "3", "2_2": "2, then 2"}),
        Choice("start", "Starting weights", "random", {"random": "Random", "zero": "All 0", "equal": "All 0.5"}),
        Slider("example", "Example", 1, range(1, 101), when=showing("trace")),
        Slider("lam", "Regularisation λ", 1, [0, *log_steps(0.1, 100, (1, 3))], when=showing("check")),
        Toggle("bug", "Bug: forget g′ on the way back", False, when=showing("trace", "check")),
        Sweep("epsilon", "Nudge ε", 1e-4, EPSILONS),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="We can measure a slope by nudging a weight by ε each way. Cut ε from 0.01 to 0.001. What "
            "happens to the error?",
            answers=["About 10 times smaller", "About 100 times smaller", "No smaller"],
            settings={"view": "check", "epsilon": 1e-3},
            judge=judge_epsilon,
            expected="About 100 times smaller",
            why="J's curvature pushes both sides the same way and cancels, which leaves an error like ε². One side "
            "alone errs like ε. With a tiny ε, round-off in J swamps both.",
            flipped_by={"epsilon": 1e-10},
        ),
        Experiment(
            question="A bug leaves g′ out of the hidden errors. The code runs, and every δ still has the right sign. "
            "What does the check say?",
            answers=["It passes", "It fails"],
            settings={"view": "check", "bug": True},
            judge=judge_bug,
            expected="It fails",
            why="The measured slopes use only J, so they cannot share a mistake in the backward pass. The bars that "
            "miss their diamonds show where to look.",
            flipped_by={"bug": False},
        ),
        Experiment(
            question="Logistic regression can start with every weight at 0. What do three hidden units do from there?",
            answers=["They drift apart", "They stay identical"],
            settings={"view": "train", "start": "zero", "hidden": "3", "data": "circle"},
            judge=judge_start,
            expected="They stay identical",
            why="Equal weights give equal activations, equal errors and so equal updates, step after step. Any equal "
            "start does the same. Round-off may part them in a very long run, but random weights do it at once.",
            flipped_by={"start": "random"},
        ),
    ],
    maths=maths,
    slip="Notes often drop the 1/m from the gradient's λ term. It belongs there, and bias weights have no λ term.",
    code=code,
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
