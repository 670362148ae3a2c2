"""Ways to reach every lesson, so that a new page is tested without a word added here."""

import json
import re
from dataclasses import is_dataclass
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from dashboard import course
from dashboard.lesson import trials
from dashboard.stage import Each, Fill, Follow, Trail
from dashboard.stage.still import still

ROOT = Path(__file__).parents[2]
LESSONS = {entry.lesson.slug: entry.lesson for entry in course.entries()}
HOME, *TAUGHT = LESSONS.values()

every_page = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
every_lesson = pytest.mark.parametrize("lesson", TAUGHT, ids=lambda lesson: lesson.slug)


def settled(lesson, changes, upload=None):
    """Settings as the frame would take them."""
    settings = {**lesson.defaults, **{name: lesson.every_control[name].check(v) for name, v in changes.items()}}
    return lesson.source.reconcile(settings, upload)[0] if lesson.source else settings


def trial_of(slug, **changes):
    return trials.trial(LESSONS[slug], settled(LESSONS[slug], changes))


def at_frame(value, frame):
    """What the browser would pick."""
    match value:
        case Each() | Trail() | Follow():
            return at_frame(still(value, frame), frame)
        case Fill():
            return re.sub(r"\{(\w+)\}", lambda blank: str(at_frame(value.values[blank[1]], frame)), value.template)
        case dict():
            return {key: at_frame(item, frame) for key, item in value.items()}
        case list() | tuple():
            return [at_frame(item, frame) for item in value]
    return at_frame(vars(value), frame) if is_dataclass(value) else value


def check_result_or_explanation(lesson, settings, upload=None):
    """A run has a sentence and something to see, with no NaN in any of its words or axes."""
    run = trials.run(lesson, settings, upload)
    scene = run.scene
    assert len(run.encoded) < 3_000_000
    assert scene.panels or run.problem
    words = [scene.note]
    for frame in {0, len(scene.film.values) - 1 if scene.film else 0}:
        assert len(at_frame(scene.outcome, frame)) > 20
        words += at_frame([scene.outcome, scene.working, *((p.title, p.alt) for p in scene.panels)], frame)
    for panel in scene.panels:
        for name in ("xaxis", "yaxis"):
            if "range" in panel.layout.get(name, {}):
                low, high = at_frame(panel.layout[name]["range"], 0)
                assert np.isfinite([low, high]).all()
                assert low != high
    if not run.problem:
        trial = run.trial(settings, upload)
        words += lesson.maths(trial) if lesson.maths else []
        assert not lesson.numbers or not np.isnan(list(lesson.numbers(trial.result).values())).any()
        assert not lesson.table or len(lesson.table(trial))
        assert not lesson.code or all(map(callable, lesson.code(trial)))
    assert not re.search(r"\b(nan|inf|None)\b|(?<!is )(?<!')undefined", json.dumps(words)), words
    return run


def check_against_plotly_schema(scene):
    """Plotly's own classes refuse a misspelt property, which plotly.js would silently ignore."""
    for panel in scene.panels:
        traces = json.loads(json.dumps(at_frame(panel.traces, 0), default=lambda array: array.tolist()))
        for trace in traces:  # they know colours with an opacity only as rgba()
            go.Figure([json.loads(re.sub(r'"(#\w{6})\w\w"', r'"\1"', json.dumps(trace)))])
        layout = json.dumps(at_frame(panel.layout, 0), default=lambda array: array.tolist())
        go.Layout(json.loads(re.sub(r'"(#\w{6})\w\w"', r'"\1"', layout)))


def open_page(lesson, query=(), **state):
    """The lesson's frame in a simulated session. Routing by address is left to the browser tests."""
    show = "frame.showcase(lesson)" if lesson is HOME else "frame.show(lesson, '0.0')"
    app = AppTest.from_string(
        "from dashboard.lesson import frame\nfrom tests.lessons.helpers import LESSONS\nlesson = "
        f"LESSONS[{lesson.slug!r}]\n{show}",
        default_timeout=60,
    )
    app.query_params.update(query)
    for key, value in state.items():
        app.session_state[f"{lesson.slug}.{key}"] = value
    return rerun(app)


def rerun(app):
    app = app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def visit_of(app, lesson):
    return app.session_state[f"visit.{lesson.slug}"]
