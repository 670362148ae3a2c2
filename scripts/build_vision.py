"""Rebuild mlalgos/vision/weights.npz from made-up scenes: python -m scripts.build_vision

Needs scikit-image, scikit-learn and the Debian fonts named in scripts/vision/material.py.
"""

import time
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from dashboard.intake.signs import Random
from mlalgos import backprop
from mlalgos.arrays import Matrix, Singles, Vector
from mlalgos.backprop import RELU, Weights
from mlalgos.stochastic import Rows, adam, in_batches, mini_batches
from mlalgos.vision.lines import Line
from mlalgos.vision.networks import WEIGHTS, Networks
from mlalgos.vision.truth import KnownScene
from scripts.vision import examples
from scripts.vision.material import training_scenes

SCENES, BATCH = 4000, 256
LEVELS = 100  # features wait as bytes, in hundredths
RATES = [(0.002, 0.45), (0.001, 0.25), (0.0003, 0.2), (0.00007, 0.1)]  # α, and its share of the updates
LAM = 0.004  # for each batch
type Table = tuple[np.ndarray, Matrix]


def gathered(sources: Iterable[examples.Examples]) -> Table:
    parts = [((X * LEVELS + 0.5).clip(0, 255).astype(np.uint8), Y.astype(np.float16)) for s in sources for X, Y in s]
    return np.concatenate([X for X, _ in parts]), np.concatenate([Y for _, Y in parts])


def train(name: str, table: Table, hidden: Sequence[int], passes: float, rng: Random, heed: float = 1.0) -> Weights:
    """Backpropagation and Adam on mini-batches, with an α that falls. `heed` weighs the outputs that are positions."""
    X, Y = table
    sizes, mean = (X.shape[1], *hidden, Y.shape[1]), X[::50].mean(axis=0).astype(np.float32)
    importance = np.array([1, heed, heed, heed / 2, 0.5] if heed > 1 else 1, np.float32)

    def objective_on(theta: Vector, rows: Rows) -> tuple[float, Vector]:
        Theta = backprop.roll(theta, sizes)
        _, a = backprop.forward(Theta, (X[rows] - mean) * (2 / LEVELS), RELU)
        error = np.nan_to_num(a[-1] - Y[rows]) * importance
        delta = backprop.backward(Theta, a, a[-1] - error, RELU)
        return float(np.abs(error).sum()) / len(error), backprop.unroll(backprop.gradients(Theta, a, delta, LAM))

    Theta = backprop.random_start(sizes, rng)
    usual = np.nanmean(Y[::10].astype(float), axis=0).clip(0.001, 0.999)
    Theta[-1][:, 0] = np.log(usual / (1 - usual))
    theta: Singles = backprop.unroll(Theta).astype(np.float32)
    objective = in_batches(objective_on, mini_batches(len(X), BATCH, rng))
    for alpha, share in RATES:
        errors = []
        for step in islice(adam(objective, theta, alpha), int(share * passes * len(X) / BATCH)):
            theta = step.theta
            errors.append(step.cost)
    print(f"{name}: {len(X):,} examples, mean error {np.mean(errors):.4f}, at {time.process_time():.0f} s", flush=True)
    first, *rest = backprop.roll(theta, sizes)  # the first layer takes over the centring and scaling
    first = np.column_stack([first[:, 0] - first[:, 1:] @ mean * (2 / LEVELS), 2 * first[:, 1:]])
    return [T.astype(np.float16).astype(np.float32) for T in (first, *rest)]


def train_detector(scenes: list[KnownScene], rng: Random) -> Weights:
    """Three rounds. Each adds new scenes, and from them the windows that fool the last round's detector."""
    tables, Theta = [], None
    for first, last, passes in [(0, 300, 2), (300, 900, 2), (900, 2200, 5)]:
        tables.append(gathered(examples.detector_examples(scene, Theta, rng) for scene in scenes[first:last]))
        table = np.concatenate([X for X, _ in tables]), np.concatenate([Y for _, Y in tables])
        Theta = train("detector", table, (128, 48), passes, rng)
    assert Theta is not None
    return Theta


def train_aligner(scenes: list[KnownScene], false: list[list[Line]], rng: Random) -> Weights:
    table = gathered(examples.aligner_examples(*pair, rng) for pair in zip(scenes, false, strict=True))
    return train("aligner", table, (192, 64), 6, rng, heed=8)


def train_segmenter(scenes: list[KnownScene], rng: Random) -> Weights:
    return train("segmenter", gathered(examples.segmenter_examples(s, rng) for s in scenes), (160, 64), 4, rng)


def train_recogniser(scenes: list[KnownScene], false: list[list[Line]], segmenter: Weights, rng: Random) -> Weights:
    table = gathered(examples.recogniser_examples(*pair, segmenter, rng) for pair in zip(scenes, false, strict=True))
    return train("recogniser", table, (384, 192), 8, rng)


def main() -> None:
    rng = [np.random.default_rng(seed) for seed in range(6)]  # one for each part, so that each can change alone
    scenes = training_scenes(SCENES, rng[0])
    detector = train_detector(scenes, rng[1])
    false = [examples.false_lines(scene, detector, rng[2]) if k >= 2200 else [] for k, scene in enumerate(scenes)]
    aligner = train_aligner(scenes, false, rng[3])
    segmenter = train_segmenter(scenes[:3000], rng[4])
    networks = Networks(detector, aligner, segmenter, train_recogniser(scenes, false, segmenter, rng[5]))
    arrays = {f"{name}{k}": T.astype(np.float16) for name, Ts in networks._asdict().items() for k, T in enumerate(Ts)}
    np.savez_compressed(WEIGHTS, **arrays)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
