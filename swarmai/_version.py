"""The versions that results are stamped with."""

__version__ = "2.0.0"

MODEL_VERSION = 2
"""Rises when a change alters the trajectory of any match."""
