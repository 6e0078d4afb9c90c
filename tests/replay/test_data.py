import copy
import dataclasses
import pickle

import numpy as np
import pytest

import swarmai as sw
from swarmai._simulation.replay.data.recording import SHOT

from .made_up import made_up


@pytest.fixture(scope="module")
def replay():
    return made_up(hunters=3, ticks=30)


def test_agents_are_listed_by_id(replay):
    assert replay.agents.to_dict("list") == {
        "id": [0, 1, 2, 3],
        "squad": ["swarm"] * 3 + ["prey"],
        "team": ["swarm"] * 3 + ["prey"],
        "unit": ["swarmer"] * 3 + ["gunner"],
        "strategy": ["diffusion"] * 3 + ["evade"],
    }


def test_events_name_their_kinds_and_details(replay):
    events = replay.events.set_index("kind")
    assert events.loc["hit", ["tick", "agent", "other", "damage"]].tolist() == [10, 3, 1, 50]
    assert events["detail"].dropna().to_dict() == {"message": "volley", "state": "attack", "end": "timeout"}
    assert events["damage"].count() == 1


def test_states_and_leaders_are_told_apart_and_end_with_death(replay):
    assert [sw.Replay.STATES[state] for state in replay.states[10]] == ["move", "move", "move", "attack"]
    assert replay.states[19:21, 1].tolist() == [1, -1]
    assert replay.leaders[10].tolist() == [True, False, False, False]


@pytest.mark.parametrize("name", ["positions", "health", "states", "leaders"])
def test_arrays_are_read_only(replay, name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(replay, name)[0] = 0


def test_changing_a_table_leaves_the_replay_alone(replay):
    events = replay.events
    events.loc[:, "tick"] = 7
    replay.metrics.clear()
    assert replay.events["tick"].iloc[0] == 0
    assert replay.metrics["ticks"] == 30


def test_it_copies_and_pickles(replay):
    for twin in (copy.deepcopy(replay), pickle.loads(pickle.dumps(replay))):
        np.testing.assert_array_equal(twin.positions, replay.positions)


def test_the_field_follows_the_recorded_agents(replay):
    scent = np.zeros(replay.grid.passable.shape)
    for frame in replay.positions[:25]:
        weight = replay.grid.passable * 0.95
        for x, y in frame[:3][~np.isnan(frame[:3, 0])].astype(int):
            weight[y, x] = 0.95 * 0.01
        source = int(frame[3, 1]), int(frame[3, 0])
        scent[source] = 1000
        for _ in range(4):
            u = np.pad(scent, 1)
            scent = weight * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
            scent[source] = 1000
    np.testing.assert_allclose(np.exp(replay.field("swarm", 25).log_values), scent, rtol=1e-4)


def test_shots_of_one_shooter_are_followed_separately(replay):
    x, y = replay.positions[0, 3]
    rows = [(1, 3, x + 3, y), (2, 3, x + 3.5, y), (2, 3, x, y + 0.5), (3, 3, x, y + 0.75), (3, 3, x + 4, y)]
    still = np.broadcast_to(replay.positions[0], replay.positions.shape)
    recording = dataclasses.replace(replay._recording, positions=still, shots=np.array(rows, SHOT))
    assert recording.shot_velocities().tolist() == [[0, 0], [0.5, 0], [0, 0], [0, 0.25], [0.5, 0]]


def test_the_field_starts_empty_and_counts_from_the_end(replay):
    assert not replay.field("swarm", 0).values.any()
    np.testing.assert_array_equal(replay.field("swarm", -1).values, replay.field("swarm", 30).values)


@pytest.mark.parametrize(
    ("squad", "tick", "message"),
    [
        ("swram", 0, 'did you mean "swarm"'),
        ("prey", 0, 'no scent field, since its strategy is "evade"; these have one: "swarm"'),
        ("swarm", 31, "tick must be at most 30"),
        ("swarm", 1.5, "whole number"),
    ],
)
def test_a_field_that_does_not_exist_is_explained(replay, squad, tick, message):
    with pytest.raises(ValueError, match=message):
        replay.field(squad, tick)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {}, r"must end in \.html, \.gif or \.npz"),
        ("a.npz", {"layers": []}, r"layers is an option for \.html and \.gif"),
        ("a.html", {"width": 500}, r"width is an option for \.gif"),
        ("a.html", {"layers": ["sent"]}, 'did you mean "scent"'),
        ("a.gif", {"speed": 0}, "speed must be at least"),
        ("a.gif", {"start": 20, "stop": 10}, "must not come after stop"),
        ("a.gif", {"stop": 31}, "stop must be at most 30"),
        ("a.gif", {"speed": 0.01, "width": 4096}, "raise speed, lower width"),
    ],
)
def test_a_bad_request_to_save_is_explained_and_writes_nothing(replay, tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        replay.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_side_by_side_takes_a_replay_and_two_titles(replay, tmp_path):
    with pytest.raises(TypeError, match="must be a Replay"):
        replay.beside("hunt")
    for titles in ("ab", ["one"], [1, 2], 3):
        with pytest.raises(ValueError, match="two strings"):
            replay.beside(replay, titles=titles)
    with pytest.raises(ValueError, match=r"must end in \.html or \.gif"):
        replay.beside(replay).save(tmp_path / "a.npz")


def test_a_replay_too_large_for_a_notebook_says_what_to_do(replay, monkeypatch):
    monkeypatch.setattr("swarmai._simulation.replay.display.export._MAX_NOTEBOOK_SIZE", 100)
    assert "124 agents × frames" in replay._repr_html_()
    assert "<iframe" not in replay._repr_html_()


def test_the_longest_match_of_twenty_agents_is_under_a_megabyte(tmp_path):
    replay = made_up(hunters=20, ticks=180 * 30)
    for name in ("a.html", "a.npz"):
        replay.save(tmp_path / name)
        assert (tmp_path / name).stat().st_size < 1_000_000
