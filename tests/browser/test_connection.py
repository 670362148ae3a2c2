"""A phone that sleeps, or Wi-Fi that drops."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import Visitor

# Streamlit names the visit that it wants back in the third of the socket's protocols.
UNRELIABLE = """window.WebSocket = class extends WebSocket {
  constructor(url, protocols) {
    super(window.down ? url.replace("stream", "nothing") : url, window.forgotten ? protocols.slice(0, 2) : protocols)
    window.socket = this
  }
}"""


@pytest.mark.parametrize("forgotten", [False, True], ids=["soon", "after the server has forgotten the visit"])
def test_a_point_added_with_no_connection_is_fitted_when_it_comes_back(browser, server, forgotten):
    with browser.new_page() as page:
        page.add_init_script(UNRELIABLE)
        visitor = Visitor(browser, f"{server}/gradient_descent?alpha=0.1", page=page)
        with visitor.new_scene():
            page.mouse.click(*visitor.spot(0.1, 0.1))
        page.evaluate("(gone) => { window.down = true; window.forgotten = gone; socket.close() }", forgotten)
        expect(page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        page.mouse.click(*visitor.spot(0.3, 0.1))
        page.evaluate("window.down = false")
        expect(visitor.note).to_contain_text("with 2 edits")
        expect(visitor.outcome).to_contain_text("α = 0.1")
        assert (len(visitor.points()), visitor.problems) == (52, [])
