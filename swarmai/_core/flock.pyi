import numpy as np
from numpy.typing import NDArray

from .grid import Grid

class Flock:
    def __init__(
        self,
        positions: NDArray[np.float32],
        velocities: NDArray[np.float32],
        order: NDArray[np.int32] | None,
        steps: int,
        size: tuple[float, float],
        wrap: bool,
        radius: float,
        separation_radius: float,
        cohesion: float,
        separation: float,
        alignment: float,
        min_speed: float,
        max_speed: float,
        max_neighbors: int,
        grid: Grid | None,
        model: int,
        alignment_radius: float,
        cohesion_radius: float,
        view_angle: float,
        noise: float,
        max_turn: float,
        seed: int,
    ) -> None: ...
    def step(self, steps: int, forces: NDArray[np.float32] | None, /) -> None: ...
    def plan(self, steps: int, parts: int, /) -> None: ...
    def work(self, forces: NDArray[np.float32] | None, /) -> None: ...
    def positions(self) -> NDArray[np.float32]: ...
    def velocities(self) -> NDArray[np.float32]: ...
    def order(self) -> NDArray[np.int32]: ...
    def steps(self) -> int: ...
    def nearest(self, x: float, y: float, squared_limit: float, /) -> tuple[int, float]: ...
    def within(
        self, x: float, y: float, radius: float, ids: NDArray[np.int32], squared: NDArray[np.float32], /
    ) -> int: ...
