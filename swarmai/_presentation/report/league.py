"""The report of a league."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd

from swarmai._base.files import PathLike, as_path, write_text
from swarmai._base.html import render
from swarmai._presentation import plot
from swarmai._presentation.labels import level_name
from swarmai._simulation.replay import viewer_frame
from swarmai._statistics.matches import TIME_SURVIVED, TIME_TO_WIN, WIN_RATE, Matches
from swarmai._statistics.summarize import estimate

from .methods import methods
from .pictures import picture
from .sweep import Sweep
from .tables import TextTable
from .verdict import remarks, verdict
from .wording import fixed, p_value, percent, plural, points, with_interval

_MAX_COLUMNS = 12
_MAX_FEATURED = 3  # entries with a verdict, and replays
_MAPS_FOR_INTERVALS = 8
_TITLES = {"kind": "kind of map", "speed_ratio": "the prey's speed over the hunters'"}


class League(Protocol):
    """What a report needs of a league."""

    team: str
    metric: str
    minimize: bool
    settings: dict[str, dict[str, Any]]

    @property
    def results(self) -> Sweep: ...
    @property
    def standings(self) -> pd.DataFrame: ...
    @property
    def payoffs(self) -> pd.DataFrame: ...
    @property
    def errors(self) -> pd.DataFrame: ...
    @property
    def costs(self) -> "pd.Series[float]": ...
    def worst_matches(self, entry: str, *, count: int = ...) -> pd.DataFrame: ...


class Shown(NamedTuple):
    title: str
    viewer: str


class LeagueFacts(NamedTuple):
    """What else it needs."""

    name: str
    own: Sequence[str]
    """The user's entries. Without any, it speaks of the winner."""
    games: Matches
    compare: Callable[[str], pd.DataFrame]


def write_league_report(league: League, facts: LeagueFacts, path: PathLike) -> None:
    results, games, path = league.results, facts.games, as_path(path)
    order = list(league.standings["strategy"])
    featured = [name for name in order if name in facts.own][:_MAX_FEATURED] or order[:1]
    against = {name: facts.compare(name) for name in featured if len(order) > 1}
    varied = [name for name in games.factors if games.table[name].nunique() > 1]
    splits = [
        *(["kind"] if games.over else []),
        *(name for name in varied if name not in ("strategy", "opponent")),
    ]
    maps, form = games.table["map"].nunique(), _form(league)
    about: dict[str, Any] = {"minimize": league.minimize, "measure": _measure(league), "form": form}
    about |= {"units": int(games.units.max()) + 1, "unit": "map" if games.over else "repeat"}
    payoffs, errors = league.payoffs, league.errors
    both_sides, rows = "side" in games.factors, games.table["row"]
    played = results.table.loc[rows[rows >= 0].unique()]
    page = render(
        "league.html",
        title="Round robin" if both_sides else f"League of {facts.name}",
        remarks=remarks(played, both_sides=both_sides),
        metric=league.metric,
        measure=_measure(league),
        extent=f"{plural(len(played), 'match')} on {plural(maps, 'map')}",
        limit=f"{games.limit:g}",
        verdicts=[verdict(name, league.standings, payoffs, against.get(name), **about) for name in featured],
        charts=[
            picture(
                lambda ax: plot.standings(league, bold=facts.own, ax=ax),
                "Standings",
                "Bars are 95% intervals.",
            ),
            picture(
                lambda ax: plot.payoffs(league, ax=ax), "Payoffs", "Each row's mean against each column."
            ),
        ],
        standings=standings_table(league),
        payoffs=_payoffs(payoffs, form),
        pairs={name: _pairs(league, table) for name, table in against.items()},
        splits={_TITLES.get(name, name): _split(league, games, name, order) for name in splits},
        errors=errors.drop_duplicates(["entry", "error"]).head(_MAX_COLUMNS).to_dict("records"),
        forfeits=plural(len(errors), "match"),
        settings=_settings(league.settings, facts.name, order),
        replays=_replays(league, featured),
        methods=methods(
            games,
            seed=results.seed,
            model_version=results.model_version,
            metrics=[league.metric],
            ranks=True,
            played=len(played) + len(errors),
        ),
    )
    write_text(path, page)


def _measure(league: League) -> str:
    return league.metric.replace("_", " ") + (" (s)" if league.metric in (TIME_TO_WIN, TIME_SURVIVED) else "")


def _form(league: League) -> Callable[[float], str]:
    return percent if league.metric == WIN_RATE else fixed


def standings_table(league: League) -> TextTable:
    """The standings, with each entry's cost."""
    form = _form(league)
    rows = [
        [
            str(row["rank"]),
            row["strategy"],
            with_interval(row["mean"], row["low"], row["high"], form),
            " to ".join(dict.fromkeys([str(row["rank_low"]), str(row["rank_high"])])),
            form(row["worst"]),
            f"{row['forfeits']:,}",
            fixed(league.costs[row["strategy"]]),
        ]
        for row in league.standings.to_dict("records")
    ]
    headers = ["rank", "strategy", _measure(league), "possible ranks", "at worst", "forfeits", "µs a tick"]
    return TextTable(headers, rows, 2)


def _payoffs(payoffs: pd.DataFrame, form: Callable[[float], str]) -> TextTable:
    """Of very many opponents, the first."""
    shown = payoffs.iloc[:, :_MAX_COLUMNS]
    rows = [
        [str(name), *("" if pd.isna(value) else form(value) for value in row)]
        for name, row in shown.iterrows()
    ]
    return TextTable(["", *shown.columns], rows)


def _pairs(league: League, against: pd.DataFrame) -> TextTable:
    form = points if league.metric == WIN_RATE else lambda value: fixed(value, signed=True)
    rows = [
        [
            row["strategy"],
            with_interval(row["difference"], row["low"], row["high"], form),
            p_value(row["p_adjusted"]),
        ]
        for row in against.sort_values("difference", ascending=league.minimize).to_dict("records")
    ]
    return TextTable(["strategy", "difference", "adjusted p"], rows)


def _split(league: League, games: Matches, column: str, order: Sequence[str]) -> tuple[TextTable, str]:
    """A row for each entry and a column for each level, or the reverse for many levels; and a remark."""
    form, values, texts = _form(league), games.measure(league.metric, league.team), {}
    fewest, count = (
        int(games.table.groupby(column, observed=True)["map"].nunique().min()),
        games.table[column].nunique(),
    )
    too_few = games.over is not None and fewest < _MAPS_FOR_INTERVALS
    for rows in games.groups([column, "strategy"]):
        found, first = estimate(games, league.metric, values, rows, 0.95), games.table.iloc[rows[0]]
        texts[first["strategy"], level_name(first[column])] = (
            form(found[0]) if too_few else with_interval(*found, form)
        )
    needed = _MAPS_FOR_INTERVALS * (count if column == "kind" else 1)
    remark = (
        f"This table leaves out intervals, since some of its means rest on {plural(fewest, 'map')}. "
        f"Play about {needed} maps to get them." * too_few
    )
    levels = list(dict.fromkeys(level for _, level in texts))
    if len(levels) > _MAX_COLUMNS:
        return TextTable(
            [column, *order], [[level, *(texts.get((one, level), "") for one in order)] for level in levels]
        ), remark
    return TextTable(
        ["strategy", *levels], [[one, *(texts.get((one, level), "") for level in levels)] for one in order]
    ), remark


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
        for _, row in league.worst_matches(entry, count=max(1, _MAX_FEATURED // len(entries))).iterrows():
            others = [name for name in league.results.factors if name not in ("strategy", "opponent")]
            where = ", ".join(f"{name} {level_name(row[name])}" for name in others)
            winner = row["strategy" if row["winner"] == league.team else "opponent"]
            ending = f"{row['winner']} ({winner})" if row["outcome"] == "win" else "nobody"
            title = (
                f"One of the worst for {entry}. {row['strategy']} played {league.team} against "
                f"{row['opponent']}, with {where}. After {row['duration']:.0f} s, {ending} won"
                f"{' on points' * (str(row.get('reason')) == 'score' and row['outcome'] == 'win')}."
            )
            try:
                shown.append(Shown(title, viewer_frame([league.results.replay(row)], [entry])))
            except ValueError as error:
                shown.append(Shown(f"{title} It is not shown: {error}.", ""))
    return shown
