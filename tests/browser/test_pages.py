import os
import subprocess
import sys
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.lessons.helpers import HOME, TAUGHT, every_page
from tests.serving import APP, ROOT, serve


@every_page
def test_a_deep_link_opens_clean_and_accessible_and_fits_a_projector_and_a_phone(visit, lesson):
    dark = len(lesson.slug) % 2 == 1  # half of the lessons in each theme
    visitor = visit("" if lesson is HOME else lesson.slug, dark=dark)
    page = visitor.page
    expect(page.locator("h1")).to_contain_text(lesson.title)
    expect(visitor.outcome).not_to_be_empty()
    expect(page.locator(".katex-error")).to_have_count(0)
    assert overflowing(page, ".stage, .st-key-rail [role=tabpanel] > div") == []
    assert serious_faults(page) == []

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.querySelector('.stMain').scrollWidth <= 390")
    assert visitor.stage.bounding_box()["width"] > 340

    if lesson is not HOME:
        page.set_viewport_size({"width": 1280, "height": 720})
        visitor.press("Present")
        expect(page.locator(".lesson-head .intro")).to_be_hidden()
        page.wait_for_function("document.querySelector('.stMain').scrollHeight <= 720")
        assert overflowing(page, ".stage .words, .st-key-rail > *") == []
        assert page.locator(".stage .canvas").first.bounding_box()["height"] > 300


def overflowing(page, selector):
    return page.locator(selector).evaluate_all(
        "(parts) => parts.map((part) => part.getBoundingClientRect().bottom).filter((bottom) => bottom > 720)"
    )


def serious_faults(page):
    """By axe-core, in all but Streamlit's own menu."""
    found = Axe().run(page, ".stMain").response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], node["html"][:200]) for fault in serious for node in fault["nodes"]]


@pytest.mark.parametrize("base", ["", "/course"])
def test_the_first_deep_link_on_a_cold_server_is_clean(visit, base):
    with serve(env={**os.environ, "STREAMLIT_SERVER_BASE_URL_PATH": base}, base=base) as address:
        visitor = visit("gradient_descent?alpha=1", address)
        expect(visitor.outcome).to_contain_text("α = 1 diverges")
        expect(visitor.page.get_by_role("dialog")).to_have_count(0)
        expect(visitor.page.get_by_test_id("stSidebarNav")).to_have_count(0)
        expect(visitor.page.get_by_role("link", name="Next:")).to_be_visible()
        assert visitor.page.url.endswith("/gradient_descent?alpha=1")


def test_home_plays_by_itself_and_links_every_lesson(visit):
    visitor = visit("")
    frame = visitor.stage.get_attribute("data-frame")
    expect(visitor.stage).not_to_have_attribute("data-frame", frame)
    cards = visitor.page.locator("[class*=st-key-chapter] a")
    expect(cards).to_contain_text([lesson.title for lesson in TAUGHT])
    cards.first.click()
    expect(visitor.page.locator("h1")).to_contain_text(TAUGHT[0].title)
    visitor.page.get_by_role("link", name="Next:").click()
    expect(visitor.page.locator("h1")).to_contain_text(TAUGHT[1].title)


def test_the_wheel_serves_the_app_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert sorted(path.name.split("-")[0] for path in (tmp_path / "site").iterdir()) == ["mlalgos", "mlalgos"]
    with serve(APP, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")}) as address:
        visitor = visit("gradient_descent", address)
        expect(visitor.outcome).to_contain_text("reaches the bottom")
        expect(visitor.page.get_by_role("button", name="Deploy")).to_have_count(0)  # so the config was found
