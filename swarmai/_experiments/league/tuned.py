"""Tunes the built-in strategies for the league of `chase`, and prints data/league/tuned.toml."""

import sys
from typing import Any

import tomli_w

from swarmai._experiments.tuning import tune

from .contest import Contest, built_in_rivals, data

TRIALS = 25
HEADER = f"""\
# The settings at which the built-in strategies play `chase` in the league. Each had {TRIALS} trials of
# sw.tune over the ranges in rules.toml, on 20 maps that are not the league's, at the league's speeds and
# against every opponent.
# `python -m swarmai._experiments.league.tuned` prints this file.
"""


def tuned_settings() -> dict[str, dict[str, dict[str, Any]]]:
    """The hunters are tuned against the prey's defaults, and then the prey against the tuned hunters."""
    found: dict[str, dict[str, dict[str, Any]]] = {}
    data("tuned")["chase"] = found
    ranges = data("rules")["ranges"]
    for squad in ("hunters", "prey"):
        contest = Contest("chase", squad)
        for name in built_in_rivals(hunts=squad == "hunters"):
            best = tune(
                contest.scenario.replace(contest.variant([squad], name, name)),
                ranges={
                    f"{squad}.{key}": ends
                    for key, ends in (ranges.get(squad, {}) | ranges.get(name, {})).items()
                },
                team=contest.team,
                metric=contest.metric(has_rules=False),
                trials=TRIALS,
                factors=contest.speeds() | {"opponent": contest.opponents(None, ())},
                progress=False,
            )
            print(name, best, file=sys.stderr)
            found.setdefault(squad, {})[name] = {
                key.removeprefix(f"{squad}."): type(value)(float(f"{value:.3g}"))
                for key, value in best.settings.items()
            }
    return found


if __name__ == "__main__":
    print(HEADER, tomli_w.dumps({"chase": tuned_settings()}), sep="\n", end="")
