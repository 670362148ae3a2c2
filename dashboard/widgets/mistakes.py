"""Under the spam filter's stage: the texts that it gets most wrong."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from dashboard.lesson.display import plain
from dashboard.text import number
from mlalgos.arrays import Vector
from mlalgos.logistic import sigmoid

MOST = 12  # of each kind


def draw(texts: Sequence[str], y: Vector, z: Vector, name: str) -> None:
    """The texts with y = 1 are called `name`. The filter stops those with θᵀx ≥ 0."""
    plain("Error analysis: what do the mistakes on the cross-validation set have in common?", "strong")
    worst_first = np.argsort(-np.abs(z))
    wrong = worst_first[((z >= 0) != y)[worst_first]]
    groups = {f"Missed cases of “{name}”": wrong[y[wrong] == 1], "Wrongly stopped": wrong[y[wrong] == 0]}
    for column, (heading, rows) in zip(st.columns(2), groups.items(), strict=True):
        title = f"{escape(heading)}: {len(rows):,}" + f", of which the worst {MOST}" * (len(rows) > MOST)
        shown = zip(rows[:MOST], sigmoid(z[rows[:MOST]]), strict=True)
        items = "".join(f"<li><b>h = {number(h, 2)}</b> {escape(texts[i])}</li>" for i, h in shown)
        column.html(f'<p class="plain">{title}</p><ul style="overflow-wrap: anywhere; font-size: 0.9rem">{items}</ul>')
