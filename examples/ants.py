"""Ants that lay pheromone on their way home, beside ants that do not, on 40 maps. Writes ants.html."""

import numpy as np

import swarmai as sw

WAYS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
ANTS = {"unit": "runner", "count": 40, "strategy": "ant", "spawn": "center", "radius": 0.2, "solid": False}
NEST = sw.Scenario(
    {
        "map": "village",
        "time_limit": 120,
        "squads": {"ants": ANTS},
        "zones": {"nest": {"area": "center"}},
        "layers": {"food": {}, "pheromone": {"rate": 0.0005, "decay": 0.002}},
    }
)


@sw.rules(every=3, state=1, compiled=True)
def foraging(world: sw.World, lay: float = 1.0, piles: int = 3) -> None:
    """An ant's mark is 1 while it carries food."""
    food, pheromone, grid = world.layer("food"), world.layer("pheromone"), world.grid
    floor = np.flatnonzero(grid.passable) if world.tick == 0 else np.zeros(1, np.int64)
    for _ in range(piles if world.tick == 0 else 0):
        cell = floor[int(world.random() * len(floor))]
        food[cell // grid.width, cell % grid.width] = 200
    for one in world.inside("nest"):
        world.add_score("ants", world.state[one, 0])
        world.state[one, 0] = 0
    for one in world.ids("ants"):
        x, y = int(world.positions[one, 0]), int(world.positions[one, 1])
        if not world.state[one, 0] and food[y, x] > 0:
            world.state[one, 0], food[y, x] = 1, food[y, x] - 1
        pheromone[y, x] += lay * world.state[one, 0]


@sw.strategy(every=5, state=1, compiled=True)
def ant(view: sw.SquadView) -> np.ndarray:
    """With food it goes home. Without, it steps to food, or along a trail away from home, or wanders on."""
    nest, food, pheromone = view.zone("nest"), view.layer("food"), view.layer("pheromone")
    home = nest[len(nest) // 2]
    directions, away = view.toward(home), view.distances(home)
    for i in np.flatnonzero(view.marks == 0):
        is_stuck = np.hypot(view.velocities[i, 0], view.velocities[i, 1]) < 2
        view.state[i, 0] += (view.random() - 0.5) * (6.3 if is_stuck else 1)
        directions[i], best = (np.cos(view.state[i, 0]), np.sin(view.state[i, 0])), 0.3
        x, y = int(view.positions[i, 0]), int(view.positions[i, 1])
        for dx, dy in WAYS:
            u, v = min(max(x + dx, 0), view.grid.width - 1), min(max(y + dy, 0), view.grid.height - 1)
            appeal = 1000 * food[v, u] + pheromone[v, u] * (away[v, u] > away[y, x])
            if appeal > best:
                directions[i], best = 3 * (np.array([u + 0.5, v + 0.5]) - view.positions[i]), appeal
    return directions


if __name__ == "__main__":
    factors = {"map": {name: {"map": one} for name, one in sw.maps.suite().items()}, "rules.lay": [0.0, 1.0]}
    results = sw.sweep(NEST, factors, repeats=2, strategies={"ant": ant}, rules=foraging)
    gain = sw.stats.compare(results, factor="rules.lay", baseline=0.0, by=[], metrics="score.ants")
    print("Food gathered without pheromone and with it, and the gain with its 95% interval:")
    print(gain[["baseline_mean", "mean", "difference", "low", "high"]].round(1).to_string(index=False))
    results.replay(2).save("ants.html")
