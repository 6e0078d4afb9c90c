"""Where agents start."""

import numpy as np
import pytest

import swarmai as sw
from tests.match.stage import DUMMY, at, field, members, overlaps_terrain, record, stage

ROOM = "#######/#.....#/#.....#/#..#..#/#.....#/#######"


def first_frame(scenario, seed=0):
    return sw.Match(scenario, seed=seed, record=True).replay


def deepest_overlap(scenario, replay, tick=0):
    points = replay.positions[tick].astype(float)
    radii = np.array([scenario[f"{squad}.radius"] for squad in replay.agents["squad"]])
    depths = radii[:, None] + radii - np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(depths, -1)
    return depths.max()


@pytest.mark.parametrize("count", [1, 3, 7, 200])
def test_agents_take_listed_cells_in_turn(count):
    cells = [[4, 2], [1, 1], [2, 4]]
    replay = first_frame(stage(ROOM, a=DUMMY | {"count": count, "spawn": cells}))
    assert replay.positions[0].astype(int).tolist() == [cells[i % 3] for i in range(count)]
    assert not overlaps_terrain(replay, 0.3)


def test_a_list_of_cells_is_replaced_saved_and_swept(tmp_path):
    scenario = stage(ROOM, 0.1, a=DUMMY, b=DUMMY).replace({"a.spawn": np.array([[1, 1], [4, 2]])})
    scenario.save(tmp_path / "cells.toml")
    assert sw.Scenario.load(tmp_path / "cells.toml")["a.spawn"] == scenario["a.spawn"] == ((1, 1), (4, 2))
    design = {"a.spawn": [[[1, 1], [4, 2]], [(2, 2)], "left"]}
    table = sw.sweep(scenario, design, repeats=1, workers=1, out=tmp_path / "sweep").table
    assert list(table["a.spawn"]) == ["[[1, 1], [4, 2]]", "[[2, 2]]", "left"]
    assert list(sw.Results.load(tmp_path / "sweep").table["a.spawn"]) == list(table["a.spawn"])


@pytest.mark.parametrize(
    ("spawn", "message"),
    [
        ([], "a.spawn must be .* one or more cells"),
        ([1, 1], r"such as \[\[1, 1\], \[4, 2\]\]"),
        ([[1, 1], [7, 1]], r"cell \[7, 1\] of a.spawn is outside the map, which is 7×6"),
        ([[3, 3]], r"cell \[3, 3\] of a.spawn is not floor"),
        ([[1, -1]], "y of a cell of a.spawn must be at least 0"),
        ([[1.5, 1]], "x of a cell of a.spawn must be a whole number"),
        ([[1, 1], 2], r"each cell of a.spawn must be \[x, y\], not 2"),
        ([[1, 1, 2, 2]], r"each cell of a.spawn must be \[x, y\]"),
    ],
)
def test_a_bad_list_of_cells_is_explained(spawn, message):
    with pytest.raises(ValueError, match=message):
        stage(ROOM, a={"spawn": spawn})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("grid", "squads"),
    [
        (field(12, 10), {"a": {"count": 240}}),
        (field(12, 10), {"a": {"count": 120}, "b": {"count": 120}}),
        (field(9, 9), {"a": {"count": 2, "spawn": [[4, 4]]}, "b": {"count": 60}}),
        (ROOM, {"a": {"count": 36}}),
        (field(20, 20), {"a": {"count": 150}, "b": {"count": 20, "unit": "troll"}, "c": {"radius": 3}}),
    ],
)
def test_solid_agents_start_apart_where_there_is_room(grid, squads, seed):
    scenario = stage(grid, **squads)
    replay = first_frame(scenario, seed)
    assert deepest_overlap(scenario, replay) < 1e-5
    assert not overlaps_terrain(replay, 0.3)


def test_a_late_squad_keeps_clear_of_those_on_the_map():
    scenario = stage(field(8, 8), 1.1, a={"count": 30, "wander.weight": 1}, b={"count": 25, "enter": 1})
    scenario = scenario.replace({"b.team": "a"})
    replay = record(scenario)
    early, late = (replay.positions[30, members(replay, squad)] for squad in "ab")
    assert np.linalg.norm(early[:, None] - late, axis=2).min() >= 0.6 - 1e-5


def test_agents_without_room_stay_in_their_region():
    points = first_frame(stage(field(9, 9), a={"count": 500} | at(3, 4, 2, 2))).positions[0]
    assert {*map(tuple, points.astype(int))} == {(3, 4), (4, 4), (3, 5), (4, 5)}


def test_the_order_of_the_squads_moves_nobody():
    squads = {"a": {"count": 30}, "b": {"count": 30}, "c": {"count": 3, "unit": "troll"}}
    one, other = (
        first_frame(stage(field(9, 9), **dict(order(squads.items())))) for order in (list, reversed)
    )
    for squad in squads:
        assert np.array_equal(
            one.positions[0, members(one, squad)], other.positions[0, members(other, squad)]
        )


def test_enlarging_a_squad_does_not_move_one_in_another_region():
    scenario = stage(field(12, 6), a={"count": 20} | at(0, 0, 5, 6), b={"count": 5} | at(6, 0, 6, 6))
    few, many = (first_frame(scenario.replace({"b.count": count})) for count in (5, 300))
    assert np.array_equal(few.positions[0, :20], many.positions[0, :20])
