"""The `swarmai` command."""

import sys
from collections.abc import Sequence

from .errors import INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command and exits."""
    try:
        from .commands import app

        app(arguments, prog_name="swarmai")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
