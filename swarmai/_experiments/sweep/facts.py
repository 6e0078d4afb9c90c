"""The columns that say how each match was set up: its time limit, its squads' teams and its map.

They follow from the manifest, so a folder need not store them, and no condition need still be playable.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from .design import Design, Level, settings_of
from .experiment import Experiment


def add_facts(table: pd.DataFrame, experiment: Experiment, done: NDArray[np.bool_]) -> None:
    """Puts them after the built-in metrics of the table of the `done` rows, unless a factor shows them."""
    design = experiment.design
    counts = np.add.reduceat(done, design.starts[:-1], dtype=np.intp)
    place = sum(name in table for name in (*design.levels, "repeat", "seed", *experiment.columns))
    facts = _limits_and_teams(experiment)
    if "map" not in table and (factors := _setting(design, {"map"})):
        facts["map"] = _maps(design, factors)
    for name, (values, codes) in facts.items():
        if name in design.levels:
            labels = [level.label for level in design.levels[name]]
            shown = design.conditions[:, list(design.levels).index(name)]
            if all(labels[one] == values[other] for one, other in set(zip(shown, codes, strict=True))):
                continue
        kind = pa.float64() if name == "time_limit" else pa.large_string()
        column = pa.array(values, kind).take(np.repeat(codes, counts)).to_pandas()
        # A factor whose levels have names, or a measure, may have taken the name.
        table.insert(place, f"{name}.value" if name in table else name, column)
        place += 1


Fact = tuple[list[Any], NDArray[np.intp]]
"""Some values, and an index into them for each condition."""


def _setting(design: Design, keys: set[str]) -> list[str]:
    """The factors that set any of these keys."""
    return [
        name for name, levels in design.levels.items() if any(keys & one.settings.keys() for one in levels)
    ]


def _combinations(design: Design, factors: list[str]) -> tuple[list[dict[str, Level]], NDArray[np.intp]]:
    """The ways in which the levels of some factors meet, and which of them each condition has."""
    columns = design.conditions[:, [list(design.levels).index(name) for name in factors]]
    _, firsts, codes = np.unique(columns, axis=0, return_index=True, return_inverse=True)
    return [{name: design.levels_of(first)[name] for name in factors} for first in firsts], codes.ravel()


def _limits_and_teams(experiment: Experiment) -> dict[str, Fact]:
    squads, base = experiment.squads, experiment.scenario
    forms = ("squads.{}", "squads.{}.team", "{}.team", "squads.{}.neutral", "{}.neutral")
    teams_named = (f"{table.get('team')}.team" for table in base["squads"].values())
    keys = {"time_limit", *teams_named, *(form.format(squad) for squad in squads for form in forms)}
    combinations, codes = _combinations(experiment.design, _setting(experiment.design, keys))
    settings = [settings_of(levels) for levels in combinations]

    def team(squad: str, stated: Mapping[str, Any]) -> str | None:
        whole = stated.get(f"squads.{squad}") or base["squads"].get(squad, {})

        def value(key: str, otherwise: Any) -> Any:
            return stated.get(f"{squad}.{key}", stated.get(f"squads.{squad}.{key}", otherwise))

        own = whole.get("team")
        shared = own if own in squads else stated.get(f"{own}.team", own)
        return None if value("neutral", whole.get("neutral")) else value("team", shared) or squad

    limits = [float(stated.get("time_limit", base["time_limit"])) for stated in settings]
    teams = {f"{squad}.team": ([team(squad, stated) for stated in settings], codes) for squad in squads}
    return {"time_limit": (limits, codes), **teams}


def _maps(design: Design, factors: list[str]) -> Fact:
    """Variants that play one map share a name for it: that of the first of them."""
    combinations, codes = _combinations(design, factors)
    names: dict[str, str] = {}
    values = []
    for levels in combinations:
        content = {
            key: value for key, value in (settings_of(levels).get("map") or {}).items() if key != "name"
        }
        name = ", ".join(str(level.label) for level in levels.values())
        values.append(names.setdefault(json.dumps(content, sort_keys=True), name))
    return values, codes
