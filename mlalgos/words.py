"""Texts as features: which of the commonest words each one holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mlalgos.arrays import Matrix

WORD = r"[^\W\d_]+|\d+"


def words_in(text: str) -> set[str]:
    """Runs of letters and of digits, in lower case."""
    return set(re.findall(WORD, text.lower()))


def commonest_words(texts: Iterable[str], n: int) -> list[str]:
    """Up to n words, by how many of the texts hold them. Ties go by the alphabet."""
    counts = Counter(word for text in texts for word in words_in(text))
    return sorted(counts, key=lambda word: (-counts[word], word))[:n]


def word_features(texts: Iterable[str], vocabulary: Sequence[str]) -> Matrix:
    """xⱼ = 1 if the text holds word j, and 0 if it does not."""
    column = {word: j for j, word in enumerate(vocabulary)}
    found = [[column[word] for word in words_in(text) if word in column] for text in texts]
    X = np.zeros((len(found), len(vocabulary)))
    for row, columns in zip(X, found, strict=True):
        row[columns] = 1
    return X
