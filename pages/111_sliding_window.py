"""Lesson 11.1: one small classifier, asked about every part of a picture."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.palette import BEST, FOCUS
from dashboard.charts.pictures import moving_outlines, picture_panel
from dashboard.charts.windows import maps_panel, stride_panel
from dashboard.lesson import Experiment, Formula, Slider, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.signs import Signboard, Signs, painted
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex
from mlalgos import InputError
from mlalgos.arrays import Vector
from mlalgos.vision import Box
from mlalgos.vision.detection import COLUMNS, ROWS, ScoreMap, boxes, patches, scan, share_met, slide
from mlalgos.vision.features import cells, edges
from mlalgos.vision.images import Pyramid
from mlalgos.vision.networks import trained
from mlalgos.vision.regions import Labels, components, expand

SIZES = [12, 14, 18, 22, 28, 36, 44, 56, 72, 96]
STRIDES = [1, 2, 3, 4, 6, 8]
FRAMES, MOST_DRAWN = 40, 100


@dataclass
class Search:
    found: ScoreMap
    labels: Labels
    boxes: list[Box]
    cell: float  # in the picture's pixels
    windows: np.ndarray  # for each of STRIDES
    met: Vector


def prepare(data: np.ndarray, size: int) -> ScoreMap:
    if min(data.shape[:2]) < 2 * size:
        raise InputError("The picture is too small for this window. Look for smaller text, or use a larger picture.")
    return scan(Pyramid(data), size, trained().detector)


def run(finest: ScoreMap, stride: int, threshold: float, reach: int) -> Search:
    found = finest.every(stride)
    labels = patches(found, threshold, reach)
    text = components(finest.scores >= threshold)[0]
    windows = np.array([finest.every(k).scores.size for k in STRIDES])
    met = np.array([share_met(text, k) for k in STRIDES])
    return Search(found, labels, boxes(found, labels), finest.spacing, windows, met)


def numbers(r: Search) -> dict[str, float]:
    met = {f"share met at stride {k}": share for k, share in zip(STRIDES, r.met, strict=True)}
    return {"windows": r.labels.size, "highest h": float(r.found.scores.max()), "boxes": len(r.boxes), **met}


def scene(trial: Trial[Search]) -> Scene:
    r, threshold = trial.result, trial["threshold"]
    scores, spacing = r.found.scores, r.found.spacing
    tall, wide = scores.shape
    # Each frame stops at the best window of one row. The last has finished, and goes back to the best of all.
    rows = np.unique(np.linspace(0, tall - 1, FRAMES).round().astype(int))
    spots = np.array([*((scores[row].argmax(), row) for row in rows), divmod(scores.argmax(), wide)[::-1]])
    done = np.append(rows, tall)
    half = np.array([COLUMNS, ROWS]) * r.cell / 2
    window = [[Box(*(spot * spacing - half), *(spot * spacing + half))] for spot in spots]
    largest = sorted(r.boxes, key=lambda box: -box.area)[:MOST_DRAWN]
    so_far = [[box for box in largest if box.y1 - r.found.capital / 2 < row * spacing] for row in done]
    over = [*moving_outlines(so_far, BEST), *moving_outlines(window, FOCUS)]
    alt = f"The photo, with {count(len(r.boxes), 'box', 'boxes')} round what may be text."
    passed = np.count_nonzero(scores >= threshold)
    return Scene(
        [
            picture_panel("The window, and boxes round text", trial.data.table, over, alt=alt, width=1.6),
            maps_panel(r.found, r.labels, threshold, done, spots),
            stride_panel(STRIDES, r.windows, r.met, trial["stride"]),
        ],
        outcome(trial),
        tone="good" if r.boxes else "warn",
        working=Each(
            [
                f"The window at ({x * spacing:.0f}, {y * spacing:.0f}) scores h = {scores[y, x]:.3f}, so it is "
                f"{'text' if scores[y, x] >= threshold else 'not text'}.\n"
                f"{wide} across × {tall} down = {count(scores.size, 'window')}\n"
                f"{passed:,} with h ≥ {number(threshold)} → {np.count_nonzero(r.labels):,} once expanded → "
                f"{count(len(r.boxes), 'component')}"
                for x, y in spots
            ]
        ),
        film=Film("Window", np.append(rows * wide + spots[:-1, 0] + 1, scores.size), seconds=8),
        note=f"The window is {COLUMNS} × {ROWS} cells of {number(r.cell, 2)} pixels. A patch is a group of high "
        "scores at stride 1. The chart weighs patches by size, and averages over where a stride might start."
        + f" The {MOST_DRAWN} largest boxes are drawn."
        * (len(r.boxes) > MOST_DRAWN),
    )


def outcome(trial: Trial[Search]) -> str:
    r = trial.result
    result = f"It finds {count(len(r.boxes), 'box', 'boxes')} in {count(r.labels.size, 'window')}. {coverage(trial)}"
    if not r.met[0]:
        return result
    if (met := r.met[STRIDES.index(trial["stride"])]) < 0.9 or trial["stride"] == STRIDES[-1]:
        return f"{result} This stride saves work, but on average it steps over {percent(1 - met)} of the patches."
    return f"{result} Stride {STRIDES[-1]} is quicker, but steps over {percent(1 - r.met[-1])} of the patches."


def coverage(trial: Trial[Search]) -> str:
    size = trial["size"]
    if not isinstance(trial.data, Signboard):
        return f"This window fits capitals about {size} pixels tall. Other text needs another size."
    if not (truth := trial.data.truth):
        return "There is no sign in the picture: type some text under Data."
    if not (missed := missed_heights(trial)):
        return "Every line of text is covered."
    result = f"It misses {len(missed)} of {count(len(truth), 'line')}"
    if not (misfits := [height for height in missed if not 0.75 < height / size < 1.33]):
        return f"{result}."
    need = "a larger window" if misfits[0] > size else "a smaller window"
    need = "a window smaller than any here" if misfits[0] < 0.75 * SIZES[0] else need
    blame = ":" if len(misfits) == len(missed) else f", though size explains only {len(misfits)}:"
    return f"{result}{blame} capitals {misfits[0]:.0f} pixels tall need {need}."


def missed_heights(trial: Trial[Search]) -> list[float]:
    """The heights of the painted lines that are less than half inside boxes."""
    return [true.line.height for true in trial.data.truth if true.line.box.share_in(trial.result.boxes) < 0.5]


def maths(trial: Trial[Search]) -> list[Formula]:
    r, stride = trial.result, trial["stride"]
    (tall, wide), (height, width) = r.labels.shape, trial.data.table.shape[:2]
    step = tex(r.found.spacing, 3)
    return [
        Formula(
            "How many windows",
            rf"\frac{{W}}{{s}} \times \frac{{H}}{{s}} = \frac{{{width}}}{{{step}}} \times \frac{{{height}}}{{{step}}} "
            rf"\approx {wide} \times {tall} = {tex(r.labels.size)}",
            f"The picture is W by H pixels, and s is the stride in pixels: {count(stride, 'cell')} of "
            f"{number(r.cell, 3)}. This page scans once at stride 1, and longer strides reuse those scores.",
        ),
        Formula(
            "One window's score",
            rf"h(x) = P(\text{{text}} \mid x), \qquad y = 1 \text{{ if }} h(x) \ge {tex(trial['threshold'])}",
            f"x is {ROWS} × {COLUMNS} cells × 8 directions = {ROWS * COLUMNS * 8} numbers: how much edge runs each way "
            "in each cell. h is a neural network, trained on made-up signs to say 1 when a line of text runs through "
            "the middle of the window and fits its height.",
        ),
        Formula(
            "Expansion",
            rf"y'_{{i,j}} = \max_{{|d| \le {trial['reach']}}} y_{{i,\,j+d}}",
            "i is a row of the map and j a column. A place turns on if one near it in its row is on, so letters join "
            "into lines. Places that then touch, by a side or a corner, are one component, and each gets a box.",
        ),
    ]


def table(trial: Trial[Search]) -> pd.DataFrame:
    found = trial.result.found
    rows, columns = np.indices(found.scores.shape).reshape(2, -1) * found.spacing
    return pd.DataFrame(
        {"x": columns, "y": rows, "h(x)": found.scores.ravel(), "component": trial.result.labels.ravel()}
    )


def judge_work(trial: Trial[Search]) -> Verdict:
    before, now = trial.result.windows[0], trial.result.labels.size
    answer = "A quarter as many" if before / now > 3 else "Half as many" if before / now > 1.5 else "About as many"
    return Verdict(answer, f"Stride 1 takes {before:,} windows, and stride {trial['stride']} takes {now:,}.")


def judge_misses(trial: Trial[Search]) -> Verdict:
    r = trial.result
    if not r.met[0]:
        return Verdict("There is no text to find", "No window reaches the threshold, even at stride 1.")
    met = r.met[STRIDES.index(trial["stride"])]
    return Verdict(
        "It steps over much of the text" if met < 0.75 else "It finds the text just as well",
        f"With {r.labels.size:,} windows for {r.windows[0]:,}, it lands on {percent(met)} of the patches on average.",
    )


def judge_size(trial: Trial[Search]) -> Verdict:
    missed, truth = missed_heights(trial), trial.data.truth
    small = min(true.line.height for true in truth)
    answer = "Only the large sign" if missed and max(missed) < 1.5 * small else "Only the small sign"
    answer = "Both signs" if not missed else "Neither" if len(missed) == len(truth) else answer
    return Verdict(answer, f"Boxes cover {len(truth) - len(missed)} of the {len(truth)} lines.")


LESSON = SlowLesson(
    title="Sliding windows",
    question="Where in the picture is the text?",
    intro="A classifier judges one small window: text or not. Slide it everywhere, keep the high scores, expand them "
    "until letters join, and box each patch. Press play to watch.",
    source=Signs(),
    controls=[
        Slider("size", "Text height to look for (pixels)", 18, SIZES),
        Slider("stride", "Stride (cells)", 1, STRIDES),
        Slider("threshold", "Threshold", 0.5, [0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]),
        Slider("reach", "Sideways expansion (steps)", 2, range(7)),
    ],
    prepare=prepare,
    quick=painted,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Double the stride, from 1 cell to 2. How many windows must be classified?",
            answers=["About as many", "Half as many", "A quarter as many"],
            settings={"stride": 2},
            judge=judge_work,
            expected="A quarter as many",
            why="There are half as many across and half as many down. Every window costs the same, so time falls too.",
            flipped_by={"stride": 1},
        ),
        Experiment(
            question="A stride of 8 cells does a sixty-fourth of the work. What happens to the search?",
            answers=["It finds the text just as well", "It steps over much of the text", "There is no text to find"],
            settings={"stride": 8},
            judge=judge_misses,
            expected="It steps over much of the text",
            why="The classifier says yes only when a line runs near the middle of its window. A long stride can "
            "land above a line and then below it.",
            flipped_by={"stride": 2},
        ),
        Experiment(
            question="Make the window twice as large. Which signs does it find?",
            answers=["Both signs", "Only the large sign", "Only the small sign", "Neither"],
            settings={"data": "coffee", "size": 36},
            judge=judge_size,
            expected="Only the large sign",
            why="The classifier knows text of one size, relative to its window. So the whole pipeline scans again "
            "and again, with a window about a quarter larger each time.",
            flipped_by={"size": 18},
        ),
    ],
    maths=maths,
    slip="A larger window does not need another classifier. The picture is shrunk instead, until the window is the "
    "size that the classifier was trained on.",
    code=lambda _: [scan, slide, edges, cells, patches, expand, components, boxes],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
