"""After Mora et al. (2010): evolve a team of shooters against standard ones, in two ways.

Either the whole team shares one set of parameters, or each agent has its own. Both searches get the same
number of matches, and their winners are judged on seeds that neither has met. Writes evolved_teams.png.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

import swarmai as sw

# Behaviour only: speed, health and weapons stay the same on both sides.
GENES = {"standoff": (0, 10), "flee.distance": (0, 10), "pursuit.weight": (0, 2)}
STANDARD = {"standoff": 5, "flee.distance": 2, "pursuit.weight": 1}
BOT = {"base": "gunner", "health": 40, "flee.weight": 1} | STANDARD


def deathmatch(agents: int) -> sw.Scenario:
    """Parameters belong to a squad, so each agent is a squad of its own."""
    squads = {
        f"{team}{index}": {"team": team, "unit": "bot", "count": 1, "strategy": "flow", "spawn": corner}
        for team, corner in (("red", "top-left"), ("blue", "bottom-right"))
        for index in range(agents)
    }
    grid = sw.maps.city(24, 18, seed=0)
    return sw.Scenario({"map": grid, "time_limit": 30, "units": {"bot": BOT}, "squads": squads})


def changes(genome: NDArray[np.float64], agents: int) -> dict[str, float]:
    """The red team's parameters, from one set of genes or from a set for each agent."""
    rows = np.broadcast_to(genome.reshape(-1, len(GENES)), (agents, len(GENES)))
    return {
        f"red{index}.{key}": gene
        for index, row in enumerate(rows)
        for key, gene in zip(GENES, row, strict=True)
    }


def evolve(scenario: sw.Scenario, sets: int, options: argparse.Namespace) -> NDArray[np.float64]:
    def loss(genome: NDArray[np.float64]) -> float:
        """Damage taken less damage dealt, which says more about a match than who won it."""
        candidate, total = scenario.replace(changes(genome, options.agents)), 0.0
        for seed in range(options.matches):
            metrics = sw.play(candidate, seed=seed).metrics
            for index in range(options.agents):
                total += metrics[f"blue{index}.damage_dealt"] - metrics[f"red{index}.damage_dealt"]
        return total / options.matches

    rng = np.random.default_rng(options.seed)
    bounds = np.tile(list(GENES.values()), (sets, 1))
    # SciPy's own first population grows with the genome, which would give one search more matches.
    population = rng.uniform(*bounds.T, (options.population, len(bounds)))
    return differential_evolution(
        loss, bounds, init=population, maxiter=options.generations, tol=0, polish=False, seed=rng
    ).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=3, help="on each side")
    parser.add_argument("--population", type=int, default=10, help="at least 5")
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--matches", type=int, default=8, help="to score a candidate")
    parser.add_argument("--repeats", type=int, default=200, help="fresh matches to judge a team")
    parser.add_argument("--seed", type=int, default=0, help="of the searches")
    options = parser.parse_args()

    scenario = deathmatch(options.agents)
    teams = {"standard": {}}
    for name, sets in (("shared", 1), ("per agent", options.agents)):
        genome = evolve(scenario, sets, options)
        teams[name] = changes(genome, options.agents)
        print(f"{name} ({', '.join(GENES)}):", *genome.reshape(sets, -1).round(1))

    # A sweep derives 15-digit seeds of its own, so these are not the matches that were trained on.
    results = sw.sweep(scenario, {"genes": teams}, repeats=options.repeats, progress=False)
    summary = sw.stats.summarize(results, team="red")
    print("\nOn fresh seeds, with 95% intervals:")
    print(
        summary[["genes", "wins", "draws", "losses", "win_rate", "win_low", "win_high"]]
        .round(2)
        .to_string(index=False)
    )
    differences = sw.stats.compare(results, team="red", factor="genes", baseline="shared")
    print("\nWin rate minus that of the shared genes:")
    print(differences[["genes", "difference", "low", "high", "p_adjusted"]].round(3).to_string(index=False))
    print("\nThis compares these teams. To compare the two ways of evolving, repeat it over --seed.")

    sw.plot.metric(results, team="red")
    plt.savefig("evolved_teams.png")


if __name__ == "__main__":
    main()
