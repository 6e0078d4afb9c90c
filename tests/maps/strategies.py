"""Hypothesis strategies for maps."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import swarmai as sw

ANY_COST = st.floats(0, 1e300, exclude_min=True) | st.sampled_from([1.0, 2.0, 1.125, 255.0])


@st.composite
def grids(draw, *, costs=ANY_COST, chasms=True):
    shape = draw(array_shapes(min_dims=2, max_dims=2, max_side=7))
    kinds = draw(arrays(np.uint8, shape, elements=st.integers(0, 2 if chasms else 1)))
    cost = None if costs is None else draw(st.none() | arrays(np.float64, shape, elements=costs))
    return sw.Grid(kinds == 1, cost=cost, transparent=kinds > 0)
