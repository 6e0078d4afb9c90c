"""The study's experiments over a sample of maps, and what they show."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from swarmai import _statistics as stats
from swarmai._experiments.sample import map_kind, map_levels
from swarmai._kernels.maps import suite
from swarmai._simulation.scenario import Scenario
from swarmai._statistics.estimates import holm

from .design import ARMS, Experiment, arm_variant

ALL_ARMS = (*ARMS, "net")
EVADERS = ("evade", "trail")
CHASE_SIZES, CHASE_RATIOS = (3, 6), (1.1, 1.4)
HUNT_SIZES = (8, 12, 16)
DUEL_SIZE = 8
TEAMS = {"chase": "hunters", "hunt": "swarm", "duel": "blue"}
# Each question is an arm minus another. None stands for the best of the others.
QUESTIONS = {
    "method": ("diffusion", "astar"),
    "blocking": ("diffusion", "unblocked"),
    "ceiling": ("net", None),
}

_FACTORS = ("game", "map", "opponent", "size", "speed_ratio", "side", "arm")
_MIN_MAPS, _MAX_MAPS = 5, 40
_REPEATS_PER_ROUND = 50  # each round plays every map once


def experiments(repeats: int) -> dict[str, Experiment]:
    """More maps are worth more than more repeats, so a larger study first adds maps."""
    maps = map_levels(suite(min(max(repeats, _MIN_MAPS), _MAX_MAPS)))
    chase, hunt, duel = (Scenario.load(game) for game in TEAMS)
    swapped = {"red.spawn": duel["blue.spawn"], "blue.spawn": duel["red.spawn"]}
    factors: dict[str, dict[str, Any]] = {
        "chase": {
            "opponent": {name: {"prey.strategy": name} for name in EVADERS},
            "size": {size: {"hunters.count": size} for size in CHASE_SIZES},
            "speed_ratio": {
                ratio: {"prey.speed": round(ratio * chase["hunters.speed"], 10)} for ratio in CHASE_RATIOS
            },
        },
        "hunt": {
            "opponent": {name: {"character.strategy": name} for name in EVADERS},
            "size": {size: {"swarm.count": size} for size in HUNT_SIZES},
        },
        "duel": {
            "opponent": {"astar": {"red.strategy": "astar"}},
            "size": {DUEL_SIZE: {"red.count": DUEL_SIZE, "blue.count": DUEL_SIZE}},
            "side": {"as given": {}, "swapped": swapped},
        },
    }
    return {
        game: Experiment(
            scenario,
            {
                "map": maps,
                **factors[game],
                "arm": {arm: arm_variant(TEAMS[game], arm)[arm] for arm in ALL_ARMS},
            },
            math.ceil(repeats / _REPEATS_PER_ROUND),
        )
        for game, scenario in zip(TEAMS, (chase, hunt, duel), strict=True)
    }


class Survey:
    """The analysis. A contest is a game against one opponent, and pools its sizes, speeds and sides.

    Attributes
    ----------
    table
        All the matches, led by the game and the factors.
    rates
        Each arm's win rate in each contest.
    answers
        Each question's difference in each contest, with Holm's correction over all of them.
    """

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._tables = tables
        whole = pd.concat([table.assign(game=game) for game, table in tables.items()], ignore_index=True)
        self.table = whole.reindex(columns=[*_FACTORS, *(name for name in whole if name not in _FACTORS)])
        self.maps = whole["map"].nunique()
        self.rates = self.rates_by("opponent")
        answers = pd.concat(
            [
                self._answer(str(game), str(opponent), rates, arm, baseline).assign(question=question)
                for question, (arm, baseline) in QUESTIONS.items()
                for (game, opponent), rates in self.rates.groupby(["game", "opponent"], sort=False)
            ],
            ignore_index=True,
        )
        self.answers = answers.assign(p_adjusted=holm(answers["p"].to_numpy()))

    def rates_by(self, *columns: str) -> pd.DataFrame:
        """For each game that has these columns. A map's "kind" is its generator."""
        parts = []
        for game, table in self._tables.items():
            if "kind" in columns:
                table = table.assign(kind=table["map"].map(map_kind))
            if set(columns) <= set(table):
                rates = stats.summarize(table, team=TEAMS[game], by=[*columns, "arm"], over="map")
                parts.append(rates.astype(dict.fromkeys([*columns, "arm"], object)).assign(game=game))
        return pd.concat(parts, ignore_index=True)

    def _answer(
        self, game: str, opponent: str, rates: pd.DataFrame, arm: str, baseline: str | None
    ) -> pd.DataFrame:
        others = rates[rates["arm"] != arm].set_index("arm")["win_rate"]
        baseline = baseline or str(others.idxmax())
        table = self._tables[game]
        pair = table[(table["opponent"] == opponent) & table["arm"].isin([arm, baseline])]
        found = stats.compare(pair, team=TEAMS[game], factor="arm", baseline=baseline, by=[], over="map")
        return found.assign(game=game, opponent=opponent, arm=arm, baseline=baseline)
