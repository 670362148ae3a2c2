"""Pictures: the bundled ones, and a learner's, made upright, opaque and small enough to work on."""

import hashlib
from dataclasses import dataclass
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from dashboard.intake.datasets import FOLDER
from dashboard.intake.limits import MAX_MEGAPIXELS, MAX_SIDE, check_bytes, room
from dashboard.intake.upload import Upload
from mlalgos import InputError

FORMATS = ["JPEG", "PNG", "WEBP"]
LONGEST_SIDE = 1280
STRIP = 64  # rows of the smaller picture that are made at a time

# For each JPEG file in sample_data/photos/: its name and its credit.
PHOTOS = {
    "coffee": ("A cup of coffee", "A real photo by Rachel Michetti, CC0."),
    "cat": ("A cat", "A real photo by Stéfan van der Walt, CC0."),
    "astronaut": ("An astronaut", "A real photo of Eileen Collins by NASA, in the public domain."),
    "rocket": ("A rocket", "A real photo by SpaceX, in the public domain."),
}


@dataclass(frozen=True, eq=False)
class Photo(Upload):
    table: NDArray[np.uint8]  # rows × columns × (red, green, blue)
    summary: str


@cache
def bundled_photo(key: str) -> Photo:
    name, credit = PHOTOS[key]
    pixels = np.asarray(Image.open(FOLDER / "photos" / f"{key}.jpg"))
    return Photo(key, name, pixels, f"{name}, {pixels.shape[1]} × {pixels.shape[0]} pixels. {credit}")


def read_photo(data: bytes, name: str) -> Photo:
    """Raises InputError, with a message for the learner."""
    check_bytes(data)
    too_large = InputError(f"The picture is larger than the limit of {MAX_MEGAPIXELS} megapixels.")
    try:
        image: Image.Image = Image.open(BytesIO(data), formats=FORMATS)
        longest, megapixels = max(image.size), image.width * image.height / 1e6
        if round(megapixels) > MAX_MEGAPIXELS:  # a camera sold as 50 has a little more
            raise too_large
        if longest > MAX_SIDE:
            raise InputError(f"The picture is {longest:,} pixels long, and the limit is {MAX_SIDE:,}.")
        with room(memory_needed(image)):
            image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG can be decoded at a fraction of its size
            image = on_white(ImageOps.exif_transpose(shrunk(image)))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("It is not a JPEG, PNG or WebP picture.") from None
    except (OSError, SyntaxError, ValueError):
        raise InputError("The picture is damaged, or was cut short.") from None
    scaled = ", scaled down to" if longest > LONGEST_SIDE else ","
    summary = f"{name}{scaled} {image.width:,} × {image.height:,} pixels."
    return Photo(hashlib.sha256(data).hexdigest(), name, np.asarray(image), summary)


def memory_needed(image: Image.Image) -> float:
    """In bytes, as measured. Only a JPEG that is not progressive can be decoded without all of its pixels."""
    each = {"WEBP": 12, "PNG": 4}.get(image.format or "", 6 if image.info.get("progressive") else 0)
    return each * image.width * image.height + min(16 * image.width * image.height, 64e6)


def shrunk(image: Image.Image) -> Image.Image:
    """No longer than LONGEST_SIDE. It goes a strip at a time, so that a large picture is never copied whole."""
    (width, height), factor = image.size, max(max(image.size) // (2 * LONGEST_SIDE), 1)
    boxes = [(0, top, width, min(top + STRIP * factor, height)) for top in range(0, height, STRIP * factor)]
    strips = [eight_bit(image.crop(box)).reduce(factor) for box in boxes]
    small = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    while strips:
        small.paste(strips.pop(), (0, STRIP * len(strips)))
    small.info = {key: value for key, value in image.info.items() if key != "transparency"}
    return within(small, LONGEST_SIDE)


def eight_bit(image: Image.Image) -> Image.Image:
    """In a mode whose pixels can be averaged."""
    if image.mode.startswith("I"):  # Pillow would clip 16-bit greys to white
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGBA") if image.mode in ("P", "1") or "transparency" in image.info else image


def within(image: Image.Image, longest: int) -> Image.Image:
    """Pillow's own `thumbnail` would leave a very thin picture with no pixels."""
    scale = min(longest / max(image.size), 1)
    width, height = (max(round(side * scale), 1) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def on_white(image: Image.Image) -> Image.Image:
    """In a screen's colours, with white behind anything that is see-through."""
    if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "CMYK"):
        try:
            screen = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(profile), screen, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # a viewer ignores a broken profile too
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
