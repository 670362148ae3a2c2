"""Ceiling analysis: hand the pipeline the truth, one more stage at a time, and see how much the score rises."""

from collections.abc import Sequence

import numpy as np

from mlalgos.arrays import InputError, Vector, require_choice, require_number
from mlalgos.vision.images import Pyramid
from mlalgos.vision.lines import Line
from mlalgos.vision.networks import Networks
from mlalgos.vision.pipeline import read_lines
from mlalgos.vision.recognition import ALPHABET, Characters, recognise
from mlalgos.vision.segmentation import cut_out
from mlalgos.vision.spelling import Word, believable, words_of
from mlalgos.vision.truth import TrueLine

STAGES = {"detection": "aligner", "segmentation": "segmenter", "recognition": "recogniser"}  # a network of each


def with_truth(picture: Pyramid, found: list[Line], truth: list[TrueLine], networks: Networks) -> list[list[Word]]:
    """The words read with no stage perfect, then with the first, the first two, and all three."""
    own, true_lines = (read_lines(picture, lines, networks) for lines in (found, [true.line for true in truth]))
    true_cuts, true_characters = [], []
    for true in truth:
        strip = cut_out(picture, true.line)
        left, right = strip.columns(true.spans).T
        chances = recognise(strip, left, right, networks.recogniser)
        true_cuts += believable(words_of(strip, Characters(left, right, true.starts_word, chances)))
        certain = np.eye(len(ALPHABET) + 1)[[ALPHABET.index(c) for c in true.characters]]
        true_characters += words_of(strip, Characters(left, right, true.starts_word, certain))
    first_two = ([word for reading in readings for word in reading.words] for readings in (own, true_lines))
    return [*first_two, true_cuts, true_characters]


def gains(scores: Sequence[float]) -> Vector:
    """What making each stage perfect adds, once the stages before it are perfect."""
    if len(scores) < 2:
        raise InputError("Ceiling analysis needs the score of the whole system, and then one for each stage.")
    return np.diff(scores)


def weakened(networks: Networks, stage: str, share: float, seed: int = 0) -> Networks:
    """The same networks, with this share of the first hidden layer switched off in one of a stage's."""
    require_choice("stage", stage, tuple(STAGES))
    require_number("share", share, least=0)
    first, *rest = getattr(networks, STAGES[stage])
    working = np.random.default_rng(seed).permutation(len(first)) >= share * len(first)
    return networks._replace(**{STAGES[stage]: [first * working[:, None], *rest]})
