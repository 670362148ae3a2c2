"""Ceiling analysis: a pipeline's stages in a row, and what making each one perfect would add."""

from collections.abc import Sequence

import numpy as np

from dashboard.charts.marks import HIDDEN, axis, bars, label, line
from dashboard.charts.palette import BEST, ERROR, FOCUS, INK, MODEL, MUTED, faint
from dashboard.charts.pictures import moving_outlines, outlines, picture_panel
from dashboard.stage import Each, Panel
from dashboard.text import for_plotly, number, plus
from mlalgos.arrays import Vector
from mlalgos.vision import Box, Word
from mlalgos.vision.scoring import plain_words
from mlalgos.vision.truth import KnownScene


def pipeline_panel(stages: Sequence[str], jobs: Sequence[str]) -> Panel:
    """The stages from top to bottom. In frame k the first k of them are replaced by the truth."""
    n, roomy = len(stages), len(stages) <= 4
    middles, half = np.arange(n) + 0.5, 0.3 if roomy else 0.33
    boxes = [Box(0.02, y - half, 0.98, y + half) for y in middles]
    perfect = [outlines(boxes[:k]) for k in range(n + 1)]
    doing = [f"<br>{job}" for job in jobs] or ["<br>as it is" * roomy] * n
    names = [f"<b>{for_plotly(name, 22)}</b>" for name in stages]
    captions = [
        [name + ("<br>made perfect" * roomy if j < k else doing[j]) for j, name in enumerate(names)]
        for k in range(n + 1)
    ]
    traces = [
        line(*outlines(boxes), MUTED, width=1.5),
        line(
            Each([x for x, _ in perfect]),
            Each([y for _, y in perfect]),
            BEST,
            fill="toself",
            fillcolor=faint(BEST, 0.2),
        ),
        label(np.full(n, 0.5), middles, Each(captions), size=14),
        label(np.full(n - 1, 0.5), middles[1:] - 0.5, ["↓"] * (n - 1), MUTED, size=20 if roomy else 11),
    ]
    layout = {
        "xaxis": {**HIDDEN, "range": [0, 1]},
        "yaxis": {**HIDDEN, "range": [n, 0]},
        "margin": {"l": 2, "r": 10, "t": 2, "b": 2},
    }
    return Panel("The pipeline", traces, layout, alt=f"{', then '.join(stages)}.", width=0.62)


def gains_panel(names: Sequence[str], scores: Vector) -> Panel:
    """A step for each stage, from the score before it was made perfect to the score after."""
    rows, gains = np.arange(len(scores)), np.diff(scores).round(9)
    room = max(100 - scores.min(), 4)
    low = max(5 * np.floor((scores.min() - room / 3) / 5), 0)
    starts = np.append(low, scores[:-1])
    colours = [MUTED, *(FOCUS if gain == gains.max() > 0 else MODEL for gain in gains)]
    captions = [f"{for_plotly(names[0], 30)}: <b>{number(scores[0])}%</b>"] + [
        f"{for_plotly(name, 22)}: <b>{plus(gain)}</b> → {number(score)}%"
        for name, score, gain in zip(names[1:], scores[1:], gains, strict=True)
    ]
    traces = [
        bars(starts - low, rows, faint(MUTED, 0.2), orientation="h", base=low, width=0.36, hoverinfo="skip"),
        bars(scores - starts, rows, colours, orientation="h", base=starts, width=0.36, hoverinfo="skip"),
        label(
            np.full(len(rows), low + room / 100), rows - max(0.31, 0.062 * len(rows)), captions, where="middle right"
        ),
        line(Each(scores[:, None].repeat(2, axis=1)), Each(rows[:, None] + [-0.24, 0.24]), INK, width=3),
    ]
    layout = {
        "xaxis": axis("Score of the whole system (%)", (low, 100 + room / 25), fixedrange=True),
        "yaxis": {**HIDDEN, "range": [len(rows) - 0.6, -0.8]},
        "barmode": "overlay",
        "margin": {"l": 12, "r": 12, "t": 4, "b": 40},
    }
    alt = ", ".join(f"{name} {number(score, 3)}%" for name, score in zip(names, scores, strict=True))
    return Panel("What a perfect stage adds", traces, layout, alt=alt, width=1.15)


def example_panel(known: KnownScene, words: Sequence[Sequence[Word]]) -> Panel:
    """One scene, with a box round each word that each frame reads."""
    true = plain_words(known.text)
    right, wrong = (
        [[word.box for word in frame if (word.text.upper() in true) == wanted] for frame in words]
        for wanted in (True, False)
    )
    over = [*moving_outlines(wrong, ERROR, "dot"), *moving_outlines(right, BEST)]
    return picture_panel("The scene that it reads worst", known.image, over, alt=f"Signs: {known.text}.", width=1.2)
