"""Pictures with writing in them: typed text painted into a photo, a learner's own photo, or a set of test scenes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from dashboard.intake.photos import PHOTOS, Photo
from dashboard.intake.streets import MOST_LINES, spoilt, typed_scene, unseen_scenes
from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Control, Slider, Words
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.source import UNPACKING, Source, packed
from dashboard.sources.photos import Photos
from mlalgos.vision.truth import KnownScene, TrueLine

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

TEST_SCENES, TEST_SIZE, TEST_HEIGHTS = 8, (320, 240), (13, 26)
BLUR, GRAIN = 1.3, 8  # sharp scenes are read so well that no stage has anything to gain


@dataclass(frozen=True, eq=False)
class Signboard(Photo):
    truth: list[TrueLine]


def signboard(photo: str, text: str, letters: float, turn: float, blur: float) -> Signboard:
    name, credit = PHOTOS[photo]
    scene = typed_scene(photo, text, letters, turn, blur)
    return Signboard(photo, name, scene.image, f"{credit} Any signs are painted in.", scene.lines)


def painted(settings: Settings) -> bool:
    return settings["data"] != UPLOAD


@dataclass(frozen=True)
class Signs(Photos):
    """Loads a `Signboard`, whose truth is known, or the learner's `Photo` just as it is."""

    @property
    def controls(self) -> Sequence[Control]:
        hint = f"Up to {MOST_LINES} lines of A to Z and 0 to 9. To read a real sign, upload a photo under Data."
        return [
            super().controls[0],
            Words("text", "Text on the signs", "Fresh coffee\nOPEN 7 DAYS\nWay in", 60, 3, help=hint, when=painted),
            Slider("letters", "Large capitals (pixels)", 36, [12, 16, 20, 28, 36, 44], when=painted),
            Slider("turn", "Tilt (degrees)", 4, [-40, -25, -12, -4, 0, 4, 12, 25, 40], when=painted),
            Slider("blur", "Blur (pixels)", 0.5, [0.5, 1, 1.5, 2, 2.5, 3, 4], when=painted),
        ]

    def load(self, settings: Settings, upload: Upload | None) -> Any:
        if upload and not painted(settings):
            return upload
        return signboard(*(settings[control.name] for control in self.controls))

    def draw_choices(self, visit: Visit, data: Any) -> None:
        for control in self.controls[1:3]:
            if control.name not in visit.lesson.beside:
                visit.draw_control(control.name, None)


@dataclass(frozen=True)
class Streets:
    table: list[KnownScene]
    summary: str = f"{TEST_SCENES} made-up scenes in unseen fonts and photos, blurred and grainy on purpose."


@cache
def streets() -> Streets:
    rng = np.random.default_rng(0)
    return Streets(
        [spoilt(scene, BLUR, GRAIN, rng) for scene in unseen_scenes(TEST_SCENES, 0, TEST_SIZE, TEST_HEIGHTS)]
    )


class KnownScenes(Source):
    """`run` gets a list of `KnownScene`."""

    imports = (
        f"{UNPACKING}\nfrom mlalgos.vision.lines import Line\nfrom mlalgos.vision.truth import KnownScene, TrueLine"
    )

    @property
    def controls(self) -> Sequence[Control]:
        return []

    def load(self, settings: Settings, upload: object) -> Streets:
        return streets()

    def as_code(self, data: Streets) -> str:
        def spelt(true: TrueLine) -> str:
            arrays = f"np.array({true.spans.tolist()}), np.array({true.starts_word.tolist()})"
            return f"        TrueLine({true.text!r}, {true.line!r}, {true.characters!r}, {arrays}),\n"

        truth = "".join(f"    [\n{''.join(map(spelt, scene.lines))}    ],\n" for scene in data.table)
        images = packed("the scenes", **{f"scene{k}": scene.image for k, scene in enumerate(data.table)})
        return f"list(map(KnownScene, {images}.values(), [\n{truth}]))"

    def draw(self, visit: Visit, data: Streets) -> None:
        plain("Ceiling analysis needs the truth for every stage: where each line is, each cut, and each character.")
        plain("So these signs are painted into photos. To study a system of your own, type its scores under Settings.")
        plain(" ".join(f"{name}: {credit}" for name, credit in PHOTOS.values()), "small")
