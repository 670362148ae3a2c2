"""Lesson 5.5: build a quick filter, read its mistakes, and let one number judge each idea."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts.spam import ROWS, ideas_panel, weights_panel
from dashboard.lesson import Choice, Experiment, Formula, Slider, Trial, Verdict, Words, log_steps
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.messages import Messages
from dashboard.stage import Scene
from dashboard.text import count, number, plus, tex
from dashboard.widgets import mistakes
from mlalgos.arrays import Vector
from mlalgos.bags import PIECE, Bag, bag_of
from mlalgos.confusion import Outcomes, outcomes
from mlalgos.logistic import cost_from, gradient_from, sigmoid
from mlalgos.progress import Progress, quietly
from mlalgos.splits import stratified_split
from mlalgos.text_classifier import IDEAS, TextClassifier, feature_of

NAMES = {
    "words": "Words alone",
    "capitals": "Keep capitals",
    "stems": "Cut to 5 letters",
    "signs": "Add signs",
    "numbers": "Add numbers",
    "both": "Signs, numbers",
}
OFFER = "You have won a free prize! Text WIN to 80000 to claim"


@dataclass
class Filter:
    idea: str
    theta_0: float
    features: NDArray[Any]  # the largest θ first
    weights: Vector
    z: Vector  # θᵀx on the cross-validation set
    cv: Outcomes

    @property
    def theta(self) -> dict[str, float]:
        return dict(zip(self.features.tolist(), self.weights.tolist(), strict=True))


@dataclass
class Trained:
    filters: dict[str, Filter]
    rows: NDArray[np.intp]  # of the cross-validation set
    best: str
    test: Outcomes  # of the best idea alone


@dataclass
class Reading:
    trained: Trained
    filter: Filter
    found: dict[str, float]  # θ for each feature of the message, the largest first
    z: float

    @property
    def h(self) -> float:
        return float(sigmoid(np.array(self.z)))


def prepare(data: pd.DataFrame, n: int, lam: float, seed: int, report: Progress = quietly) -> Trained:
    bag, y = bag_of(data.iloc[:, 0]), data.iloc[:, 1].to_numpy()
    train, cv, test = stratified_split(y, (0.6, 0.2, 0.2), seed)
    training, checking, filters = bag[train], bag[cv], {}
    for k, idea in enumerate(IDEAS):
        report(k / len(IDEAS), f"Training filter {k + 1} of {len(IDEAS)}")
        model = TextClassifier(idea=idea, n_words=n, lam=lam).fit(training, y[train])
        z, theta, order = model.decision_function(checking), model.theta_, np.argsort(-model.theta_[1:])
        features = np.array(model.vocabulary_, np.dtypes.StringDType())[order]
        filters[idea] = Filter(idea, theta[0], features, theta[1:][order], z, outcomes(y[cv], z >= 0))
    best = max(filters, key=lambda idea: filters[idea].cv.f1)
    seen = np.append(train, cv)  # the choice is made, so the cross-validation set is free to train on
    final = TextClassifier(idea=best, n_words=n, lam=lam).fit(bag[seen], y[seen])
    return Trained(filters, cv, best, outcomes(y[test], final.predict(bag[test])))


def run(trained: Trained, idea: str, message: str) -> Reading:
    chosen = trained.filters[trained.best if idea == "best" else idea]
    held, theta = {feature_of(piece, chosen.idea) for piece in PIECE.findall(message)}, chosen.theta
    found = {name: theta[name] for name in sorted(held & theta.keys(), key=lambda name: (-abs(theta[name]), name))}
    return Reading(trained, chosen, found, chosen.theta_0 + sum(found.values()))


def numbers(r: Reading) -> dict[str, float]:
    scores = {f"F₁ with “{NAMES[idea]}”": each.cv.f1 for idea, each in r.trained.filters.items()}
    first = {"cross-validation F₁": r.filter.cv.f1, "h for the message": r.h, "test F₁ of the best": r.trained.test.f1}
    return first | scores


def scene(trial: Trial[Reading]) -> Scene:
    r, classes, o = trial.result, trial.data.classes, trial.result.filter.cv
    ranked = list(r.filter.theta.items())
    telling = ranked if len(ranked) <= ROWS else [*ranked[:8], *ranked[8 - ROWS :]]
    scores, h = {NAMES[idea]: each.cv.f1 for idea, each in r.trained.filters.items()}, number(r.h, 3)
    reach = max([abs(r.filter.theta_0), *(abs(weight) for _, weight in telling)])
    named = [f"{plus(weight, 3)} ({name})" for name, weight in terms(r, 5)]
    return Scene(
        [
            ideas_panel(scores, IDEAS.index(r.filter.idea)),
            weights_panel("The most telling features", telling, classes[1], reach),
            weights_panel(f"Your message: h = {h}", [("θ₀", r.filter.theta_0), *terms(r, ROWS - 1)], classes[1], reach),
        ],
        f"With “{NAMES[r.filter.idea]}” the filter catches {o.tp:,} of {count(o.tp + o.fn, 'case')} of “{classes[1]}”, "
        f"and wrongly stops {count(o.fp, 'other message')}. F₁ is {number(o.f1, 3)}. The best idea scores "
        f"{number(r.trained.test.f1, 3)} on the test set.",
        tone="good" if r.filter.idea == r.trained.best and o.tp else "plain",
        working=f"θᵀx = {' '.join([number(r.filter.theta_0, 3), *named])} = {number(r.z, 3)}\n"
        f"h = g({number(r.z, 3)}) = {h}, so your message is “{classes[int(r.z >= 0)]}”",
        note="Split 60:20:20. A number counts only by its length: “long” is 7 digits or more. Signs are marks like £ "
        "and !. Before the test, the best idea trains again with the cross-validation set added.",
    )


def terms(r: Reading, most: int) -> list[tuple[str, float]]:
    """The message's largest weights, and then the rest as one."""
    every = list(r.found.items())
    rest = every[most - 1 :]
    return every if len(every) <= most else [*every[: most - 1], (f"{len(rest)} others", sum(w for _, w in rest))]


def table(trial: Trial[Reading]) -> pd.DataFrame:
    r, classes = trial.result, np.array(trial.data.classes)
    texts, y = trial.data.table.iloc[r.trained.rows].to_numpy().T
    said = classes[(r.filter.z >= 0).astype(int)]
    return pd.DataFrame({"Text": texts, "Class": classes[y.astype(int)], "Predicted": said, "h": sigmoid(r.filter.z)})


def read_mistakes(trial: Trial[Reading]) -> None:
    texts, y = (column.array[trial.result.trained.rows] for _, column in trial.data.table.items())
    mistakes.draw(texts, np.asarray(y), trial.result.filter.z, trial.data.classes[1])


def maths(trial: Trial[Reading]) -> list[Formula]:
    r, o, total = trial.result, trial.result.filter.cv, sum(trial.result.found.values())
    return [
        Formula(
            "A message as features",
            r"x_j = \begin{cases} 1 & \text{if feature } j \text{ is in the message} \\ 0 & \text{if not} \end{cases}",
            f"The n = {len(r.filter.weights):,} features are those that most training messages hold. Your message has "
            f"{len(r.found)} of them. Their order, and how often each comes, are ignored.",
        ),
        Formula(
            "The verdict on your message",
            rf"h(x) = g\Big(\theta_0 + \sum_{{j:\,x_j = 1}} \theta_j\Big) = g({tex(r.filter.theta_0)} "
            rf"{'-' if total < 0 else '+'} {tex(abs(total))}) = {tex(r.h)}",
            f"g is the sigmoid, and θ comes from logistic regression with λ = {number(trial['lam'])}. The filter stops "
            "a message when h ≥ 0.5.",
        ),
        Formula(
            "The one number",
            rf"F_1 = \frac{{2\,TP}}{{2\,TP + FP + FN}} = \frac{{2 \times {o.tp}}}{{2 \times {o.tp} + {o.fp} + {o.fn}}} "
            rf"= {tex(o.f1, 3)}",
            "TP were rightly stopped, FP were wrongly stopped, and FN got through. Each mistake moves F₁ by "
            f"about {number(1 / (2 * o.tp + o.fp + o.fn), 1)}, so check a narrow win with New split, under Data.",
        ),
    ]


def judge_ideas(trial: Trial[Reading]) -> Verdict:
    words, stems, digits = (trial.result.trained.filters[idea].cv.f1 for idea in ("words", "stems", "numbers"))
    answer = "Adding numbers" if digits > max(words, stems) else "Cutting words short" if stems > words else "Neither"
    scores = f"{number(words, 3)} with words alone, {number(stems, 3)} with short words and {number(digits, 3)}"
    return Verdict(answer, f"F₁ is {scores} with numbers.")


def judge_telling(trial: Trial[Reading]) -> Verdict:
    theta = trial.result.filter.theta
    top = list(theta)[:3]
    kind = "A number" if top and top[0].endswith(" number") else "A word" if top and top[0].isalpha() else "A sign"
    return Verdict(kind, f"The largest weights: {', '.join(f'“{name}” {number(theta[name], 3)}' for name in top)}.")


def judge_padding(trial: Trial[Reading]) -> Verdict:
    bare, padded = trial.but(message=OFFER).result, trial.result
    return Verdict(
        "It is stopped" if padded.z >= 0 else "It gets through",
        f"The offer alone has h = {number(bare.h, 3)}. Now h = {number(padded.h, 3)}.",
    )


LESSON = SlowLesson(
    title="A spam filter",
    question="Which of your ideas is worth keeping?",
    intro="Each word of a real text message votes for spam or against. Try an idea, and let one number judge it. "
    "Then type a message, and see if you can fool the filter.",
    source=Messages(),
    controls=[
        Words("message", "Your message", OFFER, longest=300, lines=3),
        Choice("idea", "Idea on show", "best", {"best": "Whichever is best", **NAMES}),
        Slider("n", "Features, n", 1000, [10, 30, 100, 300, 1000, 3000]),
        Slider("lam", "Regularisation λ", 0.3, log_steps(0.03, 100, [1, 3])),
        Seed("seed", "Seed", 0),
    ],
    prepare=prepare,
    button="Train with these settings",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Two ideas. Cut words to five letters, so that “claim” and “claims” match. Or note how long each "
            "number is. Which helps more?",
            answers=["Cutting words short", "Adding numbers", "Neither"],
            settings={"idea": "numbers"},
            judge=judge_ideas,
            expected="Adding numbers",
            why="Both sound sensible, and argument would not settle it. One number on the cross-validation set does. "
            "Choose “Words alone” and read the spam that it misses: much of it has a number to ring or text.",
            flipped_by={"lam": 100, "n": 10, "positive": 1, "idea": "words"},
        ),
        Experiment(
            question="Let the filter see words, numbers, and signs such as £ and !. Which kind of feature gets the "
            "largest weight for spam?",
            answers=["A word", "A number", "A sign"],
            settings={"idea": "both"},
            judge=judge_telling,
            expected="A number",
            why="Spam needs you to ring or text somebody, and friends seldom send a long number. Nobody told the "
            "filter that: it learnt it from the labels.",
            flipped_by={"idea": "words"},
        ),
        Experiment(
            question="A spammer keeps the offer word for word, and adds some friendly chat. What happens to it?",
            answers=["It is stopped", "It gets through"],
            settings={
                "message": f"{OFFER}. Sorry, I'll come home later when he's done, but I think it's ok. Lol, my "
                "dear, how was that? Hey, let me know, I am still at work. Good night da"
            },
            judge=judge_padding,
            expected="It gets through",
            why="The filter only adds up weights, so enough innocent words outvote the guilty ones. Real spammers do "
            "this, which is why real filters keep learning.",
            flipped_by={"message": OFFER},
        ),
    ],
    maths=maths,
    slip="Read the mistakes on the cross-validation set, not the test set. Ideas drawn from the test set's mistakes "
    "would make its score too hopeful.",
    code=lambda _: [feature_of, Bag.commonest, cost_from, gradient_from],
    numbers=numbers,
    table=table,
    extra=read_mistakes,
)

if __name__ == "__main__":
    navigation.main()
