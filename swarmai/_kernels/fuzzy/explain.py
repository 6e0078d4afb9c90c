"""One inference, stage by stage."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import frozen, show

from . import batch, display
from .definition import Definition


@dataclass(frozen=True, eq=False, repr=False)
class Stages:
    """The values that an Explanation holds, which describes them."""

    inputs: dict[str, float]
    memberships: dict[str, dict[str, float]]
    strengths: NDArray[np.float64]
    confidences: dict[str, dict[str, float]]
    shapes: dict[str, tuple[NDArray[np.float64], NDArray[np.float64]]]
    outputs: dict[str, float]


def trace(
    system: Definition,
    core: _core.FuzzySystem,
    evaluate: Callable[[Mapping[str, float]], Any],
    given: Mapping[str, float],
) -> Stages:
    arrays = batch.gather(system.inputs, given)
    if arrays[0].size != 1:
        raise ValueError(f"explain takes one number for each input, not arrays of shape {arrays[0].shape}")
    inputs = {name: float(array.item()) for name, array in zip(system.inputs, arrays, strict=True)}
    for name, value in inputs.items():
        if math.isnan(value):
            raise ValueError(f"input {show(name)} is NaN, so every output is NaN and no rule is tried")
    outputs = evaluate(inputs)
    variables = {**system.inputs, **system.outputs}
    degrees = np.empty(sum(len(variable.terms) for variable in variables.values()))
    strengths, shapes = np.empty(len(system.rules)), {}
    for index, (name, variable) in enumerate(system.outputs.items()):
        places = np.empty(0) if variable._is_sugeno else display.places(variable, 1001)
        heights = np.empty_like(places)
        core.trace(np.array([*inputs.values()]), degrees, strengths, index, places, heights)
        if not variable._is_sugeno:
            shapes[name] = (frozen(places), frozen(heights))
    remaining = iter(degrees.tolist())
    by_name = {
        name: dict(zip(variable.terms, itertools.islice(remaining, len(variable.terms)), strict=True))
        for name, variable in variables.items()
    }
    memberships, confidences = ({name: by_name[name] for name in names} for names in (inputs, outputs))
    return Stages(inputs, memberships, frozen(strengths), confidences, shapes, outputs)


def fired_rules(system: Definition, strengths: NDArray[np.float64]) -> list[tuple[float, str]]:
    """The strength and text of the rules that fired, strongest first."""
    order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]
    return [(float(strengths[index]), system.rules[index].text) for index in order]
