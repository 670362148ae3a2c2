"""Lesson 9.2: nobody gives the features, so they are learnt along with the tastes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.descent import cost_panel, cost_path
from dashboard.charts.ratings import learnt_panel, table_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Toggle, Trial, Verdict, log_steps
from dashboard.stage import Each, Fill, Film, Scene
from dashboard.text import count, number, term, tex, tex_matrix
from dashboard.widgets.small_ratings import Ratings
from mlalgos import InputError
from mlalgos.arrays import Matrix, Vector
from mlalgos.catalogue import cosines
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.factorisation import Turn, by_turns, cost, gradient, item_means, predictions, ridge, rmse, weighted_sums
from mlalgos.optimizers import gradient_descent
from mlalgos.steps import History

FILMS = ["Notting Hill", "Casablanca", "Titanic", "True Lies", "Speed", "Die Hard"]
ROMANTIC = np.arange(6) < 3  # only the experiment knows this
USERS = "ABCDE"
RATINGS = "5500x_x4x1x_5x1xx_12x5x_x14xx_0x54x"
ALPHA, FRAMES = 0.02, 40
MAX_STEPS = {"als": 99, "gd": 600}


@dataclass
class Fit:
    Y: Matrix  # a row for each film and a column for each user, with NaN for a gap
    history: History  # of the filmed steps only
    X: Matrix  # for each of those steps, a row for each film
    Theta: Matrix  # and for each user
    mu: Vector
    H: Matrix  # for each step, XΘᵀ + μ
    i: int  # the film under the ring
    j: int  # and its user


def run(
    ratings: str, cell: tuple[float, ...], solver: str, k: int, lam: float, newcomer: bool, normalise: bool, seed: int
) -> Fit:
    Y = np.array([[np.nan if mark == "x" else float(mark) for mark in row] for row in ratings.split("_")])
    Y = Y if newcomer else Y[:, :-1]
    films, users = np.nonzero(~np.isnan(Y))
    if not len(films):
        raise InputError("Nobody has rated anything, so there is nothing to learn from. Reset the settings.")
    model = CollaborativeFilter(k=k, lam=lam, growth=0, biases=False, normalise=normalise, solver=solver, seed=seed)
    model.set_params(
        start="random", learning_rate=ALPHA, n_steps=MAX_STEPS[solver], tol=3e-3 if solver == "gd" else 1e-4
    )
    whole = model.fit(np.column_stack([users, films]), Y[films, users]).history_
    kept = np.unique(np.append(0, np.geomspace(1, len(whole), FRAMES).round().astype(int) - 1))
    kept = np.arange(len(whole)) if solver == "als" else kept  # every turn, so that they alternate
    history = History(whole.steps[kept], whole.theta[kept], whole.cost[kept], whole.gradient[kept], whole.status)
    X, Theta = (side[kept] for side in model.paths(range(len(Y)), range(Y.shape[1])))
    mu = model.catalogue_.mu[model.catalogue_.rows(range(len(Y)))]
    i, j = np.clip(cell or (1, 4 if newcomer else 0), 0, np.array(Y.shape) - 1).astype(int).tolist()
    return Fit(Y, history, X, Theta, mu, X @ Theta.mT + mu[:, None], i, j)


def miss(r: Fit) -> float:
    rated = ~np.isnan(r.Y)
    return rmse(r.Y[rated], r.H[-1][rated])


def numbers(r: Fit) -> dict[str, float]:
    ring = {f"{USERS[r.j]} on {FILMS[r.i]}": r.H[-1, r.i, r.j]}
    return {"steps": r.history.steps[-1], "J": r.history.cost[-1], "RMSE on the ratings": miss(r), **ring}


def scene(trial: Trial[Fit]) -> Scene:
    r, history = trial.result, trial.result.history
    films, users = [f"{i + 1} {film}" for i, film in enumerate(FILMS)], USERS[: r.Y.shape[1]]
    costs = cost_panel("J after each step", cost_path(history, np.arange(len(history))), [history], history.cost.max())
    title = f"Ratings in bold, XΘᵀ{' + μ' * trial['normalise']} in blue"
    return Scene(
        [
            table_panel(title, films, users, r.Y, r.H, (r.i, r.j)),
            replace(learnt_panel(films, users, r.X, r.Theta), width=1.15),
            replace(costs, width=0.8),
        ],
        outcome(trial),
        tone="good" if history.status == "converged" else "warn",
        working=working(trial),
        film=Film("Step", history.steps),
        note="The same made-up ratings as in lesson 9.1, without the features. Each cell's shade is its prediction."
        + " The chart shows two of the three features." * (trial["k"] > 2),
    )


def outcome(trial: Trial[Fit]) -> str:
    r, steps = trial.result, int(trial.result.history.steps[-1])
    if np.isnan(r.Y[:, r.j]).all():
        given = "each film's mean rating." if trial["normalise"] else "0 stars for every film. Try mean normalisation."
        return f"User {USERS[r.j]} has rated nothing, so only the λ term acts on their θ, and it is 0. They get {given}"
    if np.isnan(r.Y[r.i]).all():
        given = "the mean of all ratings" if trial["normalise"] else "0 stars"
        return f"Nobody has rated {FILMS[r.i]}, so only the λ term acts on its x, and it is 0. Everyone gets {given}."
    result = (
        f"After {count(steps, 'step')}, it misses the {count(np.sum(~np.isnan(r.Y)), 'known rating')} by about "
        f"{count(round(miss(r), 2), 'star')}"
    )
    if abs(r.X[-1] @ r.Theta[-1].T).max() < 0.25:
        return f"{result}. X and Θ have shrunk to almost nothing. Try a smaller λ, or ratings that differ more."
    if abs(r.H[-1] - 2.5).max() > 4:
        return f"{result}, but some guesses are far off the scale. Try a larger λ, or another random start."
    ending = "" if r.history.status == "converged" else " J is still falling: a larger λ settles sooner."
    return f"{result}, and every gap is filled. The features were learnt from the ratings alone.{ending}"


def working(trial: Trial[Fit]) -> Fill:
    r, k, mean = trial.result, trial["k"], f" + {number(trial.result.mu[trial.result.i], 3)}" * trial["normalise"]
    moves = ["X is fitted to Θ, film by film", "Θ is fitted to X, user by user"]
    moves = moves if trial["solver"] == "als" else [f"X and Θ move together, α = {ALPHA}"] * 2
    factors = {f"theta{f}": r.Theta[:, r.j, f] for f in range(k)} | {f"x{f}": r.X[:, r.i, f] for f in range(k)}
    return Fill(
        f"{{move}}. J = {{J}}\nUser {USERS[r.j]} on {FILMS[r.i]}: θᵀx{' + μ' * trial['normalise']}\n= "
        + " + ".join(f"{{theta{f}}} × {{x{f}}}" for f in range(k))
        + f"{mean} = {{h}}",
        move=Each([moves[step % 2] if step else "X and Θ start at random" for step in r.history.steps.tolist()]),
        J=Each(r.history.cost),
        h=Each(r.H[:, r.i, r.j].round(1)),
        **{name: Each(list(map(term, values.round(2).tolist()))) for name, values in factors.items()},
    )


def chosen(trial: Trial[Fit]) -> tuple[int, int, str]:
    r = trial.result
    return r.i, r.j, f"User {USERS[r.j]}'s stars for {FILMS[r.i]}"


def maths(trial: Trial[Fit]) -> list[Formula]:
    r, J = trial.result, trial.result.history.cost[-1]
    misses = np.nansum((r.H[-1] - r.Y) ** 2) / 2
    symbol, means = (r" + \mu", f" + {tex_matrix(r.mu.round(2))}") if trial["normalise"] else ("", "")
    return [
        Formula(
            "The whole table",
            rf"X \Theta^T{symbol} = {tex_matrix(r.X[-1].round(2))} "
            rf"{tex_matrix(r.Theta[-1].T.round(2))}{means}",
            "Row i of X is film i's features x⁽ⁱ⁾, and row j of Θ is user j's taste θ⁽ʲ⁾. There is no x₀ = 1."
            + " μᵢ is film i's mean rating. It is taken off before learning, and added back to its row."
            * trial["normalise"],
        ),
        Formula(
            "One cost for both",
            r"J = \frac{1}{2} \sum_{r(i,j) = 1} \left((\theta^{(j)})^T x^{(i)} - y^{(i,j)}\right)^2 + "
            r"\frac{\lambda}{2} \left(\sum_i \|x^{(i)}\|^2 + \sum_j \|\theta^{(j)}\|^2\right) = "
            rf"{tex(round(misses, 6))} + {tex(round(J - misses, 6))} = {tex(round(J, 6))}",
            f"r(i, j) is 1 if user j has rated film i, y⁽ⁱʲ⁾ is that rating{' less μᵢ' * trial['normalise']}, and λ = "
            f"{number(trial['lam'])}. With X fixed this is a linear regression for each user, and with Θ fixed it is "
            "one for each film.",
        ),
        Formula(
            "Its slopes",
            r"\frac{\partial J}{\partial x_k^{(i)}} = \sum_{j : r(i,j) = 1} e^{(i,j)} \theta_k^{(j)} + "
            r"\lambda x_k^{(i)}, \quad \frac{\partial J}{\partial \theta_k^{(j)}} = \sum_{i : r(i,j) = 1} "
            r"e^{(i,j)} x_k^{(i)} + \lambda \theta_k^{(j)}",
            "e⁽ⁱʲ⁾ is the error (θ⁽ʲ⁾)ᵀx⁽ⁱ⁾ − y⁽ⁱʲ⁾. If X and Θ both started at 0, every slope would be 0 for ever.",
        ),
    ]


def table(trial: Trial[Fit]) -> pd.DataFrame:
    r = trial.result
    cells = pd.MultiIndex.from_product([FILMS, list(USERS[: r.Y.shape[1]])], names=["film", "user"])
    return pd.DataFrame({"rating": r.Y.ravel(), "predicted": r.H[-1].ravel()}, cells).reset_index()


def judge_features(trial: Trial[Fit]) -> Verdict:
    X = trial.result.X[-1]
    alike = np.array([cosines(X, x) for x in X])
    same = ROMANTIC[:, None] == ROMANTIC
    within, between = alike[same].min(), alike[~same].max()
    return Verdict(
        "In two groups, by kind" if within > between + 0.1 else "All mixed up",
        f"Two films of one kind are at most {np.degrees(np.arccos(min(within, 1))):.0f}° apart, seen from the origin. "
        f"A romance and an action film are at least {np.degrees(np.arccos(min(between, 1))):.0f}° apart.",
    )


def judge_newcomer(trial: Trial[Fit]) -> Verdict:
    r = trial.result
    h, means = r.H[-1, :, -1], np.nanmean(r.Y, axis=1)
    answer = (
        "0 stars for everything" if not h.any() else "Each film's mean" if np.allclose(h, means) else "Random ratings"
    )
    return Verdict(answer, f"They get {', '.join(number(value, 2) for value in h)}.")


NEWCOMER = ["0 stars for everything", "Each film's mean", "Random ratings"]

LESSON = Lesson(
    title="Collaborative filtering",
    question="Can the ratings alone say what a film is like?",
    intro="Known features give tastes, and known tastes give features. So start both at random and improve them. Press "
    "play to watch XΘᵀ fill the table, and click a cell to rate it.",
    controls=[
        Ratings("ratings", "The ratings", RATINGS, chosen),
        Numbers("cell", "The ring", (), lambda _: {}, 2, when=lambda _: False),
        Choice("solver", "Learn X and Θ", "als", {"als": "By turns", "gd": "Jointly"}),
        Slider("k", "Features to learn, n", 2, [1, 2, 3]),
        Slider("lam", "Regularisation λ", 0.5, log_steps(0.1, 20, [1, 2, 5])),
        Toggle("newcomer", "Add a new user, E", False),
        Toggle("normalise", "Mean normalisation", False),
        Slider("seed", "Random start", 0, range(10)),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Films 1 to 3 are romances and 4 to 6 are action films, but the model is not told. Learn X and Θ "
            "jointly, from random numbers. Where do the films end up?",
            answers=["All mixed up", "In two groups, by kind"],
            settings={"solver": "gd"},
            judge=judge_features,
            expected="In two groups, by kind",
            why="Films that the same users like need similar features, or no θ could predict them all.",
            flipped_by={"k": 1},
        ),
        Experiment(
            question="User E joins, and has rated nothing. What is predicted for them?",
            answers=NEWCOMER,
            settings={"newcomer": True},
            judge=judge_newcomer,
            expected="0 stars for everything",
            why="No squared error involves their θ. Only the λ term does, and that is least at θ = 0.",
            flipped_by={"normalise": True},
        ),
        Experiment(
            question="Now take each film's mean off its ratings before learning, and add it back after. What is "
            "predicted for user E?",
            answers=NEWCOMER,
            settings={"newcomer": True, "normalise": True},
            judge=judge_newcomer,
            expected="Each film's mean",
            why="Their θ is still 0, but 0 now stands for the average opinion. That is a far better first guess.",
            flipped_by={"normalise": False},
        ),
    ],
    maths=maths,
    slip="A learnt feature need not mean romance, or anything with a name. Turn X and Θ together by any angle and XΘᵀ "
    "is unchanged, so each random start gives other axes.",
    code=lambda t: [
        predictions,
        cost,
        *((by_turns, Turn.best, ridge) if t["solver"] == "als" else (gradient, weighted_sums, gradient_descent)),
        *[item_means] * t["normalise"],
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
