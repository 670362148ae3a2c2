"""Ceiling analysis: a pipeline's stages in a row, and what making each one perfect would add."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import HIDDEN, axis, bars, label, line
from dashboard.charts.palette import BEST, FOCUS, INK, MODEL, MUTED, faint
from dashboard.charts.pictures import picture_panel
from dashboard.charts.windows import moving_outlines, outlines
from dashboard.stage import Each, Panel
from dashboard.text import for_plotly, number, plus
from mlalgos.arrays import Vector
from mlalgos.vision import Box, Word


def pipeline_panel(stages: Sequence[str]) -> Panel:
    """The stages from top to bottom. In frame k the first k of them are replaced by the truth."""
    n, roomy = len(stages), len(stages) <= 4
    middles, half = np.arange(n) + 0.5, 0.3 if roomy else 0.33
    boxes = [Box(0.02, y - half, 0.98, y + half) for y in middles]
    perfect = [outlines(boxes[:k] or [Box(*[np.nan] * 4)]) for k in range(n + 1)]
    joint = "<br>" if roomy else ": "
    captions = [
        [
            f"<b>{for_plotly(name, 22)}</b>" + (f"{joint}{'the truth' if j < k else 'as it is'}" if roomy else "")
            for j, name in enumerate(stages)
        ]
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
    return Panel("The pipeline", traces, layout, alt=f"{', then '.join(stages)}.", width=0.55)


def gains_panel(names: Sequence[str], scores: Vector) -> Panel:
    """A step for each stage, from the score before it was made perfect to the score after."""
    rows, gains = np.arange(len(scores)), np.diff(scores)
    room = max(100 - scores.min(), 4)
    low = max(5 * np.floor((scores.min() - room / 3) / 5), 0)
    starts = np.append(low, scores[:-1])
    colours = [MUTED, *(FOCUS if gain == gains.max() > 0 else MODEL for gain in gains)]
    captions = [f"{for_plotly(names[0], 30)}: <b>{number(scores[0], 3)}%</b>"] + [
        f"{for_plotly(name, 22)} perfect: {number(score, 3)}%  <b>({plus(round(gain, 1))})</b>"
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
    return Panel("What each stage could add", traces, layout, alt=alt, width=1.15)


def example_panel(pixels: NDArray[np.uint8], words: Sequence[Sequence[Word]]) -> Panel:
    """One scene, with a box round each word that each frame reads."""
    over = moving_outlines([[word.box for word in frame] for frame in words], BEST)
    return picture_panel("The scene that it reads worst", pixels, over, alt="A photo with signs painted in.", width=1.2)
