"""Fuzzy systems: terms, rules and inference. Users know it as `swarmai.fuzzy`."""

from .system import System

__all__ = ["System"]
