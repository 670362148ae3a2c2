"""From a mask to boxes: expansion, and connected components."""

import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Labels = NDArray[np.int32]


def expand(mask: Mask, across: int, down: int = 0) -> Mask:
    """Turn on every place that has one already on within `across` columns and `down` rows of it."""
    grown = np.array(mask, dtype=bool)
    for view, reach in ((grown.T, across), (grown, down)):
        for _ in range(min(reach, len(view))):
            view[1:] |= view[:-1].copy(order="K")
            view[:-1] |= view[1:].copy(order="K")
    return grown


def components(mask: Mask) -> tuple[Labels, int]:
    """Number the patches of a mask from 1, in reading order, and count them. Places join by a side or a corner."""
    rows, width = len(mask), mask.shape[1] + 1
    flat = np.zeros(rows * width + 1, bool)  # the rows end to end, with a blank before each and after the last
    flat[1:].reshape(rows, width)[:, :-1] = mask
    changes = (flat[1:] != flat[:-1]).nonzero()[0]
    start, end = changes[::2], changes[1::2]  # of each run of places that are on

    # Each run touches a range of runs in the row above: from `first`, `count` of them.
    first = end.searchsorted(start - width)
    count = start.searchsorted(end - width, side="right") - first
    runs = np.arange(len(start))
    below = runs.repeat(count)
    above = np.arange(len(below)) + (first + count - count.cumsum()).repeat(count)

    root = earliest_joined(len(start), above, below)
    numbers = (root == runs).cumsum(dtype=np.int32)
    labels = np.zeros(mask.shape, np.int32)
    labels[np.asarray(mask, dtype=bool)] = numbers[root].repeat(end - start)
    return labels, int(numbers[-1]) if len(runs) else 0


def earliest_joined(n: int, a: NDArray[np.intp], b: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each of n things, the first one that any chain of the pairs (a, b) joins it to."""
    root = np.arange(n)
    while len(a):
        root[np.maximum(a, b)] = np.minimum(a, b)
        while np.count_nonzero(root != (further := root[root])):
            root = further[further]
        a, b = root[a], root[b]
        apart = a != b
        a, b = a[apart], b[apart]
    return root


def members(labels: Labels) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The rows and columns of each component's places."""
    rows, columns = np.nonzero(labels)
    owner = labels[rows, columns]
    groups = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner)))[1:-1]
    return [(rows[group], columns[group]) for group in groups]
