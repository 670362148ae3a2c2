"""Lesson 5.4: when one class is rare, accuracy flatters. Precision, recall and F₁ do not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.marks import axis
from dashboard.charts.thresholds import MOST_DOTS, measures_panel, outcomes_panel, score_panel, trade_off_panel
from dashboard.lesson import Choice, Experiment, Formula, Slider, Sweep, Trial, Verdict, log_steps
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import TwoPartLesson
from dashboard.sources.classes import Rare
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, tex
from mlalgos import LogisticRegression, Scaler
from mlalgos.arrays import Vector
from mlalgos.confusion import Outcomes, ThresholdCurve, log_odds, outcomes, sweep, threshold_curve
from mlalgos.logistic import sigmoid
from mlalgos.splits import stratified_split

ENDS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.03]
THRESHOLDS = [0.0, *ENDS, *(k / 20 for k in range(1, 20)), *(round(1 - t, 3) for t in ENDS[::-1]), 1.0]


@dataclass
class Scores:
    z: Vector  # θᵀx on the cross-validation set
    y: Vector
    curve: ThresholdCurve
    chosen: float  # the threshold on h with the highest F₁
    test: Outcomes  # at that threshold

    def at(self, threshold: float | Vector) -> Outcomes:
        """h ≥ threshold is tested on θᵀx, because h itself can round to 1."""
        return self.curve.at(log_odds(threshold))


def prepare(data: pd.DataFrame, lam: float, seed: int) -> Scores:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    train, cv, test = stratified_split(y, (0.6, 0.2, 0.2), seed)
    scaled = Scaler().fit(X[train]).transform(X)
    z = LogisticRegression(lam=lam).fit(scaled[train], y[train]).decision_function(scaled)
    curve = threshold_curve(y[cv], z[cv])
    cut = curve.thresholds[curve.best]
    return Scores(z[cv], y[cv], curve, float(sigmoid(cut)), outcomes(y[test], z[test] >= cut))


def run(scores: Scores, plot: str) -> Scores:
    return scores


def numbers(r: Scores) -> dict[str, float]:
    half = r.at(0.5)
    return {
        "precision (threshold 0.5)": half.precision,
        "recall (0.5)": half.recall,
        "F₁ (0.5)": half.f1,
        "accuracy (0.5)": half.accuracy,
        "best threshold": r.chosen,
        "F₁ there": r.curve.outcomes.f1.max(),
        "F₁ there on the test set": r.test.f1,
    }


def scene(trial: Trial[Scores]) -> Scene:
    r, thresholds = trial.result, np.array(THRESHOLDS)
    found, best = r.at(thresholds), r.curve.outcomes[r.curve.best]
    frames, never = [found[k] for k in range(len(thresholds))], r.at(1.0)
    if trial["plot"] == "trade":
        curve = trade_off_panel(r.curve.outcomes, found, best)
    else:
        across = axis("Threshold on h", (-0.02, 1.02), dtick=0.25)
        curve = measures_panel("Each measure", across, thresholds, found, ["accuracy", "precision", "recall", "F₁"])
    crowded = f" At most {MOST_DOTS} of each class are drawn." * bool(np.bincount(r.y.astype(int)).max() > MOST_DOTS)
    return Scene(
        [score_panel(r.z, r.y, log_odds(thresholds), trial.data.classes), outcomes_panel(found), curve],
        Each([outcome(o, never, trial.data.classes[1]) for o in frames]),
        working=Each([working(o) for o in frames]),
        film=Film("Threshold", THRESHOLDS, sweeps="threshold", seconds=8),
        note=f"Logistic regression on scaled features, split 60:20:20. These are the {len(r.y):,} cross-validation "
        f"examples. Their F₁ peaks at {number(best.f1, 3)}, with a threshold of {number(r.chosen, 3)}; that scores "
        f"{number(r.test.f1, 3)} on the test set.{crowded}",
    )


def outcome(o: Outcomes, never: Outcomes, name: str) -> str:
    cases = f"{count(o.tp + o.fn, 'case')} of “{name}”"
    if o.tp + o.fp == 0:
        return f"It always says no, and so misses all {cases}. Its accuracy is still {accuracy(o)}. F₁ is 0."
    return (
        f"It finds {o.tp:,} of {cases}, with {count(o.fp, 'false alarm')}: F₁ is {number(o.f1, 3)}. Its accuracy is "
        f"{accuracy(o)}. Always saying no would score {accuracy(never)}, with an F₁ of 0."
    )


def accuracy(o: Outcomes) -> str:
    """With a decimal, and never rounded up to a perfect score."""
    return f"{number(min(100 * o.accuracy, 99.9 if o.fp + o.fn else 100), 3)}%"


def working(o: Outcomes) -> str:
    P, R = number(o.precision, 3), number(o.recall, 3)
    return (
        f"Precision = {o.tp:,} / ({o.tp:,} + {o.fp:,}){' =' if o.tp + o.fp else ', taken as'} {P}\n"
        f"Recall = {o.tp:,} / ({o.tp:,} + {o.fn:,}) = {R}\n"
        f"F₁ = 2 × {P} × {R} / ({P} + {R}){' =' if o.tp else ', taken as'} {number(o.f1, 3)}\n"
        f"Their plain mean is {number(mean_of(o), 3)}"
    )


def mean_of(o: Outcomes) -> float:
    return float(o.precision + o.recall) / 2


def maths(trial: Trial[Scores]) -> list[Formula]:
    o = trial.result.at(trial["threshold"])
    P, R, taken = tex(o.precision, 3), tex(o.recall, 3), r"\text{, taken as }"
    return [
        Formula(
            "Precision: when it says yes, how often is it right?",
            rf"P = \frac{{TP}}{{TP + FP}} = \frac{{{o.tp}}}{{{o.tp} + {o.fp}}} {'=' if o.tp + o.fp else taken} {P}",
            f"It says yes where h(x) ≥ {number(trial['threshold'])}. TP counts the true positives, and FP the false "
            "positives, or false alarms.",
        ),
        Formula(
            "Recall: how many of the real cases does it find?",
            rf"R = \frac{{TP}}{{TP + FN}} = \frac{{{o.tp}}}{{{o.tp} + {o.fn}}} = {R}",
            "FN counts the false negatives: the cases that it misses. y = 1 is the rare class.",
        ),
        Formula(
            "One number from the two",
            rf"F_1 = \frac{{2PR}}{{P + R}} = \frac{{2 \times {P} \times {R}}}{{{P} + {R}}} "
            f"{'=' if o.tp else taken} {tex(o.f1, 3)}",
            "F₁ stays near the smaller of P and R, so both must be high. It is 0 if either is. Choose the threshold on "
            "the cross-validation set. With few rare cases, expect the test set to differ.",
        ),
        Formula(
            "Accuracy",
            rf"\frac{{TP + TN}}{{m}} = \frac{{{o.tp} + {o.tn}}}{{{len(trial.result.y)}}} = {tex(o.accuracy, 3)}",
            "TN counts the true negatives, and m all the examples. When TN is large it swamps everything else.",
        ),
    ]


def table(trial: Trial[Scores]) -> pd.DataFrame:
    curve, o = trial.result.curve, trial.result.curve.outcomes
    counts = {"TP": o.tp, "FP": o.fp, "FN": o.fn, "TN": o.tn}
    measures = {"Accuracy": o.accuracy, "Precision": o.precision, "Recall": o.recall, "F₁": o.f1}
    return pd.DataFrame({"Threshold": sigmoid(curve.thresholds), **counts, **measures})


def judge_never(trial: Trial[Scores]) -> Verdict:
    o = trial.result.at(trial["threshold"])
    answer = "Over 90%" if o.accuracy > 0.9 else "From 50% to 90%" if o.accuracy >= 0.5 else "Under 50%"
    return Verdict(answer, f"It is right {accuracy(o)} of the time. F₁ is {number(o.f1, 3)}.")


def judge_trade(trial: Trial[Scores]) -> Verdict:
    before, after = trial.result.at(0.5), trial.result.at(trial["threshold"])
    signs = np.sign(after.recall - before.recall), np.sign(after.precision - before.precision)
    answers = {(1, -1): "Recall rises and precision falls", (-1, 1): "Precision rises and recall falls"}
    return Verdict(
        answers.get(signs, "Something else"),
        f"Recall goes from {number(before.recall, 2)} to {number(after.recall, 2)}, and precision from "
        f"{number(before.precision, 2)} to {number(after.precision, 2)}.",
    )


def judge_mean(trial: Trial[Scores]) -> Verdict:
    model, always = trial.result.at(trial["threshold"]), trial.result.at(0.0)
    right = mean_of(model) > mean_of(always), model.f1 > always.f1
    return Verdict(
        "Both" if all(right) else "Only their mean" if right[0] else "Only F₁" if right[1] else "Neither",
        f"The model has a mean of {number(mean_of(model), 2)} and an F₁ of {number(model.f1, 2)}. Always saying yes "
        f"has {number(mean_of(always), 2)} and {number(always.f1, 2)}.",
    )


LESSON = TwoPartLesson(
    title="Precision and recall",
    question="Is 94% accurate any good?",
    intro="Few of these patients are ill, so always saying no is nearly always right. Slide the threshold, and watch "
    "missed cases turn into false alarms.",
    source=Rare(
        sets=dict.fromkeys(["thyroid", "shuttle", "tumours"], ()),
        rows=5_000,
        fewest=1,
        most=100,
        max_rows=20_000,
        draws=False,
    ),
    controls=[
        Sweep("threshold", "Threshold", 0.5, THRESHOLDS),
        Choice("plot", "Plot", "trade", {"trade": "The trade-off", "each": "Each measure"}),
        Slider("lam", "Regularisation λ", 10.0, log_steps(0.01, 1000, [1])),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="A lazy test ignores the blood results, and tells every patient no. How accurate is it?",
            answers=["Under 50%", "From 50% to 90%", "Over 90%"],
            settings={"data": "thyroid", "threshold": 1.0},
            judge=judge_never,
            expected="Over 90%",
            why="Its accuracy is just the share of patients who are well. Recall and F₁ show that it finds nobody.",
            flipped_by={"data": "tumours"},
        ),
        Experiment(
            question="Missing a case is dangerous, so lower the threshold from 0.5 to 0.02. What happens?",
            answers=["Precision rises and recall falls", "Recall rises and precision falls", "Something else"],
            settings={"threshold": 0.02},
            judge=judge_trade,
            expected="Recall rises and precision falls",
            why="It now says yes on weaker evidence. That finds more of the real cases, and alarms more of the rest. "
            "Only a better model can raise both.",
            flipped_by={"threshold": 0.99},
        ),
        Experiment(
            question="A weak model sees only the hormone T3. Its rival always says yes. Which way of combining "
            "precision and recall prefers the model?",
            answers=["Only their mean", "Only F₁", "Both", "Neither"],
            settings={"data": "thyroid", "columns": ("T3", "Diagnosis"), "lam": 1.0, "threshold": 0.25},
            judge=judge_mean,
            expected="Only F₁",
            why="Always saying yes has a recall of 1, so its mean is above a half, however useless it is. F₁ stays "
            "near the smaller of the two.",
            flipped_by={"columns": ()},
        ),
    ],
    maths=maths,
    slip="High accuracy does not mean a good classifier. Compare it with always giving the commonest answer, and "
    "make the rare class y = 1: precision and recall change if the classes are swapped.",
    code=lambda _: [Outcomes, sweep],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
