"""Plays the study and writes it up."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .. import stats
from .._files import PathLike, as_path, write_text
from .._html import render
from .._replay import viewer_frame
from .._report.parts import TextTable, comparison_table, fixed, percent, plural, summary_table, with_interval
from .._scenario import Scenario
from .._sweep import Results, sweep, write_csv
from .._version import MODEL_VERSION, __version__
from .design import ARMS, FOCUS_SIZE, NAMES, SIZES, combine, experiments
from .evidence import Evidence
from .figures import figures
from .findings import findings

_FEW_REPEATS = 30
_ASCII = str.maketrans("–\u00a0", "- ")


def run_study(*, repeats: int, out: PathLike, seed: int = 0, workers: int | None = None) -> str:
    """Plays whatever `out` lacks, writes matches.csv and report.html there, and returns a short table."""
    out = as_path(out)
    results = {
        name: sweep(
            scenario, cells, repeats=repeats, seed=seed, out=out / name, workers=workers, progress=name
        )
        for name, (scenario, cells) in experiments().items()
    }
    hunt = results["hunt"]
    table = combine({name: result.table for name, result in results.items()}, hunt.scenario)
    write_csv(table, out / "matches.csv")
    evidence = Evidence(table)
    write_text(out / "report.html", report_page(evidence, hunt.scenario, seed, _side_by_side(hunt, evidence)))
    return f"{short_table(evidence)}\n\nReport:  {out / 'report.html'}\nMatches: {out / 'matches.csv'}"


def _side_by_side(hunt: Results, evidence: Evidence) -> str:
    table, repeat = hunt.table, evidence.typical_repeat()
    rows = table[(table["repeat"] == repeat) & (table["swarm.count"] == FOCUS_SIZE)]
    replays = [hunt.replay(rows[rows["arm"] == arm]) for arm in ARMS[:2]]
    return viewer_frame(replays, [f"{NAMES[arm]}, repeat {repeat}" for arm in ARMS[:2]])


def _overview(evidence: Evidence) -> TextTable:
    rows = []
    for arm in ARMS:
        rate, size = evidence.win_rates.loc[arm].to_dict(), evidence.thresholds.loc[arm].to_dict()
        low = size["low"] if math.isfinite(size["high"] - size["low"]) else math.nan
        beyond = f"under {SIZES[0]}" if rate["win_rate"] > 0.5 else f"over {SIZES[-1]}"
        duel = evidence.effects.get(("duel", arm))
        rows.append(
            [
                NAMES[arm],
                with_interval(rate["win_rate"], rate["win_low"], rate["win_high"], percent),
                beyond
                if math.isnan(size["threshold"])
                else with_interval(size["threshold"], low, size["high"], fixed),
                f"{percent(duel.mean)} / {percent(duel.baseline_mean)}" if duel else "–",
            ]
        )
    return TextTable(["swarm", "hunts won", "agents for 50%", "duels with A*: won / lost"], rows)


def _scope(evidence: Evidence) -> str:
    matches, repeats = plural(evidence.matches, "match"), plural(evidence.repeats, "repeat")
    return f"{matches}: {repeats} a cell, swarms of {SIZES[0]} to {SIZES[-1]}, 95% intervals."


def short_table(evidence: Evidence) -> str:
    """The overview and the headlines, in ASCII so that any terminal can print them."""
    headers, rows, _ = _overview(evidence)
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip().translate(_ASCII) for row in (headers, *rows)]
    headlines = [f"- {finding.headline}." for finding in findings(evidence)]
    return "\n".join([_scope(evidence), "", *lines, "", *headlines])


def _tables(evidence: Evidence) -> Mapping[str, TextTable]:
    def summary(table: pd.DataFrame, team: str, *by: str) -> TextTable:
        rates = stats.summarize(table, team=team, by=["arm", *by])
        return summary_table(rates.assign(arm=rates["arm"].map(NAMES)), ["arm", *by])

    pairings = evidence.pairings.rename(columns={"setting": "diffusion", "rival": "A*"})
    return {
        "overview": _overview(evidence),
        "hunt": summary(evidence.hunt, "swarm", "size"),
        "by_size": comparison_table(evidence.by_size, ["size"]),
        "by_speed": comparison_table(evidence.by_speed, ["speed_ratio"]),
        "speed": summary(evidence.speed, "swarm", "size", "speed_ratio"),
        "blocking_map": comparison_table(evidence.blocking_map, ["size", "speed_ratio"]),
        "duel_totals": summary(evidence.duel, "blue"),
        "duel": summary(evidence.duel, "blue", "size"),
        "settings": summary(evidence.settings, "swarm", "setting"),
        "pairings": comparison_table(pairings, ["diffusion", "A*"]),
    }


def report_page(evidence: Evidence, hunt: Scenario, seed: int, viewer: str) -> str:
    facts: dict[str, Any] = {
        "scope": _scope(evidence),
        "few_repeats": evidence.repeats < _FEW_REPEATS,
        "repeats_needed": stats.repeats_needed(half_width=0.1),
        "tests": len(evidence.effects),
        "focus_size": FOCUS_SIZE,
        "timeouts": percent(float((evidence.hunt["outcome"] == "timeout").mean())),
        "version": __version__,
        "model_version": MODEL_VERSION,
    }
    return render(
        "study.html",
        findings=findings(evidence),
        figures=figures(evidence),
        tables=_tables(evidence),
        hunt=hunt,
        seed=seed,
        viewer=viewer,
        **facts,
    )
