"""Fitting linear or logistic regression to shards, with any of the optimisers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mlalgos.arrays import InputError, Matrix, Vector, as_floats, require_choice, require_number
from mlalgos.linear import LinearRegression
from mlalgos.logistic import MAX_CURVATURE_SIZE, SEARCHES, LogisticRegression, inverse_of, is_level
from mlalgos.map_reduce import Classes, Sharded, combine, curvature_sums
from mlalgos.optimizers import gradient_descent, newton
from mlalgos.steps import Step, record
from mlalgos.stochastic import adam


def fit_sharded[M: LinearRegression | LogisticRegression](model: M, data: Sharded) -> M:
    """`model.fit`, for examples that workers hold. Its `lam`, `solver`, `learning_rate`, `n_steps` and `tol` apply.

    Either model takes "newton", "gd", "adam", "cg", "bfgs" or "lbfgs". Linear regression's "direct" becomes "newton".
    """
    solver = "newton" if model.solver == "direct" else model.solver
    require_choice("On shards, solver", solver, ("newton", "gd", "adam", *SEARCHES))
    require_number("lam", model.lam, least=0)
    require_number("n_steps", model.n_steps, least=0, whole=True)
    require_number("tol", model.tol, least=0)
    if model.learning_rate is not None:
        require_number("learning_rate", model.learning_rate, least=np.finfo(float).tiny)

    classes = data.classes() if isinstance(model, LogisticRegression) else None
    mu, variance = data.mean_and_variance(with_y=classes is None)
    unit = 1.0 if classes is not None else float(np.sqrt(variance[-1]) or abs(mu[-1]) or 1.0)
    spread = np.sqrt(variance[: data.n] + model.lam / data.m)
    settled = is_level(mu[: data.n], np.where(spread > 0, spread, 1), model.tol * unit)

    shape = (len(classes), data.n + 1) if classes is not None and len(classes) > 2 else (data.n + 1,)
    given = getattr(model, "start", None)
    start = np.zeros(shape) if given is None else as_floats(given, "start")
    if start.shape != shape:
        raise InputError(f"start needs {data.n + 1} numbers, θ₀ first, but it has {start.size}.")
    loop = descent(data, classes, start, solver, model.lam, model.learning_rate)
    history = record(loop, model.n_steps, settled, noisy=solver == "adam")
    history = replace(history, theta=history.theta.reshape(-1, *shape), gradient=history.gradient.reshape(-1, *shape))
    if isinstance(model, LogisticRegression) and classes is not None:
        model.classes_ = classes
    advice = {
        "converged": "",
        "diverged": "Lower α.",
        "unconverged": "Take more steps, or centre and scale the features.",
    }
    model.adopt(history, advice[history.status], data.n)
    return model


def descent(
    data: Sharded, classes: Classes, start: Vector, solver: str, lam: float, alpha: float | None
) -> Iterator[Step]:
    """The optimisers are the usual ones. Only the objective knows that the examples are elsewhere."""

    def objective(flat: Vector) -> tuple[float, Vector]:
        theta = flat.reshape(start.shape)
        J, gradient = combine(data.sums(theta, classes), theta, lam)
        return J, gradient.ravel()

    def curvature(flat: Vector) -> Matrix:
        if data.n >= MAX_CURVATURE_SIZE:
            raise InputError(f"With {data.n:,} features, use the solver “lbfgs”, or give “gd” a learning_rate.")
        parts = data.map(partial(curvature_sums, theta=flat.reshape(-1, data.n + 1), classes=classes))
        return (sum(parts) + np.diag(np.append(0.0, np.full(data.n, lam)))) / data.m

    flat = start.ravel()
    if solver in SEARCHES:
        return SEARCHES[solver](objective, flat)
    if solver == "adam":
        return adam(objective, flat, alpha or 0.1)
    if solver == "gd":  # J is never more curved than at θ = 0
        return gradient_descent(objective, flat, alpha or 1 / float(np.linalg.eigvalsh(curvature(0 * flat)).max()))
    return newton(objective, flat, lambda theta: inverse_of(curvature(theta)), every=4 if classes is not None else 50)
