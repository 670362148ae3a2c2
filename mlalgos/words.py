"""Texts as an ordinary matrix of features: which of the commonest words each one holds."""

from collections.abc import Iterable, Sequence

import numpy as np

from mlalgos.arrays import Matrix
from mlalgos.bags import Bag, bag_of


def words_in(texts: Iterable[str]) -> Bag:
    """Runs of letters and of digits, in lower case."""
    bag = bag_of([text.lower() for text in texts])
    return bag.renamed(piece if piece.isalnum() else "" for piece in bag.pieces)


def commonest_words(texts: Iterable[str], n: int) -> list[str]:
    """Up to n words, by how many of the texts hold them. Ties go by the alphabet."""
    return words_in(texts).commonest(n)


def word_features(texts: Iterable[str], vocabulary: Sequence[str]) -> Matrix:
    """xⱼ = 1 if the text holds word j, and 0 if it does not."""
    ones = words_in(texts).design(vocabulary)
    X = np.zeros(ones.shape)
    X[ones.rows, ones.columns] = 1
    return X[:, 1:]
