"""Training and cross-validation error as one thing changes: a setting, or the number of examples.

A recipe is a model, or a list of transformers and then a model. All of it is fitted on training rows only.
Errors are measured from predictions, so they never include the λ term.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Rows, as_matrix, as_targets, require_number
from mlalgos.classifier import as_labels
from mlalgos.estimator import Estimator
from mlalgos.features import PolynomialFeatures, Scaler
from mlalgos.linear import LinearRegression
from mlalgos.paths import along_lambda, along_m, lines

type Recipe = Estimator | Sequence[Estimator]
type Error = Callable[[Any, Any], float]  # from y and the predictions, to a number that is best low
type Splits = Iterable[Sequence[ArrayLike]]  # each is training rows, then cross-validation rows

MAX_GRAM_VALUES = 4_000_000  # past this, the running Gram matrices would take more memory than they are worth


def squared_error(y: Matrix, predicted: Matrix) -> Any:
    """J = 1/2m Σ (h(x) − y)², with no λ term. Given rows of predictions, it has an entry for each."""
    miss = predicted - y
    return np.vecdot(miss, miss) / (2 * miss.shape[-1])


def error_rate(y: NDArray[Any], predicted: NDArray[Any]) -> float:
    """The share of examples that get the wrong label."""
    return float(np.mean(predicted != y))


@dataclass(frozen=True)
class Curve:
    """`train` and `cv` hold errors, with a row for each of `values` and a column for each split."""

    values: Sequence[Any]
    train: Matrix
    cv: Matrix

    @property
    def best(self) -> Any:
        """The first value with the lowest mean cross-validation error."""
        return self.values[int(self.cv.mean(axis=1).argmin())]


@dataclass(frozen=True)
class Trained:
    """A fitted recipe: it takes examples as they came."""

    transformers: list[Any]
    model: Any

    def transform(self, X: Any) -> Any:
        """The features that the model sees."""
        for transformer in self.transformers:
            X = transformer.transform(X)
        return X

    def predict(self, X: Any) -> NDArray[Any]:
        """h(x) for each row of X."""
        return np.asarray(self.model.predict(self.transform(X)))


def train(recipe: Recipe, X: Any, y: ArrayLike) -> Trained:
    """Fit a copy of each step, on what the one before it made."""
    *transformers, model = fresh(recipe)
    for transformer in transformers:
        X = transformer.fit_transform(X, y)
    return Trained(transformers, model.fit(X, y))


def validation_curve(
    recipe: Recipe, X: Any, y: ArrayLike, name: str, values: Iterable[Any], splits: Splits, error: Error | None = None
) -> Curve:
    """The errors for each value of the setting called `name`, in the last step that has such a setting.

    The error is `squared_error` for regression and `error_rate` for classes, unless another is given.
    """
    steps, values = fresh(recipe), list(values)
    X, y, pairs, measure = checked(steps, X, y, splits, error)
    owners = [k for k, step in enumerate(steps) if name in step.get_params()]
    if not owners or not values:
        raise InputError(f"No step has a setting called {name!r}." if values else "values is empty.")
    k, errors = owners[-1], []
    for rows, cv_rows in pairs:
        seen, unseen, y_train, y_cv = X.take(rows, axis=0), X.take(cv_rows, axis=0), y[rows], y[cv_rows]
        for step in steps[:k]:  # the setting cannot change these, so they are fitted once
            seen = step.fit_transform(seen, y_train)
            unseen = step.transform(unseen)
        if name == "lam" and is_direct(steps[k]):
            for lam in values:
                require_number("lam", lam, least=0)
            seen, unseen = as_matrix(seen), as_matrix(unseen)
            theta = along_lambda(seen, y_train, np.array(values, float))
            both = zip(lines(theta, seen), lines(theta, unseen), strict=True)
        else:
            fits = (train([replace(steps[k], **{name: value}), *steps[k + 1 :]], seen, y_train) for value in values)
            both = ((fit.predict(seen), fit.predict(unseen)) for fit in fits)  # type: ignore[assignment]
        errors.append([(measure(y_train, h), measure(y_cv, h_cv)) for h, h_cv in both])
    return Curve(values, *np.transpose(errors))


def learning_curve(
    recipe: Recipe, X: Any, y: ArrayLike, sizes: ArrayLike, splits: Splits, error: Error | None = None
) -> Curve:
    """The errors after training on the first m training rows, for each m in sizes, smallest first.

    Training error is measured on those m rows, and cross-validation error on the whole of its set.
    """
    steps, ms = fresh(recipe), np.unique(sizes)
    X, y, pairs, measure = checked(steps, X, y, splits, error)
    most = min(len(rows) for rows, _ in pairs)
    if not ms.size or ms.dtype.kind not in "iu" or ms[0] < 1 or ms[-1] > most:
        raise InputError(f"sizes must be whole numbers from 1 to {most}, the number of training rows.")
    ms, errors = ms.astype(np.intp), []
    shortcut = running_features(steps, X, len(ms))
    for rows, cv_rows in pairs:
        y_train, y_cv = y[rows], y[cv_rows]
        if shortcut is not None:
            seen, scaler = shortcut.take(rows[: ms[-1]], axis=0), next((s for s in steps if type(s) is Scaler), None)
            theta = along_m(seen, y_train[: ms[-1]], ms, steps[-1].lam, scaler)
            own = (seen[:m] @ row[1:] + row[0] for m, row in zip(ms, theta, strict=True))
            both = zip(own, lines(theta, shortcut.take(cv_rows, axis=0)), strict=True)
        else:
            unseen = X.take(cv_rows, axis=0)
            fits = ((first := X.take(rows[:m], axis=0), train(steps, first, y_train[:m])) for m in ms)
            both = ((fit.predict(seen), fit.predict(unseen)) for seen, fit in fits)  # type: ignore[assignment]
        errors.append([(measure(y_train[: len(h)], h), measure(y_cv, h_cv)) for h, h_cv in both])
    return Curve(ms.tolist(), *np.transpose(errors))


def growing_sizes(least: int, most: int, count: int = 10) -> list[int]:
    """Up to `count` whole numbers from least to most, each about the same multiple of the one before."""
    return sorted({round(m) for m in np.geomspace(min(least, most), most, count)} | {most})


def fresh(recipe: Recipe) -> list[Any]:
    """Unfitted copies of the steps, so that the caller's own are left alone."""
    steps = [replace(step) for step in (recipe if isinstance(recipe, Sequence) else [recipe])]
    kinds = [step.kind for step in steps]
    if not kinds or kinds[-1] not in ("regressor", "classifier") or set(kinds[:-1]) - {"transformer"}:
        raise InputError("A recipe is a regressor or a classifier, with any transformers in a list before it.")
    return steps


def checked(
    steps: list[Any], X: Any, y: ArrayLike, splits: Splits, error: Error | None
) -> tuple[Any, NDArray[Any], list[tuple[Rows, Rows]], Error]:
    """The examples, the targets, each split's training and cross-validation rows, and the measure of error."""
    X = X if hasattr(X, "take") else np.asarray(X)  # a data frame keeps its columns' names and types
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        X = as_matrix(X)
    regression = steps[-1].kind == "regressor"
    targets = as_targets(y, len(X)) if regression else as_labels(y, len(X))
    pairs = []
    for parts in splits:
        rows = [np.asarray(part) for part in parts[:2]]  # a third part is the test set, which stays unseen
        if len(rows) < 2 or any(r.ndim != 1 or not r.size or r.dtype.kind not in "iu" for r in rows):
            raise InputError("splits must be a list of (training rows, cross-validation rows), given as row numbers.")
        if any(r.min() < 0 or r.max() >= len(X) for r in rows):
            raise InputError(f"A split names a row outside 0 to {len(X) - 1}.")
        pairs.append((rows[0], rows[1]))
    if not pairs:
        raise InputError("splits is empty.")
    return X, targets, pairs, error or (squared_error if regression else error_rate)


def is_direct(model: Any) -> bool:
    """Is this linear regression, solved in one step? Then many fits can share their work."""
    return type(model) is LinearRegression and model.solver == "direct"


def running_features(steps: list[Any], X: Any, count: int) -> Matrix | None:
    """The features of every row, if a running Gram matrix can follow this recipe: powers, scaling, a direct fit."""
    *before, model = steps
    if before and type(before[-1]) is Scaler and before[-1].method == "std":
        require_number("ddof", before.pop().ddof, least=0, whole=True)
    if not is_direct(model) or any(type(step) is not PolynomialFeatures for step in before):
        return None
    require_number("lam", model.lam, least=0)
    features = as_matrix(X)
    for step in before:  # powers learn nothing from the rows, so nothing leaks
        features = step.fit_transform(features)
    return features if count * features.shape[1] ** 2 <= MAX_GRAM_VALUES else None
