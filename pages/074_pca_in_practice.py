"""Lesson 7.4: choosing k, seeing many features at once, and what PCA does and does not do for a classifier."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import components as charts
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Toggle, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.unlabelled import Unlabelled
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import LogisticRegression
from mlalgos.pca import PCA, covariance, fewest_components, principal_axes, project, reconstruct, variance_retained

SIZES, SHARES = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500), {"90": 0.9, "95": 0.95, "99": 0.99}
MOST_KEPT, MAX_STEPS, MOST_MAPPED = 0.9999, 50, 1000


class Score(NamedTuple):
    training: float
    held_out: float
    seconds: float  # for each step


@dataclass
class Study:
    m: int  # training examples
    S: Vector
    held_out: Vector  # the variance retained there, for k = 1, 2, …
    sizes: list[int]  # the values of k in the film
    U: Matrix  # the first few directions
    spread: Vector  # each feature's standard deviation, as PCA saw it
    originals: Matrix  # a few held-out examples, normalised
    rebuilt: Matrix  # and their reconstructions for each of `sizes`
    scaler: Scaler
    Z: Matrix  # z₁ to z₃ of every example
    reduced: list[Score]  # for each of `sizes`, with λ = 0
    data: pd.DataFrame
    training: NDArray[np.bool_]
    whole: Score | None = None  # on every feature, with λ


def scored(X: Matrix, y: Vector, training: NDArray[np.bool_], lam: float) -> Score:
    model, began = LogisticRegression(lam=lam, solver="lbfgs", n_steps=MAX_STEPS, tol=1e-3), perf_counter()
    model.fit(X[training], y[training])
    seconds, right = (perf_counter() - began) / max(model.n_steps_, 1), model.predict(X) == y
    return Score(right[training].mean(), right[~training].mean(), seconds)


def prepare(
    data: pd.DataFrame, view: str, scale: bool, report: Callable[[float, str], None] = lambda *_: None
) -> Study:
    raw, y = data.to_numpy(float)[:, :-1], data.to_numpy()[:, -1]
    if len(raw) < 5:
        raise InputError("This lesson holds some examples out, so it needs at least 5.")
    training = np.random.default_rng(0).permutation(len(raw)) >= round(0.3 * len(raw))
    report(0.1, "Finding the components")
    scaler = Scaler().fit(raw[training])  # like PCA, it sees the training set only
    spread, scaler.scale_ = scaler.scale_, scaler.scale_ if scale else np.ones(raw.shape[1])
    X = scaler.transform(raw)
    model = PCA(k=MOST_KEPT).fit(X[training])
    if model.k_ < min(3, *X[training].shape):  # a map needs three
        model = PCA(k=min(3, *X[training].shape)).fit(X[training])
    U, S, Z = model.components_, model.variances_, project(X, model.components_)
    if not S[0]:
        raise InputError("The training examples are all the same, so there is no variance to retain.")
    held_out = np.cumsum(np.sum(Z[~training] ** 2, axis=0)) / (np.sum(X[~training] ** 2) or 1)
    sizes = sorted({min(k, len(U)) for k in SIZES} | {fewest_components(S, share) for share in SHARES.values()})
    spare = np.flatnonzero(~training)
    few = np.resize([*spare[np.unique(y[spare], return_index=True)[1]], *spare[1:9]], 8)  # one of each class first
    rebuilt = np.array([reconstruct(Z[few, :k], U[:k]) for k in sizes], np.float32)
    reduced = []
    if view == "train":
        known, unit = y >= 0, np.sqrt(S[0])
        if len(np.unique(y[known & training])) < 2 or not (known & ~training).any():
            raise InputError("Training needs examples of at least two known classes. Choose them in the Data tab.")
        sizes, rebuilt = [k for k in sizes if k in SIZES[:-2] or k == len(U) < 200], rebuilt[:0]
        for k in sizes:
            report(0.3 + 0.5 * k / sizes[-1], f"Training with k = {k}")
            reduced.append(scored(Z[known, :k] / unit, y[known], training[known], 0))
    kept = U[:12].copy(), spread / scaler.scale_, X[few], rebuilt, scaler, Z[:, :3].copy()
    return Study(int(training.sum()), S, held_out, sizes, *kept, reduced, data, training)


def run(study: Study, lam: float, share: str, dimensions: str) -> Study:
    if not study.reduced:
        return study
    raw, y = study.data.to_numpy()[:, :-1], study.data.to_numpy()[:, -1]
    X = study.scaler.transform(raw[y >= 0]) / np.sqrt(study.S[0])
    return replace(study, whole=scored(X, y[y >= 0], study.training[y >= 0], lam))


def numbers(r: Study) -> dict[str, float]:
    found = {"held-out accuracy, every feature": r.whole.held_out} if r.whole else {}
    found |= {f"k for {name}%": float(fewest_components(r.S, share)) for name, share in reversed(SHARES.items())}
    return found | {f"held-out accuracy (k = {k})": s.held_out for k, s in zip(r.sizes, r.reduced, strict=False)}


def closely(share: float) -> str:
    return f"{number(100 * share, 3)}%"


def scene(trial: Trial[Study]) -> Scene:
    r, data, n, share = trial.result, trial.data, len(trial.data.features), SHARES[trial["share"]]
    retained, needed = variance_retained(r.S)[: len(r.held_out)], fewest_components(r.S, share)
    pictures = n >= 36 and (n**0.5).is_integer() and all(name.lower().startswith("pix") for name in data.features)
    film = Film("k =", r.sizes, sweeps="k", seconds=8)
    note = f"PCA is fitted on {r.m:,} of them, and the rest are held out. The features are "
    note += "scaled." if trial["scale"] else "not scaled."
    if n > 2 and r.spread.max() > 10 * np.median(r.spread) and not pictures:
        note += f" The units of {data.features[r.spread.argmax()]} swamp the rest: try scaling."
    note += " That magnifies pixels that are nearly always blank." * (pictures and trial["scale"])
    if r.whole:
        return training_scene(trial, r.whole, film, note)
    if trial["view"] == "map":
        k, known = min(int(trial["dimensions"]), r.Z.shape[1]), data.table.to_numpy()[:MOST_MAPPED, -1].astype(int)
        return Scene(
            [
                charts.map_panel(r.Z[:MOST_MAPPED, :k], known, data.classes),
                charts.retained_panel(retained, r.held_out, [k], share, needed),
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
        left = charts.rebuilt_profile(r.originals[0] / r.spread, r.rebuilt[:, 0] / r.spread, data.features)
        right = charts.component_profile(r.U[0], data.features)
    return Scene(
        [left, charts.retained_panel(retained, r.held_out, r.sizes, share, needed), right],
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
                f"The same directions retain {closely(r.held_out[k - 1])} of the held-out examples' variance."
                for k in r.sizes
            ]
        ),
        film=film,
        note=note,
    )


def training_scene(trial: Trial[Study], whole: Score, film: Film, note: str) -> Scene:
    r, n, scores = trial.result, len(trial.data.features), np.array(trial.result.reduced)
    return Scene(
        [
            charts.accuracy_panel(r.sizes, scores[:, :2], np.array(whole)),
            charts.time_panel(r.sizes, scores[:, 2], whole.seconds),
        ],
        Each(
            [
                f"With k = {k} and no λ, it gets {closely(score.training)} of the training set right, and "
                f"{closely(score.held_out)} of the held-out set. With all {n:,} features and λ = "
                f"{number(trial['lam'])}, it gets {closely(whole.training)} and {closely(whole.held_out)}."
                for k, score in zip(r.sizes, r.reduced, strict=True)
            ]
        ),
        working=Each(
            [
                f"Each score θᵀz takes {k + 1:,} multiplications, instead of {n + 1:,}.\nA step took "
                f"{number(1000 * score.seconds, 2)} ms, instead of {number(1000 * whole.seconds, 2)} ms."
                for k, score in zip(r.sizes, r.reduced, strict=True)
            ]
        ),
        film=film,
        note=f"{note} Logistic regression takes up to {MAX_STEPS} steps of L-BFGS, on inputs divided by √S₁₁. Times "
        "vary with the server's load, and leave out PCA's own.",
    )


def frame_of(trial: Trial[Study]) -> int:
    return int(np.abs(np.subtract(trial.result.sizes, trial["k"])).argmin())


def maths(trial: Trial[Study]) -> list[Formula]:
    r, n = trial.result, len(trial.data.features)
    k = min(int(trial["dimensions"]), r.Z.shape[1]) if trial["view"] == "map" else r.sizes[frame_of(trial)]
    kept, total = r.S[:k].sum(), r.S.sum()
    return [
        Formula(
            "From n numbers to k, and back",
            rf"z = U_{{reduce}}^T x \in \mathbb{{R}}^{{{k}}}, \qquad x_{{approx}} = U_{{reduce}}\, z \in "
            rf"\mathbb{{R}}^{{{n}}}",
            "The columns of U_reduce are the first k directions. They, the mean and any scaling come from the "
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
    if r.whole:
        return pd.DataFrame(r.reduced, columns=["training", "held out", "seconds a step"]).assign(k=r.sizes)
    if trial["view"] == "map":
        return pd.DataFrame(r.Z, columns=["z₁", "z₂", "z₃"][: r.Z.shape[1]]).assign(row=trial.data.table.index + 1)
    k = np.arange(len(r.held_out))
    return pd.DataFrame({"k": k + 1, "S": r.S[k], "retained": variance_retained(r.S)[k], "held out": r.held_out})


def judge_count(trial: Trial[Study]) -> Verdict:
    k, n = fewest_components(trial.result.S, SHARES[trial["share"]]), len(trial.data.features)
    answer = "Under a tenth of them" if k < n / 10 else "Up to half" if k <= n / 2 else "Most of them"
    return Verdict(
        answer, f"It takes k = {k:,} of {n:,}. Half the variance takes {fewest_components(trial.result.S, 0.5)}."
    )


def judge_held_out(trial: Trial[Study]) -> Verdict:
    r = trial.result
    k = fewest_components(r.S, SHARES[trial["share"]])
    training, held_out = variance_retained(r.S)[k - 1], r.held_out[k - 1]
    return Verdict(
        "Less" if held_out < training - 0.005 else "As much",
        f"With k = {k:,}: {closely(training)} of the training set's, and {closely(held_out)} of the held-out set's.",
    )


def judge_cure(trial: Trial[Study]) -> Verdict:
    r, t = trial.result, int(np.argmax([score.held_out for score in trial.result.reduced]))
    assert r.whole
    reduced, regularised = r.reduced[t].held_out, r.whole.held_out
    return Verdict(
        "Regularising" if regularised > reduced else "PCA, or it is a tie",
        f"On held-out examples, PCA's best k, {r.sizes[t]}, gets {closely(reduced)} right, and λ = "
        f"{number(trial['lam'])} gets {closely(regularised)}.",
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
        Slider(
            "lam", "λ, without PCA", 1.0, [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0], when=lambda s: s["view"] == "train"
        ),
        Toggle(
            "scale", "Scale the features", False, help="Pixels share one unit, so they need no scaling. Most tables do."
        ),
    ],
    prepare=prepare,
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
            flipped_by={"data": "wines"},
        ),
        Experiment(
            question="Those components retain 99% of the training set's variance. How much do they retain of examples "
            "that PCA has not seen?",
            answers=["As much", "Less"],
            settings={"k": 200},
            judge=judge_held_out,
            expected="Less",
            why="The directions are learnt, just as θ is, and they suit the examples that they were learnt from. Fit "
            "PCA on the training set only, or the held-out set will flatter it too.",
            flipped_by={"data": "wines"},
        ),
        Experiment(
            question="With every feature and no λ, the classifier over-fits. Which does better on held-out examples: "
            "cutting down to the best number of components, or regularising?",
            answers=["PCA, or it is a tie", "Regularising"],
            settings={"view": "train"},
            judge=judge_cure,
            expected="Regularising",
            why="PCA drops directions without a look at y, and some of them tell the classes apart. λ keeps whatever "
            "helps. Use PCA to save time or space, and λ against over-fitting.",
            flipped_by={"lam": 100.0},
        ),
    ],
    maths=maths,
    slip="The first k of S, divided by all of S, is the variance retained. One minus that is the share lost.",
    code=lambda _: [covariance, principal_axes, variance_retained, fewest_components, project, reconstruct],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
