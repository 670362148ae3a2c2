"""Lesson 8.1: learn what normal looks like, and flag whatever is unlikely."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts.anomalies import boundary_panel, contest_panel, density_panel, from_log
from dashboard.charts.marks import axis
from dashboard.charts.thresholds import measures_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Sweep, Trial, Verdict, log_steps
from dashboard.lesson.controls import Seed
from dashboard.lesson.display import plain
from dashboard.sources.classes import Rare
from dashboard.stage import Each, Film, Handle, Scene
from dashboard.text import count, for_spreadsheet, number, percent, subscript, tex
from mlalgos import InputError
from mlalgos.anomaly import GaussianAnomalyDetector, best_epsilon, fit_each_feature, log_product
from mlalgos.anomaly_studies import (
    Contest,
    Parts,
    anomaly_split,
    contest,
    contour,
    furthest_feature,
    log_factors,
    outcomes_below,
)
from mlalgos.arrays import Vector
from mlalgos.confusion import Outcomes, outcomes

FACTORS = [*log_steps(1e-60, 1e-6, [1])[::2], *log_steps(1e-4, 1e6, [1, 3])]
MOST_LISTED = 100


@dataclass
class Watch:
    detector: GaussianAnomalyDetector
    parts: Parts
    log_p: Vector  # of every example
    y: Vector
    test: Outcomes
    probe: Vector  # the ring's place
    terms: Vector  # log p(xⱼ) there, for each feature
    contest: Contest | None

    def at(self, factor: float | Vector) -> Outcomes:
        """On the cross-validation set, with ε multiplied by a factor."""
        cv = self.parts.cv
        return outcomes_below(self.log_p[cv], self.y[cv], self.detector.log_epsilon_ + np.log(factor))


def run(data: pd.DataFrame, seed: int, view: str, few: int, probe: tuple[float, ...]) -> Watch:
    X, y = data.to_numpy()[:, :-1], data.to_numpy()[:, -1]
    parts = anomaly_split(y, seed)
    detector = GaussianAnomalyDetector().fit(X[parts.train])
    if y.any() and view == "epsilon":
        detector.choose_epsilon(X[parts.cv], y[parts.cv])
    elif not y.any() and view == "classifier":
        raise InputError("A classifier needs some labelled anomalies, and these data have none.")
    test = outcomes(y[parts.test], detector.predict(X[parts.test]))
    mu, sigma = detector.mean_[:2], np.sqrt(detector.variance_[:2])
    start = [round(value, 1 - int(np.log10(s) // 1)) for value, s in zip(mu + sigma * [3, 2], sigma, strict=True)]
    bounded = np.array(probe or start, float).clip(mu - 1e4 * sigma, mu + 1e4 * sigma)
    place = np.append(bounded, detector.mean_[2:])
    rival = contest(detector, X, y, parts, few) if view == "classifier" else None
    return Watch(detector, parts, detector.log_density(X), y, test, place, log_factors(place, detector), rival)


def numbers(r: Watch) -> dict[str, float]:
    scores = {"cross-validation F₁": r.at(1).f1, "test F₁": r.test.f1} if r.y.any() else {}
    flagged = float(np.sum(r.log_p < r.detector.log_epsilon_))
    return scores | {"rows flagged": flagged, "log ε": r.detector.log_epsilon_, "log p at the ring": r.terms.sum()}


def scene(trial: Trial[Watch]) -> Scene:
    r, data, cv = trial.result, trial.data, trial.result.parts.cv
    factors = np.ones(1) if r.contest else np.array(FACTORS)
    log_epsilons = r.detector.log_epsilon_ + np.log(factors)
    outlines = contour(r.detector.mean_, r.detector.covariance_, log_epsilons)
    examples = boundary_panel(data, "Normal is inside the line", [("p = ε", outlines)])
    note = f"Fitted to {count(len(r.parts.train), 'normal example')}." if r.y.any() else "Fitted to 60% of the rows."
    if len(data.features) > 2:
        note += f" p uses {len(data.features)} features. The line and the ring hold all but two at their means."
    if r.detector.ridge_.any():
        note += " A feature is constant in training, so it is given a tiny σ²: any change in it is an anomaly."
    if r.contest:
        return Scene(
            [replace(examples, title="The examples"), contest_panel(r.contest, data.features)],
            contest_outcome(r.contest),
            note=f"{note} An anomaly's kind is the feature that strays furthest. Each side's threshold flags 1% of "
            "the training set, so the detector uses no anomalies at all.",
        )
    found, across = r.at(factors), axis("ε ÷ the chosen ε", (FACTORS[0], FACTORS[-1]), log=True)
    across |= {"tickvals": [1e-60, 1e-40, 1e-20, 1], "ticktext": ["10⁻⁶⁰", "10⁻⁴⁰", "10⁻²⁰", "1"]}
    scores = [measures_panel("F₁ chooses ε", across, factors, found, ["accuracy", "F₁"])] if r.y.any() else []
    return Scene(
        [
            replace(examples, handle=Handle(r.probe[:2], lambda *at: {"probe": at}, "x")),
            density_panel(r.log_p[cv], r.y[cv], log_epsilons),
            *scores,
        ],
        Each([outcome(r, found[k], factor) for k, factor in enumerate(factors)]),
        working=Each(working(r, log_epsilons)),
        film=Film("ε ×", FACTORS, sweeps="factor", seconds=8),
        note=f"{note} The slider multiplies the chosen ε. Any p(x) too small for its chart is drawn at the foot.",
    )


def outcome(r: Watch, o: Outcomes, factor: float) -> str:
    flags = f"ε = {from_log(r.detector.log_epsilon_ + np.log(factor))} flags"
    if not r.y.any():
        return (
            f"{flags} {o.fp:,} of {count(o.fp + o.tn, 'cross-validation row')}. With no anomalies labelled, F₁ cannot "
            "choose ε. It starts where it flags 1% of the training rows."
        )
    result = (
        f"{flags} {o.tp:,} of {count(o.tp + o.fn, 'anomaly', 'anomalies')} in the cross-validation set, with "
        f"{count(o.fp, 'false alarm')}. F₁ is {number(o.f1, 3)}"
    )
    if factor == 1:
        return f"{result}, the best of any ε. On the test set it is {number(r.test.f1, 3)}."
    return f"{result}, and accuracy is {percent(o.accuracy)}."


def working(r: Watch, log_epsilons: Vector) -> list[str]:
    terms, mu, sigma = r.terms, r.detector.mean_, np.sqrt(r.detector.variance_)
    lines = "".join(
        f"x{subscript(j + 1)} = {number(r.probe[j])}, μ = {number(mu[j])}, σ = {number(sigma[j])}, so "
        f"p(x{subscript(j + 1)}) = {from_log(terms[j])}\n"
        for j in (0, 1)
    )
    product = " × ".join(map(from_log, [*terms[:2], *([terms[2:].sum()] if len(terms) > 2 else [])]))
    verdicts = (
        "below ε, so the ring is an anomaly" if terms.sum() < cut else "not below ε, so the ring is normal"
        for cut in log_epsilons
    )
    return [f"{lines}p(x) = {product} = {from_log(terms.sum())}\nThat is {verdict}." for verdict in verdicts]


def contest_outcome(found: Contest) -> str:
    (detector, classifier), total = found.caught[:, 1:].sum(axis=1), found.totals[1:].sum()
    others = f"Of the {total:,} of other kinds, it catches {classifier:,} and the detector catches {detector:,}."
    return (
        f"Logistic regression was shown {count(found.shown, 'anomaly', 'anomalies')} of one kind. "
        f"{others if total else 'The test set has no other kind.'} The classifier raises "
        f"{count(found.false_alarms[1], 'false alarm')}, and the detector {found.false_alarms[0]:,}."
    )


def log_epsilon_of(trial: Trial[Watch]) -> float:
    return float(trial.result.detector.log_epsilon_ + np.log(1 if trial.result.contest else trial["factor"]))


def columns_of(trial: Trial[Watch], rows: NDArray[np.intp]) -> dict[str, Any]:
    """The results for some rows, and then the rows themselves."""
    r, examples = trial.result, trial.data.table
    values, index = examples.to_numpy()[rows], examples.index.to_numpy()[rows]
    j, distance = furthest_feature(values[:, :-1], r.detector)
    part = np.zeros(len(examples), int)
    part[r.parts.cv], part[r.parts.test] = 1, 2
    results = {
        "Row": np.where(index < 0, None, index + 1),
        "Flagged": r.log_p[rows] < log_epsilon_of(trial),
        "log₁₀ p(x)": r.log_p[rows] / np.log(10),
        "Furthest feature": np.array(trial.data.features)[j],
        "Its distance, in σ": distance,
        "Set": np.array(["training", "cross-validation", "test"])[part[rows]],
    }
    own = zip(examples.columns[: None if r.y.any() else -1], values.T, strict=False)
    return results | {name + " (yours)" * (name in results): column for name, column in own}


def table(trial: Trial[Watch]) -> pd.DataFrame:
    return pd.DataFrame(columns_of(trial, np.arange(len(trial.data.table))))


def flagged_rows(trial: Trial[Watch]) -> None:
    r = trial.result
    rows = np.flatnonzero(r.log_p < log_epsilon_of(trial))
    more = f" These are the {MOST_LISTED} least likely; the CSV has them all." * (len(rows) > MOST_LISTED)
    plain(f"Flagged: {len(rows):,} of {count(len(r.log_p), 'row')}.{more}", "strong")
    if len(rows):
        columns = columns_of(trial, rows[np.argsort(r.log_p[rows])[:MOST_LISTED]])
        del columns["Flagged"]
        columns["Furthest feature"] = list(map(for_spreadsheet, columns["Furthest feature"]))  # it can be downloaded
        shown = {for_spreadsheet(name): columns[name] for name in list(columns)[:25]}
        st.dataframe(pd.DataFrame(shown), hide_index=True, height=215)


def maths(trial: Trial[Watch]) -> list[Formula]:
    r, d = trial.result, trial.result.detector
    x, mu, sigma2 = tex(r.probe[0]), tex(d.mean_[0]), tex(d.variance_[0])
    return [
        Formula(
            "A mean and a variance for each feature",
            r"\mu_j = \frac{1}{m} \sum_{i=1}^{m} x_j^{(i)} \qquad \sigma_j^2 = \frac{1}{m} \sum_{i=1}^{m} "
            rf"\left(x_j^{{(i)}} - \mu_j\right)^2 \qquad \mu_1 = {mu},\ \sigma_1^2 = {sigma2}",
            f"m = {len(r.parts.train):,}: 60% of the normal examples. The rest are shared between the cross-validation "
            "and test sets, and so are all the anomalies. That makes anomalies commoner there than in the data.",
        ),
        Formula(
            "The density of the first feature, at the ring",
            r"p(x_1) = \frac{1}{\sqrt{2\pi\sigma_1^2}} \exp\left(-\frac{(x_1 - \mu_1)^2}{2\sigma_1^2}\right) = "
            rf"\frac{{1}}{{\sqrt{{2\pi \times {sigma2}}}}} \exp\left(-\frac{{({x} - ({mu}))^2}}{{2 \times {sigma2}}}"
            rf"\right) = {tex(float(np.exp(r.terms[0])))}",
            "It is the height of the bell curve at x₁. A density is not a probability, and can be above 1.",
        ),
        Formula(
            "The rule",
            r"p(x) = \prod_{j=1}^{n} p(x_j) < \varepsilon \iff \sum_{j=1}^{n} \log p(x_j) < \log \varepsilon "
            rf"= {tex(log_epsilon_of(trial))}",
            f"Flag x if this holds. At the ring the sum is {number(r.terms.sum())}. The code adds natural "
            "logarithms, because a product of many small numbers would round to 0.",
        ),
    ]


def judge_test(trial: Trial[Watch]) -> Verdict:
    o = trial.result.test
    return Verdict(
        "Over 90%" if o.recall > 0.9 else "From 50% to 90%" if o.recall >= 0.5 else "Under 50%",
        f"It finds {o.tp:,} of {o.tp + o.fn:,}, with {count(o.fp, 'false alarm')}. F₁ is {number(o.f1, 3)}.",
    )


def judge_tiny(trial: Trial[Watch]) -> Verdict:
    before, after = trial.result.at(1), trial.result.at(trial["factor"])
    kept = after.accuracy > 0.8, after.f1 > 0.8
    return Verdict(
        "Both" if all(kept) else "Only accuracy" if kept[0] else "Only F₁" if kept[1] else "Neither",
        f"Accuracy goes from {number(before.accuracy, 2)} to {number(after.accuracy, 2)}, and F₁ from "
        f"{number(before.f1, 2)} to {number(after.f1, 2)}.",
    )


def judge_unseen(trial: Trial[Watch]) -> Verdict:
    found = trial.result.contest
    assert found is not None
    lead = -np.diff(found.caught[:, 1:].sum(axis=1))[0] / max(found.totals[1:].sum(), 1)
    answer = "The detector" if lead > 0.1 else "The classifier" if lead < -0.1 else "They are about level"
    return Verdict(answer, contest_outcome(found))


LESSON = Lesson(
    title="Anomaly detection",
    question="Can you spot a fault that you have never seen?",
    intro="Fit a bell curve to each sensor's normal readings, and flag whatever has p(x) < ε. Slide ε to move the "
    "line, and drag the ring to follow the arithmetic.",
    source=Rare(
        sets={
            "shuttle": ("Sensor 1", "Sensor 9"),
            "thyroid": ("FTI", "TSH"),
            "tumours": ("Mean radius", "Mean texture"),
        },
        most=100,
        rows=5_000,
        max_rows=50_000,
        unlabelled=True,
    ),
    controls=[
        Choice("view", "Show", "epsilon", {"epsilon": "Choosing ε", "classifier": "A rival classifier"}),
        Slider("few", "Anomalies that it trains on", 5, [1, 2, 5, 10, 20, 50], when=lambda s: s["view"] != "epsilon"),
        Sweep("factor", "ε ×", 1, FACTORS),
        Numbers(
            "probe",
            "The ring",
            (),
            lambda t: dict(zip(["x₁", "x₂"], t.result.probe, strict=False)),
            2,
            heading="The ring",
            when=lambda s: s["view"] == "epsilon",
        ),
        Seed("seed", "Seed", 0),
    ],
    beside=["rows"],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Use all nine sensors. The Gaussians are fitted to normal readings alone. How many of the test "
            "set's anomalies do they find?",
            answers=["Under 50%", "From 50% to 90%", "Over 90%"],
            settings={"data": "shuttle", "columns": (*(f"Sensor {j}" for j in (1, 9, 2, 3, 4, 5, 6, 7, 8)), "State")},
            judge=judge_test,
            expected="Over 90%",
            why="One sensor far from its usual range makes the whole product tiny. The labels only chose ε.",
            flipped_by={"columns": ("Sensor 2", "Sensor 3", "State")},
        ),
        Experiment(
            question="Make ε so small that hardly anything is flagged. Which score stays above 0.8?",
            answers=["Only accuracy", "Only F₁", "Both", "Neither"],
            settings={"factor": 1e-60},
            judge=judge_tiny,
            expected="Only accuracy",
            why="Most examples are normal, so flagging nothing is mostly right. F₁ notices what is missed.",
            flipped_by={"factor": 1},
        ),
        Experiment(
            question="Most faults show as a low sensor 7, and a classifier trains on five of those. A few faults show "
            "in other ways. Which catches more of them?",
            answers=["The classifier", "The detector", "They are about level"],
            settings={
                "data": "shuttle",
                "columns": ("Sensor 7", "Sensor 2", "State"),
                "rows": np.inf,
                "view": "classifier",
            },
            judge=judge_unseen,
            expected="The detector",
            why="The classifier guards only the side where it saw trouble, and the detector guards every side. With "
            "sensors 1 and 9 the main kinds lie on one side, and the two are level.",
            flipped_by={"columns": ()},
        ),
    ],
    maths=maths,
    slip="The Gaussian has a square in it: exp(−(x − μ)² / 2σ²). Without it, there is no bell. And the training set "
    "holds normal examples only: the few anomalies are saved for choosing ε and for testing.",
    code=lambda t: [fit_each_feature, log_product, contest if t.result.contest else best_epsilon],
    numbers=numbers,
    table=table,
    extra=flagged_rows,
)

if __name__ == "__main__":
    navigation.main()
