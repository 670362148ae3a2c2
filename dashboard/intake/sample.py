"""The examples that a lesson runs on: chosen columns and rows of a data set, with the learner's edits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.intake.datasets import Dataset
from dashboard.text import count
from mlalgos.arrays import Matrix, Vector

MAX_DRAWN = 500
BLANK_PAGE = (0.0, 10.0)

# A row's number and its new values, or None if it was removed. Added rows have negative numbers.
type Edit = tuple[int, tuple[float, ...] | None]


@dataclass(frozen=True)
class Sample:
    table: pd.DataFrame  # the features, then the target, indexed by row number
    drawn: pd.DataFrame  # as many of those rows as a chart can show
    extent: Matrix  # each column's least and greatest value, before and after the edits
    summary: str
    classes: tuple[str, ...] = ()  # the names of y = 0, 1, …, if the target is a class

    @property
    def features(self) -> list[str]:
        return self.table.columns.tolist()[:-1]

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
    (y, classes), at = target, np.array([dataset.columns[name] for name in columns[:-1]])
    gaps = np.isnan(y)
    for j in at[dataset.has_gaps[at]]:
        gaps |= np.isnan(dataset.values[:, j])
    complete = np.flatnonzero(~gaps)
    shuffled = np.random.default_rng(seed).permutation(complete)[:rows]
    kept = shuffled[~np.isin(shuffled, [row for row, _ in edits])] if edits else shuffled
    placed = {row: place for row, place in edits if place is not None}
    new = np.array(list(placed.values())).reshape(len(placed), len(columns)).T
    names = pd.Index(columns, dtype=object)

    def values_of(index: NDArray[np.int_]) -> Matrix:
        """A row for each column, as pandas keeps them."""
        return np.vstack([dataset.values.T[np.ix_(at, index)], y[index]])

    def table_of(untouched: NDArray[np.int_]) -> pd.DataFrame:
        values = values_of(index := np.sort(untouched))
        if placed:
            index = np.append(index, list(placed))
            order = np.argsort(np.where(index < 0, len(y) - index, index))  # added rows go last
            values, index = np.hstack([values, new])[:, order], index[order]
        return pd.DataFrame(values.T, index, names, copy=False)

    table = table_of(kept)
    drawn = table if len(kept) <= MAX_DRAWN else table_of(kept[:MAX_DRAWN])
    every = table.to_numpy().T
    if edits or not len(shuffled):
        every = np.hstack([values_of(shuffled) if len(shuffled) else np.tile(BLANK_PAGE, (len(columns), 1)), new])

    total = count(len(complete), dataset.noun)
    parts = [f"a random {len(shuffled):,} of {total}" if len(shuffled) < len(complete) else total]
    if not len(y):
        parts = [count(len(table), dataset.noun)]
    elif edits:
        parts.append(f"with {count(len(edits), 'edit')} of yours")
    if draws and len(drawn) < len(table):
        parts.append(f"of which at most {len(drawn):,} are drawn")
    summary = f"{dataset.name}: {', '.join(parts)}."
    if gaps.any():
        summary += f" Left out {count(gaps.sum(), 'row')} with a gap."
    return Sample(table, drawn, np.array([every.min(axis=1), every.max(axis=1)], float), summary, classes)
