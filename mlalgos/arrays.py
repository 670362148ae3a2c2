"""The array types of the formulas, and the checks that input passes on its way to them."""

from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Vector = NDArray[np.float64]
type Matrix = NDArray[np.float64]
type Singles = NDArray[Any]  # in float32, to save time and memory; the formulas take these too
type Rows = NDArray[np.intp]  # some of the examples, by number


class InputError(ValueError):
    """Data or settings that cannot be used. The message is written for the person who gave them."""


def as_floats(values: ArrayLike, name: str, dtype: str = "float64") -> Matrix:
    """Finite floating-point numbers. Integers are converted first, so 2104⁶ does not overflow."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype} values")
        array = array.astype(dtype, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of real numbers: {error}") from error
    if array.size == 0:
        raise InputError(f"{name} is empty: it needs at least one row and one column.")
    flat = array.ravel(order="K")
    if not isfinite(np.vdot(flat, flat)):  # one quick pass finds all three faults
        if np.isfinite(flat).all():
            raise InputError(f"{name} holds numbers too large to square. Change their units.")
        raise InputError(f"{name} holds NaN or infinity. Leave those rows out, or fill them in.")
    return array


def as_matrix(X: ArrayLike, name: str = "X", dtype: str = "float64") -> Matrix:
    """An (m, n) matrix. A flat list is one feature of m examples."""
    array = as_floats(X, name, dtype)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} needs a row for each example, but it has {array.ndim} dimensions.")
    return array.reshape(len(array), -1)


def as_targets(y: ArrayLike, m: int) -> Vector:
    """One number for each of m examples, given flat or as a column."""
    column = as_matrix(y, "y")
    if column.shape[1] != 1:
        raise InputError(f"y must be one column, but it has {column.shape[1]}.")
    if len(column) != m:
        raise InputError(f"X has {m} rows but y has {len(column)}.")
    return np.ascontiguousarray(column[:, 0])


def require_number(name: str, value: object, *, least: float, whole: bool = False) -> None:
    """Refuse a setting that is not a finite number of at least `least`."""
    kinds = (int, np.integer) if whole else (int, float, np.integer, np.floating)
    if not (isinstance(value, kinds) and least <= value < np.inf):
        kind = "a whole number" if whole else "a finite number"
        raise InputError(f"{name} must be {kind} of at least {least:g}, not {value!r}.")


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a setting that is not one of the named choices."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
