"""The arrays in which the core reports a step."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# As in csrc/match/rules/rewards.h.
REWARD, DAMAGE_DEALT, DAMAGE_TAKEN, PROGRESS = _NUMBERS = range(4)
ALIVE, DIED, GONE, WON, TERMINATED, TRUNCATED = _FLAGS = range(6)


class Report(NamedTuple):
    """`observations` and `targets` have a row for each learner, and `numbers` and `flags` a column."""

    observations: NDArray[np.float32]
    numbers: NDArray[np.float64]
    flags: NDArray[np.bool_]
    targets: NDArray[np.int64]

    @classmethod
    def empty(cls, rows: int, entries: int, targets: int) -> Self:
        return cls(
            np.empty((rows, entries), np.float32),
            np.empty((len(_NUMBERS), rows)),
            np.empty((len(_FLAGS), rows), bool),
            np.empty((rows, targets), np.int64),
        )

    def of(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(
            self.observations[rows], self.numbers[:, rows], self.flags[:, rows], self.targets[rows]
        )
