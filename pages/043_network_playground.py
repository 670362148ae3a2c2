"""Lesson 4.3: build a network, and watch each of its units learn."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.network import KEY
from dashboard.charts.network_training import boundary_panel, costs_panel, maps_panel
from dashboard.lesson import Experiment, Formula, Settings, Trial, Verdict, log_steps
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.noisy import NoisyClasses
from dashboard.stage import Each, Fill, Film, Scene
from dashboard.text import count, number, percent, tex, tex_matrix
from dashboard.widgets.compact import Duration, Layers, Menu, NumberMenu, Several
from mlalgos import Scaler, backprop
from mlalgos.arrays import Matrix, Vector
from mlalgos.network import NeuralNetwork
from mlalgos.network_studies import every_third, inputs_from
from mlalgos.optimizers import gradient_descent
from mlalgos.progress import Progress, quietly
from mlalgos.replay import Replay
from mlalgos.stochastic import adam, mini_batches

MAX_ROWS, MAX_UPDATES = 1500, 10_000
QUICK = 2400  # the most work, as `is_quick` counts it, that is done without the button
CRAWL = {"gd": 30, "adam": 3}  # below this α × updates, a flat J means short steps and not a minimum
INPUTS = {"x1": "x₁", "x2": "x₂", "x1x1": "x₁²", "x2x2": "x₂²", "x1x2": "x₁x₂", "sin1": "sin 3x₁", "sin2": "sin 3x₂"}
SETS = ["circle", "xor", "blobs", "spiral", "moons", "spiral3", "blobs4", "penguins", "wines", "tumours", "draw"]


@dataclass
class Training:
    net: Replay
    J: Vector  # at every recorded epoch
    divergence: str  # the advice, if it diverged
    scaler: Scaler
    inputs: tuple[str, ...]
    test: np.ndarray  # which examples are in the test set
    batch: int
    cost: dict[str, Vector] = field(default_factory=dict)  # in each frame, on the training set and any test set
    accuracy: dict[str, Vector] = field(default_factory=dict)

    def prepare(self, points: Matrix) -> Matrix:
        return inputs_from(self.scaler.transform(points), self.inputs)

    @property
    def updates(self) -> np.ndarray:
        return self.net.steps * ceil(np.sum(~self.test) / self.batch)


def batches(m: float, batch: str) -> int:
    return 1 if batch == "all" else ceil(m / int(batch))


def train(
    data: pd.DataFrame,
    inputs: tuple[str, ...],
    hidden: tuple[int, ...],
    activation: str,
    solver: str,
    alpha: float,
    lam: float,
    batch: str,
    start: int,
    epochs: int,
    report: Progress = quietly,
) -> Training:
    X, y = data.to_numpy()[:, :2], data.to_numpy()[:, 2]
    test = every_third(y)
    scaler, m = Scaler().fit(X[~test]), int(np.sum(~test))
    size = ceil(m / batches(m, batch))  # the largest batch, once they are made even
    n_steps = min(epochs, MAX_UPDATES // ceil(m / size))
    model = NeuralNetwork(
        hidden=hidden,
        activation=activation,
        lam=lam,
        solver=solver,
        learning_rate=alpha,
        batch_size=size,
        n_steps=n_steps,
        tol=0,
        seed=start,
        watch=lambda t, J: report(t / n_steps, f"Training: epoch {t:,} of {n_steps:,}"),
    ).fit(inputs_from(scaler.transform(X[~test]), inputs), y[~test])
    net, divergence = Replay.of(model, 24 if sum(hidden) <= 12 else 14), model.advice_ * (model.status_ == "diverged")
    r = Training(net, model.history_.cost, divergence, scaler, inputs, test, size)
    for name, rows in [("training", ~test), ("test", test)]:
        if rows.any():
            r.cost[name], r.accuracy[name] = net.marks(r.prepare(X[rows]), y[rows])
    return r


def run(training: Training) -> Training:
    return training


def is_quick(s: Settings) -> bool:
    """Each batch pays for its layers, and each example for its units. Mini-batches add a pass to measure J."""
    m = 2 / 3 * min(s["rows"], MAX_ROWS)
    updates = batches(m, s["batch"])
    calls, passes = (1, 1) if updates == 1 else (1 + updates, 2)
    return s["epochs"] * (calls * (len(s["hidden"]) + 2) + passes * m * (sum(s["hidden"]) + 4) / 2000) <= QUICK


def numbers(r: Training) -> dict[str, float]:
    costs = {f"{name} cost": values[-1] for name, values in r.cost.items()}
    accuracies = {f"{name} accuracy": values[-1] for name, values in r.accuracy.items()}
    return {**costs, **accuracies, "epochs": r.net.steps[-1], "weights": backprop.unroll(r.net.weights()).size}


def scene(trial: Trial[Training]) -> Scene:
    r, data, epochs = trial.result, trial.data, trial.result.net.steps
    verdict, advice = diagnosis(trial)
    return Scene(
        [
            maps_panel(data, r.net, r.prepare, [INPUTS[name] for name in trial["inputs"]]),
            boundary_panel(data, r.net, r.prepare, data.table.index[r.test]),
            costs_panel(epochs, r.cost),
        ],
        f"After {count(epochs[-1], 'epoch')} it {verdict}: {advice}",
        tone="good" if verdict == "fits" else "warn",
        working=working(r),
        film=Film("Epoch", epochs, seconds=4),
        note=f"Hollow points are the test set. {KEY} A map is blue where its unit is high. Both features are "
        "standardised.",
    )


def working(r: Training) -> Fill:
    weights, sizes = sum(T[0].size for T in r.net.Theta), {"training": np.sum(~r.test), "test": np.sum(r.test)}
    lines = [f"Updates so far: {{updates}}, each to {weights} weights from {count(r.batch, 'example')}"]
    values = {"updates": Each(r.updates)}
    for name, share in r.accuracy.items():
        lines.append(f"{name.capitalize()} set: cost {{{name}}}, and {{{name}_right}} of {sizes[name]:,} right")
        values |= {name: Each(r.cost[name]), f"{name}_right": Each(np.round(share * sizes[name]))}
    return Fill("\n".join(lines), **values)


def diagnosis(trial: Trial[Training]) -> tuple[str, str]:
    """How the run ended, and the evidence with what to try."""
    r = trial.result
    J, right = r.J, f"{percent(r.accuracy['training'][-1])} of the training set"
    if r.divergence:
        return "has diverged", f"J, with any λ term, rose from {number(J[0], 3)} to {number(J[-1], 3)}. {r.divergence}"
    if "test" not in r.cost:
        return (
            "is untested",
            f"it gets {right} right, but only every third example of a class is held out. Add more points.",
        )
    right = f"it gets {right} right and {percent(r.accuracy['test'][-1])} of the test set."
    if r.net.steps[-1] < trial["epochs"]:
        right += f" Training stops at {MAX_UPDATES:,} updates: larger batches go further."
    late, test = J[len(J) * 3 // 4 :], r.cost["test"]
    if test[-1] > max(1.2 * test.min(), r.cost["training"][-1] + 0.2) and r.accuracy["training"][-1] > 0.8:
        best = f"{number(test.min(), 2)} at epoch {r.net.steps[test.argmin()]:,}"
        cure = "Raise λ" + ", or use fewer units" * bool(trial["hidden"])
        return "over-fits", f"{right} The test cost was {best}, and is now {number(test[-1], 2)}. {cure}."
    guess = np.bincount(trial.data.table.iloc[~r.test, 2].astype(int)).max() / np.sum(~r.test)
    noise = 0 if trial["data"] == "draw" else trial["noise"] / 100
    fair = guess + max(0.05, (1 - noise - guess) / 2)  # half-way from guessing to the best that the noise allows
    guessing = f"Always naming the commonest class gets {percent(guess)}."
    if r.accuracy["training"][-1] >= min(1, max(fair, 0.93 - 0.86 * noise)):
        if r.accuracy["test"][-1] < min(fair, 0.93):
            return "fits only the training set", f"{right} {guessing} More examples would help."
        how = (
            "The hidden units have learnt features of their own, and the output combines them."
            if trial["hidden"]
            else "With no hidden layer, this is logistic regression."
        )
        return "fits", f"{right} {how}"
    if np.diff(late).max(initial=0) > 0.15 * late.min():
        larger = ", or use larger batches" * (trial["batch"] != "all")
        return "has not settled", f"{right} J still jumps about. Lower α{larger}."
    crawling = trial["alpha"] * r.updates[-1] < CRAWL[trial["solver"]]
    if late[-1] < (1 if len(late) < 5 or crawling else 0.95) * late[0]:
        return "is still learning", f"{right} J is still falling, so train for longer or raise α."
    if trial["lam"] and np.abs(r.net.weights()[-1][:, 1:]).max() < 0.1:
        return "under-fits", f"{right} The penalty holds the weights near 0. Lower λ."
    if trial["hidden"] and J[-1] > 0.9 * J[len(J) // 10] and r.accuracy["training"][-1] < guess + 0.03:
        return "is stuck on a plateau", f"{right} {guessing} Train for longer, or try Adam or more units."
    remedies = "Add units or inputs" + (", lower λ" if trial["lam"] else "")
    return (
        "has levelled off",
        f"{right} It under-fits, unless the classes overlap. {remedies}, or train on, and see if the test cost falls.",
    )


def maths(trial: Trial[Training]) -> list[Formula]:
    r, Theta = trial.result, trial.result.net.weights()
    m, J, error = int(np.sum(~r.test)), r.J[-1], r.cost["training"][-1]
    g = {"tanh": r"\tanh z", "sigmoid": r"\frac{1}{1 + e^{-z}}", "relu": r"\max(0, z)"}[trial["activation"]]
    scaled = [
        rf"x_{j + 1} := \frac{{x_{j + 1} - ({tex(r.scaler.mean_[j])})}}{{{tex(r.scaler.scale_[j])}}}" for j in (0, 1)
    ]
    step = r"\nabla J" if trial["solver"] == "gd" else r"\, v / \sqrt{s}"
    means = " Adam's v and s are running means of ∇J and of its square, corrected for having started at 0."
    return [
        Formula(
            "The inputs",
            r" \qquad ".join(scaled),
            "Each feature loses the training set's mean and is divided by its standard deviation. The inputs are "
            f"made from these: {', '.join(INPUTS[name] for name in trial['inputs'])}.",
        ),
        Formula(
            "Each layer, and the first one's weights at the end",
            rf"a^{{(l+1)}} = g(\Theta^{{(l)}} a^{{(l)}}) \qquad g(z) = {g} \qquad \Theta^{{(1)}} = "
            rf"{tex_matrix(Theta[0].round(2))}",
            "a⁽ˡ⁾ is layer l's activations, after a 1 for the bias unit. Θ⁽ˡ⁾ has a row for each unit that it feeds. "
            "The output layer always uses the sigmoid. Maps of inputs and of ReLU units are scaled to their own "
            "largest value, and ReLU's are shaded by the square root.",
        ),
        Formula(
            "The cost at the end",
            r"J = -\frac{1}{m} \sum_{i,k} \left[y_k^{(i)} \log h_k^{(i)} + (1 - y_k^{(i)}) \log (1 - h_k^{(i)})\right]"
            rf" + \frac{{\lambda}}{{2m}} \sum \Theta^2 = {tex(error)} + "
            rf"{tex(backprop.penalty(Theta, trial['lam'], m))} = {tex(J)}",
            f"hₖ is output k, and yₖ is 1 if the example is of that class. m = {m:,} and λ = {number(trial['lam'])}. "
            "The last sum leaves out the bias weights. The chart shows the first term only, so that the two "
            "sets compare.",
        ),
        Formula(
            "One update",
            rf"\Theta := \Theta - {tex(trial['alpha'])} {step}",
            f"Backpropagation finds the slopes ∇J from a batch of {count(r.batch, 'example')}. An epoch uses every "
            "training example once, in batches made as even as they can be." + means * (trial["solver"] == "adam"),
        ),
    ]


def table(trial: Trial[Training]) -> pd.DataFrame:
    r = trial.result
    costs = {f"{name} cost": values for name, values in r.cost.items()}
    accuracies = {f"{name} accuracy": values for name, values in r.accuracy.items()}
    return pd.DataFrame({"epoch": r.net.steps, **costs, **accuracies})


def judge_size(trial: Trial[Training]) -> Verdict:
    small, larger = (each.result.accuracy["training"][-1] for each in (trial, trial.but(hidden=(5,))))
    return Verdict(
        "Yes, nearly every point" if small > 0.95 else "No, it under-fits",
        f"It gets {percent(small)} of its own training examples right. With five hidden units it gets "
        f"{percent(larger)}.",
    )


def judge_noise(trial: Trial[Training]) -> Verdict:
    free, held = trial.result.cost, trial.but(lam=1).result.cost
    climbs = free["test"][-1] > 1.2 * free["test"].min()
    return Verdict(
        "It falls, then climbs" if climbs else "It falls and stays down",
        f"The test cost gets down to {number(free['test'].min(), 2)} and ends at {number(free['test'][-1], 2)}, with "
        f"the training cost at {number(free['training'][-1], 2)}. With λ = 1 they end at "
        f"{number(held['test'][-1], 2)} and {number(held['training'][-1], 2)}.",
    )


def judge_inputs(trial: Trial[Training]) -> Verdict:
    made, raw = (each.result.accuracy["test"][-1] for each in (trial, trial.but(inputs=("x1", "x2"))))
    return Verdict(
        "Yes, the inputs are enough" if made > 0.9 else "No, it needs hidden units",
        f"It gets {percent(made)} of the test set right. Given x₁ and x₂ instead, it gets {percent(raw)}.",
    )


LESSON = SlowLesson(
    title="Network playground",
    question="What do hidden units learn?",
    intro="Each square is one unit's view of the plane. Press play to watch them turn into features, then change the "
    "network. The Data tab has spirals, real data and a page to draw on.",
    source=NoisyClasses(sets=dict.fromkeys(SETS, ()), rows=300, max_rows=MAX_ROWS),
    controls=[
        Several("inputs", "Inputs", ("x1", "x2"), INPUTS),
        Layers("hidden", "Units in each hidden layer", (4, 3)),
        Menu("activation", "Activation g", "tanh", {"tanh": "tanh", "sigmoid": "Sigmoid", "relu": "ReLU"}, row=2),
        Menu(
            "solver",
            "Optimiser",
            "gd",
            {"gd": "Descent", "adam": "Adam"},
            help="Plain gradient descent, or Adam, which gives each weight its own pace and suits an α near 0.03.",
        ),
        NumberMenu("alpha", "Rate α", 1, log_steps(0.001, 30, (1, 3)), row=3),
        NumberMenu("lam", "Penalty λ", 0, [0, *log_steps(0.01, 100, (1, 3))]),
        Menu("batch", "Batch size", "all", {size: size for size in ("1", "5", "10", "20", "50", "100", "all")}),
        NumberMenu(
            "start",
            "Start",
            1,
            range(1, 21),
            row=3,
            help="The same number gives the same random weights, so that runs can be compared.",
        ),
        Duration("epochs", "Epochs", 100, (10, 30, 100, 200, 500, 1000, 2000, 5000)),
    ],
    beside=["noise"],
    prepare=train,
    button="Train with these settings",
    quick=is_quick,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="One class is a ring around the other. Can a network with just two hidden units tell them apart?",
            answers=["Yes, nearly every point", "No, it under-fits"],
            settings={"data": "circle", "hidden": (2,), "epochs": 500},
            judge=judge_size,
            expected="No, it under-fits",
            why="A unit in the first hidden layer can only draw one soft, straight edge, as its map shows. Two edges "
            "cannot close around anything. Three can.",
            flipped_by={"hidden": (6,)},
        ),
        Experiment(
            question="A large network, no penalty, and about one label in seven is wrong. What does the test cost do "
            "as it trains?",
            answers=["It falls and stays down", "It falls, then climbs"],
            settings={
                "data": "circle",
                "noise": 15,
                "rows": 200,
                "hidden": (8, 8),
                "solver": "adam",
                "alpha": 0.03,
                "epochs": 500,
            },
            judge=judge_noise,
            expected="It falls, then climbs",
            why="It learns the ring first, and then bends around wrong labels. Bends need large weights, which λ "
            "makes costly: set λ to 1 and watch them go.",
            flipped_by={"lam": 1},
        ),
        Experiment(
            question="Take away every hidden layer, but feed in x₁² and x₂². Can it still learn the ring?",
            answers=["Yes, the inputs are enough", "No, it needs hidden units"],
            settings={"data": "circle", "hidden": (), "inputs": ("x1x1", "x2x2")},
            judge=judge_inputs,
            expected="Yes, the inputs are enough",
            why="This is logistic regression on features that you chose, knowing the answer was round. Hidden units "
            "are for when nobody knows: they learn their own.",
            flipped_by={"inputs": ("x1", "x2")},
        ),
    ],
    maths=maths,
    slip="More hidden layers are not always better. They add capacity, but also cost and variance, so choose their "
    "number on a cross-validation set. Tune by the test cost here, and it stops being a fair test.",
    code=lambda t: [
        backprop.forward,
        backprop.cross_entropy,
        backprop.penalty,
        backprop.backward,
        backprop.gradients,
        *[mini_batches] * bool(t.result.batch < np.sum(~t.result.test)),
        gradient_descent if t["solver"] == "gd" else adam,
        inputs_from,
        every_third,
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
