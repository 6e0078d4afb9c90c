"""A trained policy as a strategy."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai import _core
from swarmai._base.checks import integer, show
from swarmai._simulation.match import MAX_TICKS, DecoratedStrategy, SquadView, strategy
from swarmai._simulation.match.view import controller_of

Policy = Callable[[NDArray[np.float32]], ArrayLike]


@dataclass(frozen=True, eq=False)
class PolicyPlayer:
    policy: Policy
    ticks_per_step: int
    neighbors: int
    key: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)
    """Its own in `view.memory`, which the policies of one strategy share."""

    def __call__(self, view: SquadView) -> ArrayLike:
        tick, actions = view.memory.get(self.key, (None, None))
        if tick is None and view.tick % self.ticks_per_step:
            actions = np.zeros((len(view.ids), 2))  # as a learner that enters within a step does
        elif tick != view.tick:  # a learner's action holds through the substeps of a tick
            actions = self._act(view)
        view.memory[self.key] = view.tick, actions
        return cast(ArrayLike, actions)

    def _act(self, view: SquadView) -> ArrayLike:
        actions = self.policy(controller_of(view).observe(self.neighbors))
        if isinstance(actions, tuple) and len(actions) == 2 and actions[1] is None:
            raise TypeError(
                "a policy must return the actions alone; for a model of stable-baselines3, pass "
                "lambda observations: model.predict(observations, deterministic=True)[0]"
            )
        return actions


def as_strategy(
    policy: Policy,
    *,
    ticks_per_step: int = 1,
    neighbors: int = 4,
    steering: bool = True,
    tactics: bool = False,
) -> DecoratedStrategy:
    """A policy as a strategy, for `play`, `sweep`, `league`, or the opponents in an environment.

    It sees what it would in an environment with the same options, and plays the same match bit for bit.

    Parameters
    ----------
    policy : function
        Takes the observations of a squad's living agents, of shape (n, entries), and returns their
        directions, of shape (n, 2). It must give the same answer each time, so it may not sample.
    ticks_per_step, neighbors, steering, tactics
        Those that it was trained with.

    Examples
    --------
    >>> import swarmai as sw
    >>> follow = as_strategy(lambda observations: observations[:, 9:11], ticks_per_step=4)
    >>> scenario = sw.Scenario.load("duel").replace({"red.strategy": "follow"})
    >>> sw.play(scenario, strategies={"follow": follow}).metrics["red.damage_dealt"] > 0
    True
    """
    if not callable(policy):
        raise TypeError(f"policy must be a function from observations to directions, not {show(policy)}")
    ticks = integer("ticks_per_step", ticks_per_step, 1)
    player = PolicyPlayer(policy, ticks, integer("neighbors", neighbors, 0, _core.MAX_OBSERVED_NEIGHBORS))
    return strategy(player, every=min(ticks, MAX_TICKS), steering=steering, tactics=tactics)
