"""Lesson 9.3: a filter learnt from real ratings serves a newcomer with one small regression."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.recommendations import errors_panel, list_panel
from dashboard.lesson import Choice, Experiment, Formula, Slider, Toggle, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.ratings import RatingsTable
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, plus, tex
from dashboard.widgets.ratings import Item, Stars
from mlalgos.catalogue import Catalogue, Suggestion, cosines
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.factorisation import by_turns, cost, grown, item_means, ridge, rmse
from mlalgos.progress import Progress, quietly
from mlalgos.splits import split

FAVOURITES = {
    "children": "Toy Story (1995)|The Lion King (1994)|Aladdin (1992)|Finding Nemo (2003)|Beauty and the Beast (1991)",
    "crime": "Pulp Fiction (1994)|Goodfellas (1990)|Reservoir Dogs (1992)|Taxi Driver (1976)|The Godfather (1972)",
    "romance": "Pretty Woman (1990)|Sleepless in Seattle (1993)|Notting Hill (1999)|Ghost (1990)|Titanic (1997)",
    "nothing": "",
}
TASTES = {"children": "Children's films", "crime": "Crime films", "romance": "Romances", "nothing": "Nothing yet"}


@dataclass
class Measures:
    errors: dict[str, float]  # on the test set, a fifth of the ratings, after learning from the rest
    tested: int
    enough: int  # the ratings that an item needs, to be listed before the rest
    well_known: int  # and to be called related, where no taste of several ratings steadies the match


@dataclass
class Advice:
    measures: Measures
    titles: dict[int, str]  # of the items named here
    given: dict[int, int]  # the learner's stars for each item
    lists: list[list[Suggestion]]  # after none of those ratings, one, two, …
    terms: list[list[float]]  # of the prediction for the top of each list
    like: int
    related: list[Suggestion]


type Learnt = tuple[Catalogue, list[str], Measures]


def prepare(data: Mapping[str, Any], k: int, biases: bool, report: Progress = quietly) -> Learnt:
    pairs, y = np.column_stack([data["user"], data["item"]]), data["stars"]
    train, test = split(len(y), (0.8, 0.2), seed=0)
    means = item_means(data["item"][train], y[train], len(data["titles"]))
    errors = {"Item means": rmse(y[test], means[data["item"][test]])}
    model = CollaborativeFilter(k=k, biases=biases, n_steps=39)
    for name, each in {"Biases alone": CollaborativeFilter(k=0, growth=0), "This filter": model}.items():
        report(len(errors) / 5, "Learning from four fifths of the ratings")
        errors[name] = rmse(y[test], each.fit(pairs[train], y[train]).predict(pairs[test]))
    report(0.7, "Learning from them all")
    catalogue = model.set_params(tol=2e-4).fit(pairs, y).catalogue_  # lists settle later than the error does
    enough = int(np.clip(np.median(catalogue.counts[:-1][:300]) // 2, 2, 40))
    well_known = int(np.clip(np.sort(catalogue.counts)[-200:][0], enough, 2 * enough))  # if 200 items would pass
    return catalogue, data["titles"], Measures(errors, len(test), enough, well_known)


def run(learnt: Learnt, mine: str | tuple[tuple[int, int], ...], by: str, like: int | None) -> Advice:
    catalogue, titles, measures = learnt
    if isinstance(mine, str):  # in other data those titles are missing, and the most-rated item stands in
        found = [titles.index(title) for title in FAVOURITES[mine].split("|") if title in titles]
        mine = tuple((item, 5) for item in found or ([0] if FAVOURITES[mine] else []))
    given = {item: stars for item, stars in mine if item < len(titles)}
    lists, terms = [], []
    for n in range(len(given) + 1):
        so_far = dict(list(given.items())[:n])
        theta = catalogue.fold_in(so_far)
        lists.append(best := catalogue.recommend(theta, so_far, 10, by, measures.enough))
        terms.append(catalogue.terms(best[0].item, theta) if best else [])
    like = next(iter(given), 0) if like is None or like >= len(titles) else like
    related = catalogue.related(like, 10, measures.well_known)
    named = [like, *given, *(each.item for suggestions in [related, *lists] for each in suggestions)]
    return Advice(measures, {item: titles[item] for item in named}, given, lists, terms, like, related)


def title(r: Advice, suggestion: Suggestion) -> str:
    return r.titles[suggestion.item]


def numbers(r: Advice) -> dict[str, float]:
    stars = {f"{rank}. {title(r, each)}": each.rating for rank, each in enumerate(r.lists[-1], 1)}
    top = {"stars predicted for your top item": r.lists[-1][0].rating} if r.lists[-1] else {}
    return {**{f"RMSE ({name.lower()})": value for name, value in r.measures.errors.items()}, **top, **stars}


def scene(trial: Trial[Advice]) -> Scene:
    r, titles = trial.result, trial.result.titles
    means, biases, ours = r.measures.errors.values()
    name = titles[r.like] if len(titles[r.like]) <= 24 else titles[r.like][:23] + "…"
    return Scene(
        [
            list_panel("For you, with predicted stars", r.lists, titles, trial["by"], yours=True),
            list_panel(f"Related to {name}", [r.related], titles, "match", yours=False),
            errors_panel(r.measures.errors),
        ],
        f"On {count(r.measures.tested, 'test rating')}, the filter misses by {ours:.3f} stars, against "
        f"{means:.3f} for item means and {biases:.3f} for biases alone. {verdict_on(trial)}",
        tone="good" if ours < min(means, biases) else "warn",
        working=Each([working(trial, n) for n in range(len(r.lists))]),
        film=Film("Rated", np.arange(len(r.lists)), seconds=len(r.lists)) if r.given else None,
        note=f"Your list puts items with under {r.measures.enough} ratings last, and the related list those with under "
        f"{r.measures.well_known}.",
    )


def verdict_on(trial: Trial[Advice]) -> str:
    *baselines, ours = trial.result.measures.errors.values()
    if ours < min(baselines):
        return "It beats both, and was told nothing about the items."
    return "Features need many ratings for each user and item." if trial["biases"] else "Try it with biases."


def working(trial: Trial[Advice], n: int) -> str:
    r = trial.result
    if not r.lists[n]:
        return "You have rated every item, so there is nothing left to suggest."
    heading = "With no ratings θ = 0, so you get the best-liked items."
    if n:
        item, stars = list(r.given.items())[n - 1]
        heading = f"You gave {r.titles[item][:36]} {count(stars, 'star')}. Only your θ is refitted."
    mu, its, yours, product = (round(part, 2) for part in r.terms[n])
    names, middle = ("μ + its bias + yours", f" {plus(its)} {plus(yours)}") if trial["biases"] else ("its mean", "")
    total = number(round(sum(r.terms[n]), 1))
    return f"{heading}\n{title(r, r.lists[n][0])[:60]}:\n{names} + θᵀx = {number(mu)}{middle} {plus(product)} = {total}"


def maths(trial: Trial[Advice]) -> list[Formula]:
    r, usual = trial.result, CollaborativeFilter()
    model = r"\mu + b_i + b_j" if trial["biases"] else r"\mu_i"
    terms = (
        "μ is the mean of all ratings. The biases bᵢ and bⱼ say how far item i and user j usually are from it."
        if trial["biases"]
        else "μᵢ is item i's mean rating."
    )
    first = r.lists[-1][:1]
    return [
        Formula(
            "A predicted rating",
            rf"h = {model} + (\theta^{{(j)}})^T x^{{(i)}}" + "".join(f" = {tex(sum(r.terms[-1]), 3)}" for _ in first),
            f"{terms} x⁽ⁱ⁾ and θ⁽ʲ⁾ hold {trial['k']} learnt numbers each. The value is for the top of your list. One "
            "beyond the scale is shown at its end.",
        ),
        Formula(
            "Your θ, with no retraining",
            rf"\theta = (A^T A + {tex(grown(usual.lam, usual.growth, len(r.given)))}\, I)^{{-1}} A^T y",
            f"A has a row x⁽ⁱ⁾ for each item that you rated{', and a 1 for your bias' * trial['biases']}. y holds your "
            f"stars, less what a stranger would give. A user or item with c ratings has λ = {number(usual.lam)} × "
            f"(1 + {usual.growth} c), and your c is {len(r.given)}.",
        ),
        Formula(
            "The match",
            r"\frac{\theta^T x}{\|\theta\| \, \|x\|}" + "".join(f" = {tex(each.match, 3)}" for each in first),
            "It is 1 when an item's features point just the way of your taste. Related items put one item's x in place "
            "of θ. The course uses the distance between them, but λ draws all rarely rated items together near 0.",
        ),
        Formula(
            "The test error",
            r"\text{RMSE} = \sqrt{\frac{1}{m} \sum (h - y)^2} = " + tex(r.measures.errors["This filter"]),
            f"The sum is over m = {r.measures.tested:,} test ratings: a random fifth, hidden while the model learnt.",
        ),
    ]


def table(trial: Trial[Advice]) -> pd.DataFrame:
    r = trial.result
    lists = {"for you": r.lists[-1], f"related to {r.titles[r.like]}": r.related}
    rows = [(name, title(r, each), *each[1:]) for name, items in lists.items() for each in items]
    return pd.DataFrame(rows, columns=["list", "item", "predicted stars", "match", "ratings"])


def shared(a: list[Suggestion], b: list[Suggestion]) -> int:
    return len({each.item for each in a} & {each.item for each in b})


def judge_tastes(trial: Trial[Advice]) -> Verdict:
    r, other = trial.result, trial.but(mine="children").result
    both = shared(r.lists[-1], other.lists[-1])
    return Verdict(
        "Hardly any" if both <= 2 else "Several",
        f"They share {both}. This list starts with {title(r, r.lists[-1][0])}, and the other with "
        f"{title(other, other.lists[-1][0])}.",
    )


def judge_ranking(trial: Trial[Advice]) -> Verdict:
    lists = trial.result.lists
    both = shared(lists[-1], lists[0])
    answer = "Much what a stranger gets" if both >= 5 else "A list of your own"
    return Verdict(answer, f"{both} of the ten are also on the list of someone who has rated nothing.")


def judge_biases(trial: Trial[Advice]) -> Verdict:
    _, biases, ours = trial.result.measures.errors.values()
    answer = "The filter" if ours < biases else "Biases alone"
    return Verdict(answer, f"The filter misses by {ours:.3f} stars, and biases alone by {biases:.3f}.")


LESSON = SlowLesson(
    title="Recommend",
    question="What should you watch next?",
    intro="A collaborative filter has learnt each film's features from real ratings. Rate a few, and one small "
    "regression finds your taste. Press play to add your ratings one by one.",
    source=RatingsTable(),
    controls=[
        Stars("mine", "You have rated", "children", TASTES, lambda trial: trial.result.given),
        Item("like", "Find what is related to…", None),
        Choice("by", "Rank your list by", "match", {"match": "Match", "rating": "Predicted stars"}),
        Slider("k", "Features to learn, n", 20, [2, 5, 10, 20]),
        Toggle("biases", "User and item biases", True),
    ],
    prepare=prepare,
    button="Train with these settings",
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Swap the five children's films for five crime films. How many of the ten suggestions stay?",
            answers=["Hardly any", "Several"],
            settings={"data": "movielens", "mine": "crime"},
            judge=judge_tastes,
            expected="Hardly any",
            why="The films' features are just as they were. Only your θ has changed, and it points another way.",
            flipped_by={"by": "rating"},
        ),
        Experiment(
            question="Keep the children's films, but rank by predicted stars instead of match. What comes top?",
            answers=["A list of your own", "Much what a stranger gets"],
            settings={"data": "movielens", "by": "rating"},
            judge=judge_ranking,
            expected="Much what a stranger gets",
            why="Five ratings are thin evidence, so λ keeps θ short and each film's own bias decides. The match uses "
            "only the direction of θ. A low RMSE and a good list are different goals.",
            flipped_by={"by": "match"},
        ),
        Experiment(
            question="Turn the biases off, which leaves features and mean normalisation, as in lesson 9.2. Which "
            "predicts the test ratings better: that filter, or biases with no features at all?",
            answers=["The filter", "Biases alone"],
            settings={"biases": False},
            judge=judge_biases,
            expected="Biases alone",
            why="Much of a rating is how generous the user is, and how good the film. And the plain mean of a film "
            "with one rating is mostly luck, where λ shrinks its bias. Always try a simple baseline.",
            flipped_by={"biases": True},
        ),
    ],
    maths=maths,
    slip="The film with the highest mean rating is seldom the best one. It is usually a film that one person rated.",
    code=lambda _: [cost, by_turns, ridge, Catalogue.fold_in, Catalogue.predicted, cosines, Catalogue.recommend],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
