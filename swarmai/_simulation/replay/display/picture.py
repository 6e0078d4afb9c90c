"""Draws moments of one match with Pillow, as the viewer does on its canvas."""

import functools
import importlib.resources
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from swarmai._base.colors import rgb
from swarmai._simulation.replay.data.drawings import Drawings, field_array
from swarmai._simulation.replay.data.recording import (
    KINDS,
    LEADER_BIT,
    STATES,
    TICKS_PER_SECOND,
    Recording,
    SquadInfo,
)

from . import theme
from .background import Background
from .lines import segments
from .visibility import Visibility
from .zones import ZoneOverlay, zone_overlays


@functools.lru_cache(maxsize=8)
def font(size: float, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Matplotlib's own font, which is the same on every machine and has most alphabets."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(
        str(importlib.resources.files("matplotlib") / "mpl-data/fonts/ttf" / name), size
    )


def fitted(text: str, face: ImageFont.FreeTypeFont, width: float) -> str:
    text = " ".join(text[:300].split())
    if face.getlength(text) <= width:
        return text
    while text and face.getlength(text + "…") > width:
        text = text[:-1]
    return text + "…"


def _faded(color: str, alpha: float) -> tuple[int, ...]:
    return *rgb(color), round(255 * alpha)


def draw_marker(
    draw: ImageDraw.ImageDraw, style: theme.SquadStyle, x: float, y: float, radius: float, alpha: float = 1
) -> None:
    for reach, color in ((radius + min(max(radius / 3, 1), 5), "#ffffff"), (radius, style.color)):
        draw.polygon([(x + dx * reach, y + dy * reach) for dx, dy in style.marker], fill=_faded(color, alpha))


class Picture:
    """One match at `scale` pixels a cell. Ask for moments in order, since the scent runs forwards."""

    OVERSAMPLING = 2  # Pillow's shapes have hard edges, so they are drawn large and shrunk

    def __init__(self, recording: Recording, scale: float, layers: Sequence[str], team: str | None) -> None:
        grid = recording.grid
        scale = math.floor(scale) if scale >= 4 else scale  # whole pixels keep the walls even
        self.recording = recording
        self.layers = layers
        self.size = (max(round(grid.width * scale), 1), max(round(grid.height * scale), 1))
        self.styles = theme.author_styles(recording)
        self.visibility = Visibility(recording, team)
        own = np.flatnonzero(self.visibility.owns).tolist()
        scented = (squad for squad in own if recording.squads[squad].scent and "scent" in layers)
        self.background = Background(recording, self.size, next(scented, None))
        self.zones = zone_overlays(recording) if "zones" in layers else []
        self._text = round(max(max(self.size) / 56, 9)) * self.OVERSAMPLING
        self._scale = scale * self.OVERSAMPLING
        self._squads = recording.squad_indices()
        crowded = len(self._squads) > theme.CROWD
        self._line = round(1 if crowded else min(max(scale / 9, 1.5), 3) * self.OVERSAMPLING)
        self._trail_ticks = theme.TRAIL_TICKS // (3 if crowded else 1)
        smallest = (1.5 if crowded else theme.MIN_RADIUS) * self.OVERSAMPLING
        self._radii = [max(squad.radius * self._scale, smallest) for squad in recording.squads]
        self._aim_events = recording.events_of("aim")
        self._velocities = recording.shot_velocities()
        self._route_ends = np.cumsum(recording.routes["length"])
        self._drawings = Drawings(recording)
        self.squads_with_fields = [
            squad
            for squad in self._drawings.squads_with_fields()
            if self.visibility.shows[squad] and "drawings" in layers
        ]
        self.fields: dict[int, NDArray[np.float32]] = {}  # of each squad that has one in the last image

    def image(self, time: float) -> Image.Image:
        self._time = min(time, self.recording.ticks)
        self._frame = int(self._time)
        self._places = self._places_at(self._time)
        self.visibility.seek(self._frame)
        self._living = self.visibility.living
        large = (self.size[0] * self.OVERSAMPLING, self.size[1] * self.OVERSAMPLING)
        drawn = self._drawings.at(self._frame) if "drawings" in self.layers else []
        self._shown = [drawing for drawing in drawn if self.visibility.shows[drawing.squad]]
        shape = self.recording.grid.passable.shape
        self.fields = {one.squad: field_array(one.cells, shape) for one in self._shown if len(one.cells)}
        fields = [(field, self.styles[squad]) for squad, field in self.fields.items()]
        image = self.background.image(self._frame, fields, self.visibility.lit).resize(
            large, Image.Resampling.NEAREST
        )
        self._draw = ImageDraw.Draw(image, "RGBA")
        steps = (
            ("zones", self._zones),
            (None, self._crosses),
            ("routes", self._routes),
            ("trails", self._trails),
            ("drawings", self._lines),
            ("aims", self._aims),
            (None, self._ghosts),
            (None, self._agents),
            ("shots", self._shots),
            ("health", self._health),
            ("states", self._states),
        )
        for layer, step in steps:
            if layer is None or layer in self.layers:
                step()
        return image.reduce(self.OVERSAMPLING)

    def _places_at(self, time: float) -> list[list[float]]:
        """Pixels for every agent. The dead stay where they were last seen."""
        recording, ahead = self.recording, min(int(time) + 1, self.recording.ticks)
        now = recording.positions[recording.last_alive(int(time)), np.arange(len(self._squads))]
        goes_on = (recording.last_alive(ahead) == ahead) & (recording.births(ahead) < ahead)
        then = np.where(goes_on[:, None], recording.positions[ahead], now)
        places: list[list[float]] = ((now + (then - now) * (time % 1)) * self._scale).tolist()
        return places

    def _squad(self, agent: int) -> SquadInfo:
        return self.recording.squads[int(self._squads[agent])]

    def _radius(self, agent: int) -> float:
        return self._radii[int(self._squads[agent])]

    def _stroke(self, agent: int, points: Sequence[Sequence[float]], alpha: float) -> None:
        color = _faded(self.styles[self._squads[agent]].color, alpha)
        self._draw.line([(x, y) for x, y in points], color, self._line)

    def _ring(self, agent: int, radius: float, color: str, alpha: float = 1) -> None:
        x, y = self._places[agent]
        box = (x - radius, y - radius, x + radius, y + radius)
        self._draw.ellipse(box, outline=_faded(color, alpha), width=self._line + 1)

    def _zones(self) -> None:
        for zone in self.zones:
            for (left, top), (right, _) in (zone.rows * self._scale).tolist():
                corner = max(right - 1, left), top + max(self._scale - 1, 0)
                self._draw.rectangle((left, top, *corner), _faded(zone.color, theme.ZONE_TINT))
            for ends in (zone.outline * self._scale).reshape(-1, 4).tolist():
                self._draw.line(ends, zone.color, self._line)
        for zone in self.zones:
            self._zone_label(zone)

    def _zone_label(self, zone: ZoneOverlay) -> None:
        """The zone's name and meters: above it if there is room, or else below, or else inside."""
        text, plain, bold = self._text, font(self._text), font(self._text, bold=True)
        row, gap, bar = 1.35 * text, 0.35 * text, 3.3 * text
        name = fitted(zone.name, bold, 10 * text)
        teams = [fitted(meter.team, plain, 8 * text) for meter in zone.meters]
        # Sized for the last frame, so that it stands still.
        widths = (
            plain.getlength(f"{team} {one.text(-1)}") for team, one in zip(teams, zone.meters, strict=True)
        )
        width = max([bold.getlength(name), *(bar + gap + one for one in widths)]) + 2 * gap
        height = (len(teams) + 1) * row + gap
        left, top, right, bottom = (side * self._scale for side in zone.box)
        across, down = (side * self.OVERSAMPLING for side in self.size)
        x = max(min((left + right - width) / 2, across - width - gap), gap)
        y = next((y for y in (top - height - gap, bottom + gap) if 0 <= y <= down - height), top + gap)
        self._draw.rounded_rectangle((x, y, x + width, y + height), gap, _faded("#ffffff", 0.85))
        self._draw.text((x + gap, y + (gap + row) / 2), name, theme.INK, bold, anchor="lm")
        for index, (team, meter) in enumerate(zip(teams, zone.meters, strict=True)):
            middle = y + gap / 2 + (index + 1.5) * row
            for color, share in ((theme.LOST_HEALTH, 1), (meter.color, meter.share(self._frame))):
                if share:
                    self._draw.rectangle(
                        (x + gap, middle - text / 4, x + gap + bar * share, middle + text / 4), color
                    )
            label = f"{team} {meter.text(self._frame)}"
            self._draw.text((x + bar + 2 * gap, middle), label, theme.INK, plain, anchor="lm")

    def _ghosts(self) -> None:
        remembered = self.visibility.remembered
        for agent, frame in remembered.items():
            (x, y), radius = self.recording.positions[frame, agent] * self._scale, self._radius(agent)
            draw_marker(self._draw, self.styles[self._squads[agent]], x, y, radius, theme.GHOST)
            if len(remembered) <= theme.MAX_AGES:
                age = f"{(self._frame - frame) // TICKS_PER_SECOND} s ago"
                self._draw.text(
                    (x, y + 1.5 * radius),
                    age,
                    theme.INK,
                    font(self._text * 0.9),
                    anchor="ma",
                    stroke_width=2,
                    stroke_fill="#ffffff",
                )

    def _crosses(self) -> None:
        for agent in self.visibility.fallen:
            (x, y), reach = self._places[agent], self._radius(agent) * 0.8
            for rise in (reach, -reach):
                self._stroke(agent, [(x - reach, y - rise), (x + reach, y + rise)], 0.6)

    def _routes(self) -> None:
        routes = self.recording.routes
        planned = np.flatnonzero(
            (routes["tick"] <= self._frame) & self.visibility.owns[self._squads[routes["agent"]]]
        )
        living = set(self._living)
        for agent, row in dict(zip(routes["agent"][planned].tolist(), planned, strict=True)).items():
            route, end = routes[row], self._route_ends[row]
            if self._frame > route["until"] or agent not in living or not route["length"]:
                continue
            cells = (self.recording.route_cells[end - route["length"] : end] + 0.5) * self._scale
            ahead = cells[np.hypot(*(cells - self._places[agent]).T).argmin() :]
            for start, stop in zip(ahead[:-1], (ahead[:-1] + ahead[1:]) / 2, strict=True):
                self._stroke(agent, [start, stop], 0.5)

    def _trails(self) -> None:
        # Corners stay on whole multiples of the spacing, or the trail would wriggle as time passes.
        first = max(self._frame - self._trail_ticks, 0) // 3 * 3
        past = self.recording.positions[first : self._frame + 1 : 3] * self._scale
        for agent in self._living:
            unseen = max(math.ceil((self.visibility.since[agent] - first) / 3), 0)
            points = [*past[unseen:, agent].tolist(), self._places[agent]]
            middle = len(points) // 2
            self._stroke(agent, points[: middle + 1], 0.25)
            self._stroke(agent, points[middle:], 0.5)

    def _lines(self) -> None:
        grid = self.recording.grid
        for drawing in self._shown:
            color, reach = self.styles[drawing.squad].color, self._line
            for start, end in (segments(drawing.points, grid.width, grid.height) * self._scale).tolist():
                if start == end:
                    self._draw.ellipse([place + side for side in (-reach, reach) for place in start], color)
                else:
                    self._draw.line([*start, *end], color, self._line)

    def _aims(self) -> None:
        """A thin line to each target, which is bold for its first cell."""
        aims = self._aim_events[self._aim_events["tick"] <= self._frame]
        living = set(self._living)
        for agent, target in dict(zip(aims["agent"].tolist(), aims["other"].tolist(), strict=True)).items():
            if {agent, target} <= living and self.visibility.owns[self._squads[agent]]:
                start, end = np.array(self._places[agent]), np.array(self._places[target])
                color = _faded(self.styles[self._squads[agent]].color, theme.AIM_ALPHA)
                self._draw.line([*start, *end], color, self.OVERSAMPLING)
                share = min(0.8 * self._scale / max(math.dist(start, end), 1e-6), 1)
                self._stroke(agent, [start.tolist(), (start + share * (end - start)).tolist()], 1)

    def _agents(self) -> None:
        # The smallest squads go on top, or a lone target would vanish under its hunters.
        for agent in sorted(self._living, key=lambda agent: -self._squad(agent).count):
            x, y = self._places[agent]
            draw_marker(self._draw, self.styles[self._squads[agent]], x, y, self._radius(agent))
        for agent in self._living:
            if self.recording.states[self._frame, agent] >= LEADER_BIT:
                self._ring(agent, self._radius(agent) * 1.3 + 7, theme.GOLD)
        self._ripples("spawn", "agent", theme.QUIET, 1)

    def _ripples(self, kind: str, column: str, color: str, cells: float) -> None:
        events = self.recording.events
        first, end = np.searchsorted(events["tick"], [self._time - theme.RIPPLE_TICKS, self._frame + 0.5])
        recent = events[first:end]
        recent = recent[(recent["kind"] == KINDS.index(kind)) & (recent["tick"] > 0)]
        for event in recent[np.isin(recent[column], self._living + self.visibility.fallen)]:
            age = (self._time - event["tick"]) / theme.RIPPLE_TICKS
            self._ring(
                event[column], self._radius(event[column]) + 5 + age * cells * self._scale, color, 1 - age
            )

    def _shots(self) -> None:
        shots = self.recording.shots
        for row in range(*np.searchsorted(shots["tick"], [self._frame, self._frame + 1])):
            shot, step = shots[row], self._velocities[row] * self._scale
            if not self.visibility.sees_shot(shot):
                continue
            head = np.array([shot["x"], shot["y"]]) * self._scale + step * (self._time % 1)
            self._stroke(shot["agent"], [head - 1.5 * step, head], 0.55)
            reach = 1.4 * self._line
            self._draw.ellipse(
                [*(head - reach), *(head + reach)], self.styles[self._squads[shot["agent"]]].color
            )
        self._ripples("hit", "other", theme.RED, 0.6)

    def _health(self) -> None:
        for agent in self._living:
            health, full = float(self.recording.health[self._frame, agent]), self._squad(agent).health
            if not 0 <= health < full:
                continue
            (x, y), radius, share = self._places[agent], self._radius(agent), health / full
            width, height = 3.2 * radius, min(max(radius / 2, 3), 10)
            left, top = x - width / 2, y - radius * 1.3 - height - 6
            color = theme.GREEN if share > theme.LOW_HEALTH else theme.RED
            self._draw.rectangle((left - 2, top - 2, left + width + 2, top + height + 2), "#ffffff")
            self._draw.rectangle((left, top, left + width, top + height), theme.LOST_HEALTH)
            self._draw.rectangle((left, top, left + width * share, top + height), color)

    def _states(self) -> None:
        reach = min(max(self._scale / 3, 10), 16)
        for agent in self._living:
            badge = theme.BADGES.get(STATES[self.recording.states[self._frame, agent] & (LEADER_BIT - 1)])
            if badge:
                x, y = (place + self._radius(agent) + 5 for place in self._places[agent])
                self._draw.ellipse((x - reach, y - reach, x + reach, y + reach), badge[1], "#ffffff", 2)
                self._draw.text((x, y), badge[0], "#ffffff", font(reach * 1.3, bold=True), anchor="mm")
        self._ripples("message", "agent", theme.GOLD, 2)
