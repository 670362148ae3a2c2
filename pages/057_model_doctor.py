"""Lesson 5.7: the course's method from end to end, on any table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.doctor import curves_panel, models_panel, remedies_panel, score, signed
from dashboard.lesson import Choice, Experiment, Formula, Toggle, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.whole import TARGET, WholeTables
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, tex
from dashboard.widgets import checkup_report
from mlalgos.doctor import Checkup, Diagnosis, check_up, columns, diagnosis, leaks, measures, remedies
from mlalgos.doctor.models import family_name, settings_of
from mlalgos.progress import Progress, quietly

ADVICE = {
    "bias": "High bias: it misses the goal even on its training rows. More rows will not mend that, but new "
    "features may.",
    "variance": "High variance: it does much worse on new rows than on its training rows. More rows usually help.",
    "both": "Both bias and variance: it misses the goal on its training rows, and does worse still on new ones.",
    "neither": "Neither bias nor variance stands out, judged by the goal and the noise.",
    "no signal": "No signal: no model beats the baseline by more than luck would. Look for other features.",
    "too little data": "Too little data to tell: the noise could hide either bias or variance.",
}
DEFINITIONS = {
    "R²": (r"R^2 = 1 - \frac{\sum (h - y)^2}{\sum (y - \bar y)^2}", "1 is perfect, and 0 is no better than the mean."),
    "accuracy": (r"\text{accuracy} = \frac{\text{right}}{m}", "The classes are about even, so accuracy is fair."),
    "F₁": (
        r"F_1 = \frac{2PR}{P + R}",
        "P and R are precision and recall for the rare class, which accuracy would let a model ignore. Each model's "
        "threshold is moved to the best F₁ on its training rows.",
    ),
    "mean F₁": (
        r"\frac{1}{K} \sum_k \frac{2 P_k R_k}{P_k + R_k}",
        "P and R are precision and recall for each of the K classes, so a rare class counts as much as a common one.",
    ),
}


@dataclass
class Finding:
    checkup: Checkup
    diagnosis: Diagnosis


def prepare(data: pd.DataFrame, task: str, drop_leaks: bool, seed: int, report: Progress = quietly) -> Checkup:
    """For new rows: prepared.predict(pd.read_csv("new.csv")).values"""
    return check_up(data, data.columns[-1], task=task, drop_leaks=drop_leaks, seed=seed, report=report)


def run(checkup: Checkup, goal: str) -> Finding:
    return Finding(checkup, checkup.diagnose(None if goal == "auto" else int(goal) / 100))


def numbers(r: Finding) -> dict[str, float]:
    c = r.checkup
    return {
        f"baseline's {c.measure.name}": c.baseline.value,
        **{family_name(entry.model): entry.cv.value for entry in c.entries},
        "chosen model, on its training rows": c.train.value,
        f"goal (diagnosis, {r.diagnosis.trouble})": r.diagnosis.goal,
        **{f"gain, {remedy.name}": remedy.gain.value for remedy in c.remedies},
        "test score": c.test.value,
        "its noise": c.test.noise,
    }


def scene(trial: Trial[Finding]) -> Scene:
    c, found = trial.result.checkup, trial.result.diagnosis
    sizes, used = [len(part) for part in c.parts], sum(map(len, c.parts))
    remedied = f", after “{c.applied.name}”" if c.applied else ""
    final = f"Final: {family_name(c.model)} ({settings_of(c.model)}){remedied}"
    tested = f"Test {c.measure.name}, scored once: {score(c.test.value)} ± {score(c.test.noise)}"
    return Scene(
        [models_panel(c), curves_panel(c, found), remedies_panel(c)],
        outcome(trial),
        tone="good" if found.trouble == "neither" and not c.leaks else "warn",
        working=Each(
            [
                f"Error at m = {m:,}: {score(train)} training, {score(cv)} cross-validation\n{final}\n{tested}"
                for m, train, cv in zip(c.curve.values, c.curve.train[:, 0], c.curve.cv[:, 0], strict=True)
            ]
        ),
        film=Film("m", c.curve.values, seconds=3),
        note=f"{'Classification' if len(c.target.classes) else 'Regression'}"
        + (f", with “{str(c.target.classes[1])[:20]}” the rare class" if c.measure is measures.F1 else "")
        + f". Split {':'.join(f'{size:,}' for size in sizes)}{', a sample' * (used < len(c.target.rows))}."
        + f" This model is limited to {c.best.rows:,} rows." * (c.best.rows < sizes[0])
        + f" The baseline is {c.baseline_name}."
        + " The chosen model is simpler than the top one, and about as good."
        * any(entry.cv.value > c.best.cv.value for entry in c.entries),
    )


def outcome(trial: Trial[Finding]) -> str:
    c, trouble = trial.result.checkup, trial.result.diagnosis.trouble
    advice = ADVICE[trouble] if trouble == "no signal" else f"{ADVICE[trouble]} {best_remedy(c)}"
    if c.leaks:
        (name, alone), others = c.leaks[0], len(c.leaks) - 1
        which = f"“{name[:30]}”" + f" and {others} more" * (others > 0)
        if not trial["drop_leaks"]:
            return (
                f"Warning: {which} may give the target away. With no other column it scores {score(alone)}. If it "
                "will not be known when you need a prediction, none of these scores will hold: leave it out."
            )
        return f"Left out {which}. {advice}"
    return advice


def best_remedy(c: Checkup) -> str:
    top = next((remedy for remedy in c.remedies if remedy.gain.value > remedy.gain.noise), c.remedies[0])
    if top.gain.value <= 0:
        return "No remedy gained anything here."
    name = "The last doubling of the rows" if top.name == remedies.MORE_DATA else f"The remedy “{top.name}”"
    verdict = "beyond the noise" if top.gain.beyond_noise else "the most of any, but within the noise"
    return f"{name} gained {score(top.gain.value)}: {verdict} of ±{score(top.gain.noise)}."


def maths(trial: Trial[Finding]) -> list[Formula]:
    c, found = trial.result.checkup, trial.result.diagnosis
    formula, meaning = DEFINITIONS[c.measure.name]
    train, cv = tex(c.train.value, 3), tex(c.best.cv.value, 3)
    compared = "; ".join(f"{family_name(e.model)} with {settings_of(e.model)}, on {e.rows:,} rows" for e in c.entries)
    return [
        Formula(
            "The chosen model's score on the cross-validation set",
            f"{formula} = {cv}",
            f"{meaning} The best of each family: {compared}. The simplest is chosen, unless another beats it by more "
            "than a quarter of the noise. A remedy must gain as much to be applied, or all its noise "
            "if it is for a bias that is not there.",
        ),
        Formula(
            "The noise",
            rf"2 \sqrt{{\frac{{m - 1}}{{m}} \sum_{{i=1}}^{{m}} (s_i - \bar s)^2}} = {tex(c.best.cv.noise, 3)}",
            f"sᵢ is the score with row i left out of the m = {len(c.parts[1]):,}. This is two standard errors: how far "
            "other rows might have moved the score. For a remedy, sᵢ is the gain."
            + (
                f" Guessing would find as many of the rare class with a chance of {number(c.chance, 2)}; under "
                f"{diagnosis.RARELY}, that counts as a signal."
            )
            * (c.measure is measures.F1),
        ),
        Formula(
            "Bias",
            rf"\text{{goal}} - \text{{training}} = {tex(found.goal)} - {train} = {tex(found.shortfall.value, 3)} "
            rf"\pm {tex(found.shortfall.noise, 3)}",
            "It counts if it is above both its noise and 0.02. The automatic goal is to remove four fifths of the "
            "baseline's error. Set your own if you know what is good enough: a goal that nothing could reach looks "
            "like bias too.",
        ),
        Formula(
            "Variance",
            rf"\text{{training}} - \text{{cross-validation}} = {train} - ({cv}) = {tex(found.gap.value, 3)} "
            rf"\pm {tex(found.gap.noise, 3)}",
            "It counts if it is above its noise, 0.02, and a quarter of the cross-validation error.",
        ),
        Formula(
            "The test score",
            rf"{tex(c.test.value, 3)} \pm {tex(c.test.noise, 3)}",
            f"The chosen model, {f'with the remedy “{c.applied.name}”' if c.applied else 'unchanged'}, is trained "
            "again with the cross-validation rows added, and scored once on rows that took no part in any choice. More "
            "rows cannot be tried, so “Twice the rows” is what the last doubling gained. The next may gain less.",
        ),
    ]


def table(trial: Trial[Finding]) -> pd.DataFrame:
    c, data = trial.result.checkup, trial.data
    sets = np.full(len(data.table), "not used", object)
    for name, rows in zip(["training", "cross-validation", "test"], c.parts, strict=True):
        sets[rows] = name
    predicted = c.predict(data.table, strict=False).values
    return checkup_report.with_columns(data.table, {"Set": sets, f"Predicted {data.target}": predicted})


def judge_trouble(trial: Trial[Finding]) -> Verdict:
    c, found = trial.result.checkup, trial.result.diagnosis
    answer = {"bias": "High bias", "variance": "High variance"}.get(found.trouble, "Something else")
    gain = next(remedy.gain for remedy in c.remedies if remedy.name == remedies.MORE_DATA)
    return Verdict(
        answer,
        f"It scores {score(c.train.value)} on its training rows and {score(c.best.cv.value)} on new ones, against a "
        f"goal of {found.goal:g}. The last doubling of the rows gave {signed(gain.value)} ± {score(gain.noise)}.",
    )


def judge_leak(trial: Trial[Finding]) -> Verdict:
    without, kept = trial.result.checkup.test, trial.but(drop_leaks=False).result.checkup.test
    answer = "It falls a long way" if kept.value - without.value > max(0.1, without.noise) else "It hardly changes"
    return Verdict(answer, f"The test score is {score(kept.value)} with that column, and {score(without.value)} now.")


def judge_noise(trial: Trial[Finding]) -> Verdict:
    c = trial.result.checkup
    answer = "No" if trial.result.diagnosis.trouble == "no signal" else "Yes"
    return Verdict(
        answer, f"The chosen model differs from the baseline by {signed(c.lead.value)} ± {score(c.lead.noise)}."
    )


LESSON = SlowLesson(
    title="The model doctor",
    question="What is holding my model back, and what should I try next?",
    intro="Bring any table in the Data tab, and pick the column to predict. The doctor compares the course's models, "
    "reads the learning curves, and measures each remedy.",
    source=WholeTables(),
    controls=[
        TARGET,
        Choice(
            "task", "Predict it as", "auto", {"auto": "Auto", "regression": "A number", "classification": "Classes"}
        ),
        Choice(
            "goal",
            "A score that is good enough",
            "auto",
            {"auto": "Automatic", **{str(k): f"{k / 100:g}" for k in (30, 40, 50, 60, 70, 80, 90, 95, 99)}},
            help="Bias is judged against this goal. The automatic one removes four fifths of the baseline's error.",
        ),
        Toggle("drop_leaks", "Leave out columns that give the target away", False),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    button="Run the check-up",
    held=("target", "without"),
    run=run,
    scene=scene,
    extra=lambda trial: checkup_report.draw(trial.result.checkup, trial.data.target),
    experiments=[
        Experiment(
            question="Rent depends on the view, but the table has no column for it. What will the doctor find?",
            answers=["High bias", "High variance", "Something else"],
            settings={"data": "bias"},
            judge=judge_trouble,
            expected="High bias",
            why="The two curves meet, far from the goal. No λ and no number of rows can stand in for a missing "
            "feature. For the opposite trouble, choose “Many columns, few rows” in the Data tab.",
            flipped_by={"data": "variance"},
        ),
        Experiment(
            question="A model predicts the price of a flat almost perfectly. One column is the tax paid on the sale. "
            "Leave it out: what does the test score do?",
            answers=["It hardly changes", "It falls a long way"],
            settings={"data": "leak", "drop_leaks": True},
            judge=judge_leak,
            expected="It falls a long way",
            why="The tax is worked out from the price. A test set cannot catch that, since its rows hold the tax "
            "too. The lower score is the one that you would get before a sale.",
            flipped_by={"drop_leaks": False},
        ),
        Experiment(
            question="The target is pure chance. With so many models to choose from, will one clearly beat the "
            "baseline?",
            answers=["Yes", "No"],
            settings={"data": "noise"},
            judge=judge_noise,
            expected="No",
            why="The best of many often leads by a little, through luck. That is why every score here comes with "
            "its noise.",
            flipped_by={"data": "bias"},
        ),
    ],
    maths=maths,
    slip="The test score is fair only once. If you change the settings until it looks good, you have chosen on the "
    "test set. Steer by the cross-validation scores.",
    code=lambda _: [
        check_up,
        columns.treat,
        leaks.score_alone,
        measures.jackknife,
        diagnosis.diagnose,
        remedies.things_to_try,
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
