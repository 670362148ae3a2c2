"""Lesson 11.2: three learnt stages in a row read the text in a photo."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.reading import NAMES, detection_panel, recognition_panel, segmentation_panel
from dashboard.lesson import Experiment, Formula, Slider, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.signs import Signboard, Signs, painted
from dashboard.stage import Each, Film, Scene
from dashboard.stage.scene import MAX_FRAMES
from dashboard.text import count, percent, tex
from mlalgos.progress import Progress, quietly
from mlalgos.vision import Word
from mlalgos.vision.detection import find_lines
from mlalgos.vision.images import Pyramid
from mlalgos.vision.lines import Line
from mlalgos.vision.networks import trained
from mlalgos.vision.pipeline import Reading, detect, read_line, read_lines
from mlalgos.vision.recognition import best_path, choose_characters, recognise
from mlalgos.vision.scoring import Tally, tally
from mlalgos.vision.segmentation import find_gaps, gap_scores
from mlalgos.vision.spelling import spell

SMALLEST = 12  # pixels: the smallest capitals that are looked for
GOOD = 0.9  # a score
SHOWN, MOST_QUOTED = 4, 160


@dataclass
class Text:
    readings: list[Reading]  # those with words first
    words: list[Word]

    def __str__(self) -> str:
        return " / ".join(" ".join(word.text for word in r.words) for r in self.readings if r.words)


def prepare(data: np.ndarray, report: Progress = quietly) -> tuple[Pyramid, list[Line]]:
    picture = Pyramid(data)
    return picture, detect(picture, trained(), report, SMALLEST)


def run(detected: tuple[Pyramid, list[Line]], slip: float, first: int) -> Text:
    picture, lines = detected
    readings = read_lines(picture, [line.lowered(slip) for line in lines], trained())
    return Text(sorted(readings, key=lambda r: not r.words), [word for r in readings for word in r.words])


def numbers(r: Text) -> dict[str, float]:
    words = {f"confidence in word {k} ({word.text})": word.confidence for k, word in enumerate(r.words, start=1)}
    return {"lines": len(r.readings), "words": len(r.words), **words}


def marked(trial: Trial[Text]) -> Tally:
    """The reading against what was painted. Only for a Signboard."""
    return tally(" ".join(true.text for true in trial.data.truth), str(trial.result))


def shown(trial: Trial[Text]) -> tuple[int, list[Reading]]:
    """The few lines that the later panels have room for, and how many come before them."""
    readings = trial.result.readings
    before = max(min(trial["first"] - 1, len(readings) - SHOWN), 0)
    return before, readings[before : before + SHOWN]


def scene(trial: Trial[Text]) -> Scene:
    r, (before, readings) = trial.result, shown(trial)
    frames = [(k, i) for k, reading in enumerate(readings) for i in range(len(reading.spelt))][:MAX_FRAMES]
    panels = [detection_panel(trial.data.table, r.readings, "1. Detection: lines of text", 1.45)]
    panels += [segmentation_panel(readings, frames)] if readings else []
    right = bool(r.words) and (not isinstance(trial.data, Signboard) or marked(trial).score > GOOD)
    note = (
        "Dotted boxes and orange letters were too doubtful or short to keep. Strips are shown level, and dark on light."
    )
    if len(readings) < len(r.readings):
        note += f" Lines {before + 1} to {before + len(readings)} of {len(r.readings)} are shown."
    still = Scene(panels, outcome(trial), tone="good" if right else "warn", note=note)
    if not frames:
        return still
    return replace(
        still,
        panels=[*panels, recognition_panel(readings, frames)],
        working=Each([working(readings[k], i) for k, i in frames]),
        film=Film("Character", np.arange(len(frames)) + 1, seconds=min(len(frames) / 3, 20)),
    )


def working(reading: Reading, i: int) -> str:
    found, letter = reading.characters, reading.spelt[i]
    word, likeliest = reading.guesses[found.starts_word[: i + 1].sum() - 1], NAMES[found.chances[i].argmax()]
    habit = f", but {letter} suits the word" if likeliest != letter else ""
    return (
        f"The piece runs from column {found.left[i]:.0f} to {found.right[i]:.0f} of its strip.\n"
        f"Its likeliest class is {likeliest}, at {found.chances[i].max():.3f}{habit}.\n"
        f"“{word.text}” has a confidence of {word.confidence:.2f}, and is "
        f"{'kept' if word in reading.words else 'dropped'}."
    )


def outcome(trial: Trial[Text]) -> str:
    r, text = trial.result, str(trial.result)
    if r.words:
        result = f"It reads “{text[:MOST_QUOTED]}{'…' * (len(text) > MOST_QUOTED)}”."
    elif r.readings:
        result = f"No words were read. Detection offered {count(len(r.readings), 'line')}, but none was legible."
    else:
        result = "No text was found, so the later stages have nothing to read."
    if isinstance(trial.data, Signboard) and trial.data.truth:
        marks = marked(trial)
        result += f" It gets {marks.right} of {count(marks.true, 'character')} right."
    return f"{result} {hindrance(trial)}".strip()


def hindrance(trial: Trial[Text]) -> str:
    """The likeliest reason for a poor reading."""
    if trial["slip"] and trial.result.readings:
        return "The later stages are unchanged, but they see only what the slipped boxes hold."
    if not isinstance(trial.data, Signboard):
        return "" if trial.result.words else "It needs sharp, level print that is not too small."
    if not trial.data.truth:
        return "Nothing is painted on this photo: type some letters or digits."
    if marked(trial).score > GOOD:
        return ""
    if (least := min(true.line.height for true in trial.data.truth)) < 0.75 * SMALLEST:
        return f"Some letters are only {least:.0f} pixels tall. Try shorter lines, or larger capitals under Data."
    if abs(trial["turn"]) > 15:
        return "Few of its training signs were tilted so far."
    return "Its training signs were sharper than this." if trial["blur"] > 1 else ""


def maths(trial: Trial[Text]) -> list[Formula]:
    r, sizes = trial.result, [" → ".join(map(str, [T[0].shape[1] - 1, *map(len, T)])) for T in trained()]
    pieces = sum(len(reading.spelt) for reading in r.readings)
    steps = ["photo", count(len(r.readings), "line"), count(pieces, "piece"), count(len(r.words), "word")]
    formulas = [
        Formula(
            "The pipeline",
            r" \to ".join(rf"\text{{{step}}}" for step in steps),
            f"Each stage is a neural network. Their layers have {sizes[0]} units for detection, {sizes[2]} for "
            f"segmentation and {sizes[3]} for recognition. Detection has a helper, {sizes[1]}, that finds each "
            "line's top and baseline. All four learnt from made-up signs.",
        ),
        Formula(
            "Choosing the cuts",
            r"\max_{\text{cuts}} \; \sum_{\text{pieces}} \log c + \frac{1}{2} \sum_{\text{cuts}} \log \frac{g}{1 - g}",
            "g is the segmenter's probability that a cut is in a gap. c is the recogniser's for its two likeliest "
            "characters together, as O and 0 can look the same. So a doubtful cut is made only if both halves read "
            "well. A piece may be passed over as a stray mark instead, with c a tenth of the probability of “none”. "
            "A word's confidence is the mean of its c. The shorter it is, the surer it must be to be kept, and one "
            "character alone on a line never is.",
        ),
    ]
    if isinstance(trial.data, Signboard) and trial.data.truth:
        marks = marked(trial)
        formulas.append(
            Formula(
                "The score",
                rf"\frac{{2 \times \text{{right}}}}{{\text{{true}} + \text{{found}}}} = \frac{{2 \times {marks.right}}}"
                rf"{{{marks.true} + {marks.found}}} = {tex(marks.score, 3)}",
                "These count characters, whatever their case. A word that is less than half right earns nothing.",
            )
        )
    return formulas


def table(trial: Trial[Text]) -> pd.DataFrame:
    rows = [(word.text, word.confidence, *word.box) for word in trial.result.words]
    return pd.DataFrame(
        rows or [("No words were read",) + (np.nan,) * 5],
        columns=["word", "confidence", "left", "top", "right", "bottom"],
    )


def judge_slip(trial: Trial[Text]) -> Verdict:
    now, before = marked(trial).score, marked(trial.but(slip=0)).score
    answer = "The reading is ruined" if now < before / 2 else "The later stages make up for it"
    return Verdict(answer, f"The score is {percent(now)}. With the boxes in place it is {percent(before)}.")


def judge_nonsense(trial: Trial[Text]) -> Verdict:
    marks = marked(trial)
    answer = "It reads them as they are" if marks.score > GOOD else "It cannot read them"
    return Verdict(answer, f"It reads “{trial.result}”: {marks.right} of the {marks.true} characters.")


def judge_tilt(trial: Trial[Text]) -> Verdict:
    true = trial.data.truth[0]
    marks = tally(true.text, str(trial.result))
    answer = "It still reads it" if marks.right >= 0.8 * marks.true else "It fails"
    return Verdict(answer, f"Of the {marks.true} characters on the blue sign, it reads {marks.right}.")


LESSON = SlowLesson(
    title="Photo OCR",
    question="How does a computer read a sign?",
    intro="One network finds the lines, a second finds the gaps between characters, and a third names each piece. "
    "Type a sign of your own, or upload a photo of a real one under Data.",
    source=Signs(),
    controls=[
        Slider("slip", "Slip the boxes down (letter heights)", 0, [k / 10 for k in range(8)]),
        Slider("first", "Show from line", 1, range(1, 98, 3), when=lambda s: not painted(s)),
    ],
    beside=["text", "turn", "blur"],
    prepare=prepare,
    button="Read the signs",
    quick=painted,
    held=["turn", "blur"],  # typed text already waits, until the learner applies it
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Detection slips: every box is 0.6 of a letter too low. Segmentation and recognition are as good "
            "as ever. What happens?",
            answers=["The later stages make up for it", "The reading is ruined"],
            settings={"data": "coffee", "slip": 0.6},
            judge=judge_slip,
            expected="The reading is ruined",
            why="Each stage sees only what the one before hands it, so errors carry forward. Ceiling analysis, in "
            "lesson 5.6, finds the stage that is to blame.",
            flipped_by={"slip": 0.1},
        ),
        Experiment(
            question="The signs say “Zurp 482” and “KWEXT BAGH”, which are not words. What does it read?",
            answers=["It reads them as they are", "It cannot read them"],
            settings={"data": "coffee", "text": "Zurp 482\nKWEXT BAGH"},
            judge=judge_nonsense,
            expected="It reads them as they are",
            why="It has no dictionary. It learnt the shapes of 62 characters, and names them one at a time.",
            flipped_by={"blur": 4},
        ),
        Experiment(
            question="Tilt the blue sign by 40°. You can still read it. Can the pipeline?",
            answers=["It still reads it", "It fails"],
            settings={"data": "coffee", "turn": 40},
            judge=judge_tilt,
            expected="It fails",
            why="Few of its training signs were tilted past 15°. It copes with the distortions that it was shown, "
            "which is the idea behind the next lesson.",
            flipped_by={"turn": 12},
        ),
    ],
    maths=maths,
    slip="Wrong letters do not prove that the recogniser is at fault. It may have been handed half a letter, or two.",
    code=lambda _: [
        detect,
        find_lines,
        read_line,
        gap_scores,
        find_gaps,
        recognise,
        choose_characters,
        best_path,
        spell,
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
