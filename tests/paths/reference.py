"""The rules of movement, written plainly and apart from the kernels."""

import itertools
import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra


def step_graph(grid, *, diagonal):
    """Every legal step, from cell y × width + x to another."""
    floor = np.pad(grid.passable, 1)
    y, x = np.nonzero(grid.passable)
    sources, targets, costs = [], [], []
    for dx, dy in itertools.product((-1, 0, 1), repeat=2):
        if (dx or dy) and (diagonal or not (dx and dy)):
            legal = floor[y + 1 + dy, x + 1 + dx] & floor[y + 1, x + 1 + dx] & floor[y + 1 + dy, x + 1]
            sources.append(y[legal] * grid.width + x[legal])
            targets.append(sources[-1] + dy * grid.width + dx)
            costs.append(math.hypot(dx, dy) * grid.cost.ravel()[targets[-1]])
    ends = np.concatenate(sources).astype(np.int32), np.concatenate(targets).astype(np.int32)
    return csr_array((np.concatenate(costs), ends), shape=(grid.passable.size,) * 2)


def costs_to(grid, goals, *, diagonal):
    """The cost from every cell to the nearest goal, by SciPy's Dijkstra."""
    indices = np.unique([y * grid.width + x for x, y in goals])
    costs = dijkstra(step_graph(grid, diagonal=diagonal).T.tocsr(), indices=indices, min_only=True)
    return costs.reshape(grid.height, grid.width)


def check_route(grid, path, start, goal, *, diagonal=True):
    """Walks a path move by move."""
    cells = path.cells
    assert (cells[0] == start).all()
    assert (cells[-1] == goal).all()
    assert (cells >= 0).all()
    moves = np.abs(np.diff(cells, axis=0))
    assert ((moves.max(axis=1) if diagonal else moves.sum(axis=1)) == 1).all()
    x, y = cells.T
    assert grid.passable[y, x].all()
    assert (grid.passable[y[:-1], x[1:]] & grid.passable[y[1:], x[:-1]]).all(), "a corner is cut"
    walked = math.fsum(np.hypot(*moves.T) * grid.cost[y[1:], x[1:]])
    assert math.isclose(path.cost, walked, rel_tol=1e-12)
