"""A league's folder, which is that of its sweep with a tag in it."""

from pathlib import Path

from swarmai._experiments.sweep import Results
from swarmai._experiments.sweep.conditions import Strategies
from swarmai._experiments.sweep.experiment import Experiment
from swarmai._experiments.sweep.store import load_folder
from swarmai._simulation.scenario.schema import STRATEGIES

from .rules import Rules
from .standings import League

TAG = "league.tag"


def _squad(folder: Path, stored: Experiment) -> str | None:
    """The squad that the entries take, if it is a league."""
    levels = stored.design.levels
    factors = list(levels)
    # Release 1.1 left no tag, so its leagues are known by their factors.
    untagged = stored.model_version == 1 and factors[:1] + factors[-2:] == ["map", "opponent", "strategy"]
    if (untagged or (folder / TAG).is_file()) and "strategy" in levels:
        for squad in stored.squads:
            if all(f"{squad}.strategy" in entry.settings for entry in levels["strategy"]):
                return squad
    return None


def load_league_or_sweep(folder: Path, strategies: Strategies) -> League | Results:
    """Whichever the folder holds. `strategies` are needed only to replay their matches."""
    stored, rows = load_folder(folder)
    results = Results(stored, rows, strategies)
    if (squad := _squad(folder, stored)) is None:
        return results
    settings = {str(entry.label): dict(entry.settings) for entry in stored.design.levels["strategy"]}
    own = [name for name in settings if name in stored.strategies or name not in STRATEGIES]
    return League(results, Rules(results.scenario, squad, None), settings, own)
