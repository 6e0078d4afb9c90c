"""The public face of a recorded match."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from swarmai._base import checks
from swarmai._base.files import PathLike, as_path

from .data import archive
from .data.drawings import Drawing, drawing_at
from .data.objectives import Knowledge, Zone, knowledge_at, zones_of
from .data.recording import DETAILS, LEADER_BIT, STATES, TICKS_PER_SECOND, Recording, agent_table
from .data.rules import grid_at, layer_at, scores_of
from .data.scent import field_at, scented_squad
from .display import captions, export

if TYPE_CHECKING:
    import pandas as pd

    from swarmai._kernels.diffusion import DiffusionField
    from swarmai._kernels.grid import Grid

    from .display.picture import Picture


class Replay:
    """A recorded match. As the last value of a notebook cell, it plays there.

    Get one from ``sw.play(..., record=True).replay``, ``Results.replay`` or `Replay.load`. Frame t is the
    state after t ticks, at 30 ticks a second, so there are ``ticks + 1`` frames. Arrays are read-only.

    Examples
    --------
    >>> import swarmai as sw
    >>> replay = sw.play(sw.Scenario.load("hunt").replace({"time_limit": 2}), record=True).replay
    >>> replay.positions.shape
    (61, 9, 2)
    >>> replay.events["kind"].iloc[[0, -1]].tolist()
    ['spawn', 'end']
    """

    STATES: ClassVar[tuple[str, ...]] = STATES
    """The names that `states` indexes."""

    _recording: Recording

    def __init__(self) -> None:
        raise TypeError("get a Replay from sw.play(scenario, record=True).replay or sw.Replay.load(path)")

    @classmethod
    def load(cls, path: PathLike, *, max_bytes: int = 2 << 30) -> Replay:
        """Open a replay that was saved as .npz.

        Parameters
        ----------
        path
            The file. Nothing in it is ever unpickled or run.
        max_bytes
            A file whose arrays need more memory than this is refused.
        """
        max_bytes = checks.integer("max_bytes", max_bytes)
        return replay_from_recording(archive.read(as_path(path), max_bytes))

    @property
    def grid(self) -> Grid:
        """The map as the match began."""
        return self._recording.grid

    @property
    def seed(self) -> int:
        """The seed that the match was played with."""
        return self._recording.seed

    @property
    def model_version(self) -> int:
        """The ``sw.MODEL_VERSION`` that played the match."""
        return self._recording.model_version

    @property
    def ticks(self) -> int:
        """The number of ticks recorded, which is also the index of the last frame."""
        return self._recording.ticks

    @property
    def metrics(self) -> dict[str, Any]:
        """The match's metrics, as in ``MatchResult.metrics``."""
        return dict(self._recording.metrics)

    @property
    def positions(self) -> NDArray[np.float32]:
        """(frames, agents, 2) positions as (x, y), NaN once dead and before entry."""
        return checks.frozen(self._recording.positions).view()

    @property
    def health(self) -> NDArray[np.float32]:
        """(frames, agents) health, NaN once dead."""
        return checks.frozen(self._recording.health).view()

    @property
    def states(self) -> NDArray[np.int8]:
        """(frames, agents) indices into `Replay.STATES`, -1 once dead."""
        states = (self._recording.states & (LEADER_BIT - 1)).astype(np.int8)
        states[np.isnan(self._recording.health)] = -1
        return checks.frozen(states)

    @property
    def leaders(self) -> NDArray[np.bool_]:
        """(frames, agents) flags: whether the agent is alive and leads its squad."""
        return checks.frozen((self._recording.states >= LEADER_BIT) & ~np.isnan(self._recording.health))

    @property
    def agents(self) -> pd.DataFrame:
        """A row for each agent, with columns id, squad, team, unit and strategy."""
        return agent_table(self._recording.squads)

    @property
    def events(self) -> pd.DataFrame:
        """A row for each event, in order, with columns tick, kind, agent, other, damage, detail, x and y.

        The kinds are spawn, shot, hit, kill, state, message, aim and end. `agent` acts on `other`, and -1 is
        nobody. `damage` is that of a hit, and `detail` names the state, the message or the outcome.
        """
        import pandas as pd

        events = self._recording.events
        kinds = np.array(self._recording.event_kinds, dtype=object)[events["kind"]]
        details = np.full(len(events), None, dtype=object)
        for kind, names in DETAILS.items():
            rows = kinds == kind
            details[rows] = np.array(names, dtype=object)[events["value"][rows].astype(np.intp)]
        return pd.DataFrame(
            {
                "tick": events["tick"],
                "kind": kinds,
                "agent": events["agent"],
                "other": events["other"],
                "damage": np.where(kinds == "hit", events["value"], np.nan),
                "detail": details,
                "x": events["x"],
                "y": events["y"],
            }
        )

    def field(self, squad: str, tick: int) -> DiffusionField:
        """A squad's scent at a frame, exactly as the match had it.

        It is worked out again from the recorded sources and blockers, so the cost grows with `tick`.

        Parameters
        ----------
        squad
            The name of a squad whose strategy is ``"diffusion"``.
        tick
            The frame. A negative one counts from the end, as it does in `positions`.

        Examples
        --------
        >>> import swarmai as sw
        >>> replay = sw.play("hunt", record=True).replay
        >>> float(replay.field("swarm", 30).values.max())
        1000.0
        """
        index = scented_squad(self._recording, squad)
        return field_at(self._recording, index, self._recording.frame("tick", tick))

    def drawing(self, squad: str, tick: int) -> Drawing | None:
        """What a squad's strategy has drawn and has on show at a frame, or None if there is nothing.

        Parameters
        ----------
        squad
            The squad's name.
        tick
            The frame. A negative one counts from the end, as it does in `positions`.

        Returns
        -------
        Drawing or None
            Its ``lines`` are (k, 2) arrays of positions, its ``field`` is an (H, W) array with NaN for blank
            cells, or None, and its ``tick`` is the frame that the strategy saw.

        Examples
        --------
        >>> import swarmai as sw
        >>> print(sw.play("hunt", record=True).replay.drawing("swarm", 30))
        None
        """
        recording = self._recording
        return drawing_at(recording, recording.squad_index(squad), recording.frame("tick", tick))

    @property
    def zones(self) -> dict[str, Zone]:
        """Each zone by name, with its ``cells``, its ``arrivals`` and ``hold``, and each team's ``progress``.

        Examples
        --------
        >>> import swarmai as sw
        >>> hill = sw.Scenario.load("duel").replace({"zones.home": {"area": "top-left", "hold": 1}})
        >>> sw.play(hill, record=True).replay.zones["home"].progress["red"][[0, 15, 30]].tolist()
        [0.0, 0.5, 1.0]
        """
        return zones_of(self._recording)

    def grid_at(self, tick: int) -> Grid:
        """The map at a frame, with what rules have changed. A negative frame counts from the end."""
        return grid_at(self._recording, self._recording.frame("tick", tick))

    def layer(self, name: str, tick: int) -> NDArray[np.float32]:
        """A layer of the rules at a frame, of shape (H, W).

        One that spreads or decays is kept five times a second, without what is under 1/10,000 of its peak.
        """
        return layer_at(self._recording, name, self._recording.frame("tick", tick))

    @property
    def scores(self) -> dict[str, NDArray[np.float32]]:
        """For each team, the points that rules have given it by each frame."""
        return scores_of(self._recording)

    def knowledge(self, team: str, tick: int) -> Knowledge:
        """What a team knows at a frame. Without fog, that is every living agent.

        Parameters
        ----------
        team
            The team's name.
        tick
            The frame. A negative one counts from the end, as it does in `positions`.

        Returns
        -------
        Knowledge
            By agent id: the ``positions`` at which it last saw them, and the ``ages`` of those in seconds.
            Both are NaN for those that it knows to be dead, or has never seen.

        Examples
        --------
        >>> import swarmai as sw
        >>> foggy = sw.Scenario.load("hunt").replace({"fog": True, "time_limit": 1})
        >>> sw.play(foggy, record=True).replay.knowledge("swarm", 0).ages[-2:].tolist()
        [0.0, nan]
        """
        return knowledge_at(self._recording, team, self._recording.frame("tick", tick))

    def save(
        self,
        path: PathLike,
        *,
        layers: Iterable[str] | None = None,
        team: str | None = None,
        speed: float | None = None,
        width: int | None = None,
        start: int | None = None,
        stop: int | None = None,
    ) -> None:
        """Write the viewer (.html), an animation (.gif) or the data, which `load` opens (.npz).

        Parameters
        ----------
        path
            The file, whose suffix chooses the format. It is written whole or not at all.
        layers
            What a GIF shows, or the viewer shows at first: any of ``"scent"``, ``"routes"``, ``"trails"``,
            ``"states"``, ``"shots"``, ``"health"``, ``"drawings"``, ``"zones"`` and ``"aims"``.
            The default is all but ``"states"``.
        team
            Under fog, the team whose knowledge a GIF shows, or the viewer shows at first. The default is to
            show everyone.
        speed
            Seconds of game time a second. By default the viewer plays at 1, and a GIF at the least whole
            speed that brings it within 12 seconds.
        width
            The most pixels across a GIF. The default is 640, or 960 for two side by side.
        start, stop
            The first and last tick of a GIF. Negative ones count from the end.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import swarmai as sw
        >>> replay = sw.play("duel", seed=3, record=True).replay
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     replay.save(pathlib.Path(folder, "duel.gif"), stop=10, layers=["scent"])
        ...     replay.save(pathlib.Path(folder, "duel.npz"))
        ...     sw.Replay.load(pathlib.Path(folder, "duel.npz")).seed
        3
        """
        path = as_path(path)
        options = export.Options(layers, team, speed, width, start, stop)
        if export.file_kind(path, (".html", ".gif", ".npz"), options) == ".npz":
            archive.write(path, self._recording)
        else:
            export.save(path, [self._recording], [captions.title(self._recording)], options)

    def beside(self, other: Replay, *, titles: Iterable[str] | None = None) -> export.SideBySide:
        """This replay and another on one clock, to show in a notebook or ``.save`` as .html or .gif.

        Parameters
        ----------
        other
            The replay on the right. Its map and length may differ.
        titles
            A heading for each. The default names the squads and their strategies.

        Examples
        --------
        >>> import swarmai as sw
        >>> first, second = (sw.play("duel", seed=seed, record=True).replay for seed in (1, 2))
        >>> first.beside(second, titles=["Seed 1", "Seed 2"])
        <Replays side by side: Seed 1 | Seed 2>
        """
        if not isinstance(other, Replay):
            raise TypeError(f"other must be a Replay, such as result.replay, not {checks.show(other)}")
        return export.SideBySide([self._recording, other._recording], titles)

    def _repr_html_(self) -> str:
        return export.inline([self._recording], [captions.title(self._recording)])

    def __repr__(self) -> str:
        squads = ", ".join(
            f"{squad.name} ({squad.count} × {squad.strategy})" for squad in self._recording.squads
        )
        return f"<Replay of {squads}: seed {self.seed}, {self.ticks / TICKS_PER_SECOND:.1f} s>"


def replay_from_recording(recording: Recording) -> Replay:
    replay = object.__new__(Replay)
    replay._recording = recording
    return replay


def recording_of(replay: Replay) -> Recording:
    return replay._recording


def picture_of(replay: Replay, pixels: int, layers: Iterable[str] | None, team: str | None) -> Picture:
    """Draws moments of a replay, with about this many pixels along the map's longer side."""
    from .display.picture import Picture

    export.check_team([replay._recording], team)
    scale = pixels / max(replay.grid.width, replay.grid.height)
    return Picture(replay._recording, scale, export.chosen_layers(layers), team)


def viewer_frame(replays: Sequence[Replay], titles: Sequence[str]) -> str:
    """HTML that plays one replay, or two side by side, inside another page."""
    return export.inline([replay._recording for replay in replays], titles)
