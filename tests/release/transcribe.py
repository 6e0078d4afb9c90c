"""Writes compiled scenarios as the C constants that driver.h declares."""

import math

import numpy as np

from swarmai._base.files import DATA
from swarmai._kernels.fuzzy.compile import Tables
from swarmai._simulation.scenario import assets, compiling, schema

FUZZY_TABLES = {"number": "double", "need": "int"} | {
    name: f"sw_fuzzy_{name}" for name in ("term", "input", "output", "band", "step", "conclusion", "rule")
}


def literal(value):
    """Text stands for itself, and floats are exact."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | bytes | np.ndarray):
        return "{" + ", ".join(map(literal, value)) + "}"
    if isinstance(value, float):
        return value.hex() if math.isfinite(value) else str(value).upper().replace("INF", "INFINITY")
    return f"{int(value)}ULL" if value >= 2**63 else str(int(value))


def array(element, values):
    return "NULL" if values is None or len(values) == 0 else f"({element}[]){literal(values)}"


def decision(compiled):
    if compiled is None:
        return ["NULL"]
    core, cues, output = compiled
    systems = (assets.built_in_rules(path.stem).system for path in (DATA / "decisions").glob("*.fll"))
    system = next(system for system in systems if system._core is core)
    tables = vars(Tables(system._inputs, system._outputs, system._rules))
    fields = [
        f".{name}s = {array(element, tables[f'{name}s'])}, .{name}_count = {len(tables[f'{name}s'])}"
        for name, element in FUZZY_TABLES.items()
    ]
    return [f"&(sw_fuzzy_model){literal(fields)}", ["NULL", len(cues), cues, output]]


def cells(pairs):
    return f"(const int32_t[][2]){literal(pairs)}", len(pairs)


def squad(name, team, count, strategy, parameters, spawn, target, attack, *role):
    numbers = array("double", parameters), len(parameters)
    strategy = list(schema.STRATEGIES).index(strategy)
    return [
        f'"{name}"',
        team,
        count,
        strategy,
        *numbers,
        *cells(spawn),
        decision(target),
        decision(attack),
        *role[:-3],  # the rest is for rules
    ]


def scenario_data(name, scenario):
    grid, costs = scenario.grid, scenario.grid._terrain.cost
    arguments = compiling.core_arguments(scenario._settings, scenario._squads, scenario.teams)
    _, seconds, teams, squads, zones, *rules, _ = arguments
    return [
        f'"{name}"',
        grid.width,
        grid.height,
        array("uint8_t", grid.passable.ravel().tolist()),
        array("uint8_t", grid.transparent.ravel().tolist()),
        array("double", None if costs is None else costs.ravel()),
        float(seconds),
        teams,
        len(squads),
        array("squad_data", [squad(*one) for one in squads]),
        len(zones),
        array("zone_data", [[*cells(area), *rest] for area, *rest, _ in zones]),
        *rules,
    ]


def source(scenarios, seeds):
    return f"""#include "driver.h"
#include <math.h>
const scenario_data scenarios[] = {literal([scenario_data(*item) for item in scenarios.items()])};
const uint64_t seeds[] = {literal(seeds)};
const size_t scenario_count = {len(scenarios)}, seed_count = {len(seeds)};
"""
