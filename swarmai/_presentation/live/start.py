"""`live`, which needs neither anywidget nor a notebook until it is called."""

import importlib.util
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from swarmai._base.files import PathLike
from swarmai._kernels.diffusion import DiffusionField
from swarmai._kernels.flock import Flock
from swarmai._simulation.match import Rules, Strategy
from swarmai._simulation.match.recorder import DEFAULT_LIMIT
from swarmai._simulation.scenario import Scenario

from .kernels import FieldStage, FlockStage
from .match import MatchStage
from .stage import Sliders, Stage

if TYPE_CHECKING:
    from .widget import Live


def live(
    subject: Scenario | PathLike | Flock | DiffusionField,
    *,
    seed: int = 0,
    sliders: Sliders | None = None,
    control: str | None = None,
    strategies: Mapping[str, Strategy] | None = None,
    rules: Rules | None = None,
    record_limit: int = DEFAULT_LIMIT,
) -> "Live":
    """A Jupyter widget that runs a match, a flock or a field while you change it.

    Drag on the map to paint or erase walls, or to place a field's sources. A flock or a field is stepped
    in place. For a match, the widget's ``replay`` is what has been played since the last restart.
    ``close()`` ends it.

    Parameters
    ----------
    subject : Scenario, built-in name, path, Flock or DiffusionField
    sliders : mapping of key to (low, high), optional
        Numeric keys of the scenario, settings of the flock, or the field's "rate", "decay" and "iterations".
        A squad's speed and the parameters of your functions act at once. Other keys restart the match.
    control : str, optional
        A squad or a team to steer with the arrow keys, W A S D or the mouse. Space or the right button fires.
    seed, strategies, rules, record_limit
        As for `Match`. It stops, and says so, when the recording reaches its limit.

    Examples
    --------
    >>> import swarmai as sw
    >>> sw.live("chase", control="prey", sliders={"hunters.speed": (1, 6)})  # doctest: +SKIP
    """
    if importlib.util.find_spec("anywidget") is None:
        raise ImportError("sw.live needs anywidget: pip install anywidget, and reload the notebook's page")
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        raise RuntimeError(
            "sw.live works in a notebook: start `jupyter lab`, and call it in a cell. "
            'From a script, save a replay instead: sw.play(..., record=True).replay.save("match.html")'
        )
    stage: Stage
    if not isinstance(subject, Flock | DiffusionField):
        stage = MatchStage(subject, sliders, seed, control, strategies, rules, record_limit)
    elif (seed, control, strategies, rules) != (0, None, None, None):
        raise ValueError(
            "seed, control, strategies and rules are for a match; a flock or a field takes only sliders"
        )
    else:
        stage = FlockStage(subject, sliders) if isinstance(subject, Flock) else FieldStage(subject, sliders)
    from .widget import Live

    return Live(stage)
