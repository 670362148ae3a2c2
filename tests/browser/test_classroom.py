import io
import os
import re
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.serving import APP, serve


def shared_link(visitor):
    visitor.press("Share")
    return visitor.page.get_by_role("dialog").locator("code")


def test_a_clicker_walks_through_the_run_and_then_the_experiments(visit):
    visitor = visit("gradient_descent")
    page, rail = visitor.page, visitor.page.locator(".st-key-rail")
    visitor.press("Present")
    expect(page).to_have_url(re.compile("present=1"))
    page.get_by_role("slider", name="Learning rate").focus()  # it has a use of its own for these keys
    for key, words in [
        ("PageDown", "The start"),
        ("PageDown", "Step 1:"),
        ("PageDown", "Step 2:"),
        ("PageUp", "Step 1:"),
    ]:
        page.keyboard.press(key)
        expect(visitor.working).to_contain_text(words)
    for _ in range(10):  # nine to the end of the run, and one more
        page.keyboard.press("PageDown")
    expect(rail.get_by_role("button", name="Skip the guess")).to_be_visible()
    expect(page).to_have_url(re.compile(r"\?present=1&experiment=1$"))
    page.keyboard.press("PageDown")
    expect(rail.locator(".plain.good")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("experiment=2"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("tab", name="The maths")).to_be_visible()


def test_points_follow_the_pointer_on_a_presenter_s_enlarged_chart(visit):
    visitor = visit("gradient_descent?data=three&present=1")
    with visitor.new_scene():
        visitor.drag(visitor.points()[2], visitor.spot(0.9, 0.8))
    assert visitor.points()[2] == pytest.approx(visitor.spot(0.9, 0.8), abs=3)
    visitor.page.mouse.move(*visitor.points()[0])
    expect(visitor.page.locator(".hovertext")).to_contain_text("(1, 1)")


def test_the_qr_code_opens_the_exact_state(visit, server):
    teacher = visit("gradient_descent?seed=4&points=-1_2400_150")
    teacher.press("Pin")
    expect(teacher.page.locator(".comparison")).to_contain_text("is pinned")
    with teacher.new_scene():
        teacher.page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    teacher.page.get_by_role("slider", name="Step", exact=True).fill("7")
    link, dialog = shared_link(teacher), teacher.page.get_by_role("dialog")
    expect(dialog).to_contain_text("do not travel")
    dialog.get_by_role("button", name="Stopping test ε").click()
    expect(link).to_contain_text("hide=epsilon")
    teacher.settle()
    picture = b64decode(dialog.get_by_alt_text("A QR code").get_attribute("src").partition(",")[2])
    scanned = zxingcpp.read_barcode(Image.open(io.BytesIO(picture)).convert("L")).text
    assert scanned == link.inner_text()

    student = visit(scanned.removeprefix(f"{server}/"), phone=True)
    for part in (".working", ".outcome", ".comparison", ".stage .note"):
        assert student.page.locator(part).inner_text() == teacher.page.locator(part).inner_text()
    expect(student.working).to_contain_text("Step 7:")
    expect(student.page.get_by_role("slider", name="Learning rate")).to_be_visible()
    expect(student.page.get_by_role("slider", name="Stopping test")).to_have_count(0)


def test_a_classroom_server_s_link_works_under_a_base_url_and_inside_another_site(visit, browser):
    command, environment = [*APP[:-1], "--classroom", "127.0.0.1", "--port"], {"STREAMLIT_SERVER_BASE_URL_PATH": "ml"}
    with serve(command, env={**os.environ, **environment}, base="/ml") as address:
        teacher = visit("gradient_descent?alpha=1", address)
        link = shared_link(teacher)
        expect(link).to_contain_text(f"{address}/gradient_descent?alpha=1")
        teacher.page.get_by_text("As HTML").click()
        expect(link).to_contain_text("<iframe")
        html = link.inner_text().encode()

        class CourseSite(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(html)

        with HTTPServer(("127.0.0.1", 0), CourseSite) as site, browser.new_context() as context:
            Thread(target=site.serve_forever, daemon=True).start()
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{site.server_port}")
            inside = page.frame_locator("iframe")
            expect(inside.locator(".outcome")).to_contain_text("α = 1 diverges", timeout=60_000)
            inside.get_by_role("slider", name="Learning rate").press("ArrowLeft")
            expect(inside.locator(".outcome")).to_contain_text("α = 0.5")
            page.close()
            site.shutdown()


def scroll_to(panel, top):
    script = "(panel, top) => panel.closest('.stMain').scrollBy(0, panel.getBoundingClientRect().y - top)"
    panel.evaluate(script, top)


def test_on_a_phone_a_control_and_the_player_are_in_reach_of_every_chart(visit):
    visitor = visit("gradient_descent", phone=True)
    for panel in visitor.page.locator(".stage .panel").all():
        scroll_to(panel, 70)
        chart, player = panel.bounding_box(), visitor.page.locator(".player").bounding_box()
        assert chart["y"] + chart["height"] <= player["y"] + 1
        expect(visitor.page.get_by_test_id("stSlider").first).to_be_in_viewport(ratio=1)


def test_a_finger_on_a_3d_chart_scrolls_the_page(visit):
    visitor = visit("cost_function", phone=True)
    scroll_to(visitor.page.locator(".panel:has(.gl-container canvas)").last, 150)
    scrolled = "document.querySelector('.stMain').scrollTop"
    before = visitor.page.evaluate(scrolled)
    visitor.swipe((200, 220), (200, 400))
    visitor.page.wait_for_function(f"{scrolled} < {before} - 50")


def test_a_digit_can_be_drawn_by_keyboard(visit):
    visitor = visit("digit_recognition?examples=1000&shifts=0")
    visitor.page.get_by_role("application", name="Drawing pad").focus()
    with visitor.new_scene():
        for key in [" ", *["ArrowDown"] * 10, " "]:
            visitor.page.keyboard.press(key)
    expect(visitor.page.locator(".pad strong")).to_contain_text("1")


def test_with_reduced_motion_the_home_page_holds_still(browser, server):
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.goto(server)
        expect(page.locator(".stage[data-digest]")).to_be_visible(timeout=60_000)
        expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_a_wait_is_announced_only_while_the_server_works(visit):
    visitor = visit("gradient_descent")
    notice = "getComputedStyle(document.querySelector('.stage'), '::before')"
    assert visitor.page.evaluate(f"{notice}.content") == "none"
    visitor.page.get_by_test_id("stApp").evaluate("(app) => (app.dataset.testScriptState = 'running')")
    visitor.page.wait_for_function(f"{notice}.content.includes('Working') && {notice}.visibility == 'visible'")
