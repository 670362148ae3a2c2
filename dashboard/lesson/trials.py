"""From settings to a result and its scene, computed once and kept for whoever asks next."""

import hashlib
import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from dashboard.hosting import turns
from dashboard.hosting.memory import STORE
from dashboard.intake.upload import Upload
from dashboard.lesson.definition import Lesson, Settings, Trial
from dashboard.lesson.slow import SlowLesson, TwoPartLesson
from dashboard.stage import Scene, wire
from mlalgos import ConvergenceWarning, InputError

# Lessons cause these on purpose, and say so on the page.
warnings.filterwarnings("ignore", category=ConvergenceWarning)


class Staged:
    """A scene that is ready to send."""

    def __init__(self, scene: Scene, key: str) -> None:
        self.scene, self.encoded = scene, wire.dumps(scene)
        self.digest = hashlib.sha1(self.encoded + key.encode(), usedforsecurity=False).hexdigest()

    @property
    def nbytes(self) -> int:
        """An estimate, which is quicker than weighing every part of the scene."""
        return 2 * len(self.encoded) + 30_000


@dataclass(frozen=True)
class Run:
    """A lesson run on some settings: its result, or the reason why there is none."""

    lesson: Lesson[Any]
    settings: Settings  # less any sweep, so that one run serves its every value
    key: str
    owner: str  # of the file that it was computed from, if any
    data: Any
    result: Any
    problem: str

    def trial(self, settings: Settings, upload: Upload | None) -> Trial[Any]:
        if self.problem:
            raise InputError(self.problem)

        def but(**changes: Any) -> Trial[Any]:
            return trial(self.lesson, {**self.lesson.defaults, **settings, **changes}, upload)

        return Trial(self.result, self.data, settings, but)

    @property
    def scene(self) -> Scene:
        return self.staged.scene

    @property
    def encoded(self) -> bytes:
        return self.staged.encoded

    @property
    def staged(self) -> Staged:
        return STORE.get(f"scene {self.key}", lambda: Staged(self.draw(), self.key), self.owner)

    def draw(self) -> Scene:
        if not self.problem:
            return self.lesson.scene(Trial(self.result, self.data, self.settings, but=no_other_runs))
        panels = self.lesson.source.bare_panels(self.data) if self.lesson.source else []
        return Scene(panels, self.problem, tone="warn")


def no_other_runs(**changes: Any) -> Trial[Any]:
    raise TypeError("A scene draws one run. Compute what it compares in `run`, where the script can see it.")


def run(lesson: Lesson[Any], settings: Settings, upload: Upload | None = None) -> Run:
    source, arguments = lesson.source, lesson.arguments(settings)
    chosen = {control.name: settings[control.name] for control in source.controls} if source else {}
    view: Hashable = source.view(settings, upload) if source else None
    owner = upload.owner if upload and source and source.personal(settings) else ""
    # Streamlit's own caches hash only a sample of a large array. This key names the data by its digest instead.
    key = repr((lesson.slug, view, chosen))
    data: Any = STORE.get(f"data {key}", lambda: source.load(settings, upload), owner) if source else None

    def inputs() -> list[Any]:
        if source:
            source.check(data)
        return [data.table] if source else []

    def compute() -> tuple[Any, str]:
        try:
            return lesson.run(*(prepared or inputs()), **arguments), ""
        except InputError as error:
            return None, str(error)

    prepared: list[Any] = []
    if isinstance(lesson, TwoPartLesson):
        chosen |= lesson.preparing(settings)
        key = repr((lesson.slug, view, chosen))
        try:
            prepared.append(lesson.prepared(key, inputs, settings, owner))
        except InputError as error:
            return Run(lesson, {**chosen, **arguments}, key, owner, data, None, str(error))
        if isinstance(lesson, SlowLesson) and chosen.items() <= lesson.defaults.items():
            STORE.favour(key)  # the lesson opens on it
    key += repr(arguments)
    with turns.away_for(owner):
        return Run(lesson, {**chosen, **arguments}, key, owner, data, *STORE.get(key, compute, owner))


def trial(lesson: Lesson[Any], settings: Settings, upload: Upload | None = None) -> Trial[Any]:
    """The run as a page sees it. Raises InputError if there is no result."""
    return run(lesson, settings, upload).trial(settings, upload)
