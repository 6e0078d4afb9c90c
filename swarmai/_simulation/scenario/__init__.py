"""Scenarios: reading, checking and changing them, and handing them to the C core."""

from .assets import freeze, label
from .compiling import stream_name
from .scenario import (
    Scenario,
    as_scenario,
    check_hunter,
    core_scenario,
    has_objectives,
    scenario_to_document,
    squad_values,
    with_user_strategies,
    zone_tables,
)

__all__ = [
    "Scenario",
    "as_scenario",
    "check_hunter",
    "core_scenario",
    "freeze",
    "has_objectives",
    "label",
    "scenario_to_document",
    "squad_values",
    "stream_name",
    "with_user_strategies",
    "zone_tables",
]
