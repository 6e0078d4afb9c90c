from collections.abc import Callable
from typing import final

import numpy as np
from numpy.typing import NDArray

from .match import Match

MAX_OBSERVED_NEIGHBORS: int

@final
class Learners:
    def __new__(cls, match: Match, neighbors: int, /) -> Learners: ...
    def step(
        self,
        match: Match,
        ids: NDArray[np.int32],
        directions: NDArray[np.float64],
        ticks: int,
        callbacks: tuple[Callable[..., NDArray[np.float64]] | None, ...],
        /,
    ) -> None: ...
    def observe(
        self, match: Match, ids: NDArray[np.int32], /
    ) -> tuple[NDArray[np.float32], NDArray[np.float64]]: ...

def observation_size(neighbors: int, /) -> int: ...
