"""Zones, late squads and a team's knowledge, in the viewer, GIFs and plots."""

import dataclasses
import functools

import numpy as np
import pytest
from matplotlib.figure import Figure

import swarmai as sw
from swarmai._base.colors import FLOOR, rgb
from swarmai._simulation.replay import picture_of, recording_of, replay_from_recording, zone_overlays
from swarmai._simulation.replay.display.theme import LAYERS
from swarmai._simulation.replay.display.visibility import Visibility

from .made_up import drawn_on
from .test_gif import frames_of
from .test_viewer import MARKUP, picture, press, settled

# The scout walks right, and passes a door through which it sees the lurker. It never sees the hermit.
MAP = sw.Grid.from_text(
    "\n".join(["." * 24, "." * 24, "#" * 7 + "." + "#" * 16, *["." * 16 + "#" + "." * 7] * 9])
)
SCOUT, LURKER, HERMIT, LATE = range(4)
CELL = 20  # pixels


@functools.cache
def patrol(fog=True):
    unarmed = {"unit": "swarmer", "count": 1, "melee.damage": 0, "strategy": "hold"}
    squads = {
        "scout": {"team": "blue", "spawn": [0, 1, 1, 1], "strategy": "right", "vision": 4},
        "lurker": {"team": "red", "spawn": [7, 4, 1, 1], "vision": 1},
        "hermit": {"team": "red", "spawn": [20, 9, 1, 1], "vision": 1},
        "late": {"team": "blue", "spawn": [2, 9, 1, 1], "enter": 2, "vision": 2},
        "never": {"team": "blue", "spawn": [4, 9, 1, 1], "enter": 5.9},
    }
    scenario = {
        "map": MAP,
        "fog": fog,
        "time_limit": 6,
        "squads": {name: unarmed | squad for name, squad in squads.items()},
        "zones": {
            "exit": {"area": [15, 0, 3, 2], "team": "blue", "arrivals": 1},
            "den": {"area": [19, 8, 3, 3], "hold": 10},
        },
    }
    right = {"right": lambda view: np.array([[1.0, 0.0]])}
    return sw.play(sw.Scenario(scenario), record=True, strategies=right).replay


def cell_pixels(replay, tick, x, y, *, layers=(), team=None):
    image = np.asarray(picture_of(replay, 24 * CELL, layers, team).image(tick))
    return image[int(y) * CELL : (int(y) + 1) * CELL, int(x) * CELL : (int(x) + 1) * CELL]


def is_flat(pixels):
    return (pixels == pixels[0, 0]).all()


def with_the_hermit_elsewhere(replay):
    """It also stands in another state, is hurt, and draws."""
    recording = recording_of(replay)
    arrays = {name: getattr(recording, name).copy() for name in ("positions", "health", "states")}
    arrays["positions"][:, HERMIT] = np.linspace((18, 4), (23, 6), replay.ticks + 1)
    arrays["health"][:, HERMIT] /= 2
    arrays["states"][:, HERMIT] = 2
    moved = replay_from_recording(dataclasses.replace(recording, **arrays))
    return drawn_on(moved, [(0, HERMIT, [[(0, 0), (9, 9)]], None)])


def test_a_zone_is_outlined_along_its_edges_and_metered_as_it_is_scored():
    replay = patrol()
    leave, den = zone_overlays(recording_of(replay))
    edges = [[[15, 0], [18, 0]], [[15, 2], [18, 2]], [[15, 0], [15, 2]], [[18, 0], [18, 2]]]
    assert leave.outline.tolist() == edges
    assert [leave.meters[0].text(frame) for frame in (0, -1)] == ["0/1 arrived", "1/1 arrived"]
    assert [(meter.team, meter.text(45)) for meter in den.meters] == [
        ("blue", "0.0/10 s"),
        ("red", "1.5/10 s"),
    ]
    shares = [den.meters[1].share(frame) for frame in range(replay.ticks + 1)]
    np.testing.assert_allclose(shares, replay.zones["den"].progress["red"])


def test_a_picture_tints_a_zone_only_on_its_layer():
    assert cell_pixels(patrol(), 0, 19, 10)[10, 10].tolist() == list(rgb(FLOOR))
    assert cell_pixels(patrol(), 0, 19, 10, layers=["zones"])[10, 10].tolist() != list(rgb(FLOOR))


def test_a_late_squad_is_drawn_from_its_entry():
    shown = [not is_flat(cell_pixels(patrol(), tick, 2, 9, layers=LAYERS)) for tick in (0, 59.5, 60, 61.5)]
    assert shown == [False, False, True, True]


def test_a_teams_visibility_agrees_with_its_knowledge():
    replay = patrol()
    visibility, states = Visibility(recording_of(replay), "blue"), []
    for tick in range(replay.ticks + 1):
        visibility.seek(tick)
        ages = replay.knowledge("blue", tick).ages
        assert visibility.living == np.flatnonzero(ages == 0).tolist()
        assert visibility.remembered == {
            one: tick - round(30 * ages[one]) for one in np.flatnonzero(ages > 0)
        }
        states.append(
            "seen" if LURKER in visibility.living else "lost" if visibility.remembered else "unknown"
        )
    assert list(dict.fromkeys(states)) == ["unknown", "seen", "lost"]


def test_a_teams_picture_has_fog_and_a_faint_enemy_where_it_was_last_seen():
    replay = patrol()
    assert cell_pixels(replay, 0, 2, 0, team="blue")[10, 10].tolist() == list(rgb(FLOOR))
    unknown, lost = (cell_pixels(replay, tick, 7, 4, team="blue") for tick in (0, replay.ticks))
    assert is_flat(unknown)
    assert unknown[10, 10].tolist() != list(rgb(FLOOR))
    assert not is_flat(lost)
    assert (lost[10, 10] != cell_pixels(replay, replay.ticks, 7, 4)[10, 10]).any()


def test_a_teams_gif_shows_nothing_of_an_enemy_that_it_never_saw(tmp_path):
    def frames(replay, team):
        return frames_of(replay, tmp_path / "a.gif", team=team, layers=LAYERS, width=240, speed=40)[0]

    first, second = patrol(), with_the_hermit_elsewhere(patrol())
    np.testing.assert_array_equal(frames(first, "blue"), frames(second, "blue"))
    assert not np.array_equal(frames(first, "red"), frames(second, "red"))


def test_without_fog_a_team_knows_everything():
    assert not is_flat(cell_pixels(patrol(fog=False), 0, 20, 9, team="blue"))


def test_an_unknown_team_is_refused_before_anything_is_written(tmp_path):
    for name in ("a.html", "a.gif"):
        with pytest.raises(ValueError, match='did you mean "blue"'):
            patrol().save(tmp_path / name, team="blu")
    with pytest.raises(ValueError, match=r"team is an option for \.html and \.gif"):
        patrol().save(tmp_path / "a.npz", team="blue")
    with pytest.raises(ValueError, match='did you mean "blue"'):
        sw.plot.snapshot(patrol(), team="blu")
    assert not list(tmp_path.iterdir())


def test_plots_mark_zones_and_start_tracks_at_entry():
    replay = patrol()
    ax = sw.plot.trajectories(replay, squads=["late", "never"], ax=Figure().subplots())
    assert ax.texts[0].get_text() == "exit\nblue 1/1 arrived"
    late, never = ax.collections[2].get_segments(), ax.collections[6].get_segments()
    np.testing.assert_array_equal(late, [replay.positions[60:, LATE]])
    assert never == []
    ax.figure.draw_without_rendering()
    ax = sw.plot.occupancy(replay, ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["exit", "den"]
    ax = sw.plot.snapshot(replay, tick=30, team="red", ax=Figure().subplots())
    assert ax.get_xlabel() == "1.0 s, tick 30, as known to red"


@pytest.mark.slow
def test_the_viewer_shows_zones_late_squads_and_why_the_match_ended(watch):
    replay = patrol()
    frame = watch(replay)
    assert "blue won by arriving" in frame.inner_text(".outcome")
    assert frame.locator(".pane .legend li").nth(LATE).inner_text().endswith("at 2 s")
    assert settled(frame, "viewer.panes[0].painter.visible.length") == 3
    before = picture(frame)
    frame.click('[data-layer="zones"]')
    assert picture(frame) != before
    press(frame, "]")
    assert settled(frame, "[viewer.clock.time, viewer.panes[0].painter.visible.length]") == [60, 4]
    assert frame.locator(".pane .legend li").nth(LATE).inner_text().endswith("1/1")
    assert frame.evaluate("meterText(viewer.matches[0].zones[1].meters[1], 45)") == "1.5/10 s"


@pytest.mark.slow
def test_the_viewers_visibility_is_the_pictures_whichever_way_it_is_reached(watch):
    city = sw.Scenario.load("duel").replace({"map": "city", "fog": True, "time_limit": 20})
    replay = sw.play(city, record=True).replay
    frame, visibility = watch(replay, save={"team": "red"}), Visibility(recording_of(replay), "red")
    seen = recording_of(replay).sightings["tick"]
    for tick in (*seen[:: len(seen) // 4 + 1].tolist(), replay.ticks, int(seen[0]) + 1, 0):
        frame.evaluate(f"viewer.clock.seek({tick})")
        visibility.seek(tick)
        theirs = "viewer.panes[0].visibility"
        assert dict(settled(frame, f"{theirs}.remembered()")) == visibility.remembered
        assert (
            sorted(settled(frame, "viewer.panes[0].painter.visible.map((one) => one.agent)"))
            == visibility.living
        )
        lit = np.reshape(settled(frame, f"[...{theirs}.shade]"), visibility.lit.shape) == 0
        np.testing.assert_array_equal(lit, visibility.lit)


@pytest.mark.slow
def test_the_viewer_shows_a_team_nothing_of_an_enemy_that_it_never_saw(watch):
    pair = patrol().beside(with_the_hermit_elsewhere(patrol()), titles=["", ""])
    frame = watch(pair, save={"layers": LAYERS})
    press(frame, "End")
    assert picture(frame, 0) != picture(frame, 1)
    press(frame, "v")
    assert picture(frame, 0) == picture(frame, 1)
    frame.evaluate(f"viewer.panes[1].inspector.select({HERMIT})")
    assert picture(frame, 0) == picture(frame, 1)
    assert frame.locator(".inspector dl").last.inner_text().split()[-3:] == ["Last", "seen", "never"]


@pytest.mark.slow
def test_a_teams_name_stays_text_in_the_menu(watch):
    recording = recording_of(patrol())
    squads = [dataclasses.replace(one, team=MARKUP) if one.team == "red" else one for one in recording.squads]
    frame = watch(replay_from_recording(dataclasses.replace(recording, squads=tuple(squads))))
    assert frame.locator(".known-to option").last.text_content() == f"Known to {MARKUP}"
    assert frame.locator("b").count() == len(squads)
