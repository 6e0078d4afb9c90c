"""Plain, slow versions of the field, and the maps and set-ups that the tests share."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

import swarmai as sw

PRECISIONS = ("auto", "float32", "wide")
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))


def open_grid(width, height):
    return sw.Grid(np.ones((height, width), bool))


def floor_cells(grid):
    return np.argwhere(grid.passable.T)


def exact(field):
    """Every bit of a field's scent."""
    return field._core.save()[0]


def fed(grid, source, iterations, **options):
    """A field that has had one source for so long."""
    field = sw.DiffusionField(grid, **options)
    field.set_sources([source])
    field.step(iterations)
    return field


@dataclass
class Phase:
    """Sources and blockers, and how long they stay."""

    sources: np.ndarray
    strength: np.ndarray
    blockers: np.ndarray
    transmit: np.ndarray
    iterations: int

    def place(self, field):
        field.set_sources(self.sources, self.strength)
        field.set_blockers(self.blockers, self.transmit)


@dataclass
class History:
    """All that happens to a field."""

    grid: sw.Grid
    rate: float
    decay: float
    phases: list[Phase]

    def play(self, precision="auto"):
        field = sw.DiffusionField(self.grid, rate=self.rate, decay=self.decay, precision=precision)
        for phase in self.phases:
            phase.place(field)
            field.step(phase.iterations)
        return field

    def stencil(self, dtype=np.float64, strength=lambda value: value):
        """The scent by the manual's formula."""
        rate, keep = dtype(np.float32(self.rate)), 1 - dtype(np.float32(self.decay))
        scent = np.zeros(self.grid.passable.shape, dtype)
        for phase in self.phases:
            transmit = self.grid.passable.astype(dtype)
            np.minimum.at(transmit, tuple(phase.blockers.T[::-1]), phase.transmit)
            weakest_first = np.lexsort((phase.strength, abs(phase.strength)))
            pins = {(y, x): strength(phase.strength[i]) for i in weakest_first for x, y in [phase.sources[i]]}
            for _ in range(phase.iterations):
                for cell, value in pins.items():
                    scent[cell] = value
                u = np.pad(scent, 1)
                around = (u[1:-1, :-2] + u[1:-1, 2:]) + (u[:-2, 1:-1] + u[2:, 1:-1])
                scent = transmit * keep * ((1 - 4 * rate) * scent + rate * around)
                for cell, value in pins.items():
                    scent[cell] = value
        return scent


def random_history(seed, width, height, *, rate=0.25, decay=0.05, signed=True, decades=2, longest=12):
    """Strengths span `decades` either side of 1, and transmits as many below it."""
    rng = np.random.default_rng(seed)
    passable = rng.random((height, width)) > rng.choice([0, 0.1, 0.35])
    passable[rng.integers(height), rng.integers(width)] = True
    grid = sw.Grid(passable)
    floor = floor_cells(grid)

    def some_cells():
        count = rng.integers(rng.choice([3, 2 + len(floor) // 8]))
        return rng.choice(floor, count + 1)[rng.integers(count + 1, size=count)]  # with repeats

    phases = []
    for _ in range(rng.integers(1, 5)):
        sources, blockers = some_cells(), some_cells()
        strength = 10 ** rng.uniform(-decades, decades, len(sources))
        strength *= rng.choice([1, 1, 1, 0, -1, -1] if signed else [1], len(sources))
        transmit = 10 ** rng.uniform(-decades, 0, len(blockers)) * (rng.random(len(blockers)) > 0.1)
        iterations = int(rng.integers(longest + 1))
        phases.append(Phase(sources, np.float32(strength), blockers, np.float32(transmit), iterations))
    return History(grid, rate, decay, phases)


def histories(**options):
    return st.builds(
        random_history,
        seed=st.integers(0, 2**32),
        width=st.integers(1, 70),
        height=st.integers(1, 24),
        rate=st.sampled_from([0.25, 0.25, 0.2499, 0.2, 0.1, 0.001]),
        decay=st.sampled_from([0.0, 0.05, 0.6]),
        signed=st.booleans(),
        **{name: st.just(value) for name, value in options.items()},
    )
