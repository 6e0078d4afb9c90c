"""Two winding chasms with bridges, between open ground on the left and on the right."""

import itertools
import math

from swarmai._kernels.grid import Grid
from swarmai._kernels.grid.terrain import CHASM, FLOOR, WALL

from .drawing import Dice, Land, as_map, lots, open_land

_MAX_WIDTH = 4
_APPROACH = 4
_ROAD = 255  # floor on and before a bridge, where no rock may go


def _course(length: int, sway: int, dice: Dice) -> list[int]:
    """For each row, a bend of at most `sway` cells to either side, never more than one from the last."""
    bends: list[int] = []
    side = dice.pick((-1, 1))
    start = -side * dice.between(0, sway)
    while len(bends) < length:
        end = side * dice.between((sway + 1) // 2, sway)
        rows = 3 * abs(end - start) // 2 + dice.between(1, 3)
        eased = (row * row * (3 * rows - 2 * row) / rows**3 for row in range(rows))
        bends += [start + round((end - start) * share) for share in eased]
        start, side = end, -side
    return bends[:length]


def _bridges(length: int, dice: Dice) -> list[range]:
    """The rows of each bridge: one near the middle of each stretch of the chasm."""
    count = max(2, math.isqrt(length // 4) - dice.between(0, 1))
    play = length // count // 6
    tops = [(2 * k + 1) * length // (2 * count) - 1 + dice.between(-play, play) for k in range(count)]
    return [range(top, top + (dice.between(2, 3) if play else 2)) for top in tops]


def _widths(length: int, bridges: list[range], dice: Dice) -> list[int]:
    """The width in each row: 0 under a bridge, and narrow enough to leap half-way between two of them."""
    widths: list[int] = []
    while len(widths) < length:
        widths += [dice.pick((3, _MAX_WIDTH, _MAX_WIDTH))] * dice.between(3, 5)
    for (above, below), narrowest in zip(itertools.pairwise(bridges), itertools.cycle((2, 1))):
        middle = (above.stop + below.start - 1) / 2
        for y in range(above.stop, below.start):
            widths[y] = min(widths[y], narrowest + max(int(abs(y - middle)) - 1, 0))
    for y in itertools.chain(*bridges):
        widths[y] = 0
    return widths[:length]


def _chasm(land: Land, middle: int, dice: Dice) -> None:
    height, width = land.shape
    bridges = _bridges(height, dice)
    widths = [min(across, width // 8) for across in _widths(height, bridges, dice)]
    course = iter(_course(height, width // 20, dice))
    centre = middle + next(course)
    for y, across in enumerate(widths):
        before = centre
        # It runs straight under a bridge, and where it can be leapt.
        if y and min(across, widths[y - 1]) > (2 if width >= 32 else 0):
            centre = middle + next(course)
        left = centre - across // 2
        if across:
            land[y, min(left, before) : max(left + across, before + 1)] = CHASM
        else:
            land[y, max(centre - _APPROACH, 0) : centre + _APPROACH] = _ROAD
    inner = land[1:-1]
    inner[(inner == CHASM) & (land[:-2] == FLOOR) & (land[2:] == FLOOR)] = FLOOR  # spurs of one cell


def _rock(lot: Land, dice: Dice) -> None:
    """A boulder with open ground all round it, if a few tries find room for one."""
    for _ in range(8):
        ground = dice.patch(lot, dice.between(6, 7), dice.between(6, 7))
        if min(ground.shape) >= 6 and (ground == FLOOR).all():
            rock = dice.turned(ground[2:-2, 2:-2])
            rock[:] = WALL
            if rock.size > 4:
                rock[0, 0] = FLOOR
            if rock.size > 6:
                rock[-1, -1] = FLOOR
            return


def gorge(width: int = 48, height: int = 36, *, seed: int = 0) -> Grid:
    """Two winding chasms from top to bottom, with bridges, a few rocks, and open ground at either end.

    A chasm is up to four cells wide. Between bridges it narrows to one or two, where a unit may leap it.

    Parameters
    ----------
    width, height : int
        From 8 to 8,192 cells.
    seed : int
        Chooses the layout.

    Examples
    --------
    >>> grid = gorge()
    >>> bool((grid.transparent & ~grid.passable).any())
    True
    """
    land, dice = open_land(width, height), Dice(seed, "gorge")
    width = land.shape[1]
    for middle in (width * 35 // 100, width * 65 // 100):
        _chasm(land, middle, dice)
    camp = width // 6
    for lot in lots(land[:, camp:-camp], dice, 6, max(14, math.isqrt(4 * width)), (0,)):
        _rock(lot, dice)
    land[land == _ROAD] = FLOOR
    return as_map(land)
