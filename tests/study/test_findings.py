"""The findings must be worded rightly whichever way the data fall."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from swarmai._experiments.study.evidence import Evidence
from swarmai._experiments.study.findings import finding_on_bodies, findings
from swarmai._experiments.study.ghosts import changes
from swarmai._experiments.study.many_maps import ALL_ARMS, EVADERS, TEAMS, Survey
from tests.study.made_up import study_table


def played(rate, maps=30, repeats=10):
    """`rate(game, opponent, arm, map)` is an arm's share of the wins. Equal arms win the same matches."""
    tables = {}
    for game, team in TEAMS.items():
        opponents = ["astar"] if game == "duel" else EVADERS
        rows = itertools.product(
            [f"city-0-{number}" for number in range(maps)], opponents, ALL_ARMS, range(repeats)
        )
        table = pd.DataFrame(rows, columns=["map", "opponent", "arm", "repeat"])
        numbers = table["map"].str.removeprefix("city-0-").astype(int)
        chances = [rate(game, *row) for row in zip(table["opponent"], table["arm"], numbers, strict=True)]
        won = ((table["repeat"] + numbers) % repeats + 0.5) / repeats < chances
        tables[game] = table.assign(seed=table["repeat"], outcome="win", winner=np.where(won, team, "other"))
        tables[game][f"{team}.team"] = team
    return tables


def words(rate, **options):
    return findings(Survey(played(rate, **options)))


def test_each_finding_says_who_wins_where_and_against_whom():
    def rate(game, opponent, arm, _):
        if arm == "diffusion":
            return {"chase": 0.8 if opponent == "evade" else 0.5, "hunt": 0.5, "duel": 0.1}[game]
        return 1 if (arm, game) == ("net", "chase") else 0.5

    method, blocking, ceiling = words(rate)
    assert method == "Diffusion beats A* in chases against evade, but does worse than A* in duels."
    assert blocking == "Blocking the scent helps it in chases against evade, but hurts it in duels."
    assert ceiling == "Net beats all the others in chases."


def test_the_control_tests_the_change_in_the_lead_and_not_each_lead():
    def solid(game, opponent, arm, _):
        return 0.3 if arm == "astar" else 0.9 if (game, opponent) == ("hunt", "trail") else 0.5

    ghosts = played(lambda game, opponent, arm, _: 0.7 if arm == "diffusion" else 0.5)
    assert finding_on_bodies(changes(played(solid), ghosts)).endswith(
        "change diffusion's lead over A* in the hunt against trail."
    )
    assert "do not clearly change" in finding_on_bodies(changes(ghosts, ghosts))


def test_a_loss_alone_is_told_as_a_loss():
    method = words(lambda game, opponent, arm, _: 0.2 if arm == "diffusion" else 0.6)[0]
    assert method == "Diffusion does worse than A* in chases and in hunts and in duels."


@pytest.mark.parametrize(
    "rate",
    [
        lambda *_: 0.5,
        # Pooling these matches would give a tiny p-value, but the maps disagree.
        lambda game, opponent, arm, number: float(number % 5 < 3) if arm == "diffusion" else 0.5,
    ],
)
def test_equal_arms_or_maps_that_disagree_claim_nothing(rate):
    for text in words(rate):
        assert re.search("not clearly|no clear", text)


@pytest.mark.slow
def test_the_tests_on_one_map_compare_the_arms_that_they_name():
    rates = {"astar": 0.3, "diffusion": 0.8, "unblocked": 0.4, "flow": 0.5}
    effects = Evidence(study_table(lambda cell: rates[cell.arm], encirclement={"diffusion": 0.7})).effects
    blocking = "diffusion − diffusion, no blocking"
    expected = {
        ("diffusion − A*", "hunts won (points)"): 0.5,
        ("diffusion, no blocking − A*", "hunts won (points)"): 0.1,
        ("diffusion − flow field", "hunts won (points)"): 0.3,
        (blocking, "hunts won at 1.4× (points)"): 0.4,
        (blocking, "duels won (points)"): 0.4,
        (blocking, "encirclement"): 0.2,
        ("diffusion − A*", "their duels (points)"): 0.6,
        ("flow field − A*", "their duels (points)"): 0,
    }
    assert {key: effects[key].difference for key in expected} == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
def test_a_difference_that_only_an_uncorrected_test_finds_is_not_clear():
    table = study_table(lambda cell: 0.5)
    lucky = (table["experiment"] == "hunt") & (table["arm"] == "diffusion") & (table["repeat"] < 6)
    table.loc[lucky, "winner"] = "swarm"  # six repeats one way and none the other: p = 0.03
    assert Evidence(table).effects["diffusion − A*", "hunts won (points)"].p > 0.05
