"""Refuses files that could be read, but probably not as their authors meant.

A refusal says what the file holds and how to give an option. It never guesses the option's value.
"""

import collections
import contextlib
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._kernels.grid.terrain import FLOOR, Terrain, bounding_box, count_areas, first_cell, to_numbers

from .legend import Legend, plain, spelt

_NEARLY_ALL = 0.8  # of an edge, which leaves a small maze its entrance and exit
_MOST = 0.6  # of a map, which is more than the walls of a maze take
_LISTED = 16
_COUNTED = 1 << 20  # cells, so that a refusal is quick


class UnclearError(ValueError):
    """A refusal that an option would avoid. Whoever knows the file adds what it holds."""


class OptionsNeededError(ValueError):
    """Its arguments are the cause, and then what the file holds and how to give the options."""


def listing(counts: Mapping[Any, int]) -> str:
    """The commonest first."""
    common = collections.Counter(counts).most_common(_LISTED)
    more = f" and {len(counts) - _LISTED:,} more" * (len(counts) > _LISTED)
    return ", ".join(f"{spelt(key)} ({count:,})" for key, count in common) + more


def census(cells: Iterable[Any]) -> str:
    """A sentence on what a file holds."""
    counts = collections.Counter(itertools.islice(cells, _COUNTED))
    subject = "It holds" if counts.total() < _COUNTED else f"Its first {_COUNTED:,} cells hold"
    return f"{subject} {listing({plain(k) if isinstance(k, float) else k: n for k, n in counts.items()})}"


@contextlib.contextmanager
def explained(holds: Callable[[], str], noun: str) -> Iterator[None]:
    """Adds what the file holds, and the form of the options, to a refusal that they would avoid."""
    try:
        yield
    except UnclearError as error:
        raise OptionsNeededError(f"{error}", f"{holds()}. {how_to_name(noun)}") from None


def how_to_name(noun: str) -> str:
    return (
        f'Say what they are with legend={{{noun}: "wall", "floor", "chasm" or a cost, ...}}, '
        f"or name every wall with walls=[{noun}, ...], which makes all else floor"
    )


def _edge(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array[0], array[-1], array[1:-1, 0], array[1:-1, -1]])


def _commonest(array: NDArray[Any]) -> float:
    values, counts = np.unique(array, return_counts=True)
    return plain(values[counts.argmax()])


def _surrounds(mask: NDArray[np.bool_]) -> bool:
    return min(mask.shape) >= 3 and bool(_edge(mask).mean() >= _NEARLY_ALL)


def _share_of_largest_area(mask: NDArray[np.bool_]) -> float:
    return float(count_areas(mask).max() / mask.sum())


def _is_inside_out(wall: NDArray[np.bool_], share: float) -> bool:
    """Whether the walls look like rooms that fill this share of the map, and the rest like their wall."""
    return _surrounds(~wall) and wall[1:-1, 1:-1].mean() >= share and _share_of_largest_area(wall) >= 0.9


def is_mostly_inside_out(wall: NDArray[np.bool_]) -> bool:
    """The same for drawings, in which a margin around the outer wall is usual."""
    return bool(wall.mean() > _MOST) and _is_inside_out(wall, _MOST)


def _is_scattered(floor: NDArray[np.bool_]) -> bool:
    """Whether the floor looks like obstacles in one open area."""
    return bool(
        0 < floor.mean() < 0.5
        and _share_of_largest_area(floor) < 0.5
        and _share_of_largest_area(~floor) >= 0.9
    )


def _about_costs(numbers: NDArray[Any], floor: NDArray[np.bool_]) -> tuple[str, list[float]] | None:
    values, counts = np.unique(numbers[floor], return_counts=True)
    if _is_inside_out(~floor, 0.15):
        return "the 0s form one area inside the other numbers, so they may be floor or walls", [0]
    if len(values) == 1 and not floor.all():
        return f"{plain(values[0])} may be a wall, plain floor or the cost of all floor", [0, values[0]]
    if values[0] == 1 and counts[1:].max() == 1 and len(values) <= 4 and floor.size > 4 * len(values):
        lone = " and ".join(str(plain(value)) for value in values[1:])
        return f"a lone {lone} may be a cost, or a code such as for a start or a goal", values[1:].tolist()
    rim = _commonest(_edge(numbers))
    if (
        values[0] > 1
        and floor.all()
        and _surrounds(numbers == rim)
        and rim != _commonest(numbers[1:-1, 1:-1])
    ):
        return f"it has no walls, and nearly all the edge is {rim}, which may be a wall or a cost", [rim]
    return None


def about_numbers(terrain: Terrain, *, whole: bool) -> tuple[str, list[float]] | None:
    """What speaks against reading 0 as a wall and other numbers as costs, and the numbers that settle it.

    Numbers that are not written as `whole` ones are trusted as costs.
    """
    floor = terrain.kinds == FLOOR
    if terrain.cost is not None and (floor & (terrain.cost != 1)).any():
        return _about_costs(to_numbers(terrain), floor) if whole else None
    if _is_inside_out(~floor, 0.15):
        return "nearly all the edge is 1, and the 0s form one area, so 0 may be floor or a wall", [0]
    if _is_scattered(floor):
        return "the 1s are scattered like obstacles, so 0 may be floor or a wall", [0]
    return None


def check_numbers(terrain: Terrain, named: Collection[object], source: str, *, whole: bool) -> None:
    """`terrain` is the usual reading, before the legend."""
    if (doubt := about_numbers(terrain, whole=whole)) and not any(number in named for number in doubt[1]):
        raise UnclearError(f"{source}: {doubt[0]}")


def check_symbols(symbols: set[str], source: str) -> None:
    """`symbols` are those that the legend leaves. Other games give them other meanings."""
    if "#" in symbols and (others := sorted(symbols & set("@OoTtWw0"))):
        raise UnclearError(
            f'{source}: "{others[0]}" stands beside "#", so it may be floor, a player or an item'
        )
    if symbols == {".", "1"}:
        raise UnclearError(f'{source}: "1" stands beside "." alone, so it may be a wall')


def check_result(terrain: Terrain, legend: Legend, source: str) -> None:
    """Options that were meant for another file, or that say only half of what they must."""
    floor = terrain.kinds == FLOOR
    if legend.entries and not floor.any():
        raise UnclearError(f"{source} has no floor by this legend, since the rest keep their usual meaning")
    if legend.walls and floor.all():
        walls = legend.walls if len(legend.walls) > 1 else legend.walls[0]
        raise UnclearError(f"{source}: no cell matches walls={spelt(walls)}")


def check_outside(
    wall: NDArray[np.bool_], floor: NDArray[np.bool_], stated: NDArray[np.bool_], source: str
) -> None:
    """A title, a note or a stray space would become floor beside the map. `stated` cells are no strays."""
    box = bounding_box(wall)
    outside = floor & ~stated
    outside[box] = False
    if outside.any() and not _edge(floor).all() and _surrounds(wall[box]) and floor[box].any():
        raise UnclearError(
            f"{source}: cell {first_cell(outside)} would be floor outside the map's outer wall. Remove any "
            "title, note, spaces or empty cells there; real floor needs a symbol that the legend names"
        )
