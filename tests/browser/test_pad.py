import numpy as np
import pytest
from playwright.sync_api import expect

from tests.lessons.pen import PLACES, written


def on_screen(visitor, stroke):
    box = visitor.page.locator(".pad rect").bounding_box()
    return (np.array(stroke) / 100 * [box["width"], box["height"]] + [box["x"], box["y"]]).tolist()


def by_mouse(visitor, stroke):
    mouse, (first, *rest) = visitor.page.mouse, on_screen(visitor, stroke)
    mouse.move(*first)
    mouse.down()
    for point in rest:
        mouse.move(*point)
    mouse.up()


def by_finger(visitor, stroke):
    session = visitor.page.context.new_cdp_session(visitor.page)
    for k, (x, y) in enumerate(on_screen(visitor, stroke)):
        touch = {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def strokes_shown(visitor):
    return visitor.page.locator(".pad path").get_attribute("d").count("M")


def reads(visitor, digit):
    """Once the server has answered the last stroke, which is when the caption stops being faint."""
    expect(visitor.page.locator(".pad strong")).to_have_css("opacity", "1")
    expect(visitor.page.locator(".pad strong")).to_have_text(f"Read as {digit}")
    expect(visitor.outcome).to_contain_text(f"It reads {digit}")


@pytest.mark.parametrize(
    ("place", "digits"), [("small", [2, 4, 6]), ("large", [0, 5, 9, 1]), ("off-centre", [7, 8, 3])]
)
def test_digits_drawn_with_a_mouse_are_read(visit, place, digits):
    visitor = visit("digit_recognition")
    for digit in digits:
        visitor.press("Clear")
        expect(visitor.outcome).to_contain_text("The pad is empty")
        for stroke in written(digit, *PLACES[place]):
            by_mouse(visitor, stroke)
        reads(visitor, digit)


def test_a_finger_draws_over_the_example_without_scrolling_the_page(visit):
    visitor = visit("digit_recognition", phone=True)
    before = visitor.page.locator(".pad rect").bounding_box()
    for stroke in written(8, 60, 40, 55):
        by_finger(visitor, stroke)
    reads(visitor, 8)
    assert strokes_shown(visitor) == 2
    assert visitor.page.locator(".pad rect").bounding_box() == before


def test_undo_takes_back_a_stroke_and_the_address_restores_the_drawing(visit):
    visitor = visit("digit_recognition")
    for stroke in [*written(2, 70, 50, 50), [(50, 50), (130, 50)]]:  # the last runs off the edge
        by_mouse(visitor, stroke)
    assert strokes_shown(visitor) == 2
    visitor.press("Undo")
    reads(visitor, 2)
    visitor.settle()
    again = visit(visitor.page.url.rpartition("/")[2])
    reads(again, 2)
    assert again.page.locator(".pad path").get_attribute("d") == visitor.page.locator(".pad path").get_attribute("d")


def test_training_shows_its_progress_and_the_pad_leaves_with_its_view(visit):
    visitor = visit("digit_recognition?view=units")
    visitor.tab("Data")
    with visitor.new_scene():
        visitor.press("New shuffle")
        expect(visitor.page.get_by_text("Training: epoch")).to_be_visible()
    expect(visitor.page.get_by_text("Training: epoch")).to_have_count(0)
    visitor.tab("Settings")
    for view, pads in [("Pad", 1), ("Mistakes", 0)]:
        with visitor.new_scene():
            visitor.page.get_by_text(view, exact=True).click()
        expect(visitor.page.locator(".pad:visible")).to_have_count(pads)
