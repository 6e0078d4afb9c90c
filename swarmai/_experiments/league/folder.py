"""A league's folder, which is that of its sweep with the league's terms in it."""

import dataclasses
import json
from pathlib import Path

import pydantic

from swarmai._base.files import read_text, write_text
from swarmai._experiments.sweep import Results
from swarmai._experiments.sweep.conditions import Strategies
from swarmai._experiments.sweep.experiment import Experiment
from swarmai._experiments.sweep.store import load_folder
from swarmai._simulation.scenario.schema import STRATEGIES
from swarmai._statistics.matches import TIME_TO_WIN

from .contest import Contest
from .games import Terms
from .standings import League

TERMS = "league.json"


def save_terms(folder: Path, terms: Terms) -> None:
    write_text(folder / TERMS, json.dumps(dataclasses.asdict(terms), indent=1) + "\n")


def _implied_terms(stored: Experiment, results: Results) -> Terms | None:
    """Release 1.1 kept no terms, so its leagues are known by their factors."""
    levels = {name: list(labels) for name, labels in results.factors.items()}
    if stored.model_version != 1 or list(levels)[:1] + list(levels)[-2:] != ["map", "opponent", "strategy"]:
        return None
    for squad in stored.squads:
        if all(f"{squad}.strategy" in entry.settings for entry in stored.design.levels["strategy"]):
            contest = Contest(results.scenario, squad)
            entries, opponents = (list(map(str, levels.pop(name))) for name in ("strategy", "opponent"))
            own = [name for name in entries if name in stored.strategies or name not in STRATEGIES]
            metric, repeats = contest.metric(has_rules=False), int(stored.design.repeats.max())
            return Terms(
                squad,
                [squad],
                contest.team,
                {},
                metric,
                metric == TIME_TO_WIN,
                entries,
                own,
                opponents,
                levels,
                repeats,
                [],
            )
    return None


def load_league_or_sweep(folder: Path, strategies: Strategies) -> League | Results:
    """Whichever the folder holds. `strategies` are needed only to replay their matches."""
    terms = None
    if (folder / TERMS).is_file():
        try:
            terms = pydantic.TypeAdapter(Terms).validate_json(read_text(folder / TERMS, max_bytes=256 << 20))
        except pydantic.ValidationError as error:
            raise ValueError(
                f"{folder / TERMS} is damaged: {error.errors()[0]['msg']}; run the league again"
            ) from None
    stored, rows = load_folder(folder, len(terms.errors) if terms else 0)
    results = Results(stored, rows, strategies)
    if (terms := terms or _implied_terms(stored, results)) is None:
        return results
    settings = {str(entry.label): dict(entry.settings) for entry in stored.design.levels.get("strategy", ())}
    known = {*stored.squads, *results.scenario.teams}
    named = {*terms.squads, terms.team, *terms.mirror, *terms.mirror.values()}
    if not (settings.keys() >= set(terms.entries) and known >= named):
        raise ValueError(f"{folder / TERMS} belongs to another league; run the league again")
    return League(results, terms, {name: settings[name] for name in terms.entries})
