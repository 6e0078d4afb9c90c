"""Who plays whom in a league, under which conditions, and how they are scored."""

import functools
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from swarmai._base import checks
from swarmai._base.checks import show, unknown
from swarmai._base.files import DATA, PathLike
from swarmai._base.warn import warn
from swarmai._simulation.scenario import Scenario, as_scenario, squad_values
from swarmai._simulation.scenario.schema import PARAMETERS, PARAMS, STRATEGIES, UNIT_PARAMETERS
from swarmai._statistics.matches import TIME_SURVIVED, TIME_TO_WIN, WIN_RATE

Entries = Mapping[str, Callable[..., Any] | str]
Settings = Mapping[str, Mapping[str, Any]]

# An entry may set how its agents behave. What they are, and their dodging, is the same for all.
_BEHAVIOUR = (
    "engage",
    "standoff",
    "smoothing",
    "flock",
    "wander",
    "pursuit",
    "flee",
    "leader",
    "formation",
    "probe",
    "target",
)
_STRATEGIES_OWN = PARAMETERS.keys() - UNIT_PARAMETERS.keys()


@functools.cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "league" / f"{name}.toml").read_text(encoding="utf-8"))


def built_in_rivals(strategy: str) -> list[str]:
    """The built-in hunters or evaders, whichever this strategy is. A user's counts as a hunter."""
    hunts = strategy not in STRATEGIES or STRATEGIES[strategy].hunts
    return [name for name, other in STRATEGIES.items() if other.hunts == hunts and other.steering]


@dataclass(frozen=True)
class Rules:
    """The league of one squad. `kind` is the built-in scenario with the same squads, if it has rules."""

    scenario: Scenario
    squad: str
    kind: str | None

    @classmethod
    def of(cls, source: Scenario | PathLike, squad: str | None) -> "Rules":
        scenario = as_scenario(source)
        if len(scenario.teams) < 2:
            raise ValueError("a league needs a scenario with two teams or more")
        kind = next(
            (
                name
                for name, own in data("rules")["scenarios"].items()
                if tuple(own["squads"]) == scenario.squads
            ),
            None,
        )
        if kind is not None and isinstance(source, str) and source == kind:
            scenario = scenario.replace(data("rules")["scenarios"][kind].get("changes", {}))
        return cls(
            scenario,
            scenario.squads[0] if squad is None else checks.choice("squad", squad, scenario.squads),
            kind,
        )

    @property
    def team(self) -> str:
        return str(self.scenario[f"{self.squad}.team"])

    @property
    def metric(self) -> str:
        """Where one side can only last, nearly every good hunter wins, so time tells them apart."""
        lasting = self.scenario["timeout_winner"]
        squads = [values for values in squad_values(self.scenario).values() if values["team"] == lasting]
        if not squads or any(values["melee.damage"] or values["shot.damage"] for values in squads):
            return WIN_RATE
        return TIME_SURVIVED if lasting == self.team else TIME_TO_WIN

    @property
    def minimize(self) -> bool:
        return self.metric == TIME_TO_WIN

    def variant(self, squad: str, strategy: str) -> dict[str, Any]:
        """The keys that put a built-in strategy on a squad, at its league settings."""
        tuned = data("tuned").get(self.kind or "", {}).get(squad, {}).get(strategy, {})
        return {f"{squad}.{key}": value for key, value in ({"strategy": strategy} | tuned).items()}

    def entrants(self, entries: Entries, settings: Settings) -> dict[str, dict[str, Any]]:
        """The user's entries and then the built-in ones, each with the keys that put it on the squad."""
        entrants = {}
        for name, entry in entries.items():
            if name in STRATEGIES:
                warn(f"your entry {show(name)} takes the place of the built-in strategy of that name")
            if isinstance(entry, str):
                entrants[name] = self.variant(
                    self.squad, checks.choice("built-in strategy", entry, STRATEGIES)
                )
            else:
                entrants[name] = {f"{self.squad}.strategy": name}
        for name in built_in_rivals(self.scenario[f"{self.squad}.strategy"]):
            entrants.setdefault(name, self.variant(self.squad, name))
        for name, own in settings.items():
            if name not in entrants:
                raise ValueError(f"settings: {unknown('entry', name, entrants)}")
            entrants[name] |= self._checked(name, own)
        return entrants

    def _checked(self, name: str, settings: Mapping[str, Any]) -> Mapping[str, Any]:
        if not isinstance(settings, Mapping):
            raise TypeError(
                f"the settings of {show(name)} must be a dict by scenario key, not {show(settings)}"
            )
        for key in settings:
            own = key.removeprefix(f"{self.squad}.") if isinstance(key, str) else key
            if own == key:
                raise ValueError(
                    f"the settings of {show(name)} must be keys of its squad, "
                    f'such as "{self.squad}.engage", not {show(key)}'
                )
            self.scenario.replace({key: settings[key]})
            if not (own.startswith(PARAMS) or own in _STRATEGIES_OWN or own.partition(".")[0] in _BEHAVIOUR):
                raise ValueError(
                    f"{show(name)} may not set {show(key)}, since all entries share the unit and its "
                    "dodging; to change it for all, pass a scenario that has it changed"
                )
        return settings

    def opponents(self, left_out: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Each rival of the first moving enemy squad's strategy, on all enemy squads of that role."""
        moving = {
            name: built_in_rivals(values["strategy"])
            for name, values in squad_values(self.scenario).items()
            if values["team"] != self.team
            and (values["strategy"] not in STRATEGIES or STRATEGIES[values["strategy"]].steering)
        }
        rivals = next(iter(moving.values()), [])
        squads = [name for name in moving if moving[name] == rivals]
        return {
            rival: {key: value for squad in squads for key, value in self.variant(squad, rival).items()}
            for rival in rivals
            if rival not in left_out
        }

    def speeds(self) -> dict[str, Any]:
        """The factor of a chase: the prey's speed, as a multiple of the hunters'."""
        if not (ratios := data("rules")["scenarios"].get(self.kind, {}).get("speeds")):
            return {}
        hunters, prey = self.scenario.squads
        speed = self.scenario[f"{hunters}.speed"]
        return {"speed_ratio": {ratio: {f"{prey}.speed": round(ratio * speed, 9)} for ratio in ratios}}

    def sides(self) -> dict[str, Any]:
        """Two squads that differ only in where they start play from each side."""
        if len(self.scenario.squads) != 2:
            return {}
        (first, one), (second, other) = squad_values(self.scenario).items()
        if any(one[key] != other.get(key) for key in one.keys() - {"team", "strategy", "spawn"}):
            return {}
        return {
            "side": {
                "as given": {},
                "swapped": {f"{first}.spawn": other["spawn"], f"{second}.spawn": one["spawn"]},
            }
        }
