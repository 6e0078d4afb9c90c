"""The colours, shapes and sizes that the viewer and the pictures share."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swarmai._base.colors import FLOOR, Color, blend, rgb, squad_colors
from swarmai._core import SCENT_STRENGTH
from swarmai._kernels.grid import palette
from swarmai._simulation.replay.data.recording import Recording
from swarmai._simulation.replay.data.scent import field_at

LAYERS = ("scent", "routes", "trails", "states", "shots", "health", "drawings", "zones", "aims")
DEFAULT_LAYERS = tuple(layer for layer in LAYERS if layer != "states")

INK = "#22262c"
QUIET = "#5d646f"
RED = "#d1233b"
GREEN = "#2c9a4b"
GOLD = "#d9a400"
LOST_HEALTH = "#b4b9c1"
OPEN_ZONE = "#8a6d00"  # of a zone in which any team may score
ZONE_TINT = 0.16
FOG = (40, 50, 75, 70)  # red, green, blue and alpha
GHOST = 0.45  # how solid an enemy is where it was last seen
AIM_ALPHA = 0.35
MAX_AGES = 12  # with more ghosts than this, their ages are left out
LOW_HEALTH = 0.35
MIN_RADIUS = 3.5  # pixels
CROWD = 200  # more agents than this are drawn smaller, with thinner lines and shorter trails
TRAIL_TICKS = 60
RIPPLE_TICKS = 10

# A letter and a colour for each state. Moving is the usual one, and has no badge.
BADGES = {
    "idle": ("I", "#7b828d"),
    "attack": ("A", RED),
    "jump": ("J", "#117733"),
    "aggressive_idle": ("!", "#b87800"),
    "flee": ("F", "#6a3fb5"),
}

SCENT_BANDS = 12
FIELD_BANDS = 12
_LAYER_COLORS = ("#117733", "#aa4499", "#332288", "#b35900")  # tan comes last, since costly floor has it
_MIN_DECADES = 6
_MAX_DECADES = 290  # the viewer works in doubles, which end 300 decades below a source


def _polygon(corners: int, reach: float, turn: float = 0, inner: float = 1) -> list[tuple[float, float]]:
    angles = [2 * math.pi * (corner + turn) / corners for corner in range(corners)]
    reaches = itertools.cycle((reach, reach * inner))
    return [
        (round(r * math.sin(a), 3), round(-r * math.cos(a), 3)) for a, r in zip(angles, reaches, strict=False)
    ]


# Disc, diamond, triangle, square, star, upturned triangle and pentagon, each of about a unit disc's area.
_MARKERS = (
    _polygon(32, 1),
    _polygon(4, 1.35),
    _polygon(3, 1.45),
    _polygon(4, 1.25, 0.5),
    _polygon(10, 1.45, inner=0.55),
    _polygon(3, 1.45, 0.5),
    _polygon(5, 1.15),
)


@dataclass(frozen=True)
class SquadStyle:
    """Squads differ in shape as well as colour, so they can be told apart in grey."""

    color: str
    marker: list[tuple[float, float]]

    def scent_colors(self) -> list[Color]:
        """The bare floor, and then each band from the faintest to the strongest."""
        shares = (0.42 * (band / SCENT_BANDS) ** 1.5 for band in range(SCENT_BANDS + 1))
        return [blend(rgb(FLOOR), rgb(self.color), share) for share in shares]

    def field_colors(self) -> list[tuple[int, int, int, int]]:
        """The see-through colour of each band of a drawn field. Even the least stands out from a blank."""
        return [(*rgb(self.color), round(alpha)) for alpha in np.linspace(22, 99, FIELD_BANDS)]

    def field_colors_on_floor(self) -> list[Color]:
        return [blend(rgb(FLOOR), color[:3], color[3] / 255) for color in self.field_colors()]


def squad_styles(recording: Recording) -> list[SquadStyle]:
    colors = squad_colors([squad.strategy for squad in recording.squads])
    return list(map(SquadStyle, colors, itertools.cycle(_MARKERS)))


def author_styles(recording: Recording) -> list[SquadStyle]:
    """Those of the squads, and then of the rules and each layer."""
    colors = [INK, *itertools.islice(itertools.cycle(_LAYER_COLORS), len(recording.layers))]
    return [*squad_styles(recording), *(SquadStyle(color, []) for color in colors)]


def terrain_kinds(recording: Recording) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The index into the palette of each cell at the start, and of each change, on one scale of costs."""
    grid, costs = recording.grid, recording.changes["cost"]
    parts = (grid.passable, costs > 0), (grid.transparent, costs > 0), (grid.cost, costs)
    kinds = palette.indices(*(np.append(cells, changed) for cells, changed in parts))
    return kinds[: grid.passable.size].reshape(grid.passable.shape), kinds[grid.passable.size :]


def team_colors(recording: Recording) -> dict[str, str]:
    """Each team has the colour of its first squad."""
    colors: dict[str, str] = {}
    for squad, style in zip(recording.squads, squad_styles(recording), strict=True):
        colors.setdefault(squad.team, style.color)
    return colors


def scent_decades(recording: Recording, index: int) -> int:
    """How far below a source the scale goes: enough for most of the map, once the scent has crossed it."""
    scent = recording.squads[index].scent
    assert scent is not None
    crossing = (recording.grid.width + recording.grid.height) * 2 // scent.iterations
    return decades_of(field_at(recording, index, min(crossing, recording.ticks)).log_values)


def decades_of(logs: NDArray[np.float64]) -> int:
    depths = (math.log(SCENT_STRENGTH) - logs[np.isfinite(logs)]) / math.log(10)
    deepest = float(np.quantile(depths, 0.98)) if depths.size else 0
    return min(max(math.ceil(deepest), _MIN_DECADES), _MAX_DECADES)
