"""A match in the live view. Its frames are read from its recording, so they are what a replay will show."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._base.checks import show
from swarmai._base.files import PathLike
from swarmai._core import LOGS, TICKS_PER_SECOND
from swarmai._simulation.match import (
    RULES,
    Match,
    Rules,
    Strategy,
    check_any_is_used,
    check_strategies,
    controllers_of,
    core_match,
    parameter_of,
    strategy,
    with_rules,
)
from swarmai._simulation.replay import Replay, recording_of
from swarmai._simulation.replay.display import captions, viewer_data, viewer_drawings
from swarmai._simulation.scenario import Scenario, as_scenario, squads_called
from swarmai._simulation.scenario.schema import PARAMS

from .player import Edits, Player
from .stage import Sliders, Stage, Tables, scent_table, terrain_table

_PLAYER = "you"


class MatchStage(Stage):
    def __init__(
        self,
        scenario: Scenario | PathLike,
        sliders: Sliders | None,
        seed: int,
        control: str | None,
        strategies: Mapping[str, Strategy] | None,
        rules: Rules | None,
        limit: int,
    ) -> None:
        self._scenario, self._seed, self._limit = (
            as_scenario(scenario),
            seed,
            checks.integer("record_limit", limit, 1),
        )
        self.player, self._edits, self._functions = Player(), Edits(), with_rules(strategies, rules)
        if control is not None:
            squads = squads_called(self._scenario, control)
            self._scenario = self._scenario.replace({f"{squad}.strategy": _PLAYER for squad in squads})
            self._functions[_PLAYER] = strategy(self.player, steering=False)
            self.team, self.tools = self._scenario[f"{squads[0]}.team"], ("steer", *self.tools)
        self._functions = check_strategies(self._scenario, self._functions)
        check_any_is_used(None if control else strategies, self._functions)
        self._functions[RULES] = self._edits.around(self._functions.get(RULES))
        super().__init__(sliders)
        self.restart()

    @property
    def replay(self) -> Replay:
        return self.match.replay

    def checked_value(self, key: str, low: float, high: float) -> float:
        for end in (low, high):
            check_strategies(self._scenario.replace({key: end}), self._functions)
        value = parameter_of(self._scenario, self._functions, key)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ValueError(f"{show(key)} has no number for its value, so it cannot have a slider")
        return value

    def slide(self, key: str, value: float) -> bool:
        self._scenario, (owner, _, rest) = self._scenario.replace({key: value}), key.partition(".")
        controllers, names = controllers_of(self.match), self._scenario.squads
        if owner == "rules" and owner not in names:
            places, name = [len(names)], rest
        elif owner in (*names, *self._scenario.teams) and (rest == "speed" or rest.startswith(PARAMS)):
            places, name = (
                list(map(names.index, squads_called(self._scenario, owner))),
                rest.removeprefix(PARAMS),
            )
        else:
            self.restart()
            return True
        for place in places:
            if rest == "speed" and place < len(names):
                self._edits.speeds[place] = value
            elif controller := controllers[place]:
                controller.set_parameters({name: value})
        return False

    def restart(self) -> None:
        self.match = Match(
            self._scenario, seed=self._seed, record=True, strategies=self._functions, record_limit=2**62
        )
        self._edits.cells, self._edits.speeds = [], {}
        self.opening, self.tick, self.ending = recording_of(self.match.replay), 0, ""
        self._read, self._size = 0, 0
        self._latest: dict[str, dict[Any, np.void]] = {"sightings": {}, "scores": {}, "points": {}}
        self._drawn: dict[int, list[NDArray[Any]]] = {}
        own = (one for one in self.opening.squads if one.scent)
        self._scented = next(
            (one.name for one in own if not self.opening.fog or self.team in (None, one.team)), None
        )

    def step(self) -> None:
        self.match.step()
        self.tick = self.match.tick

    def use(self, tool: str, cells: NDArray[np.intp]) -> None:
        """Erasing leaves costly floor as it is."""
        passable = self.match.grid.passable.copy()
        for waiting, is_floor in self._edits.cells:
            passable[waiting[:, 1], waiting[:, 0]] = is_floor
        changed = cells[passable[cells[:, 1], cells[:, 0]] == (tool == "wall")]
        self._edits.cells.append((changed, tool == "erase"))

    def _new_logs(self) -> dict[str, NDArray[Any]]:
        pieces = core_match(self.match).logs()
        joined = [b"".join(piece[index] for piece in pieces[self._read :]) for index in range(len(LOGS))]
        self._read, self._size = len(pieces), self._size + sum(map(len, joined))
        if self.match.done:
            self.ending = captions.outcome(self.match.metrics, self.tick)
        elif self._size + 2 * self._size // (self.tick + 1) > self._limit:
            self.ending = (
                f"The recording has reached record_limit, {self._limit:,} bytes. Save .replay, and restart."
            )
        return {
            name: np.frombuffer(data, row) for (name, row), data in zip(LOGS.items(), joined, strict=True)
        }

    def frame(self, *, whole: bool) -> Tables:
        logs, steps = self._new_logs(), viewer_data.steps_per_cell(self.opening.grid)
        shots = logs["shots"][logs["shots"]["tick"] == self.tick]
        tables: Tables = {
            "agents": {"places": self.match.positions, "health": self.match.health},
            "events": viewer_data.event_table(logs["events"]),
            "shots": viewer_data.shot_table(shots, np.zeros((len(shots), 2), np.float32), steps),
        }
        for name, key in (
            ("sightings", ["team", "agent"]),
            ("scores", ["zone", "team"]),
            ("points", ["team"]),
        ):
            self._latest[name] |= {row[key].item(): row for row in logs[name]}
            rows = (
                np.sort(np.array(list(self._latest[name].values()), LOGS[name]), order="tick")
                if whole
                else logs[name]
            )
            tables[name] = {column: rows[column] for column in rows.dtype.names or ()}
        if whole or len(logs["changes"]):
            tables |= terrain_table(self.match.grid)
        if self._scented and (whole or self.scent_is_due()):
            tables |= scent_table(self.match.field(self._scented))
        return tables | (self._drawings(steps) if self._take_drawings(logs) or whole else {})

    def _take_drawings(self, logs: dict[str, NDArray[Any]]) -> bool:
        """Keeps each author's latest. Returns whether there is or was anything for them to change."""
        calls, had_any = logs["draw_calls"], bool(self._drawn)
        points = np.split(logs["line_points"].view(np.float32).reshape(-1, 2), np.cumsum(calls["points"]))
        cells = np.split(logs["field_cells"], np.cumsum(calls["cells"]))
        for call, *parts in zip(calls, points, cells, strict=False):
            before = None if call["erases"] else self._drawn.get(call["squad"])
            self._drawn[call["squad"]] = (
                parts if before is None else list(map(np.concatenate, zip(before, parts, strict=True)))
            )
        self._drawn = {author: parts for author, parts in self._drawn.items() if any(map(len, parts))}
        return len(calls) > 0 and (had_any or bool(self._drawn))

    def _drawings(self, steps: int) -> Tables:
        drawn, recording = sorted(self._drawn.items()), self.opening
        if drawn:
            table = np.array(
                [(0, 2**31 - 1, author, *map(len, parts)) for author, parts in drawn],
                recording.drawings.dtype,
            )
            points, cells = map(np.concatenate, zip(*(parts for _, parts in drawn), strict=True))
            recording = dataclasses.replace(recording, drawings=table, line_points=points, field_cells=cells)
        return viewer_drawings.tables(recording, steps)

    def status(self) -> str:
        return f"{self.tick / TICKS_PER_SECOND:.1f} s"

    def picture(self) -> str:
        return self.match._repr_html_()
