import pytest

import swarmai as sw

SHORT = sw.Scenario.load("duel").replace({"time_limit": 1})
GUARDED = SHORT.replace({"timeout_winner": "blue"})


def ending(scenario):
    metrics = sw.play(scenario).metrics
    return metrics["outcome"], metrics["winner"], metrics["reason"]


def test_the_named_team_wins_at_the_time_limit():
    assert ending(GUARDED) == ("win", "blue", "time")
    assert sw.Match(GUARDED).metrics["reason"] is None


def test_it_can_still_lose_before_then():
    assert ending(GUARDED.replace({"blue.count": 0})) == ("win", "red", "survival")


def test_a_team_that_is_out_does_not_win_on_time():
    assert ending(GUARDED.replace({"blue.count": 0, "squads.green": {}})) == ("timeout", None, "time")


def test_it_is_part_of_the_scenario(tmp_path):
    assert GUARDED.replace({"timeout_winner": None}) == SHORT != GUARDED
    GUARDED.save(tmp_path / "guarded.toml")
    assert sw.Scenario.load(tmp_path / "guarded.toml") == GUARDED


def test_the_winner_must_be_a_team():
    with pytest.raises(ValueError, match=r'timeout_winner: unknown team "bleu"; did you mean "blue"'):
        SHORT.replace({"timeout_winner": "bleu"})


def test_a_sweep_stores_the_reason_of_every_match(tmp_path):
    table = sw.sweep(SHORT, {"time_limit": [1, 180]}, repeats=2, out=tmp_path, progress=False).table
    assert table["reason"].tolist() == ["time", "time", "survival", "survival"]
    assert sw.Results.load(tmp_path).table.equals(table)
