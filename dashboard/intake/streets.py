"""Scenes to try the image pipeline on. It was never trained on their photos or their fonts."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from dashboard.intake.datasets import FOLDER
from dashboard.intake.photos import PHOTOS, bundled_photo
from dashboard.intake.signs import Random, Style, backdrop, make_sign, paint, random_scene
from mlalgos.vision.truth import KnownScene

FONTS = {"sans": FOLDER / "fonts" / "Cabin-Bold.otf", "serif": FOLDER / "fonts" / "Caladea-Bold.ttf"}
SIZE = (480, 320)
MOST_LINES = 4
WORDING = (
    "Way out, Fresh bread, Open daily, Platform, Bus stop, Keep left, Library, Museum, Quiet zone, Fire exit, Taxi, "
    "Market, Pharmacy, Tickets, Mind the gap, Cycle lane, Wet paint, Juice bar, Harbour, Welcome, Gate, Room, Bakery, "
    "Closed, Slow down, Town hall, Post office, Give way, Level, Books, Pizza, Visitors, Car wash, King Street"
)


def wording(rng: Random) -> str:
    words = str(rng.choice(WORDING.split(", ")))
    words += f" {rng.integers(1, 200)}" if " " not in words and rng.random() < 0.4 else ""
    return (str.upper, str.upper, str.title, str, str.lower)[rng.integers(5)](words)


def unseen_scenes(
    count: int,
    seed: int,
    size: tuple[int, int],
    heights: tuple[float, float],
    fonts: Sequence[Path] = (*FONTS.values(),),
) -> list[KnownScene]:
    """Up to three signs in each, varied in every way that the training signs were."""
    rng, photos = np.random.default_rng(seed), [Image.fromarray(bundled_photo(key).table) for key in PHOTOS]
    return [
        random_scene(backdrop(photos[k % len(photos)], size, rng), fonts, wording, 3, heights, rng)
        for k in range(count)
    ]


def paintable(text: str) -> list[str]:
    """The first few lines that hold a letter or a digit, without accents or characters that the fonts may lack."""
    plain = unicodedata.normalize("NFKD", text.replace("’", "'")).encode("ascii", "ignore").decode()
    return [" ".join(line.split()) for line in plain.splitlines() if any(map(str.isalnum, line))][:MOST_LINES]


def typed_scene(photo: str, text: str, height: float, turn: float, blur: float) -> KnownScene:
    """The first line on a blue sign, and the rest at half the size on a white one. A sign too long is made smaller."""
    picture, typed = ImageOps.fit(Image.fromarray(bundled_photo(photo).table), SIZE), paintable(text)
    large = Style(FONTS["serif"], height, turn=turn, recede=0.04, border=0.05)
    small = Style(FONTS["sans"], height / 2, (30, 30, 30), (240, 236, 225), turn=-turn / 2, leading=1.8)
    lines = []
    for texts, style, place in [(typed[:1], large, (0.3, 0.1)), (typed[1:], small, (0.8, 0.88))]:
        if texts:
            sign = make_sign(texts, style)
            if (fit := min(SIZE[0] / sign.ink.width, 0.54 * SIZE[1] / sign.ink.height)) < 1:
                sign = make_sign(texts, replace(style, height=style.height * fit * 0.96))
            lines += paint(picture, sign, *(np.subtract(SIZE, sign.ink.size) * place).astype(int).tolist())
    return KnownScene(np.asarray(picture.filter(ImageFilter.GaussianBlur(blur))), lines)


def spoilt(scene: KnownScene, blur: float, grain: float, rng: Random) -> KnownScene:
    """The same scene through a poor camera."""
    soft = np.asarray(Image.fromarray(scene.image).filter(ImageFilter.GaussianBlur(blur)))
    return replace(scene, image=np.clip(soft + rng.normal(0, grain, (*soft.shape[:2], 1)), 0, 255).astype(np.uint8))
