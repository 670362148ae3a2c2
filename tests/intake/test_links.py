"""Drawn points, strokes and columns, from the stage to a link and back."""

from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.lesson import link
from dashboard.stage.scene import MAX_STROKES
from mlalgos import InputError
from mlalgos.handwriting import PAD
from tests.lessons.helpers import LESSONS, settled

LINE, DIGITS = LESSONS["gradient_descent"], LESSONS["digit_recognition"]
PEN = next(control for control in DIGITS.controls if type(control).__name__ == "Drawing")
NUMBERS = st.floats(-1e30, 1e30)
SPOTS = st.tuples(st.integers(0, PAD), st.integers(0, PAD))
STROKES = st.lists(st.lists(SPOTS, min_size=1, max_size=5).map(lambda spots: sum(spots, ())), max_size=5)
quick = settings(max_examples=25)


def through_a_link(lesson, chosen):
    return link.read(lesson, dict(parse_qsl(urlencode(link.write(lesson, chosen)), keep_blank_values=True)))


@quick
@given(st.lists(st.tuples(st.integers(-4, 4), st.none() | st.tuples(NUMBERS, NUMBERS)), max_size=8))
def test_each_point_comes_back_exactly_where_it_was_last_put(edits):
    last = {row: at for row, at in dict(edits).items() if at or row >= 0}  # an added point that is removed is gone
    opened = through_a_link(LINE, settled(LINE, {"points": edits}))
    assert (dict(opened.settings["points"]), opened.damaged) == (last, [])


@quick
@given(STROKES)
def test_strokes_come_back_exactly(strokes):
    assert through_a_link(DIGITS, settled(DIGITS, {PEN.name: strokes})).settings[PEN.name] == tuple(strokes)


@quick
@given(STROKES.filter(bool), st.data())
def test_a_link_that_is_cut_short_gives_whole_points_or_a_notice(strokes, data):
    text = PEN.spell(strokes)
    opened = link.read(DIGITS, {PEN.name: text[: data.draw(st.integers(1, len(text)))]})
    if opened.damaged:
        assert opened.settings == DIGITS.defaults
    else:
        *whole, last = opened.settings[PEN.name]
        assert (whole, len(last) % 2) == (strokes[: len(whole)], 0)


@pytest.mark.parametrize("name", ["logistic_regression", "k_means", "anomaly_detection", "regularization"])
@quick
@given(st.lists(st.lists(st.sampled_from(["-1", "0", "1", "7", "0.5", "9999999", "1e30"]), min_size=1, max_size=4)))
def test_any_points_in_a_link_load_as_rows_of_numbers(name, edits):
    source = LESSONS[name].source
    opened = link.read(LESSONS[name], {"points": "~".join(map("_".join, edits)), "rows": "20"})
    table = source.load(source.reconcile(opened.settings, None)[0], None).table
    assert table.index.is_unique
    assert (abs(table.to_numpy()) <= 1e30).all()


def test_too_much_drawing_is_refused_by_its_limit():
    with pytest.raises(InputError, match="limit of 200 edits"):
        settled(LINE, {"points": [(-k, (k, k)) for k in range(1, 202)]})
    assert link.read(DIGITS, {PEN.name: "1_1~" * (MAX_STROKES + 1)}).damaged == [PEN.name]


def test_nothing_of_a_learner_s_table_is_written_in_a_link():
    chosen = {**LINE.defaults, "data": "upload", "columns": ("age", "salary"), "points": ((3, (41.0, 52000.0)),)}
    assert link.write(LINE, chosen) == {"data": "upload"}
