import numpy as np
import pandas as pd
import pytest

from dashboard.intake import ratings
from dashboard.intake.tables import read_table
from mlalgos import InputError

ROWS = [(f"u{j}", f"Book {i}", 1 + (i * j) % 5) for j in range(6) for i in range(5) if i + j != 4]


def read(lines):
    whole = read_table("\n".join(lines).encode(), "r.csv")
    return ratings.from_table(whole, "r.csv", ratings.guess_columns(whole))


def written(header, form="{0},{1},{2}", rows=ROWS):
    return [*filter(None, [header]), *(form.format(*row, k) for k, row in enumerate(rows))]


def contents(found):
    return [
        (found.table["titles"][i], stars) for i, stars in zip(found.table["item"], found.table["stars"], strict=True)
    ]


def test_movielens_is_whole_and_each_film_has_a_title_of_its_own():
    found = ratings.movielens()
    assert found.summary.startswith("100,004 ratings of 9,066 films by 671 users")
    assert len(set(found.table["titles"])) == 9066
    assert (np.diff(np.bincount(found.table["item"])) <= 0).all()


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("user,item,rating", "{0},{1},{2}"),
        ("", "{0},{1},{2}"),
        ("", "{0}\t{1}\t{2}\t88125094{3}"),
        ("wer;was;Note", "{0};{1};{2},0"),
        ("Stars,Book,Reader", "{2},{1},{0}"),
        ("rating_id,userId,movieId,title,user_rating,rating_time", "{3},{0},{3},{1},{2},{3}"),
        ("id,who,what,score", "{3},{0},{1},{2}"),
    ],
)
def test_the_three_columns_are_found(header, form):
    found = read(written(header, form))
    assert contents(found) == [row[1:] for row in ROWS]
    assert "by 6 users" in found.summary


def test_gaps_and_repeats_are_left_out_and_counted():
    found = read([*written("user,item,rating"), "u0,Book 0,4", "u1,,3", "u9,Book 1,?"])
    assert contents(found) == [*(row[1:] for row in ROWS[1:]), ("Book 0", 4)]
    assert "Left out 2 rows with a gap. Left out 1 row that a later rating replaced." in found.summary


def test_another_scale_becomes_stars_and_says_so():
    found = read(written("user,item,rating", rows=[(j, i, 25 * y - 75) for j, i, y in ROWS]))
    assert contents(found) == [row[1:] for row in ROWS]
    assert "from −50 to 50 are rescaled" in found.summary


def test_a_large_table_is_cut_down_and_says_so(monkeypatch):
    monkeypatch.setattr(ratings, "MAX_IDS", 20)
    monkeypatch.setattr(ratings, "MAX_RATINGS", 300)
    whole = pd.DataFrame([(j, i, 1 + i % 5) for j in range(30) for i in range(20)], dtype=float)
    found = ratings.from_table(whole, "r.csv", (0, 1, 2))
    assert "300 ratings of 20 items by 20 users" in found.summary
    assert "Left out 200 rows beyond the 20 busiest users and items. Left out 100 rows at random" in found.summary


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (written("user,rating", "{0},{2}"), "only 2 columns"),
        (written("user,item,rating", "{0},{1},good"), "does not hold numbers"),
        (written("user,item,rating", "{0},{1},3"), "Every rating"),
        (written("user,item,rating", "{3},{1},{2}"), "No user appears twice"),
        (written("user,item,rating", "12345678901234567{2},{1},{2}"), "too long"),
        (written("user,item,rating", "{2}.25,{1},{2}"), "cannot be the user"),
        (written("user,item,rating", "{0},{1},{2}", ROWS[:5]), "at least 10"),
        (written("user,item,rating", "{0},,{2}"), "there are 0"),
    ],
)
def test_a_table_that_is_not_ratings_is_told_why(lines, reason):
    with pytest.raises(InputError, match=reason):
        read(lines)
