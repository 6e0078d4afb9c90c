"""An experiment: all that fixes the rows of a sweep."""

import dataclasses
from typing import Any

from swarmai import _version

from .design import Design


@dataclasses.dataclass(frozen=True, eq=False)
class Experiment:
    """All that fixes the rows of a sweep, in plain values. It is what a folder's manifest holds."""

    release: str
    """The last version of swarmai to add rows."""
    model_version: int
    seed: int
    scenario: dict[str, Any]
    strategies: dict[str, str]
    """The fingerprint of each Python strategy in use."""
    measures: dict[str, str]
    """The fingerprint of each measure."""
    columns: dict[str, str]
    """The type of each built-in metric."""
    design: Design
    teams: list[str]
    """Those of every condition."""

    @property
    def squads(self) -> list[str]:
        """In order. The columns tell, also where a factor adds a squad to the scenario."""
        return [name.removesuffix(".survivors") for name in self.columns if name.endswith(".survivors")]

    @property
    def other_model(self) -> str | None:
        """Why its matches cannot be played here, if they are of another model."""
        if self.model_version == _version.MODEL_VERSION:
            return None
        return (
            f"these matches were played by model version {self.model_version}, and this swarmai has version "
            f"{_version.MODEL_VERSION}; to resume or replay them, use swarmai {self.release}"
        )

    def including(self, earlier: "Experiment") -> "Experiment":
        """This experiment, with the conditions, repeats and functions of an earlier run of it."""
        return dataclasses.replace(
            self,
            strategies=earlier.strategies | self.strategies,
            measures=earlier.measures | self.measures,
            design=self.design.including(earlier.design),
            teams=list(dict.fromkeys(self.teams + earlier.teams)),
        )
