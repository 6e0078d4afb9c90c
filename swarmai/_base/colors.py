"""The colours shared by plots, reports and replays, so that a strategy looks the same everywhere.

They come from the palettes of Okabe and Ito and of Paul Tol, which colour-blind readers can tell apart.
"""

import itertools
import zlib
from collections.abc import Sequence

Color = tuple[int, int, int]

FLOOR = "#f6f4ef"
WALL = "#8b8f98"
CHASM = "#454c59"

_STRATEGIES = {
    "astar": "#d55e00",
    "diffusion": "#0072b2",
    "unblocked": "#56b4e9",  # the study's control: diffusion whose agents let the scent pass
    "flow": "#009e73",
    "leader": "#cc79a7",
    "net": "#cc1133",
    "focus": "#8c510a",
    "kite": "#01858a",
    "lookahead": "#e7298a",
    "trail": "#7a4fd0",
    "evade": "#222222",
    "hold": "#e69f00",
}
# None of these is near the colour of astar, diffusion or flow, which users compare their own with.
_USERS = ("#882255", "#999933", "#aa4499", "#332288", "#661100")
_SPARE = ("#56b4e9", "#882255", "#999933", "#332288", "#44aa99", "#aa4499", "#117733", "#661100")


def rgb(color: str) -> Color:
    red, green, blue = bytes.fromhex(color[1:])
    return red, green, blue


def blend(under: Color, over: Color, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue


def strategy_color(name: str) -> str:
    """A strategy's colour as "#rrggbb". That of a user's strategy depends on its name alone."""
    if name in _STRATEGIES:
        return _STRATEGIES[name]
    return _USERS[zlib.crc32(name.encode(errors="replace")) % len(_USERS)]


def squad_colors(strategies: Sequence[str]) -> list[str]:
    """A colour for each squad: its strategy's, or a spare one where that is taken."""
    wanted = [strategy_color(name) for name in strategies]
    palette = dict.fromkeys([*_SPARE, *_STRATEGIES.values()])
    spare = itertools.chain((color for color in palette if color not in wanted), itertools.cycle(palette))
    colors: list[str] = []
    for color in wanted:
        colors.append(next(spare) if color in colors else color)
    return colors
