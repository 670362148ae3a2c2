"""The support vector machine: a kernel, a solver, and one machine for each class."""

import warnings
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from math import isfinite
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos import kernels
from mlalgos.arrays import InputError, Matrix, Rows, Vector, as_matrix, require_choice, require_number
from mlalgos.classifier import Classifier, encode_labels
from mlalgos.estimator import ConvergenceWarning, column_names
from mlalgos.gram import CHUNK, Gram, WholeGram, weighted_similarities
from mlalgos.interior_point import interior_point
from mlalgos.margin import Solution
from mlalgos.smo import next_start, smo
from mlalgos.steps import Status

type Runs = list[list[Solution]]  # each machine's steps

# Each kernel, and the settings that it takes.
KERNELS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "linear": (kernels.linear, ()),
    "gaussian": (kernels.gaussian, ("sigma",)),
    "polynomial": (kernels.polynomial, ("degree", "constant")),
    "string": (kernels.string, ("length",)),
    "chi_square": (kernels.chi_square, ("sigma",)),
    "intersection": (kernels.intersection, ()),
    "tanh": (kernels.tanh, ("constant",)),
}
MAX_EXAMPLES = 20_000  # for SMO, whose work grows at least as m²
MAX_EXAMPLES_SLOW = {"string": 6000, "chi_square": 6000, "intersection": 6000}  # these keep all of K
WHOLE_GRAM = 1000  # up to this many examples, so does every kernel; three times as many if several machines share K
FEW_FEATURES = 300


@dataclass(kw_only=True, eq=False)
class SVM(Classifier):
    """Minimises C Σ max(0, 1 − yz) + ½ ‖θ‖², with one machine for each class if there are more than two.

    The solver "smo" takes any kernel, and "interior" only the linear one, for which "auto" picks it unless
    there are hundreds of modest features. With the "string" kernel, X is a list of texts. A run ends once it is
    optimal to within `tol`, or after `n_steps` (by default 100, and one more for every ten examples).
    """

    C: float = 1.0
    kernel: str = "linear"
    sigma: float = 1.0
    degree: int = 3
    constant: float = 1.0
    length: int = 3
    solver: str = "auto"
    tol: float = 1e-4
    n_steps: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from the examples in the rows of X."""
        return self._keep(self._train(X, y, [self.C])[0])

    def path(self, X: ArrayLike, y: ArrayLike, Cs: Sequence[float]) -> list[Self]:
        """A fitted copy of this model for each C. They share their work, so this is quicker than a `fit` for each."""
        trainer = copy(self)
        found = trainer._train(X, y, Cs)
        return [copy(trainer).set_params(C=C)._keep(runs) for C, runs in zip(Cs, found, strict=True)]

    def decision_function(self, X: ArrayLike) -> Matrix:
        """The score z of each example: positive for the later class, or a column for each of many classes."""
        examples = self._checked(X)
        theta = np.array([run[-1].theta for run in self.history_]).T
        if self.solver_ == "interior":
            z = examples @ theta[1:]
        else:
            support = self.support_
            z = weighted_similarities(self._similarity, examples, self._examples[support], theta[1:][support])
        return self._one_or_many((z + theta[0]).T).T

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The side of the boundary, or the class whose machine gives the highest score."""
        z = self.decision_function(X)
        return self.classes_[z.argmax(axis=1) if z.ndim == 2 else (z >= 0).astype(int)]

    def gram(self, X: ArrayLike) -> Matrix:
        """The Gram matrix of some examples under the fitted kernel: Kᵢⱼ = k(x⁽ⁱ⁾, x⁽ʲ⁾)."""
        examples = self._checked(X)
        return self._kernel(examples, examples)

    def similarities(self, X: ArrayLike) -> Matrix:
        """The course's features f: a row for each x, holding k(x, l) for every training example l."""
        return self._kernel(self._checked(X), self._examples)

    def at(self, t: int) -> Self:
        """This model as it stood after t steps."""
        require_number("t", t, least=0, whole=True)
        earlier = copy(self)
        earlier.history_ = [run[: t + 1] for run in self.history_]
        return earlier

    @property
    def theta_(self) -> Matrix:
        """θ₀, then a weight for each feature if the kernel is linear, and otherwise αy for each example."""
        theta = np.array([run[-1].theta for run in self.history_])
        if self.solver_ == "smo" and self._kernel.func is kernels.linear:
            theta = np.column_stack([theta[:, 0], theta[:, 1:] @ (self._examples - self._origin)])
            theta[:, 0] -= (theta[:, 1:] * self._origin).sum(axis=1)
        return self._one_or_many(theta)

    @property
    def alpha_(self) -> Matrix:
        """How hard each training example pushes on the boundary, from 0 to C."""
        return self._one_or_many(np.array([run[-1].alpha for run in self.history_]))

    @property
    def support_(self) -> Rows:
        """The rows of the support vectors: the training examples with α > 0 in any machine."""
        return np.flatnonzero(np.atleast_2d(self.alpha_).any(axis=0))

    @property
    def cost_(self) -> float:
        """J, summed over the machines."""
        return float(sum(run[-1].cost for run in self.history_))

    @property
    def bound_(self) -> float:
        """The dual objective, summed over the machines. With a valid kernel, no J can be lower."""
        return float(sum(run[-1].bound for run in self.history_))

    @property
    def n_steps_(self) -> int:
        """How many steps the slowest machine took."""
        return max(map(len, self.history_)) - 1

    @property
    def status_(self) -> Status:
        """How the run ended."""
        return "converged" if all(run[-1].error <= self._tol for run in self.history_) else "unconverged"

    def _train(self, X: ArrayLike, y: ArrayLike | None, Cs: Sequence[float]) -> list[Runs]:
        self._check_settings(Cs)
        examples: NDArray[Any] = as_texts(X) if self.kernel == "string" else as_matrix(X)
        classes, codes = encode_labels(y, len(examples))
        self.solver_, self.classes_, self._tol = self._choose_solver(examples, max(Cs)), classes, self.tol
        function, names = KERNELS[self.kernel]
        self._kernel = partial(function, **{name: getattr(self, name) for name in names})
        self._examples, self._columns = examples.copy(), column_names(X)
        self.n_features_in_ = examples.size // len(examples)
        signs = np.where(codes == (np.arange(len(classes))[:, None] if len(classes) > 2 else [[1]]), 1.0, -1.0)
        n_steps = 100 + len(examples) // 10 if self.n_steps is None else self.n_steps
        solve = self._side_by_side if self.solver_ == "interior" else self._one_by_one
        runs = solve(examples, signs, Cs, n_steps)
        return [runs[i : i + len(signs)] for i in range(0, len(runs), len(signs))]

    def _side_by_side(self, X: Matrix, signs: Matrix, Cs: Sequence[float], n_steps: int) -> Runs:
        """The interior solver takes as many machines at once as fit in the processor's cache."""
        y, C = np.concatenate([signs] * len(Cs)), np.array(Cs, float).repeat(len(signs))
        runs, size = [], max(CHUNK // X.size, 1)
        for some in (slice(i, i + size) for i in range(0, len(C), size)):
            if len(C[some]) == 1:  # NumPy is quicker with single numbers than with arrays of one
                runs.append(self._follow(interior_point(X, y[some.start], C[some.start]), n_steps))
                continue
            together: Iterator[Any] = interior_point(X, y[some], C[some])  # each field has a row for each machine
            views = tee((list(map(Solution, *fields)) for fields in together), len(C[some]))
            runs += [self._follow(map(itemgetter(k), view), n_steps) for k, view in enumerate(views)]
        return runs

    def _one_by_one(self, X: NDArray[Any], signs: Matrix, Cs: Sequence[float], n_steps: int) -> Runs:
        """SMO's machines share K, and each starts from its answer at the C before."""
        self._origin = X.mean(axis=0) if self.kernel == "linear" else 0.0
        gram = Gram(self._similarity, X)
        if len(X) <= MAX_EXAMPLES_SLOW.get(self.kernel, WHOLE_GRAM * min(len(signs) * len(Cs), 3)):
            gram = WholeGram(self._similarity, X)
        runs: Runs = []
        for k, C in enumerate(Cs):
            for y in signs:
                start = next_start(runs[-len(signs)][-1].alpha, Cs[k - 1], C) if k else np.zeros(len(X))
                runs.append(self._follow(smo(gram, y, C, self.tol, start), n_steps))
        return runs

    def _keep(self, runs: Runs) -> Self:
        self.history_ = runs
        self.advice_ = "" if self.status_ == "converged" else "Scale the features, lower C, or take more steps."
        if self.advice_:
            message = f"SVM had not converged after {self.n_steps_} steps. {self.advice_}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _checked(self, X: ArrayLike) -> NDArray[Any]:
        reads_texts = hasattr(self, "history_") and self._kernel.func is kernels.string
        return as_texts(X) if reads_texts else self._like_training(X)

    def _check_settings(self, Cs: Sequence[float]) -> None:
        if not len(Cs):
            raise InputError("Cs needs at least one value of C.")
        for C in Cs:
            require_number("C", C, least=1e-30)
        require_choice("kernel", self.kernel, tuple(KERNELS))
        require_choice("solver", self.solver, ("auto", "smo", "interior"))
        for name, least in [("sigma", 1e-100), ("tol", 0), ("constant", -1e100)]:
            require_number(name, getattr(self, name), least=least)
        for name in ("degree", "length"):
            require_number(name, getattr(self, name), least=1, whole=True)
        if self.n_steps is not None:
            require_number("n_steps", self.n_steps, least=0, whole=True)

    def _choose_solver(self, X: NDArray[Any], C: float) -> str:
        most = MAX_EXAMPLES_SLOW.get(self.kernel, MAX_EXAMPLES)
        if self.kernel == "linear" and self.solver != "smo":
            m, n = X.shape
            too_large = n * n * (m + n) > 1e11
            may_use_smo = self.solver == "auto" and n > FEW_FEATURES and m <= most
            # SMO crawls when C ‖x‖² is large, unless there are features enough to part the classes cleanly.
            if may_use_smo and (too_large or m <= n or C * X.var(axis=0).sum() < 1000):
                return "smo"
            if too_large:
                raise InputError(f"{m:,} examples of {n:,} features would take too long. Train on fewer of either.")
            return "interior"
        if self.solver == "interior":
            raise InputError(f"The interior solver takes only the linear kernel, not {self.kernel!r}.")
        if len(X) > most:
            raise InputError(
                f"{len(X):,} examples would take too long with the {self.kernel} kernel, whose work grows as m². "
                f"Train on a sample of up to {most:,}, or use the linear kernel with its usual solver."
            )
        return "smo"

    def _follow(self, loop: Iterator[Solution], n_steps: int) -> list[Solution]:
        """The steps up to the first that is within the tolerance, or as many as are allowed."""
        run: list[Solution] = []
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            for step in islice(loop, n_steps + 1):
                if run and not isfinite(step.cost + step.bound):
                    break
                run.append(step)
                if step.error <= self.tol:
                    break
        return run

    def _similarity(self, X: NDArray[Any], L: NDArray[Any]) -> Matrix:
        function = self._kernel.func
        if function in (kernels.chi_square, kernels.intersection):
            kernels.require_counts(X)
        if function is kernels.linear:  # about the mean, which changes only θ₀ and spares round-off
            X, L = X - self._origin, L - self._origin
        with np.errstate(over="ignore", invalid="ignore"):
            K = self._kernel(X, L)
        if function is kernels.polynomial and not np.abs(K).max() < 1e150:
            raise InputError("The polynomial kernel's values are too large to work with. Scale the features.")
        return K

    def _one_or_many(self, rows: Matrix) -> Vector | Matrix:
        return rows[0] if len(self.classes_) == 2 else rows


def as_texts(X: ArrayLike) -> NDArray[np.object_]:
    """One text for each example, given flat or as a column."""
    texts = np.atleast_1d(np.asarray(X, dtype=object))
    if texts.size == 0 or texts.size != len(texts) or not all(isinstance(text, str) for text in texts.flat):
        raise InputError("The string kernel needs one text for each example, with none missing.")
    return texts.ravel()
