"""What the viewer and the GIF say about a match."""

from swarmai._simulation.replay.data.recording import TICKS_PER_SECOND, Recording

_HOW = {"vital": " by a vital kill", "arrivals": " by arriving", "hold": " by holding", "time": " on time"}


def title(recording: Recording) -> str:
    teams: dict[str, list[str]] = {}
    for squad in recording.squads:
        teams.setdefault(squad.team, []).append(f"{squad.name} ({squad.strategy})")
    return " against ".join(squads[0] if len(squads) == 1 else team for team, squads in teams.items())


def outcome(recording: Recording) -> str:
    time = f"{recording.ticks / TICKS_PER_SECOND:.1f} s"
    how = _HOW.get(str(recording.metrics.get("reason")), "")
    endings = {
        "win": f"{recording.metrics.get('winner')} won{how} at {time}",
        "draw": f"draw at {time}",
        "timeout": f"timeout at {time}",
    }
    return endings.get(str(recording.metrics.get("outcome")), f"unfinished at {time}")
