"""The study's control with `solid = false`, which is nearest to Vallgren's program: A* and diffusion play
their contests again, with agents that walk through each other."""

from collections.abc import Mapping

import pandas as pd

from swarmai import _statistics as stats
from swarmai._statistics.estimates import holm

from . import design, many_maps
from .design import SIZES, Experiment, arm_variant

ARMS = ("astar", "diffusion")
CITY = "city"  # Vallgren's hunt, beside the games over many maps
TEAMS = many_maps.TEAMS | {CITY: "swarm"}


def experiments(repeats: int) -> dict[str, Experiment]:
    games = many_maps.experiments(repeats)
    games[CITY] = design.experiments(repeats)["hunt"]._replace(factors={"swarm.count": SIZES})
    return {
        game: Experiment(
            scenario.replace({f"{squad}.solid": False for squad in scenario.squads}),
            dict(factors) | {"arm": {arm: arm_variant(TEAMS[game], arm)[arm] for arm in ARMS}},  # type: ignore[arg-type]
            count,
        )
        for game, (scenario, factors, count) in games.items()
    }


def changes(solid: Mapping[str, pd.DataFrame], ghosts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each contest, diffusion's lead over A* among ghosts (`baseline_mean`) and among solid bodies
    (`mean`), and the `difference` of the two, with Holm's correction over the contests."""
    parts = []
    for game, table in ghosts.items():
        both = pd.concat([_leads(solid[game], game, solid=True), _leads(table, game, solid=False)])
        by = [] if game == CITY else ["opponent"]
        found = stats.compare(both, factor="solid", baseline=False, metrics="lead", by=by)
        parts.append(found.assign(game=game))
    whole = pd.concat(parts, ignore_index=True)
    return whole.assign(p_adjusted=holm(whole["p"].to_numpy()))


def _leads(table: pd.DataFrame, game: str, *, solid: bool) -> pd.DataFrame:
    """A row for each pair of matches: 1 if only diffusion won its own, and −1 if only A* did."""
    keys = [name for name in table.columns[: table.columns.get_loc("seed") + 1] if name != "arm"]  # type: ignore[operator]
    won = table.assign(won=table["winner"] == TEAMS[game]).pivot(index=keys, columns="arm", values="won")
    leads = (won["diffusion"].astype(float) - won["astar"].astype(float)).reset_index(name="lead")
    leads.insert(0, "solid", solid)
    return leads
