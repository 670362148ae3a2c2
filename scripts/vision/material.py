"""What the image pipeline's training scenes are made of: fonts, photos, clutter and words."""

import re
import string
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from dashboard.intake.signs import Random, backdrop, random_scene
from mlalgos.vision.truth import KnownScene

FONT_FOLDER = Path("/usr/share/fonts")
SIZE = (512, 384)
# Debian package: (its files, how often a sign uses it). Signs are mostly in plain, heavy letters.
TRAINING_FONTS = {
    "fonts-adf-gillius": ("GilliusADF*", 4),
    "fonts-adf-universalis": ("UniversalisADF*", 2),
    "fonts-allerta": ("allerta_medium*", 1),
    "fonts-cantarell": ("Cantarell-*", 1),
    "fonts-clear-sans": ("ClearSans-*", 2),
    "fonts-comic-neue": ("ComicNeue-*", 1),
    "fonts-courier-prime": ("Courier Prime*", 1),
    "fonts-crosextra-carlito": ("Carlito-*", 2),
    "fonts-dejavu": ("DejaVuS*", 4),
    "fonts-dosis": ("Dosis-*", 1),
    "fonts-ebgaramond": ("EBGaramond??-Regular*", 1),
    "fonts-inter": ("Inter-*", 3),
    "fonts-league-spartan": ("LeagueSpartan-*", 3),
    "fonts-liberation": ("Liberation*", 6),
    "fonts-linuxlibertine": ("Lin*_R*", 2),
    "fonts-manrope": ("Manrope-*", 1),
    "fonts-open-sans": ("OpenSans-*", 4),
    "fonts-opendin": ("OSP-DIN*", 1),
    "fonts-paratype": ("PT[CFNSZ]*", 3),
    "fonts-play": ("Play-*", 1),
    "fonts-quicksand": ("Quicksand-*", 1),
    "fonts-roadgeek": ("RG2014*", 4),
    "fonts-roboto-slab": ("RobotoSlab-*", 2),
    "fonts-roboto-unhinted": ("Roboto[-C]*", 4),
    "fonts-routed-gothic": ("routed-gothic*", 1),
    "fonts-sil-andika": ("Andika-*", 1),
    "fonts-sil-charis": ("CharisSIL-*", 1),
    "fonts-tuffy": ("Tuffy*", 1),
    "fonts-urw-base35": ("[NUCP][iR0][mW5][bGB92]*.otf", 10),
    "fonts-vollkorn": ("Vollkorn-*", 1),
    "fonts-yanone-kaffeesatz": ("YanoneKaffeesatz-*", 1),
}
# Never trained on, like the photos in sample_data. The first two are the ones in sample_data/fonts.
HELD_OUT_FONTS = {
    "fonts-cabin": ("Cabin-*", 1),
    "fonts-crosextra-caladea": ("Caladea-*", 1),
    "fonts-b612": ("B612-*", 1),
    "fonts-karla": ("Karla-*.otf", 1),
    "fonts-oxygen": ("Oxygen-Sans*", 1),
    "fonts-sora": ("Sora-*", 1),
}
PHOTOS = {
    "scikit-image": [
        f"skimage/data/{name}.png"
        for name in ("brick", "camera", "coins", "grass", "gravel", "ihc", "motorcycle_left", "motorcycle_right")
    ],
    "scikit-learn": [f"sklearn/datasets/images/{name}.jpg" for name in ("china", "china", "flower")],
}


def font_files(families: dict[str, tuple[str, int]]) -> list[Path]:
    """The fonts, repeated so that a pick at random favours each family by its weight, and upright styles."""
    chosen = []
    for package, (pattern, weight) in families.items():
        files = sorted(f for f in FONT_FOLDER.rglob(pattern) if f.suffix in (".ttf", ".otf"))
        files = [f for f in files if not re.search("Thin|Hairline|ExtraLight", f.name)]
        if not files:
            raise SystemExit(f"A font is missing. Run: apt-get install {' '.join(families)} (first missed: {package})")
        files += 2 * [f for f in files if not re.search("(?i)ita|oblique|light|mono", f.name)]
        chosen += [files[k] for k in np.linspace(0, len(files) - 1, 40 * weight).round().astype(int)]
    return chosen


@cache
def photos() -> list[Image.Image]:
    paths = [distribution(package).locate_file(file) for package, files in PHOTOS.items() for file in files]
    return [Image.open(str(path)).convert("L") for path in paths]


@cache
def vocabulary() -> list[str]:
    """Words from the SMS Spam Collection (Almeida and Hidalgo, CC BY 4.0). Any change to them changes the weights."""
    return Path(__file__).with_name("words.txt").read_text(encoding="utf-8").split()


def phrase(rng: Random) -> str:
    """A few English words, jumbles of letters, and numbers, with the odd mark of punctuation."""
    case, words = (str.upper, str.upper, str.capitalize, str.capitalize, str.lower)[rng.integers(5)], []
    for _ in range(rng.choice([1, 2, 2, 3])):
        kind = rng.random()
        letters = string.digits if kind < 0.17 else string.ascii_lowercase
        word = "".join(letters[k] for k in rng.integers(len(letters), size=rng.integers(1, 6)))
        word = case(vocabulary()[rng.integers(len(vocabulary()))] if kind > 0.5 else word)
        words.append(word + (str(rng.choice([*".,:-!/)", "'s", " -", " &"])) if rng.random() < 0.1 else ""))
    return " ".join(words)


def clutter(picture: Image.Image, rng: Random) -> None:
    """Things in streets that look a little like text: railings, rows of windows, bricks, wheels, wires and arrows."""
    for _ in range(rng.integers(0, 7)):
        wide, tall = (int(n) for n in rng.integers(60, 300, 2))
        mask, kind = Image.new("L", (wide, tall)), rng.integers(5)
        pen, thickness = ImageDraw.Draw(mask), int(rng.integers(1, 6))
        across, down = rng.uniform(7, 45), rng.uniform(12, 70)
        w, t, stagger = across * rng.uniform(0.15, 0.9), down * rng.uniform(0.4, 1.05), rng.choice([0, 0, 0.5])
        fill, jitter = 255 if rng.random() < 0.5 else None, rng.choice([0, 0.1, 0.5])
        for i, j in np.ndindex(int(tall / down) + 1, int(wide / across) + 1) if kind < 3 else ():
            x, y = (j + stagger * (i % 2) + jitter * rng.random()) * across, i * down
            shape = (x, y + t * jitter * rng.random(), x + w * (1 - jitter * rng.random()), y + t)
            (pen.ellipse if kind == 2 and w > 8 else pen.rectangle)(shape, fill, int(rng.integers(170, 256)), thickness)
        for _ in range(rng.integers(2, 14) if kind >= 3 else 0):
            points = [(x, y) for x, y in rng.uniform(0, (wide, tall), (rng.integers(2, 5), 2))]
            if kind == 3:
                pen.line(points, 255, thickness)
            else:
                pen.regular_polygon(
                    (*points[0], rng.uniform(6, 40)), int(rng.choice([3, 4, 24])), 0, fill, 255, thickness
                )
        mask = mask.rotate(rng.normal(0, 7), Image.Resampling.BILINEAR, expand=True)
        corner = (int(rng.integers(-60, picture.width - 40)), int(rng.integers(-60, picture.height - 40)))
        if rng.random() < 0.5:
            picture.paste(int(rng.integers(256)), corner, Image.new("L", mask.size, int(rng.integers(150, 256))))
        picture.paste(int(rng.integers(256)), corner, mask)


def training_scenes(count: int, rng: Random) -> list[KnownScene]:
    fonts, scenes = font_files(TRAINING_FONTS), []
    for _ in range(count):
        photo = photos()[rng.integers(len(photos()))]
        photo = photo.transpose(Image.Transpose(int(rng.integers(7)))) if rng.random() < 0.5 else photo
        picture = backdrop(photo, SIZE, rng)
        picture = picture.point(list(range(255, -1, -1))) if rng.random() < 0.3 else picture
        clutter(picture, rng)
        scenes.append(random_scene(picture, fonts, phrase, 7, (10, 42), rng))
    return scenes
