"""Lesson 9.1: with each film's features known, one regression for each user fills the gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.ratings import table_panel, taste_panel
from dashboard.lesson import Experiment, Formula, Lesson, Numbers, Sweep, Trial, Verdict
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, plus, tex, tex_matrix
from dashboard.widgets.small_ratings import Ratings
from mlalgos.arrays import Matrix
from mlalgos.content_based import ContentBased, predictions, tastes

FILMS = ["Notting Hill", "Casablanca", "Titanic", "True Lies", "Speed", "Die Hard"]
FEATURES = {"romance": [1.0, 0.8, 0.9, 0.3, 0.2, 0.0], "action": [0.0, 0.2, 0.4, 0.8, 0.6, 1.0]}
USERS = "ABCD"
RATINGS = "5500_x4x1_5x1x_12x5_x14x_0x54"
LAMBDAS = [0.0, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0]


@dataclass
class Fit:
    X: Matrix
    Y: Matrix  # a row for each film and a column for each user, with NaN for a gap
    Theta: Matrix  # for each λ, a row for each user
    H: Matrix  # for each λ, the table of predictions
    i: int  # the film under the ring
    j: int  # and its user


def run(ratings: str, cell: tuple[float, ...]) -> Fit:
    X = np.column_stack(list(FEATURES.values()))
    Y = np.array([[np.nan if mark == "x" else float(mark) for mark in row] for row in ratings.split("_")])
    Theta = np.array([ContentBased(lam=lam).fit(X, Y).theta_ for lam in LAMBDAS])
    i, j = np.clip(cell or (1, 0), 0, np.array(Y.shape) - 1).astype(int).tolist()
    return Fit(X, Y, Theta, np.array([predictions(X, each) for each in Theta]), i, j)


def numbers(r: Fit) -> dict[str, float]:
    h = dict(zip(LAMBDAS, r.H[:, r.i, r.j], strict=True))
    return {f"{USERS[r.j]} on {FILMS[r.i]} (λ = {lam:g})": h[lam] for lam in [0.1, 1.0, 10.0, *LAMBDAS]}


def scene(trial: Trial[Fit]) -> Scene:
    r, user = trial.result, USERS[trial.result.j]
    known = {"x₁": r.X[:, 0], "x₂": r.X[:, 1]}
    return Scene(
        [
            table_panel("Ratings in bold, predictions in blue", FILMS, USERS, r.Y, r.H, (r.i, r.j), known),
            taste_panel(user, FILMS, list(FEATURES), r.X, r.Y[:, r.j], r.Theta[:, r.j]),
        ],
        Each([outcome(r, frame) for frame in range(len(LAMBDAS))]),
        working=Each([working(r, frame) for frame in range(len(LAMBDAS))]),
        film=Film("λ", LAMBDAS, sweeps="lam"),
        note="Users A to D, their ratings from 0 to 5 stars, and the films' features are made up. Lesson 9.3 has real "
        "ratings, and takes your own.",
    )


def outcome(r: Fit, frame: int) -> str:
    user, y, h = USERS[r.j], r.Y[:, r.j], r.H[frame, r.i, r.j]
    rated = int(np.sum(~np.isnan(y)))
    if not rated:
        return f"User {user} has rated nothing, so has no regression. They get the mean of all ratings, {number(h, 3)}."
    given = "" if np.isnan(y[r.i]) else f", where they gave {y[r.i]:.0f}"
    sentence = f"From user {user}'s {count(rated, 'rating')}, their regression predicts {count(round(h, 1), 'star')}"
    sentence += f" for {FILMS[r.i]}{given}."
    if not -0.05 < h < 5.05:
        return f"{sentence} That is off the scale, so a recommender would show {min(max(h, 0), 5):.0f}."
    if np.ptp(r.H[frame, :, r.j]) < 0.5 < np.nanmax(y) - np.nanmin(y):
        return f"{sentence} λ is so large that every film gets about their mean. Try a smaller λ."
    return f"{sentence} A regression for each user fills the table's {count(np.isnan(r.Y).sum(), 'gap')}."


def working(r: Fit, frame: int) -> str:
    (bias, romance, action), (x1, x2) = r.Theta[frame, r.j].round(3), r.X[r.i]
    return (
        f"User {USERS[r.j]}: θ₀ = {number(bias)}, θ₁ = {number(romance)} (romance), θ₂ = {number(action)} (action)\n"
        f"{FILMS[r.i]}: x₁ = {number(x1)}, x₂ = {number(x2)}\n"
        f"θᵀx = {number(bias)} {plus(romance)} × {number(x1)} {plus(action)} × {number(x2)} = "
        f"{number(round(r.H[frame, r.i, r.j], 2))}"
    )


def frame_of(trial: Trial[Fit]) -> int:
    return LAMBDAS.index(trial["lam"])


def chosen(trial: Trial[Fit]) -> tuple[int, int, str]:
    r = trial.result
    return r.i, r.j, f"User {USERS[r.j]}'s stars for {FILMS[r.i]}"


def maths(trial: Trial[Fit]) -> list[Formula]:
    r, frame, lam = trial.result, frame_of(trial), trial["lam"]
    theta, h = r.Theta[frame, r.j].round(6), r.H[frame, :, r.j]
    misses, price = round(np.nansum((h - r.Y[:, r.j]) ** 2) / 2, 6), lam / 2 * theta[1:] @ theta[1:]
    return [
        Formula(
            "The prediction under the ring",
            rf"(\theta^{{(j)}})^T x^{{(i)}} = {tex_matrix(theta)}^T {tex_matrix(np.append(1, r.X[r.i]))} = "
            + tex(round(h[r.i], 6)),
            f"x⁽ⁱ⁾ holds 1, romance and action for film i, here {FILMS[r.i]}. θ⁽ʲ⁾ belongs to user j, here "
            f"{USERS[r.j]}.",
        ),
        Formula(
            "This user's cost",
            r"J = \frac{1}{2} \sum_{i : r(i,j) = 1} \left((\theta^{(j)})^T x^{(i)} - y^{(i,j)}\right)^2 + "
            rf"\frac{{\lambda}}{{2}} \sum_{{k=1}}^{{n}} (\theta_k^{{(j)}})^2 = {tex(misses)} + {tex(price)} = "
            + tex(misses + price),
            f"r(i, j) is 1 if user j has rated film i, and y⁽ⁱʲ⁾ is that rating. n = 2 and λ = {number(lam)}. This is "
            "linear regression's J times m, which leaves the best θ where it was. θ₀ has no λ term.",
        ),
        Formula(
            "Every user at once",
            rf"\Theta = {tex_matrix(r.Theta[frame].round(3))}",
            "Row j is θ⁽ʲ⁾, and XΘᵀ is the whole table. No row depends on another user's ratings.",
        ),
    ]


def table(trial: Trial[Fit]) -> pd.DataFrame:
    r = trial.result
    cells = pd.MultiIndex.from_product([FILMS, list(USERS)], names=["film", "user"])
    return pd.DataFrame({"rating": r.Y.ravel(), "predicted": r.H[frame_of(trial)].ravel()}, cells).reset_index()


def judge_gap(trial: Trial[Fit]) -> Verdict:
    r, frame = trial.result, frame_of(trial)
    h, (_, romance, action) = r.H[frame, r.i, r.j], r.Theta[frame, r.j]
    return Verdict(
        "Under 2 stars" if h < 2 else "2 to 3 stars" if h < 3 else "Over 3 stars",
        f"It predicts {number(h, 2)}. Their θ₁ for romance is {number(romance, 2)}, and their θ₂ for action is "
        f"{number(action, 2)}.",
    )


def judge_others(trial: Trial[Fit]) -> Verdict:
    r, frame = trial.result, frame_of(trial)
    now, before = (each.result.H[frame, r.i, r.j] for each in (trial, trial.but(ratings=RATINGS)))
    answer = "It stays the same" if abs(now - before) < 1e-9 else "It falls" if now < before else "It rises"
    return Verdict(answer, f"It was {number(before)}, and is now {number(now)}.")


def judge_lambda(trial: Trial[Fit]) -> Verdict:
    r = trial.result
    h, mean = r.H[frame_of(trial), :, r.j], np.nanmean(r.Y[:, r.j])
    answer = "0 stars" if abs(h).max() < 0.1 else "Their own mean" if abs(h - mean).max() < 0.1 else "They still vary"
    return Verdict(
        answer, f"They run from {number(h.min(), 3)} to {number(h.max(), 3)}. The mean is {number(float(mean))}."
    )


LESSON = Lesson(
    title="Content-based recommendation",
    question="What would they think of a film that they have not seen?",
    intro="Each film has two known features, romance and action. Each user gets a linear regression of their own. "
    "Click a cell to follow its arithmetic, and change its rating.",
    controls=[
        Ratings("ratings", "The ratings", RATINGS, chosen),
        Numbers("cell", "The ring", (), lambda _: {}, 2, when=lambda _: False),
        Sweep("lam", "Regularisation λ", 0.1, LAMBDAS),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="User C gave Notting Hill 0 stars and Die Hard 5. What will their regression predict for True "
            "Lies, which is mostly action?",
            answers=["Under 2 stars", "2 to 3 stars", "Over 3 stars"],
            settings={"cell": (3, 2)},
            judge=judge_gap,
            expected="Over 3 stars",
            why="Their ratings rise with action and fall with romance. The regression carries that over to any film "
            "whose features are known, even one that nobody has rated.",
            flipped_by={"cell": (1, 2)},
        ),
        Experiment(
            question="Everyone else now gives Casablanca 0 stars. What happens to user A's prediction for it?",
            answers=["It falls", "It stays the same", "It rises"],
            settings={"ratings": RATINGS.replace("x4x1", "x000")},
            judge=judge_others,
            expected="It stays the same",
            why="Each regression sees one user's ratings and the features, and nothing else. So it cannot learn that a "
            "film is simply bad. The next lesson lets users help each other.",
            flipped_by={"ratings": RATINGS.replace("x4x1", "0000")},
        ),
        Experiment(
            question="Raise λ to 100. What does user A's regression predict for every film?",
            answers=["0 stars", "Their own mean", "They still vary"],
            settings={"lam": 100.0},
            judge=judge_lambda,
            expected="Their own mean",
            why="λ squeezes θ₁ and θ₂ towards 0, but not θ₀. The best constant is the mean of the user's ratings.",
            flipped_by={"lam": 0.1},
        ),
    ],
    maths=maths,
    slip="A gap is not a rating of 0. It is left out of the sum altogether.",
    code=lambda _: [tastes, predictions],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
