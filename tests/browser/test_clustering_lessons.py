from io import BytesIO

from PIL import Image
from playwright.sync_api import expect


def test_an_uploaded_photo_is_turned_upright_redrawn_and_kept_through_a_bad_file(visit):
    photo, exif = Image.new("RGB", (60, 40), "red"), Image.Exif()
    photo.paste("blue", (0, 0, 30, 40))
    exif[0x0112] = 6  # taken with the phone on its side
    photo.save(file := BytesIO(), "png", exif=exif)

    visitor = visit("image_compression")
    visitor.tab("Data")
    with visitor.new_scene():
        visitor.upload("flag.png", file.getvalue())
    expect(visitor.note).to_contain_text("flag.png, 40 × 60 pixels")
    expect(visitor.outcome).to_contain_text("With 2 colours")
    redrawn = Image.open(BytesIO(visitor.pictures()[1])).convert("RGB")
    top, bottom = (redrawn.getpixel((redrawn.width // 2, int(down * redrawn.height))) for down in (0.2, 0.7))
    assert (top, bottom) == ((0, 0, 255), (255, 0, 0))

    visitor.upload("notes.png", b"not a picture")
    expect(visitor.page.get_by_text("It is not a JPEG, PNG or WebP picture.")).to_be_visible()
    expect(visitor.note).to_contain_text("flag.png")


def test_a_click_places_a_centroid_and_the_steps_go_one_at_a_time(visit):
    visitor = visit("k_means")
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.spot(0.1, 0.1))
    assert "k=4" in visitor.page.url
    visitor.stage.focus()
    for key, words in [("Home", "The start: 4 centroids"), ("ArrowRight", "Assign:"), ("ArrowRight", "Move:")]:
        visitor.page.keyboard.press(key)
        expect(visitor.outcome).to_contain_text(words)

    visitor.tab("Data")
    with visitor.new_scene():
        visitor.upload("plain.csv", ("a,b\n" + "".join(f"{k}.5,{k * k % 11}.5\n" for k in range(20))).encode())
    expect(visitor.note).to_contain_text("plain.csv: 20 rows")
    expect(visitor.page.locator(".stage .panel")).to_have_count(2)
