"""How release 1.1.0 made the subfolders and JSON files here. They are never made again.

Run it with that release installed. `scenario.toml`, `replay.npz` and `sweep/` are of one scenario with zones,
fog and a late squad, and its match with seed 1.
"""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np

import swarmai as sw

HERE = Path(__file__).parent
map_facts = runpy.run_path(str(HERE.parent / "1.0/make.py"))["map_facts"]

UNITS = ("swarmer", "gunner", "runner", "goblin", "warrior", "archer", "troll", "hero")
SCENARIOS = ("hunt", "chase", "duel", "pacman", "warband", "siege", "escort", "hide")
ROOM = sw.Grid.from_text("\n".join(["." * 12] * 3 + [".....##....."] * 2 + ["." * 12] * 3))


@sw.strategy(every=3)
def ahead(view, seconds=1.0):
    return view.toward(view.enemies.positions[0] + seconds * view.enemies.velocities[0])


def frames(replay):
    return len(replay.positions)


def alive(replay):
    counts = np.isfinite(replay.health).sum(axis=1)
    return {second: counts[min(30 * second, replay.ticks)] for second in (0, 2)}


def write_json(name, table):
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    (HERE / name).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def make_folders():
    quiet = {"workers": 1, "progress": False}
    league = sw.league({"ahead": ahead}, maps=sw.maps.suite(2), out=HERE / "league", **quiet)
    league.results.to_csv(HERE / "league/table.csv")
    league.standings.to_csv(HERE / "league/standings.csv", index=False)

    hunt = sw.Scenario.load("hunt").replace({"map": ROOM, "time_limit": 6, "swarm.count": 4})
    factors = {"swarm.strategy": ["leader", "ahead"], "swarm.unit": ["swarmer", "troll"]}
    measures = {"frames": frames, "alive": alive}
    folder = HERE / "measured"
    results = sw.sweep(
        hunt, factors, repeats=3, strategies={"ahead": ahead}, measures=measures, out=folder, **quiet
    )
    results.to_csv(folder / "table.csv")
    sw.stats.summarize(results, team="swarm").to_csv(folder / "summary.csv", index=False)

    study = ["study", "--repeats", "2", "--workers", "1", "--out", HERE / "study"]
    subprocess.run([Path(sys.executable).with_name("swarmai"), *study], check=True)
    for unwanted in [HERE / "study/report.html", *HERE.rglob(".lock")]:
        unwanted.unlink()


def make_scenarios():
    """Each file, and the value in force for every key of its squads."""
    from swarmai._simulation.scenario import squad_values

    squads = {
        "trolls": {"unit": "troll", "count": 2, "strategy": "flow", "spawn": "left", "team": "wild"},
        "band": {"count": 6, "strategy": "leader", "spawn": "right"},
        "wolves": {"unit": "wolf", "count": 3, "strategy": "leader", "leader.pace": 0.9, "team": "wild"},
        "ghosts": {"unit": "ghost", "count": 2, "strategy": "flow", "team": "wild"},
    }
    units = {"wolf": {"base": "goblin", "speed": 4.0}, "ghost": {"speed": 2.0}}
    scenarios = {name: sw.Scenario.load(name) for name in SCENARIOS}
    scenarios["troll"] = sw.Scenario({"map": "yard", "time_limit": 30, "units": units, "squads": squads})
    scenarios["units"] = sw.Scenario({"map": "gorge", "squads": {unit: {"unit": unit} for unit in UNITS}})
    (HERE / "scenarios").mkdir()
    for name, scenario in scenarios.items():
        scenario.save(HERE / "scenarios" / f"{name}.toml")
    write_json(
        "scenarios.json",
        {
            f"{name}/{squad}": values
            for name, scenario in scenarios.items()
            for squad, values in squad_values(scenario).items()
        },
    )


def make_maps():
    passable = ROOM.passable
    grids = {
        "room": ROOM,
        "walled": sw.Grid(~passable),
        "chasm": sw.Grid.from_text("..~~.#\n.#~~..\n......"),
        "muddy": sw.Grid(passable, cost=1 + np.indices(passable.shape)[1] % 3),
        "slope": sw.Grid(passable, cost=0.5 + np.indices(passable.shape)[1] / 8),
    }
    (HERE / "maps").mkdir()
    facts = {}
    for name, grid in grids.items():
        for ending in ("map", "txt", "csv", "tsv", "npy", "png"):
            try:
                grid.save(HERE / "maps" / f"{name}.{ending}")
            except ValueError:  # the format cannot hold it
                continue
            facts[f"{name}.{ending}"] = map_facts(grid)
    write_json("maps.json", facts)


def make_replays():
    nobody = sw.Scenario({"map": ROOM, "time_limit": 1, "fog": True, "squads": {"one": {"count": 0}}})
    (HERE / "replays").mkdir()
    sw.play(nobody, record=True).replay.save(HERE / "replays/nobody.npz")


if __name__ == "__main__":
    if sw.__version__ != "1.1.0" or (HERE / "league").exists():
        sys.exit("this needs release 1.1.0, and a folder without the files that it makes")
    make_scenarios()
    make_maps()
    make_replays()
    make_folders()
