from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Grid:
    def __new__(
        cls, passable: NDArray[np.bool_], transparent: NDArray[np.bool_], cost: NDArray[np.float64] | None, /
    ) -> Grid: ...
    @property
    def uniform(self) -> bool: ...
    def visible(self, ax: float, ay: float, bx: float, by: float, /) -> bool: ...
    def regions(self) -> NDArray[np.int32]: ...
