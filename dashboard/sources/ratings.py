"""Ratings as a lesson's data. `run` gets the arrays user, item and stars, and a list of titles."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pprint import pformat
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.hosting.memory import STORE
from dashboard.intake import datasets
from dashboard.intake.datasets import Dataset
from dashboard.intake.ratings import HINTS, Ratings, from_table, guess_columns, movielens
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Choice, Control, Numbers, bind
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.source import LOST_FILE, UNPACKING, Source, packed
from dashboard.sources import data_tab
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

NAMES = {"movielens": "MovieLens films"}
TERMS = (
    "MovieLens is from GroupLens at the University of Minnesota (Harper and Konstan 2015), who do not endorse this. "
    "It may be passed on under the same terms, and may not be used commercially without their permission."
)


class RatingsTable(Source):
    """The setting `columns` says where the user, the item and the rating are in a learner's table."""

    imports = UNPACKING

    @property
    def controls(self) -> Sequence[Control]:
        return [
            Choice("data", "Ratings", "movielens", {**NAMES, UPLOAD: "Your file"}),
            Numbers("columns", "Columns", (), lambda _: {}, 3),
        ]

    def read(self, data: bytes, name: str) -> Dataset:
        upload = datasets.uploaded(data, name)
        guess_columns(upload.whole)
        return upload

    def on_upload(self) -> Settings:
        return {"data": UPLOAD, "columns": ()}

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        if settings["data"] == UPLOAD and upload is None:
            return {**settings, "data": "movielens", "columns": ()}, f"{LOST_FILE} Showing MovieLens."
        return {**settings, "columns": settings["columns"] if self.personal(settings) else ()}, ""

    def columns(self, settings: Settings, upload: Dataset) -> tuple[int, ...]:
        assert upload.whole is not None
        chosen = set(settings["columns"]) & set(range(upload.whole.shape[1]))
        return tuple(map(int, settings["columns"])) if len(chosen) == 3 else guess_columns(upload.whole)

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return (upload.key, settings["columns"]) if upload and self.personal(settings) else "movielens"

    def private(self, settings: Settings) -> Sequence[str]:
        return ("mine", "like") if self.personal(settings) else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Ratings:
        if not (upload and self.personal(settings)):
            return movielens()

        def ratings() -> Ratings:
            try:
                return from_table(upload.whole, upload.name, self.columns(settings, upload))
            except InputError as error:
                return Ratings({}, str(error))

        return STORE.get(f"ratings in {settings['columns']}", ratings, upload.owner)

    def check(self, data: Ratings) -> None:
        if not data.table:
            raise InputError(f"{data.summary} Choose the columns or another file on the Data tab.")

    def as_code(self, data: Ratings) -> str:
        arrays = {name: data.table[name] for name in ("user", "item", "stars")}
        terms = f"    # {TERMS}\n" * (data is movielens())
        return f"dict(\n{terms}    {packed('the ratings', **arrays)},\n    titles={pformat(data.table['titles'])},\n)"

    def draw(self, visit: Visit, data: Ratings) -> None:
        data_tab.menu(visit, "Ratings", NAMES)
        if self.personal(visit.settings) and visit.upload.whole.shape[1] >= 3:
            names, columns = list(visit.upload.whole), self.columns(visit.settings, visit.upload)
            for role, column in zip(HINTS, columns, strict=True):

                def choose(name: str, old: int = column) -> None:  # picking another role's column swaps the two
                    new = names.index(name)
                    visit.change({"columns": [{old: new, new: old}.get(j, j) for j in columns]})

                key = visit.key(f"{role}.{visit.upload.key}")
                st.selectbox(role, names, column, **bind(key, names[column], choose))
        data_tab.uploader(visit, "Your own ratings: a table of user, item, rating")
        plain("" if self.personal(visit.settings) else TERMS, "small")
