"""The study's report, and the summary that it prints."""

import math
import textwrap
from collections.abc import Mapping

import pandas as pd

from swarmai import _statistics as stats
from swarmai._base.html import render
from swarmai._presentation.labels import level_name
from swarmai._presentation.report.methods import methods
from swarmai._presentation.report.tables import TextTable, comparison_table, summary_table
from swarmai._presentation.report.wording import (
    TO_ASCII,
    fixed,
    p_value,
    percent,
    plural,
    points,
    with_interval,
)
from swarmai._simulation.scenario import Scenario
from swarmai._statistics.matches import Matches
from swarmai._version import MODEL_VERSION

from . import many_maps
from .design import ARMS, FOCUS_SIZE, NAMES, SIZES
from .evidence import Evidence
from .figures import figures, survey_figure
from .findings import contest_name, finding_on_bodies, findings
from .many_maps import ALL_ARMS, Survey

_FEW_MAPS = 20


def _rates(rates: pd.DataFrame, *by: str, intervals: bool = True) -> TextTable:
    """A row for each contest and level of `by`, and a column for each arm."""
    rows: dict[tuple[str, ...], list[str]] = {}
    for row in rates.to_dict("records"):
        low = row["win_low"] if intervals else math.nan
        labels = (contest_name(row), *(level_name(row[name]) for name in by))
        rows.setdefault(labels, []).append(with_interval(row["win_rate"], low, row["win_high"], percent))
    headers = ["matches won", *(name.replace("_", " ") for name in by), *(NAMES[arm] for arm in ALL_ARMS)]
    return TextTable(headers, [[*labels, *texts] for labels, texts in rows.items()], 1 + len(by))


def _answers(survey: Survey) -> TextTable:
    rows = [
        [
            f"{NAMES[row['arm']]} − {NAMES[row['baseline']]}",
            contest_name(row),
            with_interval(row["difference"], row["low"], row["high"], points),
            p_value(row["p_adjusted"]),
        ]
        for row in survey.answers.to_dict("records")
    ]
    return TextTable(["difference", "contest", "points", "adjusted p"], rows, 2)


def _changes(changes: pd.DataFrame) -> TextTable:
    rows = [
        [
            contest_name(row),
            points(row["baseline_mean"]),
            points(row["mean"]),
            with_interval(row["difference"], row["low"], row["high"], points),
            p_value(row["p_adjusted"]),
        ]
        for row in changes.to_dict("records")
    ]
    return TextTable(["diffusion − A* (points)", "ghosts", "solid", "change", "adjusted p"], rows)


def _overview(evidence: Evidence) -> TextTable:
    rows = []
    for arm in ARMS:
        rate, size = evidence.win_rates.loc[arm].to_dict(), evidence.thresholds.loc[arm].to_dict()
        low = size["low"] if math.isfinite(size["high"] - size["low"]) else math.nan
        beyond = f"under {SIZES[0]}" if rate["win_rate"] > 0.5 else f"over {SIZES[-1]}"
        duel = evidence.duels.get(arm)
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


def _effects(evidence: Evidence) -> TextTable:
    def signed(value: float) -> str:
        return fixed(value, 1 if abs(value) >= 1 else 3, signed=True)

    rows = [
        [
            *labels,
            with_interval(*effect[:3], points if labels[1].endswith("(points)") else signed),
            p_value(effect.p),
        ]
        for labels, effect in evidence.effects.items()
    ]
    return TextTable(["difference", "in", "size", "adjusted p"], rows, 2)


def _scope(survey: Survey, evidence: Evidence) -> str:
    matches = plural(len(survey.table), "match")
    return f"{matches} on {survey.maps} generated maps, and {evidence.matches:,} on city."


_KEY = (
    "Each column is a way for a swarm to move. A* searches for routes. Diffusion climbs the enemy's scent, "
    "and blocks it for those behind. A flow field is the shortest route. Net plans to corner its prey. The "
    "enemy is unarmed in a chase, has a gun in a hunt, and is an equal swarm in a duel. Evade and trail are "
    "two ways to flee."
)


def summary_text(survey: Survey, evidence: Evidence) -> str:
    """The win rates over the maps and the findings, in ASCII so that any terminal can print them."""
    headers, rows, _ = _rates(survey.rates, intervals=False)
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in (headers, *rows)]
    texts = [textwrap.fill(text, 100) for text in (_KEY, " ".join(findings(survey)))]
    return "\n\n".join([_scope(survey, evidence), "\n".join(lines), *texts]).translate(TO_ASCII)


def _tables(survey: Survey, evidence: Evidence) -> Mapping[str, TextTable]:
    def summary(table: pd.DataFrame, team: str, *by: str) -> TextTable:
        rates = stats.summarize(table, team=team, by=["arm", *by])
        return summary_table(rates.assign(arm=rates["arm"].map(NAMES)), ["arm", *by])

    pairings = evidence.pairings.rename(columns={"setting": "diffusion", "rival": "A*"})
    return {
        "rates": _rates(survey.rates),
        "answers": _answers(survey),
        "kinds": _rates(survey.rates_by("opponent", "kind"), "kind"),
        "sizes": _rates(survey.rates_by("opponent", "size"), "size"),
        "speeds": _rates(survey.rates_by("opponent", "speed_ratio"), "speed_ratio"),
        "overview": _overview(evidence),
        "effects": _effects(evidence),
        "hunt": summary(evidence.hunt, "swarm", "size"),
        "by_size": comparison_table(evidence.by_size, ["size"]),
        "by_speed": comparison_table(evidence.by_speed, ["speed_ratio"]),
        "speed": summary(evidence.speed, "swarm", "size", "speed_ratio"),
        "blocking_map": comparison_table(evidence.blocking_map, ["size", "speed_ratio"]),
        "duel": summary(evidence.duel, "blue", "size"),
        "settings": summary(evidence.settings, "swarm", "setting"),
        "pairings": comparison_table(pairings, ["diffusion", "A*"]),
    }


def report_page(
    survey: Survey, evidence: Evidence, changes: pd.DataFrame, hunt: Scenario, seed: int, viewer: str
) -> str:
    return render(
        "study.html",
        key=_KEY,
        findings=findings(survey),
        on_bodies=finding_on_bodies(changes),
        lead=survey_figure(survey),
        figures=figures(evidence),
        tables={**_tables(survey, evidence), "changes": _changes(changes)},
        design=many_maps,
        hunt=hunt,
        viewer=viewer,
        scope=_scope(survey, evidence),
        few_maps=survey.maps < _FEW_MAPS,
        focus_size=FOCUS_SIZE,
        repeats=evidence.repeats,
        methods=methods(Matches(survey.table, "map"), seed=seed, model_version=MODEL_VERSION),
    )
