"""A flock's settings: their limits, and the form in which the core takes them."""

import math
from typing import Any

from swarmai._base.checks import choice, integer, number, show

MAX_AGENTS = 10_000_000
MODELS = ("reynolds", "vicsek", "couzin")

# Within these bounds no square or sum in a step can leave the range of float32.
MIN_LENGTH = 1e-6
MAX_LENGTH = 1e9
_MAX_WEIGHT = 1e6

RANGES = {
    "radius": (MIN_LENGTH, MAX_LENGTH),
    **dict.fromkeys(("separation_radius", "alignment_radius", "cohesion_radius"), (0, MAX_LENGTH)),
    **dict.fromkeys(("cohesion", "separation", "alignment"), (-_MAX_WEIGHT, _MAX_WEIGHT)),
    **dict.fromkeys(("min_speed", "max_speed"), (0, MAX_LENGTH)),
    **dict.fromkeys(("view_angle", "noise"), (0, math.tau)),
    "max_turn": (0, math.pi),
}
"""The settings that may change between steps."""
_OPTIONAL = ("alignment_radius", "cohesion_radius", "max_turn")


def checked_settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = given | {
        name: number(name, given[name], *bounds)
        for name, bounds in RANGES.items()
        if name not in _OPTIONAL or given[name] is not None
    }
    settings["model"], settings["seed"] = (
        choice("model", given["model"], MODELS),
        integer("seed", given["seed"], 0, 2**64 - 1),
    )
    if settings["min_speed"] > settings["max_speed"]:
        raise ValueError(
            f"min_speed must be at most max_speed, {show(given['max_speed'])}, not {show(given['min_speed'])}"
        )
    if given["max_neighbors"] is not None:
        settings["max_neighbors"] = min(integer("max_neighbors", given["max_neighbors"], 1), MAX_AGENTS)
        radii = {settings["alignment_radius"], settings["cohesion_radius"]} - {None, settings["radius"]}
        if radii or settings["model"] != "reynolds" or settings["view_angle"] < math.tau:
            raise ValueError(
                "max_neighbors works only in Reynolds's model, with one radius and no blind angle"
            )
    return settings


def for_core(settings: dict[str, Any]) -> dict[str, Any]:
    """The core's `radius` is the largest that the model uses."""
    model, radius = settings["model"], settings["radius"]
    alignment, cohesion = (radius if settings[name] is None else settings[name] for name in _OPTIONAL[:2])
    separation = min(settings["separation_radius"], radius)
    return settings | {
        "model": MODELS.index(model),
        "radius": max(alignment, MIN_LENGTH, *(() if model == "vicsek" else (cohesion, separation))),
        "separation_radius": separation,
        "alignment_radius": alignment,
        "cohesion_radius": cohesion,
        "min_speed": settings["min_speed" if model == "reynolds" else "max_speed"],
        "max_turn": math.tau if settings["max_turn"] is None else settings["max_turn"],
        "max_neighbors": settings["max_neighbors"] or 0,
    }
