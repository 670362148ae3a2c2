import re
from dataclasses import replace
from functools import wraps
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest

from dashboard.hosting import turns
from dashboard.hosting.memory import STORE
from dashboard.intake.datasets import uploaded
from dashboard.lesson import compare, experiments, showing, trials
from dashboard.lesson.showing import Showing
from dashboard.lesson.slow import SlowLesson
from dashboard.stage.still import still
from scripts import build_guide
from tests.lessons.helpers import (
    LESSONS,
    ROOT,
    TAUGHT,
    check_against_plotly_schema,
    open_page,
    rerun,
    settled,
    visit_of,
)
from tests.lessons.test_frame import FILE, with_file

DESCENT = LESSONS["gradient_descent"]


class Comparing:
    """As much of a visit as a comparison needs."""

    def __init__(self, lesson, pinned, settings):
        self.lesson, self.settings, self.upload, self.showing = lesson, settings, None, Showing(pinned=pinned)

    def staged(self):
        return compare.staged(self, trials.run(self.lesson, self.settings))


def test_how_a_lesson_is_shown_survives_a_link():
    pinned = settled(DESCENT, {"alpha": 1, "points": [(-1, (900, 99))]})
    for shown in [Showing(), Showing(pinned=DESCENT.defaults), Showing(True, ("alpha", "epsilon"), pinned, 1)]:
        assert showing.read(DESCENT, dict(parse_qsl(urlencode(showing.write(DESCENT, shown))))) == (shown, [])


def test_damage_to_that_part_of_a_link_is_named():
    query = {"present": "yes", "hide": "alpha.nothing", "experiment": "9", "pin": "1", "pin.alpha": "x"}
    visit = visit_of(open_page(DESCENT, query), DESCENT)
    assert "(present, experiment, hide, pin.alpha)" in visit.notice
    assert visit.showing == Showing(hidden=("alpha",), pinned=DESCENT.defaults)


def test_a_hidden_control_keeps_its_value_and_loses_its_widget():
    app = open_page(DESCENT, {"alpha": "0.1", "hide": "alpha"})
    assert visit_of(app, DESCENT).settings["alpha"] == 0.1
    assert [slider.label for slider in app.select_slider] == ["Stopping test ε"]


def test_a_pinned_run_shares_the_axes_and_the_difference_is_named():
    fast, slow = (settled(DESCENT, {"alpha": alpha}) for alpha in (0.3, 0.1))
    staged, words = Comparing(DESCENT, slow, fast).staged()
    steps = [DESCENT.numbers(trials.run(DESCENT, settings).result)["steps"] for settings in (slow, fast)]
    assert f"Learning rate α: 0.1 → 0.3. Result: steps {steps[0]} → {steps[1]}" in words
    alone, both = trials.run(DESCENT, slow).scene.panels[-1], staged.scene.panels[-1]
    assert both.layout["xaxis"]["range"][1] == alone.layout["xaxis"]["range"][1]  # the longer run's
    ghosts = [trace["y"] for trace in both.traces if "opacity" in trace]
    assert any(np.array_equal(ghost, trace["y"]) for ghost in ghosts for trace in still(alone.traces, 10**6))


@pytest.mark.parametrize("lesson", [each for each in TAUGHT if each.compares], ids=lambda each: each.slug)
def test_every_lesson_that_trains_shows_a_pinned_run_beside_another(lesson):
    drawn = []
    for experiment in lesson.experiments:
        settings = settled(lesson, experiments.settings_for(lesson, experiment, lesson.defaults))
        other = settled(lesson, {**settings, **experiment.flipped_by})
        staged, words = Comparing(lesson, settings, other).staged()
        assert "→" in words
        drawn.append(len(staged.encoded) > len(trials.run(lesson, other).encoded))
    check_against_plotly_schema(staged.scene)
    assert any(drawn)


def test_the_clicker_goes_through_each_question_and_verdict_and_back():
    visit = visit_of(open_page(DESCENT, {"present": "1"}), DESCENT)
    slides = [(k, answered) for k in range(len(DESCENT.experiments)) for answered in (False, True)]
    for forward, expected in [(True, slides), (False, slides[-2::-1])]:
        for slide in expected:
            experiments.click(visit, forward)
            assert (visit.showing.experiment, experiments.answered(visit)) == slide
    experiments.click(visit, False)
    assert visit.showing.experiment is None


@pytest.mark.parametrize(
    "lesson", [each for each in TAUGHT if isinstance(each, SlowLesson) and each.button], ids=lambda each: each.slug
)
def test_long_training_waits_for_its_button(lesson):
    app = open_page(lesson)
    visit = visit_of(app, lesson)
    tried = [settled(lesson, each) for e in lesson.experiments for each in (e.settings, e.flipped_by)]
    choices = (lesson.preparing(settings) for settings in tried if not lesson.quick(settings))
    held = [{name: end} for name in lesson.held for end in lesson.every_control[name].ends()[-1:]]
    wanted = next(choice for choice in [*held, *choices] if choice != lesson.preparing(lesson.defaults))
    for name, value in wanted.items():
        visit.propose(name, value)
    app = rerun(app)
    assert {name: visit.settings[name] for name in wanted} != wanted
    next(button for button in app.button if button.label == lesson.button).click()
    assert visit_of(rerun(app), lesson).settings == {**lesson.defaults, **wanted}


def test_two_visitors_with_the_same_file_share_nothing():
    first, second = (uploaded(FILE, name) for name in ("salaries.csv", "mine.csv"))
    runs = [trials.run(DESCENT, settled(DESCENT, {"data": "upload"}, each), each) for each in (first, second)]
    assert [run.data.summary.split(":")[0] for run in runs] == ["salaries.csv", "mine.csv"]
    assert STORE.look(runs[0].key) is None
    assert "do not travel" in visit_of(open_page(DESCENT, {"data": "upload"}), DESCENT).notice


def test_training_on_a_file_leaves_the_desk_to_other_visitors():
    at_the_desk = []

    @wraps(DESCENT.prepare)
    def prepare(*data, **settings):
        at_the_desk.append(turns.DESK.locked())
        return DESCENT.prepare(*data, **settings)

    lesson, file = replace(DESCENT, prepare=prepare), uploaded(FILE, "mine.csv")
    with turns.quick():
        trials.run(lesson, settled(lesson, {"data": "upload"}, file), file)
        trials.run(lesson, settled(lesson, {"seed": 31_415}))
    assert at_the_desk == [False, True]


def test_a_file_that_the_server_has_no_room_for_is_refused_and_the_earlier_one_stays(monkeypatch):
    app = with_file(open_page(DESCENT, rail="Data"), "small.csv", FILE)
    monkeypatch.setattr(STORE, "budget", STORE.leased + 100_000)
    app = with_file(app, "large.csv", FILE + b"4,7\n" * 10_000)
    assert "this server can spare" in visit_of(app, DESCENT).notice
    assert app.session_state["upload.table"].name == "small.csv"


def test_the_instructor_s_guide_is_up_to_date_and_every_link_in_it_opens():
    text = build_guide.TARGET.read_text(encoding="utf-8")
    assert text == build_guide.guide(), "Run: python -m scripts.build_guide"
    links = re.findall(r"\(http://localhost:8501/(\w+)\??(.*?)\)", text)
    assert {slug for slug, _ in links} == {lesson.slug for lesson in TAUGHT}
    for slug, query in links:
        shown, damaged = showing.read(LESSONS[slug], dict(parse_qsl(query)))
        assert not damaged
        assert (shown.experiment is None) == (not query)
    app = open_page(DESCENT, {"experiment": "2"})
    assert [button.label for button in app.button][:-1] == list(DESCENT.experiments[1].answers)


def test_the_example_link_in_the_teaching_guide_opens():
    query = re.search(r"/gradient_descent\?(\S+)", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8"))[1]
    visit = visit_of(open_page(DESCENT, dict(parse_qsl(query))), DESCENT)
    assert (visit.notice, visit.settings["alpha"], visit.showing.pinned["alpha"]) == ("", 0.1, 1)
