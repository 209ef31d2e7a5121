"""Bounds as a course writes them: "n log n", "n(d + log k)", "nd^2", "2^d", "d!"."""

import math
import re
from collections.abc import Mapping

from autograder.model.errors import UserError

_FUNCTIONS = {"log": lambda x: max(1.0, math.log2(x)), "sqrt": math.sqrt}
_SPELLINGS = str.maketrans({"²": "^2", "³": "^3", "⁴": "^4", "·": " ", "×": " "})


def evaluate(bound: str, sizes: Mapping[str, float]) -> float:
    """The bound's value at these sizes. Logarithms are to base 2, and at least 1."""
    text = re.sub(r"^\s*O(?=\()", "", bound).replace("**", "^").translate(_SPELLINGS)
    words = re.findall(r"\d+\.?\d*|[A-Za-z_]\w*|\S", text)
    # "nd" is n times d, unless it is a name.
    tokens = [t for w in words for t in (w if w not in sizes and set(w) <= set(sizes) else [w])]
    try:
        reader = _Reader(tokens, sizes)
        value = reader.sum()
        if reader.tokens or not 0 < value < math.inf:
            raise ValueError
        return value
    except (ValueError, IndexError, ArithmeticError):
        names = ", ".join(sizes)
        raise UserError(f"The bound '{bound}' cannot be read; write it like 'n log n', in terms of {names}.") from None


class _Reader:
    def __init__(self, tokens: list[str], sizes: Mapping[str, float]) -> None:
        self.tokens, self.sizes = tokens, sizes

    def take(self, token: str) -> bool:
        return self.tokens[:1] == [token] and bool(self.tokens.pop(0))

    def sum(self) -> float:
        value = self.product()
        return value + self.sum() if self.take("+") else value

    def product(self) -> float:
        value = self.power()
        while self.tokens and self.tokens[0] not in ("+", ")"):
            self.take("*")
            value *= 1 / self.power() if self.take("/") else self.power()
        return value

    def power(self) -> float:
        value = self.atom()
        if self.take("!"):
            value = math.gamma(value + 1)
        return float(value ** self.power()) if self.take("^") else value

    def atom(self) -> float:
        token = self.tokens.pop(0)
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self.atom())
        if token == "(":
            value = self.sum()
            if not self.take(")"):
                raise ValueError
            return value
        return float(self.sizes.get(token, token))
