"""Runs the tools that build and install the package."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None, status=0, **variables):
    """The output of a command that must end with `status`. It finds the checkout only if it runs there."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "MYPYPATH")}
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == status, f"{' '.join(words[:12])}\n{done.stdout}\n{done.stderr}"
    return done.stdout
