"""Lesson 1.1: one table, three ways to learn from it, and the words for its parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts import dots, palette
from dashboard.charts.examples import SHOWN, notation_panel, roles_of, symbol_at, table_panel
from dashboard.charts.first_look import centres, groups, hypothesis_panel, performance_panel
from dashboard.lesson import Choice, Experiment, Formula, Numbers, Toggle, Trial, Verdict
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Classes
from dashboard.sources.held_out import HeldOut
from dashboard.stage import Each, Film, Handle, Panel, Scene
from dashboard.text import count, number, percent, plus, tex
from dashboard.widgets import kinds_of_learning
from dashboard.widgets.listed_choice import Listed
from mlalgos import LinearRegression, LogisticRegression, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import Trained, error_rate, growing_sizes, train
from mlalgos.kmeans import KMeans, assign, move
from mlalgos.linear import hypothesis
from mlalgos.metrics import mean_miss
from mlalgos.splits import split

FRAMES = 14
ALGORITHMS = {"classification": "logistic regression", "regression": "linear regression", "clustering": "k-means"}
ROLES = {"classification": roles_of(2, 2), "regression": roles_of(1, 1), "clustering": roles_of(2, None)}
MEASURES = {
    "classification": "Named correctly, %",
    "regression": "Mean miss",
    "clustering": "Mean distance to a centre",
}
CODE: dict[str, list[Callable[..., object]]] = {
    "classification": [train, LogisticRegression.predict, error_rate],
    "regression": [train, hypothesis, mean_miss],
    "clustering": [assign, move, KMeans.predict],
}


@dataclass
class Learning:
    task: str
    examples: Matrix  # the training set, in the order that it arrives
    unseen: Matrix  # what performance is measured on
    sizes: list[int]
    hypotheses: list[Trained]  # h after each of `sizes`
    performance: Vector
    ring: Vector


def prepare(data: pd.DataFrame, task: str, scramble: bool) -> Learning:
    rows, held_out = data.to_numpy()[:, :3], data.to_numpy()[:, 3] == 1
    examples = rows[~held_out][np.concatenate(split(int(np.sum(~held_out))))]
    unseen = rows[held_out] if held_out.any() else examples.copy()
    n = 1 if task == "regression" else 2  # so many columns are features, and the next is the label
    if scramble:
        examples[:, n] = np.random.default_rng(0).permutation(examples[:, n])
    X, y, kinds = examples[:, :n], examples[:, n], len(np.unique(examples[:, 2]))
    if task == "clustering":  # it is told how many groups to look for, and nothing else
        scaler = Scaler().fit(X)
        sizes = growing_sizes(kinds, len(X), FRAMES)
        hypotheses = [Trained([scaler], KMeans(k=kinds, restarts=4).fit(scaler.transform(X[:m]))) for m in sizes]
        new = scaler.transform(unseen[:, :2])
        P = [np.linalg.norm(new - h.model.centroids_[h.model.predict(new)], axis=1).mean() for h in hypotheses]
    elif task == "regression":
        sizes = growing_sizes(2, len(X), FRAMES)
        hypotheses = [train(LinearRegression(), X[:m], y[:m]) for m in sizes]
        P = [mean_miss(unseen[:, 1], h.predict(unseen[:, :1])) for h in hypotheses]
    else:
        sizes = growing_sizes(int(np.argmax(y != y[0])) + 1, len(X), FRAMES)  # from when two kinds have been seen
        hypotheses = [train([Scaler(), LogisticRegression(lam=0.1, tol=1e-5)], X[:m], y[:m]) for m in sizes]
        P = [100 * (1 - error_rate(unseen[:, 2], h.predict(unseen[:, :2]))) for h in hypotheses]
    return Learning(task, examples, unseen, sizes, hypotheses, np.array(P), np.zeros(2))


def run(learning: Learning, view: str, ring: tuple[float, ...], cell: tuple[float, ...]) -> Learning:
    """Put the ring where it was dragged to, or else at a round place among the examples."""
    low, high = learning.examples[:, :2].min(axis=0), learning.examples[:, :2].max(axis=0)
    place = ring or [float(f"{value:.3g}") for value in low + (high - low) * [0.3, 0.95]]
    return replace(learning, ring=np.array(place))


def numbers(r: Learning) -> dict[str, float]:
    """Each task has its own measure, and the name says which, so that unlike ones are never compared."""
    name = MEASURES[r.task].lower().replace(", %", " (%)")
    return {f"{name} after {r.sizes[k]} examples": r.performance[k] for k in (-1, len(r.sizes) // 2, 0)}


def row_text(trial: Trial[Learning], i: int) -> list[str]:
    """Example i as the table shows it, counting from 1."""
    a, b, k = trial.result.examples[i - 1]
    return [number(a), number(b), "?" if trial["task"] == "clustering" else trial.data.training.classes[int(k)]]


def scene(trial: Trial[Learning]) -> Scene:
    r, task, data = trial.result, trial["task"], trial.data.training
    if trial["view"] == "notation":
        return notation_scene(trial)
    ring = Handle(r.ring, lambda *at: {"ring": at}, "a new one")
    top = 100 if task == "classification" else min(r.performance.max(), 4 * r.performance[-1]) or 1.0
    measure = MEASURES[task] + f": {data.features[1]}" * (task == "regression")
    examples = table_panel("1. The training set", list(data.table), ROLES[task], partial(row_text, trial), r.sizes)
    kind = "No labels, so this is unsupervised." if task == "clustering" else "It has labels, so this is supervised."
    working = [
        f"Training set of {m} → {ALGORITHMS[task]} → h\n{prediction(trial, h)}\n{kind}"
        for m, h in zip(r.sizes, r.hypotheses, strict=True)
    ]
    return Scene(
        [
            examples,
            replace(chart(trial, slice(None)), title="2. What it learns: the hypothesis h", handle=ring),
            performance_panel(r.sizes, r.performance, measure, top),
        ],
        Each(outcomes(trial)),
        working=Each(working),
        film=Film("Examples", r.sizes, seconds=8),
        note="The labels are scrambled." * (trial["scramble"] and task != "clustering"),
    )


def chart(trial: Trial[Learning], frames: slice) -> Panel:
    r, scrambled = trial.result, trial["scramble"] and trial["task"] != "clustering"
    seen = [r.examples[:m] for m in r.sizes[frames]]
    return hypothesis_panel(trial.data.training, trial["task"], r.hypotheses[frames], seen, r.ring, scrambled)


def prediction(trial: Trial[Learning], h: Trained) -> str:
    ring, data = trial.result.ring, trial.data.training
    if trial["task"] == "regression":
        a, b = h.model.theta_
        return f"A new x = {number(ring[0])} → h(x) = {number(a)} {plus(b)} x → {number(h.predict(ring[:1])[0], 3)}"
    clustering = trial["task"] == "clustering"
    answer = (
        f"group {groups(h, ring)[0] + 1:.0f}, from the left" if clustering else data.classes[int(h.predict(ring)[0])]
    )
    return f"A new x = ({number(ring[0])}, {number(ring[1])}) → h → {answer}"


def outcomes(trial: Trial[Learning]) -> list[str]:
    r, task, data = trial.result, trial["task"], trial.data.training
    new = len(trial.data.table) > len(r.examples)
    others = f"{count(len(r.unseen), 'example')} {'that it has never seen' if new else 'of its own (none is left)'}"
    what, measure = {
        "classification": (f"name the “{data.target}”", "it is right for {}% of"),
        "regression": (f"predict “{data.features[1]}”, a number", "it misses by {} on average, for"),
        "clustering": (
            f"find {len(np.unique(r.examples[:, 2]))} groups",
            "a centre is {} standard deviations away on average, for",
        ),
    }[task]
    noun = "unlabelled example" if task == "clustering" else "labelled example"
    return [
        f"Task: {what}. Experience: {count(m, noun)}. Performance: {measure.format(number(P, 3))} {others}."
        for m, P in zip(r.sizes, r.performance, strict=True)
    ]


def pointed_at(trial: Trial[Learning]) -> tuple[int, int]:
    """The row, counting from 1, and the column, which is always one in use."""
    i, j = trial["cell"] or (3, 0)
    used = sum(map(bool, ROLES[trial["task"]]))
    return int(np.clip(round(i), 1, min(SHOWN, len(trial.result.examples)))), int(np.clip(round(j), 0, used - 1))


def notation_scene(trial: Trial[Learning]) -> Scene:
    r, roles, data = trial.result, ROLES[trial["task"]], trial.data.training
    (i, j), text = pointed_at(trial), partial(row_text, trial)
    examples = table_panel("The training set", list(data.table), roles, text, r.sizes[-1:], (i, j))
    drawn = chart(trial, slice(-1, None))
    spot = dots(r.examples[i - 1, :1], r.examples[i - 1, 1:2], palette.INK, size=22, symbol="circle-open")
    ring = Handle(np.array([j + 0.42, -i]), lambda x, y: {"cell": (round(-y), round(x))}, "")
    meaning = "the label" if roles[j] == "y" else f"feature {j + 1}"
    return Scene(
        [
            replace(examples, handle=ring),
            notation_panel(len(r.examples), roles, text(i), i, j),
            replace(drawn, traces=[*drawn.traces, spot], points=(), width=1.3),
        ],
        f"{symbol_at(roles[j], i)} = {text(i)[j]} is {meaning}, “{data.table.columns[j]}”, of example {i}. The raised "
        "number in brackets picks the row, and a lowered one picks the column. Click another cell.",
    )


def maths(trial: Trial[Learning]) -> list[Formula]:
    r, task, data, h = trial.result, trial["task"], trial.data.training, trial.result.hypotheses[-1]
    x = f"({tex(r.examples[0, 0])}, {tex(r.examples[0, 1])})" if task != "regression" else tex(r.examples[0, 0])
    item = "x^{{({0})}}" if task == "clustering" else "(x^{{({0})}}, y^{{({0})}})"
    sets = Formula(
        "The training set",
        rf"{item.format(1)},\ \dots,\ {item.format('m')} \qquad m = {len(r.examples)}, \quad x^{{(1)}} = {x}",
        "x⁽ⁱ⁾ holds the features of example i. " + ("There is no y." if task == "clustering" else "y⁽ⁱ⁾ is its label."),
    )
    if task == "regression":
        (a, b), guess = h.model.theta_, h.predict(r.ring[:1])[0]
        rule = rf"h(x) = \theta_0 + \theta_1 x = {tex(a)} + {tex(b)} \cdot {tex(r.ring[0])} = {tex(guess)}"
        return [sets, Formula("The hypothesis, at the ring", rule, "Learning chose θ₀ and θ₁. Chapter 2 shows how.")]
    if task == "clustering":
        apart = np.linalg.norm(h.model.centroids_ - h.transform(r.ring), axis=1)[centres(h)[:, 0].argsort()]
        rule = rf"h(x) = \text{{the nearest centre}}: \quad \min({', '.join(tex(d, 3) for d in apart)})"
        words = "These are its distances to the centres, from left to right, with each feature in standard deviations."
        return [sets, Formula("The hypothesis, at the ring", rule, f"{words} Chapter 7 shows how they are found.")]
    chances, names = h.model.predict_proba(h.transform(r.ring))[0], [data.classes[int(k)] for k in h.model.classes_]
    rule = rf"h(x) = \text{{the likeliest class}}: \quad \max({', '.join(tex(round(p, 3)) for p in chances)})"
    words = f"These are the chances that it gives to {', '.join(names)}. Chapter 3 shows how they are learnt."
    return [sets, Formula("The hypothesis, at the ring", rule, words)]


def table(trial: Trial[Learning]) -> pd.DataFrame:
    return pd.DataFrame({"Examples": trial.result.sizes, MEASURES[trial["task"]]: trial.result.performance})


def judge_experience(trial: Trial[Learning]) -> Verdict:
    sizes, P = trial.result.sizes, trial.result.performance
    return Verdict(
        "It makes far fewer mistakes" if 100 - P[-1] < (100 - P[0]) / 2 else "It does about as well",
        f"It is right for {number(P[0], 3)}% after {sizes[0]} examples, and {number(P[-1], 3)}% after {sizes[-1]}.",
    )


def judge_scramble(trial: Trial[Learning]) -> Verdict:
    r = trial.result
    usual = 100 * np.bincount(r.unseen[:, 2].astype(int)).max() / len(r.unseen)
    return Verdict(
        "It still works them out" if r.performance[-1] > (usual + 100) / 2 else "It does no better than guessing",
        f"It is right for {number(r.performance[-1], 3)}%. Always naming the commonest kind gets {number(usual, 3)}%.",
    )


def judge_groups(trial: Trial[Learning]) -> Verdict:
    r = trial.result
    found, kinds = r.hypotheses[-1].predict(r.unseen[:, :2]), r.unseen[:, 2].astype(int)
    share = sum(np.bincount(kinds[found == group]).max() for group in np.unique(found)) / len(kinds)
    return Verdict(
        "They mostly match" if share > 0.8 else "They are quite different",
        f"Uncover the labels, and {percent(share)} of examples are of their own group's commonest kind.",
    )


LESSON = TwoPartLesson(
    title="What is machine learning?",
    question="Can a program tell penguins apart, if nobody tells it how?",
    intro="Nobody wrote the rule below: it was learnt from examples. Press play to watch it learn, drag the ring to "
    "test it on a new penguin, then give it another task.",
    source=HeldOut(
        Classes(
            sets={
                "penguins": ("Flipper length (mm)", "Bill length (mm)"),
                "wines": (),
                "tumours": (),
                "circle": (),
                "draw": (),
            },
            rows=100,
            max_rows=500,
        )
    ),
    controls=[
        Listed(
            "task",
            "The same table, three ways",
            "classification",
            {"classification": "Classification", "regression": "Regression", "clustering": "Clustering"},
            ["The label is a kind", "The label is a number", "There are no labels"],
        ),
        Choice("view", "Show", "learning", {"learning": "The learning", "notation": "The notation"}),
        Toggle("scramble", "Scramble the labels", False, when=lambda s: s["task"] != "clustering"),
        Numbers("ring", "The ring", (), lambda _: {}, 2, when=lambda _: False),
        Numbers("cell", "The cell", (), lambda _: {}, 2, when=lambda _: False),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="The program stays exactly the same, but sees 100 penguins in place of a handful. What happens on "
            "penguins that it has never seen?",
            answers=["It does about as well", "It makes far fewer mistakes"],
            settings={},
            judge=judge_experience,
            expected="It makes far fewer mistakes",
            why="That is what learning means: performance at a task improves with experience. Press play to see it.",
            flipped_by={"scramble": True},
        ),
        Experiment(
            question="Keep the measurements, but shuffle the species' names among the training examples. How does it "
            "do at naming new penguins?",
            answers=["It still works them out", "It does no better than guessing"],
            settings={"scramble": True},
            judge=judge_scramble,
            expected="It does no better than guessing",
            why="The labels are the supervisor. All that it knows about species comes from them.",
            flipped_by={"scramble": False},
        ),
        Experiment(
            question="Remove the labels altogether, and only ask for three groups of similar birds. How do the groups "
            "compare with the species?",
            answers=["They mostly match", "They are quite different"],
            settings={"task": "clustering"},
            judge=judge_groups,
            expected="They mostly match",
            why="Unsupervised learning finds structure that is there in x alone. It cannot name the groups, and they "
            "need not be the ones that you wanted: try “Circle in a ring” in the Data tab.",
            flipped_by={"data": "circle"},
        ),
    ],
    maths=maths,
    slip="x⁽²⁾ is not x squared: it is the second example. And labels, not people watching, are what make learning "
    "supervised.",
    code=lambda t: CODE[t["task"]],
    numbers=numbers,
    table=table,
    extra=lambda _: kinds_of_learning.draw(),
)

if __name__ == "__main__":
    navigation.main()
