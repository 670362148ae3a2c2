from playwright.sync_api import expect


def ring(visitor):
    box = visitor.page.locator(".stage .handle:visible").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_outlier_can_be_dragged_home(visit):
    visitor = visit("large_margin")
    expect(visitor.outcome).to_contain_text("gives up on the outlier")
    with visitor.new_scene():
        visitor.drag(ring(visitor), visitor.spot(0.85, 0.9))
    expect(visitor.outcome).to_contain_text("it has no say")


def test_a_click_on_the_map_sets_c_and_sigma(visit):
    visitor = visit("kernels")
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.spot(0.06, 0.1, panel=1))
    expect(visitor.outcome).to_contain_text("high variance")
    expect(visitor.stage).to_contain_text("Errors at C = 1,000")
    expect(visitor.stage).to_have_attribute("data-frame", "0")


def test_a_landmark_can_be_dragged(visit):
    visitor = visit("kernels?landmarks=three")
    before, there = visitor.working.inner_text(), visitor.spot(0.2, 0.2)
    with visitor.new_scene():
        visitor.drag(ring(visitor), there)
    expect(visitor.working).not_to_have_text(before)
    assert max(abs(a - b) for a, b in zip(ring(visitor), there, strict=True)) < 3


def test_the_data_follow_the_kernel(visit):
    visitor = visit("kernel_gallery")
    expect(visitor.note).to_contain_text("digits")
    visitor.page.get_by_role("combobox", name="Kernel").click()
    with visitor.new_scene():
        visitor.page.get_by_role("option", name="String").click()
    expect(visitor.note).to_contain_text("Text messages")
