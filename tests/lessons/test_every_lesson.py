import ast
import os
import subprocess
import sys
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.intake.datasets import uploaded
from dashboard.lesson import Choice, link, script, showing, trials
from dashboard.lesson.experiments import settings_for
from dashboard.sources.tables import Tables
from tests.lessons.helpers import (
    LESSONS,
    ROOT,
    TAUGHT,
    check_against_plotly_schema,
    check_result_or_explanation,
    every_lesson,
    every_page,
    open_page,
    rerun,
    settled,
    visit_of,
)

EXPERIMENTS = {
    f"{lesson.slug}-{k}": (lesson, experiment)
    for lesson in TAUGHT
    for k, experiment in enumerate(lesson.experiments, 1)
}
every_experiment = pytest.mark.parametrize(("lesson", "experiment"), EXPERIMENTS.values(), ids=EXPERIMENTS)
TABULAR = [lesson for lesson in LESSONS.values() if isinstance(lesson.source, Tables)]
every_table_lesson = pytest.mark.parametrize("lesson", TABULAR, ids=lambda lesson: lesson.slug)


def verdict(lesson, experiment, seed=0, **changes):
    current = {**lesson.defaults, "seed": seed} if "seed" in lesson.defaults else lesson.defaults
    settings = settled(lesson, {**settings_for(lesson, experiment, current), **changes})
    return experiment.judge(trials.trial(lesson, settings))


def random_settings(lesson, rng):
    ends = {name: control.ends() for name, control in lesson.every_control.items()}
    return {name: values[rng.integers(len(values))] for name, values in ends.items() if values and rng.random() < 0.5}


@every_lesson
def test_it_has_every_part(lesson):
    assert lesson.question.endswith("?")
    assert 2 <= len(lesson.experiments) <= 3
    assert all([lesson.intro, lesson.maths, lesson.slip, lesson.code, lesson.numbers, lesson.table])
    assert not {link.FRAME, *showing.NAMES} & {*lesson.defaults}


@every_page
def test_it_opens_on_a_result_with_valid_figures(lesson):
    run = check_result_or_explanation(lesson, lesson.defaults)
    assert not run.problem
    check_against_plotly_schema(run.scene)
    for control in lesson.controls:
        for option in control.options if isinstance(control, Choice) else ():
            run = trials.run(lesson, settings := settled(lesson, {control.name: option}))
            check_against_plotly_schema(run.scene)
            # Data are cached by the source's own settings and its view, so nothing else may change them.
            assert not lesson.source or run.data.summary == lesson.source.load(settings, None).summary


@every_lesson
@pytest.mark.parametrize(
    ("rail", "details"), [("Settings", "The maths"), ("Experiments", "The code"), ("Data", "Take it away")]
)
def test_every_tab_draws(lesson, rail, details):
    app = open_page(lesson, details=details, **({"rail": rail} if lesson.source or rail != "Data" else {}))
    assert any("$$" in each.value for each in app.markdown) if details == "The maths" else app.code


@every_experiment
def test_the_verdict_holds_on_nine_seeds_in_ten(lesson, experiment):
    seeds = range(10) if "seed" in lesson.defaults else [0]
    verdicts = [verdict(lesson, experiment, seed) for seed in seeds]
    assert verdicts[0].answer == experiment.expected
    assert np.mean([answer == experiment.expected for answer, _ in verdicts]) >= 0.9, verdicts
    assert {answer for answer, _ in verdicts} <= set(experiment.answers)


@every_experiment
def test_another_setting_flips_the_verdict(lesson, experiment):
    assert verdict(lesson, experiment, **experiment.flipped_by).answer != experiment.expected


@every_page
def test_each_control_at_its_ends_gives_a_result_or_an_explanation(lesson):
    for name, control in lesson.every_control.items():
        for value in control.ends():
            check_result_or_explanation(lesson, settled(lesson, {name: value}))


@every_page
def test_odd_combinations_of_controls_do_too(lesson):
    rng = np.random.default_rng(0)
    for _ in range(15):
        check_result_or_explanation(lesson, settled(lesson, random_settings(lesson, rng)))


AWKWARD = {
    "one row left": "a,b,y\n1,2,3\n2,,\n,5,4\n",
    "no row left": "a,b,y\n1,2,\n2,3,\n,,4\n,,5\n",
    "an exact line": "a,b,y\n" + "".join(f"{k},{k * k % 7},{2 * k}\n" for k in range(12)),
    "twin columns": "a,b,y\n" + "".join(f"{k},{k},{k * k % 7}\n" for k in range(12)),
    "timestamps": "a,b,y\n" + "".join(f"{1_700_000_000 + k},{k % 3},{k * k % 7}\n" for k in range(12)),
    "tiny and negative": "a,b,y\n" + "".join(f"{-k}e-18,{k % 3}e-9,{k * k % 7}e-12\n" for k in range(12)),
    "huge": "a,b,y\n" + "".join(f"{k}e25,{k % 3},{k * k % 7}e28\n" for k in range(12)),
}


@every_table_lesson
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_tables_give_a_result_or_an_explanation(lesson, kind):
    header, *rows = AWKWARD[kind].splitlines()
    labelled = [f"kind,{header}", *(f"{'ab'[k % 2]},{row}" for k, row in enumerate(rows))]
    upload = uploaded("\n".join(labelled).encode(), "file.csv")
    settings = settled(lesson, {"data": "upload"}, upload)
    check_result_or_explanation(lesson, settings, upload)
    for experiment in lesson.experiments:
        chosen = settings_for(lesson, experiment, settings)
        if not (run := check_result_or_explanation(lesson, chosen, upload)).problem:
            assert experiment.judge(run.trial(chosen, upload)).answer in experiment.answers


@pytest.mark.parametrize(
    "lesson", [each for each in TABULAR if {"blank", "draw"} & {*each.source.offered()}], ids=lambda each: each.slug
)
@pytest.mark.parametrize("places", [[(0, 0)], [(2, 3)] * 4, [(0.1, 1), (0.1, 2), (0.1, 5)], [(1, 4), (2, 4)]], ids=str)
def test_degenerate_drawings_do_too(lesson, places):
    points = [(-k, at) for k, at in enumerate(places, 1)]
    if "draw" in lesson.source.offered():
        points = [(row, (*at[: lesson.source.most], row % 2)) for row, at in points]
    page = "draw" if "draw" in lesson.source.offered() else "blank"
    check_result_or_explanation(lesson, settled(lesson, {"data": page, "points": points}))


@every_lesson
def test_the_script_runs_from_an_empty_folder_and_prints_the_page_s_numbers(lesson, tmp_path):
    trial = trials.trial(lesson, settled(lesson, lesson.experiments[-1].settings))
    text = script.take_away(lesson, trial)
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {(getattr(node, "module", None) or node.names[0].name).split(".")[0] for node in imports}
    assert packages <= {"mlalgos", "numpy", "pandas", *sys.stdlib_module_names}

    (tmp_path / "lesson.py").write_text(text, encoding="utf-8")
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "lesson.py"], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    printed = {name: float(value) for name, value in (line.rsplit(": ", 1) for line in done.stdout.splitlines())}
    assert printed == pytest.approx(lesson.numbers(trial.result), rel=1e-5, abs=1e-9)


@every_page
def test_any_settings_survive_a_link(lesson):
    rng = np.random.default_rng(1)
    for _ in range(30):
        settings = settled(lesson, random_settings(lesson, rng))
        query = dict(parse_qsl(urlencode(link.write(lesson, settings, frame=7)), keep_blank_values=True))
        assert link.read(lesson, query) == (settings, 7, [])


@every_lesson
def test_an_experiment_writes_a_link_that_restores_it(lesson):
    app = open_page(lesson, rail="Experiments")
    last = max(k for k, e in enumerate(lesson.experiments) if settled(lesson, e.settings) != lesson.defaults)
    app.get_by_key(f"{lesson.slug}.experiment").set_value(last)
    app.session_state[f"{lesson.slug}.rail"] = "Experiments"
    app = rerun(app)
    next(button for button in app.button if button.label == lesson.experiments[last].expected).click()
    app.session_state[f"{lesson.slug}.rail"] = "Experiments"
    app = rerun(app)
    assert any("Right. " in element.proto.body for element in app.get("html"))

    settings = visit_of(app, lesson).settings
    assert settings != lesson.defaults
    assert visit_of(open_page(lesson, app.query_params), lesson).settings == settings


@every_page
def test_a_damaged_link_opens_with_a_notice(lesson):
    app = open_page(lesson, dict.fromkeys([*lesson.defaults, "frame"], "<b>1e999_~x"))
    assert "could not be read" in visit_of(app, lesson).notice


@every_page
@given(data=st.data())
def test_no_link_can_raise(lesson, data):
    texts = st.text("0123456789_~|-.;e/ ", max_size=12) | st.sampled_from(["nan", "inf", "1e999", "9" * 400])
    query = data.draw(st.dictionaries(st.sampled_from([*lesson.defaults, "frame", "other"]), texts, max_size=3))
    settings, _, damaged = link.read(lesson, query)
    assert all(settings[name] == lesson.defaults[name] for name in damaged if name in settings)
    assert link.read(lesson, link.write(lesson, settings)).settings == settings
