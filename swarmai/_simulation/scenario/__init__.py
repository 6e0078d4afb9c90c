"""Scenarios: reading, checking and changing them, and handing them to the C core."""

from .assets import freeze, label
from .scenario import (
    Scenario,
    as_scenario,
    core_scenario,
    layer_names,
    rules_parameters,
    scenario_to_document,
    squad_values,
    squads_called,
    with_user_strategies,
    zone_names,
    zone_tables,
)

__all__ = [
    "Scenario",
    "as_scenario",
    "core_scenario",
    "freeze",
    "label",
    "layer_names",
    "rules_parameters",
    "scenario_to_document",
    "squad_values",
    "squads_called",
    "with_user_strategies",
    "zone_names",
    "zone_tables",
]
