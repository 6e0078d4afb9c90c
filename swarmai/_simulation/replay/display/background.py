"""Draws what lies under the agents with Pillow: the map, scent, drawn fields and fog."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from swarmai._base import colors
from swarmai._base.colors import rgb
from swarmai._core import SCENT_STRENGTH
from swarmai._kernels.grid import palette
from swarmai._simulation.replay.data.recording import Recording
from swarmai._simulation.replay.data.rules import changes_up_to
from swarmai._simulation.replay.data.scent import fields_by_frame

from . import theme


class Background:
    """`scented` is the squad whose scent to show, if any."""

    def __init__(self, recording: Recording, size: tuple[int, int], scented: int | None) -> None:
        self.size = size
        self.recording, self.kinds, self.changes_made = recording, theme.terrain_kinds(recording), -1
        enlarged = size[0] >= recording.grid.width
        self.resampling = Image.Resampling.NEAREST if enlarged else Image.Resampling.BOX
        self.colors = [rgb(colors.FLOOR)]
        self.fields = None
        if scented is not None:
            self.colors = theme.squad_styles(recording)[scented].scent_colors()
            self.decades = theme.scent_decades(recording, scented)
            self.fields = enumerate(fields_by_frame(recording, scented))
            self.frame, self.field = next(self.fields)

    def _take_terrain(self, frame: int) -> None:
        changes = changes_up_to(self.recording, frame)
        if len(changes) != self.changes_made:
            cells, self.changes_made = self.kinds[0].copy(), len(changes)
            cells[changes["y"], changes["x"]] = self.kinds[1][: len(changes)]
            terrain = Image.fromarray(np.array(palette.OVERLAY, np.uint8)[cells])
            self.terrain = terrain.resize(self.size, self.resampling)
            self.weights = np.maximum(self._resized(cells >= palette.FIRST_FLOOR), 1e-6)

    def _resized(self, values: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(
            Image.fromarray(values.astype(np.float32)).resize(self.size, Image.Resampling.BILINEAR)
        )

    def _bands(self, frame: int) -> NDArray[np.uint8]:
        if self.fields is None:
            return np.zeros(self.size[::-1], np.uint8)
        while self.frame < frame:
            self.frame, self.field = next(self.fields)
        depths = (math.log(SCENT_STRENGTH) - self.field.log_values) / (self.decades * math.log(10))
        levels = np.clip((1 - depths) * theme.SCENT_BANDS, 0, theme.SCENT_BANDS - 1e-3)
        # Walls carry no weight, or every street would have dark edges.
        return np.asarray(np.ceil(self._resized(levels) / self.weights), np.uint8)

    def _tint(self, field: NDArray[np.float32], style: theme.SquadStyle) -> Image.Image:
        drawn = ~np.isnan(field)
        values = field[drawn].astype(float)
        shares = (values - values.min()) / np.ptp(values) if np.ptp(values) else np.array(0.5)
        pixels = np.zeros((*field.shape, 4), np.uint8)
        pixels[drawn] = np.array(style.field_colors())[
            np.floor(shares * (theme.FIELD_BANDS - 1) + 0.5).astype(int)
        ]
        return Image.fromarray(pixels).resize(self.size, self.resampling)

    def image(
        self,
        frame: int,
        fields: Iterable[tuple[NDArray[np.float32], theme.SquadStyle]],
        lit: NDArray[np.bool_] | None,
    ) -> Image.Image:
        self._take_terrain(frame)
        bands = Image.fromarray(self._bands(frame))
        bands.putpalette([channel for color in self.colors for channel in color])
        image = bands.convert("RGB")
        overlays = [*itertools.starmap(self._tint, fields), self.terrain]
        if lit is not None:
            fog = np.array([theme.FOG, (0, 0, 0, 0)], np.uint8)[lit.view(np.uint8)]
            overlays.append(Image.fromarray(fog).resize(self.size, self.resampling))
        for overlay in overlays:
            image.paste(overlay, mask=overlay)
        return image
