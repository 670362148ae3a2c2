"""Lesson 11.3: more examples for nothing, if they vary as real ones do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard import navigation
from dashboard.charts.augmentation import accuracy_panel, copies_panel, gallery_panel, wave_panels
from dashboard.charts.pictures import picture_panel
from dashboard.intake.sounds import RATE
from dashboard.lesson import Choice, Experiment, Formula, Settings, Slider, Trial, Verdict
from dashboard.lesson.controls import Seed
from dashboard.lesson.slow import SlowLesson
from dashboard.sources.media import VIEW, Media
from dashboard.stage import Each, Film, Scene, Tone
from dashboard.text import number, tex
from dashboard.widgets.players import Listen
from mlalgos import augmentation as aug
from mlalgos.arrays import Matrix, Singles, Vector
from mlalgos.handwriting import shrink
from mlalgos.network import NeuralNetwork
from mlalgos.progress import Progress, quietly
from mlalgos.splits import stratified_split

SEEDS, SIZE, SIDE, SHOWN = 5, 500, 14, 4
STRENGTHS = [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0]
CLEAR = 0.02  # a smaller change of accuracy counts as none
DISTORTIONS: dict[str, aug.Distortion] = {
    "all": aug.handwrite,
    "warp": aug.warp,
    "rotate": aug.rotate,
    "crop": aug.crop,
    "contrast": aug.contrast,
    "mirror": aug.mirror,
}
CHANGES = {
    "Crop": aug.crop_photo,
    "Rotate": aug.rotate_photo,
    "Contrast": aug.contrast_photo,
    "Colour": aug.colour_photo,
}


@dataclass(frozen=True)
class Digits:
    images: NDArray[np.uint8] = field(compare=False)
    labels: bytes  # enough to tell one shuffle from another


@dataclass
class Study:
    """Digits: each set's accuracy for each seed, and a few of its examples."""

    accuracy: dict[str, Vector]
    tiles: dict[str, NDArray[np.uint8]]
    tested: int

    def gain(self, key: str) -> float:
        return float(np.mean(self.accuracy[key] - self.accuracy["copies"]))


@dataclass
class Gallery:
    rows: dict[str, list[NDArray[np.uint8]]]


@dataclass
class Mixture:
    speech: Vector
    background: Singles
    decibels: float

    @property
    def mixed(self) -> Vector:
        return aug.with_background(self.speech, self.background, self.decibels)

    @property
    def gain(self) -> float:
        return aug.background_gain(self.speech, np.resize(self.background, len(self.speech)), self.decibels)


Result = Study | Gallery | Mixture


@lru_cache(SEEDS)  # a seed's three sets share one split
def halves(digits: Digits, seed: int) -> tuple[NDArray[np.intp], Matrix, NDArray[np.uint8]]:
    """The rows to learn from, and the test set's X and y. It comes first, so that no test digit is ever copied."""
    y = np.frombuffer(digits.labels, np.uint8)
    rows, test = stratified_split(y, (0.5, 0.5), seed)
    return rows, shrink(digits.images[test] / np.float32(255), SIDE).reshape(len(test), -1), y[test]


@lru_cache(300)  # a new distortion leaves the other two sets as they were
def train(digits: Digits, distort: aug.Distortion, strength: float, m: int, seed: int) -> tuple[float, Any]:
    """One network's test accuracy, and a few of the images that it learnt from."""
    rows, X_test, y_test = halves(digits, seed)
    real, y = digits.images[rows[:m]] / np.float32(255), np.frombuffer(digits.labels, np.uint8)[rows[:m]]
    more, labels = aug.augment(real, y, distort, SIZE // m - 1, strength, seed)
    network = NeuralNetwork(hidden=30, activation="relu", lam=0.5, n_steps=25, dtype="float32", seed=seed)
    network.fit(shrink(more, SIDE).reshape(SIZE, -1), labels)
    shown = more.reshape(-1, m, 28, 28)[:4, :SHOWN].swapaxes(0, 1)
    return network.score(X_test, y_test), (254 * shown).astype(np.uint8)


def prepare(
    data: Mapping[str, NDArray[Any]],
    distortion: str,
    strength: float,
    m: int,
    seed: int,
    report: Progress = quietly,
) -> Study | Mapping[str, Any]:
    """Only the digits are trained on. A photo or a sound is changed in `run`, with no wait."""
    if "speech" in data:
        return data
    if "pixels" in data:
        return {"photo": aug.thumbnail(data["pixels"], 130), "seed": seed}

    digits = Digits(data["images"], data["digits"].astype(np.uint8).tobytes())
    sets = {"copies": aug.unchanged, "noise": aug.pixel_noise, "distorted": DISTORTIONS[distortion]}
    accuracy: dict[str, Vector] = {}
    tiles = {}
    for done, (key, distort) in enumerate(sets.items()):
        runs = []
        for k in range(SEEDS):
            report((done + k / SEEDS) / len(sets), f"Training {SEEDS} networks on set {done + 1} of {len(sets)}")
            runs.append(train(digits, distort, strength * (key != "copies"), m, SEEDS * seed + k))
        accuracy[key], tiles[key] = map(np.array, zip(*runs, strict=True))
    return Study(accuracy, tiles, len(digits.labels) // 2)


def run(prepared: Study | Mapping[str, Any], view: str, amount: float, background: str, decibels: float) -> Result:
    if isinstance(prepared, Study):
        return prepared
    if view == "photo":
        photo, rng = prepared["photo"], np.random.default_rng(prepared["seed"])
        made = {name: [change(photo, rng, amount) for _ in range(4)] for name, change in CHANGES.items()}
        return Gallery({name: [np.round(255 * each).astype(np.uint8) for each in row] for name, row in made.items()})
    speech = prepared["speech"]
    hiss = np.random.default_rng(0).standard_normal(len(speech) // 6, np.float32)
    return Mixture(speech, prepared["voice"] if background == "voice" else hiss, decibels)


def numbers(r: Result) -> dict[str, float]:
    if isinstance(r, Study):
        return {f"accuracy ({key})": float(values.mean()) for key, values in reversed(r.accuracy.items())}
    if isinstance(r, Gallery):
        return {f"{name}: standard deviation of the pixels": float(np.std(row)) for name, row in r.rows.items()}
    return {"g": r.gain, "power of the speech": aug.power(r.speech), "power of the mixture": aug.power(r.mixed)}


def scene(trial: Trial[Result]) -> Scene:
    r = trial.result
    if isinstance(r, Gallery):
        return Scene(
            [
                picture_panel("One real photo", trial.data.table["pixels"], alt=trial.data.summary),
                gallery_panel(r.rows),
            ],
            f"One photo has become {sum(map(len, r.rows.values()))} more, as if framed, held and lit differently. They "
            "are of use only while they look like photos that the model will meet.",
        )
    if isinstance(r, Mixture):
        mixed, names = r.mixed, ["The speech, x", "The background, g b", "A new example, x + g b"]
        return Scene(
            wave_panels(dict(zip(names, [r.speech, mixed - r.speech, mixed], strict=True)), len(mixed) / RATE),
            f"The speech's power is {number(10 ** (r.decibels / 10), 2)} × that of its background. Listen: the words "
            "are the same, so the label is too. Add the kinds of noise that real recordings will have.",
        )
    sentence, tone = outcome(trial, r)
    return Scene(
        [
            copies_panel(r.tiles["distorted"], r.tiles["noise"]),
            accuracy_panel(r.accuracy, SIZE),
        ],
        sentence,
        tone=tone,
        working=Each(
            [
                "\n".join(
                    f"{key.capitalize()}: {round(values[k] * r.tested):,} of {r.tested:,} right"
                    for key, values in r.accuracy.items()
                )
                for k in range(SEEDS)
            ]
        ),
        film=Film("Seed", np.arange(1, SEEDS + 1)),
        note=f"Each set is the same {trial['m']} real digits and {SIZE - trial['m']} made from them. A network of 30 "
        f"hidden units learns it at {SIDE} × {SIDE} pixels. Test digits are never altered.",
    )


def gains(r: Study) -> str:
    distorted, noise = (f"{100 * r.gain(key):+z.1f}".replace("-", "−") for key in ("distorted", "noise"))
    return f"Against plain copies, the distortions change accuracy by {distorted} points and pixel noise by {noise}."


def outcome(trial: Trial[Result], r: Study) -> tuple[str, Tone]:
    wins = int(np.sum(r.accuracy["distorted"] > r.accuracy["noise"]))
    if r.gain("distorted") > CLEAR:
        return f"{gains(r)} Distortions beat noise on {wins} of the {SEEDS} seeds.", "good"
    if r.gain("distorted") < -CLEAR:
        return f"{gains(r)} Nobody writes like that, so these copies mislead the network.", "warn"
    return f"{gains(r)} These copies vary too little, too much, or not as the test digits do.", "plain"


def maths(trial: Trial[Result]) -> list[Formula]:
    r, s = trial.result, trial["amount" if trial["view"] == "photo" else "strength"]
    if isinstance(r, Mixture):
        ratio = rf"\frac{{{tex(aug.power(r.speech))}}}{{{tex(aug.power(r.mixed - r.speech))}}}"
        level = rf"x' = x + {tex(r.gain)} \, b, \qquad 10 \log_{{10}} {ratio} = {tex(r.decibels)} \text{{ dB}}"
        return [Formula("Mixing", level, "b is the background. The fraction is the mean square of x over that of g b.")]
    moving = Formula(
        "Rotating and cropping",
        r"x'(p) = x\left(\tfrac{1}{z} R_\phi \, p + d(p)\right)",
        f"Each new pixel, at p from the middle, is fetched from the old image. R turns by φ, up to {number(15 * s)}° "
        "either way, and z enlarges. d shifts: evenly for a crop, and by a smooth random amount for a warp.",
    )
    contrast = Formula(
        "Contrast and colour",
        rf"x' = \mu + c \, (x - \mu), \qquad {tex(1.5**-s, 2)} \le c \le {tex(1.5**s, 2)}",
        f"μ is the image's mean. For colour, red, green and blue are each multiplied by {number(1.3**-s, 2)} to "
        f"{number(1.3**s, 2)}. Pixels run from 0 to 1, and are clipped to that.",
    )
    if isinstance(r, Gallery):
        return [moving, contrast]
    each = " + ".join(f"({tex(100 * gain)})" for gain in r.accuracy["distorted"] - r.accuracy["copies"])
    noise = rf"x'_j = x_j + \varepsilon_j, \qquad \varepsilon_j \sim N(0, {tex(0.15 * s)}^2)"
    return [
        Formula(
            "The gain, in points of accuracy",
            rf"\frac{{{each}}}{{{SEEDS}}} = {tex(100 * r.gain('distorted'))}",
            "Each term is one seed's distorted set less its plain copies. A seed picks the real digits, the test "
            "digits, the distortions and the first weights.",
        ),
        moving,
        contrast,
        Formula(
            "Pixel noise",
            noise,
            "Every pixel j gets its own ε, and is then clipped. No writer differs from another in that way.",
        ),
    ]


def table(trial: Trial[Result]) -> pd.DataFrame:
    if isinstance(r := trial.result, Study):
        return pd.DataFrame({"seed": np.arange(1, SEEDS + 1), **r.accuracy})
    return pd.DataFrame(numbers(r).items(), columns=["quantity", "value"])


def code(trial: Trial[Result]) -> list[Callable[..., Any]]:
    if trial["view"] == "sound":
        return [aug.with_background, aug.background_gain, aug.power]
    if trial["view"] == "photo":
        return [*CHANGES.values(), aug.contrast, aug.moved]
    kind = trial["distortion"]
    moving: list[Callable[..., Any]] = [] if kind in ("contrast", "mirror") else [aug.moved, aug.resample]
    return [aug.augment, DISTORTIONS[kind], *[aug.bends] * (kind in ("all", "warp")), *moving, aug.pixel_noise]


def judge_noise(trial: Trial[Any]) -> Verdict:
    lead = trial.result.gain("distorted") - trial.result.gain("noise")
    answer = "The distortions" if lead > CLEAR else "The noise" if lead < -CLEAR else "They help alike"
    return Verdict(answer, gains(trial.result))


def judge_gain(trial: Trial[Any]) -> Verdict:
    gain = trial.result.gain("distorted")
    return Verdict("It rises" if gain > CLEAR else "It falls" if gain < -CLEAR else "It stays", gains(trial.result))


def viewing(*views: str) -> Callable[[Settings], bool]:
    return lambda settings: settings["view"] in views


KINDS = {"all": "Warp, rotate and crop", **{key: key.capitalize() for key in list(DISTORTIONS)[1:]}}

LESSON = SlowLesson(
    title="Data augmentation",
    question="Can a few examples be turned into many?",
    intro="A warped 3 is still a 3, so every labelled example can make more. That helps if the copies vary as real "
    "examples do. Random noise makes just as many, and teaches little.",
    source=Media(),
    controls=[
        VIEW,
        Choice("distortion", "Distortion", "all", KINDS, when=viewing("digits")),
        Slider("strength", "Strength", 1.0, STRENGTHS, when=viewing("digits")),
        Slider("amount", "Strength", 1.0, STRENGTHS[1:], when=viewing("photo")),
        Slider("m", "Real digits, m", 50, [10, 20, 50, 100], when=viewing("digits")),
        Seed("seed", "Seed", 0),
        Choice("background", "Background", "voice", {"voice": "Another voice", "hiss": "Hiss"}, when=viewing("sound")),
        Slider("decibels", "Speech above background (dB)", 10, range(-10, 31, 5), when=viewing("sound")),
        Listen(
            "listen",
            "Listen",
            None,
            lambda trial: {"The speech": trial.result.speech, "With the background": trial.result.mixed},
            when=viewing("sound"),
        ),
    ],
    prepare=prepare,
    button="Train with these settings",
    quick=viewing("photo", "sound"),
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="Turn 50 digits into 500, by distorting them or by adding pixel noise. Which helps more?",
            answers=["The distortions", "They help alike", "The noise"],
            settings={"view": "digits"},
            judge=judge_noise,
            expected="The distortions",
            why="The test digits differ from the training digits in slant, size and shape. They do not differ by "
            "speckles.",
            flipped_by={"distortion": "contrast"},
        ),
        Experiment(
            question="Mirror images are a common way to add photos. What do they do to accuracy on digits?",
            answers=["It rises", "It stays", "It falls"],
            settings={"view": "digits", "distortion": "mirror"},
            judge=judge_gain,
            expected="It falls",
            why="A mirrored cat is a cat, but a mirrored 2 is closer to a 5. A distortion must leave the label true.",
            flipped_by={"distortion": "all"},
        ),
    ],
    maths=maths,
    slip="Split first, and augment only the training set. Otherwise near copies of the test examples are learnt from, "
    "and the test flatters the model.",
    code=code,
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
