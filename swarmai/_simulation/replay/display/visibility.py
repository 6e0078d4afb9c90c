"""What a picture shows of a match: all of it, or what one team knows. So does viewer_visibility.js."""

import numpy as np
from numpy.typing import NDArray

from swarmai._simulation.replay.data.objectives import latest_sightings, remembered
from swarmai._simulation.replay.data.recording import SEEN, Recording
from swarmai._simulation.replay.data.rules import grid_at


class Visibility:
    """Without a team, or without fog, everything is in sight. Call `seek` before reading it.

    Attributes
    ----------
    owns : (squads,) flags
        The squads whose plans it knows.
    shows : (authors,) flags
        Whose drawings it sees. Layers are open to all, and what the rules draw to no team.
    since : (agents,) frames
        From when each agent has been in sight without a break.
    living, fallen : lists of ids
        Those in sight, and those that were when they died.
    remembered : dict of id to frame
        When each of the other living agents was last in sight, if ever.
    lit : (H, W) flags or None
        The cells, other than walls, in view from those of the team's agents. None if all are.
    """

    def __init__(self, recording: Recording, team: str | None) -> None:
        self._recording = recording
        self._team = None if team is None or not recording.fog else recording.teams.index(team)
        self._squads = recording.squad_indices()
        self.owns = np.array(
            [self._team is None or (squad.team == team and not squad.neutral) for squad in recording.squads]
        )
        self.shows = np.append(self.owns, [self._team is None, *[True] * len(recording.layers)])

    def seek(self, frame: int) -> None:
        recording = self._recording
        self.since = recording.births(frame)
        self.lit: NDArray[np.bool_] | None = None
        self.remembered: dict[int, int] = {}
        watched = self.owns[self._squads]
        alive = ~np.isnan(recording.health[frame])
        if self._team is not None:
            latest = latest_sightings(recording.sightings, self._team, frame)
            watched[latest["agent"]], self.since[latest["agent"]] = latest["seen"] == SEEN, latest["tick"]
            self.remembered = remembered(recording, latest, frame)
            self.lit = self._cells_in_view(frame)
        self.living: list[int] = np.flatnonzero(watched & alive).tolist()
        self.fallen: list[int] = np.flatnonzero(watched & ~alive & (recording.entries() <= frame)).tolist()

    def _cells_in_view(self, frame: int) -> NDArray[np.bool_]:
        recording, grid = self._recording, grid_at(self._recording, frame)
        lit = np.zeros(grid.passable.shape, bool)
        for squad in np.flatnonzero(self.owns).tolist():
            places = recording.positions[frame, self._squads == squad]
            for cell in np.unique(places[~np.isnan(places[:, 0])].astype(int), axis=0):
                lit |= grid.field_of_view(cell, radius=recording.squads[squad].vision)
        return lit & grid.transparent

    def sees_shot(self, shot: np.void) -> bool:
        if self.lit is None or self.owns[self._squads[shot["agent"]]]:
            return True
        height, width = self.lit.shape
        return bool(
            0 <= shot["x"] < width and 0 <= shot["y"] < height and self.lit[int(shot["y"]), int(shot["x"])]
        )
