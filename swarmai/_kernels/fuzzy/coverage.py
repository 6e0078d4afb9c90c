"""Looks for inputs that no rule covers."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import integer, number

from . import batch, geometry
from .definition import Definition
from .operators import CODES
from .variable import Variable

if TYPE_CHECKING:
    import pandas as pd

# With a threshold, a gap can open anywhere between two corners, so more places are tried there.
_STEPS_WITH_THRESHOLD = 8
_MAX_TRIED = 1_000_000


def _places(variable: Variable, steps: int) -> NDArray[np.float64]:
    """Between two corners a membership is zero everywhere or nowhere, so one place there stands for all."""
    corners = [x for shape in variable._shapes.values() for x in geometry.corners(shape)]
    knots = np.array(geometry.knots(corners, *variable._view()))
    return np.unique(np.linspace(knots[:-1], knots[1:], steps + 1))


def uncovered(
    system: Definition, core: _core.FuzzySystem, threshold: float, max_points: int | None
) -> "pd.DataFrame":
    import pandas as pd

    threshold = number("threshold", threshold, 0, 1)
    axes = [
        _places(variable, _STEPS_WITH_THRESHOLD if threshold else 2) for variable in system.inputs.values()
    ]
    total = math.prod(map(len, axes))
    if max_points is None and total > _MAX_TRIED:
        raise ValueError(
            f"there are {total:,} combinations to try, which is over {_MAX_TRIED:,}; pass max_points to try "
            "that many, and fewer than all may miss a gap"
        )
    max_points = _MAX_TRIED if max_points is None else integer("max_points", max_points, 1, 100_000_000)
    if total <= max_points:
        indices = list(np.unravel_index(np.arange(total), [len(axis) for axis in axes]))
    else:
        words = (_core.random_words(index, "coverage", max_points) for index in range(len(axes)))
        indices = [(word % len(axis)).astype(np.intp) for word, axis in zip(words, axes, strict=True)]
    columns = [axis[index] for axis, index in zip(axes, indices, strict=True)]
    confidences = batch.evaluate(core, columns, len(system.outputs), CODES["strongest"], workers=None)
    gaps = []
    for output, strongest in zip(system.outputs, confidences, strict=True):
        weak = strongest <= threshold
        points = pd.DataFrame(
            {name: column[weak] for name, column in zip(system.inputs, columns, strict=True)}
        )
        points = points if total <= max_points else points.drop_duplicates()
        gaps.append(points.set_axis(pd.Index([output] * len(points), name="output", dtype=str)))
    return pd.concat(gaps)
