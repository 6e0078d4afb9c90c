from typing import Any

import numpy as np
from numpy.typing import NDArray

class Controller:
    def signal_by(self, flag: NDArray[np.uint8], /) -> None: ...
    def attach(
        self,
        address: int,
        parameters: NDArray[np.float64],
        passable: NDArray[np.bool_],
        transparent: NDArray[np.bool_],
        cost: NDArray[np.float64],
        /,
    ) -> None: ...
    def ask(self, fork: int, request: int, /, *arguments: object) -> float | None: ...
    def arrays_of(self, fork: int, /) -> tuple[int, int, tuple[NDArray[Any], ...]]: ...

def describe_view() -> tuple[list[tuple[str, str, int]], dict[str, str], dict[str, int]]: ...
