"""Evaluates arrays a chunk at a time, so that no input is ever copied or broadcast whole."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import show, unknown
from swarmai._base.threads import run_in_slices
from swarmai._base.warn import warn

from .compile import slack
from .terms import floats
from .variable import Variable

_CHUNK = 65_536
_WORTH_A_THREAD = 8192  # rows; starting one costs as much as some thousands of the quickest


def gather(names: Iterable[str], given: Any) -> list[NDArray[Any]]:
    """The named values of a mapping, a DataFrame or a structured array, broadcast to one shape."""
    keys = given.keys() if hasattr(given, "keys") else getattr(getattr(given, "dtype", None), "names", None)
    if keys is None:
        raise TypeError(f"inputs must be a mapping from names to values, or a DataFrame, not {show(given)}")
    arrays: dict[str, NDArray[Any]] = {}
    names = list(names)
    for name in names:
        if name not in keys:
            strays = [key for key in keys if key not in names]
            hint = f" ({unknown('input', strays[0], names)})" if len(strays) == 1 else ""
            raise ValueError(f"input {show(name)} has no value{hint}")
        arrays[name] = floats(f"input {show(name)}", given[name])
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the inputs' shapes do not broadcast together: {shapes}") from None
    return [array if array.shape == shape else np.broadcast_to(array, shape) for array in arrays.values()]


def _chunk(array: NDArray[Any], part: slice) -> NDArray[np.float64]:
    flat = array.reshape(-1) if array.ndim <= 1 or array.flags.c_contiguous else array.flat
    return np.require(flat[part], np.float64, ["C", "A"])


def evaluate(
    core: _core.FuzzySystem,
    inputs: Sequence[NDArray[Any]],
    output_count: int,
    defuzzifier: int,
    workers: int | None,
) -> list[NDArray[np.float64]]:
    """The outputs for inputs of one shape."""
    outputs = [np.empty(inputs[0].shape) for _ in range(output_count)]

    def work(part: slice) -> None:
        chunks = [_chunk(array, part) for array in inputs]
        core.evaluate((*chunks, *(array.reshape(-1)[part] for array in outputs)), defuzzifier)

    run_in_slices(work, inputs[0].size, workers, per_thread=_WORTH_A_THREAD, largest=_CHUNK)
    return outputs


def explain_gaps(
    variables: Mapping[str, Variable], inputs: Sequence[NDArray[Any]], outputs: Mapping[str, NDArray[Any]]
) -> None:
    """Names the first input that lies outside its range where an output has no value."""
    for output, values in outputs.items():
        for start in range(0, values.size, _CHUNK):
            part = slice(start, start + _CHUNK)
            if not (gaps := np.isnan(values.reshape(-1)[part])).any():
                continue
            given = np.array([_chunk(array, part)[gaps] for array in inputs])
            known = given[:, ~np.isnan(given).any(axis=0)]
            for (name, variable), column in zip(variables.items(), known, strict=True):
                (low, high), margin = variable.range, slack(variable)
                if len(strays := column[(column < low - margin) | (column > high + margin)]):
                    warn(
                        f"{show(name)} is {strays[0]:g}, outside its range of {low:g} to {high:g}. No "
                        f"rule fires there and {show(output)} has no default, so it is NaN; give it one, or "
                        f"give {show(name)} clamp=True"
                    )
                    return
