"""Which classes a classifier takes for which."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def confusion_matrix(y: ArrayLike, predicted: ArrayLike, K: int) -> NDArray[np.int_]:
    """Row j, column k counts the examples of class j that were predicted to be k. Classes count from 0."""
    counts = np.zeros((K, K), dtype=int)
    np.add.at(counts, (np.asarray(y), np.asarray(predicted)), 1)
    return counts
