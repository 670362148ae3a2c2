"""Lesson 7.4: choosing k, seeing many features at once, and what PCA does and does not do for a classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import components as charts
from dashboard.lesson import Choice, Experiment, Formula, Sweep, Toggle, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.unlabelled import Unlabelled
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.pca import (
    PCA,
    covariance,
    fewest_components,
    normaliser,
    principal_axes,
    project,
    reconstruct,
    variance_retained,
)
from mlalgos.pca_studies import MAX_STEPS, retained_of, scored, seconds_a_step
from mlalgos.progress import Progress, quietly
from mlalgos.splits import split

SIZES, LAMBDAS = (1, 2, 5, 10, 20, 30, 50, 100), (100, 10, 1, 0.1)
SHARES = {"90": 0.9, "95": 0.95, "99": 0.99}
MOST_KEPT, MOST_MAPPED = 0.9999, 1000


@dataclass
class Classifiers:
    sizes: list[int]  # the values of k
    reduced: Matrix  # the training and cross-validation accuracy for each k, with λ = 0
    regularised: Matrix  # the same for each of LAMBDAS, with every feature
    seconds: Vector  # for a step with each k, and then with every feature


@dataclass
class Study:
    m: int  # training examples
    scaler: Scaler
    spread: Vector  # each feature's standard deviation, as PCA saw it
    U: Matrix  # the first few directions
    S: Vector
    cv: Vector  # the variance retained there, for k = 1, 2, …
    sizes: list[int]  # the values of k in the film
    originals: Matrix  # a few cross-validation examples, normalised
    rebuilt: NDArray[np.float32]  # and their reconstructions for each of `sizes`
    Z: Matrix  # z₁ to z₃ of every example
    classifiers: Classifiers | None


def prepare(data: pd.DataFrame, scaled: bool, seed: int, report: Progress = quietly) -> Study:
    if len(data) < 5:
        raise InputError("This lesson sets some examples aside, so it needs at least 5.")
    report(0.1, "Finding the components")
    training, cv = split(len(data), (0.7, 0.3), seed)
    order, m = np.append(training, cv), len(training)
    X, y = data.to_numpy()[order, :-1], data.to_numpy()[order, -1]
    scaler = normaliser(X[:m], scaled)  # like PCA, it sees the training set only
    X = scaler.transform(X)
    model = PCA(k=MOST_KEPT).fit(X[:m])
    if model.k_ < (fewest := min(30, m, X.shape[1])):  # one feature's units can swamp all the rest
        model = PCA(k=fewest).fit(X[:m])
    U, S, Z = model.components_, model.variances_, project(X, model.components_)
    if not S[0]:
        raise InputError("The training examples are all the same, so there is no variance to retain.")
    sizes = sorted({min(k, len(U)) for k in SIZES} | {fewest_components(S, share) for share in SHARES.values()})
    few = m + np.resize([*np.unique(y[m:], return_index=True)[1], *range(1, min(9, len(y) - m))], 8)  # a class each
    rebuilt = np.array([reconstruct(Z[few, :k], U[:k]) for k in sizes], np.float32)
    kept = scaler, X[:m].std(axis=0), U[:12].copy(), S, retained_of(X[m:], Z[m:]), sizes, X[few], rebuilt
    flat, known = Z[order.argsort(), :3], y >= 0
    if len(np.unique(y[:m][known[:m]])) < 2 or not known[m:].any():
        return Study(m, *kept, flat, None)
    X, Z = X[known] / S[0] ** 0.5, Z[known, : SIZES[-1]] / S[0] ** 0.5
    return Study(m, *kept, flat, train(X, Z, y[known], known[:m].sum(), report))


def train(X: Matrix, Z: Matrix, y: Vector, m: int, report: Progress) -> Classifiers:
    sizes = sorted({min(k, Z.shape[1]) for k in SIZES})
    jobs, scores = [(Z[:, :k], 0.0) for k in sizes] + [(X, lam) for lam in LAMBDAS], []
    for done, (features, lam) in enumerate(jobs):
        report(0.3 + 0.7 * done / len(jobs), f"Training classifier {done + 1} of {len(jobs)}")
        scores.append(scored(features, y, m, lam))
    seconds = np.array([seconds_a_step(features[:m], y[:m]) for features, _ in jobs[: len(sizes) + 1]])
    return Classifiers(sizes, np.array(scores[: len(sizes)]), np.array(scores[len(sizes) :]), seconds)


def run(study: Study, view: str, **_: str) -> Study:
    if view == "train" and not study.classifiers:
        raise InputError("Training needs examples of at least two known classes. Choose them in the Data tab.")
    return study


def numbers(r: Study) -> dict[str, float]:
    found = {f"k for {name}%": float(fewest_components(r.S, share)) for name, share in reversed(SHARES.items())}
    if c := r.classifiers:
        names = [*(f"k = {k}" for k in c.sizes), *(f"λ = {lam}" for lam in LAMBDAS)]
        scores = zip(names, [*c.reduced, *c.regularised], strict=True)
        found |= {f"cross-validation accuracy ({name})": cv for name, (_, cv) in scores}
    return found


def closely(share: float) -> str:
    return f"{number(100 * share, 3)}%"


def scene(trial: Trial[Study]) -> Scene:
    r, data, n, share = trial.result, trial.data, len(trial.data.features), SHARES[trial["share"]]
    retained, needed = variance_retained(r.S)[: len(r.cv)], fewest_components(r.S, share)
    pictures = n >= 36 and (n**0.5).is_integer() and all(name.lower().startswith("pix") for name in data.features)
    note = f"PCA is fitted to a training set of {r.m:,}; the rest are the cross-validation set. The features are "
    note += "scaled." if trial["scaled"] else "not scaled."
    if n > 2 and r.spread.max() > 10 * np.median(r.spread[r.spread > 0]) and not pictures:
        note += f" The units of {data.features[r.spread.argmax()]} swamp most others: try scaling."
    note += " That magnifies pixels that are nearly always blank." * (pictures and trial["scaled"])
    if trial["view"] == "train" and r.classifiers:
        return training_scene(r.classifiers, n, note)
    if trial["view"] == "map":
        k, known = size_of(trial), data.table.to_numpy()[:MOST_MAPPED, -1].astype(int)
        return Scene(
            [
                charts.map_panel(r.Z[:MOST_MAPPED, :k], known, data.classes),
                charts.retained_panel(retained, r.cv, [k], share, needed),
            ],
            f"These {k} numbers retain {closely(retained[k - 1])} of the variance of all {n:,}. Examples that are far "
            "apart here really are far apart, but close ones may differ in what was left out."
            + " PCA never saw the classes."
            * bool(data.classes),
            note=note + f" The first {MOST_MAPPED:,} are drawn." * (len(r.Z) > MOST_MAPPED),
        )
    if pictures:
        images = (x * r.scaler.scale_ + r.scaler.mean_ for x in (r.originals, r.rebuilt))
        left, right = charts.rebuilt_images(*images), charts.component_images(r.U)
        note += " In a direction, blue adds ink and orange takes it away."
    else:
        left = charts.rebuilt_profile(r.originals[0], r.rebuilt[:, 0], r.spread, data.features)
        right = charts.component_profile(r.U[0], data.features)
    return Scene(
        [left, charts.retained_panel(retained, r.cv, r.sizes, share, needed), right],
        Each(
            [
                f"Keeping {count(k, 'number')} instead of {n:,} retains {closely(retained[k - 1])} of the variance. "
                f"To retain {percent(share)} takes k = {needed:,}."
                for k in r.sizes
            ]
        ),
        working=Each(
            [
                f"The variance along the first {count(k, 'direction')} ÷ that along all of them\n"
                f"= {number(r.S[:k].sum())} ÷ {number(r.S.sum())} = {number(retained[k - 1], 3)}\n"
                f"On the cross-validation set, the same directions retain {closely(r.cv[k - 1])}."
                for k in r.sizes
            ]
        ),
        film=Film("k", r.sizes, sweeps="k", seconds=8),
        note=note,
    )


def training_scene(c: Classifiers, n: int, note: str) -> Scene:
    best, milliseconds = int(c.regularised[:, 1].argmax()), 1000 * c.seconds
    return Scene(
        [
            *charts.accuracy_panels(c.sizes, c.reduced, LAMBDAS, c.regularised),
            charts.time_panel(c.sizes, milliseconds[:-1], milliseconds[-1]),
        ],
        Each(
            [
                f"With k = {k} and no λ, it gets {closely(training)} of the training set right, and {closely(cv)} of "
                f"the cross-validation set. With no PCA and λ = {LAMBDAS[best]}, that is "
                f"{closely(c.regularised[best, 1])}."
                for k, (training, cv) in zip(c.sizes, c.reduced, strict=True)
            ]
        ),
        working=Each(
            [
                f"Each score θᵀz takes {k + 1:,} multiplications, instead of {n + 1:,}.\n"
                f"J and ∇J took {number(time, 2)} ms, instead of {number(milliseconds[-1], 2)} ms."
                for k, time in zip(c.sizes, milliseconds, strict=False)
            ]
        ),
        film=Film("k", c.sizes, sweeps="k", seconds=8),
        note=f"{note} Logistic regression takes up to {MAX_STEPS} steps of L-BFGS, on inputs divided by √S₁₁. The "
        "times leave out PCA's own.",
    )


def size_of(trial: Trial[Study]) -> int:
    """The k on show."""
    r = trial.result
    if trial["view"] == "map":
        return int(min(int(trial["dimensions"]), r.Z.shape[1]))
    sizes = r.classifiers.sizes if trial["view"] == "train" and r.classifiers else r.sizes
    return min(sizes, key=lambda k: abs(k - trial["k"]))


def maths(trial: Trial[Study]) -> list[Formula]:
    r, n, k = trial.result, len(trial.data.features), size_of(trial)
    kept, total = r.S[:k].sum(), r.S.sum()
    return [
        Formula(
            "From n numbers to k, and back",
            rf"z = U_{{reduce}}^T x \in \mathbb{{R}}^{{{k}}}, \qquad x_{{approx}} = U_{{reduce}}\, z \in "
            rf"\mathbb{{R}}^{{{n}}}",
            "The reduced U has the first k directions as its columns. They, the mean and any scaling come from the "
            "training set, and are then applied unchanged to every other example.",
        ),
        Formula(
            "The variance retained",
            rf"\frac{{\sum_{{i=1}}^{{k}} S_{{ii}}}}{{\sum_{{i=1}}^{{n}} S_{{ii}}}} = "
            rf"\frac{{{tex(kept)}}}{{{tex(total)}}} = {tex(kept / total)}",
            f"Sᵢᵢ is the variance along direction i: {', '.join(number(s, 3) for s in r.S[:4])}{', …' * (n > 4)} "
            "One SVD gives them all, so trying every k costs nothing more.",
        ),
        Formula(
            "The share lost",
            r"\frac{\sum_i \lVert x^{(i)} - x^{(i)}_{approx} \rVert^2}{\sum_i \lVert x^{(i)} \rVert^2} = "
            rf"1 - {tex(kept / total)} = {tex(r.S[k:].sum() / total)}",
            "This is the projection error, as a share of the whole. The usual rule is the smallest k that brings it "
            "to 0.01 or below.",
        ),
    ]


def table(trial: Trial[Study]) -> pd.DataFrame:
    r = trial.result
    if trial["view"] == "train" and (c := r.classifiers):
        runs = pd.DataFrame([*((k, 0) for k in c.sizes), *((None, lam) for lam in LAMBDAS)], columns=["k", "λ"])
        return runs.join(pd.DataFrame([*c.reduced, *c.regularised], columns=["training", "cross-validation"]))
    if trial["view"] == "map":
        return pd.DataFrame(r.Z, columns=["z₁", "z₂", "z₃"][: r.Z.shape[1]]).assign(row=trial.data.table.index + 1)
    k = np.arange(len(r.cv))
    return pd.DataFrame({"k": k + 1, "S": r.S[k], "retained": variance_retained(r.S)[k], "cross-validation": r.cv})


def code(trial: Trial[Study]) -> list[Callable[..., Any]]:
    """With fewer examples than features, Σ is never formed, and PCA's own method shows what stands in for it."""
    first = covariance if trial.result.m >= len(trial.data.features) else PCA._learn
    uses = [scored] if trial["view"] == "train" else [variance_retained, fewest_components, reconstruct]
    return [first, principal_axes, project, *uses]


def judge_count(trial: Trial[Study]) -> Verdict:
    k, n = fewest_components(trial.result.S, SHARES[trial["share"]]), len(trial.data.features)
    answer = "Under a tenth of them" if k < n / 10 else "Up to half" if k <= n / 2 else "Most of them"
    return Verdict(
        answer, f"It takes k = {k:,} of {n:,}. Half the variance takes {fewest_components(trial.result.S, 0.5)}."
    )


def judge_unseen(trial: Trial[Study]) -> Verdict:
    r = trial.result
    k = fewest_components(r.S, SHARES[trial["share"]])
    training, cv = variance_retained(r.S)[k - 1], r.cv[k - 1]
    return Verdict(
        "Less" if cv < training - 0.005 else "As much",
        f"With k = {k:,}: {closely(training)} of the training set's, and {closely(cv)} of the cross-validation set's.",
    )


def judge_cure(trial: Trial[Study]) -> Verdict:
    c = trial.result.classifiers
    assert c
    reduced, regularised = c.reduced[:, 1], c.regularised[:, 1]
    return Verdict(
        "Yes, PCA wins" if reduced.max() > regularised.max() else "No, λ does at least as well",
        f"On the cross-validation set, the best k, {c.sizes[reduced.argmax()]}, gets {closely(reduced.max())} right. "
        f"The best λ, {LAMBDAS[regularised.argmax()]}, gets {closely(regularised.max())}.",
    )


LESSON = SlowLesson(
    title="PCA in practice",
    question="A digit has 784 pixels. How few numbers would do instead?",
    intro="Drag k to rebuild each image from more and more components. Then see the whole set as a map, or train a "
    "classifier with and without PCA.",
    source=Unlabelled(
        sets=dict.fromkeys(["mnist", "digits", "genes", "tumours", "wines"], ()), rows=1000, max_rows=5_000
    ),
    controls=[
        Choice("view", "Show", "rebuild", {"rebuild": "Rebuild", "map": "Map", "train": "Train"}),
        Sweep("k", "Components, k", 30, range(1, 2001)),
        Choice("dimensions", "The map", "2", {"2": "2-D", "3": "3-D"}, when=lambda s: s["view"] == "map"),
        Choice(
            "share",
            "Variance to retain",
            "99",
            {name: f"{name}%" for name in SHARES},
            when=lambda s: s["view"] != "train",
        ),
        Toggle(
            "scaled",
            "Scale the features",
            False,
            help="Pixels share one unit, so they need no scaling. Most tables do.",
        ),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    button="Run PCA again",
    quick=lambda s: s["data"] in ("tumours", "wines"),
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="There are as many components as features. How many does it take to retain 99% of the variance?",
            answers=["Under a tenth of them", "Up to half", "Most of them"],
            settings={"k": 200},
            judge=judge_count,
            expected="Up to half",
            why="Neighbouring pixels are much alike, and those at the edge hardly change. The first components draw "
            "the shape, and most of the rest only sharpen it.",
            flipped_by={"data": "digits", "scaled": True},
        ),
        Experiment(
            question="Those components retain 99% of the training set's variance. How much do they retain of examples "
            "that PCA has not seen?",
            answers=["As much", "Less"],
            settings={"k": 200},
            judge=judge_unseen,
            expected="Less",
            why="The directions are learnt, just as θ is, and they suit the examples that they were learnt from. Fit "
            "PCA on the training set only, or the other sets will flatter it too.",
            flipped_by={"data": "wines"},
        ),
        Experiment(
            question="With every feature and a tiny λ, a classifier over-fits. Can cutting down to the best k beat "
            "regularising with the best λ?",
            answers=["Yes, PCA wins", "No, λ does at least as well"],
            settings={"view": "train"},
            judge=judge_cure,
            expected="No, λ does at least as well",
            why="PCA drops directions without a look at y, and some of them tell the classes apart. λ keeps whatever "
            "helps. One split can be close, so try other seeds. Use PCA to save time or space, and λ against "
            "over-fitting.",
            flipped_by={"data": "wines"},
        ),
    ],
    maths=maths,
    slip="The first k of S, divided by all of S, is the variance retained. One minus that is the share lost.",
    code=code,
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
