"""Dividing labelled examples between training, cross-validation and test sets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError
from mlalgos.classifier import encode_labels


def stratified_split(y: ArrayLike, shares: Sequence[float] = (0.7, 0.3), seed: int = 0) -> list[NDArray[np.intp]]:
    """The row numbers of each part, with every class in every part in about the given shares.

    Each part is shuffled so that its first rows are a stratified sample too, as a learning curve needs.
    """
    if len(shares) < 2 or min(shares) <= 0 or not np.isclose(sum(shares), 1):
        raise InputError(f"shares must be two or more positive numbers that add up to 1, not {shares!r}.")
    classes, codes = encode_labels(y, len(np.atleast_1d(y)))
    (rng,) = np.random.default_rng(seed).spawn(1)  # its own stream: the data may have been made from this seed too
    lots = rng.random(len(codes))  # a row added at the end leaves the others' lots alone
    part, place = np.empty(len(codes), int), np.empty(len(codes))
    for k, name in enumerate(classes.tolist()):
        rows = np.flatnonzero(codes == k)
        if len(rows) < len(shares):
            raise InputError(f"Class {name!r} needs {len(shares)} examples, one for each part, but has {len(rows)}.")
        for p, chosen in enumerate(np.split(rows[np.argsort(lots[rows])], np.cumsum(sizes(len(rows), shares))[:-1])):
            part[chosen], place[chosen] = p, np.arange(len(chosen)) / len(chosen)
    order = np.lexsort((lots, place))
    return [order[part[order] == p] for p in range(len(shares))]


def sizes(count: int, shares: Sequence[float]) -> NDArray[np.int_]:
    """Whole numbers in about these shares that add up to count, each at least 1."""
    whole = np.diff(np.round(count * np.cumsum([0, *shares])).astype(int))
    while whole.min() == 0:
        whole[whole.argmax()] -= 1
        whole[whole.argmin()] += 1
    return whole
