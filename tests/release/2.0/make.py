"""How release 2.0.0 made the files here. They are never made again."""

import json
from pathlib import Path

import swarmai as sw

HERE = Path(__file__).parent


@sw.rules(every=10)
def gate(world, worth=1.0):
    world.set_cells([(24, 18)], passable=world.tick % 20 == 0)
    world.layer("gold")[0, 0] = world.tick
    world.add_score("red", worth)


def facts(replay):
    return {
        "hash": replay.metrics["state_hash"],
        "score": float(replay.scores["red"][-1]),
        "gold": float(replay.layer("gold", replay.ticks)[0, 0]),
        "floor": [int(replay.grid_at(tick).passable.sum()) for tick in (5, 15)],
    }


if __name__ == "__main__":
    ball = {"unit": "runner", "neutral": True}
    changes = {"squads.ball": ball, "layers.gold": {}, "red.respawn": 1, "rules.worth": 2.0, "time_limit": 3}
    game = sw.Scenario.load("duel").replace(changes)
    game.save(HERE / "scenario.toml")
    replay = sw.play(game, rules=gate, record=True).replay
    replay.save(HERE / "replay.npz")
    (HERE / "replay.json").write_text(json.dumps(facts(replay)) + "\n")
    sw.sweep(game, {"rules.worth": [1.0, 3.0]}, repeats=2, rules=gate, out=HERE / "sweep")
    sw.league(scenario="duel", rivals=["flow", "kite"], maps=["yard", "city"], out=HERE / "league")
    sw.tune(game, ranges={"red.speed": (2, 4)}, metric="score.red", trials=3, rules=gate, out=HERE / "tuning")
