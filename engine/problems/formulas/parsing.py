"""Reads a formula, by recursive descent, into the steps of the stack machine."""

import math
import re
from typing import NamedTuple

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.problems.formulas.ambiguity import Token, doubts
from engine.problems.formulas.machine import Step
from engine.support.errors import InputError, suggestion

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
# Printed symbols are replaced one for one, so that messages still point at the right place.
_PLAIN = str.maketrans("−–×·⋅∗÷₀₁₂₃₄₅₆₇₈₉", "--****/0123456789")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_LEFT_SIDE = re.compile(r"\s*(?:\w+\s*(?:\([\w\s,]*\)\s*)?=)?\s*(?:@\([\w\s,]*\)|lambda[\w\s,]*:)?")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<indexed>[xX]\s*(?:\(\s*[0-9]{1,9}\s*\)|\[\s*[0-9]{1,9}\s*\])|[xX]_\{[0-9]{1,9}\})"
    r"|(?:math\.|np\.)?(?P<name>π|[A-Za-z]+_?[0-9]*)"
    r"|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?:\.(?=[*/^]))?(?P<sign>\*\*|\S)"  # MATLAB writes .* and .^
)
_LEGACY_TOKEN = re.compile(_TOKEN.pattern.replace("(?P<indexed>", "(?P<indexed>(?!)"))


class Program(NamedTuple):
    steps: Ints
    operands: Floats
    variables: int
    """The highest number that a variable has."""
    names: dict[int, str]
    """The names of the variables that are not called x1, x2 and so on, by their index."""
    notes: list[str]


def parse(text: str, legacy: bool = False) -> Program:
    """Reads a formula. With `legacy`, x(2) is a product and no spelling is refused as doubtful."""
    if len(text) > MAX_CHARACTERS:
        cause = f"has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise InputError(f"{KEY} {cause}.", KEY)
    return _Parser(text, legacy).program()


class _Parser:
    def __init__(self, text: str, legacy: bool) -> None:
        plain = text.translate(_PLAIN)
        left_side = _LEFT_SIDE.match(plain)
        tokens = [
            Token(str(found.lastgroup), found[str(found.lastgroup)], found.start())
            for found in (_LEGACY_TOKEN if legacy else _TOKEN).finditer(
                plain, left_side.end() if left_side else 0
            )
        ]
        self._tokens = [Token("end", "", len(text)), *reversed(tokens)]
        self._steps: list[tuple[Step, float]] = []
        self._depth = 0
        self._spellings: dict[int, set[str]] = {}
        self._counts_from_zero = any(
            token.kind == "indexed" and re.search(r"\[\s*0+\s*\]", token.text) for token in tokens
        )
        if not legacy:
            for token, cause in doubts(plain, tokens):
                raise self._error(token, cause)

    def program(self) -> Program:
        self._sum()
        if self._next.kind != "end":
            raise self._unexpected("an operator (+ - * / ^ %)")
        if not self._spellings:
            raise InputError(f"{KEY} has no variable. Write them as x1, x2 and so on.", KEY)
        steps, operands = zip(*self._steps, strict=True)
        count = max(self._spellings) + 1
        names = {
            index: name
            for index, spellings in self._spellings.items()
            if (name := min(spellings)) in _LETTERS or "[" in name
        }
        arrays = np.array(steps, np.int64), np.array(operands, float)
        return Program(*arrays, count, names, self._notes(count))

    def _notes(self, count: int) -> list[str]:
        notes, spellings = [], set[str]().union(*self._spellings.values())
        if not spellings.isdisjoint(_LETTERS) and not spellings.issubset(_LETTERS):
            notes.append(
                "The formula has both letters and numbered variables, so x, y and z were read as "
                "the first, second and third variable. Write x^2 for a square and * for a product."
            )
        if unused := [index + 1 for index in range(count) if index not in self._spellings]:
            notes.append(
                f"The formula was read as having {count:,} variables, though variable {unused[0]} "
                "does not appear in it. To leave none out, number them x1, x2 and so on."
            )
        return notes

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    def _take(self, *signs: str) -> str | None:
        return self._tokens.pop().text if self._next.text in signs else None

    def _emit(self, step: Step, operand: float = 0.0) -> None:
        if step == Step.POW and self._steps[-1] == (Step.NUMBER, 2):  # Squaring is far quicker.
            self._steps.pop()
            step = Step.SQUARE
        self._steps.append((step, operand))

    def _error(self, token: Token, cause: str) -> InputError:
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
        while self._next.kind in ("name", "indexed") or self._next.text in ("(", *_PRODUCTS):
            if sign != "*" and self._next.text not in _PRODUCTS:
                cause = "a/bc could mean a/(b*c) or (a/b)*c. Add brackets or a * sign."
                raise self._error(self._next, cause)
            sign = self._take(*_PRODUCTS) or "*"  # The sign may be left out, as in 2x.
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
        elif self._next.kind == "indexed":
            self._indexed(self._tokens.pop())
        else:
            raise self._unexpected("a number, a variable, a function or '('")

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(repr(sign))

    def _number(self, token: Token) -> None:
        value = float(token.text.translate(_RAISED))
        if not math.isfinite(value):
            raise self._error(token, "the number is too large.")
        self._emit(Step.NUMBER, value)

    def _named(self, token: Token) -> None:
        name = token.text.lower().replace("_", "")
        if name in _FUNCTIONS:
            self._call(token, _FUNCTIONS[name])
        elif name in _CONSTANTS:
            self._emit(Step.NUMBER, _CONSTANTS[name])
        elif name in _LETTERS or re.fullmatch("x[0-9]{1,9}", name):
            self._variable(token, _LETTERS.get(name) or int(name[1:]), name)
        else:
            known = ["x1", "x2", "…", *_LETTERS, "pi", "e", *sorted(_FUNCTIONS)]
            raise self._error(token, f"{name[:20]!r} is unknown. {suggestion(name[:20], known)}")

    def _indexed(self, token: Token) -> None:
        """Reads x(1), x_{1} or x[1]. The last is the second variable if there is an x[0]."""
        number = int(re.sub(r"\D", "", token.text))
        if "[" in token.text:
            self._variable(token, number + self._counts_from_zero, f"x[{number}]")
        else:
            self._variable(token, number, f"x{number}")

    def _variable(self, token: Token, number: int, name: str) -> None:
        if not 1 <= number <= MAX_VARIABLES:
            raise self._error(token, f"variables run from x1 to x{MAX_VARIABLES}, not {name}.")
        self._spellings.setdefault(number - 1, set()).add(name)
        self._emit(Step.VARIABLE, number - 1)

    def _call(self, token: Token, step: Step) -> None:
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
