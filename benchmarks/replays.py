"""Sizes are those of a `hunt` with 20 agents on scent. Nobody can be killed, so it lasts the full 180 s.

Frame times are the gaps between 180 animation frames of headless Chromium, with no GPU, in a window of
1366 × 768 and with every layer on. The browser offers a frame every 16.7 ms.
Each figure is the best of three runs.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

import swarmai as sw

from .harness import Row

IMMORTAL = {"swarm.health": 1e9, "character.health": 1e9}
FRAME_STAMPS = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    viewer.clock.seek(450);
    do await frame(); while (!viewer.complete);
    viewer.clock.toggle();
    const stamps = [];
    while (stamps.length <= 180) stamps.push(await frame());
    return stamps;
}"""


def recorded(changes: dict[str, object]) -> sw.Replay:
    return sw.play(sw.Scenario.load("hunt").replace(IMMORTAL | changes), seed=0, record=True).replay


def sizes(folder: Path) -> Iterator[Row]:
    replay = recorded({"swarm.count": 19})
    for suffix, limit in ((".html", 1), (".npz", 1), (".gif", None)):
        replay.save(path := folder / f"hunt{suffix}")
        size = path.stat().st_size
        yield Row(f"20 agents, 180 s, as {suffix}", f"{size:,} bytes", "", size / 1e6, " MB", at_most=limit)


def playback(browser: Browser, folder: Path, name: str, grid: sw.Grid) -> Row:
    replay = recorded({"map": grid, "swarm.count": 999, "swarm.spawn": "anywhere", "time_limit": 40})
    replay.save(
        path := folder / "crowd.html", layers=["scent", "routes", "trails", "states", "shots", "health"]
    )
    page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    page.goto(path.as_uri())
    page.wait_for_selector("#viewer:not([hidden])")
    gaps = min((np.diff(page.evaluate(FRAME_STAMPS)) for _ in range(3)), key=np.mean)
    page.close()
    ours = f"mean {gaps.mean():.1f} ms, 95% within {np.quantile(gaps, 0.95):.1f} ms"
    return Row(
        f"Playing 1,000 agents with scent on {name}", ours, "", 1000 / gaps.mean(), " frames/s", at_least=30
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        yield from sizes(Path(folder))
        if (chromium := shutil.which("chromium")) is None:
            yield Row("Playing", "not measured: chromium is not installed")
            return
        browser = playwright.chromium.launch(executable_path=chromium)
        yield playback(browser, Path(folder), "`city`", sw.Grid.load("city"))
        yield playback(browser, Path(folder), "a 512 × 512 city", sw.maps.city(512, 512, seed=0))
