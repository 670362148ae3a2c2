"""Dividing labelled examples between training, cross-validation and test sets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Vector, require_number
from mlalgos.classifier import encode_labels


def split(m: int, shares: Sequence[float] = (0.7, 0.3), seed: int = 0) -> list[NDArray[np.intp]]:
    """The row numbers of each part: all m rows, shuffled and then cut in the given shares."""
    require_number("m", m, least=0, whole=True)
    lots = draw_lots(m, shares, seed)
    if m < len(shares):
        raise InputError(f"A split needs {len(shares)} examples, one for each part, but there are only {m}.")
    return np.split(np.argsort(lots), np.cumsum(sizes(m, shares))[:-1])


def stratified_split(y: ArrayLike, shares: Sequence[float] = (0.7, 0.3), seed: int = 0) -> list[NDArray[np.intp]]:
    """The row numbers of each part, with every class in every part in about the given shares.

    Each part is shuffled so that its first rows are a stratified sample too, as a learning curve needs.
    """
    classes, codes = encode_labels(y, len(np.atleast_1d(y)))
    lots = draw_lots(len(codes), shares, seed)
    part, place = np.empty(len(codes), int), np.empty(len(codes))
    for k, name in enumerate(classes.tolist()):
        rows = np.flatnonzero(codes == k)
        if len(rows) < len(shares):
            raise InputError(f"Class {name!r} needs {len(shares)} examples, one for each part, but has {len(rows)}.")
        for p, chosen in enumerate(np.split(rows[np.argsort(lots[rows])], np.cumsum(sizes(len(rows), shares))[:-1])):
            part[chosen], place[chosen] = p, np.arange(len(chosen)) / len(chosen)
    order = np.lexsort((lots, place))
    return [order[part[order] == p] for p in range(len(shares))]


def draw_lots(m: int, shares: Sequence[float], seed: int) -> Vector:
    """A random number for each row, to shuffle by. A row added at the end leaves the others' lots alone."""
    if len(shares) < 2 or min(shares) <= 0 or not abs(sum(shares) - 1) < 1e-5:
        raise InputError(f"shares must be two or more positive numbers that add up to 1, not {shares!r}.")
    require_number("seed", seed, least=0, whole=True)
    (rng,) = np.random.default_rng(seed).spawn(1)  # its own stream: the data may have been made from this seed too
    return rng.random(m)


def sizes(count: int, shares: Sequence[float]) -> NDArray[np.int_]:
    """Whole numbers in about these shares that add up to count, each at least 1."""
    whole = np.diff(np.round(count * np.cumsum([0, *shares])).astype(int))
    while whole.min() == 0:
        whole[whole.argmax()] -= 1
        whole[whole.argmin()] += 1
    return whole
