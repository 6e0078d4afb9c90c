"""Sends one match, or two side by side, to a file or a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmai._base import checks
from swarmai._base.files import PathLike, as_path, write_text
from swarmai._simulation.replay.data.recording import Recording

from . import captions, theme

# Agents × frames. Each takes about a byte of the page, and nine of the browser's memory.
_MAX_NOTEBOOK_SIZE = 20_000_000
_MAX_PAGE_SIZE = 100_000_000
# Jupyter and GitHub strip the frame from a notebook that they do not trust, and with it this note's style.
_UNTRUSTED_NOTE = (
    "<style>.swarmai-untrusted{display:none}</style>"
    '<p class="swarmai-untrusted"><i>To play this replay, run the cell or trust the notebook.</i></p>'
)
_PAGE_OPTIONS = ("layers", "team", "speed")
_OPTIONS = {".npz": (), ".html": _PAGE_OPTIONS, ".gif": (*_PAGE_OPTIONS, "width", "start", "stop")}


@dataclass(frozen=True)
class Options:
    """Those of `Replay.save`, as the user gave them."""

    layers: Iterable[str] | None
    team: str | None
    speed: float | None
    width: int | None
    start: int | None
    stop: int | None


def file_kind(path: Path, kinds: Sequence[str], options: Options) -> str:
    """The path's suffix, which must be one of `kinds` and take every option that is given."""
    kind = path.suffix.lower()
    if kind not in kinds:
        raise ValueError(
            f"cannot save as {path}: the name must end in {', '.join(kinds[:-1])} or {kinds[-1]}"
        )
    for name, value in vars(options).items():
        if value is not None and name not in _OPTIONS[kind]:
            takers = " and ".join(other for other, names in _OPTIONS.items() if name in names)
            raise ValueError(f"{name} is an option for {takers} files, and does not apply to {path}")
    return kind


def chosen_layers(layers: Iterable[str] | None) -> tuple[str, ...]:
    if layers is None:
        return theme.DEFAULT_LAYERS
    if not isinstance(layers, Iterable):
        raise TypeError(
            f"layers must be a list of names from {', '.join(theme.LAYERS)}, not {checks.show(layers)}"
        )
    return tuple(
        checks.choice("layer", name, theme.LAYERS)
        for name in ([layers] if isinstance(layers, str) else layers)
    )


def check_team(recordings: Sequence[Recording], team: str | None) -> None:
    for recording in recordings if team is not None else ():
        checks.choice("team", team, recording.teams)


def _size(recordings: Sequence[Recording]) -> int:
    return sum(recording.health.size for recording in recordings)


def save(path: Path, recordings: Sequence[Recording], titles: Sequence[str], options: Options) -> None:
    layers = chosen_layers(options.layers)
    check_team(recordings, options.team)
    speed = None if options.speed is None else checks.number("speed", options.speed, 0.01, 1000)
    if file_kind(path, (".html", ".gif"), options) == ".gif":
        from . import gif

        checked: dict[str, Any] = vars(options) | {"layers": layers, "speed": speed}
        gif.write(path, recordings, titles, **checked)
        return
    from . import viewer

    if _size(recordings) > _MAX_PAGE_SIZE:
        raise ValueError(
            f"{_size(recordings):,} agents × frames is more than the {_MAX_PAGE_SIZE:,} that a browser can "
            "hold; save a .gif or an .npz instead"
        )
    write_text(path, viewer.page(recordings, titles, layers=layers, team=options.team, speed=speed or 1))


def inline(recordings: Sequence[Recording], titles: Sequence[str]) -> str:
    from . import viewer

    if _size(recordings) > _MAX_NOTEBOOK_SIZE:
        return (
            f"<p>This replay is too large to show here: {_size(recordings):,} agents × frames, and the limit "
            f'is {_MAX_NOTEBOOK_SIZE:,}. Use <code>.save("replay.html")</code> or a .gif.</p>'
        )
    return f"<div>{viewer.frame(recordings, titles)}{_UNTRUSTED_NOTE}</div>"


class SideBySide:
    """Two replays on one clock, from `Replay.beside`. They play as the last value of a notebook cell."""

    def __init__(self, recordings: Sequence[Recording], titles: Iterable[str] | None) -> None:
        self._recordings = tuple(recordings)
        given = map(captions.title, recordings) if titles is None else titles
        self._titles = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else ()
        if len(self._titles) != 2 or not all(isinstance(title, str) for title in self._titles):
            raise ValueError(f"titles must be two strings, one for each replay, not {checks.show(titles)}")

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
        """Write both as one .html or .gif file. The options are those of `Replay.save`."""
        save(as_path(path), self._recordings, self._titles, Options(layers, team, speed, width, start, stop))

    def _repr_html_(self) -> str:
        return inline(self._recordings, self._titles)

    def __repr__(self) -> str:
        return f"<Replays side by side: {' | '.join(self._titles)}>"
