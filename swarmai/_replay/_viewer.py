"""Builds the viewer: one page that holds its script, its style and its matches."""

import html
from collections.abc import Sequence

from .. import _colors, _html
from .._files import DATA
from . import _look, _payload, _scent
from ._recording import DETAILS, KINDS, LEADER_BIT, STATES, TICKS_PER_SECOND, Recording

_SCRIPTS = ("data", "sprites", "scent", "camera", "painter", "inspector", "pane", "timeline", "main")


def _source(name: str) -> str:
    return (DATA / "pages" / name).read_text(encoding="utf-8")


def _look_data() -> dict[str, object]:
    badges = [(state, *_look.BADGES.get(state, (None, None))) for state in STATES]
    return {
        "floor": _colors.FLOOR,
        "terrain": _look.TERRAIN,
        "firstPassable": _look.FIRST_PASSABLE,
        "ink": _look.INK,
        "quiet": _look.QUIET,
        "red": _look.RED,
        "green": _look.GREEN,
        "gold": _look.GOLD,
        "lostHealth": _look.LOST_HEALTH,
        "lowHealth": _look.LOW_HEALTH,
        "smallestRadius": _look.SMALLEST_RADIUS,
        "crowd": _look.CROWD,
        "trailTicks": _look.TRAIL_TICKS,
        "rippleTicks": _look.RIPPLE_TICKS,
        "states": [
            {"name": name.replace("_", " "), "letter": letter, "color": color}
            for name, letter, color in badges
        ],
    }


def page(
    recordings: Sequence[Recording],
    titles: Sequence[str],
    *,
    layers: Sequence[str] = _look.DEFAULT_LAYERS,
    speed: float = 1,
) -> str:
    data = {
        "ticksPerSecond": TICKS_PER_SECOND,
        "kinds": KINDS,
        "messages": DETAILS["message"],
        "leaderBit": LEADER_BIT,
        "strength": _scent.STRENGTH,
        "look": _look_data(),
        "shown": layers,
        "speed": speed,
        "matches": [_payload.pack(*pair) for pair in zip(recordings, titles, strict=True)],
    }
    return _html.render(
        "viewer.html",
        titles=titles,
        layers=_look.LAYERS,
        data=data,
        style=_source("viewer.css"),
        script="\n".join(_source(f"viewer_{name}.js") for name in _SCRIPTS),
    )


def frame(recordings: Sequence[Recording], titles: Sequence[str]) -> str:
    """The page inside an iframe, which keeps its style and keys apart from a notebook's or a report's."""
    return (
        f'<iframe title="{html.escape(" | ".join(titles))}" srcdoc="{html.escape(page(recordings, titles))}" '
        'style="display:block;width:100%;height:740px;border:0;border-radius:6px"></iframe>'
    )
