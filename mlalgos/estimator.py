"""What estimators share: settings as dataclass fields, checked input, and a run that can be replayed."""

import warnings
from copy import copy
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, Vector, as_matrix
from mlalgos.steps import History, Status


class ConvergenceWarning(UserWarning):
    """Training diverged, or stopped short of the optimum."""


@dataclass(kw_only=True, eq=False)
class Estimator:
    """Settings go in the constructor. What `fit` learns ends in an underscore."""

    kind: ClassVar[str]  # in scikit-learn's terms: "regressor", "classifier" or "transformer"

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from the examples in the rows of X."""
        examples = self._as_examples(X)
        self._learn(examples, y)
        self.n_features_in_ = examples.shape[1]
        self._columns = column_names(X)
        return self

    def _as_examples(self, X: ArrayLike) -> Matrix:
        return as_matrix(X)

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        raise NotImplementedError

    def _like_training(self, X: ArrayLike) -> Matrix:
        """New examples, checked against those that `fit` saw. A flat list of n features is one example."""
        if not hasattr(self, "n_features_in_"):
            raise InputError(f"This {type(self).__name__} has learnt nothing yet: call fit first.")
        names = column_names(X)
        if names and self._columns and names != self._columns:
            raise InputError(f"X has the columns {names}, but fit saw {self._columns}.")
        examples, n = self._as_examples(X), self.n_features_in_
        if examples.shape == (n, 1) and np.ndim(X) == 1:
            return examples.T
        if examples.shape[1] != n:
            raise InputError(f"X has {examples.shape[1]} features, but fit saw {n}.")
        return examples

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. They take effect at the next `fit`."""
        if unknown := settings.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no setting called {min(unknown)!r}.")
        vars(self).update(settings)
        return self

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, to learn how to split and score for this estimator."""
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None if self.kind == "transformer" else self.kind,
            target_tags=TargetTags(required=self.kind in ("regressor", "classifier")),
            transformer_tags=TransformerTags() if self.kind == "transformer" else None,
            regressor_tags=RegressorTags() if self.kind == "regressor" else None,
            classifier_tags=ClassifierTags() if self.kind == "classifier" else None,
        )


class Transformer(Estimator):
    """An estimator that turns features into other features."""

    kind = "transformer"

    def transform(self, X: ArrayLike) -> Matrix:
        raise NotImplementedError

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Matrix:
        """Learn from X, then transform it."""
        return self.fit(X).transform(X)


class Model(Estimator):
    """An estimator that minimises a cost, and remembers the way down in `history_`."""

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        """The run, and what to try if it did not converge."""
        raise NotImplementedError

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        self._keep(*self._train(X, y), depth=4)

    def adopt(self, history: History, advice: str, n_features: int) -> Self:
        """Take a run that was made elsewhere, such as on a cluster, as if `fit` had made it."""
        self.n_features_in_, self._columns = n_features, []
        self._keep(history, advice, depth=3)
        return self

    def _keep(self, history: History, advice: str, depth: int) -> None:
        self.history_, self.advice_ = history, advice
        if self.status_ != "converged":
            ending = "diverged" if self.status_ == "diverged" else "had not converged"
            message = f"{type(self).__name__} {ending} after {self.n_steps_} steps. {self.advice_}"
            warnings.warn(message, ConvergenceWarning, stacklevel=depth)

    @property
    def theta_(self) -> Vector:
        """The parameters at the end of the run."""
        return self.history_.theta[-1]

    @property
    def cost_(self) -> float:
        """J at the end of the run, with any λ term."""
        return float(self.history_.cost[-1])

    @property
    def n_steps_(self) -> int:
        """How many steps the run took."""
        return int(self.history_.steps[-1])

    @property
    def status_(self) -> Status:
        """How the run ended."""
        return self.history_.status

    def at(self, t: int) -> Self:
        """This model as it stood after t steps."""
        earlier = copy(self)
        earlier.history_ = self.history_.until(t)
        return earlier


def column_names(X: ArrayLike) -> list[str]:
    """A data frame's column names; an array has none."""
    return [name for name in getattr(X, "columns", ()) if isinstance(name, str)]
