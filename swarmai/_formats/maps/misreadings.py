"""Warnings for files that can be read, but probably not as their authors meant."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.warn import warn
from swarmai._kernels.grid.terrain import FLOOR, Terrain, bounding_box, count_areas, first_cell, to_numbers

from .walls import Walls, advice, plain

_NEARLY_ALL = 0.8  # of an edge, which leaves a small maze its entrance and exit
_AS_COSTS = "If they are costs, save them as floats, such as 2.0"


def _edge(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array[0], array[-1], array[1:-1, 0], array[1:-1, -1]])


def _commonest(array: NDArray[Any]) -> float:
    values, counts = np.unique(array, return_counts=True)
    return plain(values[counts.argmax()])


def _surrounds(mask: NDArray[np.bool_]) -> bool:
    return min(mask.shape) >= 3 and bool(_edge(mask).mean() >= _NEARLY_ALL)


def _share_of_largest_area(mask: NDArray[np.bool_]) -> float:
    return float(count_areas(mask).max() / mask.sum())


def _is_inside_out(numbers: NDArray[Any]) -> bool:
    """Whether the 0s look like rooms, and the rest like the wall around them."""
    zeros = numbers == 0
    return _surrounds(~zeros) and zeros[1:-1, 1:-1].mean() >= 0.15 and _share_of_largest_area(zeros) >= 0.9


def _check_zeros_and_ones(ones: NDArray[np.bool_], source: str) -> None:
    if _is_inside_out(ones):
        cause = "nearly all the edge is 1"
    elif (
        0 < ones.mean() < 0.5 and _share_of_largest_area(ones) < 0.5 and _share_of_largest_area(~ones) >= 0.9
    ):
        cause = "the 1s are scattered like obstacles"
    else:
        return
    warn(
        f"{source}: {cause}, and the 0s form one area, but 0 is read as a wall. "
        f"If 1 is the wall, {advice(1)}. If 0 is, say so with walls=0"
    )


def check_numbers(terrain: Terrain, source: str, *, whole: bool) -> None:
    """For a file of nothing but numbers. Those not written as `whole` numbers are trusted as costs."""
    floor = terrain.kinds == FLOOR
    if terrain.cost is None or not (floor & (terrain.cost != 1)).any():
        _check_zeros_and_ones(floor, source)
        return
    if not whole:
        return
    numbers = to_numbers(terrain)
    values, counts = np.unique(numbers[floor], return_counts=True)
    rim = _commonest(_edge(numbers))
    guess: object
    if values.tolist() == [255] and not floor.all():
        cause, guess = "it holds only 0 and 255, like a picture, but 255 is read as a cost", 0
    elif _is_inside_out(numbers):
        on_edge = [plain(value) for value in np.unique(_edge(numbers))[:12] if value]
        guess = rim if _surrounds(numbers == rim) else on_edge
        cause = (
            "the 0s form one area inside the other numbers, but are read as walls, and the others as costs"
        )
    elif len(values) == 1 and not floor.all():
        guess = plain(values[0])
        cause = f"it holds only 0 and {guess}, and {guess} is read as the cost of all floor"
    elif values[0] == 1 and counts[1:].max() == 1 and len(values) <= 4 and floor.size > 4 * len(values):
        lone = " and ".join(str(plain(value)) for value in values[1:])
        cause, guess = f"a lone {lone} may be a code, such as for a start or a goal, but is read as a cost", 0
    elif (
        values[0] > 1
        and floor.all()
        and _surrounds(numbers == rim)
        and rim != _commonest(numbers[1:-1, 1:-1])
    ):
        cause, guess = f"it has no walls, and nearly all the edge is {rim}, which is read as a cost", rim
    else:
        return
    warn(f"{source}: {cause}. To name the walls and make all else plain floor, {advice(guess)}. {_AS_COSTS}")


def check_symbols(symbols: set[str], source: str) -> None:
    """Moving AI's letters mean other things in other games."""
    if "#" in symbols and (letters := sorted(symbols & set("@OoTtWw"))):
        warn(
            f'{source}: "{letters[0]}" stands beside "#", and may be a player or an item, but is not read as '
            f'floor. If only "#" is a wall, {advice("#")}. Otherwise write "#" or "~" in its place'
        )


def check_found(wall: NDArray[np.bool_], walls: Walls, source: str, hint: str = "") -> None:
    if not wall.any():
        warn(f"{source}: no cell matches walls={walls}{hint}")


def check_named(wall: NDArray[np.bool_], floor: NDArray[np.bool_], walls: Walls, source: str) -> None:
    """In text read with `walls`, a title, a note or a stray space would become floor beside the map."""
    check_found(wall, walls, source)
    box = bounding_box(wall)
    outside = floor.copy()
    outside[box] = False
    if outside.any() and not _edge(floor).all() and _surrounds(wall[box]) and floor[box].any():
        warn(
            f"{source}: cell {first_cell(outside)} is floor outside the map's outer wall. With walls=, "
            "titles, notes, spaces and empty cells are floor too; remove any that are not part of the map"
        )
