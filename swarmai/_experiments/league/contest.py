"""Who plays whom in a league, under which conditions, and how they are scored."""

import functools
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from swarmai._base import checks
from swarmai._base.checks import show, unknown
from swarmai._base.files import DATA, PathLike
from swarmai._base.warn import warn
from swarmai._simulation.scenario import Scenario, as_scenario, squad_values, squads_called
from swarmai._simulation.scenario.files import BUILT_IN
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


def built_in_rivals(*, hunts: bool, fights: bool = False) -> list[str]:
    """The hunters or the evaders. The hunters that do their own steering are made for an armed enemy."""
    return [
        name
        for name, one in STRATEGIES.items()
        if one.hunts == hunts and (one.steering or (hunts and fights))
    ]


def _is_armed(squad: Mapping[str, Any]) -> bool:
    return bool(squad["melee.damage"] or squad["shot.damage"])


class Contest:
    """`name` is the squad or the team that the entries take. `kind` is the built-in scenario, if any."""

    def __init__(self, source: Scenario | PathLike, name: str | None) -> None:
        self.kind = source if isinstance(source, str) and source in BUILT_IN else None
        self._additions = data("rules")["scenarios"].get(self.kind, {})
        self.scenario = scenario = as_scenario(source).replace(self._additions.get("changes", {}))
        self._values = squad_values(scenario)
        twins = self._twins()
        if name is None:
            name = next(squad for squad, values in self._values.items() if not values["neutral"])
            team = self._values[name]["team"]
            name = team if twins and team not in scenario.squads else name
        self.name, self.squads = name, squads_called(scenario, name)
        self.team: str = self._values[self.squads[0]]["team"]
        if self.team is None:
            raise ValueError(f"{show(name)} is neutral, and can neither win nor score; choose another squad")
        self.mirror = twins if len(self.squads) == len(self._of(self.team)) else {}
        """Where the entries take one of two sides that are alike, the counterpart of each team and squad."""

    def _of(self, team: str | None) -> list[str]:
        return [squad for squad, values in self._values.items() if values["team"] == team]

    def _twins(self) -> dict[str, str]:
        """Two sides are alike if their squads differ only in starts, goals and strategies."""
        scenario, teams = self.scenario, self.scenario.teams
        if (
            len(teams) != 2
            or scenario["timeout_winner"]
            or len(self._of(teams[0])) != len(self._of(teams[1]))
        ):
            return {}
        plain = squad_values(scenario.replace({f"{squad}.strategy": "hold" for squad in scenario.squads}))
        pairs = list(zip(self._of(teams[0]), self._of(teams[1]), strict=True))
        for one, other in pairs:
            keys = (
                key for key in plain[one].keys() - {"team", "spawn", "goal"} if not key.startswith(PARAMS)
            )
            if any(plain[one][key] != plain[other][key] for key in keys) or (plain[one]["goal"] is None) != (
                plain[other]["goal"] is None
            ):
                return {}
        pairs.append((teams[0], teams[1]))
        return dict(pairs) | {other: one for one, other in pairs}

    def _rivals_of(self, squad: str) -> list[str]:
        """An unarmed squad with armed enemies and nowhere to go is prey, whatever strategy it is given."""
        values = self._values[squad]
        threatened = any(
            _is_armed(one) for one in self._values.values() if one["team"] not in (None, values["team"])
        )
        known = STRATEGIES.get(values["strategy"]) if values["strategy"] != "hold" else None
        if not _is_armed(values) and values["goal"] is None and threatened:
            hunts = False
        else:
            hunts = known.hunts if known else values["team"] != self.scenario["timeout_winner"]
        return built_in_rivals(hunts=hunts, fights=threatened and _is_armed(values))

    def rivals(self) -> list[str]:
        """Prey have standing still as their floor."""
        rivals = self._rivals_of(self.squads[0])
        return rivals if STRATEGIES[rivals[0]].hunts else [*rivals, "hold"]

    def metric(self, *, has_rules: bool) -> str:
        """Where one side can only last, nearly every good hunter wins, so time tells them apart."""
        if len(self.scenario.teams) < 2:
            if has_rules:
                return f"score.{self.team}"
            raise ValueError("a league needs a scenario with two teams or more, or rules, or a metric")
        lasting = self.scenario["timeout_winner"]
        if has_rules or lasting is None or any(_is_armed(self._values[squad]) for squad in self._of(lasting)):
            return WIN_RATE
        return TIME_SURVIVED if lasting == self.team else TIME_TO_WIN

    def variant(self, squads: Sequence[str], name: str, player: Callable[..., Any] | str) -> dict[str, Any]:
        """The keys that put a function on some squads, or a built-in strategy at its league settings."""
        if not isinstance(player, str):
            return {f"{squad}.strategy": name for squad in squads}
        tuned = data("tuned").get(self.kind or "", {})
        checks.choice("built-in strategy", player, STRATEGIES)
        return {
            f"{squad}.{key}": value
            for squad in squads
            for key, value in ({"strategy": player} | tuned.get(squad, {}).get(player, {})).items()
        }

    def entrants(
        self, entries: Entries, rivals: Sequence[str], settings: Settings
    ) -> dict[str, dict[str, Any]]:
        """The user's entries and then the built-in ones, each with the keys that put it on its squads."""
        for name in entries:
            if name in STRATEGIES:
                warn(f"your entry {show(name)} takes the place of the built-in strategy of that name")
        players = {**entries, **{name: name for name in rivals if name not in entries}}
        entrants = {name: self.variant(self.squads, name, player) for name, player in players.items()}
        for name, own in settings.items():
            if name not in entrants:
                raise ValueError(f"settings: {unknown('entry', name, entrants)}")
            entrants[name] |= self._checked(name, own)
        return entrants

    def _checked(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """By squad."""
        if not isinstance(settings, Mapping):
            raise TypeError(
                f"the settings of {show(name)} must be a dict by scenario key, not {show(settings)}"
            )
        checked: dict[str, Any] = {}
        for key, value in settings.items():
            owner, _, own = str(key).partition(".")
            if owner not in (self.name, *self.squads) or not own:
                raise ValueError(
                    f"the settings of {show(name)} must be keys of its squad, "
                    f'such as "{self.name}.engage", not {show(key)}'
                )
            self.scenario.replace({key: value})
            if not (own.startswith(PARAMS) or own in _STRATEGIES_OWN or own.partition(".")[0] in _BEHAVIOUR):
                raise ValueError(
                    f"{show(name)} may not set {show(key)}, since all entries share the unit and its "
                    "dodging; to change it for all, pass a scenario that has it changed"
                )
            checked |= {f"{squad}.{own}": value for squad in squads_called(self.scenario, owner)}
        return checked

    def mirrored(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """The same keys, for the other side."""
        return {
            self.mirror[key.partition(".")[0]] + key[key.index(".") :]: value for key, value in keys.items()
        }

    def opposing_squads(self) -> list[str]:
        """The enemies, or else the neutrals. Those on hold stay so, unless all are."""
        others = [
            one for one, values in self._values.items() if values["team"] not in (None, self.team)
        ] or self._of(None)
        return [one for one in others if self._values[one]["strategy"] != "hold"] or others

    def opponents(self, given: Entries | None, left_out: Collection[str]) -> dict[str, dict[str, Any]]:
        """By default a built-in scenario's enemy plays each strategy of its role. A user's is kept."""
        squads = self.opposing_squads()
        if given is not None:
            if not squads or not given:
                raise ValueError("opponents needs at least one strategy, and another squad to play it")
            return {name: self.variant(squads, name, player) for name, player in given.items()}
        strategies = dict.fromkeys(self._values[squad]["strategy"] for squad in squads)
        if self.kind is None or list(strategies) == ["hold"]:
            return {" and ".join(strategies) or "nobody": {}}
        role = self._rivals_of(squads[0])
        squads = [
            one for one in squads if STRATEGIES[self._rivals_of(one)[0]].hunts == STRATEGIES[role[0]].hunts
        ]
        return {name: self.variant(squads, name, name) for name in role if name not in left_out}

    def speeds(self) -> dict[str, Any]:
        """The factor of a chase: the prey's speed, as a multiple of the hunters'."""
        if not (ratios := self._additions.get("speeds")):
            return {}
        hunters, prey = self.scenario.squads
        speed = self.scenario[f"{hunters}.speed"]
        return {"speed_ratio": {ratio: {f"{prey}.speed": round(ratio * speed, 9)} for ratio in ratios}}
