import json

import numpy as np
import pytest

import swarmai as sw
from swarmai._experiments.sweep import batch, corrections
from tests.release import golden
from tests.sweep.helpers import assert_same, brief, contents, sweep


def floor(cost, width=40):
    return sw.Grid(np.ones((2, width), bool), cost=np.full((2, width), cost))


AFFECTED = [
    ("fractional-damage", {"character.health": 1, "swarm.melee.damage": 0.2}),
    ("fractional-damage", {"swarm.health": 7, "character.shot.damage": 0.7}),
    ("fast-hunters", {"swarm.speed": 45}),
    ("fast-hunters", {"map": floor(0.05)}),
    ("fast-hunters", {"swarm.speed": 25, "swarm.smoothing": 5}),
    ("fast-hunters", {"swarm.speed": 25, "swarm.radius": 0.05}),
    ("short-engage", {"swarm.engage": 0.5}),
    ("slow-agents", {"map": floor(1000, 4000)}),
]
UNAFFECTED = [
    {"swarm.melee.damage": 2.5},
    {"swarm.melee.damage": 3.3},
    {"character.health": 1e9},
    {"swarm.speed": 30, "character.speed": 240},
    {"swarm.speed": 0},
    {"swarm.speed": 45, "swarm.count": 0},
    {"swarm.engage": 1},
    {"map": floor(1000)},
]


@pytest.mark.parametrize(("name", "settings"), [*AFFECTED, *((None, one) for one in UNAFFECTED)])
def test_the_register_knows_which_settings_were_wrong(name, settings):
    assert corrections.corrections_of(brief(**settings)) == {name} - {None}


def test_the_changelog_lists_each_correction():
    text = (golden.FILE.parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [name for name in corrections.CORRECTIONS if f"`{name}`" not in text] == []


def edit_manifest(folder, **changes):
    document = json.loads((folder / "manifest.json").read_text()) | changes
    (folder / "manifest.json").write_text(
        json.dumps({key: one for key, one in document.items() if one is not None})
    )


def first_release_sweep(folder, factors, scenario=None):
    """Its matches come out differently from today's, and its manifest lists no corrections."""
    run_batch = batch.run_batch

    def wrongly(one, seeds, functions):
        return run_batch(one, seeds + bool(corrections.corrections_of(one)), functions)

    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(batch, "run_batch", wrongly)
        results = sweep(factors, scenario=scenario, out=folder)
    edit_manifest(folder, format_version=1, corrections=None)
    return results


@pytest.mark.parametrize(("name", "settings"), AFFECTED)
def test_an_earlier_folder_opens_but_neither_resumes_nor_replays(name, settings, tmp_path):
    factors = {"arm": {"plain": {}, "odd": settings}}
    stored = first_release_sweep(tmp_path, factors)
    before = contents(tmp_path)
    for wanted in (factors, {"arm": {"plain": {}}}):
        with pytest.raises(ValueError, match=f'older than the correction "{name}" of swarmai 1.1.0'):
            sweep(wanted, out=tmp_path)
    assert contents(tmp_path) == before
    assert_same(loaded := sw.Results.load(tmp_path), stored)
    assert loaded.replay(0).ticks == 30
    with pytest.raises(ValueError, match=f'older than the correction "{name}"'):
        loaded.replay(3)


def test_an_earlier_folder_may_gain_such_settings_and_then_keeps_the_first_release_out(tmp_path):
    def version():
        return json.loads((tmp_path / "manifest.json").read_text())["format_version"]

    first_release_sweep(tmp_path, {"swarm.speed": [3]})
    sweep({"swarm.speed": [4]}, out=tmp_path)
    assert version() == 1
    sweep({"swarm.speed": [45]}, out=tmp_path)
    sweep({"swarm.speed": [3]}, out=tmp_path)
    assert version() == 2
    assert_same(
        sweep({"swarm.speed": [3, 45]}, repeats=4, out=tmp_path), sweep({"swarm.speed": [3, 45]}, repeats=4)
    )


def test_a_correction_of_a_later_release_matters_only_where_it_acted(tmp_path):
    sweep(out=tmp_path)
    edit_manifest(tmp_path, corrections={"later": False})
    sweep(out=tmp_path)
    edit_manifest(tmp_path, corrections={"later": True})
    with pytest.raises(ValueError, match='the correction "later", which needs a newer swarmai'):
        sweep(out=tmp_path)
