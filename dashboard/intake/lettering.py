"""Setting lines of text letter by letter, so that the place of every character is known."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

CAPITAL, BASELINE, ROWS = 48, 64, 84  # letters are drawn once at this size, in pixels, and scaled later


@dataclass(frozen=True)
class Glyph:
    ink: NDArray[np.uint8]  # ROWS tall, and no wider than the letter
    before: float  # the blank that the font leaves on each side
    after: float
    left: NDArray[np.float32]  # in each row, the blank between the letter's box and its ink
    right: NDArray[np.float32]


def drawn(font: ImageFont.FreeTypeFont, character: str, lean: float) -> NDArray[np.uint8]:
    sheet = Image.new("L", (3 * CAPITAL, ROWS))
    ImageDraw.Draw(sheet).text((CAPITAL // 2, BASELINE), character, 255, font, anchor="ls")
    if lean:
        shear = (1, -lean, lean * (BASELINE - CAPITAL / 2), 0, 1, 0)
        sheet = sheet.transform(sheet.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    return np.asarray(sheet)


@lru_cache(maxsize=512)
def typeface(path: Path) -> tuple[ImageFont.FreeTypeFont, float]:
    """The font at the size that makes its capitals CAPITAL tall, and how far it leans."""
    trial = ImageFont.truetype(path, 200, layout_engine=ImageFont.Layout.BASIC)
    font = trial.font_variant(size=200 * CAPITAL / -trial.getbbox("H", anchor="ls")[1])
    stem = drawn(font, "I", 0)[[BASELINE - 36, BASELINE - 12]]
    upper, lower = stem @ np.arange(stem.shape[1]) / stem.sum(axis=1)
    return font, round(float(upper - lower) / 24, 1)


@lru_cache(maxsize=32_768)
def glyph(path: Path, character: str) -> Glyph:
    """One character, stood upright if the font is italic."""
    font, lean = typeface(path)
    sheet = drawn(font, character, lean)
    inked = np.flatnonzero(sheet.max(axis=0) > 60)
    first, last = (inked[0], inked[-1] + 1) if len(inked) else (CAPITAL // 2, CAPITAL // 2 + 1)
    ink = sheet[:, first:last].copy()
    solid = ink > 60
    left, right = (
        np.where(s.any(axis=1), s.argmax(axis=1), CAPITAL).astype(np.float32) for s in (solid, solid[:, ::-1])
    )
    return Glyph(ink, int(first) - CAPITAL // 2, font.getlength(character) + CAPITAL // 2 - last, left, right)


def set_line(path: Path, text: str, tracking: float, space: float) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """The ink of a line, and each character's left and right. `tracking` and `space` are in heights of a capital."""
    spans, pen, previous = np.zeros((len(text), 2)), 0.0, None
    for k, character in enumerate(text):
        if character == " ":
            spans[k], pen, previous = pen, pen + (space + max(tracking, -tracking / 2)) * CAPITAL, None
            continue
        letter = glyph(path, character)
        kerning = min(0.4 * float((previous.right + letter.left).min()), 0.12 * CAPITAL) if previous else 0
        left = max(round(pen + letter.before - kerning), spans[k - 1, 0] + 4) if k else 0
        spans[k] = left, left + letter.ink.shape[1]
        pen, previous = spans[k, 1] + letter.after + tracking * CAPITAL, letter
    spans = spans.round()
    ink = np.zeros((ROWS, int(spans.max())), np.uint8)
    for character, (left, right) in zip(text, spans.astype(int), strict=True):
        if character != " ":
            np.maximum(ink[:, left:right], glyph(path, character).ink, out=ink[:, left:right])
    return ink, spans
