from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy.stats import linregress

from dashboard.intake.header import NO_CLASS
from dashboard.lesson import trials
from dashboard.text import tex_matrix
from mlalgos import InputError
from mlalgos.cluster_studies import sharpest_bend
from tests.lessons.helpers import LESSONS, check_result_or_explanation, settled, trial_of

PLAIN = "a,b,c\n" + "".join(f"{k * 1.5},{k * k % 17}.25,{k % 5}.5\n" for k in range(30))


def with_file(slug, content, **changes):
    lesson = LESSONS[slug]
    upload = lesson.source.read(content, "file")
    settings = settled(lesson, {**lesson.source.on_upload(), **changes}, upload)
    return check_result_or_explanation(lesson, settings, upload)


@pytest.mark.parametrize("seed", range(5))
def test_neither_step_of_k_means_raises_the_cost(seed):
    J = trial_of("k_means", seed=seed, k=5).result.J[1:]
    assert (np.diff(J) <= 1e-12).all()
    assert J[-1] < J[0]


def test_the_best_of_many_starts_finds_the_islands_and_the_elbow_counts_them():
    trial = trial_of("k_means", data="islands", view="restarts", k=6)
    island, found = trial.data.table.index % 6, trial.result.frames[-1].labels
    assert len(set(zip(island, found, strict=True))) == len(set(found)) == 6
    assert sharpest_bend(trial_of("k_means", data="islands", view="elbow").result.J)[0] == 6


def test_the_chart_moves_adds_and_removes_starts():
    lesson = LESSONS["k_means"]

    def starts_after(**action):
        r = trial_of("k_means", **lesson.source.edit(lesson.defaults, None, action)).result
        return r.examples.scaler.inverse_transform(r.frames[0].centroids).round(6).tolist()

    a, b, c = starts_after(id=7, at=None)
    assert starts_after(id=1, at=[40, 220]) == [a, [40, 220], c]
    assert starts_after(id=-1, at=[40, 220]) == [a, b, c, [40, 220]]
    assert starts_after(id=0, at=None) == [b, c]


@pytest.mark.parametrize("view", ["steps", "restarts", "elbow"])
def test_a_few_drawn_points_are_clustered_or_explained(view):
    lesson, points = LESSONS["k_means"], [(-1, (1, 1)), (-2, (1, 1)), (-3, (2, 5)), (-4, (7, 5))]
    for m in range(5):
        run = check_result_or_explanation(lesson, settled(lesson, {"data": "draw", "points": points[:m], "view": view}))
        assert bool(run.problem) == (m < 4 - (view == "elbow"))


@pytest.mark.parametrize(("slug", "features"), [("k_means", "abc"), ("pca", "ab"), ("pca_in_practice", "abc")])
def test_a_table_needs_no_target(slug, features):
    run = with_file(slug, PLAIN.encode())
    assert (run.problem, run.data.features, run.data.target) == ("", list(features), NO_CLASS)


def test_a_missing_class_keeps_its_row_and_classes_do_not_steer_the_clusters():
    header, *rows = PLAIN.splitlines()
    labelled = [f"{header},kind", *(f"{row},{['x', 'y', ''][k % 3]}" for k, row in enumerate(rows))]
    run = with_file("k_means", "\n".join(labelled).encode())
    assert (len(run.data.table), run.result.counts[-1].sum()) == (30, 20)
    assert (run.result.frames[-1].labels == with_file("k_means", PLAIN.encode()).result.frames[-1].labels).all()


def test_one_column_and_training_without_classes_are_explained():
    with pytest.raises(InputError, match="at least 2 columns"):
        LESSONS["k_means"].source.read(b"a,b\n1,x\n2,y\n3,x\n", "file.csv")
    assert "two known classes" in with_file("pca_in_practice", PLAIN.encode(), view="train").problem


def test_more_colours_always_lower_the_error():
    assert (np.diff(trial_of("image_compression").result.J) < 0).all()


@pytest.mark.parametrize(("size", "colours"), [((1, 1), 1), ((1000, 1), 3), ((1, 1000), 3), ((30, 20), 5)])
def test_a_photo_of_few_colours_comes_back_exactly(size, colours):
    pixels = (np.arange(size[0] * size[1]) % colours * 50).astype(np.uint8).reshape(size)
    Image.fromarray(pixels).save(file := BytesIO(), "png")
    r = with_file("image_compression", file.getvalue()).result
    assert (r.photo.K[-1], r.J[-1]) == (colours, 0)


def test_no_angle_beats_pca_and_the_other_line_is_least_squares():
    r = trial_of("pca").result
    assert r.errors.min() == pytest.approx(r.S[1])
    assert r.slope == pytest.approx(linregress(*r.X.T).slope)


def test_held_out_examples_do_not_shape_the_components():
    lesson = LESSONS["pca_in_practice"]
    table = trials.run(lesson, settled(lesson, {"data": "wines"})).data.table
    before = lesson.prepare(table, True, 0)
    row = np.abs(before.scaler.transform(table.to_numpy()[:, :-1]) - before.originals[0]).sum(axis=1).argmin()
    changed = table.copy()
    changed.iloc[row, :-1] *= 100
    after = lesson.prepare(changed, True, 0)
    assert (after.U == before.U).all()
    assert after.cv[0] != before.cv[0]


def test_one_swamping_feature_does_not_cut_the_film_of_components_short():
    assert trial_of("pca_in_practice", data="tumours").result.sizes[-1] == 30


def test_the_maths_works_the_example_that_the_chart_rings():
    trial = trial_of("pca", data="ames", rows=np.inf)
    ringed = trial.result.scaler.transform(trial.data.drawn.to_numpy()[0, :2])[0]
    assert tex_matrix(ringed) in LESSONS["pca"].maths(trial)[2].tex
