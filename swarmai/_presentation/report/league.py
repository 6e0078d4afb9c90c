"""The report of a league."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd
from matplotlib.axes import Axes

from swarmai import _statistics as stats
from swarmai._base.colors import strategy_color
from swarmai._base.files import PathLike, as_path, write_text
from swarmai._base.html import render
from swarmai._presentation.labels import level_name
from swarmai._presentation.plot.style import GRID, plain
from swarmai._simulation.replay import viewer_frame
from swarmai._statistics.matches import TIME_TO_WIN, WIN_RATE, Matches

from .methods import methods
from .pictures import picture
from .sweep import Sweep
from .tables import TextTable
from .wording import fixed, percent, plural, points, with_interval

_MAX_COLUMNS = 12
_MAX_REPLAYS = 3
_TITLES = {"kind": "kind of map", "speed_ratio": "the prey's speed over the hunters'"}


class League(Protocol):
    """What a report needs of a league."""

    team: str
    metric: str
    settings: dict[str, dict[str, Any]]

    @property
    def results(self) -> Sweep: ...
    @property
    def standings(self) -> pd.DataFrame: ...
    @property
    def head_to_head(self) -> pd.DataFrame: ...
    @property
    def costs(self) -> "pd.Series[float]": ...
    def standings_by(self, column: str) -> pd.DataFrame: ...
    def worst_matches(self, entry: str, *, count: int = ...) -> pd.DataFrame: ...


class Shown(NamedTuple):
    title: str
    viewer: str


def write_league_report(
    league: League, squad: str, own: Sequence[str], over: list[str], path: PathLike
) -> None:
    """`own` are the user's entries. Without any, the replays are of the winner's worst matches."""
    results, path = league.results, as_path(path)
    matches = Matches(results.table, over)
    order = list(league.standings["strategy"])
    varied = [name for name, levels in results.factors.items() if len(levels) > 1]
    splits = [name if name != "map" else "kind" for name in varied if name != "strategy"]
    page = render(
        "league.html",
        squad=squad,
        metric=league.metric,
        measure=_measure(league),
        extent=f"{plural(len(results.table), 'match')} on {plural(len(results.factors['map']), 'map')}",
        limit=f"{matches.limit:g}",
        chart=picture(lambda ax: _draw(league, own, ax), "Standings", "Bars are 95% intervals."),
        standings=standings_table(league),
        pairs=_pairs(league, order),
        splits={_TITLES.get(name, name): _split(league, name, order) for name in splits},
        settings=_settings(league.settings, squad, order),
        replays=_replays(league, own or order[:1]),
        methods=methods(
            matches,
            seed=results.seed,
            model_version=results.model_version,
            metrics=[league.metric],
            ranks=True,
        ),
    )
    write_text(path, page)


def _measure(league: League) -> str:
    return league.metric.replace("_", " ") + ("" if league.metric == WIN_RATE else " (s)")


def _form(league: League) -> Callable[[float], str]:
    return percent if league.metric == WIN_RATE else fixed


def standings_table(league: League) -> TextTable:
    """The standings, with each entry's cost, and its win rate if it is ranked by time."""
    summary = stats.summarize(league.results.table, team=league.team, by="strategy", over=[])
    rates, timed = summary.set_index("strategy")["win_rate"], league.metric != WIN_RATE
    rows = [
        [
            str(row["rank"]),
            row["strategy"],
            with_interval(row["mean"], row["low"], row["high"], _form(league)),
            " to ".join(dict.fromkeys([str(row["rank_low"]), str(row["rank_high"])])),
            *([percent(rates[row["strategy"]])] if timed else []),
            fixed(league.costs[row["strategy"]]),
        ]
        for row in league.standings.to_dict("records")
    ]
    headers = [
        "rank",
        "strategy",
        _measure(league),
        "possible ranks",
        *(["won"] if timed else []),
        "µs a tick",
    ]
    return TextTable(headers, rows, 2)


def _draw(league: League, own: Sequence[str], ax: Axes) -> None:
    scale = 100 if league.metric == WIN_RATE else 1
    for place, row in enumerate(league.standings.to_dict("records")):
        color = strategy_color(row["strategy"])
        ax.plot([scale * row["low"], scale * row["high"]], [place, place], color=color, linewidth=2)
        ax.plot(scale * row["mean"], place, "o", color=color, markersize=7, clip_on=False)
    ax.set_yticks(range(len(league.standings)), [plain(name, 24) for name in league.standings["strategy"]])
    for label, name in zip(ax.get_yticklabels(), league.standings["strategy"], strict=True):
        label.set_fontweight("bold" if name in own else "normal")
    better = "less" if league.metric == TIME_TO_WIN else "more"
    unit = " (%)" if league.metric == WIN_RATE else ""
    ax.set(
        xlabel=f"{_measure(league).capitalize()}{unit}; {better} is better",
        xlim=(0, None),
        ylim=(len(league.standings) - 0.5, -0.5),
    )
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x", color=GRID, linewidth=0.8)


def _pairs(league: League, order: Sequence[str]) -> TextTable:
    """Each row's entry minus each column's, with a star where that is clear after Holm's correction."""
    form = points if league.metric == WIN_RATE else lambda value: fixed(value, signed=True)
    texts = {}
    for row in league.head_to_head.to_dict("records"):
        star = "*" if row["p_adjusted"] < 0.05 else ""
        texts[row["strategy"], row["baseline"]] = form(row["difference"]) + star
        texts[row["baseline"], row["strategy"]] = form(-row["difference"]) + star
    return TextTable(
        ["", *order], [[one, *(texts.get((one, other), "") for other in order)] for one in order]
    )


def _split(league: League, column: str, order: Sequence[str]) -> TextTable:
    """A row for each entry and a column for each level, or the other way round if the levels are many."""
    ranked = league.standings_by(column).to_dict("records")
    texts = {
        (row["strategy"], level_name(row[column])): with_interval(
            row["mean"], row["low"], row["high"], _form(league)
        )
        for row in ranked
    }
    levels = list(dict.fromkeys(level for _, level in texts))
    if len(levels) > _MAX_COLUMNS:
        return TextTable(
            [column, *order], [[level, *(texts[one, level] for one in order)] for level in levels]
        )
    return TextTable(
        ["strategy", *levels], [[one, *(texts[one, level] for level in levels)] for one in order]
    )


def _settings(settings: Mapping[str, Mapping[str, Any]], squad: str, order: Sequence[str]) -> TextTable:
    def listed(entry: str) -> str:
        own = {key.removeprefix(f"{squad}."): value for key, value in settings[entry].items()}
        texts = (
            f"{key} = {level_name(value)}"
            for key, value in own.items()
            if (key, value) != ("strategy", entry)
        )
        return ", ".join(texts) or "its defaults"

    return TextTable(["strategy", "settings"], [[entry, listed(entry)] for entry in order], 2)


def _replays(league: League, entries: Sequence[str]) -> list[Shown]:
    shown = []
    for entry in entries:
        for _, row in league.worst_matches(entry, count=max(1, _MAX_REPLAYS // len(entries))).iterrows():
            where = ", ".join(
                f"{name} {level_name(row[name])}" for name in league.results.factors if name != "strategy"
            )
            ending = "won" if row["winner"] == league.team else "did not win"
            title = f"{entry} {ending} in {row['duration']:.0f} s: {where}."
            try:
                shown.append(Shown(title, viewer_frame([league.results.replay(row)], [entry])))
            except ValueError as error:
                shown.append(Shown(f"{title} It is not shown: {error}.", ""))
    return shown
