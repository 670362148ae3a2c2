"""What each kind of source makes of a learner's table, and what its Data tab does."""

import pytest

from dashboard.intake.datasets import uploaded
from dashboard.lesson import trials
from mlalgos import InputError
from tests.lessons.helpers import LESSONS, open_page, rerun, settled, visit_of

ROWS = "".join(f"{k},{k * k % 7},{'yes' if k < 2 else 'no'},{100 + k},Seen on day {k}\n" for k in range(12))
FILE = f"a,b,sold,ID,remark\n{ROWS}".encode()


def run_on(slug, data):
    upload = LESSONS[slug].source.read(data, "mine.csv")
    return trials.run(LESSONS[slug], settled(LESSONS[slug], LESSONS[slug].source.on_upload(), upload), upload)


@pytest.mark.parametrize(
    "slug", ["feature_scaling", "logistic_regression", "k_means", "spam_filter", "model_doctor", "recommend"]
)
def test_a_table_that_does_not_suit_is_refused_and_is_explained_if_it_came_from_another_lesson(slug):
    lesson, data = LESSONS[slug], b"a\n1.5\n2\n3\n"
    with pytest.raises(InputError, match="This lesson needs"):
        lesson.source.read(data, "mine.csv")
    settings, notice = lesson.source.reconcile(lesson.defaults | lesson.source.on_upload(), uploaded(data, "mine.csv"))
    assert (settings, "does not suit" in notice) == (lesson.defaults, True)


@pytest.mark.parametrize("slug", ["precision_recall", "spam_filter"])
def test_a_class_that_is_too_small_to_split_is_named(slug):
    assert run_on(slug, FILE).problem.endswith("“yes” has 2.")


def test_the_doctor_does_not_start_by_predicting_an_id_or_a_remark():
    source, upload = LESSONS["model_doctor"].source, uploaded(FILE, "mine.csv")
    assert source.load(LESSONS["model_doctor"].defaults | source.on_upload(), upload).target == "sold"


def test_picking_a_column_that_is_in_use_swaps_the_two():
    lesson = LESSONS["logistic_regression"]
    app = open_page(lesson, rail="Data")
    first, second, target = visit_of(app, lesson).run.data.table
    next(menu for menu in app.selectbox if menu.label == "Feature x₁").set_value(second)
    app.session_state[f"{lesson.slug}.rail"] = "Data"
    assert visit_of(rerun(app), lesson).settings["columns"] == (second, first, target)
