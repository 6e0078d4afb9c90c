"""Prints the tables of docs/performance.md: all of them, or those named as arguments. Then it lists the
targets that were missed, on standard error."""

import importlib
import logging
import os
import platform
import re
import sys
from importlib import metadata
from pathlib import Path

import swarmai as sw

BENCHMARKS = (
    "matches",
    "crowds",
    "pursuit",
    "fights",
    "paths",
    "grids",
    "diffusion",
    "flocks",
    "fuzzy",
    "tactics",
    "strategies",
    "rules",
    "objectives",
    "learning",
    "sweeps",
    "league",
    "replays",
    "live",
)
LIBRARIES = [
    "numpy",
    "scipy",
    "numba",
    "mesa",
    "pyrvo",
    "pyastar2d",
    "dijkstra3d",
    "tcod",
    "w9-pathfinding",
    "pyfuzzylite",
    "scikit-fuzzy",
    "magent2",
    "distributed",
]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    return (
        f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores, {sw.simd()} kernels, "
        f"{platform.system()}, Python {platform.python_version()}; {versions}."
    )


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        raise SystemExit(f"choose from {', '.join(BENCHMARKS)}")
    logging.disable(logging.INFO)  # a peer turns on every library's log
    print(hardware())
    missed = []
    for name in names or BENCHMARKS:
        module = importlib.import_module(f"{__package__}.{name}")
        print(f"\n## {name.capitalize()}\n\n{(module.__doc__ or '').strip()}\n")
        if note := getattr(module, "NOTE", ""):
            print(f"**Note.** {note}\n")
        print("| Work | Measured | Figure |\n|---|---|---|")
        for row in module.run():
            print(f"| {' | '.join(row.cells())} |", flush=True)
            if target := row.missed_target():
                missed.append(f"{row.work}: {row.cells()[-1]}, where the target is {target}")
    print("\nTargets missed:", *missed or ["none"], sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
