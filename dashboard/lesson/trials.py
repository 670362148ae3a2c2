"""From settings to a result and its scene, computed once and kept for whoever asks next."""

import hashlib
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st

from dashboard.intake.upload import Upload
from dashboard.lesson import slow
from dashboard.lesson.definition import Lesson, Settings, Trial
from dashboard.stage import Scene, wire
from mlalgos import ConvergenceWarning, InputError

# Lessons cause these on purpose, and say so on the page.
warnings.filterwarnings("ignore", category=ConvergenceWarning)


@dataclass(frozen=True)
class Run:
    """A lesson run on some settings: its result, or the reason why there is none."""

    lesson: Lesson[Any]
    settings: Settings  # less any sweep, so that one run serves its every value
    data: Any
    result: Any
    problem: str

    def trial(self, settings: Settings, upload: Upload | None) -> Trial[Any]:
        if self.problem:
            raise InputError(self.problem)

        def but(**changes: Any) -> Trial[Any]:
            return trial(self.lesson, {**self.lesson.defaults, **settings, **changes}, upload)

        return Trial(self.result, self.data, settings, but)

    @cached_property
    def scene(self) -> Scene:
        if not self.problem:
            return self.lesson.scene(Trial(self.result, self.data, self.settings, but=no_other_runs))
        panels = self.lesson.source.bare_panels(self.data) if self.lesson.source else []
        return Scene(panels, self.problem, tone="warn")

    @cached_property
    def encoded(self) -> bytes:
        return wire.encode(self.scene)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha1(self.encoded + repr(self.settings).encode(), usedforsecurity=False).hexdigest()


def no_other_runs(**changes: Any) -> Trial[Any]:
    raise TypeError("A scene draws one run. Compute what it compares in `run`, where the script can see it.")


@st.cache_resource(max_entries=200, show_spinner=False)
def shared(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def run(lesson: Lesson[Any], settings: Settings, upload: Upload | None = None) -> Run:
    source, arguments = lesson.source, lesson.arguments(settings)
    chosen = {control.name: settings[control.name] for control in source.controls} if source else {}
    view: Hashable = source.view(settings, upload) if source else None
    private = upload.runs if upload and source and source.personal(settings) else None
    prepared: list[Any] = []

    def inputs(data: Any) -> list[Any]:
        if source:
            source.check(data)
        return [] if data is None else [data.table]

    def load() -> Any:
        return source.load(settings, upload) if source else None

    def compute() -> Run:
        data = load()
        try:
            result, problem = lesson.run(*(prepared or inputs(data)), **arguments), ""
        except InputError as error:
            result, problem = None, str(error)
        return Run(lesson, {**chosen, **arguments}, data, result, problem)

    if isinstance(lesson, slow.SlowLesson):  # outside Streamlit's cache, which would replay the progress bar
        chosen |= lesson.preparing(settings)
        kept = slow.KEPT if private is None else private
        try:
            prepared = [lesson.prepared(repr((lesson.slug, view, chosen)), lambda: inputs(load()), settings, kept)]
        except InputError as error:
            return Run(lesson, {**chosen, **arguments}, load(), None, str(error))

    # Streamlit hashes only a sample of a large array, so the key names the data by its digest instead.
    key = repr((lesson.slug, view, chosen, arguments))
    if private is None:
        return shared(key, compute)
    private[key] = found = private.get(key) or compute()
    return found


def trial(lesson: Lesson[Any], settings: Settings, upload: Upload | None = None) -> Trial[Any]:
    """The run as a page sees it. Raises InputError if there is no result."""
    return run(lesson, settings, upload).trial(settings, upload)
