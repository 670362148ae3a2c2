"""A network's training as a film: its weights at some of the steps, and what each makes of some examples."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mlalgos import backprop
from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import log_cost
from mlalgos.network import NeuralNetwork

BLOCK = 250  # examples at a time, since every frame's activations are held at once


@dataclass(frozen=True)
class Replay:
    """Every array has a first axis for the frames. It is far smaller than the model's whole history."""

    steps: NDArray[np.int_]
    Theta: list[Matrix]
    J: Vector
    activation: str
    classes: NDArray[Any]

    @classmethod
    def of(cls, model: NeuralNetwork, most: int) -> Self:
        """At most so many of its recorded steps, closest together at the start, where most happens."""
        history = model.history_
        wanted = np.ceil(history.steps[-1] * np.linspace(0, 1, most) ** 2)
        rows = np.unique(np.searchsorted(history.steps, wanted)) if len(history) > most else np.arange(len(history))
        layers = zip(*(backprop.roll(history.theta[row], model.sizes_) for row in rows), strict=True)
        return cls(
            history.steps[rows], list(map(np.array, layers)), history.cost[rows], model.activation_, model.classes_
        )

    @property
    def sizes(self) -> list[int]:
        """The units in each layer."""
        return [self.Theta[0].shape[2] - 1, *(T.shape[1] for T in self.Theta)]

    def weights(self, frame: int = -1) -> list[Matrix]:
        """Θ⁽¹⁾, Θ⁽²⁾, … in one frame."""
        return [T[frame] for T in self.Theta]

    def forward(self, X: Matrix) -> tuple[list[Matrix], list[Matrix]]:
        """z and a for each layer. Past the inputs, each is (frames, examples, units)."""
        X = X.astype(self.Theta[0].dtype, copy=False)
        return backprop.forward(self.Theta, X, backprop.ACTIVATIONS[self.activation])

    def outputs(self, X: Matrix) -> Matrix:
        """The output layer's z alone, for any number of examples."""
        return np.concatenate([self.forward(X[i : i + BLOCK])[0][-1] for i in range(0, len(X), BLOCK)], axis=1)

    def predictions(self, z: Matrix) -> NDArray[Any]:
        """The class that the `outputs` z stand for."""
        return self.classes[(z[..., 0] > 0).astype(int) if z.shape[-1] == 1 else z.argmax(axis=-1)]

    def marks(self, X: Matrix, y: NDArray[Any]) -> tuple[Vector, Vector]:
        """J without its λ term, and the accuracy. Every label in y must be one of the classes."""
        z, Y = self.outputs(X), backprop.targets(np.searchsorted(self.classes, y), len(self.classes))
        return log_cost(z, Y).sum(axis=(1, 2)) / len(X), np.mean(self.predictions(z) == y, axis=1)
