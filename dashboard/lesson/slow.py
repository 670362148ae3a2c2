"""Lessons with a slow first part, such as training, which must not be redone for every small change."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeAlias

import streamlit as st
from cachetools import LRUCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.lesson.definition import Lesson, R, Settings

Report: TypeAlias = Callable[[float, str], None]

KEPT: LRUCache[str, Any] = LRUCache(48)
LOOKING, WORKING = Lock(), Lock()


@dataclass(frozen=True, kw_only=True, eq=False)
class SlowLesson(Lesson[R]):
    """`prepare` takes the data and the controls that it names. `run` takes its result, and the other controls.

    If `prepare` has an argument `report`, calling it with the share done and a few words shows progress.
    """

    prepare: Callable[..., Any]

    def preparing(self, settings: Settings) -> dict[str, Any]:
        """The settings that `prepare` takes."""
        named = inspect.signature(self.prepare).parameters
        return {name: value for name, value in super().arguments(settings).items() if name in named}

    def arguments(self, settings: Settings) -> dict[str, Any]:
        taken = self.preparing(settings)
        return {name: value for name, value in super().arguments(settings).items() if name not in taken}

    def prepared(self, key: str, data: Callable[[], list[Any]], settings: Settings, kept: LRUCache[str, Any]) -> Any:
        """The result of `prepare`, from `kept` if it is there."""

        def look() -> Any:
            with LOOKING:
                return kept.get(key)

        if (found := look()) is None:
            # One at a time, so that a class neither fills the memory nor repeats the same work.
            with progress() as report, WORKING:
                if (found := look()) is None:
                    extra = {"report": report} if "report" in inspect.signature(self.prepare).parameters else {}
                    found = self.prepare(*data(), **self.preparing(settings), **extra)
                    with LOOKING:
                        kept[key] = found
        return found


@contextmanager
def progress() -> Iterator[Report]:
    """A bar that lasts as long as the work. Outside a visit, as in a test, there is nobody to tell."""
    if get_script_run_ctx(suppress_warning=True) is None:
        yield lambda share, words: None
        return
    bar = st.empty()

    def report(share: float, words: str) -> None:
        bar.progress(min(share, 1.0), words, width=320)

    try:
        yield report
    finally:
        bar.empty()
