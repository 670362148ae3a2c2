from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import soundfile

from dashboard.charts.overlay import overlaid
from dashboard.intake.datasets import FOLDER, uploaded
from dashboard.intake.sounds import bundled_sound, read_sound
from dashboard.lesson import link, script
from dashboard.lesson.experiments import settings_for
from dashboard.widgets.players import as_wav
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.mixing import pairing
from tests.lessons.helpers import LESSONS, check_result_or_explanation, settled, trial_of

PARTY, RECOMMEND = LESSONS["cocktail_party"], LESSONS["recommend"]


def on_upload(lesson, upload, **changes):
    settings = settled(lesson, {"data": "upload", **changes}, upload)
    return check_result_or_explanation(lesson, settings, upload), settings


def test_wherever_the_microphones_stand_ica_unmixes_and_pca_seldom_does():
    rooms = np.random.default_rng(0).uniform(0, 4, (20, 4))
    ica, pca = (
        np.array([pairing(trial_of("cocktail_party", microphones=at, method=m).result.likeness[-1])[1] for at in rooms])
        for m in ("ica", "pca")
    )
    assert ica.min() > 0.999
    assert np.median(pca) < 0.9


def test_the_tracks_that_are_played_are_the_two_voices():
    heard = PARTY.every_control["listen"].sounds(trial_of("cocktail_party"))
    played = [soundfile.read(BytesIO(as_wav(sound)))[0] for sound in heard.values()]
    alike = abs(np.corrcoef([bundled_sound("novel").table, bundled_sound("cards").table], played)[:2, 2:])
    assert alike[:, 0].max() < 0.9
    assert alike[:, 1:].max(axis=1).min() > 0.999


def test_two_microphones_in_one_place_get_an_explanation():
    assert "same blend" in check_result_or_explanation(PARTY, settled(PARTY, {"microphones": (1, 1, 1, 1)})).problem


@pytest.mark.parametrize("seconds", [0.25, 20])
def test_a_learner_s_stereo_sound_is_unmixed_from_the_other_voice(seconds):
    file, t = BytesIO(), np.arange(int(44_100 * seconds)) / 44_100
    soundfile.write(file, np.outer(np.sin(2 * np.pi * 2345 * t), [0.5, 0.2]), 44_100, format="WAV")
    run, _ = on_upload(PARTY, read_sound(file.getvalue(), "tone.wav"))
    assert pairing(run.result.likeness[-1])[1] > 0.99


def test_a_sound_cannot_be_unmixed_from_itself():
    run, _ = on_upload(PARTY, read_sound((FOLDER / "sounds/cards.wav").read_bytes(), "cards.wav"))
    assert "same blend" in run.problem


@pytest.mark.parametrize("seed", range(10))
def test_from_any_start_both_solvers_fill_the_gaps_much_as_the_known_features_did(seed):
    known = trial_of("content_based").result.H[5]
    als, gd = (trial_of("collaborative_filtering", solver=solver, seed=seed).result for solver in ("als", "gd"))
    assert als.history.cost[-1] == pytest.approx(gd.history.cost[-1], rel=0.01)
    gaps = np.isnan(als.Y)
    assert np.array_equal(als.H[-1][gaps] > 2.5, known[gaps] > 2.5)


def test_five_children_s_films_bring_more_of_them_with_no_retraining(monkeypatch):
    genres = pd.read_csv(FOLDER / "movielens/films.csv", index_col="title")["genres"]
    trial_of("recommend")
    monkeypatch.setattr(CollaborativeFilter, "_train", None)

    def for_children(mine):
        r = trial_of("recommend", mine=mine).result
        assert not set(r.given) & {each.item for each in r.lists[-1]}
        return sum("Children" in genres[r.titles[each.item]] for each in r.lists[-1]), r

    count, r = for_children("children")
    assert count >= 7
    assert r.titles[r.related[0].item] == "Toy Story 2 (1999)"
    assert all("Children" in genres[r.titles[each.item]] for each in r.related[:5])
    assert for_children("crime")[0] == 0
    assert for_children([(item, 1) for item in r.given])[0] == 0


def test_a_pinned_list_stands_beside_the_new_one():
    crime, children = (RECOMMEND.scene(trial_of("recommend", mine=mine)).panels for mine in ("crime", "children"))
    pinned = overlaid(crime, 5, children, 5)[-1]
    assert pinned.title.startswith("Pinned: For you")
    assert "Shrek" in pinned.alt


@pytest.mark.parametrize("taste", ["children", "crime", "romance"])
def test_every_ready_made_taste_names_five_real_titles(taste):
    assert len(trial_of("recommend", mine=taste).result.given) == 5


def two_camps():
    rows = (
        f"u{j},<b>{i}</b> $x$,{9 if i % 2 == j % 2 else 1 + i % 3}" for j in range(40) for i in range(14) if (i + j) % 5
    )
    return uploaded("\n".join(["user,item,rating", *rows]).encode(), "camps.csv")


def test_a_learner_s_ratings_give_a_list_for_their_camp_that_stays_out_of_links():
    upload = two_camps()
    run, settings = on_upload(RECOMMEND, upload, mine=[(0, 5)], like=3)
    r = run.result
    camps = [int(r.titles[i][3:].split("<")[0]) % 2 for i in (0, *(each.item for each in r.lists[-1][:6]))]
    assert len(set(camps)) == 1
    assert "<b>" not in str(run.scene.panels[0].traces)
    assert link.write(RECOMMEND, settings) == {"data": "upload"}

    text, printed = script.take_away(RECOMMEND, run.trial(settings, upload)), {}
    exec(text.partition("sys.stdout.reconfigure")[0], printed)
    assert printed["numbers"](printed["result"]) == RECOMMEND.numbers(r)


def test_rating_every_item_leaves_nothing_to_suggest():
    run, _ = on_upload(RECOMMEND, two_camps(), mine=[(item, 3) for item in range(14)])
    assert run.result.lists[-1] == []


OTHER_TABLES = {
    "one column": "a\n1\n2\n",
    "no row left": "a,b,y\n1,2,\n2,3,\n,,4\n,,5\n",
    "measurements": "a,b,y\n" + "".join(f"{k},{k * k % 7},{2 * k}\n" for k in range(12)),
    "few and huge": "a,b,y\n" + "".join(f"{k % 4},{k % 3},{k * k % 7}e28\n" for k in range(12)),
    "one user, nearly": "a,b,y\n" + "".join(f"{k // 11},{k % 11},{k % 5}\n" for k in range(12)),
}


@pytest.mark.parametrize("kind", OTHER_TABLES)
def test_a_table_that_came_for_another_lesson_gives_a_result_or_an_explanation(kind):
    upload = uploaded(OTHER_TABLES[kind].encode(), "file.csv")
    _, settings = on_upload(RECOMMEND, upload)
    on_upload(RECOMMEND, upload, columns=(2, 1, 0))
    check_result_or_explanation(RECOMMEND, settings_for(RECOMMEND, RECOMMEND.experiments[-1], settings), upload)
