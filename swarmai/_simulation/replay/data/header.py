"""The JSON header of a replay's file."""

import json
import math
from dataclasses import asdict
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
import pydantic
from pydantic import Field

from swarmai._base import checks
from swarmai._core import MAX_AGENTS, MAX_LAYERS, MAX_ZONES

from .migration import FORMAT_VERSION
from .recording import KINDS, Recording, SquadInfo, ZoneInfo

# JSON has no NaN, so a file has null both for a number that is NaN and for one of these texts that is None.
_TEXT_METRICS = ("outcome", "winner", "reason")


class _Version(pydantic.BaseModel, defer_build=True):
    format: Literal["swarmai replay"]
    version: Annotated[int, Field(ge=1)]


class _Header(_Version):
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    model_version: Annotated[int, Field(ge=0)]
    squads: Annotated[tuple[SquadInfo, ...], Field(min_length=1)]
    metrics: dict[str, bool | int | float | str | None]
    event_kinds: tuple[str, ...] = ()
    zones: Annotated[tuple[ZoneInfo, ...], Field(max_length=MAX_ZONES)] = ()
    layers: Annotated[tuple[str, ...], Field(max_length=MAX_LAYERS)] = ()


_Model = TypeVar("_Model", bound=_Version)


def _parse(model: type[_Model], text: bytes) -> _Model:
    try:
        return model.model_validate_json(text, strict=True)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, ['header', *problem['loc']]))}: {problem['msg']}") from None


def read_version(text: bytes) -> int:
    """The rest of a newer version's header may be laid out in any way."""
    return _parse(_Version, text).version


def read_header(text: bytes) -> dict[str, Any]:
    """The fields of a Recording that are neither its arrays nor its map."""
    header = _parse(_Header, text)
    checks.integer("the number of agents", sum(squad.count for squad in header.squads), 0, MAX_AGENTS)
    for kind, listed in (("squads", header.squads), ("zones", header.zones)):
        if len({entry.name for entry in listed}) < len(listed):
            raise ValueError(f"two {kind} have the same name")
    return {
        "seed": header.seed,
        "model_version": header.model_version,
        "squads": header.squads,
        "metrics": {
            name: math.nan if value is None and name not in _TEXT_METRICS else value
            for name, value in header.metrics.items()
        },
        "event_kinds": (*KINDS, *header.event_kinds[len(KINDS) :]),
        "zones": header.zones,
        "layers": header.layers,
    }


def write_header(recording: Recording) -> bytes:
    header = {
        "format": "swarmai replay",
        "version": FORMAT_VERSION,
        "seed": recording.seed,
        "model_version": recording.model_version,
        "squads": [asdict(squad) for squad in recording.squads],
        "metrics": {name: value if value == value else None for name, value in recording.metrics.items()},
        "event_kinds": recording.event_kinds,
        "zones": [asdict(zone) for zone in recording.zones],
        "layers": recording.layers,
    }
    return json.dumps(header, default=np.generic.item).encode()
