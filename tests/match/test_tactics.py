"""Each behaviour, measured against the same match with it switched off."""

import numpy as np
import pytest

import swarmai as sw
from swarmai import fuzzy
from tests.match.stage import DUMMY, PLAIN, at, events, field, going, mean_metric, members, record, stage

FAR_PREY = DUMMY | at(119, 20)
SHOOTER = {"unit": "gunner", "strategy": "hold", "health": 1e9, "invulnerable": 0}


def march(seed=0, **squad):
    """The positions of a squad of 13 on an open field, from when it has formed up. The first one leads."""
    squad = {"count": 13, "strategy": "leader"} | at(2, 17, 6, 6) | squad
    return record(stage(field(120, 40), 25, band=squad, prey=FAR_PREY), seed).positions[
        240:, : squad["count"]
    ]


def headings(positions):
    steps = np.diff(positions, axis=0)
    return steps / np.maximum(np.linalg.norm(steps, axis=-1, keepdims=True), 1e-9)


def order(positions):
    return np.linalg.norm(headings(positions).mean(axis=1), axis=-1).mean()


def drift_from_place(positions):
    return (positions - positions[:, :1]).std(axis=0).mean()


def nearest_mate(positions):
    gaps = np.linalg.norm(positions[:, :, None] - positions[:, None], axis=-1)
    return np.sort(gaps, axis=-1)[..., 1].mean()


def states(replay, agent):
    rows = events(replay, "state")
    return list(rows[rows["agent"] == agent]["detail"])


def test_pursuit_catches_a_crossing_target_sooner():
    prey = DUMMY | at(0, 2) | {"strategy": "cross", "speed": 2.5}
    scenario = stage(field(80, 20), 30, dog={"strategy": "flow", "engage": 30} | at(8, 14), prey=prey)
    plain, leading = (
        mean_metric(
            scenario.replace({"dog.pursuit.weight": w, "dog.pursuit.horizon": 5}),
            "dog.first_contact",
            5,
            cross=going(1, 0),
        )
        for w in (0, 1)
    )
    assert leading < 0.8 * plain


def test_pursuit_sets_astar_goals_ahead_of_the_target():
    prey = DUMMY | at(10, 2) | {"strategy": "cross"}
    scenario = stage(field(80, 20), 0.5, dog={"strategy": "astar"} | at(10, 14), prey=prey)
    plain, leading = (
        record(scenario.replace({"dog.pursuit.weight": w}), cross=going(1, 0))._recording.route_cells[-1, 0]
        for w in (0, 1)
    )
    assert leading - plain == 6


def test_shots_that_lead_the_target_hit_it():
    prey = DUMMY | at(14, 0) | {"strategy": "cross"}
    scenario = stage(field(40, 10), 4, bow=SHOOTER | at(20, 7) | {"sight": 14}, prey=prey)
    plain, leading = (
        mean_metric(scenario.replace({"bow.pursuit.weight": w}), "bow.damage_dealt", 5, cross=going(1, 0))
        for w in (0, 1)
    )
    assert plain == 0
    assert leading >= 40


def test_smoothing_cuts_heading_reversals():
    def reversals(smoothing):
        crowd = {"count": 20, "strategy": "flow", "smoothing": smoothing, "solid": False} | at(0, 0, 9, 9)
        turns = headings(record(stage(field(9, 9), 10, crowd=crowd, prey=DUMMY | at(4, 4))).positions[:, :20])
        return np.count_nonzero((turns[1:] * turns[:-1]).sum(axis=-1) < 0)

    assert reversals(6) < 0.5 * reversals(0)


def test_wander_makes_a_path_wind():
    def winding(weight):
        return 1 - headings(march(count=1, **{"wander.weight": weight}))[..., 0].mean()

    assert winding(0) < 0.01
    assert winding(1) > 0.1


def test_separation_spreads_cohesion_gathers_and_alignment_lines_up():
    def roam(**weights):
        boids = (
            PLAIN
            | {"count": 30, "strategy": "none", "wander.weight": 0.3, "flock.radius": 8, "solid": False}
            | at(95, 95, 10, 10)
        )
        boids |= {f"flock.{name}": weight for name, weight in weights.items()}
        return record(stage(field(200, 200), 15, boids=boids), none=going(0, 0)).positions[200:]

    assert nearest_mate(roam(cohesion=0.3)) < 0.5 * nearest_mate(roam())
    assert nearest_mate(roam(cohesion=0.3, separation=0.3)) > 1.5 * nearest_mate(roam(cohesion=0.3))
    assert order(roam(alignment=1)) > order(roam()) + 0.4


def test_the_neighbour_cap_limits_how_many_push():
    def push(cap):
        crowd = (
            PLAIN
            | {"count": 60, "strategy": "none", "flock.separation": 1e-3, "flock.max_neighbors": cap}
            | {"solid": False}
            | at(4, 4)
        )
        positions = record(stage(field(9, 9), 0.03, crowd=crowd), none=going(0, 0)).positions
        return np.median(np.linalg.norm(positions[1] - positions[0], axis=-1))

    assert 0 < push(3) < 0.3 * push(0)


def test_followers_keep_up_only_by_following():
    def lag(weight):
        positions = march(**PLAIN, **{"leader.follow": weight})
        return np.linalg.norm(positions[-1] - positions[-1, 0], axis=-1).max()

    assert lag(1) < 6
    assert lag(0) > 30


def test_clearance_keeps_the_leaders_way_free():
    def crowding(weight):
        squad = {"leader.clearance": weight, "wander.weight": 1, "leader.pace": 0.4}
        positions = np.concatenate([march(seed, **squad) for seed in range(10)])
        return np.mean(np.linalg.norm(positions[:, 1:] - positions[:, :1], axis=-1) < 0.8)

    assert crowding(4) < 0.6 * crowding(0)


@pytest.mark.parametrize("count", [20, 40])
def test_a_led_swarm_closes_with_a_gunner(count):
    hunt = sw.Scenario.load("hunt").replace({"swarm.strategy": "leader", "swarm.count": count})
    assert sum(sw.play(hunt, seed=seed).metrics["winner"] == "swarm" for seed in range(20)) >= 18


@pytest.mark.parametrize(("shape", "rows"), [("triangle", [2, 3, 4, 3]), ("rectangle", [5, 5, 2])])
def test_formations_have_their_shape(shape, rows):
    def ranks(weight):
        positions = march(
            unit="warrior", **{"formation.shape": shape, "formation.weight": weight, "leader.follow": 0.01}
        )
        return list(np.unique(np.round(positions[-1, 0, 0] - positions[-1, 1:, 0]), return_counts=True)[1])

    assert ranks(2) == rows
    assert ranks(0) != rows


def test_warriors_keep_their_places_and_align_better_than_goblins():
    for seed in range(3):
        warriors, goblins = march(seed, unit="warrior"), march(seed, unit="goblin")
        assert drift_from_place(warriors) < 0.3 * drift_from_place(goblins)
        assert order(warriors) > order(goblins) + 0.1


@pytest.mark.parametrize("unit", ["swarmer", "warrior", "goblin"])
def test_followers_cross_the_gorge_by_probing(unit):
    def left_behind(distance):
        band = {
            "unit": unit,
            "count": 20,
            "strategy": "leader",
            "probe.distance": distance,
            "courage.rise": 0,
        }
        scenario = stage(
            "gorge", 60, band=band | at(0, 0, 9, 36) | {"flee.weight": 0}, prey=DUMMY | at(46, 12)
        )
        ends = np.array([record(scenario, seed).positions[-1, :20, 0] for seed in range(10)])
        return np.count_nonzero(ends < 36)

    assert left_behind(1.5) == 0
    assert left_behind(0) > 0


def test_a_detour_ends_with_the_followers_own_delayed_message():
    band = {"count": 20, "strategy": "leader", "probe.duration": 0.7} | at(0, 0, 9, 36)
    replay = record(stage("gorge", 20, band=band, prey=DUMMY | at(46, 12)))
    routes, messages = replay._recording.routes, events(replay, "message")
    detours = routes[(routes["agent"] != 0) & (routes["tick"] + 21 <= 600)]
    assert len(detours) > 10
    # Equal delays, so the order of delivery is the order of sending.
    assert list(zip(messages["tick"], messages["other"], strict=True)) == [
        (t + 21, a) for t, a in detours[["tick", "agent"]]
    ]


def test_a_leader_squad_searches_far_less_than_agents_that_each_search_as_often():
    band = {"count": 20, "spawn": "top-left", "leader.interval": 0.5, "astar.interval": 0.5 / 20}
    led, each = (
        mean_metric(
            stage("gorge", 25, band=band | {"strategy": s}, prey=DUMMY | {"spawn": "bottom-right"}),
            "band.nodes_expanded",
        )
        for s in ("leader", "astar")
    )
    assert led < each / 3


def test_another_takes_over_when_the_leader_dies():
    band = {"count": 6, "strategy": "leader", "health": 10} | at(0, 0, 2, 3)
    replay = record(stage(field(60, 3), 30, band=band, gun=SHOOTER | at(59, 1)))
    leads = replay._recording.states[:, :6] >= 0x80
    alive = ~np.isnan(replay.health[:, :6])
    assert (leads.sum(axis=1) == alive.any(axis=1)).all()
    assert leads.any(axis=0).sum() >= 3
    last_leader = leads.argmax(axis=0).argmax()
    takes_over = leads[:, last_leader].argmax()
    eastings = replay.positions[takes_over:, last_leader, 0]
    assert np.nanmax(eastings) > eastings[0] + 1


def test_a_volley_leaves_in_one_tick_after_the_order():
    def shots(delay):
        archers = {"unit": "archer", "count": 7, "strategy": "leader", "shot.volley": delay} | at(0, 0, 6, 9)
        replay = record(stage(field(40, 9), 25, archers=archers, prey=DUMMY | at(39, 4)))
        messages = events(replay, "message")
        return events(replay, "shot").groupby("tick").size(), messages[messages["detail"] == "volley"]

    sizes, orders = shots(0.4)
    assert list(sizes.index) == list(orders["tick"])
    assert list(sizes.iloc[1:]) == [7] * (len(sizes) - 1)
    assert set(np.diff(sizes.index)) == {60}
    assert shots(0)[0].max() < 7


def test_standoff_halts_a_shooter_at_range():
    def closest(standoff):
        bow = {"unit": "gunner", "strategy": "flow", "standoff": standoff} | at(0, 0)
        return record(stage(field(30, 1), 20, bow=bow, prey=DUMMY | at(29, 0))).positions[-1].T[0] @ [-1, 1]

    assert closest(7) == pytest.approx(7, abs=0.2)
    assert closest(0) < 0.6


def test_a_frightened_unit_waits_attacks_flees_recovers_and_attacks_again():
    scenario = stage(
        field(40, 21), 25, goblin={"unit": "goblin", "strategy": "flow"} | at(2, 10), prey=DUMMY | at(20, 10)
    )
    replay = record(scenario)
    assert states(replay, 0)[:7] == [
        "move",
        "aggressive_idle",
        "attack",
        "flee",
        "aggressive_idle",
        "attack",
        "flee",
    ]
    gaps = np.linalg.norm(replay.positions[:, 0] - replay.positions[:, 1], axis=-1)
    assert gaps[replay._recording.states[:, 0] & 0x7F == 4].min() > 4
    fearless = record(scenario.replace({"goblin.courage.rise": 0, "goblin.flee.weight": 0}))
    assert set(states(fearless, 0)) == {"move", "attack"}


def test_an_enemy_who_comes_too_close_too_early_is_fled_from():
    goblin = {"unit": "goblin", "strategy": "flow", "wander.weight": 0} | at(20, 10)
    scenario = stage(field(40, 21), 1, goblin=goblin, prey=DUMMY | at(21, 10))
    fled, stayed = (record(scenario.replace({"goblin.flee.weight": w})) for w in (2, 0))
    assert states(fled, 0)[0] == "flee"
    assert fled.positions[-1, 0, 0] < 18
    assert stayed.positions[-1, 0, 0] > 20


@pytest.mark.parametrize(("jump", "crosses"), [(0, False), (1, False), (2, True), (5, True)])
def test_a_unit_leaps_a_chasm_within_its_range(jump, crosses):
    frog = {"strategy": "flow", "engage": 10, "jump": jump} | at(0, 0)
    replay = record(stage("...~~...", 5, frog=frog, prey=DUMMY | at(7, 0)))
    assert (replay.metrics["frog.damage_dealt"] > 0) == crosses
    assert ("jump" in states(replay, 0)) == crosses


def test_nobody_leaps_a_wall():
    replay = record(
        stage("..~#~..", 3, frog=PLAIN | {"strategy": "go", "jump": 9} | at(0, 0)), go=going(1, 0)
    )
    assert replay.positions[:, 0, 0].max() < 2


def first_choice_between_strong_near_and_weak_far(choice):
    """An ally of the chooser wounds the far enemy, and the chooser then fires its second shot."""
    enemy = DUMMY | {"health": 100, "team": "enemy"}
    chooser = SHOOTER | at(5, 0) | {"target.choice": choice, "shot.reload": 2, "shot.damage": 1}
    ally = SHOOTER | at(12, 0) | {"team": "chooser", "shot.damage": 80, "shot.reload": 99, "sight": 3}
    replay = record(
        stage(field(13, 1), 2.5, chooser=chooser, near=enemy | at(1, 0), far=enemy | at(10, 0), ally=ally)
    )
    return replay.agents["squad"][events(replay, "shot", "chooser")["other"].iloc[1]]


@pytest.mark.parametrize(("choice", "chosen"), [("nearest", "near"), ("fuzzy9", "far"), ("fuzzy27", "far")])
def test_fuzzy_choice_prefers_a_weak_enemy_slightly_further_away(choice, chosen):
    assert first_choice_between_strong_near_and_weak_far(choice) == chosen


def test_a_users_own_fuzzy_file_chooses_the_target(tmp_path):
    sets = {"low": fuzzy.LeftShoulder(0, 1), "high": fuzzy.RightShoulder(0, 1)}
    for liked, chosen in (("high", "near"), ("low", "far")):
        other = "low" if liked == "high" else "high"
        rules = [f"if health is {liked} then want is high", f"if health is {other} then want is low"]
        variable = fuzzy.Variable((0, 1), sets)
        fuzzy.System(inputs={"health": variable}, outputs={"want": variable}, rules=rules).save(
            tmp_path / "mine.fll"
        )
        assert first_choice_between_strong_near_and_weak_far(tmp_path / "mine.fll") == chosen


@pytest.mark.parametrize(("choice", "chosen"), [("fuzzy9", "near"), ("fuzzy27", "far")])
def test_aggression_turns_a_unit_on_whoever_hurts_it(choice, chosen):
    chooser = SHOOTER | at(5, 0) | {"target.choice": choice, "health": 200}
    squads = {"near": DUMMY | at(1, 0) | {"team": "far"}, "far": SHOOTER | at(11, 0)}
    replay = record(stage(field(13, 1), 6, chooser=chooser, **squads))
    assert events(replay, "shot", "chooser")["other"].iloc[-1] == members(replay, chosen)[0]


@pytest.mark.parametrize(
    ("choice", "x", "damage"), [("fuzzy", 6, {10}), ("fuzzy", 0, {20}), ("both", 0, {10, 20})]
)
def test_a_unit_with_two_attacks_strikes_up_close_and_shoots_from_afar(choice, x, damage):
    hero = {"unit": "hero", "strategy": "hold", "attack.choice": choice} | at(0, 0)
    assert (
        set(events(record(stage(field(9, 1), 5, hero=hero, prey=DUMMY | at(x, 0))), "hit")["damage"])
        == damage
    )


@pytest.mark.parametrize("strategy", ["astar", "diffusion", "flow", "leader"])
@pytest.mark.parametrize("unit", ["goblin", "warrior", "archer", "troll"])
def test_every_unit_hunts_with_every_strategy(unit, strategy):
    band = {"unit": unit, "count": 8, "strategy": strategy, "spawn": "top-left"}
    scenario = stage("village", 180, band=band, prey=DUMMY | {"spawn": "bottom-right", "health": 100})
    assert {sw.play(scenario, seed=seed).metrics["winner"] for seed in range(5)} == {"band"}


@pytest.mark.slow
def test_warband_is_fought_out():
    outcomes = sw.sweep("warband", {}, repeats=100, progress=False).table["outcome"]
    assert (outcomes == "timeout").mean() < 0.05
