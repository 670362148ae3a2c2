import os

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import Visitor
from tests.serving import chromium, find_chromium, serve

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium or Chrome was found on PATH.")
    with chromium("--disable-gpu-compositing", "--disable-gpu-rasterization") as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serve() as address:
        yield address


@pytest.fixture(scope="session")
def spare_pages():
    """By whether they are a phone's."""
    return {False: [], True: []}


@pytest.fixture
def visit(browser, server, spare_pages):
    """Opens a page, and afterwards checks that it raised nothing and asked no other host for anything."""
    visitors = {}

    def open_page(path, address=server, phone=False, dark=False):
        spare = spare_pages[phone]
        visitor = Visitor(browser, f"{address}/{path}", phone, dark, spare.pop() if spare else None)
        visitors[visitor] = spare
        return visitor

    yield open_page
    for visitor, spare in visitors.items():
        spare.append(visitor.leave(server))
    assert [problem for visitor in visitors for problem in visitor.problems] == []
