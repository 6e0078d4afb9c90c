"""Evaluates arrays a chunk at a time, so that no input is ever copied or broadcast whole."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai import _core
from swarmai._base.checks import show, unknown
from swarmai._base.threads import run_in_slices

from .terms import floats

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
