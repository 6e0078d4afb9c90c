"""`tune`: a search for settings on some maps and seeds, and a test of them on others."""

import contextlib
import dataclasses
import html
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from swarmai import _core
from swarmai import _statistics as stats
from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._base.files import PathLike
from swarmai._base.progress import progress_bar
from swarmai._kernels.maps import suite
from swarmai._presentation.labels import level_name
from swarmai._simulation.scenario import Scenario, as_scenario
from swarmai._statistics.matches import TEAM_METRICS, TIME_SURVIVED, TIME_TO_WIN
from swarmai._statistics.rank import direction

from .sample import Maps, map_levels, other_factors, unit_of_evidence
from .space import Space
from .sweep import Results, sweep
from .sweep.conditions import Strategies
from .sweep.measures import Measures

_SUITE_SIZE = 20
_MIN_MATCHES = 20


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
    metric: str = "win_rate",
    minimize: bool | None = None,
    maps: Maps | None = None,
    trials: int = 50,
    seed: int = 0,
    strategies: Strategies | None = None,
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
        "win_rate", "time_to_win", "time_survived", a column of the sweep, or one of `measures`.
    minimize
        Whether less is better. The default is that of `stats.rank`: it is for "time_to_win".
    maps
        A list or dict of maps. The trials play every other one, and the rest are held out. With one map only
        the seeds are held out. The default is 20 generated maps for each half, none of them the league's.
    trials
        How many settings to try.
    seed
        Fixes the trials, the default maps and the matches' seeds.
    strategies, measures, workers, executor, verify
        As for `sweep`.
    factors
        More factors, as for `sweep`, such as several opponents. The score pools them.
    repeats
        The matches on each map, in each condition. The default is 1, or enough for 20 matches over the maps.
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
    base = as_scenario(scenario)
    if team is not None or (metric in TEAM_METRICS and metric not in (measures or ())):
        checks.choice("team", team, base.teams)
    trials, seed = checks.integer("trials", trials, 1), checks.integer("seed", seed, 0, 2**64 - 1)
    sign = direction(metric, minimize)
    space = Space(base, ranges, choices, strategies)
    factors = other_factors(factors, ["map", "settings", *space.keys])
    if metric in (TIME_TO_WIN, TIME_SURVIVED) and "time_limit" in (*space.keys, *factors):
        raise ValueError(f"{show(metric)} stops at the time limit, so time_limit must be the same throughout")
    words = _core.random_words(seed, "tune", 5).tolist()
    searched, held_out = _halves(maps, words[0], words[1])
    repeats = math.ceil(_MIN_MATCHES / len(searched)) if repeats is None else repeats

    def play(named: dict[str, Any], settings: dict[str, Any], sweep_seed: int) -> Results:
        return sweep(
            base,
            {"map": named, **factors, "settings": settings},
            repeats=repeats,
            seed=sweep_seed,
            strategies=strategies,
            measures=measures,
            workers=workers,
            executor=executor,
            progress=False,
            verify=verify,
        )

    done: list[dict[str, Any]] = []
    scores: list[float] = []
    try:
        with _study(words[2]) as study, progress_bar(progress, trials, " trials") as bar:
            study.enqueue_trial(space.start)
            for _ in range(trials):
                trial = study.ask()
                settings = space.suggest(trial)
                scores.append(_score(play(searched, {"trial": settings}, words[3]), team, metric))
                done.append(settings)
                # A trial without a value must not look like an untried one.
                study.tell(trial, -math.inf if math.isnan(scores[-1]) else sign * scores[-1])
                bar.update()
        if np.isnan(scores).all():
            raise ValueError(f"no trial gave {show(metric)} a value in any match")
        best = done[int(np.nanargmax(sign * np.array(scores)))]
        test = play(held_out, {"start": {}, "tuned": best}, words[4])
    except BaseException as error:
        if done:
            error.trials = _table(done, scores)  # type: ignore[attr-defined]
            error.add_note(
                f"{len(done):,} trials finished. They are in the `trials` attribute of this exception."
            )
        raise
    comparison = stats.compare(
        test,
        team=team,
        factor="settings",
        baseline="start",
        by=[],
        over=unit_of_evidence(held_out),
        metrics=metric,
    )
    return Tuning(best, _table(done, scores), comparison)


def _halves(maps: Maps | None, seed: int, other_seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    if maps is None:
        # The two differ in their lowest bits, and neither is the league's seed, 0.
        searched, held_out = (suite(_SUITE_SIZE, seed=one) for one in (seed | 3, (other_seed | 3) - 1))
        return map_levels(searched), map_levels(held_out)
    named = list(map_levels(maps).items())
    return dict(named[::2]), dict(named[1::2] or named)


def _score(results: Results, team: str | None, metric: str) -> float:
    summary = stats.summarize(results, team=team, by=[], over=[], metrics=metric)
    return float(summary[metric].iloc[0])


def _table(done: list[dict[str, Any]], scores: list[float]) -> pd.DataFrame:
    return pd.DataFrame(done).assign(score=scores[: len(done)]).rename_axis("trial")


@contextlib.contextmanager
def _study(seed: int) -> Iterator[Any]:
    """An Optuna study that maximises, and logs nothing."""
    try:
        import optuna
    except ImportError as error:
        raise ImportError("tuning needs Optuna: pip install optuna") from error
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            sampler = optuna.samplers.TPESampler(seed=seed % 2**32, multivariate=True)
        yield optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
