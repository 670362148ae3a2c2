"""The course's list of things to try next, each as a change to one setting."""

from dataclasses import replace
from typing import NamedTuple

from mlalgos.arrays import Matrix
from mlalgos.doctor.measures import Estimate
from mlalgos.doctor.models import Candidate, long_tailed

MORE_DATA = "Twice the rows"


class Remedy(NamedTuple):
    name: str
    cures: str  # "bias" or "variance"
    gain: Estimate  # in the cross-validation score


def things_to_try(model: Candidate, X: Matrix) -> list[tuple[str, str, Candidate]]:
    """Each remedy's name, the trouble that it is meant for, and the model with it applied."""
    is_svm = (model.family, model.kind) == ("kernel", "classifier")
    tries = [
        ("Lower C" if is_svm else "Higher λ", "variance", replace(model, lam=model.lam * 5)),
        ("Higher C" if is_svm else "Lower λ", "bias", replace(model, lam=model.lam / 5)),
    ]
    if X.shape[1] > 1:
        tries.append(("Half the features", "variance", replace(model, keep=X.shape[1] // 2)))
    if len(long_tailed(X)):
        tries.append(("Logs of long tails", "bias", replace(model, logs=True)))
    match model.family:
        case "linear":
            tries.append(("Polynomial features", "bias", replace(model, family="polynomial")))
        case "polynomial":
            tries.append(("Degree 3", "bias", replace(model, degree=3)))
        case "network":
            tries.append(("More hidden units", "bias", replace(model, hidden=model.hidden * 2)))
            tries.append(("Fewer hidden units", "variance", replace(model, hidden=model.hidden // 3)))
        case "kernel":
            tries.append(("Smaller σ", "bias", replace(model, width=model.width / 2)))
            tries.append(("Larger σ", "variance", replace(model, width=model.width * 2)))
    return tries
