"""The chapters of the course, and the lessons found in pages/."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from dashboard.lesson import Lesson

PAGES = Path(__file__).parents[1] / "pages"


@dataclass(frozen=True)
class Chapter:
    number: int
    title: str
    in_menu: str  # short enough for all to fit across a projector
    weeks: str


CHAPTERS = [
    Chapter(1, "Foundations", "Foundations", "Week 1"),
    Chapter(2, "Regression", "Regression", "Weeks 1–2"),
    Chapter(3, "Classification", "Classification", "Week 3"),
    Chapter(4, "Neural networks", "Networks", "Weeks 4–5"),
    Chapter(5, "Diagnostics", "Diagnostics", "Week 6"),
    Chapter(6, "Support vector machines", "SVMs", "Week 7"),
    Chapter(7, "Clustering and PCA", "Clustering", "Week 8"),
    Chapter(8, "Anomaly detection", "Anomalies", "Week 9"),
    Chapter(9, "Recommenders", "Recommenders", "Week 9"),
    Chapter(10, "Large-scale learning", "Large scale", "Week 10"),
    Chapter(11, "Image pipeline", "Images", "Week 10"),
]


@dataclass(frozen=True)
class Entry:
    """pages/022_gradient_descent.py is lesson 2.2, at /gradient_descent."""

    chapter: int
    position: int
    module: ModuleType

    @property
    def lesson(self) -> Lesson[Any]:
        return self.module.LESSON

    @property
    def number(self) -> str:
        return f"{self.chapter}.{self.position}"

    @property
    def label(self) -> str:
        return f"{self.number} {self.lesson.title}"


@cache
def entries() -> list[Entry]:
    """The home page, then every lesson in course order."""
    stems = sorted(path.stem for path in PAGES.glob("[0-9][0-9][0-9]_*.py"))
    return [Entry(int(stem[:2]), int(stem[2]), import_module(f"pages.{stem}")) for stem in stems]


def lessons() -> list[Entry]:
    return entries()[1:]


def chapters() -> dict[Chapter, list[Entry]]:
    """The chapters that have lessons."""
    found = {chapter: [e for e in lessons() if e.chapter == chapter.number] for chapter in CHAPTERS}
    return {chapter: members for chapter, members in found.items() if members}
