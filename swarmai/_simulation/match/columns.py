"""Names the core's results."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._core import OUTCOMES, REASONS, TICKS_PER_SECOND
from swarmai._simulation.scenario import Scenario, rules_parameters
from swarmai._simulation.scenario.schema import METRICS

RawResults = tuple[NDArray[np.int32], NDArray[np.uint64], NDArray[np.float64], NDArray[np.float64]]


def _scores(scenario: Scenario) -> list[str]:
    return [] if rules_parameters(scenario) is None else [f"score.{team}" for team in scenario.teams]


def to_columns(scenario: Scenario, results: RawResults) -> dict[str, NDArray[Any]]:
    """An array for each column. Outcome, winner and reason are indices or -1, and the hash is a number."""
    progress, hashes, metrics, points = results
    columns: dict[str, NDArray[Any]] = {
        "outcome": progress[:, 0].astype(np.int8),
        "winner": progress[:, 1].copy(),
        "reason": progress[:, 3].astype(np.int8),
        "ticks": progress[:, 2].astype(np.int64),
        "duration": progress[:, 2] / TICKS_PER_SECOND,
        "state_hash": hashes,
        **dict(zip(_scores(scenario), points.T.copy(), strict=False)),
    }
    for squad, of_squad in zip(scenario.squads, metrics.transpose(1, 2, 0).copy(), strict=True):
        for metric, values in zip(METRICS, of_squad, strict=True):
            columns[f"{squad}.{metric.name}"] = values.astype(np.int64) if metric.whole else values
    return columns


def to_metrics(scenario: Scenario, seed: int, results: RawResults) -> dict[str, Any]:
    """One match's columns as plain values."""
    (outcome, winner, ticks, reason), state_hash, squads, points = (part[0].tolist() for part in results)
    row = {
        "seed": seed,
        "outcome": OUTCOMES[outcome] if outcome >= 0 else None,
        "winner": scenario.teams[winner] if winner >= 0 else None,
        "reason": REASONS[reason] if reason >= 0 else None,
        "ticks": ticks,
        "duration": ticks / TICKS_PER_SECOND,
        "state_hash": f"{state_hash:016x}",
        **dict(zip(_scores(scenario), points, strict=False)),
    }
    for squad, values in zip(scenario.squads, squads, strict=True):
        for metric, value in zip(METRICS, values, strict=True):
            row[f"{squad}.{metric.name}"] = int(value) if metric.whole else value
    return row
