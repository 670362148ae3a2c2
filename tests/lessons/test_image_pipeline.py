import numpy as np
import pytest

from dashboard.intake.photos import PHOTOS, Photo
from dashboard.intake.streets import paintable
from mlalgos import InputError
from tests.lessons.helpers import LESSONS, check_result_or_explanation, settled, trial_of


@pytest.mark.parametrize("photo", PHOTOS)
def test_stride_trades_windows_against_misses(photo):
    r = trial_of("sliding_window", data=photo).result
    assert (np.diff(r.windows) < 0).all()
    assert (np.diff(r.met) <= 0).all()
    assert r.met[0] == 1 > 0.75 > r.met[-1]


@pytest.mark.parametrize("photo", PHOTOS)
def test_an_error_in_detection_carries_forward(photo):
    trial = trial_of("photo_ocr", data=photo, slip=0.6)
    assert "Fresh coffee" in str(trial.but(slip=0).result)
    assert LESSONS["photo_ocr"].experiments[0].judge(trial).answer == "The reading is ruined"


def test_a_picture_with_no_text_says_so():
    run = check_result_or_explanation(LESSONS["photo_ocr"], settled(LESSONS["photo_ocr"], {"text": ""}))
    assert run.result.words == []
    assert run.scene.outcome.startswith("No ")
    assert "Nothing is painted" in run.scene.outcome


@pytest.mark.parametrize(
    ("slug", "changes", "advice"),
    [
        ("sliding_window", {}, "36 pixels tall need a larger window"),
        ("sliding_window", {"size": 36}, "18 pixels tall need a smaller window"),
        ("sliding_window", {"text": "W" * 60}, "smaller than any here"),
        ("photo_ocr", {"text": "W" * 60}, "Try shorter lines"),
        ("photo_ocr", {"turn": 40}, "tilted so far"),
        ("photo_ocr", {"blur": 4}, "sharper than this"),
    ],
)
def test_missed_text_is_put_down_to_its_cause(slug, changes, advice):
    assert advice in LESSONS[slug].scene(trial_of(slug, **changes)).outcome


def test_painted_signs_never_queue_and_only_tilt_and_blur_wait_for_a_button():
    windows, ocr = LESSONS["sliding_window"], LESSONS["photo_ocr"]
    assert all(lesson.quick(lesson.defaults) for lesson in (windows, ocr))
    assert [name for name in ocr.in_rail if ocr.waits_for(name, ocr.defaults)] == ["turn", "blur"]


@pytest.mark.parametrize("slug", ["sliding_window", "photo_ocr"])
@pytest.mark.parametrize("rows", [1, 40, 320])
def test_a_learner_s_photo_of_any_size_gives_a_result_or_an_explanation(slug, rows):
    lesson, upload = LESSONS[slug], Photo("key", "mine.png", trial_of(slug).data.table[:rows], "Mine.")
    run = check_result_or_explanation(lesson, settled(lesson, {"data": "upload"}, upload), upload)
    assert run.data is upload


def test_only_what_the_fonts_have_is_painted():
    assert paintable("Café  字\n\n--\n<b>") == ["Cafe", "<b>"]


@pytest.mark.parametrize("stage", ["detection", "segmentation", "recognition"])
def test_weakening_a_stage_moves_the_verdict_to_it(stage):
    whole, weak = (trial_of("ceiling_analysis", weak=name).result for name in ("none", stage))
    assert weak.best == stage.capitalize()
    assert weak.gains.max() > whole.gains.max() + 10
    assert weak.scores[-1] == whole.scores[-1] == 100


def test_a_typed_pipeline_gives_its_own_gains():
    r = trial_of("ceiling_analysis", system="own", stages="All: 72%\n\nStage 1, 89\nCuts = 89,5\nNames 100").result
    assert (r.best, r.gains.tolist()) == ("Stage 1", [17, 0.5, 10.5])


def test_shares_are_read_as_percentages():
    shares, small = (trial_of("ceiling_analysis", system="own", stages=f"A 0.85{u}\nB 1{u}").result for u in ("", "%"))
    assert (shares.gains.tolist(), small.gains.tolist()) == ([15], [0.15])


@pytest.mark.parametrize("stages", ["All 72", "All 72\nNext", "All 72\nNext 101", "All 72\nNext -3", "A 1\n" * 10])
def test_a_faulty_table_is_explained(stages):
    with pytest.raises(InputError):
        trial_of("ceiling_analysis", system="own", stages=stages)


def test_lines_that_a_long_stride_misses_are_not_blamed_on_the_window():
    scene = LESSONS["sliding_window"].scene
    assert "1 of 3 lines: capitals 36" in scene(trial_of("sliding_window")).outcome
    assert "3 of 3 lines, though size explains only 1" in scene(trial_of("sliding_window", stride=8)).outcome
