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


def draw(visit: Visit) -> None:
    experiments = visit.lesson.experiments

    def turn_to(index: int) -> None:
        visit.touch()
        visit.experiment = index

    st.segmented_control(
        "Experiment",
        range(len(experiments)),
        default=visit.experiment,
        format_func=lambda index: str(index + 1),
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bind(visit.key("experiment"), visit.experiment, turn_to),
    )
    experiment = experiments[visit.experiment]
    plain(experiment.question, "strong")
    # The data that one experiment chose are not the learner's, and must not carry over into the next.
    names = [control.name for control in visit.lesson.source.controls] if visit.lesson.source else []
    borrowed = all(visit.settings[name] == visit.experiment_settings.get(name) for name in names)
    own = visit.own_settings if borrowed else visit.settings
    settings = settings_for(visit.lesson, experiment, own)

    def start(guess: str | None) -> None:
        visit.guesses[visit.experiment] = guess
        visit.own_settings, visit.experiment_settings = own, settings
        visit.change(settings)
        visit.show_frame(None)

    # Once the settings move on, the verdict would no longer describe the stage, so the question is put again.
    if visit.experiment in visit.guesses and settings == visit.settings:
        give_verdict(visit, experiment, visit.guesses[visit.experiment])
        if visit.experiment + 1 < len(experiments):
            st.button("Next experiment", on_click=turn_to, args=(visit.experiment + 1,))
    else:
        for answer in experiment.answers:
            st.button(answer, on_click=start, args=(answer,), width="stretch", wrap=True)
        st.button("Skip the guess and run it", on_click=start, args=(None,), type="tertiary")


def give_verdict(visit: Visit, experiment: Experiment[Any], guess: str | None) -> None:
    try:
        answer, evidence = experiment.judge(trials.trial(visit.lesson, visit.settings, visit.upload))
    except InputError as error:
        return plain(f"This experiment cannot run on these data. {error}", "warn")
    lead = "" if guess is None else "Yes. " if guess == answer else f"You said “{guess}”. What happened: "
    plain(f"{lead}{answer}.", "good" if guess in (None, answer) else "warn")
    plain(evidence)
    usual = f"On the lesson's own data the answer is “{experiment.expected}”. "
    return plain(experiment.why if answer == experiment.expected else usual + experiment.why, "small")
