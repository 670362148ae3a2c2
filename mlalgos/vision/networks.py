"""The pipeline's four trained networks. scripts/build_vision.py rebuilds their weights."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix
from mlalgos.backprop import RELU, Weights, forward

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS = 3  # Θ matrices in each network


class Networks(NamedTuple):
    """Θ⁽¹⁾, Θ⁽²⁾ and Θ⁽³⁾ of each."""

    detector: Weights  # is a line of text centred in this window?
    aligner: Weights  # where exactly are its top and its baseline?
    segmenter: Weights  # is the middle of this window a gap?
    recogniser: Weights  # which character is this, if any?


@cache
def trained() -> Networks:
    """The networks that come with the package."""
    with np.load(WEIGHTS) as saved:
        return Networks(*([saved[f"{name}{k}"].astype(np.float32) for k in range(LAYERS)] for name in Networks._fields))


def h(Theta: Weights, X: Matrix) -> Matrix:
    """h(x): a network's outputs, from 0 to 1, for each row of X."""
    return forward(Theta, X, RELU)[1][-1]
