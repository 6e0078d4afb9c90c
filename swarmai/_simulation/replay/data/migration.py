"""Turns what earlier releases stored into today's recording.

Each format only added to the one before. The header's new keys have defaults, and its new arrays are empty in
an older file, except for those of the scent.
"""

import dataclasses

import numpy as np

from swarmai._core import BLOCKER_BIT, SOURCE_BIT

from .recording import SCENT, Recording

FORMAT_VERSION = 3

ADDED_ARRAYS = (
    ("scents", "scent_agents", "scent_cells"),
    ("drawings", "line_points", "field_cells"),
    ("zone_cells", "scores"),
    ("sightings",),
    ("changes", "points"),
)
"""A file has all of a group, or none."""


def with_implied_scents(recording: Recording) -> Recording:
    """Format 1 has no sources or blockers, since in release 1.0 they followed from the positions.

    The living agents of other teams are sources and the squad's own are blockers, but one in mid-jump over a
    chasm is neither. A dead squad's field stands still.
    """
    squads = recording.squad_indices()
    scented = np.flatnonzero([squad.scent is not None for squad in recording.squads])
    members = squads == scented[:, None]
    teams = np.unique([squad.team for squad in recording.squads], return_inverse=True)[1]
    roles = ((teams[squads] != teams[scented, None]) * SOURCE_BIT + members * BLOCKER_BIT).astype(np.uint8)

    # A row for each frame but the last, and for each scented squad that has someone alive in it.
    alive = np.zeros((recording.ticks, len(scented)), bool)
    for column, own in enumerate(members):
        alive[:, column] = ~np.isnan(recording.health[:-1, own]).all(axis=1)
    frames, columns = np.nonzero(alive)
    scents = np.zeros(len(frames), SCENT)
    scents["tick"], scents["squad"] = frames + 1, scented[columns]

    agents = roles.T.take(columns, axis=1)
    for batch in recording.agent_batches() if len(scents) else ():
        agents[batch] *= recording.on_floor(batch).take(frames, axis=1)
    return dataclasses.replace(recording, scents=scents, scent_agents=agents.T)
