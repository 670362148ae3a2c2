"""From a whole table to a matrix of features, for the rows at hand and for a second table later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlalgos.arrays import InputError, Matrix, Rows, Vector
from mlalgos.doctor.cells import UNCLEAR_DATES, Cells, as_days, as_text, is_filled, read_cells, spelt
from mlalgos.doctor.columns import Categories, Column, Dates, Numbers
from mlalgos.features import mean_and_spread, scale

RANKING_ROWS = 3000
BLOCK = 5000  # rows at a time
MOST_UNREAD = 0.2  # of a second table's cells in a column; past this it is surely written some other way


def relevance(X: Matrix, Y: Matrix) -> Vector:
    """Each feature's strongest correlation with a column of Y: the target, or a 0 or 1 for each class."""
    X, Y = X[:RANKING_ROWS], Y[:RANKING_ROWS]
    return np.abs(scale(X, *mean_and_spread(X)).T @ scale(Y, *mean_and_spread(Y))).max(axis=1) / len(X)


@dataclass(frozen=True)
class Treatment:
    columns: Sequence[Column]
    kept: Sequence[Rows]  # which of each column's features are used

    @property
    def used(self) -> list[tuple[Column, Rows]]:
        return [(column, kept) for column, kept in zip(self.columns, self.kept, strict=True) if len(kept)]

    @property
    def width(self) -> int:
        return sum(map(len, self.kept))

    def features(self, cells: Mapping[str, Cells], rows: Rows) -> Matrix:
        X, j = np.empty((len(rows), self.width)), 0
        for column, kept in self.used:
            for i in range(0, len(rows), BLOCK):
                X[i : i + BLOCK, j : j + len(kept)] = column.features(cells[column.name][rows[i : i + BLOCK]])[:, kept]
            j += len(kept)
        return X

    def read(self, table: Any) -> dict[str, Cells]:
        """The cells that the model needs from another table. Capitals and spaces in its names do not matter."""
        given = {plain(str(name)): name for name in table} | {str(name): name for name in table}
        found = {column.name: given.get(column.name, given.get(plain(column.name))) for column, _ in self.used}
        if missing := [f"“{name}”" for name, match in found.items() if match is None]:
            more = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
            raise InputError(f"The table lacks columns that the model uses: {', '.join(missing[:5])}{more}.")
        cells = {name: read_cells(table[match]) for name, match in found.items()}
        require_equal_lengths(cells)
        return cells


def plain(name: str) -> str:
    return " ".join(spelt(name).casefold().split())


def require_equal_lengths(cells: Mapping[str, Cells]) -> None:
    lengths = sorted({len(column) for column in cells.values()})
    if len(lengths) > 1:
        raise InputError(f"The columns must be equally long, not {lengths[0]:,} and {lengths[-1]:,}.")
    if not any(lengths):
        raise InputError("The table has no rows.")


def surprise(column: Column, cells: Cells) -> str:
    """A note on cells that cannot be read as in training. Too many are refused, rather than taken for gaps."""
    filled = is_filled(cells)
    if not filled.any():
        return f"“{column.name}” is empty, so every cell counts as a gap."
    unread = np.flatnonzero(filled & np.isnan(column.values(cells)))
    if not len(unread):
        unexpected = isinstance(column, Numbers) and not column.flags_gaps and not filled.all()
        return f"“{column.name}” has gaps ({(~filled).sum():,}), which take the training rows' median." * unexpected
    example = as_text(cells[unread[:1]]).distinct[0][:30]
    found = f"In “{column.name}”, {len(unread):,} of {filled.sum():,} cells, such as “{example}”,"
    if isinstance(column, Categories):
        return f"{found} hold a value that no training row has. They count as none of its categories."
    # If a few dates are written another way, then others may have had their day and month swapped.
    swapped = isinstance(column, Dates) and np.isfinite(as_days(as_text(cells[unread]).distinct, UNCLEAR_DATES)).any()
    if swapped or len(unread) > MOST_UNREAD * filled.sum():
        advice = "Write dates as 2024-12-31." if isinstance(column, Dates) else "Write them as in the first table."
        raise InputError(f"{found} cannot be read as {column.kind}. {advice}")
    return f"{found} cannot be read as {column.kind}. They count as gaps."


def narrowed(columns: Sequence[Column], training: Mapping[str, Cells], Y: Matrix, most: int) -> Treatment:
    """All the columns' features or, if they are too many, those most correlated with the target."""
    first = {column.name: training[column.name][:RANKING_ROWS] for column in columns}
    widths = [column.features(first[column.name][:1]).shape[1] for column in columns]
    if sum(widths) <= most:
        return Treatment(columns, [np.arange(width) for width in widths])
    strength = np.concatenate([relevance(column.features(first[column.name]), Y) for column in columns])
    chosen = np.isin(np.arange(len(strength)), np.argsort(-strength, kind="stable")[:most])
    kept = [np.flatnonzero(part) for part in np.split(chosen, np.cumsum(widths)[:-1])]
    told = [
        replace(column, action=f"{column.action} Of its features, {len(some)} in {width} are among the best {most}.")
        if len(some) < width
        else column
        for column, some, width in zip(columns, kept, widths, strict=True)
    ]
    return Treatment(told, kept)
