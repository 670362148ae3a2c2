import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.text import number


def test_play_changes_every_panel_and_sends_nothing(visit):
    visitor = visit("gradient_descent")
    visitor.press("Back to the start")
    expect(visitor.working).to_contain_text("The start")
    before, visitor.sent[:] = visitor.pictures(), []
    visitor.press("Play")
    visitor.page.wait_for_function("document.querySelector('.stage').dataset.frame > 12")
    visitor.press("Pause")
    assert all(old != new for old, new in zip(before, visitor.pictures(), strict=True))
    visitor.press("Step back")
    visitor.page.get_by_role("slider", name="Step", exact=True).fill("3")
    expect(visitor.working).to_contain_text("Step 3:")
    assert visitor.sent == []


def test_the_keyboard_steps_through_numbers_that_can_be_checked_by_hand(visit):
    visitor = visit("gradient_descent?data=three&alpha=0.1")
    for key in ["Home", "ArrowRight", "ArrowRight", "ArrowLeft"]:
        visitor.page.keyboard.press(key)
    expect(visitor.working).to_contain_text("θ₁ := 0 − 0.1 × (−4.667) = 0.4667")
    visitor.page.keyboard.press(" ")
    expect(visitor.page.get_by_role("button", name="Pause")).to_be_visible()


def test_points_are_dragged_added_and_removed_by_mouse(visit):
    visitor = visit("gradient_descent?data=three")
    fit = visitor.outcome.inner_text()
    with visitor.new_scene():
        visitor.drag(visitor.points()[2], visitor.spot(0.9, 0.8))
    assert visitor.outcome.inner_text() != fit
    assert visitor.points()[2] == pytest.approx(visitor.spot(0.9, 0.8), abs=2)
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.spot(0.3, 0.4))
    assert len(visitor.points()) == 4
    with visitor.new_scene():
        visitor.page.mouse.click(*visitor.points()[0])
    assert len(visitor.points()) == 3
    with visitor.new_scene():
        visitor.press("Undo my edits")
    expect(visitor.outcome).to_have_text(fit)


def test_quick_clicks_on_a_blank_page_are_all_kept(visit):
    visitor = visit("gradient_descent?data=blank")
    expect(visitor.outcome).to_contain_text("no examples")
    for spot in [visitor.spot(0.2 + 0.08 * k, 0.8 - 0.07 * k) for k in range(8)]:
        visitor.page.mouse.click(*spot)
    expect(visitor.note).to_contain_text(re.compile(r"\b8 points"))


def test_a_finger_edits_points_and_still_scrolls_the_page(visit):
    visitor = visit("gradient_descent?data=three", phone=True)
    with visitor.new_scene():
        visitor.swipe(visitor.points()[1], visitor.spot(0.6, 0.9))
    assert visitor.points()[1] == pytest.approx(visitor.spot(0.6, 0.9), abs=2)
    with visitor.new_scene():
        visitor.page.touchscreen.tap(*visitor.spot(0.4, 0.4))
    with visitor.new_scene():
        visitor.page.touchscreen.tap(*visitor.points()[0])
    expect(visitor.note).to_contain_text("3 edits")
    x, y = visitor.spot(0.9, 0.6)
    visitor.swipe((x, y), (x, y - 150))
    visitor.page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
    expect(visitor.note).to_contain_text("3 edits")


def test_the_line_and_cost_follow_the_ring_and_the_server_agrees(visit):
    visitor = visit("cost_function")
    before, visitor.sent[:] = visitor.pictures(), []
    ring = visitor.page.locator(".handle:visible").bounding_box()
    opening = visitor.outcome.inner_text()
    visitor.drag((ring["x"] + 12, ring["y"] + 12), visitor.spot(0.25, 0.35, panel=1), release=False)
    expect(visitor.outcome).not_to_have_text(opening)
    assert all(old != new for old, new in zip(before, visitor.pictures(), strict=True))
    during = visitor.outcome.inner_text()
    assert visitor.sent == []
    with visitor.new_scene():
        visitor.page.mouse.up()
    expect(visitor.outcome).to_have_text(during)
    assert "theta=" in visitor.page.url


def test_a_new_setting_keeps_the_frame_and_the_zoom_and_back_undoes_it(visit):
    visitor = visit("gradient_descent?frame=5")
    shown = "(plot) => plot.layout.xaxis.range"
    plot = visitor.page.locator(".stage .plot").nth(2)
    whole = plot.evaluate(shown)
    visitor.drag(visitor.spot(0.1, 0.5, panel=2), visitor.spot(0.6, 0.9, panel=2))
    expect(visitor.page.get_by_role("button", name="Reset zoom")).to_be_visible()
    zoomed = plot.evaluate(shown)
    with visitor.new_scene():
        visitor.page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    expect(visitor.working).to_contain_text("Step 5:")
    assert plot.evaluate(shown) == zoomed != whole
    with visitor.new_scene():
        visitor.page.go_back()
    expect(visitor.outcome).to_contain_text("α = 0.3")


def test_letting_go_of_a_sweep_commits_it_and_playing_does_not(visit):
    visitor = visit("polynomial_regression")
    visitor.press("Step forward")
    visitor.page.wait_for_url("**/polynomial_regression?degree=4")
    visitor.settle()
    visitor.sent.clear()
    visitor.press("Play")
    expect(visitor.outcome).to_contain_text("With 6 features")
    assert visitor.sent == []


def test_the_link_restores_settings_points_and_frame(visit, server):
    first = visit("gradient_descent?alpha=0.1&seed=4&frame=7")
    with first.new_scene():
        first.page.mouse.click(*first.spot(0.85, 0.9))
    first.press("Step forward")
    first.press("Share")
    address = first.page.get_by_role("dialog").locator("code").inner_text()
    second = visit(address.removeprefix(f"{server}/"))
    assert second.stage.inner_text() == first.stage.inner_text()
    expect(second.working).to_contain_text("Step 8:")


def test_the_charts_the_results_and_the_script_download(visit):
    visitor = visit("cost_function", dark=True)
    visitor.tab("Take it away")
    for button, start in [
        ("PNG", b"\x89PNG"),
        ("Results as CSV", b"\xef\xbb\xbfLiving area"),
        ("Python script", b'"""The cost'),
    ]:
        with visitor.page.expect_download() as download:
            visitor.press(button)
        assert download.value.path().read_bytes().startswith(start)


def test_the_browser_spells_numbers_as_the_server_does(visit):
    visitor = visit("linear_algebra")
    rng = np.random.default_rng(0)
    values = [0, 1, 999.96, 1234.5, 1e7, 1e-4, *(rng.normal(size=300) * 10.0 ** rng.integers(-12, 12, 300)).tolist()]
    module = next(url for url in visitor.sent if isinstance(url, str) and url.endswith("values.js"))
    spelt = visitor.page.evaluate(
        "async ([module, values]) => values.map((await import(module)).number)", [module, values]
    )
    assert spelt == [number(value) for value in values]


@pytest.mark.parametrize("path", ["gradient_descent", "network_playground", "logistic_regression"])
def test_a_frame_in_motion_looks_the_same_as_when_plotly_draws_it(visit, path):
    visitor = visit(f"{path}?frame=30")
    page = visitor.page
    page.evaluate(
        "() => { window.redraw = Plotly.react; Plotly.react = (...all) => (window.put_off ??= []).push(all) }"
    )
    before = visitor.pictures()
    page.keyboard.press("End")
    moved = visitor.pictures()
    page.evaluate("() => put_off.forEach((all) => redraw(...all))")

    def difference(these, those):
        pixels = [np.asarray(Image.open(io.BytesIO(png)), dtype=float) for png in [*these, *those]]
        return sum((np.abs(a - b) > 24).sum() for a, b in zip(pixels, pixels[len(these) :], strict=False))

    assert difference(moved, visitor.pictures()) < difference(moved, before) / 4


def test_dragging_the_far_example_changes_its_distance(visit):
    visitor = visit("why_logistic")
    opening, ring = visitor.outcome.inner_text(), visitor.page.locator(".handle:visible").bounding_box()
    with visitor.new_scene():
        visitor.drag((ring["x"] + 12, ring["y"] + 12), (ring["x"] - 110, ring["y"] + 12))
    assert "distance=" in visitor.page.url
    assert visitor.outcome.inner_text() != opening
