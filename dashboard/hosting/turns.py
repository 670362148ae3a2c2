"""Long jobs go one at a time, and stand aside for everyone's quick ones."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Condition, Lock, get_ident

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.hosting.memory import give_back_freed_memory
from dashboard.text import count
from mlalgos.progress import Progress

REDRAW_SECONDS = 0.2
LONGEST_PAUSE = 0.5

QUICK: set[int] = set()  # the threads that are answering a click, or waiting to
DESK = Lock()  # Python runs one thread at a time, so clicks answered together only get in each other's way
PATIENCE = 3  # seconds, after which a click is answered without the desk
SEATED: set[int] = set()


def sit() -> None:
    QUICK.add(get_ident())
    if DESK.acquire(timeout=PATIENCE):
        SEATED.add(get_ident())


def rise() -> None:
    QUICK.discard(get_ident())
    if get_ident() in SEATED:
        SEATED.remove(get_ident())
        DESK.release()


@contextmanager
def quick() -> Iterator[None]:
    sit()
    try:
        yield
    finally:
        rise()


@contextmanager
def away() -> Iterator[None]:
    """Leaves the desk to others, for work that may take a while."""
    was_quick = get_ident() in QUICK
    rise()
    try:
        yield
    finally:
        if was_quick:
            sit()


def away_for(owner: str) -> AbstractContextManager[None]:
    """A learner's file may be far larger than any of ours, so work on one is never done at the desk."""
    return away() if owner else nullcontext()


def stand_aside(seconds: float) -> None:
    """A long job that did not pause would slow every click."""
    until = time.monotonic() + seconds
    while QUICK - {get_ident()} and time.monotonic() < until:
        time.sleep(0.004)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar that lasts as long as the work. Outside a visit there is nobody to tell, but the work still pauses."""
    bar = st.empty() if get_script_run_ctx(suppress_warning=True) else None
    drawn, resumed = 0.0, time.monotonic()

    def report(share: float, words: str) -> None:
        nonlocal drawn, resumed
        if (now := time.monotonic()) - drawn > REDRAW_SECONDS and bar:
            drawn = now
            bar.progress(min(share, 1.0), words, width=320)  # and here Streamlit stops a job that nobody wants now
        stand_aside(min(4 * (now - resumed), LONGEST_PAUSE))
        resumed = time.monotonic()

    try:
        yield report
    finally:
        if bar:
            bar.empty()


class Lane:
    """A queue: first come, first served."""

    def __init__(self, large: bool = False) -> None:
        self._large = large  # its jobs may free far more memory than the next will need
        self._line: list[object] = []
        self._moved = Condition()

    @contextmanager
    def turn(self, report: Progress, unless: Callable[[], object] = lambda: False) -> Iterator[None]:
        """Waits, with a notice, until those ahead are done or there is no more need to."""
        place = object()
        with away():
            with self._moved:
                self._line.append(place)
            try:
                while (ahead := self._ahead_of(place)) and not unless():
                    report(0, f"The server is busy. Yours starts after {count(ahead, 'other job')}.")
                yield
            finally:
                with self._moved:
                    self._line.remove(place)
                    self._moved.notify_all()
                if self._large:
                    give_back_freed_memory()

    def _ahead_of(self, place: object) -> int:
        with self._moved:
            self._moved.wait_for(lambda: self._line[0] is place, REDRAW_SECONDS)
            return self._line.index(place)


# Apart, so that one learner's large file never holds up the lesson that the class is on.
BUNDLED, PERSONAL, READING = Lane(), Lane(large=True), Lane(large=True)
