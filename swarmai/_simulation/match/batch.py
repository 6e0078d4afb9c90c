"""Many matches of one scenario."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._simulation.scenario import Scenario, core_scenario

from .columns import to_columns
from .controller import begin, make_controllers
from .decorator import Strategy
from .strategies import check_strategies, with_strategies
from .trials import compare_compiled, refuse_chance


def run_batch(
    scenario: Scenario, seeds: ArrayLike, strategies: Mapping[str, Strategy] | None = None
) -> dict[str, NDArray[Any]]:
    """The result columns for a match on each seed. Built-in strategies run without the GIL throughout."""
    seeds = np.ascontiguousarray(seeds, dtype=np.uint64)
    functions = check_strategies(scenario, strategies)
    scenario = with_strategies(scenario, functions)
    if not functions or len(seeds) == 0:
        return to_columns(scenario, _core.run_batch(core_scenario(scenario), seeds))
    controllers, match = make_controllers(scenario, functions), _core.Match(core_scenario(scenario), 0, 0)
    compare_compiled(scenario, functions)
    rows = []
    for seed in seeds.tolist():
        begin(controllers, seed)
        match.restart(seed)
        refuse_chance(lambda: match.step(2**62, controllers), scenario, functions, seed)
        rows.append(match.results())
    progress, hashes, metrics, points = (np.concatenate(part) for part in zip(*rows, strict=True))
    return to_columns(scenario, (progress, hashes, metrics, points))
