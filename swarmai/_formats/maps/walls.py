"""The `walls` option: the symbols, numbers or colours that are walls in a file. All else is floor."""

import contextlib
import json
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base.checks import show

Wall = str | float | tuple[int, int, int]
WallsLike = Wall | Iterable[Wall]


class UnclearCellError(ValueError):
    """A refusal that `walls` would avoid, with a guess at its value."""

    def __init__(self, message: str, guess: object = "#") -> None:
        super().__init__(message)
        self.guess = guess


def advice(value: object, option: str = "walls") -> str:
    """How to give an option. JSON spells a value as both Python and TOML do."""
    setting = f"{option}={json.dumps(value, ensure_ascii=False)}"
    return f'load it with {setting} (in a scenario, map = {{file="...", {setting}}})'


def plain(number: float) -> float:
    """77 for 77.0, as a user would write it."""
    return int(number) if abs(number) < 1e15 and number == int(number) else float(number)


def _is_color(value: object) -> bool:
    return (
        isinstance(value, tuple | list)
        and len(value) == 3
        and all(isinstance(level, int | np.integer) and 0 <= level <= 255 for level in value)
    )


def _item(value: Any) -> Wall:
    if isinstance(value, str) and value:
        return value
    if isinstance(value, numbers.Real | np.bool_):
        with contextlib.suppress(OverflowError):
            return plain(float(value))
    if _is_color(value):
        return int(value[0]), int(value[1]), int(value[2])
    raise TypeError(
        f'walls must be symbols ("#%"), numbers (1, [77, 395]) or colours ("black"), not {show(value)}'
    )


class Walls:
    """What the user named, as each kind of file understands it."""

    def __init__(self, given: WallsLike) -> None:
        several = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict)
        values: Any = given if several else [given]
        self.items = [_item(value) for value in values]
        self._is_one_color = isinstance(given, tuple) and _is_color(given)
        if not self.items:
            raise ValueError("walls is empty; name at least one symbol, number or colour")

    def __str__(self) -> str:
        return json.dumps(self.items if len(self.items) > 1 else self.items[0], ensure_ascii=False)

    def symbols(self) -> set[str]:
        for item in self.items:
            if not isinstance(item, str) and item not in range(10):
                raise ValueError(
                    f'each cell is one symbol, so walls must be like "#%" or 1, not {show(item)}'
                )
        return set("".join(map(str, self.items)))

    def among(self, array: NDArray[Any]) -> NDArray[np.bool_]:
        """Where an array of numbers has walls."""
        found = np.zeros(array.shape, bool)
        for item in self.items:
            try:
                number = float(item)  # type: ignore[arg-type]
            except (ValueError, TypeError):
                raise ValueError(
                    f"the cells are numbers, so walls must be like 1 or [77, 395], not {show(item)}"
                ) from None
            with np.errstate(over="ignore"):
                found |= np.isnan(array) if np.isnan(number) else array == number
        return found

    def colors(self) -> list[tuple[int, ...]]:
        """Red, green and blue from 0 to 255. A number is a grey."""
        from PIL import ImageColor

        items: list[Any] = [tuple(self.items)] if self._is_one_color else self.items
        colors = []
        for item in items:
            color = item if isinstance(item, tuple) else (item,) * 3
            if isinstance(item, str):
                with contextlib.suppress(ValueError):
                    color = ImageColor.getrgb(item)[:3]
            if not _is_color(color):
                raise ValueError(
                    'the cells are pixels, so walls must be colours like "black" or "#cdcdcd", '
                    f"or greys from 0 to 255, not {show(item)}"
                )
            colors.append(color)
        return colors
