import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("slug", ["forward_propagation", "network_playground"])
def test_controls_that_share_a_row_stay_inside_the_rail(visit, slug):
    rail = visit(slug).page.locator(".st-key-rail")
    boxes = rail.locator("[data-testid=stSelectbox], [data-testid=stNumberInput]")
    expect(boxes.nth(8)).to_be_visible()
    edge = rail.bounding_box()
    for box in (each.bounding_box() for each in boxes.all()):
        assert box["x"] + box["width"] <= edge["x"] + edge["width"] + 1


def test_a_learner_adds_a_layer_and_trains_for_longer(visit):
    visitor = visit("network_playground")
    page = visitor.page
    page.get_by_label("Units in hidden layer 3").click()
    page.get_by_role("option", name="2").click()
    expect(visitor.stage).to_contain_text("Θ⁽⁴⁾ 1×3")
    page.get_by_role("button", name="Train for longer").click()
    expect(visitor.outcome).to_contain_text("After 200 epochs")


@pytest.mark.parametrize(("slug", "mark", "steps"), [("forward_propagation", "✓", 2), ("backpropagation", "δ =", 4)])
def test_labels_appear_as_a_learner_steps_from_the_start(visit, slug, mark, steps):
    visitor = visit(slug)
    marks = visitor.page.locator(".stage .textpoint", has_text=mark)
    visitor.press("Back to the start")
    expect(marks).to_have_count(0)
    for _ in range(steps):
        visitor.press("Step forward")
    expect(marks).to_have_count(1)


def test_crosses_appear_where_there_were_none(visit):
    visitor = visit("forward_propagation")
    visitor.tab("Experiments")
    with visitor.new_scene():
        visitor.press("Skip the guess and run it")
    expect(visitor.page.locator(".stage .textpoint", has_text="✗")).to_have_count(2)
