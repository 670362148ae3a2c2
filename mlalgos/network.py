"""A neural network that classifies. Its formulas are in `backprop`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos import backprop
from mlalgos.arrays import InputError, Matrix, Vector, as_floats, as_matrix, require_choice, require_number
from mlalgos.backprop import ACTIVATIONS
from mlalgos.classifier import Classifier, as_labels, encode_labels
from mlalgos.estimator import Model
from mlalgos.logistic import shares
from mlalgos.optimizers import gradient_descent, lbfgs
from mlalgos.steps import History, Status, Step, record
from mlalgos.stochastic import Rows, adam, each_pass, in_batches, in_blocks, mini_batches

LOOPS = {"gd": gradient_descent, "adam": adam}
USUAL_RATES = {"gd": 0.3, "adam": 0.01}
BLOCK = 1000  # examples at a time, whose activations then fit in the processor's cache


@dataclass(kw_only=True, eq=False)
class NeuralNetwork(Model, Classifier):
    """Layers of `hidden` units, then sigmoid outputs: one for two classes, and one a class beyond that.

    The solver "lbfgs" needs no α. "gd" (plain gradient descent) and "adam" take `learning_rate`, and
    update after every `batch_size` examples (all of them by default). A step is one pass through the
    examples, and the run ends after `n_steps`, or once no slope of J is steeper than `tol`.
    `start` is "random", "zero", or a list of Θ matrices. Features are used as given, so scale them first.
    `augment(X, rng)`, if given, distorts each mini-batch afresh; the J that is recorded is of the plain examples.
    `watch`, if given, is told each step's number and J as training goes.
    """

    hidden: int | Sequence[int] = (25,)
    activation: str = "tanh"
    lam: float = 0.1
    solver: str = "lbfgs"
    learning_rate: float | None = None
    batch_size: int | None = None
    n_steps: int = 500
    tol: float = 1e-4
    start: str | Sequence[ArrayLike] = "random"
    dtype: str = "float64"
    seed: int = 0
    augment: Callable[[Matrix, np.random.Generator], Matrix] | None = None
    watch: Callable[[int, float], None] | None = None

    @property
    def weights_(self) -> list[Matrix]:
        """Θ⁽¹⁾, Θ⁽²⁾, …: a row for each unit, with its bias in column 0."""
        return backprop.roll(self.theta_, self.sizes_)

    def activations(self, X: ArrayLike) -> list[Matrix]:
        """a⁽¹⁾ = X, a⁽²⁾, …, h(X): for each layer, a row for each example and a column for each unit."""
        return self._forward(X)[1]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class whose output is highest."""
        highest = self._scores(X).argmax(axis=1)
        return self.classes_[highest]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """A column for each class. The outputs are divided by their sum, so each row adds up to 1."""
        return shares(self._scores(X))

    def error(self, X: ArrayLike, y: ArrayLike) -> float:
        """J on any examples, without the λ term: the figure to compare between training and test sets."""
        z = self._forward(X)[0][-1]
        matches = as_labels(y, len(z))[:, None] == self.classes_
        if not matches.any(axis=1).all():
            raise InputError("y holds a class that fit did not see.")
        return backprop.cross_entropy(z, backprop.targets(matches.argmax(axis=1), len(self.classes_)))

    def _as_examples(self, X: ArrayLike) -> Matrix:
        require_choice("dtype", self.dtype, ("float64", "float32"))
        return as_matrix(X, dtype=self.dtype)

    def _forward(self, X: ArrayLike) -> tuple[list[Matrix], list[Matrix]]:
        examples = self._like_training(X).astype(self.theta_.dtype, copy=False)
        return backprop.forward(self.weights_, examples, ACTIVATIONS[self.activation_])

    def _scores(self, X: ArrayLike) -> Matrix:
        z = self._forward(X)[0][-1]
        return np.hstack([-z, z]) if z.shape[1] == 1 else z

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        self._check_settings()
        self.classes_, codes = encode_labels(y, len(X))
        Y = backprop.targets(codes, len(self.classes_))
        self.sizes_, self.activation_ = (X.shape[1], *layer_sizes(self.hidden), Y.shape[1]), self.activation
        loop = self._loop(X, Y.astype(self.dtype))
        if self.watch:
            loop = watched(loop, self.watch)
        # Mini-batches and Adam make J wobble, and so can plain descent on a cost that is not convex.
        history = record(loop, self.n_steps, lambda step: bool(np.abs(step.gradient).max() < self.tol), noisy=True)
        return history, self._advice(history.status, X)

    def _check_settings(self) -> None:
        require_choice("activation", self.activation, tuple(ACTIVATIONS))
        require_choice("solver", self.solver, ("lbfgs", *LOOPS))
        require_number("lam", self.lam, least=0)
        require_number("tol", self.tol, least=0)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("seed", self.seed, least=0, whole=True)
        if self.learning_rate is not None:
            require_number("learning_rate", self.learning_rate, least=np.finfo(float).tiny)
        if self.batch_size is not None:
            require_number("batch_size", self.batch_size, least=1, whole=True)

    def _first_weights(self, rng: np.random.Generator) -> list[Matrix]:
        shapes = backprop.shapes(self.sizes_)
        if isinstance(self.start, str):
            require_choice("start", self.start, ("random", "zero"))
            return backprop.random_start(self.sizes_, rng) if self.start == "random" else list(map(np.zeros, shapes))
        Theta = [as_floats(T, "start") for T in self.start]
        if (given := [T.shape for T in Theta]) != shapes:
            raise InputError(f"start needs matrices of shapes {shapes}, but it has {given}.")
        return Theta

    def _loop(self, X: Matrix, Y: Matrix) -> Iterator[Step]:
        m, lam, activation = len(X), float(self.lam), ACTIVATIONS[self.activation]
        rng = np.random.default_rng(self.seed)
        start = backprop.unroll(self._first_weights(rng)).astype(X.dtype)
        size = min(self.batch_size or m, m)

        # Some of the examples bear their share of λ, so that the penalty is still λ/2m Σ Θ².
        def on_block(theta: Vector, rows: Rows) -> tuple[float, Vector]:
            some = X[rows]
            return backprop.cost_and_gradient(theta, self.sizes_, some, Y[rows], lam * (len(some) / m), activation)

        def on_batch(theta: Vector, rows: Rows) -> tuple[float, Vector]:
            some = self.augment(X[rows], rng) if self.augment else X[rows]
            slopes = backprop.gradient(theta, self.sizes_, some, Y[rows], lam * (len(some) / m), activation)
            return np.nan, slopes  # J is measured only after each pass

        objective = in_blocks(on_block, m, BLOCK)
        if self.augment and size == m:
            raise InputError("augment needs mini-batches: use 'adam' or 'gd', with a batch_size below m.")
        if self.solver == "lbfgs":
            if size < m:
                raise InputError("L-BFGS needs every example at each step. For mini-batches, use 'adam' or 'gd'.")
            return lbfgs(objective, start)
        self.learning_rate_ = alpha = float(self.learning_rate or USUAL_RATES[self.solver])
        if size == m:
            return LOOPS[self.solver](objective, start, alpha)
        updates = LOOPS[self.solver](in_batches(on_batch, mini_batches(m, size, rng)), start, alpha)
        return each_pass(updates, ceil(m / size), objective)

    def _advice(self, status: Status, X: Matrix) -> str:
        if status == "converged":
            return ""
        unscaled = " The features are large: scale them first." if max(X.max(), -X.min()) > 30 else ""
        if status == "unconverged" or self.solver == "lbfgs":
            return f"Take more steps, if J is still falling.{unscaled}"
        alpha = self.learning_rate_
        limit = 2 * len(X) / self.lam if self.lam else np.inf  # each update multiplies Θ by 1 − αλ/m
        if self.solver == "gd" and limit < min(alpha, 10):
            return f"λ = {self.lam:g} makes J too steep for α = {alpha:g}. Lower α below {limit:.3g}, or lower λ."
        return f"Steps with α = {alpha:g} overshoot. Lower α: try {alpha / 10:.3g}.{unscaled}"


def watched(loop: Iterator[Step], watch: Callable[[int, float], None]) -> Iterator[Step]:
    """The same steps, each announced as it is reached."""
    for t, step in enumerate(loop):
        watch(t, step.cost)
        yield step


def layer_sizes(hidden: int | Sequence[int]) -> list[int]:
    """The units in each hidden layer. One number is one layer, and () is none."""
    sizes = np.array(hidden, dtype=object, ndmin=1).tolist()
    for units in sizes:
        require_number("Each layer of hidden", units, least=1, whole=True)
    return [int(units) for units in sizes]
