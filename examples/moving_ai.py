"""Runs a Moving AI path-finding benchmark with A* and with jump point search, and checks every length.

Give it a .map and its .scen file from https://movingai.com/benchmarks/grids.html. Without them it makes up
problems on a generated village, whose right answers come from a distance field. Writes moving_ai.png.
"""

import argparse
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import swarmai as sw

START, GOAL = ["start_x", "start_y"], ["goal_x", "goal_y"]


def made_up_problems(grid: sw.Grid, count: int) -> pd.DataFrame:
    floor = np.argwhere(grid.passable)[:, ::-1]
    rows = []
    for (x, y), goal in np.random.default_rng(0).choice(floor, (count, 2)):
        rows.append((x, y, *goal, sw.distance_field(grid, [goal])[y, x]))
    return pd.DataFrame(rows, columns=[*START, *GOAL, "length"])


def solve(grid: sw.Grid, problems: pd.DataFrame, method: str) -> pd.DataFrame:
    pairs = list(zip(problems[START].to_numpy(), problems[GOAL].to_numpy(), strict=True))
    sw.find_path(grid, *pairs[0], method=method)  # the first search sets up what the others reuse
    rows = []
    for start, goal in pairs:
        began = time.perf_counter()
        path = sw.find_path(grid, start, goal, method=method)
        seconds = time.perf_counter() - began
        rows.append((np.inf, 0, seconds) if path is None else (path.cost, path.expanded, seconds))
    return pd.DataFrame(rows, columns=["cost", "expanded", "seconds"])


def run(grid: sw.Grid, problems: pd.DataFrame) -> int:
    """Returns the number of wrong answers."""
    print(f"{len(problems):,} problems on a {grid.width} x {grid.height} map")
    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
    wrong = 0
    for method, color in (("astar", "#d55e00"), ("jps", "#332288")):
        found = solve(grid, problems, method)
        right_answers = np.isclose(found["cost"], problems["length"], rtol=1e-5, atol=0.005)  # files round
        wrong += np.count_nonzero(~right_answers)
        print(
            f"{method:>5}: {right_answers.sum():,} optimal, with {found['expanded'].mean():,.0f} nodes "
            f"and {found['seconds'].mean() * 1e6:,.0f} microseconds each"
        )
        right.scatter(found["cost"], found["expanded"], s=6, color=color, label=method)
    right.set(xlabel="length of the route", ylabel="nodes expanded", yscale="log")
    right.legend()

    longest = problems.iloc[found["cost"].replace(np.inf, -1).argmax()]
    sw.plot.grid(grid, ax=left).set_title("The longest route")
    if path := sw.find_path(grid, longest[START].tolist(), longest[GOAL].tolist()):
        sw.plot.path(path, ax=left)
    figure.savefig("moving_ai.png")
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", nargs="?", help="a .map file")
    parser.add_argument("scen", nargs="?", help="its problems; by default the map's path and .scen")
    parser.add_argument("--size", type=int, default=256, help="side of the generated map")
    parser.add_argument("--problems", type=int, default=300, help="problems on the generated map")
    options = parser.parse_args()

    try:
        if options.map is None:
            grid = sw.maps.village(options.size, options.size, seed=0)
            problems = made_up_problems(grid, options.problems)
        else:
            grid, problems = (
                sw.Grid.load(options.map),
                sw.maps.read_scen(options.scen or f"{options.map}.scen"),
            )
        if problems.empty:
            parser.error("there are no problems to solve")
        wrong = run(grid, problems)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if wrong:
        raise SystemExit(f"{wrong:,} lengths differ from the stated ones; are the problems for this map?")


if __name__ == "__main__":
    main()
