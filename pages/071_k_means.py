"""Lesson 7.1: two steps, taken in turn, that find groups in data with no labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import clusters
from dashboard.charts.cluster_captions import arithmetic, story
from dashboard.charts.unlabelled import true_to_scale
from dashboard.lesson import Choice, Experiment, Formula, Settings, Slider, Sweep, Toggle, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.unlabelled import WithCentroids
from dashboard.stage import Each, Film, Points, Scene
from dashboard.text import count, number, percent, tex
from dashboard.widgets.buttons import Again, Placed
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.cluster_studies import Clustering, class_counts, endings, half_steps, near_best, purity, sharpest_bend
from mlalgos.kmeans import (
    KMeans,
    assign,
    cost,
    distinct,
    elbow,
    lloyd,
    move,
    random_examples,
    require_distinct,
    spread_examples,
)
from mlalgos.pca import PCA, normaliser

MAX_MOVES, MOST_ENDINGS, MOST_MAPPED, WORK = 30, 20, 500, 7e5
CLEAR = 2.5  # an elbow is clear if J falls this many times faster before it than anywhere after


@dataclass
class Examples:
    X: Matrix  # as k-means sees them
    scaler: Scaler
    classes: NDArray[np.int_]
    flat: PCA | None  # for drawing more than two features


@dataclass
class Fit:
    examples: Examples
    frames: list[Clustering]
    J: Vector  # in each frame
    counts: list[NDArray[np.int_]]  # in each frame, known classes × clusters
    ends: Vector  # J at the end of each start
    shown: list[int]  # in the restarts view, the start that each frame shows
    finished: bool


def prepare(data: pd.DataFrame, scaled: bool) -> Examples:
    values = data.to_numpy(float)
    scaler = normaliser(values[:, :-1], scaled)
    X = np.ascontiguousarray(scaler.transform(values[:, :-1]))
    return Examples(X, scaler, values[:, -1].astype(int), PCA(k=2).fit(X) if X.shape[1] > 2 else None)


def starts_for(X: Matrix, k: int, seed: int, attempt: int, placed: Matrix) -> Matrix:
    """Random examples, less any that the learner has replaced."""
    starts = random_examples(X, k, 1, np.random.default_rng([seed, attempt]))[0]
    if X.shape[1] == 2:
        starts[: len(placed)] = placed[: len(starts)]
    return starts


def in_pairs(placed: Sequence[float]) -> Matrix:
    return np.reshape(placed[: len(placed) // 2 * 2], (-1, 2))


def run(
    examples: Examples, view: str, k: int, restarts: int, placed: Sequence[float], seed: int, attempt: int, **_: str
) -> Fit:
    X, ends, shown, finished = examples.X, np.empty(0), {}, True
    affordable = WORK / (len(X) * (1 + X.shape[1] / 30))  # centroids, over all the starts
    if view == "elbow":
        models = elbow(X, 10, restarts=int(np.clip(affordable / 300, 3, 10)), seed=seed + attempt)
        frames = [Clustering(m.centroids_, m.labels_, cost(X, m.labels_, m.centroids_)) for m in models]
        ends = models[-1].restart_costs_
    elif view == "restarts":
        restarts = int(np.clip(affordable / k, 1, restarts))
        model = KMeans(k=k, start="examples", restarts=restarts, tol=0, seed=seed + attempt).fit(X)
        shown, ends = endings(X, model, MOST_ENDINGS), model.restart_costs_
        frames = list(shown.values())
    else:
        require_distinct(X, k)
        own = (in_pairs(placed) - examples.scaler.mean_[:2]) / examples.scaler.scale_[:2]
        frames, finished = half_steps(X, starts_for(X, k, seed, attempt, own), MAX_MOVES)
    counts = [class_counts(examples.classes, c, len(mu)) for mu, c, _ in frames]
    return Fit(examples, frames, np.array([frame.cost for frame in frames]), counts, ends, list(shown), finished)


def numbers(r: Fit) -> dict[str, float]:
    sizes = {f"cluster {k + 1}'s size": float(size) for k, size in enumerate(np.bincount(r.frames[-1].labels))}
    return {"J": r.J[-1], **({"purity": purity(r.counts[-1])} if r.counts[-1].any() else {}), **sizes}


def scene(trial: Trial[Fit]) -> Scene:
    r, data, view, n = trial.result, trial.data, trial["view"], len(trial.data.features)
    X, scaler, flat, steps = r.examples.X, r.examples.scaler, r.examples.flat, view == "steps"
    note = "Distances are measured after dividing each feature by its standard deviation" * trial["scaled"]
    centroids: list[Matrix]
    if not flat:
        rows = data.table.index.get_indexer(data.drawn.index)
        places, centroids = data.drawn.to_numpy()[:, :2], [mu * scaler.scale_ + scaler.mean_ for mu, *_ in r.frames]
        layout = true_to_scale(data.features, np.vstack([data.extent[:, :2], centroids[0]]), scaler.scale_)
        note = note and f"{note}: {' and '.join(number(s, 3) for s in scaler.scale_)}."
    else:
        rows = np.unique(np.linspace(0, len(X) - 1, MOST_MAPPED).astype(int))
        places, centroids = flat.transform(X)[rows], [flat.transform(mu) for mu, *_ in r.frames]
        layout = true_to_scale(["z₁", "z₂"], places)
        note += f"{'. ' * bool(note)}K-means uses all {n:,} features. The chart flattens {len(rows)} examples by PCA."
    placing = steps and trial["touch"] == "centroids"
    points = [Points(list(range(trial["k"])), 1) if placing else Points(data.drawn.index.tolist())] * (n == 2)
    note += " Here the points that you edit are the ringed starts." * (placing and n == 2)
    labels = np.array([frame.labels[rows] for frame in r.frames])
    worked = int(np.sum(labels[2:] != labels[1:-1], axis=0).argmax())  # it changes cluster most
    main = clusters.clusters_panel(layout, places, labels, centroids, places[worked] if steps else None, points)
    outcome: str | Each
    if steps:
        side, film = clusters.steps_panel(r.J[1:]), Film("Step", np.arange(len(r.J)), seconds=0.7 * len(r.J))
        outcome = Each([story(r.frames, t) for t in range(len(r.J))])
        working = arithmetic(r.frames, data.table.to_numpy()[:, :-1], rows[worked], scaler)
    elif view == "restarts":
        side, film = clusters.restarts_panel(r.ends, r.shown), Film("Ending", np.arange(len(r.J)) + 1, seconds=8)
        outcome, working = restart_story(r), [f"Start {s + 1} ends at J = {number(r.ends[s])}." for s in r.shown]
        note += " The film runs from the worst ending to the best."
        note += f" Data of this size get {count(len(r.ends), 'start')}." * (len(r.ends) < trial["restarts"])
    else:
        side, film = clusters.elbow_panel(r.J), Film("K", np.arange(len(r.J)) + 1, sweeps="shown", seconds=8)
        outcome, working = elbow_story(r), [f"K = {K} gives J = {number(J)}." for K, J in enumerate(r.J, 1)]
        note += f" Each K is the best of {len(r.ends)} k-means++ starts."
    panels = [main, side]
    if r.counts[-1].any():
        panels.append(clusters.comparison_panel(r.counts, data.classes[: len(r.counts[0])]))
        agreement = (
            f"\n{c.max(0).sum():,} of {c.sum():,} are of their cluster's main class." * bool(c.any()) for c in r.counts
        )
        working = [text + more for text, more in zip(working, agreement, strict=True)]
    return Scene(
        panels, outcome, tone="good" if r.finished else "warn", working=Each(working), film=film, note=note.strip()
    )


def restart_story(r: Fit) -> str:
    best, worst, starts = number(r.ends.min()), number(r.ends.max()), count(len(r.ends), "start")
    if (best_few := near_best(r.ends)).all():
        return f"With {starts}, every run ended within 1% of J = {best}. A larger K has more local optima."
    return (
        f"Of {starts}, {best_few.sum()} ended within 1% of the best J, {best}. The rest stuck in local "
        f"optima, with J as high as {worst}. So run many, and keep the lowest."
    )


def elbow_story(r: Fit) -> str:
    K, sharpness = sharpest_bend(r.J)
    if sharpness >= CLEAR:
        return f"There is an elbow at K = {K}: J falls steeply to {number(r.J[K - 1], 3)}, and only slowly after it."
    bend = f"J bends most at K = {K}, but it" if sharpness > 1.5 else "J"
    return f"There is no sharp elbow. {bend} goes on falling as K grows. Choose K by what the clusters are for."


def frame_of(trial: Trial[Fit]) -> int:
    return min(trial["shown"], len(trial.result.J)) - 1 if trial["view"] == "elbow" else -1


def maths(trial: Trial[Fit]) -> list[Formula]:
    r, m, t = trial.result, len(trial.data.table), frame_of(trial)
    sizes = ", ".join(f"{size:,}" for size in np.bincount(r.frames[t].labels, minlength=len(r.frames[t].centroids)))
    return [
        Formula(
            "The cost",
            rf"J = \frac{{1}}{{m}} \sum_{{i=1}}^{{m}} \lVert x^{{(i)}} - \mu_{{c^{{(i)}}}} \rVert^2 = "
            rf"\frac{{{tex(m * r.J[t])}}}{{{tex(m)}}} = {tex(r.J[t])}",
            "c⁽ⁱ⁾ is the cluster of example i, and μₖ is the centroid of cluster k. No label y appears."
            + " Each feature of x has been divided by its standard deviation." * trial["scaled"],
        ),
        Formula(
            "Assign",
            r"c^{(i)} := \arg\min_k \lVert x^{(i)} - \mu_k \rVert^2",
            "With the centroids held still, no other choice of clusters gives a lower J.",
        ),
        Formula(
            "Move",
            r"\mu_k := \frac{1}{m_k} \sum_{i \,:\, c^{(i)} = k} x^{(i)}",
            f"mₖ counts the examples in cluster k: here {sizes}. With the clusters held still, no other centroids "
            "give a lower J. So neither step can raise it.",
        ),
    ]


def table(trial: Trial[Fit]) -> pd.DataFrame:
    data = trial.data
    labels = trial.result.frames[frame_of(trial)].labels
    columns = [data.table.iloc[:, :-1], pd.Series(labels + 1, data.table.index, name="c")]
    known = data.table.iloc[:, -1].map(dict(enumerate(data.classes)))
    return pd.concat([*columns, *[known] * bool(data.classes)], axis=1)


def judge_restarts(trial: Trial[Fit]) -> Verdict:
    r = trial.result
    answer = "They all find the same clusters" if near_best(r.ends).all() else "Some end far worse than others"
    return Verdict(answer, restart_story(r))


def judge_elbow(trial: Trial[Fit]) -> Verdict:
    J = trial.result.J
    answer = "A sharp elbow" if sharpest_bend(J)[1] >= CLEAR else "A smooth fall"
    return Verdict(answer, f"From K = 1, J is {', '.join(number(value, 2) for value in J)}.")


def judge_tissues(trial: Trial[Fit]) -> Verdict:
    counts = trial.result.counts[-1]
    share, blind = purity(counts), purity(counts.sum(axis=1, keepdims=True))
    return Verdict(
        "Exactly" if share == 1 else "Mostly" if share > 0.7 else "Hardly at all",
        f"{percent(share)} are of their cluster's main tissue. One big cluster would score {percent(blind)}.",
    )


def stepping(settings: Settings) -> bool:
    return bool(settings["view"] == "steps")


def editable_starts(data: pd.DataFrame, s: Settings) -> Matrix:
    X = data.to_numpy(float)[:, :-1]
    shown = stepping(s) and s["touch"] == "centroids" and distinct(X, 10) >= max(s["k"], 2)
    return starts_for(X, s["k"], s["seed"], s["attempt"], in_pairs(s["placed"])) if shown else X[:0]


LESSON = TwoPartLesson(
    title="K-means",
    question="Can groups be found with no labels at all?",
    intro="Each example joins its nearest centroid, and each centroid moves to the mean of its examples. Press play to "
    "watch them take turns, or drag a start somewhere else.",
    source=WithCentroids(
        sets={
            "penguins": ("Bill length (mm)", "Flipper length (mm)"),
            **dict.fromkeys(["genes", "wines", "islands", "cloud", "circle", "draw"], ()),
        },
        rows=200,
        max_rows=2_000,
        starts=editable_starts,
    ),
    controls=[
        Choice("view", "Show", "steps", {"steps": "One run", "restarts": "Restarts", "elbow": "Elbow"}),
        Slider("k", "Clusters, K", 3, range(1, 11), when=lambda s: s["view"] != "elbow"),
        Slider("restarts", "Random starts", 100, [10, 20, 50, 100, 200, 300], when=lambda s: s["view"] == "restarts"),
        Sweep("shown", "K", 3, range(1, 11)),
        Choice(
            "touch",
            "On the chart, edit",
            "centroids",
            {"centroids": "The starts", "examples": "The examples"},
            when=stepping,
        ),
        Toggle("scaled", "Scale the features", True),
        Again("attempt", "Start again at random", 0, when=lambda s: not (stepping(s) and s["placed"])),
        Placed("placed", "Back to a random start", (), lambda _: {}, when=lambda s: stepping(s) and bool(s["placed"])),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Six groups, plain to the eye, and K = 6. K-means runs from 100 random starts. What happens?",
            answers=["They all find the same clusters", "Some end far worse than others"],
            settings={"data": "islands", "view": "restarts", "k": 6},
            judge=judge_restarts,
            expected="Some end far worse than others",
            why="Two centroids that start on one island may split it, while another is left to cover two. Neither "
            "step can mend that. Step back through the film to see these endings.",
            flipped_by={"k": 1},
        ),
        Experiment(
            question="These points are one round cloud. What does J do as K goes from 1 to 10?",
            answers=["A sharp elbow", "A smooth fall"],
            settings={"data": "cloud", "view": "elbow"},
            judge=judge_elbow,
            expected="A smooth fall",
            why="K-means makes K clusters whether or not there are any, and more of them fit more closely. For a real "
            "elbow, choose the six islands in the Data tab.",
            flipped_by={"data": "islands"},
        ),
        Experiment(
            question="189 samples of seven tissues, with 500 genes measured in each. K-means is not told the "
            "tissues. Do its seven clusters match them?",
            answers=["Exactly", "Mostly", "Hardly at all"],
            settings={"data": "genes", "view": "restarts", "k": 7, "restarts": 50, "scaled": False},
            judge=judge_tissues,
            expected="Mostly",
            why="Different tissues use different genes. But J knows nothing of tissues: it can gain more by giving a "
            "few odd samples a cluster of their own than by parting two tissues that are alike.",
            flipped_by={"k": 2},
        ),
    ],
    maths=maths,
    slip="Starting the centroids on examples does not avoid local optima. It only gives every cluster an example to "
    "begin with. Restarts deal with local optima.",
    code=lambda t: [
        assign,
        move,
        cost,
        lloyd,
        *([spread_examples, elbow] if t["view"] == "elbow" else [random_examples]),
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
