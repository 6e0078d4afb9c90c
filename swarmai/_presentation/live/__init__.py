"""The live view. A `stage` runs a match, a flock or a field, and the `widget` passes on its frames."""

from .start import live

__all__ = ["live"]
