"""Capture the flag: carry the enemy's flag to your base. The fallen drop it, and come back in five seconds.

A round robin tells how many of six should stay at home. Writes flags.html, the league's report.
"""

import numpy as np

import swarmai as sw

PLAYERS = {"unit": "swarmer", "count": 6, "respawn": 5}
FLAG = {"unit": "runner", "neutral": True, "solid": False}
FIELD = sw.Scenario(
    {
        "map": "city",  # it is symmetric under a half turn
        "time_limit": 120,
        "squads": {
            "red": PLAYERS | {"spawn": "top-left", "goal": "blue_flag"},
            "blue": PLAYERS | {"spawn": "bottom-right", "goal": "red_flag"},
            "red_flag": FLAG | {"spawn": "top-left"},
            "blue_flag": FLAG | {"spawn": "bottom-right"},
        },
        "zones": {"red_base": {"area": "top-left"}, "blue_base": {"area": "bottom-right"}},
    }
)


@sw.rules(state=3, compiled=True)
def capture(world: sw.World, burden: float = 0.8) -> None:
    """A player's mark is 1 while it carries a flag. A flag's state is its carrier plus 1, and its home."""
    for team, other in (("red", "blue"), ("blue", "red")):
        flag = world.ids(other + "_flag")[0]
        if world.tick == 0:
            world.state[flag, 1:] = world.positions[flag]
        carrier = int(world.state[flag, 0]) - 1
        if carrier < 0:
            for taker in world.near(world.positions[flag], 0.5, team)[:1]:
                world.state[flag, 0], world.state[taker, 0], world.speeds[taker] = taker + 1, 1, 3 * burden
        elif world.health[carrier] <= 0 or carrier in world.inside(team + "_base"):
            world.add_score(team, 1 if world.health[carrier] > 0 else 0)
            world.state[flag, 0], world.state[carrier, 0], world.speeds[carrier] = 0, 0, 3
            world.positions[flag] = world.state[flag, 1:]
        else:
            world.positions[flag] = world.positions[carrier]


@sw.strategy(every=6, compiled=True, tactics=True)
def raid(view: sw.SquadView, guards: int = 0) -> np.ndarray:
    """The guards follow their own flag. The others go for the enemy's, and whoever has it runs home."""
    side = view.squads[0]
    base, goals = view.zone("blue_base" if side else "red_base"), np.empty((len(view.ids), 2))
    for i in range(len(view.ids)):
        goals[i] = view.neutrals.positions[side if view.ids[i] % 6 < guards else 1 - side]
        if view.marks[i]:
            goals[i] = base[len(base) // 2] + 0.5
    return view.toward(goals)


if __name__ == "__main__":
    settings = {f"{guards} guards": {"red.params.guards": guards} for guards in (0, 2, 4)}
    entries = dict.fromkeys(settings, raid)
    league = sw.league(entries, settings=settings, scenario=FIELD, rules=capture, rivals=["flow"])
    print(league.standings.round(2).to_string(index=False), league.payoffs.round(2), sep="\n\n")
    league.report("flags.html")
