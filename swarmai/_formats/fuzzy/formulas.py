"""Reads a formula that is linear in the inputs into its coefficients. No text is ever run."""

import re
from collections.abc import Sequence

from swarmai._base.checks import show
from swarmai._kernels.fuzzy.rules import MAX_DEPTH, UNSIGNED
from swarmai._kernels.fuzzy.terms import Constant, Linear

_TOKEN = re.compile(rf"{UNSIGNED}(?!\w)|[^\s()+\-*/^~%,]++|\S")

_Sum = dict[str | None, float]  # the coefficient of each input that occurs, and under None the constant


def _refusal(cause: str) -> ValueError:
    return ValueError(
        f"Function terms (formulas) must be linear in the inputs, such as 2 * a + 1, but {cause}"
    )


class _Parser:
    def __init__(self, text: str, inputs: Sequence[str]) -> None:
        self._matches, self._inputs = _TOKEN.finditer(text), frozenset(inputs)
        self._token = ""
        self._advance()

    def formula(self) -> _Sum:
        return self._closed_by("", 0)

    def _advance(self) -> str:
        taken, match = self._token, next(self._matches, None)
        self._token = match[0] if match else ""
        return taken

    def _closed_by(self, end: str, depth: int) -> _Sum:
        if depth > MAX_DEPTH:
            raise ValueError(f"brackets may nest at most {MAX_DEPTH} deep")
        total = self._product(depth)
        while self._token in ("+", "-"):  # the sign is left for the next factor
            for name, value in self._product(depth).items():
                total[name] = total.get(name, 0.0) + value
        if (token := self._advance()) != end:
            hint = "; write decimals with a point" * (token == ",")
            raise _refusal(f"this one has {show(token)}{hint}" if token else "a bracket is not closed")
        return total

    def _product(self, depth: int) -> _Sum:
        left = self._factor(depth)
        while self._token in ("*", "/"):
            divides, right = self._advance() == "/", self._factor(depth)
            if not divides and left.keys() == {None}:
                left, right = right, left
            if right.keys() != {None}:
                raise _refusal("this one divides by an input" if divides else "this one multiplies inputs")
            if divides and right[None] == 0:
                raise _refusal("this one divides by 0")
            left = {name: x / right[None] if divides else x * right[None] for name, x in left.items()}
        return left

    def _factor(self, depth: int) -> _Sum:
        sign = 1.0
        while (token := self._advance()) in ("+", "-", "~"):  # ~ is FuzzyLite's own negation
            sign = sign if token == "+" else -sign
        if token == "(":
            return {name: sign * value for name, value in self._closed_by(")", depth + 1).items()}
        if re.fullmatch(UNSIGNED, token):
            return {None: sign * float(token)}
        if token in self._inputs:
            return {token: sign}
        raise _refusal(
            f"{show(token)} is neither a number nor an input" if token else "this one is cut short"
        )


def read_formula(text: str, inputs: Sequence[str]) -> Constant | Linear:
    total = _Parser(text, inputs).formula()
    constant = total.pop(None, 0.0)
    return Linear([total.get(name, 0.0) for name in inputs], constant) if total else Constant(constant)
