"""Runs the tools that build and install the package."""

import os
import runpy
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
INCLUDES = ["-I", ROOT / "csrc", "-I", ROOT / "tests/release"]


def run(*command, cwd=None, status=0, **variables):
    """The output of a command that must end with `status`. It finds the checkout only if it runs there."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "MYPYPATH")}
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == status, f"{' '.join(words[:12])}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def link_with_core(compiler, *arguments, cwd):
    """Makes a.out from a C program and the core, without its bindings."""
    setup = runpy.run_path(str(ROOT / "setup.py"))
    sources = [path for path in (ROOT / "csrc").rglob("*.c") if path.parent.name != "python"]
    flags = [*setup["GCC_FLAGS"], *setup["GCC_WARNINGS"], "-Werror", *INCLUDES]
    run(compiler, *flags, *arguments, *sources, "-lm", cwd=cwd)
