"""What the live view does in the kernel, and the pictures that cells show."""

import base64
import io
import re
import sys

import numpy as np
import pytest
from PIL import Image

import swarmai as sw
from swarmai._presentation.live.kernels import FieldStage, FlockStage
from swarmai._presentation.live.match import MatchStage
from tests.match.stage import DUMMY, field, stage


def staged(scenario, sliders=None, control=None, strategies=None, rules=None, limit=1 << 30):
    return MatchStage(scenario, sliders, 0, control, strategies, rules, limit)


def play(shown, ticks):
    for _ in range(ticks):
        shown.step()
        tables = shown.frame(whole=False)
    return tables


def test_left_alone_it_plays_the_match_of_its_seed():
    shown = staged("hunt")
    play(shown, 60)
    np.testing.assert_array_equal(shown.replay.positions, sw.play("hunt", record=True).replay.positions[:61])


def test_parameters_of_functions_act_at_once_and_their_drawings_are_sent():
    def pay(world, points=1.0):
        world.add_score("a", points)
        world.layer("ink")[0, 0] = points

    def walk(view, pace=0.0):
        return np.array([[pace, 0]])

    scenario = stage(field(30, 1), a=DUMMY | {"strategy": "walk", "spawn": [[0, 0]]}).replace(
        {"layers.ink": {}}
    )
    shown = staged(scenario, {"rules.points": (0, 9), "a.params.pace": (0, 1)}, None, {"walk": walk}, pay)
    play(shown, 2)
    assert (shown.slide("rules.points", 5.0), shown.slide("a.params.pace", 1.0)) == (False, False)
    assert play(shown, 1)["drawings"]["high"].tolist() == [5]
    assert (shown.match.metrics["score.a"], shown.match.velocities[0, 0]) == (7, pytest.approx(3))


def test_a_player_shoots_only_when_told_to_at_the_enemy_nearest_the_pointer():
    scenario = stage(
        field(9, 9),
        a={"unit": "gunner", "spawn": [[4, 4]]},
        b=DUMMY | {"count": 2, "spawn": [[4, 2], [8, 4]]},
    )
    shown = staged(scenario, control="a")
    play(shown, 30)
    assert shown.match.metrics["a.damage_dealt"] == 0
    shown.player.fires, shown.player.pointer = True, np.array([8.0, 5])
    play(shown, 30)
    assert set(shown.replay.events.query("kind == 'hit'")["other"]) == {2}


def test_it_stops_within_the_recordings_limit_and_says_so(tmp_path):
    shown = staged(sw.Scenario.load("hunt").replace({"time_limit": 3600}), limit=20_000)
    while not shown.ending:
        play(shown, 1)
    assert "record_limit" in shown.ending
    assert 10_000 < shown.replay.positions.size // 2 * 13 <= 20_000


def test_walls_are_painted_among_a_flock_and_sources_in_a_field():
    flock = sw.Flock([(0.5, 0.5)], (0, 0), grid=field(3, 1))
    FlockStage(flock, {"cohesion": (0, 1)}).use("wall", np.array([[0, 0], [2, 0]]))
    assert flock.__getstate__()["grid"].passable.tolist() == [[True, True, False]]
    scent = sw.DiffusionField(field(4, 1))
    shown = FieldStage(scent, {"decay": (0, 0.5)})
    shown.use("source", np.array([[0, 0]]))
    shown.use("wall", np.array([[2, 0]]))
    play(shown, 3)
    assert (scent.values > 0).tolist() == [[True, True, False, False]]
    shown.restart()
    assert scent.grid.passable.all()


@pytest.mark.parametrize(
    ("sliders", "message"),
    [
        ({"swarm.sped": (1, 2)}, "did you mean"),
        ({"swarm.speed": (2, 1)}, "must rise"),
        ({"swarm.speed": (-1, 1)}, "at least 0"),
        ({"swarm.speed": 3}, "pair"),
    ],
)
def test_a_bad_slider_is_refused(sliders, message):
    with pytest.raises((ValueError, TypeError), match=message):
        staged("hunt", sliders)


def test_without_the_extra_or_a_notebook_it_says_what_to_do(monkeypatch):
    with pytest.raises((RuntimeError, ImportError), match=r"jupyter lab|pip install anywidget"):
        sw.live("hunt")
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match="pip install anywidget"):
        sw.live("hunt")


def colours(thing):
    image = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', thing._repr_html_())[1])))
    return len(np.unique(np.asarray(image).reshape(-1, 3), axis=0))


def test_cells_show_pictures_and_win_rates():
    scent, bare = sw.DiffusionField("city"), colours(sw.Grid.load("city"))
    assert colours(scent) == bare
    scent.add(sw.Match("hunt").positions[:1].astype(int), 5)
    scent.step(20)
    assert colours(scent) > bare + 5
    assert colours(sw.Match("hunt")) == colours(sw.Scenario.load("hunt")) == bare + 2
    assert colours(sw.Flock([(1, 1)], (1, 0), size=(9, 3))) == 2
    brief = sw.Scenario.load("chase").replace({"time_limit": 0.1})
    assert "<iframe" in sw.play(brief, record=True)._repr_html_()
    assert sw.play(brief)._repr_html_() is None
    assert (
        sw.sweep(brief, {"prey.speed": [1, 2]}, repeats=1, progress=False)._repr_html_().count("<td>100%")
        == 2
    )


def test_erasing_in_several_strokes_leaves_costly_floor_as_it_is():
    grid = sw.Grid.from_text(".5#..\n.....")
    shown = staged(stage(grid, 5, a=DUMMY | {"spawn": [[4, 1]]}))
    for cell in (2, 0), (1, 0):
        shown.use("erase", np.array([cell]))
    play(shown, 2)
    assert shown.match.grid.cost[0, :3].tolist() == [1, 5, 1]


def test_a_strategy_that_no_squad_uses_is_refused():
    with pytest.raises(ValueError, match="no squad uses"):
        staged("hunt", strategies={"mine": lambda view: view.positions})
