import numpy as np
import pytest

from dashboard.intake.datasets import uploaded
from dashboard.lesson import script
from mlalgos import InputError
from tests.lessons.helpers import LESSONS, check_result_or_explanation, open_page, rerun, settled, trial_of

SPAM = LESSONS["spam_filter"]
MARKUP = "<img src=x> ![x](y) =1+1"


def reviews(*more):
    good, bad = (f"lovely meal, visit {k},good" for k in range(30)), (f"cold soup, visit {k},bad" for k in range(15))
    rows = (",".join(f'"{cell}"' for cell in row.rsplit(",", 1)) for row in [*good, *bad, *more])
    return SPAM.source.read("\n".join(["Review,Mood", *rows]).encode(), "reviews.csv")


def test_the_rarest_class_is_the_positive_one_wherever_it_sorts():
    assert trial_of("precision_recall").data.classes == ("negative", "hypothyroid")
    assert trial_of("precision_recall", positive=1).data.classes == ("hypothyroid", "negative")


def test_the_ends_of_the_sweep_always_say_yes_and_always_say_no():
    r = trial_of("precision_recall").result
    assert (r.at(0.0).recall, r.at(0.0).precision) == (1, r.y.mean())
    assert (r.at(1.0).f1, r.at(1.0).accuracy) == (0, pytest.approx(1 - r.y.mean()))


def test_an_accuracy_with_mistakes_is_never_shown_as_perfect():
    trial = trial_of("precision_recall", data="shuttle", rows="all")
    sentences, found = LESSONS["precision_recall"].scene(trial).outcome.values, trial.result.at(0.5)
    assert 0.995 < found.accuracy < 1
    assert not any("100%" in sentence for sentence in sentences)


def test_the_filter_reaches_its_f1_on_held_out_messages_over_twenty_splits():
    assert np.mean([trial_of("spam_filter", seed=seed).result.trained.test.f1 for seed in range(20)]) >= 0.945


def test_a_typed_message_scores_as_it_does_in_the_cross_validation_set():
    results = SPAM.table(trial_of("spam_filter")).head(3)
    for text, h in zip(results["Text"], results["h"], strict=True):
        assert SPAM.numbers(trial_of("spam_filter", message=text).result)["h for the message"] == pytest.approx(h)


def test_a_table_of_texts_loses_only_its_gaps_and_repeats_and_says_so():
    upload = reviews("cold soup, visit 0,bad", ",good", "long " * 400 + ",good")
    settings = settled(SPAM, {"data": "upload", "message": "Cold!"}, upload)
    run = check_result_or_explanation(SPAM, settings, upload)
    assert run.data.classes == ("good", "bad")
    assert run.data.summary == (
        "reviews.csv: 46 texts. Left out 1 row with a gap. Left out 1 repeat. Only the first 1,000 characters of "
        "each are read."
    )
    assert run.result.trained.test.f1 == 1
    compile(script.take_away(SPAM, run.trial(settings, upload)), "lesson.py", "exec")


def test_a_listed_mistake_stays_text():
    app = open_page(SPAM)
    app.session_state["upload.table"] = reviews(*(f"{MARKUP} {k},{['good', 'bad'][k % 2]}" for k in range(40)))
    app.query_params["data"] = "upload"
    shown = "".join(element.proto.body for element in rerun(app).get("html"))
    assert "&lt;img src=x&gt;" in shown
    assert "<img src=x>" not in shown


def test_a_table_without_texts_is_refused_or_set_aside():
    numbers = b"a,b\n1,0\n2,1\n3,0\n4,1\n5,1\n"
    with pytest.raises(InputError, match="a column of text"):
        SPAM.source.read(numbers, "numbers.csv")
    settings, notice = SPAM.source.reconcile({**SPAM.defaults, "data": "upload"}, uploaded(numbers, "numbers.csv"))
    assert settings["data"] == "sms"
    assert "does not suit" in notice


def test_a_class_of_one_text_is_named():
    upload = reviews("fine,neutral")
    run = check_result_or_explanation(SPAM, settled(SPAM, {"data": "upload"}, upload), upload)
    assert "“neutral” has 1" in run.problem
