"""The gradient-descent page beside a plain Streamlit app, in Chromium: python -m benchmarks.pages"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.serving import chromium, serve

PLAIN = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("plain_app.py"))]
PLAIN += ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false", "--server.port"]

# Both pages are watched from outside, by the SVG paths of their last chart.
WATCH = """
window.shape = () => [...[...document.querySelectorAll('.cartesianlayer .subplot')].at(-1)
  ?.querySelectorAll('.js-line') ?? []].map((path) => path.getAttribute('d')).join()
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
window.repaint = () => new Promise((done) => addEventListener('keydown', async (event) => {
  const before = shape()
  do await painted(); while (shape() === before || !shape())
  done(performance.now() - event.timeStamp)
}, { once: true, capture: true }))
window.frameRate = async () => {
  const changes = []
  for (let last = shape(); !changes.length || performance.now() - changes.at(-1) < 700; ) {
    await new Promise(requestAnimationFrame)
    if (shape() !== last) changes.push(performance.now())
    last = shape()
  }
  changes.pop() // ours redraws once more when it comes to rest
  return (1000 * (changes.length - 1)) / (changes.at(-1) - changes[0])
}
"""


def open_page(browser, url):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.add_init_script(WATCH)
    page.goto(url)
    page.wait_for_function("shape()", timeout=60_000)
    page.wait_for_timeout(2000)
    return page


def control_to_repaint(page, key):
    page.evaluate("() => { window.timing = repaint() }")
    page.get_by_role("slider", name="Learning rate").press(key)
    milliseconds = page.evaluate("timing")
    page.wait_for_timeout(600)
    return milliseconds


def frame_rate(page, play, slowdown):
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    page.evaluate("() => { window.timing = frameRate() }")
    play.click()
    rate = page.evaluate("timing")
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})  # throttling keeps a core busy
    return rate


def time_controls(browser, urls):
    pages = {name: open_page(browser, url) for name, url in urls.items()}
    for title, key in [("new values of α", "ArrowLeft"), ("values seen before", "ArrowRight")]:
        runs = [{name: control_to_repaint(page, key) for name, page in pages.items()} for _ in range(10)]
        ms = {name: median(run[name] for run in runs) for name in pages}
        print(f"Control to repaint, {title}:")
        for name, value in ms.items():
            print(f"  {name:22}{value:6.0f} ms  {value / ms['ours']:.1f}×")


def time_playback(browser, urls, title, slowdown=1):
    rates = {}
    for name, play in [("ours", ".stage .play"), ("plain", ".updatemenu-button")]:
        page = open_page(browser, urls[name])
        if name == "ours":
            page.get_by_title("Speed").click()  # its fastest, as the plain app is at its fastest
        rates[name] = median(frame_rate(page, page.locator(play), slowdown) for _ in range(3))
        page.close()
    ratio = rates["ours"] / rates["plain"]
    print(f"Playback, {title}: ours {rates['ours']:.0f} frames/s, plain {rates['plain']:.0f}  {ratio:.1f}×")


def main():
    # The plain app runs from an empty folder, so that it does not pick up our configuration.
    with tempfile.TemporaryDirectory() as empty, serve() as ours, serve(PLAIN, cwd=empty) as plain:
        urls = {"ours": f"{ours}/gradient_descent", "plain": plain, "plain, with no film": f"{plain}/?still"}
        with chromium() as browser:
            time_controls(browser, urls)
        with chromium() as browser:
            time_playback(browser, urls, "on a 60 Hz screen")
            time_playback(browser, urls, "with the CPU slowed 4×", slowdown=4)
        with chromium("--disable-frame-rate-limit", "--disable-gpu-vsync") as browser:
            time_playback(browser, urls, "with no limit from the screen")


if __name__ == "__main__":
    main()
