import dataclasses

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.replay import replay_from_recording
from swarmai._simulation.replay.display.theme import LAYERS

from .made_up import DOOMED_GOBLINS, STORED, made_up, with_a_beacon, with_a_line, with_a_new_event

MARKUP = '</script><b>"x" &amp; <!--'


@pytest.fixture(scope="module")
def replay():
    return made_up(ticks=90)


def settled(frame, expression="null"):
    """The value of an expression once the paused viewer has nothing left to draw."""
    return frame.evaluate(
        "async () => { do await new Promise(requestAnimationFrame); while (viewer.request);"
        f" return {expression}; }}"
    )


def tick(frame):
    settled(frame)
    return int(frame.get_attribute("#timeline", "aria-valuenow"))


def picture(frame, pane=0):
    return settled(frame, f"viewer.panes[{pane}].canvas.toDataURL()")


def press(frame, *keys):
    for key in keys:
        frame.page.keyboard.press(key)


def place_of(frame, replay, at, agent):
    """Where an agent should be on the canvas when the whole map is in view."""
    box = frame.locator(".stage > canvas").last.bounding_box()
    size, cells = np.array([box["width"], box["height"]]), np.array([replay.grid.width, replay.grid.height])
    x, y = size / 2 + (replay.positions[at, agent] - cells / 2) * (size / cells).min()
    return {"x": x, "y": y}


@pytest.mark.slow
def test_it_plays_pauses_steps_and_scrubs(watch, replay):
    frame = watch(replay)
    first = picture(frame)
    frame.select_option("#speed", "16")
    frame.click("#play")
    frame.wait_for_selector('#timeline[aria-valuenow="90"]')
    assert picture(frame) != first
    assert frame.get_attribute("#play", "aria-label") == "Play"

    frame.select_option("#speed", "0.1")
    frame.click("#play")
    frame.wait_for_selector('#play[aria-label="Pause"]')
    press(frame, "Space")
    assert tick(frame) < 90

    box = frame.locator("#timeline").bounding_box()
    mouse, middle = frame.page.mouse, box["y"] + 20
    mouse.move(box["x"] + 20, middle)
    mouse.down()
    mouse.move(box["x"] + box["width"] / 2, middle)
    mouse.up()
    assert tick(frame) == 45
    frame.click("#forward")
    assert tick(frame) == 46
    frame.click("#back")
    frame.click("#restart")
    assert picture(frame) == first


def test_it_starts_by_itself_with_the_layers_and_speed_asked_for(watch, replay):
    frame = watch(replay, save={"layers": ["states"], "speed": 30}, reduced_motion="no-preference")
    frame.wait_for_selector('#timeline[aria-valuenow="90"]')
    assert frame.locator('[aria-pressed="true"]').all_inner_texts() == ["States"]
    assert frame.input_value("#speed") == "30"


@pytest.mark.slow
def test_each_layer_changes_the_picture_and_changes_it_back(watch, replay):
    frame = watch(with_a_line(replay))
    press(frame, "Shift+ArrowRight")
    before = picture(frame)
    for number, layer in enumerate(LAYERS[: LAYERS.index("zones")], 1):
        frame.click(f'[data-layer="{layer}"]')
        assert picture(frame) != before, layer
        press(frame, str(number))
        assert picture(frame) == before, layer


@pytest.mark.slow
def test_the_layer_of_aims_shows_once_there_are_targets(watch):
    replay = sw.play(sw.Scenario.load("battle").replace({"time_limit": 12}), record=True).replay
    frame = watch(replay)
    for key, differs in ("Home", False), ("End", True):
        press(frame, key)
        before = picture(frame)
        frame.click('[data-layer="aims"]')
        assert (picture(frame) != before) == differs


@pytest.mark.slow
def test_keys_move_through_time_and_events(watch, replay):
    frame = watch(replay)
    keys = {"End": 90, "ArrowLeft": 89, "[": 60, "Shift+ArrowLeft": 30, "]": 60, "ArrowRight": 61, "Home": 0}
    for key, expected in keys.items():
        press(frame, key)
        assert tick(frame) == expected, key
    press(frame, ">", ">", "<", "?")
    assert frame.input_value("#speed") == "2"
    assert frame.is_visible("#guide")


@pytest.mark.slow
def test_the_timeline_describes_the_event_under_the_pointer(watch, replay):
    frame = watch(replay)
    frame.hover("#timeline", position={"x": settled(frame, "viewer.timeline.x(60)"), "y": 10})
    assert "prey #6 kills swarm #1" in frame.inner_text("#tip")


@pytest.mark.slow
def test_a_click_inspects_an_agent_and_zoom_keeps_it_under_the_pointer(watch, replay):
    frame = watch(replay)
    press(frame, "Shift+ArrowRight")
    whole = picture(frame)
    place = place_of(frame, replay, 30, 1)
    frame.hover(".stage > canvas", position=place)
    frame.page.mouse.wheel(0, -150)
    frame.wait_for_selector("canvas.zoomed")
    frame.click(".stage > canvas", position=place)
    settled(frame)
    assert frame.inner_text(".inspector h2") == "swarm #1"
    assert "50 of 100" in frame.inner_text(".inspector")
    press(frame, "End")
    settled(frame)
    assert "died at 2.0 s" in frame.inner_text(".inspector")
    press(frame, "Escape", "0", "[", "[")
    assert picture(frame) == whole


@pytest.mark.slow
def test_dragging_pans_and_following_keeps_an_agent_in_view(watch, replay):
    frame = watch(replay)
    press(frame, "+", "+", "+", "+")
    left = settled(frame, "viewer.panes[0].camera.left")
    mouse = frame.page.mouse
    mouse.move(600, 300)
    mouse.down()
    mouse.move(640, 300)
    mouse.up()
    assert settled(frame, "viewer.panes[0].camera.left") == pytest.approx(left + 40)
    press(frame, "n", "f", "End")
    focus = settled(frame, "viewer.panes[0].camera.focus")
    cells = np.array([replay.grid.width, replay.grid.height])
    half = cells / focus["zoom"] / 2
    expected = np.clip(replay.positions[90, 0], half, cells - half)
    np.testing.assert_allclose([focus["x"], focus["y"]], expected, atol=0.3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes", "squad"),
    [("pacman", {"ghosts.count": 30}, "ghosts"), ("warband", DOOMED_GOBLINS, "goblins")],
)
def test_the_viewers_scent_is_the_replays_whichever_way_it_is_reached(watch, name, changes, squad):
    replay = sw.play(sw.Scenario.load(name).replace(changes | {"time_limit": 10}), record=True).replay
    frame = watch(replay)
    for at in (replay.ticks, 37):
        frame.evaluate(f"viewer.clock.seek({at})")
        values = settled(frame, "[...viewer.panes[0].scentPicture.scent.values]")
        values = np.reshape(values, (replay.grid.height + 2, -1))[1:-1, 1:-1]
        expected = np.exp(replay.field(squad, at).log_values)
        np.testing.assert_allclose(values, expected, rtol=1e-3, atol=1e-290)


@pytest.mark.slow
def test_the_viewer_takes_sources_and_kinds_of_event_from_the_replay(watch, replay):
    replay = with_a_new_event(with_a_beacon(replay)[0], "wave")
    frame = watch(replay)
    frame.evaluate("viewer.clock.seek(20)")
    values = settled(frame, "[...viewer.panes[0].scentPicture.scent.values]")
    values = np.reshape(values, (replay.grid.height + 2, -1))[1:-1, 1:-1]
    np.testing.assert_allclose(values, np.exp(replay.field("swarm", 20).log_values), rtol=1e-3, atol=1e-290)
    assert frame.evaluate(f"viewer.matches[0].describe({len(replay.events) - 2})") == "swarm #0: wave"


@pytest.mark.slow
def test_two_replays_share_a_clock_and_the_shorter_one_waits(watch, replay):
    frame = watch(made_up(ticks=30, scent=False).beside(replay, titles=["short", "long"]))
    assert frame.locator("h1").all_inner_texts() == ["short", "long"]
    press(frame, "Shift+ArrowRight")
    short, long = picture(frame, 0), picture(frame, 1)
    press(frame, "End")
    assert tick(frame) == 90
    assert picture(frame, 0) == short
    assert picture(frame, 1) != long


@pytest.mark.slow
def test_squads_with_one_strategy_differ_in_colour_and_shape_and_have_their_own_scent(watch, replay):
    swarm, prey = replay._recording.squads
    squads = (swarm, dataclasses.replace(prey, strategy="diffusion", scent=swarm.scent))
    frame = watch(replay_from_recording(dataclasses.replace(replay._recording, squads=squads)))
    first, second = frame.evaluate("viewer.matches[0].squads")
    assert first["color"] != second["color"]
    assert first["marker"] != second["marker"]
    press(frame, "End")
    before = picture(frame)
    frame.select_option(".scale select", index=1)
    assert picture(frame) != before


@pytest.mark.slow
@pytest.mark.parametrize("inline", [False, True])
def test_names_stay_text(watch, inline):
    replay = made_up(name=MARKUP)
    frame = watch(replay._repr_html_() if inline else replay)
    frame.hover("#timeline", position={"x": settled(frame, "viewer.timeline.x(60)"), "y": 10})
    frame.press("#timeline", "n")
    settled(frame)
    for selector in ("title", "h1", ".legend b", ".inspector h2", "#tip"):
        assert MARKUP in frame.locator(selector).first.text_content()
    assert frame.locator("b").count() == 2  # the two in the legend
    assert not inline or frame.page.locator("b").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1000])
def test_inline_it_fits_its_frame_with_every_control_in_reach(watch, replay, width):
    frame = watch(sw.Replay.load(STORED).beside(replay)._repr_html_(), size=(width, 700), has_touch=True)
    frame.tap('[data-layer="states"]')
    frame.locator(".stage > canvas").last.tap(position=place_of(frame, replay, 0, 6))
    frame.wait_for_selector(".inspector h2:text('prey #6')")
    for _ in range(3):  # the frame follows the page one animation frame later
        settled(frame)
    page = frame.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
    assert page == pytest.approx(frame.evaluate("[innerWidth, innerHeight]"), abs=1)


@pytest.mark.slow
def test_a_note_stands_in_for_the_player_only_where_a_notebook_is_not_trusted(watch, replay):
    page = watch(replay._repr_html_()).page
    assert not page.inner_text("body").strip()
    page.evaluate("document.querySelectorAll('iframe, style').forEach(element => element.remove())")
    assert "run the cell" in page.inner_text("body")


@pytest.mark.slow
def test_a_long_seed_gives_way_to_the_title(watch):
    replay = made_up(seed=2**64 - 1)
    frame = watch(replay.beside(replay, titles=["The ghosts absorb it"] * 2), size=(760, 700))
    assert frame.locator("h1").first.evaluate("title => title.scrollWidth <= title.clientWidth")


@pytest.mark.slow
def test_a_crowd_on_a_large_map_plays(watch):
    frame = watch(made_up(grid=sw.Grid(np.ones((512, 512), bool)), hunters=1000, ticks=30))
    frame.click("#play")
    frame.wait_for_selector('#timeline[aria-valuenow="30"]')
    assert settled(frame, "viewer.panes[0].painter.visible.length") == 1000


@pytest.mark.slow
def test_the_stored_replay_of_version_1_plays_to_its_end(watch):
    replay = sw.Replay.load(STORED)
    frame = watch(replay, save={"layers": LAYERS, "speed": 20})
    frame.click("#play")
    frame.wait_for_selector(f'#timeline[aria-valuenow="{replay.ticks}"]')
    assert frame.inner_text(".outcome") == "heroes won at 24.3 s · seed 7"
    assert frame.locator(".pane .legend li").first.inner_text().split() == ["goblins", "leader", "0/3"]


@pytest.mark.slow
def test_two_fingers_zoom(watch, replay):
    frame = watch(replay, size=(390, 800), has_touch=True)
    session = frame.page.context.new_cdp_session(frame.page)
    for kind, reach in (("touchStart", 20), ("touchMove", 40), ("touchMove", 60)):
        fingers = [{"x": 195 + side * reach, "y": 200, "id": side + 1} for side in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        settled(frame)
    assert settled(frame, "viewer.panes[0].camera.focus.zoom") == pytest.approx(3, abs=0.2)
