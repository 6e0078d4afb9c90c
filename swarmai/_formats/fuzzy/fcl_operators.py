"""The Fuzzy Control Language's words for operators, and what a block gets for one that it leaves out."""

from collections.abc import Iterable
from typing import NamedTuple

from swarmai._kernels.fuzzy.rules import Join, Rule, parts_of, walk

from .tokens import look_up, method

_OPERATORS = {
    "MIN": "min",
    "PROD": "product",
    "BDIF": "bounded_difference",
    "EPROD": "einstein_product",
    "HPROD": "hamacher_product",
    "HAMACHER": "hamacher_product",
    "DPROD": "drastic_product",
    "DMIN": "drastic_product",
    "NMIN": "nilpotent_minimum",
    "NIPMIN": "nilpotent_minimum",
    "MAX": "max",
    "SUM": "sum",
    "BSUM": "bounded_sum",
    "ASUM": "probabilistic_sum",
    "PROBOR": "probabilistic_sum",
    "ESUM": "einstein_sum",
    "EINSTEIN": "einstein_sum",
    "HSUM": "hamacher_sum",
    "DSUM": "drastic_sum",
    "DMAX": "drastic_sum",
    "NMAX": "nilpotent_maximum",
    "NIPMAX": "nilpotent_maximum",
}
_SETTINGS = {"AND": "conjunction", "OR": "disjunction", "ACT": "implication", "ACCU": "aggregation"}
# A block that names only one of "and" and "or" gets the other by De Morgan's law.
_DUALS = {
    "min": "max",
    "product": "probabilistic_sum",
    "bounded_difference": "bounded_sum",
    "einstein_product": "einstein_sum",
    "hamacher_product": "hamacher_sum",
    "drastic_product": "drastic_sum",
    "nilpotent_minimum": "nilpotent_maximum",
}
_DUALS |= {disjunction: conjunction for conjunction, disjunction in _DUALS.items()}
# jFuzzyLogic pairs the words that it knows in the same way, but for two.
_JFUZZYLOGIC_PARTNERS = {
    word: _DUALS[_OPERATORS[word]]
    for word in ("MIN", "PROD", "BDIF", "DMIN", "NIPMIN", "MAX", "ASUM", "BSUM", "DMAX", "NIPMAX")
} | {"HAMACHER": "einstein_sum", "EINSTEIN": "hamacher_product"}
_OTHER = {"conjunction": "disjunction", "disjunction": "conjunction"}


class Setting(NamedTuple):
    """A statement such as "AND : MIN", and our names for its two sides."""

    key: str
    word: str
    kind: str
    name: str


def read_setting(key: str, word: str, *, fuzzylite: bool) -> Setting:
    kind = look_up("setting", key, _SETTINGS)
    # The standard's NSUM scales the whole outline, which moves no result. FuzzyLite's cuts it off at 1.
    normalized = {"NSUM": "bounded_sum" if fuzzylite else "sum"}
    return Setting(key.upper(), word.upper(), kind, method(kind, word, _OPERATORS | normalized))


def connectives(settings: Iterable[Setting]) -> dict[str, str]:
    """The conjunction and the disjunction of a block."""
    found = {"conjunction": "min", "disjunction": "max"}
    stated = [setting for setting in settings if setting.kind in found]
    for _, word, kind, name in stated:
        found[_OTHER[kind]] = _JFUZZYLOGIC_PARTNERS.get(word, _DUALS[name])
    return found | {setting.kind: setting.name for setting in stated}


def overridden(settings: Iterable[Setting], rules: Iterable[Rule]) -> str | None:
    """A warning, if the rules use a connective that jFuzzyLogic would replace with the other's partner."""
    stated = [setting for setting in settings if setting.kind in _OTHER]
    if len(stated) != 2 or any(setting.word not in _JFUZZYLOGIC_PARTNERS for setting in stated):
        return None
    first, last = stated
    partner = _JFUZZYLOGIC_PARTNERS[last.word]
    used = (part.word for rule in rules for part in walk(parts_of(rule).condition) if isinstance(part, Join))
    if partner == first.name or first.key.lower() not in used:
        return None
    return (
        f"{first.key} : {first.word} and {last.key} : {last.word} are both used, as the file says. "
        f"jFuzzyLogic lets the later one set both, so that its {first.key} is {partner}: "
        f"for its results, remove {first.key} : {first.word}"
    )
