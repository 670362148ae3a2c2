"""Shards: the parts of a training set, each described in a few bytes and loaded by the worker that keeps it."""

import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, as_matrix
from mlalgos.classifier import as_labels

type Shard = str | PathLike[str] | Callable[[], tuple[ArrayLike, ArrayLike]]  # a file, or a maker of X and y
type Examples = tuple[Matrix, NDArray[Any]]  # the design matrix, and y


def load(shard: Shard, name: str) -> Examples:
    """A shard's examples, checked. This runs on a worker."""
    try:
        X, y = shard() if callable(shard) else read(Path(shard))
        features = as_matrix(X)
        design = np.empty((len(features), features.shape[1] + 1))  # row by row, so that a block of rows needs no copy
        design[:, 0], design[:, 1:] = 1, features
        return design, np.array(as_labels(y, len(features)))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{name} could not be read. {error}") from None


def read(path: Path) -> tuple[Matrix, Vector]:
    """A table of numbers with y last: an .npy file, or a .csv file with or without a header."""
    if path.suffix.lower() == ".npy":
        table = np.load(path, mmap_mode="r")
    elif path.suffix.lower() == ".csv":
        with path.open(encoding="utf-8-sig", errors="replace") as file, warnings.catch_warnings(action="ignore"):
            if any(map(is_number, file.readline().split(","))):
                file.seek(0)
            try:
                table = np.loadtxt(filter(str.strip, file), delimiter=",", quotechar='"', ndmin=2, comments=None)
            except ValueError as error:
                raise InputError(f"It needs plain numbers between commas, and one header at most: {error}") from None
    else:
        raise InputError("A shard must be an .npy or a .csv file, or a function that returns X and y.")
    if not isinstance(table, np.ndarray) or table.ndim != 2 or table.shape[1] < 2:
        raise InputError("It needs a row for each example, with the features and then y.")
    return table[:, :-1], table[:, -1]


def is_number(cell: str) -> bool:
    try:
        float(cell.strip().strip('"'))
    except ValueError:
        return False
    return True


def repeated(X: Matrix, y: Vector, copies: int) -> tuple[Matrix, Vector]:
    """Every example so many times over: more work, with the same J and the same θ."""
    return np.tile(X, (copies, 1)), np.tile(y, copies)


def cut(m: int, weights: Sequence[float]) -> list[slice]:
    """Rows 0 to m in consecutive parts of about these relative sizes, none of them empty."""
    if m < len(weights):
        raise InputError(f"{len(weights)} shards need at least {len(weights)} examples, but there are only {m}.")
    shares = np.cumsum([0, *weights]) / sum(weights)
    edges = np.maximum.accumulate(np.round(m * shares) - np.arange(len(shares))).clip(0, m - len(weights))
    starts = edges.astype(int) + np.arange(len(shares))
    return [slice(int(starts[k]), int(starts[k + 1])) for k in range(len(weights))]
