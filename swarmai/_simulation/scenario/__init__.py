"""Scenarios: reading, checking and changing them, and handing them to the C core."""

from .assets import freeze, label
from .scenario import (
    Scenario,
    as_scenario,
    core_scenario,
    scenario_to_document,
    squad_values,
    squads_called,
    with_user_strategies,
    zone_tables,
)

__all__ = [
    "Scenario",
    "as_scenario",
    "core_scenario",
    "freeze",
    "label",
    "scenario_to_document",
    "squad_values",
    "squads_called",
    "with_user_strategies",
    "zone_tables",
]
