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
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serve() as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """Opens a page, and afterwards checks that it raised nothing and asked no other host for anything."""
    visitors = []

    def open_page(path, address=server, **options):
        visitors.append(Visitor(browser, f"{address}/{path}", **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
