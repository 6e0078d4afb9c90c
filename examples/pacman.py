"""Repenning's Pac-Man: ghosts that absorb the runner's scent take different corridors and surround it.

The runner is faster than the ghosts. Two controls tell the cause: the same ghosts letting the scent pass, and
ghosts that all take the shortest route. Writes pacman.png and pacman.html.
"""

import argparse

import matplotlib.pyplot as plt

import swarmai as sw

ARMS = {
    "absorb the scent": {"ghosts.strategy": "diffusion"},
    "let it pass": {"ghosts.strategy": "diffusion", "ghosts.diffusion.transmit": 1.0},
    "shortest route": {"ghosts.strategy": "flow"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ghosts", type=int, default=4)
    parser.add_argument("--repeats", type=int, default=60, help="matches for each kind of ghost")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    scenario = sw.Scenario.load("pacman").replace({"ghosts.count": options.ghosts})
    results = sw.sweep(scenario, {"arm": ARMS}, repeats=options.repeats, seed=options.seed, progress=False)
    metrics = ["time_to_win", "ghosts.encirclement"]
    summary = sw.stats.summarize(results, team="ghosts", metrics=metrics)
    print(summary[["arm", "n", "win_rate", "win_low", "win_high", *metrics]].round(2).to_string(index=False))

    differences = sw.stats.compare(
        results, team="ghosts", factor="arm", baseline="absorb the scent", metrics=metrics
    )
    print("\nEach control minus the absorbing ghosts, with 95% intervals:")
    print(differences[["arm", "metric", "difference", "low", "high"]].round(2).to_string(index=False))

    # Show a typical match and not the best one: the seed whose hunt by absorbing ghosts is of median length.
    table = results.table
    seed = table[table["arm"] == "absorb the scent"].sort_values("ticks")["seed"].iloc[options.repeats // 2]
    replays = {row["arm"]: results.replay(row) for _, row in table[table["seed"] == seed].iterrows()}
    absorbing, passing = replays["absorb the scent"], replays["let it pass"]
    absorbing.beside(passing, titles=["Ghosts absorb the scent", "Ghosts let it pass"]).save("pacman.html")

    figure, axes = plt.subplots(1, 3, figsize=(16, 4.8), layout="constrained")
    for ax, arm in zip(axes, ("absorb the scent", "let it pass"), strict=False):
        ending = "caught after" if replays[arm].metrics["winner"] == "ghosts" else "still free after"
        sw.plot.trajectories(replays[arm], ax=ax)
        ax.set_title(f"Ghosts {arm}: {ending} {replays[arm].metrics['duration']:.0f} s", pad=26)
    sw.plot.time_to_win(results, team="ghosts", by="arm", ax=axes[2])
    figure.savefig("pacman.png", bbox_inches="tight")


if __name__ == "__main__":
    main()
