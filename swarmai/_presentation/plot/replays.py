"""Moments of recorded matches, and where their agents went."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm, Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from swarmai._base.checks import choice, show
from swarmai._base.colors import squad_colors
from swarmai._core import TICKS_PER_SECOND
from swarmai._simulation.match import MatchResult
from swarmai._simulation.replay import Replay, picture_of, recording_of, score_text, zone_overlays
from swarmai._statistics.matches import Names, as_names

from .maps import add_scale, draw_cells, draw_terrain
from .style import MUTED, plain

Recorded = Replay | MatchResult

_SNAPSHOT_PIXELS = 960


def snapshot(
    data: Recorded,
    *,
    tick: int = -1,
    layers: Iterable[str] | None = None,
    team: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One frame of a match, as the viewer shows it.

    Parameters
    ----------
    data : Replay or MatchResult
        A recorded match.
    tick : int
        The frame. A negative one counts from the end.
    layers : list of str, optional
        What to show, as in `Replay.save`.
    team : str, optional
        Under fog, show only what this team knows.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> sw.plot.snapshot(sw.play("hunt", seed=7, record=True), tick=90).get_xlabel()
    '3.0 s, tick 90'
    """
    replay = _replay(data)
    frame = recording_of(replay).frame("tick", tick)
    picture = picture_of(replay, _SNAPSHOT_PIXELS, layers, team)
    ax = draw_terrain(ax, replay.grid)
    ax.images[-1].set(data=np.asarray(picture.image(frame)), interpolation="antialiased")
    whose = "" if picture.visibility.owns.all() else f", as known to {plain(team, 20)}"
    score = plain(score_text(recording_of(replay), frame), 60)
    ax.set_xlabel(f"{frame / TICKS_PER_SECOND:.1f} s, tick {frame}{whose}{score and f', {score}'}")
    handles = []
    for (label, color, _), style in zip(_squads(replay, None), picture.styles, strict=False):
        outline = np.multiply([*style.marker, style.marker[0]], (1, -1))
        handles.append(
            Line2D([], [], color=color, ls="", marker=Path(outline, closed=True), ms=8, label=label)
        )
    _legend(ax, handles, columns=3)
    for squad, field in picture.fields.items():
        shades = ListedColormap(np.divide(picture.styles[squad].field_colors_on_floor(), 255))
        scale = ScalarMappable(Normalize(float(np.nanmin(field)), float(np.nanmax(field))), shades)
        author = plain(recording_of(replay).authors[squad], 20)
        add_scale(ax, scale, author if squad > len(handles) else f"drawn by {author}")
    return ax


def trajectories(data: Recorded, *, squads: Names | None = None, ax: Axes | None = None) -> Axes:
    """Every agent's track, from a ring at its start to a dot at its end, or a cross where it died.

    The map is as it ended. Zones are outlined, with the progress that was made in them.

    Parameters
    ----------
    data : Replay or MatchResult
        A recorded match.
    squads : str or list of str, optional
        Whose tracks to draw. The default is everyone's.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> ax = sw.plot.trajectories(sw.play("hunt", seed=7, record=True))
    """
    replay = _replay(data)
    chosen = _squads(replay, squads)
    ax = draw_terrain(ax, replay.grid_at(-1))
    _draw_zones(ax, replay, progress=True)
    handles = []
    for label, color, tracks in chosen:
        agents, edges = np.nonzero(np.diff(np.isfinite(tracks[..., 0].T), prepend=False, append=False))
        agents, first, end = agents[::2], edges[::2], edges[1::2]  # of each life
        lines = [tracks[start:stop, agent] for agent, start, stop in zip(agents, first, end, strict=True)]
        ends, died = tracks[end - 1, agents], end < len(tracks)
        alpha = float(np.clip(1.6 / np.sqrt(max(1, len(lines))), 0.15, 0.9))
        ax.add_collection(LineCollection(lines, colors=color, linewidths=1.2, alpha=alpha), autolim=False)
        for places, marker, size, face, edge in (
            (tracks[first, agents], "o", 22, "white", color),
            (ends[~died], "o", 40, color, "white"),
            (ends[died], "X", 70, color, "white"),
        ):
            ax.scatter(places[:, 0], places[:, 1], size, marker=marker, color=face, edgecolors=edge, zorder=3)
        handles.append(Line2D([], [], color=color, label=label))
    for label, marker, fill in (("start", "o", "white"), ("end", "o", MUTED), ("died", "X", MUTED)):
        handles.append(Line2D([], [], color=MUTED, ls="", marker=marker, markerfacecolor=fill, label=label))
    _legend(ax, handles, columns=5 if len(chosen) < 3 else 3)
    return ax


def _legend(ax: Axes, handles: list[Line2D], *, columns: int) -> None:
    labels = [str(handle.get_label()) for handle in handles]
    ax.legend(
        handles,
        labels,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1,
        handlelength=1.2,
        handletextpad=0.4,
        borderaxespad=0,
    )


def occupancy(
    data: Recorded | Iterable[Recorded], *, squads: Names | None = None, ax: Axes | None = None
) -> Axes:
    """The time that agents spent in each cell, on a logarithmic scale.

    Parameters
    ----------
    data : Replay or MatchResult, or several
        Recorded matches on one map, which are averaged. A generator keeps only one in memory at a time.
    squads : str or list of str, optional
        Whose time to count. The default is everyone's.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> import swarmai as sw
    >>> ax = sw.plot.occupancy((sw.play("hunt", seed=seed, record=True) for seed in range(3)), squads="swarm")
    """
    terrain, count, colors, frames = None, 0, set(), np.zeros(())
    squads = None if squads is None else as_names("squads", squads)
    for replay in map(_replay, data if isinstance(data, Iterable) else [data]):
        if terrain is not None and replay.grid != terrain:
            raise ValueError(f"the matches must share one map, but match {count} has another than match 0")
        terrain, count = replay.grid, count + 1
        for _, color, tracks in _squads(replay, squads):
            x, y = tracks[1:][np.isfinite(tracks[1:, :, 0])].astype(np.intp).T
            cells = np.ravel_multi_index((y, x), terrain.passable.shape, mode="clip")
            frames = frames + np.bincount(cells, minlength=terrain.passable.size)
            colors.add(color)
    if terrain is None:
        raise ValueError("there are no matches to plot")
    ax = draw_terrain(ax, terrain)
    _draw_zones(ax, replay, progress=False)
    if frames.any():
        seconds = np.ma.masked_equal(frames.reshape(terrain.passable.shape), 0) / TICKS_PER_SECOND / count
        color = colors.pop() if len(colors) == 1 else "#882255"
        shades = LinearSegmentedColormap.from_list("occupancy", [to_rgba(color, 0.08), to_rgba(color)])
        image = draw_cells(ax, seconds, cmap=shades, norm=LogNorm(seconds.max() / 100, seconds.max()))
        add_scale(ax, image, "agent-seconds a match", ticks=LogLocator(), format=StrMethodFormatter("{x:g}"))
        if image.colorbar:
            image.colorbar.ax.yaxis.set_minor_formatter(NullFormatter())
    return ax


def _draw_zones(ax: Axes, replay: Replay, *, progress: bool) -> None:
    for zone in zone_overlays(recording_of(replay)):
        ax.add_collection(LineCollection(list(zone.outline), colors=zone.color, clip_on=False), autolim=False)
        meters = [f"{plain(meter.team, 20)} {meter.text(-1)}" for meter in zone.meters if progress]
        left, top, right, bottom = zone.box
        across, middle = (left + right) / 2 / replay.grid.width, (left + right) / 2
        x, ha = (left, "left") if across < 0.2 else (right, "right") if across > 0.8 else (middle, "center")
        room = replay.grid.height / 6
        y, up = (top, 1) if top > room else (bottom, -1) if bottom < 5 * room else (top, -1)
        ax.annotate(
            "\n".join([plain(zone.name, 20), *meters]),
            (x, y),
            ({"left": 4, "right": -4, "center": 0}[ha], 5 * up),
            textcoords="offset points",
            ha=ha,
            va="bottom" if up > 0 else "top",
            fontsize="x-small",
            bbox={"boxstyle": "round", "facecolor": "white", "alpha": 0.85, "linewidth": 0},
        )


def _replay(data: object) -> Replay:
    replay = data.replay if isinstance(data, MatchResult) else data
    if not isinstance(replay, Replay):
        raise TypeError(f"expected a Replay, or a match played with record=True, not {show(data)}")
    return replay


def _squads(replay: Replay, names: Names | None) -> list[tuple[str, str, NDArray[np.float32]]]:
    """The label, colour and (frames, agents, 2) positions of each chosen squad."""
    squads = recording_of(replay).squads
    colors = squad_colors([squad.strategy for squad in squads])
    tracks = np.split(replay.positions, np.cumsum([squad.count for squad in squads])[:-1], axis=1)
    known = {
        squad.name: (f"{plain(squad.name, 20)} ({plain(squad.strategy, 20)})", color, track)
        for squad, color, track in zip(squads, colors, tracks, strict=True)
    }
    return [
        known[choice("squad", name, known)]
        for name in (known if names is None else as_names("squads", names))
    ]
