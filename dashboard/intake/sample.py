"""The examples that a lesson runs on: chosen columns and rows of a data set, with the learner's edits."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.intake.datasets import Dataset
from dashboard.text import count
from mlalgos.arrays import Matrix, Vector

MAX_DRAWN = 500
BLANK_PAGE = (0.0, 10.0)

# A row's number and its new values, or None if it was removed. Added rows have negative numbers.
Edit: TypeAlias = tuple[int, tuple[float, ...] | None]


@dataclass(frozen=True)
class Sample:
    table: pd.DataFrame  # the features, then the target, indexed by row number
    drawn: pd.DataFrame  # as many of those rows as a chart can show
    extent: Matrix  # each column's least and greatest value, before and after the edits
    summary: str
    classes: tuple[str, ...] = ()  # the names of y = 0, 1, …, if the target is a class

    @property
    def features(self) -> list[str]:
        return list(self.table.columns[:-1])

    @property
    def target(self) -> str:
        return self.table.columns[-1]


def take(
    dataset: Dataset,
    columns: tuple[str, ...],
    target: tuple[Vector, tuple[str, ...]],
    rows: int,
    seed: int,
    edits: tuple[Edit, ...],
    draws: bool = True,
) -> Sample:
    """Up to so many complete rows. For one seed, a larger sample holds every smaller one."""
    y, classes = target
    values = np.column_stack([dataset.table[list(columns[:-1])].to_numpy(), y])
    complete = np.flatnonzero(~np.isnan(values).any(axis=1))
    shuffled = np.random.default_rng(seed).permutation(complete)[:rows]
    placed = {row: at for row, at in edits if at is not None}
    kept = shuffled[~np.isin(shuffled, [row for row, _ in edits])]
    new = np.array(list(placed.values())).reshape(len(placed), len(columns))

    def table_of(untouched: NDArray[np.int_]) -> pd.DataFrame:
        index = np.concatenate([untouched, list(placed)]).astype(int)
        order = np.argsort(np.where(index < 0, len(values) - index, index))  # added rows go last
        return pd.DataFrame(np.vstack([values[untouched], new])[order], index[order], list(columns))

    table = table_of(kept)
    drawn = table if len(kept) <= MAX_DRAWN else table_of(kept[:MAX_DRAWN])
    every = np.vstack([values[shuffled] if len(shuffled) else np.outer(BLANK_PAGE, np.ones(len(columns))), new])

    total = count(len(complete), dataset.noun)
    parts = [f"a random {len(shuffled):,} of {total}" if len(shuffled) < len(complete) else total]
    if not len(values):
        parts = [count(len(table), dataset.noun)]
    elif edits:
        parts.append(f"with {count(len(edits), 'edit')} of yours")
    if draws and len(drawn) < len(table):
        parts.append(f"of which at most {len(drawn):,} are drawn")
    summary = f"{dataset.name}: {', '.join(parts)}."
    if gaps := len(values) - len(complete):
        summary += f" Left out {count(gaps, 'row')} with a gap."
    return Sample(table, drawn, np.array([every.min(axis=0), every.max(axis=0)]), summary, classes)
