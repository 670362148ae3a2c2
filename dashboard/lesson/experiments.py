"""The Experiments tab: predict, run, and hear the verdict."""

from typing import Any

import streamlit as st

from dashboard.lesson import trials
from dashboard.lesson.controls import bind
from dashboard.lesson.definition import Experiment, Lesson, Settings
from dashboard.lesson.display import plain
from dashboard.lesson.visit import Visit
from mlalgos import InputError


def settings_for(lesson: Lesson[Any], experiment: Experiment[Any], current: Settings) -> Settings:
    """The lesson's defaults and the experiment's changes, on the learner's data unless it names its own."""
    kept = {c.name: current[c.name] for c in lesson.source.controls} if lesson.source else {}
    if "data" in experiment.settings:
        kept = {}
    if "seed" in current:  # whether the source's or the lesson's own
        kept["seed"] = current["seed"]
    return {**lesson.defaults, **kept, **experiment.settings}


def own_settings(visit: Visit) -> Settings:
    """The data that one experiment chose are not the learner's, and must not carry over into the next."""
    names = [control.name for control in visit.lesson.source.controls] if visit.lesson.source else []
    borrowed = all(visit.settings[name] == visit.experiment_settings.get(name) for name in names)
    return visit.own_settings if borrowed else visit.settings


def start(visit: Visit, guess: str | None = None) -> None:
    visit.guesses[visit.experiment] = guess
    visit.own_settings = own = own_settings(visit)
    visit.experiment_settings = settings_for(visit.lesson, visit.lesson.experiments[visit.experiment], own)
    visit.change(visit.experiment_settings)
    visit.show_frame(None)


def answered(visit: Visit) -> bool:
    """Once the settings move on, the verdict would no longer describe the stage, so the question is put again."""
    settings = settings_for(visit.lesson, visit.lesson.experiments[visit.experiment], own_settings(visit))
    return visit.experiment in visit.guesses and settings == visit.settings


def turn_to(visit: Visit, index: int) -> None:
    visit.experiment = index
    visit.show(experiment=index if visit.showing.experiment is not None else None)


def click(visit: Visit, forward: bool) -> None:
    """A presenter's next or previous slide: the controls, then each question and its verdict, then the controls."""
    asked = visit.showing.experiment
    slide = (0 if asked is None else 2 * asked + 1 + answered(visit)) + (1 if forward else -1)
    if not 0 < slide <= 2 * len(visit.lesson.experiments):
        return visit.show(experiment=None)
    visit.experiment, verdict = divmod(slide - 1, 2)
    visit.guesses.pop(visit.experiment, None)
    visit.show(experiment=visit.experiment)
    return start(visit) if verdict else None


def draw(visit: Visit) -> None:
    experiments = visit.lesson.experiments
    st.segmented_control(
        "Experiment",
        range(len(experiments)),
        default=visit.experiment,
        format_func=lambda index: str(index + 1),
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bind(visit.key("experiment"), visit.experiment, lambda index: turn_to(visit, index)),
    )
    experiment = experiments[visit.experiment]
    plain(experiment.question, "strong")
    if answered(visit):
        give_verdict(visit, experiment, visit.guesses[visit.experiment])
        if visit.experiment + 1 < len(experiments) and not visit.showing.present:
            st.button("Next experiment", on_click=turn_to, args=(visit, visit.experiment + 1))
    else:
        for answer in experiment.answers:
            st.button(answer, on_click=start, args=(visit, answer), width="stretch", wrap=True)
        st.button("Skip the guess and run it", on_click=start, args=(visit,), type="tertiary")


def give_verdict(visit: Visit, experiment: Experiment[Any], guess: str | None) -> None:
    try:
        answer, evidence = experiment.judge(trials.trial(visit.lesson, visit.settings, visit.upload))
    except InputError as error:
        return plain(f"This experiment cannot run on these data. {error}", "warn")
    lead = "" if guess is None else "Right. " if guess == answer else f"You said “{guess}”. What happened: "
    plain(f"{lead}{answer}.", "good" if guess in (None, answer) else "warn")
    plain(evidence)
    usual = f"On the lesson's own data the answer is “{experiment.expected}”. "
    return plain(experiment.why if answer == experiment.expected else usual + experiment.why, "small")
