"""`league`: one sweep of every entry against every opponent, over many maps."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._base.files import PathLike, as_path
from swarmai._base.warn import warn
from swarmai._experiments.sample import Maps, map_levels, other_factors, own_map
from swarmai._experiments.sweep.conditions import Strategies
from swarmai._experiments.sweep.design import Level
from swarmai._experiments.sweep.forfeits import Forfeits
from swarmai._experiments.sweep.measures import Measures, check_measures, owns
from swarmai._experiments.sweep.referee import Referee
from swarmai._experiments.sweep.run import run_sweep
from swarmai._kernels.maps import suite
from swarmai._simulation.match import Rules, with_rules
from swarmai._simulation.scenario import Scenario
from swarmai._simulation.scenario.schema import METRICS
from swarmai._statistics.matches import TEAM_METRICS
from swarmai._statistics.rank import direction

from .contest import Contest, Entries, Settings
from .folder import save_terms
from .games import Terms
from .standings import League

_DEFAULT_TIMEOUT = 60.0
_REPEATS_ON_OWN_MAP = 40


def league(
    entries: Entries | None = None,
    *,
    scenario: Scenario | PathLike = "chase",
    squad: str | None = None,
    rules: Rules | None = None,
    opponents: Entries | None = None,
    rivals: Iterable[str] | None = None,
    strategies: Strategies | None = None,
    metric: str | None = None,
    minimize: bool | None = None,
    settings: Settings | None = None,
    maps: Maps | None = None,
    factors: Mapping[str, Any] | None = None,
    repeats: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
    measures: Measures | None = None,
    progress: bool | str = True,
    verify: bool = True,
) -> League:
    """Ranks your strategies among the built-in ones, over many maps.

    Where the two sides are alike, as in `duel` and `battle`, every entry meets every other from both sides.
    Otherwise all take the same squad against the same opponents. All play the same maps and seeds.

    Parameters
    ----------
    entries
        Your strategies by name. One may be a built-in strategy's name, to enter it at other settings.
    scenario
        A built-in name, or a scenario or TOML file, which is played as it is.
    squad
        The squad or the team that the entries take. The default is the first squad, or its team if the sides
        are alike.
    rules
        The rules of a game of your own.
    opponents
        Whom the entries play: functions or built-in strategies, by name. They take the enemy's squads, or the
        neutrals' if there is no enemy.
    rivals
        The built-in strategies to rank beside the entries. The default is those that suit the unit.
    strategies
        Any other strategies of yours that the scenario names.
    metric, minimize
        What to rank by, as for `stats.rank`. The default is the win rate; the time, if one side is unarmed
        and wins by lasting; or the score, if there is only one team.
    settings
        For an entry, the squad's keys that it plays with, such as `Tuning.settings`. They may change how its
        agents behave, but not their number, bodies, weapons or dodging.
    maps
        A list or dict of maps. The default is ``sw.maps.suite(40)``, so tune on others. A scenario stays on
        its own map if that is not built in, or if it has rules or names cells.
    factors
        More factors, as for `sweep`. The standings pool them. They take the place of the speeds of `chase`.
    repeats
        The matches on each map, in each condition. The default is 1, or 40 on the scenario's own map.
    timeout
        The seconds that an entry may think in one match before it forfeits. The default is 60. With
        ``workers=1`` there is none by default, and matches are played in this process.
    seed, out, workers, executor, measures, progress, verify
        As for `sweep`. With `out`, only the matches of a new or edited entry are played.

    Returns
    -------
    League

    Examples
    --------
    >>> import swarmai as sw
    >>> league = sw.league(squad="prey", maps=["yard", "maze"], factors={"time_limit": [20]}, progress=False)
    >>> sorted(league.standings["strategy"])
    ['evade', 'hold', 'trail']
    """
    contest, entries = Contest(scenario, squad), _checked("entries", {} if entries is None else entries)
    opponents = None if opponents is None else _checked("opponents", opponents)
    if settings is not None and not isinstance(settings, Mapping):
        raise TypeError(
            f'settings must be a dict by entry, such as {{"mine": best.settings}}, not {show(settings)}'
        )
    functions = _functions(entries, opponents or {}, with_rules(strategies, rules))
    if metric is None:
        metric = contest.metric(has_rules=rules is not None)
    _check_metric(metric, contest.scenario, check_measures(measures), has_rules=rules is not None)
    minimize = direction(metric, minimize) < 0
    rivals = contest.rivals() if rivals is None else [rivals] if isinstance(rivals, str) else list(rivals)
    entrants = contest.entrants(entries, rivals, settings or {})
    players, others, met = _players(contest, entrants, opponents, functions)

    own = None if maps is not None else own_map(contest.scenario, has_rules=rules is not None)
    repeats = (_REPEATS_ON_OWN_MAP if own else 1) if repeats is None else repeats
    # The map comes first, so that its matches are played together and share their distances.
    design = {
        "map": map_levels((own or suite()) if maps is None else maps),
        **(contest.speeds() if factors is None else other_factors(factors, _TAKEN)),
        "opponent": others,
        "strategy": players,
    }

    def keeps(levels: Mapping[str, Level]) -> bool:
        one, other = levels["strategy"].label, levels["opponent"].label
        if met is None:
            return one != other
        return (one in entrants and other in met) or (
            bool(contest.mirror) and one in met and other in entrants
        )

    if os.name != "posix":
        if timeout is not None:
            raise ValueError("timeout works only on Linux and macOS; leave it out")
    elif timeout is not None or workers != 1 or executor is not None:
        timeout = _DEFAULT_TIMEOUT if timeout is None else checks.number("timeout", timeout, 0.001)
    forfeits = Forfeits(Referee([name for name, entry in entries.items() if callable(entry)], timeout))
    with contextlib.closing(forfeits.referee):
        results = run_sweep(
            contest.scenario,
            design,
            functions,
            repeats=repeats,
            seed=seed,
            out=out,
            workers=workers,
            executor=executor,
            measures=measures,
            progress=progress,
            verify=verify,
            keeps=keeps,
            forfeits=forfeits,
        )
    terms = Terms(
        name=contest.name,
        squads=contest.squads,
        team=contest.team,
        mirror=contest.mirror,
        metric=metric,
        minimize=minimize,
        entries=list(entrants),
        own=list(entries),
        opponents=met,
        levels={name: list(labels) for name, labels in results.factors.items() if name not in _TAKEN[-2:]},
        repeats=int(repeats),
        errors=[record for _, record in sorted(forfeits.records.items())],
    )
    if out is not None:
        save_terms(as_path(out), terms)
    if terms.errors:
        first = terms.errors[0]
        warn(
            f"{len(terms.errors):,} of the matches were forfeited, and count as losses; see .errors. "
            f"The first was by {checks.show(first['entry'])}: {first['error']}"
        )
    return League(results, terms, entrants)


_TAKEN = (
    "map",
    "kind",
    "side",
    "row",
    "forfeit",
    "limit",
    "entry",
    "error",
    "traceback",
    "opponent",
    "strategy",
)
_Levels = dict[str, dict[str, Any]]


def _players(
    contest: Contest, entrants: _Levels, opponents: Entries | None, functions: Strategies
) -> tuple[_Levels, _Levels, list[str] | None]:
    """The levels of the entries' side and of the other, and the opponents, unless it is a round robin."""
    if len(entrants) < (2 if contest.mirror and opponents is None else 1):
        raise ValueError("there are too few to rank; pass more entries or rivals")
    if not contest.mirror:
        others = contest.opponents(opponents, functions)
        return entrants, others, list(others)
    players = dict(entrants)
    for name, player in (opponents or {}).items():
        keys = contest.variant(contest.squads, name, player)
        if players.setdefault(name, keys) != keys:
            raise ValueError(f"{show(name)} is both an entry and another opponent; rename one of them")
    others = {name: contest.mirrored(keys) for name, keys in players.items()}
    return players, others, list(opponents) if opponents else None


def _functions(*groups: Entries) -> dict[str, Callable[..., Any]]:
    functions: dict[str, Callable[..., Any]] = {}
    for name, player in (item for group in groups for item in group.items()):
        if not isinstance(player, str) and functions.setdefault(name, player) is not player:
            raise ValueError(f"two different functions are called {show(name)}; rename one of them")
    for name in (
        player
        for group in groups
        for player in group.values()
        if isinstance(player, str) and player in functions
    ):
        raise ValueError(
            f"{show(name)} means both a function of yours and the built-in strategy; rename yours"
        )
    return functions


def _check_metric(metric: str, scenario: Scenario, measures: Measures, *, has_rules: bool) -> None:
    """Before any match is played."""
    columns = [f"{squad}.{one.name}" for squad in scenario.squads for one in METRICS]
    scores = [f"score.{team}" for team in scenario.teams if has_rules]
    if not isinstance(metric, str) or not any(owns(name, metric) for name in measures):
        checks.choice("metric", metric, [*TEAM_METRICS, "duration", "ticks", *scores, *columns, *measures])


def _checked(option: str, players: object) -> Entries:
    if not isinstance(players, Mapping):
        raise TypeError(f'{option} must map names to strategies, like {{"mine": mine}}, not {show(players)}')
    for name, player in players.items():
        if not isinstance(name, str) or not (callable(player) or isinstance(player, str)):
            raise TypeError(f"{option} must map names to strategies, not {show(name)} to {show(player)}")
    return players
