"""Ratings as a lesson's data. `run` gets the arrays user, item and stars, and a list of titles."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pprint import pformat
from typing import TYPE_CHECKING

from dashboard.hosting.memory import STORE
from dashboard.intake.datasets import Dataset
from dashboard.intake.ratings import HINTS, NEEDS, SHAPE, Ratings, from_table, guess_columns, movielens
from dashboard.intake.upload import Upload
from dashboard.lesson.controls import Control, Numbers
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import UNPACKING, packed
from dashboard.sources import data_tab
from dashboard.sources.shelf import Shelf
from dashboard.sources.table_picker import swapped
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

TERMS = (
    "MovieLens is from GroupLens at the University of Minnesota (Harper and Konstan 2015), who do not endorse this. "
    "It may be passed on under the same terms, and may not be used commercially without their permission."
)
MOVIELENS = Upload("movielens", "MovieLens films", notes=(SHAPE, TERMS))


class RatingsTable(Shelf):
    """The setting `columns` says where the user, the item and the rating are in a learner's table."""

    prompt = "Your own ratings: CSV, TSV or xlsx"
    imports = UNPACKING

    @property
    def controls(self) -> Sequence[Control]:
        return [self.menu, Numbers("columns", "Columns", (), lambda _: {}, 3)]

    def names(self) -> dict[str, str]:
        return {MOVIELENS.key: MOVIELENS.name}

    def bundled(self, key: str) -> Upload:
        return MOVIELENS

    def suits(self, upload: Dataset) -> bool:
        return upload.whole.shape[1] >= 3

    def needs(self) -> str:
        return NEEDS

    def afresh(self, key: str) -> Settings:
        return {"columns": ()}

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        settings, notice = super().reconcile(settings, upload)
        return settings if self.personal(settings) else {**settings, "columns": ()}, notice

    def columns(self, settings: Settings, upload: Dataset) -> tuple[int, ...]:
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

    def draw_choices(self, visit: Visit, data: Ratings) -> None:
        if self.personal(visit.settings):
            names, columns = list(visit.upload.whole), self.columns(visit.settings, visit.upload)
            for role, column in zip(HINTS, columns, strict=True):

                def choose(name: str, old: int = column) -> None:
                    visit.change({"columns": swapped(columns, old, names.index(name))})

                data_tab.pick(visit, role, names, names[column], choose)

    def notes(self, chosen: Upload) -> Sequence[str]:
        return chosen.reading_notes if isinstance(chosen, Dataset) else chosen.notes
