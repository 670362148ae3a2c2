"""Lesson 5.6: make each stage of a pipeline perfect in turn, and see which one is worth the work."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.ceiling import example_panel, gains_panel, pipeline_panel
from dashboard.lesson import Choice, Experiment, Formula, Sweep, Trial, Verdict, Words
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.signs import KnownScenes
from dashboard.stage import Each, Film, Scene
from dashboard.text import number, tex
from mlalgos import InputError
from mlalgos.arrays import Vector
from mlalgos.progress import Progress, quietly
from mlalgos.vision import Word
from mlalgos.vision.ceiling import STAGES, gains, weakened, with_truth
from mlalgos.vision.images import Pyramid
from mlalgos.vision.networks import trained
from mlalgos.vision.pipeline import detect
from mlalgos.vision.scoring import Tally, tally, total
from mlalgos.vision.truth import KnownScene

DAMAGE = 0.8  # the share of a weakened network's first hidden layer that is switched off
CLOSE = 1  # points: a smaller lead, between measured gains, is only two or three characters
MOST_STAGES = 8
NAMES = ["As it is", *map(str.capitalize, STAGES)]
JOBS = ["finds lines", "cuts them up", "names pieces"]
FACES = "As it is 85\nBackground removal 85.1\nFace detection 91\nEyes 95\nNose 96\nMouth 97\nClassifier 100"


@dataclass
class Measured:
    tallies: list[Tally]  # with 0, 1, 2 and 3 stages perfect
    worst: int  # the scene that the pipeline reads worst
    words: list[list[Word]]  # what it reads there, each time


@dataclass
class Ceiling:
    names: list[str]  # of the whole system, and then of each stage
    scores: Vector  # in per cent
    gains: Vector
    measured: Measured | None

    @property
    def best(self) -> str:
        return self.names[1 + int(self.gains.argmax())]


def prepare(data: list[KnownScene], weak: str, report: Progress = quietly) -> Measured:
    networks = trained() if weak == "none" else weakened(trained(), weak, DAMAGE)
    words, marks = [], []
    for k, known in enumerate(data):
        report(k / len(data), f"Reading scene {k + 1} of {len(data)}")
        picture = Pyramid(known.image)
        words.append(with_truth(picture, detect(picture, networks, smallest=14), known.lines, networks))
        marks.append([tally(known.text, " ".join(word.text for word in found)) for found in words[-1]])
    worst = int(np.argmin([row[0].score for row in marks]))
    return Measured([total(column) for column in zip(*marks, strict=True)], worst, words[worst])


def typed_rows(stages: str) -> tuple[list[str], list[float]]:
    """Lines such as “Face detection 91”, or “Face detection: 91.5%”. Or shares, such as 0.91, throughout."""
    names, scores = [], []
    for row in filter(None, map(str.strip, stages.splitlines())):
        parts = re.fullmatch(r"(.*?[^\s:,=])[\s:,=]+(\d+(?:[.,]\d+)?|\.\d+) *%?", row)
        if not parts or (score := float(parts[2].replace(",", "."))) > 100:
            raise InputError(f"“{row[:40]}” needs a name and then a score from 0 to 100, as in “Face detection 91”.")
        names.append(parts[1])
        scores.append(score)
    if not 2 <= len(names) <= MOST_STAGES + 1:
        raise InputError(f"Type a line for the system as it is, and then one for each stage, up to {MOST_STAGES}.")
    return names, scores if max(scores) > 1 or "%" in stages else [100 * share for share in scores]


def run(measured: Measured, system: str, stages: str) -> Ceiling:
    own = system == "own"
    names, scores = typed_rows(stages) if own else (NAMES, [round(100 * t.score, 1) for t in measured.tallies])
    return Ceiling(names, np.array(scores), gains(scores).round(9), None if own else measured)


def numbers(r: Ceiling) -> dict[str, float]:
    return {f"score with {k} stages perfect": score for k, score in enumerate(r.scores)}


def scene(trial: Trial[Ceiling]) -> Scene:
    r, panels = trial.result, [pipeline_panel(trial.result.names[1:], JOBS if trial.result.measured else ())]
    working = [f"As it is, the system scores {number(r.scores[0])}%."] + [
        f"{name} made perfect too: {number(after)} − {number(before)} = {number(gain)} points."
        for name, before, after, gain in zip(r.names[1:], r.scores[:-1], r.scores[1:], r.gains, strict=True)
    ]
    note = "These scores are typed in. The ones given at first are the course's example of recognising faces."
    if m := r.measured:
        panels.append(example_panel(trial.data.table[m.worst], m.words))
        readings = [" ".join(word.text for word in words) for words in m.words]
        working = [
            f"{step}\nScore = 2 × {t.right} right ÷ ({t.true} true + {t.found} found) characters\n"
            + (f"In this scene it reads “{reading[:90]}”." if reading else "In this scene it reads nothing.")
            for step, t, reading in zip(working, m.tallies, readings, strict=True)
        ]
        note = f"Dotted words are misread. One character is worth about {number(100 / m.tallies[0].true, 1)} points."
        if trial["weak"] != "none":
            note += f" A network in the weakened stage has lost {DAMAGE:.0%} of its first hidden layer."
    return Scene(
        [*panels, gains_panel(r.names, r.scores)],
        outcome(r),
        tone="warn" if r.gains.min() < 0 and not m else "good",
        working=Each(working),
        film=Film("Perfect stages", np.arange(len(r.scores)), "perfect", seconds=1.5 * len(r.scores)),
        note=note,
        uses_data=bool(m),
    )


def outcome(r: Ceiling) -> str:
    if r.gains.max() <= 0:
        return "No stage gains anything by being perfect, so these scores point to none of them."
    stages = sorted(zip(r.gains.tolist(), r.names[1:], strict=True), key=lambda stage: -stage[0])
    (most, _), (least, last) = stages[0], stages[-1]
    leaders = [f"“{name}”" for gain, name in stages if gain == most]
    result = (
        f"Work on {' or '.join(leaders)}. Making {'any one' if leaders[1:] else 'it'} perfect would win back "
        f"{number(most)} of the {number(100 - r.scores[0])} points that the system loses."
    )
    if least < 0:
        return f"{result} A score falls where a stage is made perfect: that is chance, or a slip in the table."
    if r.measured and 0 < most - stages[1][0] < CLOSE:
        return f"{result} “{stages[1][1]}” is about as good a choice, at {number(stages[1][0])}."
    return f"{result} No work on “{last}” could add more than {number(least)}." if least < most else result


def maths(trial: Trial[Ceiling]) -> list[Formula]:
    r = trial.result
    k = 1 + int(r.gains.argmax())
    formulas = [
        Formula(
            "A stage's ceiling",
            rf"\text{{gain}}_k = s_k - s_{{k-1}}, \qquad \text{{gain}}_{k} = {tex(r.scores[k])} - "
            rf"{tex(r.scores[k - 1])} = {tex(r.gains[k - 1])}",
            "sₖ is the score of the whole system when its first k stages are replaced by the right answers. The "
            "stages before k stay perfect, so stage k is not blamed for their mistakes.",
        ),
        Formula(
            "The gains add up",
            rf"{' + '.join(f'({tex(gain)})' if gain < 0 else tex(gain) for gain in r.gains)} = {tex(r.scores[-1])} - "
            rf"{tex(r.scores[0])}",
            "So every point that perfect stages would win back is laid at the door of exactly one stage.",
        ),
    ]
    if r.measured:
        t = r.measured.tallies[0]
        formulas.append(
            Formula(
                "The score",
                rf"s_0 = \frac{{2 \times \text{{right}}}}{{\text{{true}} + \text{{found}}}} = "
                rf"\frac{{2 \times {t.right}}}{{{t.true} + {t.found}}} = {tex(r.scores[0])}\%",
                "These count characters over all the scenes. It is F₁: missed text and imagined text both lower it.",
            )
        )
    return formulas


def table(trial: Trial[Ceiling]) -> pd.DataFrame:
    r = trial.result
    return pd.DataFrame({"perfect up to": r.names, "score (%)": r.scores, "gain": [np.nan, *r.gains]})


def listed(r: Ceiling) -> str:
    return "The gains are " + ", ".join(f"{n} {number(g)}" for n, g in zip(r.names[1:], r.gains, strict=True)) + "."


def judge_blame(trial: Trial[Ceiling]) -> Verdict:
    return Verdict(trial.result.best, listed(trial.result))


def judge_recogniser(trial: Trial[Ceiling]) -> Verdict:
    r = trial.result
    answer = "Most of what is lost" if r.gains[-1] > r.gains.sum() / 2 else "Little of it"
    return Verdict(answer, f"The system loses {number(r.gains.sum())} points. {listed(r)}")


def judge_background(trial: Trial[Ceiling]) -> Verdict:
    r = trial.result
    answer = "Under 1 point" if r.gains[0] < 1 else "Several points"
    return Verdict(answer, f"{number(r.scores[1])} − {number(r.scores[0])} = {number(r.gains[0])}. {listed(r)}")


LESSON = SlowLesson(
    title="Ceiling analysis",
    question="Which stage of a pipeline is worth working on?",
    intro="This pipeline reads signs: it finds each line, cuts it into characters and names them. Hand it the right "
    "answers one stage at a time with the slider, and see where the score jumps.",
    source=KnownScenes(),
    controls=[
        Choice("system", "Pipeline", "signs", {"signs": "Reading signs", "own": "Your own"}),
        Choice(
            "weak",
            "Weaken a stage",
            "none",
            {"none": "Leave them all as trained", **{stage: stage.capitalize() for stage in STAGES}},
            when=lambda s: s["system"] == "signs",
        ),
        Words(
            "stages",
            "Each stage, and the score (%)",
            FACES,
            longest=400,
            lines=8,
            help="First the system as it is. Then a line for each stage, with the score once it is perfect too.",
            when=lambda s: s["system"] == "own",
        ),
        Sweep("perfect", "Perfect stages", 0, range(MOST_STAGES + 1)),
    ],
    prepare=prepare,
    button="Measure the pipeline",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Damage the segmenter, which cuts lines into characters. Wrong letters come out of the "
            "recogniser. Which stage does the analysis blame?",
            answers=NAMES[1:],
            settings={"weak": "segmentation"},
            judge=judge_blame,
            expected="Segmentation",
            why="Given the right cuts, the recogniser does as well as ever. So the jump comes at segmentation.",
            flipped_by={"weak": "recognition"},
        ),
        Experiment(
            question="Now detection is damaged instead. How much of the loss would a perfect recogniser win back?",
            answers=["Most of what is lost", "Little of it"],
            settings={"weak": "detection"},
            judge=judge_recogniser,
            expected="Little of it",
            why="No recogniser can read a line that was never found.",
            flipped_by={"weak": "recognition"},
        ),
        Experiment(
            question="A system recognises 85% of faces. Its first stage removes the background, and a team wants a "
            "year to perfect it. What could that add?",
            answers=["Under 1 point", "Several points"],
            settings={"system": "own"},
            judge=judge_background,
            expected="Under 1 point",
            why="Removing the test set's backgrounds by hand shows the ceiling in a day, before the year is spent.",
            flipped_by={"stages": "As it is 85\nBackground removal 95\nThe rest 100"},
        ),
    ],
    maths=maths,
    slip="Each figure is the score of the whole system, not of one stage. A gain is the most that the work could "
    "bring: it does not say how hard the work is.",
    code=lambda t: [gains] if t["system"] == "own" else [with_truth, tally, gains, *[weakened] * (t["weak"] != "none")],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
