"""Reads a formula, by recursive descent, into the steps of the stack machine."""

import math
import re
from typing import NamedTuple

import numpy as np

from engine.core.errors import InputError, suggestion
from engine.core.structs import Floats, Ints
from engine.problems.formulas.machine import Step

KEY = "problem.expression"
MAX_CHARACTERS = 10_000
MAX_DEPTH = 50
MAX_VARIABLES = 1_000

_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_LETTERS = {"x": 1, "y": 2, "z": 3}
_FUNCTIONS = {step.name.lower(): step for step in Step if step >= Step.POW and step != Step.NEGATE}
_FUNCTIONS |= {"ln": Step.LOG, "arcsin": Step.ASIN, "arccos": Step.ACOS, "arctan": Step.ATAN}
_SUMS = {"+": Step.ADD, "-": Step.SUBTRACT}
_PRODUCTS = {"*": Step.MULTIPLY, "/": Step.DIVIDE, "%": Step.MOD}
# What a paper prints, character for character, so that messages still point at the right place.
_PLAIN = str.maketrans("−–×·⋅∗÷₀₁₂₃₄₅₆₇₈₉", "--****/0123456789")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_LEFT_SIDE = re.compile(r"\s*\w+\s*(?:\([\w\s,]*\)\s*)?=")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?:math\.|np\.)?(?P<name>π|[A-Za-z]+_?[0-9]*)"
    r"|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<sign>\*\*|\S)"
)


class Program(NamedTuple):
    steps: Ints
    operands: Floats
    variables: int
    """The highest number that a variable has."""


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(text: str) -> Program:
    if len(text) > MAX_CHARACTERS:
        cause = f"has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise InputError(f"{KEY} {cause}.", KEY)
    return _Parser(text).program()


class _Parser:
    def __init__(self, text: str) -> None:
        plain = text.translate(_PLAIN)
        left_side = _LEFT_SIDE.match(plain)
        tokens = [
            _Token(str(found.lastgroup), found[str(found.lastgroup)], found.start())
            for found in _TOKEN.finditer(plain, left_side.end() if left_side else 0)
        ]
        self._tokens = [_Token("end", "", len(text)), *reversed(tokens)]
        self._steps: list[tuple[Step, float]] = []
        self._depth = 0

    def program(self) -> Program:
        self._sum()
        if self._next.kind != "end":
            raise self._unexpected("an operator (+ - * / ^ %)")
        used = [int(operand) for step, operand in self._steps if step == Step.VARIABLE]
        if not used:
            raise InputError(f"{KEY} has no variable. Write them as x1, x2 and so on.", KEY)
        steps, operands = zip(*self._steps, strict=True)
        return Program(np.array(steps, np.int64), np.array(operands, float), max(used) + 1)

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self, *signs: str) -> str | None:
        return self._tokens.pop().text if self._next.text in signs else None

    def _emit(self, step: Step, operand: float = 0.0) -> None:
        if step == Step.POW and self._steps[-1] == (Step.NUMBER, 2):  # far quicker than a power
            self._steps.pop()
            step = Step.SQUARE
        self._steps.append((step, operand))

    def _error(self, token: _Token, cause: str) -> InputError:
        return InputError(f"{KEY}, at character {token.start + 1}: {cause}", KEY)

    def _unexpected(self, wanted: str) -> InputError:
        token = self._next
        found = "the formula ends" if token.kind == "end" else f"found {token.text[:20]!r}"
        hint = " Decimals take a point, as in 1.5." if token.text == "," else ""
        return self._error(token, f"expected {wanted}, but {found}.{hint}")

    def _sum(self) -> None:
        self._product()
        while sign := self._take(*_SUMS):
            self._product()
            self._emit(_SUMS[sign])

    def _product(self) -> None:
        self._signed()
        sign: str | None = "*"
        while self._next.kind == "name" or self._next.text in ("(", *_PRODUCTS):
            if sign != "*" and self._next.text not in _PRODUCTS:
                cause = "a/bc could mean a/(b*c) or (a/b)*c. Add brackets or a * sign."
                raise self._error(self._next, cause)
            sign = self._take(*_PRODUCTS) or "*"  # as in 2x and 4π(x + 1)
            self._signed()
            self._emit(_PRODUCTS[sign])

    def _signed(self) -> None:
        """Every nested part passes through here. -x^2 is -(x^2), and x^y^z is x^(y^z)."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(self._next, f"nested deeper than the limit of {MAX_DEPTH}.")
        if sign := self._take(*_SUMS):
            self._signed()
            if sign == "-":
                self._emit(Step.NEGATE)
        else:
            self._atom()
            if self._next.kind == "raised":
                self._number(self._tokens.pop())
                self._emit(Step.POW)
            elif self._take("^", "**"):
                self._signed()
                self._emit(Step.POW)
        self._depth -= 1

    def _atom(self) -> None:
        if self._take("("):
            self._sum()
            self._expect(")")
        elif self._next.kind == "number":
            self._number(self._tokens.pop())
        elif self._next.kind == "name":
            self._named(self._tokens.pop())
        else:
            raise self._unexpected("a number, a variable, a function or '('")

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(repr(sign))

    def _number(self, token: _Token) -> None:
        value = float(token.text.translate(_RAISED))
        if not math.isfinite(value):
            raise self._error(token, "the number is too large.")
        self._emit(Step.NUMBER, value)

    def _named(self, token: _Token) -> None:
        name = token.text.lower().replace("_", "")
        if name in _FUNCTIONS:
            self._call(token, _FUNCTIONS[name])
        elif name in _CONSTANTS:
            self._emit(Step.NUMBER, _CONSTANTS[name])
        elif name in _LETTERS or re.fullmatch("x[0-9]{1,9}", name):
            number = _LETTERS.get(name) or int(name[1:])
            if not 1 <= number <= MAX_VARIABLES:
                raise self._error(token, f"variables run from x1 to x{MAX_VARIABLES}, not {name}.")
            self._emit(Step.VARIABLE, number - 1)
        else:
            known = ["x1", "x2", "…", *_LETTERS, "pi", "e", *sorted(_FUNCTIONS)]
            raise self._error(token, f"{name[:20]!r} is unknown. {suggestion(name[:20], known)}")

    def _call(self, token: _Token, step: Step) -> None:
        if not self._take("("):
            raise self._unexpected(f"brackets, as in {token.text}(x1)")
        self._sum()
        count = 1
        while self._take(","):
            self._sum()
            count += 1
            self._emit(step)
        self._expect(")")
        if step >= Step.NEGATE:
            fits, wanted = count == 1, "one value. Decimals take a point, as in 1.5"
            self._emit(step)
        elif step in (Step.MIN, Step.MAX):
            fits, wanted = count >= 2, "two or more values, with commas between"
        else:
            fits, wanted = count == 2, "two values, with a comma between"
        if not fits:
            raise self._error(token, f"{token.text} takes {wanted}.")
