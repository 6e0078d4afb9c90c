"""The matches whose every bit is pinned in golden.txt.

Run as a script it writes that file or, with --check, compares the installed package with it.
"""

import sys
from pathlib import Path

import numpy as np

import swarmai as sw
from swarmai._base.files import DATA
from swarmai._simulation.scenario.schema import STRATEGIES

FILE = Path(__file__).with_name("golden.txt")
HEADER = f"model version {sw.MODEL_VERSION}"
SEEDS = (0, 1, 2, 2**64 - 1)


def scenarios():
    """Every built-in scenario, and the hunt with each strategy, on even ground and on ground with costs."""
    named = {path.stem: sw.Scenario.load(path.stem) for path in sorted((DATA / "scenarios").glob("*.toml"))}
    city = named["hunt"].grid
    y, x = np.indices(city.passable.shape)
    muddy = sw.Grid(city.passable, cost=1 + (7 * x + 3 * y) % 11 / 10)
    for strategy in STRATEGIES:
        hunt = named["hunt"].replace({"swarm.strategy": strategy, "swarm.count": 20, "time_limit": 60})
        named |= {f"hunt-{strategy}": hunt, f"hunt-{strategy}-costs": hunt.replace({"map": muddy})}
    hill = {"zones.hill": {"area": "center", "hold": 10}, "red.goal": "hill", "blue.goal": "hill"}
    named["duel-hill-fog"] = named["duel"].replace(hill | {"fog": True})
    named["escort-evade-costs"] = named["escort"].replace({"wagons.strategy": "evade", "map": muddy})
    return named


def played():
    """A line for each match: its scenario, seed, ticks and state hash."""
    results = ((name, sw.play(one, seed=seed).metrics) for name, one in scenarios().items() for seed in SEEDS)
    return [f"{name} {row['seed']} {row['ticks']} {row['state_hash']}" for name, row in results]


def stored():
    """The header, and the lines."""
    header, *lines = FILE.read_text(encoding="utf-8").splitlines()
    return header, lines


def rewrite():
    lines = played()
    if FILE.exists():
        header, old = stored()
        if header == HEADER and ".dev" not in sw.__version__ and not set(old) <= set(lines):
            sys.exit("matches have changed, so raise MODEL_VERSION in swarmai/_version.py first")
    FILE.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        rewrite()
    elif stored() != (HEADER, played()):
        sys.exit("this build does not give the golden hashes")
