from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from .controller import Controller
from .match import Match

MAX_OBSERVED_NEIGHBORS: int

_Report: TypeAlias = tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.int64]]

@final
class Learners:
    def __new__(
        cls,
        match: Match,
        ids: NDArray[np.int32],
        life: NDArray[np.float64],
        neighbors: int,
        traits: bool,
        caches: bool,
        controllers: tuple[Controller | None, ...],
        /,
    ) -> Learners: ...
    def look(self, report: _Report, row: int, /) -> None: ...

@final
class Step:
    def __new__(
        cls,
        batch: tuple[Learners, ...],
        directions: NDArray[np.float64],
        aims: NDArray[np.int64] | None,
        ticks: int,
        report: _Report,
        /,
    ) -> Step: ...
    def play(self, start: int, /) -> bool | None: ...

def observation_size(neighbors: int, traits: bool, neutrals: bool, /) -> int: ...
