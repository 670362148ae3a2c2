"""Lesson 10.1: a step after every example, rather than after all of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.stochastic import LOOKS, averaged_panel, gap_panel, paths_panel
from dashboard.intake.datasets import AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Slider, Trial, Verdict, log_steps
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.tables import Tables
from dashboard.stage import Each, Fill, Film, Scene, Tone
from dashboard.text import count, number, percent, tex, tex_matrix
from mlalgos import InputError, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.descent_race import Walk, walk
from mlalgos.features import with_ones
from mlalgos.landscape import Bowl
from mlalgos.linear import largest_stable_rate
from mlalgos.stochastic import averaged, deal, decaying, squared_cost, stochastic_descent

NEAR = 0.1  # J is near its minimum when it is within this share of it
FRAMES, BATCH_PASSES = 160, 30


@dataclass
class Course:
    """The examples, and the two descents that the size of a mini-batch does not affect."""

    X: Matrix
    y: Vector
    bowl: Bowl
    stochastic: Walk
    batch: Walk
    decay: float
    passes: int
    seed: int | None


@dataclass
class Race:
    walks: dict[str, Walk]
    gaps: dict[str, Vector]  # J on all the examples after each update, as a share above the lowest
    bowl: Bowl
    m: int
    means: Vector  # stochastic descent's averaged cost

    def arrival(self, key: str) -> int | None:
        """The first update that comes near the minimum."""
        near = np.flatnonzero(self.gaps[key] <= NEAR)
        return int(near[0]) if len(near) else None

    def overshoots(self) -> bool:
        """Is stochastic descent kept from the minimum by noise, and not by slowness? Then J jumps about to the end."""
        gaps = self.gaps["stochastic"][-self.m - 1 :]
        return bool(gaps.max() > 1.5 * gaps.min() and np.abs(np.diff(gaps)).sum() > 3 * (gaps[0] - gaps[-1]))

    def late_gap(self) -> float:
        """Stochastic descent's mean gap over its last m updates."""
        return float(self.gaps["stochastic"][-self.m :].mean())


def prepare(data: pd.DataFrame, alpha: float, decay: float, order: str) -> Course:
    rows = data.to_numpy()
    rows = rows[np.argsort(rows[:, -1], kind="stable")] if order == "sorted" else rows
    X, y, seed = Scaler().fit_transform(rows[:, :-1]), rows[:, -1], 0 if order == "shuffled" else None
    if np.ptp(y) == 0:
        raise InputError("Every example has the same y, so there is nothing to learn. Use more examples.")
    batch = walk(X, y, len(y), largest_stable_rate(with_ones(X)) / 2, 0, BATCH_PASSES, None)
    passes = min(max(2000 // len(y), 2), 20)
    stochastic = walk(X, y, 1, alpha, decay, passes, seed)
    return Course(X, y, Bowl.of(with_ones(X), y), stochastic, batch, decay, passes, seed)


def run(c: Course, size: int, window: int, race: str) -> Race:
    alpha = min(min(size, len(c.y)) ** 0.5 * c.stochastic.alpha, c.batch.alpha)
    mini = walk(c.X, c.y, size, alpha, c.decay, c.passes, c.seed)
    walks = {"stochastic": c.stochastic, "mini": mini, "batch": c.batch}
    lowest = max(c.bowl.lowest, 1e-4 * float(c.bowl.height(mini.theta[0])))  # a perfect fit counts as a small J
    gaps = {key: (c.bowl.height(each.theta) - c.bowl.lowest) / lowest for key, each in walks.items()}
    return Race(walks, gaps, c.bowl, len(c.y), averaged(c.stochastic.cost, window))


def numbers(r: Race) -> dict[str, float]:
    late = {"stochastic J in the last pass, % above the lowest": 100 * r.late_gap()}
    ends = {f"final J ({key})": float(r.bowl.height(each.theta[-1])) for key, each in r.walks.items()}
    theta = {f"stochastic: θ{j}": value for j, value in enumerate(r.walks["stochastic"].theta[-1])}
    return {**late, **ends, "last averaged cost": r.means[-1], "lowest J": r.bowl.lowest, **theta}


def scene(trial: Trial[Race]) -> Scene:
    r, timed = trial.result, trial["race"] == "seconds"
    spent = {key: 1000 * each.seconds if timed else each.seen for key, each in r.walks.items()}
    finish = spent["batch"][min(r.arrival("batch") or 0, 6)]  # worth waiting for, if it is not far off
    last, spread = max(spent["stochastic"][-1], spent["mini"][-1], finish), np.linspace(0, 1, FRAMES) ** 3
    moments = np.geomspace(spent["stochastic"][1] / 2, last, FRAMES) if timed else np.unique(np.ceil(last * spread))[1:]
    rows = {key: np.searchsorted(each, moments * (1 + 1e-9), side="right") - 1 for key, each in spent.items()}
    paths = {key: r.walks[key].theta[rows[key]] for key in rows}
    gaps = {key: (np.minimum(moments, spent[key][-1]), r.gaps[key][rows[key]]) for key in rows}
    across = "Milliseconds" if timed else "Examples seen"
    values = {f"{key}_t": Each(rows[key]) for key in rows} | {key: Each(r.bowl.height(paths[key])) for key in rows}
    sentence, tone = outcome(trial)
    window = min(trial["window"], len(r.walks["stochastic"].cost))
    return Scene(
        [
            paths_panel(r.bowl, paths),
            gap_panel(moments, gaps, across, NEAR, None if timed else r.m),
            averaged_panel(r.means, window, rows["stochastic"], r.bowl.lowest),
        ],
        sentence,
        tone=tone,
        working=Fill("\n".join(f"{LOOKS[key].name}: update {{{key}_t}}, J = {{{key}}}" for key in rows), **values),
        film=Film("Time (ms)" if timed else "Example", moments, seconds=8),
        note=f"x₁ is {trial.data.features[0]} and x₂ is {trial.data.features[1]}, scaled. Batch descent has its own "
        f"α = {number(r.walks['batch'].alpha, 2)}, and mini-batch α = {number(r.walks['mini'].alpha, 2)}. "
        f"Stochastic and mini-batch descent stop after {count(r.walks['mini'].seen[-1], 'example')}."
        + " Times are measured on this server."
        * timed,
    )


def reached(r: Race, key: str, timed: bool = False) -> str:
    t, each = r.arrival(key), r.walks[key]
    if t is None:
        return f"more than {count(each.seen[-1], 'example')}"
    return f"{number(1000 * each.seconds[t], 2)} ms" if timed else count(each.seen[t], "example")


def outcome(trial: Trial[Race]) -> tuple[str, Tone]:
    r, timed = trial.result, trial["race"] == "seconds"
    late = percent(r.late_gap())
    if r.walks["stochastic"].blew_up:
        return f"α = {number(trial['alpha'])} diverges: each example throws θ further out. Try a smaller α.", "warn"
    if trial["order"] == "sorted" and r.late_gap() > NEAR and r.overshoots():
        return f"Sorted by y, θ chases the latest examples, and J stays {late} above its lowest. Shuffle them.", "warn"
    if r.arrival("stochastic") is None:
        advice = "a smaller α" if r.overshoots() else "a larger α" + " or less decay" * (trial["decay"] > 0)
        return f"Stochastic descent is still {late} above the lowest J in its last pass. Try {advice}.", "warn"
    times = f"stochastic descent takes {reached(r, 'stochastic', timed)} and batch descent {reached(r, 'batch', timed)}"
    ending = f"The stochastic J averages {late} above the lowest in its last pass."
    tone: Tone = "good" if r.late_gap() < NEAR else "warn"
    return f"To come within {percent(NEAR)} of the lowest J, {times}. {ending}", tone


def maths(trial: Trial[Race]) -> list[Formula]:
    r, alpha, sgd = trial.result, trial["alpha"], trial.result.walks["stochastic"]
    (x,), (y,) = sgd.first
    last, window = len(sgd.theta) - 1, min(trial["window"], len(sgd.cost))
    c = rf" = \frac{{{tex(alpha / d)}}}{{t + {tex(1 / d)}}}" if (d := trial["decay"]) else ""
    return [
        Formula(
            "The first stochastic update",
            r"\theta := \theta - \alpha \left(h(x^{(i)}) - y^{(i)}\right) x^{(i)} = "
            rf"0 - {tex(alpha)} \, (0 - ({tex(y)})) {tex_matrix(x)} = {tex_matrix(sgd.theta[1])}",
            f"It uses one example, i, where batch descent would average over all m = {r.m:,}. x holds 1 and then each "
            "feature, less its mean and over its standard deviation.",
        ),
        Formula(
            "A mini-batch",
            r"\theta := \theta - \frac{\alpha}{b} \sum_{i \in \text{batch}} \left(h(x^{(i)}) - y^{(i)}\right) x^{(i)}",
            f"b is at most {min(trial['size'], r.m):,}. A mean of b slopes is steadier, so it gets √b times the "
            "stochastic α, up to batch descent's. That is half the largest α at which batch descent is stable.",
        ),
        Formula(
            "Decay",
            rf"\alpha_t = \frac{{{tex(alpha)}}}{{1 + {tex(d)} \, t}}{c}",
            f"t counts the examples seen. After {last:,} of them, α is {number(alpha / (1 + d * last))}.",
        ),
        Formula(
            "The averaged cost",
            rf"\frac{{1}}{{{window}}} \sum \tfrac{{1}}{{2}} \left(h(x^{{(i)}}) - y^{{(i)}}\right)^2 = "
            + tex(r.means[-1]),
            f"The sum is over the last full window of {count(window, 'example')}, each measured just before θ learns "
            f"from it. That is free, where J itself needs a whole pass. The lowest J is {number(r.bowl.lowest)}.",
        ),
    ]


def table(trial: Trial[Race]) -> pd.DataFrame:
    r = trial.result
    return pd.concat(
        pd.DataFrame({"descent": LOOKS[key].name, "examples seen": each.seen, "J": r.bowl.height(each.theta)}).join(
            pd.DataFrame(each.theta).add_prefix("θ")
        )
        for key, each in r.walks.items()
    )


def judge_pass(trial: Trial[Race]) -> Verdict:
    r, t = trial.result, trial.result.arrival("stochastic")
    gaps = r.gaps["stochastic"][-r.m :]
    if t is None or t > r.m:
        return Verdict("Still far from the minimum", f"Coming within {percent(NEAR)} takes {reached(r, 'stochastic')}.")
    return Verdict(
        "Near it, and wandering" if gaps.max() > 0.01 else "At rest on it",
        f"It is within {percent(NEAR)} after {reached(r, 'stochastic')}. In its last pass J moves between "
        f"{percent(gaps.min())} and {percent(gaps.max())} above the lowest.",
    )


def judge_decay(trial: Trial[Race]) -> Verdict:
    decayed, fixed = trial.result.late_gap(), trial.but(decay=0).result.late_gap()
    answer = "It settles closer" if decayed < fixed / 2 else "It stops short" if decayed > 2 * fixed else "No change"
    return Verdict(
        answer, f"In the last pass J is {percent(decayed)} above the lowest. With α fixed, {percent(fixed)}."
    )


def judge_window(trial: Trial[Race]) -> Verdict:
    r, costs = trial.result, trial.result.walks["stochastic"].cost
    late = costs[len(costs) // 4 :]
    wide, narrow = (float(averaged(late, window).std()) for window in (trial["window"], 20))
    return Verdict(
        "Smoother, with fewer points" if wide < narrow / 2 else "Just as jagged",
        f"After the first quarter its standard deviation is {number(wide, 2)}, against {number(narrow, 2)} with a "
        f"window of 20. It has {count(len(r.means), 'point')}.",
    )


LESSON = TwoPartLesson(
    title="Stochastic gradient descent",
    question="Why read every example before taking one step?",
    intro="Batch descent takes one step for each pass through the data. Stochastic descent takes a rough one after "
    "every example, and mini-batch descent after every few. Press play.",
    source=Tables((AREA, BEDROOMS), fewest=2, most=8, rows=1000, max_rows=3_000, draws=False),
    controls=[
        Choice("race", "Race by", "examples", {"examples": "Examples seen", "seconds": "Seconds"}),
        Slider("alpha", "Stochastic α", 0.02, log_steps(0.0001, 1)),
        Slider("decay", "Decay of α", 0.0, [0.0, *log_steps(0.001, 1, [1, 3])]),
        Slider("size", "Mini-batch size, b", 20, [5, 10, 20, 50, 100, 200]),
        Slider("window", "Average the cost over", 50, [10, 20, 50, 100, 200, 500, 1000]),
        Choice("order", "Order", "shuffled", {"shuffled": "Shuffled", "file": "As given", "sorted": "Sorted"}),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="After one pass, batch descent has taken one step. Where is stochastic descent?",
            answers=["Still far from the minimum", "Near it, and wandering", "At rest on it"],
            settings={},
            judge=judge_pass,
            expected="Near it, and wandering",
            why="Far from the minimum, most examples agree on the way down. Near it they disagree, and each still "
            "gets its own push.",
            flipped_by={"alpha": 0.0001},
        ),
        Experiment(
            question="Let α shrink as the examples go by. What happens to the wandering?",
            answers=["It settles closer", "No change", "It stops short"],
            settings={"decay": 0.003},
            judge=judge_decay,
            expected="It settles closer",
            why="Smaller pushes mean less wandering. But if α shrinks too fast, θ stalls on the way: try a decay of 1.",
            flipped_by={"decay": 1.0},
        ),
        Experiment(
            question="Average the cost over 500 examples at a time. What does its plot look like?",
            answers=["Just as jagged", "Smoother, with fewer points"],
            settings={"window": 500},
            judge=judge_window,
            expected="Smoother, with fewer points",
            why="Easy and hard examples cancel out, but the news comes later. The window changes only the plot: "
            "θ takes the same path.",
            flipped_by={"window": 20},
        ),
    ],
    maths=maths,
    slip="Fewer examples does not always mean fewer seconds. One vectorised step on a thousand examples takes only "
    "a few times as long as a step on one, which is why mini-batches are the usual choice.",
    code=lambda _: [stochastic_descent, deal, decaying, squared_cost, averaged, walk],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
