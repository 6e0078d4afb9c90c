"""Round robins, users' own games, forfeits, and the folder in which entries are edited."""

import functools
import html
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

import swarmai as sw
from swarmai._experiments.league.folder import load_league_or_sweep
from swarmai._presentation.report.verdict import verdict
from tests.match.stage import DUMMY, field, stage

CHASE = sw.Scenario.load("chase").replace({"time_limit": 8})
MAPS = {f"room{width}": field(width, 8) for width in (10, 11, 12, 13)}
HANDS = stage(field(4, 1), 1, red=DUMMY, blue=DUMMY)


def league(entries=None, **options):
    return sw.league(entries, progress=False, **{"workers": 1} | options)


def hand(shape):
    def show(view):
        view.act(shape)
        return np.zeros((1, 2))

    return show


def showdown(world):
    lead = (world.actions[0] - world.actions[1]) % 3
    world.add_score("red", world.actions[0])
    world.add_score("blue", world.actions[1])
    world.end([None, "red", "blue"][int(lead)])


def still(view):
    return np.zeros((len(view.ids), 2))


def chaser(view, pace=1.0):
    return pace * view.toward(view.goals[0])


def crashing(view, width=11):
    return chaser(view) * (1 // (view.grid.width != width))


def hanging(view):
    while view.grid.width == 12:
        view.random()
    return view.toward(view.goals[0])


def dying(view):
    return os._exit(3) if view.grid.width == 13 else chaser(view)


def workers_left():
    return [child for child in psutil.Process().children() if "referee" in " ".join(child.cmdline())]


RPS = {"rock": hand(0), "paper": hand(1), "scissors": hand(2)}


def test_rock_paper_and_scissors_are_level_with_their_cycle_in_the_payoffs():
    played = league(RPS, scenario=HANDS, rules=showdown, rivals=[], repeats=3)
    assert played.standings[["mean", "rank", "worst"]].to_numpy().tolist() == [[0.5, 1, 0]] * 3
    np.testing.assert_equal(played.payoffs.to_numpy(), [[np.nan, 0, 1], [1, np.nan, 0], [0, 1, np.nan]])
    assert len(played.results.table) == 6 * 3
    assert [text.get_text() for text in sw.plot.payoffs(played).texts][:2] == ["0%", "100%"]
    assert list(played.standings_by("side")["side"].unique()) == ["red", "blue"]
    assert list(played.standings_by("opponent").query("opponent == 'rock'")["strategy"]) == [
        "paper",
        "scissors",
    ]


def test_a_score_and_chosen_opponents_count_on_both_sides():
    played = league(
        RPS,
        scenario=HANDS,
        rules=showdown,
        rivals=[],
        repeats=1,
        metric="score.red",
        opponents={"idle": "hold"},
    )
    assert played.payoffs["idle"].to_dict() == {"scissors": 2, "paper": 1, "rock": 0}
    assert len(played.results.table) == 6


@pytest.mark.slow
def test_two_entries_in_a_duel_meet_and_are_ranked():
    played = league(
        {"new": "focus", "old": "flow"}, scenario="battle", rivals=[], maps=sw.maps.suite(15, seed=3)
    )
    assert played.standings[["strategy", "rank_low", "rank_high"]].to_numpy().tolist() == [
        ["new", 1, 1],
        ["old", 2, 2],
    ]
    assert played.settings["new"] == {"red_soldiers.strategy": "focus", "red_bowmen.strategy": "focus"}


def test_a_prey_that_never_moves_is_last_among_the_evaders():
    scenario = CHASE.replace({"prey.strategy": "mine", "time_limit": 30})
    played = league({"mine": still}, scenario=scenario, squad="prey", maps=["city", "village"])
    assert played.standings.set_index("strategy")["rank"].loc[["mine", "hold"]].tolist() == [3, 3]
    assert (set(played.settings), played.metric) == ({"mine", "evade", "trail", "hold"}, "time_survived")


def test_a_users_scenario_is_played_as_it_is_whatever_its_squads_are_called():
    scenario = CHASE.replace({"prey.speed": 1, "prey.strategy": "evade", "map": field(9, 9)})
    row = league(scenario=scenario, rivals=["flow"], repeats=1).results.table.iloc[0]
    alone = sw.play(scenario.replace({"hunters.strategy": "flow"}), seed=row["seed"])
    assert (row["state_hash"], row["opponent"]) == (alone.metrics["state_hash"], "evade")


def test_a_users_own_opponent_is_kept_or_refused():
    options = {"scenario": CHASE.replace({"prey.strategy": "sheep"}), "rivals": ["flow"], "maps": MAPS}
    with pytest.raises(ValueError, match='"sheep"'):
        league(**options)
    assert list(league(strategies={"sheep": still}, **options).payoffs) == ["sheep"]


@pytest.mark.slow
def test_a_herding_game_with_the_users_own_sheep():
    def sheep(view):
        offsets = view.positions - view.enemies.positions[0]
        return offsets * (np.hypot(*offsets.T) < 3)[:, None]

    def dog(view):
        flock = view.neutrals.positions
        behind = flock[flock[:, 0].argmin()] - (1.5, 0) if len(flock) else view.positions[0]
        return view.toward(behind)

    def pen(world):
        for one in np.intersect1d(world.inside("pen"), world.ids("sheep")):
            world.health[one] = 0
            world.add_score("dogs", 1)

    flock = {"unit": "runner", "neutral": True, "count": 5, "speed": 2, "spawn": [5, 1, 4, 6]}
    dogs = {"unit": "runner", "speed": 5, "goal": "sheep", "spawn": [[0, 4]]}
    scenario = stage(field(20, 8), 60, dogs=dogs, sheep=flock).replace({"zones.pen": {"area": [17, 0, 3, 8]}})
    played = league(
        {"dog": dog},
        scenario=scenario,
        rules=pen,
        opponents={"sheep": sheep, "wild": "evade"},
        rivals=["hold"],
        repeats=10,
    )
    assert (played.metric, list(played.payoffs)) == ("score.dogs", ["sheep", "wild"])
    assert played.payoffs.loc["dog", "sheep"] > 3 > 1 > played.payoffs.loc["hold", "sheep"]


@pytest.mark.filterwarnings("error:.*play the rest")
def test_an_entry_that_raises_forfeits_that_match_to_its_opponent(tmp_path):
    entries = {"crashing": crashing, "still": still}
    with pytest.warns(UserWarning, match='2 of the matches were forfeited.*"crashing": ZeroDivisionError'):
        played = league(
            entries, scenario="duel", rivals=[], maps=MAPS, factors={"time_limit": [0.1]}, out=tmp_path
        )
    assert load_league_or_sweep(tmp_path, {}).standings.equals(played.standings)
    standings = played.standings.set_index("strategy")
    assert standings[["mean", "forfeits"]].to_numpy().tolist() == [[0.25, 0], [0, 2]]
    assert list(played.errors["map"]) == ["room11"] * 2
    assert all("ZeroDivisionError" in text and "in crashing" in text for text in played.errors["traceback"])


def test_an_entry_that_always_fails_raises_at_once():
    calls = []
    with pytest.raises(KeyError, match="In all its first matches"):
        league({"broken": lambda view: calls.append(1) or {}["x"]}, scenario=CHASE, maps=MAPS, repeats=50)
    assert len(calls) <= 4


@pytest.mark.slow
def test_crashes_and_hangs_leave_the_other_rows_as_they_are_and_no_process(tmp_path):
    options = {"scenario": CHASE, "maps": MAPS, "rivals": ["flow"], "workers": 2, "timeout": 1}
    broken = {
        "crashing": crashing,
        "hanging": hanging,
        "dying": dying,
        "compiled": sw.strategy(hanging, compiled=True),
    }
    played = league({"good": chaser} | broken, out=tmp_path, **options)
    assert not workers_left()
    errors = played.errors.set_index("entry")
    assert errors["map"].to_dict() == {
        "crashing": "room11",
        "hanging": "room12",
        "compiled": "room12",
        "dying": "room13",
    }
    assert "TimeoutError" in errors.loc["compiled", "error"]
    assert "in hanging" in errors.loc["hanging", "traceback"]
    table, clean = played.results.table, league({"good": chaser}, **options).results.table
    assert list(table[table["strategy"].isin(["good", "flow"])]["state_hash"]) == list(clean["state_hash"])
    loaded = load_league_or_sweep(tmp_path, {})
    pd.testing.assert_frame_equal(loaded.standings, played.standings)
    played.report(tmp_path / "report.html")
    assert "<h2>Forfeits</h2>" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_a_kill_during_a_hang_leaves_no_process(how, tmp_path):
    program = f"""import swarmai as sw
def stuck(view):
    open({str(tmp_path / "stuck")!r}, "w").close()
    while True: pass
sw.league({{"stuck": stuck}}, maps=["yard"], workers=2, progress=False)"""
    with psutil.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "stuck").exists() and process.poll() is None:
            time.sleep(0.05)
        children = process.children(recursive=True)
        process.send_signal(how)
        process.wait(30)
    alive = psutil.wait_procs(children, 10)[1]
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_only_an_edited_entrys_matches_are_played_again(tmp_path, monkeypatch):
    from swarmai._experiments.sweep.rows import Rows

    counts, add, paces = [], Rows.add_played, [1.0]
    monkeypatch.setattr(
        Rows, "add_played", lambda self, rows, *rest: counts.append(len(rows)) or add(self, rows, *rest)
    )

    def run(entry, **settings):
        counts.clear()
        entries = {"same": chaser, "edited": entry}
        options = {"scenario": CHASE, "maps": MAPS, "rivals": ["flow"], "settings": {"edited": settings}}
        played, count = league(entries, out=tmp_path, **options), sum(counts)
        assert list(played.results.table["state_hash"]) == list(
            league(entries, **options).results.table["state_hash"]
        )
        return count

    def by_a_helper(view):
        return chaser(view, paces[0])

    assert [run(crashing), run(chaser), run(chaser), run(functools.partial(chaser, pace=0.5))] == [
        11,
        4,
        0,
        4,
    ]
    assert [run(by_a_helper), run(by_a_helper, **{"hunters.smoothing": 4}), run(by_a_helper)] == [4, 4, 4]
    paces[0] = 0.3
    assert run(by_a_helper) == 4
    assert len(sw.Results.load(tmp_path).table) == 12
    with pytest.raises(ValueError, match="different experiment"):
        league({"edited": still}, scenario=CHASE, maps=MAPS, seed=1, out=tmp_path)
    assert len(sw.Results.load(tmp_path).table) == 12


@pytest.mark.slow
def test_the_report_opens_with_a_verdict_and_grows_no_faster_than_the_entries(tmp_path):
    def page(count):
        entries = {f"flow {number}": "flow" for number in range(count)}
        settings = {name: {"hunters.engage": 0.2 * number} for number, name in enumerate(entries)}
        played = league(entries, settings=settings, scenario=CHASE, rivals=["hold"], maps=sw.maps.suite(10))
        played.report(tmp_path / "report.html")
        return html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))

    small, large = page(2), page(20)
    assert small.index("is in place") < small.index("<table")
    assert "With 10 maps it cannot be told from" in small
    assert "Play about 40 maps" in small
    assert "\u00a0to\u00a0" not in small.split("By kind of map")[1].split("<h2>")[0]
    assert len(large) < 10 * len(small)


def test_a_report_warns_of_a_lopsided_game_and_shows_the_heaviest_losses_before_draws(tmp_path):
    def favour(world, pay=0):
        world.add_score("red", pay)

    factors = {"time_limit": [0.1], "rules.pay": [0, 1, 2, 3, 4]}
    options = {"rivals": [], "maps": ["yard"], "repeats": 4, "factors": factors, "workers": 1}
    played = league({"one": still, "other": still}, scenario="duel", rules=favour, **options)
    worst = played.worst_matches("one", count=40)
    lost = worst["score.red"].where(worst["opponent"] == "one", -worst["score.red"])
    assert list(lost) == sorted(lost, reverse=True)
    assert set(np.sign(lost)) == {-1, 0, 1}
    played.report(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "red won 32 of 40 matches" in page
    assert "Nobody won 8 of 40" in page
    assert "rest on 40 matches" in page


@pytest.mark.parametrize(("high", "words"), [(-0.02, "clearly ahead of b"), (0.02, "cannot be told from b")])
def test_a_verdict_is_clear_only_if_the_interval_agrees_with_the_test(high, words):
    own = {"strategy": "a", "mean": 0.7, "low": 0.4, "high": 0.8, "rank": 1, "worst": 0.7, "forfeits": 0}
    against = {"strategy": "b", "difference": -0.4, "low": -0.6, "high": high, "p_adjusted": 0.03}
    tables = pd.DataFrame([own]), pd.DataFrame({"b": {"a": 0.7}}), pd.DataFrame([against])
    assert words in verdict("a", *tables, minimize=False, measure="win rate", form=str, units=6, unit="map")
