"""Lesson 5.1: one set to fit on, one to choose with, and one to report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts.selection import averages_panel, choice_panel, split_panel
from dashboard.intake.datasets import AREA
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Slider, Sweep, Trial, Verdict
from dashboard.sources.held_out import HeldOut
from dashboard.sources.tables import CURVED, Tables
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, percent, plus, tex
from dashboard.widgets.listed_choice import Listed
from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import squared_error
from mlalgos.paths import along_degree
from mlalgos.refits import Polynomials, chance_margin, draws, fit_polynomials, visible_error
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

    rows: dict[str, NDArray[np.intp]]  # of each part, for the FILMED splits only
    fits: Polynomials
    errors: dict[str, Matrix]  # a column for each degree
    chosen: NDArray[np.intp]  # the degree, less 1
    of_chosen: dict[str, Vector]  # its error on each part, and on any new data


def run(data: pd.DataFrame, choose: str, highest: int, play: str) -> Repeats:
    x, y, held_out = data.to_numpy().T
    m, shares, every = int(np.sum(held_out == 0)), SHARES[choose], np.arange(REPEATS)
    parts = dict(zip(shares, split(m, list(shares.values())), strict=True))
    samples = draws(len(x), REPEATS, min(len(x), m + MOST_NEW))  # m rows to split, and then rows to stand for new data
    samples[0] = np.arange(samples.shape[1])
    rows = {name: samples[:, part] for name, part in parts.items()}
    fits = fit_polynomials(x[rows["training"]], y[rows["training"]], highest)
    J = {name: visible_error(y[part][:, None], fits.predict(x[part])) for name, part in rows.items()}
    chosen = J[choose].argmin(axis=1)
    of_chosen = {name: J[name][every, chosen] for name in J}
    if (new := samples[:, m:]).size:
        of_chosen["new data"] = visible_error(y[new], fits.pick(every, chosen).predict(x[new])[:, 0])
    return Repeats({name: part[FILMED] for name, part in rows.items()}, fits, J, chosen, of_chosen)


def numbers(r: Repeats) -> dict[str, float]:
    first = {f"{part} error on the first split": J[0] for part, J in r.of_chosen.items()}
    means = {f"mean {part} error": J.mean() for part, J in reversed(r.of_chosen.items())}
    return {**means, "degree chosen on the first split": r.chosen[0] + 1, **first}


def scene(trial: Trial[Repeats]) -> Scene:
    r, choose, examples = trial.result, trial["choose"], trial.data.table.to_numpy()[:, :2]
    if trial["play"] == "degrees":
        film = Film("Degree", list(range(1, trial["highest"] + 1)), sweeps="degree")
        splits, shown, drawn = np.zeros(trial["highest"], int), np.arange(trial["highest"]), 1
        counted, title = np.array([REPEATS]), f"On average, over {REPEATS} splits"
    else:
        film = Film("Split", FILMED + 1, seconds=10)
        splits, shown, drawn = FILMED, r.chosen[FILMED], len(FILMED)
        counted, title = FILMED + 1, "On average, so far"
    sets = {name: examples[rows[:drawn]] for name, rows in r.rows.items()}
    shares = ":".join(f"{100 * share:.0f}" for share in SHARES[choose].values())
    errors = {part: r.errors[part][splits] for part in ("training", choose)}
    top = 1.5 * float(np.median(r.errors["test"][:, 0])) or 1.0
    means = {part: J.cumsum()[counted - 1] / counted for part, J in r.of_chosen.items()}
    return Scene(
        [
            split_panel(trial.data.training, f"Split {shares}, and the fit", sets, r.fits.pick(splits, shown)),
            choice_panel(errors, shown + 1, r.chosen[splits] + 1, r.of_chosen["test"][splits], top),
            averages_panel(title, means, {choose: ", used to choose"}),
        ],
        outcome(r, choose),
        tone="good" if choose == "cross-validation" else "warn",
        working=Each([working(r, choose, k, d) for k, d in zip(splits, shown, strict=True)]),
        film=film,
        note="Each split is of a new sample; “new data” lie outside it." * ("new data" in means),
    )


def working(r: Repeats, choose: str, k: int, d: int) -> str:
    seen = (f"{number(r.errors[part][k, d], 3)} ({part})" for part in dict.fromkeys(["training", choose]))
    return (
        f"Split {k + 1} has {' + '.join(str(rows.shape[1]) for rows in r.rows.values())} examples.\n"
        f"Degree {d + 1}: J = {', '.join(seen)}\n"
        f"The lowest {choose} J is {number(r.of_chosen[choose][k], 3)}, at degree {r.chosen[k] + 1}."
        + f"\nThat degree's test J is {number(r.of_chosen['test'][k], 3)}."
        * (choose != "test")
    )


def compared(r: Repeats, part: str) -> tuple[str, float]:
    """How a part's error for the chosen degree stands against the truth, on average, and by what share."""
    truth = r.of_chosen["new data" if "new data" in r.of_chosen else "test"]
    gaps = r.of_chosen[part] - truth
    if abs(gaps.mean()) <= chance_margin(gaps) or not truth.any():
        return "About right", 0.0
    return "Too low" if gaps.mean() < 0 else "Too high", abs(gaps.mean()) / truth.mean()


def outcome(r: Repeats, choose: str) -> str:
    mean = {part: number(J.mean(), 3) for part, J in r.of_chosen.items()}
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
            rf"J_{{test}}({r.chosen[0] + 1}) = {tex(r.of_chosen['test'][0])}",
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
    if "new data" not in r.of_chosen:
        return Verdict("About right", "No rows are left over, so the test set is all there is to go by.")
    test, new = r.of_chosen["test"], r.of_chosen["new data"]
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
    code=lambda _: [split, fit_polynomials, squared_error, along_degree],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
