"""What the commands print."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from swarmai._simulation.scenario.schema import METRICS

if TYPE_CHECKING:
    from swarmai._experiments.league import League
    from swarmai._experiments.sweep import Results

_MAX_CONDITIONS = 60


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.6g}"
    return str(value)


def _aligned(rows: Sequence[Sequence[str]], left: int) -> str:
    """Columns of text. The first `left` are aligned to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layouts = [f"{'<' if column < left else '>'}{width}" for column, width in enumerate(widths)]
    lines = ("  ".join(map(format, row, layouts)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def match_summary(metrics: Mapping[str, Any], squads: Sequence[str]) -> str:
    """The match's own metrics, and then a column for each squad."""
    names = [metric.name for metric in METRICS]
    of_squads = {f"{squad}.{name}" for squad in squads for name in names}
    overall = [
        [name, _text("-" if value is None else value)]
        for name, value in metrics.items()
        if name not in of_squads
    ]
    by_squad = [[name, *(_text(metrics[f"{squad}.{name}"]) for squad in squads)] for name in names]
    return f"{_aligned(overall, 2)}\n\n{_aligned([['', *squads], *by_squad], 1)}"


def sweep_summary(results: "Results") -> str:
    """For each condition, the share of its matches that each team won, that were drawn and that timed out."""
    from swarmai._statistics.matches import Matches  # loads SciPy, which other commands do without

    whole = Matches(results)
    table, factors, timed_out, teams = results.table, list(results.factors), whole.timed_out, whole.teams
    starts = table.index[table["repeat"] == 0]
    rows = [[*factors, "matches", *(f"{team} wins" for team in teams), "draws", "timeouts"]]
    for start in starts[:_MAX_CONDITIONS]:
        matches = table.iloc[start : start + len(table) // len(starts)]
        endings = [(matches["winner"] == team).to_numpy() for team in teams]
        endings += [(matches["outcome"] == "draw").to_numpy(), timed_out[start : start + len(matches)]]
        levels = (_text(matches[name].iloc[0]) for name in factors)
        rows.append([*levels, str(len(matches)), *(f"{ending.mean():.0%}" for ending in endings)])
    more = f"\nand {len(starts) - _MAX_CONDITIONS:,} more conditions" if len(starts) > _MAX_CONDITIONS else ""
    return _aligned(rows, len(factors)) + more


def league_summary(league: "League") -> str:
    """The standings, in ASCII but for the entries' names."""
    from swarmai._presentation.report.league import standings_table
    from swarmai._presentation.report.wording import TO_ASCII

    headers, rows, labels = standings_table(league)
    return _aligned([[text.translate(TO_ASCII) for text in row] for row in (headers, *rows)], labels)
