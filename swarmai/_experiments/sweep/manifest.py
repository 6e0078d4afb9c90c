"""A folder's manifest, which says what experiment it holds."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pydantic

from swarmai._base.checks import show
from swarmai._base.files import read_text, write_text

from .design import MAX_MATCHES, Design, Label, Level, check_size
from .experiment import Experiment
from .measures import check_measure_names
from .migrations import FORMAT_VERSION, migrate_manifest
from .rows import PLACE_COLUMNS, TEXT_COLUMNS, check_factor_names

FORMAT = "swarmai sweep"

_MAX_BYTES = 256 << 20


class _Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, allow_inf_nan=False)


class _Level(_Strict):
    label: Label
    settings: dict[str, Any]


class _Factor(_Strict):
    name: str
    levels: list[_Level]


class _Column(_Strict):
    name: str
    type: Literal["string", "int32", "int64", "uint32", "uint64", "float32", "float64"]


class _Manifest(_Strict):
    """Factors and columns are lists, since their order matters and a JSON tool may sort an object's keys.

    Unknown fields are ignored.
    """

    id: str
    swarmai_version: str
    model_version: int
    seed: Annotated[int, pydantic.Field(ge=0, lt=2**64)]
    scenario: dict[str, Any]
    strategies: dict[str, str]
    measures: dict[str, str]
    columns: list[_Column]
    teams: list[str]
    factors: list[_Factor]
    cells: Annotated[
        list[list[Annotated[int, pydantic.Field(ge=0, lt=MAX_MATCHES)]]], pydantic.Field(min_length=1)
    ]
    repeats: list[Annotated[int, pydantic.Field(ge=1)]]


def write_manifest(path: Path, identity: str, experiment: Experiment) -> None:
    design = experiment.design
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "swarmai_version": experiment.release,
        "model_version": experiment.model_version,
        "id": identity,
        "seed": experiment.seed,
        "scenario": experiment.scenario,
        "strategies": experiment.strategies,
        "measures": experiment.measures,
        "columns": [{"name": name, "type": kind} for name, kind in experiment.columns.items()],
        "teams": experiment.teams,
        "factors": [
            {"name": name, "levels": [{"label": one.label, "settings": one.settings} for one in levels]}
            for name, levels in design.levels.items()
        ],
        "cells": design.conditions.tolist(),
        "repeats": design.repeats.tolist(),
    }
    entries = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    text = "{\n" + ",\n".join(entries) + "\n}\n"
    if len(text) > _MAX_BYTES:
        raise ValueError(
            f"{path} would pass the {_MAX_BYTES >> 20} MiB allowed; use fewer maps or conditions"
        )
    write_text(path, text)


def read_manifest(path: Path) -> tuple[str, Experiment]:
    """The folder's id, and its experiment."""
    text = read_text(path, max_bytes=_MAX_BYTES)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not the manifest of a swarmai sweep")
    version: Any = document.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{path} has format version {show(version)}, and this swarmai reads up to "
            f"version {FORMAT_VERSION}; a newer format needs a newer swarmai"
        )
    try:
        stored = _Manifest.model_validate(migrate_manifest(document, int(version)))
        return stored.id, _experiment(stored)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(
            f"{path} is damaged: {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        ) from None
    except ValueError as error:
        raise ValueError(f"{path} cannot be used: {error}") from None


def _design(stored: _Manifest) -> Design:
    check_size(sum(stored.repeats))
    levels = {
        factor.name: [Level(one.label, one.settings) for one in factor.levels] for factor in stored.factors
    }
    if len(stored.repeats) != len(stored.cells) or any(
        len(condition) != len(levels) for condition in stored.cells
    ):
        raise ValueError("its conditions do not match its factors and repeats")
    conditions = np.array(stored.cells, np.int32)
    counts = [len({level.label for level in listed}) for listed in levels.values()]
    if counts != [len(listed) for listed in levels.values()] or len(np.unique(conditions, axis=0)) < len(
        conditions
    ):
        raise ValueError("it has a level or a condition twice")
    if (conditions >= counts).any():
        raise ValueError("a condition names a level that is not there")
    return Design(levels, conditions, np.array(stored.repeats, np.int64))


def _experiment(stored: _Manifest) -> Experiment:
    design = _design(stored)
    columns: dict[str, str] = {column.name: column.type for column in stored.columns}
    if any(columns.get(name) != "string" for name in TEXT_COLUMNS) or columns.get("ticks") != "int64":
        raise ValueError(f"it must have the text columns {', '.join(TEXT_COLUMNS)}, and ticks")
    check_factor_names(design, columns)
    check_measure_names(stored.measures, [*design.levels, *PLACE_COLUMNS, *columns])
    return Experiment(
        release=stored.swarmai_version,
        model_version=stored.model_version,
        seed=stored.seed,
        scenario=stored.scenario,
        strategies=stored.strategies,
        measures=stored.measures,
        columns=columns,
        design=design,
        teams=stored.teams,
    )
