"""What the viewer and the GIF say about a match."""

from collections.abc import Mapping
from typing import Any

from swarmai._simulation.replay.data.recording import TICKS_PER_SECOND, Recording

_HOW = {
    "vital": " by a vital kill",
    "arrivals": " by arriving",
    "hold": " by holding",
    "time": " on time",
    "score": " on points",
}


def title(recording: Recording) -> str:
    teams: dict[str, list[str]] = {}
    for squad in (one for one in recording.squads if not one.neutral):
        teams.setdefault(squad.team, []).append(f"{squad.name} ({squad.strategy})")
    return " against ".join(squads[0] if len(squads) == 1 else team for team, squads in teams.items())


def score_text(recording: Recording, frame: int) -> str:
    """Empty if the match has no points at all."""
    rows = recording.points[recording.points["tick"] <= frame]
    points = dict(zip(rows["team"].tolist(), rows["points"].tolist(), strict=True))
    scores = (f"{team} {points.get(number, 0):.6g}" for number, team in enumerate(recording.teams))
    return " : ".join(scores) if len(recording.points) else ""


def drawing_label(recording: Recording, author: int) -> str:
    return recording.authors[author] + (" drew" if author <= len(recording.squads) else "")


def outcome(metrics: Mapping[str, Any], ticks: int) -> str:
    time = f"{ticks / TICKS_PER_SECOND:.1f} s"
    how = _HOW.get(str(metrics.get("reason")), "")
    endings = {
        "win": f"{metrics.get('winner')} won{how} at {time}",
        "draw": f"draw at {time}",
        "timeout": f"timeout at {time}",
    }
    return endings.get(str(metrics.get("outcome")), f"unfinished at {time}")
