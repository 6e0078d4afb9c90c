"""An encounter from Magicka: three wizards break a barricade, behind which a shaman heals a horde of goblins.

A wizard's blast hurts all around and throws them back, and potions restore life. Writes magicka.html.
"""

import numpy as np

import swarmai as sw

floor = np.ones((16, 32), bool)
floor[:, 14] = False
THING = {"unit": "runner", "neutral": True}
ENCOUNTER = sw.Scenario(
    {
        "map": sw.Grid(floor),
        "time_limit": 120,
        "squads": {
            "wizards": {
                "unit": "hero",
                "count": 3,
                "strategy": "wizard",
                "spawn": [1, 5, 3, 6],
                "health": 100,
            },
            "goblins": {
                "unit": "goblin",
                "team": "horde",
                "count": 50,
                "strategy": "flow",
                "spawn": [20, 1, 10, 14],
            },
            "shaman": {
                "unit": "archer",
                "team": "horde",
                "strategy": "flow",
                "spawn": [[29, 8]],
                "health": 60,
            },
            "barricade": THING | {"spawn": [[13, 7]], "radius": 0.45, "health": 60, "mass": 1e6},
            "potions": THING | {"count": 3, "spawn": [2, 1, 10, 14], "solid": False},
        },
        "zones": {"gate": {"area": [14, 6, 1, 4]}},
    }
)


@sw.rules(state=1, compiled=True)
def magic(world: sw.World, blast: float = 8.0, heal: float = 6.0, potion: float = 50.0) -> None:
    """A wizard's mark is the time at which it can blast again."""
    if not len(world.ids("barricade")) and not world.grid.passable[6, 14]:
        world.set_cells("gate", cost=2.0)  # rubble
    for one in world.ids("wizards"):
        place = world.positions[one]
        for bottle in world.near(place, 0.6, "potions"):
            world.health[one], world.health[bottle] = min(world.health[one] + potion, 100), 0
        if world.actions[one] and world.time >= world.state[one, 0]:
            world.state[one, 0] = world.time + 4
            for victim in world.near(place, 2.5, "horde"):
                offset = world.positions[victim] - place
                thrown = world.positions[victim] + 2 * offset / (np.hypot(offset[0], offset[1]) + 0.01)
                if world.visible(place, thrown):
                    world.positions[victim] = thrown
                world.damage(victim, blast, one)
    for shaman in world.ids("shaman"):
        for goblin in world.near(world.positions[shaman], 8.0, "goblins"):
            world.health[goblin] = min(world.health[goblin] + heal / 30, 20)


@sw.strategy(every=3, compiled=True)
def wizard(view: sw.SquadView) -> np.ndarray:
    barricade = view.neutrals.squads == 3
    if barricade.any():
        view.attack(view.neutrals.ids[barricade][0])
        return view.toward(view.neutrals.positions[barricade][0] - np.array([4.0, 0.0]))
    directions, crowded = view.builtin("flow"), np.zeros(len(view.ids))
    for i in range(len(view.ids)):
        crowded[i] = (((view.enemies.positions - view.positions[i]) ** 2).sum(axis=1) < 4).sum() >= 2
        if view.health[i] < 50 and len(view.neutrals.ids):
            directions[i] = view.toward(view.neutrals.positions[i % len(view.neutrals.ids)])[i]
    view.act(crowded)
    return directions


if __name__ == "__main__":
    factors = {"rules.blast": [0.0, 8.0, 16.0], "rules.heal": [0.0, 6.0]}
    results = sw.sweep(ENCOUNTER, factors, repeats=100, strategies={"wizard": wizard}, rules=magic)
    summary = sw.stats.summarize(results, team="wizards")
    print(summary[[*factors, "win_rate", "win_low", "win_high"]].round(2).to_string(index=False))
    results.replay(300).save("magicka.html")
