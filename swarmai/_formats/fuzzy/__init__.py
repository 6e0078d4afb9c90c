"""Fuzzy systems as .fll, .fis and .fcl files. `load` picks the reader."""

from .load import load

__all__ = ["load"]
