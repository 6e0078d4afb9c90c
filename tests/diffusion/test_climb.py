"""Climbing, and how it settles ties."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given

import swarmai as sw
from tests.diffusion.reference import PRECISIONS, STEPS, fed, floor_cells, histories, open_grid

RING = "#########\n#...G...#\n#.#####.#\n#.#####.#\n#.......#\n#########".replace("G", ".")


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(("transmit", "second_step"), [(0, 1), (0.01, 1), (1, -1)])
def test_a_blocker_sends_the_one_behind_it_the_other_way(transmit, second_step, precision):
    field = sw.DiffusionField(sw.Grid.from_text(RING), precision=precision)
    field.set_sources([(4, 1)])
    field.set_blockers([(2, 4), (3, 4)], transmit)
    field.step(200)
    first, second = field.climb((2, 4)), field.climb((3, 4))
    assert first[1].tolist() == [1, 4]
    assert second[1].tolist() == [3 + second_step, 4]
    assert first[-1].tolist() == second[-1].tolist() == [4, 1]


@pytest.mark.parametrize("precision", PRECISIONS)
@given(history=histories(decades=20, longest=80))
def test_each_step_is_legal_and_to_the_strongest_neighbour(history, precision):
    field = history.play(precision)
    floor = np.pad(history.grid.passable, (0, 1))

    def strength(x, y):
        sign = int(field.sign[y, x])
        return sign, sign and sign * field.log_values[y, x]

    def legal_steps(x, y):
        return [
            (x + i, y + j) for i, j in STEPS if floor[y + j, x + i] and floor[y, x + i] and floor[y + j, x]
        ]

    cells = floor_cells(history.grid)
    for start in cells[:: 1 + len(cells) // 8]:
        route = list(map(tuple, field.climb(start).tolist()))
        assert route[0] == tuple(start)
        for here, there in zip(route, [*route[1:], None], strict=True):
            best = max(strength(*cell) for cell in [here, *legal_steps(*here)])
            if there is None:
                assert best == strength(*here)
            else:
                assert there in legal_steps(*here)
                assert strength(*there) == best > strength(*here)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_negative_source_repels(precision):
    field = sw.DiffusionField(open_grid(30, 1), precision=precision)
    field.set_sources([(3, 0)], -1000)
    field.step(200)
    assert field.climb((4, 0))[-1].tolist() == [29, 0]
    assert field.climb((2, 0))[-1].tolist() == [0, 0]


def test_without_scent_a_climb_stays_where_it_is():
    assert sw.DiffusionField(open_grid(3, 3)).climb((1, 2)).tolist() == [[1, 2]]


def test_ten_times_the_strength_draws_from_under_two_cells_further():
    field = sw.DiffusionField(open_grid(41, 1))
    field.set_sources([(0, 0), (40, 0)], [10_000, 1000])
    field.step(500)
    assert [field.climb((x, 0))[-1, 0] for x in (20, 22)] == [0, 40]


def first_steps(field, starts):
    return [tuple((field.climb(start)[1] - start).tolist()) for start in starts]


def lattice_of_ties(period, precision):
    """A field with sources on a lattice. Every cell between them has several best neighbours."""
    grid = open_grid(61, 61)
    cells = floor_cells(grid)
    pinned = (cells.sum(axis=1) % 2 == 1) if period is None else (cells % period == 0).all(axis=1)
    field = sw.DiffusionField(grid, decay=0.5, precision=precision)
    field.set_sources(cells[pinned])
    field.step()
    return field, cells[~pinned]


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(("period", "steps"), [(None, STEPS[:4]), (2, STEPS[4:])])
def test_ties_favour_no_direction_in_either_half_of_the_map(period, steps, precision):
    field, cells = lattice_of_ties(period, precision)
    cells = cells[(cells % 2 == 1).all(axis=1)]
    for half in (cells[cells[:, 1] < 30], cells[cells[:, 1] > 30]):
        counts = Counter(first_steps(field, half))
        assert set(counts) == set(steps)
        assert all(0.19 < count / len(half) < 0.31 for count in counts.values())


@pytest.mark.parametrize("period", [None, 2])
def test_ties_turn_with_a_half_turn_of_the_map(period):
    field, cells = lattice_of_ties(period, "auto")
    cells = cells[(cells != 30).any(axis=1)]
    np.testing.assert_array_equal(first_steps(field, cells), np.negative(first_steps(field, 60 - cells)))


def test_of_equal_steps_a_straight_one_comes_first():
    grid = open_grid(40, 2)
    field = sw.DiffusionField(grid)
    field.set_sources([(x, 0) for x in range(40)])
    field.step()
    assert set(first_steps(field, floor_cells(grid)[1::2])) == {(0, -1)}


def test_no_corner_is_cut():
    assert fed(sw.Grid.from_text(".#\n.."), (0, 0), 9).climb((1, 1)).tolist() == [[1, 1], [0, 1], [0, 0]]
