import pytest

import swarmai as sw

IDLE = sw.Scenario(
    {
        "map": "yard",
        "zones": {"hill": {"area": "top", "hold": 1}},
        "units": {"wolf": {"speed": 4}, "cub": {"base": "wolf"}},
        "squads": {"pack": {"unit": "wolf"}, "den": {"team": "pack"}, "sheep": {}},
    }
)


@pytest.mark.parametrize("changes", [{}, {"pack.goal": "sheep"}, {"pack.unit": "cub"}])
def test_a_new_unit_with_no_attack_may_not_hunt(changes):
    with pytest.raises(ValueError, match=r'"pack" hunts.*units.wolf a base.*melee.damage or shot.damage'):
        IDLE.replace({"pack.strategy": "flow"} | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"units.wolf.melee.damage": 0},
        {"pack.shot.damage": 0},
        {"pack.unit": "cub", "units.cub.melee.damage": 0},
        {"units.wolf.base": "runner"},
        {"pack.unit": "runner", "units.runner.speed": 5},
        {"pack.strategy": "evade"},
        {"pack.strategy": "mine"},
        {"pack.goal": "hill"},
        {"pack.goal": "den"},
        {"sheep.team": "pack"},
    ],
)
def test_it_may_be_harmless_on_purpose_or_have_nobody_to_fight(changes):
    scenario = IDLE.replace({"pack.strategy": "flow"} | changes)
    assert scenario["pack.melee.damage"] == scenario["pack.shot.damage"] == 0
