"""The widget in a real JupyterLab."""

import importlib.util
import json

import numpy as np
import pytest

import swarmai as sw
from tests.browser import chromium

MATCH = """import numpy as np, swarmai as sw
squads = {"hunters": {"count": 3, "strategy": "diffusion", "speed": 0, "spawn": [1, 9, 2, 2]},
          "prey": {"unit": "runner", "health": 1e6, "spawn": [[27, 10]]}}
scenario = sw.Scenario({"map": sw.Grid(np.ones((20, 30), bool)), "time_limit": 3600, "squads": squads})
shown = sw.live(scenario, control="prey", sliders={"hunters.speed": (0, 8), "hunters.count": (1, 9)})
shown"""
FLOCK = """rng = np.random.default_rng(0)
places = rng.uniform(0, 10, (400, 2))
flock = sw.Flock(places, (1, 0), size=(10, 10), model="vicsek", radius=1, max_speed=0.03)
sw.live(flock, sliders={"noise": (0, 6)})"""
CELLS = [
    MATCH,
    "shown.replay.save('played.npz')",
    "shown.close()",
    FLOCK,
    "sw.live(sw.DiffusionField('maze', decay=0.001))",
]


def drag(page, canvas, *shares):
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    for index, (across, down) in enumerate(shares):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        if index == 0:
            page.mouse.down()
    page.mouse.up()


def press(view, name):
    view.get_by_role("button", name=name, exact=True).click()


@pytest.mark.slow
@pytest.mark.browser
def test_a_match_a_flock_and_a_field_answer_their_controls(tmp_path, missing):
    for package in ("anywidget", "jupyterlab"):
        if importlib.util.find_spec(package) is None:
            missing(f'{package} is not installed: pip install ".[test]"')
    from tests.live.lab import notebook

    with chromium(missing) as browser, notebook(browser, tmp_path, CELLS) as lab:
        page, errors = lab.page, []
        page.on("console", lambda message: "blob:" in message.location["url"] and errors.append(message.text))
        view = lab.run(0)
        lab.wait("shown.now === 0")
        press(view, "Step")
        lab.wait("shown.now === 1")
        view.locator("input").nth(1).fill("5")
        view.get_by_text("has restarted").wait_for()
        lab.wait("shown.count === 6 && shown.now === 0")
        press(view, "Play")
        lab.wait("shown.now > 10")
        page.keyboard.down("ArrowDown")
        lab.wait("shown.y(5, shown.now) > 13")
        page.keyboard.up("ArrowDown")
        press(view, "Paint walls")
        drag(page, view.locator("canvas").first, (0.35, 0.18), (0.35, 0.99))
        view.locator("input").first.fill("8")
        lab.wait("shown.x(0, shown.now) > 13")
        page.screenshot(path=tmp_path / "match.png")
        lab.run(1)  # while it plays
        assert view.locator("img").is_hidden()
        lab.run(2)
        view.locator("img").wait_for()

        view = lab.run(3)
        press(view, "Play")
        view.locator(".status", has_text="order 1.00").wait_for()
        view.locator("input").fill("6")
        view.locator(".status", has_text="order 0.0").wait_for()
        press(view, "Pause")
        page.screenshot(path=tmp_path / "flock.png")
        view = lab.run(4)
        lab.wait("shown.count === 0")
        drag(page, view.locator("canvas").first, (0.45, 0.5), (0.55, 0.5))
        press(view, "Play")
        lab.wait("shown.now > 30 && shown.scent.scent.values.filter(Boolean).length > 300")
        page.screenshot(path=tmp_path / "field.png")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        assert errors == []

    replay = sw.Replay.load(tmp_path / "played.npz")
    hunter, prey = replay.positions[:, 0], replay.positions[:, 5]
    assert prey[-1, 1] > 13 > prey[0, 1]
    assert np.ptp(hunter[:20], axis=0).max() < 0.5  # at speed 0
    assert not replay.grid_at(-1).passable[3:, 10].any()
    assert hunter[(hunter[:, 0] > 10.5).argmax(), 1] < 3
    assert "data:image/png" in str(json.loads((tmp_path / "live.ipynb").read_bytes())["cells"][0]["outputs"])
