"""The command that describes a map file, and converts it."""

import contextlib
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import swarmai as sw
from swarmai._kernels.grid.terrain import count_areas

from .errors import plain_errors

_PREVIEW_WIDTH, _PREVIEW_HEIGHT = 100, 60


def _walls(options: list[str]) -> list[Any]:
    """Takes a list as Python spells it too: `--walls '["black", "#cdcdcd"]'`."""
    items: list[Any] = []
    for option in options:
        listed = re.fullmatch(r"\[(.+)\]|(.+,.+)", option.strip(), re.DOTALL)
        for word in (listed[1] or listed[2]).split(",") if listed else [option]:
            item: Any = re.sub(r'^"(.+)"$', r"\1", word.strip()) if listed else word
            with contextlib.suppress(ValueError):
                item = float(item)
            items.append(item)
    return items


def _legend(options: list[str]) -> dict[str, Any]:
    legend: dict[str, Any] = {}
    for option in options:
        for entry in re.split(r"(?<=\w),", option) if option.count("=") > 1 else [option]:
            key, equals, meaning = entry.rpartition("=")
            if not equals:
                raise ValueError(f"--legend takes KEY=MEANING, such as Z=wall or 7=2.5, not {entry!r}")
            legend[key] = meaning
            with contextlib.suppress(ValueError):
                legend[key] = float(meaning)
    return legend


def _preview(grid: sw.Grid) -> str:
    width = max(1, min(grid.width, _PREVIEW_WIDTH, _PREVIEW_HEIGHT * grid.width // grid.height))
    small = grid.resized(width)
    symbols = np.where(small.passable, ".", np.where(small.transparent, "~", "#"))
    rows = ["".join(row) for row in symbols[:_PREVIEW_HEIGHT]]
    if len(np.unique(grid.cost[grid.passable])) > 1:
        rows.append("(The floor has several costs, which are not shown.)")
    if symbols[:_PREVIEW_HEIGHT].shape != grid.passable.shape:
        rows.append("(Shrunk to fit, so narrow passages may look closed.)")
    return "\n".join(rows)


def _describe(grid: sw.Grid) -> str:
    areas = count_areas(grid.passable)
    if len(areas) > 1:
        floor = f"The floor is in {len(areas):,} separate areas, and the largest has {areas.max():,} cells."
    else:
        floor = "All the floor is connected." if len(areas) else "There is no floor."
    return f"{repr(grid)[1:-1]}. {floor}"


@plain_errors()
def describe_map(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A map file, or a built-in map's name.")],
    legend: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=MEANING",
            help="What a symbol, number, colour or tile is: wall, floor, chasm or a cost. Repeatable.",
        ),
    ] = None,
    walls: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT",
            help="The symbols ('#%'), numbers (77,395) or colours (black) that are walls. All else is floor.",
        ),
    ] = None,
    layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A Tiled layer with walls. Repeatable.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="LEVEL", help="In a picture, darker than this (0 to 255) is wall.")
    ] = None,
    width: Annotated[
        int | None, typer.Option(metavar="N", help="Resize it to this many cells across.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save it as .map, .txt, .csv, .tsv, .npy or .png.")
    ] = None,
) -> None:
    """Show how a map file is read, and convert it."""
    grid = sw.Grid.load(
        file,
        legend=_legend(legend or []),
        walls=_walls(walls) if walls else None,
        layer=layer or None,
        threshold=threshold,
    )
    lines = [_describe(grid)]
    if width is not None:
        grid = grid.resized(width)
        lines.append(f"Resized to {_describe(grid)}")
    if out is not None:
        grid.save(out)
        lines.append(f"Wrote {out}")
    print(_preview(grid), "", *lines, sep="\n")
