"""From characters to words. There is no dictionary: only the habit of keeping to one case, or to digits."""

from dataclasses import dataclass

import numpy as np

from mlalgos.arrays import Matrix
from mlalgos.vision.images import Box
from mlalgos.vision.recognition import ALPHABET, Characters
from mlalgos.vision.segmentation import Strip

DIGIT, UPPER, LOWER = (np.array([test(c) for c in ALPHABET]) for test in (str.isdigit, str.isupper, str.islower))
HABITS = [(UPPER, UPPER), (UPPER, LOWER), (LOWER, LOWER), (DIGIT, DIGIT)]  # the first character, and the rest
UNUSUAL = 0.02  # how likely a character is to break its word's habit
TWINS = [ALPHABET.index(c.swapcase()) for c in ALPHABET]
SURE = 0.6
STROKES = set("1Iil0Oo")  # railings and wheels look like these


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    confidence: float  # from 0 to 1: the mean chance of its characters, in either case


def spell(chances: Matrix) -> str:
    """The likeliest text, as CAPITALS, a Name, small letters or 123. That settles O or 0, and I, l or 1."""
    either_case = chances[:, :-1] + 0.1 * chances[:, TWINS]
    options = [either_case * np.where([first, *[rest] * (len(chances) - 1)], 1, UNUSUAL) for first, rest in HABITS]
    best = max(options, key=lambda option: np.log(option.max(axis=1)).sum())
    return "".join(ALPHABET[k] for k in best.argmax(axis=1))


def words_of(strip: Strip, found: Characters) -> list[Word]:
    words = []
    for rows in np.split(np.arange(len(found.left)), np.flatnonzero(found.starts_word))[1:]:
        first, last = int(rows[0]), int(rows[-1])
        ends = strip.places(np.array([found.left[first], found.right[last]]))
        confidence = np.sort(found.chances[rows, :-1])[:, -2:].sum(axis=1).mean()
        words.append(Word(spell(found.chances[rows]), strip.line.part(*ends).box, float(confidence)))
    return words


def evidence(word: Word) -> float:
    """How many characters' worth of proof there is that this is writing."""
    return sum(0.3 if c in STROKES else 1 for c in word.text) * word.confidence**2


def believable(words: list[Word]) -> list[Word]:
    """A line's words, less the doubtful ones. The shorter a word is, the surer it must be."""
    kept = [word for word in words if word.confidence >= SURE + 0.25 / len(word.text) ** 2]
    return kept if sum(map(evidence, kept)) >= 1.1 else []
