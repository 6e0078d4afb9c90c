"""Scenarios and replays that release 1.0.0 stored open whole."""

import pytest

import swarmai as sw
from tests.release.stored import (
    FOLDER,
    make,
    pinned,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("name", pinned("scenarios"))
def test_a_scenario_plays_and_can_be_saved_again(name, tmp_path):
    path = FOLDER / "scenarios" / f"{name}.toml"
    scenario = sw.Scenario.load(path)
    assert sw.play(scenario).metrics["ticks"] > 0
    scenario.save(tmp_path / "again.toml")
    assert sw.Scenario.load(tmp_path / "again.toml") == scenario


def test_a_users_names_keep_their_meaning():
    scenario = sw.Scenario.load(FOLDER / "scenarios/own-names.toml")
    changed = scenario.replace({"zones.count": 2, "fog.count": 3, "units.prey.speed": 1.5})
    assert changed.squads == ("zones", "fog")
    assert [changed[key] for key in ("zones.count", "fog.count", "fog.speed", "fog.health")] == [
        2,
        3,
        1.5,
        35,
    ]


@pytest.mark.parametrize("name", ["diffusion", "warband"])
@pytest.mark.parametrize("source", ["stored", "saved again"])
def test_a_replay_has_all_that_it_had(name, source, tmp_path):
    replay = sw.Replay.load(FOLDER / "replays" / f"{name}.npz")
    if source == "saved again":
        replay.save(tmp_path / "again.npz")
        replay = sw.Replay.load(tmp_path / "again.npz")

    facts = pinned("replays")[name]
    metrics = {key: value for key, value in facts.pop("metrics").items() if not key.endswith("_seconds")}
    assert make.replay_facts(replay) == facts
    assert repr({key: replay.metrics[key] for key in metrics}) == repr(metrics)
    for part in ("events", "agents"):
        lines = (FOLDER / "replays" / f"{name}-{part}.csv").read_text(encoding="utf-8").splitlines()
        assert getattr(replay, part)[lines[0].split(",")].to_csv(index=False).splitlines() == lines
    if name == "diffusion":
        scent = pinned("replays")["scent"]
        assert {tick: make.digest(replay.field("swarm", int(tick)).values) for tick in scent} == scent
