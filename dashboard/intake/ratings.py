"""Ratings: MovieLens, or three columns of a learner's table. Users and items are numbered, most-rated first."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.intake.datasets import FOLDER
from dashboard.text import count, number
from mlalgos import InputError

MIN_RATINGS, MAX_RATINGS, MAX_IDS = 10, 200_000, 15_000
LONGEST_TITLE = 100
NEEDS = "a row for each rating, with three columns: who rated, what they rated, and the rating"
SHAPE = f"A table needs {NEEDS}."

# What a column's name may hold, for each role.
HINTS = {
    "User": r"user|customer|person|member|reviewer|rater|reader|student|viewer",
    "Item": r"item|title|movie|film|book|product|song|game|show|isbn|asin",
    "Rating": r"rating|score|stars|grade|mark\b",
}


@dataclass(frozen=True)
class Ratings:
    """`table` has the arrays user, item and stars, and the list of titles. If it is empty, `summary` says why."""

    table: Mapping[str, Any]
    summary: str


def by_count(ids: Any) -> tuple[NDArray[np.int32], Any]:
    """The ids as numbers, 0 for the commonest, and the id that each number stands for."""
    codes, distinct = pd.factorize(ids, sort=True)
    order = np.argsort(-np.bincount(codes), kind="stable")
    return np.argsort(order).astype(np.int32)[codes], distinct[order]


def sizes(table: Mapping[str, Any], item: str) -> str:
    users = count(len(np.unique(table["user"])), "user")
    return f"{len(table['stars']):,} ratings of {count(len(table['titles']), item)} by {users}"


@cache
def movielens() -> Ratings:
    with np.load(FOLDER / "movielens" / "ratings.npz") as file:
        (user, _), (item, films), stars = by_count(file["user"]), by_count(file["film"]), file["rating"]
    titles = pd.read_csv(FOLDER / "movielens" / "films.csv", index_col="film")["title"][films].tolist()
    table = {"user": user, "item": item, "stars": stars.astype(float), "titles": titles}
    return Ratings(table, f"{sizes(table, 'film')}, from MovieLens (GroupLens; Harper and Konstan 2015).")


def has_decimals(column: pd.Series) -> bool:
    return column.dtype == float and bool((column % 1 > 0).any())


def guess_columns(table: pd.DataFrame) -> tuple[int, ...]:
    """Where the user, the item and the rating are: by their names, or else in that order."""
    if table.shape[1] < 3:
        raise InputError(f"The table has only {count(table.shape[1], 'column')}. {SHAPE}")
    found: dict[str, int] = {}
    numeric = [j for j, name in enumerate(table) if table[name].dtype == float]

    def free(among: Sequence[int]) -> list[int]:
        return [j for j in among if j not in found.values()]

    for role in ("Rating", "User", "Item"):
        among = free(numeric if role == "Rating" else range(table.shape[1]))
        if named := [j for j in among if re.search(HINTS[role], table.columns[j], re.IGNORECASE)]:
            # A title is of more use than an item's number, and a rating takes fewer values than a "rating_id".
            likeliest: dict[str, Any] = {
                "Item": numeric.count,
                "Rating": lambda j: table.iloc[:, j].nunique(),
                "User": int,
            }
            found[role] = min(named, key=likeliest[role])
    if "Rating" not in found and (among := free(numeric)):
        found["Rating"] = next((j for j in among if j >= 2), among[-1])
    for role in HINTS:  # a column that never repeats is a row number, if there is any other to take
        found.setdefault(role, min(free(range(table.shape[1])), key=lambda j: table.iloc[:, j].is_unique, default=0))
    return tuple(found[role] for role in HINTS)


def from_table(whole: pd.DataFrame, name: str, columns: Sequence[int]) -> Ratings:
    """Raises InputError, with a message for the learner."""
    chosen = whole.iloc[:, list(columns)]
    labels, rows = list(chosen), chosen.set_axis(["user", "item", "stars"], axis=1)
    if rows["stars"].dtype != float:
        raise InputError(f"“{labels[2]}” does not hold numbers, so it cannot be the rating. {SHAPE}")
    for label, role in zip(labels, ("user", "item"), strict=False):
        if rows[role].dtype == float and rows[role].abs().max() >= 2**53:
            raise InputError(f"The numbers in “{label}” are too long to tell apart. Put a letter before each.")
        if has_decimals(rows[role]):
            raise InputError(f"“{label}” holds numbers with decimals, so it cannot be the {role}. {SHAPE}")
    notes = [f"The user is “{labels[0]}”, the item “{labels[1]}” and the rating “{labels[2]}”."]

    def keep(kept: pd.DataFrame, why: str) -> pd.DataFrame:
        if len(kept) < len(rows):
            notes.append(f"Left out {count(len(rows) - len(kept), 'row')} {why}.")
        return kept

    rows = keep(rows.dropna(), "with a gap")
    rows = keep(rows.drop_duplicates(["user", "item"], keep="last"), "that a later rating replaced")
    busiest = np.maximum(by_count(rows["user"])[0], by_count(rows["item"])[0]) < MAX_IDS
    rows = keep(rows[busiest], f"beyond the {MAX_IDS:,} busiest users and items")
    if len(rows) > MAX_RATINGS:
        rows = keep(rows.sample(MAX_RATINGS, random_state=0), f"at random, to keep {MAX_RATINGS:,}")
    if len(rows) < MIN_RATINGS:
        raise InputError(f"There must be at least {MIN_RATINGS} usable ratings, and there are {len(rows)}. {SHAPE}")
    for label, role in zip(labels, ("user", "item"), strict=False):
        if rows[role].is_unique:
            raise InputError(f"No {role} appears twice in “{label}”, so no tastes can be compared. {SHAPE}")
    stars, low, high = rows["stars"].to_numpy(), rows["stars"].min(), rows["stars"].max()
    if low == high:
        raise InputError(f"Every rating in “{labels[2]}” is {number(low)}, so there are no tastes to learn.")
    if not (0 <= low <= 3 and 4 <= high <= 5):
        stars = 1 + 4 * (stars - low) / (high - low)
        notes.append(f"Ratings from {number(low)} to {number(high)} are rescaled to run from 1 to 5 stars.")
    item, ids = by_count(rows["item"])
    titles = [" ".join(each.split())[:LONGEST_TITLE] if isinstance(each, str) else f"Item {each:.16g}" for each in ids]
    table = {"user": by_count(rows["user"])[0], "item": item, "stars": stars, "titles": titles}
    return Ratings(table, " ".join([f"{name}: {sizes(table, 'item')}.", *notes]))
