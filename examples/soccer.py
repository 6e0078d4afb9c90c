"""Repenning's soccer: the balls, the goals and both teams have a scent, and nobody plans a route.

Players climb the scent of the balls, and kick to where the goal smells strongest. Those who also heed the
teams' scents spread out, and kick towards mates and away from opponents. Red heeds them, and blue does not
unless asked to. The rules are our own, built on his idea. Writes soccer.png.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import swarmai as sw

WIDTH, HEIGHT = 45, 29
NAMES, COLORS = ("red", "blue"), ("#d55e00", "#0072b2")
STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
ANGLES = np.arange(16) * np.pi / 8
HEADINGS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
# The cells that each of 16 kicks sends the ball through, two in a tick.
KICKS = np.rint(HEADINGS[:, None] * np.arange(2, 9, 2)[:, None]).astype(int)

Cells = NDArray[np.int_]


def on_pitch(cells: Cells) -> Cells:
    return np.minimum(np.maximum(cells, 0), (WIDTH - 1, HEIGHT - 1))


def smell(field: sw.DiffusionField, cells: Cells) -> NDArray[np.float64]:
    """Scent fades by a factor a cell, so its logarithm weighs the near and the far alike."""
    return field.log_values[cells[..., 1], cells[..., 0]]


class Game:
    def __init__(self, players: int, balls: int, goals: int, heeds: tuple[bool, bool], seed: int) -> None:
        self.rng, self.heeds, self.score = np.random.default_rng(seed), heeds, [0, 0]
        self.players = self.rng.integers((WIDTH // 2, HEIGHT), size=(2, players, 2))
        self.players[1, :, 0] = WIDTH - 1 - self.players[1, :, 0]
        self.balls = np.array([self.kick_off() for _ in range(balls)])
        self.flights = [[] for _ in range(balls)]
        self.kicks = []  # team, start and end
        centres = (np.arange(goals) + 0.5) * HEIGHT / goals
        rows = [y for y in range(HEIGHT) if np.abs(y + 0.5 - centres).min() <= max(2.5 / goals, 1)]
        self.goals = [[(x, y) for y in rows] for x in (WIDTH - 1, 0)]  # those that each team attacks

        pitch = sw.Grid(np.ones((HEIGHT, WIDTH), bool))
        self.ball_scent, *self.team_scents = (sw.DiffusionField(pitch, decay=0.1) for _ in range(3))
        self.goal_scents = [sw.DiffusionField(pitch, decay=0.1) for _ in range(2)]
        for field, cells in zip(self.goal_scents, self.goals, strict=True):
            field.set_sources(cells)
            field.step(500)
        self.spread(200)

    def kick_off(self) -> Cells:
        return np.array([WIDTH // 2, self.rng.integers(HEIGHT)])

    def spread(self, iterations: int) -> None:
        for field, cells in zip(
            [self.ball_scent, *self.team_scents], [self.balls, *self.players], strict=True
        ):
            field.set_sources(cells)
            field.step(iterations)

    def kick(self, team: int, ball: int) -> None:
        flights = on_pitch(self.balls[ball] + KICKS)
        ends = flights[:, -1]
        appeal = smell(self.goal_scents[team], ends) + self.rng.normal(0, 0.5, len(ends))
        if self.heeds[team]:
            appeal += 0.5 * (smell(self.team_scents[team], ends) - smell(self.team_scents[1 - team], ends))
        self.flights[ball] = list(flights[appeal.argmax()])
        self.kicks.append((team, self.balls[ball].copy(), self.flights[ball][-1]))

    def run(self, team: int) -> None:
        players = self.players[team]
        steps = on_pitch(players[:, None] + STEPS)
        appeal = smell(self.ball_scent, steps) + self.rng.normal(0, 0.1, steps.shape[:2])
        if self.heeds[team]:
            # Those who smell a ball best chase it. The others make for free ground between it and the goal.
            others = np.argsort(-smell(self.ball_scent, players))[len(self.balls) + 1 :]
            appeal[others] += 0.7 * smell(self.goal_scents[team], steps[others])
            appeal[others] -= 1.5 * smell(self.team_scents[team], steps[others])
        players[:] = steps[np.arange(len(players)), appeal.argmax(axis=1)]

    def tick(self) -> None:
        self.spread(20)
        for ball, flight in enumerate(self.flights):
            if flight:
                self.balls[ball] = flight.pop(0)
                for team in (0, 1):
                    if tuple(self.balls[ball]) in self.goals[team]:
                        self.score[team] += 1
                        self.balls[ball], self.flights[ball] = self.kick_off(), []
            else:
                teams, _ = np.nonzero(np.abs(self.players - self.balls[ball]).max(axis=2) <= 1)
                if len(teams):
                    self.kick(self.rng.choice(np.unique(teams)), ball)
        self.run(0)
        self.run(1)


def draw(game: Game) -> None:
    figure, axes = plt.subplots(2, 3, figsize=(15, 6.6), layout="constrained")
    scents = {
        "Scent of the balls": game.ball_scent,
        "Scent of red": game.team_scents[0],
        "Scent of the goals that red attacks": game.goal_scents[0],
        "The last 12 kicks": None,
        "Scent of blue": game.team_scents[1],
        "Scent of the goals that blue attacks": game.goal_scents[1],
    }
    for ax, (title, field) in zip(axes.flat, scents.items(), strict=True):
        if field is None:
            sw.plot.grid(game.ball_scent.grid, ax=ax)
            for team, start, end in game.kicks[-12:]:
                ax.annotate(
                    "", end + 0.5, start + 0.5, arrowprops={"arrowstyle": "->", "color": COLORS[team]}
                )
        else:
            sw.plot.field(field, contours=6, ax=ax)
        for players, goals, color in zip(game.players, game.goals[::-1], COLORS, strict=True):
            ax.scatter(*(players + 0.5).T, s=60, color=color, edgecolor="white", zorder=3)
            ax.scatter(*(np.array(goals) + 0.5).T, marker="s", color=color)
        ax.scatter(*(game.balls + 0.5).T, color="white", edgecolor="black", zorder=4)
        ax.set_title(title)
    figure.savefig("soccer.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=7, help="on each side")
    parser.add_argument("--balls", type=int, default=1)
    parser.add_argument("--goals", type=int, default=1, help="at each end")
    parser.add_argument("--ticks", type=int, default=3000)
    parser.add_argument("--even", action="store_true", help="let blue heed the teams' scents too")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if min(options.players, options.balls, options.goals, options.ticks) < 1:
        parser.error("there must be at least one player, ball, goal and tick")

    game = Game(options.players, options.balls, options.goals, (True, options.even), options.seed)
    spreads = []
    for _ in range(options.ticks):
        game.tick()
        spreads.append(np.sqrt(game.players.var(axis=1).sum(axis=1)))
    for name, goals, spread in zip(NAMES, game.score, np.mean(spreads, axis=0), strict=True):
        print(f"{name}: {goals} goals, with players {spread:.1f} cells from their team's centre")
    draw(game)


if __name__ == "__main__":
    main()
