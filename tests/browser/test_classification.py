import re

from playwright.sync_api import expect


def drag_ring(visitor, to):
    ring = visitor.page.locator(".stage .handle:visible").bounding_box()
    with visitor.new_scene():
        visitor.drag((ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2), to)


def test_the_pointer_and_the_ring_read_the_same_probability(visit):
    visitor = visit("logistic_regression")
    place = visitor.spot(0.3, 0.12)
    visitor.page.mouse.move(*place)
    reading = visitor.page.locator(".stage .hovertext")
    expect(reading).to_contain_text("P(y = 1 | x)")
    pointed = int(re.search(r"(\d+)%", reading.text_content())[1]) / 100
    drag_ring(visitor, place)
    assert 0.1 < pointed < 0.9
    assert abs(float(visitor.working.inner_text().rsplit("= ", 1)[1]) - pointed) < 0.1  # the shading is a grid


def test_dragging_the_ring_changes_which_classifier_wins(visit):
    visitor = visit("one_vs_all")
    for place, species in [((0.9, 0.9), "Chinstrap"), ((0.4, 0.04), "Gentoo")]:
        drag_ring(visitor, visitor.spot(*place, panel=1))
        expect(visitor.working).to_contain_text(f"wins: “{species}”")


def test_a_click_adds_a_training_example_for_either_model(visit):
    visitor = visit("regularization")
    for model, name in [("Linear", "Ames"), ("Logistic", "Wisconsin")]:
        with visitor.new_scene():
            visitor.page.get_by_text(model, exact=True).click()
        with visitor.new_scene():
            visitor.page.mouse.click(*visitor.spot(0.9, 0.85))
        expect(visitor.note).to_contain_text(re.compile(f"{name}.*with 1 edit of yours"))
