"""`sw.live` in JupyterLab under headless Chromium, with the browser, the server and the kernel on one
machine. 1,000 hunters follow scent on a city of 128². Frames are those drawn with a new tick, over five
seconds. A key's time runs from its event to the first frame drawn in which the prey has turned, and is the
median of ten."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.browser import chromium
from tests.live.lab import notebook

from .harness import Row, require

CELL = """import numpy as np, swarmai as sw
floor = sw.maps.city(128, 128).passable.copy()
floor[-9:, -40:] = True
squads = {"hunters": {"count": 1000, "strategy": "diffusion", "spawn": [0, 0, 128, 50]},
          "prey": {"unit": "runner", "health": 1e9, "spawn": [[110, 124]]}}
sw.live(sw.Scenario({"map": sw.Grid(floor), "time_limit": 3600, "squads": squads}), control="prey")"""
FRAMES = """() => new Promise((done) => {
  const ticks = new Set();
  addEventListener("swarmai-frame", (event) => ticks.add(event.detail.now));
  setTimeout(() => done(ticks.size / 5), 5000);
})"""
WATCH = """(sign) => { window.delay = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
  const start = shown.x(1000, shown.now);
  addEventListener("swarmai-frame", () =>
    sign * (shown.x(1000, shown.now) - start) > 0 && done(performance.now() - timeStamp));
}, { once: true, capture: true })); }"""


def run() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(lambda what: require(False, what)) as browser,
        notebook(browser, Path(folder), [CELL]) as lab,
    ):
        page, view, delays = lab.page, lab.run(0), []
        lab.wait("shown.now === 0")
        view.get_by_role("button", name="Play").click()
        lab.wait("shown.now > 30")
        rate = page.evaluate(FRAMES)
        for key, sign in [("ArrowLeft", -1), ("ArrowRight", 1)] * 5:
            page.evaluate(WATCH, sign)
            page.keyboard.down(key)
            delays.append(page.evaluate("delay"))
            page.keyboard.up(key)
            page.wait_for_timeout(200)
    yield Row("Frames with 1,000 agents", "", "", round(rate), " a second", at_least=30)
    yield Row(
        "From a key to its effect",
        f"at most {max(delays):.0f} ms",
        "",
        statistics.median(delays),
        " ms",
        at_most=100,
    )
