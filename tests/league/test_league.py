import html
import re

import pytest

import swarmai as sw
from swarmai._experiments.league.contest import Contest, built_in_rivals, data
from swarmai._experiments.sample import map_levels
from swarmai._simulation.scenario.files import BUILT_IN

MAPS = sw.maps.suite(5, seed=32)
SHORT = sw.Scenario.load("chase").replace({"time_limit": 40})
SPEEDS = Contest("chase", None).speeds()
HUNTERS = {"astar", "diffusion", "flow", "leader", "net"}


def idle(view, pace=0.0):
    return view.toward(view.goals[0]) * pace


def league(entries=None, **options):
    return sw.league(entries, progress=False, **{"scenario": SHORT, "maps": MAPS} | options)


def brief(entries=None, **options):
    return league(entries, **{"maps": ["yard"], "factors": {"time_limit": [1]}, "workers": 1} | options)


@pytest.fixture(scope="module")
def chase():
    return league({"<b>still</b>": "hold"}, scenario="chase", factors=SPEEDS | {"time_limit": [40]})


def test_hunters_are_ranked_by_time_to_win_at_three_speeds_against_both_evaders(chase):
    factors = chase.results.factors
    assert (factors["speed_ratio"], factors["opponent"]) == ((1.1, 1.4, 1.7), ("evade", "trail"))
    assert len(chase.results.table) == 5 * 3 * 2 * 6
    standings = chase.standings.set_index("strategy")
    assert list(standings) == ["mean", "low", "high", "rank", "rank_low", "rank_high", "worst", "forfeits"]
    assert (standings.index[0], set(standings.index)) == ("net", {*HUNTERS, "<b>still</b>"})
    means = chase.results.table.groupby("strategy", observed=True)["duration"].mean()
    assert standings["mean"].to_dict() == pytest.approx(means.to_dict())
    assert standings.loc["<b>still</b>", "mean"] == 40


def test_a_row_is_the_match_that_its_factors_say(chase):
    table = chase.results.table
    row = table[
        (table["speed_ratio"] == 1.7) & (table["strategy"] == "flow") & (table["opponent"] == "trail")
    ].iloc[0]
    prey = Contest("chase", "prey").variant(["prey"], "trail", "trail")
    played = SHORT.replace(map_levels(MAPS)[row["map"]] | {"prey.speed": 5.1} | prey | chase.settings["flow"])
    assert sw.play(played, seed=row["seed"]).metrics["state_hash"] == row["state_hash"]


def test_pairs_kinds_and_costs_agree_with_the_table(chase):
    means = chase.standings.set_index("strategy")["mean"]
    pairs = chase.head_to_head
    assert len(pairs) == 15
    assert list(pairs["difference"]) == pytest.approx(
        means[pairs["strategy"]].to_numpy() - means[pairs["baseline"]].to_numpy()
    )
    kinds = chase.standings_by("kind")
    assert list(kinds["kind"].unique()) == ["city", "village", "yard", "maze", "gorge"]
    assert kinds.groupby("strategy", observed=True)["mean"].mean().to_dict() == pytest.approx(means.to_dict())
    assert 0 < chase.costs["<b>still</b>"] < chase.costs["net"]


def test_the_worst_match_is_a_loss_that_another_entry_won_soonest(chase):
    worst, table = chase.worst_matches("<b>still</b>", count=2), chase.results.table
    assert worst["regret"].iloc[0] == pytest.approx(40 - table["duration"].min())
    assert worst["regret"].is_monotonic_decreasing
    assert len(chase.results.replay(worst.iloc[0]).positions) == 40 * 30 + 1


@pytest.mark.slow
def test_the_report_has_every_part_and_keeps_names_as_text(chase, tmp_path):
    chase.report(tmp_path / "league.html")
    page = (tmp_path / "league.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*?)</h2>", html.unescape(page.split('<div class="viewer">')[0])) == [
        "Payoffs",
        "Compared with <b>still</b>",
        "By kind of map",
        "By the prey's speed over the hunters'",
        "Worst matches",
    ]
    assert page.count("<iframe") == 3
    for text in (page, chase._repr_html_()):
        assert "<b>still" not in text
        assert "&lt;b&gt;still" in text


def test_prey_are_ranked_by_time_survived_against_every_hunter():
    prey = league(scenario="chase", squad="prey", factors={"time_limit": [40]})
    assert (prey.metric, set(prey.results.factors["opponent"])) == ("time_survived", HUNTERS)
    assert list(prey.standings["strategy"]) == ["trail", "evade", "hold"]


def test_in_the_hunt_every_entry_dodges_unless_the_scenario_is_the_users():
    assert brief(scenario="hunt").results.scenario["swarm.dodge.weight"] > 0
    assert brief(scenario=sw.Scenario.load("hunt")).results.scenario["swarm.dodge.weight"] == 0


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_scenario_has_a_league_for_either_team(name):
    scenario = sw.Scenario.load(name)
    moving = [squad for squad in scenario.squads if scenario[f"{squad}.strategy"] != "hold"]
    for squad in (moving[0], moving[-1]):
        table = brief(scenario=name, squad=squad, maps={"first": MAPS["city-32-0"]}).results.table
        assert table["state_hash"].nunique() > 1
        assert scenario[f"{squad}.strategy"] in set(table["strategy"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entries": [idle]}, "must map names"),
        ({"entries": {"mine": "flwo"}}, 'did you mean "flow"'),
        ({"squad": "hunter"}, 'did you mean "hunters"'),
        ({"settings": {"nett": {}}}, 'did you mean "net"'),
        ({"settings": {"net": {"hunters.speed": 9}}}, "share the unit"),
        ({"settings": {"net": {"hunters.dodge.weight": 9}}}, "share the unit and its dodging"),
        ({"settings": {"net": {"prey.speed": 0}}}, "keys of its squad"),
        ({"settings": {"net": {"hunters.net.pres": 1}}}, 'did you mean "hunters.net.press"'),
        ({"entries": {"mine": idle}, "settings": {"mine": {"hunters.params.pase": 1}}}, "params.pace"),
        ({"factors": {"strategy": {"a": {}}}}, "name is taken"),
        ({"factors": {"kind": {"a": {}}}}, "name is taken"),
        ({"scenario": sw.Scenario({"map": "yard", "squads": {"one": {}}})}, "two teams"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        brief(**options)


def test_every_built_in_strategy_has_tuned_settings_within_its_ranges():
    ranges = data("rules")["ranges"]
    for squad in ("hunters", "prey"):
        tuned = data("tuned")["chase"][squad]
        assert list(tuned) == built_in_rivals(hunts=squad == "hunters")
        for name, settings in tuned.items():
            own = ranges.get(squad, {}) | ranges.get(name, {})
            assert settings.keys() == own.keys()
            assert all(own[key][0] <= value <= own[key][1] for key, value in settings.items())
