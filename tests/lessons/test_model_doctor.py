from io import StringIO

import pandas as pd
import pytest

from dashboard.intake import read_table
from dashboard.intake.datasets import uploaded
from dashboard.lesson import link
from dashboard.widgets.checkup_report import predict_file
from tests.lessons.helpers import LESSONS, check_result_or_explanation, settled, trial_of
from tests.lessons.test_every_lesson import AWKWARD

DOCTOR = LESSONS["model_doctor"]
TEXTS, CODES = ['say ""hi""', "a,b", "two\nlines", ""], ["01", "x", "z"]
ODD = 'Set,"=1+1 <b>",code,y\n' + "".join(
    f'{k % 7 / 3},"{TEXTS[k % 4]}",{CODES[k % 3]},{k % 5 * 1.5 if k != 9 else ""}\n' for k in range(60)
)


def on_file(text, **changes):
    upload = uploaded(text.encode(), "file.csv")
    settings = settled(DOCTOR, {"data": "upload", **changes}, upload)
    return check_result_or_explanation(DOCTOR, settings, upload), settings, upload


def test_it_opens_on_real_text_gaps_an_id_and_skewed_classes():
    trial = trial_of("model_doctor")
    c = trial.result.checkup
    assert {column.kind for column in c.treatment.columns} == {"ID", "numbers", "categories"}
    assert trial.data.table.isna().any(axis=None)
    assert c.measure.name == "F₁"
    assert c.lead.value > c.lead.noise


def test_a_modest_goal_takes_the_bias_away():
    troubles = [trial_of("model_doctor", data="bias", goal=goal).result.diagnosis.trouble for goal in ("90", "30")]
    assert troubles[0] == "bias" != troubles[1]


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_tables_give_a_result_or_an_explanation(kind):
    on_file(AWKWARD[kind])


def test_the_script_holds_the_very_same_table():
    run, _, _ = on_file(ODD)
    copy = eval(DOCTOR.source.as_code(run.data), {"pd": pd, "StringIO": StringIO})
    pd.testing.assert_frame_equal(copy, run.data.table, check_exact=True)


def test_every_row_is_predicted_and_no_column_is_overwritten():
    run, settings, upload = on_file(ODD)
    results = DOCTOR.table(run.trial(settings, upload))
    assert results["Set (new)"].value_counts().tolist() == [35, 12, 12, 1]
    assert results["Set"].equals(upload.whole["Set"])
    again, _ = predict_file(run.result.checkup, "y", read_table(ODD.encode(), "second.csv"))
    assert again["Predicted y"].equals(results["Predicted y"])


def test_a_file_s_column_names_stay_out_of_links():
    run, settings, _ = on_file(ODD, target="Set", without=("code",))
    assert list(run.data.table) == ["=1+1 <b>", "y", "Set"]
    assert link.write(DOCTOR, settings) == {"data": "upload"}


def test_luck_does_not_earn_high_variance_a_remedy_for_bias():
    c = trial_of("model_doctor", data="variance").result.checkup
    assert any(remedy.cures == "bias" and 0 < remedy.gain.value < remedy.gain.noise for remedy in c.remedies)
    assert c.applied is None or c.applied.cures == "variance"
