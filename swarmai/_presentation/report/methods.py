"""The paragraph that ends a report, ready to go into a paper."""

import platform
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from swarmai._statistics.estimates import RESAMPLES
from swarmai._statistics.matches import TIME_SURVIVED, TIME_TO_WIN, WIN_RATE, Matches
from swarmai._version import __version__

from .wording import plural

_SHOWN_SEEDS = 3


def methods(
    matches: Matches,
    *,
    seed: int,
    model_version: int,
    metrics: Sequence[str] = (WIN_RATE,),
    ranks: bool = False,
    played: int | None = None,
) -> str:
    """The versions, seeds, intervals and tests behind a report. A template shows it with `parts.methods`.

    `matches` carries the `over` that the report used. `metrics` are those that it compares, and `ranks` says
    whether it has standings. `played` counts the matches, if one may be two rows of the table.
    """
    sentences = [
        _design(matches, played or len(matches.table), seed, model_version),
        _unit(matches),
        *_tests(matches, metrics),
    ]
    if ranks:
        sentences.append(
            "A range of ranks holds every place that these tests do not rule out, with Holm's correction "
            "over an entry's rivals."
        )
    sentences.append(
        f"Statistics were computed by swarmai {__version__} on Python {platform.python_version()}, with "
        f"NumPy {np.__version__}, SciPy {scipy.__version__} and pandas {pd.__version__}. Planner time is "
        "clock time; all else follows from the seeds."
    )
    return " ".join(sentences)


def _design(matches: Matches, played: int, seed: int, model_version: int) -> str:
    seeds = matches.table["seed"].unique()
    listed = f" ({', '.join(map(str, seeds))})" if len(seeds) <= _SHOWN_SEEDS else ""
    return (
        f"The results rest on {plural(played, 'match')}, played with version {model_version} of "
        f"swarmai's model. Sweep seed {seed} gave {plural(len(seeds), 'match seed')}{listed}, one for each "
        "repeat and the same in every condition, so comparisons are paired."
    )


def _unit(matches: Matches) -> str:
    if matches.over is None:
        return (
            "Where conditions are pooled, the whole repeat is the unit of evidence, so the results hold for "
            "the maps played and need not hold for others."
        )
    return (
        f"The {matches.units.max() + 1:,} {matches.unit_name} are treated as a sample: each is one unit of "
        "evidence and weighs the same, so the results hold for the population that they were drawn from."
    )


def _tests(matches: Matches, metrics: Sequence[str]) -> list[str]:
    units = matches.unit_name
    if matches.over is None:
        rates = "Wilson's, at an effective sample size where conditions are pooled"
        differences = (
            "Differences in win rate have Bonett and Price's interval, widened where conditions are pooled, "
            "and McNemar's exact test, extended to whole repeats."
        )
    else:
        rates = (
            f"Korn and Graubard's, in mid-p form, at the effective sample size that the spread between "
            f"{units} gives, and at least as wide as the rule of three makes them"
        )
        differences = (
            "Differences in win rate have Zou and Donner's interval, from those of the gains and the losses, "
            f"and the larger p-value of Student's test over {units} and of an exact sign-flip test."
        )
    sentences = [
        f"Intervals are at 95%, each on its own. Those of win rates are {rates}. "
        f"Those of means are the wider of Student's and a percentile bootstrap of {RESAMPLES:,} "
        f"resamples of {units}."
    ]
    if WIN_RATE in metrics:
        sentences.append(differences)
    if set(metrics) - {WIN_RATE}:
        sentences.append("Paired differences of means get the larger p-value of those two methods.")
    if matches.over is not None and {TIME_TO_WIN, TIME_SURVIVED} & set(metrics):
        sentences.append(
            "Times to win and times survived are instead treated as win rates are, as shares of the time "
            "limit, or in a difference as shares of the longest time seen."
        )
    if TIME_TO_WIN in metrics:
        sentences.append(f"In time to win, a match that is not won counts as {matches.limit:g} s.")
    if TIME_SURVIVED in metrics:
        sentences.append(
            f"In time survived, a team that is not beaten counts as lasting {matches.limit:g} s."
        )
    return [*sentences, "Tests are two-sided, and adjusted p-values have Holm's correction."]
