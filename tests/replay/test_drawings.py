"""Drawings once they are in a replay: their data, their file, and how they show."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure

import swarmai as sw
from swarmai._base.colors import FLOOR, rgb
from swarmai._simulation.replay import recording_of
from swarmai._simulation.replay.display import viewer_drawings
from swarmai._simulation.replay.display.lines import segments

from .made_up import drawn_on, made_up
from .test_archive import assert_same, contents, rewritten
from .test_gif import frames_of
from .test_viewer import MARKUP, picture, press, settled

GRID = sw.Grid(np.ones((9, 12), bool))
RAMP = np.where(np.arange(12) < 8, np.arange(108.0).reshape(9, 12) - 20, np.nan)
HUGE = float(np.finfo(np.float32).max)
FLOATS = st.floats(-HUGE, HUGE, width=32)


def plain(**options):
    return made_up(**{"grid": GRID, "hunters": 2, "ticks": 30, "scent": False} | options)


@pytest.fixture(scope="module")
def replay():
    lines = [[(1, 1), (5, 2), (np.nan, np.nan), (7, 7)], [(2, 8), (-40, 3)]]
    runs = [(2, 0, lines, RAMP), (4, 1, [[(9, 1), (11, 1)]], None), (10, 0, [], None), (20, 0, [], -RAMP)]
    return drawn_on(plain(), runs)


def test_a_drawing_stays_until_its_squad_runs_again(replay):
    drawn_at = [getattr(replay.drawing("swarm", tick), "tick", None) for tick in range(31)]
    assert drawn_at == [None] * 2 + [2] * 8 + [None] * 10 + [20] * 11
    first = replay.drawing("swarm", 9)
    assert [line.tolist() for line in first.lines] == [[[1, 1], [5, 2]], [[7, 7]], [[2, 8], [-40, 3]]]
    np.testing.assert_array_equal(first.field, RAMP)
    assert replay.drawing("swarm", -1).lines == ()
    assert replay.drawing("prey", -1).field is None


def test_a_wrong_squad_or_tick_is_explained(replay):
    with pytest.raises(ValueError, match='did you mean "swarm"'):
        replay.drawing("swarn", 0)
    with pytest.raises(ValueError, match="tick must be"):
        replay.drawing("swarm", 31)


def test_drawings_come_back_whole(replay, tmp_path):
    replay.save(tmp_path / "a.npz")
    assert_same(sw.Replay.load(tmp_path / "a.npz"), replay)


def test_runs_that_draw_nothing_leave_no_drawing():
    replay = drawn_on(plain(), [(0, 0, [], RAMP), (0, 0, [], None), (5, 0, [], RAMP * np.nan)])
    assert len(recording_of(replay).drawings) == len(recording_of(replay).field_cells) == 0


@pytest.mark.parametrize(
    ("name", "column", "index", "value", "message"),
    [
        ("drawings", "tick", 0, -1, "drawing's tick must be"),
        ("drawings", "until", 0, 31, "last tick must be"),
        ("drawings", "until", 0, 20, "one on show at a time"),
        ("drawings", "until", 0, 1, "in order of tick"),
        ("drawings", "squad", 0, 3, "drawing's squad must be"),
        ("drawings", "points", 0, 1, "points do not add up"),
        ("drawings", "cells", 1, -1, "cells do not add up"),
        ("line_points", ..., (0, 0), np.inf, "must be finite"),
        ("line_points", ..., (0, 1), np.nan, "must be finite"),
        ("field_cells", "x", 0, 12, "field's x must be"),
        ("field_cells", "y", 0, -1, "field's y must be"),
        ("field_cells", "value", 3, np.nan, "field's value must be"),
    ],
)
def test_drawings_that_no_match_records_are_refused(replay, tmp_path, name, column, index, value, message):
    replay.save(tmp_path / "a.npz")
    stored = contents(tmp_path / "a.npz")
    stored[name][column][index] = value
    with pytest.raises(ValueError, match=message):
        sw.Replay.load(rewritten(tmp_path / "a.npz", stored))


def test_the_arrays_come_together(replay, tmp_path):
    replay.save(tmp_path / "a.npz")
    stored = contents(tmp_path / "a.npz")
    del stored["line_points"]
    with pytest.raises(ValueError, match='no array "line_points"'):
        sw.Replay.load(rewritten(tmp_path / "a.npz", stored))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ([(1, 1), (3, 1), (3, 4)], [[(1, 1), (3, 1)], [(3, 1), (3, 4)]]),
        ([(2, 2)], [[(2, 2), (2, 2)]]),
        ([(-5, 3), (20, 3)], [[(0, 3), (12, 3)]]),
        ([(0, 0), (0, 9)], [[(0, 0), (0, 9)]]),
        ([(2e30, 1e30), (2, 1)], [[(12, 6), (2, 1)]]),
        ([(-1, 2), (-1, 5), (-3, -3), (20, -1)], []),
    ],
)
def test_lines_are_cut_to_the_map(line, expected):
    found = segments(np.array(line, np.float32), 12, 9)
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 2, 2)), atol=1e-4)


@given(arrays(np.float32, (9, 12), elements=FLOATS), arrays(np.float32, (4, 2), elements=FLOATS))
def test_any_finite_field_reaches_the_page_within_half_a_step(field, line):
    tables = viewer_drawings.tables(recording_of(drawn_on(plain(ticks=3), [(0, 0, [line], field)])), 128)
    low, high, step = (float(tables["drawings"][name][0]) for name in ("low", "high", "step"))
    shown = np.clip((np.floor(low / step + 0.5) + tables["fieldCells"]["level"]) * step, low, high)
    np.testing.assert_allclose(shown, field.ravel(), atol=0.51 * step, rtol=1e-6)
    assert step <= max((high - low) / 99, 1e-36)
    assert tables["lineEnds"]["x"].max(initial=0) <= 12 * 128


def test_a_page_stores_a_repeated_drawing_once():
    replay = drawn_on(plain(), [(tick, 0, [], RAMP) for tick in range(30)])
    tables = viewer_drawings.tables(recording_of(replay), 128)
    assert len(tables["fieldCells"]["cell"]) == 72
    assert tables["drawings"]["drawn"].tolist() == list(range(30))


def test_a_page_without_room_keeps_evenly_spaced_drawings(monkeypatch):
    monkeypatch.setattr(viewer_drawings, "_MAX_SIZE", 8 * 72)
    replay = drawn_on(plain(ticks=32), [(tick, 0, [], RAMP + tick) for tick in range(32)])
    tables = viewer_drawings.tables(recording_of(replay), 128)
    assert len(tables["fieldCells"]["cell"]) == 8 * 72
    assert tables["drawings"]["drawn"].tolist() == [tick // 4 * 4 for tick in range(32)]


def test_a_snapshot_shades_the_drawn_cells_and_gives_their_scale(replay):
    ax = sw.plot.snapshot(replay, tick=20, layers=["drawings"], ax=Figure().subplots())
    corners = ax.images[0].get_array().data[3::80, 3::80].astype(int)
    assert np.median(corners[:, 8:], axis=(0, 1)).tolist() == list(rgb(FLOOR))
    darkness = np.median(sum(rgb(FLOOR)) - corners[:, :8].sum(axis=2), axis=1)
    assert darkness.min() > 20
    assert (np.diff(darkness) < 0).all()
    assert ax.figure.axes[1].get_ylim() == (-83, 20)
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize("field", [RAMP * 0, np.where(RAMP > 0, HUGE, -HUGE), RAMP * 1e-44])
def test_a_gif_and_a_snapshot_show_a_flat_huge_or_tiny_field(tmp_path, field):
    replay = drawn_on(plain(ticks=3), [(0, 0, [], field)])
    bare, shown = (
        frames_of(one, tmp_path / "a.gif", width=200, stop=0)[0][0] for one in (plain(ticks=3), replay)
    )
    assert (bare[30:130, 10:100] != shown[30:130, 10:100]).any(axis=2).mean() > 0.8
    sw.plot.snapshot(replay, ax=Figure().subplots()).figure.draw_without_rendering()


def point_at(frame, x, y):
    camera = "viewer.panes[0].camera"
    frame.hover(".stage > canvas", position=settled(frame, f"{{x: {camera}.x({x}), y: {camera}.y({y})}}"))


@pytest.mark.slow
def test_the_viewer_gives_the_scale_and_the_value_under_the_pointer_and_the_agent(watch, replay):
    frame = watch(replay)
    point_at(frame, 3.5, 1.5)
    assert not frame.is_visible(".probe")
    assert not frame.is_visible(".field-key")
    press(frame, "ArrowRight", "ArrowRight", "ArrowRight")
    settled(frame)
    assert frame.inner_text(".probe") == "Cell 3, 1\nswarm drew −5 at tick 2"
    assert frame.locator(".field-key output").all_inner_texts() == ["−20", "83"]
    point_at(frame, 8.5, 1.5)
    assert not frame.is_visible(".probe")

    agent = int(np.argmin(replay.positions[3, :, 0]))
    press(frame, *"n" * (agent + 1))
    settled(frame)
    x, y = replay.positions[3, agent].astype(int)
    assert f"{RAMP[y, x]:g} at tick 2".replace("-", "−") in frame.inner_text(".inspector")
    press(frame, "7")
    settled(frame)
    assert "drew" not in frame.inner_text("#viewer")


@pytest.mark.slow
def test_the_viewer_shows_a_drawing_only_while_it_lasts(watch):
    drawn = drawn_on(plain(name=MARKUP), [(2, 0, [], RAMP), (10, 0, [], None)])
    frame = watch(drawn)
    assert frame.locator("b").count() == 2  # the squads in the legend
    for tick, on_show in ((9, True), (10, False), (2, True), (1, False)):
        frame.evaluate(f"viewer.clock.seek({tick})")
        before = picture(frame)
        press(frame, "7")
        assert (picture(frame) != before) == on_show, tick
        press(frame, "7")
