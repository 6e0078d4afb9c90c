"""Who learns: the agents' names and ids, and the checks on their actions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import numeric_array, show, unknown
from swarmai._simulation.scenario import Scenario, squad_values, squads_called


def chosen_squads(scenario: Scenario, squads: str | Iterable[str]) -> tuple[str, ...]:
    """The named squads, and those of the named teams, in the scenario's order."""
    if not isinstance(squads, Iterable):
        raise TypeError(f"squads must be a squad's name or a list of them, not {show(squads)}")
    names = [squads] if isinstance(squads, str) else squads
    chosen = {squad for name in names for squad in squads_called(scenario, name)}
    for name in sorted(name for name in chosen if scenario[f"{name}.neutral"]):
        raise ValueError(f"{show(name)} is neutral, so it has no team to learn for")
    if not chosen:
        raise ValueError(f"squads must name at least one of {', '.join(scenario.squads)}")
    return tuple(name for name in scenario.squads if name in chosen)


class Roster:
    """The learning agents of a scenario, and what is constant about every agent."""

    def __init__(self, scenario: Scenario, learning: tuple[str, ...]) -> None:
        squads = squad_values(scenario)
        counts = [squad["count"] for squad in squads.values()]
        self.names = [f"{name}_{index}" for name in learning for index in range(squads[name]["count"])]
        self.ids = np.flatnonzero(np.repeat([name in learning for name in squads], counts)).astype(np.int32)
        self._known = frozenset(self.names)

        # Exact, so that a weak team's life is not lost in the total.
        life = defaultdict[str, Fraction](Fraction)
        for squad in squads.values():
            life[squad["team"]] += (not squad["neutral"]) * squad["count"] * Fraction(squad["health"])
        total, teams = sum(life.values()), [life[squad["team"]] for squad in squads.values()]
        # For each learner, its team's and its enemies'. Without enemies no damage is dealt, so 1 will do.
        sides = [(float(own or 1), float(total - own or 1)) for own in teams]
        self.life = np.repeat(sides, counts, axis=0)[self.ids]
        self.full_health = np.repeat([squad["health"] for squad in squads.values()], counts)
        self.top_speed = max(1e-3, *(squad["speed"] for squad in squads.values()))

    def check_name(self, agent: object) -> None:
        if not isinstance(agent, str) or agent not in self._known:
            raise ValueError(unknown("agent", agent, self.names[:1000]))

    def numbers(self, actions: Mapping[str, Any], agents: list[str]) -> list[Any]:
        """The discrete actions of `agents`."""
        if not isinstance(actions, Mapping):
            raise TypeError(f"actions must map each agent's name to a number, not {show(actions)}")
        for agent in actions:
            self.check_name(agent)
        return [_action(actions, agent) for agent in agents]

    def directions(self, actions: Mapping[str, Any], agents: list[str]) -> NDArray[np.float64]:
        """The actions of `agents` as an (n, 2) array. Those of agents that have finished are ignored."""
        if not isinstance(actions, Mapping):
            raise TypeError(f"actions must map each agent's name to a direction, not {show(actions)}")
        try:
            array = np.array([actions[agent] for agent in agents])
        except (KeyError, ValueError, OverflowError):
            array = np.zeros(0)
        if (
            len(actions) != len(agents)
            or array.shape != (len(agents), 2)
            or array.dtype.kind not in "biuf"
            or np.count_nonzero(np.isfinite(array)) < array.size
        ):
            for agent in actions:
                self.check_name(agent)
            array = np.array([_direction(actions, agent) for agent in agents])
        return array.astype(np.float64, copy=False)


def _action(actions: Mapping[str, Any], agent: str) -> Any:
    if agent not in actions:
        raise ValueError(f"there is no action for {show(agent)}; give one for each of env.agents")
    return actions[agent]


def _direction(actions: Mapping[str, Any], agent: str) -> NDArray[Any]:
    direction = numeric_array(f"the action of {show(agent)}", _action(actions, agent))
    if direction.shape != (2,) or not np.isfinite(direction).all():
        raise ValueError(
            f"the action of {show(agent)} must be a finite direction (x, y), not {show(actions[agent])}"
        )
    return direction
