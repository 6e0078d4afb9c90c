"""Draws the manual's pictures into docs/media. `hunt.gif` comes from the code in docs/replays.md."""

import shutil
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import swarmai as sw

MEDIA = Path(__file__).parents[1] / "media"


def row(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    figure, axes = plt.subplots(1, count, figsize=(width, height), layout="constrained", squeeze=False)
    return figure, list(axes[0])


def save(figure: Figure, name: str) -> None:
    figure.savefig(MEDIA / name, dpi=110)


def maps() -> None:
    figure, axes = row(5, 10, 1.8)
    for ax, name in zip(axes, ("yard", "village", "city", "maze", "gorge"), strict=True):
        sw.plot.grid(name, ax=ax).set(title=name, xticks=[], yticks=[], xlabel="", ylabel="")
    save(figure, "maps.png")


def paths() -> None:
    figure, (left, right) = row(2, 9, 3.2)
    sw.plot.path(sw.find_path("city", (0, 0), (47, 35)), ax=left)
    sw.plot.field(sw.distance_field("city", (47, 35)), ax=right)
    save(figure, "paths.png")


def diffusion() -> None:
    field = sw.DiffusionField(
        sw.Grid.from_text("#########\n#.......#\n#.#####.#\n#.#####.#\n#.......#\n#########")
    )
    field.set_sources([(4, 1)])
    field.set_blockers(hunters := [(2, 4), (3, 4)], transmit=0.01)
    field.step(200)
    figure, (ax,) = row(1, 4.6, 2.7)
    sw.plot.field(field, ax=ax).set(xticks=[], yticks=[])
    for hunter in hunters:
        sw.plot.path(field.climb(hunter), ax=ax)
    save(figure, "diffusion.png")


def net(chase: sw.Replay) -> None:
    figure, axes = row(3, 10, 2.9)
    for ax, second in zip(axes, (3, 11, 17), strict=True):
        sw.plot.snapshot(chase, tick=30 * second, ax=ax).set(xticks=[], yticks=[])
    for color_bar in figure.axes[3:]:
        color_bar.set_visible(False)
    save(figure, "net.png")


def objectives() -> None:
    figure, axes = row(2, 9, 4)
    for ax, name in zip(axes, ("escort", "hide"), strict=True):
        replay = sw.play(name, seed=1, record=True).replay
        team = "seekers" if name == "hide" else None
        sw.plot.snapshot(replay, tick=replay.ticks // 3, layers=["trails", "zones"], team=team, ax=ax)
        ax.set(xlabel=f"{name}, as the {team} know it" if team else name, xticks=[], yticks=[])
    save(figure, "objectives.png")


def sizes() -> None:
    design = {
        "swarm.strategy": ["astar", "diffusion"],
        "swarm.count": [4, 8, 12],
        "character.speed": [3.0, 4.0],
    }
    results = sw.sweep("hunt", design, repeats=10, progress=False)
    figure, (ax,) = row(1, 3.4, 2.8)
    sw.plot.metric(results, x="swarm.count", by="swarm.strategy", ax=ax).set_title("", loc="right")
    save(figure, "sizes.png")


def viewer(chase: sw.Replay) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        chase.save(file := Path(folder, "chase.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 860, "height": 640})
        page.goto(file.as_uri())
        for key in ("Home", *["Shift+ArrowRight"] * 11):
            page.keyboard.press(key)
        page.screenshot(path=MEDIA / "viewer.png")


if __name__ == "__main__":
    chase = sw.play("chase", record=True).replay
    chase.save(MEDIA / "chase.gif", layers=["drawings", "trails"], width=480, speed=3)
    battle = sw.play("battle", record=True).replay
    first_shot = int(battle.events.query("kind == 'shot'")["tick"].min())
    battle.save(
        MEDIA / "battle.gif", layers=["aims", "shots", "health", "trails"], start=max(first_shot - 90, 0)
    )
    net(chase)
    viewer(chase)
    maps()
    paths()
    diffusion()
    objectives()
    sizes()
