"""One visitor's state in one lesson. Widgets, the stage, experiments and links all change it through here."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from secrets import token_hex
from typing import Any

import streamlit as st

from dashboard.intake.upload import Upload
from dashboard.lesson import link, showing, trials
from dashboard.lesson.definition import Lesson, Settings, Trial
from mlalgos import InputError


class Visit:
    def __init__(self, lesson: Lesson[Any]) -> None:
        self.lesson = lesson
        self.token = token_hex(4)  # tells the stage when the server has started afresh
        self.settings = lesson.defaults
        self.view = self.view_of(self.settings)
        self.notice = ""
        self.revision = 0  # counts changes to the settings
        self.uploads = 0
        self.cue: dict[str, Any] = {"number": 0, "value": None}  # a request for the stage to show a frame
        self.acknowledged = 0  # the last of the stage's actions to be carried out
        self.showing = showing.Showing()
        self.draft: Settings = {}  # changes that wait for the lesson's button
        self.sharing = False  # the stage has asked for the Share dialog
        self.shared_frame: float | None = None
        self.experiment = 0
        self.guesses: dict[int, str | None] = {}
        self.own_settings = self.settings  # as they were before an experiment chose other data
        self.experiment_settings: Settings = {}
        self._put_by: dict[Hashable, Settings] = {}  # so that drawn points are still there on coming back
        self._query: dict[str, str] = {}
        self._touched = False

    @classmethod
    def to(cls, lesson: Lesson[Any]) -> "Visit":
        """This visitor's state, brought into step with the address bar."""
        key = f"visit.{lesson.slug}"
        if key not in st.session_state:
            st.session_state[key] = cls(lesson)
        visit: Visit = st.session_state[key]
        query = st.query_params.to_dict()
        arriving = st.session_state.get("lesson") != lesson.slug
        st.session_state["lesson"] = lesson.slug
        if visit._touched or (arriving and not query):
            if lesson.source and visit.view != visit.view_of(visit.settings):  # another lesson took another file
                visit.change(lesson.source.on_upload())
            visit._query = link.write(lesson, visit.settings) | showing.write(lesson, visit.showing)
            if visit._query != query:
                st.query_params.from_dict(visit._query)
        elif query != visit._query:  # a link was opened, or the browser went back or forward
            visit.open(query)
            if not arriving:  # the answer to a click just before Back may have overwritten the address since
                st.query_params.from_dict(query)
        visit._touched = False
        return visit

    @property
    def upload(self) -> Any:
        """This visitor's latest file of the kind that the lesson takes, or None."""
        return st.session_state.get(f"upload.{self.lesson.source.takes}") if self.lesson.source else None

    @property
    def run(self) -> trials.Run:
        return trials.run(self.lesson, self.settings, self.upload)

    def key(self, name: str) -> str:
        return f"{self.lesson.slug}.{name}"

    def view_of(self, settings: Settings) -> Hashable:
        return self.lesson.source.view(settings, self.upload) if self.lesson.source else None

    def touch(self) -> None:
        """Marks this rerun as the learner's doing. The address that came with it may be out of date."""
        self._touched = True

    def tell(self, notice: str) -> None:
        self.touch()
        self.notice = notice

    def show(self, **changes: Any) -> None:
        self.touch()
        self.showing = replace(self.showing, **changes)

    def show_frame(self, value: float | None) -> None:
        self.cue = {"number": self.cue["number"] + 1, "value": value}

    def change(self, changes: Settings, upload: Upload | None = None) -> None:
        """Apply all the changes or, with a notice, none."""
        controls = self.lesson.every_control
        try:
            settings = {**self.settings, **{name: controls[name].check(v) for name, v in changes.items()}}
        except InputError as error:
            return self.tell(str(error))
        if upload and self.lesson.source:
            st.session_state[f"upload.{self.lesson.source.takes}"] = upload
        self.draft = {name: value for name, value in self.draft.items() if name not in changes}
        if self.view_of(settings) != self.view:
            stale = [c for c in controls.values() if c.follows_data and c.name not in changes]
            self._put_by[self.view] = self.settings
            earlier = self._put_by.get(self.view_of(settings), self.lesson.defaults)
            settings |= {control.name: earlier[control.name] for control in stale}
        self.touch()
        return self.adopt(settings)

    def adopt(self, settings: Settings) -> None:
        source = self.lesson.source
        self.settings, self.notice = source.reconcile(settings, self.upload) if source else (settings, "")
        self.view = self.view_of(self.settings)
        self.revision += 1
        if source and (pinned := self.showing.pinned) is not None:
            usable = source.reconcile(pinned, self.upload)[0] == pinned
            if not usable or (source.personal(pinned) and self.view_of(pinned) != self.view):  # its file has gone
                self.showing = replace(self.showing, pinned=None)

    def open(self, query: dict[str, str]) -> None:
        settings, frame, damaged = link.read(self.lesson, query)
        if (source := self.lesson.source) and self.view == self.view_of(self.settings):
            # A link leaves out what is private, so going back must not wipe it.
            unspoken = set(source.private(settings)) & set(source.private(self.settings))
            settings = {**settings, **{name: self.settings[name] for name in unspoken}}
        self.showing, more = showing.read(self.lesson, query)
        self.draft, damaged = {}, damaged + more
        if self.showing.experiment is not None:
            self.experiment = self.showing.experiment
            st.session_state[self.key("rail")] = "Experiments"
        self.adopt(settings)
        if damaged:
            self.notice += f" Part of this link could not be read ({', '.join(damaged)}), so the default is used."
        self.show_frame(frame)
        self._query = query

    def propose(self, name: str, value: Any, now: bool = False) -> None:
        """A change from a widget, which is made at once unless it would start a long job."""
        lesson = self.lesson
        try:
            draft = {**self.draft, name: lesson.every_control[name].check(value)}
        except InputError as error:
            return self.tell(str(error))
        draft = {key: each for key, each in draft.items() if each != self.settings[key]}
        waiting = [key for key in draft if not now and lesson.waits_for(key, {**self.settings, **draft})]
        self.draft = {key: draft.pop(key) for key in waiting}
        return self.change(draft) if draft else self.tell("")

    def draw_control(self, name: str, trial: Trial[Any] | None = None) -> None:
        control, settings = self.lesson.every_control[name], {**self.settings, **self.draft}
        if control.when(settings) and name not in self.showing.hidden:
            control.draw(self.key(name), settings[name], partial(self.propose, name), trial)
