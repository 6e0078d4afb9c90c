import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage

import swarmai as sw
from swarmai._base.colors import FLOOR, rgb, strategy_color
from swarmai._simulation.replay.display.theme import LAYERS
from tests.match.stage import DUMMY, field, stage

from .made_up import made_up, with_a_line


@pytest.fixture(scope="module")
def replay():
    return with_a_line(made_up(grid=sw.Grid(np.ones((9, 12), bool)), hunters=3, ticks=30))


def frames_of(showable, path, **options):
    """Each frame's pixels, and the milliseconds of all."""
    showable.save(path, **options)
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        frames = [(np.array(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(gif)]
    return [pixels for pixels, _ in frames], sum(duration for _, duration in frames)


def test_a_sliver_of_health_is_drawn(tmp_path):
    replay = made_up(hunters=2, ticks=9)
    health = replay._recording.health
    health[health > 0] = 1e-30
    plain, bars = (frames_of(replay, tmp_path / "a.gif", layers=layers)[0][0] for layers in ([], ["health"]))
    patches = ndimage.binary_dilation((plain != bars).any(axis=2), iterations=2)
    assert ndimage.label(patches)[1] == len(replay.agents)


def test_an_agent_is_drawn_where_it_is_in_every_frame(replay, tmp_path):
    frames, _ = frames_of(replay, tmp_path / "a.gif", width=400, layers=[], speed=30 / 7, stop=27)
    found = []
    for pixels in frames:
        rows, columns = np.nonzero((pixels[25:-25] == rgb(strategy_color("evade"))).all(axis=2))
        found.append((columns.mean(), rows.mean()))
    expected = replay.positions[0:28:9, 3] * 32
    np.testing.assert_allclose(np.diff(found, axis=0), np.diff(expected, axis=0), atol=1)


@pytest.mark.parametrize(("options", "seconds"), [({}, 1), ({"speed": 2}, 0.5), ({"start": -7}, 0.2)])
def test_it_lasts_as_long_as_asked_and_then_rests(replay, tmp_path, options, seconds):
    _, milliseconds = frames_of(replay, tmp_path / "a.gif", width=200, **options)
    assert milliseconds - 2000 == pytest.approx(1000 * seconds, abs=70)


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer not in ("zones", "aims")])
def test_each_layer_is_drawn_where_its_subject_is(replay, tmp_path, layer):
    (bare,), _ = frames_of(replay, tmp_path / "a.gif", layers=[], start=10, stop=10)
    (shown,), _ = frames_of(replay, tmp_path / "a.gif", layers=layer, start=10, stop=10)
    rows, columns = np.nonzero(ndimage.binary_opening((bare == rgb(FLOOR)).all(axis=2), np.ones((5, 5))))
    scale = (np.ptp(columns) + 1) / replay.grid.width
    changed = (np.argwhere((bare != shown).any(axis=2))[:, ::-1] - (columns.min(), rows.min())) / scale
    places = replay.positions
    subjects = {
        "scent": places[10, 3:],
        "routes": np.linspace(places[10, 0], places[0, 3]),
        "trails": places[:11].reshape(-1, 2),
        "states": places[10, [0, 3]],
        "shots": places[10, 1:2],
        "health": places[10, 1:2],
        "drawings": np.linspace(places[0, 0], places[0, 3]),
    }[layer]
    gaps = np.linalg.norm(changed[:, None] - subjects, axis=2)
    assert gaps.min() < 1
    assert layer == "scent" or gaps.min(axis=1).max() < 2.5


def test_side_by_side_holds_the_shorter_match_at_its_end(replay, tmp_path):
    pair = made_up(ticks=6, scent=False, name="a very long name\n" * 40).beside(replay)
    frames, _ = frames_of(pair, tmp_path / "a.gif", width=600, speed=5)
    assert 500 < frames[0].shape[1] <= 600
    assert (frames[1][:, :250] == frames[-1][:, :250]).all()
    assert (frames[1][:, 350:] != frames[-1][:, 350:]).any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (600, 2), (512, 512)])
def test_any_map_fits_the_width(tmp_path, shape):
    replay = made_up(grid=sw.Grid(np.ones(shape, bool)), ticks=3)
    frames, _ = frames_of(replay, tmp_path / "a.gif", width=300)
    assert frames[0].shape[1] <= 300


def test_an_aim_is_a_line_to_the_target_and_to_no_other_enemy(tmp_path):
    def aim(view):
        view.attack(2)
        return np.zeros((1, 2))

    gunner = {"unit": "gunner", "strategy": "aim", "spawn": [[1, 4]]}
    targets = DUMMY | {"count": 2, "spawn": [[1, 1], [8, 4]]}
    scenario = stage(field(10, 6), 0.2, gunner=gunner, targets=targets)
    replay = sw.play(scenario, strategies={"aim": aim}, record=True).replay
    (bare,), (shown,) = (
        frames_of(replay, tmp_path / "a.gif", layers=layers, start=3, stop=3)[0] for layers in ([], "aims")
    )
    rows, columns = np.nonzero((bare != shown).any(axis=2))
    assert np.ptp(columns) > bare.shape[1] / 2 > 20 * np.ptp(rows)
