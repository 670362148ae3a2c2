import ast
import io

import pandas as pd
import pytest

from dashboard.intake.datasets import uploaded
from dashboard.lesson import details, script, staging, trials
from dashboard.sources.classes import Classes
from tests.lessons.helpers import LESSONS, open_page, rerun, settled, trial_of, visit_of

DESCENT = LESSONS["gradient_descent"]
FILE = b"a,b\n1,2\n2,4.5\n3,5\n"


def trial_on(data, **changes):
    upload = uploaded(data, "file.csv")
    return trials.trial(
        LESSONS["cost_function"], settled(LESSONS["cost_function"], {"data": "upload", **changes}, upload), upload
    )


def test_a_file_that_differs_in_one_cell_gives_a_new_result():
    first, again, changed = (trial_on(data).result.J for data in (FILE, FILE, FILE.replace(b"4.5", b"4.6")))
    assert first == again != changed


def test_names_stay_text_in_the_script_and_the_spreadsheet():
    names = ['=1+1"""\\', "@'); import os #"]
    trial = trial_on(pd.DataFrame([[1, 2], [2, 5]], columns=names).to_csv(index=False).encode())
    lesson = LESSONS["cost_function"]
    constants = {
        node.value for node in ast.walk(ast.parse(script.take_away(lesson, trial))) if isinstance(node, ast.Constant)
    }
    assert set(names) <= constants
    saved = pd.read_csv(io.BytesIO(details.as_csv(lesson.table(trial))))
    assert list(saved)[:2] == [f"'{name}" for name in names]
    assert saved["error"].dtype == float


def test_a_large_table_says_what_is_trained_on_and_what_is_drawn():
    rows = "".join(f"{k},{k % 97}\n" for k in range(60_000))
    data = trial_on(f"a,b\n{rows}".encode(), rows="all").data
    assert data.summary == "file.csv: a random 50,000 of 60,000 rows, of which at most 500 are drawn."


def test_a_larger_sample_holds_the_smaller_one_and_its_edits():
    small, large = (trial_of("cost_function", rows=m, points=[(-1, (900, 99))]).data.table for m in (10, 100))
    assert small.equals(large.loc[small.index])
    assert small.loc[-1].tolist() == [900, 99]


def test_text_classes_merge_across_letter_case_and_keep_their_spelling():
    upload = uploaded(b"a,b,sold\n1,2,Yes\n2,4,no\n3,5,YES\n4,1,No\n5,0,\n", "file.csv")
    source = Classes(sets={"penguins": ()})
    data = source.load({**{control.name: control.default for control in source.controls}, "data": "upload"}, upload)
    assert data.classes == ("no", "Yes")
    assert data.table["sold"].tolist() == [1, 0, 1, 0]


def test_drawn_points_are_still_there_after_a_look_at_other_data():
    app = open_page(DESCENT, {"data": "blank", "points": "-1_2_3"}, rail="Data")
    for choice in ("ames", "blank"):
        app.selectbox[0].set_value(choice)
        app.session_state["gradient_descent.rail"] = "Data"
        app = rerun(app)
        assert visit_of(app, DESCENT).settings["points"] == (((-1, (2, 3)),) if choice == "blank" else ())


def test_one_experiment_s_data_do_not_carry_over_into_the_next():
    lesson = LESSONS["normal_equation"]
    app = open_page(lesson, {"rows": "100"}, rail="Experiments")
    for experiment, rows in [(2, 3), (0, 100)]:
        visit_of(app, lesson).experiment = experiment
        for click in (False, True):
            if click:
                app.button[0].click()
            app.session_state["normal_equation.rail"] = "Experiments"
            app = rerun(app)
        assert visit_of(app, lesson).settings["rows"] == rows


def with_file(app, name, content):
    app.file_uploader[0].upload(name, content)
    app.session_state["gradient_descent.rail"] = "Data"
    return rerun(app)


def test_a_bad_file_leaves_the_earlier_one_in_place():
    app = with_file(open_page(DESCENT, rail="Data"), "good.csv", FILE)
    app = with_file(app, "bad.csv", b"only words\nhere\n")
    assert "bad.csv was not loaded" in visit_of(app, DESCENT).notice
    assert app.session_state["upload.table"].name == "good.csv"
    assert visit_of(app, DESCENT).settings["data"] == "upload"


@pytest.mark.parametrize(
    "action",
    [
        None,
        {"kind": "point"},
        {"kind": "point", "id": "x", "at": [1, 2]},
        {"kind": "point", "id": 1, "at": [1, 2, 3]},
        {"kind": "point", "id": 1, "at": [1e300, 2]},
        {"kind": "handle", "at": "no"},
        {"kind": "sweep", "value": 3},
        {"kind": "point", "id": 1, "at": [1, 2], "view": "of other data"},
    ],
    ids=str,
)
def test_a_senseless_action_from_the_browser_changes_nothing(action):
    visit = visit_of(open_page(DESCENT), DESCENT)
    staging.carry_out(visit, [action and {"number": 1, "view": staging.view_name(visit), **action}])
    assert visit.settings == DESCENT.defaults


def test_edits_are_applied_once_each_up_to_a_stated_limit():
    visit = visit_of(open_page(DESCENT), DESCENT)
    for k in range(1, 202):
        action = {"number": k, "view": staging.view_name(visit), "kind": "point", "id": -k, "at": [k, k]}
        staging.carry_out(visit, [action, {**action, "at": [0, 0]}])
    assert visit.settings["points"] == tuple((-k, (k, k)) for k in range(1, 201))
    assert "limit of 200" in visit.notice
