"""Numbers and keywords, as the readers of all formats take them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from swarmai._base.checks import show, unknown
from swarmai._kernels.fuzzy.operators import ALLOWED
from swarmai._kernels.fuzzy.rules import NUMBER
from swarmai._kernels.fuzzy.terms import Term

_Value = TypeVar("_Value")
_NUMBER = re.compile(rf"{NUMBER}|[-+]?(?:inf|infinity|nan)", re.IGNORECASE | re.ASCII)


def to_number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        hint = "; write decimals with a point" if re.fullmatch(r"[-+]?\d+,\d+", text) else ""
        raise ValueError(f"expected a number, but found {show(text)}{hint}")
    return float(text)


def look_up(kind: str, word: str, table: Mapping[str, _Value]) -> _Value:
    """The entry for a keyword in any letter case."""
    lowered = word.lower()
    for key, value in table.items():
        if key.lower() == lowered:
            return value
    raise ValueError(unknown(f"or unsupported {kind}", word, table))


def keyword(kind: str, word: str, known: Iterable[str]) -> str:
    """The usual spelling of a keyword in any letter case."""
    return look_up(kind, word, {name: name for name in known})


def signed_by_fuzzylite(text: str, comment_mark: str) -> bool:
    """Whether a comment at the top says that FuzzyLite wrote the file."""
    signature = rf"^[ \t]*+{comment_mark}.*generated (?:with|by) \w*fuzzylite"
    return bool(re.search(signature, text[:2000], re.IGNORECASE | re.MULTILINE))


def method(kind: str, word: str, table: Mapping[str, str]) -> str:
    """Our name for a format's operator, if it can serve as this kind."""
    return look_up(kind, word, {key: name for key, name in table.items() if name in ALLOWED[kind]})


def make_term(kind: str, values: Sequence[float], count: int, make: Callable[..., Term]) -> Term:
    if len(values) != count:
        raise ValueError(f"{kind} takes {count} number{'s' * (count != 1)}, not {len(values)}")
    return make(*values)


def paired(values: Sequence[float]) -> list[tuple[float, float]]:
    if not values or len(values) % 2:
        raise ValueError(f"a list of points takes pairs of numbers, but there are {len(values)}")
    return list(zip(values[::2], values[1::2], strict=True))
