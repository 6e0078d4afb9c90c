"""In a league's folder, the rows of a player that has changed make way for new ones."""

import dataclasses

import numpy as np

from swarmai._simulation.match import RULES

from .conditions import Conditions
from .experiment import Experiment
from .rows import Rows
from .verify import Verifier

PLAYERS = ("strategy", "opponent")
"""The factors whose levels may change."""


def with_new_settings(stored: Experiment, wanted: Experiment) -> tuple[Experiment, list[int]]:
    """The stored experiment with today's settings for each player, and the conditions that had others."""
    design = stored.design
    levels, stale = dict(design.levels), np.zeros(len(design.repeats), bool)
    for column, name in enumerate(design.levels):
        if name in PLAYERS:
            new = {level.label: level for level in wanted.design.levels.get(name, ())}
            levels[name] = [new.get(level.label, level) for level in levels[name]]
            changed = [
                a.settings != b.settings for a, b in zip(levels[name], design.levels[name], strict=True)
            ]
            stale |= np.array(changed)[design.conditions[:, column]]
    return dataclasses.replace(stored, design=dataclasses.replace(design, levels=levels)), np.flatnonzero(
        stale
    ).tolist()


def forget_changed(
    stored: Experiment, rows: Rows, wanted: Experiment, conditions: Conditions, verifier: Verifier
) -> set[str]:
    """Forgets the rows of each strategy that has been edited. Returns the others, which have been checked."""
    lineups = rows.by_lineup(conditions)
    names = (conditions.strategy_names - {RULES}) & {*stored.strategies, *wanted.strategies}
    absent, same = stored.strategies.keys() - wanted.strategies.keys(), set()
    for name in sorted(
        names, key=lambda name: (stored.strategies.get(name) == wanted.strategies.get(name), name)
    ):
        own = {lineup: found for lineup, found in lineups.items() if name in lineup}
        playable = {lineup: found for lineup, found in own.items() if not lineup & absent}
        alone = {lineup: found for lineup, found in playable.items() if lineup & names == {name}}
        if stored.strategies.get(name) != wanted.strategies.get(name) or verifier.stored_change(
            rows, alone or playable
        ):
            rows.forget([index for found in own.values() for index in found])
            lineups = {lineup: found for lineup, found in lineups.items() if lineup not in own}
        else:
            same.add(name)
    return same
