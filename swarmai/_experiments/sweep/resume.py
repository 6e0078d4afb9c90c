"""Whether a folder's rows and a new call's may share a table."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from swarmai._base.checks import show
from swarmai._simulation.match import title_of
from swarmai._simulation.scenario import Scenario, scenario_to_document

from .conditions import Conditions
from .design import Design, check_size
from .experiment import Experiment
from .measures import check_measure_names
from .rows import Rows
from .verify import Verifier

_SHOWN_DIFFERENCES = 10


def check_model(folder: Path, stored: Experiment) -> None:
    if stored.other_model:
        raise ValueError(
            f"{folder} is left as it is: {stored.other_model}. For new matches, use another folder. "
            "Results.load and `swarmai report` still open this one"
        )


def check_settings(folder: Path, stored: Experiment, wanted: Experiment) -> None:
    """Refuses whatever shows without the rows. Other conditions and repeats are no reason."""
    check_model(folder, stored)
    found = [
        *_changes("the seed", stored.seed, wanted.seed),
        *_scenario_changes(stored.scenario, wanted.scenario),
        *_design_changes(stored.design, wanted.design),
    ]
    _refuse(folder, found or _column_changes(stored, wanted))
    check_size(wanted.design.including(stored.design).size)


def check_functions(
    folder: Path,
    stored: Experiment,
    rows: Rows,
    wanted: Experiment,
    conditions: Conditions,
    verifier: Verifier,
    checked: Set[str],
) -> Experiment:
    """Refuses a strategy or a measure that is not the one that gave the stored rows.

    Returns the stored experiment without the functions that gave none, so one that failed may be mended.
    """
    lineups = rows.by_lineup(conditions)
    played = frozenset().union(*lineups)
    stored = dataclasses.replace(
        stored,
        strategies={name: one for name, one in stored.strategies.items() if name in played},
        measures={name: one for name, one in stored.measures.items() if rows.measured.done[name].any()},
    )
    _refuse(folder, _function_changes(stored, wanted, played & conditions.strategy_names))
    check_measure_names(stored.measures | wanted.measures, stored.columns)
    absent = stored.strategies.keys() - wanted.strategies.keys()
    playable = {names: indices for names, indices in lineups.items() if not names & (absent | checked)}
    if change := verifier.stored_change(rows, playable):
        _refuse(folder, [change])
    return stored


def _refuse(folder: Path, reasons: Iterable[str]) -> None:
    found = list(reasons)
    if len(found) > _SHOWN_DIFFERENCES:
        found[_SHOWN_DIFFERENCES:] = [f"and {len(found) - _SHOWN_DIFFERENCES:,} more"]
    if found:
        listed = "".join(f"\n  - {reason}" for reason in found)
        raise ValueError(
            f"{folder} holds a different experiment, and is left as it is; use another folder.{listed}"
        )


def _function_changes(stored: Experiment, wanted: Experiment, strategies: Set[str]) -> Iterator[str]:
    """`strategies` are those that both have, built in or not."""
    for name in sorted(strategies):
        before, now = stored.strategies.get(name), wanted.strategies.get(name)
        if before == now:
            continue
        if now is None:
            yield (
                f"the strategy {show(name)} is your own in the folder, but the built-in one now; "
                f"to resume, pass strategies={{{show(name)}: function}}"
            )
        elif before is None:
            yield f"the strategy {show(name)} is the built-in one in the folder, but your own now"
        else:
            yield f"{title_of(name)} has changed, in its source or parameters"
    for name, now in wanted.measures.items():
        if stored.measures.get(name, now) != now:
            yield (
                f"the measure {show(name)} has changed, in its source or parameters; "
                "under a new name it would be taken on the stored matches too"
            )


def _column_changes(stored: Experiment, wanted: Experiment) -> Iterator[str]:
    if stored.squads != wanted.squads:
        yield f"the squads are {', '.join(stored.squads)} in the folder, but {', '.join(wanted.squads)} now"
    else:
        yield from _setting_changes(stored.columns, wanted.columns, "the column ")


def _scenario_changes(stored: dict[str, Any], wanted: dict[str, Any]) -> Iterator[str]:
    if ("rules" in stored) != ("rules" in wanted) and not stored.get("layers"):
        yield (
            "it was played with rules; pass rules=function"
            if "rules" in stored
            else "it was played without rules"
        )
    elif stored != wanted:
        # Another release may have written the same scenario in another way, so it is written afresh.
        rewritten, no_version = scenario_to_document(Scenario(stored)), {"format_version": None}
        yield from _setting_changes(rewritten | no_version, wanted | no_version)


def _design_changes(stored: Design, wanted: Design) -> Iterator[str]:
    if stored.levels.keys() != wanted.levels.keys():
        before, now = (", ".join(design.levels) or "none" for design in (stored, wanted))
        yield f"the factors are {before} in the folder, but {now} now"
        return
    for name, levels in wanted.levels.items():
        known = {level.label: level.settings for level in stored.levels[name]}
        for level in levels:
            for change in _setting_changes(known.get(level.label, level.settings), level.settings):
                yield f"where {name} = {show(level.label)}, {change}"


def _setting_changes(before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key in {**before, **now}:
        old, new = before.get(key), now.get(key)
        # A map or a fuzzy system is a dict with a name, and its insides would say little.
        if isinstance(old, dict) and isinstance(new, dict) and not isinstance(new.get("name"), str):
            yield from _setting_changes(old, new, "" if key == "squads" and not prefix else f"{prefix}{key}.")
        else:
            yield from _changes(prefix + key, old, new)


def _changes(what: str, old: Any, new: Any) -> Iterator[str]:
    same_content = (
        isinstance(old, dict) and isinstance(new, dict) and old | {"name": ""} == new | {"name": ""}
    )
    if old == new or same_content:
        return
    before, now = _shown(old), _shown(new)
    if before == now:
        yield f"{what} {now} has other content than in the folder"
    else:
        yield f"{what} is {before} in the folder, but {now} now"


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    return show(value.get("name", value) if isinstance(value, dict) else value)
