"""Works out a squad's scent from its sources and blockers, which are far less to store than the scent."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._core import BLOCKER_BIT, SCENT_STRENGTH, SOURCE_BIT

from .recording import Recording
from .rules import grid_at

if TYPE_CHECKING:
    from swarmai._kernels.diffusion import DiffusionField


def scented_squad(recording: Recording, name: object) -> int:
    """The index of the squad of that name, which must have a field."""
    index = recording.squad_index(name)
    if (own := recording.squads[index]).scent is None:
        large = own.strategy == "diffusion" and own.radius > 0.75
        reason = "radius is over 0.75" if large else f"strategy is {checks.show(own.strategy)}"
        scented = [checks.show(squad.name) for squad in recording.squads if squad.scent]
        raise ValueError(
            f"squad {checks.show(name)} has no scent field, since its {reason}; "
            + (f"these have one: {', '.join(scented)}" if scented else "no squad in this replay has one")
        )
    return index


def first_cells(recording: Recording) -> NDArray[np.int64]:
    """Where each row of the scents starts in `scent_cells`."""
    counts = recording.scents["sources"] + recording.scents["blockers"]
    return np.asarray(np.cumsum(counts, dtype=np.int64) - counts)


def _sources_and_blockers(recording: Recording, row: int, first: int) -> Iterator[NDArray[np.int32]]:
    """For each role, the cells under the agents that have it, and then those that are listed."""
    tick, _, sources, blockers = recording.scents[row].item()
    for role, start, count in ((SOURCE_BIT, first, sources), (BLOCKER_BIT, first + sources, blockers)):
        under = recording.positions[tick - 1, recording.scent_agents[row] & role != 0].astype(np.int32)
        yield np.concatenate([under, recording.scent_cells[start : start + count]])


def fields_by_frame(recording: Recording, index: int) -> Iterator[DiffusionField]:
    """One field, which holds the scent of squad `index` at each frame in turn."""
    from swarmai._kernels.diffusion import DiffusionField, move_field

    scent = recording.squads[index].scent
    assert scent is not None
    own = np.flatnonzero(recording.scents["squad"] == index)
    rows = dict(zip(recording.scents["tick"][own].tolist(), own.tolist(), strict=True))
    firsts, changed = first_cells(recording), set(recording.changes["tick"].tolist())

    field = DiffusionField(recording.grid, rate=scent.rate, decay=scent.decay)
    for tick in range(recording.ticks + 1):
        if (row := rows.get(tick)) is not None:
            sources, blockers = _sources_and_blockers(recording, row, firsts[row])
            field.set_sources(sources, strength=SCENT_STRENGTH)
            field.set_blockers(blockers, transmit=scent.transmit)
            field.step(scent.iterations)
        if tick in changed:
            move_field(field, grid_at(recording, tick))
        yield field


def field_at(recording: Recording, index: int, frame: int) -> DiffusionField:
    return next(itertools.islice(fields_by_frame(recording, index), frame, None))
