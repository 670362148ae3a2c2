"""The column to predict: whether it is a number or a class, and which rows can be learnt from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Rows, require_choice
from mlalgos.doctor.cells import Cells, Text, as_numbers, is_filled

FEW_VALUES, MAX_CLASSES, FEWEST_IN_A_CLASS, FEWEST_ROWS = 10, 50, 3, 10


@dataclass(frozen=True)
class Target:
    """`y` has a number, or a class counted from 0, for each of `rows`. Of two classes, the rarer is 1."""

    rows: Rows
    y: NDArray[Any]
    classes: NDArray[Any]  # empty, for regression
    reason: str  # why it is taken as it is
    left_out: str  # what became of the other rows


def read_target(name: str, cells: Cells, task: str = "auto") -> Target:
    """Text, two values, or up to ten whole numbers are classes, unless `task` says otherwise."""
    require_choice("task", task, ("auto", "regression", "classification"))
    if task == "regression" and isinstance(cells, Text):
        if np.isfinite(as_numbers(cells)).sum() < is_filled(cells).sum() / 2:
            raise InputError(f"“{name}” holds text, and regression needs numbers. Predict it as classes.")
        cells = as_numbers(cells)
    rows = np.flatnonzero(is_filled(cells))
    left_out = f"Rows left out for want of a target: {len(cells) - len(rows):,}." * (len(rows) < len(cells))
    values = cells[rows]
    if isinstance(values, Text):
        codes = values.folded().codes
        firsts = np.unique(codes, return_index=True)[1]
        distinct, few = np.array(values.distinct, object)[values.codes[firsts]], True
    else:
        distinct, codes = np.unique(values, return_inverse=True)
        whole = bool((distinct % 1 == 0).all() and (np.abs(distinct) < 2**53).all())
        distinct = distinct.astype(np.int64) if whole else distinct
        few = len(distinct) == 2 or (whole and len(distinct) <= min(FEW_VALUES, len(rows) / FEWEST_IN_A_CLASS))
    require_enough(name, len(rows), len(distinct))
    holds = f"“{name}” holds {len(distinct):,} different {'texts' if isinstance(values, Text) else 'numbers'}"
    if not isinstance(values, Text) and (task == "regression" or (task == "auto" and not few)):
        if not 1e-100 < np.ptp(values.clip(-1e101, 1e101)) < 1e100:
            raise InputError(f"The numbers in “{name}” are too large or too small to square. Change their units.")
        return Target(rows, values, np.empty(0), because(holds, task, "regression"), left_out)

    counts = np.bincount(codes)
    common = np.flatnonzero(counts >= FEWEST_IN_A_CLASS)
    if len(common) > MAX_CLASSES or counts[common].sum() < len(rows) / 2:
        raise InputError(
            f"{holds}: too many for classes. The limit is {MAX_CLASSES}, with {FEWEST_IN_A_CLASS} rows or more in "
            f"each. Choose another target{'' if isinstance(values, Text) else ', or regression'}."
        )
    if len(common) == 2:
        common = common[np.argsort(-counts[common], kind="stable")]
    if len(rare := np.flatnonzero(counts < FEWEST_IN_A_CLASS)):
        left_out += (
            f" Rows left out as their class is too rare to split three ways: {counts[rare].sum():,}, such as "
            f"“{str(distinct[rare[0]])[:30]}”."
        )
    place = np.full(len(counts), -1)
    place[common] = np.arange(len(common))
    kept = place[codes] >= 0
    require_enough(name, int(kept.sum()), len(common), f" {left_out.strip()}".rstrip())
    reason = because(holds, task, "classification")
    return Target(rows[kept], place[codes][kept], distinct[common], reason, left_out.strip())


def because(holds: str, task: str, taken: str) -> str:
    return f"{holds}, so this is {taken}." if task == "auto" else f"{holds}, and you chose {taken}."


def require_enough(name: str, rows: int, values: int, left_out: str = "") -> None:
    if rows < FEWEST_ROWS:
        raise InputError(f"A check-up needs {FEWEST_ROWS} rows with a value of “{name}”, but has {rows}.{left_out}")
    if values < 2:
        which = "usable row" if left_out else "row"
        raise InputError(f"“{name}” is the same in every {which}, so there is nothing to predict.{left_out}")


def as_columns(y: NDArray[Any], K: int) -> Matrix:
    """A number as one column, or a 0 or 1 for each of K classes."""
    return np.eye(K)[y] if K else y[:, None]
