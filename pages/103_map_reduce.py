"""Lesson 10.3: a gradient is a sum, so it can be shared out."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.timeline import shares_panel, speed_panel, timeline_panel
from dashboard.intake.datasets import AGE, AREA, BEDROOMS
from dashboard.lesson import Choice, Experiment, Formula, Slider, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.workers import TablesWithWorkers
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, plus, tex, tex_matrix
from mlalgos import LinearRegression, Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.map_reduce import Round, Sharded, combine, mean_of_means, partial_sums, projected_seconds
from mlalgos.optimizers import gradient_descent
from mlalgos.progress import Progress, quietly
from mlalgos.shards import cut, repeated
from mlalgos.workers import Workers, threads

STEPS, MOST_WORKERS, MOST_NUMBERS = 4, 4, 2_000_000
MACHINES = np.arange(1, 65)


@dataclass
class Bench:
    """The table and the workers, timed once for each amount of work."""

    X: Matrix
    y: Vector
    copies: int
    hire: Callable[[], AbstractContextManager[Workers]]
    quickest: dict[int, float]  # seconds for a gradient, by the number of workers
    work: float  # seconds of summing in one gradient
    message: float  # seconds to ask a worker for next to nothing


@dataclass
class Job:
    theta: Matrix  # before each step, and after the last
    alone: LinearRegression  # the same descent on one machine
    sizes: tuple[int, ...]
    rounds: list[Round]
    bench: Bench
    on_dask: bool

    @property
    def difference(self) -> float:
        """Between the two θ, as a share of the largest θⱼ."""
        return float(np.abs(self.theta[-1] - self.alone.theta_).max() / (np.abs(self.alone.theta_).max() or 1))

    @property
    def projected(self) -> Vector:
        seconds = projected_seconds(self.bench.work, self.bench.message, MACHINES)
        return seconds[0] / seconds


def split(X: Matrix, y: Vector, copies: int, weights: list[int]) -> list[partial[tuple[Matrix, Vector]]]:
    """Each worker is sent its rows once, and makes the copies itself."""
    return [partial(repeated, X[rows], y[rows], copies) for rows in cut(len(y), weights)]


def prepare(data: pd.DataFrame, copies: int, report: Progress = quietly) -> Bench:
    X, y = Scaler().fit_transform(data.to_numpy()[:, :-1]), data.to_numpy()[:, -1]
    copies, hire = min(copies, MOST_NUMBERS // data.size), data.attrs.get("hire", partial(threads, MOST_WORKERS))

    def quickest_of(tries: int, parts: list[partial[tuple[Matrix, Vector]]]) -> list[Round]:
        report((len(parts) - 1) / MOST_WORKERS, "Timing the workers")
        with hire() as crew, Sharded(parts, crew) as held:
            for _ in range(tries):
                held.sums(np.zeros(X.shape[1] + 1))
        return sorted(held.rounds, key=lambda each: each.seconds)

    message = quickest_of(12, split(X[:1], y[:1], 1, [1]))[0].seconds
    tried = [quickest_of(8, split(X, y, copies, [1] * k)) for k in range(1, min(MOST_WORKERS, len(y)) + 1)]
    real = [best for best, *_ in tried if len({shift.worker for shift in best.shifts}) == len(best.shifts)]
    quickest = {len(each.shifts): each.seconds for each in real}
    return Bench(X, y, copies, hire, quickest, min(each.shifts[0].seconds for each in tried[0]), message)


def run(bench: Bench, workers: int, shards: str, reduce: str) -> Job:
    alone = LinearRegression(solver="gd", n_steps=STEPS, tol=0).fit(bench.X, bench.y)
    parts = split(bench.X, bench.y, bench.copies, [1 if shards == "equal" else 2**k for k in range(workers)])
    with bench.hire() as crew, Sharded(parts, crew) as held:

        def objective(theta: Vector) -> tuple[float, Vector]:
            return (combine if reduce == "sums" else mean_of_means)(held.sums(theta), theta)

        steps = list(islice(gradient_descent(objective, np.zeros_like(alone.theta_), alone.learning_rate_), STEPS + 1))
    theta = np.array([step.theta for step in steps])
    return Job(theta, alone, held.sizes, list(held.rounds)[:STEPS], bench, not isinstance(crew, list))


def numbers(r: Job) -> dict[str, float]:
    theta = {f"θ{j}": value for j, value in enumerate(r.theta[-1])}
    return {**theta, "m": sum(r.sizes), **{f"θ{j} on one machine": value for j, value in enumerate(r.alone.theta_)}}


def scene(trial: Trial[Job]) -> Scene:
    r, k, times = trial.result, len(trial.result.sizes), trial.result.bench.quickest
    same, measured = r.difference < 1e-10, {k: times[1] / seconds for k, seconds in times.items()}
    fastest = max(measured, key=measured.__getitem__)
    speed = (
        f"Here {fastest} workers were quickest, at {number(measured[fastest], 2)} times the speed of one."
        if measured[fastest] > 1.05
        else "Here more workers were no quicker: the sums are too small, or the cores were busy."
    )
    agreement = (
        f"With {count(k, 'shard')}, θ is the same as on one machine, to at least 10 digits."
        if same
        else f"θ differs from one machine's by {number(100 * r.difference, 2)}%: small shards count too much. Add sums."
    )
    where = (
        "on the host's Dask cluster" if r.on_dask else f"threads on this server's {count(os.cpu_count() or 1, 'core')}"
    )
    return Scene(
        [shares_panel(r.sizes), timeline_panel(r.rounds), speed_panel(MACHINES, r.projected, measured)],
        f"{agreement} {speed}",
        tone="good" if same else "warn",
        working=Each([arithmetic(trial, t) for t in range(STEPS)]),
        film=Film("Step", np.arange(1, STEPS + 1)),
        note=f"The workers are {where}. The dashed curve is a projection to one machine each. The table is scaled, "
        f"and used {count(sum(r.sizes) // len(trial.data.table), 'time')}.",
    )


def arithmetic(trial: Trial[Job], t: int) -> str:
    r, parts = trial.result, trial.result.rounds[t].parts
    summed = trial["reduce"] == "sums"
    first, *others = values = [part.gradient[1] / (1 if summed else part.m) for part in parts]
    divisor = sum(r.sizes) if summed else len(parts)
    return (
        f"Map, for θ₁: {number(first, 3)} {' '.join(plus(value, 3) for value in others)}\n"
        f"Reduce: {number(sum(values), 3)} ÷ {divisor:,} = {number(sum(values) / divisor)}\n"
        f"θ₁ := {number(r.theta[t, 1])} − {number(r.alone.learning_rate_)} × ({number(sum(values) / divisor)}) = "
        f"{number(r.theta[t + 1, 1])}"
    )


def maths(trial: Trial[Job]) -> list[Formula]:
    r, parts = trial.result, trial.result.rounds[0].parts
    best, work, message = int(MACHINES[r.projected.argmax()]), 1000 * r.bench.work, 1000 * r.bench.message
    averaging = Formula(
        "What this run does instead: it averages the means",
        rf"\frac{{1}}{{{len(parts)}}} \sum_k \frac{{\text{{temp}}^{{(k)}}}}{{m_k}} = "
        + tex_matrix(mean_of_means(parts, r.theta[0])[1]),
        "Shard k has mₖ examples. This is sure to be ∇J only if they are all the same size.",
    )
    return [
        Formula(
            "Map: each worker sums its own shard",
            r"\text{temp}^{(k)} = \sum_{i \in \text{shard } k} \left(h(x^{(i)}) - y^{(i)}\right) x^{(i)} = "
            + r",\;".join(tex_matrix(part.gradient) for part in parts),
            "These are the first step's, at θ = 0. x holds 1 and the scaled features. Only θ and these sums travel: "
            "the examples stay with their worker.",
        ),
        Formula(
            "Reduce: add them up, then divide once",
            rf"\nabla J = \frac{{1}}{{m}} \sum_k \text{{temp}}^{{(k)}} = {tex_matrix(combine(parts, r.theta[0])[1])}",
            f"m = {sum(r.sizes):,}. This is exactly batch descent's gradient, so any optimiser can use it. A λ term "
            "would be added here, once. Repeating the table adds work, and changes neither J nor θ.",
        ),
        *[averaging] * (trial["reduce"] == "means"),
        Formula(
            "The projection",
            rf"T(k) = \frac{{W}}{{k}} + k\,c = \frac{{{tex(work, 2)}}}{{k}} + {tex(message, 2)}\,k "
            r"\;\text{ms}",
            "W is the summing in one gradient and c is one message and its reply, both measured here. It supposes "
            f"k machines like this one. The speed-up is T(1) / T(k), and up to 64 it is greatest at k = {best}. The "
            "ideal has no messages, and the measured dots use equal shards.",
        ),
    ]


def table(trial: Trial[Job]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "step": t,
            "shard": k,
            "examples": part.m,
            "began (ms)": 1000 * shift.began,
            "took (ms)": 1000 * shift.seconds,
            **{f"sum for θ{j}": value for j, value in enumerate(part.gradient)},
        }
        for t, each in enumerate(trial.result.rounds, 1)
        for k, (part, shift) in enumerate(zip(each.parts, each.shifts, strict=True), 1)
    )


def judge_theta(trial: Trial[Job]) -> Verdict:
    r = trial.result
    return Verdict(
        "The same θ" if r.difference < 1e-10 else "A different θ",
        f"θ₁ is {number(r.theta[-1, 1], 11)} from the shards, and {number(r.alone.theta_[1], 11)} on one machine.",
    )


def judge_machines(trial: Trial[Job]) -> Verdict:
    r = trial.result
    best, work, message = int(MACHINES[r.projected.argmax()]), 1000 * r.bench.work, 1000 * r.bench.message
    return Verdict(
        "One" if best == 1 else "All 64" if best == MACHINES[-1] else "Some, but not all",
        f"The sums take {number(work, 2)} ms and a message {number(message, 2)} ms. Projected from "
        f"those, the best is {count(best, 'machine')}. The speed-up with 64 is {number(r.projected[-1], 2)}.",
    )


LESSON = SlowLesson(
    title="Map-reduce",
    question="Can several machines share one step of descent?",
    intro="The gradient is a sum. Each worker adds up its own shard of the examples (map), and one machine adds "
    "their answers (reduce). These workers are real, and so are the times.",
    source=TablesWithWorkers((AREA, BEDROOMS, AGE), fewest=2, most=8, rows=1000, max_rows=5_000, draws=False),
    controls=[
        Slider("workers", "Workers, with a shard each", 4, range(1, MOST_WORKERS + 1)),
        Slider("copies", "Copies of the table", 500, [1, 10, 50, 200, 500], help="More copies make more work."),
        Choice("shards", "Shards", "equal", {"equal": "Equal", "unequal": "Unequal"}),
        Choice("reduce", "Reduce by", "sums", {"sums": "Adding sums", "means": "Averaging means"}),
    ],
    prepare=prepare,
    quick=lambda s: s["copies"] <= 50,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Give one worker eight times as many examples as another. What θ comes out, beside one machine's?",
            answers=["The same θ", "A different θ"],
            settings={"shards": "unequal"},
            judge=judge_theta,
            expected="The same θ",
            why="A sum is the same however it is split. Only the time suffers: every step waits for the largest shard.",
            flipped_by={"reduce": "means"},
        ),
        Experiment(
            question="You may use up to 64 machines for these sums. How many give the quickest step?",
            answers=["One", "Some, but not all", "All 64"],
            settings={},
            judge=judge_machines,
            expected="Some, but not all",
            why="Each new machine saves less than the last, but costs another message. With one copy of the table, "
            "even a second is not worth it.",
            flipped_by={"copies": 1},
        ),
        Experiment(
            question="The shards are unequal. Each worker sends its mean gradient, and those are averaged. What now?",
            answers=["The same θ", "A different θ"],
            settings={"shards": "unequal", "reduce": "means", "copies": 10},
            judge=judge_theta,
            expected="A different θ",
            why="An example in the smallest shard now counts eight times as much as one in the largest.",
            flipped_by={"shards": "equal"},
        ),
    ],
    maths=maths,
    slip="Map-reduce does not train a model on each machine and average them. There is one θ, and it takes the very "
    "steps that batch descent would.",
    code=lambda t: [partial_sums, combine, *[mean_of_means] * (t["reduce"] == "means"), Sharded.sums, gradient_descent],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
