"""The language of rules: its parser, and the one spelling in which rules are written back."""

import functools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple, TypeVar

from swarmai._base.checks import choice, number, show

from .operators import CONJUNCTIONS, DISJUNCTIONS
from .terms import MAX_MAGNITUDE

MAX_RULES = 100_000
MAX_DEPTH = 64

QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
UNSIGNED = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
NUMBER = rf"[-+]?{UNSIGNED}"

_HEDGES = frozenset({"not", "very", "somewhat", "extremely", "seldom", "any"})
_ENDINGS = frozenset({"and", "or", "then", "with", "(", ")", ",", ""})
_RESERVED = _ENDINGS | _HEDGES | {"if", "is"}
_TOKEN = re.compile(rf'{QUOTED}|[^\s(),"]+|\S')
_PLAIN_NAME = re.compile(r"[\w.\-]+")


class Is(NamedTuple):
    """A proposition. A number among its hedges is a power. Only after "any" is there no term."""

    variable: str
    hedges: tuple[str | float, ...]
    term: str | None


class Not(NamedTuple):
    part: "Condition"


class Join(NamedTuple):
    word: str
    parts: tuple["Condition", ...]


Condition = Is | Not | Join
_Part = TypeVar("_Part")


class Parts(NamedTuple):
    """A parsed rule."""

    condition: Condition
    conclusions: tuple[Is, ...]
    weight: float


def walk(condition: Condition) -> Iterator[Condition]:
    """A condition, and every one within it."""
    yield condition
    if not isinstance(condition, Is):
        for part in condition.parts if isinstance(condition, Join) else [condition.part]:
            yield from walk(part)


def quote(name: str) -> str:
    """A name as it is written in a rule."""
    if _PLAIN_NAME.fullmatch(name) and name.lower() not in _RESERVED:
        return name
    return json.dumps(name, ensure_ascii=False)


def unquote(token: str) -> str:
    if not token.startswith('"'):
        return token
    try:
        return str(json.loads(token))
    except ValueError:
        raise ValueError(f"a quoted name is not closed or has a bad escape: {token[:200]}") from None


def spell(condition: Condition, inside: str = "") -> str:
    """The text of a condition, with the brackets that it needs inside an "and", "or" or "not"."""
    if isinstance(condition, Is):
        hedges = [hedge if isinstance(hedge, str) else f"power({hedge!r})" for hedge in condition.hedges]
        term = [] if condition.term is None else [quote(condition.term)]
        return " ".join([quote(condition.variable), "is", *hedges, *term])
    if isinstance(condition, Not):
        return "not " + spell(condition.part, "not")
    text = f" {condition.word} ".join(spell(part, condition.word) for part in condition.parts)
    return text if not inside or (inside, condition.word) == ("or", "and") else f"({text})"


def spell_rule(
    condition: Condition, conclusions: Sequence[Is], weight: float, separator: str = " and "
) -> str:
    text = f"if {spell(condition)} then {separator.join(map(spell, conclusions))}"
    return text if weight == 1 else f"{text} with {weight!r}"


class Parser:
    """Reads one rule, a token at a time, so that one that nests too deep is refused at once."""

    def __init__(self, text: str) -> None:
        self._matches = _TOKEN.finditer(text)
        self._token = self._word = ""
        self._depth = 0
        self.separators: list[str] = []  # between the conclusions
        self.leans_on_precedence = False  # whether reading from left to right would give another rule
        self._advance()

    def rule(self) -> Parts:
        self._expect("if")
        condition = self._disjunction()
        self._expect("then", '"and", "or" or "then"')
        conclusions = self._conclusions()
        weight = self._number("a rule's weight", 1) if self._accept("with") else 1.0
        if self._word in ("and", ","):
            raise ValueError(
                "a weight ends the rule: write decimals with a point, and one rule for each weight"
            )
        self._expect("", "the end of the rule")
        return Parts(condition, tuple(conclusions), weight)

    def _advance(self) -> str:
        taken, match = self._token, next(self._matches, None)
        self._token = match[0] if match else ""
        self._word = self._token.lower()
        return taken

    def _accept(self, word: str) -> bool:
        found = self._word == word
        if found:
            self._advance()
        return found

    def _unexpected(self, expected: str) -> ValueError:
        found = show(self._token) if self._token else "the end of the rule"
        return ValueError(f"expected {expected}, but found {found}")

    def _expect(self, word: str, expected: str = "") -> None:
        if not self._accept(word):
            raise self._unexpected(expected or f'"{word}"')

    def _number(self, name: str, high: float) -> float:
        if not re.fullmatch(NUMBER, self._token):
            raise self._unexpected(f"a number as {name}")
        return number(name, float(self._advance()), 0, high) + 0.0

    def _name(self, kind: str) -> str:
        if self._word in _ENDINGS:
            raise self._unexpected(f"the name of a {kind}")
        return self._advance()

    def _joined(self, word: str, part: Callable[[], Condition]) -> Condition:
        parts = [part()]
        while self._accept(word):
            parts.append(part())
        return parts[0] if len(parts) == 1 else Join(word, tuple(parts))

    def _disjunction(self) -> Condition:
        factors: list[int] = []

        def factor() -> Condition:
            self.leans_on_precedence |= len(factors) > 1 and factors[-1] > 0
            factors[-1] += 1
            return self._factor()

        def conjunction() -> Condition:
            factors.append(0)
            return self._joined("and", factor)

        return self._joined("or", conjunction)

    def _bracketed(self, inside: Callable[[], _Part], expected: str) -> _Part:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"brackets may nest at most {MAX_DEPTH} deep")
        part = inside()
        self._expect(")", expected)
        self._depth -= 1
        return part

    def _factor(self) -> Condition:
        negated = False
        while self._accept("not"):
            negated = not negated
        if self._accept("("):
            condition = self._bracketed(self._disjunction, '"and", "or" or ")"')
        else:
            condition = self._proposition()
        if not negated:
            return condition
        return condition.part if isinstance(condition, Not) else Not(condition)

    def _proposition(self) -> Is:
        variable = unquote(self._name("variable"))
        self._expect("is", f'"is" after {show(variable)}')
        hedges: list[str | float] = []
        while len(hedges) <= MAX_DEPTH:
            token = self._name("term")
            word = token.lower()
            if word == "power" and self._accept("("):
                hedges.append(self._number("a power", MAX_MAGNITUDE))
                self._expect(")")
            elif word == "any":
                return Is(variable, (*hedges, word), None)
            elif word in _HEDGES and self._word not in _ENDINGS:
                hedges.append(word)
            else:
                return Is(variable, tuple(hedges), unquote(token))
        raise ValueError(f"hedges may nest at most {MAX_DEPTH} deep")

    def _conclusions(self) -> list[Is]:
        conclusions = []
        while True:
            if self._accept("("):
                conclusions += self._bracketed(self._conclusions, '"and" or ")"')
            else:
                conclusions.append(self._conclusion())
            if self._word not in ("and", ","):
                return conclusions
            self.separators.append(self._advance().lower())

    def _conclusion(self) -> Is:
        conclusion = self._proposition()
        if conclusion.term is None:
            raise ValueError('a conclusion needs a term; if one is named "any", put it in double quotes')
        return conclusion


@dataclass(frozen=True)
class Rule:
    """One rule with its own "and" and "or". Plain text will do where these are the system's.

    Attributes
    ----------
    text
        The rule in a standard spelling. ``str(rule)`` gives it too.
    threshold
        The rule does not fire if its strength is less than this.

    Examples
    --------
    >>> print(Rule("IF (ammo IS low) OR (range IS NOT very far) THEN fire IS rare WITH .5"))
    if ammo is low or range is not very far then fire is rare with 0.5
    """

    text: str
    _: KW_ONLY
    conjunction: str = "min"
    disjunction: str = "max"
    threshold: float = 0.0
    _parts: Parts = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f'a rule must be text such as "if a is b then c is d", not {show(self.text)}')
        choice("conjunction", self.conjunction, CONJUNCTIONS)
        choice("disjunction", self.disjunction, DISJUNCTIONS)
        parts = Parser(self.text).rule()
        threshold = number("threshold", self.threshold, 0, 1) + 0.0
        vars(self).update(_parts=parts, text=spell_rule(*parts), threshold=threshold)

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the text, which is much smaller than the parsed rule."""
        options = {"conjunction": self.conjunction, "disjunction": self.disjunction}
        return functools.partial(Rule, **options, threshold=self.threshold), (self.text,)


def parts_of(rule: Rule) -> Parts:
    return rule._parts


def check_rule_count(count: int) -> None:
    if count > MAX_RULES:
        raise ValueError(f"a system may have at most {MAX_RULES:,} rules")
