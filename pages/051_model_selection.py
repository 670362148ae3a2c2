"""Lesson 5.1: one set to fit on, one to choose with, and one to report."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts import diagnostics as charts
from dashboard.charts import label, line, palette
from dashboard.charts.regression import data_limits
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Sweep, Trial, Verdict
from dashboard.sources.held_out import HeldOut
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Panel, Scene
from dashboard.text import exact_cost, number, percent, plus, tex
from dashboard.widgets.listed_choice import Listed
from mlalgos.arrays import Matrix, Vector
from mlalgos.paths import along_degree
from mlalgos.refits import Polynomials, chance_margin, draws, errors, fit_polynomials
from mlalgos.splits import split

REPEATS, MOST_NEW = 200, 200
FILMED = np.unique(np.geomspace(1, REPEATS, 40).round().astype(int)) - 1
SHARES = {
    "training": {"training": 0.7, "test": 0.3},
    "test": {"training": 0.7, "test": 0.3},
    "cross-validation": {"training": 0.6, "cross-validation": 0.2, "test": 0.2},
}


@dataclass
class Repeats:
    """Everything has a row for each split. The first is the sample on the page."""

    rows: dict[str, NDArray[np.int32]]  # of each part
    fits: Polynomials
    errors: dict[str, Matrix]  # a column for each degree
    chosen: NDArray[np.intp]  # the degree, less 1

    def of_chosen(self, part: str) -> Vector:
        return self.errors[part][np.arange(REPEATS), self.chosen]


def run(data: pd.DataFrame, choose: str, highest: int, play: str) -> Repeats:
    x, y, held_out = data.to_numpy().T
    m, shares = int(np.sum(held_out == 0)), SHARES[choose]
    parts = dict(zip(shares, split(m, list(shares.values())), strict=True))
    samples = draws(len(x), REPEATS, min(len(x), m + MOST_NEW))  # m rows to split, and then rows to stand for new data
    samples[0] = np.arange(samples.shape[1])
    rows = {name: samples[:, part].astype(np.int32) for name, part in parts.items()}
    fits = fit_polynomials(x[rows["training"]], y[rows["training"]], highest)
    scored = rows | ({"new data": samples[:, m:]} if len(x) > m else {})
    J = {name: errors(fits.predict(x[part]), y[part][:, None]) for name, part in scored.items()}
    return Repeats(rows, fits, J, J[choose].argmin(axis=1))


def numbers(r: Repeats) -> dict[str, float]:
    first = {f"{part} error on the first split": r.of_chosen(part)[0] for part in r.errors}
    means = {f"mean {part} error": r.of_chosen(part).mean() for part in reversed(r.errors)}
    return {**means, "degree chosen on the first split": r.chosen[0] + 1, **first}


def scene(trial: Trial[Repeats]) -> Scene:
    r, by_degree, degrees = trial.result, trial["play"] == "degrees", list(range(1, trial["highest"] + 1))
    frames = [(0, d - 1) for d in degrees] if by_degree else [(k, r.chosen[k]) for k in FILMED]
    counted = [REPEATS - 1] if by_degree else FILMED
    means = {part: (r.of_chosen(part).cumsum() / np.arange(1, REPEATS + 1))[counted] for part in r.errors}
    title = f"On average, over {REPEATS} splits" if by_degree else "On average, so far"
    return Scene(
        [
            fit_panel(trial, frames),
            choice_panel(trial, frames),
            charts.averages_panel(title, means, {trial["choose"]: ", used to choose"}),
        ],
        outcome(trial),
        tone="good" if trial["choose"] == "cross-validation" else "warn",
        working=Each([working(trial, k, d) for k, d in frames]),
        film=Film("Degree", degrees, sweeps="degree") if by_degree else Film("Split", FILMED + 1, seconds=10),
        note="Each later split starts from a new sample, and “new data” are rows outside it."
        if "new data" in r.errors
        else "",
    )


def fit_panel(trial: Trial[Repeats], frames: list[tuple[int, int]]) -> Panel:
    r, data, by_degree = trial.result, trial.data.training, trial["play"] == "degrees"
    (x, y, _), grid = trial.data.table.to_numpy().T, np.linspace(*data_limits(data)[0], 100)
    curves, shown = r.fits.predict(grid)[tuple(np.transpose(frames))], [0] if by_degree else FILMED
    parts = [charts.part_dots(name, Each(x[rows[shown]]), Each(y[rows[shown]])) for name, rows in r.rows.items()]
    title = f"Split {':'.join(f'{100 * share:.0f}' for share in SHARES[trial['choose']].values())}, and the fit"
    panel = charts.backdrop(data, title, [*parts, line(grid, Each(curves), palette.INK)], width=1.35)
    return panel if by_degree else replace(panel, traces=panel.traces[1:], points=())


def choice_panel(trial: Trial[Repeats], frames: list[tuple[int, int]]) -> Panel:
    """The test error is drawn only for the chosen degree, unless it is what chooses."""
    r, choose, degrees = trial.result, trial["choose"], list(range(1, trial["highest"] + 1))
    splits, shown = np.transpose(frames)
    top, traces = 1.5 * float(np.median(r.errors["test"][:, 0])) or 1.0, []
    for part in dict.fromkeys(["training", choose]):
        colour, symbol, dash = charts.PARTS[part]
        traces.append(charts.error_line(degrees, r.errors[part][splits], top, colour, part, dash))
        traces.append(charts.moving_dot(shown + 1, r.errors[part][splits, shown], top, colour, symbol))
    chosen = r.chosen[splits, None] + 1
    if choose != "test":
        test = r.of_chosen("test")[splits]
        traces.append(charts.moving_dot(chosen[:, 0].tolist(), test, top, palette.TEST, "diamond"))
    rule = line(Each(np.repeat(chosen, 2, axis=1)), [0, 0.92 * top], palette.BEST, width=1.5, dash="dot")
    side = Each(["top left" if d > 0.8 * degrees[-1] else "top right" if d == 1 else "top center" for (d,) in chosen])
    name = label(Each(chosen), [0.92 * top], ["chosen"], palette.BEST) | {"textposition": side}
    across = charts.setting_axis("Degree d", degrees, log=False)
    return replace(charts.errors_panel("Choosing the degree", across, [rule, name, *traces], top), width=1.1)


def shown_error(trial: Trial[Repeats], J: float) -> str:
    return number(exact_cost(J, trial.data.table["y"].to_numpy()), 3)


def working(trial: Trial[Repeats], k: int, d: int) -> str:
    r, choose, best = trial.result, trial["choose"], trial.result.chosen[k]
    seen = (f"{shown_error(trial, r.errors[part][k, d])} ({part})" for part in dict.fromkeys(["training", choose]))
    return (
        f"Split {k + 1} has {' + '.join(str(rows.shape[1]) for rows in r.rows.values())} examples.\n"
        f"Degree {d + 1}: J = {', '.join(seen)}\n"
        f"The lowest {choose} J is {shown_error(trial, r.errors[choose][k, best])}, at degree {best + 1}."
        + f"\nThat degree's test J is {shown_error(trial, r.errors['test'][k, best])}."
        * (choose != "test")
    )


def compared(r: Repeats, part: str) -> tuple[str, float]:
    """How a part's error for the chosen degree stands against the truth, on average, and by what share."""
    truth = r.of_chosen("new data" if "new data" in r.errors else "test")
    gaps = r.of_chosen(part) - truth
    if abs(gaps.mean()) <= max(chance_margin(gaps), 1e-9 * r.errors["training"][:, 0].mean()) or not truth.any():
        return "About right", 0.0
    return "Too low" if gaps.mean() < 0 else "Too high", abs(gaps.mean()) / truth.mean()


def outcome(trial: Trial[Repeats]) -> str:
    r, choose = trial.result, trial["choose"]
    mean = {part: shown_error(trial, r.of_chosen(part).mean()) for part in r.errors}
    start, (verdict, share) = f"Over {REPEATS} splits the {choose} error that chose the degree", compared(r, choose)
    if "new data" not in mean:
        rest = f", and the test error {mean['test']}" * (choose != "test")
        return f"{start} averages {mean[choose]}{rest}. No rows are left over to check that against."
    truth = f"{percent(share)} {'below' if verdict == 'Too low' else 'above'}" if share else "within chance of"
    text = f"{start} averages {mean[choose]}, {truth} the {mean['new data']} that new data give."
    if choose == "test":
        return text + " A test set that chooses is no longer a test." * (verdict == "Too low")
    fair = "a fair estimate" if compared(r, "test")[0] == "About right" else "further off than chance usually puts it"
    return f"{text} The untouched test set says {mean['test']}: {fair}."


def maths(trial: Trial[Repeats]) -> list[Formula]:
    r, choose, data = trial.result, trial["choose"], trial.data.training
    d = min(trial["degree"], trial["highest"]) if trial["play"] == "degrees" else r.chosen[0] + 1
    short, fits = {"training": "train", "cross-validation": "cv", "test": "test"}[choose], r.fits
    terms = "".join(
        f" {'-' if t < 0 else '+'} {tex(abs(t))} x^{{{j}}}" for j, t in enumerate(fits.theta[0, d - 1, 1 : d + 1], 1)
    )
    m, J = r.rows[choose].shape[1], r.errors[choose][0]
    return [
        Formula(
            "1. Fit each degree on the training set",
            rf"h_{{{d}}}(x) = {tex(fits.theta[0, d - 1, 0])}{terms.replace('^{1}', '')}",
            f"This is degree {d} on the first split. x is ({data.features[0]} {plus(-fits.middle[0, 0])}) ÷ "
            f"{number(fits.reach[0, 0])}, so that the training set runs from −1 to 1. h is held between "
            f"{number(fits.lowest[0, 0])} and {number(fits.highest[0, 0])}, half of y's range beyond the training "
            "set's, or one wild guess would swamp every average.",
        ),
        Formula(
            f"2. Measure each on the {choose} set",
            rf"J_{{{short}}}({d}) = \frac{{1}}{{2m_{{{short}}}}} \sum_i \left(h_{{{d}}}(x^{{(i)}}) - y^{{(i)}}\right)^2"
            rf" = \frac{{{tex(2 * m * J[d - 1])}}}{{2 \cdot {m}}} = {tex(J[d - 1])}",
            f"The sum is over that set's {m} examples. The CSV under “Take it away” lists them.",
        ),
        Formula(
            "3. Keep the lowest, and report its test error",
            rf"\min({', '.join(tex(each, 3) for each in J)}) = J_{{{short}}}({r.chosen[0] + 1}), \qquad "
            rf"J_{{test}}({r.chosen[0] + 1}) = {tex(r.of_chosen('test')[0])}",
            "The lowest of several noisy numbers is partly the best and partly the luckiest. The luck does not last.",
        ),
    ]


def table(trial: Trial[Repeats]) -> pd.DataFrame:
    r, examples = trial.result, trial.data.training.table
    h, part = r.fits.predict(examples.to_numpy()[:, 0])[0], np.empty(len(examples), object)
    for name, rows in r.rows.items():
        part[rows[0]] = name
    fits = pd.DataFrame({"set": part, **{f"h, degree {d}": row for d, row in enumerate(h, 1)}}, examples.index)
    return pd.concat([examples, fits], axis=1)


def judge_winner(trial: Trial[Repeats]) -> Verdict:
    wins = np.bincount(trial.result.chosen, minlength=trial["highest"])
    answer = "The highest" if wins[-1] > REPEATS / 2 else "The lowest" if wins[0] > REPEATS / 2 else "It varies"
    return Verdict(answer, f"Degree {wins.argmax() + 1} is chosen most, on {wins.max()} of the {REPEATS} splits.")


def judge_test(trial: Trial[Repeats]) -> Verdict:
    r = trial.result
    if "new data" not in r.errors:
        return Verdict("About right", "No rows are left over, so the test set is all there is to go by.")
    test, new = r.of_chosen("test"), r.of_chosen("new data")
    return Verdict(
        compared(r, "test")[0],
        f"It averages {number(test.mean(), 3)}, and new data give {number(new.mean(), 3)}. Chance alone could part "
        f"them by {number(chance_margin(test - new), 2)}.",
    )


LESSON = Lesson(
    title="Model selection",
    question="Which error can you believe?",
    intro="Fit every degree on one part of the data, and pick the best on a second. That winner was partly lucky, so "
    "keep a third part untouched to tell you how good it really is.",
    source=HeldOut(Tables((AREA,), CURVED, rows=50, max_rows=200), spare=1_000),
    controls=[
        Listed(
            "choose",
            "Choose the degree on",
            "cross-validation",
            {part: f"The {part} set" for part in SHARES},
            ["Split 70:30", "Split 70:30", "Split 60:20:20"],
        ),
        Slider("highest", "Try degrees from 1 to", 10, range(1, 11)),
        Choice("play", "Play through", "degrees", {"degrees": "The degrees", "splits": "The splits"}),
        Sweep("degree", "Degree", 3, range(1, 11)),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Choose the degree with the lowest training error. Which degree wins?",
            answers=["The lowest", "The highest", "It varies"],
            settings={"choose": "training", "degree": 10},
            judge=judge_winner,
            expected="The highest",
            why="A higher degree can do all that a lower one can, so its training error is never worse. Look at what "
            "it does on new data.",
            flipped_by={"choose": "cross-validation"},
        ),
        Experiment(
            question="Split 70:30, choose the degree with the lowest test error, and report that error. On average, "
            "how does it compare with the error on new data?",
            answers=["Too low", "About right", "Too high"],
            settings={"choose": "test"},
            judge=judge_test,
            expected="Too low",
            why="The degree is one more parameter, and it was fitted to the test set. With only one degree to try "
            "there would be no luck to pick.",
            flipped_by={"highest": 1},
        ),
        Experiment(
            question="Now split 60:20:20, and choose on the cross-validation set. On average, how does the test error "
            "compare with the error on new data?",
            answers=["Too low", "About right", "Too high"],
            settings={"play": "splits"},
            judge=judge_test,
            expected="About right",
            why="The test set had no say, so it is just a small sample of new data. Press play: on any one split it "
            "can be far out, but it does not lean either way.",
            flipped_by={"choose": "test"},
        ),
    ],
    maths=maths,
    slip="Do not choose the degree, λ or anything else on the test set. Choose on the cross-validation set, and look "
    "at the test set once, at the end.",
    code=lambda _: [split, fit_polynomials, errors, along_degree],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
