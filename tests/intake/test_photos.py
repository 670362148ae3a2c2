import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from dashboard.charts.pictures import encoded
from dashboard.hosting.memory import STORE
from dashboard.intake.photos import PHOTOS, bundled_photo, read_photo


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def pixels_of(image, kind="PNG", **options):
    return read_photo(saved(image, kind, **options), "photo").table


def png_that_claims(width, height):
    data = saved(Image.new("1", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("key", PHOTOS)
def test_bundled_photos_are_in_colour(key):
    pixels = bundled_photo(key).table
    assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_phone_photo_is_scaled_down_and_turned_upright(kind):
    sideways, exif = Image.new("RGB", (2560, 1920), "blue"), Image.Exif()
    sideways.paste("red", (0, 0, 1280, 1920))
    exif[0x0112] = 6  # the left edge is the top
    pixels = pixels_of(sideways, kind, exif=exif)
    assert pixels.shape == (1280, 960, 3)
    assert pixels[[10, -10], 480] == pytest.approx(np.array([[255, 0, 0], [0, 0, 255]]), abs=4)


def test_a_very_thin_picture_keeps_a_row_of_pixels():
    pixels = pixels_of(Image.new("RGB", (9000, 1)))
    assert pixels.shape == (1, 1280, 3)
    assert encoded(pixels).startswith("data:image/jpeg")


@pytest.mark.parametrize(
    ("image", "options", "colour"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), {}, (255, 255, 255)),
        (Image.new("RGBA", (8, 8), (255, 0, 0, 128)), {}, (255, 127, 127)),
        (Image.new("LA", (8, 8), (0, 128)), {}, (127, 127, 127)),
        (Image.new("L", (8, 8), 77), {}, (77, 77, 77)),
        (Image.new("1", (8, 8), 1), {}, (255, 255, 255)),
        (Image.new("RGB", (8, 8), (0, 102, 204)).convert("P"), {}, (0, 102, 204)),
        (Image.new("P", (8, 8), 0), {"transparency": 0}, (255, 255, 255)),
        (Image.fromarray(np.full((8, 8), 77 * 257, np.uint16)), {}, (77, 77, 77)),
        (Image.new("CMYK", (8, 8), (255, 0, 0, 0)), {"kind": "JPEG"}, (0, 255, 255)),
        (Image.new("RGB", (8, 8), (9, 99, 199)), {"icc_profile": b"broken"}, (9, 99, 199)),
    ],
)
def test_every_mode_keeps_its_tones_on_white(image, options, colour):
    assert pixels_of(image, **options)[4, 4] == pytest.approx(colour, abs=1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x,y\n1,2\n", "not a JPEG, PNG or WebP"),
        (saved(Image.new("L", (8, 8)), "GIF"), "not a JPEG, PNG or WebP"),
        (saved(Image.effect_noise((200, 200), 50), "JPEG")[:2000], "damaged"),
        (png_that_claims(8000, 7000), "50 megapixels"),
        (png_that_claims(50_000, 50_000), "50 megapixels"),
    ],
    ids=["a table", "a GIF", "cut short", "56 megapixels", "2,500 megapixels"],
)
def test_anything_else_is_refused_in_plain_words(data, message):
    with pytest.raises(ValueError, match=message):
        read_photo(data, "photo.jpg")


def test_a_picture_that_is_shrunk_in_strips_has_no_seams():
    ramp = np.repeat(np.linspace(0, 255, 5200).round().astype(np.uint8)[:, None], 40, axis=1)
    grey = pixels_of(Image.fromarray(ramp).convert("P"))[:, 0, 0]
    assert abs(grey - np.linspace(0, 255, 1280)).max() <= 1.5


def test_a_small_file_with_more_pixels_than_there_is_room_for_is_refused(monkeypatch):
    monkeypatch.setattr(STORE, "budget", STORE.leased + 100 * 2**20)
    with pytest.raises(ValueError, match="this server can spare"):
        read_photo(png_that_claims(7000, 7000), "a.png")
    with pytest.raises(ValueError, match="limit is 65,535"):
        read_photo(png_that_claims(1, 40_000_000), "a.png")
