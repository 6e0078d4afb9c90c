"""The maps that a league, a tuning or the study plays on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from swarmai._base.checks import show
from swarmai._formats.maps import BUILT_IN
from swarmai._kernels.grid import Grid
from swarmai._simulation.scenario import (
    Scenario,
    rules_parameters,
    scenario_to_document,
    squad_values,
    zone_tables,
)

Maps = Mapping[str, Any] | Iterable[Any]


def map_levels(maps: Maps) -> dict[str, dict[str, Any]]:
    """The levels of the factor "map". A list names them by their files."""
    if isinstance(maps, str | os.PathLike | Grid):
        maps = [maps]
    if not isinstance(maps, Iterable):
        raise TypeError(f"maps must be a list of maps or a dict of them by name, not {show(maps)}")
    if isinstance(maps, Mapping):
        named = dict(maps)
    else:
        listed = list(maps)
        names = [
            os.fspath(one) if isinstance(one, str | os.PathLike) else f"map-{index}"
            for index, one in enumerate(listed)
        ]
        named = dict(zip(names, listed, strict=True))
        if len(named) < len(listed):
            raise ValueError(
                f"maps lists {show(next(name for name in names if names.count(name) > 1))} twice"
            )
    if not named:
        raise ValueError("maps is empty")
    return {name: {"map": one} for name, one in named.items()}


def own_map(scenario: Scenario, *, has_rules: bool) -> dict[str, Grid] | None:
    """Its map by name, unless it is the same game on any: one without rules or cells, on a built-in map."""
    places = [squad["spawn"] for squad in squad_values(scenario).values()]
    places += [zone["area"] for zone in zone_tables(scenario).values()]
    name = scenario_to_document(scenario)["map"].get("name")
    is_tied = (
        has_rules or rules_parameters(scenario) is not None or not all(isinstance(one, str) for one in places)
    )
    is_built_in = any(scenario.grid == Grid.load(one) for one in BUILT_IN)
    return {name or "its own": scenario.grid} if is_tied or not is_built_in else None


def map_kind(name: str) -> str:
    """A map's name up to the first digit, without its folder or suffix: "city-0-3" is a "city"."""
    stem = re.split(r"[/\\]", name)[-1].rsplit(".", 1)[0]
    return re.split(r"\d", stem)[0].rstrip("-_ ") or "other"


def unit_of_evidence(maps: Iterable[Any]) -> list[str]:
    """The `over` of the statistics. One map is no sample, and says nothing of others."""
    return ["map"] if len(list(maps)) > 1 else []


def other_factors(factors: Mapping[str, Any] | None, taken: Iterable[str]) -> dict[str, Any]:
    """The user's further factors, which may not be among those that we vary."""
    if factors is not None and not isinstance(factors, Mapping):
        raise TypeError(f'factors must be a dict such as {{"prey.speed": [3.3, 4.2]}}, not {show(factors)}')
    for name in set(taken) & set(factors or ()):
        advice = "; pass maps instead" if name == "map" else ""
        raise ValueError(f"factors may not have {show(name)}, whose name is taken{advice}")
    # Each sweep reads the levels again, which a generator would not survive.
    return {
        name: list(levels) if isinstance(levels, Iterator) else levels
        for name, levels in (factors or {}).items()
    }
