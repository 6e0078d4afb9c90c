"""Repenning's soccer: the ball and both teams have a scent, and nobody plans a route.

Players climb the scent of the ball. Those who also heed the teams' scents spread out, and kick towards mates
and away from opponents. The rules are our own, built on his idea. Writes soccer.html.
"""

import numpy as np

import swarmai as sw

SIZE = np.array([45.0, 29.0])
WAYS = np.column_stack([np.cos(np.arange(12) * np.pi / 6), np.sin(np.arange(12) * np.pi / 6)])
PLAYERS = {"unit": "runner", "count": 7, "strategy": "player"}
PITCH = sw.Scenario(
    {
        "map": sw.Grid(np.ones((29, 45), bool)),
        "time_limit": 90,
        "squads": {
            "red": PLAYERS | {"spawn": [0, 0, 20, 29]},
            "blue": PLAYERS | {"spawn": [25, 0, 20, 29]},
            "ball": {"unit": "runner", "neutral": True, "solid": False, "spawn": [[22, 14]]},
        },
        "layers": {name: {"rate": 0.22, "decay": 0.06} for name in ("ball", "red", "blue")},
    }
)


@sw.rules(state=2, compiled=True)
def soccer(world: sw.World, power: float = 0.5) -> None:
    """The ball's state is its velocity. A player's action is its kick: one of WAYS, counted from 1."""
    ball = world.ids("ball")[0]
    place, velocity = world.positions[ball], world.state[ball]
    kickers = [one for one in world.near(place, 0.5) if world.actions[one]]
    if len(kickers) and np.hypot(velocity[0], velocity[1]) < power / 2:
        velocity[:] = power * WAYS[int(world.actions[kickers[int(world.random() * len(kickers))]]) - 1]
    if not 0.6 < place[0] + velocity[0] < SIZE[0] - 0.6 and abs(place[1] - SIZE[1] / 2) < 3:
        world.add_score("red" if place[0] > SIZE[0] / 2 else "blue", 1)
        place[:], velocity[:] = SIZE / 2, 0
    for axis in range(2):
        velocity[axis] *= 0.94 if 0.6 < place[axis] + velocity[axis] < SIZE[axis] - 0.6 else -0.94
        place[axis] += velocity[axis]
    if world.tick % 4 == 0:
        for name in ("ball", "red", "blue"):
            for one in world.ids(name):
                world.layer(name)[int(world.positions[one, 1]), int(world.positions[one, 0])] += 1


def smell(scent: np.ndarray, x: float, y: float) -> float:
    """Scent fades by a factor a cell, so its logarithm weighs the near and the far alike."""
    return np.log(scent[int(min(max(y, 0), SIZE[1] - 1)), int(min(max(x, 0), SIZE[0] - 1))] + 1e-30)


@sw.strategy(every=8, compiled=True)
def player(view: sw.SquadView, heed: float = 1.0) -> np.ndarray:
    ball, own, other, goal = view.layer("ball"), view.layer("red"), view.layer("blue"), SIZE[0]
    if view.squads[0] == 1:
        own, other, goal = other, own, 0.0
    runs = view.neutrals.positions[0] - view.positions
    gaps, kicks = np.hypot(runs[:, 0], runs[:, 1]), np.zeros(len(runs))
    for i, (x, y) in enumerate(view.positions):
        appeal = np.array([0.1 * view.random() for _ in WAYS])
        for way, (dx, dy) in enumerate(WAYS):
            if gaps[i] < 2:  # where to kick
                u, v = x + 6 * dx, y + 6 * dy
                appeal[way] += heed * (smell(own, u, v) - smell(other, u, v)) - np.hypot(
                    goal - u, SIZE[1] / 2 - v
                )
            else:  # the two nearest chase, and the rest make for free ground on the way to the goal
                u, v, frees = x + 2 * dx, y + 2 * dy, heed * ((gaps < gaps[i]).sum() > 1)
                appeal[way] += smell(ball, u, v) - frees * (1.5 * smell(own, u, v) + 0.1 * abs(goal - u))
        if gaps[i] < 2:
            kicks[i], runs[i] = appeal.argmax() + 1, 10 * runs[i]
        else:
            runs[i] = WAYS[appeal.argmax()]
    view.act(kicks)
    return runs


if __name__ == "__main__":
    entries, settings = {"heeding": player, "heedless": player}, {"heedless": {"red.params.heed": 0}}
    league = sw.league(
        entries, settings=settings, scenario=PITCH, rules=soccer, rivals=[], metric="score.red"
    )
    print(league.standings.round(2).to_string(index=False))
    league.results.replay(0).save("soccer.html")
