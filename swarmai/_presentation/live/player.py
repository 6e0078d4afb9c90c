"""A person's input to a match: steering is a strategy's orders, and all else is rules."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmai._simulation.match import DecoratedStrategy, Rules, SquadView, World, undecorated
from swarmai._simulation.match import rules as as_rules


class Player:
    """The strategy of the squads under control. Its attributes are what the browser last said."""

    def __init__(self) -> None:
        self.direction, self.pointer = np.zeros(2), np.full(2, np.nan)
        self.follows = self.fires = False

    def __call__(self, view: SquadView) -> NDArray[np.float64]:
        """An agent strikes what it touches, but shoots only when told, at the enemy nearest the pointer."""
        points = not np.isnan(self.pointer[0])
        if len(view.enemies.ids):
            aims = np.tile(self.pointer, (len(view.ids), 1)) if points and self.fires else view.positions
            gaps = np.linalg.norm(view.enemies.positions - aims[:, None], axis=2)
            touches = gaps.min(axis=1) < view.radii + view.enemies.radii.max() + _REACH
            view.attack(np.where(self.fires | touches, view.enemies.ids[gaps.argmin(axis=1)], -1))
        view.act(self.fires)
        return (
            view.toward(self.pointer)
            if points and self.follows
            else np.tile(self.direction, (len(view.ids), 1))
        )


_REACH = 0.2


class Edits:
    """What is to be done to the world when its rules are next called."""

    def __init__(self) -> None:
        self.cells: list[tuple[NDArray[np.intp], bool]] = []
        self.speeds: dict[int, float] = {}

    def around(self, rules: Rules | None) -> DecoratedStrategy:
        """Rules that make the edits, and then call the user's. They take the same parameters as those."""
        function, options = undecorated(rules or (lambda world: None))

        @functools.wraps(function)
        def edit(world: World, **parameters: Any) -> None:
            cells, speeds, self.cells, self.speeds = self.cells, self.speeds, [], {}
            for listed, is_floor in cells:
                world.set_cells(listed, is_floor)
            for squad, speed in speeds.items():
                world.speeds[world.squads == squad] = speed
            function(world, **parameters)

        return as_rules(edit, every=options.every, state=options.state)
