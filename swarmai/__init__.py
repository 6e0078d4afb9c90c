"""A research toolkit for group AI in games.

Importing it loads NumPy and the C core. Everything else loads on first use.
"""

import importlib as _importlib
import typing as _typing

from ._version import MODEL_VERSION, __version__

try:
    from ._core import simd
except ImportError as _error:
    raise ImportError(
        f"swarmai's C core is not built in {__path__[0]}. If that is a source checkout, it hides any "
        "installed copy: run Python from another folder, or build in place with `pip install -e .`"
    ) from _error

if _typing.TYPE_CHECKING:
    from . import fuzzy, maps, plot, rl, stats
    from ._experiments.league import League, league
    from ._experiments.sweep import Results, sweep
    from ._experiments.tuning import Tuning, tune
    from ._kernels.diffusion import DiffusionField
    from ._kernels.flock import Flock
    from ._kernels.grid import Grid
    from ._kernels.paths import Path, distance_field, find_path, flow_field, path_costs
    from ._presentation.live import live
    from ._simulation.match import Match, MatchResult, SquadView, World, play, rules, strategy
    from ._simulation.replay import Replay
    from ._simulation.scenario import Scenario

__all__ = [
    "MODEL_VERSION",
    "DiffusionField",
    "Flock",
    "Grid",
    "League",
    "Match",
    "MatchResult",
    "Path",
    "Replay",
    "Results",
    "Scenario",
    "SquadView",
    "Tuning",
    "World",
    "__version__",
    "distance_field",
    "find_path",
    "flow_field",
    "fuzzy",
    "league",
    "live",
    "maps",
    "path_costs",
    "play",
    "plot",
    "rl",
    "rules",
    "simd",
    "stats",
    "strategy",
    "sweep",
    "tune",
]

_SUBMODULES = ("fuzzy", "maps", "plot", "rl", "stats")
_HOMES = {
    "._kernels.diffusion": ("DiffusionField",),
    "._kernels.flock": ("Flock",),
    "._kernels.grid": ("Grid",),
    "._simulation.match": ("Match", "MatchResult", "SquadView", "World", "play", "rules", "strategy"),
    "._kernels.paths": ("Path", "distance_field", "find_path", "flow_field", "path_costs"),
    "._simulation.replay": ("Replay",),
    "._simulation.scenario": ("Scenario",),
    "._presentation.live": ("live",),
    "._experiments.league": ("League", "league"),
    "._experiments.sweep": ("Results", "sweep"),
    "._experiments.tuning": ("Tuning", "tune"),
}

if not _typing.TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return _importlib.import_module(f".{name}", __name__)
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(_importlib.import_module(module, __name__), name)
                return globals()[name]
        raise AttributeError(f"module 'swarmai' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
