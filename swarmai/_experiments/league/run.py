"""`league`: one sweep of every entry against every opponent, over many maps."""

from collections.abc import Mapping
from typing import Any

from swarmai._base.checks import show
from swarmai._base.files import PathLike, as_path
from swarmai._experiments.sample import Maps, map_levels, other_factors
from swarmai._experiments.sweep import sweep
from swarmai._experiments.sweep.measures import Measures
from swarmai._kernels.maps import suite
from swarmai._simulation.scenario import Scenario

from .folder import TAG
from .rules import Entries, Rules, Settings
from .standings import League


def league(
    entries: Entries | None = None,
    *,
    scenario: Scenario | PathLike = "chase",
    squad: str | None = None,
    settings: Settings | None = None,
    maps: Maps | None = None,
    factors: Mapping[str, Any] | None = None,
    repeats: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
    measures: Measures | None = None,
    progress: bool | str = True,
    verify: bool = True,
) -> League:
    """Ranks your strategies among the built-in ones, over many maps.

    Every entry takes the same squad, and plays the same maps and seeds against each built-in opponent.
    `chase` is played at three speeds of prey, and ranks hunters by time to win and prey by time survived.
    Most other scenarios rank by win rate, and an even one such as `duel` is played from both sides.

    Parameters
    ----------
    entries
        Your strategies by name. One may be a built-in strategy's name, to enter it at other settings.
    scenario
        A scenario, its TOML file, or a built-in name.
    squad
        The squad that the entries take. The default is the first.
    settings
        For an entry, the squad's keys that it plays with, such as `Tuning.settings`. They may change how its
        agents behave, but not their number, bodies, weapons or dodging.
    maps
        A list or dict of maps. The default is ``sw.maps.suite(40)``, so tune on others.
    factors
        More factors, as for `sweep`. The standings pool them. They take the place of the speeds of `chase`.
    repeats
        The matches on each map, in each condition.
    seed, out, workers, executor, measures, progress, verify
        As for `sweep`. With `out`, a league with another entry plays only that entry's matches.

    Returns
    -------
    League

    Examples
    --------
    >>> import swarmai as sw
    >>> league = sw.league(squad="prey", maps=["yard", "maze"], factors={"time_limit": [20]}, progress=False)
    >>> sorted(league.standings["strategy"])
    ['evade', 'trail']
    """
    rules = Rules.of(scenario, squad)
    entries = _checked(entries)
    if settings is not None and not isinstance(settings, Mapping):
        raise TypeError(
            f'settings must be a dict by entry, such as {{"mine": best.settings}}, not {show(settings)}'
        )
    functions = {name: entry for name, entry in entries.items() if not isinstance(entry, str)}
    opponents = rules.opponents(functions)
    taken = ["map", "kind", "side", "opponent", "strategy"]
    # The map comes first, so that its matches are played together and share their distances.
    design = {
        "map": map_levels(suite() if maps is None else maps),
        **(rules.speeds() if factors is None else other_factors(factors, taken)),
        **rules.sides(),
        **({"opponent": opponents} if opponents else {}),
        "strategy": rules.entrants(entries, settings or {}),
    }
    results = sweep(
        rules.scenario,
        design,
        repeats=repeats,
        seed=seed,
        out=out,
        workers=workers,
        executor=executor,
        strategies=functions,
        measures=measures,
        progress=progress,
        verify=verify,
    )
    if out is not None:
        (as_path(out) / TAG).touch()
    return League(results, rules, design["strategy"], list(entries))


def _checked(entries: object) -> Entries:
    if entries is None:
        return {}
    if not isinstance(entries, Mapping):
        raise TypeError(f'entries must map names to strategies, like {{"mine": mine}}, not {show(entries)}')
    for name, entry in entries.items():
        if not isinstance(name, str) or not (callable(entry) or isinstance(entry, str)):
            raise TypeError(f"entries must map names to strategies, not {show(name)} to {show(entry)}")
    return entries
