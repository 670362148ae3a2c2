from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect


class Visitor:
    """One person's browser tab."""

    def __init__(self, browser, url, phone=False, dark=False, page=None):
        """A page that an earlier visitor has left loads in half the time, having compiled the scripts already."""
        self.page = page = page or browser.new_page(has_touch=phone, is_mobile=phone)
        page.set_viewport_size({"width": 390, "height": 800} if phone else {"width": 1280, "height": 720})
        page.emulate_media(color_scheme="dark" if dark else "light")
        self.problems, self.sent = [], []
        host = urlsplit(url).netloc

        def watch(request):
            self.sent.append(request.url)
            if request.url.startswith(("http", "ws")) and urlsplit(request.url).netloc != host:
                self.problems.append(f"A request left the host: {request.url}")

        self.listeners = {
            "request": watch,
            "websocket": lambda socket: (watch(socket), socket.on("framesent", lambda frame: self.sent.append(frame))),
            "pageerror": lambda error: self.problems.append(str(error)),
        }
        for event, listener in self.listeners.items():
            page.on(event, listener)
        self.stage, self.outcome, self.working, self.note = map(
            page.locator, [".stage", ".outcome", ".working", ".stage .note"]
        )
        page.goto(url)
        self.settle()

    def leave(self, server):
        """Ends the visit, and returns its page with nothing remembered."""
        for event, listener in self.listeners.items():
            self.page.remove_listener(event, listener)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)
        self.page.goto(f"{server}/_stcore/health")
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        return self.page

    def settle(self):
        expect(self.page.locator(".stage[data-digest]")).to_be_visible(timeout=60_000)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        self.page.wait_for_function("[...document.querySelectorAll('.stage .plot')].every((plot) => plot.on)")
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    @contextmanager
    def new_scene(self):
        before = self.stage.get_attribute("data-digest")
        yield
        expect(self.stage).not_to_have_attribute("data-digest", before)
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        expect(self.page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        self.settle()

    def upload(self, name, content):
        self.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

    def pictures(self):
        return [panel.screenshot() for panel in self.page.locator(".stage .canvas").all()]

    def points(self, panel=0):
        """The centres of a panel's data points, on the screen."""
        script = """(plot) => [...plot.querySelector('.trace:has(.point)').querySelectorAll('.point')]
            .map((point) => point.getBoundingClientRect())
            .map((box) => [box.x + box.width / 2, box.y + box.height / 2])"""
        return self.page.locator(".stage .plot").nth(panel).evaluate(script)

    def spot(self, across, down, panel=0):
        box = self.page.locator(".stage .nsewdrag").nth(panel).bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, start, end, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=5)
        if release:
            self.page.mouse.up()

    def swipe(self, start, end):
        session = self.page.context.new_cdp_session(self.page)
        for k in range(9):
            x, y = (a + (b - a) * k / 8 for a, b in zip(start, end, strict=True))
            session.send(
                "Input.dispatchTouchEvent",
                {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]},
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
