"""Naming the trouble, from where the learning curves end."""

from math import hypot
from typing import Literal, NamedTuple

from mlalgos.doctor.measures import Estimate

type Trouble = Literal["bias", "variance", "both", "neither", "no signal", "too little data"]

FEWEST_ROWS, FEWEST_RARE = 20, 5  # in the cross-validation set; with fewer, even the noise is a guess
SMALL, VAGUE = 0.02, 0.08  # a difference too small to act on, and noise that could hide a large one
LUCK = 1.25  # the best of many models leads the baseline by more than one would by chance
RARELY = 0.01  # a chance, which allows for that too


class Diagnosis(NamedTuple):
    trouble: Trouble
    goal: float
    shortfall: Estimate  # the goal, less the training score
    gap: Estimate  # the training score, less the cross-validation score


def usual_goal(baseline: float) -> float:
    """Without a goal from whoever needs the model: to remove four fifths of the baseline's error."""
    return round(1 - (1 - max(baseline, 0)) / 5, 2)


def diagnose(
    train: Estimate, cv: Estimate, lead: Estimate, goal: float, enough_rows: bool = True, chance: float = 1.0
) -> Diagnosis:
    """Bias is missing the goal even on the training rows. Variance is doing much worse on new rows.

    `lead` is the model's gain over the baseline. Nothing counts unless it is beyond the noise. F₁ on a few rare cases
    is very noisy, so for a rare class a small `chance` of guessing as many also shows that there is a signal.
    """
    shortfall = Estimate(goal - train.value, train.noise)
    gap = Estimate(train.value - cv.value, hypot(train.noise, cv.noise))
    bias = shortfall.value > max(shortfall.noise, SMALL)
    variance = gap.value > max(gap.noise, SMALL, (1 - cv.value) / 4)  # and a fair part of the error
    signal = lead.value > max(LUCK * lead.noise, SMALL / 2) or cv.value >= 1 - SMALL or chance < RARELY

    trouble: Trouble
    if not enough_rows:
        trouble = "too little data"
    elif not signal:
        trouble = "no signal" if lead.value + lead.noise < (1 - cv.value + lead.value) / 2 else "too little data"
    elif bias or variance:
        trouble = "both" if bias and variance else "bias" if bias else "variance"
    else:
        trouble = "neither" if cv.noise < VAGUE or cv.value - cv.noise >= goal else "too little data"
    return Diagnosis(trouble, goal, shortfall, gap)
