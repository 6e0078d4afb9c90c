"""A trained policy as a strategy."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from swarmai import _core
from swarmai._base.checks import flag, integer, show
from swarmai._simulation.match import MAX_TICKS, DecoratedStrategy, SquadView, strategy
from swarmai._simulation.match.requests import Request, ask

from .actions import Targets, action_mask, decode, is_discrete

Policy = Callable[..., ArrayLike]


@dataclass(frozen=True, eq=False)
class PolicyPlayer:
    policy: Policy
    ticks_per_step: int
    neighbors: int
    discrete: bool
    traits: bool
    key: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)
    """Its own in `view.memory`, which the policies of one strategy share."""

    def __call__(self, view: SquadView) -> ArrayLike:
        tick, actions, aims = view.memory.get(self.key, (None, None, None))
        if tick is None and view.tick % self.ticks_per_step:
            actions = np.zeros((len(view.ids), 2))  # as a learner that enters within a step does
        elif tick != view.tick:  # a learner's action holds through the substeps of a tick
            actions, aims = self._act(view)
        view.memory[self.key] = view.tick, actions, aims
        if aims is not None:
            view.attack(aims)
        return cast(ArrayLike, actions)

    def _act(self, view: SquadView) -> tuple[ArrayLike, Targets | None]:
        count = len(view.ids)
        targets = np.empty((count, self.neighbors), np.int64)
        size = ask(view, Request.observe, self.neighbors, int(self.traits), np.empty(0, np.float32), targets)
        observations = np.empty((count, int(size or 0)), np.float32)
        ask(view, Request.observe, self.neighbors, int(self.traits), observations, targets)
        masks = [action_mask(targets, np.ones(count, bool))] if self.discrete else []
        actions = self.policy(observations, *masks)
        if isinstance(actions, tuple) and len(actions) == 2 and actions[1] is None:
            raise TypeError(
                "a policy must return the actions alone; for a model of stable-baselines3, pass "
                "lambda observations: model.predict(observations, deterministic=True)[0]"
            )
        if not self.discrete:
            return actions, None
        directions, aims = decode(actions, targets, "row {}".format)
        ask(view, Request.close_in, aims, directions)
        return directions, aims


def as_strategy(
    policy: Policy,
    *,
    ticks_per_step: int = 1,
    neighbors: int = 4,
    steering: bool = True,
    tactics: bool = False,
    actions: str = "continuous",
    traits: bool = False,
) -> DecoratedStrategy:
    """A policy as a strategy, for `play`, `sweep`, `league`, or the opponents in an environment.

    It sees what it would in an environment with the same options, and plays the same match bit for bit.

    Parameters
    ----------
    policy : function
        Takes the observations of a squad's living agents, of shape (n, entries), and returns their
        directions, of shape (n, 2). With discrete actions it also takes their mask, and returns a number for
        each agent. It must give the same answer each time, so it may not sample.
    ticks_per_step, neighbors, steering, tactics, actions, traits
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
    player = PolicyPlayer(
        policy,
        ticks,
        integer("neighbors", neighbors, 0, _core.MAX_OBSERVED_NEIGHBORS),
        is_discrete(actions),
        flag("traits", traits),
    )
    return strategy(player, every=min(ticks, MAX_TICKS), steering=steering, tactics=tactics)
