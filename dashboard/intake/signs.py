"""Painting signs into photos. The scenes train the image pipeline, and measure it where the truth must be known."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageStat

from dashboard.intake.lettering import BASELINE, CAPITAL, ROWS, set_line
from mlalgos.arrays import Matrix
from mlalgos.vision.images import LUMA, Box
from mlalgos.vision.lines import Line
from mlalgos.vision.truth import KnownScene, TrueLine

type Colour = tuple[int, ...]
Random = np.random.Generator


@dataclass(frozen=True)
class Style:
    """How a sign looks. Lengths other than `height` are in heights of a capital."""

    font: Path
    height: float  # of a capital, in pixels
    ink: Colour = (255, 255, 255)
    plate: Colour = (20, 70, 140)
    opacity: float = 1.0  # of the plate
    margin: tuple[float, float] = (0.7, 0.55)
    border: float = 0.0
    tracking: float = 0.03
    space: float = 0.42
    leading: float = 1.55
    stretch: float = 1.0
    slant: float = 0.0
    turn: float = 0.0  # degrees
    recede: float = 0.0  # how much smaller the right end is than the middle
    shadow: tuple[float, float] = (0.0, 0.0)
    outline: bool = False


@dataclass(frozen=True)
class Sign:
    """Masks of the plate and the ink as they will lie in the picture, and the truth measured from their corner."""

    style: Style
    plate: Image.Image
    ink: Image.Image
    lines: list[TrueLine]


def brightness(colour: Sequence[float]) -> float:
    return float(np.dot(colour, LUMA)) if len(colour) == 3 else colour[0]


def projected(matrix: Matrix, x: Matrix, y: Matrix) -> Matrix:
    points = matrix @ np.array(np.broadcast_arrays(x, y, 1.0))
    return points[:2] / points[2]


def make_sign(texts: Sequence[str], style: Style) -> Sign:
    """Set the lines on a plate, and turn it. Each line needs a letter or a digit."""
    rows = [set_line(style.font, text, style.tracking, style.space) for text in texts]
    side, above = (margin * CAPITAL for margin in style.margin)
    width = round(max(ink.shape[1] for ink, _ in rows) + 2 * side)
    height = round((1 + (len(rows) - 1) * style.leading) * CAPITAL + 2 * above)
    flat, places = Image.new("L", (width, height)), []
    for k, (ink, _) in enumerate(rows):
        left, base = (width - ink.shape[1]) // 2, round(above + (1 + k * style.leading) * CAPITAL)
        flat.paste(255, (left, base - BASELINE, left + ink.shape[1], base - BASELINE + ROWS), Image.fromarray(ink))
        places.append((left, base - CAPITAL / 2))
    if style.border:
        frame, thickness = (2, 2, width - 3, height - 3), round(style.border * CAPITAL)
        ImageDraw.Draw(flat).rounded_rectangle(frame, CAPITAL // 4, outline=255, width=thickness)

    matrix = pose(style, width, height)
    corners = projected(matrix, np.array([0.0, width, width, 0]), np.array([0.0, 0, height, height]))
    matrix[:2] -= np.outer(corners.min(axis=1) - 2, matrix[2])
    wide, tall = (int(extent) + 5 for extent in np.ptp(corners, axis=1))
    small = flat.resize([max(round(n * style.height / CAPITAL * 1.3), 1) for n in flat.size], Image.Resampling.BILINEAR)
    back = np.diag([small.width / width, small.height / height, 1]) @ np.linalg.inv(matrix)
    plate, lettering = (
        mask.transform((wide, tall), Image.Transform.PERSPECTIVE, list(back.ravel()[:8] / back[2, 2]), resampling)
        for mask, resampling in [
            (Image.new("L", small.size, 255), Image.Resampling.NEAREST),
            (small, Image.Resampling.BILINEAR),
        ]
    )
    lines = [
        true_line(text, spans + left, middle, matrix)
        for text, (_, spans), (left, middle) in zip(texts, rows, places, strict=True)
    ]
    return Sign(style, plate.filter(ImageFilter.BoxBlur(0.5)), lettering, lines)


def pose(style: Style, width: int, height: int) -> Matrix:
    """The perspective map from the flat sign to the picture."""
    scale, angle = style.height / CAPITAL, np.radians(style.turn)
    centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    leaning = np.array([[style.stretch, -style.slant, 0], [0, 1, 0], [2 * style.recede / width, 0, 1]])
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ leaning @ centred


def true_line(text: str, spans: Matrix, middle: float, matrix: Matrix) -> TrueLine:
    kept = [k for k, character in enumerate(text) if character.isalnum()]
    starts_word = np.array([k == kept[0] or not (text[k - 1].isalnum() or text[k - 1] == "'") for k in kept])
    ends = np.array([spans[kept[0], 0], spans[kept[-1], 1]])
    (x, y), top, base = (projected(matrix, ends, np.array(middle + v * CAPITAL)) for v in (0, -0.5, 0.5))
    lean, rise = top[0] - base[0], base[1] - top[1]
    line = Line((x[0], x[1]), (y[0], y[1]), (rise[0], rise[1]), float(lean.sum() / rise.sum()))
    along = projected(matrix, spans[kept].ravel(), np.array(middle))[0].reshape(-1, 2)
    return TrueLine(text, line, "".join(text[k] for k in kept), along, starts_word)


def paint(picture: Image.Image, sign: Sign, x: int, y: int) -> list[TrueLine]:
    """Put the sign's corner at (x, y) in a grey or RGB picture, and say where its lines now are."""
    style = sign.style

    def coat(colour: Colour, mask: Image.Image, dx: float = 0, dy: float = 0) -> None:
        picture.paste(
            colour if picture.mode == "RGB" else round(brightness(colour)), (x + round(dx), y + round(dy)), mask
        )

    coat(style.plate, sign.plate.point([round(level * style.opacity) for level in range(256)]))
    light = brightness(style.ink) > brightness(style.plate)
    if any(style.shadow):
        for share in (0.5, 1):
            shade = tuple(level // 2 for level in style.plate)
            coat(shade, sign.ink, *(share * style.height * offset for offset in style.shadow))
    if style.outline:
        for dx, dy in style.height / 20 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]):
            coat((10, 10, 10) if light else (245, 245, 245), sign.ink, dx, dy)
    coat(style.ink, sign.ink)

    def moved(line: Line) -> Line:
        return replace(line, x=(line.x[0] + x, line.x[1] + x), y=(line.y[0] + y, line.y[1] + y), light=light)

    return [replace(true, line=moved(true.line), spans=true.spans + x) for true in sign.lines]


def random_colour(level: float, rng: Random) -> Colour:
    """Any hue of about this brightness."""
    tint = rng.normal(0, 45, 3)
    return tuple(int(value) for value in np.clip(level + tint - brightness(list(tint)), 0, 255))


def contrasting(level: float, rng: Random) -> Colour:
    change = rng.uniform(45, 220)
    return random_colour(level + change if rng.random() > (level - 60) / 135 else level - change, rng)


def random_style(font: Path, height: float, rng: Random) -> Style:
    def sometimes(chance: float, low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < chance else 0.0

    level, border = rng.uniform(10, 245), sometimes(0.35, 0.04, 0.14)
    return Style(
        font,
        height,
        ink=contrasting(level, rng),
        plate=random_colour(level, rng),
        opacity=1 - sometimes(0.4, 0.05, 0.35),
        margin=(rng.uniform(0.25, 1.6) + border, rng.uniform(0.3, 0.9) + border),
        border=border,
        tracking=rng.uniform(-0.06, 0.1) + sometimes(0.18, 0, 0.55),
        space=rng.uniform(0.28, 0.6),
        leading=rng.uniform(1.15, 1.9),
        stretch=float(np.exp(rng.normal(-0.04, 0.17))),
        slant=rng.normal(0, 0.03) + sometimes(0.25, -0.2, 0.3),
        turn=rng.normal(0, 2) + sometimes(0.3, -14, 14),
        recede=sometimes(0.4, -0.16, 0.16),
        shadow=(rng.uniform(-0.1, 0.1), rng.uniform(-0.04, 0.12)) if rng.random() < 0.18 else (0, 0),
        outline=rng.random() < 0.07,
    )


def backdrop(photo: Image.Image, size: tuple[int, int], rng: Random) -> Image.Image:
    """Some part of a photo, at the given size."""
    zoom = min(photo.width / size[0], photo.height / size[1]) * rng.uniform(0.45, 1)
    left, top = rng.uniform(0, photo.width - zoom * size[0]), rng.uniform(0, photo.height - zoom * size[1])
    part = photo.resize(size, Image.Resampling.BILINEAR, (left, top, left + zoom * size[0], top + zoom * size[1]))
    return part.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if rng.random() < 0.5 else part


def photographed(picture: Image.Image, rng: Random) -> Image.Image:
    """What a camera adds: uneven light, blur, grain and JPEG's blocks."""
    light = Image.fromarray(rng.uniform(0.6, 1.1, (5, 6)).astype(np.float32)).resize(
        picture.size, Image.Resampling.BILINEAR
    )
    pixels = np.atleast_3d(np.asarray(picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.1, 1.0)))))
    grain = (rng.random(pixels.shape, np.float32) - 0.5) * rng.uniform(0, 16)
    exposed = np.clip(pixels * np.atleast_3d(np.asarray(light)) + grain, 0, 255).astype(np.uint8)
    Image.fromarray(exposed.squeeze()).save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(40, 95)))
    return Image.open(file)


def random_scene(
    picture: Image.Image,
    fonts: Sequence[Path],
    phrase: Callable[[Random], str],
    signs: int,
    heights: tuple[float, float],
    rng: Random,
) -> KnownScene:
    """Paint up to so many signs, of one to three lines each, wherever the picture has room."""
    lines: list[TrueLine] = []
    taken: list[Box] = []
    low, high = np.log(heights)
    for height in np.sort(np.exp(rng.uniform(low, high, signs)))[::-1]:
        style = random_style(fonts[int(rng.integers(len(fonts)))], height, rng)
        texts = [phrase(rng) for _ in range(rng.integers(1, 4))]
        if not all(text.isupper() for text in texts):
            style = replace(style, leading=max(style.leading, 1.35))
        across = max(map(len, texts)) * (0.85 + style.tracking) * style.stretch + 2 * style.margin[0]
        sign = make_sign(texts, replace(style, height=max(min(height, 0.9 * picture.width / across), heights[0])))
        room = np.subtract(picture.size, sign.ink.size)
        for x, y in rng.integers(0, room + 1, (25, 2)).tolist() if room.min() >= 0 else ():
            box = Box(x, y, x + sign.ink.width, y + sign.ink.height)
            if not any(box.overlap(other) for other in taken):
                lines += paint(picture, blended(sign, picture.crop(box), rng), x, y)
                taken.append(box)
                break
    return KnownScene(np.asarray(photographed(picture, rng)), lines)


def blended(sign: Sign, behind: Image.Image, rng: Random) -> Sign:
    """A plate that lets the photo through takes on its colour, as a painted wall would."""
    if sign.style.opacity == 1:
        return sign
    wall = ImageStat.Stat(behind.convert("RGB")).mean
    style = replace(sign.style, plate=tuple(map(round, wall)), ink=contrasting(brightness(wall), rng))
    return replace(sign, style=style)
