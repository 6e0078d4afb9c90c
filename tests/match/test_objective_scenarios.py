import pytest

import swarmai as sw
from swarmai._simulation.match import REASONS, run_batch

ENDINGS = {"siege": {"vital"}, "escort": {"arrivals", "vital"}, "hide": {"survival", "time"}}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ENDINGS, "warband"])
def test_neither_side_is_sure_to_win(name):
    matches = run_batch(sw.Scenario.load(name), range(150))
    assert 0.25 < (matches["winner"] == 0).mean() < 0.75
    assert ENDINGS.get(name, {"survival"}) <= {REASONS[code] for code in matches["reason"]}


@pytest.mark.parametrize("name", ENDINGS)
def test_they_have_a_winner_on_any_map(name):
    table = sw.sweep(name, {"map": sw.maps.suite(5)}, repeats=1, workers=1, progress=False).table
    assert table["outcome"].tolist() == ["win"] * 5
    assert table["reason"].notna().all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ENDINGS)
def test_they_play_in_the_league_and_as_an_environment(name):
    league = sw.league(scenario=name, maps=["yard"], progress=False)
    fighters = set() if name == "hide" else {"focus", "kite", "lookahead"}
    assert set(league.standings["strategy"]) == {"astar", "diffusion", "flow", "leader", "net"} | fighters
    env = sw.rl.vector_env(name, squads=sw.Scenario.load(name).squads[0], matches=1, ticks_per_step=30)
    observations, infos = env.reset(seed=0)
    while "final_info" not in infos:
        observations, _, _, _, infos = env.step(observations[:, 9:11])
    # An episode also ends when its last learner dies, though the match could go on.
    final = infos["final_info"]
    assert final["metrics"][0]["reason"] is not None or not final["alive"].any()
