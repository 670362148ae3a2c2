"""New examples from old ones, by changes that leave the label true. Values run from 0 to 1, and sounds from −1 to 1.

Images come as (m, height, width), and a photo as (height, width, 3).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Vector, require_number

type Distortion = Callable[[Matrix, np.random.Generator, float], Matrix]  # the last is its strength


def resample(images: Matrix, y: Matrix, x: Matrix) -> Matrix:
    """Each image's value at the places (y, x), blended from the four nearest pixels. Beyond the edge it is 0."""
    m, height, width = images.shape
    padded = np.pad(images, [(0, 0), (1, 2), (1, 2)]).ravel()
    y, x = np.clip(y + 1, 0, height + 1).astype(images.dtype), np.clip(x + 1, 0, width + 1).astype(images.dtype)
    top, left, row = np.floor(y), np.floor(x), width + 3
    corner = (np.arange(m)[:, None, None] * (height + 3) + top.astype(int)) * row + left.astype(int)
    down, across = y - top, x - left
    upper = (1 - across) * padded[corner] + across * padded[corner + 1]
    lower = (1 - across) * padded[corner + row] + across * padded[corner + row + 1]
    return (1 - down) * upper + down * lower


def moved(images: Matrix, angle: Matrix | float = 0, zoom: Matrix | float = 1, dy: Any = 0, dx: Any = 0) -> Matrix:
    """Turned anticlockwise and enlarged about the middle, with each pixel then fetched from (dy, dx) further on."""
    _, height, width = images.shape
    y, x = np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2
    cos, sin = np.cos(angle) / zoom, np.sin(angle) / zoom
    return resample(images, cos * y + sin * x + (height - 1) / 2 + dy, cos * x - sin * y + (width - 1) / 2 + dx)


def chance(images: Matrix, rng: np.random.Generator, most: float) -> Matrix:
    """A number between −most and most for each image."""
    return rng.uniform(-most, most, (len(images), 1, 1))


def bends(images: Matrix, rng: np.random.Generator, size: float) -> Matrix:
    """A smooth random shift for every pixel: chosen on a 4 × 4 grid, and blended in between."""
    m, height, width = images.shape
    down, across = (np.maximum(1 - np.abs(np.linspace(0, 3, n)[:, None] - np.arange(4)), 0) for n in (height, width))
    return down @ rng.normal(0, size * height, (m, 4, 4)) @ across.T


def rotate(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """By up to 15° either way."""
    return moved(images, angle=chance(images, rng, np.radians(15 * strength)))


def crop(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """Framed a little tighter or looser, and up to 5% off centre."""
    dy, dx = (chance(images, rng, 0.05 * strength * side) for side in images.shape[1:])
    return moved(images, zoom=np.exp(chance(images, rng, 0.15 * strength)), dy=dy, dx=dx)


def warp(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """As if drawn on rubber, and pulled about."""
    return moved(images, dy=bends(images, rng, 0.05 * strength), dx=bends(images, rng, 0.05 * strength))


def handwrite(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """Rotated, cropped and warped, in one move so that it blurs only once: the ways in which writers differ."""
    angle, zoom = chance(images, rng, np.radians(15 * strength)), np.exp(chance(images, rng, 0.15 * strength))
    return moved(images, angle, zoom, bends(images, rng, 0.05 * strength), bends(images, rng, 0.05 * strength))


def contrast(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """x := μ + c (x − μ), where μ is the image's mean and c is between 2/3 and 3/2."""
    mu = images.mean(axis=(1, 2), keepdims=True)
    return np.clip(mu + 1.5 ** chance(images, rng, strength) * (images - mu), 0, 1).astype(images.dtype)


def pixel_noise(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """x := x + ε, with a fresh Gaussian ε of σ = 0.15 for every pixel."""
    return np.clip(images + 0.15 * strength * rng.standard_normal(images.shape, np.float32), 0, 1)


def mirror(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """Left for right. A cat is still a cat, but a 2 is no longer a 2."""
    return images[:, :, ::-1]


def unchanged(images: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """Plain copies, which make a set as large as any other but add nothing to it."""
    return images


def augment(
    images: Matrix, y: NDArray[Any], distortion: Distortion, copies: int, strength: float = 1, seed: int = 0
) -> tuple[Matrix, NDArray[Any]]:
    """The images and then so many distorted copies of them all, with labels. Hold the test set out first."""
    require_number("copies", copies, least=0, whole=True)
    require_number("strength", strength, least=0)
    if images.ndim != 3 or images.dtype.kind != "f" or not images.size or not 0 <= images.min() <= images.max() <= 1:
        raise InputError("images must be (m, height, width), in floats from 0 to 1. Divide bytes by 255.")
    if len(y) != len(images):
        raise InputError(f"There are {len(images)} images but {len(y)} labels.")
    rng = np.random.default_rng(seed)
    return np.concatenate([images, *(distortion(images, rng, strength) for _ in range(copies))]), np.tile(y, copies + 1)


def thumbnail(pixels: NDArray[np.uint8], longest: int) -> Matrix:
    """A photo in bytes as a small one from 0 to 1, each pixel the mean of a square of the old ones."""
    step = -(-max(pixels.shape[:2]) // longest)
    rows, columns = (np.arange(0, side, step) for side in pixels.shape[:2])
    total = np.add.reduceat(np.add.reduceat(pixels, rows, 0, np.float32), columns, 1)
    area = np.outer(np.diff(rows, append=pixels.shape[0]), np.diff(columns, append=pixels.shape[1]))
    return (total / (255 * area[:, :, None])).astype(np.float32)


def crop_photo(photo: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """A part of it, enlarged up to 1.6 times to fill the frame."""
    zoom = 1.6 ** (strength * rng.uniform(0.3, 1))
    dy, dx = rng.uniform(-0.5, 0.5, 2) * (np.array(photo.shape[:2]) - 1) * (1 - 1 / zoom)
    return moved(photo.transpose(2, 0, 1), zoom=zoom, dy=dy, dx=dx).transpose(1, 2, 0)


def rotate_photo(photo: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """By up to 15° either way, and enlarged just enough to leave no empty corner."""
    angle, sides = np.radians(15 * strength) * rng.uniform(-1, 1), photo.shape[:2]
    zoom = abs(np.cos(angle)) + abs(np.sin(angle)) * max(sides) / min(sides)
    return moved(photo.transpose(2, 0, 1), angle, zoom).transpose(1, 2, 0)


def contrast_photo(photo: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """The same change of contrast for red, green and blue."""
    return contrast(photo.reshape(1, len(photo), -1), rng, strength).reshape(photo.shape)


def colour_photo(photo: Matrix, rng: np.random.Generator, strength: float = 1) -> Matrix:
    """Red, green and blue each made up to 1.3 times brighter or dimmer, as under another lamp."""
    return np.clip(photo * 1.3 ** (strength * rng.uniform(-1, 1, 3)), 0, 1)


def power(sound: Vector) -> float:
    """The mean of the squared samples."""
    return float(np.mean(np.square(sound, dtype=float)))


def background_gain(sound: Vector, background: Vector, decibels: float) -> float:
    """The g that puts the sound so many decibels above g × background: 10 log₁₀ (P / g²P′) = decibels."""
    if not (power(sound) and power(background)):
        raise InputError("Neither the sound nor its background may be silent.")
    return float(np.sqrt(power(sound) / power(background) / 10 ** (decibels / 10)))


def with_background(sound: Vector, background: Vector, decibels: float) -> Vector:
    """x := x + g b. The background b is repeated or cut to fit."""
    fitted = np.resize(background, len(sound))
    return sound + background_gain(sound, fitted, decibels) * fitted
