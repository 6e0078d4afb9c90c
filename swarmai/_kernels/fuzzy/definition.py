"""What a fuzzy system is made of."""

from collections.abc import Mapping
from typing import NamedTuple

from .rules import Rule
from .variable import Variable


class Definition(NamedTuple):
    """The checked parts of a System, for the code that draws or examines it."""

    name: str
    inputs: Mapping[str, Variable]
    outputs: Mapping[str, Variable]
    rules: tuple[Rule, ...]
