"""A match in which nobody takes part."""

import pytest
from PIL import Image

import swarmai as sw

from .test_archive import assert_same

NOBODY = {
    "map": "yard",
    "zones": {"hill": {"area": "top", "hold": 1}},
    "squads": {"red": {"count": 0, "strategy": "diffusion"}, "blue": {"count": 0}},
}


@pytest.fixture(params=[False, True], ids=["clear", "fog"])
def replay(request):
    return sw.play(sw.Scenario(NOBODY | {"fog": request.param}), record=True).replay


def test_it_comes_back_from_a_file(replay, tmp_path):
    replay.save(tmp_path / "a.npz")
    loaded = sw.Replay.load(tmp_path / "a.npz")
    assert_same(loaded, replay)
    assert loaded.positions.shape == (replay.ticks + 1, 0, 2)
    assert loaded.agents.empty
    assert loaded.knowledge("red", -1).positions.shape == (0, 2)
    assert not loaded.field("red", -1).values.any()
    assert not loaded.zones["hill"].progress["red"].any()


@pytest.mark.parametrize("team", [None, "red"])
def test_it_is_drawn(replay, team, tmp_path):
    replay.save(tmp_path / "a.gif", team=team)
    with Image.open(tmp_path / "a.gif") as picture:
        assert len(picture.getcolors()) > 5
    assert sw.plot.snapshot(replay, team=team).get_xlabel().startswith("0.0 s")


def test_its_plots_show_only_the_map(replay):
    for plot in (sw.plot.trajectories, sw.plot.occupancy):
        assert len(plot(replay).images) == 1


@pytest.mark.slow
def test_it_plays_in_the_viewer(replay, watch):
    frame = watch(replay)
    for key in ("End", "n", "v", "]", "Home"):
        frame.press("body", key)
    assert "0/0" in frame.inner_text(".pane .legend")
