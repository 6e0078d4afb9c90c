"""Lays pictures of one match or two out with headings and legends, and writes them as a GIF."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from swarmai._base import checks
from swarmai._base.colors import FLOOR, Color, blend, rgb
from swarmai._base.files import replacing
from swarmai._kernels.grid import is_weighted
from swarmai._kernels.grid.palette import COLORS, FIRST_FLOOR, OVERLAY
from swarmai._simulation.replay.data.recording import TICKS_PER_SECOND, Recording, SquadInfo

from . import captions, theme
from .picture import Picture, draw_marker, fitted, font

_FRAME_MILLISECONDS = 70
_LAST_FRAME_MILLISECONDS = 2000
_USUAL_SECONDS = 12
_MAX_PIXELS = 1 << 30  # of all frames together, which Pillow holds at a byte each until it has the last
_CLOCK_WIDTH = 6.5  # in heights of the text
_NUMBER_WIDTH = 4.5
_WHITE = (255, 255, 255)


def _due(squad: SquadInfo) -> str:
    return f"at {round(squad.enter / TICKS_PER_SECOND, 1):g} s"


class _Pane:
    """A heading, the map and a legend, one above the other."""

    def __init__(
        self, recording: Recording, title: str, room: int, layers: Sequence[str], team: str | None
    ) -> None:
        grid = recording.grid
        self.picture = Picture(recording, room / max(grid.width, grid.height), layers, team)
        self.recording = recording
        self.width = max(self.picture.size[0], round(room * 0.75))
        self.text = max(11, round(room / 38))
        self.row = round(self.text * 1.6)
        title = title if self.picture.visibility.owns.all() else f"Known to {team}: {title}"
        score = captions.score_text(recording, recording.ticks)
        self.score_width = min(font(self.text, bold=True).getlength(score and f"{score}000"), self.width / 2)
        self.title = fitted(title, font(self.text, bold=True), self.width - self.score_width)
        self.entries = list(self._legend_entries())
        self.legend_rows = self.entries[-1][2] + 1 + len(self.picture.squads_with_fields)
        self.height = self.picture.size[1] + (self.legend_rows + 1) * self.row + self.text // 4

    def _legend_entries(self) -> Iterator[tuple[str, float, int]]:
        """Each squad's label, its distance from the left and its row."""
        left, row = 0.0, 0
        for squad in self.recording.squads:
            label = fitted(squad.name, font(self.text), self.width / 3)
            counts = f"{squad.count}/{squad.count}", _due(squad) if squad.enter else ""
            width = max(font(self.text).getlength(f"{label} {count}") for count in counts) + 1.3 * self.text
            if left and left + width > self.width - _CLOCK_WIDTH * self.text:
                left, row = 0, row + 1
            yield label, left, row
            left += width + self.text

    def _legend(self, time: float, speed: float) -> Image.Image:
        zoom = Picture.OVERSAMPLING
        image = Image.new("RGB", (self.width * zoom, self.legend_rows * self.row * zoom), _WHITE)
        draw, text = ImageDraw.Draw(image), self.text * zoom
        living = self.recording.squad_indices()[~np.isnan(self.recording.health[int(time)])]
        for index, (label, left, row) in enumerate(self.entries):
            x, y = left * zoom, (row + 0.5) * self.row * zoom
            draw_marker(draw, self.picture.styles[index], x + text / 2, y, text * 0.33)
            squad = self.recording.squads[index]
            count = _due(squad) if time < squad.enter else f"{(living == index).sum()}/{squad.count}"
            draw.text((x + 1.3 * text, y), f"{label} {count}", theme.INK, font(text), anchor="lm")
        clock = f"{time // TICKS_PER_SECOND:.0f} s" + (f" · {speed:g}×" if speed != 1 else "")
        draw.text((image.width, self.row * zoom / 2), clock, theme.QUIET, font(text), anchor="rm")
        for row, index in enumerate(self.picture.squads_with_fields, self.entries[-1][2] + 1):
            if index in self.picture.fields:
                self._field_key(draw, index, (row + 0.5) * self.row * zoom, text)
        return image.reduce(zoom)

    def _field_key(self, draw: ImageDraw.ImageDraw, squad: int, y: float, text: int) -> None:
        """The bar stands still while the numbers at its ends change."""
        face, field = font(text), self.picture.fields[squad]
        label = fitted(
            captions.drawing_label(self.recording, squad), face, self.width * text / self.text / 2.5
        )
        draw.text((0, y), label, theme.QUIET, face, anchor="lm")
        left, step = face.getlength(label) + _NUMBER_WIDTH * text, text // 3
        for band, color in enumerate(self.picture.styles[squad].field_colors_on_floor()):
            draw.rectangle((left + band * step, y - text / 3, left + (band + 1) * step, y + text / 3), color)
        for x, value, anchor in (
            (left - step, np.nanmin(field), "rm"),
            (left + (theme.FIELD_BANDS + 1) * step, np.nanmax(field), "lm"),
        ):
            draw.text((x, y), f"{float(f'{value:.3g}'):g}", theme.QUIET, face, anchor=anchor)

    def background_colors(self) -> list[Color]:
        picture = self.picture
        fields = (picture.styles[squad].field_colors_on_floor() for squad in picture.squads_with_fields)
        backgrounds = [color for colors in (picture.background.colors, *fields) for color in colors]
        fogged = [] if picture.visibility.owns.all() else [*backgrounds, *COLORS[:FIRST_FLOOR]]
        fogged = [blend(color, theme.FOG[:3], theme.FOG[3] / 255) for color in fogged]
        zones = dict.fromkeys(rgb(zone.color) for zone in picture.zones)
        under_zones = backgrounds[::3] + fogged[::3]
        tinted = [blend(color, zone, theme.ZONE_TINT) for zone in zones for color in under_zones]
        return [*backgrounds, *fogged, *zones, *tinted]

    def _announce(self, draw: ImageDraw.ImageDraw) -> None:
        face = font(self.text, bold=True)
        outcome = fitted(
            captions.outcome(self.recording.metrics, self.recording.ticks), face, self.width - 2 * self.text
        )
        half, top = face.getlength(outcome) / 2 + self.text * 0.7, self.row * 1.3
        box = (self.width / 2 - half, top, self.width / 2 + half, top + self.row * 1.1)
        draw.rounded_rectangle(box, self.text / 4, theme.INK)
        draw.text((self.width / 2, top + self.row * 0.55), outcome, _WHITE, face, anchor="mm")

    def image(self, time: float, speed: float) -> Image.Image:
        time = min(time, self.recording.ticks)
        width, height = self.picture.size
        image = Image.new("RGB", (self.width, self.height), _WHITE)
        image.paste(self.picture.image(time), ((self.width - width) // 2, self.row))
        image.paste(self._legend(time, speed), (0, self.row + height + self.text // 4))
        draw = ImageDraw.Draw(image)
        draw.text((0, self.row * 0.4), self.title, theme.INK, font(self.text, bold=True), anchor="lm")
        if self.score_width:
            face = font(self.text, bold=True)
            score = fitted(captions.score_text(self.recording, int(time)), face, self.score_width)
            draw.text((self.width, self.row * 0.4), score, theme.INK, face, anchor="rm")
        if time == self.recording.ticks:
            self._announce(draw)
        return image


def _palette(panes: Sequence[_Pane]) -> Image.Image:
    """One small palette for all frames, so that what stands still is stored once and does not flicker."""
    floor = rgb(FLOOR)
    squads = [rgb(style.color) for pane in panes for style in pane.picture.styles if style.marker]
    accents = [rgb(color) for color in (theme.RED, theme.GREEN, theme.GOLD, theme.LOST_HEALTH)]
    colors = [_WHITE, *squads, *accents, *(rgb(color) for _, color in theme.BADGES.values())]
    colors += COLORS
    colors += [blend(_WHITE, rgb(theme.INK), step / 6) for step in range(7)]
    colors += [color for pane in panes for color in pane.background_colors()]
    colors += [blend(floor, color, step / 4) for color in squads + accents for step in (1, 2, 3)]
    colors += [  # scent and fields under costly floor
        blend(band, (red, green, blue), alpha / 255)
        for pane in panes
        if is_weighted(pane.picture.recording.grid)
        for red, green, blue, alpha in OVERLAY[:FIRST_FLOOR:-2]
        for band in pane.background_colors()
    ]
    palette = Image.new("P", (1, 1))
    # One entry is left free for Pillow to mark unchanged pixels with.
    palette.putpalette([channel for color in list(dict.fromkeys(colors))[:255] for channel in color])
    return palette


def _span(recording: Recording, start: int | None, stop: int | None) -> tuple[int, int]:
    first = 0 if start is None else recording.frame("start", start)
    last = recording.ticks if stop is None else recording.frame("stop", stop)
    if last < first:
        raise ValueError(f"start (tick {first}) must not come after stop (tick {last})")
    return first, last


def write(
    path: Path,
    recordings: Sequence[Recording],
    titles: Sequence[str],
    *,
    layers: Sequence[str],
    team: str | None,
    speed: float | None,
    width: int | None,
    start: int | None,
    stop: int | None,
) -> None:
    count = len(recordings)
    width = checks.integer("width", 320 * (count + 1) if width is None else width, 200 * count, 4096)
    first, last = _span(max(recordings, key=lambda recording: recording.ticks), start, stop)
    speed = speed or max(1, math.ceil((last - first) / (TICKS_PER_SECOND * _USUAL_SECONDS)))
    step = speed * TICKS_PER_SECOND * _FRAME_MILLISECONDS / 1000
    frames = math.ceil((last - first) / step) + 1

    margin = width // 80
    room = (width - 2 * count * margin) // count
    panes = [
        _Pane(recording, title, room, layers, team)
        for recording, title in zip(recordings, titles, strict=True)
    ]
    size = (sum(pane.width + 2 * margin for pane in panes), max(pane.height for pane in panes) + 2 * margin)
    if frames * size[0] * size[1] > _MAX_PIXELS:
        raise ValueError(
            f"a GIF of {frames:,} frames of {size[0]} × {size[1]} is over the limit of {_MAX_PIXELS:,} "
            "pixels; raise speed, lower width, or choose a part with start and stop"
        )
    palette = _palette(panes)

    def compose(frame: int) -> Image.Image:
        image, left = Image.new("RGB", size, _WHITE), margin
        for pane in panes:
            image.paste(pane.image(min(first + frame * step, last), speed), (left, margin))
            left += pane.width + 2 * margin
        return image.quantize(palette=palette, dither=Image.Dither.NONE)

    durations = [_FRAME_MILLISECONDS] * (frames - 1) + [_LAST_FRAME_MILLISECONDS]
    with replacing(path) as file:
        rest = map(compose, range(1, frames))
        compose(0).save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations,
            loop=0,
            optimize=True,
            palette=palette.getpalette(),
        )
