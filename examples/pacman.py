"""Repenning's Pac-Man: ghosts that absorb the runner's scent take different corridors and surround it.

The runner is faster than the ghosts, and scores by eating pellets. Two controls tell the cause: the same
ghosts letting the scent pass, and ghosts that all take the shortest route. Writes pacman.html.
"""

import numpy as np

import swarmai as sw

MAZE = sw.Scenario.load("pacman").replace(
    {"layers.pellets": {}, "runner.strategy": "eater", "time_limit": 120}
)
ARMS = {
    "absorb the scent": {"ghosts.strategy": "diffusion"},
    "let it pass": {"ghosts.strategy": "diffusion", "ghosts.diffusion.transmit": 1.0},
    "shortest route": {"ghosts.strategy": "flow"},
}


@sw.rules(every=3, compiled=True)
def pellets(world: sw.World) -> None:
    left = world.layer("pellets")
    if world.tick == 0:
        left[:] = world.grid.passable
    for runner in world.ids("runner"):
        x, y = int(world.positions[runner, 0]), int(world.positions[runner, 1])
        world.add_score("runner", left[y, x])
        left[y, x] = 0
    if not left.any():
        world.end("runner")


@sw.strategy(every=4, compiled=True)
def eater(view: sw.SquadView, caution: float = 5.0) -> np.ndarray:
    """It eats the nearest pellet, unless a ghost is within `caution` cells by the way."""
    ways = view.distances(view.positions[0])
    for x, y in view.enemies.positions:
        if ways[int(y), int(x)] < caution:
            return view.builtin("evade")
    nearest = np.where(view.layer("pellets") > 0, ways, np.inf).argmin()
    return view.toward((nearest % view.grid.width, nearest // view.grid.width))


if __name__ == "__main__":
    results = sw.sweep(MAZE, {"arm": ARMS}, repeats=100, strategies={"eater": eater}, rules=pellets)
    metrics = ["score.runner", "ghosts.encirclement"]
    summary = sw.stats.summarize(results, team="ghosts", metrics=metrics)
    print(summary[["arm", "win_rate", *metrics]].round(2).to_string(index=False))
    differences = sw.stats.compare(results, factor="arm", baseline="absorb the scent", metrics=metrics)
    print("\nEach control minus the absorbing ghosts, with 95% intervals:")
    print(differences[["arm", "metric", "difference", "low", "high"]].round(2).to_string(index=False))

    # A typical match, and not the best one: the seed of the median score against absorbing ghosts.
    table = results.table
    seed = table[table["arm"] == "absorb the scent"].sort_values("score.runner")["seed"].iloc[50]
    absorbing, passing, _ = map(results.replay, table.index[table["seed"] == seed])
    absorbing.beside(passing, titles=["Ghosts absorb the scent", "Ghosts let it pass"]).save("pacman.html")
