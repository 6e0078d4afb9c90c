"""`tune`: a search for settings on some maps and seeds, and a test of them on others."""

import dataclasses
import hashlib
import html
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmai import _core
from swarmai import _statistics as stats
from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._base.files import PathLike, as_path
from swarmai._base.progress import progress_bar
from swarmai._kernels.maps import suite
from swarmai._presentation.labels import level_name
from swarmai._simulation.match import Rules, with_rules
from swarmai._simulation.scenario import Scenario, as_scenario, scenario_to_document
from swarmai._statistics.matches import TEAM_METRICS, TIME_SURVIVED, TIME_TO_WIN
from swarmai._statistics.rank import direction
from swarmai._version import MODEL_VERSION

from .sample import Maps, map_levels, other_factors, own_map, unit_of_evidence
from .search import open_search
from .space import Space
from .sweep import Results, sweep
from .sweep.conditions import Strategies
from .sweep.factors import parse_design
from .sweep.fingerprint import fingerprint
from .sweep.measures import Measures, check_measures

_SUITE_SIZE = 20
_MIN_MATCHES = 20
_MIN_MATCHES_FOR_TARGET = 200  # which fix a win rate to about seven points


@dataclasses.dataclass(frozen=True, eq=False)
class Tuning:
    """The best settings of a search, and their test. Get one from `tune`.

    Attributes
    ----------
    settings : dict
        The best trial's value for each key, ready for `Scenario.replace` or the league's `settings`.
    trials : DataFrame
        A row for each trial, in order: its settings and its `score`. The best score flatters, since it was
        picked for being the best. Report `held_out`.
    held_out : DataFrame
        The table of `stats.compare`: the tuned settings minus the start, on maps and seeds that no trial saw.
    """

    settings: dict[str, Any]
    trials: pd.DataFrame
    held_out: pd.DataFrame

    def __repr__(self) -> str:
        row = self.held_out.iloc[0]
        return (
            f"<Tuning: {self.settings}; held-out {row['metric']} {row['mean']:.3g} against "
            f"{row['baseline_mean']:.3g} at the start, a difference of {row['low']:.3g} to {row['high']:.3g}>"
        )

    def _repr_html_(self) -> str:
        items = "".join(
            f"<li><b>{html.escape(key)}</b>: {html.escape(level_name(value))}</li>"
            for key, value in self.settings.items()
        )
        return (
            f"<div><p><b>Tuning</b>: the best of {len(self.trials):,} trials</p><ul>{items}</ul>"
            "<p>Against the start, on maps and seeds that no trial saw:</p>"
            f'<div style="overflow-x: auto">{self.held_out.to_html(index=False, border=0)}</div></div>'
        )


def tune(
    scenario: Scenario | PathLike,
    *,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    choices: Mapping[str, Sequence[Any]] | None = None,
    team: str | None = None,
    metric: str | None = None,
    minimize: bool | None = None,
    target: Mapping[str, float] | None = None,
    maps: Maps | None = None,
    trials: int = 50,
    seed: int = 0,
    out: PathLike | None = None,
    strategies: Strategies | None = None,
    rules: Rules | None = None,
    factors: Mapping[str, Any] | None = None,
    repeats: int | None = None,
    measures: Measures | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool = True,
    verify: bool = True,
) -> Tuning:
    """Searches for the best settings, and tests them on unseen maps and seeds.

    Each trial is a sweep, and all play the same maps and seeds. Optuna's TPE sampler picks the trials. The
    first is the scenario as it is, where that lies within the ranges and choices.

    Parameters
    ----------
    scenario
        A scenario, its TOML file, or a built-in name.
    ranges
        The lowest and highest value of each numeric key. A key that takes whole numbers gets whole numbers.
        A positive range that spans a factor of ten or more is searched on a log scale.
    choices
        The values to try for each of some other keys.
    team
        Whose wins to count. A metric that is a column needs none.
    metric
        "win_rate", which is the default, "time_to_win", "time_survived", a column of the sweep, or one of
        `measures`.
    minimize
        Whether less is better. The default is that of `stats.rank`: it is for "time_to_win".
    target
        In place of `metric`, a value for each of some metrics, such as ``{"win_rate": 0.5, "duration": 60}``.
        A trial's score is the root mean square of its misses, each as a share of its target.
    maps
        A list or dict of maps. The trials play every other one, and the rest are held out. With one map only
        the seeds are held out. The default is 20 generated maps for each half, none of them the league's.
        A scenario stays on its own map if that is not built in, or if it has rules or names cells.
    trials
        How many settings to try.
    seed
        Fixes the trials, the default maps and the matches' seeds.
    out
        A folder that keeps the trials. The same call resumes it, and one with more trials goes on.
    strategies, rules, measures, workers, executor, verify
        As for `sweep`.
    factors
        More factors, as for `sweep`, such as several opponents. The score pools them.
    repeats
        The matches on each map, in each condition. The default is 1, or enough for 20 matches over the maps,
        and 200 with `target`.
    progress
        Whether to show a progress bar.

    Returns
    -------
    Tuning

    Notes
    -----
    Whatever stops the search, Ctrl-C included, is raised as itself, with the finished trials in its
    ``trials`` attribute.

    Examples
    --------
    >>> import swarmai as sw
    >>> best = sw.tune("chase", ranges={"hunters.net.margin": (0.0, 3.0)}, team="hunters",
    ...                metric="time_to_win", maps=["yard"], trials=3, progress=False)
    >>> list(best.settings), len(best.trials)
    (['hunters.net.margin'], 3)
    """
    base, functions = as_scenario(scenario), with_rules(strategies, rules)
    goal = _Goal.of(metric, minimize, target)
    if team is not None or any(
        name in TEAM_METRICS and name not in (measures or ()) for name in goal.metrics
    ):
        checks.choice("team", team, base.teams)
    trials, seed = checks.integer("trials", trials, 1), checks.integer("seed", seed, 0, 2**64 - 1)
    space = Space(base, ranges, choices, functions)
    factors = other_factors(factors, ["map", "settings", *space.keys])
    for name in (
        {TIME_TO_WIN, TIME_SURVIVED} & set(goal.metrics) if "time_limit" in (*space.keys, *factors) else ()
    ):
        raise ValueError(f"{show(name)} stops at the time limit, so time_limit must be the same throughout")
    words = _core.random_words(seed, "tune", 5).tolist()
    searched, held_out = _halves(
        own_map(base, has_rules=rules is not None) if maps is None else maps, *words[:2]
    )
    if repeats is None:
        repeats = math.ceil((_MIN_MATCHES if target is None else _MIN_MATCHES_FOR_TARGET) / len(searched))
    repeats = checks.integer("repeats", repeats, 1)

    def play(named: dict[str, Any], settings: dict[str, Any], sweep_seed: int) -> Results:
        return sweep(
            base,
            {"map": named, **factors, "settings": settings},
            repeats=repeats,
            seed=sweep_seed,
            strategies=functions,
            measures=measures,
            workers=workers,
            executor=executor,
            progress=False,
            verify=verify,
        )

    def means_of(settings: dict[str, Any]) -> list[float]:
        summary = stats.summarize(
            play(searched, {"trial": settings}, words[3]), team=team, by=[], over=[], metrics=goal.metrics
        )
        return [float(summary[name].iloc[0]) for name in goal.metrics]

    folder, facts = None if out is None else as_path(out), {}
    if folder is not None:
        design = parse_design(base, {"map": searched, **factors}, repeats)
        code = {name: fingerprint(one) for name, one in (functions | check_measures(measures)).items()}
        parts = {
            "settings": scenario_to_document(base),
            "ranges": space.described(),
            "aims": (team, goal),
            "functions": code,
            "matches": (seed, repeats, design.levels),
            "rules of the model": MODEL_VERSION,
        }
        facts = {name: hashlib.sha256(ascii(part).encode()).hexdigest() for name, part in parts.items()}
    done: list[tuple[dict[str, Any], list[float]]] = []
    try:
        with open_search(words[2], space.start, folder, facts) as search:
            stored = [
                (space.suggest(trial), means) for trial, means in map(search.again, search.finished[:trials])
            ]
            if stored and verify and not np.allclose(means_of(stored[-1][0]), stored[-1][1], equal_nan=True):
                raise ValueError(
                    f"the last trial in {folder} now comes out differently, "
                    "so a function has changed; use another folder"
                )
            done += stored
            with progress_bar(progress, trials, " trials", done=len(done)) as bar:
                while len(done) < trials:
                    settings = space.suggest(trial := search.ask())
                    done.append((settings, means := means_of(settings)))
                    # A trial without a value must not look like an untried one.
                    search.tell(
                        trial,
                        -math.inf if math.isnan(score := goal.score(means)) else goal.sign * score,
                        means,
                    )
                    bar.update()
        table = goal.table(done)
        if table["score"].isna().all():
            raise ValueError(f"no trial gave {' and '.join(map(show, goal.metrics))} a value in any match")
        best = done[int(np.nanargmax(goal.sign * table["score"]))][0]
        test = play(held_out, {"start": {}, "tuned": best}, words[4])
    except BaseException as error:
        if done:
            error.trials = goal.table(done)  # type: ignore[attr-defined]
            error.add_note(
                f"{len(done):,} trials finished. They are in the `trials` attribute of this exception."
            )
        raise
    over = unit_of_evidence(held_out)
    return Tuning(
        best,
        table,
        stats.compare(
            test, team=team, factor="settings", baseline="start", by=[], over=over, metrics=goal.metrics
        ),
    )


class _Goal(NamedTuple):
    """A metric to raise or to lower, or several with a value to come near."""

    metrics: list[str]
    sign: int
    targets: list[float] | None

    @classmethod
    def of(cls, metric: str | None, minimize: bool | None, target: Mapping[str, float] | None) -> "_Goal":
        if target is None:
            metric = "win_rate" if metric is None else metric
            return cls([metric], direction(metric, minimize), None)
        if metric is not None or minimize is not None:
            raise ValueError("target takes the place of metric and minimize; pass one or the other")
        if not isinstance(target, Mapping) or not target:
            raise TypeError(f'target must be a dict such as {{"win_rate": 0.5}}, not {show(target)}')
        bounds = {"win_rate": (0, 1)}
        return cls(
            list(target),
            -1,
            [
                checks.number(f"the target of {show(name)}", value, *bounds.get(name, ()))
                for name, value in target.items()
            ],
        )

    def score(self, means: list[float]) -> float:
        if self.targets is None:
            return means[0]
        misses = [(mean - aim) / (abs(aim) or 1) for mean, aim in zip(means, self.targets, strict=True)]
        return math.hypot(*misses) / math.sqrt(len(misses))

    def table(self, done: list[tuple[dict[str, Any], list[float]]]) -> pd.DataFrame:
        rows = [
            settings
            | (dict(zip(self.metrics, means, strict=True)) if self.targets else {})
            | {"score": self.score(means)}
            for settings, means in done
        ]
        return pd.DataFrame(rows).rename_axis("trial")


def _halves(maps: Maps | None, seed: int, other_seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    if maps is None:
        # The two differ in their lowest bits, and neither is the league's seed, 0.
        searched, held_out = (suite(_SUITE_SIZE, seed=one) for one in (seed | 3, (other_seed | 3) - 1))
        return map_levels(searched), map_levels(held_out)
    named = list(map_levels(maps).items())
    return dict(named[::2]), dict(named[1::2] or named)
