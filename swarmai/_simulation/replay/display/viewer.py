"""Builds the viewer: one page that holds its script, its style and its matches."""

import html
from collections.abc import Sequence

from swarmai._base import colors
from swarmai._base.files import DATA
from swarmai._base.html import render
from swarmai._core import BLOCKER_BIT, SCENT_STRENGTH, SOURCE_BIT
from swarmai._kernels.grid import palette
from swarmai._simulation.replay.data.recording import (
    DETAILS,
    KINDS,
    LEADER_BIT,
    STATES,
    TICKS_PER_SECOND,
    Recording,
)

from . import theme, viewer_data

_PAINTING = ("data", "sprites", "scent", "drawings", "zones", "visibility", "camera", "painter", "inspector")


def _source(name: str) -> str:
    return (DATA / "pages" / name).read_text(encoding="utf-8")


def _theme_data() -> dict[str, object]:
    badges = [(state, *theme.BADGES.get(state, (None, None))) for state in STATES]
    return {
        "floor": colors.FLOOR,
        "terrain": palette.OVERLAY,
        "firstPassable": palette.FIRST_FLOOR,
        "wall": palette.COLORS.index(colors.rgb(colors.WALL)),
        "ink": theme.INK,
        "quiet": theme.QUIET,
        "red": theme.RED,
        "green": theme.GREEN,
        "gold": theme.GOLD,
        "lostHealth": theme.LOST_HEALTH,
        "zoneTint": theme.ZONE_TINT,
        "fog": theme.FOG,
        "ghost": theme.GHOST,
        "aimAlpha": theme.AIM_ALPHA,
        "maxAges": theme.MAX_AGES,
        "lowHealth": theme.LOW_HEALTH,
        "minRadius": theme.MIN_RADIUS,
        "crowd": theme.CROWD,
        "trailTicks": theme.TRAIL_TICKS,
        "rippleTicks": theme.RIPPLE_TICKS,
        "states": [
            {"name": name.replace("_", " "), "letter": letter, "color": color}
            for name, letter, color in badges
        ],
    }


def constants() -> dict[str, object]:
    """What the scripts expect in DATA."""
    return {
        "ticksPerSecond": TICKS_PER_SECOND,
        "kinds": KINDS,
        "messages": DETAILS["message"],
        "leaderBit": LEADER_BIT,
        "sourceBit": SOURCE_BIT,
        "blockerBit": BLOCKER_BIT,
        "strength": SCENT_STRENGTH,
        "theme": _theme_data(),
    }


def script(*parts: str) -> str:
    """The code that paints a match, and then these parts."""
    return "\n".join(_source(f"viewer_{name}.js") for name in (*_PAINTING, *parts))


def page(
    recordings: Sequence[Recording],
    titles: Sequence[str],
    *,
    layers: Sequence[str] = theme.DEFAULT_LAYERS,
    speed: float = 1,
    team: str | None = None,
) -> str:
    data = constants() | {
        "layers": layers,
        "speed": speed,
        "team": team,
        "matches": [viewer_data.pack(*pair) for pair in zip(recordings, titles, strict=True)],
    }
    return render(
        "viewer.html",
        titles=titles,
        layers=theme.LAYERS,
        data=data,
        style=_source("viewer.css"),
        script=script("pane", "timeline", "main"),
    )


def frame(recordings: Sequence[Recording], titles: Sequence[str]) -> str:
    """The page inside an iframe, which keeps its style and keys apart from a notebook's or a report's."""
    return (
        f'<iframe title="{html.escape(" | ".join(titles))}" srcdoc="{html.escape(page(recordings, titles))}" '
        'style="display:block;width:100%;height:740px;border:0;border-radius:6px"></iframe>'
    )
