"""The words that figures and tables show for columns and levels."""

import numbers
from collections.abc import Sequence

from swarmai._simulation.scenario.schema import METRICS, PARAMETERS
from swarmai._statistics.matches import TIME_SURVIVED, TIME_TO_WIN, WIN_RATE

_OF_MATCH = {
    WIN_RATE: "Win rate",
    TIME_TO_WIN: "Time to win (s)",
    TIME_SURVIVED: "Time survived (s)",
    "map": "Map",
    "strategy": "Strategy",
    "opponent": "Opponent",
    "speed_ratio": "Speed ratio",
    "time_limit": "Time limit (s)",
    "duration": "Match length (s)",
    "ticks": "Match length (ticks)",
}
_OF_TEAM = {
    WIN_RATE: "Win rate of {}",
    TIME_TO_WIN: "Time for {} to win (s)",
    TIME_SURVIVED: "Time survived by {} (s)",
}
# {} stands for " of" and the name of the squad.
_OF_SQUAD = {
    "count": "Size{} (agents)",
    "strategy": "Strategy{}",
    "unit": "Unit{}",
    "spawn": "Spawn region{}",
    "speed": "Speed{} (cells/s)",
    "shot.speed": "Shot speed{} (cells/s)",
    "radius": "Radius{} (cells)",
    "sight": "Sight{} (cells)",
    "astar.interval": "A* interval{} (s)",
    "astar.route_lifetime": "A* route lifetime{} (s)",
    "target.choice": "Target choice{}",
    "attack.choice": "Attack choice{}",
    "first_contact": "First contact{} (s)",
    "planner_seconds": "Planner time{} (s)",
}


def level_name(level: object) -> str:
    if isinstance(level, numbers.Real) and not isinstance(level, numbers.Integral):
        return "none" if level != level else f"{float(level):g}"
    return str(level)


def column_label(name: str, squads: Sequence[str], team: str | None = None) -> str:
    """Turns "prey.speed" into "Speed of prey (cells/s)". A column that a user has named keeps its name."""
    if name in _OF_TEAM and team is not None:
        return _OF_TEAM[name].format(team)
    for squad in squads:
        if name.startswith(f"{squad}.") and (words := _squad_words(name.removeprefix(f"{squad}."))):
            return words.replace("{}", f" of {squad}")
    return _OF_MATCH.get(name, name)


def _squad_words(key: str) -> str | None:
    if key in _OF_SQUAD:
        return _OF_SQUAD[key]
    if key not in PARAMETERS and not key.startswith("params.") and all(key != one.name for one in METRICS):
        return None
    words = key.removeprefix("params.").replace(".", " ").replace("_", " ")
    in_seconds = key in PARAMETERS and PARAMETERS[key].kind == "TICKS"
    return words[:1].upper() + words[1:] + "{}" + (" (s)" if in_seconds else "")
