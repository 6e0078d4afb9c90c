"""The options `legend` and `walls`: what the symbols, numbers or colours of a file stand for."""

import contextlib
import json
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show
from swarmai._kernels.grid.terrain import CHASM, FLOOR, MAX_COST, WALL, Terrain

Key = str | float | tuple[int, int, int]
WallsLike = Key | Iterable[Key]
LegendLike = Mapping[Any, str | float]
Color = tuple[int, ...]

# What a cell stands for is one number: the cost of floor, or one of these.
A_WALL, A_CHASM = 0.0, -1.0
_MEANINGS = {"wall": A_WALL, "floor": 1.0, "chasm": A_CHASM}


def plain(number: float) -> float:
    """77 for 77.0, as a user would write it."""
    return int(number) if abs(number) < 1e15 and number == int(number) else float(number)


def spelt(value: object) -> str:
    """JSON spells a value as both Python and TOML do."""
    return json.dumps(value, ensure_ascii=False)


def paint(terrain: Terrain, cells: NDArray[np.bool_], meaning: float) -> Terrain:
    """Gives the cells a meaning, in place where it can."""
    kinds, cost = terrain
    kinds[cells] = FLOOR if meaning > 0 else WALL if meaning == A_WALL else CHASM
    if cost is None and meaning > 0 and meaning != 1:
        cost = np.ones(kinds.shape)
    if cost is not None:
        cost[cells] = meaning
    return Terrain(kinds, cost)


def all_floor(shape: tuple[int, ...]) -> Terrain:
    return Terrain(np.full(shape, FLOOR, np.uint8))


def holding(array: NDArray[Any], number: float) -> NDArray[np.bool_]:
    with np.errstate(over="ignore"):
        found: NDArray[np.bool_] = np.isnan(array) if np.isnan(number) else array == number
    return found


def _is_color(value: object) -> bool:
    return (
        isinstance(value, tuple | list)
        and len(value) == 3
        and all(isinstance(level, int | np.integer) and 0 <= level <= 255 for level in value)
    )


def _key(value: Any, option: str) -> Key:
    if isinstance(value, str) and (value or option != "walls"):
        return value
    if isinstance(value, numbers.Real | np.bool_):
        with contextlib.suppress(OverflowError):
            return plain(float(value))
    if _is_color(value):
        return int(value[0]), int(value[1]), int(value[2])
    raise TypeError(f'{option} must be symbols ("#"), numbers (77) or colours ("black"), not {show(value)}')


def _meaning(key: object, value: Any) -> float:
    if isinstance(value, str) and value in _MEANINGS:
        return _MEANINGS[value]
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 < value <= MAX_COST:  # type: ignore[operator]
        return float(value)
    raise ValueError(
        f'in the legend, {show(key)} must be "wall", "floor", "chasm" or a positive cost, not {show(value)}'
    )


def _as_symbol(key: Key) -> str | None:
    return str(key) if len(str(key)) == 1 else None


def _as_number(key: Key) -> float | None:
    with contextlib.suppress(ValueError, TypeError):
        return float(key)  # type: ignore[arg-type]
    return None


def _as_color(key: Key) -> Color | None:
    """A number is a grey."""
    from PIL import ImageColor

    if isinstance(key, tuple):
        return key
    if (number := _as_number(key)) is not None:
        return (int(number),) * 3 if number in range(256) else None
    with contextlib.suppress(ValueError):
        return color if _is_color(color := ImageColor.getrgb(str(key))[:3]) else None
    return None


def as_cell(key: Key) -> str | float:
    """A table's cell as it is looked up: 1, 1.0, "1,0" and TRUE are the same."""
    word = str(key).strip()
    with contextlib.suppress(ValueError):
        number = float({"true": "1", "false": "0"}.get(word.lower(), word.replace(",", ".")))
        return "nan" if np.isnan(number) else number
    return word


class Legend:
    """What the user named, as each kind of file understands it.

    With `walls`, all that is not named is floor. Otherwise it keeps its usual meaning.
    """

    def __init__(self, walls: WallsLike | None = None, legend: LegendLike | None = None) -> None:
        several = isinstance(walls, Iterable) and not isinstance(walls, str | bytes | dict)
        given: Any = walls if several else [] if walls is None else [walls]
        self.walls = [_key(value, "walls") for value in given]
        self._is_one_color = isinstance(walls, tuple) and _is_color(walls)
        if walls is not None and not self.walls:
            raise ValueError("walls is empty; name at least one symbol, number or colour")
        if not isinstance(legend, Mapping | None):
            raise TypeError(f'legend must be a mapping such as {{"Z": "wall", 7: 2.5}}, not {show(legend)}')
        self.entries = {_key(k, "a legend's keys"): _meaning(k, value) for k, value in (legend or {}).items()}

    def __bool__(self) -> bool:
        return bool(self.walls or self.entries)

    def _named(self, walls: Iterable[Key], convert: Any, rule: str) -> dict[Any, float]:
        """A legend may serve several kinds of file, so only some of its keys need fit this one."""
        fitting = {convert(key): meaning for key, meaning in self.entries.items()}
        fitting.pop(None, None)
        if self.entries and not fitting:
            raise ValueError(f"{rule.format('the keys of the legend')}, not {show(next(iter(self.entries)))}")
        for wall in walls:
            if convert(wall) is None:
                raise ValueError(f"{rule.format('walls')}, not {show(wall)}")
            fitting.setdefault(convert(wall), A_WALL)
        return fitting

    def symbols(self) -> dict[str, float]:
        walls = (part for wall in self.walls for part in (wall if isinstance(wall, str) else [wall]))
        return self._named(walls, _as_symbol, 'each cell is one symbol, so {} must be like "#" or 1')

    def cells(self) -> dict[str | float, float]:
        """A string among the walls names a whole cell, such as "rock", or several symbols, such as "#%"."""
        symbols = [symbol for wall in map(as_cell, self.walls) if isinstance(wall, str) for symbol in wall]
        return dict.fromkeys(filter(str.strip, symbols), A_WALL) | self._named(self.walls, as_cell, "")

    def numbers(self) -> dict[float, float]:
        return self._named(self.walls, _as_number, "the cells are numbers, so {} must be like 1 or 77")

    def colors(self) -> dict[Color, float]:
        """Red, green and blue from 0 to 255."""
        walls: list[Any] = [tuple(self.walls)] if self._is_one_color else self.walls
        rule = 'the cells are pixels, so {} must be colours like "black" or "#cdcdcd", or greys from 0 to 255'
        return self._named(walls, _as_color, rule)
