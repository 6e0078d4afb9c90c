"""Works out a squad's scent from its sources and blockers, which are far less to store than the scent."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._core import BLOCKER_BIT, SCENT_STRENGTH, SOURCE_BIT

from . import format1
from .recording import Recording, ScentMarks

if TYPE_CHECKING:
    from swarmai._kernels.diffusion import DiffusionField


def scented_squad(recording: Recording, name: object) -> int:
    """The index of the squad of that name, which must have a field."""
    index = recording.squad_index(name)
    if recording.squads[index].scent is None:
        scented = [checks.show(squad.name) for squad in recording.squads if squad.scent]
        raise ValueError(
            f"squad {checks.show(name)} has no scent field, since its strategy is "
            f"{checks.show(recording.squads[index].strategy)}; "
            + (f"these have one: {', '.join(scented)}" if scented else "no squad in this replay has one")
        )
    return index


def _cells(recording: Recording, marks: ScentMarks, frame: int, role: int) -> NDArray[np.int32]:
    cells: NDArray[np.int32] = recording.positions[frame, marks.agents[frame] & role != 0].astype(np.int32)
    if len(marks.cells):
        rows = marks.cells[slice(*np.searchsorted(marks.cells["frame"], [frame, frame + 1]))]
        rows = rows[rows["role"] == role]
        cells = np.vstack([cells, np.column_stack([rows["x"], rows["y"]])])
    return cells


def fields_by_frame(recording: Recording, index: int, last: int) -> Iterator[DiffusionField]:
    """One field, which holds the scent of squad `index` at each frame in turn, up to frame `last`."""
    from swarmai._kernels.diffusion import DiffusionField

    squad = recording.squads[index]
    assert squad.scent is not None
    marks = recording.scent_marks(index, last) or format1.scent_marks(recording, index, last)
    field = DiffusionField(recording.grid, rate=squad.scent.rate, decay=squad.scent.decay)
    yield field
    for frame in range(last):
        if marks.stepped[frame]:
            field.set_sources(_cells(recording, marks, frame, SOURCE_BIT), strength=SCENT_STRENGTH)
            field.set_blockers(_cells(recording, marks, frame, BLOCKER_BIT), transmit=squad.scent.transmit)
            field.step(squad.scent.iterations)
        yield field


def field_at(recording: Recording, index: int, frame: int) -> DiffusionField:
    return next(itertools.islice(fields_by_frame(recording, index, frame), frame, None))
