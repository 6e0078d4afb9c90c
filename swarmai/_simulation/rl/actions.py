"""Discrete actions: stand, go in one of eight directions, or attack one of the enemies observed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai._base.checks import choice, numeric_array

# Standing, and then clockwise on the screen from east. The core shortens the diagonals.
_MOVES = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], np.float64)
MOVE_COUNT = len(_MOVES)

Targets = NDArray[np.int64]
"""For each enemy of each observation, its id if the agent can go for it, or else -1."""


def is_discrete(actions: object) -> bool:
    return choice("kind of actions", actions, ["continuous", "discrete"]) == "discrete"


def action_mask(targets: Targets, alive: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """An agent that is not alive can only stand."""
    mask = np.empty((len(targets), MOVE_COUNT + targets.shape[1]), bool)
    mask[:, :MOVE_COUNT], mask[:, 0] = alive[:, None], True
    np.greater_equal(targets, 0, out=mask[:, MOVE_COUNT:])
    return mask


def decode(
    actions: ArrayLike, targets: Targets, name_row: Callable[[int], str]
) -> tuple[NDArray[np.float64], Targets]:
    """The directions and aims. An attack that the mask rules out stands."""
    array: NDArray[Any] = numeric_array("actions", actions)
    rows, last = len(targets), MOVE_COUNT + targets.shape[1] - 1
    if array.shape != (rows,):
        raise ValueError(
            f"discrete actions must have shape ({rows},), a number for each agent, not shape {array.shape}"
        )
    if not (valid := (array >= 0) & (array <= last) & (array == np.floor(array))).all():
        row = int(valid.argmin())
        raise ValueError(
            f"the action of {name_row(row)} must be a whole number from 0 to {last}, not {array[row]}"
        )
    chosen = array.astype(np.intp)
    attacks = chosen >= MOVE_COUNT
    aims = np.full(rows, -1, np.int64)
    aims[attacks] = targets[attacks, chosen[attacks] - MOVE_COUNT]
    return _MOVES[np.where(attacks, 0, chosen)], aims
