"""What a reward function is given, and the checks on what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmai._base.checks import numeric_array
from swarmai._simulation.match import Match

from .report import DAMAGE_DEALT, DAMAGE_TAKEN, DIED, PROGRESS, WON, Report


@dataclass(slots=True, eq=False)
class Transition:
    """What a reward function is given after each step.

    In `parallel_env` each array has a row for every agent of ``env.agents`` before the step. In `vector_env`
    it has every row, and whatever is returned for one that was not alive counts as 0. The default reward is
    ``damage_dealt - damage_taken + won + progress``.

    Attributes
    ----------
    ids : array of shape (n,)
        The agents' ids, which index the arrays of their match.
    before, after : arrays of shape (n, entries)
        Their observations on either side of the step. `after` is all zeros for one that died.
    damage_dealt : array of shape (n,)
        The life that the agent's whole team took in this step, as a share of all that its enemies began with.
    damage_taken : array of shape (n,)
        The life that the agent itself lost in this step, as a share of all that its team began with.
    died, won : arrays of shape (n,)
        Whether the agent died in this step, and whether its team won.
    match : Match
        The match after the step, if there is only one.
    matches : tuple of Match
        Every match after the step, and before any starts again.
    progress : array of shape (n,)
        What its team gained on its way to winning by objectives, each of which is worth 1 in all, and
        the points that it scored under rules.

    Examples
    --------
    >>> import swarmai as sw
    >>> env = sw.rl.parallel_env("hunt", squads="swarm", reward=lambda step: step.won - 0.01)
    >>> _ = env.reset(seed=0)
    >>> env.step(dict.fromkeys(env.agents, (1, 0)))[1]["swarm_0"]
    -0.01
    """

    ids: NDArray[np.int32]
    before: NDArray[np.float32]
    after: NDArray[np.float32]
    damage_dealt: NDArray[np.float64]
    damage_taken: NDArray[np.float64]
    died: NDArray[np.bool_]
    won: NDArray[np.bool_]
    match: Match
    matches: tuple[Match, ...]
    progress: NDArray[np.float64]


Reward = Callable[[Transition], ArrayLike]


class _SeveralMatches:
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError("this step is of several matches; that of row r is step.matches[r // learners]")


def transition(
    ids: NDArray[np.int32], before: NDArray[np.float32], report: Report, matches: tuple[Match, ...]
) -> Transition:
    return Transition(
        ids=ids,
        before=before,
        after=report.observations,
        damage_dealt=report.numbers[DAMAGE_DEALT],
        damage_taken=report.numbers[DAMAGE_TAKEN],
        died=report.flags[DIED].copy(),
        won=report.flags[WON],
        match=matches[0] if len(matches) == 1 else cast(Match, _SeveralMatches()),
        matches=matches,
        progress=report.numbers[PROGRESS],
    )


def checked_rewards(
    result: ArrayLike, acted: NDArray[np.bool_], name_row: Callable[[int], str]
) -> NDArray[np.float64]:
    """What a user's function returned, as a finite number for each row that acted and 0 for the others."""
    array = numeric_array("the rewards that a reward function returns", result)
    if array.shape not in ((), acted.shape):
        raise ValueError(
            f"a reward function must return one number, or one for each of the {len(acted):,} agents of its "
            f"Transition, not shape {array.shape}"
        )
    rewards = np.where(acted, array.astype(np.float64, copy=False), 0.0)
    if not (finite := np.isfinite(rewards)).all():
        row = int(finite.argmin())
        raise ValueError(f"rewards must be finite, but that of {name_row(row)} is {rewards[row]}")
    return rewards
