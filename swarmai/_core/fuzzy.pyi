from typing import final

import numpy as np
from numpy.typing import NDArray

FUZZY_CODES: dict[str, int]

@final
class FuzzySystem:
    def __new__(cls, tables: object, names: tuple[str, ...], /) -> FuzzySystem: ...
    def call(self, inputs: object, defuzzifier: int, /) -> dict[str, float] | None: ...
    def evaluate(self, columns: tuple[NDArray[np.float64], ...], defuzzifier: int, /) -> None: ...
    def trace(
        self,
        inputs: NDArray[np.float64],
        degrees: NDArray[np.float64],
        strengths: NDArray[np.float64],
        output: int,
        places: NDArray[np.float64],
        heights: NDArray[np.float64],
        /,
    ) -> None: ...

def fuzzy_membership(
    term: tuple[float, ...], numbers: NDArray[np.float64], values: NDArray[np.float64], /
) -> None: ...
