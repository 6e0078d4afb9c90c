"""The report of any sweep."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from swarmai import _statistics as stats
from swarmai._base.files import PathLike, as_path, write_text
from swarmai._base.html import render
from swarmai._presentation import plot
from swarmai._presentation.labels import column_label, level_name
from swarmai._presentation.plot.choices import MAX_LINES, few_lines, varied
from swarmai._presentation.plot.style import is_numeric
from swarmai._simulation.replay import Replay, viewer_frame
from swarmai._simulation.scenario import Scenario
from swarmai._statistics.compare import comparisons
from swarmai._statistics.matches import Matches, group_numbers

from .by_map import by_map
from .methods import methods
from .pictures import Picture, picture
from .tables import MAX_ROWS, TextTable, comparison_table, summary_table
from .wording import percent, plural, with_interval

_MAX_FACTORS = 8
_MANY_MAPS = 5  # fewer are shown apart, as the levels of any factor are
_COLUMNS_OF_A_MEASURE = 6
_MAX_LEVELS = 40
_LISTED_LEVELS = 20
_MAX_REPLAYED_AGENT_TICKS = 500_000
_BINS = 8
_SQUAD_METRICS = {
    "first_contact": "Time to first contact (s)",
    "survivors": "Survivors",
    "damage_dealt": "Damage dealt",
    "encirclement": "Encirclement",
    "route_overlap": "Route overlap",
    "planner_seconds": "Planner time a match (s)",
}


class Sweep(Protocol):
    """What a report needs of a sweep's results."""

    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def scenario(self) -> Scenario: ...
    @property
    def factors(self) -> Mapping[str, Sequence[Any]]: ...
    @property
    def seed(self) -> int: ...
    @property
    def model_version(self) -> int: ...
    def replay(self, row: "pd.Series[Any]") -> Replay: ...


ScenarioOfRow = Callable[["pd.Series[Any]"], Scenario]


class Comparison(NamedTuple):
    factor: str
    baseline: str
    pooled: TextTable | None = None
    unpooled: TextTable | None = None
    obstacle: str = ""


def write_report(
    results: Sweep, scenario_of: ScenarioOfRow, measures: Sequence[Sequence[str]], path: PathLike
) -> None:
    """Writes a sweep's outcomes, plots, comparisons and one replay, as seen by its first squad's team.

    `measures` has the columns of each of the user's measures.
    """
    # Variants may have any name, such as "n". An unseen space keeps it apart from those of the statistics.
    ours = ("time_limit", "map")
    spaced = {name: f"{name} " for name in results.factors if "." not in name and name not in ours}
    path, table = as_path(path), results.table.rename(columns=spaced)
    is_sample = "map" in results.factors and table["map"].nunique() >= _MANY_MAPS
    matches = Matches(table, "map" if is_sample else None)
    squad = next(name for name in results.scenario.squads if not results.scenario[f"{name}.neutral"])
    team = matches.teams[0]
    arms = _arms(matches, varied(matches))
    charted, binned = _binned(matches)
    conditions = group_numbers(table, matches.factors)
    listed = stats.summarize(table[conditions < MAX_ROWS], team=team, by=matches.factors, over=matches.over)
    repeats = np.bincount(group_numbers(table, [*matches.factors, *filter(None, [matches.over])]))
    extent = f"{plural(len(table), 'match')} in {plural(conditions.max() + 1, 'condition')}"
    measured = [name for columns in measures for name in columns]
    own = [name for columns in measures for name in _shown_columns(table, columns)]
    titles = {f"{squad}.{name}": title for name, title in _SQUAD_METRICS.items()}
    page = render(
        "report.html",
        results=results,
        team=team,
        squad=squad,
        extent=extent + (f" on {table['map'].nunique():,} maps" if is_sample else ""),
        repeats=sorted({int(repeats.min()), int(repeats.max())}),
        design=_design(results),
        squads=_squads(results),
        outcomes=_outcomes(matches),
        wins=_win_pictures(charted, team),
        by_map=by_map(matches, team, arms[:1]) if is_sample else None,
        metrics=_metric_pictures(charted, {"duration": "Match length", **titles}),
        measures=_metric_pictures(charted, {name: name for name in own}),
        unshown=len(measured) - len(own),
        binned=binned,
        comparisons=[_comparison(matches, team, factor) for factor in arms],
        conditions=summary_table(listed, matches.factors),
        unlisted=conditions.max() + 1 - len(listed),
        methods=methods(matches, seed=results.seed, model_version=results.model_version),
        **_replay(results, scenario_of),
    )
    write_text(path, page)


def _shown_columns(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of a measure's columns that have a mean. Of a long series, a few at even steps."""
    usable = [name for name in columns if table[name].notna().any() and not np.isinf(table[name]).any()]
    count = min(len(usable), _COLUMNS_OF_A_MEASURE)
    return [usable[round(place)] for place in np.linspace(0, len(usable) - 1, count)]


def _words(matches: Matches, name: str) -> str:
    return column_label(name, matches.squads).strip()


def _binned(matches: Matches) -> tuple[Matches, list[str]]:
    """The matches with each finely sampled factor set to the mean of its bin, and those factors."""
    table = matches.table
    fine = [
        name for name in matches.factors if is_numeric(table[name]) and table[name].nunique() > _MAX_LEVELS
    ]
    table = table.copy(deep=False)
    for name in fine:
        bins = pd.qcut(table[name].rank(method="dense"), _BINS, duplicates="drop")
        table[name] = table[name].groupby(bins, observed=True).transform("mean")
    return Matches(table, matches.over), fine


def _design(results: Sweep) -> TextTable:
    rows = []
    for name, levels in results.factors.items():
        names = [level_name(level) for level in levels[:_LISTED_LEVELS]]
        if len(levels) > _LISTED_LEVELS:
            names = [*names[:5], f"… ({len(levels):,} levels)"]
        rows.append([name, ", ".join(names)])
    return TextTable(["factor", "levels"], rows, 2)


def _squads(results: Sweep) -> TextTable:
    """The scenario's squads, before the factors change them."""
    scenario, keys = results.scenario, ["team", "unit", "strategy", "count"]
    rows = [
        [
            squad,
            *(
                "varies" if (key := f"{squad}.{name}") in results.factors else str(scenario[key])
                for name in keys
            ),
        ]
        for squad in scenario.squads
    ]
    return TextTable(["squad", *keys], rows, 4)


def _outcomes(matches: Matches) -> TextTable:
    rows = []
    for team in matches.teams:
        row = stats.summarize(matches.table, team=team, by=[], over=matches.over).iloc[0]
        share = with_interval(row["win_rate"], row["win_low"], row["win_high"], percent)
        rows.append([f"{team} wins", f"{row['wins']:,.0f}", share])
    awarded = (matches.timed_out & ~matches.ended_in("timeout")).any()
    timeout = "timeout, won or not" if awarded else "timeout"
    for outcome, ended in {"draw": matches.ended_in("draw"), timeout: matches.timed_out}.items():
        rows.append([outcome, f"{ended.sum():,}", percent(ended.mean())])
    return TextTable(["outcome", "matches", "share"], rows)


def _chart(function: Callable[..., Axes], matches: Matches, title: str, **options: object) -> Picture:
    return picture(lambda ax: function(matches.table, over=matches.over, ax=ax, **options), title)


def _win_pictures(matches: Matches, team: str) -> list[Picture]:
    table, factors = matches.table, varied(matches)
    pictures = []
    for name in factors[:_MAX_FACTORS]:
        has_lines = name == factors[0] or is_numeric(table[name])
        if has_lines or len(factors) > 2:  # with fewer, the first chart has a line for each of its levels
            by = few_lines(matches, [name]) if has_lines else []
            pictures.append(_chart(plot.metric, matches, _words(matches, name), x=name, by=by, team=team))
    if len(factors) > 1 and all(table[name].nunique() <= _MAX_LEVELS for name in factors[:2]):
        title = " × ".join(_words(matches, name).split(" (")[0] for name in factors[:2])
        pictures.append(_chart(plot.heatmap, matches, title, team=team))
    by = few_lines(matches)
    pools_limits = any(np.ptp(matches.limits[rows]) for rows in matches.groups(by))
    limit = matches.limit if pools_limits else None
    return [*pictures, _chart(plot.time_to_win, matches, "Time to win", by=by, team=team, limit=limit)]


def _metric_pictures(matches: Matches, titles: Mapping[str, str]) -> list[Picture]:
    if not matches.factors:
        table = matches.table.copy(deep=False)
        table.insert(0, "matches", "all")
        matches = Matches(table, matches.over)
    x = [*varied(matches), *matches.factors][0]
    return [
        _chart(plot.metric, matches, title, metric=metric, x=x, by=few_lines(matches, [x]))
        for metric, title in titles.items()
        if metric in matches.table and matches.table[metric].notna().any()
    ]


def _arms(matches: Matches, factors: list[str]) -> list[str]:
    """The factors worth comparing level by level: those with names, or else a sole short numeric one."""
    short = [name for name in factors if matches.table[name].nunique() <= MAX_LINES]
    named = [name for name in short if not is_numeric(matches.table[name])]
    return (named or short[-1:])[:_MAX_FACTORS]


def _comparison(matches: Matches, team: str, factor: str) -> Comparison:
    baseline, others = matches.table[factor].iloc[0], varied(matches, [factor])
    try:
        pooled = comparison_table(comparisons(matches, team, factor, baseline, []), [factor])
    except ValueError:
        obstacle = (
            "Some level shares no setting of the other factors with the first, so its matches have no pairs."
        )
        return Comparison(_words(matches, factor), level_name(baseline), obstacle=obstacle)
    unpooled = None
    if others and group_numbers(matches.table, [factor, *others]).max() < MAX_ROWS:
        unpooled = comparison_table(comparisons(matches, team, factor, baseline, others), [*others, factor])
    return Comparison(_words(matches, factor), level_name(baseline), pooled, unpooled)


def _replay(results: Sweep, scenario_of: ScenarioOfRow) -> dict[str, str]:
    """The viewer with the match of median length, or the reason that there is none."""
    table = results.table
    row = table.iloc[int(np.argsort(table["ticks"].to_numpy(), kind="stable")[len(table) // 2])]
    try:
        scenario = scenario_of(row)
        agents = sum(scenario[f"{squad}.count"] for squad in scenario.squads)
        if agents * int(row["ticks"]) > _MAX_REPLAYED_AGENT_TICKS:
            return {"viewer": "", "viewer_note": "It is too large to embed; use Results.replay."}
        replay = results.replay(row)
    except ValueError as error:
        return {"viewer": "", "viewer_note": f"It is not shown: {error}."}
    title = ", ".join(f"{name} = {level_name(row[name])}" for name in (*results.factors, "repeat"))
    return {"viewer": viewer_frame([replay], ["Replay"]), "viewer_note": title}
