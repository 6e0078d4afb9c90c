"""The outline and the meters of each zone, for the viewer, GIFs and plots alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swarmai._simulation.replay.data.objectives import tallies, zone_cells
from swarmai._simulation.replay.data.recording import TICKS_PER_SECOND, Recording

from . import theme

_MAX_METERS = 4


@dataclass(frozen=True, eq=False)
class Meter:
    """A Tally, as it is shown."""

    team: str
    color: str
    counts: NDArray[np.int32]  # (frames,) agents or ticks
    needed: int
    timed: bool

    def share(self, frame: int) -> float:
        return min(int(self.counts[frame]) / self.needed, 1)

    def text(self, frame: int) -> str:
        if self.timed:
            return (
                f"{self.counts[frame] / TICKS_PER_SECOND:.1f}/{round(self.needed / TICKS_PER_SECOND, 1):g} s"
            )
        return f"{self.counts[frame]}/{self.needed} arrived"


@dataclass(frozen=True, eq=False)
class ZoneOverlay:
    """A zone has the colour of the only team that may score there, or else a neutral one."""

    name: str
    color: str
    rows: NDArray[np.intp]  # (k, 2, 2): both ends of the top of each run of its cells
    outline: NDArray[np.intp]  # (n, 2, 2): both ends of each straight edge
    box: tuple[int, int, int, int]  # left, top, right and bottom
    meters: list[Meter]


def _runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The (x, y) at which each run along a row starts and ends."""
    y, x = np.nonzero(np.diff(flags, axis=1, prepend=False, append=False))
    return np.column_stack([x, y]).reshape(-1, 2, 2)


def _level_edges(inside: NDArray[np.bool_]) -> NDArray[np.intp]:
    return _runs(np.diff(inside, axis=0, prepend=False, append=False))


def _meters(recording: Recording, index: int, colors: dict[str, str]) -> list[Meter]:
    meters = [Meter(color=colors[tally.team], **tally._asdict()) for tally in tallies(recording, index)]
    best = sorted(meters, key=lambda meter: -meter.share(-1))[:_MAX_METERS]
    return [meter for meter in meters if meter in best]


def zone_overlays(recording: Recording) -> list[ZoneOverlay]:
    colors, overlays = theme.team_colors(recording), []
    for index, zone in enumerate(recording.zones):
        cells = zone_cells(recording, index).astype(np.intp)
        (left, top), (right, bottom) = cells.min(axis=0).tolist(), (cells.max(axis=0) + 1).tolist()
        inside = np.zeros((bottom - top, right - left), bool)
        inside[cells[:, 1] - top, cells[:, 0] - left] = True
        outline = np.concatenate([_level_edges(inside), _level_edges(inside.T)[..., ::-1]])
        corner = np.array([left, top])
        color = theme.OPEN_ZONE if zone.team is None else colors[zone.team]
        meters = _meters(recording, index, colors)
        box = left, top, right, bottom
        overlays.append(ZoneOverlay(zone.name, color, _runs(inside) + corner, outline + corner, box, meters))
    return overlays
