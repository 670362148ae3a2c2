"""Controls that name items by their number: the learner's own stars, and one item to look up.

They read the titles from the trial's data, where the most-rated come first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.intake.ratings import MAX_IDS
from dashboard.lesson.controls import Control, Report, bind
from dashboard.lesson.definition import Trial
from dashboard.lesson.display import plain
from mlalgos import InputError

ON_OFFER, MOST_RATED = 1_000, 20
OWN = "own"


def item_number(value: Any) -> int:
    if not 0 <= int(value) < MAX_IDS:
        raise ValueError(value)
    return int(value)


def search_box(label: str, key: str, trial: Trial[Any], item: int | None, report: Report) -> None:
    """A menu to type in. Of two items with one title, it offers the more rated."""
    titles = trial.data.table["titles"]
    offered = dict.fromkeys([*range(min(len(titles), ON_OFFER)), *([] if item is None else [item])])
    numbers = {titles[i]: i for i in reversed(offered)}
    shown = None if item is None else titles[item]
    st.session_state.setdefault(key, shown)
    binding = bind(key, shown, lambda title: report(numbers.get(title)))
    st.selectbox(label, list(numbers)[::-1], None, placeholder=label, label_visibility="collapsed", **binding)


@dataclass(frozen=True)
class Item(Control):
    """An item's number, or None for the lesson's own choice."""

    follows_data = True

    def check(self, value: Any) -> int | None:
        return None if value is None else item_number(value)

    def ends(self) -> list[Any]:
        return [0, MAX_IDS - 1]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial:
            known = value is not None and value < len(trial.data.table["titles"])
            search_box(self.label, key, trial, value if known else None, report)


@dataclass(frozen=True)
class Stars(Control):
    """The name of a ready-made taste, or pairs of (item, stars). `given` is what the run made of either."""

    tastes: Mapping[str, str]
    given: Callable[[Trial[Any]], Mapping[int, int]]
    follows_data = True

    def check(self, value: Any) -> Any:
        if isinstance(value, str):
            return list(self.tastes)[list(self.tastes).index(value)]
        pairs = {item_number(item): range(1, 6).index(int(stars)) + 1 for item, stars in value}
        if len(pairs) > MOST_RATED:
            raise InputError(f"You can rate up to {MOST_RATED} here. Click a rating's last star to take it back.")
        return tuple(pairs.items())

    def parse(self, text: str) -> Any:
        return self.check(text if text in self.tastes else [pair.split("-") for pair in text.split("_") if text])

    def spell(self, value: Any) -> str:
        return value if isinstance(value, str) else "_".join(f"{item}-{stars}" for item, stars in value)

    def ends(self) -> list[Any]:
        return [*self.tastes, (), ((MAX_IDS - 1, 1),), tuple((item, 1 + item % 5) for item in range(MOST_RATED))]

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial is None:
            return
        given: dict[Any, int] = dict(self.given(trial))
        titles = trial.data.table["titles"]

        def rate(item: int | None, stars: int | None) -> None:
            if item is not None:
                report([(i, s) for i, s in {**given, item: stars or 0}.items() if s])

        if trial["data"] == "movielens":
            names = {**self.tastes, **({} if isinstance(value, str) else {OWN: "Your own ratings"})}
            now = value if isinstance(value, str) else OWN
            binding = bind(key, now, lambda name: report(value if name == OWN else name))
            st.selectbox(
                self.label, list(names), list(names).index(now), names.__getitem__, filter_mode=None, **binding
            )
        with st.container(gap=None, height=165 if len(given) > 5 else "content", border=False, key="stars"):
            for item, stars in reversed(given.items()):  # the latest first, where it can be seen

                def restar(index: int | None, item: int = item) -> None:
                    rate(item, None if index is None else index + 1)

                with st.container(horizontal=True, vertical_alignment="center", gap=None, wrap=False):
                    plain(titles[item], "small")
                    st.feedback("stars", default=stars - 1, **bind(f"{key}.{item}", stars - 1, restar))
        search_box("Rate another: type a title", f"{key}.add", trial, None, lambda item: rate(item, given.get(item, 5)))
