"""Lesson 7.2: cluster a photo's pixels by colour, and keep only the centroids."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts.compression import colour_space_panel, original_panel, redrawn_panel, trade_panel
from dashboard.intake.upload import UPLOAD
from dashboard.lesson import Choice, Experiment, Formula, Sweep, Trial, Verdict
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.photos import Photos
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, percent, tex
from dashboard.widgets.buttons import Again
from mlalgos.arrays import Vector
from mlalgos.colours import Redrawn, colour_histogram, even_palette, learnt_palettes, redrawn, size_in_bits
from mlalgos.kmeans import Labels, assign, move, spread_examples

SIZES = (1, 2, 4, 8, 16, 32, 64)
LONGEST_SHOWN = 360  # pixels
PALETTES = {"kmeans": "K-means", "even": "Evenly spaced"}


@dataclass
class Compression:
    K: list[int]
    ways: dict[str, list[Redrawn]]  # of choosing the colours, for each K
    small: NDArray[np.uint8]  # the pixels that are drawn
    pools: Labels  # of those pixels
    counts: Vector  # of the pixels in each pool
    levels: int
    m: int


@dataclass
class Chosen:
    photo: Compression
    way: list[Redrawn]
    J: Vector


def prepare(pixels: NDArray[np.uint8], seed: int) -> Compression:
    histogram = colour_histogram(pixels, bits=5)
    sizes = sorted({min(K, len(histogram.colours)) for K in SIZES})
    ways = {
        "kmeans": [redrawn(histogram, palette) for palette in learnt_palettes(histogram, sizes, seed)],
        "even": [redrawn(histogram, even_palette((K - 1).bit_length())[:K]) for K in sizes],
    }
    shrink = min(LONGEST_SHOWN / max(pixels.shape[:2]), 1)
    rows, columns = (np.linspace(0, side - 1, max(round(side * shrink), 1)).astype(int) for side in pixels.shape[:2])
    small, pools = pixels.take(rows, 0).take(columns, 1), histogram.pools.take(rows, 0).take(columns, 1)
    return Compression(sizes, ways, small, pools, histogram.counts, histogram.levels, histogram.pools.size)


def run(photo: Compression, palette: str, chart: str) -> Chosen:
    return Chosen(photo, photo.ways[palette], np.array([each.cost for each in photo.ways[palette]]))


def numbers(r: Chosen) -> dict[str, float]:
    usual_first = sorted(zip(r.photo.K, r.J, strict=True), key=lambda pair: pair[0] < 8)
    return {f"√J (K = {K})": J**0.5 for K, J in usual_first}


def scene(trial: Trial[Chosen]) -> Scene:
    photo, way, costs = trial.result.photo, trial.result.way, trial.result.J
    bits, palettes = np.array([size_in_bits(photo.m, K) for K in photo.K]), [each.palette for each in way]
    errors = {PALETTES[name]: np.sqrt([each.cost for each in every]) for name, every in photo.ways.items()}
    return Scene(
        [
            original_panel(photo.small),
            redrawn_panel([each.labels.take(photo.pools) for each in way], palettes),
            trade_panel(photo.K, bits / 8000, errors, PALETTES[trial["palette"]])
            if trial["chart"] == "size"
            else colour_space_panel(photo.small, palettes),
        ],
        Each([outcome(photo, K, J) for K, J in zip(photo.K, costs, strict=True)]),
        working=Each(
            [
                f"Before: {photo.m:,} pixels × 24 bits = {24 * photo.m:,} bits\n"
                f"After: {photo.m:,} × {count((K - 1).bit_length(), 'bit')} + {K} × 24 = {size:,} bits\n"
                f"J = {number(J)}, so √J = {number(J**0.5, 3)}"
                for K, size, J in zip(photo.K, bits, costs, strict=True)
            ]
        ),
        film=Film("K", photo.K, sweeps="k", seconds=7),
        note=f"Pixels that match to 1 part in {photo.levels} are pooled, so k-means sees "
        f"{count(len(photo.counts), 'weighted colour')}. J covers every pixel.",
    )


def outcome(photo: Compression, K: int, J: float) -> str:
    ratio, whole = 24 * photo.m / size_in_bits(photo.m, K), number(3 * photo.m / 1000, 3)
    return (
        f"With {count(K, 'colour')} the photo takes {number(size_in_bits(photo.m, K) / 8000, 3)} kB instead of {whole}"
        f"{f', which is {number(ratio, 2)} times smaller' * (ratio > 1.05)}. A pixel's colour is typically "
        f"{number(J**0.5, 2)} out, where red, green and blue each run from 0 to 255."
    )


def frame_of(trial: Trial[Chosen], K: int | None = None) -> int:
    return int(np.abs(np.subtract(trial.result.photo.K, K or trial["k"])).argmin())


def maths(trial: Trial[Chosen]) -> list[Formula]:
    photo, way, t = trial.result.photo, trial.result.way, frame_of(trial)
    K, m, J = photo.K[t], photo.m, way[t].cost
    pool = int(photo.pools[0, 0])
    nearest = int(way[t].labels[pool])
    x, mu = trial.data.table[0, 0].astype(int), way[t].palette[nearest].astype(int)
    return [
        Formula(
            "The top left pixel",
            rf"\lVert x - \mu \rVert^2 = {' + '.join(f'({a} - {b})^2' for a, b in zip(x, mu, strict=True))} = "
            f"{tex(float(np.sum((x - mu) ** 2)), 6)}",
            "x is its red, green and blue: one example, with n = 3. μ is the palette's colour that replaces it.",
        ),
        Formula(
            "The error",
            rf"J = \frac{{1}}{{m}} \sum_{{i=1}}^{{m}} \lVert x^{{(i)}} - \mu_{{c^{{(i)}}}} \rVert^2 = {tex(J)}, "
            rf"\qquad \sqrt{{J}} = {tex(J**0.5, 3)}",
            f"m = {m:,} pixels, and c⁽ⁱ⁾ is the number of pixel i's colour. This is k-means' own cost, so the "
            "centroids are chosen for exactly this job.",
        ),
        Formula(
            "The size",
            rf"m \lceil \log_2 K \rceil + 24 K = {tex(m)} \times {(K - 1).bit_length()} + 24 \times {K} = "
            rf"{tex(size_in_bits(m, K))} \text{{ bits}}",
            "Each pixel keeps only its number c, and the K colours are stored once. A kB is 8,000 bits. Real formats "
            "such as PNG and JPEG go further, by using the likeness of neighbouring pixels.",
        ),
    ]


def table(trial: Trial[Chosen]) -> pd.DataFrame:
    palette, labels, _ = trial.result.way[frame_of(trial)]
    pixels = np.bincount(labels, trial.result.photo.counts, len(palette))
    return pd.DataFrame(palette, columns=["red", "green", "blue"]).assign(pixels=pixels.astype(int))


def judge_size(trial: Trial[Chosen]) -> Verdict:
    m, K = trial.result.photo.m, trial.result.photo.K[frame_of(trial)]
    ratio = 24 * m / size_in_bits(m, K)
    answer = "About 6 times" if 5.5 < ratio < 6.5 else "Thousands of times" if ratio > 1000 else "Something else"
    return Verdict(answer, f"{24 * m:,} bits become {size_in_bits(m, K):,}: {number(ratio, 3)} times fewer.")


def judge_doubling(trial: Trial[Chosen]) -> Verdict:
    t = frame_of(trial)
    before, after = np.sqrt(trial.result.J[[max(t - 1, 0), t]])
    fall = 1 - after / before if before else 0.0
    answer = "It halves, or nearly" if fall > 0.35 else "It falls by 10% to 35%" if fall > 0.1 else "It hardly moves"
    return Verdict(answer, f"√J goes from {number(before, 3)} to {number(after, 3)}, a fall of {percent(fall)}.")


def judge_even(trial: Trial[Chosen]) -> Verdict:
    photo, t = trial.result.photo, frame_of(trial)
    even, learnt = photo.ways["even"][t].cost, np.array([each.cost for each in photo.ways["kmeans"]])
    needed = photo.K[int(np.argmax(learnt <= max(even, learnt.min())))]
    return Verdict(
        "A quarter as many, or fewer" if 4 * needed <= photo.K[t] else "Half as many, or more",
        f"With K = {photo.K[t]}, the even palette's √J is {number(even**0.5, 3)}. K-means does as well with "
        f"K = {needed}, and at K = {photo.K[t]} it reaches {number(learnt[t] ** 0.5, 3)}.",
    )


LESSON = SlowLesson(
    title="Image compression",
    question="How few colours does a photo need?",
    intro="Every pixel is an example with three features: red, green and blue. K-means finds K colours to stand for "
    "them all. Drag K, or bring your own photo in the Data tab.",
    source=Photos(),
    controls=[
        Sweep("k", "Colours, K", 8, range(1, 65)),
        Choice("palette", "The palette", "kmeans", PALETTES),
        Choice("chart", "The chart", "size", {"size": "Error and size", "colours": "Colour space"}),
        Again("seed", "Start again at random", 0, when=lambda s: s["palette"] == "kmeans"),
    ],
    prepare=prepare,
    quick=lambda s: s["data"] != UPLOAD,
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="A pixel can be any of 16 million colours. Keep only 16. How much smaller does the photo get?",
            answers=["About 6 times", "Thousands of times", "Something else"],
            settings={"k": 16},
            judge=judge_size,
            expected="About 6 times",
            why="Every pixel must still say which colour it is. That takes 4 bits instead of 24, as 2⁴ = 16.",
            flipped_by={"k": 1},
        ),
        Experiment(
            question="Double the palette, from 16 colours to 32. What happens to the typical error?",
            answers=["It halves, or nearly", "It falls by 10% to 35%", "It hardly moves"],
            settings={"k": 32},
            judge=judge_doubling,
            expected="It falls by 10% to 35%",
            why="Colours spread in three directions, and doubling K can halve the clusters along only one. Each "
            "doubling costs a bit for every pixel and buys less than the last, so the use decides where to stop.",
            flipped_by={"k": 1},
        ),
        Experiment(
            question="Space 64 colours evenly, without a look at the photo. How many does k-means need to do as well?",
            answers=["Half as many, or more", "A quarter as many, or fewer"],
            settings={"k": 64, "palette": "even"},
            judge=judge_even,
            expected="A quarter as many, or fewer",
            why="A photo uses a small part of all the colours that there are, and the centroids go where its pixels "
            "are. The colour space chart shows this.",
            flipped_by={"k": 1},
        ),
    ],
    maths=maths,
    slip="K-means clusters the colours, and knows nothing of where a pixel is. There is no true K to find here: judge "
    "it by whether the picture is good enough for its use.",
    code=lambda t: [
        colour_histogram,
        *([learnt_palettes, spread_examples, assign, move] if t["palette"] == "kmeans" else [even_palette]),
        redrawn,
        size_in_bits,
    ],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
