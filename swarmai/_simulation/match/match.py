"""Match, and play."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import choice, flag, frozen, integer, show
from swarmai._base.files import PathLike
from swarmai._kernels.diffusion import DiffusionField, field_from_core
from swarmai._kernels.grid import Grid, core_grid
from swarmai._simulation.replay import Replay, agent_table
from swarmai._simulation.scenario import Scenario, as_scenario, core_scenario, layer_names
from swarmai._version import MODEL_VERSION

from . import recorder
from .columns import to_metrics
from .controller import Controllers, begin, grid_of, make_controllers
from .decorator import Rules, Strategy
from .strategies import check_any_is_used, check_strategies, with_rules, with_strategies
from .trials import compare_compiled, refuse_chance

if TYPE_CHECKING:
    import pandas as pd


class Match:
    """A match that is played step by step. It copies and pickles, and a copy goes on exactly as it would.

    Parameters
    ----------
    scenario : Scenario, built-in name or path
    seed : int
        With the scenario, it fixes every bit of the match.
    record : bool
        Whether to keep every frame and event, for `replay`.
    strategies : mapping of name to function, optional
        Strategies written in Python, which squads may name. See `SquadView`.
    rules : function, optional
        The rules of a game of your own. See `World`.
    record_limit : int
        The most bytes that the recording may take.

    Examples
    --------
    >>> match = Match("hunt", seed=7)
    >>> match.step(30)
    >>> match.tick, match.done, match.positions.shape
    (30, False, (9, 2))
    """

    def __init__(
        self,
        scenario: Scenario | PathLike,
        *,
        seed: int = 0,
        record: bool = False,
        strategies: Mapping[str, Strategy] | None = None,
        rules: Rules | None = None,
        record_limit: int = recorder.DEFAULT_LIMIT,
    ) -> None:
        scenario, seed = as_scenario(scenario), integer("seed", seed, 0, 2**64 - 1)
        limit = integer("record_limit", record_limit, 1) if flag("record", record) else 0
        functions = check_strategies(scenario, with_rules(strategies, rules))
        check_any_is_used(strategies, functions)
        scenario = with_strategies(scenario, functions)
        if limit:
            recorder.check_size(scenario, limit)
        controllers = make_controllers(scenario, functions)
        compare_compiled(scenario, functions)
        begin(controllers, seed)
        self._start(scenario, seed, limit, controllers)

    def _start(self, scenario: Scenario, seed: int, limit: int, controllers: Controllers) -> None:
        self._scenario, self._seed, self._limit, self._controllers = scenario, seed, limit, controllers
        self._core_scenario = core_scenario(scenario)
        self._core = _core.Match(self._core_scenario, seed, limit)

    def step(self, ticks: int = 1) -> None:
        """Play this many ticks, of which 30 make a second, or fewer if the match ends."""
        self._core.step(integer("ticks", ticks), self._controllers)

    @property
    def scenario(self) -> Scenario:
        """What is being played."""
        return self._scenario

    @property
    def tick(self) -> int:
        """The ticks played so far."""
        return self._core.progress()[0]

    @property
    def done(self) -> bool:
        """Whether it has ended, in a win, a draw or a timeout."""
        return self._core.progress()[1] >= 0

    @property
    def agents(self) -> pd.DataFrame:
        """A row for each agent, living or dead: id, squad, team, unit and strategy."""
        return agent_table(recorder.squad_infos(self._scenario))

    @property
    def positions(self) -> NDArray[np.float32]:
        """(agents, 2), indexed by id; NaN once dead."""
        return frozen(self._core.bodies()[:, :2].copy())

    @property
    def velocities(self) -> NDArray[np.float32]:
        """(agents, 2) in cells a second, indexed by id; NaN once dead."""
        return frozen(self._core.bodies()[:, 2:4].copy())

    @property
    def health(self) -> NDArray[np.float32]:
        """(agents,), indexed by id; NaN once dead."""
        return frozen(self._core.bodies()[:, 4].copy())

    @property
    def metrics(self) -> dict[str, Any]:
        """The results so far. The outcome is None until the end."""
        return to_metrics(self._scenario, self._seed, self._core.results())

    @property
    def replay(self) -> Replay:
        """The match so far. It needs ``record=True``."""
        if not self._limit:
            raise ValueError("this match was not recorded; pass record=True")
        return recorder.to_replay(self._scenario, self.metrics, self._core.logs())

    def field(self, squad: str) -> DiffusionField:
        """A copy of the scent field of a squad that hunts by diffusion."""
        index = self._scenario.squads.index(choice("squad", squad, self._scenario.squads))
        if self._core_scenario.diffusion(index) is None:
            strategy = self._scenario[f"{squad}.strategy"]
            if strategy == "diffusion" and self._scenario[f"{squad}.radius"] > 0.75:
                raise ValueError(
                    f"the scent of squad {show(squad)} is not available: its radius is over 0.75"
                )
            raise ValueError(f"squad {show(squad)} has no scent field: its strategy is {show(strategy)}")
        grid = self.grid
        return field_from_core(grid, self._core.field(index, core_grid(grid)))

    @property
    def grid(self) -> Grid:
        """The map as it is now, with whatever the rules have changed."""
        return grid_of(self._scenario, self._core.terrain())

    def layer(self, name: str) -> NDArray[np.float64]:
        """A copy of a layer that the rules keep, of shape (height, width)."""
        names = layer_names(self._scenario)
        return frozen(self._core.layers()[names.index(choice("layer", name, names))])

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _controllers=copy.deepcopy(self._controllers))
        twin._core = _core.Match(self._core_scenario, self._seed, self._limit)
        twin._core.copy_from(self._core)
        return twin

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self.__copy__()

    def __getstate__(self) -> tuple[Any, ...]:
        import cloudpickle  # it also carries strategies that were defined in a notebook

        saved = self._core.save()
        start = self._scenario, self._seed, self._limit, cloudpickle.dumps(self._controllers)
        return MODEL_VERSION, *start, *saved

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        import cloudpickle

        version, scenario, seed, limit, controllers, saved, logs = state
        if version != MODEL_VERSION:
            raise ValueError(f"this match was pickled under model version {version}, not {MODEL_VERSION}")
        self._start(scenario, seed, limit, cloudpickle.loads(controllers))
        self._core.load(saved, logs)

    def _repr_html_(self) -> str:
        from swarmai._kernels.grid.display import terrain_image, to_html

        from .picture import draw_agents

        metrics, image = self.metrics, draw_agents(*terrain_image(self.grid), self._scenario, self.positions)
        living = ", ".join(f"{metrics[f'{squad}.survivors']} {squad}" for squad in self._scenario.squads)
        return to_html(
            image,
            f"Match with seed {self._seed}, {'over ' * self.done}at {metrics['duration']:.1f} s: {living}",
        )

    def __repr__(self) -> str:
        return f"<Match with seed {self._seed} of {self._scenario!r}>"


def core_match(match: Match) -> _core.Match:
    return match._core


def restart(match: Match, seed: int) -> None:
    """Starts an unrecorded match again in place."""
    match._core.restart(seed)
    match._seed = seed
    begin(match._controllers, seed)


def controllers_of(match: Match) -> Controllers:
    return match._controllers


@dataclass(frozen=True, eq=False)
class MatchResult:
    """What `play` returns.

    Attributes
    ----------
    metrics : dict
        The seed, outcome, winner, ticks, duration and state hash, and each squad's metrics.
    replay : Replay or None
        Every frame and event, if the match was recorded.
    """

    metrics: dict[str, Any]
    replay: Replay | None

    def _repr_html_(self) -> str | None:
        return None if self.replay is None else self.replay._repr_html_()

    def __repr__(self) -> str:
        outcome, winner, duration = (self.metrics[name] for name in ("outcome", "winner", "duration"))
        ending = f"{winner} won" if outcome == "win" else f"a {outcome}"
        return f"<MatchResult: {ending} after {duration:.1f} s{'' if self.replay is None else ', recorded'}>"


def play(
    scenario: Scenario | PathLike,
    *,
    seed: int = 0,
    record: bool = False,
    strategies: Mapping[str, Strategy] | None = None,
    rules: Rules | None = None,
    record_limit: int = recorder.DEFAULT_LIMIT,
) -> MatchResult:
    """Play one match to its end. The arguments are those of `Match`.

    Examples
    --------
    >>> result = play("duel", seed=7, record=True)
    >>> len(result.replay.positions) == result.metrics["ticks"] + 1
    True
    >>> play(Scenario.load("duel").replace({"time_limit": 2}))
    <MatchResult: a timeout after 2.0 s>
    """
    strategies = with_rules(strategies, rules)
    match = Match(scenario, seed=seed, record=record, strategies=strategies, record_limit=record_limit)
    functions = check_strategies(match.scenario, strategies) if strategies else {}
    refuse_chance(lambda: match.step(2**62), match.scenario, functions, match._seed)
    return MatchResult(match.metrics, match.replay if record else None)
